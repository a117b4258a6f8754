use compound_schema::model::TimeUnit;
use serde_json::{Value as Json, json};

use crate::inferred_type::{InferredField, InferredKind, InferredType, TextFormat};
use crate::names::TypeNames;

pub(super) fn schema(shape: &InferredType, name: &str) -> Json {
    type_of(shape, name, &mut TypeNames::default())
}

fn type_of(shape: &InferredType, name: &str, names: &mut TypeNames) -> Json {
    let logical = |base: &str, logical: &str| json!({"type": base, "logicalType": logical});
    let ty = match &shape.kind {
        InferredKind::Boolean => json!("boolean"),
        InferredKind::Integer => json!("long"),
        InferredKind::Double => json!("double"),
        InferredKind::Decimal { precision, scale } => {
            json!({"type": "bytes", "logicalType": "decimal", "precision": precision, "scale": scale})
        }
        InferredKind::Text(Some(TextFormat::Uuid)) => logical("string", "uuid"),
        InferredKind::Text(_) => json!("string"),
        InferredKind::Enum(symbols) => {
            json!({"type": "enum", "name": names.next(name), "symbols": symbols})
        }
        InferredKind::Bytes => json!("bytes"),
        InferredKind::Date => logical("int", "date"),
        InferredKind::Time(_) => logical("long", "time-micros"),
        InferredKind::Timestamp { unit, local } => {
            let unit = match unit {
                TimeUnit::Seconds | TimeUnit::Millis => "millis",
                TimeUnit::Micros => "micros",
                TimeUnit::Nanos => "nanos",
            };
            logical("long", &format!("{}timestamp-{unit}", if *local { "local-" } else { "" }))
        }
        InferredKind::Array(item) => json!({"type": "array", "items": type_of(item, name, names)}),
        InferredKind::Map(item) => json!({"type": "map", "values": type_of(item, name, names)}),
        InferredKind::Record(fields) => {
            let name = names.next(name);
            json!({"type": "record", "name": name, "fields": Vec::from_iter(fields.iter().map(|it| field(it, names)))})
        }
    };
    if shape.nullable { json!(["null", ty]) } else { ty }
}

fn field(field: &InferredField, names: &mut TypeNames) -> Json {
    let mut json = json!({"name": field.name, "type": type_of(&field.shape, &field.name, names)});
    if field.shape.nullable {
        json["default"] = Json::Null;
    }
    if field.written != field.name {
        json["doc"] = json!(field.written);
    }
    json
}
