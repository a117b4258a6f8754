//! A decision applies to the state that its maker saw.

use serde_json::{Value, json};

use super::{Gated, celsius, each, fahrenheit, fields};
use crate::support::{Reply, on_both_databases};

/// Two versions, and a proposal from the first to the second as a reviewer has read it.
fn proposed_in(s: Gated) -> (Gated, Value) {
    s.add(&fahrenheit()).ok();
    s.add(&celsius()).ok();
    let body = json!({"subject": "s", "source": fahrenheit(), "target": celsius()});
    let read = s.post("/api/v1/mappings", &body).ok();
    (s, read)
}

fn proposed() -> (Gated, Value) {
    proposed_in(Gated::mapped("NONE"))
}

fn decide_as_seen(s: &Gated, read: &Value, decision: &str) -> Reply {
    let body = json!({"revision": read["revision"], "lastEvent": read["lastEvent"]});
    s.post(&format!("/api/v1/mappings/{}/{decision}", read["id"]), &body)
}

fn latest(s: &Gated) -> Value {
    s.get("/api/v1/mappings/1").ok()
}

#[test]
fn a_stale_decision_never_undoes_another() {
    for (first, second, code) in [
        ("approve", "waive", 40961),
        ("approve", "reject", 40961),
        ("reject", "approve", 40961),
        ("waive", "approve", 40960),
        ("waive", "reject", 40960),
        ("waive", "revoke", 40961),
    ] {
        let (s, read) = proposed();
        let decided = s.decide(&read, first).ok();
        s.decide(&read, second).error(code);
        assert_eq!(s.decide(&read, first).ok(), decided, "{first}, {second}");
    }
}

#[test]
fn a_decision_that_names_the_last_event_fails_after_any_other() {
    for earlier in [&["reject"][..], &["approve", "revoke"]] {
        let (s, read) = proposed();
        earlier.iter().for_each(|decision| drop(s.decide(&read, decision).ok()));
        assert!(decide_as_seen(&s, &read, "waive").error(40960).contains("read it again"));
        let read = latest(&s);
        let waived = decide_as_seen(&s, &read, "waive").ok();
        assert_eq!(decide_as_seen(&s, &read, "waive").ok(), waived);
    }

    // An edit of an approved revision, which is then revoked. Nothing holds up the revocation.
    let (s, read) = proposed();
    let approved = s.decide(&read, "approve").ok();
    let edited = s.edit(&read, "COPY id\nRENAME temp_f TO temp_c").ok();
    decide_as_seen(&s, &approved, "revoke").ok();
    for decision in ["approve", "reject", "waive"] {
        decide_as_seen(&s, &edited, decision).error(40960);
    }
}

#[test]
fn a_waiver_of_another_text_is_no_repeat() {
    let (s, read) = proposed();
    s.decide(&s.edit(&read, "COPY id\nRENAME temp_f TO temp_c").ok(), "waive").ok();
    s.decide(&read, "waive").error(40960);
}

on_both_databases! {
    fn approving_after_a_revoked_waiver_approves_the_mapping(server) {
        let (s, read) = proposed_in(Gated::on(server, "NONE"));
        let revoked = s.decide(&s.decide(&read, "waive").ok(), "revoke").ok();
        s.decide(&read, "waive").error(40960);
        let approved = s.decide(&revoked, "approve").ok();
        assert_eq!((&approved["status"], &approved["stl"]), (&json!("approved"), &read["stl"]));
        assert_eq!(s.decide(&revoked, "approve").ok(), approved);
        assert_eq!(s.convert(1, 2, json!({"id": "a", "temp_f": 212}))["temp_c"], 100.0);
        let history = &approved["history"];
        assert_eq!(
            each(history, "action"),
            json!(["propose", "edit", "waive", "revoke", "edit", "approve"])
        );
        assert_eq!(each(history, "waiver"), json!([null, true, true, true, null, null]));
    }
}

#[test]
fn an_edit_leaves_a_revoked_waiver_behind() {
    for (more, status) in
        [("", "approved"), ("APPLY upper TO id\n", "approved"), ("-- @waive anew\n", "waived")]
    {
        let (s, read) = proposed();
        let revoked = s.decide(&s.decide(&read, "waive").ok(), "revoke").ok();
        let edited = s.edit(&revoked, &format!("{}{more}", revoked["stl"].as_str().unwrap())).ok();
        assert_eq!(s.decide(&edited, "approve").ok()["status"], status);
    }
}

#[test]
fn a_revoked_waiver_of_an_incomplete_mapping_can_only_be_waived_again() {
    let s = Gated::mapped("FULL");
    s.add(&fields(json!([["id", "string"], ["owner", "bytes"]]))).ok();
    let read = &s.held(&fields(json!([["id", "string"], ["level", "int"]])))[1];
    let revoked = s.decide(&s.decide(read, "waive").ok(), "revoke").ok();
    assert!(s.decide(&revoked, "approve").error(40961).contains("not complete"));
    assert_eq!(s.decide(&revoked, "waive").ok()["status"], "waived");
}

#[test]
fn whoever_read_a_proposed_waiver_neither_renews_it_nor_approves_its_commands() {
    let (s, read) = proposed();
    let read = s.edit(&read, &format!("-- @waive unused\n{}", read["stl"].as_str().unwrap())).ok();
    assert_eq!(s.decide(&read, "approve").ok()["history"][2]["action"], "waive");
    let revoked = s.decide(&read, "revoke").ok();
    s.decide(&read, "approve").error(40961);
    s.decide(&read, "waive").error(40961);
    assert_eq!(decide_as_seen(&s, &revoked, "approve").ok()["status"], "approved");
}
