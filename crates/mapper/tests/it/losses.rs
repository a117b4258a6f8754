//! A value that may be refused, rounded, merged or dropped is always flagged.

use serde_json::json;

use super::{avro, logical, map, object, symbols};

#[test]
fn a_narrower_type_is_flagged() {
    for (from, to) in [
        (json!(["null", "string"]), json!("string")),
        (json!("long"), json!("int")),
        (json!("double"), json!("long")),
        (json!("double"), json!("float")),
        (symbols("E", &["A", "B"]), symbols("E", &["A"])),
    ] {
        map(&avro(json!({"x": from})), &avro(json!({"x": to}))).asks_about(&["x"]);
    }
}

#[test]
fn a_tighter_limit_is_flagged() {
    let text = |most: u32| object(json!({"x": {"type": "string", "maxLength": most}}));
    map(&text(80), &text(40)).asks_about(&["x"]);
    map(&text(40), &text(80)).asks_about(&[]);
}

#[test]
fn a_coarser_time_is_cut_off_and_stays_in_its_year() {
    let time = |unit: &str| avro(json!({"valid_to": logical("long", unit)}));
    map(&time("timestamp-micros"), &time("timestamp-millis"))
        .turns(
            json!({"valid_to": 1_704_067_199_999_999_i64}),
            json!({"valid_to": 1_704_067_199_999_i64}),
        )
        .turns(json!({"valid_to": -1}), json!({"valid_to": -1}))
        .asks_about(&["valid_to"]);
}

#[test]
fn a_value_that_the_way_back_does_not_restore_is_flagged() {
    let (fine, coarse) = (avro(json!({"weight_g": "int"})), avro(json!({"weight_kg": "int"})));
    map(&fine, &coarse).asks_about(&["weight_kg"]);
    let mapped = map(&avro(json!({"x": "int"})), &avro(json!({"x": "boolean"})));
    mapped.turns(json!({"x": 0}), json!({"x": false})).asks_about(&["x"]);
}
