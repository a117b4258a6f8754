//! Consumers that declare their schemas.

use serde_json::{Value, json};

use super::{Gated, celsius, each, fahrenheit, fields, list};
use crate::confluent::{json_schema, protobuf, with};
use crate::support::{Reply, on_both_databases};

impl Gated {
    fn declare(&self, name: &str, schema: &Value) -> Reply {
        self.put(&format!("/api/v1/subjects/s/consumers/{name}"), schema)
    }

    fn mapping_for(&self, name: &str, from: i32) -> Reply {
        self.get(&format!("/api/v1/subjects/s/consumers/{name}/mappings/{from}"))
    }

    #[track_caller]
    fn read_as(&self, name: &str, from: i32, record: Value) -> Value {
        let consumer = self.get(&format!("/api/v1/subjects/s/consumers/{name}")).ok();
        let reader = json!({"subject": "s", "fingerprint": consumer["fingerprint"]});
        self.run(
            &self.mapping_for(name, from).ok(),
            json!({"subject": "s", "version": from}),
            reader,
            record,
        )
    }
}

fn object(properties: Value) -> Value {
    let required: Vec<_> = properties.as_object().unwrap().keys().collect();
    json_schema(&json!({"type": "object", "properties": properties, "required": required}))
}

on_both_databases! {
    fn a_consumer_in_another_format_reads_every_version(server) {
        let s = Gated::on(server, "BACKWARD");
        s.add(&fahrenheit()).ok();
        let reader = protobuf(r#"syntax = "proto3"; message Sample { string id = 1; double temp_k = 2; }"#);
        let declared = s.declare("dashboard", &reader).ok();
        assert_eq!(s.declare("dashboard", &reader).ok(), declared);
        assert!(s.mapping_for("dashboard", 1).error(40461).contains("consumer dashboard awaits approval"));
        s.decide(&declared["mappings"][0], "approve").ok();

        s.add_approved(&celsius());
        assert_eq!(list(&s.stored()).len(), 3);
        for (version, record) in [(1, json!({"id": "a", "temp_f": 32})), (2, json!({"id": "a", "temp_c": 0}))] {
            let kelvin = s.read_as("dashboard", version, record)["temp_k"].as_f64().unwrap();
            assert!((kelvin - 273.15).abs() < 1e-9, "{kelvin}");
        }
        assert_eq!(s.delete("/api/v1/subjects/s/consumers/dashboard").ok(), "dashboard");
        s.mapping_for("dashboard", 1).error(40462);
    }
}

#[test]
fn a_refusal_names_the_consumers_that_would_break_and_their_fields() {
    let s = Gated::mapped("BACKWARD");
    s.add(&fahrenheit()).ok();
    s.declare("alerts", &object(json!({"id": {"type": "string"}, "temp_f": {"type": "number"}})))
        .ok();
    s.declare("counter", &object(json!({"id": {"type": "string"}}))).ok();
    for evolution in ["mapped", "strict"] {
        s.configure(json!({"evolution": evolution}));
        let refusal = s.add(&celsius());
        assert!(refusal.error(40901).contains("consumer alerts would break on temp_f"));
        assert_eq!(refusal.json()["consumers"], json!([{"name": "alerts", "fields": ["temp_f"]}]));
    }
}

#[test]
fn a_compatible_change_is_held_for_the_consumer_that_needs_the_field() {
    let s = Gated::mapped("BACKWARD");
    s.add(&fields(json!([["id", "string"], ["owner", "string"], ["site", "string"]]))).ok();
    let billing =
        s.declare("billing", &fields(json!([["id", "string"], ["holder", "string"]]))).ok();
    let stl = "COPY id\nRENAME owner TO holder\nDELETE site";
    s.decide(&s.edit(&billing["mappings"][0], stl).ok(), "approve").ok();

    s.add(&fields(json!([["id", "string"], ["owner", "string"]]))).ok();
    assert_eq!(
        s.read_as("billing", 2, json!({"id": "a", "owner": "b"})),
        json!({"id": "a", "holder": "b"})
    );

    let bare = fields(json!([["id", "string"]]));
    let refusal = s.add(&bare).json();
    assert_eq!(refusal["consumers"], json!([{"name": "billing", "fields": ["holder"]}]));
    assert_eq!(each(&each(&refusal["mappings"], "target"), "consumer"), json!(["billing"]));
    s.configure(json!({"evolution": "strict"}));
    let checked = s.check(&bare, json!({}));
    assert_eq!(
        (&checked["accepted"], &checked["consumers"]),
        (&json!(true), &refusal["consumers"])
    );

    s.configure(json!({"evolution": "mapped"}));
    let stl = "COPY id\nADD holder TYPE string\nDEFAULT holder TO 'nobody'";
    s.decide(&s.edit(&refusal["mappings"][0], stl).ok(), "approve").ok();
    s.add(&bare).ok();
    assert_eq!(s.read_as("billing", 3, json!({"id": "a"}))["holder"], "nobody");
}

#[test]
fn a_consumer_that_is_ahead_gets_the_field_once_it_is_written() {
    let s = Gated::mapped("BACKWARD");
    let note = json!(["note", "string", {"default": ""}]);
    s.add(&fields(json!([["id", "string"]]))).ok();
    let declared = s.declare("early", &fields(json!([["id", "string"], note]))).ok();
    assert_eq!(each(&declared["mappings"], "status"), json!(["approved"]));
    s.add(&fields(json!([["id", "string"], ["is_open", "boolean", {"default": false}], note])))
        .ok();
    assert_eq!(
        s.read_as("early", 2, json!({"id": "a", "is_open": true, "note": "b"})),
        json!({"id": "a", "note": "b"})
    );

    s.decide(&declared["mappings"][0], "revoke").ok();
    s.mapping_for("early", 2).error(40461);
}

#[test]
fn a_declaration_is_checked() {
    let s = Gated::mapped("BACKWARD");
    s.declare("a", &fahrenheit()).error(40401);
    s.add(&fahrenheit()).ok();
    s.add_approved(&celsius());
    s.declare("a", &json!({"schema": "{"})).error(42201);
    s.declare("a%00", &fahrenheit()).error(42260);
    s.declare("a", &with(fahrenheit(), json!({"readsVersion": 3}))).error(40402);
    assert_eq!(s.declare("a%2Fb", &json!({"subject": "s", "version": 1})).ok()["version"], 1);

    let old = with(object(json!({"temp_f": {"type": "number"}})), json!({"readsVersion": 1}));
    assert_eq!(each(&s.declare("old", &old).ok()["mappings"], "status"), json!(["approved"]));
    assert_eq!(s.read_as("old", 2, json!({"id": "a", "temp_c": 100}))["temp_f"], 212.0);
    assert_eq!(each(&s.get("/api/v1/subjects/s/consumers").ok(), "name"), json!(["a/b", "old"]));
}

#[test]
fn what_a_consumer_lacks_is_proposed_and_named_when_it_is_declared_and_at_each_registration() {
    let s = Gated::mapped("NONE");
    s.add(&fahrenheit()).ok();
    s.add(&celsius()).ok();
    let missing = s.declare("dashboard", &celsius()).ok()["missing"].clone();
    assert_eq!(each(&missing, "status"), json!(["proposed"]));
    s.decide(&missing[0], "approve").ok();
    assert_eq!(s.read_as("dashboard", 1, json!({"id": "a", "temp_f": 212}))["temp_c"], 100.0);

    s.add(&fields(json!([["id", "string"], ["temp_k", "double"]]))).ok();
    let missing = s.get("/api/v1/subjects/s/consumers/dashboard").ok()["missing"].clone();
    assert_eq!(each(&each(&missing, "source"), "version"), json!([3]));
    s.decide(&missing[0], "approve").ok();
    assert_eq!(s.get("/api/v1/subjects/s/consumers/dashboard").ok().get("missing"), None);
}

#[test]
fn a_consumers_version_may_be_hidden_but_not_purged() {
    let s = Gated::mapped("BACKWARD");
    s.add(&fahrenheit()).ok();
    s.declare("dashboard", &fahrenheit()).ok();
    s.add(&fields(
        json!([["id", "string"], ["temp_f", "double"], ["note", "string", {"default": ""}]]),
    ))
    .ok();
    s.delete("/subjects/s/versions/1").ok();
    assert_eq!(
        s.read_as("dashboard", 2, json!({"id": "a", "temp_f": 1.5})),
        json!({"id": "a", "temp_f": 1.5})
    );
    assert!(s.delete("/subjects/s/versions/1?permanent=true").error(42206).contains("dashboard"));
    s.delete("/api/v1/subjects/s/consumers/dashboard").ok();
    s.delete("/subjects/s/versions/1?permanent=true").ok();
}

#[test]
fn a_consumer_gets_its_own_default_for_a_field_that_the_writer_dropped() {
    let schema = |count: &str, default: Option<&str>| {
        let mut fields = vec![json!({"name": "count", "type": count})];
        fields.extend(default.map(|it| json!({"name": "note", "type": "string", "default": it})));
        json!({"schema": json!({"type": "record", "name": "R", "fields": fields}).to_string()})
    };
    let s = Gated::mapped("BACKWARD");
    s.add(&schema("int", Some("theirs"))).ok();
    s.declare("audit", &schema("long", Some("mine"))).ok();
    s.add(&schema("int", None)).ok();
    assert_eq!(s.read_as("audit", 2, json!({"count": 1})), json!({"count": 1, "note": "mine"}));
}
