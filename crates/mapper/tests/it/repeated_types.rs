//! A type that is used twice, as in a change event, is decided once.

use compound_mapper::FieldChoice;
use serde_json::{Value, json};

use super::{Side, avro, map, record, symbols};

fn event(columns: Value) -> Side {
    let row = record("Row", columns);
    avro(json!({"before": ["null", row], "after": ["null", "Row"], "op": "string"}))
}

#[test]
fn both_rows_change_alike_and_only_the_first_is_flagged() {
    let (old, new) = (json!({"id": "int", "qty": "long"}), json!({"id": "int", "quantity": "int"}));
    map(&event(old), &event(new))
        .turns(
            json!({"before": {"id": 1, "qty": 2}, "after": {"id": 1, "qty": 3}, "op": "u"}),
            json!({"before": {"id": 1, "quantity": 2}, "after": {"id": 1, "quantity": 3}, "op": "u"}),
        )
        .asks_about(&["before.quantity"]);
}

#[test]
fn an_alternative_is_chosen_for_both_rows() {
    let old = json!({"home_phone": "string", "work_phone": "string"});
    let mapped = map(&event(old), &event(json!({"phone": "string"})));
    let alternatives = mapped.field("before.phone")["alternatives"].as_array().unwrap();
    let at = alternatives.iter().position(|it| it["from"] != json!([])).unwrap();
    let column = alternatives[at]["from"][0].as_str().unwrap().strip_prefix("before.").unwrap();
    let choice = json!({"to": "before.phone", "alternative": at});
    let choice: FieldChoice = serde_json::from_value(choice).unwrap();
    let report = serde_json::from_value(mapped.report.clone()).unwrap();
    let stl = choice.made_in(&report, &mapped.source).unwrap();
    for row in ["before", "after"] {
        assert!(stl.contains(&format!("RENAME {row}.{column} TO {row}.phone")), "{stl}");
    }
}

#[test]
fn a_delete_event_is_not_refused_for_its_placeholders() {
    let old =
        json!({"id": "int", "price": "string", "status": "string", "email": ["null", "string"]});
    let new = json!({"id": "int", "price": "double", "status": symbols("S", &["OPEN", "PAID"]), "email": "string"});
    let deleted = json!({"before": {"id": 7, "price": "", "status": "", "email": null}, "after": null, "op": "d"});
    assert_eq!(map(&event(old), &event(new)).run(&deleted)["before"]["id"], 7);
}

#[test]
fn a_placeholder_becomes_one_that_the_target_takes() {
    let uuid = json!({"type": "string", "logicalType": "uuid"});
    let deleted = json!({"before": {"key": ""}, "after": null, "op": "d"});
    let converted =
        map(&event(json!({"key": "string"})), &event(json!({"key": uuid}))).run(&deleted);
    assert_eq!(converted["before"]["key"], "00000000-0000-0000-0000-000000000000");
}
