use serde_json::{Value as Json, json};

use crate::inferred_type::{InferredField, InferredKind, InferredType};

/// BigQuery's limit on records within records.
const MAX_DEPTH: usize = 15;

pub(super) fn schema(mut shape: InferredType) -> Json {
    shape.make_names_plain();
    columns(shape.fields(), 0)
}

fn columns(fields: &[InferredField], depth: usize) -> Json {
    fields.iter().map(|field| column(field, depth)).collect()
}

fn column(field: &InferredField, depth: usize) -> Json {
    let (kind, mode) = match &field.shape.kind {
        // A repeated column holds neither nulls nor arrays.
        InferredKind::Array(item)
            if !item.nullable && !matches!(item.kind, InferredKind::Array(_)) =>
        {
            (&item.kind, "REPEATED")
        }
        kind => (kind, if field.shape.nullable { "NULLABLE" } else { "REQUIRED" }),
    };
    let ty = match kind {
        InferredKind::Boolean => "BOOLEAN",
        InferredKind::Integer => "INTEGER",
        InferredKind::Double => "FLOAT",
        InferredKind::Decimal { precision, scale }
            if *scale <= 9 && precision.saturating_sub(*scale) <= 29 =>
        {
            "NUMERIC"
        }
        InferredKind::Decimal { .. } => "BIGNUMERIC",
        InferredKind::Text(_) | InferredKind::Enum(_) => "STRING",
        InferredKind::Bytes => "BYTES",
        InferredKind::Date => "DATE",
        InferredKind::Time(_) => "TIME",
        InferredKind::Timestamp { local: true, .. } => "DATETIME",
        InferredKind::Timestamp { local: false, .. } => "TIMESTAMP",
        InferredKind::Record(_) if depth < MAX_DEPTH => "RECORD",
        InferredKind::Array(_) | InferredKind::Map(_) | InferredKind::Record(_) => "JSON",
    };
    let mut json = json!({"name": field.name, "type": ty, "mode": mode});
    if field.written != field.name {
        json["description"] = json!(field.written);
    }
    if let (InferredKind::Record(fields), "RECORD") = (kind, ty) {
        json["fields"] = columns(fields, depth + 1);
    }
    json
}
