//! Records, arrays, maps, unions, recursion, and what has no source.

use compound_schema::Format;
use serde_json::json;

use super::{Side, array, avro, map, object, proto, record, symbols};

#[test]
fn fields_nest_and_flatten_by_their_roles() {
    let flat = avro(json!({"ship_city": "string", "bill_city": "string"}));
    let nested = avro(
        json!({"billing": record("Address", json!({"town": "string"})), "delivery": "Address"}),
    );
    let (apart, together) = (
        json!({"ship_city": "Oslo", "bill_city": "Rome"}),
        json!({"billing": {"town": "Rome"}, "delivery": {"town": "Oslo"}}),
    );
    map(&flat, &nested).turns(apart.clone(), together.clone());
    map(&nested, &flat).turns(together, apart);
}

#[test]
fn arrays_of_records_map_element_by_element() {
    let source = avro(
        json!({"currency": "string", "items": array(record("I", json!({"sku": "string", "qty": "int"})))}),
    );
    let target = proto(
        "message L { string sku = 1; int64 quantity = 2; string currency = 3; }\nrepeated L lines = 1;",
    );
    let line = json!({"sku": "a", "quantity": 2, "currency": "EUR"});
    map(&source, &target).turns(
        json!({"currency": "EUR", "items": [{"sku": "a", "qty": 2}]}),
        json!({"lines": [line]}),
    );
}

#[test]
fn the_elements_of_arrays_and_maps_convert() {
    let source =
        avro(json!({"laps_ms": array("long"), "scores": {"type": "map", "values": "int"}}));
    let target = avro(
        json!({"laps_seconds": array("double"), "scores": {"type": "map", "values": "string"}}),
    );
    map(&source, &target).turns(
        json!({"laps_ms": [1500], "scores": {"a": 1}}),
        json!({"laps_seconds": [1.5], "scores": {"a": "1"}}),
    );
}

#[test]
fn union_branches_map_to_a_oneof_and_back() {
    let union = avro(
        json!({"payment": [record("Card", json!({"last4": "string"})), record("Bank", json!({"iban": "string"}))]}),
    );
    let oneof = proto(
        "message C { string last4 = 1; }\nmessage B { string iban = 1; }\noneof payment { C card = 1; B bank = 2; }",
    );
    let (wrapped, member) =
        (json!({"payment": {"iban": "NO93"}}), json!({"bank": {"iban": "NO93"}}));
    map(&union, &oneof).turns(wrapped.clone(), member.clone());
    map(&oneof, &union).turns(member, wrapped);
}

#[test]
fn a_recursive_record_maps_at_every_depth() {
    let tree = |size: &str| avro(json!({size: "long", "children": array("Thing")}));
    let mapped = map(&tree("size_kib"), &tree("size_bytes"));
    mapped.turns(
        json!({"size_kib": 1, "children": [{"size_kib": 2, "children": []}]}),
        json!({"size_bytes": 1024, "children": [{"size_bytes": 2048, "children": []}]}),
    );
}

#[test]
fn a_schema_that_is_no_record_maps() {
    map(&Side::new(Format::Avro, r#""int""#), &Side::new(Format::Avro, r#""string""#))
        .turns(json!(7), json!("7"));
}

#[test]
fn a_field_with_no_source_is_defaulted_null_or_missing() {
    let target = avro(json!({
        "id": "long",
        "retries": ["int", {"default": 3}],
        "note": ["null", "string"],
        "owner": "string",
        "extra": ["null", record("Extra", json!({"flag": "boolean"}))],
    }));
    let mapped = map(&avro(json!({"id": "long"})), &target);
    mapped.turns(json!({"id": 1}), json!({"id": 1, "retries": 3})).asks_about(&["owner"]);
    assert_eq!(mapped.report["verdict"], "incomplete");
    assert!(mapped.stl().contains("MISSING owner"));
}

#[test]
fn a_required_field_refuses_a_record_whose_source_is_null() {
    let mapped = map(&avro(json!({"id": ["null", "long"]})), &avro(json!({"id": "long"})));
    mapped.turns(json!({"id": 1}), json!({"id": 1}));
    assert!(mapped.stl().contains("APPLY required TO id"));
}

#[test]
fn undeclared_properties_are_deleted_only_for_a_closed_target() {
    let open = object(json!({"id": {"type": "integer"}}));
    let closed = map(&open, &avro(json!({"id": "long"})));
    closed.turns(json!({"id": 1, "more": 2}), json!({"id": 1}));
    assert!(closed.report["warnings"].to_string().contains("DELETE *"));
    map(&open, &open).turns(json!({"id": 1, "more": 2}), json!({"id": 1, "more": 2}));
}

#[test]
fn the_trial_flags_a_field_that_fails_on_a_sample() {
    let source = avro(json!({"total": "long"})).sampled("total", json!([1, 5_000_000_000_i64]));
    let mapped = map(&source, &avro(json!({"total": "int"})));
    assert!(mapped.asks_about(&["total"]).stl().contains("fails on sample 2"));
}

#[test]
fn the_trial_flags_a_field_that_fails_on_a_record_that_the_source_allows() {
    let level =
        |top: u32| object(json!({"floor": {"type": "integer", "minimum": 0, "maximum": top}}));
    assert!(map(&level(90), &level(40)).stl().contains("fails on a record that the source allows"));
}

#[test]
fn a_recursive_record_is_renamed_at_every_depth() {
    let tree = |name: &str, parts: &str| avro(json!({name: "string", parts: array("Thing")}));
    map(&tree("node_name", "child_nodes"), &tree("name", "children")).turns(
        json!({"node_name": "a", "child_nodes": [{"node_name": "b", "child_nodes": []}]}),
        json!({"name": "a", "children": [{"name": "b", "children": []}]}),
    );
}

#[test]
fn an_array_that_becomes_a_map_gets_a_proposal() {
    let probe = json!({"type": "object", "properties": {"serial": {"type": "string"}}});
    let source = object(json!({"probes": array(probe.clone())}));
    let target = object(json!({"probes": {"type": "object", "additionalProperties": probe}}));
    assert_eq!(map(&source, &target).field("probes{}.serial")["review"], true);
}

#[test]
fn a_map_of_records_moves_with_its_keys() {
    let probes = json!({"type": "map", "values": record("Probe", json!({"serial": "string"}))});
    let moved = avro(json!({"rig": record("Rig", json!({"probes": probes}))}));
    let value = json!({"probes": {"a": {"serial": "1"}}});
    map(&avro(json!({"probes": probes})), &moved).turns(value.clone(), json!({"rig": value}));
}

#[test]
fn a_union_that_gains_a_branch_keeps_the_others() {
    let [card, bank, gift] = [("Card", "last4"), ("Bank", "iban"), ("Gift", "code")]
        .map(|(name, field)| record(name, json!({field: "string"})));
    let value = json!({"payment": {"iban": "NO93"}});
    map(&avro(json!({"payment": [card, bank]})), &avro(json!({"payment": [gift, card, bank]})))
        .turns(value.clone(), value)
        .asks_about(&[]);
}

#[test]
fn symbols_are_kept_when_their_list_or_map_is_renamed() {
    let side = |list: &str, by_key: &str, [red, green]: [&str; 2]| {
        let colour = format!("enum C {{ C_UNSPECIFIED = 0; {red} = 1; {green} = 2; }}");
        proto(&format!("{colour} repeated C {list} = 1; map<string, C> {by_key} = 2;"))
    };
    let old = side("colour", "part_colour", ["RED", "GREEN"]);
    for [red, green] in [["RED", "GREEN"], ["C_RED", "C_GREEN"]] {
        map(&old, &side("colours", "part_colours", [red, green])).turns(
            json!({"colour": ["GREEN", "RED"], "part_colour": {"lid": "GREEN"}}),
            json!({"colours": [green, red], "part_colours": {"lid": green}}),
        );
    }
    let tags = |name: &str| avro(json!({name: array(symbols("Tag", &["A", "B"]))}));
    map(&tags("tag_list"), &tags("tags")).turns(json!({"tag_list": ["B"]}), json!({"tags": ["B"]}));
}

#[test]
fn protobufs_struct_becomes_an_object() {
    let text = r#"syntax = "proto3"; import "google/protobuf/struct.proto";
        message Thing { string id = 1; google.protobuf.Struct labels = 2; }"#;
    let message = Side::new(Format::Protobuf, text);
    let plain = object(json!({"id": {"type": "string"}, "labels": {"type": "object"}}));
    let value = json!({"id": "a", "labels": {"n": 1.5, "all": [true, null]}});
    let items = json!([{"bool_value": true}, {"null_value": "NULL_VALUE"}]);
    let fields = json!({"n": {"number_value": 1.5}, "all": {"list_value": {"values": items}}});
    map(&message, &plain).turns(json!({"id": "a", "labels": {"fields": fields}}), value);
}

#[test]
fn a_property_that_is_newly_declared_is_not_deleted_with_the_undeclared_ones() {
    let closed = json!({"type": "object", "additionalProperties": false, "properties": {
        "id": {"type": "integer"}, "note": {"type": "string"},
    }});
    let value = json!({"id": 1, "note": "kept"});
    map(&object(json!({"id": {"type": "integer"}})), &Side::new(Format::Json, closed))
        .turns(value.clone(), value);
}
