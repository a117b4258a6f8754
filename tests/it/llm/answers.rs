//! The default mode: what is asked, and what becomes of good and bad answers.

use serde_json::{Value, json};

use super::mock::Mock;
use super::{BINDING, CONVERSION, Project, assert_has, fields, good_answer, record, row, source};

/// Gives `values` at the third step, and is right before it.
fn converting(values: impl Fn(usize) -> Value + Send + Sync + 'static) -> Mock {
    Mock::answering(move |call| match call.step() {
        "values" => values(call.turns().len()),
        step => good_answer(step),
    })
}

#[test]
fn only_doubtful_fields_are_asked_about_and_the_answer_is_flagged() {
    let (project, mock) = (Project::new(), Mock::good());
    let report = project.map(&mock, &["--llm"]);
    assert_eq!(mock.steps(), ["MATCH", "fields", "values"]);
    assert_eq!(mock.calls()[1].asked(), ["temp_c"]);
    assert_eq!(mock.calls()[2].data()["decide"][0]["so_far"]["stl"], json!(BINDING));

    assert_eq!(report["verdict"], "complete");
    let decided = row(&report, "temp_c");
    assert_eq!((&decided["from"], &decided["review"]), (&json!(["kx"]), &json!(true)));
    assert_has(&decided["evidence"], "small: kx is in kelvin");
    assert_eq!(row(&report, "room"), row(&project.map(&mock, &[]), "room"));

    std::fs::write(project.0.path().join("m.stl"), report["stl"].as_str().unwrap()).unwrap();
    project.write(
        "in.json",
        &json!({"sensor_serial": "a", "room": "b", "firmware": "c", "kx": 273.15, "qz": 1}),
    );
    let arguments = [
        "transform",
        "--source",
        "source.avsc",
        "--target",
        "target.avsc",
        "--mapping",
        "m.stl",
        "in.json",
    ];
    let converted: Value = serde_json::from_slice(&project.run(None, &arguments).stdout).unwrap();
    assert_eq!(converted["temp_c"], 0.0);
}

#[test]
fn nothing_is_asked_without_a_change_or_without_the_flag() {
    let mock = Mock::good();
    assert_eq!(Project::of(&source(), &source()).map(&mock, &["--llm"])["warnings"], json!([]));
    Project::new().map(&mock, &[]);
    assert!(mock.calls().is_empty());
}

#[test]
fn the_checkers_errors_go_back() {
    let mock = converting(|turn| match turn {
        1 => fields(&[("temp_c", &["RENAME kx TO temp_c", "CAST temp_c TO string"])]),
        2 => fields(&[("temp_c", &["RENAME kxx TO temp_c"])]),
        _ => good_answer("values"),
    });
    assert_eq!(row(&Project::new().map(&mock, &["--llm"]), "temp_c")["stl"], json!(CONVERSION));
    let last = mock.calls().pop().unwrap();
    assert_has(last.turns()[1], "string");
    assert_has(last.turns()[2], "kxx");
    let roles =
        last.body["messages"].as_array().unwrap().iter().map(|it| it["role"].as_str().unwrap());
    assert_eq!(Vec::from_iter(roles), ["system", "user", "assistant", "user", "assistant", "user"]);
}

#[test]
fn a_wrong_answer_goes_back_twice_and_no_more() {
    let cases = [
        (json!("Sure! Here is the mapping."), "not the JSON that was asked for"),
        (fields(&[]), "it has no answer"),
        (fields(&[("temp_c", BINDING), ("temp_c", BINDING)]), "more than once"),
        (fields(&[("temp_c", &["temp_c = kx - 273.15"])]), "temp_c: line 1"),
        (fields(&[("temp_c", &["RENAME room TO temp_c"])]), "string"),
        (fields(&[("temp_c", &["SHIFT temp_c BY 1"])]), "temp_c"),
        (fields(&[("temp_c", &["APPLY units@1.to_celsius(kx) TO temp_c"])]), "units"),
    ];
    for (answer, reason) in cases {
        let mock = converting(move |_| answer.clone());
        assert_has(Project::new().failure(&mock, &[]), reason);
        assert_eq!(mock.steps(), ["MATCH", "fields", "values", "values", "values"]);
    }
}

#[test]
fn one_field_that_stays_wrong_does_not_cost_the_others() {
    let target = record(&[
        json!({"name": "temp_c", "type": "double"}),
        json!({"name": "owner", "type": "long"}),
    ]);
    let mock = Mock::answering(|call| match call.step() {
        "MATCH" => good_answer("MATCH"),
        _ => fields(&[("temp_c", CONVERSION), ("owner", &["RENAME room TO owner"])]),
    });
    let project = Project::of(&source(), &target);
    let report = project.map(&mock, &["--llm"]);
    assert_eq!(row(&report, "temp_c")["stl"], json!(CONVERSION));
    assert_eq!(row(&report, "owner")["stl"], row(&project.map(&mock, &[]), "owner")["stl"]);
    assert_has(&report["warnings"], "no valid answer for `owner`");
}

#[test]
fn agreeing_with_the_mapper_does_not_lift_a_flag() {
    let mock = Mock::answering(|call| match call.step() {
        "MATCH" => good_answer("MATCH"),
        _ => fields(&[("temp_c", &[])]),
    });
    let project = Project::new();
    let report = project.map(&mock, &["--llm"]);
    assert_eq!(report["stl"], project.map(&mock, &[])["stl"]);
    assert_eq!(row(&report, "temp_c")["review"], true);
    assert_has(&row(&report, "temp_c")["evidence"], "small");
}

#[test]
fn an_assumption_becomes_a_doubt() {
    let row_of =
        json!({"to": "temp_c", "reason": "", "assumption": "kx is in\nkelvin", "stl": CONVERSION});
    let mock = converting(move |_| json!({"fields": [row_of]}));
    let report = Project::new().map(&mock, &["--llm"]);
    let doubt = "the LLM assumes: kx is in kelvin";
    assert_eq!(row(&report, "temp_c")["doubts"], json!(["an LLM decided this", doubt]));
    assert_has(report["stl"].as_str().unwrap(), &format!("-- review: {doubt}\nRENAME kx TO"));
}

#[test]
fn the_program_adds_what_an_answer_leaves_unread_or_null() {
    let probe = json!({"type": "record", "name": "Probe", "fields": [
        {"name": "kx", "type": ["null", "double"]}, {"name": "qz", "type": "string"}]});
    let project = Project::of(&record(&[json!({"name": "p", "type": probe})]), &super::target());
    let mock = Mock::answering(|call| match call.step() {
        "MATCH" => good_answer("MATCH"),
        _ => fields(&[("temp_c", &["RENAME p.kx TO temp_c"])]),
    });
    let report = project.map(&mock, &["--llm"]);
    let ending = "RENAME p.kx TO temp_c\nAPPLY required TO temp_c\nDELETE p.qz\n";
    assert!(report["stl"].as_str().unwrap().ends_with(ending), "{report}");
}

#[test]
fn both_steps_list_the_functions_and_protobufs_fields_are_not_required() {
    let (project, mock) = (Project::new(), Mock::good());
    let target =
        "syntax = 'proto3'; message Reading { double temp_c = 1; optional string room = 2; }";
    std::fs::write(project.0.path().join("target.proto"), target).unwrap();
    project.run(Some(&mock), &["map", "source.avsc", "target.proto", "--same-subject", "--llm"]);
    assert_eq!(mock.steps(), ["fields", "values"]);
    for call in mock.calls() {
        assert_has(call.system(), "integer_hex(integer, integer)");
        let presence = |side: &str, at: usize| call.data()[side]["fields"][at]["presence"].clone();
        let shown = [presence("source", 0), presence("target", 0), presence("target", 1)];
        assert_eq!(shown, ["required", "implicit", "optional"]);
    }
}

#[test]
fn different_entities_stop_at_the_first_step() {
    let mock = Mock::answering(|_| json!({"reason": "it's a\nprobe", "same_entity": false}));
    let report = Project::new().map(&mock, &["--llm"]);
    assert_eq!(mock.steps(), ["MATCH"]);
    assert_eq!((&report["verdict"], &report["fields"]), (&json!("mismatch"), &json!([])));
    assert_has(&report["stl"], "MATCH NONE 'small: it''s a probe'");
}

#[test]
fn a_mismatch_that_the_model_overturns_is_flagged_throughout() {
    let schema = |name, field| json!({"type": "record", "name": name, "fields": [{"name": field, "type": "double"}]});
    let (project, mock) =
        (Project::of(&schema("Zorb", "kx"), &schema("Climate", "temp_c")), Mock::good());
    assert_eq!(project.map(&mock, &[])["verdict"], "mismatch");
    let report = project.map(&mock, &["--llm"]);
    assert_eq!(
        (&report["verdict"], &row(&report, "temp_c")["review"]),
        (&json!("complete"), &json!(true))
    );
    assert_has(&report["warnings"], "different things");
}

#[test]
fn nothing_is_asked_twice() {
    let mock = converting(|turn| if turn == 1 { json!("oops") } else { good_answer("values") });
    let project = Project::new();
    let first = project.map(&mock, &["--llm"]);
    assert_eq!(project.map(&mock, &["--llm"]), first);
    assert_eq!(mock.calls().len(), 4);

    project.map(&mock, &["--llm", "--llm-model", "large"]);
    assert_eq!(mock.calls().len(), 8);

    for entry in std::fs::read_dir(project.0.path().join("cache/v1")).unwrap() {
        std::fs::write(entry.unwrap().path(), "damaged").unwrap();
    }
    assert_eq!(project.map(&mock, &["--llm"]), first);
    assert_eq!(mock.calls().len(), 12);
}

#[test]
fn a_failure_is_not_remembered() {
    let mock =
        Mock::answering(
            |call| if call.number < 3 { json!("oops") } else { good_answer(call.step()) },
        );
    let project = Project::new();
    project.failure(&mock, &[]);
    assert_eq!(row(&project.map(&mock, &["--llm"]), "temp_c")["stl"], json!(CONVERSION));
}
