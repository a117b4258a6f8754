//! The language, through the public API: what parses, what is refused, and what a mapping means.

#![allow(clippy::unwrap_used, reason = "a test fails by panicking")]

mod expressions;
mod meaning;
mod mistakes;
mod syntax;

use std::sync::Arc;

use compound_dataflow::{Plan, RecordFormat};
use compound_schema::{Format, Model, Schema};
use compound_stl::{Environment, Mapping};
use serde_json::{Value, json};

/// An Avro record type, from its fields' names and types.
fn record(name: &str, fields: Value) -> Value {
    let fields =
        fields.as_object().unwrap().iter().map(|(name, ty)| json!({"name": name, "type": ty}));
    json!({"type": "record", "name": name, "fields": Vec::from_iter(fields)})
}

fn array(items: Value) -> Value {
    json!({"type": "array", "items": items})
}

fn symbols(symbols: &[&str]) -> Value {
    json!({"type": "enum", "name": "Symbols", "symbols": symbols})
}

fn logical(underlying: &str, name: &str) -> Value {
    json!({"type": underlying, "logicalType": name})
}

fn avro(fields: Value) -> Arc<Model> {
    model(Format::Avro, record("Root", fields))
}

fn model(format: Format, schema: Value) -> Arc<Model> {
    Schema::parse(format, &schema.to_string()).unwrap().model().unwrap()
}

/// Converts one JSON text, and gives the result's text or the record's error.
fn converter(
    source: &Arc<Model>,
    target: &Arc<Model>,
    stl: &str,
    environment: &Environment,
) -> impl FnMut(&str) -> Result<String, String> + use<> {
    let checked =
        Mapping::parse(stl).and_then(|mapping| mapping.check(source, target, environment));
    let checked = checked.unwrap_or_else(|error| panic!("{error}"));
    let mut runner =
        Plan::compile(&checked, RecordFormat::Json, RecordFormat::Json).unwrap().runner();
    move |record| {
        let mut output = Vec::new();
        runner.convert(record.as_bytes(), &mut output).map_err(|error| error.to_string())?;
        Ok(String::from_utf8(output).unwrap())
    }
}
