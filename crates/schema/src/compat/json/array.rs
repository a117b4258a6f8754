//! Items, and tuple positions, which come and go as properties do.

use super::scalar::{BoundKeyword, bounds};
use super::{ExtraKeyword, JsonChecker};
use crate::compat::Rule;
use crate::compat::search::{Differences, SearchResult};
use crate::json::{AdditionalRule, ArrayRules, NodeId, NodeKind};

const COUNT: [BoundKeyword; 2] = [
    BoundKeyword("minItems", Rule::MinItemsAdded, Rule::MinItemsIncreased),
    BoundKeyword("maxItems", Rule::MaxItemsAdded, Rule::MaxItemsDecreased),
];
const CONTAINS: [BoundKeyword; 2] = [
    BoundKeyword("minContains", Rule::MinContainsAdded, Rule::MinContainsIncreased),
    BoundKeyword("maxContains", Rule::MaxContainsAdded, Rule::MaxContainsDecreased),
];
const ADDITIONAL: ExtraKeyword = ExtraKeyword {
    keyword: "additionalItems",
    removed: Rule::AdditionalItemsRemoved,
    narrowed: Rule::AdditionalItemsNarrowed,
};
const UNEVALUATED: ExtraKeyword = ExtraKeyword {
    keyword: "unevaluatedItems",
    removed: Rule::UnevaluatedItemsRemoved,
    narrowed: Rule::UnevaluatedItemsNarrowed,
};

impl JsonChecker<'_> {
    pub(super) fn arrays(&mut self, reader: &ArrayRules, writer: &ArrayRules) -> SearchResult {
        let mut found = Differences::default();
        match (reader.items, writer.items) {
            (Some(read), Some(written)) => found.add_under("/items", self.schemas(read, written)?),
            (Some(_), None) => {
                let cause = "the reader has a schema for the items, and the writer has none";
                found.add(Rule::SchemaAdded, "/items", cause);
            }
            (None, _) => {}
        }
        found.add_under("", self.tuples(reader, writer)?);
        bounds(&COUNT, reader.count, writer.count, &mut found);
        bounds(&CONTAINS, reader.contains, writer.contains, &mut found);
        if reader.is_unique && !writer.is_unique {
            let cause = "the writer may repeat an item, and the reader forbids that";
            found.add(Rule::UniqueItemsAdded, "/uniqueItems", cause);
        }
        Ok(found)
    }

    fn tuples(&mut self, reader: &ArrayRules, writer: &ArrayRules) -> SearchResult {
        let positions = reader.tuple.len().max(writer.tuple.len());
        self.search.spend(positions)?;
        let mut found = Differences::default();
        for position in 0..positions {
            let inner = match (reader.tuple.get(position), writer.tuple.get(position)) {
                (Some(&read), Some(&written)) => self.schemas(read, written)?,
                (Some(&read), None) => self.item_added(read, writer)?,
                (None, Some(&written)) => self.item_removed(written, reader)?,
                (None, None) => break,
            };
            found.add_under(format_args!("/items/{position}"), inner);
        }
        found.add_under("", self.extra(&ADDITIONAL, reader.additional, writer.additional, false)?);
        found.add_under(
            "",
            self.extra(&UNEVALUATED, reader.unevaluated, writer.unevaluated, false)?,
        );
        Ok(found)
    }

    fn item_added(&mut self, schema: NodeId, writer: &ArrayRules) -> SearchResult {
        const CAUSE: &str = "the reader takes less at this position than the writer may send there";
        let mut found = Differences::default();
        match writer.additional.or(writer.unevaluated) {
            AdditionalRule::Allowed
                if !matches!(self.reader.target(schema).shape, NodeKind::Any) =>
            {
                found.add(Rule::ItemAddedToOpenContentModel, "", CAUSE);
            }
            AdditionalRule::Matching(cover) => {
                found = self.schemas(schema, cover)?;
                if !found.is_empty() {
                    found.add(Rule::ItemAddedNotCoveredByPartiallyOpenContentModel, "", CAUSE);
                }
            }
            _ => {}
        }
        Ok(found)
    }

    fn item_removed(&mut self, schema: NodeId, reader: &ArrayRules) -> SearchResult {
        const CAUSE: &str =
            "the writer has an item here that the reader neither declares nor admits";
        let mut found = Differences::default();
        match reader.additional.or(reader.unevaluated) {
            AdditionalRule::Forbidden
                if !matches!(self.writer.target(schema).shape, NodeKind::Never) =>
            {
                found.add(Rule::ItemRemovedFromClosedContentModel, "", CAUSE);
            }
            AdditionalRule::Matching(cover) => {
                found = self.schemas(cover, schema)?;
                if !found.is_empty() {
                    found.add(Rule::ItemRemovedNotCoveredByPartiallyOpenContentModel, "", CAUSE);
                }
            }
            _ => {}
        }
        Ok(found)
    }
}
