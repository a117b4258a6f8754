//! Confluent's rules for JSON Schema. They compare structure, which is not quite subtyping.
//!
//! Only refusals are reported. A path is a JSON pointer into the schema, with `$ref`s followed.

mod array;
mod combined;
mod object;
mod scalar;

use super::search::{AddressPair, Differences, PairSearch, SearchResult, report};
use super::{Incompatibility, Policy};
use crate::compat::Rule;
use crate::json::{AdditionalRule, Graph, JsonSchema, NodeId, NodeKind};

pub(super) fn can_read(
    reader: &JsonSchema,
    writer: &JsonSchema,
    policy: Policy,
) -> Vec<Incompatibility> {
    let (reader, writer) = (reader.graph(), writer.graph());
    let mut diff = JsonChecker { reader, writer, policy, search: PairSearch::default() };
    let outcome = diff.schemas(Graph::ROOT, Graph::ROOT);
    report(outcome, |steps| if steps.is_empty() { "#/".to_owned() } else { format!("#{steps}") })
}

struct JsonChecker<'g> {
    reader: &'g Graph,
    writer: &'g Graph,
    policy: Policy,
    search: PairSearch,
}

/// A keyword for what stands beyond the declared parts, and the rules that refuse a change to it.
struct ExtraKeyword {
    keyword: &'static str,
    removed: Rule,
    narrowed: Rule,
}

impl JsonChecker<'_> {
    fn schemas(&mut self, reader: NodeId, writer: NodeId) -> SearchResult {
        let pair = AddressPair::of(self.reader.target(reader), self.writer.target(writer));
        if let Some(known) = self.search.begin(pair)? {
            return Ok(known);
        }
        let found = self.shapes(reader, writer)?;
        self.search.end(pair, found)
    }

    fn shapes(&mut self, reader: NodeId, writer: NodeId) -> SearchResult {
        let (read, written) = (self.reader.target(reader), self.writer.target(writer));
        match (&read.shape, &written.shape) {
            (NodeKind::Any, _) | (_, NodeKind::Never) => Ok(Differences::default()),
            (NodeKind::Combined(how, branches), NodeKind::Combined(written_how, written)) => {
                self.both_combined((*how, branches), (*written_how, written))
            }
            (NodeKind::Object(read), NodeKind::Object(written)) => self.objects(read, written),
            (NodeKind::Array(read), NodeKind::Array(written)) => self.arrays(read, written),
            (NodeKind::Not(read), NodeKind::Not(written)) => {
                self.not_type_extended(*read, *written)
            }
            (NodeKind::Combined(..), _) | (_, NodeKind::Combined(..)) => {
                self.one_combined(reader, writer)
            }
            _ => {
                self.search.spend(read.shape.listed().len() + written.shape.listed().len())?;
                Ok(scalar::compare(self, reader, writer))
            }
        }
    }

    /// What the reader rules out, the writer must rule out too, so the roles are swapped.
    fn not_type_extended(&mut self, reader: NodeId, writer: NodeId) -> SearchResult {
        std::mem::swap(&mut self.reader, &mut self.writer);
        let is_narrowed = self.schemas(writer, reader)?.is_empty();
        std::mem::swap(&mut self.reader, &mut self.writer);
        let mut found = Differences::default();
        if !is_narrowed {
            found.add(
                Rule::NotTypeExtended,
                "/not",
                "the reader rules out more than the writer does",
            );
        }
        Ok(found)
    }

    fn extra(
        &mut self,
        rules: &ExtraKeyword,
        reader: AdditionalRule,
        writer: AdditionalRule,
        is_lenient: bool,
    ) -> SearchResult {
        let step = format_args!("/{}", rules.keyword);
        let mut found = Differences::default();
        match (reader, writer) {
            (AdditionalRule::Matching(reader), AdditionalRule::Matching(writer)) => {
                found.add_under(step, self.schemas(reader, writer)?);
            }
            _ if is_lenient => {}
            (AdditionalRule::Allowed, _) | (_, AdditionalRule::Forbidden) => {}
            (AdditionalRule::Forbidden, _) => {
                let cause =
                    "the writer may send more than it declares, and the reader forbids that";
                found.add(rules.removed, step, cause);
            }
            (AdditionalRule::Matching(_), AdditionalRule::Allowed) => {
                let cause =
                    "the reader has a schema for undeclared values, and the writer has none";
                found.add(rules.narrowed, step, cause);
            }
        }
        Ok(found)
    }
}
