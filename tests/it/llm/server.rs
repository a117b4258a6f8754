//! The server calls the model for `"llm": true`, and for nothing else.

use serde_json::{Value, json};

use super::mock::{KEY, Mock, error};
use super::{CONVERSION, assert_has, row, source, target};
use crate::support::{Database, Server};

pub fn server(mock: &Mock, cache: &tempfile::TempDir, flags: &[&str]) -> Server {
    Server::with(&Database::sqlite(), |command| {
        command
            .envs(mock.settings())
            .env("COMPOUND_LLM_CACHE", cache.path())
            .env("NO_PROXY", "*")
            .args(flags)
    })
}

pub fn reference(schema: &Value) -> Value {
    json!({"schemaType": "AVRO", "schema": schema.to_string()})
}

fn request(llm: bool) -> Value {
    json!({"source": reference(&source()), "target": reference(&target()), "llm": llm})
}

#[test]
fn a_request_uses_the_model_when_it_says_so() {
    let (mock, cache) = (Mock::good(), tempfile::tempdir().unwrap());
    let server = server(&mock, &cache, &[]);
    server.post("/api/v1/map", &request(false)).ok();
    assert!(mock.calls().is_empty());

    for _ in 0..2 {
        let report = server.post("/api/v1/map", &request(true)).ok();
        assert_eq!(row(&report, "temp_c")["stl"], json!(CONVERSION));
        assert_eq!(mock.calls().len(), 3);
    }
}

#[test]
fn a_server_with_no_model_says_so() {
    let server = Server::with(&Database::sqlite(), |command| command.env("COMPOUND_LLM_URL", ""));
    assert_has(server.post("/api/v1/map", &request(true)).error(42240), "--llm-url");
}

#[test]
fn the_cap_holds_across_requests_and_the_log_has_no_key() {
    let mock = Mock::new(|_| error(403, json!({"message": format!("{KEY} may not")})));
    let cache = tempfile::tempdir().unwrap();
    let server = server(&mock, &cache, &["--llm-max-calls", "2", "--log", "trace"]);
    for expected in ["403", "403", "2 calls are used up"] {
        assert_has(&server.post("/api/v1/map", &request(true)).ok()["warnings"], expected);
    }
    assert_eq!(mock.calls().len(), 2);
    assert!(server.log().contains("[key] may not") && !server.log().contains(KEY));
}

#[test]
fn registering_checking_fetching_and_transforming_make_no_call() {
    let (mock, cache) = (Mock::good(), tempfile::tempdir().unwrap());
    let server = server(&mock, &cache, &[]);
    let (old, new) = (reference(&source()), reference(&target()));
    server.put("/config/readings", &json!({"evolution": "mapped"})).ok();
    server.register("readings", &old).ok();

    let verdict = server.post("/compatibility/subjects/readings/versions/latest", &new).ok();
    assert_eq!(verdict["is_compatible"], false);
    let schemas = json!([{"subject": "readings", "schema": new["schema"]}]);
    assert_eq!(server.post("/api/v1/check", &json!({"schemas": schemas})).ok()["accepted"], false);

    let refused = server.register("readings", &new);
    refused.error(40901);
    let kept = "COPY sensor_serial\nCOPY room\nCOPY firmware\n";
    for proposal in refused.json()["mappings"].as_array().unwrap() {
        let url = format!("/api/v1/mappings/{}", proposal["id"]);
        let stored = server.get(&url).ok();
        assert_ne!(stored["flagged"], 0, "there is a doubt that a model could be asked about");
        let stl = match stored["source"]["version"] == 1 {
            true => format!("{kept}RENAME kx TO temp_c\nDELETE qz"),
            false => format!("{kept}RENAME temp_c TO kx\nADD qz TYPE double\nDEFAULT qz TO 0"),
        };
        let edited = server.put(&url, &json!({"revision": stored["revision"], "stl": stl})).ok();
        server.post(&format!("{url}/approve"), &json!({"revision": edited["revision"]})).ok();
    }
    server.register("readings", &new).ok();

    let mapping = server.get("/api/v1/subjects/readings/mappings/1/2").ok();
    let records = json!([{"sensor_serial": "a", "room": "b", "firmware": "c", "kx": 1.5, "qz": 0}]);
    let body = json!({"source": old, "target": new, "stl": mapping["stl"], "records": records});
    assert_eq!(server.post("/api/v1/transform", &body).ok()["records"][0]["temp_c"], 1.5);
    assert!(mock.calls().is_empty());

    server.post("/api/v1/map", &request(true)).ok();
    assert_eq!(mock.calls().len(), 3, "the model was within reach all along");
}
