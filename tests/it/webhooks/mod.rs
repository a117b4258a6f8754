//! Webhooks, and the metrics of the review queue.

mod delivery;
mod receiver;

use serde_json::{Value, json};
use wiremock::ResponseTemplate;

use self::receiver::PATH;
pub use self::receiver::Receiver;
use crate::confluent::metric;
use crate::gate::{Gated, celsius, each, fahrenheit, fields, list};
use crate::support::{Database, Run, Server, compound, on_both_databases};

on_both_databases! {
    fn each_event_comes_in_order_and_signed(server) {
        let (gated, receiver) = (Gated::on(server, "BACKWARD"), Receiver::start());
        gated.register("earlier", &celsius()).ok();
        let hook = receiver.subscribe(&gated, "all", json!({"registryUrl": "http://u:p@localhost:1/"}));
        gated.add(&fahrenheit()).ok();
        let held = gated.held(&celsius());
        assert_eq!(metric(&gated, "compound_review_queue"), 2.0);
        gated.decide(&held[0], "approve").ok();
        gated.post("/api/v1/mappings/2/reject", &json!({"revision": 1, "note": "°F is “gone”"})).ok();
        let edited = gated.edit(&held[1], gated.get("/api/v1/mappings/2").ok()["stl"].as_str().unwrap()).ok();
        gated.decide(&edited, "waive").ok();
        gated.add(&celsius()).ok();
        // A routine change has its mappings approve themselves, which is no news.
        gated.add(&fields(json!([["id", "string"], ["temp_c", "double"], ["n", "int", {"default": 0}]]))).ok();
        gated.decide(&held[0], "revoke").ok();
        let deprecation = "/api/v1/subjects/s/versions/1/deprecation";
        gated.put(deprecation, &json!({"date": "2027-03-31", "reason": "use °C"})).ok();
        gated.delete(deprecation);
        let queue = ["compound_review_queue", "compound_review_queue_oldest_seconds"];
        assert_eq!(queue.map(|name| metric(&gated, name)), [0.0, 0.0]);

        let events = receiver.bodies(11);
        let types = "version.registered version.held mapping.approved mapping.rejected mapping.proposed \
            mapping.waived version.registered version.registered mapping.revoked version.deprecated version.undeprecated";
        assert_eq!(each(&events, "type"), Value::from_iter(types.split_whitespace()));
        let link = |id| json!({"id": id, "revision": 1, "url": format!("/api/v1/mappings/{id}")});
        let expected = json!({
            "seq": 5, "actor": "anonymous", "subject": "s", "mappings": [link(1), link(2)],
            "text": "A new version of s by anonymous is held for a review of mapping 1 and mapping 2",
            "link": "http://localhost:1/ui#/mapping?id=1"
        });
        assert_eq!(events[1]["data"], expected);
        assert_eq!(events[3]["data"]["reason"], "°F is “gone”");
        assert_eq!([&events[6]["data"]["version"], &events[9]["data"]["date"]], [&json!(2), &json!("2027-03-31")]);
        assert_eq!(receiver.verify(&hook["secret"]), [true; 11]);
    }
}

#[test]
fn slack_gets_only_what_was_chosen_and_text_stays_text() {
    let (server, receiver) = (Server::on(&Database::sqlite()), Receiver::start());
    let mut set = compound();
    set.args(["webhooks", "set", "chat", "--format", "slack", "--subject-prefix", "a"]);
    set.args(["--events", "version.deprecated,version.held", "--registry", &server.url]);
    let secret = json!(set.env("COMPOUND_WEBHOOK_URL", receiver.url()).succeeds().trim());
    for subject in ["b", "a%3C!here%3E"] {
        server.register(subject, &celsius()).ok();
        let notice = json!({"date": "2027-03-31", "reason": "<!channel> & <x|*y*>"});
        server.put(&format!("/api/v1/subjects/{subject}/versions/1/deprecation"), &notice).ok();
    }
    let text = format!(
        "anonymous deprecated a&lt;!here&gt;@1, which should not be used after 2027-03-31: \
         &lt;!channel&gt; &amp; &lt;x|*y*&gt;\n{}/ui#/subject?name=a%3C%21here%3E&amp;version=1",
        server.url
    );
    let message =
        json!({"text": text, "mrkdwn": false, "unfurl_links": false, "unfurl_media": false});
    assert_eq!(receiver.bodies(1), json!([message]));
    assert_eq!(receiver.verify(&secret), [true]);
}

#[test]
fn a_secret_is_shown_once_and_signs_for_a_while_after_it_is_replaced() {
    let server = Server::with(&Database::sqlite(), |it| it.env("COMPOUND_LOG", "trace"));
    let (receiver, test) =
        (Receiver::start(), || server.post("/api/v1/webhooks/ci/test", &json!({})).ok());
    let first = receiver.subscribe(&server, "ci", json!({}))["secret"].clone();
    assert_eq!(receiver.subscribe(&server, "ci", json!({})).get("secret"), None);
    assert_eq!(test(), json!({"delivered": true}));
    let second = receiver.subscribe(&server, "ci", json!({"rotateSecret": true}))["secret"].clone();
    receiver.answer_next(1, ResponseTemplate::new(500).set_body_string(PATH));
    assert_eq!(test(), json!({"delivered": false, "error": "HTTP 500"}));
    assert_eq!([receiver.verify(&first), receiver.verify(&second)], [[true, true], [false, true]]);

    receiver.answer_next(1, ResponseTemplate::new(503));
    server.register("s", &celsius()).ok();
    receiver.bodies(4);
    // The receiver speaks no TLS, so the request fails before any reply.
    receiver.subscribe(&server, "ci", json!({"url": receiver.url().replace("http:", "https:")}));
    let (failure, trail) = (test(), server.get("/api/v1/audit"));
    assert_eq!(failure["delivered"], false);
    assert_eq!(trail.ok()["entries"][0]["details"], json!(["webhook ci set"]));
    let listed = compound()
        .args(["webhooks", "list", "--output", "json", "--registry", &server.url])
        .succeeds();
    assert_eq!(server.delete("/api/v1/webhooks/ci").status, 204);
    let backup = server.database.command(&["export"]).succeeds();
    let shown = [failure.to_string(), trail.text, listed, backup, server.log()].concat();
    for secret in [&first.as_str().unwrap()[6..], &second.as_str().unwrap()[6..], "hush-hush"] {
        assert_eq!(shown.lines().find(|line| line.contains(secret)), None);
    }
}

#[test]
fn a_bad_definition_is_refused_without_its_url() {
    let (server, receiver) = (Server::on(&Database::sqlite()), Receiver::start());
    let set = |name: &str, body: Value| server.put(&format!("/api/v1/webhooks/{name}"), &body);
    let url = receiver.url();
    // It is still the receiver's address, but is not written as loopback.
    let insecure = url.replace("127.0.0.1", "[::ffff:127.0.0.1]");
    for url in [url.replace("http:", "ftp:"), insecure, PATH.to_owned()] {
        assert!(!set("ci", json!({"url": url})).error(42260).contains(PATH));
    }
    set("c%20i", json!({"url": url})).error(42260);
    assert!(set("ci", json!({"url": url, "events": ["held"]})).error(400).contains("version.held"));
    set("ci", json!({"url": url, "subject": "s"})).error(400);
    server.delete("/api/v1/webhooks/ci").error(40464);
    assert!(list(&server.get("/api/v1/webhooks").ok()).is_empty());
}
