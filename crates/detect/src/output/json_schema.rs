use serde_json::{Map, Value as Json, json};

use crate::inferred_type::{InferredField, InferredKind, InferredType, RawForm};

/// The draft that Confluent's tools assume.
const DRAFT: &str = "http://json-schema.org/draft-07/schema#";

#[derive(Clone, Copy, PartialEq)]
enum RawOrClean {
    Raw,
    Clean,
}

pub(super) fn schema(shape: &InferredType, name: &str) -> Json {
    titled(type_of(shape, RawOrClean::Clean), name)
}

/// What the file holds before cleaning. It `is_open` if it has columns that the shape leaves out.
pub(crate) fn raw_schema(shape: &InferredType, name: &str, is_open: bool) -> Json {
    let mut schema = titled(type_of(shape, RawOrClean::Raw), name);
    if is_open && !shape.fields().is_empty() {
        schema["additionalProperties"] = json!(true);
    }
    schema
}

fn titled(schema: Json, name: &str) -> Json {
    let heading = [("$schema".to_owned(), json!(DRAFT)), ("title".to_owned(), json!(name))];
    heading.into_iter().chain(schema.as_object().cloned().unwrap_or_default()).collect()
}

fn type_of(shape: &InferredType, stage: RawOrClean) -> Json {
    let text = |format: &str| json!({"type": "string", "format": format});
    let mut schema = match &shape.kind {
        _ if stage == RawOrClean::Raw && shape.form == RawForm::Mixed => return json!({}),
        _ if stage == RawOrClean::Raw && shape.form == RawForm::Text => json!({"type": "string"}),
        InferredKind::Boolean
        | InferredKind::Integer
        | InferredKind::Double
        | InferredKind::Decimal { .. }
        | InferredKind::Text(None) => {
            json!({"type": shape.kind.name()})
        }
        InferredKind::Text(Some(format)) => json!({"type": "string", "format": format}),
        InferredKind::Enum(symbols) => {
            let symbols = symbols
                .iter()
                .map(|symbol| json!(symbol))
                .chain(shape.nullable.then_some(Json::Null));
            json!({"type": "string", "enum": Json::from_iter(symbols)})
        }
        InferredKind::Bytes => json!({"type": "string", "contentEncoding": "base64"}),
        InferredKind::Date => text("date"),
        // JSON Schema's own formats demand an offset. These two are OpenAPI's.
        InferredKind::Time(_) => text("time-local"),
        InferredKind::Timestamp { local: true, .. } => text("date-time-local"),
        InferredKind::Timestamp { local: false, .. } => text("date-time"),
        InferredKind::Array(item) => json!({"type": "array", "items": type_of(item, stage)}),
        InferredKind::Map(item) => {
            json!({"type": "object", "additionalProperties": type_of(item, stage)})
        }
        InferredKind::Record(fields) => object(fields, stage),
    };
    if shape.nullable {
        schema["type"] = json!([schema["type"], "null"]);
    }
    schema
}

fn object(fields: &[InferredField], stage: RawOrClean) -> Json {
    let name = |field: &InferredField| {
        if stage == RawOrClean::Raw { field.written.clone() } else { field.name.clone() }
    };
    let properties: Map<_, _> =
        fields.iter().map(|field| (name(field), type_of(&field.shape, stage))).collect();
    let required: Vec<String> =
        fields.iter().filter(|field| !field.shape.nullable).map(name).collect();
    json!({"type": "object", "properties": properties, "required": required, "additionalProperties": false})
}
