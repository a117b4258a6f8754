//! `compound eval` and `compound tune`, on the project's own cases.

use std::fs;

use serde_json::json;

use super::avro;
use crate::support::{Run, compound, root};

/// The numbers on the line that starts with `label`.
fn figures(printed: &str, label: &str) -> Vec<f64> {
    let line = printed.lines().find_map(|line| line.strip_prefix(label)).unwrap();
    line.split([' ', ',']).filter_map(|word| word.parse().ok()).collect()
}

#[test]
fn eval_counts_right_wrong_and_missed_fields() {
    let side = |fields| json!({"schemaType": "AVRO", "schema": serde_json::from_str::<serde_json::Value>(&avro(fields).text).unwrap()});
    let row = |to, from| json!({"to": to, "from": [from], "commands": ["COPY"]});
    let case = json!({
        "id": "pair",
        "match": true,
        "source": side(json!({"width": "int", "colour": "string", "sold": "boolean"})),
        "target": side(json!({"width": "int", "colour": "string", "x": "bytes"})),
        "fields": [row("width", "width"), row("colour", "colour"), row("x", "sold")],
        "records": [{"in": {"width": 1, "colour": "red", "sold": true}, "out": {"width": 1, "colour": "rot", "x": "AQ=="}}],
    });
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("pair.json"), case.to_string()).unwrap();
    let printed = compound().arg("eval").arg(folder.path()).args(["--runs", "2"]).succeeds();
    assert_eq!(figures(&printed, "pair"), [0.5, 0.333, 0.4], "{printed}");

    fs::write(folder.path().join("broken.json"), "{\"id\": 1}").unwrap();
    let refused = compound().arg("eval").arg(folder.path()).exits_with(2).stderr;
    assert!(refused.contains("broken.json") && refused.contains("line 1"), "{refused}");
}

#[test]
fn tuned_weights_map_cases_that_they_never_saw() {
    let folder = tempfile::tempdir().unwrap();
    let (cases, weights) = (folder.path().join("cases"), folder.path().join("weights.json"));
    fs::create_dir(&cases).unwrap();
    for entry in fs::read_dir(root().join("cases/tuning")).unwrap().map(Result::unwrap) {
        if entry.file_name().to_string_lossy().starts_with(['g', 'p']) {
            fs::copy(entry.path(), cases.join(entry.file_name())).unwrap();
        }
    }
    let printed = compound()
        .arg("tune")
        .arg(&cases)
        .args(["--folds", "2", "--output"])
        .arg(&weights)
        .succeeds();
    assert!(figures(&printed, "cross-validated:")[2] > 0.75, "{printed}");

    let f1 = || {
        figures(
            &compound().arg("eval").arg(&cases).arg("--weights").arg(&weights).succeeds(),
            "overall",
        )[2]
    };
    assert!(f1() > 0.8);
    let mut fitted: serde_json::Value =
        serde_json::from_slice(&fs::read(&weights).unwrap()).unwrap();
    fitted["second"]["bias"] = (-99).into();
    fs::write(&weights, fitted.to_string()).unwrap();
    assert!(f1() < 0.3);
}
