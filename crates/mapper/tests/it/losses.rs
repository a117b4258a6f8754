//! A value that may be refused, rounded, merged or dropped is always flagged.

use compound_mapper::FieldChoice;
use serde_json::json;

use super::{array, avro, doc, logical, map, map_unrelated, object, proto, record, symbols};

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

#[test]
fn a_number_type_that_only_seems_wider_is_flagged() {
    for (from, to) in [("long", "double"), ("int", "float")] {
        let (old, new) = (avro(json!({"x": from})), avro(json!({"x": to})));
        map(&old, &new).asks_about(&["x"]);
        map_unrelated(&old, &new).asks_about(&["x"]);
    }
    map(&proto("int32 x = 1;"), &proto("uint32 x = 1;")).asks_about(&["x"]);
    let unbounded = object(json!({"x": {"type": "integer"}}));
    map_unrelated(&unbounded, &avro(json!({"x": "double"}))).asks_about(&["x"]);
    map_unrelated(&unbounded, &avro(json!({"x": "long"}))).asks_about(&[]);
    map(&avro(json!({"x": "int"})), &avro(json!({"x": "double"}))).asks_about(&[]);
}

#[test]
fn a_count_of_time_that_only_its_name_shows_is_cut_off_too() {
    for (from, to) in [("created_at_us", "created_at_ms"), ("ts_ms", "ts_s")] {
        map(&avro(json!({from: "long"})), &avro(json!({to: "long"})))
            .turns(json!({from: 1_704_067_199_999_i64}), json!({to: 1_704_067_199}))
            .asks_about(&[to]);
    }
}

#[test]
fn a_lost_branch_is_flagged_beside_one_that_changes() {
    let card = |field: &str| record("Card", json!({field: "string"}));
    let old = avro(json!({"paid": [card("num"), record("Cash", json!({"change": "int"}))]}));
    let new = avro(json!({"paid": [card("number"), record("Bank", json!({"iban": "string"}))]}));
    let mapped = map(&old, &new);
    assert!(mapped.field("paid<Card>.number")["doubts"].to_string().contains("paid<Cash>"));
}

#[test]
fn a_value_that_a_new_record_or_oneof_refuses_is_flagged() {
    let old = avro(json!({"street": ["null", "string"], "city": ["null", "string"]}));
    let address = record("Address", json!({"street": "string", "city": "string"}));
    map(&old, &avro(json!({"address": ["null", address]})))
        .asks_about(&["address.street", "address.city"]);
    let members = "string url = 1; string path = 2;";
    let mapped = map_unrelated(&proto(members), &proto(&format!("oneof at {{ {members} }}")));
    assert!(mapped.field("path")["doubts"].to_string().contains("only one of them"));
}

#[test]
fn dropped_keys_and_a_null_that_becomes_empty_are_flagged() {
    let service = record("Service", json!({"image": "string"}));
    let by_name = avro(json!({"services": {"type": "map", "values": service}}));
    map(&by_name, &avro(json!({"services": array(service)}))).asks_about(&["services[].image"]);
    let optional = avro(json!({"tags": ["null", array("string")]}));
    map(&optional, &avro(json!({"tags": array("string")}))).asks_about(&["tags"]);
}

#[test]
fn what_declares_two_fields_one_does_not_hide_a_change_of_meaning() {
    let aliased = avro(json!({"disabled": ["boolean", {"aliases": ["enabled"]}]}));
    map(&avro(json!({"enabled": "boolean"})), &aliased)
        .turns(json!({"enabled": true}), json!({"disabled": false}))
        .asks_about(&["disabled"]);
    map(&proto("string user_id = 1;"), &proto("string user_name = 1;")).asks_about(&["user_name"]);
    let total = |said: &str| avro(json!({"total": doc("double", said)}));
    map(&total("Total, excluding tax"), &total("Total, including tax")).asks_about(&["total"]);
    map(&avro(json!({"price_usd": "double"})), &avro(json!({"price_eur": "double"})))
        .asks_about(&["price_eur"]);
}

#[test]
fn a_branch_that_an_alternative_leaves_unread_is_refused() {
    let card = record("Card", json!({"number": "string"}));
    let old = avro(json!({"paid": [card, record("Cash", json!({"change": "int"}))]}));
    let new = avro(json!({"card_number": ["null", "string"], "change": ["null", "int"]}));
    let mapped = map(&old, &new);
    let alternatives = mapped.field("card_number")["alternatives"].as_array().unwrap();
    let unsourced = alternatives.iter().position(|it| it["from"] == json!([])).unwrap();
    let choice = json!({"to": "card_number", "alternative": unsourced});
    let choice: FieldChoice = serde_json::from_value(choice).unwrap();
    let report = serde_json::from_value(mapped.report.clone()).unwrap();
    let stl = choice.made_in(&report, &mapped.source).unwrap();
    assert!(stl.contains("REFUSE paid<Card>\n"), "{stl}");
}
