//! Mappings across several versions.

use serde_json::{Value, json};

use super::{Gated, celsius, each, fahrenheit, fields, list};
use crate::confluent::json_schema;

/// Three versions with forward mappings alone.
fn chain(versions: [Value; 3], forward: [&str; 2]) -> Gated {
    let s = Gated::mapped("NONE");
    for version in &versions {
        s.add(version).ok();
    }
    for (pair, stl) in versions.windows(2).zip(forward) {
        let body = json!({"subject": "s", "source": pair[0], "target": pair[1], "stl": stl});
        s.decide(&s.post("/api/v1/mappings", &body).ok(), "approve").ok();
    }
    s
}

#[track_caller]
fn assert_as_by_steps(s: &Gated, origin: &str, records: Value) {
    let whole = s.between(1, 3).ok();
    assert_eq!(whole["origin"], origin, "{whole}");
    assert_eq!(each(&whole["via"], "id"), json!([1, 2]));
    for record in list(&records) {
        let by_steps = s.convert(2, 3, s.convert(1, 2, record.clone()));
        assert_eq!(s.convert(1, 3, record.clone()), by_steps, "{}", whole["stl"]);
    }
}

fn record(name: &str, fields: Value) -> Value {
    json!({"type": "record", "name": name, "fields": fields})
}

fn symbols(symbols: Value) -> Value {
    json!({"type": "enum", "name": "State", "symbols": symbols})
}

/// The first and the last version have `code`. Those between lack it, and differ in their `docs`.
fn dropping_code(docs: &[&str]) -> Gated {
    let s = Gated::mapped("FULL_TRANSITIVE");
    let code = json!(["code", "string", {"default": "none"}]);
    s.add(&fields(json!([["id", "string"], code]))).ok();
    for doc in docs {
        s.add(&fields(json!([["id", "string", {"doc": doc}]]))).ok();
    }
    s.add(&fields(json!([code, ["id", "string"]]))).ok();
    s
}

#[track_caller]
fn assert_drops_code(s: &Gated, last: i32) {
    for (from, to) in [(1, last), (last, 1)] {
        assert_eq!(
            s.convert(from, to, json!({"id": "a", "code": "old"})),
            json!({"id": "a", "code": "none"})
        );
    }
}

#[test]
fn a_field_that_a_middle_version_dropped_does_not_come_back() {
    let s = dropping_code(&["Second"]);
    assert_eq!(s.between(1, 3).ok()["origin"], "composed");
    assert_drops_code(&s, 3);
}

#[test]
fn nor_does_it_when_the_versions_that_lack_it_are_deleted() {
    let s = dropping_code(&["Second", "Third"]);
    s.delete("/subjects/s/versions/2").ok();
    for (from, to) in [(1, 4), (4, 1)] {
        let refusal = s.delete("/subjects/s/versions/3").error(42206);
        assert!(refusal.contains(&format!("from version {from} to version {to}")), "{refusal}");
        s.decide(&propose(&s, from, to), "approve").ok();
    }
    for path in ["2?permanent=true", "3", "3?permanent=true"] {
        s.delete(&format!("/subjects/s/versions/{path}")).ok();
        assert_drops_code(&s, 4);
    }
}

#[test]
fn a_subject_that_uses_no_mappings_deletes_as_in_confluent() {
    let s = dropping_code(&["Second"]);
    s.configure(json!({"evolution": "strict"}));
    s.delete("/subjects/s/versions/2").ok();
    assert_eq!(s.delete("/subjects/s/versions/2?permanent=true").ok(), 2);
}

#[test]
fn a_reviewed_step_is_not_lost_with_the_version_that_it_leads_to() {
    let s = Gated::mapped("BACKWARD");
    s.add(&dollars()).ok();
    let back = "COPY price\nSCALE price BY 0.01\nDELETE count";
    s.add_mapped(&cents_as_price(), "COPY $\nSCALE price BY 100", back);
    s.add(&fields(json!([["count", "int", {"default": 0}], ["price", "double"]]))).ok();
    s.delete("/subjects/s/versions/2").error(42206);
    assert_scales(&s);
}

#[test]
fn two_conversions_of_one_value_run_as_steps() {
    let place = record("Place", json!([{"name": "room", "type": "string"}]));
    let s = chain(
        [
            fields(json!([["f", "int"], ["state", symbols(json!(["on", "off"]))], ["room", "string"], ["at", "long"]])),
            fields(json!([["c", "double"], ["status", symbols(json!(["UP", "DOWN"]))], ["place", place],
                ["at", {"type": "long", "logicalType": "timestamp-millis"}]])),
            fields(json!([["k", "string"], ["mode", symbols(json!(["RUN", "STOP"]))], ["site", "string"], ["at", "string"]])),
        ],
        [
            "RENAME f TO c\nSHIFT c BY -32\nSCALE c BY 5/9\nRENAME state TO status\nLINK status ('on' -> 'UP', 'off' -> 'DOWN')
             RENAME room TO place.room\nCOPY at\nCAST at TO timestamp FROM epoch(s)",
            "RENAME c TO k\nSHIFT k BY 273.15\nCAST k TO string\nRENAME status TO mode\nLINK mode ('UP' -> 'RUN', 'DOWN' -> 'STOP')
             RENAME place.room TO site\nCOPY at\nCAST at TO string",
        ],
    );
    assert_as_by_steps(
        &s,
        "chained",
        json!([{"f": 100, "state": "off", "room": "hall", "at": 1709303400}]),
    );
}

#[test]
fn arithmetic_and_renames_compose() {
    let version = |number: &str, text: &str| fields(json!([[number, "double"], [text, "string"]]));
    let s = chain(
        [version("f", "room"), version("c", "place"), version("k", "site")],
        [
            "RENAME f TO c\nSHIFT c BY -32\nSCALE c BY 5/9\nRENAME room TO place",
            "RENAME c TO k\nSHIFT k BY 273.15\nRENAME place TO site\nAPPLY upper TO site",
        ],
    );
    assert_as_by_steps(&s, "composed", json!([{"f": 100, "room": "hall"}, {"f": 0.1, "room": ""}]));
    assert_eq!(each(&s.between(1, 3).ok()["fields"], "from"), json!([["f"], ["room"]]));
}

#[test]
fn each_step_keeps_its_own_functions() {
    let s = chain(
        [
            fields(json!([["name", "string"], ["cents", ["null", "long"]]])),
            fields(json!([["first", ["null", "string"]], ["last", ["null", "string"]], ["amount", "long"], ["shout", "string"]])),
            fields(json!([["label", ["null", "string"]], ["family", ["null", "string"]], ["quiet", "string"]])),
        ],
        [
            "GEN f(x) AS upper(x)\nPARSE name WITH '(\\w+) (\\w+)' TO (first, last)\nRENAME cents TO amount
             DEFAULT amount TO 0\nSCALE amount BY 2\nAPPLY f(name) TO shout",
            "GEN f(x) AS x || '.'\nGEN g(a, b) AS a || ':' || CAST(b AS string)\nAPPLY g(first, amount) TO label
             RENAME last TO family\nRENAME shout TO quiet\nAPPLY f TO quiet",
        ],
    );
    assert_as_by_steps(
        &s,
        "chained",
        json!([{"name": "Ada King", "cents": 4}, {"name": "Ada", "cents": null}]),
    );
}

#[test]
fn arrays_whole_copies_and_defaults_compose() {
    let lines = |field: &str| json!({"type": "array", "items": record("Line", json!([{"name": field, "type": "int"}]))});
    let notes = json!(["notes", {"type": "array", "items": record("Note", json!([{"name": "text", "type": "string"}]))}, {"default": []}]);
    let s = chain(
        [
            fields(json!([["lines", lines("kg")]])),
            fields(json!([["items", lines("grams")], notes])),
            fields(
                json!([["items", lines("grams")], notes, ["source", "string", {"default": "web"}]]),
            ),
        ],
        [
            "RENAME lines[].kg TO items[].grams\nSCALE items[].grams BY 1000\nCAST items[].grams TO int\nADD notes TYPE array\nDEFAULT notes TO []",
            "COPY items\nCOPY notes\nADD source TYPE string\nDEFAULT source TO 'web'",
        ],
    );
    assert_as_by_steps(&s, "composed", json!([{"lines": [{"kg": 1}, {"kg": 2}]}, {"lines": []}]));
}

#[test]
fn undeclared_properties_pass_as_they_would_by_steps() {
    let open = |field: &str| {
        json_schema(&json!({"type": "object", "properties": {field: {"type": "string"}}}))
    };
    let records = json!([{"a": "x", "extra": 1}, {}]);
    let s = chain([open("a"), open("b"), open("c")], ["RENAME a TO b", "RENAME b TO c"]);
    assert_as_by_steps(&s, "chained", records.clone());
    let s = chain([open("a"), open("b"), open("c")], ["RENAME a TO b", "RENAME b TO c\nDELETE *"]);
    assert_as_by_steps(&s, "chained", records);
}

#[test]
fn what_one_mapping_would_get_wrong_is_served_as_steps() {
    // In the middle the DEFAULT holds only where the record exists, and flattened it always would.
    let extra = |ty: Value| {
        json!(["extra", ["null", record("Extra", json!([{"name": "size", "type": ty}]))]])
    };
    let s = chain(
        [
            fields(json!([extra(json!(["null", "int"]))])),
            fields(json!([extra(json!("int"))])),
            fields(json!([["size", ["null", "int"]]])),
        ],
        ["COPY extra.size\nDEFAULT extra.size TO 1", "RENAME extra.size TO size"],
    );
    assert_as_by_steps(&s, "chained", json!([{"extra": null}, {"extra": {"size": null}}]));
    let chained = s.between(1, 3).ok();
    assert_eq!((each(&chained["steps"], "targetId"), chained.get("stl")), (json!([2, null]), None));
}

#[test]
fn a_route_passes_a_deleted_version_only_if_it_has_to() {
    let noted = |field: &str| {
        fields(json!([["id", "string"], [field, "double"], ["note", "string", {"default": ""}]]))
    };
    let s = Gated::mapped("BACKWARD");
    s.add(&fahrenheit()).ok();
    s.add_approved(&celsius());
    s.delete("/subjects/s/versions/2").ok();
    s.add(&noted("temp_f")).ok();
    assert_eq!(s.between(1, 3).ok()["origin"], "derived");

    let s = Gated::mapped("BACKWARD");
    s.add(&fahrenheit()).ok();
    s.add_approved(&celsius());
    s.add(&noted("temp_c")).ok();
    s.delete("/subjects/s/versions/2").ok();
    assert_eq!(s.convert(1, 3, json!({"id": "a", "temp_f": 32}))["temp_c"], 0.0);
    s.decide(&s.get("/api/v1/mappings/1").ok(), "revoke").ok();
    s.between(1, 3).error(40461);
}

fn dollars() -> Value {
    fields(json!([["price", "double"]]))
}

fn cents() -> Value {
    fields(json!([["cents", "double"]]))
}

/// It looks like [`dollars`] with a field added.
fn cents_as_price() -> Value {
    fields(json!([["price", "double"], ["count", "int", {"default": 0}]]))
}

fn go_from_dollars_to_cents(s: &Gated) {
    s.add_mapped(
        &cents(),
        "RENAME price TO cents\nSCALE cents BY 100",
        "RENAME cents TO price\nSCALE price BY 0.01",
    );
    s.add_mapped(
        &cents_as_price(),
        "RENAME cents TO price\nADD count TYPE int\nDEFAULT count TO 0",
        "RENAME price TO cents\nDELETE count",
    );
}

fn repriced() -> Gated {
    let s = Gated::mapped("BACKWARD");
    s.add(&dollars()).ok();
    go_from_dollars_to_cents(&s);
    s
}

#[track_caller]
fn assert_scales(s: &Gated) {
    assert_eq!(s.convert(1, 3, json!({"price": 2}))["price"], 200.0);
    assert_eq!(s.convert(3, 1, json!({"price": 200, "count": 1}))["price"], 2.0);
}

fn propose(s: &Gated, from: i32, to: i32) -> Value {
    let version = |number: i32| json!({"subject": "s", "version": number});
    let body = json!({"subject": "s", "source": version(from), "target": version(to)});
    s.post("/api/v1/mappings", &body).ok()
}

#[test]
fn a_mapping_over_several_versions_starts_from_their_steps_and_awaits_review() {
    let s = repriced();
    let direct = propose(&s, 1, 3);
    assert_eq!(direct["status"], "proposed");
    s.decide(&direct, "approve").ok();
    assert_eq!(s.between(1, 3).ok()["origin"], "stored");
    assert_scales(&s);
}

#[test]
fn a_mapping_that_approved_itself_does_not_skip_steps_that_came_later() {
    let s = Gated::mapped("BACKWARD");
    s.add(&dollars()).ok();
    s.put("/api/v1/subjects/s/consumers/early", &cents_as_price()).ok();
    assert_eq!(each(&s.stored(), "status"), json!(["approved"]));
    go_from_dollars_to_cents(&s);
    assert_scales(&s);
}

#[test]
fn a_version_that_its_neighbours_are_mapped_through_stays_until_they_are_mapped_directly() {
    let s = repriced();
    s.delete("/subjects/s/versions/2").ok();
    for (from, to) in [(1, 3), (3, 1)] {
        s.delete("/subjects/s/versions/2?permanent=true").error(42206);
        s.decide(&propose(&s, from, to), "approve").ok();
    }
    s.delete("/subjects/s/versions/2?permanent=true").ok();
    assert_scales(&s);
}

#[test]
fn registering_a_deleted_version_again_keeps_the_route_through_it() {
    let s = repriced();
    s.delete("/subjects/s/versions/2").ok();
    assert_eq!(s.add(&cents()).ok()["version"], 4);
    assert_scales(&s);
}
