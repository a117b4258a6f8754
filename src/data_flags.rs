//! What a user may say about a data file. Each is a flag and a query parameter of the same name.

use clap::builder::TypedValueParser;
use compound_dataflow::csv_text::CsvGuard;
use compound_detect::{ColumnType, InferFormat, InferenceScope, Quote, ReadOptions, SchemaNames};
use compound_stl::spelling::{Century, DateOrder, DecimalMark};
use encoding_rs::Encoding;

use crate::choices::one_of;

/// Settles what a file leaves ambiguous. Whatever is not given is detected.
#[derive(Clone, clap::Args)]
#[command(next_help_heading = "Reading data files")]
pub struct ReadFlags {
    /// The text encoding, such as utf-8, utf-16le or windows-1252
    #[arg(long, value_name = "NAME", value_parser = encoding)]
    encoding: Option<&'static Encoding>,
    /// The character between a table's cells, or `tab`
    #[arg(long, value_name = "CHAR", value_parser = ascii_character)]
    delimiter: Option<u8>,
    /// The character that quotes a table's cells, or `none`
    #[arg(long, value_name = "CHAR", value_parser = quote)]
    quote: Option<Quote>,
    /// The character before a quote within quotes, such as a backslash, where that is not doubled
    #[arg(long, value_name = "CHAR", value_parser = ascii_character)]
    escape: Option<u8>,
    /// How many lines stand above the table
    #[arg(long, value_name = "N")]
    skip_lines: Option<u64>,
    /// How many rows the header has; 0 means none
    #[arg(long, value_name = "N")]
    header_rows: Option<u8>,
    /// How many rows of totals or notes end the table
    #[arg(long, value_name = "N")]
    footer_rows: Option<u8>,
    /// Whether 1,234 is a fraction (`,`) or a thousand (`.`)
    #[arg(long, value_name = ".|,")]
    decimal_mark: Option<DecimalMark>,
    /// How to read 01/02/2024
    #[arg(long, value_name = "dmy|mdy|ymd")]
    date_order: Option<DateOrder>,
    /// The first year that two digits can mean: with 1950, 47 is 2047 and 51 is 1951
    #[arg(long, value_name = "YEAR")]
    century: Option<Century>,
    /// Values that mean null in every field, such as N/A,"not found"
    #[arg(long, value_name = "VALUES", value_delimiter = ',', allow_hyphen_values = true)]
    nulls: Vec<String>,
    /// The names of the columns of a table that has no header
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    column_names: Vec<String>,
    /// The type to infer for a column: string, integer, number, boolean, date, time or timestamp;
    /// may be repeated
    #[arg(long, value_name = "COLUMN=TYPE", value_parser = column_type)]
    column_type: Vec<(String, ColumnType)>,
    /// The keys that lead to the records within a JSON document, such as data.results
    #[arg(long, value_name = "PATH", value_delimiter = '.')]
    records_at: Vec<String>,
    /// The sheet of a workbook [default: the first]
    #[arg(long, value_name = "NAME")]
    sheet: Option<String>,
}

impl ReadFlags {
    pub fn get(&self) -> ReadOptions {
        let flags = self.clone();
        ReadOptions {
            encoding: flags.encoding,
            delimiter: flags.delimiter,
            quote: flags.quote,
            escape: flags.escape,
            skip_lines: flags.skip_lines,
            header_rows: flags.header_rows,
            footer_rows: flags.footer_rows,
            decimal_mark: flags.decimal_mark,
            date_order: flags.date_order,
            century: flags.century,
            nulls: flags.nulls,
            column_names: flags.column_names,
            column_types: flags.column_type,
            records_at: flags.records_at,
            sheet: flags.sheet,
            ..ReadOptions::default()
        }
    }
}

/// Which part of a file to infer from, and how closely to fit it.
#[derive(Clone, clap::Args)]
pub struct ScopeFlags {
    /// Read only the first N records
    #[arg(long, value_name = "N")]
    limit: Option<u64>,
    /// Keep only these columns or top-level keys
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    columns: Vec<String>,
    /// Leave text with few distinct values a string, not an enum
    #[arg(long)]
    no_enums: bool,
}

impl ScopeFlags {
    pub fn get(&self) -> InferenceScope {
        let Self { limit, columns, no_enums } = self.clone();
        InferenceScope { limit, columns, no_enums, shares_options: false }
    }
}

/// What the schemas call things.
#[derive(Clone, clap::Args)]
pub struct NameFlags {
    /// The name of the record or table [default: the file's]
    #[arg(long)]
    name: Option<String>,
    /// Make each field's name an identifier in every format, as Avro, Protobuf and BigQuery demand
    #[arg(long)]
    plain_names: bool,
}

impl NameFlags {
    pub fn get(&self) -> SchemaNames {
        let Self { name, plain_names } = self.clone();
        SchemaNames { name, plain_names }
    }
}

/// What becomes of text that a spreadsheet would run.
#[derive(Clone, clap::Args)]
pub struct FormulaFlags {
    /// In CSV, put no apostrophe before text that a spreadsheet would run
    #[arg(long)]
    keep_formulas: bool,
}

impl FormulaFlags {
    pub fn guard(&self) -> CsvGuard {
        CsvGuard::new(self.keep_formulas)
    }
}

pub fn infer_format() -> impl TypedValueParser<Value = InferFormat> {
    one_of(&[
        ("profile", InferFormat::Profile, "Each field's type and statistics, as JSON"),
        ("avro", InferFormat::Avro, ""),
        ("json-schema", InferFormat::JsonSchema, ""),
        ("protobuf", InferFormat::Protobuf, ""),
        ("bigquery", InferFormat::Bigquery, "BigQuery's JSON schema"),
        ("sql", InferFormat::Sql, "CREATE TABLE, for PostgreSQL and DuckDB"),
        ("dictionary", InferFormat::Dictionary, "A data dictionary in Markdown"),
        ("dictionary-csv", InferFormat::DictionaryCsv, "A data dictionary in CSV"),
        (
            "stl",
            InferFormat::Stl,
            "The mapping that cleans the file, from raw-schema to json-schema",
        ),
        (
            "raw-schema",
            InferFormat::RawSchema,
            "The JSON Schema of the file as it is, before cleaning",
        ),
    ])
}

fn column_type(text: &str) -> Result<(String, ColumnType), &'static str> {
    let (column, ty) = text.rsplit_once('=').ok_or("expected COLUMN=TYPE")?;
    Ok((column.to_owned(), ty.parse()?))
}

fn quote(text: &str) -> Result<Quote, String> {
    (text != "none").then(|| ascii_character(text)).transpose().map(Quote)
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
