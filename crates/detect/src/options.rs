//! What a user may say about a data file.

use std::str::FromStr;

use compound_stl::spelling::{Century, DateOrder, DecimalMark};
use encoding_rs::Encoding;

use crate::inferred_type::RawSpelling;

/// Settles what a file leaves ambiguous. Whatever is not given is detected.
#[derive(Clone, Debug, Default)]
pub struct ReadOptions {
    /// The text encoding, such as utf-8, utf-16le or windows-1252
    pub encoding: Option<&'static Encoding>,
    /// The character between a table's cells, or `tab`
    pub delimiter: Option<u8>,
    /// The character that quotes a table's cells, or `none`
    pub quote: Option<Quote>,
    /// The character that comes before a quote within quotes, where that is not doubled
    pub escape: Option<u8>,
    /// How many lines stand above the table
    pub skip_lines: Option<u64>,
    /// How many rows the header has; 0 means none
    pub header_rows: Option<u8>,
    /// How many rows of totals or notes end the table
    pub footer_rows: Option<u8>,
    /// Whether 1,234 is a fraction (`,`) or a thousand (`.`)
    pub decimal_mark: Option<DecimalMark>,
    /// How to read 01/02/2024
    pub date_order: Option<DateOrder>,
    /// Values that mean null in every field, such as N/A,"not found"
    pub nulls: Vec<String>,
    /// Which years two digits stand for
    pub century: Option<Century>,
    /// The names of a table's columns
    pub column_names: Vec<String>,
    /// The types of some columns or top-level keys
    pub column_types: Vec<(String, ColumnType)>,
    /// The keys that lead to the records within a JSON document
    pub records_at: Vec<String>,
    /// Which sheet of a workbook to read
    pub sheet: Option<String>,
    /// What the data file that stands for the schema has proved
    pub proved: ProvedSpellings,
    /// Whether to leave a bare `NaN` or `Infinity` in JSON for a plan to refuse, and not make it null
    pub keeps_non_finite: bool,
}

/// How one file writes its columns, for those of another file that do not prove their own way.
#[derive(Clone, Debug, Default)]
pub struct ProvedSpellings(pub(super) Vec<(String, RawSpelling)>);

impl ProvedSpellings {
    pub(super) fn of(&self, column: &str) -> Option<RawSpelling> {
        self.0.iter().find(|(name, _)| name == column).map(|&(_, spelling)| spelling)
    }
}

/// A type that a user gives a column.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ColumnType {
    String,
    Integer,
    Number,
    Boolean,
    Date,
    Time,
    Timestamp,
}

impl ColumnType {
    pub(super) fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }
}

impl FromStr for ColumnType {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        use ColumnType::{Boolean, Date, Integer, Number, Time, Timestamp};
        let all = [Self::String, Integer, Number, Boolean, Date, Time, Timestamp];
        let named = all.into_iter().find(|it| it.name() == text);
        named.ok_or("a type is string, integer, number, boolean, date, time or timestamp")
    }
}

/// Which part of a file to infer from, and how closely to fit it.
#[derive(Clone, Debug, Default)]
pub struct InferenceScope {
    /// Read only the first N records
    pub limit: Option<u64>,
    /// Keep only these columns or top-level keys
    pub columns: Vec<String>,
    /// Leave text with few distinct values a string, not an enum
    pub no_enums: bool,
    /// Whether the reading options are for other files too, and so may name columns that it lacks
    pub shares_options: bool,
}

/// The character that quotes a cell, if any does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Quote(pub Option<u8>);

impl ReadOptions {
    /// For a file that stands for the target. The others say how the source was saved.
    pub fn for_target(&self) -> Self {
        Self {
            nulls: self.nulls.clone(),
            column_types: self.column_types.clone(),
            ..Self::default()
        }
    }

    /// For a file whose values a mapping reads.
    pub fn without_spellings(&self) -> Self {
        Self {
            nulls: Vec::new(),
            decimal_mark: None,
            date_order: None,
            century: None,
            ..self.clone()
        }
    }

    /// Whether any option says what a value means, rather than how a file is laid out.
    pub(super) fn respells(&self) -> bool {
        !self.nulls.is_empty()
            || self.decimal_mark.is_some()
            || self.date_order.is_some()
            || self.century.is_some()
    }

    pub(super) fn type_of(&self, column: &str) -> Option<ColumnType> {
        self.column_types.iter().rfind(|(name, _)| name == column).map(|&(_, ty)| ty)
    }

    pub(super) fn means_null(&self, text: &str) -> bool {
        self.nulls.iter().any(|null| null.trim().trim_matches('"') == text.trim())
    }
}

impl InferenceScope {
    #[inline]
    pub(super) fn keeps(&self, column: &str) -> bool {
        self.columns.is_empty() || self.columns.iter().any(|kept| kept == column)
    }
}
