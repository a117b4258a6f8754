//! A source schema says what a cell is, and no cell is bent to fit it.

use serde_json::json;

use super::{COPY, assert_has, logical, with_avro};
use crate::support::Run;

#[test]
fn a_time_that_its_type_would_change_is_a_bad_record() {
    for (ty, fitting, other) in [
        (logical("int", "date"), "2024-01-31 00:00:00", "2024-01-31 10:00:00"),
        (logical("int", "time-millis"), "10:00:00.123", "10:00:00.123456"),
        (
            logical("long", "timestamp-millis"),
            "2024-01-31T10:00:00.123Z",
            "2024-01-31T10:00:00.123456Z",
        ),
        (
            logical("long", "local-timestamp-millis"),
            "2024-01-31T10:00:00",
            "2024-01-31T10:00:00+02:00",
        ),
    ] {
        let folder = with_avro(json!({"d": ty}));
        folder.write("t.csv", format!("d\n{fitting}\n{other}\n"));
        folder.write("t.jsonl", format!("{}\n{}\n", json!({"d": fitting}), json!({"d": other})));
        for name in ["t.csv", "t.jsonl"] {
            let printed = folder.command(&format!("{COPY} {name}")).exits_with(1);
            assert_eq!(printed.stdout.lines().count(), 1, "{other}");
        }
    }
}

#[test]
fn counts_are_read_only_where_no_date_is_written() {
    let folder = with_avro(json!({"d": logical("int", "date")}));
    folder.write("t.csv", "d\n1\n");
    assert_eq!(
        folder.records(&format!("{COPY} t.csv --times-as-text")),
        [json!({"d": "1970-01-02"})]
    );
    for rows in ["45322\n2024-01-31\n".to_owned(), "1\n".repeat(11_000) + "2024-01-31\n"] {
        folder.write("t.csv", format!("d\n{rows}"));
        assert_has(&folder.refusal(&format!("{COPY} t.csv")), " among ");
    }
    folder.write("t.csv", "d\n45322\n45337\n");
    assert_has(&folder.refusal(&format!("{COPY} t.csv")), "--column-type d=integer");
    let counted = folder.records(&format!("{COPY} t.csv --times-as-text --column-type d=integer"));
    assert_eq!(counted[0], json!({"d": "2094-02-01"}));
}

#[test]
fn a_cell_that_need_not_be_a_number_takes_proof() {
    let folder = with_avro(json!({"n": "double"}));
    for (cell, number) in
        [("2-", -2.0), ("(2)", -2.0), ("1,2", 1.2), ("10.100.200.250", 10100200250.0)]
    {
        folder.write("t.csv", format!("n\n\"{cell}\"\n"));
        assert_has(&folder.refusal(&format!("{COPY} t.csv")), "need not be a number");
        assert_eq!(folder.records(&format!("{COPY} t.csv --column-type n=number"))[0]["n"], number);
    }
    folder.write("t.csv", "n\n2-\n1.5\n");
    assert_eq!(folder.records(&format!("{COPY} t.csv"))[0]["n"], -2.0);
}

#[test]
fn a_header_that_the_schema_knows_is_no_comment() {
    let folder = with_avro(json!({}));
    let text = json!({"type": "string"});
    folder.write(
        "s.json",
        json!({"type": "object", "properties": {"# ref": text, "b": text}}).to_string(),
    );
    folder.write("t.csv", "# ref,b\nx,y\n");
    let copy = COPY.replace("avsc", "json");
    assert_eq!(folder.records(&format!("{copy} t.csv")), [json!({"# ref": "x", "b": "y"})]);
}
