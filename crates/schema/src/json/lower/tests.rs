use std::sync::Arc;

use serde_json::{Value, json};

use crate::model::{Kind, Presence};
use crate::{Format, Model, Schema, Strictness};

fn model(schema: Value) -> Arc<Model> {
    Schema::parse(Format::Json, &schema.to_string()).unwrap().model().unwrap()
}

#[test]
fn a_property_gets_the_closest_kind() {
    let cases = [
        (json!({}), "any or null"),
        (json!({"not": {"type": "null"}}), "any or null"),
        (json!({"type": "integer", "exclusiveMinimum": 0, "maximum": 9}), "integer, min 1, max 9"),
        (json!({"type": "integer", "connect.type": "int32"}), "int"),
        (json!({"type": ["integer", "number", "null"]}), "double or null"),
        (json!({"type": ["string", "boolean"]}), "union(string, boolean)"),
        (json!({"type": ["string", "null"], "format": "date-time"}), "timestamp(ns) or null"),
        (json!({"type": "string", "format": "date-time-local"}), "local timestamp(ns)"),
        (json!({"type": "string", "contentEncoding": "base64"}), "bytes"),
        (
            json!({"type": "string", "format": "uuid", "pattern": "a", "maxLength": 3}),
            "string, max 3, pattern a, format uuid",
        ),
        (json!({"type": ["string", "null"], "enum": ["a", "b", null]}), "enum(a, b) or null"),
        (json!({"type": ["string", "null"], "enum": ["a"]}), "enum(a)"),
        (json!({"enum": [1, 2.5]}), "double, in [1,2.5]"),
        (json!({"oneOf": [{"const": 1}, {"const": 2}]}), "integer, in [1,2]"),
        (json!({"oneOf": [{"const": "a"}, {"enum": ["b", "a"]}]}), "enum(a, b)"),
        (json!({"anyOf": [{"const": "a"}, {"type": "string", "format": "date"}]}), "string"),
        (
            json!({"allOf": [{"type": "number", "minimum": 1}, {"type": "integer", "minimum": 2}]}),
            "integer, min 2",
        ),
        (
            json!({"type": "array", "items": {"type": "boolean"}, "minItems": 1}),
            "array<boolean>, min 1",
        ),
        (json!({"type": "array", "items": [{"type": "boolean"}]}), "array<any>"),
        (json!({"type": "array", "items": {"$ref": "#/properties/f"}}), "array<array<any>>"),
        (json!({"type": "object"}), "map<any>"),
        (json!({"type": "object", "additionalProperties": {"type": "number"}}), "map<double>"),
        (json!({"type": "string", "default": null}), "string"),
        (
            json!({"oneOf": [{"type": "null"}, {"type": "number", "description": "Heat", "x-unit": "K"}],
                   "default": 1, "x-aliases": ["t"], "examples": [2]}),
            "double or null, default 1, unit K, doc Heat, was t, like 2",
        ),
    ];
    for (schema, kind) in cases {
        assert_eq!(model(json!({"properties": {"f": schema}})).outline(), [format!("f: {kind}")]);
    }
}

#[test]
fn all_of_merges_into_one_record_which_may_hold_itself() {
    let model = model(json!({
        "title": "Dog",
        "allOf": [
            {"$ref": "#/$defs/Pet"},
            {"properties": {"age": {"maximum": 30}, "mother": {"$ref": "#"}, "wings": false}, "required": ["age"]},
        ],
        "anyOf": [{"required": ["age"]}, {"required": ["mother"]}],
        "$defs": {"Pet": {"type": "object", "properties": {"age": {"type": "integer"}}}},
    }));
    assert_eq!(model.outline(), ["age: integer, max 30", "mother: record"]);
    let [dog] = &model.records[..] else { panic!("{:?}", model.records) };
    assert_eq!((model.name.as_str(), dog.name.as_str(), dog.open), ("Dog", "Dog", true));
    assert_eq!(
        [dog.fields[0].presence, dog.fields[1].presence],
        [Presence::Required, Presence::Optional]
    );
}

#[test]
fn branches_take_their_names_and_the_shared_properties() {
    let model = model(json!({
        "properties": {"sum": {"type": "number"}},
        "oneOf": [{"$ref": "#/definitions/Card"}, {"title": "Bank", "properties": {"iban": {"type": "string"}}}],
        "definitions": {"Card": {"properties": {"pan": {"type": "string"}}}},
    }));
    assert_eq!(
        model.outline(),
        [
            "$<Card>.sum: double",
            "$<Card>.pan: string",
            "$<Bank>.sum: double",
            "$<Bank>.iban: string"
        ]
    );
}

#[test]
fn a_documented_constant_is_a_documented_symbol() {
    let model = model(json!({"oneOf": [{"const": "R", "title": "Red"}, {"const": "G"}]}));
    let Kind::Enum(listed) = &model.root.kind else { panic!("{:?}", model.root) };
    assert_eq!(
        Vec::from_iter(listed.symbols.iter().map(|it| it.doc.as_deref())),
        [Some("Red"), None]
    );
}

#[test]
fn a_stored_schema_with_an_unresolved_reference_has_no_model() {
    let text = r#"{"items":{"$ref":"elsewhere.json"}}"#;
    let schema = Schema::parse_as(Format::Json, text, Vec::new(), Strictness::Lenient).unwrap();
    assert_eq!(
        schema.model().unwrap_err().to_string(),
        "the schema cannot be mapped, since `elsewhere.json` is not among its references"
    );
}
