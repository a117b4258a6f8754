//! What the scalars at one path could be.

use compound_dataflow::Position;

use super::example_value::ExampleValue;
use super::numbers::NumberTally;
use super::temporal::TemporalTally;
use super::texts::TextTally;
use crate::ReadOptions;
use crate::marker::is_missing_marker;

/// Further spellings of "missing" count as text.
const MAX_MARKERS: usize = 32;
const SURE_VALUES: u64 = 100;

#[derive(Clone, Default)]
pub(crate) struct Scalars {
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
    /// Whether JSON has a number or a boolean here.
    pub(super) has_unquoted: bool,
}

impl Scalars {
    #[inline]
    pub fn add_cell(&mut self, cell: &str, position: Position, options: &ReadOptions) {
        if cell.is_empty() {
            self.nulls += 1;
        } else if !self.is_given_marker(cell, options) {
            let is_typed = !self.is_surely_text() && {
                let text = trimmed(cell);
                self.numbers.add_written(text, position, options.decimal_mark)
                    || self.moments.add(text, position, text.len() == cell.len())
                    || self.add_truth(text)
            };
            self.add_text(cell, is_typed, position);
        }
    }

    /// A JSON string may hold a date. One that holds digits is a string on purpose.
    #[inline]
    pub(super) fn add_string(&mut self, string: &str, position: Position, options: &ReadOptions) {
        if !self.is_given_marker(string, options) {
            let is_typed = !self.is_surely_text() && {
                let text = trimmed(string);
                self.moments.add(text, position, text.len() == string.len())
            };
            self.add_text(string, is_typed, position);
        }
    }

    #[inline]
    pub(super) fn add_numeral(
        &mut self,
        numeral: &[u8],
        position: Position,
        options: &ReadOptions,
    ) {
        self.has_unquoted = true;
        if options.nulls.is_empty() && self.numbers.add_short(numeral, true) {
            self.values += 1;
            return;
        }
        let numeral = std::str::from_utf8(numeral).unwrap_or_default();
        if !self.is_given_marker(numeral, options) {
            self.values += 1;
            if !self.numbers.add_json(numeral) {
                self.first_text.get_or_insert_with(|| ExampleValue::new(numeral, position));
            }
        }
    }

    pub(super) fn add_boolean(&mut self) {
        self.has_unquoted = true;
        self.values += 1;
        self.booleans += 1;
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

    #[inline]
    fn add_text(&mut self, text: &str, is_typed: bool, position: Position) {
        self.texts.add(text);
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
