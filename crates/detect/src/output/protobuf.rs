use std::collections::BTreeSet;

use crate::inferred_type::{InferredField, InferredKind, InferredType};
use crate::names::TypeNames;

/// Protobuf keeps the field numbers from 19,000 to 19,999 for itself.
const FIRST_RESERVED: usize = 19_000;

#[derive(Default)]
struct ProtoFileBuilder {
    imports: BTreeSet<&'static str>,
    /// The record's own comes first, as Confluent's serializers expect.
    messages: Vec<String>,
    names: TypeNames,
}

pub(super) fn file(fields: &[InferredField], name: &str) -> String {
    let mut file = ProtoFileBuilder::default();
    file.message(fields, name);
    let imports: String = file.imports.iter().map(|path| format!("import \"{path}\";\n")).collect();
    let parts = ["syntax = \"proto3\";\n".to_owned(), imports].into_iter().chain(file.messages);
    Vec::from_iter(parts.filter(|part| !part.is_empty())).join("\n")
}

impl ProtoFileBuilder {
    /// Declares a message, and gives its name.
    fn message(&mut self, fields: &[InferredField], name: &str) -> String {
        let (name, position) = (self.names.next(name), self.messages.len());
        self.messages.push(String::new());
        let numbers = (1..FIRST_RESERVED).chain(FIRST_RESERVED + 1000..);
        let body: String =
            fields.iter().zip(numbers).map(|(field, number)| self.field(field, number)).collect();
        self.messages[position] = format!("message {name} {{\n{body}}}\n");
        name
    }

    fn field(&mut self, field: &InferredField, number: usize) -> String {
        let InferredField { name, written, shape } = field;
        let ty = self.type_of(shape, name);
        let label = if shape.nullable && shape.item().is_none() { "optional " } else { "" };
        let comment = if written == name {
            String::new()
        } else {
            format!("  // {}\n", written.escape_debug())
        };
        format!("{comment}  {label}{ty} {name} = {number};\n")
    }

    fn type_of(&mut self, shape: &InferredType, name: &str) -> String {
        let mut imported = |path, name: &str| {
            self.imports.insert(path);
            format!(".{name}")
        };
        match &shape.kind {
            InferredKind::Boolean => "bool".to_owned(),
            InferredKind::Integer => "int64".to_owned(),
            InferredKind::Double => "double".to_owned(),
            InferredKind::Bytes => "bytes".to_owned(),
            InferredKind::Text(_) | InferredKind::Enum(_) | InferredKind::Decimal { .. } => {
                "string".to_owned()
            }
            InferredKind::Date => imported("google/type/date.proto", "google.type.Date"),
            InferredKind::Time(_) => {
                imported("google/type/timeofday.proto", "google.type.TimeOfDay")
            }
            InferredKind::Timestamp { .. } => {
                imported("google/protobuf/timestamp.proto", "google.protobuf.Timestamp")
            }
            InferredKind::Array(item) => format!("repeated {}", self.type_of(item, name)),
            InferredKind::Map(item) => format!("map<string, {}>", self.type_of(item, name)),
            // In full, lest it be taken for the entry of a map field.
            InferredKind::Record(fields) => format!(".{}", self.message(fields, name)),
        }
    }
}
