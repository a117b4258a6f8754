//! Protobuf's `Struct`, which holds a JSON object as messages.

use serde_json::Value as Json;

use super::{Builtin, Parameter, always};
use crate::types::{TypeClass, ValueType};
use crate::value::{Value, ValueError};

pub(super) const ALL: &[Builtin] = &[Builtin {
    name: "from_struct",
    parameters: &[Parameter::Any],
    summary: "The object that Protobuf's `Struct` stands for, as a map. The `Struct` may also be given as JSON text.",
    example: (r#"from_struct('{"fields": {"a": {"bool_value": true}}}')"#, r#"{"a":true}"#),
    returns: |_| always(TypeClass::Map(ValueType::new(TypeClass::Any, true).into())),
    run: |call| {
        let object = from_struct(&json_of(call.value(0))?)
            .ok_or_else(|| ValueError::new("the value is not a Struct of Protobuf"))?;
        Ok(Value::unpacked(&object.to_string())?.into_owned())
    },
    ..Builtin::USUAL
}];

fn json_of(value: &Value<'_>) -> Result<Json, ValueError> {
    let text = if let Value::Text(json) = value { json.to_string() } else { value.to_json_text() };
    serde_json::from_str(&text)
        .map_err(|error| ValueError::detailed("the value is not JSON", error))
}

fn from_struct(message: &Json) -> Option<Json> {
    message.as_object()?.keys().all(|key| key == "fields").then_some(())?;
    let fields = message["fields"].as_object().into_iter().flatten();
    fields.map(|(key, it)| Some((key.clone(), from_message(it)?))).collect()
}

fn from_message(message: &Json) -> Option<Json> {
    let set = message.as_object()?.iter().find(|(_, held)| !held.is_null());
    match set.map(|(name, held)| (name.as_str(), held)) {
        None | Some(("null_value", _)) => Some(Json::Null),
        Some(("number_value" | "string_value" | "bool_value", held)) => Some(held.clone()),
        Some(("struct_value", held)) => from_struct(held),
        Some(("list_value", held)) => {
            held["values"].as_array().into_iter().flatten().map(from_message).collect()
        }
        Some(_) => None,
    }
}
