//! The few values that a field takes, with what each means: symbols, numeric codes, true and false.

use std::sync::LazyLock;

use compound_gate::units::split;
use compound_schema::model::{Enum, Kind};
use regex::Regex;
use serde_json::Value as Json;

use super::Column;
use super::samples::plain_text;
use crate::lexicon::{FieldWords, WORDS, WordSource, WordSplitter, WordTrait};

/// Samples with more different values than this are not of a category.
const MOST_SAMPLED: usize = 12;

#[derive(Debug)]
pub struct CodeList {
    pub values: Vec<CodeValue>,
    /// Whether the schema lists them. Samples may have missed some.
    pub closed: bool,
}

#[derive(Debug)]
pub struct CodeValue {
    pub value: Json,
    /// The symbol without the prefix that they all have, or what the description says a code means.
    pub label: String,
    pub wording: FieldWords,
}

impl CodeList {
    pub(super) fn of(column: &Column, reader: &WordSplitter<'_>) -> Option<Self> {
        let legend = legend(column);
        let (values, closed): (Vec<Json>, bool) = match &column.ty.kind {
            Kind::Boolean => (vec![true.into(), false.into()], true),
            Kind::Enum(symbols) => (symbols.names().map(Json::from).collect(), true),
            _ if !column.is_string() && !column.is_integer() => return None,
            _ if !column.ty.limits.allowed.is_empty() => (column.ty.limits.allowed.clone(), true),
            _ if legend.len() > 1 => {
                (legend.iter().map(|(value, _)| value.clone()).collect(), true)
            }
            _ => listed(column)
                .map(|values| (values, true))
                .or_else(|| Some((sampled(column)?, false)))?,
        };
        let symbols = if let Kind::Enum(symbols) = &column.ty.kind { Some(symbols) } else { None };
        let prefix = symbols.map_or(0, shared_words);
        let code = |(at, value): (usize, Json)| {
            let text = plain_text(&value);
            let own = if prefix > 0 { split(&text)[prefix..].join(" ") } else { text };
            let explained =
                legend.iter().find(|(listed, _)| *listed == value).map(|(_, label)| label.as_str());
            let doc = explained.or_else(|| symbols?.symbols.get(at)?.doc.as_deref());
            // A short code means what its description says, and a word means itself.
            let (label, doc) = match doc {
                Some(doc) if own.len() < 5 || !value.is_string() => (doc.to_owned(), ""),
                _ => (own, doc.unwrap_or_default()),
            };
            let mut wording = FieldWords::of(&label, reader);
            wording.push(&reader.read(doc), WordSource::Doc, 1.0, reader);
            CodeValue { value, label, wording }
        };
        Some(Self {
            values: values
                .into_iter()
                .filter(|value| !value.is_null())
                .enumerate()
                .map(code)
                .collect(),
            closed,
        })
    }

    /// Whether it is a boolean in all but type: `Y` and `N`, 0 and 1, `on` and `off`.
    pub fn is_yes_or_no(&self) -> bool {
        let truths: Vec<Option<bool>> =
            self.values.iter().filter(|code| !code.is_unknown()).map(CodeValue::truth).collect();
        truths == [Some(true), Some(false)] || truths == [Some(false), Some(true)]
    }
}

impl CodeValue {
    pub fn truth(&self) -> Option<bool> {
        let [only] = self.wording.words.as_slice() else { return None };
        (only.lexeme.is(WordTrait::Yes) || only.lexeme.is(WordTrait::No))
            .then(|| only.lexeme.is(WordTrait::Yes))
    }

    /// Whether it stands for no value in particular: `UNSPECIFIED`, `other`.
    pub fn is_unknown(&self) -> bool {
        self.wording.has(WordTrait::Unknown, &[WordSource::Name])
    }
}

/// How many words all symbols begin with, as Protobuf's style guide has them do.
fn shared_words(symbols: &Enum) -> usize {
    let words: Vec<Vec<&str>> = symbols.names().map(split).collect();
    let [first, _, ..] = words.as_slice() else { return 0 };
    (0..first.len())
        .take_while(|&at| words.iter().all(|other| other.len() > at + 1 && other[at] == first[at]))
        .count()
}

/// Reads "1 = cash, 2 = card", "0 private, 10 internal", "M (male) or F (female)" or "low (1), high (2)".
fn legend(column: &Column) -> Vec<(Json, String)> {
    static PATTERNS: LazyLock<[Regex; 4]> = LazyLock::new(|| {
        [
            r"[,;\n|]|\. | or ",
            r#"(?:^|[ (])['"]?(-?[0-9A-Za-z_]+)['"]? ?(?:=|->|→) ?([^=()]+)"#,
            r#"(?:^|: |\()['"]?(-?[0-9]+|[A-Z][0-9A-Z_]{0,5}|[a-z])['"]?(?::? | ?[-–] ?)\(?(?:(?:is|for|means|if|when) )?([A-Za-z][^()]*)"#,
            r"([A-Za-z][A-Za-z -]*) ?(?:\(|= ?)(-?[0-9]+)\)?$",
        ]
        .map(|pattern| Regex::new(pattern).expect("a constant pattern"))
    });
    let [separator, equation, apposition, reversed] = &*PATTERNS;
    let value = |text: &str| match column.is_integer() {
        true => text.parse::<i64>().ok().map(Json::from),
        false => Some(Json::from(text)),
    };
    let entry = |item: &str| {
        let forwards = |pattern: &Regex| {
            pattern
                .captures(item)
                .and_then(|parts| Some((value(&parts[1])?, parts[2].trim().to_owned())))
        };
        let backwards = || {
            reversed
                .captures(item)
                .and_then(|parts| Some((value(&parts[2])?, parts[1].trim().to_owned())))
        };
        forwards(equation).or_else(|| forwards(apposition)).or_else(backwards)
    };
    let mut entries: Vec<_> =
        separator.split(&column.doc).filter_map(|item| entry(item.trim())).take(64).collect();
    entries.dedup_by(|a, b| a.0 == b.0);
    let explains_samples =
        column.values.iter().all(|seen| entries.iter().any(|(value, _)| value == seen));
    // "1 is the lowest, 5 the highest" gives the ends of a scale, and "ISO 4217, UTC time" nothing.
    let is_scale = entries
        .iter()
        .any(|(_, label)| label.contains("most") || label.ends_with("est") && entries.len() == 2);
    if entries.len() > 1 && explains_samples && !is_scale { entries } else { Vec::new() }
}

/// Reads "One of red, green or blue" or "open | closed".
fn listed(column: &Column) -> Option<Vec<Json>> {
    let doc = column.doc.trim_end_matches('.');
    let start = WORDS
        .before_a_list
        .iter()
        .find_map(|lead| Some(doc.rfind(lead)? + lead.len()))
        .unwrap_or(0);
    let list = doc[start..].replace(", or ", ",").replace(" or ", ",");
    let items: Vec<&str> =
        list.split([',', '|']).map(|item| item.trim_matches([' ', ':', '\'', '"', '`'])).collect();
    let is_symbol = |item: &&str| {
        !item.is_empty() && item.chars().all(|c| c.is_alphanumeric() || "_-".contains(c))
    };
    let surely_a_list = items.len() > 2 || doc.contains(" or ") || doc.contains('|');
    let has_samples = column.values.iter().all(|seen| items.iter().any(|item| seen == item));
    let credible = column.is_string()
        && items.len() > 1
        && items.iter().all(is_symbol)
        && surely_a_list
        && has_samples;
    credible.then(|| items.into_iter().map(Json::from).collect())
}

fn sampled(column: &Column) -> Option<Vec<Json>> {
    let mut values: Vec<Json> = Vec::new();
    for value in &column.values {
        let is_label = |text: &str| text.len() < 32 && text.starts_with(char::is_alphanumeric);
        if !value.as_str().map_or(matches!(value.as_i64(), Some(0 | 1)), is_label)
            || values.len() > MOST_SAMPLED
        {
            return None;
        }
        if !values.contains(value) {
            values.push(value.clone());
        }
    }
    (!values.is_empty()).then_some(values)
}
