//! Holds each declaration to its example, and the reference page to the declarations.

use std::sync::Arc;

use compound_schema::{Format, Model, Schema};

use crate::checked::Node;
use crate::value::Value;
use crate::{Environment, Mapping};

fn evaluate(expression: &str) -> String {
    let anything: Arc<Model> = Schema::parse(Format::Json, "{}").unwrap().model().unwrap();
    let text = format!("GEN example() AS {expression}\nAPPLY example() TO $\nDELETE $");
    let mapping = Mapping::parse(&text).unwrap();
    match mapping.check(&anything, &anything, &Environment::default()).unwrap().root {
        Node::Value(formula) => formula.term.eval(&|_| Ok(Value::Null)).unwrap().to_json_text(),
        Node::Null => "null".to_owned(),
        other => panic!("{expression} is {other:?}"),
    }
}

#[test]
fn every_example_gives_its_result() {
    for function in super::all() {
        let (call, result) = function.example;
        assert!(call.contains(function.name), "{call}");
        assert_eq!(evaluate(call), result, "{call}");
    }
}

#[test]
fn the_reference_lists_every_function() {
    let row = |function: &super::Builtin| {
        let (call, result) = function.example;
        format!("| `{function}` | {} | `{call}` is `{result}` |\n", function.summary)
    };
    let rows = String::from_iter(super::all().map(row));
    let table = format!("\n| Function | Result | Example |\n|---|---|---|\n{rows}");

    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/stl.md");
    let page = std::fs::read_to_string(path).unwrap();
    let start = page.find("<!-- functions -->").unwrap() + "<!-- functions -->".len();
    let end = page.find("<!-- /functions -->").unwrap();
    if std::env::var_os("UPDATE_GENERATED").is_some() {
        return std::fs::write(path, [&page[..start], &table, &page[end..]].concat()).unwrap();
    }
    assert_eq!(page[start..end], table, "run the tests with UPDATE_GENERATED=1");
}
