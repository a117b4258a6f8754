//! Changes that the classic check passes and that still alter data.

use serde_json::{Value, json};

use super::{Gated, each, fields, list};
use crate::confluent::{json_schema, protobuf};

fn message(body: &str) -> Value {
    protobuf(&format!(r#"syntax = "proto3"; message Order {{ string id = 1; {body} }}"#))
}

#[test]
fn strict_warns_and_mapped_holds() {
    let one = |field: Value| fields(json!([["id", "string"], field]));
    let time = |unit: &str| one(json!(["at", {"type": "long", "logicalType": unit}]));
    let timeout = |doc: &str| one(json!(["timeout", "long", {"doc": doc}]));
    let named = |name: &str| one(json!([name, "string", {"default": ""}]));
    let weight = |doc: &str| {
        json_schema(
            &json!({"type": "object", "properties": {"weight": {"type": "number", "description": doc}}}),
        )
    };
    let price = |scale: u8| {
        one(
            json!(["price", {"type": "bytes", "logicalType": "decimal", "precision": 9, "scale": scale}]),
        )
    };
    let state =
        |symbols: &str| message(&format!("State state = 2; enum State {{ NONE = 0; {symbols} }}"));
    let cases = [
        ("reused_number", state("PAID = 1; SENT = 2;"), state("PAID = 2; SENT = 1;")),
        ("reused_number", state("PAID = 1;"), state("NOT_PAID = 1;")),
        ("hidden_rename", named("customer_email"), named("customer_email_address")),
        ("time_precision", time("timestamp-millis"), time("timestamp-micros")),
        ("decimal_scale", price(2), price(4)),
        ("unit", timeout("In seconds"), timeout("In milliseconds")),
        ("unit", weight("Weight in pounds"), weight("Weight in kilograms")),
        ("logical_type", one(json!(["at", "long"])), time("timestamp-millis")),
        ("unit", message("double distance_km = 2;"), message("double distance_miles = 2;")),
        ("reused_number", message("string coupon = 2;"), message("string warehouse = 2;")),
    ];
    let s = Gated::mapped("BACKWARD");
    for (kind, old, new) in cases {
        s.add(&old).ok();
        s.configure(json!({"evolution": "mapped"}));
        assert_eq!(list(&s.held(&new)).len(), 2, "{new}");
        assert!(s.add(&new).error(40901).contains("changed its meaning"));

        s.configure(json!({"evolution": "strict"}));
        let checked = s.check(&new, json!({}));
        assert!(
            list(&each(&checked["meaningChanges"], "kind")).contains(&json!(kind)),
            "{checked}"
        );
        assert_eq!(checked["accepted"], true);
        let verbose = s.post("/compatibility/subjects/s/versions?verbose=true", &new).ok();
        assert_eq!((&verbose["is_compatible"], &verbose["messages"]), (&json!(true), &json!([])));
        assert!(!list(&verbose["warnings"]).is_empty());
        s.add(&new).ok();
        match kind {
            "reused_number" | "hidden_rename" => {
                assert_eq!(s.between(1, 2).ok()["origin"], "derived")
            }
            _ => _ = s.between(1, 2).error(40461),
        }
        s.delete("/subjects/s").ok();
        s.delete("/subjects/s?permanent=true").ok();
    }
}

#[test]
fn a_plain_optional_field_comes_and_goes_unasked() {
    let s = Gated::mapped("FULL");
    let optional = |name: &str, ty: &str| {
        fields(json!([["id", "string"], [name, ["null", ty], {"default": null}]]))
    };
    let bare = |doc: &str| fields(json!([["id", "string", {"doc": doc}]]));
    for schema in
        [bare("First"), optional("note", "string"), bare("Third"), optional("retries", "int")]
    {
        s.add(&schema).ok();
    }
    assert_eq!(s.stored(), json!([]));
    let derived = s.between(1, 2).ok();
    assert_eq!((&derived["origin"], &derived["id"]), (&json!("derived"), &Value::Null));
    assert_eq!(
        s.convert(2, 4, json!({"id": "a", "note": "b"})),
        json!({"id": "a", "retries": null})
    );
    assert_eq!(s.convert(2, 1, json!({"id": "a", "note": "b"})), json!({"id": "a"}));
}

#[test]
fn whatever_strict_lets_by_and_keeps_its_meaning_has_a_mapping() {
    let s = Gated::mapped("BACKWARD");
    s.configure(json!({"evolution": "strict"}));
    let state = |symbols: Value| json!({"type": "enum", "name": "State", "symbols": symbols, "default": "OTHER"});
    let steps = [
        json!([["n", "int"], ["state", state(json!(["OTHER", "ON"]))], ["colour", "string"]]),
        json!([
            ["n", "double"],
            ["state", state(json!(["OTHER", "ON", "OFF"]))],
            ["colour", "string"]
        ]),
        json!([
            ["n", ["null", "double"]],
            ["state", state(json!(["OTHER", "ON"]))],
            ["colour", "bytes"]
        ]),
        json!([["total", ["null", "double"], {"aliases": ["n"]}], ["origin", "string", {"default": "?"}]]),
    ];
    for step in steps {
        s.add(&fields(step)).ok();
    }
    let record = json!({"n": 2.5, "state": "OFF", "colour": "red"});
    assert_eq!(s.convert(2, 3, record), json!({"n": 2.5, "state": "OTHER", "colour": "cmVk"}));
    let record = json!({"n": 2, "state": "ON", "colour": "red"});
    let read = s.convert(1, 4, record);
    assert_eq!((read["total"].as_f64(), read["origin"].as_str()), (Some(2.0), Some("?")));
}

#[test]
fn in_strict_a_protobuf_name_is_followed_by_its_number() {
    let s = Gated::mapped("FULL");
    s.configure(json!({"evolution": "strict"}));
    s.add(&message("string user_name = 2; State state = 3; enum State { NONE = 0; PAID = 1; }"))
        .ok();
    s.add(&message(
        "string username = 2; State state = 3; enum State { STATE_NONE = 0; STATE_PAID = 1; }",
    ))
    .ok();
    let old = json!({"id": "a", "user_name": "b", "state": "PAID"});
    let new = json!({"id": "a", "username": "b", "state": "STATE_PAID"});
    assert_eq!((s.convert(1, 2, old.clone()), s.convert(2, 1, new.clone())), (new, old));
}
