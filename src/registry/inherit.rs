//! How a new version gets its metadata and rules.

use std::collections::HashSet;

use super::migration::given_rules;
use super::{Error, Result};
use crate::store::{Config, Content, Metadata, Rule, RuleMode, RuleSet, VersionNumber};

/// The metadata property that records a version's own number.
pub const VERSION_PROPERTY: &str = "confluent:version";
const MAX_RULE_NAME_CHARS: usize = 256;

pub fn adds_anything(config: &Config) -> bool {
    config.default_metadata.is_some()
        || config.override_metadata.is_some()
        || config.default_rule_set.is_some()
        || config.override_rule_set.is_some()
}

/// Lays the config's defaults, the content's own or else `latest`'s, and the config's overrides
/// over one another.
pub fn inherit(content: &mut Content, latest: Option<&Content>, config: &Config) {
    let metadata = content.metadata.take().or_else(|| latest?.metadata.clone());
    let layers = [config.default_metadata.clone(), metadata, config.override_metadata.clone()];
    content.metadata = layers.into_iter().flatten().reduce(merge_metadata);

    let rule_set = content.rule_set.take().or_else(|| latest?.rule_set.clone());
    let rule_set = given_rules(rule_set.as_ref());
    let layers = [config.default_rule_set.clone(), rule_set, config.override_rule_set.clone()];
    content.rule_set = layers.into_iter().flatten().reduce(merge_rules);
}

/// Writes the version's number into its metadata, if `asked` or if there is a number already.
pub fn stamp_version(content: &mut Content, number: VersionNumber, asked: bool) {
    if asked || property(content, VERSION_PROPERTY).is_some() {
        let properties = &mut content.metadata.get_or_insert_default().properties;
        properties.insert(VERSION_PROPERTY.to_owned(), number.to_string());
    }
}

pub fn property<'a>(content: &'a Content, name: &str) -> Option<&'a str> {
    content.metadata.as_ref()?.properties.get(name).map(String::as_str)
}

fn merge_metadata(mut lower: Metadata, upper: Metadata) -> Metadata {
    lower.tags.extend(upper.tags);
    lower.properties.extend(upper.properties);
    lower.sensitive.extend(upper.sensitive);
    lower
}

pub fn merge_rules(mut lower: RuleSet, mut upper: RuleSet) -> RuleSet {
    for (kept, added) in lower.lists_mut().into_iter().zip(upper.lists_mut()) {
        let names: HashSet<&str> = added.iter().map(|rule| rule.name.as_str()).collect();
        kept.retain(|rule| !names.contains(rule.name.as_str()));
        kept.append(added);
    }
    lower.enable_at = upper.enable_at.or(lower.enable_at);
    lower
}

pub fn validate_rules(rule_set: &RuleSet) -> Result<()> {
    let mut names = HashSet::new();
    for (index, rule) in rule_set.rules().enumerate() {
        let problem = if names.insert(&rule.name) {
            rule_problem(rule, index < rule_set.migration_rules.len())
        } else {
            Some("has the name of another")
        };
        if let Some(problem) = problem {
            return Err(Error::InvalidRuleSet(format!("the rule '{}' {problem}", rule.name)));
        }
    }
    Ok(())
}

fn rule_problem(rule: &Rule, migrates: bool) -> Option<&'static str> {
    let has_migration_mode =
        matches!(rule.mode, RuleMode::Upgrade | RuleMode::Downgrade | RuleMode::UpDown);
    let is_well_named = rule.name.starts_with(|first: char| first.is_alphabetic() || first == '_')
        && rule.name.chars().all(|c| c.is_alphanumeric() || matches!(c, '_' | '-'))
        && rule.name.chars().count() <= MAX_RULE_NAME_CHARS;
    if !is_well_named {
        Some(
            "needs a name of at most 256 letters, digits, `_` or `-` that starts with a letter or `_`",
        )
    } else if rule.executor.is_empty() {
        Some("has no type")
    } else if migrates && !has_migration_mode {
        Some("is a migration rule, whose mode must be UPGRADE, DOWNGRADE or UPDOWN")
    } else if !migrates && has_migration_mode {
        Some("is not a migration rule, so its mode must be WRITE, READ or WRITEREAD")
    } else {
        None
    }
}
