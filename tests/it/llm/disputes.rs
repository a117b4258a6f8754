//! The fields that change and are in no doubt, which the model is shown and may dispute.

use serde_json::{Value, json};

use super::mock::Mock;
use super::{Project, assert_has, fields, record, row};

fn project() -> Project {
    let with = |name: &str| record(&[json!({"name": name, "type": "double"})]);
    Project::of(&with("temp_f"), &with("temp_c"))
}

/// The mapper's own report, and the one with a model that always says `answer`.
fn reports(answer: Value) -> (Value, Value, Mock) {
    let (project, mock) = (project(), Mock::answering(move |_| answer.clone()));
    let built_in = project.map(&mock, &["--same-subject"]);
    assert_eq!(row(&built_in, "temp_c")["review"], false);
    (built_in, project.map(&mock, &["--same-subject", "--llm"]), mock)
}

#[test]
fn a_changed_field_is_shown_with_its_commands_and_silence_leaves_it_alone() {
    for answer in [fields(&[]), fields(&[("temp_c", &[])])] {
        let (built_in, report, mock) = reports(answer);
        assert_eq!(mock.steps(), ["values"]);
        let shown = json!([{"to": "temp_c", "stl": row(&built_in, "temp_c")["stl"]}]);
        assert_eq!(mock.calls()[0].data()["check"], shown);
        assert_eq!(report, built_in);
    }
}

#[test]
fn a_disagreement_is_flagged_and_the_mappers_commands_stay_on_offer() {
    let (built_in, report, _) = reports(fields(&[("temp_c", &["RENAME temp_f TO temp_c"])]));
    let field = row(&report, "temp_c");
    assert_eq!(field["stl"], json!(["RENAME temp_f TO temp_c"]));
    assert_eq!(field["review"], true);
    assert_eq!(field["alternatives"][0]["stl"], row(&built_in, "temp_c")["stl"]);
    assert_has(&report["stl"], "-- review: the LLM disagrees with `RENAME temp_f TO temp_c; SHIFT");
    assert!(!report["commands"].to_string().contains("SHIFT"));
}

#[test]
fn a_disagreement_with_no_valid_commands_is_flagged_too() {
    for stl in ["RENAME room TO temp_c", "it is in kelvin"] {
        let (built_in, report, _) = reports(fields(&[("temp_c", &[stl])]));
        assert_eq!(report["commands"], built_in["commands"]);
        assert_eq!(row(&report, "temp_c")["review"], true);
        assert_has(&row(&report, "temp_c")["evidence"], "small: kx is in kelvin");
    }
}

#[test]
fn an_answer_about_a_type_holds_for_each_of_its_uses() {
    let event = |column: &str| {
        let row = record(&[json!({"name": column, "type": "double"})]);
        let rows =
            [json!({"name": "before", "type": row}), json!({"name": "after", "type": "Reading"})];
        json!({"type": "record", "name": "Change", "fields": rows})
    };
    let stl = ["RENAME before.kx TO before.temp_c", "SHIFT before.temp_c BY -273.15"];
    let mock = Mock::answering(move |_| fields(&[("before.temp_c", &stl)]));
    let report =
        Project::of(&event("kx"), &event("temp_c")).map(&mock, &["--same-subject", "--llm"]);
    let follower = row(&report, "after.temp_c");
    assert_eq!(follower["stl"], json!(stl.map(|line| line.replace("before", "after"))));
    assert_eq!([&row(&report, "before.temp_c")["review"], &follower["review"]], [true, false]);
}
