//! Parquet and Arrow output, as pyarrow and DuckDB read it.

use serde_json::{Value, json};

use super::binary::duckdb;
use super::{COPY, Folder, assert_has, json_lines, logical, table, with_avro};
use crate::support::Run;

/// Prints the columns and the rows of t.parquet, which t.arrow must have too.
const READ_BOTH: &str = r#"
import json, pyarrow.feather, pyarrow.parquet
parquet, arrow = pyarrow.parquet.read_table("t.parquet"), pyarrow.feather.read_table("t.arrow")
arrow.validate(full=True)
assert parquet.to_pylist() == arrow.to_pylist()
columns = {it.name: str(it.type) + "?" * it.nullable for it in arrow.schema}
print(json.dumps([columns, parquet.to_pylist()], default=str))
"#;

fn written_by(folder: &Folder, command: &str) -> Value {
    folder.run(&format!("{command} --out t.parquet"));
    folder.save(&format!("{command} --to arrow"), "t.arrow");
    serde_json::from_str(&folder.python(READ_BOTH)).unwrap()
}

#[test]
fn avro_keeps_its_logical_and_nested_types() {
    let place =
        json!({"type": "record", "name": "Place", "fields": [{"name": "lat", "type": "float"}]});
    let folder = with_avro(json!({
        "n": "int", "raw": "bytes", "day": logical("int", "date"), "opens": logical("int", "time-millis"),
        "at": logical("long", "timestamp-millis"), "seen": logical("long", "local-timestamp-micros"),
        "price": {"type": "bytes", "logicalType": "decimal", "precision": 20, "scale": 2},
        "size": {"type": "enum", "name": "Size", "symbols": ["S", "M"]}, "place": ["null", place],
        "tags": {"type": "array", "items": ["null", "string"]},
        "counts": {"type": "map", "values": "long"}, "either": ["long", "string"]
    }));
    let full = json!({"n": 1, "raw": "YQ==", "day": 19_783, "opens": 1500, "at": 1_709_303_400_500_u64,
        "seen": "9999-12-31T23:59:59.999999", "price": -12.5, "size": "M", "place": {"lat": 1.5},
        "tags": ["a", null], "counts": {"k": 2}, "either": "x"});
    let mut sparse = full.clone();
    (sparse["place"], sparse["tags"], sparse["counts"]) = (Value::Null, json!([]), json!({}));
    folder.write("in.jsonl", json_lines(&[full, sparse]));

    let written = written_by(&folder, &format!("{COPY} in.jsonl"));
    assert_eq!(
        written[0],
        json!({"n": "int32", "raw": "binary", "day": "date32[day]", "opens": "time64[us]",
            "at": "timestamp[ms, tz=UTC]", "seen": "timestamp[us]", "price": "decimal128(20, 2)", "size": "string",
            "place": "struct<lat: float not null>?", "tags": "list<item: string>",
            "counts": "map<string, int64>", "either": "struct<long: int64, string: string>"})
    );
    assert_eq!(
        written[1][0],
        json!({"n": 1, "raw": "b'a'", "day": "2024-03-01", "opens": "00:00:01.500000",
            "at": "2024-03-01 14:30:00.500000+00:00", "seen": "9999-12-31 23:59:59.999999", "price": "-12.50",
            "size": "M", "place": {"lat": 1.5}, "tags": ["a", null], "counts": [["k", 2]],
            "either": {"long": null, "string": "x"}})
    );
    assert_eq!(
        duckdb(
            &folder,
            "SELECT day::TEXT, epoch_ms(\"at\"), price::TEXT, place.lat, tags, counts['k'] FROM 't.parquet'"
        ),
        "[('2024-03-01', 1709303400500, '-12.50', 1.5, ['a', None], 2), ('2024-03-01', 1709303400500, '-12.50', None, [], None)]"
    );
}

#[test]
fn protobuf_keeps_presence_and_its_well_known_types() {
    let folder = Folder::with("copy.stl", "COPY $");
    folder.write(
        "s.proto",
        "syntax = 'proto3'; import 'google/protobuf/timestamp.proto'; import 'google/protobuf/wrappers.proto';
         message R { uint64 n = 1; optional string note = 2; google.protobuf.Timestamp at = 3; repeated R parts = 4;
             google.protobuf.Int32Value size = 5; oneof pay { string card = 6; bool cash = 7; } }",
    );
    folder.write(
        "in.jsonl",
        json_lines(&[
            json!({"n": u64::MAX, "at": "0001-01-01T00:00:00Z", "cash": true}),
            json!({}),
        ]),
    );
    let written = written_by(&folder, &format!("{} in.jsonl", COPY.replace("avsc", "proto")));
    assert_eq!([&written[0]["n"], &written[0]["at"]], ["uint64", "timestamp[us, tz=UTC]?"]);
    let [first, empty] = [&written[1][0], &written[1][1]];
    assert_eq!(
        [&first["n"], &first["at"]],
        [&json!(u64::MAX), &json!("0001-01-01 00:00:00+00:00")]
    );
    assert_eq!(
        json!([empty["n"], empty["note"], empty["at"], empty["parts"]]),
        json!([0, null, null, []])
    );
}

#[test]
fn a_value_that_its_column_would_change_is_a_bad_record() {
    let properties = json!({"n": {"type": "integer"}, "x": {"type": "number"}, "at": {"type": "string", "format": "date-time"},
        "day": {"type": "string", "format": "date"}, "time": {"type": "string", "format": "time"}});
    let folder =
        Folder::with("s.json", json!({"type": "object", "properties": properties}).to_string());
    folder.write("copy.stl", "COPY $");
    let bad = r#"{"n": 9223372036854775808}
{"n": 1, "x": 0.12345678901234567890123}
{"n": 1, "x": 9007199254740992.5}
{"n": 1, "x": 1e-400}
{"n": 1, "day": "2024-01-31T23:30:00-05:00"}
{"n": 1, "time": "2024-01-31T23:30:00Z"}
{"n": 1, "other": 1}
{"n": 1, "at": "2024-03-01T00:00:00.000000001Z"}
"#;
    folder.write("in.jsonl", format!("{bad}{{\"n\": 2}}\n"));
    let command =
        format!("{} in.jsonl --out t.parquet --on-error skip", COPY.replace("avsc", "json"));
    let messages = folder.warnings(&format!("{command} --rejects rejects.jsonl"));
    for part in ["line 1: ", "Float64", r#"does not declare "other""#, "--nanoseconds"] {
        assert_has(&messages, part);
    }
    assert_eq!(std::fs::read_to_string(folder.path("rejects.jsonl")).unwrap(), bad);
    assert_eq!(duckdb(&folder, "SELECT n, x FROM 't.parquet'"), "[(2, None)]");

    folder.run(&format!("{command} --nanoseconds"));
    assert_eq!(folder.records("clean t.parquet")[0]["at"], "2024-03-01T00:00:00.000000001Z");
}

#[test]
fn clean_writes_the_file_s_own_names_and_the_inferred_types() {
    let folder = Folder::with(
        "t.csv",
        "Größe (cm);sold;id\n1,5;31.01.2024;18446744073709551616\n;01.02.2024;1\n",
    );
    let written = written_by(&folder, "clean t.csv");
    assert_eq!(
        written[0],
        json!({"Größe (cm)": "double?", "sold": "date32[day]", "id": "decimal128(38, 0)"})
    );
    assert_eq!(folder.run("clean t.parquet"), folder.run("clean t.csv"));
}

#[test]
fn a_file_is_whole_and_in_order_up_to_a_bad_record() {
    let folder = with_avro(json!({"n": "long", "text": "string"}));
    folder.write("in.csv", table("n,text", 60_000, |row| format!("{row},{row:040}")) + "x,y\n");
    folder.command(&format!("{COPY} in.csv --threads 3 --out t.parquet")).exits_with(1);
    let query = "SELECT count(*), bool_and(n = file_row_number AND text::INT = n) FROM read_parquet('t.parquet', file_row_number = true)";
    assert_eq!(duckdb(&folder, query), "[(60000, True)]");

    folder.write("in.csv", "n,text\n");
    assert_eq!(
        written_by(&folder, &format!("{COPY} in.csv")),
        json!([{"n": "int64", "text": "string"}, []])
    );
}

#[test]
fn the_manual_s_duckdb_recipes_read_our_json_and_parquet() {
    let folder =
        with_avro(json!({"day": logical("int", "date"), "opens": logical("long", "time-micros"),
        "at": ["null", logical("long", "timestamp-millis")],
        "stops": {"type": "array", "items": logical("long", "local-timestamp-micros")}}));
    folder.write("in.jsonl", r#"{"day": 1, "opens": 1500000, "at": 1709303400500, "stops": [1]}"#);
    folder.run(&format!("{COPY} in.jsonl --times-as-text --out trips.jsonl"));
    folder.run(&format!("{COPY} in.jsonl --out trips.parquet"));
    let text = json!({"day": "1970-01-02", "opens": "00:00:01.5", "at": "2024-03-01T14:30:00.5Z", "stops": ["1970-01-01T00:00:00.000001"]});
    assert_eq!(folder.records(&format!("{COPY} in.jsonl --times-as-text")), [text]);
    assert_eq!(
        folder.run(&format!("{COPY} trips.parquet")),
        folder.run(&format!("{COPY} trips.jsonl"))
    );

    let mapping = folder.run(&COPY.replace("transform", "export-mapping --engine duckdb"));
    let comment = mapping.lines().skip(1).map_while(|line| line.strip_prefix("-- "));
    let from_json = format!("{} COPY source FROM 'trips.jsonl'", String::from_iter(comment));
    for load in [&from_json, "CREATE VIEW source AS FROM 'trips.parquet'"] {
        let query = format!(
            "{load}; SELECT day::TEXT, opens::TEXT, epoch_ms(\"at\"), stops::TEXT[] FROM ({mapping})"
        );
        assert_eq!(
            duckdb(&folder, &query),
            "[('1970-01-02', '00:00:01.5', 1709303400500, ['1970-01-01 00:00:00.000001'])]"
        );
    }
}
