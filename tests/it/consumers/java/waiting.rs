use std::fs;

use serde_json::json;

use super::{Reader, Thrown, throws, trip};
use crate::consumers::{Trips, payload, register, schema};
use crate::support::eventually;

#[test]
fn a_read_waits_for_an_approval_and_a_serde_lets_only_a_bad_record_be_skipped() {
    let trips = Trips::new();
    let (km, mut reader) = (register(&trips.server, "km"), Reader::new(&trips.server.url));
    let message = km.message(1, 2);
    throws(reader.open(json!({})).read(&message), "NotApprovedException", "");
    assert_eq!(reader.counters(), json!([[0, 0, 0, 1]]));
    throws(
        reader.open(json!({"compound.target": "trips-value@9"})).read(&message),
        "SettingsException",
        "@9",
    );

    reader.open_as("CompoundSerde", json!({"compound.wait.ms": 300})).unwrap();
    throws(reader.read(&message), "UnreadRecordError", "NotApprovedException");
    throws(reader.read(b"{}"), "BadRecordException", "");
    throws(reader.run(json!({"do": "write"})), "SettingsException", "compound.serializer");
    let serde = "org.apache.kafka.common.serialization.Serdes$ByteArraySerde";
    let settings = json!({"compound.target": "trips-value@9", "compound.delegate": serde});
    reader.open_as("CompoundSerde", settings).unwrap();
    throws(reader.read(&message), "UnreadRecordError", "SettingsException");
    assert_eq!(reader.run(json!({"do": "write"})).unwrap(), "07");

    // An empty setting is an absent one, and by default there is no limit.
    reader.open(json!({"compound.wait.ms": ""}));
    reader.run(json!({"do": "interrupt"})).unwrap();
    throws(reader.read(&message), "InterruptException", "");
    reader.send(&json!({"do": "read", "value": hex::encode(&message)}));
    trips.approve(km, 1000);
    assert_eq!(reader.outcome(), trip(1, 2000));
}

#[test]
fn it_is_listed_as_running_and_logs_a_deprecation() {
    let ((trips, km, _), log) = (Trips::with_km(), tempfile::NamedTempFile::new().unwrap());
    let mut reader = Reader::logging_to(log.reopen().unwrap(), &trips.server.url);
    reader.open(json!({"group.id": "billing"})).read(&km.message(1, 2)).unwrap();
    assert_eq!(trips.server.get("/api/v1/consumers").ok()["consumers"][0]["name"], "billing");
    let notice = json!({"date": "2027-03-31", "reason": "use {} km"});
    trips.server.put("/api/v1/subjects/trips-value/versions/1/deprecation", &notice).ok();
    let has_logged = || fs::read_to_string(log.path()).unwrap().contains("2027-03-31: use {} km");
    eventually("it has logged the deprecation", has_logged);
}

#[test]
fn it_goes_on_and_starts_again_during_an_outage_but_not_with_what_was_revoked() {
    let (mut trips, km, _) = Trips::with_km();
    let miles = register(&trips.server, "miles");
    let mapping = trips.approve(miles, 1609);
    let other =
        trips.server.register("other", &json!({"schema": schema("feet")})).ok()["id"].as_u64();
    let other = [&[0, 0, 0, 0, other.unwrap() as u8][..], &payload(1, 2)].concat();
    let (folder, mut reader) = (tempfile::tempdir().unwrap(), Reader::new(&trips.server.url));
    let saving = json!({"compound.bundle.dir": folder.path().join("bundles")});
    let files = || Vec::from_iter(fs::read_dir(folder.path().join("bundles")).unwrap());
    assert_eq!(reader.open(saving.clone()).read(&km.message(1, 2)), trip(1, 2000));
    assert_eq!(reader.read(&miles.message(1, 2)), trip(1, 3218));
    reader.read(&other).unwrap();
    trips.decide(&mapping, "revoke");
    eventually(
        "the revocation counts",
        || matches!(reader.read(&miles.message(1, 2)), Err(Thrown(it, _)) if it == "NotApprovedException"),
    );
    assert_eq!(files().len(), 2);

    trips.server.stop("KILL");
    assert_eq!(reader.read(&km.message(2, 2)), trip(2, 2000));
    assert_eq!(reader.open(saving.clone()).read(&km.message(3, 2)), trip(3, 2000));
    throws(reader.read(&miles.message(1, 2)), "RegistryAwayException", &trips.server.url);
    throws(reader.read(&other), "RegistryAwayException", "the delegate gets no schema");

    files().into_iter().for_each(|it| fs::write(it.unwrap().path(), "{\"form").unwrap());
    throws(reader.open(saving).read(&km.message(1, 2)), "RegistryAwayException", "");
}
