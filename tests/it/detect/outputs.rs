use std::fs;

use protox::prost_reflect::prost::bytes::Buf;
use protox::prost_reflect::prost::decode_length_delimiter;
use protox::prost_reflect::{DescriptorPool, DynamicMessage};
use serde_json::{Value, json};

use super::binary::duckdb;
use super::{Folder, assert_has, table};
use crate::support::{Cluster, Database, Server, root};

/// Names and values that some schema language has no way to write as they are.
fn awkward() -> Folder {
    let header = r#"Order ID,order_id,2024,Größe (cm),名前,"say ""hi""",a.b,message,state,size,big,day,opens,seen,at,id,mail"#;
    Folder::with(
        "1st-report.csv",
        table(header, 24, |row| {
            let (state, size) = (["on hold", "4th"][row % 2], ["S", "M", ""][row % 3]);
            format!(
                "{row},007,1.5,N/A,é,x,true,,{state},{size},1844674407370955161{row},31/01/2024,08:30,2024-03-01 08:30:00,\
                 2024-03-01T08:30:00+01:00,123e4567-e89b-12d3-a456-426614174000,a@example.org"
            )
        }),
    )
}

/// Other libraries read what `clean` writes, by the schema that `infer` prints.
#[track_caller]
pub fn assert_schemas_accept_the_rows(folder: &Folder, file: &str, rows: usize) {
    let schema = folder.json(&format!("infer {file} --output json-schema"));
    let validator = jsonschema::options().should_validate_formats(true).build(&schema).unwrap();
    let records = folder.records(&format!("clean {file}"));
    records.iter().for_each(|record| validator.validate(record).unwrap());
    assert_eq!(records.len(), rows);

    let schema =
        apache_avro::Schema::parse_str(&folder.run(&format!("infer {file} --output avro")))
            .unwrap();
    folder.save(&format!("clean {file} --to avro"), "out");
    let reader = apache_avro::Reader::new(fs::File::open(folder.path("out")).unwrap()).unwrap();
    assert_eq!(reader.writer_schema(), &schema);
    assert_eq!(reader.map(Result::unwrap).count(), rows);

    folder.save(&format!("infer {file} --output protobuf --name Row"), "row.proto");
    let includes = [folder.path(""), root().join("crates/schema/src/protobuf/builtin")];
    let pool =
        DescriptorPool::from_file_descriptor_set(protox::compile(["row.proto"], includes).unwrap())
            .unwrap();
    folder.save(&format!("clean {file} --to protobuf"), "out");
    let bytes = fs::read(folder.path("out")).unwrap();
    let mut rest = &bytes[..];
    for _ in 0..rows {
        let length = decode_length_delimiter(&mut rest).unwrap();
        let message = DynamicMessage::decode(
            pool.get_message_by_name("Row").unwrap(),
            rest.copy_to_bytes(length),
        );
        assert_eq!(message.unwrap().unknown_fields().count(), 0);
    }
    assert!(rest.is_empty());

    folder.run(&format!("clean {file} --out out.parquet"));
    assert_eq!(folder.records("clean out.parquet").len(), rows);
}

#[track_caller]
fn assert_schemas_register(server: &Server, folder: &Folder, file: &str) {
    for (output, schema_type) in
        [("avro", "AVRO"), ("json-schema", "JSON"), ("protobuf", "PROTOBUF")]
    {
        let schema = folder.run(&format!("infer {file} --output {output}"));
        server
            .register(
                &format!("{file}-{output}"),
                &json!({"schemaType": schema_type, "schema": schema}),
            )
            .ok();
    }
}

#[test]
fn each_schema_registers_and_accepts_every_cleaned_row() {
    let folder = awkward();
    assert_schemas_register(&Server::on(&Database::sqlite()), &folder, "1st-report.csv");
    assert_schemas_accept_the_rows(&folder, "1st-report.csv", 24);
}

/// Mostly of the type that `kind` picks, so that fields are neither all clean nor all mixed.
fn random_value(random: &mut fastrand::Rng, kind: u64, depth: u32) -> Value {
    const KEYS: [&str; 8] = ["a", "A", "a_", "", "type", "x y", "é", "`"];
    const TEXTS: [&str; 6] = ["", "N/A", "x", "2024-01-31", "1 Feb 2024", "2024-01-31T10:00:00Z"];
    let kind = if random.u8(..30) == 0 { random.u64(..) } else { kind };
    let inner = |at: usize| fastrand::Rng::with_seed(kind.wrapping_add(at as u64)).u64(..);
    match if depth == 0 { 7 } else { kind % if depth < 4 { 9 } else { 5 } } {
        _ if depth > 0 && random.u8(..8) == 0 => Value::Null,
        0 => random.bool().into(),
        1 => random.choice([json!(1), json!(-7), json!(u64::MAX), json!("N/A")]).unwrap(),
        2 => random.choice([json!(1), json!(0.1), json!(1e300)]).unwrap(),
        3 => TEXTS[random.usize(..TEXTS.len())].into(),
        4 => TEXTS[random.usize(3..TEXTS.len())].into(),
        5 | 6 => (0..random.u8(..3)).map(|_| random_value(random, inner(0), depth + 1)).collect(),
        7 => {
            let keys = Vec::from_iter((0..KEYS.len()).filter(|_| random.bool()));
            keys.into_iter()
                .map(|at| (KEYS[at], random_value(random, inner(at), depth + 1)))
                .collect()
        }
        _ => (0..random.u8(..3))
            .map(|at| (at.to_string(), random_value(random, inner(0), depth + 1)))
            .collect(),
    }
}

#[test]
fn so_do_the_schemas_of_random_records() {
    let server = Server::on(&Database::sqlite());
    for seed in 0..20 {
        let (mut random, name) = (fastrand::Rng::with_seed(seed), format!("r{seed}.jsonl"));
        let lines: String =
            (0..5).map(|_| format!("{}\n", random_value(&mut random, seed * 100, 0))).collect();
        println!("{lines}");
        let folder = Folder::with(&name, lines);
        assert_schemas_register(&server, &folder, &name);
        assert_schemas_accept_the_rows(&folder, &name, 5);
        assert_eq!(folder.json(&format!("infer {name}"))["rows"], 5);
    }
}

#[test]
fn the_table_takes_the_cleaned_rows_in_postgresql_and_duckdb() {
    let folder = awkward();
    let create = folder.run("infer 1st-report.csv --output sql --name t");
    assert_has(&create, r#""say ""hi""" TEXT NOT NULL,"#);
    folder.save("clean 1st-report.csv --to csv", "clean.csv");
    let query = "SELECT count(*), max(big)::TEXT, min(day)::TEXT FROM t";
    assert_eq!(
        duckdb(&folder, &format!("{create} COPY t FROM 'clean.csv' (HEADER); {query}")),
        "[(24, '184467440737095516123', '2024-01-31')]"
    );

    let (cluster, rows) =
        (Cluster::new(), folder.run("clean 1st-report.csv").trim_end().replace('\n', ","));
    let insert =
        format!("INSERT INTO t SELECT * FROM json_populate_recordset(NULL::t, $$[{rows}]$$)");
    let answer = cluster.sql(&cluster.database().url, &format!("{create} {insert}; {query}"));
    assert_eq!(answer.trim_end(), "24|184467440737095516123|2024-01-31");
}

#[test]
fn bigquery_gets_modes_and_nested_fields() {
    let lines = r#"{"Order ID": 1, "at": {"seen": "2024-03-01 08:30:00"}, "tags": ["a"], "grid": [[1]]}
{"Order ID": 2, "tags": [], "grid": []}"#;
    assert_eq!(
        Folder::with("t.jsonl", lines).json("infer t.jsonl --output bigquery"),
        json!([
            {"name": "Order_ID", "type": "INTEGER", "mode": "REQUIRED", "description": "Order ID"},
            {"name": "at", "type": "RECORD", "mode": "NULLABLE",
                "fields": [{"name": "seen", "type": "DATETIME", "mode": "REQUIRED"}]},
            {"name": "tags", "type": "STRING", "mode": "REPEATED"},
            {"name": "grid", "type": "JSON", "mode": "REQUIRED"}
        ])
    );
}

#[test]
fn the_dictionary_keeps_a_file_s_text_from_acting() {
    let folder = Folder::with(
        "t.csv",
        "n,a,b,c,d\n-5,=1+1,@SUM(A1),\" -2+3\",<b>|[x](y)\n-5,=1+1,@SUM(A1),\" -2+3\",<b>|[x](y)\n",
    );
    let dictionary = folder.run("infer t.csv --output dictionary-csv");
    let rows: Vec<_> =
        csv::Reader::from_reader(dictionary.as_bytes()).records().map(Result::unwrap).collect();
    let examples = Vec::from_iter(rows.iter().map(|row| &row[9]));
    assert_eq!(examples, ["-5", "'=1+1", "'@SUM(A1)", " -2+3", "<b>|[x](y)"]);
    let command = "infer t.csv --output dictionary-csv";
    assert_has(&folder.warnings(command), "behind an apostrophe, 2 in all");
    assert_eq!(folder.run(&format!("{command} --keep-formulas")), dictionary.replace('\'', ""));

    let markdown = folder.run("infer t.csv --output dictionary");
    assert_has(&markdown, "| n | integer | no | 0 | 1 | -5 | -5 | -5.0 | -5.0 | -5 |  |\n");
    assert_has(&markdown, r"| &lt;b>\|\[x\](y) |");
}
