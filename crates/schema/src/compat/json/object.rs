//! Properties, and the content model that decides which may come and go.

use std::fmt;

use super::scalar::{BoundKeyword, bounds};
use super::{ExtraKeyword, JsonChecker};
use crate::compat::search::{Differences, SearchResult, TooComplexError};
use crate::compat::{Policy, Rule};
use crate::json::{AdditionalRule, NodeId, NodeKind, ObjectRules};

const COUNT: [BoundKeyword; 2] = [
    BoundKeyword("minProperties", Rule::MinPropertiesAdded, Rule::MinPropertiesIncreased),
    BoundKeyword("maxProperties", Rule::MaxPropertiesAdded, Rule::MaxPropertiesDecreased),
];
const ADDITIONAL: ExtraKeyword = ExtraKeyword {
    keyword: "additionalProperties",
    removed: Rule::AdditionalPropertiesRemoved,
    narrowed: Rule::AdditionalPropertiesNarrowed,
};
const UNEVALUATED: ExtraKeyword = ExtraKeyword {
    keyword: "unevaluatedProperties",
    removed: Rule::UnevaluatedPropertiesRemoved,
    narrowed: Rule::UnevaluatedPropertiesNarrowed,
};

impl JsonChecker<'_> {
    pub(super) fn objects(&mut self, reader: &ObjectRules, writer: &ObjectRules) -> SearchResult {
        let names = reader.properties.len() + writer.properties.len();
        self.search.spend(names * (1 + reader.patterns.len() + writer.patterns.len()))?;
        let mut found = Differences::default();
        for (name, &read) in &reader.properties {
            let inner = match writer.properties.get(name) {
                Some(&written) => self.schemas(read, written)?,
                None => self.property_added(name, read, reader, writer)?,
            };
            found.add_under(PointerSegment("properties", name), inner);
        }
        self.beyond_the_readers_properties(reader, writer, &mut found).map(|()| found)
    }

    /// Apart from [`Self::objects`] to keep its frame small, since schemas nest through properties.
    fn beyond_the_readers_properties(
        &mut self,
        reader: &ObjectRules,
        writer: &ObjectRules,
        found: &mut Differences,
    ) -> Result<(), TooComplexError> {
        for (name, &written) in &writer.properties {
            match reader.properties.get(name) {
                None => found.add_under(
                    PointerSegment("properties", name),
                    self.property_removed(name, written, reader)?,
                ),
                Some(&read)
                    if self.must_have(name, read, reader) && !writer.required.contains(name) =>
                {
                    let cause =
                        format!("the reader requires `{name}`, and the writer may leave it out");
                    found.add(
                        Rule::RequiredAttributeAdded,
                        PointerSegment("required", name),
                        cause,
                    );
                }
                Some(_) => {}
            }
        }
        let is_lenient = self.is_lenient();
        found.add_under(
            "",
            self.extra(&ADDITIONAL, reader.additional, writer.additional, is_lenient)?,
        );
        found.add_under(
            "",
            self.extra(&UNEVALUATED, reader.unevaluated, writer.unevaluated, is_lenient)?,
        );
        found.add_under("", self.dependency_schemas(reader, writer)?);
        dependency_arrays(reader, writer, found);
        bounds(&COUNT, reader.count, writer.count, found);
        Ok(())
    }

    fn is_lenient(&self) -> bool {
        self.policy == Policy::Lenient
    }

    /// Required by the reader, with no default to fall back on.
    fn must_have(&self, name: &str, schema: NodeId, reader: &ObjectRules) -> bool {
        let has_default =
            self.reader[schema].has_default() || self.reader.target(schema).has_default();
        reader.required.contains(name) && !has_default
    }

    fn property_added(
        &mut self,
        name: &str,
        schema: NodeId,
        reader: &ObjectRules,
        writer: &ObjectRules,
    ) -> SearchResult {
        let must_have = self.must_have(name, schema, reader);
        let lacking = || format!("the reader requires `{name}`, which the writer does not declare");
        let mut found = Differences::default();
        match undeclared(name, writer) {
            AdditionalRule::Allowed
                if matches!(self.reader.target(schema).shape, NodeKind::Any) =>
            {
                return Ok(found);
            }
            AdditionalRule::Allowed if must_have => {
                return Ok(Differences::one(
                    Rule::RequiredPropertyAddedToOpenContentModel,
                    lacking(),
                ));
            }
            AdditionalRule::Allowed if !self.is_lenient() => {
                let rule = if reader.required.contains(name) {
                    Rule::RequiredPropertyWithDefaultAddedToOpenContentModel
                } else {
                    Rule::OptionalPropertyAddedToOpenContentModel
                };
                let cause = format!(
                    "the reader gives `{name}` a schema, and the writer's object is open, \
                     so it may already send anything under that name"
                );
                found.add(rule, "", cause);
            }
            AdditionalRule::Matching(cover) => {
                found = self.schemas(schema, cover)?;
                if !found.is_empty() && !self.is_lenient() {
                    let cause = format!(
                        "the reader's `{name}` is narrower than what the writer may send undeclared"
                    );
                    found.add(Rule::PropertyAddedNotCoveredByPartiallyOpenContentModel, "", cause);
                }
            }
            AdditionalRule::Allowed | AdditionalRule::Forbidden => {}
        }
        if must_have {
            found.add(Rule::RequiredPropertyAddedToUnopenContentModel, "", lacking());
        }
        Ok(found)
    }

    fn property_removed(
        &mut self,
        name: &str,
        schema: NodeId,
        reader: &ObjectRules,
    ) -> SearchResult {
        let (mut found, rule) = match undeclared(name, reader) {
            AdditionalRule::Matching(cover) => match self.schemas(cover, schema)? {
                covered if covered.is_empty() => return Ok(covered),
                found => (found, Rule::PropertyRemovedNotCoveredByPartiallyOpenContentModel),
            },
            AdditionalRule::Forbidden
                if !matches!(self.writer.target(schema).shape, NodeKind::Never) =>
            {
                (Differences::default(), Rule::PropertyRemovedFromClosedContentModel)
            }
            _ => return Ok(Differences::default()),
        };
        if !self.is_lenient() {
            let cause = format!(
                "the writer may send `{name}`, which the reader neither declares nor admits"
            );
            found.add(rule, "", cause);
        }
        Ok(found)
    }

    fn dependency_schemas(&mut self, reader: &ObjectRules, writer: &ObjectRules) -> SearchResult {
        let mut found = Differences::default();
        for (name, &read) in &reader.dependent_schemas {
            let step = PointerSegment("dependencies", name);
            if let Some(&written) = writer.dependent_schemas.get(name) {
                found.add_under(step, self.schemas(read, written)?);
            } else {
                let cause =
                    format!("the reader asks more of an object with `{name}` than the writer does");
                found.add(Rule::DependencySchemaAdded, step, cause);
            }
        }
        Ok(found)
    }
}

fn dependency_arrays(reader: &ObjectRules, writer: &ObjectRules, found: &mut Differences) {
    for (name, needed) in &reader.dependent_required {
        let rule = match writer.dependent_required.get(name) {
            None => Rule::DependencyArrayAdded,
            Some(written) if needed.is_subset(written) => continue,
            Some(written) if needed.is_superset(written) => Rule::DependencyArrayExtended,
            Some(_) => Rule::DependencyArrayChanged,
        };
        let needed = Vec::from_iter(needed.iter().map(String::as_str)).join("`, `");
        let cause =
            format!("beside `{name}` the reader requires `{needed}`, and the writer does not");
        found.add(rule, PointerSegment("dependencies", name), cause);
    }
}

/// What `object` says of a property that it does not declare.
///
/// For Confluent, an object with patterns is closed to every name that no schema covers.
fn undeclared(name: &str, object: &ObjectRules) -> AdditionalRule {
    match object.patterns.iter().find(|(pattern, _)| pattern.matches(name)) {
        Some(&(_, schema)) => AdditionalRule::Matching(schema),
        None => match object.additional.or(object.unevaluated) {
            AdditionalRule::Allowed if !object.patterns.is_empty() => AdditionalRule::Forbidden,
            extra => extra,
        },
    }
}

/// A keyword and a name in a JSON pointer.
struct PointerSegment<'n>(&'static str, &'n str);

impl fmt::Display for PointerSegment<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "/{}/{}", self.0, self.1.replace('~', "~0").replace('/', "~1"))
    }
}
