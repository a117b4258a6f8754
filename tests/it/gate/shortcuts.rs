//! Stored mappings that were composed from a route.

use serde_json::{Value, json};

use super::{Gated, each, fields, list};

/// Three versions, and a proposed mapping from the first to the last.
fn with_shortcut() -> (Gated, Value) {
    let s = Gated::mapped("BACKWARD");
    let version = |name: &str| fields(json!([[name, "long"]]));
    s.add(&version("a")).ok();
    s.add_mapped(&version("b"), "RENAME a TO b\nSCALE b BY 1000", "RENAME b TO a");
    s.add_mapped(&version("c"), "RENAME b TO c", "RENAME c TO b");
    let [source, target] = [1, 3].map(|version| json!({"subject": "s", "version": version}));
    let shortcut = s
        .post("/api/v1/mappings", &json!({"subject": "s", "source": source, "target": target}))
        .ok();
    (s, shortcut)
}

fn reread(s: &Gated, mapping: &Value) -> Value {
    s.get(mapping["url"].as_str().unwrap()).ok()
}

fn correct_first_step(s: &Gated, shortcut: &Value) {
    let step = s.edit(&reread(s, &shortcut["via"][0]), "RENAME a TO b\nSCALE b BY 100").ok();
    s.decide(&step, "approve").ok();
}

#[test]
fn it_names_its_steps_and_stops_when_one_is_revoked() {
    let (s, shortcut) = with_shortcut();
    assert_eq!(each(&shortcut["via"], "id"), json!([1, 3]));
    s.decide(&shortcut, "approve").ok();
    assert_eq!(s.between(1, 3).ok()["origin"], "stored");

    s.decide(&shortcut["via"][1], "revoke").ok();
    s.between(1, 3).error(40461);
    let last = list(&reread(&s, &shortcut)["history"]).last().unwrap().clone();
    assert_eq!(last["action"], "revoke");
    assert!(last["note"].as_str().unwrap().contains("composed from mapping 3"), "{last}");
}

#[test]
fn a_corrected_step_stops_it_and_proposes_the_route_as_it_is_now() {
    let (s, shortcut) = with_shortcut();
    s.decide(&shortcut, "approve").ok();
    correct_first_step(&s, &shortcut);
    assert!(s.between(1, 3).error(40461).contains("awaits approval"));

    let again = reread(&s, &shortcut);
    assert_eq!(each(&again["via"], "revision"), json!([2, 1]));
    s.decide(&again, "approve").ok();
    assert_eq!(s.convert(1, 3, json!({"a": 5})), json!({"c": 500}));
}

#[test]
fn one_that_awaits_review_cannot_be_approved_after_a_step_has_changed() {
    let (s, shortcut) = with_shortcut();
    correct_first_step(&s, &shortcut);
    s.decide(&shortcut, "approve").error(40960);
    assert_eq!(s.convert(1, 3, json!({"a": 5})), json!({"c": 500}));
}

#[test]
fn a_route_names_the_fields_that_a_middle_version_loses() {
    let s = Gated::mapped("BACKWARD");
    let note = |doc: &str| {
        fields(json!([["id", "long"], ["note", "string", {"default": "", "doc": doc}]]))
    };
    for version in [note("first"), fields(json!([["id", "long"]])), note("back again")] {
        s.add(&version).ok();
    }
    assert_eq!(
        s.between(1, 3).ok()["warnings"],
        json!(["`note` is lost on the way, at version 2."])
    );
    assert_eq!(s.convert(1, 3, json!({"id": 1, "note": "x"})), json!({"id": 1, "note": ""}));
}
