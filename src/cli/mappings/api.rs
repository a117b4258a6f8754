//! A registry's stored mappings, as far as the commands read them.

use std::fmt::Display;

use jiff::Timestamp;
use reqwest::Method;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value as Json, json};

use crate::cli::remote::block_on;
use crate::client::Client;
use crate::gate::MappingEnd;
use crate::registry::MappingStatus;
use crate::report::{Completeness, FieldReport};
use crate::store::MappingAction;

const PAGE: usize = 500;

pub struct MappingsApi<'c>(pub &'c Client);

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ListedMapping {
    pub id: i32,
    pub subject: String,
    pub source: MappingEnd,
    pub target: MappingEnd,
    pub revision: i32,
    pub status: MappingStatus,
    pub approved_revision: Option<i32>,
    pub last_event: i32,
    pub verdict: Completeness,
    pub flagged: usize,
    pub updated_at: Timestamp,
    pub updated_by: String,
}

#[derive(Deserialize)]
pub struct MappingDetails {
    #[serde(flatten)]
    pub summary: ListedMapping,
    pub stl: String,
    pub fields: Vec<FieldReport>,
    pub warnings: Vec<String>,
    pub history: Vec<HistoryEvent>,
}

#[derive(Deserialize)]
pub struct HistoryEvent {
    pub action: MappingAction,
    pub revision: i32,
    #[serde(default)]
    pub waiver: bool,
    pub by: String,
    pub at: Timestamp,
    #[serde(default)]
    pub note: String,
}

impl MappingsApi<'_> {
    /// All of them, newest first.
    pub fn list<T: DeserializeOwned>(
        &self,
        subject: Option<&str>,
        status: Option<&str>,
    ) -> anyhow::Result<Vec<T>> {
        let mut all = Vec::new();
        loop {
            let (offset, limit) = (all.len().to_string(), PAGE.to_string());
            let mut query = vec![("offset", offset.as_str()), ("limit", &limit)];
            query.extend(subject.map(|subject| ("subject", subject)));
            query.extend(status.map(|status| ("status", status)));
            let page: Vec<T> = block_on(self.0.get(&["api", "v1", "mappings"], &query))?;
            let is_last = page.len() < PAGE;
            all.extend(page);
            if is_last {
                return Ok(all);
            }
        }
    }

    pub fn get(&self, id: i32, revision: Option<i32>) -> anyhow::Result<MappingDetails> {
        self.get_as(id, revision)
    }

    pub fn get_as<T: DeserializeOwned>(&self, id: i32, revision: Option<i32>) -> anyhow::Result<T> {
        let revision = revision.map(|revision| revision.to_string());
        let query = Vec::from_iter(revision.as_deref().map(|revision| ("revision", revision)));
        block_on(self.0.get(&["api", "v1", "mappings", &id.to_string()], &query))
    }

    /// `decision` is `approve`, `reject`, `revoke` or `waive`.
    pub fn decide(
        &self,
        id: i32,
        (revision, last_event): (i32, Option<i32>),
        decision: &str,
        note: &str,
    ) -> anyhow::Result<ListedMapping> {
        let path = ["api", "v1", "mappings", &id.to_string(), decision];
        block_on(self.0.write(
            Method::POST,
            &path,
            &[],
            &json!({"revision": revision, "lastEvent": last_event, "note": note}),
        ))
    }

    /// `source` and `target` are schema references. A mapping that they have already is found.
    pub fn propose(
        &self,
        subject: &str,
        source: Json,
        target: Json,
    ) -> anyhow::Result<MappingDetails> {
        let body = json!({"subject": subject, "source": source, "target": target});
        block_on(self.0.write(Method::POST, &["api", "v1", "mappings"], &[], &body))
    }

    pub fn edit(
        &self,
        id: i32,
        revision: i32,
        stl: &str,
        note: &str,
    ) -> anyhow::Result<ListedMapping> {
        let body = json!({"revision": revision, "stl": stl, "note": note});
        block_on(self.0.write(Method::PUT, &["api", "v1", "mappings", &id.to_string()], &[], &body))
    }
}

impl ListedMapping {
    pub fn status_word(&self) -> &'static str {
        match self.status {
            MappingStatus::Proposed => "proposed",
            MappingStatus::Approved => "approved",
            MappingStatus::Rejected => "rejected",
            MappingStatus::Waived => "waived",
        }
    }

    pub fn sentence(&self) -> String {
        let Self { id, subject, source, target, revision, .. } = self;
        let status = self.status_word();
        format!(
            "Mapping {id} of {subject}, from {source} to {target}: revision {revision} is {status}"
        )
    }
}

/// Where a person reviews the mapping.
pub fn page_url(registry: impl Display, id: i32) -> String {
    format!("{registry}/ui#/mapping?id={id}")
}
