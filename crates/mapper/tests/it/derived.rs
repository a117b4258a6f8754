//! Many fields to one, and one to many.

use serde_json::json;

use super::{avro, doc, logical, map, map_unrelated, object};

#[test]
fn a_name_is_joined_and_split() {
    let (parts, whole) = (
        avro(json!({"first_name": "string", "surname": "string"})),
        avro(json!({"full_name": "string"})),
    );
    let (apart, together) =
        (json!({"first_name": "Ada", "surname": "de Vries"}), json!({"full_name": "Ada de Vries"}));
    map(&parts, &whole).turns(apart.clone(), together.clone()).asks_about(&["full_name"]);
    map(&whole, &parts).turns(together, apart);
}

#[test]
fn a_timestamp_is_a_date_and_a_time() {
    let typed = |format| json!({"type": "string", "format": format});
    let parts = object(
        json!({"visit_date": typed("date"), "visit_time": {"type": "string", "description": "HH:mm"}}),
    );
    let whole = object(json!({"visited_at": typed("date-time")}));
    let (apart, together) = (
        json!({"visit_date": "2024-03-01", "visit_time": "14:30"}),
        json!({"visited_at": "2024-03-01T14:30:00Z"}),
    );
    map(&parts, &whole).turns(apart.clone(), together.clone());
    map(&whole, &parts).turns(together, apart);
}

#[test]
fn an_end_is_a_duration_after_a_start() {
    let moment = logical("long", "timestamp-millis");
    let ended = avro(json!({"started_at": moment, "ended_at": moment}));
    let timed = avro(json!({"started_at": moment, "duration_minutes": "int"}));
    let (ends, length) = (
        json!({"started_at": 0, "ended_at": 180_000}),
        json!({"started_at": 0, "duration_minutes": 3}),
    );
    map(&timed, &ended).turns(length, ends);
}

#[test]
fn arithmetic_follows_descriptions_and_names() {
    let source = avro(
        json!({"unit_price": "double", "quantity": "int", "gross": "double", "fee": "double"}),
    );
    let target =
        avro(json!({"line_total": "double", "payout": doc("double", "Gross less the fee")}));
    map(&source, &target).turns(
        json!({"unit_price": 2.5, "quantity": 4, "gross": 9.0, "fee": 0.5}),
        json!({"line_total": 10, "payout": 8.5}),
    );
}

#[test]
fn an_array_is_counted_and_summed() {
    let item = json!({"type": "object", "required": ["weight"], "properties": {"weight": {"type": "number"}}});
    let source = object(json!({"parcels": {"type": "array", "items": item}}));
    let target = avro(json!({"parcel_count": "int", "total_weight": "double"}));
    map(&source, &target).turns(
        json!({"parcels": [{"weight": 1.5}, {"weight": 2}]}),
        json!({"parcel_count": 2, "total_weight": 3.5}),
    );
}

#[test]
fn a_position_is_a_pair_in_the_order_described() {
    let (fields, apart) =
        (avro(json!({"lat": "double", "lng": "double"})), json!({"lat": 51.5, "lng": -0.1}));
    for (order, pair) in [("GeoJSON", [-0.1, 51.5]), ("Latitude, then longitude", [51.5, -0.1])] {
        let list =
            avro(json!({"coordinates": doc(json!({"type": "array", "items": "double"}), order)}));
        map(&list, &fields).turns(json!({"coordinates": pair}), apart.clone());
    }
}

#[test]
fn a_list_is_split_from_text_and_joined_to_it() {
    let (text, list) = (
        avro(json!({"tags": doc("string", "Comma-separated")})),
        avro(json!({"tags": {"type": "array", "items": "string"}})),
    );
    map(&text, &list).turns(json!({"tags": "a,b"}), json!({"tags": ["a", "b"]}));
    map(&list, &text).turns(json!({"tags": ["a", "b"]}), json!({"tags": "a,b"}));
}

#[test]
fn one_source_fills_the_same_value_in_two_units() {
    let mapped = map_unrelated(
        &avro(json!({"temp_c": "double"})),
        &avro(json!({"temp_c": "double", "temp_f": "double"})),
    );
    mapped.turns(json!({"temp_c": 100.0}), json!({"temp_c": 100, "temp_f": 212}));
}
