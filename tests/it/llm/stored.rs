//! Asking the model about a stored mapping.

use serde_json::{Value, json};

use super::mock::{Mock, error};
use super::server::{reference, server};
use super::{CONVERSION, Project, assert_has, row, source, target};
use crate::support::Server;

const URL: &str = "/api/v1/mappings/1";

fn store(server: &Server, stl: Option<&str>) -> Value {
    let (source, target) = (reference(&source()), reference(&target()));
    let body = json!({"subject": "readings", "source": source, "target": target, "stl": stl});
    server.post("/api/v1/mappings", &body).ok()
}

fn ask(server: &Server, revision: i32) -> crate::support::Reply {
    server.post(&format!("{URL}/llm"), &json!({"revision": revision}))
}

#[test]
fn the_answer_is_a_new_revision_that_awaits_review() {
    let (mock, cache) = (Mock::good(), tempfile::tempdir().unwrap());
    let server = server(&mock, &cache, &[]);
    let first = store(&server, None);
    let output = Project::new().run(None, &["mappings", "ask-llm", "1", "--registry", &server.url]);
    assert_has(String::from_utf8_lossy(&output.stdout), "revision 2 is proposed");
    assert_eq!(mock.steps(), ["fields", "values"]);

    let second = server.get(URL).ok();
    assert_eq!(row(&second, "temp_c")["stl"], json!(CONVERSION));
    assert_eq!((&second["flagged"], &second["approvedRevision"]), (&json!(1), &Value::Null));
    assert_eq!(second["history"][1]["note"], "as the LLM small answered");
    assert_eq!(server.get(&format!("{URL}?revision=1")).ok()["stl"], first["stl"]);
    ask(&server, 1).error(40960);
    assert_eq!(mock.calls().len(), 2);
}

#[test]
fn what_an_author_wrote_stays_and_the_examples_bind_the_model() {
    let (mock, cache) = (Mock::good(), tempfile::tempdir().unwrap());
    let server = server(&mock, &cache, &[]);
    let library = json!({"stl": "GEN loud(x) AS upper(x)"});
    server.post("/api/v1/libraries/text/versions", &library).ok();
    let written = "-- Rooms are in capitals.\nCOPY sensor_serial\nAPPLY text@1.loud(room) TO room\nCOPY firmware\n";
    let example = r#"-- @example {"sensor_serial": "a", "room": "b", "firmware": "c", "kx": 1, "qz": 2} => {"sensor_serial": "a", "room": "B", "firmware": "c", "temp_c": 2}"#;
    let stl = format!("{written}RENAME qz TO temp_c\nDELETE kx\n");
    store(&server, Some(&format!("{stl}{example}")));
    assert_has(ask(&server, 1).error(50240), "nothing was stored");
    assert!(!mock.calls()[0].body.to_string().contains("@example"));

    server.put(URL, &json!({"revision": 1, "stl": stl})).ok();
    let doubt = "-- review: the LLM disagrees with `RENAME qz TO temp_c`";
    let expected = format!("{written}{doubt}\n{}\nDELETE qz\n", CONVERSION.join("\n"));
    assert_eq!(ask(&server, 2).ok()["stl"], expected);
}

#[test]
fn a_failure_stores_nothing() {
    let mock = Mock::new(|_| error(404, json!("no such model")));
    let cache = tempfile::tempdir().unwrap();
    let server = server(&mock, &cache, &[]);
    store(&server, None);
    assert_has(ask(&server, 1).error(50240), "no such model");
    assert_eq!(server.get(URL).ok()["revision"], 1);

    server.post(&format!("{URL}/waive"), &json!({"revision": 1})).ok();
    ask(&server, 2).error(40961);
}
