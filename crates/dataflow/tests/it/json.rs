use compound_dataflow::{Plan, RecordFormat};
use serde_json::json;

use super::{assert_json, avro, check, json_schema, object, proto};

#[test]
fn input_is_validated_as_far_as_it_is_read() {
    let state = json!({"type": "enum", "name": "State", "symbols": ["ON", "OFF"]});
    let source = avro(json!({"n": "int", "state": state, "unused": "int"}));
    let target = avro(json!({"n": "int", "state": state}));
    assert_json(
        &check(&source, &target, "COPY n; COPY state; DELETE unused"),
        &[
            (
                r#" { "st\u0061te" : "ON" , "n" : 1.0e1, "unused": [{}] } "#,
                r#"{"n":10,"state":"ON"}"#,
            ),
            (r#"{"n":"1","state":"ON"}"#, r#"source field n: "1" is not an integer"#),
            (r#"{"n":1.5,"state":"ON"}"#, "source field n: 1.5 is not an integer"),
            (r#"{"n":null,"state":"ON"}"#, "source field n: null is not an integer"),
            (r#"{"n":2147483648,"state":"ON"}"#, "source field n: 2147483648 does not fit in int"),
            (r#"{"n":1,"state":"DIM"}"#, r#"source field state: "DIM" is not one of ON, OFF"#),
            (r#"{"n":1}"#, "source field state: the field is required, and missing"),
            (r#"{"n":1,"state":"ON","n":1}"#, "source field n: the key appears twice"),
            (r#"{"n":01,"state":"ON"}"#, "invalid JSON: expected `,` or `}` at byte 7"),
            (
                r#"{"n":1,"state":"ON",}"#,
                "invalid JSON: expected a key in double quotes at byte 21",
            ),
            (
                r#"{"n":1,"state":"ON"}{}"#,
                "invalid JSON: expected the end of the record at byte 21",
            ),
            (
                r#"{"n":1,"state":"ON","unused":nul}"#,
                "source field unused: invalid JSON: expected a value at byte 30",
            ),
            (
                r#"{"n":1,"state":"ON","x":1}"#,
                "source field x: the source schema does not declare it; `DELETE *` would drop it",
            ),
            ("[1]", "[1] is not an object"),
        ],
    );
}

#[test]
fn any_byte_at_any_place_in_a_record_is_judged_as_serde_json_does() {
    let schema = avro(json!({"a": "string", "name_of_ten": "string"}));
    let mapping = check(&schema, &schema, "COPY a; COPY name_of_ten");
    let mut runner =
        Plan::compile(&mapping, RecordFormat::Json, RecordFormat::Json).unwrap().runner();
    let record = br#"{"a":"twenty letters long.","name_of_ten":"and some more"}"#;
    for (at, byte) in (0..record.len()).flat_map(|at| (0..=255).map(move |byte| (at, byte))) {
        let (mut changed, mut out) = (*record, Vec::new());
        changed[at] = byte;
        let parse = |bytes: &[u8]| serde_json::from_slice::<serde_json::Value>(bytes).ok();
        let expected =
            parse(&changed).filter(|it| it["a"].is_string() && it["name_of_ten"].is_string());
        let converted = runner.convert(&changed, &mut out).ok().map(|()| parse(&out).unwrap());
        assert_eq!(converted, expected, "{}", changed.escape_ascii());
    }
}

#[test]
fn big_integers_and_decimals_keep_their_digits() {
    let money = json!({"type": "bytes", "logicalType": "decimal", "precision": 24, "scale": 2});
    let numbers = object(json!({"i": {"type": "integer"}, "n": {"type": "number"}, "any": {}}));
    let record = r#"{"i":-123456789012345678901234567890,"n":0.12345678901234567890123,"any":[1.10,18446744073709551616]}"#;
    assert_json(
        &check(&numbers, &numbers, "COPY i; COPY n; COPY any"),
        &[
            (record, record),
            (r#"{"any":1234567890123456789.25}"#, r#"{"any":1234567890123456789.25}"#),
            (r#"{"n":1e999}"#, r#"{"n":1e999}"#),
        ],
    );
    let price = json_schema(
        json!({"type": "object", "properties": {"n": {"type": "number"}}, "required": ["n"]}),
    );
    assert_json(
        &check(&price, &avro(json!({"n": money})), "COPY n; CAST n TO decimal(24, 2)"),
        &[
            (r#"{"n":12345678901234567890.125}"#, r#"{"n":12345678901234567890.13}"#),
            (r#"{"n":1e22}"#, "target field n: 1e+22 does not fit in decimal(24, 2)"),
        ],
    );
}

#[test]
fn absent_and_null_stay_apart() {
    let inner = json!({"type": ["object", "null"], "properties": {"x": {"type": "integer"}}});
    let list = json!({"type": ["array", "null"], "items": {"type": ["string", "null"]}});
    let source = object(
        json!({"a": {"type": ["string", "null"]}, "b": {"type": ["string", "null"]}, "r": inner, "l": list}),
    );
    let target = object(
        json!({"a": {"type": ["string", "null"]}, "b": {"type": "string"}, "r": inner, "l": list}),
    );
    assert_json(
        &check(&source, &target, "COPY a; COPY b; COPY r; COPY l"),
        &[
            ("{}", "{}"),
            (r#"{"a":null,"b":null,"r":null,"l":null}"#, r#"{"a":null,"r":null,"l":null}"#),
            (r#"{"r":{},"l":[null,"\ud83d\ude00\n"]}"#, r#"{"r":{},"l":[null,"😀\n"]}"#),
            (r#"{"l":["a",2]}"#, "source field l[]: 2 is not a string, in item 2"),
            (r#"{"a":"\ud83d"}"#, "source field a: the text has half of a surrogate pair"),
        ],
    );
}

#[test]
fn undeclared_properties_are_carried_refused_or_dropped() {
    let open = |name: &str| {
        json_schema(json!({"type": "object", "properties": {name: {"type": "integer"}}}))
    };
    assert_json(
        &check(&open("a"), &open("b"), "RENAME a TO b"),
        &[
            (
                "{\"x\":{\n \"y\": 1.50\n},\"a\":1,\"z\":null}",
                r#"{"b":1,"x":{"y": 1.50},"z":null}"#,
            ),
            (
                r#"{"b":2}"#,
                "target field b: an undeclared property of the source has this name too",
            ),
            (r#"{"x":1,"x":2}"#, "source field x: the key appears twice"),
        ],
    );
    let closed = object(json!({"b": {"type": "integer"}}));
    assert_json(
        &check(&open("a"), &closed, "RENAME a TO b; DELETE *"),
        &[(r#"{"a":1,"x":2}"#, r#"{"b":1}"#)],
    );
    let refusal = "source field x: the source schema does not declare it; `DELETE *` would drop it";
    assert_json(&check(&open("a"), &closed, "RENAME a TO b"), &[(r#"{"a":1,"x":2}"#, refusal)]);
}

#[test]
fn output_keeps_to_the_limits_of_the_target() {
    let source =
        object(json!({"n": {"type": "integer"}, "x": {"type": "number"}, "s": {"type": "string"},
        "code": {"type": "integer"}, "l": {"type": "array", "items": {"type": "integer"}}}));
    let target = object(json!({"n": {"type": "integer", "minimum": 0, "maximum": 100},
        "x": {"type": "number", "maximum": 0.1}, "s": {"type": "string", "maxLength": 2, "pattern": "^é"},
        "code": {"enum": [1, 2]}, "l": {"type": "array", "items": {"type": "integer"}, "minItems": 1}}));
    let within = r#"{"n":100,"x":0.1,"s":"éé","code":2,"l":[1]}"#;
    assert_json(
        &check(&source, &target, "COPY n; COPY x; COPY s; COPY code; COPY l"),
        &[
            (within, within),
            (r#"{"n":-1}"#, "target field n: -1 is below the minimum of 0"),
            (r#"{"x":0.11}"#, "target field x: 0.11 is above the maximum of 0.1"),
            (r#"{"s":"ééé"}"#, r#"target field s: "ééé" has 3 characters, and may have at most 2"#),
            (r#"{"s":"e"}"#, r#"target field s: "e" does not match the pattern ^é"#),
            (
                r#"{"code":3}"#,
                "target field code: 3 is not among the values that the target allows",
            ),
            (r#"{"l":[]}"#, "target field l: it has 0 items, and needs at least 1"),
        ],
    );
}

#[test]
fn a_union_is_read_as_the_branch_that_declares_most() {
    let record = |name: &str, field: &str| json!({"type": "record", "name": name, "fields": [{"name": field, "type": "string"}]});
    let source = avro(
        json!({"pay": ["null", "double", "long", record("Card", "number"), record("Bank", "iban")]}),
    );
    let text = json!(["null", "string"]);
    let target = avro(json!({"card": text, "bank": text, "whole": ["null", "long"]}));
    let stl = "RENAME pay<Card>.number TO card; RENAME pay<Bank>.iban TO bank; RENAME pay<long> TO whole; DELETE pay<double>";
    assert_json(
        &check(&source, &target, stl),
        &[
            (r#"{"pay":{"iban":"DE"}}"#, r#"{"card":null,"bank":"DE","whole":null}"#),
            (r#"{"pay":7}"#, r#"{"card":null,"bank":null,"whole":7}"#),
            (r#"{"pay":7.5}"#, r#"{"card":null,"bank":null,"whole":null}"#),
            (
                r#"{"pay":"x"}"#,
                r#"source field pay: "x" fits no branch of union(double, long, Card, Bank)"#,
            ),
        ],
    );
}

#[test]
fn values_from_outside_an_array_repeat_and_deeper_ones_gather() {
    let list = |fields| json!({"type": "array", "items": {"type": "record", "name": "Line", "fields": fields}});
    let source =
        avro(json!({"unit": "string", "lines": list(json!([{"name": "n", "type": "int"}]))}));
    let line = json!([{"name": "n", "type": "int"}, {"name": "unit", "type": "string"}]);
    let target = avro(json!({"total": "int", "lines": list(line)}));
    let stl = "COPY lines[].n; RENAME unit TO lines[].unit; APPLY sum(lines[].n) TO total; CAST total TO int";
    assert_json(
        &check(&source, &target, stl),
        &[
            (
                r#"{"lines":[{"n":1},{"n":2}],"unit":"kg"}"#,
                r#"{"total":3,"lines":[{"n":1,"unit":"kg"},{"n":2,"unit":"kg"}]}"#,
            ),
            (
                r#"{"unit":"","lines":[{"n":2147483647},{"n":1}]}"#,
                "target field total: 2147483648 does not fit in int (from lines[].n)",
            ),
        ],
    );
}

#[test]
fn a_record_inside_itself_is_mapped_at_every_depth() {
    let tree =
        |name: &str, ty: &str| avro(json!({name: ty, "kids": {"type": "array", "items": "R"}}));
    assert_json(
        &check(&tree("a", "string"), &tree("b", "int"), "RENAME a TO b; CAST b TO int; COPY kids"),
        &[
            (
                r#"{"a":"1","kids":[{"a":"2","kids":[{"a":"3","kids":[]}]}]}"#,
                r#"{"b":1,"kids":[{"b":2,"kids":[{"b":3,"kids":[]}]}]}"#,
            ),
            (
                r#"{"a":"1","kids":[{"a":"x","kids":[]}]}"#,
                r#"target field kids[].b: "x" is not a number (from a), in item 1"#,
            ),
        ],
    );
}

#[test]
fn plain_json_follows_the_language_of_the_schema() {
    let message = proto("syntax = 'proto3'; import 'google/protobuf/timestamp.proto';
        message M { int64 n = 1; optional bool b = 2; google.protobuf.Timestamp at = 3; map<int32, bytes> m = 4; }");
    assert_json(
        &check(&message, &message, "COPY n; COPY b; COPY at; COPY m"),
        &[
            (r#"{"n":null,"b":null}"#, r#"{"n":0,"m":{}}"#),
            (
                r#"{"b":false,"at":"2024-03-01T15:30:00+01:00","m":{"-1":"AQ=="}}"#,
                r#"{"n":0,"b":false,"at":"2024-03-01T14:30:00Z","m":{"-1":"AQ=="}}"#,
            ),
            (
                r#"{"m":{"01":""}}"#,
                r#"target field m{}: "01" is not how a key of type int is written, under the key "01""#,
            ),
        ],
    );
    let text = r#"{"type": "record", "name": "R", "fields": [{"name": "n", "type": "int", "default": 5},
        {"name": "on", "type": ["null", {"type": "int", "logicalType": "date"}]}]}"#;
    let record = compound_schema::Schema::parse(compound_schema::Format::Avro, text).unwrap();
    assert_json(
        &check(&record, &record, "COPY n; COPY on"),
        &[
            ("{}", r#"{"n":5,"on":null}"#),
            (r#"{"n":1,"on":19783}"#, r#"{"n":1,"on":19783}"#),
            (r#"{"n":1,"on":"2024-03-01"}"#, r#"{"n":1,"on":19783}"#),
        ],
    );
}

#[test]
fn a_preview_keeps_what_it_can() {
    let source = avro(json!({"a": "string", "b": "int", "c": "int"}));
    let integer = json!({"type": "integer", "maximum": 9});
    let target = json_schema(json!({"type": "object", "required": ["a", "b", "c", "d"],
        "properties": {"a": integer, "b": integer, "c": integer, "d": integer}}));
    let mapping =
        check(&source, &target, "COPY a; CAST a TO int; COPY b; COPY c; MISSING d 'no source'");
    let refusal = Plan::compile(&mapping, RecordFormat::Json, RecordFormat::Json).unwrap_err();
    assert_eq!(refusal.to_string(), "the mapping is incomplete: nothing supplies d");

    let (mut runner, mut out) = (Plan::preview(&mapping).unwrap().runner(), Vec::new());
    runner.convert(br#"{"a":"x","b":true,"c":10}"#, &mut out).unwrap();
    assert_eq!(out, br#"{"c":10}"#);
    assert_eq!(
        Vec::from_iter(runner.tolerated().iter().map(ToString::to_string)),
        [
            "source field b: true is not an integer",
            r#"target field a: "x" is not a number"#,
            "target field c: 10 is above the maximum of 9",
        ]
    );
}

#[test]
fn digits_and_word_characters_in_a_targets_pattern_are_ascii() {
    let text = |pattern: &str| json!({"type": "string", "pattern": pattern});
    let schema = object(json!({"w": text(r"^[\w-.]{1,255}$"), "d": text(r"^[+-\d]+\\d$")}));
    let within = r#"{"w":"a_1-.","d":"+-1\\d"}"#;
    assert_json(
        &check(&schema, &schema, "COPY w; COPY d"),
        &[
            (within, within),
            (r#"{"w":"é"}"#, r#"target field w: "é" does not match the pattern ^[\w-.]{1,255}$"#),
            (
                r#"{"d":"٣\\d"}"#,
                r#"target field d: "٣\\d" does not match the pattern ^[+-\d]+\\d$"#,
            ),
        ],
    );
}

#[test]
fn a_targets_patterns_are_limited_in_all() {
    let field =
        |n| (format!("f{n}"), json!({"type": "string", "pattern": format!(r"\p{{L}}{{90}}{n}")}));
    let schema = object((0..12).map(field).collect());
    let error =
        Plan::compile(&check(&schema, &schema, "COPY $"), RecordFormat::Json, RecordFormat::Json)
            .unwrap_err();
    assert_eq!(
        error.to_string(),
        "the target's regular expressions compile to more than 100 MiB in all"
    );
}

#[test]
fn an_avro_field_that_is_left_out_takes_a_default_of_any_shape() {
    let text = r#"{"type": "record", "name": "R", "fields": [
        {"name": "tags", "type": {"type": "array", "items": ["null", "string"]}, "default": ["a", null]},
        {"name": "counts", "type": {"type": "map", "values": "long"}, "default": {"k": 1}},
        {"name": "either", "type": ["int", "string"], "default": "none"},
        {"name": "at", "default": {"x": 1.5}, "type": {"type": "record", "name": "P", "fields": [
            {"name": "x", "type": "double"}, {"name": "y", "type": "int", "default": 2}]}}]}"#;
    let record = compound_schema::Schema::parse(compound_schema::Format::Avro, text).unwrap();
    let filled = r#"{"tags":["a",null],"counts":{"k":1},"either":"none","at":{"x":1.5,"y":2}}"#;
    assert_json(&check(&record, &record, "COPY $"), &[("{}", filled)]);
}

#[test]
fn an_index_into_json_keeps_all_digits() {
    let schema = object(json!({"a": {}}));
    assert_json(
        &check(&schema, &schema, "GEN last(x) AS x['ids'][-1]; APPLY last(a) TO a"),
        &[
            (r#"{"a":{"ids":[1,123456789012345678901234]}}"#, r#"{"a":123456789012345678901234}"#),
            (r#"{"a":{"ids":[1234567890123456.789]}}"#, r#"{"a":1234567890123456.789}"#),
            (r#"{"a":{"ids":{"-1":1}}}"#, r#"{"a":null}"#),
        ],
    );
}

#[test]
fn times_in_text_are_ordered_as_times() {
    let time = json!({"type": "string", "format": "date-time"});
    let source = object(json!({"all": {"type": "array", "items": time}, "a": time, "b": time}));
    let target = object(json!({"first": time, "last": time}));
    assert_json(
        &check(&source, &target, "APPLY min(all) TO first; APPLY greatest(a, b) TO last"),
        &[
            (
                r#"{"all":["2024-03-01T09:00:00Z","2024-03-01T10:00:00+02:00"],"a":"2024-03-01T09:00:00Z","b":"2024-03-01T09:00:00.5Z"}"#,
                r#"{"first":"2024-03-01T10:00:00+02:00","last":"2024-03-01T09:00:00.5Z"}"#,
            ),
            (r#"{"b":"2024-03-01T09:00:00Z"}"#, r#"{"last":"2024-03-01T09:00:00Z"}"#),
        ],
    );
}

#[test]
fn thousands_of_refusals_need_no_more_stack_than_one() {
    let names = Vec::from_iter((0..5_000).map(|number| format!("p{number}")));
    let source = object(names.iter().map(|name| (name, json!({"type": "string"}))).collect());
    let refusals = String::from_iter(names[1..].iter().map(|name| format!("; REFUSE {name}")));
    let target = object(json!({"p0": {"type": "string"}}));
    let mapping = check(&source, &target, &format!("COPY p0{refusals}"));
    let refused = "target field p0: the target has no place for p4999";
    assert_json(&mapping, &[(r#"{"p0":"a"}"#, r#"{"p0":"a"}"#), (r#"{"p4999":"a"}"#, refused)]);
}
