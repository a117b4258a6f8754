use serde_json::{Value, json};

use super::{DataFile, assert_has, outline, table};

fn column(cells: &[&str]) -> DataFile {
    DataFile::new("t.csv", table("n,x", cells.len(), |row| format!("{row},\"{}\"", cells[row])))
}

fn json_outline(lines: &str) -> String {
    outline(&DataFile::new("t.jsonl", lines).profile())
}

#[test]
fn a_column_has_the_narrowest_type_that_loses_nothing() {
    for (cells, kind, cleaned) in [
        (&["1", "-20"][..], "integer", "1 -20"),
        (&["1", "2.5", "1e3"], "number", "1.0 2.5 1000.0"),
        (
            &["9223372036854775807", "-9223372036854775808"],
            "integer",
            "9223372036854775807 -9223372036854775808",
        ),
        (&["1", "123456789012345678901234567890"], "integer", "1 123456789012345678901234567890"),
        (&["0.12345678901234567890123"], "number", "0.12345678901234567890123"),
        (
            &["1234567890123456789012345678901234567890"],
            "string",
            r#""1234567890123456789012345678901234567890""#,
        ),
        (&["9007199254740993", "1e3"], "string", r#""9007199254740993" "1e3""#),
        (&["10115", "01067"], "string", r#""10115" "01067""#),
        (&["+4930123456", "+4940654321"], "string", r#""+4930123456" "+4940654321""#),
        (&["1.2.10", "1.3.11"], "string", r#""1.2.10" "1.3.11""#),
        (&["TRUE", "false"], "boolean", "true false"),
        (&["yes", "No"], "boolean", "true false"),
        (&["NO", "NA"], "string", r#""NO" "NA""#),
        (&["7", "NA", "#N/A", ""], "integer?", "7 null null null"),
        (&["2024-02-29", "31 Jan 2024"], "date", r#""2024-02-29" "2024-01-31""#),
        (&["2024-02-29", "2023-02-29"], "string", r#""2024-02-29" "2023-02-29""#),
        (&["08:30:15", "2:05 PM"], "time", r#""08:30:15" "14:05:00""#),
        (
            &["2024-03-01 08:30:00", "2024-03-02"],
            "timestamp",
            r#""2024-03-01T08:30:00" "2024-03-02T00:00:00""#,
        ),
        (&["2024-03-01T08:30:00.123456789Z"], "timestamp", r#""2024-03-01T08:30:00.123456789Z""#),
        (&["", ""], "string", r#""" """#),
    ] {
        let file = column(cells);
        assert_eq!(outline(&file.profile()), format!("n:integer x:{kind}"), "{cells:?}");
        let lines = file.cleaned();
        let values = lines.lines().map(|line| &line[r#"{"n":0,"x":"#.len()..line.len() - 1]);
        assert_eq!(Vec::from_iter(values).join(" "), cleaned);
    }
}

#[test]
fn text_with_another_ordinary_reading_stays_text() {
    for cells in [
        ["192.168.100.200", "10.100.200.250"],
        ["192.168.100.200", "0"],
        ["1-", "2"],
        ["(1)", "(2)"],
        ["2E5", "12"],
        ["1,2", "3,1"],
        ["+44", "+49"],
        ["555.123.456", "555.987.654"],
        ["3:16", "2:10"],
        ["2024.1.5", "2024.2.1"],
    ] {
        let file = column(&cells);
        assert_eq!(Vec::from_iter(file.records().iter().map(|it| it["x"].clone())), cells);
        assert_has(&file.warnings(), "--column-type");
    }
    assert_eq!(column(&["1-", "2.5"]).records()[0]["x"], -1.0);
    assert_eq!(column(&["1,2", "12,5"]).records()[0]["x"], 1.2);
}

#[test]
fn a_column_is_typed_by_its_own_values() {
    let file = DataFile::new("t.csv", "kg,boxes\n6.240,\"12,5\"\n12.500,3\n");
    assert_eq!(file.records()[0], json!({"kg": 6.24, "boxes": 12.5}));
}

#[test]
fn a_json_number_that_becomes_text_keeps_its_digits() {
    let digits = "1234567890".repeat(4);
    let file = DataFile::new(
        "t.jsonl",
        format!("{{\"a\": {digits}, \"b\": 0.{digits}1}}\n{{\"a\": 1, \"b\": \"x\"}}"),
    );
    assert_eq!(file.records()[0], json!({"a": digits, "b": format!("0.{digits}1")}));
    let versions = DataFile::new("t.jsonl", r#"{"v": 1.10} {"v": "x"}"#);
    assert_eq!(versions.records()[0], json!({"v": "1.10"}));
}

#[test]
fn nested_and_sparse_records_have_a_row_for_each_place() {
    let lines = r#"{"id": 1, "at": {"lat": 1}, "items": [{"sku": "a", "on": "2024-01-31"}], "zip": "12"}
{"id": 2, "at": {"lat": 1.5, "floor": 3}, "items": [{"sku": "b"}], "grid": [[1], []], "zip": "34"}
{"id": 3, "at": null, "items": [], "zip": "56"}"#;
    assert_eq!(
        json_outline(lines),
        "id:integer at:record? at.lat:number? at.floor:integer? items:array items[]:record \
         items[].sku:string items[].on:date? zip:string grid:array? grid[]:array grid[][]:integer"
    );
}

#[test]
fn keys_that_are_data_make_a_map() {
    let by_day = r#"{"sales": {"2024-01-01": 3, "2024-01-02": 4.5}}"#;
    assert_eq!(json_outline(by_day), "sales:map sales{}:number");
    let endless: String =
        (0..3000).map(|row| format!("{{\"by\": {{\"user{row}\": true}}}}\n")).collect();
    assert_eq!(json_outline(&endless), "by:map by{}:boolean");
}

#[test]
fn what_python_writes_for_a_missing_number_is_null() {
    let file =
        DataFile::new("t.jsonl", r#"{"x": [1.5, NaN, -Infinity], "note": "a \"NaN\", NaN"}"#);
    assert_eq!(file.records(), [json!({"x": [1.5, null, null], "note": "a \"NaN\", NaN"})]);
    assert_has(&file.warnings(), "line 1: -Infinity is not JSON; here and later, it becomes null");

    let file = DataFile::new("t.json", r#"[{"name": "NaN"}, {"name": NaN}]"#);
    assert_eq!(file.records(), [json!({"name": "NaN"}), json!({"name": null})]);
}

#[test]
fn json_of_several_types_becomes_text() {
    let file = DataFile::new("t.json", r#"[{"v": 1}, {"v": {"a": [2]}}, {"v": "x"}, {"v": null}]"#);
    assert_has(&file.warnings(), "v holds JSON of several types");
    let values = Vec::from_iter(file.records().iter().map(|it| it["v"].clone()));
    assert_eq!(values[0], "1");
    assert_eq!(
        serde_json::from_str::<Value>(values[1].as_str().unwrap()).unwrap(),
        json!({"a": [2]})
    );
    assert_eq!(values[2..], [json!("x"), Value::Null]);
}

#[test]
fn a_surprising_type_comes_with_its_cause() {
    for (cell, cause) in [("$12.50", "has a unit"), ("１２．５", "has digits other than 0 to 9")]
    {
        assert_has(&column(&[cell, "3"]).warnings(), cause);
    }
    let serial = DataFile::new("t.csv", "id,Order Date\n1,45322\n2,45336\n");
    assert_has(&serial.warnings(), "45322 may be a spreadsheet's count of days");
    assert_eq!(column(&["10115", "01067"]).warnings(), "");
}
