//! The formulas that have shortcuts give what `eval` gives.

use compound_dataflow::RecordFormat;
use serde_json::{Value, json};

use super::{avro, check, convert};

/// Changes no value, and has no shortcut.
const DETOUR: &str =
    "GEN same(x) AS CASE WHEN x IS NULL THEN x ELSE x END; COPY v; APPLY same TO v";

fn assert_same(source: Value, target: Value, commands: &str, values: &[String]) {
    let (source, target) =
        (avro(json!({"v": ["null", source]})), avro(json!({"v": ["null", target]})));
    let direct = check(&source, &target, &format!("COPY v; {commands}"));
    let detour = check(&source, &target, &format!("{DETOUR}; {commands}"));
    let (copy, mut converted) = (check(&source, &source, "COPY v"), 0);
    for value in values.iter().map(String::as_str).chain(["null"]) {
        let record = format!(r#"{{"v":{value}}}"#);
        let run = |mapping, to| convert(mapping, RecordFormat::Json, to, record.as_bytes());
        let in_avro = run(&direct, RecordFormat::Avro);
        assert_eq!(in_avro, run(&detour, RecordFormat::Avro), "{commands} on {value}");
        converted += usize::from(in_avro.is_ok());
        // Read from Avro, a number has no spelling that only the shortcut would keep.
        if let Ok(binary) =
            convert(&copy, RecordFormat::Json, RecordFormat::Avro, record.as_bytes())
        {
            for to in [RecordFormat::Json, RecordFormat::Csv] {
                let run = |mapping| convert(mapping, RecordFormat::Avro, to, &binary);
                assert_eq!(run(&direct), run(&detour), "{commands} on {value}, to {to}");
            }
        }
    }
    assert!(converted > 2, "{commands}");
}

fn integers() -> Vec<String> {
    let mut random = fastrand::Rng::with_seed(3);
    let edges = [
        0,
        5,
        -5,
        15,
        -15,
        499,
        500,
        -500,
        1500,
        1 << 31,
        (1 << 31) - 1,
        1 << 53,
        i64::MIN,
        i64::MAX,
    ];
    let others = (0..60).map(|shift| random.i64(..) >> shift);
    edges.into_iter().chain(others).map(|integer| integer.to_string()).collect()
}

#[test]
fn on_integers() {
    for (target, commands) in [
        ("long", "SCALE v BY 1000"),
        ("long", "SCALE v BY 1/1000; CAST v TO long"),
        ("long", "SCALE v BY -1/3; SHIFT v BY 0.5; CAST v TO long; SCALE v BY 2"),
        ("int", "SCALE v BY 0.1; CAST v TO int; DEFAULT v TO 4"),
        ("double", "CAST v TO double"),
        ("double", "SHIFT v BY -32; SCALE v BY 5/9; CAST v TO double"),
        ("double", "CAST v TO double; SCALE v BY 0.01; SHIFT v BY 273.15"),
    ] {
        assert_same(json!("long"), json!(target), commands, &integers());
    }
}

#[test]
fn on_doubles() {
    let values = [
        "0",
        "-0.0",
        "0.5",
        "-2.5",
        "0.49999999999999994",
        "1.005",
        "2147483647.5",
        "1e15",
        "3e38",
        "1.7e308",
    ];
    for (target, commands) in [
        ("double", "SHIFT v BY -273.15; SCALE v BY 9/5"),
        ("int", "CAST v TO int"),
        ("long", "SCALE v BY 100; CAST v TO long"),
        ("float", "SCALE v BY 2; CAST v TO float"),
    ] {
        assert_same(json!("double"), json!(target), commands, &values.map(String::from));
    }
}

#[test]
fn on_text() {
    let values = [
        "7",
        "-7",
        "007",
        " 7 ",
        "+7",
        "7.5",
        "1e3",
        "",
        "-",
        "N/A",
        "inf",
        "2147483648",
        "9999999999999999999",
    ];
    for (target, commands) in [
        ("int", "CAST v TO int"),
        ("long", "NULLS v ('N/A', ''); CAST v TO long; DEFAULT v TO -1"),
        ("double", "CAST v TO double; SCALE v BY 1/3"),
        ("string", "NULLS v ('N/A')"),
        ("int", "LINK v ('7' -> 1, 'N/A' -> null, '' -> 2)"),
    ] {
        assert_same(
            json!("string"),
            json!(target),
            commands,
            &values.map(|text| format!("{text:?}")),
        );
    }
}

#[test]
fn on_timestamps() {
    let timestamp =
        |unit: &str| json!({"type": "long", "logicalType": format!("timestamp-{unit}")});
    for (source, target, commands) in [
        (timestamp("millis"), timestamp("micros"), ""),
        (timestamp("micros"), timestamp("millis"), "CAST v TO timestamp"),
        (timestamp("millis"), json!("long"), "CAST v TO epoch(s)"),
        (json!("long"), timestamp("millis"), "CAST v TO timestamp FROM epoch(s)"),
        (json!("long"), timestamp("millis"), "CAST v TO timestamp FROM epoch(ns)"),
    ] {
        assert_same(source, target, commands, &integers());
    }
}

#[test]
fn a_record_may_outgrow_the_room_for_a_streak() {
    let names =
        Vec::from_iter((0..300).map(|at| format!("a_field_with_a_name_longer_than_a_chunk_{at}")));
    let schema = avro(names.iter().map(|name| (name, "string")).collect());
    let record: Value =
        names.iter().zip(0..).map(|(name, at)| (name, "é".repeat(at % 40))).collect();
    let (copy, json) = (check(&schema, &schema, "COPY $"), record.to_string().into_bytes());
    let binary = convert(&copy, RecordFormat::Json, RecordFormat::Avro, &json).unwrap();
    assert!(convert(&copy, RecordFormat::Avro, RecordFormat::Json, &binary).unwrap() == json);
}
