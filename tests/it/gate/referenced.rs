//! A change to a referenced schema is decided once, in its own subject.

use serde_json::json;

use super::{Gated, each};
use crate::confluent::{protobuf, with};

#[test]
fn an_approved_change_is_reused_by_a_subject_that_refers_to_it() {
    let s = Gated::mapped("BACKWARD");
    let size =
        |field: &str| protobuf(&format!(r#"syntax = "proto3"; message Size {{ {field}; }}"#));
    let parcel = |version: i32| {
        let text = r#"syntax = "proto3"; import "size.proto"; message Parcel { Size box = 1; }"#;
        let reference = json!({"name": "size.proto", "subject": "size", "version": version});
        with(protobuf(text), json!({"references": [reference]}))
    };
    s.register("size", &size("double spans = 1")).ok();
    s.register("size", &size("double length_cm = 2")).ok();
    s.add(&parcel(1)).ok();

    let [source, target] = [1, 2].map(|version| json!({"subject": "size", "version": version}));
    let stl = "RENAME spans TO length_cm\nSCALE length_cm BY 22.5";
    let body = json!({"subject": "size", "source": source, "target": target, "stl": stl});
    s.decide(&s.post("/api/v1/mappings", &body).ok(), "approve").ok();

    let held = s.held(&parcel(2));
    let proposal = s.get(&format!("/api/v1/mappings/{}", held[0]["id"])).ok();
    assert_eq!(each(&proposal["fields"], "review"), json!([false]), "{proposal}");
    s.add_approved(&parcel(2));
    assert_eq!(s.convert(1, 2, json!({"box": {"spans": 2}})), json!({"box": {"length_cm": 45.0}}));
}
