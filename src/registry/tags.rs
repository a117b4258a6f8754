//! Adding, removing and finding the tags inside a schema's text.

use std::collections::HashMap;

use compound_schema::Schema;
use compound_schema::tags::{Entity, visit_tags};
use indexmap::{IndexMap, IndexSet};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::inherit::merge_rules;
use super::{DeletedFilter, Error, Result, Submission, VersionSpec, View};
use crate::store::{Metadata, RuleSet, Subject, maybe_quoted, null_as_default};

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Tagged {
    #[schema(value_type = compound_api::openapi::Entity)]
    schema_entity: Entity,
    tags: Vec<String>,
}

/// The places that have any of the `wanted` tags, each with those that it has. `*` wants all.
pub fn find_tags(schema: &Schema, wanted: &[String]) -> Result<Vec<Tagged>> {
    let mut found = Vec::new();
    let mut collect = |schema_entity, tags: &mut Vec<String>| {
        let mut tags = tags.clone();
        tags.retain(|tag| wanted.iter().any(|wanted| wanted == "*" || wanted == tag));
        if !tags.is_empty() {
            found.push(Tagged { schema_entity, tags });
        }
    };
    visit_tags(schema, &mut collect).map_err(Error::invalid_schema)?;
    Ok(found)
}

impl Submission {
    pub(super) fn edits_tags(&self) -> bool {
        self.propagate_schema_tags
            || !self.schema_tags_to_add.is_empty()
            || !self.schema_tags_to_remove.is_empty()
    }

    /// The text of `schema` with the tags of `previous`, where their places remain, and the edits.
    pub(super) fn retagged(&self, schema: &Schema, previous: Option<&Schema>) -> Result<String> {
        let carried =
            previous.map(|previous| find_tags(previous, &["*".to_owned()])).transpose()?;
        let carried: HashMap<_, _> =
            carried.into_iter().flatten().map(|it| (it.schema_entity, it.tags)).collect();
        let mut added = by_entity(&self.schema_tags_to_add);
        let mut removed = by_entity(&self.schema_tags_to_remove);
        let mut edit = |entity: Entity, tags: &mut Vec<String>| {
            let mut all: IndexSet<String> = tags.drain(..).collect();
            all.extend(carried.get(&entity).into_iter().flatten().cloned());
            all.extend(added.swap_remove(&entity).unwrap_or_default());
            let unwanted = removed.swap_remove(&entity).unwrap_or_default();
            tags.extend(all.into_iter().filter(|tag| !unwanted.contains(tag)));
        };
        let text = visit_tags(schema, &mut edit).map_err(Error::invalid_schema)?;
        match added.keys().chain(removed.keys()).next() {
            Some(unmatched) => {
                Err(Error::InvalidSchema(format!("it has nothing to tag at '{}'", unmatched.path)))
            }
            None => Ok(text),
        }
    }
}

fn by_entity(edits: &[Tagged]) -> IndexMap<Entity, IndexSet<String>> {
    let mut tags: IndexMap<_, IndexSet<_>> = IndexMap::new();
    for Tagged { schema_entity: Entity { path, kind }, tags: these } in edits {
        let entity = Entity { path: path.trim_start_matches('.').to_owned(), kind: *kind };
        tags.entry(entity).or_default().extend(these.iter().cloned());
    }
    tags
}

/// A new version made from an old one, with other tags, metadata or rules.
#[derive(Default, Deserialize, ToSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct Retagging {
    /// The number that the new version must get.
    #[serde(deserialize_with = "maybe_quoted")]
    new_version: i32,
    #[serde(deserialize_with = "null_as_default")]
    tags_to_add: Vec<Tagged>,
    #[serde(deserialize_with = "null_as_default")]
    tags_to_remove: Vec<Tagged>,
    metadata: Option<Metadata>,
    rule_set: Option<RuleSet>,
    /// Laid over the latest version's rules.
    rules_to_merge: Option<RuleSet>,
    /// The names of rules to take out of them.
    #[serde(deserialize_with = "null_as_default")]
    rules_to_remove: Vec<String>,
}

impl Retagging {
    /// The registration that it amounts to.
    pub fn submission(
        &self,
        view: &View,
        subject: &Subject,
        spec: VersionSpec,
    ) -> Result<Submission> {
        let subject = view.resolve_alias(subject);
        let base = view.version(&subject, spec, DeletedFilter::Hidden)?.content();
        let latest = view.version(&subject, VersionSpec::Latest, DeletedFilter::Hidden)?.content();
        Ok(Submission {
            schema: base.text.clone(),
            schema_type: Some(base.format.to_string()),
            references: base.references.clone(),
            metadata: self.metadata.clone().or_else(|| base.metadata.clone()),
            rule_set: self.rules_after(latest.rule_set.as_ref())?,
            version: self.new_version,
            schema_tags_to_add: self.tags_to_add.clone(),
            schema_tags_to_remove: self.tags_to_remove.clone(),
            ..Submission::default()
        })
    }

    fn rules_after(&self, latest: Option<&RuleSet>) -> Result<Option<RuleSet>> {
        if self.rules_to_merge.is_none() && self.rules_to_remove.is_empty() {
            return Ok(self.rule_set.clone());
        }
        if self.rule_set.is_some() {
            let problem = "ruleSet cannot be given with rulesToMerge or rulesToRemove";
            return Err(Error::InvalidRuleSet(problem.to_owned()));
        }
        let mut merged =
            latest.into_iter().chain(&self.rules_to_merge).cloned().reduce(merge_rules);
        for rules in merged.iter_mut().flat_map(RuleSet::lists_mut) {
            rules.retain(|rule| !self.rules_to_remove.contains(&rule.name));
        }
        Ok(merged)
    }
}
