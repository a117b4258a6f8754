//! A refusal names the engine, the part and the target field. Other engines are not held back.

use compound_export::Engine::{self, Duckdb, Jsonata, Postgres, Spark};
use serde_json::{Value, json};

use crate::{ENGINES, avro, checked, exported};

#[track_caller]
fn assert_refused(engines: &[Engine], types: [Value; 2], formula: &str, what: &str) {
    let [source, target] = types;
    let stl = format!("GEN f(a) AS {formula}\nAPPLY f(a) TO b");
    let mapping = checked(&avro(json!({"a": source})), &avro(json!({"b": target})), &stl);
    for engine in ENGINES {
        let expected = format!("{engine} cannot express {what} (target field b)");
        assert_eq!(exported(&mapping, engine).err(), engines.contains(&engine).then_some(expected));
    }
}

#[test]
fn a_function_is_refused_where_its_result_would_differ() {
    let [text, double] = ["string", "double"].map(|ty| [json!(ty), json!(ty)]);
    assert_refused(&ENGINES, text, "initcap(a)", "the function initcap");
    let id = [json!("long"), json!("string")];
    assert_refused(&ENGINES, id, "integer_hex(a, 16)", "the function integer_hex");
    assert_refused(&[Spark, Jsonata], double.clone(), "ln(a)", "the function ln");
    assert_refused(&[Postgres, Jsonata], double, "a % 2", "the remainder of a double");
}

#[test]
fn a_regex_is_refused_where_engines_read_it_differently() {
    let types = [json!("string"), json!("boolean")];
    let boundary = "a word or line boundary in a regex";
    assert_refused(&ENGINES, types, r"regexp_matches(a, '\bkg')", boundary);
}

#[test]
fn the_order_of_a_map_is_refused_where_it_is_not_kept() {
    let types =
        [json!({"type": "map", "values": "int"}), json!({"type": "array", "items": "string"})];
    assert_refused(&[Postgres], types, "map_keys(a)", "the order of a map's entries");
}

#[test]
fn a_record_that_contains_itself_is_refused_by_sql() {
    let schema = avro(json!({"id": "int", "next": ["null", "Row"]}));
    let mapping = checked(&schema, &schema, "COPY id\nCOPY next");
    for engine in [Duckdb, Postgres, Spark] {
        assert!(exported(&mapping, engine).unwrap_err().contains("a record that contains itself"));
    }
    exported(&mapping, Jsonata).unwrap();
}
