use std::collections::BTreeMap;

use compound_dataflow::RecordFormat::{Confluent, Json};
use compound_dataflow::{FailureGroup, Trial, TrialFindings};
use compound_stl::Checked;
use serde_json::{Value, json};

use super::{avro, avro_record, check, json_schema, object, proto};

fn run(there: &[Checked], back: &[Checked], records: &Value) -> (TrialFindings, Vec<String>) {
    let trial = Trial::default();
    let back = (!back.is_empty()).then(|| Trial::default().plan(back, [Json, Confluent], None));
    let mut runner = trial.plan(there, [Json, Json], back.map(Result::unwrap)).unwrap().runner();
    let failures = records.as_array().unwrap().iter().filter_map(|record| {
        let error = runner.convert(record.to_string().as_bytes(), &mut Vec::new()).err()?;
        let FailureGroup { path, reason, .. } = FailureGroup::of(&error);
        Some(format!("{path}: {reason}"))
    });
    let failures = failures.collect();
    drop(runner);
    (trial.findings(), failures)
}

/// As `a Dropped 2, b Rounded 1`.
#[track_caller]
fn losses(there: &[Checked], records: Value) -> String {
    let (findings, failures) = run(there, &[], &records);
    assert_eq!(failures, Vec::<String>::new());
    let losses = findings.losses.iter().map(|((path, kind), n)| format!("{path} {kind:?} {n}"));
    Vec::from_iter(losses).join(", ")
}

fn timestamp(unit: &str) -> Value {
    json!({"type": "long", "logicalType": format!("timestamp-{unit}")})
}

fn symbols(names: &[&str]) -> Value {
    json!({"type": "enum", "name": "E", "symbols": names})
}

#[test]
fn each_command_loses_what_it_should_and_no_more() {
    let optional = json!(["null", "string"]);
    let decimal =
        |scale| json!({"type": "bytes", "logicalType": "decimal", "precision": 9, "scale": scale});
    let cases = [
        (json!("int"), json!("long"), "", json!([1, 2]), ""),
        (json!("string"), json!("long"), "CAST v TO long", json!(["1", "2"]), ""),
        (json!("double"), json!("long"), "CAST v TO long", json!([1.0, 1.5, 2.25]), "v Rounded 2"),
        (
            json!("double"),
            json!("float"),
            "CAST v TO float",
            json!([0.5, 0.1234567890123]),
            "v Rounded 1",
        ),
        (
            json!("long"),
            json!("double"),
            "CAST v TO double",
            json!([1, 9007199254740993_i64]),
            "v Rounded 1",
        ),
        (
            json!("long"),
            json!("long"),
            "SCALE v BY 1/100; CAST v TO long",
            json!([200, 250, -1]),
            "v Rounded 2",
        ),
        (json!("long"), json!("long"), "SCALE v BY 1000", json!([1, 7]), ""),
        (
            json!("double"),
            json!("double"),
            "SHIFT v BY -32; SCALE v BY 5/9",
            json!([68.0, 70.1]),
            "",
        ),
        (
            json!("double"),
            json!("long"),
            "SCALE v BY 100; CAST v TO long",
            json!([19.99, 0.125]),
            "v Rounded 1",
        ),
        (decimal(3), decimal(2), "CAST v TO decimal(9, 2)", json!([1.25, 1.255]), "v Rounded 1"),
        (
            timestamp("micros"),
            timestamp("millis"),
            "CAST v TO timestamp",
            json!([1000, 1001]),
            "v Rounded 1",
        ),
        (
            timestamp("millis"),
            json!({"type": "int", "logicalType": "date"}),
            "CAST v TO date",
            json!([0, 5]),
            "v Rounded 1",
        ),
        (
            optional.clone(),
            json!("string"),
            "DEFAULT v TO ''",
            json!([null, "", "a", null]),
            "v Defaulted 2",
        ),
        (optional.clone(), optional.clone(), "", json!([null, "a"]), ""),
        (json!("string"), optional, "NULLS v ('n/a')", json!(["n/a", "a"]), "v Dropped 1"),
        (
            symbols(&["A", "B", "C"]),
            symbols(&["X", "Y"]),
            "LINK v ('A' -> 'X', 'B' -> 'X', 'C' -> 'Y')",
            json!(["A", "B", "C", "C"]),
            "v Merged 2",
        ),
        (
            symbols(&["A", "B"]),
            symbols(&["X", "Y"]),
            "LINK v ('A' -> 'X', 'B' -> 'Y')",
            json!(["A", "B"]),
            "",
        ),
        (
            json!("string"),
            json!("string"),
            "LINK v ('a' -> 'x') ELSE 'other'",
            json!(["a", "b", "c"]),
            "v Merged 2",
        ),
        (json!("string"), json!("string"), "APPLY lower TO v", json!(["a", "B"]), "v Merged 1"),
    ];
    for (source, target, stl, values, expected) in cases {
        let [source, target] = [source, target].map(|ty| avro(json!({"v": ty})));
        let records = values.as_array().unwrap().iter().map(|v| json!({"v": v})).collect();
        let mapping = check(&source, &target, &format!("COPY v; {stl}"));
        assert_eq!(losses(&[mapping], records), expected, "{stl} on {values}");
    }
}

#[test]
fn a_record_counts_once_however_many_of_its_items_lose() {
    let item = |fields| {
        let mut item = avro_record(&fields);
        item["name"] = "Item".into();
        avro(json!({"items": {"type": "array", "items": item}}))
    };
    let source = item(json!({"price": "double", "note": ["null", "string"]}));
    let stl = "COPY items[].price; CAST items[].price TO long; DELETE items[].note";
    let mapping = check(&source, &item(json!({"price": "long"})), stl);
    let records = json!([
        {"items": [{"price": 1.5, "note": "a"}, {"price": 2.5, "note": "b"}]},
        {"items": [{"price": 1.0, "note": null}, {"price": 0.5, "note": null}]},
        {"items": []},
    ]);
    assert_eq!(losses(&[mapping], records), "items[].note Dropped 1, items[].price Rounded 2");
}

#[test]
fn a_value_is_lost_only_if_every_use_loses_it() {
    let (source, target) =
        (avro(json!({"v": "double"})), avro(json!({"a": "long", "b": "double"})));
    let mapping = check(&source, &target, "RENAME v TO a; CAST a TO long; RENAME v TO b");
    assert_eq!(losses(&[mapping], json!([{"v": 1.5}])), "");
}

#[test]
fn a_null_that_becomes_protobufs_zero_is_defaulted() {
    let target = proto("syntax = 'proto3'; message M { string a = 1; optional string b = 2; }");
    let source = avro(json!({"a": ["null", "string"], "b": ["null", "string"]}));
    let mapping = check(&source, &target, "COPY a; DEFAULT a TO ''; COPY b");
    assert_eq!(
        losses(&[mapping], json!([{"a": null, "b": null}, {"a": "", "b": ""}])),
        "a Defaulted 1"
    );
}

#[test]
fn a_chain_names_the_fields_of_its_first_schema() {
    let first = avro(json!({"a": "double", "x": "int"}));
    let (second, third) = (avro(json!({"b": "double", "y": "int"})), avro(json!({"c": "long"})));
    let chain = [
        check(&first, &second, "RENAME a TO b; RENAME x TO y"),
        check(&second, &third, "RENAME b TO c; CAST c TO long; DELETE y"),
    ];
    let records = json!([{"a": 1.5, "x": 1}, {"a": 2.0, "x": 0}]);
    assert_eq!(losses(&chain, records), "a Rounded 1, x Dropped 2");
}

#[test]
fn undeclared_properties_are_counted_without_their_names() {
    let properties = json!({"a": {"type": "integer"}});
    let open = json_schema(json!({"type": "object", "properties": properties}));
    let mapping = check(&open, &object(properties), "COPY a; DELETE *");
    assert_eq!(losses(&[mapping], json!([{"a": 1, "secret": 2}, {"a": 1}])), "* Dropped 1");
}

#[test]
fn a_failure_holds_no_value_and_no_key() {
    let map = |values| json!({"type": "object", "additionalProperties": values});
    let source = object(
        json!({"m": map(json!({"type": "string"})), "s": {"type": "string"}, "n": {"type": "integer"}}),
    );
    let target = object(json!({
        "m": map(json!({"type": "integer"})),
        "s": {"type": "string", "maxLength": 3},
        "n": {"type": "integer", "multipleOf": 2},
    }));
    let mapping = check(&source, &target, "COPY m; CAST m{} TO long; COPY s; COPY n");
    let records = json!([
        {"m": {"secret1": "secret2"}}, {"m": {"secret3": "secret4"}},
        {"s": "secret"}, {"s": "secret secret"},
        {"n": 777}, {"n": 999},
        {"n": "secret5"}, {"n": "secret6"},
        {"secret7": 1}, {"secret8": 1},
    ]);
    let (_, failures) = run(&[mapping], &[], &records);
    assert_eq!(failures.len(), 10, "{failures:#?}");
    for pair in failures.chunks(2) {
        assert!(pair[0] == pair[1] && !pair[0].contains("secret"), "{failures:#?}");
    }
}

#[test]
fn the_way_back_shows_what_no_command_does() {
    let old = avro(json!({"name": "string", "f": "double", "n": "long"}));
    let new = avro(json!({"name": "string", "c": "double", "n": "long"}));
    let there =
        "COPY name; APPLY upper TO name; RENAME f TO c; SHIFT c BY -32; SCALE c BY 5/9; COPY n";
    let back = "COPY name; RENAME c TO f; SCALE f BY 9/5; SHIFT f BY 32; COPY n; CAST n TO int";
    let records = json!([
        {"name": "A", "f": 70.1, "n": 1},
        {"name": "b", "f": -3.3, "n": 2},
        {"name": "C", "f": 0.0, "n": 1_i64 << 40},
    ]);
    let (findings, _) = run(&[check(&old, &new, there)], &[check(&new, &old, back)], &records);
    assert_eq!((findings.returned, findings.unrestored), (2, BTreeMap::from([("name".into(), 1)])));
    let failures = findings.back_failures.iter().map(|(it, n)| (it.path.to_string(), *n));
    assert_eq!(Vec::from_iter(failures), [("n".to_owned(), 1)]);
}

#[test]
fn a_reason_holds_nothing_that_a_parser_quotes() {
    let [text, time] = [json!("string"), timestamp("nanos")].map(|it| avro(json!({"v": it})));
    let stl = "GEN read(x) AS parse_timestamp(x, '%Y-%m-%d %H:%M'); COPY v; APPLY read TO v";
    let records = json!([{"v": "2024-01-31 10:00 Jane"}, {"v": "1987-04-31 10:00"}]);
    let (_, failures) = run(&[check(&text, &time, stl)], &[], &records);
    assert_eq!(failures, ["v: does not fit the format"; 2]);
}

#[test]
fn digits_that_a_double_lacks_are_rounded() {
    let number = object(json!({"v": {"type": "number"}}));
    let there = check(&number, &avro(json!({"v": ["null", "double"]})), "COPY v");
    assert_eq!(losses(&[there], json!([{"v": 0.1}, {"v": 9007199254740993_i64}])), "v Rounded 1");
}

#[test]
fn a_tiny_float_that_comes_back_wrong_is_not_restored() {
    let double = avro(json!({"v": "double"}));
    let unrestored = |there: &str, back: &str| {
        let [there, back] =
            [there, back].map(|it| [check(&double, &double, &format!("COPY v; {it}"))]);
        let records = json!([{"v": 1.6e-19}, {"v": 0.1}, {"v": 0.0}]);
        run(&there, &back, &records).0.unrestored["v"]
    };
    assert_eq!(unrestored("SCALE v BY 1000", "SCALE v BY 0.01"), 2);
    assert_eq!(unrestored("SHIFT v BY 273.15", "SHIFT v BY -273.15"), 1);
}
