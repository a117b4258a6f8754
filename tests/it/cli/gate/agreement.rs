//! A change gets one verdict, with a registry or without.

use serde_json::{Value, json};

use super::{CONFIG, Team, reading};
use crate::gate::each;
use crate::support::Run;

fn published(config: &str, files: &[(&str, &str)]) -> Team {
    let team = Team::online();
    team.write("compound.toml", config);
    files.iter().for_each(|(name, text)| _ = team.write(name, text));
    team.run("register").succeeds();
    team.commit();
    team
}

/// The statuses, which both checks must give along with the same reasons.
#[track_caller]
fn agreed(team: &Team, code: i32) -> Value {
    let [offline, online] =
        ["check --against-git HEAD", "check"].map(|it| team.json(it, code)["results"].clone());
    for key in ["subject", "status", "changes", "meaningChanges", "incompatibilities", "mappings"] {
        assert_eq!(each(&offline, key), each(&online, key), "{key}");
    }
    each(&online, "status")
}

#[test]
fn protobuf_comments_sway_neither_check() {
    let weight = |unit: &str, more: &str| {
        format!(
            "syntax = \"proto3\";\nmessage Load {{\n  // Weight in {unit}\n  int64 weight = 1;\n{more}}}"
        )
    };
    let order = |unit: &str, more: &str| {
        format!(
            "syntax = \"proto3\";\nimport \"lib/load.proto\";\nmessage Order {{\n  Load load = 1;\n  \
             // In {unit}\n  int64 timeout_ms = 2;\n{more}}}"
        )
    };
    let team = published(
        &CONFIG.replace("avsc", "proto"),
        &[("lib/load.proto", &weight("grams", "")), ("order.proto", &order("milliseconds", ""))],
    );
    team.write("lib/load.proto", &weight("kilograms", ""));
    assert_eq!(agreed(&team, 0), json!(["unchanged", "unchanged"]));
    team.write("lib/load.proto", &weight("kilograms", "  string id = 2;\n"));
    team.write("order.proto", &order("seconds", "  string id = 3;\n"));
    assert_eq!(agreed(&team, 0), json!(["accepted", "accepted"]));
}

#[test]
fn normalize_applies_to_both() {
    let team = published(
        &format!("normalize = true\n{}", CONFIG.replace("avsc", "json")),
        &[("a.json", r#"{"type": "string", "title": "A"}"#)],
    );
    team.write("a.json", r#"{"title": "A", "type": "string"}"#);
    assert_eq!(agreed(&team, 0), json!(["unchanged"]));
}

#[test]
fn a_subject_is_followed_to_another_format_and_a_file_not_to_another_subject() {
    let config = |file: &str, subject: &str| {
        format!("evolution = 'mapped'\n[[schemas]]\npath = '{file}'\nsubject = '{subject}'")
    };
    let team = published(&config("r.avsc", "r"), &[("r.avsc", &reading("temp_f"))]);
    team.write("r.proto", r#"syntax = "proto3"; message Reading { string id = 1; }"#);
    team.write("compound.toml", &config("r.proto", "r"));
    assert_eq!(agreed(&team, 1), json!(["refused"]));

    team.write("r.avsc", &reading("temp_c")).write("compound.toml", &config("r.avsc", "r2"));
    assert_eq!(agreed(&team, 0), json!(["accepted", "accepted"]));
}

#[test]
fn a_file_that_was_merged_broken_is_compared_with_its_last_good_text() {
    let team = published(CONFIG, &[("reading.avsc", &reading("temp_f"))]);
    team.write("reading.avsc", "{").commit();
    team.write("reading.avsc", &reading("temp_c"));
    assert_eq!(agreed(&team, 1), json!(["refused"]));
}

#[test]
fn a_registered_schema_that_only_parses_leniently_is_unchanged() {
    let team = Team::online();
    team.server().put("/config", &json!({"validateNewSchemas": false})).ok();
    let flawed = reading("x").replace(r#""double""#, r#""double", "default": "none""#);
    team.write("compound.toml", CONFIG).write("reading.avsc", &flawed).commit();
    team.run("register").succeeds();
    assert_eq!(agreed(&team, 0), json!(["unchanged"]));
}
