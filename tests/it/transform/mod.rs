//! `compound transform` and `/api/v1/transform`.

mod api;
mod command;

use compound::schema::{Format, Schema};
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
