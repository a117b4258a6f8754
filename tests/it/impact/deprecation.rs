use reqwest::Method;
use serde_json::{Value, json};

use super::{declare, distance, distances, fetch_as, impact, rows, run};
use crate::access::{key, with_authentication};
use crate::confluent::{avro, with};
use crate::gate::each;
use crate::support::{Database, Reply, Run, Server, eventually, on_both_databases};

const FIRST: &str = "/api/v1/subjects/s/versions/1/deprecation";
const SENTENCE: &str = "s@1 is deprecated, and should not be used after 2027-03-31: use km";

fn notice() -> Value {
    json!({"date": "2027-03-31", "reason": "use km"})
}

fn listed(server: &Server) -> Value {
    rows(&server.get("/api/v1/deprecations").ok(), &["subject", "version", "date", "reason"])
}

fn referring_to_the_first() -> Value {
    let schema = avro(&json!({"type": "array", "items": "Reading"}));
    with(schema, json!({"references": [{"name": "Reading", "subject": "s", "version": 1}]}))
}

on_both_databases! {
    fn it_is_stored_audited_and_goes_with_its_version(server) {
        let other = Server::on(&server.database);
        server.register("s", &distance("metres")).ok();
        server.put(FIRST, &json!({"date": "2027-01-01", "reason": "soon"})).ok();
        for _ in 0..2 {
            server.put(FIRST, &notice()).ok();
        }
        let expected = json!([["s", 1, "2027-03-31", "use km"]]);
        eventually("the other replica has it", || listed(&other) == expected);
        let trail = &server.get("/api/v1/audit").ok()["entries"];
        assert_eq!(each(trail, "action"), json!(["deprecate_version", "deprecate_version", "register"]));
        assert_eq!(trail[0]["details"], json!(["version 1 deprecated, for 2027-03-31: use km"]));

        let (backup, restored) = (tempfile::NamedTempFile::new().unwrap(), Database::sqlite());
        server.database.command(&["export"]).arg(backup.path()).succeeds();
        restored.command(&["import"]).arg(backup.path()).succeeds();
        assert_eq!(listed(&Server::on(&restored)), expected);

        server.delete("/subjects/s").ok();
        assert_eq!(listed(&Server::on(&server.database)), expected);
        server.delete("/subjects/s?permanent=true").ok();
        server.register("s", &distance("feet")).ok();
        assert_eq!([listed(&server), listed(&Server::on(&server.database))], [json!([]), json!([])]);
    }
}

#[test]
fn it_names_its_users_in_checks_and_reaches_only_the_bundles_that_it_concerns() {
    let gated = distances(Server::on(&Database::sqlite()));
    declare(&gated, "billing", 1);
    declare(&gated, "maps", 3);
    gated.register("trips", &referring_to_the_first()).ok();
    let pairs = [
        ("target", 2, "s@1"),
        ("writer", 1, "s@3"),
        ("declared", 3, "s%23billing"),
        ("neither", 3, "s@2"),
    ];
    pairs
        .iter()
        .for_each(|(name, writer, target)| _ = fetch_as(&gated, name, *writer, target).ok());

    let users = "declared (running), target (running), writer (running), billing (declared), trips@1 (refers to it)";
    let printed =
        run(&gated, &["deprecations", "set", "s@1", "--date", "2027-03-31", "--reason", "use km"]);
    assert_eq!(printed, format!("{SENTENCE}\nIt is still used by {users}.\n"));
    let is_told = pairs.map(|(name, writer, target)| {
        fetch_as(&gated, name, writer, target).ok()["deprecations"][0]["reason"] == "use km"
    });
    assert_eq!(is_told, [true, true, true, false]);
    let found = impact(&gated, "subjects/s/versions/1");
    assert_eq!(found["deprecation"]["date"], "2027-03-31");
    assert_eq!(found["referrers"], json!([{"subject": "trips", "version": 1}]));
    let overview = gated.get("/api/v1/consumers?only=deprecated").ok();
    assert_eq!(each(&overview["consumers"], "name"), json!(["billing", "declared", "target"]));

    let warns = |schema: &Value, subject: &str, start: &str| {
        let result = gated.check(schema, json!({"subject": subject}));
        let expected = json!(format!("{start}{SENTENCE}; still used by {users}"));
        assert!(result["warnings"].as_array().unwrap().contains(&expected), "{result}");
        assert_eq!(result["accepted"], true);
    };
    warns(&distance("mega"), "s", "");
    warns(&distance("metres"), "s", "it is a deprecated version: ");
    warns(&referring_to_the_first(), "new", "it refers to a deprecated version: ");

    assert!(run(&gated, &["deprecations", "list"]).contains(users));
    run(&gated, &["deprecations", "remove", "s@1"]);
    assert_eq!(gated.check(&distance("mega"), json!({}))["warnings"], json!([]));
    assert_eq!(fetch_as(&gated, "target", 2, "s@1").ok().get("deprecations"), None);
}

#[test]
fn it_takes_a_day_one_line_and_a_right_and_names_nothing_hidden() {
    let open = Server::on(&Database::sqlite());
    open.register("s", &distance("metres")).ok();
    open.register("trips", &referring_to_the_first()).ok();
    let long = "x".repeat(1001);
    for (date, reason) in [
        ("2027-02-30", "x"),
        ("2027-03-31T10:00", "x"),
        ("2027-03-31", " "),
        ("2027-03-31", "a\nb"),
        ("2027-03-31", &long),
    ] {
        open.put(FIRST, &json!({"date": date, "reason": reason})).error(42260);
    }
    open.put(&FIRST.replace("/1/", "/2/"), &notice()).error(40402);

    let server = with_authentication(&open.database, &[]);
    let send = |grant: &str, method, path: &str| {
        let secret = key(&open.database, grant, &[grant]);
        Reply::to(server.request(method, path).bearer_auth(secret).json(&notice()))
    };
    assert_eq!(send("read=s", Method::PUT, FIRST).status, 403);
    let answer = send("register=s", Method::PUT, FIRST).ok();
    assert_eq!(
        (&answer["deprecatedBy"], &answer["usedBy"]),
        (&json!("key:register=s"), &json!([]))
    );
    fetch_as(&open, "app", 1, "s@1").ok();
    assert_eq!(each(&open.get("/api/v1/consumers").ok()["consumers"], "name"), json!(["app"]));
    assert_eq!(send("read=trips", Method::GET, "/api/v1/deprecations").ok(), json!([]));
    assert_eq!(send("read=t*", Method::GET, "/api/v1/consumers").ok()["consumers"], json!([]));
    assert_eq!(send("approve=s", Method::DELETE, FIRST).status, 204);
}
