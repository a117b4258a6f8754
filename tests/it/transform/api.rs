use reqwest::Method;
use serde_json::{Value, json};

use super::avro_record;
use crate::support::{Database, Reply, Server};

const ROUTE: &str = "/api/v1/transform";

fn inline(fields: Value) -> Value {
    json!({"schemaType": "AVRO", "schema": avro_record(&fields).to_string()})
}

#[test]
fn a_failed_record_is_null_and_a_preview_keeps_its_other_fields() {
    let server = Server::on(&Database::sqlite());
    let mut request = json!({
        "source": inline(json!({"a": "string", "n": "int"})),
        "target": inline(json!({"b": "int", "n": "int"})),
        "stl": "RENAME a TO b\nCAST b TO int\nCOPY n",
        "records": [{"a": "1", "n": 1}, {"a": "x", "n": 2}],
    });
    let errors = json!([{"index": 1, "path": "b", "message": "target field b: \"x\" is not a number (from a)"}]);
    assert_eq!(
        server.post(ROUTE, &request).ok(),
        json!({"records": [{"b": 1, "n": 1}, null], "errors": errors})
    );
    request["partial"] = json!(true);
    assert_eq!(
        server.post(ROUTE, &request).ok(),
        json!({"records": [{"b": 1, "n": 1}, {"n": 2}], "errors": errors})
    );
}

#[test]
fn digits_survive_the_request_and_the_answer() {
    let server = Server::on(&Database::sqlite());
    let schema = inline(
        json!({"v": {"type": "bytes", "logicalType": "decimal", "precision": 38, "scale": 9}}),
    );
    let records = r#"[{"v":12345678901234567890123456789.123456780}]"#;
    let body =
        format!(r#"{{"source":{schema},"target":{schema},"stl":"COPY v","records":{records}}}"#);
    let reply = Reply::to(server.request(Method::POST, ROUTE).body(body));
    assert_eq!(reply.text, format!(r#"{{"records":{records},"errors":[]}}"#));
}

#[test]
fn schemas_may_be_registered_and_errors_name_the_side() {
    let server = Server::on(&Database::sqlite());
    let id = server.register("s", &inline(json!({"v": "int"}))).ok()["id"].clone();
    let post = |target: Value, stl: &str| {
        let source = json!({"subject": "s", "version": "latest"});
        server.post(
            ROUTE,
            &json!({"source": source, "target": target, "stl": stl, "records": [{"v": 1}]}),
        )
    };
    assert_eq!(post(json!({"id": id}), "COPY v").ok()["records"], json!([{"v": 1}]));
    assert!(
        post(json!({"subject": "s", "version": 2}), "COPY v").error(40402).starts_with("target: ")
    );
    assert!(post(json!({}), "COPY v").error(42201).starts_with("target: "));
    assert!(post(json!({"id": id}), "COPY w").error(42230).contains("line 1, column 6"));
    assert!(
        post(json!({"id": id}), "MISSING v 'none'\nDELETE v").error(42230).contains("incomplete")
    );
}
