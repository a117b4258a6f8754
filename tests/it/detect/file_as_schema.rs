//! A data file stands for the source or the target.

use serde_json::json;

use super::binary::duckdb;
use super::{Folder, assert_has, table};
use crate::support::Run;

fn with(name: &str, content: impl AsRef<[u8]>) -> Folder {
    let folder = Folder::with(name, content);
    folder.write("m.stl", "COPY k\nCOPY d");
    folder
}

fn transform(source: &str, target: &str, rest: &str) -> String {
    format!("transform --source {source} --target {target} --mapping m.stl {rest}")
}

#[test]
fn another_file_is_read_with_what_the_source_proved() {
    let folder = with("a.csv", "k,d\na,\"1.234,50\"\n");
    folder.write("b.csv", "k,d\na,1.234\n");
    folder.write("b.jsonl", r#"{"k": "a", "d": 1.234}"#);
    assert_eq!(folder.records(&transform("a.csv", "a.csv", "b.csv"))[0]["d"], 1234);
    assert_eq!(folder.records(&transform("a.csv", "a.csv", "b.jsonl"))[0]["d"], 1.234);

    let lines =
        |day| format!("{}\n{}\n", json!({"k": "a", "d": day}), json!({"k": "b", "d": "N/A"}));
    folder.write("a.jsonl", lines("13/01/2024"));
    folder.write("b.jsonl", lines("02/03/2024"));
    assert_eq!(
        folder.records(&transform("a.jsonl", "a.jsonl", "b.jsonl")),
        [json!({"k": "a", "d": "2024-03-02"}), json!({"k": "b", "d": null})]
    );
    folder.write("b.csv", "k,d\na,2024-01-01 10:00:00\n");
    folder.write("b.jsonl", lines("2024-01-01 10:00:00"));
    for later in ["b.csv", "b.jsonl"] {
        folder.command(&transform("a.jsonl", "a.jsonl", later)).exits_with(1);
    }
}

#[test]
fn the_words_of_the_target_are_not_the_only_ones() {
    let folder = with("a.csv", "id,city\n1,York\n");
    folder
        .write("b.csv", table("id,city", 30, |row| format!("{row},{}", ["Rome", "Oslo"][row % 2])));
    folder.save("map a.csv b.csv", "m.stl");
    assert_eq!(
        folder.records(&transform("a.csv", "b.csv", "")),
        [json!({"id": 1, "city": "York"})]
    );
}

#[test]
fn reading_options_are_for_the_source() {
    let folder = with("a.csv", b"title\nk;gr\xf6\xdfe\ncaf\xe9;1,5\n");
    folder.write("b.csv", "k,größe\nx,2.5\n");
    let options = "--encoding latin1 --delimiter ; --skip-lines 1 --decimal-mark ,";
    folder.save(&format!("map a.csv b.csv {options}"), "m.stl");
    assert_eq!(
        folder.records(&transform("a.csv", "b.csv", options)),
        [json!({"k": "café", "größe": 1.5})]
    );
    assert_has(
        &folder.refusal(&transform("a.csv", "a.csv", options)),
        "--encoding is for the source",
    );
}

#[test]
fn no_file_that_is_read_is_written_over() {
    let folder = with("a.csv", "k,d\na,1\n");
    folder.write("b.csv", "k,d\nb,2\n");
    folder.write("d.csv", "kept");
    for (rest, role) in [
        ("--out b.csv", "target"),
        ("--on-error skip --rejects b.csv", "target"),
        ("--on-error skip --rejects c.csv --out c.csv", "file of --rejects"),
        ("--on-error skip --rejects ./d.csv --out d.csv", "file of --out"),
        ("--to csv --out m.stl", "mapping"),
        ("b.csv --out a.csv", "source"),
    ] {
        assert_has(&folder.refusal(&transform("a.csv", "b.csv", rest)), &format!("is the {role}"));
    }
    assert_eq!(std::fs::read(folder.path("d.csv")).unwrap(), b"kept");
}

#[test]
fn decimals_stay_decimals_in_parquet() {
    let folder = with("unused", "");
    let row = "SELECT 18446744073709551615::UBIGINT k, [12345678901234567.891::DECIMAL(20, 3)] d";
    duckdb(&folder, &format!("COPY ({row}) TO 'a.parquet'"));
    folder.run(&transform("a.parquet", "a.parquet", "--out b.parquet"));
    let types = folder.python("import pyarrow.parquet as pq; print(pq.read_schema('b.parquet'))");
    assert_has(&types, "decimal128(20, 3)");
    assert_eq!(folder.run("clean b.parquet"), folder.run("clean a.parquet"));
}

#[test]
fn a_trial_does_not_count_the_reading_of_the_source() {
    let folder = with("a.csv", "k,d\na,13/01/2024\nb,N/A\n");
    let counts = folder.json("trial --source a.csv --target a.csv --mapping m.stl --output json");
    assert_eq!([&counts["converted"], &counts["losses"]], [&json!(2), &json!([])]);
}

#[test]
fn one_object_is_said_to_be_taken_for_a_schema() {
    let folder = with("a.json", r#"{"k": "a", "d": "x"}"#);
    let printed = folder.command(&transform("a.json", "a.json", "")).exits_with(2);
    assert_has(&printed.stderr, "name it .jsonl");
}
