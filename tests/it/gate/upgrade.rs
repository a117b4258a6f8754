//! The mappings that approved themselves in 0.1, from an export that 0.1 wrote.

use serde_json::{Value, json};

use super::{each, list};
use crate::support::{Database, Run, Server, compound, root};

const SWAPPED: &str = "/api/v1/subjects/swapped/consumers/reader/mappings/1";

fn upgraded() -> Server {
    let (database, export) =
        (Database::sqlite(), root().join("tests/fixtures/self-approved-by-0.1.jsonl"));
    compound().arg("import").arg(export).args(["--database-url", &database.url]).succeeds();
    Server::on(&database)
}

fn queued(server: &Server, subject: &str) -> Value {
    let queue = server.get(&format!("/api/v1/mappings?status=proposed&subject={subject}")).ok();
    let [only] = list(&queue) else { panic!("{queue}") };
    server.get(only["url"].as_str().unwrap()).ok()
}

fn decide(server: &Server, mapping: &Value, decision: &str) -> Value {
    server
        .post(&format!("/api/v1/mappings/{}/{decision}", mapping["id"]), &json!({"revision": 1}))
        .ok()
}

#[test]
fn only_those_that_the_schemas_do_not_prove_are_queued() {
    let server = upgraded();
    let all = server.get("/api/v1/mappings").ok();
    assert_eq!(each(&all, "subject"), json!(["plain", "swapped", "tighter", "tighter"]));
    assert_eq!(each(&all, "status"), json!(["approved", "proposed", "approved", "proposed"]));
}

#[test]
fn one_that_can_only_refuse_stays_in_force() {
    let server = upgraded();
    let mapping = queued(&server, "tighter");
    assert!(
        mapping["warnings"].to_string().contains("code: its limit on length is tighter"),
        "{mapping}"
    );
    assert_eq!(server.get("/api/v1/subjects/tighter/mappings/1/2").ok()["id"], mapping["id"]);
    let approved = decide(&server, &mapping, "approve");
    assert_eq!((&approved["status"], &approved["warnings"]), (&json!("approved"), &json!([])));
}

#[test]
fn one_that_can_be_wrong_is_kept_whole_and_not_served_until_someone_decides() {
    let server = upgraded();
    let mapping = queued(&server, "swapped");
    assert!(mapping["warnings"].to_string().contains("can give a wrong record"), "{mapping}");
    assert!(mapping["stl"].as_str().unwrap().contains("kind TO 'withdrawal'"));
    assert_eq!(each(&mapping["history"], "action"), json!(["propose", "self_approve"]));
    assert!(server.get(SWAPPED).error(40461).contains("awaits approval"));

    let corrected = json!({"revision": 1, "stl": "COPY entry\nCAST entry TO any"});
    let url = mapping["url"].as_str().unwrap();
    server.put(url, &corrected).ok();
    server.get(SWAPPED).error(40461);
    server.post(&format!("{url}/approve"), &json!({"revision": 2})).ok();
    assert_eq!(server.get(SWAPPED).ok()["revision"], 2);
}

#[test]
fn one_that_is_turned_down_stays_out_of_force() {
    for decision in ["reject", "revoke"] {
        let server = upgraded();
        assert_eq!(decide(&server, &queued(&server, "swapped"), decision)["status"], "rejected");
        assert!(server.get(SWAPPED).error(40461).contains("was rejected"));
    }
}
