//! Judges the mapper's proposals by what they do to records.

#![allow(clippy::unwrap_used, reason = "a test fails by panicking")]

mod cases;
mod derived;
mod fields;
mod losses;
mod properties;
mod repeated_types;
mod structure;
mod values;
mod weights;

use std::sync::Arc;

use compound_dataflow::Plan;
use compound_mapper::{Mapper, MapperRequest, MapperSchema};
use compound_schema::{Format, Model, Schema};
use compound_stl::{Environment, Mapping};
use serde_json::{Value, json};

/// A schema, with samples.
#[derive(Clone)]
struct Side {
    format: Format,
    text: String,
    samples: Vec<Value>,
}

struct Mapped {
    report: Value,
    source: Arc<Model>,
    target: Arc<Model>,
}

/// An Avro record with these fields, each as `"name": type` or `"name": [type, {attributes}]`.
fn avro(fields: Value) -> Side {
    let field = |(name, ty): (&String, &Value)| match ty
        .get(1)
        .filter(|more| more.is_object() && more.get("type").is_none())
    {
        Some(attributes) => {
            let mut field = attributes.clone();
            (field["name"], field["type"]) = (json!(name), ty[0].clone());
            field
        }
        None => json!({"name": name, "type": ty}),
    };
    let fields: Vec<Value> = fields.as_object().unwrap().iter().map(field).collect();
    Side::new(Format::Avro, json!({"type": "record", "name": "Thing", "fields": fields}))
}

/// A JSON Schema whose properties are all required.
fn object(properties: Value) -> Side {
    let required: Vec<&String> = properties.as_object().unwrap().keys().collect();
    Side::new(
        Format::Json,
        json!({"type": "object", "required": required, "properties": properties}),
    )
}

fn proto(body: &str) -> Side {
    Side::new(Format::Protobuf, format!("syntax = \"proto3\";\nmessage Thing {{\n{body}\n}}"))
}

fn record(name: &str, fields: Value) -> Value {
    let fields: Vec<Value> = fields
        .as_object()
        .unwrap()
        .iter()
        .map(|(name, ty)| json!({"name": name, "type": ty}))
        .collect();
    json!({"type": "record", "name": name, "fields": fields})
}

fn array(items: impl Into<Value>) -> Value {
    json!({"type": "array", "items": items.into()})
}

fn doc(ty: impl Into<Value>, doc: &str) -> Value {
    json!([ty.into(), {"doc": doc}])
}

fn symbols(name: &str, symbols: &[&str]) -> Value {
    json!({"type": "enum", "name": name, "symbols": symbols})
}

fn logical(ty: &str, name: &str) -> Value {
    json!({"type": ty, "logicalType": name})
}

impl Side {
    fn new(format: Format, text: impl ToString) -> Self {
        Self { format, text: text.to_string(), samples: Vec::new() }
    }

    fn named(self, name: &str) -> Self {
        Self { text: self.text.replace("Thing", name), ..self }
    }

    /// Gives it one sample for each value of one field.
    fn sampled(self, field: &str, values: Value) -> Self {
        Self {
            samples: values.as_array().unwrap().iter().map(|value| json!({field: value})).collect(),
            ..self
        }
    }

    fn model(&self) -> Arc<Model> {
        Schema::parse(self.format, &self.text).unwrap().model().unwrap()
    }
}

/// Maps two versions of one schema.
fn map(source: &Side, target: &Side) -> Mapped {
    propose(source, target, true)
}

/// Maps the schemas of two makers.
fn map_unrelated(source: &Side, target: &Side) -> Mapped {
    propose(source, target, false)
}

fn propose(ours: &Side, theirs: &Side, same_subject: bool) -> Mapped {
    let (source, target) = (ours.model(), theirs.model());
    let request = MapperRequest {
        source: MapperSchema { model: &source, samples: &ours.samples },
        target: MapperSchema { model: &target, samples: &theirs.samples },
        same_subject,
        precedents: None,
    };
    let report = json!(Mapper::default().propose(&request).unwrap().report());
    Mapped { report, source, target }
}

impl Mapped {
    fn stl(&self) -> &str {
        self.report["stl"].as_str().unwrap()
    }

    #[track_caller]
    fn field(&self, path: &str) -> &Value {
        self.report["fields"].as_array().unwrap().iter().find(|field| field["to"] == path).unwrap()
    }

    #[track_caller]
    fn run(&self, record: &Value) -> Value {
        let checked = Mapping::parse(self.stl()).unwrap().check(
            &self.source,
            &self.target,
            &Environment::default(),
        );
        let (mut runner, mut out) =
            (Plan::preview(&checked.unwrap()).unwrap().runner(), Vec::new());
        runner.convert(record.to_string().as_bytes(), &mut out).unwrap();
        assert!(runner.tolerated().is_empty(), "{:?}\n{}", runner.tolerated(), self.stl());
        serde_json::from_slice(&out).unwrap()
    }

    #[track_caller]
    fn turns(&self, record: Value, expected: Value) -> &Self {
        let actual = self.run(&record);
        assert!(same(&actual, &expected), "{actual} is not {expected}\n{}", self.stl());
        self
    }

    #[track_caller]
    fn asks_about(&self, paths: &[&str]) -> &Self {
        let fields = self.report["fields"].as_array().unwrap().iter();
        let flagged: Vec<_> = fields
            .filter(|field| field["review"] == true)
            .map(|field| field["to"].as_str().unwrap())
            .collect();
        assert_eq!(flagged, paths, "\n{}", self.stl());
        self
    }
}

/// Numbers may differ by rounding, and null equals absent.
fn same(actual: &Value, expected: &Value) -> bool {
    match (actual, expected) {
        (Value::Number(own), Value::Number(other)) if own.is_f64() || other.is_f64() => {
            let (own, other) = (own.as_f64().unwrap(), other.as_f64().unwrap());
            (own - other).abs() <= 1e-9 * other.abs().max(1.0)
        }
        (Value::Array(own), Value::Array(other)) => {
            own.len() == other.len() && own.iter().zip(other).all(|(own, other)| same(own, other))
        }
        (Value::Object(own), Value::Object(other)) => {
            own.keys().chain(other.keys()).all(|key| same(&actual[key], &expected[key]))
        }
        _ => actual == expected,
    }
}
