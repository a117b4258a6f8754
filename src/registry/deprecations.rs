//! Versions that their users are asked to leave. A deprecation refuses nothing.

use std::fmt;
use std::sync::Arc;

use compound_api::Deprecation;
use jiff::civil::Date;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{DeletedFilter, Error, PendingWrite, Result, Version, VersionSpec, View};
use crate::store::{
    Actor, Change, DeprecationRow, Reference, Subject, UsageRow, VersionNumber, now_ms, timestamp,
};

const MAX_REASON_BYTES: usize = 1000;
const USERS_IN_A_WARNING: usize = 10;

#[derive(PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ToSchema)]
pub struct VersionUser {
    pub kind: UserKind,
    /// Of a referrer, `SUBJECT@VERSION`.
    pub name: String,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum UserKind {
    Running,
    Declared,
    /// A version whose schema refers to it.
    Referrer,
}

/// A deprecation that a check of some schema should mention.
pub struct DeprecationWarning {
    pub row: DeprecationRow,
    /// How the schema depends on it. With none, it is only another version of the subject.
    dependence: Option<&'static str>,
}

pub fn deprecate(
    view: &View,
    actor: &Actor,
    (subject, spec): (&Subject, VersionSpec),
    sunset: Date,
    reason: &str,
) -> Result<PendingWrite<DeprecationRow>> {
    let (subject, reason) = (view.resolve_alias(subject), reason.trim().to_owned());
    let version = view.version(&subject, spec, DeletedFilter::Shown)?.number;
    // It goes into consumers' logs.
    let breaks_line = |it: char| it.is_control() || matches!(it, '\u{2028}' | '\u{2029}');
    if !(1..=MAX_REASON_BYTES).contains(&reason.len()) || reason.contains(breaks_line) {
        return Err(Error::InvalidRequest(format!(
            "The reason is one line of 1 to {MAX_REASON_BYTES} bytes, with no control character"
        )));
    }
    let known = view.deprecation(&subject, version);
    let (row, changes) = match known.filter(|it| it.sunset == sunset && it.reason == reason) {
        Some(same) => (same.clone(), Vec::new()),
        None => {
            view.ensure_writable(&subject)?;
            let (subject, actor, at_ms) = (subject.clone(), actor.to_string(), now_ms());
            let row = DeprecationRow { subject, version, sunset, reason, actor, at_ms };
            (row.clone(), vec![Change::DeprecationSet(row)])
        }
    };
    Ok(PendingWrite::new("deprecate_version", &subject, changes, row))
}

pub fn undeprecate(view: &View, subject: &Subject, spec: VersionSpec) -> Result<PendingWrite<()>> {
    let subject = view.resolve_alias(subject);
    let version = view.version(&subject, spec, DeletedFilter::Shown)?.number;
    let mut changes = Vec::new();
    if view.deprecation(&subject, version).is_some() {
        view.ensure_writable(&subject)?;
        changes.push(Change::DeprecationRemoved { subject: subject.clone(), version });
    }
    Ok(PendingWrite::new("undeprecate_version", &subject, changes, ()))
}

impl View {
    /// The live versions that refer to `version`, and that the caller may read.
    pub fn shown_referrers(&self, version: &Version) -> impl Iterator<Item = &Arc<Version>> {
        self.referrers(version).filter(|it| !it.deleted && self.shows(&it.subject))
    }

    /// Who still uses a deprecated version. It may parse, so it belongs off the async workers.
    pub fn users_of(&self, deprecated: &DeprecationRow, usage: &[UsageRow]) -> Vec<VersionUser> {
        let DeprecationRow { subject, version, .. } = deprecated;
        let user = |kind, name| VersionUser { kind, name };
        let usage = Vec::from_iter(usage.iter().filter(|it| it.usage.subject == *subject).cloned());
        let running = self.running_consumers(&usage, |it| self.uses_version(it, *version));
        let running = running.into_iter().filter(|it| it.current_uses().next().is_some());
        let mut users = Vec::from_iter(running.map(|it| user(UserKind::Running, it.name)));
        let declared = self.consumers(subject).filter(|it| self.base_version(it) == Some(*version));
        users.extend(declared.map(|it| user(UserKind::Declared, it.name.clone())));
        if let Some(version) = self.history(subject).and_then(|history| history.get(*version)) {
            let names =
                self.shown_referrers(version).map(|it| format!("{}@{}", it.subject, it.number));
            users.extend(names.map(|name| user(UserKind::Referrer, name)));
        }
        users.sort();
        users.dedup();
        users
    }

    /// For a schema of `subject` with these references, which may be its `version` already.
    pub(super) fn deprecation_warnings(
        &self,
        subject: &Subject,
        version: Option<VersionNumber>,
        references: &[Reference],
    ) -> Vec<DeprecationWarning> {
        let own = self.deprecations_of(subject).map(|row| {
            (row, (Some(row.version) == version).then_some("it is a deprecated version"))
        });
        let referenced = references.iter().filter_map(|reference| {
            let target = self.referenced(subject.context(), reference).ok()?;
            let row = self.deprecation(&target.subject, target.number)?;
            Some((row, Some("it refers to a deprecated version")))
        });
        let shown = own.chain(referenced).filter(|(row, _)| self.shows(&row.subject));
        shown.map(|(row, dependence)| DeprecationWarning { row: row.clone(), dependence }).collect()
    }
}

impl DeprecationWarning {
    /// Nothing for a version that neither the schema nor anyone else uses.
    pub fn text(&self, view: &View, usage: &[UsageRow]) -> Option<String> {
        let (deprecation, users) = (Deprecation::from(&self.row), view.users_of(&self.row, usage));
        let text = match self.dependence {
            Some(dependence) => format!("{dependence}: {deprecation}"),
            None if users.is_empty() => return None,
            None => deprecation.to_string(),
        };
        let mut names =
            Vec::from_iter(users.iter().take(USERS_IN_A_WARNING).map(ToString::to_string));
        if users.len() > names.len() {
            names.push(format!("and {} more", users.len() - names.len()));
        }
        Some(if names.is_empty() {
            text
        } else {
            format!("{text}; still used by {}", names.join(", "))
        })
    }
}

impl From<&DeprecationRow> for Deprecation {
    fn from(row: &DeprecationRow) -> Self {
        Self {
            subject: row.subject.to_string(),
            version: row.version,
            date: row.sunset,
            reason: row.reason.clone(),
            deprecated_by: row.actor.clone(),
            deprecated_at: timestamp(row.at_ms),
        }
    }
}

impl fmt::Display for VersionUser {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let kind = match self.kind {
            UserKind::Running => "running",
            UserKind::Declared => "declared",
            UserKind::Referrer => "refers to it",
        };
        write!(f, "{} ({kind})", self.name)
    }
}
