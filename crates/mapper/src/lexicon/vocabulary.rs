//! The words that profiles and generators look for, which are kept in vocabulary.json.

use std::sync::LazyLock;

use serde::Deserialize;

type Words = Vec<&'static str>;

pub(crate) static WORDS: LazyLock<Vocabulary> = LazyLock::new(|| {
    serde_json::from_str(include_str!("vocabulary.json")).expect("the built-in vocabulary is valid")
});

#[derive(Deserialize)]
#[serde(deny_unknown_fields, bound(deserialize = "'de: 'static"))]
pub(crate) struct Vocabulary {
    pub count: Words,
    pub identifier: Words,
    pub last: Words,
    pub list: Words,
    pub sign: Words,
    pub offset: Words,
    pub truth: Words,
    pub presence: Words,
    pub hexadecimal: Words,
    pub duration: Words,
    pub start: Words,
    pub end: Words,
    pub name: Words,
    pub given_name: Words,
    pub family_name: Words,
    pub given: Words,
    pub family: Words,
    pub not_a_person: Words,
    pub tuple: Words,
    pub nanos: Words,
    pub date_layouts: Words,
    /// Each may follow one of the layouts of a date.
    pub time_layouts: Words,
    pub other_layouts: Words,
    /// By length. They fit any long number, so only a field that is named like a time is tried with them.
    pub digit_layouts: Vec<(usize, &'static str)>,
    pub epoch: Words,
    pub mail_date: Words,
    pub not_a_time: Words,
    pub date: Words,
    pub event: Words,
    pub before_an_example: Words,
    pub not_a_quantity: Words,
    pub label: Words,
    pub numerals: Words,
    pub before_a_list: Words,
    pub key: Words,
    /// What a text is, by a pattern. The first that all of a field's values match counts.
    pub contents: Vec<(&'static str, String)>,
    /// What may stand between the pieces of a text.
    pub marks: Words,
    /// Each is also the name of the STL function that gives it.
    pub parts_of_time: Words,
    /// The fields of a change event, the old row first.
    pub change_event: Words,
    /// What stands beside nanos in a number that is held in two fields, with its unit.
    pub whole_parts: Vec<(&'static str, &'static str)>,
    /// The marks between the items of a list, each with its name.
    pub separators: Vec<(String, &'static str)>,
    /// Each STL function, with the words that ask for it.
    pub aggregates: Vec<(&'static str, Words)>,
    /// The usual order of the parts of a position, a range or a size.
    pub tuples: Vec<Words>,
    /// What a name says of how its value comes about: the result, an operand, the operator, an operand.
    pub identities: Vec<(Words, Words, char, Words)>,
}
