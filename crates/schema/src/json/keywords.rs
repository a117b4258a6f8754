//! Reads the keywords that hold no subschema.

use serde_json::Value;

use super::Bounds;
use super::graph::Annotations;
use crate::connect;
use crate::document::{Json, JsonData};
use crate::model::Logical;

const UNIT_KEYWORDS: [&str; 4] = ["unit", "units", "x-unit", "x-units"];

pub(super) fn notes(json: &Json<'_>) -> Option<Box<Annotations>> {
    let text = |key| json.text(key).map(str::to_owned);
    let examples = json.get("examples").and_then(Json::as_array).unwrap_or_default();
    let notes = Annotations {
        title: text("title"),
        definition: None,
        description: text("description"),
        default: json.get("default").map(Json::to_value),
        examples: examples.iter().chain(json.get("example")).map(Json::to_value).collect(),
        aliases: strings(json.get("aliases").or_else(|| json.get("x-aliases"))),
        unit: UNIT_KEYWORDS.into_iter().find_map(text),
        format: text("format"),
        is_base64: json.text("contentEncoding").is_some_and(|it| it.eq_ignore_ascii_case("base64")),
        connect_type: text("connect.type"),
        logical: logical_type(json),
    };
    (notes != Annotations::default()).then(|| notes.into())
}

/// Confluent's converter names one in the title.
fn logical_type(json: &Json<'_>) -> Option<Logical> {
    let name = json.text("title").filter(|name| connect::is_logical_type(name))?;
    let parameter = |key: &str| json.get("connect.parameters")?.text(key)?.parse().ok();
    Some(
        connect::kind(name, parameter)
            .map_or_else(|| Logical::Named(name.to_owned()), Logical::Known),
    )
}

/// Roughly how many bytes of a schema's own text go into a model.
pub(super) fn weight(json: &Json<'_>) -> usize {
    let is_copied = |keyword: &str| {
        UNIT_KEYWORDS.contains(&keyword)
            || matches!(keyword, "title" | "description" | "format" | "pattern" | "enum" | "const")
            || matches!(keyword, "default" | "example" | "examples" | "aliases" | "x-aliases")
    };
    json.members().filter(|(keyword, _)| is_copied(keyword)).map(|(_, value)| size(value)).sum()
}

/// The type that a keyword constrains.
pub(super) fn type_of(keyword: &str) -> Option<&'static str> {
    match keyword {
        "items" | "prefixItems" | "additionalItems" | "unevaluatedItems" | "minItems"
        | "maxItems" | "uniqueItems" | "contains" => Some("array"),
        "properties"
        | "required"
        | "patternProperties"
        | "additionalProperties"
        | "unevaluatedProperties"
        | "minProperties"
        | "maxProperties"
        | "propertyNames"
        | "dependencies"
        | "dependentRequired"
        | "dependentSchemas" => Some("object"),
        "minimum" | "maximum" | "exclusiveMinimum" | "exclusiveMaximum" | "multipleOf" => {
            Some("number")
        }
        "minLength" | "maxLength" | "pattern" | "format" => Some("string"),
        _ => None,
    }
}

/// In JSON Schema `1.0` is `1`.
pub(super) fn constant(json: &Json<'_>) -> Value {
    let is_whole = |number: &f64| number.fract() == 0.0 && number.abs() < 1e15;
    json.as_number().filter(is_whole).map_or_else(|| json.to_value(), |whole| (whole as i64).into())
}

pub(super) fn bounds(json: &Json<'_>, min: &str, max: &str) -> Bounds {
    let bound = |keyword| json.get(keyword).and_then(Json::as_number);
    Bounds { min: bound(min), max: bound(max) }
}

pub(super) fn strings<C: FromIterator<String>>(list: Option<&Json<'_>>) -> C {
    let items = list.and_then(Json::as_array).unwrap_or_default();
    items.iter().filter_map(Json::as_str).map(str::to_owned).collect()
}

fn size(json: &Json<'_>) -> usize {
    size_of::<Value>()
        + match &json.data {
            JsonData::String(text) => text.len(),
            JsonData::Array(items) => items.iter().map(size).sum(),
            _ => json.members().map(|(key, value)| key.len() + size(value)).sum(),
        }
}
