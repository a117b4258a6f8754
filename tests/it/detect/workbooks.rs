//! Workbooks, as openpyxl writes and reads them.

use serde_json::json;

use super::{COPY, Folder, assert_has, json_lines, logical, with_avro};

#[test]
fn a_sheet_is_read_as_a_table_in_either_epoch() {
    let folder =
        with_avro(json!({"zip": "string", "kg": ["null", "double"], "day": logical("int", "date"),
        "opens": logical("int", "time-millis"), "paid": "boolean"}));
    folder.python(
        r##"
import datetime as dt, openpyxl
from openpyxl.utils.datetime import MAC_EPOCH, WINDOWS_EPOCH
for name, epoch in {"windows": WINDOWS_EPOCH, "mac": MAC_EPOCH}.items():
    book = openpyxl.Workbook()
    book.epoch = epoch
    for row in (["Parcels"], [], ["zip", "kg", "day", "opens", "paid"],
                ["01067", 6.241, dt.date(2024, 1, 2), dt.time(8, 30), True],
                ["20095", "#N/A", dt.date(1947, 3, 15), dt.time(14, 5, 9), False]):
        book.active.append([None, *row])
    notes = book.create_sheet("Notes")
    notes.append(["note"])
    notes.append(['a, "b"\nc'])
    book.save(f"{name}.xlsx")
"##,
    );
    let records = [
        json!({"zip": "01067", "kg": 6.241, "day": "2024-01-02", "opens": "08:30:00", "paid": true}),
        json!({"zip": "20095", "kg": null, "day": "1947-03-15", "opens": "14:05:09", "paid": false}),
    ];
    for name in ["windows.xlsx", "mac.xlsx"] {
        assert_eq!(folder.records(&format!("clean {name}")), records);
        assert_eq!(folder.records(&format!("{COPY} {name} --times-as-text")), records);
    }
    assert_has(
        &folder.warnings("infer mac.xlsx"),
        r#"only the first of the sheets "Sheet", "Notes""#,
    );
    assert_eq!(folder.records("clean mac.xlsx --sheet Notes"), [json!({"note": "a, \"b\"\nc"})]);
    assert_has(&folder.refusal("clean mac.xlsx --sheet Other"), "there is no such sheet");
}

#[test]
fn cells_are_typed_unless_a_spreadsheet_would_change_them() {
    let folder =
        with_avro(json!({"text": "string", "id": "long", "x": ["null", "double"], "ok": "boolean",
        "day": logical("int", "date"), "at": logical("long", "local-timestamp-micros")}));
    let records = [
        json!({"text": "=1+1", "id": 7, "x": 0.1, "ok": true, "day": "2024-03-01", "at": "2024-03-01T14:30:00.5"}),
        json!({"text": "007", "id": i64::MAX, "x": null, "ok": false, "day": "1899-01-01", "at": "2024-03-01T00:00:00.000001"}),
    ];
    folder.write("in.jsonl", json_lines(&records));
    folder.run(&format!("{COPY} in.jsonl --out t.xlsx"));
    let cells = folder.python(
        "import openpyxl
for row in openpyxl.load_workbook('t.xlsx').active.iter_rows(min_row=2):
    print(*(f'{cell.data_type}:{cell.value}' for cell in row), sep='|')",
    );
    assert_eq!(
        cells,
        "s:=1+1|n:7|n:0.1|b:True|d:2024-03-01 00:00:00|d:2024-03-01 14:30:00.500000
s:007|s:9223372036854775807|n:None|b:False|s:1899-01-01|s:2024-03-01T00:00:00.000001"
    );
    assert_eq!(folder.records(&format!("{COPY} t.xlsx --times-as-text")), records);
    folder.run("clean t.xlsx --out again.xlsx");
    assert_eq!(folder.records("clean again.xlsx"), records);
}

/// Saves t.xlsx with these rows, which are in Python.
fn save(folder: &Folder, rows: &str) {
    folder.python(&format!(
        "import openpyxl
book = openpyxl.Workbook()
for row in {rows}: book.active.append(row)
book.save('t.xlsx')"
    ));
}

#[test]
fn a_number_cell_is_read_already_and_proves_nothing_about_text() {
    let folder = with_avro(json!({"n": "double", "kg": "double"}));
    for (text, number) in [("1.500", 1500.0), ("2,5", 2.5)] {
        save(&folder, &format!("[['n', 'kg'], ['{text}', 6.241], [1.125, 1.5]]"));
        let records = folder.records("clean t.xlsx");
        assert_eq!(records, [json!({"n": text, "kg": 6.241}), json!({"n": "1.125", "kg": 1.5})]);
        for command in ["clean --column-type n=number", COPY] {
            assert_has(&folder.refusal(&format!("{command} t.xlsx")), "pass --decimal-mark");
            let records = folder.records(&format!("{command} t.xlsx --decimal-mark ,"));
            assert_eq!(
                [&records[0]["n"], &records[0]["kg"], &records[1]["n"]],
                [number, 6.241, 1.125]
            );
        }
    }
}

#[test]
fn a_text_cell_is_text_and_never_a_comment() {
    let folder = Folder::with("unused", "");
    save(&folder, "[['# Ref', 'version'], ['123', '1.10'], ['456', '1.1']]");
    assert_eq!(
        folder.records("clean t.xlsx"),
        [json!({"# Ref": "123", "version": "1.10"}), json!({"# Ref": "456", "version": "1.1"})]
    );
}

#[test]
fn a_number_cell_is_no_count_of_days() {
    let folder = with_avro(json!({"day": logical("int", "date")}));
    save(&folder, "[['day'], [45322]]");
    assert_has(&folder.refusal(&format!("{COPY} t.xlsx")), "is a number, and not a date");
}

#[test]
fn a_formula_with_no_result_is_reported() {
    let folder = Folder::with("unused", "");
    save(&folder, "[['a', 'b'], [1, '=A2+1']]");
    assert_has(&folder.warnings("clean t.xlsx"), "line 2: a formula has no saved result");
}

#[test]
fn text_that_json_schema_lets_through_as_a_date_stays_text() {
    let schema =
        json!({"type": "object", "properties": {"day": {"type": "string", "format": "date"}}});
    let folder = Folder::with("s.json", schema.to_string());
    folder.write("copy.stl", "COPY $");
    let records = ["2024", "2024-01-31T23:30:00-05:00", "2024-01-31"].map(|it| json!({"day": it}));
    folder.write("in.jsonl", json_lines(&records));
    folder.run(&format!("{} in.jsonl --out t.xlsx", COPY.replace("avsc", "json")));
    let cells = folder.python(
        "import openpyxl
print(*(cell.value for cell in openpyxl.load_workbook('t.xlsx').active['A'][1:]), sep='|')",
    );
    assert_eq!(cells, "2024|2024-01-31T23:30:00-05:00|2024-01-31 00:00:00");
}
