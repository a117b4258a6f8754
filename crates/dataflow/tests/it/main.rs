//! Plans on each format, against apache-avro, prost-reflect and a plain interpreter.

#![allow(clippy::unwrap_used, reason = "a test fails by panicking")]

mod avro;
mod copies;
mod corrupt;
mod csv;
mod files;
mod json;
mod protobuf;
mod random;
mod shortcuts;
mod trial;

use compound_dataflow::{Plan, RecordFormat};
use compound_schema::{Format, Schema};
use compound_stl::{Checked, Environment, Mapping};
use serde_json::{Value, json};

/// A record with these fields, as `{"name": type}`.
fn avro_record(fields: &Value) -> Value {
    let fields =
        fields.as_object().unwrap().iter().map(|(name, ty)| json!({"name": name, "type": ty}));
    json!({"type": "record", "name": "R", "fields": Vec::from_iter(fields)})
}

fn avro(fields: Value) -> Schema {
    Schema::parse(Format::Avro, &avro_record(&fields).to_string()).unwrap()
}

fn json_schema(schema: Value) -> Schema {
    Schema::parse(Format::Json, &schema.to_string()).unwrap()
}

/// A closed object with these optional properties.
fn object(properties: Value) -> Schema {
    json_schema(json!({"type": "object", "properties": properties, "additionalProperties": false}))
}

fn proto(text: &str) -> Schema {
    Schema::parse(Format::Protobuf, text).unwrap()
}

/// `;` separates commands.
#[track_caller]
fn check(source: &Schema, target: &Schema, stl: &str) -> Checked {
    let (source, target) = (source.model().unwrap(), target.model().unwrap());
    let checked = Mapping::parse(&stl.replace("; ", "\n"))
        .and_then(|it| it.check(&source, &target, &Environment::default()));
    checked.unwrap_or_else(|error| panic!("{error}\nin\n{stl}"))
}

fn convert(
    mapping: &Checked,
    from: RecordFormat,
    to: RecordFormat,
    record: &[u8],
) -> Result<Vec<u8>, String> {
    let (mut runner, mut out) = (Plan::compile(mapping, from, to).unwrap().runner(), Vec::new());
    match runner.convert(record, &mut out) {
        Ok(()) => Ok(out),
        Err(error) => {
            assert_eq!(out, b"", "a failed record leaves nothing behind");
            Err(error.to_string())
        }
    }
}

/// The record as JSON, or else the error.
fn to_json(mapping: &Checked, from: RecordFormat, record: &[u8]) -> String {
    convert(mapping, from, RecordFormat::Json, record)
        .map_or_else(|error| error, |json| String::from_utf8(json).unwrap())
}

/// Each case is a JSON record, and its result or its error.
#[track_caller]
fn assert_json(mapping: &Checked, cases: &[(&str, &str)]) {
    let results = cases
        .iter()
        .map(|(record, _)| (*record, to_json(mapping, RecordFormat::Json, record.as_bytes())));
    let wrong =
        Vec::from_iter(results.zip(cases).filter(|((_, found), (_, expected))| found != expected));
    assert!(wrong.is_empty(), "{wrong:#?}");
}
