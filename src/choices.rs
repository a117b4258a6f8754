//! Flags whose value is one of a core crate's enums, which know nothing of clap.

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use compound_columnar::TableFormat;
use compound_dataflow::{AvroCodec, RecordFormat};
use compound_export::Engine;
use compound_mapper::llm::{Api, LlmMode};

/// Each choice has its name, its value and its help, which may be empty.
pub fn one_of<T: Copy + Send + Sync + 'static>(
    choices: &[(&'static str, T, &'static str)],
) -> impl TypedValueParser<Value = T> + use<T> {
    let names = choices.iter().map(|&(name, _, help)| match help {
        "" => PossibleValue::new(name),
        _ => PossibleValue::new(name).help(help),
    });
    let (names, choices) = (PossibleValuesParser::new(names), choices.to_vec());
    let value = move |given: String| {
        choices.iter().find(|it| it.0 == given).map(|it| it.1).ok_or("no such value")
    };
    names.try_map(value)
}

const RECORD_FORMATS: [(&str, RecordFormat, &str); 7] = [
    ("json", RecordFormat::Json, "Plain JSON, for a schema of any format. A file is JSON Lines"),
    ("csv", RecordFormat::Csv, "A row of CSV, for a schema of any format. A file has a header row"),
    ("avro", RecordFormat::Avro, "Avro's binary encoding. A file is an object container file"),
    (
        "protobuf",
        RecordFormat::Protobuf,
        "Protobuf's wire format. In a file, a varint length comes before each message",
    ),
    (
        "confluent",
        RecordFormat::Confluent,
        "A Confluent message. In a file, its length comes before it in 4 bytes",
    ),
    ("avro-json", RecordFormat::AvroJson, "Avro's JSON encoding. A file is JSON Lines"),
    (
        "protobuf-json",
        RecordFormat::ProtobufJson,
        "Protobuf's canonical JSON. A file is JSON Lines",
    ),
];

#[derive(Clone, Copy, PartialEq)]
pub enum FileFormat {
    Records(RecordFormat),
    Table(TableFormat),
}

pub fn record_format() -> impl TypedValueParser<Value = RecordFormat> {
    one_of(&RECORD_FORMATS)
}

/// Parquet is read by way of JSON, and a workbook by way of CSV.
pub fn input_format() -> impl TypedValueParser<Value = RecordFormat> {
    let tables = [
        ("parquet", RecordFormat::Json, "A Parquet file, for a schema of any format"),
        ("xlsx", RecordFormat::Csv, "A sheet of an Excel workbook"),
    ];
    one_of(&[&RECORD_FORMATS[..], &tables].concat())
}

pub fn output_format() -> impl TypedValueParser<Value = FileFormat> {
    let records =
        RECORD_FORMATS.map(|(name, format, help)| (name, FileFormat::Records(format), help));
    let tables = [
        (
            "parquet",
            FileFormat::Table(TableFormat::Parquet),
            "A Parquet file, for a schema of any format",
        ),
        (
            "arrow",
            FileFormat::Table(TableFormat::Arrow),
            "Arrow's IPC file, which is also called Feather",
        ),
        (
            "xlsx",
            FileFormat::Table(TableFormat::Xlsx),
            "An Excel workbook, with the columns of CSV",
        ),
    ];
    one_of(&[&records[..], &tables].concat())
}

pub fn avro_codec() -> impl TypedValueParser<Value = AvroCodec> {
    one_of(&[
        ("null", AvroCodec::Null, "Not compressed"),
        ("deflate", AvroCodec::Deflate, "The one that every reader has"),
        ("snappy", AvroCodec::Snappy, "The fastest"),
        ("zstandard", AvroCodec::Zstandard, "Small and fast"),
        ("bzip2", AvroCodec::Bzip2, "Small and slow"),
        ("xz", AvroCodec::Xz, "The smallest and slowest"),
    ])
}

pub fn engine() -> impl TypedValueParser<Value = Engine> {
    one_of(&[
        ("duckdb", Engine::Duckdb, ""),
        ("postgres", Engine::Postgres, ""),
        ("spark", Engine::Spark, ""),
        ("jsonata", Engine::Jsonata, ""),
    ])
}

pub fn llm_api() -> impl TypedValueParser<Value = Api> {
    one_of(&[
        ("openai", Api::Openai, "Chat Completions, as OpenAI, Ollama, vLLM and llama.cpp serve it"),
        ("anthropic", Api::Anthropic, "Anthropic's Messages"),
    ])
}

pub fn llm_mode() -> impl TypedValueParser<Value = LlmMode> {
    one_of(&[
        (
            "assist",
            LlmMode::Assist,
            "The fields that the built-in mapper has doubts about, and any that it disputes",
        ),
        ("paper", LlmMode::Paper, "The whole mapping, in STL and in three steps"),
        ("baseline", LlmMode::Baseline, "The whole mapping, from one plain prompt"),
    ])
}
