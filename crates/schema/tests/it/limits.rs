//! Schemas that are deep or explode. Each test runs on a test thread's stack of 2 MB.

use compound_schema::compat::{Policy, can_read};
use compound_schema::{Format, Schema, SchemaError};
use serde_json::{Value, json};

use super::import;

const TOO_LARGE: &str = "the schema is too large to map: with each use of a type written out, it has more than 100000 fields";
const TOO_DEEP: &str = "the schema is too deep to map: it nests more than 100 levels";

fn parse(format: Format, schema: &Value) -> Schema {
    Schema::parse(format, &schema.to_string()).unwrap()
}

fn rules(reader: &Schema, writer: &Schema) -> Vec<&'static str> {
    can_read(reader, writer, Policy::Strict).iter().map(|found| found.rule()).collect()
}

fn model_error(schema: &Schema) -> String {
    schema.model().unwrap_err().to_string()
}

fn record(level: usize, types: impl IntoIterator<Item = Value>) -> Value {
    let fields =
        types.into_iter().enumerate().map(|(at, ty)| json!({"name": format!("f{at}"), "type": ty}));
    json!({"type": "record", "name": format!("R{level}"), "fields": Vec::from_iter(fields)})
}

/// Definitions that each refer to the next, down to `last`.
fn json_chain(levels: usize, last: &str, link: impl Fn(Value) -> Value) -> Schema {
    let to = |level: usize| json!({"$ref": format!("#/$defs/{level}")});
    let links = (0..levels).map(|level| (level.to_string(), link(to(level + 1))));
    let definitions = Value::from_iter(links.chain([(levels.to_string(), json!({"type": last}))]));
    parse(Format::Json, &json!({"$ref": "#/$defs/0", "$defs": definitions}))
}

#[test]
fn the_deepest_text_works_and_a_deeper_one_is_refused() {
    let forms = [
        (Format::Avro, r#"{"type":"array","items":"#, "}", 1),
        (Format::Json, r#"{"type":"array","items":"#, "}", 1),
        (
            Format::Json,
            r#"{"$schema":"https://json-schema.org/draft/2020-12/schema","items":"#,
            "}",
            1,
        ),
        (Format::Json, r#"{"properties":{"a":"#, "}}", 2),
    ];
    for (format, open, close, levels) in forms {
        let nested = |depth: usize, leaf: &str| -> Result<Schema, SchemaError> {
            let (open, close) = (open.repeat(depth / levels), close.repeat(depth / levels));
            Schema::parse(format, &format!(r#"{open}{{"type":"{leaf}"}}{close}"#))
        };
        let (reader, writer) = (nested(255, "string").unwrap(), nested(255, "boolean").unwrap());
        assert_eq!(rules(&reader, &writer).len(), 1);
        assert_eq!(model_error(&reader), TOO_DEEP);
        assert!(nested(100, "string").unwrap().model().is_ok());
        assert!(nested(255, "nonsense").is_err());
        let error = nested(100_000, "string").unwrap_err().to_string();
        assert!(error.ends_with("nested more than 256 levels deep"), "{error}");
    }
}

#[test]
fn a_type_used_twice_at_each_level_is_compared_but_not_mapped() {
    let avro = |leaf: &str| {
        let twice = |inner, level: usize| record(level, [inner, json!(format!("R{}", level - 1))]);
        parse(Format::Avro, &(1..40).fold(record(0, [json!(leaf)]), twice))
    };
    let json = |leaf| json_chain(40, leaf, |next| json!({"properties": {"a": next, "b": next}}));
    let schemas =
        [[avro("string"), avro("string"), avro("int")], ["string", "string", "null"].map(json)];
    for [reader, same, other] in schemas {
        assert!(rules(&reader, &same).is_empty());
        assert_eq!(rules(&reader, &other).len(), 1_000);
        assert_eq!(model_error(&reader), TOO_LARGE);
    }
}

#[test]
fn combinators_that_multiply_are_compared_but_not_mapped() {
    let link = |next| json!({"anyOf": [{"items": next}, {"additionalProperties": next}]});
    let reader = json_chain(40, "string", link);
    assert!(rules(&reader, &json_chain(40, "string", link)).is_empty());
    assert_eq!(
        rules(&reader, &json_chain(40, "null", link))[0],
        "COMBINED_TYPE_SUBSCHEMAS_CHANGED"
    );
    assert_eq!(model_error(&reader), TOO_LARGE);

    let choices = (0..40).map(|at| json!({"oneOf": [{"minimum": at}, {"maximum": at}]}));
    let product = parse(Format::Json, &json!({"allOf": Vec::from_iter(choices)}));
    assert_eq!(model_error(&product), TOO_LARGE);
}

#[test]
fn a_long_doc_that_many_fields_share_is_not_copied_without_end() {
    let properties =
        Value::from_iter((0..1_000).map(|at| (at.to_string(), json!({"$ref": "#/$defs/a"}))));
    let shared = json!({"type": "string", "description": "x".repeat(200_000)});
    let schema = parse(Format::Json, &json!({"properties": properties, "$defs": {"a": shared}}));
    assert_eq!(model_error(&schema), TOO_LARGE);
}

#[test]
fn chains_and_cycles_of_bare_references_are_followed() {
    let chain = json_chain(5_000, "string", |next| next);
    assert!(rules(&chain, &parse(Format::Json, &json!({"type": "string"}))).is_empty());
    assert!(chain.model().is_ok());
    for cycle in
        [json!({"$ref": "#"}), json!({"allOf": [{"$ref": "#"}]}), json!({"items": {"$ref": "#"}})]
    {
        let schema = parse(Format::Json, &cycle);
        assert!(rules(&schema, &parse(Format::Json, &cycle)).is_empty());
        assert!(schema.model().is_ok());
    }
}

#[test]
fn a_chain_too_long_to_compare_is_refused() {
    let links: [fn(Value) -> Value; 6] = [
        |next| json!({"properties": {"a": next}}),
        |next| json!({"additionalProperties": next}),
        |next| json!({"dependencies": {"a": next}}),
        |next| json!({"items": [next]}),
        |next| json!({"oneOf": [next, {"type": "null"}]}),
        |next| json!({"not": next}),
    ];
    for link in links {
        let [reader, writer] = ["string", "boolean"].map(|last| json_chain(600, last, link));
        assert_eq!(rules(&reader, &writer), ["SCHEMA_TOO_COMPLEX"]);
    }
    let avro = |last: &str| {
        let links = (1..2_000).map(|level| record(level, [json!(format!("R{}", level - 1))]));
        parse(Format::Avro, &[record(0, [json!(last)])].into_iter().chain(links).collect())
    };
    assert!(rules(&avro("long"), &avro("int")).is_empty());
    assert_eq!(rules(&avro("int"), &avro("long")), ["SCHEMA_TOO_COMPLEX"]);
}

#[test]
fn forward_references_cannot_nest_the_canonical_text_past_the_limit() {
    let links = (0..2_000).map(|level| record(level, [json!(format!("R{}", level + 1))]));
    let text = links.chain([record(2_000, [])]).collect::<Value>().to_string();
    assert_eq!(
        Schema::parse(Format::Avro, &text).unwrap_err().to_string(),
        "line 1, column 1: nested too deeply once each type is defined at its first use"
    );
}

#[test]
fn a_chain_of_imports_stops_at_500() {
    let link = |inner: Schema, level: usize| {
        let name = format!("R{}", level - 1);
        let text = record(level, [json!(["null", name])]).to_string();
        Schema::parse_with_imports(Format::Avro, &text, vec![import(&name, inner)])
    };
    let longest = (1..=500).try_fold(parse(Format::Avro, &record(0, [])), link).unwrap();
    assert_ne!(longest.fingerprint(), parse(Format::Avro, &record(500, [])).fingerprint());
    assert_eq!(rules(&longest, &longest), ["SCHEMA_TOO_COMPLEX"]);
    assert_eq!(model_error(&longest), TOO_DEEP);
    assert_eq!(
        link(longest, 501).unwrap_err().to_string(),
        "the reference `R500` starts a chain of more than 500 references"
    );
}

#[test]
fn a_default_under_nested_unions_is_checked_at_once() {
    let either = json!(["R0", "R1"]);
    let misfit = (0..60).fold(json!(1), |inner, _| json!({"f0": inner}));
    let mut holder = record(2, [json!([record(0, [either.clone()]), record(1, [either])])]);
    holder["fields"][0]["default"] = misfit;
    let error = Schema::parse(Format::Avro, &holder.to_string()).unwrap_err().to_string();
    assert!(error.ends_with("the default of `f0` does not fit its type, union"), "{error}");
}
