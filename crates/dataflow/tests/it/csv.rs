use compound_dataflow::RecordFormat::{Csv, Json};
use compound_dataflow::{Plan, Stream};
use compound_stl::Checked;
use serde_json::json;

use super::files::run;
use super::{avro, check};

fn copy() -> Checked {
    let place = json!({"type": "record", "name": "P", "fields": [{"name": "x", "type": "double"}, {"name": "y", "type": "int"}]});
    let schema = avro(
        json!({"name": "string", "at": ["null", place], "tags": {"type": "array", "items": "string"},
        "ok": ["null", "boolean"]}),
    );
    check(&schema, &schema, "COPY name; COPY at; COPY tags; COPY ok")
}

fn read(csv: &str) -> String {
    let (output, outcome) =
        run(&Stream::new(Plan::compile(&copy(), Csv, Json).unwrap()), csv.as_bytes());
    String::from_utf8(output).unwrap() + &outcome.err().unwrap_or_default()
}

#[test]
fn records_spread_over_columns_and_lists_are_json() {
    let lines = r#"{"name":"a,\"b\"\nc","at":{"x":1.5,"y":-2},"tags":["p","q"],"ok":true}
{"name":"","at":null,"tags":[],"ok":null}
"#;
    let csv = r#"name,at.x,at.y,tags,ok
"a,""b""
c",1.5,-2,"[""p"",""q""]",true
"",,,[],
"#;
    let (written, _) =
        run(&Stream::new(Plan::compile(&copy(), Json, Csv).unwrap()), lines.as_bytes());
    assert_eq!(String::from_utf8(written).unwrap(), csv);
    assert_eq!(read(csv), lines);
}

#[test]
fn columns_are_found_by_name() {
    let expected = "{\"name\":\"5\\\" nail\",\"at\":{\"x\":0.5,\"y\":7},\"tags\":[],\"ok\":null}\n";
    assert_eq!(read("at.y,tags,name,at.x\r\n\r\n007,[],5\" nail, .5"), expected);
}

#[test]
fn errors_name_the_line_where_the_row_starts() {
    let first = "{\"name\":\"a\\nb\",\"at\":null,\"tags\":[],\"ok\":null}\n";
    for (row, error) in [
        ("c,[],x", r#"line 4: source field ok: "x" is neither true nor false"#),
        ("c,[]", "line 4: the row has 2 cells, not 3"),
        ("\"c,[],\nd,[],\n", "line 4: a quote is never closed"),
    ] {
        assert_eq!(read(&format!("name,tags,ok\n\"a\nb\",[],\n{row}")), format!("{first}{error}"));
    }
    assert_eq!(read("name,name\n"), r#"two columns are named "name""#);
    assert_eq!(read("name\na\n"), "line 2: source field tags: the field is required, and missing");
    let undeclared =
        "line 2: source field z: the source schema does not declare it; `DELETE *` would drop it";
    assert_eq!(read("name,tags,z\na,[],1\n"), undeclared);
}

#[test]
fn a_rejected_row_keeps_a_carriage_return_of_its_own() {
    let (file, mut rejects) = ("name,tags,ok\na,[],x\r\r\n", Vec::new());
    let stream = Stream::new(Plan::compile(&copy(), Csv, Json).unwrap());
    stream.run_skipping(file.as_bytes(), std::io::sink(), &mut rejects, |_| {}).unwrap();
    assert_eq!(String::from_utf8(rejects).unwrap(), file);
}
