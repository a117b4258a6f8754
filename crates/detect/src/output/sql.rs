use crate::inferred_type::{InferredField, InferredKind, TextFormat};
use crate::names::distinct;

/// PostgreSQL cuts a name at 63 bytes.
const MAX_NAME_BYTES: usize = 63;
/// Leaves room for the number that tells two names apart.
const CUT_NAME_BYTES: usize = 56;

pub(super) fn create_table(name: &str, fields: &[InferredField]) -> String {
    // DuckDB ignores the case of a name even in quotes.
    let names =
        distinct(fields.iter().map(|field| storable(&field.name)).collect(), str::to_lowercase);
    let column = |(name, field): (&String, &InferredField)| {
        let constraint = if field.shape.nullable { "" } else { " NOT NULL" };
        format!("  {} {}{constraint}", quoted(name), type_of(&field.shape.kind))
    };
    let columns: Vec<String> = names.iter().zip(fields).map(column).collect();
    format!("CREATE TABLE {} (\n{}\n);\n", quoted(&storable(name)), columns.join(",\n"))
}

fn storable(name: &str) -> String {
    let end = if name.len() > MAX_NAME_BYTES {
        name.floor_char_boundary(CUT_NAME_BYTES)
    } else {
        name.len()
    };
    if name.is_empty() { "_".to_owned() } else { name[..end].replace(char::is_control, " ") }
}

fn quoted(name: &str) -> String {
    format!("\"{}\"", name.replace('"', "\"\""))
}

fn type_of(kind: &InferredKind) -> String {
    let name = match kind {
        InferredKind::Boolean => "BOOLEAN",
        InferredKind::Integer => "BIGINT",
        InferredKind::Double => "DOUBLE PRECISION",
        // DuckDB has no wider decimal.
        InferredKind::Decimal { precision: 39.., .. } => "TEXT",
        InferredKind::Decimal { precision, scale } => {
            return format!("DECIMAL({precision}, {scale})");
        }
        InferredKind::Text(Some(TextFormat::Uuid)) => "UUID",
        InferredKind::Text(_) | InferredKind::Enum(_) => "TEXT",
        InferredKind::Bytes => "BYTEA",
        InferredKind::Date => "DATE",
        InferredKind::Time(_) => "TIME",
        InferredKind::Timestamp { local: true, .. } => "TIMESTAMP",
        InferredKind::Timestamp { local: false, .. } => "TIMESTAMP WITH TIME ZONE",
        InferredKind::Array(_) | InferredKind::Map(_) | InferredKind::Record(_) => "JSON",
    };
    name.to_owned()
}
