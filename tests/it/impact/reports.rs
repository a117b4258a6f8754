//! How the reports of running consumers are kept.

use reqwest::Method;
use serde_json::{Value, json};

use super::{distance, distances, fetch_as, impact, rows, run, scaling};
use crate::access::{key, with_authentication};
use crate::gate::each;
use crate::support::{Database, Reply, Run, Server, eventually, on_both_databases};

fn names(server: &Server) -> Value {
    each(&impact(server, "subjects/s/versions/1")["runningConsumers"], "name")
}

on_both_databases! {
    fn a_report_reaches_other_replicas_and_backups_and_is_no_write(server) {
        let (other, gated) = (Server::on(&server.database), distances(server));
        let trail = gated.get("/api/v1/audit").ok();
        fetch_as(&gated, "app", 2, "s@1").ok();
        eventually("the other replica has it", || names(&other) == json!(["app"]));
        let first = impact(&other, "mappings/2")["runningConsumers"][0].clone();
        fetch_as(&other, "app", 2, "s@1").ok();
        let found = impact(&other, "mappings/2")["runningConsumers"].clone();
        assert_eq!(rows(&found, &["firstSeen", "running"]), json!([[first["firstSeen"], true]]));
        assert_ne!(found[0]["lastSeen"], first["lastSeen"]);
        assert_eq!(gated.get("/api/v1/audit").ok(), trail);

        let (backup, restored) = (tempfile::NamedTempFile::new().unwrap(), Database::sqlite());
        gated.database.command(&["export"]).arg(backup.path()).succeeds();
        restored.command(&["import"]).arg(backup.path()).succeeds();
        assert_eq!(impact(&Server::on(&restored), "mappings/2")["runningConsumers"], found);
    }

    fn a_caller_with_many_names_pushes_out_only_its_own(open) {
        open.register("s", &distance("metres")).ok();
        let server = with_authentication(&open.database, &[]);
        let [quiet, noisy] = ["quiet", "noisy"].map(|name| key(&open.database, name, &["read"]));
        let fetch = |secret: &str, name: &str| {
            let path = format!("/api/v1/bundle?writer=1&target=s@1&client={name}");
            Reply::to(server.request(Method::GET, &path).bearer_auth(secret)).ok();
        };
        fetch(&quiet, "billing");
        (0..1020).for_each(|number| fetch(&noisy, &format!("job-{number}")));
        eventually("the oldest have gone", || {
            let names = names(&open);
            let has = |name: &str| names.as_array().unwrap().contains(&json!(name));
            names.as_array().unwrap().len() == 1001 && has("billing") && has("job-1019")
        });
    }
}

#[test]
fn a_command_that_converts_a_file_is_no_running_consumer() {
    let gated = distances(Server::on(&Database::sqlite()));
    let records = tempfile::NamedTempFile::with_suffix(".jsonl").unwrap();
    std::fs::write(&records, r#"{"km": 2}"#).unwrap();
    let path = records.path().to_str().unwrap();
    let converted = run(&gated, &["transform", "--source", "s@2", "--target", "s@1", path]);
    assert!(converted.contains("2000"), "{converted}");
    assert_eq!(names(&gated), json!([]));
}

#[test]
fn a_name_is_cut_to_size_and_never_costs_a_consumer_its_bundle() {
    let server = Server::on(&Database::sqlite());
    server.register("s", &distance("metres")).ok();
    for name in ["", "a%00b%0Ac", &"é".repeat(300)] {
        server.get(&format!("/api/v1/bundle?writer=1&target=s@1&client={name}&every=soon")).ok();
    }
    server.get("/api/v1/bundle?writer=1&target=s@1").ok();
    assert_eq!(names(&server), json!(["a b c", "unnamed", "é".repeat(200)]));

    server.delete("/subjects/s").ok();
    server.delete("/subjects/s?permanent=true").ok();
    server.register("s", &distance("feet")).ok();
    assert_eq!(names(&server), json!([]));
}

#[test]
fn a_consumer_that_falls_silent_has_stopped_and_is_still_on_record() {
    let gated = distances(Server::on(&Database::sqlite()));
    fetch_as(&gated, "app", 2, "s@1").ok();
    names(&gated);
    let mut lines = Vec::<Value>::new();
    for line in gated.database.command(&["export"]).succeeds().lines() {
        let mut line: Value = serde_json::from_str(line).unwrap();
        if let Some(report) = line.get_mut("reported") {
            report["seen"]["running_until_ms"] = report["seen"]["last_ms"].clone();
        } else if let Some(end) = line.get_mut("end") {
            end["sha256"].take();
        }
        lines.push(line);
    }
    let (backup, later) = (tempfile::NamedTempFile::new().unwrap(), Database::sqlite());
    std::fs::write(backup.path(), String::from_iter(lines.iter().map(|it| format!("{it}\n"))))
        .unwrap();
    later.command(&["import"]).arg(backup.path()).succeeds();

    let server = Server::on(&later);
    let found = &impact(&server, "mappings/2")["runningConsumers"][0];
    assert_eq!([&found["running"], &found["uses"][0]["current"]], [false, false]);
    assert_eq!(server.get("/api/v1/consumers").ok()["consumers"], json!([]));
}

#[test]
fn a_consumer_is_listed_for_as_long_as_it_is_served() {
    let gated = distances(Server::on(&Database::sqlite()));
    gated.put("/api/v1/subjects/s/consumers/dash", &distance("miles")).ok();
    let mapping = gated.get("/api/v1/mappings/5").ok();
    let mapping = gated.edit(&mapping, &scaling("mega", "miles", "621")).ok();
    gated.decide(&mapping, "approve").ok();
    gated.delete("/api/v1/subjects/s/consumers/dash").ok();

    let fingerprint = mapping["target"]["fingerprint"].as_str().unwrap();
    fetch_as(&gated, "earlier", 3, &format!("s@{fingerprint}")).ok();
    fetch_as(&gated, "either", 2, "s%23dash&target=s@1").ok();
    let readers =
        |of| rows(&impact(&gated, of)["runningConsumers"], &["name", "version", "consumer"]);
    assert_eq!(readers("mappings/5"), json!([["earlier", null, null]]));
    assert_eq!(readers("mappings/2"), json!([["either", 1, null]]));
}
