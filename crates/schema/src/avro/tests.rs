//! What has no public face: the model, resolved text and lenient parsing.

use std::sync::Arc;

use serde_json::{Value, json};

use crate::model::{AvroType, AvroUnion, Encoding};
use crate::{Format, Import, Model, Schema, Strictness};

fn model(fields: Value) -> Arc<Model> {
    let record = json!({"type": "record", "name": "n.R", "fields": fields});
    Schema::parse(Format::Avro, &record.to_string()).unwrap().model().unwrap()
}

#[test]
fn valid_logical_types_become_kinds() {
    let connect = |name| format!("org.apache.kafka.connect.data.{name}");
    let cases = [
        (json!({"type": "int", "logicalType": "date"}), "date"),
        (json!({"type": "long", "logicalType": "date"}), "long"),
        (json!({"type": "long", "logicalType": "time-micros"}), "time(us)"),
        (json!({"type": "long", "logicalType": "local-timestamp-nanos"}), "local timestamp(ns)"),
        (json!({"type": "long", "connect.name": connect("Timestamp")}), "timestamp(ms)"),
        (json!({"type": "string", "logicalType": "uuid"}), "string, format uuid"),
        (json!({"type": "bytes", "logicalType": "decimal", "precision": 4}), "decimal(4, 0)"),
        (json!({"type": "bytes", "logicalType": "decimal", "precision": 1, "scale": 2}), "bytes"),
        (
            json!({"type": "bytes", "connect.name": connect("Decimal"), "connect.parameters": {"scale": "2"}}),
            "decimal(64, 2)",
        ),
        (
            json!({"type": "fixed", "name": "F", "size": 2, "logicalType": "decimal", "precision": 5}),
            "bytes, min 2, max 2",
        ),
    ];
    for (ty, kind) in cases {
        assert_eq!(model(json!([{"name": "f", "type": ty}])).outline(), [format!("f: {kind}")]);
    }
}

#[test]
fn defaults_are_plain_json_and_unusable_ones_are_dropped() {
    let money = json!({"type": "bytes", "logicalType": "decimal", "precision": 9, "scale": 2});
    let point = json!({"type": "record", "name": "P", "fields": [
        {"name": "x", "type": "int", "default": 1}, {"name": "y", "type": "bytes"},
    ]});
    let cases = [
        (money.clone(), json!("\u{ff}\u{6a}"), Some(json!(-1.5))),
        (money, json!(""), None),
        (json!(["null", "int"]), json!(3), Some(json!(3))),
        (json!("double"), json!("2.5"), Some(json!(2.5))),
        (
            json!({"type": "array", "items": point}),
            json!([{"y": "\u{ff}"}]),
            Some(json!([{"x": 1, "y": "/w=="}])),
        ),
        (json!({"type": "enum", "name": "E", "symbols": ["A"]}), json!("B"), None),
        (json!("R"), json!({}), None),
    ];
    for (ty, default, plain) in cases {
        let model = model(json!([{"name": "f", "type": ty, "default": default}]));
        assert_eq!(model.records[0].fields[0].default, plain, "{default}");
    }
}

#[test]
fn unions_notes_and_recursion() {
    let card = |space| json!({"type": "record", "name": "Card", "namespace": space, "fields": [{"name": "n", "type": "int"}]});
    let model = model(json!([
        {"name": "t", "type": [{"type": "float", "unit": "K"}, "null"], "doc": "Heat", "aliases": ["temp"]},
        {"name": "pay", "type": ["string", card("a"), card("b")]},
        {"name": "kids", "type": {"type": "array", "items": "R"}},
    ]));
    assert_eq!(model.name, "n.R");
    assert_eq!(
        model.outline(),
        [
            "t: float or null, unit K, doc Heat, was temp",
            "pay<string>: string",
            "pay<Card>.n: int",
            "pay<Card_2>.n: int",
            "kids: array<record>",
        ]
    );
    let union = Some(AvroUnion { null_index: Some(1) });
    assert_eq!(
        model.records[0].fields[0].ty.encoding,
        Encoding::Avro { ty: AvroType::OfKind, union }
    );
}

#[test]
fn resolved_text_defines_each_reference_once() {
    let fixed = r#"{"type":"fixed","name":"F","namespace":"n","size":1}"#;
    let schema = Arc::new(Schema::parse(Format::Avro, fixed).unwrap());
    let text = r#"["n.F",{"type":"map","values":"n.F"}]"#;
    let union =
        Schema::parse_with_imports(Format::Avro, text, vec![Import { name: "n.F".into(), schema }]);
    assert_eq!(union.unwrap().formatted_text("resolved"), text.replacen(r#""n.F""#, fixed, 1));
}

#[test]
fn a_stored_schema_may_have_bad_names_and_defaults() {
    let text =
        r#"{"type":"record","name":"a-b","fields":[{"name":"1","type":"string","default":null}]}"#;
    let schema = Schema::parse_as(Format::Avro, text, Vec::new(), Strictness::Lenient).unwrap();
    assert_eq!(schema.text(), text);
    assert_eq!(schema.model().unwrap().outline(), ["1: string"]);
}
