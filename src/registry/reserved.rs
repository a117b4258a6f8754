//! `validateFields`: the names that a schema promises never to use.

use std::collections::BTreeSet;

use compound_schema::Schema;
use compound_schema::model::Kind;

use super::inherit::property;
use crate::store::Content;

/// A message for each reserved name that `new` uses as a top-level field, or no longer reserves.
pub fn reserved_field_problems(
    new: &Content,
    schema: &Schema,
    latest: Option<&Content>,
) -> Vec<String> {
    let reserved = reserved_names(new);
    let before = latest.map(reserved_names).unwrap_or_default();
    let released = before.difference(&reserved).map(|name| {
        format!(
            "the new schema no longer reserves the field `{name}`, which the latest version does"
        )
    });
    let used = reserved
        .iter()
        .filter(|name| has_top_level_field(schema, name))
        .map(|name| format!("the new schema has the field `{name}`, which is reserved"));
    released.chain(used).collect()
}

fn reserved_names(content: &Content) -> BTreeSet<&str> {
    let list = property(content, "confluent:reserved").unwrap_or_default();
    list.split(',').map(str::trim).filter(|name| !name.is_empty()).collect()
}

fn has_top_level_field(schema: &Schema, name: &str) -> bool {
    schema.model().is_ok_and(|model| match model.root.kind {
        Kind::Record(root) => model.record(root).field(name).is_some(),
        _ => false,
    })
}
