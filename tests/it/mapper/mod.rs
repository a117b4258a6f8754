//! The mapper's commands and its endpoint.

mod cases;
mod changes;
mod command;
mod route;

use compound::schema::Format;
use serde_json::{Value, json};

struct Side {
    format: Format,
    text: String,
}

impl Side {
    fn named(self, name: &str) -> Self {
        Self { text: self.text.replace("Thing", name), ..self }
    }
}

/// An Avro record with these fields, each as `"name": type` or `"name": [type, {attributes}]`.
fn avro(fields: Value) -> Side {
    let field = |(name, ty): (&String, &Value)| match ty
        .get(1)
        .filter(|it| it.is_object() && it.get("type").is_none())
    {
        Some(attributes) => {
            crate::confluent::with(json!({"name": name, "type": ty[0]}), attributes.clone())
        }
        None => json!({"name": name, "type": ty}),
    };
    let fields = Vec::from_iter(fields.as_object().unwrap().iter().map(field));
    Side {
        format: Format::Avro,
        text: json!({"type": "record", "name": "Thing", "fields": fields}).to_string(),
    }
}

fn proto(body: &str) -> Side {
    Side {
        format: Format::Protobuf,
        text: format!("syntax = \"proto3\";\nmessage Thing {{\n{body}\n}}"),
    }
}

fn doc(ty: impl Into<Value>, doc: &str) -> Value {
    json!([ty.into(), {"doc": doc}])
}

fn logical(ty: &str, name: &str) -> Value {
    json!({"type": ty, "logicalType": name})
}
