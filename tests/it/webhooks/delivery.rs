//! Retries, replicas and restores.

use serde_json::{Value, json};
use wiremock::ResponseTemplate;

use super::Receiver;
use crate::confluent::metric;
use crate::gate::{celsius, list};
use crate::support::{Database, Run, Server, compound, eventually, on_both_databases};

fn status(server: &Server) -> Value {
    server.get("/api/v1/webhooks").ok()[0].clone()
}

fn subjects(receiver: &Receiver, count: usize) -> Vec<String> {
    let subject = |event: &Value| event["data"]["subject"].as_str().unwrap().to_owned();
    list(&receiver.bodies(count)).iter().map(subject).collect()
}

on_both_databases! {
    fn replicas_share_the_work_and_send_nothing_twice(server) {
        let replicas = [Server::on(&server.database), Server::on(&server.database), server];
        let receiver = Receiver::start();
        receiver.subscribe(&replicas[0], "ci", json!({}));
        let names = Vec::from_iter((0..120).map(|number| format!("s{number}")));
        for (name, replica) in names.iter().zip(replicas.iter().cycle()) {
            replica.register(name, &celsius()).ok();
        }
        eventually("all is delivered", || status(&replicas[0])["deliveredUpTo"] == 121);
        assert_eq!(subjects(&receiver, 120), names);
    }

    fn a_failed_event_is_sent_again_by_whichever_replica_is_left(server) {
        let (mut server, receiver, elsewhere) = (server, Receiver::start(), Receiver::start());
        let hook = receiver.subscribe(&server, "ci", json!({}));
        receiver.answer_next(1, ResponseTemplate::new(307).insert_header("location", elsewhere.url()));
        receiver.answer_next(1, ResponseTemplate::new(429).insert_header("retry-after", "1800"));
        server.register("a", &celsius()).ok();
        server.register("b", &celsius()).ok();
        eventually("it has failed twice", || status(&server)["failures"] == 2);
        server.stop("KILL");

        let server = Server::on(&server.database);
        let failing = status(&server);
        assert_eq!([&failing["state"], &failing["lastError"]], ["failing", "HTTP 429"]);
        let next: jiff::Timestamp = failing["nextAttemptAt"].as_str().unwrap().parse().unwrap();
        assert!(next.duration_since(jiff::Timestamp::now()).as_mins() > 20);
        assert_eq!(metric(&server, "compound_failing_webhooks"), 1.0);
        compound().args(["webhooks", "resume", "ci", "--registry", &server.url]).succeeds();
        assert_eq!(subjects(&receiver, 4), ["a", "a", "a", "b"]);
        let ids = receiver.ids();
        assert!(ids[0] == ids[1] && ids[1] == ids[2] && ids[2] != ids[3], "{ids:?}");
        assert_eq!(receiver.verify(&hook["secret"]), [true; 4]);
        assert!(elsewhere.requests().is_empty());
    }
}

#[test]
fn a_replica_that_dies_in_a_delivery_is_taken_over_from() {
    let (mut server, receiver) = (Server::on(&Database::sqlite()), Receiver::start());
    receiver.subscribe(&server, "ci", json!({}));
    receiver
        .answer_next(1, ResponseTemplate::new(204).set_delay(std::time::Duration::from_secs(600)));
    server.register("a", &celsius()).ok();
    receiver.bodies(1);
    server.stop("KILL");
    let _next = Server::on(&server.database);
    assert_eq!(subjects(&receiver, 2), ["a", "a"]);
}

#[test]
fn a_receiver_that_is_gone_gets_nothing_more_and_a_backup_keeps_its_place() {
    let (server, receiver) = (Server::on(&Database::sqlite()), Receiver::start());
    let hook = receiver.subscribe(&server, "ci", json!({}));
    server.register("a", &celsius()).ok();
    receiver.bodies(1);
    receiver.answer_next(1, ResponseTemplate::new(410));
    for subject in ["b", "c"] {
        server.register(subject, &celsius()).ok();
    }
    eventually("it has stopped", || status(&server)["state"] == "gone");

    let (backup, restored) = (tempfile::NamedTempFile::new().unwrap(), Database::postgres());
    server.database.command(&["export"]).arg(backup.path()).succeeds();
    restored.command(&["import"]).arg(backup.path()).succeeds();
    let copy = Server::on(&restored);
    assert_eq!(status(&copy), status(&server));
    let resume = |after: i64| copy.post("/api/v1/webhooks/ci/resume", &json!({"after": after}));
    resume(99).error(42260);
    resume(3).ok();
    assert_eq!(subjects(&receiver, 3), ["a", "b", "c"]);
    resume(0).ok();
    assert_eq!(subjects(&receiver, 6)[3..], ["a", "b", "c"]);
    assert_eq!(receiver.verify(&hook["secret"]), [true; 6]);
}
