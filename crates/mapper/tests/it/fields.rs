//! Which source field fills which target field, and when a person is asked.

use compound_schema::Format;
use serde_json::{Value, json};

use super::{Side, array, avro, doc, map, map_unrelated, record};

fn strings(names: &[&str]) -> Side {
    avro(names.iter().map(|name| (*name, json!("string"))).collect::<Value>())
}

#[test]
fn abbreviations_synonyms_and_spellings_are_seen_through() {
    let mapped = map_unrelated(
        &strings(&["custAddr", "ZIP", "surname", "emailaddress"]),
        &strings(&["last_name", "email", "postal_code", "customer_address"]),
    );
    mapped.turns(
        json!({"custAddr": "a", "ZIP": "b", "surname": "c", "emailaddress": "d"}),
        json!({"customer_address": "a", "postal_code": "b", "last_name": "c", "email": "d"}),
    );
    assert!(mapped.field("postal_code")["evidence"].to_string().contains(r#"\"zip\" means"#));
}

#[test]
fn an_alias_settles_a_rename() {
    let mapped = map(
        &strings(&["a", "b"]),
        &avro(json!({"x": ["string", {"aliases": ["b"]}], "y": ["string", {"aliases": ["a"]}]})),
    );
    mapped.turns(json!({"a": "1", "b": "2"}), json!({"x": "2", "y": "1"})).asks_about(&[]);
}

#[test]
fn descriptions_tell_cryptic_names_apart() {
    let source = avro(
        json!({"f1": doc("string", "Name of the supplier"), "f2": doc("string", "The warehouse that holds it")}),
    );
    map(&source, &strings(&["warehouse", "vendor_name"]))
        .turns(json!({"f1": "a", "f2": "b"}), json!({"vendor_name": "a", "warehouse": "b"}));
}

#[test]
fn samples_tell_cryptic_names_apart() {
    let (mut source, mut target) = (strings(&["p", "q"]), strings(&["m", "n"]));
    for (user, city) in [("ann", "Oslo"), ("bob", "Rome"), ("cy", "Lima"), ("dee", "Kyiv")] {
        source.samples.push(json!({"p": format!("{user}@example.com"), "q": city}));
        target.samples.push(json!({"m": city, "n": format!("{user}.x@example.org")}));
    }
    map(&source, &target).turns(
        json!({"p": "e@example.com", "q": "Bern"}),
        json!({"m": "Bern", "n": "e@example.com"}),
    );
}

#[test]
fn fields_that_contrast_are_never_paired_without_review() {
    for (from, to) in [
        ("start_station", "end_station"),
        ("min_price", "max_price"),
        ("line1", "line2"),
        ("billing_zip", "shipping_zip"),
    ] {
        map(&strings(&["id", from]), &strings(&["id", to])).asks_about(&[to]);
    }
}

#[test]
fn an_alternative_comes_with_lines_that_replace_the_chosen_ones() {
    let mapped = map(&strings(&["home_phone", "work_phone"]), &strings(&["phone"]));
    let field = mapped.asks_about(&["phone"]).field("phone");
    let offered = field["alternatives"].as_array().unwrap().iter().chain([field]);
    let mut lines: Vec<&str> =
        offered.map(|candidate| candidate["stl"][0].as_str().unwrap()).collect();
    lines.sort_unstable();
    assert_eq!(
        lines,
        [
            "MISSING phone 'no source field supplies it'",
            "RENAME home_phone TO phone",
            "RENAME work_phone TO phone"
        ]
    );
}

#[test]
fn different_entities_stop_the_mapping() {
    let mapped = map_unrelated(
        &strings(&["id", "name", "isbn", "publisher", "genre"]).named("Book"),
        &strings(&["id", "name", "hostname", "kernel", "rack"]),
    );
    assert_eq!(mapped.report["verdict"], "mismatch");
    assert!(mapped.stl().starts_with("MATCH NONE"));
}

#[test]
fn any_name_stays_a_name() {
    let source = super::object(
        json!({"a`b\n-- $1'": {"type": "string", "description": "Comma-separated"}, "größe": {"type": "integer"}}),
    );
    let schema = json!({"type": "object", "title": "it's\nnew", "properties": {
        "a`b\n-- $1'": {"type": "array", "items": {"type": "string"}}, "Größe": {"type": "string"},
    }});
    map(&source, &Side::new(Format::Json, schema)).turns(
        json!({"a`b\n-- $1'": "x,y", "größe": 1}),
        json!({"a`b\n-- $1'": ["x", "y"], "Größe": "1"}),
    );
}

#[test]
fn an_empty_field_beside_a_leftover_is_a_doubt() {
    let source = avro(json!({"isbn": "string", "publisher": "string", "zq": "string"}));
    let target =
        avro(json!({"isbn": "string", "publisher": "string", "imprint": ["null", "string"]}));
    map_unrelated(&source, &target).asks_about(&["imprint"]);
    map(&source, &target).asks_about(&["imprint"]);
    map(&avro(json!({"isbn": "string", "publisher": "string"})), &target).asks_about(&[]);
}

#[test]
fn namesakes_whose_descriptions_disagree_are_a_doubt_between_makers() {
    let side =
        |text| avro(json!({"isbn": "string", "shelf": "string", "price": doc("double", text)}));
    let (paid, asked) = (side("What the shop paid its supplier"), side("Printed on the cover"));
    map_unrelated(&paid, &asked).asks_about(&["price"]);
    map_unrelated(&paid, &paid).asks_about(&[]);
}

#[test]
fn a_described_namesake_is_a_doubt_while_another_field_wants_its_source() {
    let source = avro(json!({"isbn": "string", "publisher": "string", "synopsis": "string"}));
    let target = avro(json!({
        "isbn": "string",
        "publisher": "string",
        "synopsis": doc("string", "As translated"),
        "native_synopsis": "string",
    }));
    map_unrelated(&source, &target).asks_about(&["synopsis", "native_synopsis"]);
}

#[test]
fn a_namesake_is_a_doubt_if_another_source_has_the_targets_samples() {
    let fields = ["isbn", "series", "imprint"];
    let (mut source, mut target) = (strings(&fields), strings(&fields[..2]));
    for (isbn, (own, other)) in ["Red Fox", "Old Oak", "Big Sky", "New Day"]
        .iter()
        .zip(["Far Bay", "Tin Cup", "Low Sun", "Dry Elm"])
        .enumerate()
    {
        source.samples.push(json!({"isbn": format!("i{isbn}"), "series": own, "imprint": other}));
        target.samples.push(json!({"isbn": format!("i{isbn}"), "series": other}));
    }
    map_unrelated(&source, &target).asks_about(&["series"]);
}

#[test]
fn a_new_field_gets_no_source_without_evidence() {
    let lines = array(record("Line", json!({"product_id": "long"})));
    let source = avro(json!({"id": "long", "lines": lines, "legacy_code": "string"}));
    let target =
        avro(json!({"id": "long", "total": ["null", "long"], "region": ["null", "string"]}));
    map(&source, &target).turns(
        json!({"id": 1, "lines": [{"product_id": 5}], "legacy_code": "x"}),
        json!({"id": 1}),
    );
}

#[test]
fn a_leftover_is_offered_to_one_field_only() {
    let text = json!(["null", "string"]);
    let target = avro(json!({"id": "string", "genre": text, "shelf": text, "binding": text}));
    let mapped = map(&strings(&["id", "zq"]), &target);
    assert_eq!(mapped.stl().matches("zq may be its source").count(), 1, "{}", mapped.stl());
}
