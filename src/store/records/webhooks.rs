//! Where events are sent, and how far that has got.

use std::fmt;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct WebhookRow {
    pub name: String,
    /// Whoever has a URL of Slack's can post with it.
    pub url: Secret,
    pub format: WebhookFormat,
    /// With none, it gets all.
    pub events: Vec<EventType>,
    pub subject_prefix: Option<String>,
    /// Where people reach the registry, for links.
    pub registry_url: Option<String>,
    pub secret: Secret,
    /// The one before, and until when it signs too.
    pub retired_secret: Option<(Secret, i64)>,
    pub actor: String,
    pub at_ms: i64,
}

/// A text that must not be printed by accident.
#[derive(Clone, Serialize, Deserialize)]
pub struct Secret(String);

impl Secret {
    pub fn new(text: String) -> Self {
        Self(text)
    }

    pub fn expose(&self) -> &str {
        &self.0
    }
}

impl fmt::Debug for Secret {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Secret")
    }
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize, ToSchema, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum WebhookFormat {
    /// The event as JSON
    #[default]
    Standard,
    /// A message for an incoming webhook of Slack's
    Slack,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub enum EventType {
    #[serde(rename = "version.held")]
    VersionHeld,
    #[serde(rename = "version.registered")]
    VersionRegistered,
    #[serde(rename = "version.deprecated")]
    VersionDeprecated,
    #[serde(rename = "version.undeprecated")]
    VersionUndeprecated,
    #[serde(rename = "mapping.proposed")]
    MappingProposed,
    #[serde(rename = "mapping.approved")]
    MappingApproved,
    #[serde(rename = "mapping.rejected")]
    MappingRejected,
    #[serde(rename = "mapping.revoked")]
    MappingRevoked,
    #[serde(rename = "mapping.waived")]
    MappingWaived,
    /// It is sent only when someone asks for it.
    #[serde(rename = "webhook.test")]
    Test,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct WebhookProgress {
    pub name: String,
    /// The last write whose events have all been delivered.
    pub seq: i64,
    /// How many of the next write's events have been.
    pub events_done: i32,
    /// Of the attempts at the next event.
    pub failures: i32,
    pub last_error: String,
    /// The receiver has said that it wants no more.
    pub is_gone: bool,
    /// No replica starts on it before.
    pub due_at_ms: i64,
}
