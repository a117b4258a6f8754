//! Checks a value against the whole of a JSON Schema, or against one branch of it.

use std::sync::{Arc, OnceLock};

use compound_budget::Footprint;
use indexmap::{IndexMap, IndexSet};
use jsonschema::Validator;
use jsonschema::paths::LocationSegment;
use serde_json::{Map, Value, json};

use super::load::load_with;
use super::pattern::CompiledPattern;
use super::resolve::{ImportedDocuments, LocatedSchema, RefResolver, SchemaIdentity};
use super::rules::{Keyword, rules};
use super::{JsonSchema, NodeId, Pattern, as_regex};
use crate::Strictness;
use crate::model::{Segment, Validate, Violation};

#[derive(Debug)]
struct Validation {
    schema: Arc<JsonSchema>,
    /// A value must be valid under all the nodes of one of these.
    alternatives: Vec<Vec<NodeId>>,
    compiled: OnceLock<(Compiled, Footprint)>,
}

#[derive(Debug)]
struct Compiled {
    validator: Result<Validator, String>,
    /// Those of all its `anyOf` and the like, and its patterns for names. One value may meet them all.
    branches: u64,
}

pub(super) fn validation(
    schema: &Arc<JsonSchema>,
    alternatives: Vec<Vec<NodeId>>,
) -> Arc<dyn Validate> {
    Arc::new(Validation { schema: schema.clone(), alternatives, compiled: OnceLock::new() })
}

impl Validation {
    /// The first call compiles the schema. Formats only describe, and are not checked.
    fn compiled(&self) -> &Compiled {
        let compile = || {
            let (schema, branches) = self_contained(&self.schema, &self.alternatives);
            let validator = jsonschema::draft202012::options()
                .offline()
                .with_keyword("pattern", |_, source, _| {
                    Ok(Box::new(Pattern::new(source.as_str().unwrap_or_default()).compiled()))
                })
                .build(&schema);
            Compiled { validator: validator.map_err(|error| error.to_string()), branches }
        };
        &self.compiled.get_or_init(|| Footprint::of(compile)).0
    }
}

impl Compiled {
    /// Neither parsing nor validating can be stopped, so a budget is asked first.
    fn parse(&self, json: &[u8]) -> serde_json::Result<Value> {
        compound_budget::check_before(|| {
            let values = json.iter().filter(|byte| matches!(byte, b',' | b'[' | b'{')).count();
            compound_budget::check_ahead(values * size_of::<Value>());
            values as u64 * self.branches
        });
        serde_json::from_slice(json)
    }
}

impl Validate for Validation {
    fn allows(&self, value: &[u8]) -> bool {
        let compiled = self.compiled();
        let both = compiled.validator.as_ref().ok().zip(compiled.parse(value).ok());
        both.is_some_and(|(validator, value)| validator.is_valid(&value))
    }

    fn check(&self, record: &[u8]) -> Result<(), Violation> {
        let unchecked = |cause: &dyn std::fmt::Display| Violation {
            location: Vec::new(),
            cause: format!("it cannot be checked against its schema: {cause}"),
            keyword: None,
        };
        let compiled = self.compiled();
        let validator = compiled.validator.as_ref().map_err(|cause| unchecked(cause))?;
        let record = compiled.parse(record).map_err(|error| unchecked(&error))?;
        if validator.is_valid(&record) {
            return Ok(());
        }
        validator.validate(&record).map_err(|error| Violation {
            location: error.instance_path().into_iter().map(segment).collect(),
            cause: format!("the target schema refuses it: {}", error.masked_with("it")),
            keyword: Some(error.kind().keyword().to_owned()),
        })
    }
}

fn segment(segment: LocationSegment<'_>) -> Segment {
    match segment {
        LocationSegment::Property(name) => Segment::Key(name.into_owned()),
        LocationSegment::Index(index) => Segment::Index(index),
    }
}

/// One document in one draft, so that each reference leads where it does in the model. The
/// number is that of its branches.
fn self_contained(schema: &JsonSchema, alternatives: &[Vec<NodeId>]) -> (Value, u64) {
    let (document, library) = (schema.document(), ImportedDocuments::of(&schema.imports));
    let resolver = RefResolver::new(&document, &schema.imports, &library);
    let mut writer = Writer {
        resolver: &resolver,
        referenced: IndexMap::new(),
        name_patterns: Vec::new(),
        branches: 0,
    };
    // A node with no text of its own is an entry in a list of types, which the model holds.
    let sources = load_with(&resolver, Strictness::Lenient).sources;
    let mut alternatives = Vec::from_iter(alternatives.iter().map(|nodes| {
        let parts = nodes.iter().filter_map(|id| sources.get(id));
        let parts = parts.map(|part| json!({"$ref": writer.reference(*part)}));
        json!({"allOf": Vec::from_iter(parts.chain([true.into()]))})
    }));
    let mut root = match alternatives.len() {
        1 => alternatives.remove(0),
        _ => json!({"anyOf": alternatives}),
    };
    let mut definitions = Map::new();
    while let Some((_, &next)) = writer.referenced.get_index(definitions.len()) {
        definitions.insert(definitions.len().to_string(), writer.schema(next));
    }
    root["$defs"] = definitions.into();
    (root, (writer.branches + writer.name_patterns.len()) as u64)
}

struct Writer<'r, 'j> {
    resolver: &'r RefResolver<'j>,
    /// A position here is the key under `$defs`.
    referenced: IndexMap<SchemaIdentity<'j>, LocatedSchema<'j>>,
    /// The validator will compile these in one go. Holding them first lets a budget see the cost.
    name_patterns: Vec<CompiledPattern>,
    branches: usize,
}

impl<'j> Writer<'_, 'j> {
    fn reference(&mut self, target: LocatedSchema<'j>) -> Value {
        format!("#/$defs/{}", self.referenced.insert_full(target.identity(), target).0).into()
    }

    fn schema(&mut self, schema: LocatedSchema<'j>) -> Value {
        if let Some(verdict) = schema.json.as_bool() {
            return verdict.into();
        }
        let rules = rules(schema, self.resolver).into_iter();
        rules.filter_map(|(keyword, rule)| Some((keyword, self.rule(keyword, rule)?))).collect()
    }

    /// Confluent takes some values that the validator would not, such as a name that is required twice.
    fn rule(&mut self, keyword: &str, rule: Keyword<'j>) -> Option<Value> {
        Some(match rule {
            Keyword::Value(value)
                if matches!(keyword, "required" | "type" | "dependentRequired") =>
            {
                without_repeats(value)
            }
            Keyword::Value(step) if keyword == "multipleOf" => {
                step.as_f64().is_some_and(|step| step > 0.0).then_some(step)?
            }
            Keyword::Value(count) if is_count(keyword) && count.as_f64() < Some(0.0) => 0.into(),
            Keyword::Value(value) => value,
            Keyword::List(list) if list.is_empty() && keyword == "prefixItems" => return None,
            Keyword::List(list) if list.is_empty() => {
                json!([!matches!(keyword, "anyOf" | "oneOf")])
            }
            Keyword::Reference(target) => self.reference(target),
            Keyword::Schema(inner) => self.schema(inner),
            Keyword::List(list) => {
                self.branches += list.len();
                list.into_iter().map(|it| self.schema(it)).collect()
            }
            Keyword::Named(named) => {
                let entry = |(name, it): (&str, _)| {
                    if keyword != "patternProperties" {
                        return (name.to_owned(), self.schema(it));
                    }
                    self.name_patterns.push(Pattern::new(name).compiled());
                    (as_regex(name), self.schema(it))
                };
                named.into_iter().map(entry).collect()
            }
        })
    }
}

fn is_count(keyword: &str) -> bool {
    ["Length", "Items", "Contains", "Properties"].iter().any(|counted| keyword.ends_with(counted))
        && keyword != "uniqueItems"
}

fn without_repeats(names: Value) -> Value {
    match names {
        Value::Array(names) => IndexSet::<Value>::from_iter(names).into_iter().collect(),
        Value::Object(lists) => {
            lists.into_iter().map(|(name, list)| (name, without_repeats(list))).collect()
        }
        _ => names,
    }
}
