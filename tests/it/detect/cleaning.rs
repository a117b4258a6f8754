use serde_json::json;

use super::{Folder, assert_has};
use crate::support::Run;

const RAW: &str = "item;price;sold\nbolt;1.234,5;31.01.2024\nnut;n/a;01.02.2024\n";

#[test]
fn the_printed_mapping_does_in_transform_what_clean_does() {
    let folder = Folder::with("t.csv", RAW);
    for (output, name) in
        [("stl", "clean.stl"), ("raw-schema", "raw.json"), ("json-schema", "clean.json")]
    {
        folder.save(&format!("infer t.csv --output {output}"), name);
    }
    assert_eq!(
        folder.run("infer t.csv --output stl"),
        "GEN decimal_comma(x) AS plain_number(x, ',', 'keep')
GEN exact_double(x) AS lossless(x, 'double')
GEN day_first(x) AS iso_time(x, 'dmy', 'unknown')
GEN exact_date(x) AS lossless(x, 'date')
COPY item
COPY price
NULLS price ('n/a')
APPLY decimal_comma TO price
APPLY exact_double TO price
CAST price TO double
COPY sold
APPLY day_first TO sold
APPLY exact_date TO sold
CAST sold TO date
"
    );
    let records = folder.records("clean t.csv");
    assert_eq!(records[1], json!({"item": "nut", "price": null, "sold": "2024-02-01"}));
    let transform =
        "transform --source raw.json --target clean.json --mapping clean.stl --from csv t.csv";
    assert_eq!(folder.records(transform), records);
    assert_eq!(
        folder.run("clean t.csv --to csv"),
        "item,price,sold\nbolt,1234.5,2024-01-31\nnut,,2024-02-01\n"
    );
}

#[test]
fn standard_input_is_read_twice() {
    let folder =
        Folder::with("t.csv", super::table("n,x", 40_000, |row| format!("{row},\"{row},5\"")));
    let file = std::fs::File::open(folder.path("t.csv")).unwrap();
    assert_eq!(folder.command("clean -").stdin(file).succeeds(), folder.run("clean t.csv"));
}

#[test]
fn an_edited_mapping_splits_a_column() {
    let folder = Folder::with("t.csv", "car,since\nGolf,1/86\nPolo,unknown\n");
    let text = json!({"type": ["string", "null"]});
    let target =
        json!({"type": "object", "properties": {"car": text, "month": text, "year": text}});
    folder.write("target.json", target.to_string());
    folder.write("m.stl", "COPY car\nPARSE since WITH '(\\d+)/(\\d+)' TO (month, year)");
    assert_eq!(
        folder.records("clean t.csv --mapping m.stl --target target.json"),
        [
            json!({"car": "Golf", "month": "1", "year": "86"}),
            json!({"car": "Polo", "month": null, "year": null})
        ]
    );

    folder.write("m.stl", "COPY car\nCOPY since\nLINK since ('1/86' -> '1986')");
    assert_has(
        &folder.command("clean t.csv --mapping m.stl").exits_with(1).stderr,
        "t.csv, line 3: ",
    );
}

#[test]
fn names_are_made_plain_on_request() {
    let folder = Folder::with("t.csv", "Größe (cm),2nd try\n1,2\n");
    assert_eq!(
        folder.records("clean t.csv --plain-names"),
        [json!({"Grosse_cm": 1, "field_2nd_try": 2})]
    );
}

#[test]
fn a_saved_mapping_refuses_what_its_file_did_not_prove() {
    let folder = Folder::with("first.csv", "sold,n\n31 Jan 2024,1 000\n");
    for (output, name) in [("stl", "m.stl"), ("raw-schema", "raw.json"), ("json-schema", "s.json")]
    {
        folder.save(&format!("infer first.csv --output {output}"), name);
    }
    let transform = "transform --source raw.json --target s.json --mapping m.stl t.csv";
    folder.write("t.csv", "sold,n\n25/03/2024,2 500\n");
    assert_eq!(folder.records(transform), [json!({"sold": "2024-03-25", "n": 2500})]);
    for (row, doubt, option) in [
        ("02/03/2024,1", "gives no order", "--date-order mdy"),
        ("2 Mar 47,1", "gives no century", "--century 1930"),
        ("2 Mar 2024,\"1,000\"", "must give its decimal mark", "--decimal-mark ."),
    ] {
        folder.write("t.csv", format!("sold,n\n{row}\n"));
        assert_has(&folder.command(transform).exits_with(1).stderr, doubt);
        assert_has(&folder.refusal(&format!("{transform} {option}")), "say it in the mapping");
    }
}

#[test]
fn a_mapping_of_the_first_release_reads_short_years_as_it_did() {
    let folder = Folder::with("t.csv", "born\n15/03/47\n15/03/69\n");
    folder.write(
        "m.stl",
        "GEN day_first(x) AS iso_time(x, 'dmy')\nCOPY born\nAPPLY day_first TO born\nCAST born TO date",
    );
    assert_eq!(
        folder.records("clean t.csv --mapping m.stl"),
        [json!({"born": "2047-03-15"}), json!({"born": "1969-03-15"})]
    );
    assert_eq!(folder.records("clean t.csv --mapping m.stl --date-order dmy").len(), 2);
    for option in ["--date-order ymd", "--century 1930"] {
        let refusal = folder.refusal(&format!("clean t.csv --mapping m.stl {option}"));
        assert_has(&refusal, "say it in the mapping");
    }
}

#[test]
fn what_map_proposes_for_two_files_runs_on_them() {
    let folder = Folder::with("a.csv", "id;temp_f;day\n1;68,0;31.01.2024\n2;41,0;01.02.2024\n");
    folder.write("b.csv", "id,temp_c,day\n7,12.5,2023-05-01\n8,-3.5,2023-05-02\n");
    folder.save("map a.csv b.csv", "m.stl");
    let transform = "transform --source a.csv --target b.csv --mapping m.stl --to csv";
    let converted = "id,temp_c,day\n1,20.0,2024-01-31\n2,5.0,2024-02-01\n";
    assert_eq!(folder.run(transform), converted);
    assert_eq!(folder.run(&format!("{transform} a.csv")), converted);

    let trial = transform.replace("transform", "trial --output json");
    assert_eq!(folder.json(&trial)["converted"], 2);

    folder.write("later.csv", "id;temp_f;day\n3;50,9;13.02.2024\n");
    assert_has(&folder.run(&format!("{transform} later.csv")), ",2024-02-13\n");
    assert_has(&folder.refusal("transform --source a.csv --target b.csv"), "`compound map`");
    assert_has(&folder.refusal(&format!("{transform} --out a.csv")), "is the input");
}

#[test]
fn a_json_file_holds_a_schema_of_either_kind() {
    let folder = super::with_avro(json!({"day": super::logical("int", "date")}));
    std::fs::rename(folder.path("s.avsc"), folder.path("avro.json")).unwrap();
    folder.write("loose.json", r#"{"minProperties": 1}"#);
    folder.write("in.jsonl", r#"{"day": 1}"#);
    for schema in ["avro.json", "loose.json"] {
        let copy = format!("transform --source {schema} --target {schema} --mapping copy.stl");
        assert_eq!(folder.records(&format!("{copy} in.jsonl")), [json!({"day": 1})]);
    }
    assert_has(&folder.run("describe avro.json"), "date");
}

#[test]
fn a_saved_mapping_refuses_a_later_value_that_it_would_change() {
    let csv = |cell: &str| format!("k;d\na;{cell}\n");
    let json = |value: &str| format!("{{\"d\": {value}}}\n{{\"d\": null}}\n");
    let with_marker = |value: &str| json(value) + "{\"d\": \"N/A\"}\n";
    for (name, first, later) in [
        ("t.csv", csv("12"), ["19.99", "1.000", "007", "2E5"].map(csv).to_vec()),
        ("t.csv", csv("1 234"), ["007", "(007)", "+4930123456", "2E5"].map(csv).to_vec()),
        ("t.csv", csv("1,5"), ["007", "00,5"].map(csv).to_vec()),
        ("t.csv", csv("1.5"), ["9007199254740993", "1e-400"].map(csv).to_vec()),
        ("t.csv", csv("0.123456789012345678"), vec![csv("0.1234567890123456789")]),
        ("t.csv", csv("2024-01-31"), vec![csv("2024-01-31 10:00:00")]),
        ("t.csv", csv("10:00:00"), vec![csv("2024-01-31 10:00:00")]),
        ("t.csv", csv("2024-01-31 10:00:00"), vec![csv("2024-01-31T10:00:00+02:00")]),
        ("t.csv", csv("2024-01-31T10:00:00Z"), vec![csv("2024-01-31T10:00:00")]),
        ("t.jsonl", json("0.123456789012345678"), vec![json("0.1234567890123456789")]),
        ("t.jsonl", with_marker("1.5"), vec![json("9007199254740993")]),
    ] {
        let folder = Folder::with(name, &first);
        for output in ["stl", "raw-schema", "json-schema"] {
            folder.save(&format!("infer {name} --output {output}"), &format!("{output}.json"));
        }
        let transform = format!(
            "transform --source raw-schema.json --target json-schema.json --mapping stl.json {name}"
        );
        assert_eq!(folder.records(&transform), folder.records(&format!("clean {name}")));
        for content in later {
            folder.write(name, content);
            assert_has(&folder.command(&transform).exits_with(1).stderr, "would change");
        }
    }
}

#[test]
fn plain_number_with_two_arguments_drops_leading_zeros_and_a_plus() {
    let folder = super::with_avro(json!({"n": "string"}));
    folder.write("copy.stl", "GEN plain(x) AS plain_number(x, '.')\nCOPY n\nAPPLY plain TO n\n");
    folder.write("t.jsonl", r#"{"n": "+007.50"}"#);
    assert_eq!(folder.records(&format!("{} t.jsonl", super::COPY)), [json!({"n": "7.50"})]);
}
