use std::io::Write;
use std::process::Stdio;

use serde_json::{Value, json};

use super::{Folder, assert_has, field, outline, table};

#[test]
fn the_last_row_counts_unless_a_limit_is_given() {
    let rows = table("bin,weight", 30_000, |row| format!("{row},{row}"));
    let folder = Folder::with("t.csv", rows + "7B,0.5\n");
    let profile = folder.json("infer t.csv");
    assert_eq!(outline(&profile), "bin:string weight:number");
    assert_eq!(profile["rows"], 30_001);
    assert_has(
        profile["warnings"][0].as_str().unwrap(),
        r#"bin is text because "7B" (line 30002)"#,
    );

    let profile = folder.json("infer t.csv --limit 100");
    assert_eq!(outline(&profile), "bin:integer weight:integer");
    assert_eq!(field(&profile, "bin")["max"], 99);
    assert_eq!(folder.records("clean t.csv --limit 3").len(), 3);
}

#[test]
fn a_limit_ends_the_reading_of_an_endless_pipe() {
    let folder = Folder::with("unused", "");
    let mut command = folder.command("infer - --limit 5");
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let (mut pipe, lines) = (child.stdin.take().unwrap(), "{\"a\": 1}\n".repeat(1000));
    while pipe.write_all(lines.as_bytes()).is_ok() {}
    let profile: Value = serde_json::from_slice(&child.wait_with_output().unwrap().stdout).unwrap();
    assert_eq!(field(&profile, "a")["count"], 5);
}

#[test]
fn columns_and_nulls_are_chosen() {
    let folder = Folder::with("t.csv", "id,depth,note\n1,not found,N/A\n2,40,deep\n");
    assert_eq!(outline(&folder.json("infer t.csv --columns note,id")), "id:integer note:string");
    let mut command = folder.command("clean t.csv");
    let cleaned = crate::support::Run::succeeds(command.args(["--nulls", "N/A,not found"]));
    assert_eq!(cleaned.lines().next().unwrap(), r#"{"id":1,"depth":null,"note":null}"#);
    assert_eq!(
        folder.refusal("infer t.csv --columns dept"),
        r#"error: t.csv: --columns: there is no column "dept""#
    );
}

#[test]
fn formats_enums_and_keys_are_found() {
    let folder = Folder::with(
        "t.csv",
        table("id,mail,page,size,name", 30, |row| {
            let (size, name) = (["S", "M", "L"][row % 3], row.min(28));
            format!(
                "123e4567-e89b-12d3-a456-4266141740{row:02},u{}@example.org,https://example.org/{row},{size},n{name}",
                row % 7
            )
        }),
    );
    let profile = folder.json("infer t.csv");
    let all = |key: &str| {
        Value::from_iter(profile["fields"].as_array().unwrap().iter().map(|it| it[key].clone()))
    };
    assert_eq!(all("format"), json!(["uuid", "email", "uri", null, null]));
    assert_eq!(all("enum"), json!([null, null, null, ["L", "M", "S"], null]));
    assert_eq!(all("candidate_key"), json!([true, null, true, null, null]));
    for option in ["--no-enums", "--limit 25"] {
        assert_eq!(
            field(&folder.json(&format!("infer t.csv {option}")), "size")["enum"],
            Value::Null
        );
    }
}

#[test]
fn json_numbers_keep_their_digits() {
    let lines = "{\"id\":123456789012345678901234567890,\"rate\":0.12345678901234567890123}\n";
    let folder = Folder::with("t.jsonl", lines);
    assert_eq!(folder.run("clean t.jsonl"), lines);
    folder.save("clean t.jsonl --to avro", "t.avro");
    assert_eq!(folder.run("clean t.avro"), lines);
}

#[test]
fn a_column_is_given_its_type() {
    let folder =
        Folder::with("t.csv", "zip,owed,starts,ok,n\n10115,2-,9:30,1,007\n20095,3,8:05,0,8\n");
    let types = ["zip=string", "owed=integer", "starts=time", "ok=boolean", "n=number"];
    assert_eq!(
        folder.records(&format!("clean t.csv --column-type {}", types.join(" --column-type ")))[0],
        json!({"zip": "10115", "owed": -2, "starts": "09:30:00", "ok": true, "n": 7.0})
    );
    let refusal = |option: &str| folder.refusal(&format!("infer t.csv --column-type {option}"));
    assert_has(&refusal("starts=integer"), r#"line 2: "9:30" in starts is no integer"#);
    assert_has(&refusal("zap=string"), r#"there is no column "zap""#);
}

#[test]
fn a_table_with_no_header_is_given_its_names() {
    let folder = Folder::with("t.csv", "Ann,Oslo\nBob,Rome\n");
    assert_eq!(
        folder.run("clean t.csv --column-names name,city --to csv"),
        "name,city\nAnn,Oslo\nBob,Rome\n"
    );
    assert_has(&folder.refusal("clean t.csv --column-names name"), "the table has 2 columns");
}

#[test]
fn the_records_within_a_document_are_named_by_their_path() {
    let page = |n: u8| {
        let data = json!({"skipped": [{"n": 0}], "results": [{"n": n}, {"n": n + 1}], "next": "]"});
        format!("{:#}\n", json!({"count": 2, "data": data}))
    };
    let folder = super::with_avro(json!({"n": "long"}));
    folder.write("t.json", page(1) + &page(3));
    for command in ["clean", super::COPY] {
        let records = folder.records(&format!("{command} t.json --records-at data.results"));
        assert_eq!(records, [1, 2, 3, 4].map(|n| json!({"n": n})));
    }
    assert_has(
        &folder.refusal("clean t.json --records-at data.next"),
        r#"no array at "data.next""#,
    );
    folder.write("t.json", r#"{"results": [{"n": 1}, {"n": 2}]}"#);
    assert_has(&folder.warnings("infer t.json"), r#"--records-at "results""#);
}
