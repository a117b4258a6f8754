//! `compound mappings`, `consumers` and `libraries`.

use serde_json::json;

use super::{Team, UP, assert_has, reading};
use crate::gate::each;
use crate::support::Run;

#[test]
fn a_colleague_reads_the_proposals_and_decides() {
    let team = Team::online().changing_units();
    assert_has(&team.run("check --propose").exits_with(1).stdout, &["awaits approval", "/ui"]);
    let queue = team.run("mappings list --status proposed").succeeds();
    assert_has(&queue, &["1   reading-value  version 1       the new schema  1         proposed"]);
    assert_has(
        &team.run("mappings show 1").succeeds(),
        &["│ RENAME temp_f TO temp_c", "proposed revision 1", "mappings approve 1 --revision 1"],
    );
    assert_has(&team.run("mappings approve 1").succeeds(), &["revision 1 is approved"]);
    team.run("mappings reject 2 --note").arg("not \u{1b}[2J this").succeeds();
    assert_has(&team.run("mappings show 2").succeeds(), &["revision 1: not \u{fffd}[2J this"]);
    assert_has(&team.run("check").exits_with(1).stdout, &["to version 1: rejected"]);
    team.run("mappings waive 2 --note unused").succeeds();
    assert_has(&team.run("check").succeeds(), &["to version 1: waived"]);
    assert_eq!(each(&team.json("mappings list --subject reading-value", 0), "id"), json!([2, 1]));
}

#[test]
fn an_approval_names_the_revision_that_was_read() {
    let team = Team::online().changing_units();
    team.run("check --propose").exits_with(1);
    team.write("m.txt", "COPY id\nRENAME temp_f TO temp_c\n");
    team.run("mappings edit 1 m.txt").succeeds();
    assert_has(&team.run("mappings approve 1").exits_with(2).stderr, &["--revision 2"]);
    assert_has(&team.run("mappings approve 1 --revision 1").exits_with(2).stderr, &["HTTP 409"]);
    assert_eq!(team.json("mappings show 1", 0)["status"], "proposed");
}

#[test]
fn a_declared_consumer_is_named_by_the_check() {
    let team = Team::online().changing_units();
    team.write("mine/reading.avsc", &reading("temperature_f"));
    let declared = team.run("consumers declare reading-value billing mine/reading.avsc").succeeds();
    assert_has(&declared, &["billing reads reading-value with its own AVRO schema", "Mapping 1"]);
    team.run("consumers declare reading-value alerts reading-value@1").succeeds();
    assert_has(&team.run("consumers list reading-value").succeeds(), &["alerts   version 1"]);
    assert_has(&team.run("check").exits_with(1).stdout, &["consumer alerts would break on temp_f"]);
    team.run("consumers remove reading-value alerts").succeeds();
    assert_eq!(each(&team.json("consumers list reading-value", 0), "name"), json!(["billing"]));
}

#[test]
fn a_library_is_published_once_and_pinned_with_or_without_a_registry() {
    let team = Team::online().changing_units();
    team.write("heat.stl", "GEN celsius(f) AS (f - 32) / 1.8\n");
    for _ in 0..2 {
        assert_eq!(team.run("libraries publish heat.stl").succeeds(), "heat@1\n");
    }
    assert_eq!(team.run("libraries list").succeeds(), "NAME  VERSIONS\nheat  1\n");
    assert_eq!(team.run("libraries show heat").succeeds(), team.read("heat.stl"));

    team.run("check --write").exits_with(1);
    let pins: String = team.read(UP).split_inclusive('\n').take(2).collect();
    team.write(UP, &(pins + "COPY id\nRENAME temp_f TO temp_c\nAPPLY heat@1.celsius TO temp_c\n"));
    team.run("check").succeeds();
    team.write("old/reading.avsc", &reading("temp_f"));
    let offline = || team.run("check reading.avsc --against old/reading.avsc");
    offline().succeeds();
    let alone = offline().env_remove("COMPOUND_REGISTRY").exits_with(1).stdout;
    assert_has(&alone, &[&format!("{UP}:5:1: give the library heat@1 with --library")]);
    offline().env_remove("COMPOUND_REGISTRY").args(["--library", "heat@1=heat.stl"]).succeeds();
}

#[test]
fn a_mapping_that_no_registration_asked_for_is_proposed_on_request() {
    let team = Team::online();
    team.run("config r --compatibility NONE").succeeds();
    for field in ["temp_f", "temp_c"] {
        team.write("r.avsc", &reading(field));
        team.run("register r.avsc --subject r").succeeds();
    }
    let back = || team.server().get("/api/v1/subjects/r/mappings/2/1");
    assert_has(&back().error(40461), &["`compound mappings propose`"]);
    assert_has(
        &team.run("mappings propose r r.avsc r@1").succeeds(),
        &["from version 2 to version 1: revision 1 is proposed", "RENAME temp_c TO temp_f"],
    );
    assert!(back().error(40461).ends_with("awaits approval: /api/v1/mappings/1"));
    team.run("mappings approve 1").succeeds();
    assert_eq!(back().ok()["origin"], "stored");
}

#[test]
fn the_commands_that_show_suggests_apply_to_what_it_showed() {
    let team = Team::online().changing_units();
    team.run("check --propose").exits_with(1);
    assert_has(&team.run("mappings show 1").succeeds(), &["reject 1 --revision 1 --last-event 1"]);
    team.run("mappings reject 1").succeeds();
    assert_has(&team.run("mappings waive 1 --last-event 1").exits_with(2).stderr, &["HTTP 409"]);
    for step in ["waive 1 --last-event 2", "revoke 1", "approve 1 --revision 2"] {
        team.run(&format!("mappings {step}")).succeeds();
    }
    assert_has(
        &team.run("mappings show 1").succeeds(),
        &["revision 3 is approved", "waived the mapping", "revoked the waiver in revision 2"],
    );
}
