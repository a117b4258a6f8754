//! The keywords of a subschema that decide what is valid, in the terms of draft 2020-12.

use std::collections::BTreeMap;

use serde_json::Value;

use super::dialect::JsonSchemaDraft::{self, V4, V6, V7, V2019, V2020};
use super::resolve::{LocatedSchema, RefResolver};
use crate::document::Json;

pub(super) enum Keyword<'j> {
    Value(Value),
    Reference(LocatedSchema<'j>),
    Schema(LocatedSchema<'j>),
    List(Vec<LocatedSchema<'j>>),
    Named(BTreeMap<&'j str, LocatedSchema<'j>>),
}

pub(super) type Keywords<'j> = BTreeMap<&'static str, Keyword<'j>>;

/// Each keyword comes with the first draft that has it.
const VALUES: [(&str, JsonSchemaDraft); 20] = [
    ("type", V4),
    ("enum", V4),
    ("const", V4),
    ("multipleOf", V4),
    ("minimum", V4),
    ("maximum", V4),
    ("exclusiveMinimum", V4),
    ("exclusiveMaximum", V4),
    ("minLength", V4),
    ("maxLength", V4),
    ("pattern", V4),
    ("minItems", V4),
    ("maxItems", V4),
    ("uniqueItems", V4),
    ("minContains", V2019),
    ("maxContains", V2019),
    ("minProperties", V4),
    ("maxProperties", V4),
    ("required", V4),
    ("dependentRequired", V2019),
];
const SCHEMAS: [(&str, JsonSchemaDraft); 15] = [
    ("allOf", V4),
    ("anyOf", V4),
    ("oneOf", V4),
    ("not", V4),
    ("if", V7),
    ("then", V7),
    ("else", V7),
    ("items", V4),
    ("additionalItems", V4),
    ("prefixItems", V2020),
    ("contains", V6),
    ("unevaluatedItems", V2019),
    ("propertyNames", V6),
    ("additionalProperties", V4),
    ("unevaluatedProperties", V2019),
];
const NAMED_SCHEMAS: [(&str, JsonSchemaDraft); 3] =
    [("properties", V4), ("patternProperties", V4), ("dependentSchemas", V2019)];

pub(super) fn rules<'j>(schema: LocatedSchema<'j>, resolver: &RefResolver<'j>) -> Keywords<'j> {
    let (mut rules, draft) = (Keywords::new(), resolver.draft(schema));
    let reference =
        ["$ref", "$dynamicRef", "$recursiveRef"].iter().find_map(|it| schema.json.text(it));
    let target = reference.and_then(|reference| resolver.resolve(schema, reference));
    rules.extend(target.map(|target| ("$ref", Keyword::Reference(target))));
    if reference.is_some() && draft < V2019 {
        return rules;
    }
    let present = |&(keyword, since): &(&'static str, JsonSchemaDraft)| {
        schema.json.get(keyword).filter(|_| draft >= since).map(|json| (keyword, json))
    };
    let inner = |json: &'j Json<'j>| LocatedSchema { json, ..schema };
    for (keyword, json) in VALUES.iter().filter_map(present) {
        rules.insert(keyword, Keyword::Value(json.to_value()));
    }
    for (keyword, json) in SCHEMAS.iter().filter_map(present) {
        let list = json.as_array().map(|list| Keyword::List(list.iter().map(inner).collect()));
        rules.insert(keyword, list.unwrap_or(Keyword::Schema(inner(json))));
    }
    for (keyword, json) in NAMED_SCHEMAS.iter().filter_map(present) {
        rules.insert(
            keyword,
            Keyword::Named(json.members().map(|(name, it)| (name, inner(it))).collect()),
        );
    }
    for (name, json) in schema.json.get("dependencies").into_iter().flat_map(Json::members) {
        add_dependency(&mut rules, name, inner(json));
    }
    respell_old_keywords(&mut rules);
    rules
}

/// Before 2019-09, one keyword had both kinds of dependency.
fn add_dependency<'j>(rules: &mut Keywords<'j>, name: &'j str, dependency: LocatedSchema<'j>) {
    let rule = match dependency.json.as_array() {
        Some(_) => {
            rules.entry("dependentRequired").or_insert(Keyword::Value(serde_json::json!({})))
        }
        None => rules.entry("dependentSchemas").or_insert(Keyword::Named(BTreeMap::new())),
    };
    match rule {
        Keyword::Value(Value::Object(lists)) => {
            _ = lists.insert(name.to_owned(), dependency.json.to_value())
        }
        Keyword::Named(schemas) => _ = schemas.insert(name, dependency),
        _ => {}
    }
}

/// Tuples, and draft 4's exclusive bounds.
fn respell_old_keywords(rules: &mut Keywords<'_>) {
    let after_tuple = rules.remove("additionalItems");
    if let Some(Keyword::List(_)) = rules.get("items") {
        let tuple = rules.remove("items");
        rules.extend(tuple.map(|it| ("prefixItems", it)));
        rules.extend(after_tuple.map(|it| ("items", it)));
    }
    for (exclusive, inclusive) in [("exclusiveMinimum", "minimum"), ("exclusiveMaximum", "maximum")]
    {
        if let Some(&Keyword::Value(Value::Bool(is_exclusive))) = rules.get(exclusive) {
            rules.remove(exclusive);
            let bound = is_exclusive.then(|| rules.remove(inclusive)).flatten();
            rules.extend(bound.map(|it| (exclusive, it)));
        }
    }
}
