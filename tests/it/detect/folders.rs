//! A folder or a glob is one table.

use serde_json::json;

use super::binary::duckdb;
use super::{COPY, Folder, assert_has, gzipped, outline, table, with_avro};
use crate::support::Run;

#[test]
fn hive_partitions_are_columns_in_every_format() {
    let folder = with_avro(json!({"n": "long", "site": ["null", "string"], "year": "int"}));
    let rows =
        "FROM (VALUES (1, 'a b/c', 2023), (2, 'north', 2024), (3, NULL, 2024)) t(n, site, year)";
    for format in ["parquet", "csv"] {
        duckdb(
            &folder,
            &format!("COPY ({rows}) TO '{format}' (FORMAT {format}, PARTITION_BY (site, year))"),
        );
        folder.write(&format!("{format}/_SUCCESS"), "done");
        for command in ["clean", COPY] {
            let mut records = folder.records(&format!("{command} {format}"));
            records.sort_by_key(|it| it["n"].as_u64());
            let expected = json!([{"n": 1, "site": "a b/c", "year": 2023},
                {"n": 2, "site": "north", "year": 2024}, {"n": 3, "site": null, "year": 2024}]);
            assert_eq!(json!(records), expected, "{command} {format}");
        }
        assert_eq!(folder.records(&format!("clean {format}/*/year=2023/*.{format}")).len(), 1);
    }
}

#[test]
fn files_are_joined_by_the_names_of_their_columns() {
    let folder = Folder::with("d/1.csv", "id,name\n1,Ann\n");
    folder.write("d/2.csv.gz", gzipped("name;city;id\nBob;Rome;2\n"));
    folder.write("d/README.md", "# Notes");
    assert_eq!(outline(&folder.json("infer d")), "id:integer name:string city:string?");
    assert_eq!(folder.run("clean d --to csv"), "id,name,city\n1,Ann,\n2,Bob,Rome\n");
    assert_has(&folder.warnings("clean d"), "README.md was skipped");
    assert_has(&folder.refusal("clean d/*.csv --out d/1.csv"), "is the input");
}

#[test]
fn a_part_that_does_not_fit_is_named() {
    for (name, content, cause) in [
        ("d/2.csv", "id,n\n1,2\n3,\"4\n", "d/2.csv: line 3: a quote opens here"),
        ("d/2.jsonl", "{\"id\": 1}", "d/2.jsonl: its format is not that of the files before it"),
        ("d/_delta_log/0.json", "{}", "this is a Delta table"),
    ] {
        let folder = Folder::with("d/1.csv", "id,n\n1,2\n");
        folder.write(name, content);
        assert_has(&folder.refusal("clean d"), cause);
    }
    assert_has(&Folder::with("t.csv", "").refusal("clean *.json"), "there is no data file there");
}

#[test]
fn a_glob_skips_and_refuses_what_a_folder_does() {
    let folder = Folder::with("d/a/1.csv", "id\n1\n");
    folder.write("d/_temporary/0/2.csv", "id\n2\n");
    folder.write("d/README", "Exports\nof last year\n");
    for path in ["d", "d/**/*.csv"] {
        assert_eq!(folder.records(&format!("clean {path}")), [json!({"id": 1})]);
    }
    assert_eq!(folder.records("clean d/_temporary/*/*.csv"), [json!({"id": 2})]);
    folder.write("d/_delta_log/0.json", "{}");
    for path in ["d/a", "d/*/*.csv"] {
        assert_has(&folder.refusal(&format!("clean {path}")), "this is a Delta table");
    }
}

#[test]
fn a_file_with_other_delimiters_proves_no_decimal_mark() {
    let folder = with_avro(json!({"k": "string", "n": "double"}));
    folder.write("d/1.csv", "k,n\na,1.5\n");
    folder.write("d/2.csv", "k;n\nb;1.234\n");
    for command in ["clean", COPY] {
        assert_has(&folder.refusal(&format!("{command} d")), "pass --decimal-mark");
    }
}

#[test]
fn no_record_of_a_part_is_taken_for_its_header() {
    let folder = Folder::with("d/1.csv", "1,Al\n2,Bo\n");
    folder.write("d/2.csv", "3,Cy\n");
    assert_eq!(folder.records("clean d").len(), 3);
    folder.write("d/3.csv", ",Di\n");
    assert_has(&folder.refusal("clean d"), "--header-rows");
    assert_eq!(folder.records("clean d --header-rows 0").len(), 4);
}

#[test]
fn a_partition_beside_records_is_typed_if_it_prints_the_same() {
    let folder = Folder::with("d/b=true/f=1.5/v=1.10/1.jsonl", r#"{"n": 1}"#);
    assert_eq!(folder.records("clean d"), [json!({"n": 1, "b": true, "f": 1.5, "v": "1.10"})]);
}

#[test]
fn a_later_file_proves_the_decimal_mark_of_a_short_one() {
    let folder = with_avro(json!({"k": "string", "n": "double"}));
    folder.write("d/1.csv", "k,n\na,1.234\n");
    folder.write("d/2.csv", "k,n\nb,\"7,25\"\n");
    let expected = [json!({"k": "a", "n": 1234}), json!({"k": "b", "n": 7.25})];
    assert_eq!(folder.records(&format!("{COPY} d")), expected);
}

#[test]
fn a_decimal_comma_after_the_first_rows_is_not_mixed_with_a_point() {
    let folder = with_avro(json!({"k": "string", "n": "double"}));
    for later in ["a,1.234\nb,\"7,25\"\n", "b,\"7,25\"\na,1.234\n"] {
        folder.write("t.csv", table("k,n", 10_001, |_| "a,1".to_owned()) + later);
        let refusal = folder.refusal(&format!("{COPY} --column-type n=number t.csv"));
        assert_has(&refusal, "pass --decimal-mark");
    }
}

#[test]
fn a_partition_keeps_its_name_beside_columns_that_have_none() {
    let folder = with_avro(json!({"site": "string", "a": "long", "b": "string"}));
    folder.write("d/site=south/site=north/0.csv", "1,5\n");
    assert_eq!(folder.records(&format!("{COPY} d")), [json!({"site": "north", "a": 1, "b": "5"})]);
}

#[test]
fn a_bare_nan_is_a_bad_record_in_any_layout_of_json() {
    let folder = with_avro(json!({"name": ["null", "string"]}));
    folder.write("t.json", r#"[{"name": NaN}]"#);
    folder.write("d/1.jsonl", r#"{"name": NaN}"#);
    for input in ["t.json", "d", "d/1.jsonl"] {
        assert_eq!(folder.command(&format!("{COPY} {input}")).exits_with(1).stdout, "");
    }
}

#[test]
fn a_decimal_point_after_the_first_rows_is_not_mixed_with_a_comma() {
    let folder = with_avro(json!({"k": "string", "n": "double"}));
    folder.write("d/1.csv", table("k,n", 10_001, |_| "a,\"12,05\"".to_owned()));
    folder.write("d/2.csv", "k,n\nb,\"1,234\"\nc,2.5\n");
    assert_has(&folder.refusal(&format!("{COPY} d")), "pass --decimal-mark");
}

#[test]
fn a_file_with_tabs_proves_nothing_about_one_with_commas() {
    let date = json!({"type": "int", "logicalType": "date"});
    for (kind, unproved, proof, option) in [
        (json!("double"), "1.250", "12,05", "pass --decimal-mark"),
        (date, "2/3/2024", "13.02.2024", "pass --date-order"),
    ] {
        let folder = with_avro(json!({"k": "string", "n": kind}));
        folder.write("d/1.csv", format!("k,n\na,{unproved}\n"));
        folder.write("d/2.tsv", format!("k\tn\nb\t{proof}\n"));
        for command in ["clean", COPY] {
            assert_has(&folder.refusal(&format!("{command} d")), option);
        }
    }
}

#[test]
fn first_records_that_share_a_value_are_not_headers() {
    let folder = Folder::with("d/1.csv", "ann,Bath,open\nbob,York,shut\n");
    folder.write("d/2.csv", "cy,Hull,open\ndi,Leeds,shut\n");
    assert_has(&folder.refusal("clean d"), "--header-rows");
    assert_eq!(folder.records("clean d --header-rows 0").len(), 4);
}

#[test]
fn each_file_is_matched_to_the_schema_as_it_would_be_alone() {
    let folder = with_avro(json!({"id": "long", "year": "long", "sold_on": "long"}));
    folder.write("named/Year=2024/1.csv", "id,Sold On\n7,3\n");
    folder.write("named/Year=2024/2.csv", "id,sold_on\n7,3\n");
    folder.write("bare/year=2024/1.csv", "7,2024,3\n");
    folder.write("bare/year=2024/2.csv", "7,3\n");
    let record = json!({"id": 7, "year": 2024, "sold_on": 3});
    for input in ["named", "bare"] {
        assert_eq!(folder.records(&format!("{COPY} {input}")), [record.clone(), record.clone()]);
    }
}

#[test]
fn eight_digits_are_a_date_and_no_count_of_days() {
    let date = json!({"type": "int", "logicalType": "date"});
    let folder = with_avro(json!({"id": "long", "month": "int", "day": date}));
    folder.write("csv/month=01/day=20240131/1.csv", "id\n1\n");
    folder.write("json/month=01/day=20240131/1.jsonl", r#"{"id": 1}"#);
    folder.write("t.csv", "id,month,day\n1,1,20240131\n");
    for input in ["csv", "json", "t.csv"] {
        let records = folder.records(&format!("{COPY} --times-as-text {input}"));
        assert_eq!(records, [json!({"id": 1, "month": 1, "day": "2024-01-31"})], "{input}");
    }
    folder.write("t.csv", "id,month,day\n1,1,31012024\n");
    assert_eq!(folder.command(&format!("{COPY} t.csv")).exits_with(1).stdout, "");
    let folder =
        with_avro(json!({"id": "long", "at": {"type": "long", "logicalType": "timestamp-millis"}}));
    folder.write("t.csv", "id,at\n1,20240131.0\n2,86400000\n");
    let expected =
        [json!({"id": 1, "at": 1_706_659_200_000_u64}), json!({"id": 2, "at": 86_400_000})];
    assert_eq!(folder.records(&format!("{COPY} t.csv")), expected);
}

#[test]
fn a_partition_keeps_its_decimal_point() {
    let folder = with_avro(json!({"k": "string", "n": "double", "dose": "double"}));
    folder.write("d/dose=1.125/1.csv", "k;n\na;2,5\n");
    let records = folder.records(&format!("{COPY} --decimal-mark , d"));
    assert_eq!(records, [json!({"k": "a", "n": 2.5, "dose": 1.125})]);
    assert_has(&folder.refusal("clean --decimal-mark , d"), "pass --column-type dose=string");
    folder.write("d/other.csv", "k;n;dose\nb;2,5;3,75\n");
    for command in ["clean", COPY] {
        assert_has(&folder.refusal(&format!("{command} d")), "may be read as thousands");
    }
}

#[test]
fn a_column_that_may_be_one_of_two_fields_is_not_guessed() {
    let optional = json!(["null", "long"]);
    let folder = with_avro(json!({"id": "long", "year": optional, "change": optional}));
    folder.write("beside/year=2024/1.csv", "id,Year\n1,1999\n");
    assert_has(&folder.command(&format!("{COPY} beside")).exits_with(1).stderr, "field Year");
    folder.write("like/1.csv", "id,change,change %\n1,10,2\n");
    folder.write("like/2.csv", "id,change %\n2,3\n");
    assert_has(&folder.refusal(&format!("{COPY} like")), "read those files apart");
    folder.write("held/year=2023/1.csv", "1,2023\n");
    assert_has(&folder.refusal(&format!("{COPY} held")), "pass --column-names");
}

#[test]
fn what_a_source_file_proved_changes_no_partition_and_no_unlike_files() {
    let folder = Folder::with("s.csv", "k;day;dose\na;1/31/2024;1,05\n");
    folder.write("m.stl", "COPY k\nCOPY day\nCOPY dose\n");
    let transform = "transform --source s.csv --target s.csv --mapping m.stl";
    folder.write("p/dose=1.125/1.csv", "k;day\na;2024-02-14\n");
    assert_eq!(folder.records(&format!("{transform} p"))[0]["dose"], 1.125);
    folder.write("d/1.csv", "k,day,dose\na,02/03/2024,1\nb,13/02/2024,1\n");
    folder.write("d/2.csv", "k;day;dose\nc;2024-02-14;1\n");
    assert_has(&folder.refusal(&format!("{transform} d")), "pass --date-order");
}

#[test]
fn a_shorter_date_in_digits_is_not_taken_for_a_count_of_days() {
    let folder = with_avro(json!({"id": "long", "day": {"type": "int", "logicalType": "date"}}));
    folder.write("d/day=202401/1.jsonl", r#"{"id": 1}"#);
    folder.write("t.csv", "id,day\n1,240131\n");
    for input in ["d", "t.csv"] {
        assert_has(&folder.refusal(&format!("{COPY} {input}")), "--column-type day=integer");
    }
    let counted = folder.records(&format!("{COPY} --column-type day=integer t.csv"));
    assert_eq!(counted, [json!({"id": 1, "day": 240_131})]);
}
