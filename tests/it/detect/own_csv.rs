//! The CSV that we write reads back whole, and no cell of it runs in a spreadsheet.

use serde_json::{Value, json};

use super::{COPY, assert_has, json_lines, with_avro};
use crate::support::Run;

const TEXTS: [&str; 24] = [
    "",
    " ",
    "a",
    "b",
    "Total",
    "sum",
    "# note",
    "NA",
    "1",
    "-5",
    "x;y",
    "x\ty",
    "x,y",
    "\"",
    "\\\"",
    "\\",
    "'q'",
    "a,b\n",
    "\r",
    "=1+1",
    "'=1+1",
    "@SUM(A1)",
    "-cmd|' /C x'!A0",
    "sep=;",
];

#[test]
fn random_tables_read_back_whole() {
    let folder = with_avro(json!({"a": ["null", "string"], "b": ["null", "string"]}));
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..60 {
        let rows = random.usize(1..6);
        let mut cell = || Value::from(TEXTS.get(random.usize(..TEXTS.len() + 4)).copied());
        let records = Vec::from_iter((0..rows).map(|_| json!({"a": cell(), "b": cell()})));
        folder.write("in.jsonl", json_lines(&records));
        folder.run(&format!("{COPY} in.jsonl --out t.csv"));
        assert_eq!(folder.records(&format!("{COPY} t.csv")), records);
    }
}

#[test]
fn a_record_that_looks_like_a_header_or_a_total_is_kept() {
    let folder = with_avro(json!({"a": "string", "b": "string"}));
    let rows = [["x", "1"], ["a", "b"], ["y", "2"], ["Total", "3"]];
    let records = rows.map(|[a, b]| json!({"a": a, "b": b}));
    folder.write("in.jsonl", json_lines(&records));
    folder.run(&format!("{COPY} in.jsonl --out t.csv"));
    for command in [COPY, "clean"] {
        assert_eq!(folder.records(&format!("{command} t.csv")), records);
    }
}

#[test]
fn a_formula_is_written_behind_an_apostrophe_unless_it_is_kept() {
    let folder = with_avro(json!({"a": "string", "n": "long"}));
    let texts = ["=1+1", "+SUM(1,2)", "@A(1)", "-5", "+49 30 1", "@ann", "'=x"];
    folder.write("in.jsonl", json_lines(&texts.map(|it| json!({"a": it, "n": -1}))));
    let cells = |text: &str| {
        let rows = csv::Reader::from_reader(text.as_bytes()).into_records();
        Vec::from_iter(rows.map(|row| row.unwrap()[0].to_owned()))
    };
    for command in [COPY, "clean"] {
        let printed = folder.command(&format!("{command} in.jsonl --to csv")).exits_with(0);
        assert_eq!(
            cells(&printed.stdout),
            ["'=1+1", "'+SUM(1,2)", "'@A(1)", "-5", "+49 30 1", "@ann", "''=x"]
        );
        assert_has(&printed.stderr, "behind an apostrophe, 4 in all");
        assert_eq!(
            cells(&folder.run(&format!("{command} in.jsonl --to csv --keep-formulas"))),
            texts
        );
    }
}

#[test]
fn a_number_that_is_not_finite_reads_back() {
    let folder = with_avro(json!({"n": "long", "x": ["null", "double"]}));
    let records = [json!("NaN"), json!("-Infinity"), Value::Null].map(|x| json!({"n": 1, "x": x}));
    folder.write("in.jsonl", json_lines(&records));
    folder.run(&format!("{COPY} in.jsonl --out t.csv"));
    assert_eq!(folder.records(&format!("{COPY} t.csv")), records);
}

#[test]
fn odd_names_read_back() {
    let folder = with_avro(json!({}));
    let copy = COPY.replace("avsc", "json");
    for names in [&["#", "a;b"][..], &["#", "a;b", "=c"], &["2020"], &["1.5", "true"]] {
        let each = |value: Value| Value::from_iter(names.iter().map(|&it| (it, value.clone())));
        let schema =
            json!({"type": "object", "properties": each(json!({"type": ["integer", "null"]}))});
        folder.write("s.json", schema.to_string());
        for (command, value) in [(&*copy, Value::Null), ("clean", json!(1))] {
            let records = [each(value)];
            folder.write("in.jsonl", json_lines(&records));
            folder.run(&format!("{copy} in.jsonl --out t.csv"));
            assert_eq!(folder.records(&format!("{command} t.csv")), records);
        }
    }
}

#[test]
fn no_two_columns_get_one_name() {
    let folder = super::Folder::with("t.jsonl", r#"{"a": {"b": 3}, "a.b": 4}"#);
    assert_has(&folder.refusal("clean t.jsonl --to csv"), r#"two columns would be named "a.b""#);
}
