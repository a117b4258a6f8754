//! Each rule of the language, with a record that shows it.

use std::sync::Arc;

use compound_schema::{Format, Model};
use compound_stl::Environment;
use serde_json::{Value, json};

use super::{array, avro, converter, logical, model, record, symbols};

/// Each input gives its output, or where that is a string, an error that contains it.
#[track_caller]
fn assert_maps(source: Arc<Model>, target: Arc<Model>, stl: &str, records: &[(Value, Value)]) {
    let mut convert = converter(&source, &target, stl, &Environment::default());
    for (input, expected) in records {
        match (convert(&input.to_string()), expected.as_str()) {
            (Err(error), Some(cause)) => assert!(error.contains(cause), "{input}: {error}"),
            (output, _) => {
                assert_eq!(serde_json::from_str::<Value>(&output.unwrap()).unwrap(), *expected)
            }
        }
    }
}

fn object(properties: Value, open: bool) -> Arc<Model> {
    model(
        Format::Json,
        json!({"type": "object", "properties": properties, "additionalProperties": open}),
    )
}

#[test]
fn source_paths_read_the_original_record() {
    let target = avro(json!({"a": "int", "b": "int", "c": "int"}));
    let stl = "RENAME b TO a\nSCALE a BY 10\nRENAME a TO b\nRENAME a TO c";
    let records = [(json!({"a": 1, "b": 2}), json!({"a": 20, "b": 1, "c": 1}))];
    assert_maps(avro(json!({"a": "int", "b": "int"})), target, stl, &records);
}

#[test]
fn null_passes_through_all_but_default() {
    let fields = || avro(json!({"a": ["null", "string"], "b": ["null", "string"]}));
    let stl = "GEN tag(x) AS concat('#', x)\nCOPY a\nNULLS a ('N/A')\nAPPLY tag TO a\nCOPY b\nLINK b ('x' -> 'y') ELSE 'z'\nDEFAULT b TO 'none'";
    let records = [
        (json!({"a": "N/A", "b": null}), json!({"a": null, "b": "none"})),
        (json!({"a": "1", "b": "w"}), json!({"a": "#1", "b": "z"})),
    ];
    assert_maps(fields(), fields(), stl, &records);
}

#[test]
fn required_turns_null_into_an_error() {
    let records =
        [(json!({"a": 1}), json!({"a": 1})), (json!({"a": null}), json!("a value is required"))];
    assert_maps(
        avro(json!({"a": ["null", "int"]})),
        avro(json!({"a": "int"})),
        "COPY a\nAPPLY required TO a",
        &records,
    );
}

#[test]
fn required_works_on_a_whole_record() {
    let inner = || record("R", json!({"x": "int"}));
    let present = || json!({"r": {"x": 1}});
    let records = [(present(), present()), (json!({"r": null}), json!("target field r"))];
    let (source, target) = (avro(json!({"r": ["null", inner()]})), avro(json!({"r": inner()})));
    assert_maps(source, target, "COPY r\nAPPLY required TO r", &records);
}

#[test]
fn a_function_of_an_enum_is_an_enum() {
    let (source, target) =
        (avro(json!({"s": symbols(&["on", "off"])})), avro(json!({"s": symbols(&["OFF", "ON"])})));
    assert_maps(
        source,
        target,
        "COPY s\nAPPLY upper TO s",
        &[(json!({"s": "on"}), json!({"s": "ON"}))],
    );
}

#[test]
fn parse_gives_a_field_for_each_group() {
    let target = avro(json!({"won": ["null", "int"], "played": ["null", "string"]}));
    let stl = "PARSE score WITH '(\\d+)/(\\d+)' TO (won, played)\nCAST won TO int";
    let records = [
        (json!({"score": "1/86"}), json!({"won": 1, "played": "86"})),
        (json!({"score": "none"}), json!({"won": null, "played": null})),
    ];
    assert_maps(avro(json!({"score": "string"})), target, stl, &records);
}

#[test]
fn an_optional_record_exists_when_its_source_does() {
    let source = avro(
        json!({"geo": ["null", record("Geo", json!({"lat": "double", "alt": ["null", "int"]}))]}),
    );
    let target = avro(json!({"at": ["null", record("At", json!({"y": "double", "z": "int"}))]}));
    let records = [
        (json!({"geo": null}), json!({"at": null})),
        (json!({"geo": {"lat": 1.5, "alt": null}}), json!({"at": {"y": 1.5, "z": 0}})),
    ];
    assert_maps(
        source,
        target,
        "RENAME geo.lat TO at.y\nRENAME geo.alt TO at.z\nDEFAULT at.z TO 0",
        &records,
    );
}

#[test]
fn a_gathered_record_exists_when_any_field_does() {
    let source = avro(json!({"x": ["null", "int"], "y": ["null", "int"]}));
    let target = avro(json!({"at": ["null", record("At", json!({"x": "int", "y": "int"}))]}));
    let records = [
        (json!({"x": null, "y": null}), json!({"at": null})),
        (json!({"x": 1, "y": 2}), json!({"at": {"x": 1, "y": 2}})),
        (json!({"x": 1, "y": null}), json!("at.y")),
    ];
    assert_maps(source, target, "RENAME x TO at.x\nRENAME y TO at.y", &records);
}

#[test]
fn a_whole_record_resolves_by_name_alias_and_default() {
    let source = avro(
        json!({"r": record("R", json!({"same": "int", "old": "int", "zip": "string", "gone": "int"}))}),
    );
    let fields = json!([
        {"name": "same", "type": "long"},
        {"name": "new", "type": "int", "aliases": ["old"]},
        {"name": "postcode", "type": "string"},
        {"name": "tags", "type": array(json!("string")), "default": ["x"]},
    ]);
    let target = avro(json!({"s": {"type": "record", "name": "S", "fields": fields}}));
    let stl = "RENAME r TO s\nSCALE s.same BY 2\nRENAME r.zip TO s.postcode\nDELETE r.gone";
    let input = json!({"r": {"same": 1, "old": 5, "zip": "01", "gone": 0}});
    assert_maps(
        source,
        target,
        stl,
        &[(input, json!({"s": {"same": 2, "new": 5, "postcode": "01", "tags": ["x"]}}))],
    );
}

#[test]
fn arrays_iterate_repeat_and_aggregate() {
    let source = avro(
        json!({"currency": "string", "items": array(record("Item", json!({"price": "int"})))}),
    );
    let line = record("Line", json!({"cents": "int", "currency": "string"}));
    let target = avro(
        json!({"lines": array(line), "total": "int", "n": "int", "prices": array(json!("long")), "currencies": array(json!("string"))}),
    );
    let stl = "RENAME items[].price TO lines[].cents\nSCALE lines[].cents BY 100\nRENAME currency TO lines[].currency\n\
        APPLY sum(items[].price) TO total\nAPPLY count(items) TO n\nRENAME items[].price TO prices\nRENAME currency TO currencies[]";
    let lines = json!([{"cents": 100, "currency": "EUR"}, {"cents": 200, "currency": "EUR"}]);
    let output =
        json!({"lines": lines, "total": 3, "n": 2, "prices": [1, 2], "currencies": ["EUR"]});
    assert_maps(
        source,
        target,
        stl,
        &[(json!({"currency": "EUR", "items": [{"price": 1}, {"price": 2}]}), output)],
    );
}

#[test]
fn commands_act_on_elements_and_map_values() {
    let map = |values: &str| json!({"type": "map", "values": values});
    let source = avro(json!({"ids": ["null", array(json!("int"))], "m": map("string")}));
    let target =
        avro(json!({"ids": array(json!("string")), "m": map("int"), "k": ["null", "string"]}));
    let stl = "COPY ids\nCAST ids[] TO string\nDEFAULT ids TO []\nCOPY m\nCAST m{} TO int\nGEN k(m) AS m['k']\nAPPLY k(m) TO k";
    let records = [
        (json!({"ids": [1], "m": {"k": "7"}}), json!({"ids": ["1"], "m": {"k": 7}, "k": "7"})),
        (json!({"ids": null, "m": {}}), json!({"ids": [], "m": {}, "k": null})),
    ];
    assert_maps(source, target, stl, &records);
}

#[test]
fn union_branches_are_read_and_written_apart() {
    let union = || {
        avro(
            json!({"pay": [record("Card", json!({"number": "string"})), record("Bank", json!({"iban": "string"}))]}),
        )
    };
    let flat = || avro(json!({"card": ["null", "string"], "iban": ["null", "string"]}));
    let (card, flattened) = (json!({"pay": {"number": "4"}}), json!({"card": "4", "iban": null}));

    let stl = "RENAME pay<Card>.number TO card\nRENAME pay<Bank>.iban TO iban";
    assert_maps(union(), flat(), stl, &[(card.clone(), flattened.clone())]);
    let stl = "RENAME card TO pay<Card>.number\nRENAME iban TO pay<Bank>.iban";
    assert_maps(
        flat(),
        union(),
        stl,
        &[(flattened, card.clone()), (json!({"card": "4", "iban": "DE"}), json!("pay"))],
    );
    assert_maps(union(), union(), "COPY pay", &[(card.clone(), card)]);
}

#[test]
fn a_recursive_record_is_mapped_alike_at_every_depth() {
    let tree = |weight: &str, children: &str| {
        avro(json!({weight: "long", children: array(json!("Root"))}))
    };
    let input = json!({"kg": 1, "kids": [{"kg": 2, "kids": [{"kg": 3, "kids": []}]}]});
    let output = json!({"g": 1000, "parts": [{"g": 2000, "parts": [{"g": 3000, "parts": []}]}]});
    let stl = "RENAME kg TO g\nSCALE g BY 1000\nRENAME kids TO parts";
    assert_maps(tree("kg", "kids"), tree("g", "parts"), stl, &[(input.clone(), output)]);
    assert_maps(tree("kg", "kids"), tree("kg", "kids"), "COPY $", &[(input.clone(), input)]);
}

#[test]
fn json_keeps_absent_and_null_apart() {
    let nullable = json!({"type": ["integer", "null"]});
    let source = object(json!({"a": nullable, "b": nullable}), false);
    let target = object(json!({"a": nullable, "b": {"type": "integer"}}), false);
    let records = [(json!({}), json!({})), (json!({"a": null, "b": null}), json!({"a": null}))];
    assert_maps(source, target, "COPY a\nCOPY b", &records);
}

#[test]
fn undeclared_properties_are_carried_refused_or_deleted() {
    let with = |open| object(json!({"a": {"type": "integer"}}), open);
    let input = || json!({"a": 1, "extra": [true]});
    assert_maps(with(true), with(true), "COPY a", &[(input(), input())]);
    assert_maps(with(true), with(false), "COPY a", &[(input(), json!("extra"))]);
    assert_maps(with(true), with(false), "COPY a\nDELETE *", &[(input(), json!({"a": 1}))]);
}

#[test]
fn date_time_text_keeps_its_offset_until_it_is_cast() {
    let text = || object(json!({"at": {"type": "string", "format": "date-time"}}), false);
    let input = || json!({"at": "2024-03-01T01:00:00+01:00"});
    assert_maps(text(), text(), "COPY at", &[(input(), input())]);
    let millis = avro(json!({"at": ["null", logical("long", "timestamp-millis")]}));
    assert_maps(
        text(),
        millis,
        "COPY at\nCAST at TO timestamp",
        &[(input(), json!({"at": 1_709_251_200_000_i64}))],
    );
}

#[test]
fn omit_leaves_out_what_add_would_write_as_null() {
    let target = object(
        json!({"a": {"type": ["string", "null"]}, "b": {"type": ["string", "null"]}}),
        false,
    );
    let source = object(json!({"old": {"type": "string"}}), false);
    assert_maps(
        source,
        target,
        "OMIT a\nADD b TYPE string\nDELETE old",
        &[(json!({}), json!({"b": null}))],
    );
}

#[test]
fn keep_carries_a_property_that_is_no_longer_declared() {
    let (id, note) = (json!({"type": "integer"}), json!({"type": "string"}));
    let (source, target) =
        (object(json!({"id": id, "note": note}), true), object(json!({"id": id}), true));
    let records = [json!({"id": 1, "note": "x"}), json!({"id": 1})].map(|it| (it.clone(), it));
    assert_maps(source, target, "COPY id\nKEEP note", &records);
}

#[test]
fn refuse_makes_a_value_an_error_of_its_record() {
    let (source, target) = (
        avro(json!({"pay": ["null", "string", "long"]})),
        avro(json!({"pay": ["null", "string"]})),
    );
    let records = [
        (json!({"pay": "cash"}), json!({"pay": "cash"})),
        (json!({"pay": null}), json!({"pay": null})),
        (json!({"pay": 7}), json!("pay<long>")),
    ];
    assert_maps(source, target, "RENAME pay<string> TO pay\nREFUSE pay<long>", &records);
}

#[test]
fn a_cast_to_any_takes_a_value_as_it_is_if_the_target_allows_it() {
    let target = object(json!({"n": {"type": "integer", "multipleOf": 5}}), false);
    let records = [
        (json!({"n": 10}), json!({"n": 10})),
        (json!({"n": 11}), json!("multiple of 5")),
        (json!({"n": "10"}), json!("integer")),
    ];
    assert_maps(object(json!({"n": {}}), false), target, "COPY n\nCAST n TO any", &records);
}

#[test]
fn a_record_that_is_the_only_field_exists_although_all_in_it_is_null() {
    let inner = record("Inner", json!({"a": ["null", "int"], "b": ["null", "int"]}));
    let schema = avro(json!({"d": ["null", inner]}));
    let records =
        [json!({"d": {"a": null, "b": null}}), json!({"d": null})].map(|it| (it.clone(), it));
    assert_maps(schema.clone(), schema, "COPY d.a\nCOPY d.b", &records);
}
