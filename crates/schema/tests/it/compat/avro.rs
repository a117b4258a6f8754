use std::collections::BTreeSet;

use compound_schema::compat::{Level, Policy, check};
use compound_schema::{Format, Schema};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::import;

/// Model-labelled, with every verdict confirmed by Apache Avro Java 1.12.1.
const CASES: &str = include_str!("avro.jsonl");

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Case {
    id: String,
    old: Value,
    new: Value,
    level: Level,
    compatible: bool,
    changes: Option<BTreeSet<String>>,
    #[serde(default)]
    old_references: Vec<Reference>,
    #[serde(default)]
    new_references: Vec<Reference>,
}

#[derive(Deserialize)]
struct Reference {
    name: String,
    schema: Value,
}

fn parse(schema: &Value, references: &[Reference]) -> Schema {
    let imports = references.iter().map(|it| import(&it.name, parse(&it.schema, &[]))).collect();
    Schema::parse_with_imports(Format::Avro, &schema.to_string(), imports).unwrap()
}

#[test]
fn verdicts_and_rules_are_javas() {
    for line in CASES.lines() {
        let case: Case = serde_json::from_str(line).unwrap();
        let (new, old) =
            (parse(&case.new, &case.new_references), parse(&case.old, &case.old_references));
        let found = check(&new, &old, case.level, Policy::Strict);
        assert_eq!(found.is_empty(), case.compatible, "{}: {found:?}", case.id);
        if let Some(changes) = case.changes {
            let rules = BTreeSet::from_iter(found.iter().map(|it| it.rule().to_owned()));
            assert_eq!(rules, changes, "{}", case.id);
        }
    }
}

#[test]
fn findings_name_the_field_and_the_cause_even_inside_a_union() {
    let order = |price: &str, symbols: &[&str], extra: &[Value]| {
        let item =
            json!({"type": "record", "name": "Item", "fields": [{"name": "price", "type": price}]});
        let schema = json!({"type": "record", "name": "Order", "fields": [
            {"name": "items", "type": {"type": "array", "items": item}},
            {"name": "gift", "type": ["null", "Item"]},
            {"name": "state", "type": {"type": "enum", "name": "State", "symbols": symbols}},
            {"name": "by", "type": {"type": "record", "name": "Buyer", "fields": extra}},
        ]});
        parse(&schema, &[])
    };
    let old = order("long", &["NEW", "PAID", "SENT"], &[]);
    let new = order("int", &["NEW", "LOST"], &[json!({"name": "zip", "type": "string"})]);
    let found = check(&new, &old, Level::Full, Policy::Strict);
    assert_eq!(
        Vec::from_iter(found.iter().map(|it| format!("{}: {it}", it.rule()))),
        [
            "TYPE_MISMATCH: the new schema cannot read old records at items[].price: the writer has long, which the reader's int cannot hold",
            "MISSING_UNION_BRANCH: the new schema cannot read old records at gift.price: the writer has long, which the reader's int cannot hold",
            "MISSING_ENUM_SYMBOLS: the new schema cannot read old records at state: the reader's enum lacks the writer's PAID, SENT, and has no default",
            "READER_FIELD_MISSING_DEFAULT_VALUE: the new schema cannot read old records at by.zip: the writer has no field `zip`, and the reader has no default for it",
            "MISSING_ENUM_SYMBOLS: the old schema cannot read new records at state: the reader's enum lacks the writer's LOST, and has no default",
        ]
    );
}
