//! What the scalars at one path could be.

use compound_dataflow::Position;
use compound_stl::spelling::{DateOrder, DecimalMark, WrittenNumber, has_code_prefix};
use compound_stl::value::Value;

use super::example_value::ExampleValue;
use super::numbers::NumberTally;
use super::temporal::TemporalTally;
use super::texts::TextTally;
use crate::file::MarkEvidence;
use crate::marker::is_missing_marker;
use crate::{ColumnType, ReadOptions};

/// Further spellings of "missing" count as text.
const MAX_MARKERS: usize = 32;
const SURE_VALUES: u64 = 100;

#[derive(Clone, Default)]
pub(crate) struct Scalars {
    /// What the user says that they are.
    pub given: Option<ColumnType>,
    pub(super) nulls: u64,
    /// The values that the user calls null.
    pub(super) given_markers: Vec<String>,
    /// The values that are null unless the field is text.
    pub(super) usual_markers: Vec<String>,
    /// How many values are neither null nor a marker.
    pub(super) values: u64,
    pub(super) numbers: NumberTally,
    pub(super) moments: TemporalTally,
    pub(super) booleans: u64,
    pub(super) yeses: u64,
    pub(super) noes: u64,
    pub(super) texts: TextTally,
    /// The first value that can only be text.
    pub(super) first_text: Option<Box<ExampleValue>>,
    /// The first value that programs write for null, and that in text stays text.
    pub(super) null_word: Option<&'static str>,
    /// Whether JSON has a number or a boolean here.
    pub(super) has_unquoted: bool,
    /// The first number whose decimal mark the others cannot prove.
    pub(super) unproved_mark: Option<Box<ExampleValue>>,
}

impl Scalars {
    pub fn of_type(given: Option<ColumnType>) -> Self {
        Self { given, ..Self::default() }
    }

    #[inline(always)]
    pub fn add_cell(&mut self, cell: Option<&str>, position: Position, options: &ReadOptions) {
        let Some(cell) = cell else { return self.nulls += 1 };
        if self.is_given_marker(cell, options) {
            return;
        }
        let text = trimmed(cell);
        let (mark, is_whole) = (options.decimal_mark, text.len() == cell.len());
        let is_typed = match self.given {
            None if self.is_surely_text() => false,
            // Most values are of the kind of those before them.
            None if self.moments.count > 0
                && self.moments.add(text, position, is_whole, options) =>
            {
                true
            }
            None => {
                !has_code_prefix(text) && self.numbers.add_written(text, position, mark)
                    || self.add_truth(text)
                    || self.moments.count == 0
                        && self.moments.add(text, position, is_whole, options)
            }
            Some(ColumnType::String) => false,
            Some(ColumnType::Integer | ColumnType::Number) => {
                self.numbers.add_written(text, position, mark)
            }
            Some(ColumnType::Boolean) => Value::from(text).to_boolean().is_ok(),
            Some(_) => self.moments.add(text, position, is_whole, options),
        };
        self.add_text(cell, is_typed, position);
    }

    /// A JSON string may hold a date. One that holds digits is a string on purpose.
    #[inline]
    pub(super) fn add_string(&mut self, string: &str, position: Position, options: &ReadOptions) {
        if self.given.is_some() {
            self.add_cell(Some(string), position, options);
        } else if !self.is_given_marker(string, options) {
            let is_typed = !self.is_surely_text() && {
                let text = trimmed(string);
                self.moments.add(text, position, text.len() == string.len(), options)
            };
            self.add_text(string, is_typed, position);
        }
    }

    /// Tells whether a JSON number's digits before and after its point are all there is to know.
    #[inline]
    pub(super) fn add_digits(&mut self, whole: usize, scale: usize, options: &ReadOptions) -> bool {
        let is_added = self.given.is_none()
            && options.nulls.is_empty()
            && self.numbers.add_digits(whole, scale);
        if is_added {
            (self.has_unquoted, self.values) = (true, self.values + 1);
        }
        is_added
    }

    pub(super) fn add_numeral(&mut self, numeral: &str, position: Position, options: &ReadOptions) {
        self.has_unquoted = true;
        if self.given.is_some() {
            self.add_cell(Some(numeral), position, options);
        } else if !self.is_given_marker(numeral, options) {
            self.values += 1;
            if !self.numbers.add_json(numeral) {
                self.first_text.get_or_insert_with(|| ExampleValue::new(numeral, position));
            }
        }
    }

    pub(super) fn add_boolean(&mut self, truth: bool, position: Position, options: &ReadOptions) {
        self.has_unquoted = true;
        if self.given.is_some() {
            return self.add_cell(Some(&truth.to_string()), position, options);
        }
        self.values += 1;
        self.booleans += 1;
    }

    /// Whether `text`, which reads as `number`, has no other ordinary reading among these values.
    pub fn proves(&self, text: &str, number: &WrittenNumber<'_>, takes_commas: bool) -> bool {
        self.numbers.proves(text, number, takes_commas)
    }

    /// The user's, or else the only one that reads every number.
    pub fn decimal_mark(&self, options: &ReadOptions) -> Option<DecimalMark> {
        options.decimal_mark.or_else(|| sole(&self.numbers.marks()))
    }

    /// The user's, or else the only one that reads every date of files that are saved alike.
    pub fn date_order(&self, options: &ReadOptions, marks: MarkEvidence) -> Option<DateOrder> {
        options
            .date_order
            .or(sole(&self.moments.orders()).filter(|_| marks != MarkEvidence::Unlike))
    }

    /// One value makes a field text. The others are parsed only while they may be worth a warning.
    #[inline]
    fn is_surely_text(&self) -> bool {
        self.first_text.is_some()
            && self.values >= SURE_VALUES
            && (self.numbers.count + self.moments.count + self.booleans + self.yeses + self.noes)
                * 2
                < self.values
    }

    #[inline]
    fn is_given_marker(&mut self, text: &str, options: &ReadOptions) -> bool {
        !options.nulls.is_empty()
            && options.means_null(text)
            && remember(&mut self.given_markers, text)
    }

    #[inline]
    fn add_truth(&mut self, text: &str) -> bool {
        let says = |word: &str| text.eq_ignore_ascii_case(word);
        let count = match text.len() {
            4 | 5 if says("true") || says("false") => &mut self.booleans,
            3 if says("yes") => &mut self.yeses,
            2 if says("no") => &mut self.noes,
            _ => return false,
        };
        *count += 1;
        true
    }

    #[inline(always)]
    fn add_text(&mut self, text: &str, is_typed: bool, position: Position) {
        self.texts.add(text);
        if !is_typed && text.len() <= "NULL".len() && self.null_word.is_none() {
            self.null_word = ["NA", "N/A", "NULL", r"\N"].into_iter().find(|&word| word == text);
        }
        // Once a field is text, its markers are too.
        if !is_typed && self.first_text.is_none() {
            if is_missing_marker(text.trim()) && remember(&mut self.usual_markers, text) {
                return;
            }
            self.first_text = Some(ExampleValue::new(text, position));
        }
        self.values += 1;
    }

    pub(super) fn absorb(&mut self, other: Self) {
        self.nulls += other.nulls;
        self.values += other.values;
        self.booleans += other.booleans;
        self.has_unquoted |= other.has_unquoted;
        for (own, others) in [
            (&mut self.given_markers, other.given_markers),
            (&mut self.usual_markers, other.usual_markers),
        ] {
            let new: Vec<String> =
                others.into_iter().filter(|marker| !own.contains(marker)).collect();
            own.extend(new);
        }
        self.numbers.absorb(&other.numbers);
        self.moments.absorb(other.moments);
        self.texts.absorb(other.texts);
        self.first_text = self.first_text.take().or(other.first_text);
    }
}

fn sole<T: Copy>(items: &[T]) -> Option<T> {
    if let [only] = items { Some(*only) } else { None }
}

/// Tells whether there was room for it.
fn remember(markers: &mut Vec<String>, text: &str) -> bool {
    let is_known = markers.iter().any(|marker| marker == text);
    let has_room = markers.len() < MAX_MARKERS && text.len() < 256;
    if !is_known && has_room {
        markers.push(text.to_owned());
    }
    is_known || has_room
}

#[inline]
fn trimmed(text: &str) -> &str {
    match text.as_bytes() {
        [b'!'..=b'~'] | [b'!'..=b'~', .., b'!'..=b'~'] => text,
        _ => text.trim(),
    }
}
