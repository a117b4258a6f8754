//! What a user may say about a data file. Each is a flag and a query parameter of the same name.

use std::str::FromStr;

use encoding_rs::Encoding;

use crate::stl::spelling::{DateOrder, DecimalMark};

/// Settles what a file leaves ambiguous. Whatever is not given is detected.
#[derive(Clone, Debug, Default, clap::Args)]
#[command(next_help_heading = "Reading data files")]
pub(crate) struct ReadOptions {
    /// The text encoding, such as utf-8, utf-16le or windows-1252
    #[arg(long, value_name = "NAME", value_parser = encoding)]
    pub encoding: Option<&'static Encoding>,
    /// The character between a table's cells, or `tab`
    #[arg(long, value_name = "CHAR", value_parser = ascii_character)]
    pub delimiter: Option<u8>,
    /// The character that quotes a table's cells, or `none`
    #[arg(long, value_name = "CHAR")]
    pub quote: Option<Quote>,
    /// How many lines stand above the table
    #[arg(long, value_name = "N")]
    pub skip_lines: Option<u64>,
    /// How many rows the header has; the first names the columns, and 0 means none
    #[arg(long, value_name = "N")]
    pub header_rows: Option<u8>,
    /// How many rows of totals or notes end the table
    #[arg(long, value_name = "N")]
    pub footer_rows: Option<u8>,
    /// Whether 1,234 is a fraction (`,`) or a thousand (`.`)
    #[arg(long, value_name = ".|,")]
    pub decimal_mark: Option<DecimalMark>,
    /// How to read 01/02/2024
    #[arg(long, value_name = "dmy|mdy|ymd")]
    pub date_order: Option<DateOrder>,
    /// Values that mean null in every field, such as N/A,"not found"
    #[arg(long, value_name = "VALUES", value_delimiter = ',', allow_hyphen_values = true)]
    pub nulls: Vec<String>,
}

/// Which part of a file to infer from, and how closely to fit it.
#[derive(Clone, Debug, Default, clap::Args)]
pub(crate) struct InferenceScope {
    /// Read only the first N records
    #[arg(long, value_name = "N")]
    pub limit: Option<u64>,
    /// Keep only these columns or top-level keys
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    pub columns: Vec<String>,
    /// Leave text with few distinct values a string, not an enum
    #[arg(long)]
    pub no_enums: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Quote(pub Option<u8>);

impl FromStr for Quote {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        if text == "none" {
            Ok(Self(None))
        } else {
            ascii_character(text).map(|quote| Self(Some(quote)))
        }
    }
}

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

fn encoding(label: &str) -> Result<&'static Encoding, String> {
    Encoding::for_label_no_replacement(label.as_bytes())
        .ok_or_else(|| "no encoding has that name".to_owned())
}

fn ascii_character(text: &str) -> Result<u8, String> {
    match text.as_bytes() {
        b"tab" | br"\t" => Ok(b'\t'),
        &[byte] if !matches!(byte, b'\r' | b'\n') => Ok(byte),
        _ => Err("expected one ASCII character".to_owned()),
    }
}
