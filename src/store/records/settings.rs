//! What can be set on a subject or a context.

use compound_api::Evolution;
use compound_export::RuleClient;
use compound_schema::compat::{Level, Policy};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{Metadata, RuleSet, maybe_quoted};

/// Each is inherited on its own. `None` clears it.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Setting {
    Config(Option<Box<Config>>),
    Evolution(Option<Evolution>),
    /// Whether new versions get rules for Confluent's deserializers.
    MigrationRules(Option<bool>),
    /// The clients in which those rules must work.
    MigrationClients(Option<Vec<RuleClient>>),
    /// Whether a mapping needs a trial before it is approved.
    RequireTrial(Option<bool>),
    Mode(Option<Mode>),
}

/// Confluent's config.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Config {
    /// Another subject, which requests for this one go to.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub alias: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub alias_for_deks: Option<String>,
    /// The default of the `normalize` flag.
    #[serde(default, deserialize_with = "maybe_quoted", skip_serializing_if = "Option::is_none")]
    pub normalize: Option<bool>,
    /// Enforces the metadata property `confluent:reserved`.
    #[serde(default, deserialize_with = "maybe_quoted", skip_serializing_if = "Option::is_none")]
    pub validate_fields: Option<bool>,
    /// Unless it is false, new schemas are parsed strictly.
    #[serde(default, deserialize_with = "maybe_quoted", skip_serializing_if = "Option::is_none")]
    pub validate_new_schemas: Option<bool>,
    #[serde(default, deserialize_with = "maybe_quoted", skip_serializing_if = "Option::is_none")]
    pub validate_rules: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<compound_api::openapi::Level>)]
    pub compatibility: Option<Level>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<compound_api::openapi::Policy>)]
    pub compatibility_policy: Option<Policy>,
    /// A metadata property. Only versions that agree on it are compared.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub compatibility_group: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub default_metadata: Option<Metadata>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub override_metadata: Option<Metadata>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub default_rule_set: Option<RuleSet>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub override_rule_set: Option<RuleSet>,
}

impl Config {
    /// The two layers of metadata are merged, so a name that either marks is sensitive in both.
    pub fn sensitive_names(&self) -> impl Iterator<Item = &String> {
        self.default_metadata.iter().chain(&self.override_metadata).flat_map(|it| &it.sensitive)
    }

    pub fn without_sensitive_values(&self) -> Self {
        let mut shown = self.clone();
        for metadata in shown.default_metadata.iter_mut().chain(&mut shown.override_metadata) {
            self.sensitive_names().for_each(|name| _ = metadata.properties.remove(name));
        }
        shown
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "UPPERCASE")]
pub enum Mode {
    #[default]
    ReadWrite,
    ReadOnly,
    /// As `READONLY`. At the top level it also overrides the mode of every subject and context.
    #[serde(rename = "READONLY_OVERRIDE")]
    ReadOnlyOverride,
    /// Registrations bring their own ids and skip every check.
    Import,
    /// As `IMPORT`, for `:.__GLOBAL:` alone.
    Forward,
}

impl Mode {
    pub fn is_read_only(self) -> bool {
        matches!(self, Self::ReadOnly | Self::ReadOnlyOverride)
    }

    pub fn is_import(self) -> bool {
        matches!(self, Self::Import | Self::Forward)
    }
}
