//! The requests for a registry's stored mappings.

use std::fmt::Display;
use std::time::Duration;

use compound_api::{Bundle, TrialCounts};
use compound_client::Client;
use reqwest::Method;
use serde::de::DeserializeOwned;
use serde_json::{Value as Json, json};

use crate::cli::remote::{block_on, get_all};
use crate::http::api::{MappingBody, MappingSummary};
use crate::registry::MappingStatus;

/// The registry limits each call of its LLM, and their number.
const LLM_TIMEOUT: Duration = Duration::from_hours(1);

pub struct MappingsApi<'c>(pub &'c Client);

impl MappingsApi<'_> {
    /// All of them, newest first.
    pub fn list<T: DeserializeOwned>(
        &self,
        subject: Option<&str>,
        status: Option<&str>,
    ) -> anyhow::Result<Vec<T>> {
        let filter = [("subject", subject), ("status", status)];
        let filter = Vec::from_iter(filter.into_iter().filter_map(|(key, it)| Some((key, it?))));
        get_all(self.0, &["api", "v1", "mappings"], &filter)
    }

    pub fn get(&self, id: i32, revision: Option<i32>) -> anyhow::Result<MappingBody> {
        self.get_as(id, revision)
    }

    pub fn get_as<T: DeserializeOwned>(&self, id: i32, revision: Option<i32>) -> anyhow::Result<T> {
        let revision = revision.map(|revision| revision.to_string());
        let query = Vec::from_iter(revision.as_deref().map(|revision| ("revision", revision)));
        block_on(self.0.get(&["api", "v1", "mappings", &id.to_string()], &query))
    }

    /// The latest that has it.
    pub fn revision_with_text(
        &self,
        mapping: &MappingSummary,
        stl: &str,
    ) -> anyhow::Result<Option<MappingBody>> {
        let mut all = (1..=mapping.revision).rev().map(|number| self.get(mapping.id, Some(number)));
        all.find(|body| body.as_ref().map_or(true, |body| body.stl == stl)).transpose()
    }

    pub fn bundle(&self, id: i32, revision: i32) -> anyhow::Result<Bundle> {
        let path = ["api", "v1", "mappings", &id.to_string(), "bundle"];
        block_on(self.0.get(&path, &[("revision", &revision.to_string())]))
    }

    pub fn attach_trial(
        &self,
        id: i32,
        revision: i32,
        input: &str,
        counts: TrialCounts,
    ) -> anyhow::Result<MappingSummary> {
        let path = ["api", "v1", "mappings", &id.to_string(), "trials"];
        let body =
            json!({"revision": revision, "input": input, "counts": counts.without_positions()});
        block_on(self.0.write(Method::POST, &path, &[], &body))
    }

    /// `decision` is `approve`, `reject`, `revoke` or `waive`.
    pub fn decide(
        &self,
        id: i32,
        (revision, last_event): (i32, Option<i32>),
        decision: &str,
        note: &str,
    ) -> anyhow::Result<MappingSummary> {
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
    ) -> anyhow::Result<MappingBody> {
        let body = json!({"subject": subject, "source": source, "target": target});
        block_on(self.0.write(Method::POST, &["api", "v1", "mappings"], &[], &body))
    }

    pub fn ask_llm(&self, id: i32, revision: i32) -> anyhow::Result<MappingBody> {
        let path = ["api", "v1", "mappings", &id.to_string(), "llm"];
        let request = self.0.request(Method::POST, &path).json(&json!({"revision": revision}));
        block_on(async { self.0.json(self.0.send(request.timeout(LLM_TIMEOUT)).await?).await })
    }

    pub fn edit(
        &self,
        id: i32,
        revision: i32,
        stl: &str,
        note: &str,
    ) -> anyhow::Result<MappingSummary> {
        let body = json!({"revision": revision, "stl": stl, "note": note});
        block_on(self.0.write(Method::PUT, &["api", "v1", "mappings", &id.to_string()], &[], &body))
    }
}

impl MappingSummary {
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
