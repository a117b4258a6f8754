//! Checks a record against the whole of a JSON Schema.

use std::ptr;
use std::sync::OnceLock;

use indexmap::IndexMap;
use jsonschema::Validator;
use jsonschema::paths::LocationSegment;
use serde_json::{Map, Value, json};

use super::resolve::{ImportedDocuments, LocatedSchema, RefResolver};
use super::rules::{Keyword, rules};
use super::{JsonSchema, Pattern, as_regex};
use crate::document::Json;
use crate::model::{Segment, Validate, Violation};

#[derive(Debug)]
pub(super) struct Validation {
    schema: JsonSchema,
    validator: OnceLock<Result<Validator, String>>,
}

impl Validation {
    pub(super) fn of(schema: JsonSchema) -> Self {
        Self { schema, validator: OnceLock::new() }
    }
}

impl Validate for Validation {
    /// The first call compiles the schema. Formats only describe, and are not checked.
    fn check(&self, record: &[u8]) -> Result<(), Violation> {
        let unchecked = |cause: &dyn std::fmt::Display| Violation {
            location: Vec::new(),
            cause: format!("it cannot be checked against the target schema: {cause}"),
        };
        let validator = self.validator.get_or_init(|| {
            let options = jsonschema::draft202012::options().offline();
            options.build(&self_contained(&self.schema)).map_err(|error| error.to_string())
        });
        let validator = validator.as_ref().map_err(|cause| unchecked(cause))?;
        let record: Value = serde_json::from_slice(record).map_err(|error| unchecked(&error))?;
        if validator.is_valid(&record) {
            return Ok(());
        }
        validator.validate(&record).map_err(|error| Violation {
            location: error.instance_path().into_iter().map(segment).collect(),
            cause: format!("the target schema refuses it: {}", error.masked_with("it")),
        })
    }
}

fn segment(segment: LocationSegment<'_>) -> Segment {
    match segment {
        LocationSegment::Property(name) => Segment::Key(name.into_owned()),
        LocationSegment::Index(index) => Segment::Index(index),
    }
}

/// One document in one draft, so that each reference leads where it does in the model.
fn self_contained(schema: &JsonSchema) -> Value {
    let (document, library) = (schema.document(), ImportedDocuments::of(&schema.imports));
    let resolver = RefResolver::new(&document, &schema.imports, &library);
    let mut writer = Writer { resolver: &resolver, referenced: IndexMap::new() };
    let root = writer.reference(LocatedSchema { json: &document, document: 0 });
    let mut definitions = Map::new();
    while let Some((_, &next)) = writer.referenced.get_index(definitions.len()) {
        definitions.insert(definitions.len().to_string(), writer.schema(next));
    }
    json!({"$ref": root, "$defs": definitions})
}

struct Writer<'r, 'j> {
    resolver: &'r RefResolver<'j>,
    /// A position here is the key under `$defs`.
    referenced: IndexMap<*const Json<'j>, LocatedSchema<'j>>,
}

impl<'j> Writer<'_, 'j> {
    fn reference(&mut self, target: LocatedSchema<'j>) -> Value {
        format!("#/$defs/{}", self.referenced.insert_full(ptr::from_ref(target.json), target).0)
            .into()
    }

    fn schema(&mut self, schema: LocatedSchema<'j>) -> Value {
        if let Some(verdict) = schema.json.as_bool() {
            return verdict.into();
        }
        let rules = rules(schema, self.resolver).into_iter();
        rules.filter_map(|(keyword, rule)| Some((keyword, self.rule(keyword, rule)?))).collect()
    }

    /// Nothing for a pattern that only Java can read.
    fn rule(&mut self, keyword: &str, rule: Keyword<'j>) -> Option<Value> {
        Some(match rule {
            Keyword::Value(Value::String(pattern)) if keyword == "pattern" => {
                Pattern::new(&pattern).is_usable().then(|| as_regex(&pattern))?.into()
            }
            Keyword::Value(value) => value,
            Keyword::Reference(target) => self.reference(target),
            Keyword::Schema(inner) => self.schema(inner),
            Keyword::List(list) => list.into_iter().map(|it| self.schema(it)).collect(),
            Keyword::Named(named) => {
                let key = if keyword == "patternProperties" { as_regex } else { str::to_owned };
                named.into_iter().map(|(name, it)| (key(name), self.schema(it))).collect()
            }
        })
    }
}
