//! What a user may say about a data file.

use compound_stl::spelling::{DateOrder, DecimalMark};
use encoding_rs::Encoding;

/// Settles what a file leaves ambiguous. Whatever is not given is detected.
#[derive(Clone, Debug, Default)]
pub struct ReadOptions {
    /// The text encoding, such as utf-8, utf-16le or windows-1252
    pub encoding: Option<&'static Encoding>,
    /// The character between a table's cells, or `tab`
    pub delimiter: Option<u8>,
    /// The character that quotes a table's cells, or `none`
    pub quote: Option<Quote>,
    /// How many lines stand above the table
    pub skip_lines: Option<u64>,
    /// How many rows the header has; the first names the columns, and 0 means none
    pub header_rows: Option<u8>,
    /// How many rows of totals or notes end the table
    pub footer_rows: Option<u8>,
    /// Whether 1,234 is a fraction (`,`) or a thousand (`.`)
    pub decimal_mark: Option<DecimalMark>,
    /// How to read 01/02/2024
    pub date_order: Option<DateOrder>,
    /// Values that mean null in every field, such as N/A,"not found"
    pub nulls: Vec<String>,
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
}

/// The character that quotes a cell, if any does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Quote(pub Option<u8>);

impl ReadOptions {
    /// Whether any option says what a value means, rather than how a file is laid out.
    pub(super) fn respells(&self) -> bool {
        !self.nulls.is_empty() || self.decimal_mark.is_some() || self.date_order.is_some()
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
