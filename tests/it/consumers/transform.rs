//! `compound transform` with no mapping of its own.

use std::fs;
use std::process::Command;

use tempfile::TempDir;

use super::{Trips, register};
use crate::support::{Run, compound};

fn transform(trips: &Trips, folder: &TempDir, input: &[u8], arguments: &str) -> Command {
    fs::write(folder.path().join("in"), input).unwrap();
    let mut command = compound();
    command.current_dir(folder).env("COMPOUND_REGISTRY", &trips.server.url);
    command.args(["transform", "in", "--target", "trips-value@1"]).args(arguments.split(' '));
    command
}

fn file(messages: &[Vec<u8>]) -> Vec<u8> {
    messages.iter().flat_map(|it| [&(it.len() as u32).to_be_bytes()[..], it].concat()).collect()
}

#[test]
fn two_versions_get_their_approved_mapping() {
    let ((trips, km, mapping), folder) = (Trips::with_km(), TempDir::new().unwrap());
    let mut command = transform(&trips, &folder, br#"{"n":1,"km":2}"#, "--source trips-value@2");
    assert_eq!(command.succeeds(), "{\"n\":1,\"metres\":2000}\n");
    trips.decide(&mapping, "revoke");
    assert!(command.exits_with(2).stderr.contains("approved"));

    // Version 1 has the same bytes, so only its id tells that it would be misread.
    fs::write(folder.path().join("m.stl"), super::stl("km", 1000)).unwrap();
    let arguments = "--source trips-value@2 --mapping m.stl --from confluent";
    let printed =
        transform(&trips, &folder, &file(&[trips.metres.message(1, 2)]), arguments).exits_with(1);
    assert!(printed.stderr.ends_with(&format!("and the source is {}\n", km.id)), "{printed:?}");
}

#[test]
fn messages_that_name_their_schema_get_times_as_text_and_parquet() {
    let ((trips, ..), folder) = (Trips::with_km(), TempDir::new().unwrap());
    let day = serde_json::json!({"type": "int", "logicalType": "date"}).to_string();
    let id = trips.server.register("days-value", &serde_json::json!({"schema": day})).ok()["id"]
        .as_u64();
    let message = [&[0][..], &(id.unwrap() as u32).to_be_bytes(), &[2]].concat();
    fs::write(folder.path().join("in"), [file(&[message]), vec![0xff; 4]].concat()).unwrap();
    let run = |arguments: &str| {
        let mut command = compound();
        command.current_dir(&folder).env("COMPOUND_REGISTRY", &trips.server.url);
        command.args(arguments.split(' ')).exits_with(0)
    };
    let transform = "transform in --from confluent --target days-value@1";
    assert_eq!(run(&format!("{transform} --times-as-text")).stdout, "\"1970-01-02\"\nnull\n");
    let counts = run(&format!("{transform} --out t.parquet")).stderr;
    assert!(counts.starts_with("1 converted, 1 tombstone left out"), "{counts}");
    assert_eq!(run("clean t.parquet").stdout, "{\"value\":\"1970-01-02\"}\n");
}

#[test]
fn mixed_versions_are_converted_and_the_unapproved_kept_for_later() {
    let ((mut trips, km, _), folder) = (Trips::with_km(), TempDir::new().unwrap());
    let (metres, miles) = (trips.metres, register(&trips.server, "miles"));
    let input = file(&[metres.message(1, 5), miles.message(2, 1), km.message(3, 2)]);
    let arguments = "--from confluent --to confluent --threads 2 --on-error skip --rejects later";
    let output = transform(&trips, &folder, &input, arguments).output().unwrap();
    assert_eq!(output.stdout, file(&[metres.message(1, 5), metres.message(3, 2000)]));
    assert!(String::from_utf8_lossy(&output.stderr).starts_with("skipped: in, record 2: "));

    trips.approve(miles, 1609);
    let later = fs::read(folder.path().join("later")).unwrap();
    assert_eq!(
        transform(&trips, &folder, &later, "--from confluent").succeeds(),
        "{\"n\":2,\"metres\":1609}\n"
    );

    // An outage is no fault of a record, so nothing is skipped for it.
    fs::write(folder.path().join("t.avsc"), super::schema("metres")).unwrap();
    trips.server.stop("KILL");
    let arguments =
        "transform in --target t.avsc --subject trips-value --from confluent --on-error skip";
    let mut command = compound();
    command.current_dir(&folder).args(arguments.split(' ')).args(["--registry", &trips.server.url]);
    assert!(
        command.exits_with(2).stderr.starts_with("error: in, record 1: cannot reach the registry")
    );
}

#[test]
fn a_soft_deleted_version_is_still_a_source_a_target_and_a_consumers_schema() {
    let ((trips, km, _), folder) = (Trips::with_km(), TempDir::new().unwrap());
    trips.server.delete("/subjects/trips-value/versions/1").ok();
    let record = "{\"n\":1,\"metres\":2000}\n";
    let same = transform(&trips, &folder, record.as_bytes(), "--source trips-value@1").succeeds();
    assert_eq!(same, record);
    let messages = file(&[km.message(1, 2), trips.metres.message(1, 2000)]);
    let mixed = transform(&trips, &folder, &messages, "--from confluent").succeeds();
    assert_eq!(mixed, record.repeat(2));

    let declare = "consumers declare trips-value billing trips-value@1 --reads-version 1";
    let mut command = compound();
    command.args(declare.split(' ')).env("COMPOUND_REGISTRY", &trips.server.url).succeeds();
    trips.server.get("/api/v1/subjects/trips-value/consumers/billing/mappings/2").ok();
}
