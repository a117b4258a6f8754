//! Pull requests that change a mapping file alone, or remove a file.

use serde_json::json;

use super::{DOWN, Team, UP, assert_has, reading};
use crate::gate::each;
use crate::support::Run;

const CHECKS: [&str; 2] = ["check --against-git HEAD", "check"];

/// Has merged and published two changes of unit, so the first mappings lead between old schemas.
fn merged() -> Team {
    let team = Team::online().changing_units();
    team.write("reading.avsc", &reading("temp_f")).write("other.proto", "message M {}");
    team.append("compound.toml", "[[schemas]]\npath = '*.proto'\nsubject = '{stem}'");
    team.write("kept.proto", "message K {}").commit();
    for field in ["temp_c", "temp_k"] {
        team.write("reading.avsc", &reading(field));
        team.run("check --write").exits_with(1);
        team.run("register").succeeds();
        team.commit();
    }
    team
}

#[track_caller]
fn assert_shown(team: &Team, parts: &[&str]) {
    for check in CHECKS {
        for format in ["text", "json", "github", "markdown", "junit"] {
            assert_has(&team.run(check).args(["--output", format]).succeeds(), parts);
        }
    }
}

#[test]
fn an_edited_mapping_is_shown_and_checked_in_full() {
    let team = merged();
    assert_shown(&team, &[]);
    let original = team.read(UP);
    team.write(UP, &original.replace("BY -32", "BY 1000"));
    assert_shown(&team, &[UP, "edited", "- SHIFT temp_c BY -32", "+ SHIFT temp_c BY 1000"]);
    for check in CHECKS {
        assert_has(&team.run(check).succeeds(), &["3 schemas: 1 accepted, 2 unchanged"]);
    }

    let pin = original.lines().next().unwrap();
    for (text, why) in [
        (format!("{original}RENAME nosuch TO nothing\n"), "nosuch"),
        (
            format!(r#"{original}-- @example {{"id": "a", "temp_f": 32}} => {{"temp_c": 1}}"#),
            "the example expects",
        ),
        (original.replace("COPY id", "DELETE id\nMISSING id"), UP),
        (original.replace(pin, &format!("-- @source {}", "a".repeat(64))), "is not known"),
    ] {
        team.write(UP, &text);
        for check in CHECKS {
            assert_has(&team.run(check).exits_with(1).stdout, &[why]);
        }
    }
}

#[test]
fn a_copy_of_a_mapping_and_a_second_waiver_are_refused() {
    let team = merged();
    team.append(UP, "-- @waive unused");
    assert_shown(&team, &["+ -- @waive unused"]);
    let down = team.read(DOWN);
    team.append(DOWN, "-- @waive unused");
    for check in CHECKS {
        assert_has(&team.run(check).exits_with(1).stdout, &["only one may be"]);
    }
    team.write(DOWN, &down).write("reading.avsc.0.down.stl", &down);
    for check in CHECKS {
        assert_has(&team.run(check).exits_with(1).stdout, &["maps the same two schemas"]);
    }
}

#[test]
fn a_deleted_mapping_and_a_removed_schema_are_shown() {
    let team = merged();
    team.git(&format!("rm {UP} other.proto"));
    assert_shown(
        &team,
        &[UP, "- SHIFT temp_c BY -32", "revokes nothing", "other.proto", "removed"],
    );
    for check in CHECKS {
        assert_has(&team.run(check).succeeds(), &["1 accepted, 1 removed, 1 unchanged"]);
        assert_has(&team.run(check).arg("kept.proto").succeeds(), &["1 schema: 1 unchanged"]);
    }
    team.git("switch --create topic");
    team.commit();
    for check in ["check", "check --since HEAD^"] {
        let results = &team.json(check, 0)["results"];
        assert_eq!(each(results, "subject"), json!(["reading-value", "kept", "other"]));
        assert_eq!(each(&results[2]["fileChanges"], "kind"), json!(["removed"]));
    }
    assert_has(&team.run("check --since nowhere").exits_with(2).stderr, &["no such revision"]);
}

#[test]
fn files_that_only_move_are_no_change_and_keep_their_history() {
    let team = merged();
    let moved = |name: &str| format!("topics/{name}");
    for name in team.mapping_files().iter().map(String::as_str).chain(["reading.avsc"]) {
        team.write(&moved(name), &team.read(name)).git(&format!("rm {name}"));
    }
    team.write("compound.toml", &team.read("compound.toml").replace("*.avsc", "topics/*.avsc"));
    for check in CHECKS {
        assert_has(&team.run(check).succeeds(), &["3 schemas: 3 unchanged"]);
    }
    team.commit();
    team.append(&moved(UP), "RENAME nosuch TO nothing");
    assert_has(&team.run(CHECKS[0]).exits_with(1).stdout, &["no field `nosuch`"]);
}

#[test]
fn a_shallow_clone_says_that_it_cannot_check() {
    let team = merged();
    team.git(&format!("clone --depth 1 file://{} clone", team.folder.path().display()));
    team.append(&format!("clone/{UP}"), "APPLY upper TO id");
    let printed = team.run(CHECKS[0]).arg("clone").exits_with(2).stdout;
    assert_has(&printed, &["git fetch --unshallow"]);
    team.run("check clone").succeeds();
}
