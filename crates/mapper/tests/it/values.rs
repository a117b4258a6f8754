//! One field to one field: units, times, codes, flags and text.

use serde_json::{Value, json};

use super::{Mapped, avro, doc, logical, map, map_unrelated, object, proto, record, symbols};

/// Maps a field `x` of one type to a field `x` of another.
fn retyped(from: Value, to: Value) -> Mapped {
    map(&avro(json!({"x": from})), &avro(json!({"x": to})))
}

#[test]
fn units_in_names_convert() {
    for (from, to, value, expected) in [
        ("temp_f", "temp_c", 212.0, 100.0),
        ("timeout_ms", "timeout_seconds", 1500.0, 1.5),
        ("distanceMiles", "distanceKm", 10.0, 16.09344),
        ("speed_knots", "speed_kmh", 10.0, 18.52),
        ("weight_lbs", "weight_kg", 100.0, 45.359237),
        ("energy_wh", "energy_kwh", 2500.0, 2.5),
        ("power_kw", "power_watts", 1.5, 1500.0),
        ("pressure_bar", "pressure_kpa", 2.0, 200.0),
        ("size_mib", "size_bytes", 1.0, 1_048_576.0),
        ("load_pct", "load_ratio", 45.0, 0.45),
        ("price_cents", "price_dollars", 1999.0, 19.99),
        ("lat_e7", "lat_degrees", 515_000_000.0, 51.5),
    ] {
        let mapped = map(&avro(json!({from: "double"})), &avro(json!({to: "double"})));
        mapped.turns(json!({from: value}), json!({to: expected}));
    }
}

#[test]
fn units_in_descriptions_and_ranges_convert_without_review() {
    let mapped = retyped(doc("int", "Tenths of a degree Celsius"), doc("double", "In kelvin"));
    mapped.turns(json!({"x": 215}), json!({"x": 294.65})).asks_about(&[]);
    let share = |top: u32| object(json!({"x": {"type": "number", "minimum": 0, "maximum": top}}));
    map_unrelated(&share(1), &share(100))
        .turns(json!({"x": 0.25}), json!({"x": 25}))
        .asks_about(&[]);
}

#[test]
fn between_versions_a_field_that_keeps_its_type_is_a_copy_and_its_conversion_an_alternative() {
    let share = |top: u32| object(json!({"x": {"type": "number", "minimum": 0, "maximum": top}}));
    let mapped = map(&share(1), &share(100));
    mapped.turns(json!({"x": 0.25}), json!({"x": 0.25})).asks_about(&["x"]);
    assert_eq!(
        mapped.report["fields"][0]["alternatives"][0]["stl"],
        json!(["COPY x", "SCALE x BY 100"])
    );
}

#[test]
fn a_unit_on_one_side_only_is_a_doubt() {
    let mapped = map(&avro(json!({"duration": "long"})), &avro(json!({"duration_ms": "long"})));
    mapped.turns(json!({"duration": 7}), json!({"duration_ms": 7})).asks_about(&["duration_ms"]);
}

#[test]
fn samples_show_a_unit_that_is_not_stated() {
    let source =
        avro(json!({"latency": "double"})).sampled("latency", json!([0.12, 0.3, 0.25, 0.08, 0.4]));
    let target = avro(json!({"latency_ms": "double"}))
        .sampled("latency_ms", json!([90, 310, 150, 220, 400]));
    map(&source, &target)
        .turns(json!({"latency": 0.5}), json!({"latency_ms": 500}))
        .asks_about(&["latency_ms"]);
}

#[test]
fn a_minor_unit_is_flagged_since_it_depends_on_the_currency() {
    let priced = |amount| avro(json!({"amount": amount}));
    map(&priced(doc("long", "In minor units")), &priced(doc("double", "In major units")))
        .turns(json!({"amount": 1250}), json!({"amount": 12.5}))
        .asks_about(&["amount"]);
}

#[test]
fn numbers_are_read_from_and_written_to_text() {
    let cents = doc("long", "Cents");
    retyped(cents.clone(), doc("string", "Dollars, with two decimals"))
        .turns(json!({"x": 1250}), json!({"x": "12.50"}));
    retyped(doc("string", "Dollars, with two decimals"), cents)
        .turns(json!({"x": "0.07"}), json!({"x": 7}));
    let (iso, seconds) = (doc("string", "An ISO 8601 duration"), doc("long", "Seconds"));
    retyped(iso.clone(), seconds.clone()).turns(json!({"x": "P1DT2H3M4S"}), json!({"x": 93_784}));
    retyped(seconds, iso).turns(json!({"x": 3_604}), json!({"x": "PT1H4S"}));
}

#[test]
fn every_form_of_a_time_converts_to_every_other() {
    let forms = [
        (logical("long", "timestamp-millis"), json!(1_709_303_400_000_i64)),
        (logical("long", "timestamp-micros"), json!(1_709_303_400_000_000_i64)),
        (doc("long", "Seconds since the Unix epoch"), json!(1_709_303_400)),
        (doc("string", "Milliseconds since 1970"), json!("1709303400000")),
        (doc("string", "RFC 3339"), json!("2024-03-01T14:30:00Z")),
        (doc("string", "DD/MM/YYYY HH:mm"), json!("01/03/2024 14:30")),
    ];
    for (from, value) in &forms {
        for (to, expected) in &forms {
            let (source, target) = (avro(json!({"x": from})), avro(json!({"x": to})));
            map_unrelated(&source, &target).turns(json!({"x": value}), json!({"x": expected}));
            if from[0] != "string" || to[0] != "string" {
                let mapped = map(&source, &target);
                let doubts =
                    mapped.turns(json!({"x": value}), json!({"x": expected})).field("x")["doubts"]
                        .as_array()
                        .unwrap();
                let is_a_loss = |it: &Value| {
                    ["is cut off", "way back"].iter().any(|loss| it.to_string().contains(loss))
                };
                assert!(doubts.iter().all(is_a_loss), "{doubts:?}");
            }
        }
    }
}

#[test]
fn samples_show_how_a_date_is_written() {
    let born = |values| avro(json!({"born": "string"})).sampled("born", values);
    let target = avro(json!({"born": logical("int", "date")}));
    map(&born(json!(["31/01/1990", "02/11/1985"])), &target)
        .turns(json!({"born": "02/01/1970"}), json!({"born": 1}))
        .asks_about(&[]);
    map(&born(json!(["03/01/1990", "02/11/1985"])), &target).asks_about(&["born"]);
}

#[test]
fn symbols_link_by_spelling_meaning_and_legend() {
    let state = symbols("State", &["succeeded", "cancelled", "not_verified"]);
    let status = proto(
        "enum S { S_UNSPECIFIED = 0; S_UNVERIFIED = 1; S_CANCELED = 2; S_OK = 3; }\nS x = 1;",
    );
    map(&avro(json!({"x": state})), &status)
        .turns(json!({"x": "succeeded"}), json!({"x": "S_OK"}))
        .turns(json!({"x": "cancelled"}), json!({"x": "S_CANCELED"}))
        .turns(json!({"x": "not_verified"}), json!({"x": "S_UNVERIFIED"}));
    retyped(doc("int", "1 = card, 2 = cash"), symbols("Tender", &["CASH", "CARD"]))
        .turns(json!({"x": 1}), json!({"x": "CARD"}))
        .asks_about(&[]);
}

#[test]
fn a_guessed_symbol_is_a_doubt() {
    let mapped = retyped(symbols("A", &["red", "wombat"]), symbols("B", &["RED", "QUOKKA"]));
    mapped.turns(json!({"x": "wombat"}), json!({"x": "QUOKKA"})).asks_about(&["x"]);
}

#[test]
fn a_new_symbol_takes_the_enums_default() {
    let old = json!({"type": "enum", "name": "E", "symbols": ["A", "B"], "default": "B"});
    retyped(symbols("E", &["A", "B", "C"]), old)
        .turns(json!({"x": "C"}), json!({"x": "B"}))
        .asks_about(&["x"]);
}

#[test]
fn flags_are_negated_where_their_names_oppose() {
    for (from, to, expected) in [
        ("enabled", "disabled", false),
        ("is_visible", "hidden", false),
        ("verified", "unverified", false),
        ("allow_email", "do_not_email", false),
        ("email_opt_out", "do_not_email", true),
        ("online", "is_connected", true),
    ] {
        let mapped = map(&avro(json!({from: "boolean"})), &avro(json!({to: "boolean"})));
        mapped.turns(json!({from: true}), json!({to: expected}));
    }
}

#[test]
fn flags_and_symbols_convert_both_ways() {
    let (flag, access) = (
        avro(json!({"private": "boolean"})),
        avro(json!({"visibility": symbols("V", &["PUBLIC", "PRIVATE"])})),
    );
    map(&flag, &access).turns(json!({"private": false}), json!({"visibility": "PUBLIC"}));
    map(&access, &flag).turns(json!({"visibility": "PRIVATE"}), json!({"private": true}));
    retyped(symbols("YN", &["N", "Y"]), json!("boolean"))
        .turns(json!({"x": "Y"}), json!({"x": true}));
}

#[test]
fn text_takes_the_form_of_the_targets_samples() {
    let with = |values| avro(json!({"x": "string"})).sampled("x", values);
    for (from, to, value, expected) in [
        (json!(["usd", "eur", "gbp"]), json!(["CHF", "EUR", "SEK"]), "nok", "NOK"),
        (
            json!(["#ff0011", "#00aa22", "#123abc"]),
            json!(["aa0011", "1200ff", "b0b0b0"]),
            "#c0ffee",
            "c0ffee",
        ),
        (json!(["17", "204", "33"]), json!(["ORD-5", "ORD-61", "ORD-700"]), "9", "ORD-9"),
    ] {
        map_unrelated(&with(from), &with(to))
            .turns(json!({"x": value}), json!({"x": expected}))
            .asks_about(&["x"]);
    }
}

#[test]
fn a_marker_for_no_value_becomes_null_and_back() {
    let (marked, nullable) = (doc("int", "-1 if unknown"), json!(["null", "int"]));
    retyped(marked.clone(), nullable.clone()).turns(json!({"x": -1}), json!({"x": null}));
    retyped(nullable, marked).turns(json!({"x": null}), json!({"x": -1}));
}

#[test]
fn a_sign_that_is_described_differently_is_a_doubt() {
    retyped(doc("double", "Positive while charging"), doc("double", "Positive towards the grid"))
        .asks_about(&["x"]);
}

#[test]
fn a_time_with_only_a_unit_in_its_name_may_count_from_1970() {
    let target = avro(json!({"started_at": logical("long", "timestamp-micros")}));
    map(&avro(json!({"started_ms": "long"})), &target)
        .turns(
            json!({"started_ms": 1_700_000_000_000_i64}),
            json!({"started_at": 1_700_000_000_000_000_i64}),
        )
        .asks_about(&["started_at"]);
}

#[test]
fn a_description_may_put_a_ratio_in_percent() {
    let side = |text| avro(json!({"loss_ratio": doc("double", text)}));
    map(&side("In percent"), &side("A fraction from 0 to 1"))
        .turns(json!({"loss_ratio": 45.0}), json!({"loss_ratio": 0.45}));
}

#[test]
fn a_field_takes_the_unit_in_its_records_name() {
    let side = |name: &str| {
        let inner = json!({"type": "record", "name": "Box", "fields": [{"name": "width", "type": "double"}]});
        avro(json!({name: inner}))
    };
    map(&side("dimensions_cm"), &side("dimensions_mm"))
        .turns(json!({"dimensions_cm": {"width": 2.5}}), json!({"dimensions_mm": {"width": 25}}));
}

#[test]
fn names_that_differ_only_in_a_unit_convert_under_review() {
    map(&avro(json!({"battery_mv": "int"})), &avro(json!({"battery_v": "double"})))
        .turns(json!({"battery_mv": 3700}), json!({"battery_v": 3.7}))
        .asks_about(&["battery_v"]);
}

#[test]
fn a_currency_code_is_not_an_amount_in_the_currency_that_describes_it() {
    let side = |text| avro(json!({"currency": doc("string", text)}));
    map(&side("Amounts are in cents of this"), &side("Such as dollars"))
        .turns(json!({"currency": "USD"}), json!({"currency": "USD"}));
}

#[test]
fn symbols_with_the_same_digits_pair_under_review() {
    retyped(symbols("V", &["TLSv12", "TLSv13"]), symbols("V", &["PROTOCOL_1_3", "PROTOCOL_1_2"]))
        .turns(json!({"x": "TLSv12"}), json!({"x": "PROTOCOL_1_2"}))
        .asks_about(&["x"]);
}

#[test]
fn a_description_that_is_only_a_unit_outranks_a_unit_in_the_name() {
    let side = |unit| avro(json!({"time_to_last_byte": doc("double", unit)}));
    map(&side("Seconds"), &side("Milliseconds"))
        .turns(json!({"time_to_last_byte": 1.5}), json!({"time_to_last_byte": 1500.0}));
}

#[test]
fn an_offset_in_a_description_is_a_doubt() {
    let source = avro(json!({"oil_temp": doc("int", "Degrees Celsius plus 50")}));
    map(&source, &avro(json!({"oil_temp_c": "int"}))).asks_about(&["oil_temp_c"]);
}

#[test]
fn an_ending_is_a_unit_beside_a_field_of_that_quantity() {
    map(&avro(json!({"slump_in": "double"})), &avro(json!({"concrete_slump_mm": "double"})))
        .turns(json!({"slump_in": 2.0}), json!({"concrete_slump_mm": 50.8}));
}

#[test]
fn descriptions_settle_a_rate_a_fraction_and_a_megabyte() {
    let source = avro(json!({
        "flow": doc("double", "Litres a minute"),
        "tank_pct": "double",
        "heap_mb": doc("long", "MiB"),
    }));
    let target = avro(json!({
        "flow_lps": "double",
        "tank": doc("double", "0 is empty, 1 is full"),
        "heap_bytes": "long",
    }));
    map(&source, &target).turns(
        json!({"flow": 120.0, "tank_pct": 50.0, "heap_mb": 1}),
        json!({"flow_lps": 2.0, "tank": 0.5, "heap_bytes": 1_048_576}),
    );
}

#[test]
fn avros_logical_types_on_bytes_are_converted_by_their_meaning() {
    let text = avro(json!({"id": {"type": "string", "logicalType": "uuid"}, "rate": "string"}));
    let bytes = avro(json!({
        "id": {"type": "fixed", "name": "Id", "size": 16, "logicalType": "uuid"},
        "rate": {"type": "bytes", "logicalType": "big-decimal"}
    }));
    let id = json!(["123e4567-e89b-12d3-a456-426614174000", "Ej5FZ+ibEtOkVkJmFBdAAA=="]);
    map(&bytes, &text)
        .turns(json!({"id": id[1], "rate": "BATiBA=="}), json!({"id": id[0], "rate": "12.50"}));
    let decimal = json!({"type": "bytes", "logicalType": "decimal", "precision": 9, "scale": 2});
    let numbers = avro(json!({"id": {"type": "string", "logicalType": "uuid"}, "rate": decimal}));
    map(&numbers, &bytes)
        .turns(json!({"id": id[0], "rate": 12.5}), json!({"id": id[1], "rate": "BATiBA=="}));
}

#[test]
fn a_json_value_that_is_only_described_anew_stays_as_it_is() {
    let (text, record) =
        (json!({"type": "string"}), json!({"data": "aGk=", "tags": {"a": "1", "b": "2"}}));
    let old =
        object(json!({"data": text, "tags": {"type": "object", "additionalProperties": text}}));
    let new = object(json!({
        "data": {"type": "string", "contentEncoding": "base64"},
        "tags": {"type": "object", "properties": {"a": text}, "additionalProperties": text}
    }));
    map(&old, &new).turns(record.clone(), record);
}

#[test]
fn a_letter_is_no_unit_unless_something_is_measured() {
    map(&avro(json!({"orig_h": "string"})), &avro(json!({"orig_s": "string"})))
        .turns(json!({"orig_h": "10"}), json!({"orig_s": "10"}));
    let side = |name: &str| avro(json!({name: record("R", json!({"current": "double"}))}));
    let mapped = map(&side("A"), &avro(json!({"current_ma": "double"})));
    mapped.asks_about(&["current_ma"]);
}

#[test]
fn zero_and_one_become_a_boolean() {
    let bit = object(json!({"open": {"type": "integer", "minimum": 0, "maximum": 1}}));
    map(&bit, &object(json!({"open": {"type": "boolean"}})))
        .turns(json!({"open": 1}), json!({"open": true}))
        .turns(json!({"open": 0}), json!({"open": false}));
}

#[test]
fn an_id_becomes_hexadecimal_where_the_target_says_so() {
    retyped(json!("long"), doc("string", "Written as 16 hexadecimal digits"))
        .turns(json!({"x": 255}), json!({"x": "00000000000000ff"}))
        .asks_about(&["x"]);
}

#[test]
fn a_count_of_days_becomes_a_date_and_back() {
    let (count, date) = (doc("int", "Days since 2000-01-01"), logical("int", "date"));
    retyped(count.clone(), date.clone()).turns(json!({"x": 1}), json!({"x": 10_958}));
    retyped(date.clone(), count).turns(json!({"x": 10_958}), json!({"x": 1}));
    retyped(json!("int"), date).turns(json!({"x": 3}), json!({"x": 3})).asks_about(&["x"]);
}

#[test]
fn a_number_in_two_fields_is_read_and_written_whole() {
    let parts = |whole: &str| record("Parts", json!({whole: "long", "nanos": "int"}));
    let unscaled = record("VariableScaleDecimal", json!({"scale": "int", "value": "bytes"}));
    let decimal = json!({"type": "bytes", "logicalType": "decimal", "precision": 12, "scale": 2});
    for (split, whole, apart, together) in [
        (
            json!({"timeout": parts("seconds")}),
            json!({"timeout_ms": "long"}),
            json!({"timeout": {"seconds": 1, "nanos": 500_000_000}}),
            json!({"timeout_ms": 1500}),
        ),
        (
            json!({"price": parts("units")}),
            json!({"price_cents": "long"}),
            json!({"price": {"units": -1, "nanos": -750_000_000}}),
            json!({"price_cents": -175}),
        ),
        (
            json!({"amount": unscaled}),
            json!({"amount": decimal}),
            json!({"amount": {"scale": 2, "value": "BOI="}}),
            json!({"amount": 12.5}),
        ),
    ] {
        let (split, whole) = (avro(split), avro(whole));
        map(&split, &whole).turns(apart.clone(), together.clone());
        map(&whole, &split).turns(together, apart);
    }
}
