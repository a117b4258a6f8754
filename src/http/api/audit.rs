//! `/api/v1/audit`: who did what, and when.

use axum::Json;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::timestamp;
use crate::http::confluent::query::Params;
use crate::http::error::{ApiError, ApiResult};
use crate::registry::{Error, Registry};
use crate::store::{AuditedWrite, Change, Context, LoggedChange, MappingAction, Subject};

const DEFAULT_LIMIT: u16 = 50;
const MAX_LIMIT: u16 = 500;

#[derive(Default, Deserialize, IntoParams)]
#[serde(default)]
#[into_params(parameter_in = Query)]
pub struct AuditPage {
    subject: Option<String>,
    /// The `next` of the page before.
    #[param(value_type = Option<i64>)]
    before: Option<String>,
    /// At most 500. The default is 50.
    limit: i32,
}

#[derive(Serialize, ToSchema)]
pub struct AuditTrail {
    /// Newest first.
    entries: Vec<AuditEntry>,
    /// Present if there are older entries.
    #[serde(skip_serializing_if = "Option::is_none")]
    next: Option<i64>,
}

#[derive(Serialize, ToSchema)]
struct AuditEntry {
    seq: i64,
    #[schema(value_type = String)]
    at: Timestamp,
    actor: String,
    /// Such as `register`, `force_register` or `approve_mapping`.
    action: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    subject: Option<String>,
    /// What changed, in words.
    details: Vec<String>,
    /// Of each text that was stored or erased. The trail does not hold the texts.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    hashes: Vec<TextHash>,
}

#[derive(Serialize, ToSchema)]
struct TextHash {
    /// Such as `schema 7` or `mapping 3, revision 2`.
    of: String,
    sha256: String,
}

/// Page through every write, or those to one subject.
#[utoipa::path(get, path = "/audit", tag = "Gate", params(AuditPage),
    responses((status = 200, body = AuditTrail), (status = 422, body = ApiError, description = "42260")))]
pub async fn get_audit_trail(
    registry: Registry,
    home: Context,
    Params(page): Params<AuditPage>,
) -> ApiResult<Json<AuditTrail>> {
    let invalid = |message: &str| Error::InvalidRequest(message.to_owned());
    let before = page.before.as_deref().map_or(Ok(i64::MAX), str::parse);
    let before = before.map_err(|_| invalid("`before` must be the `next` of a page"))?;
    if page.subject.as_ref().is_some_and(|name| name.contains(char::is_control)) {
        return Err(invalid("The subject holds a control character").into());
    }
    let subject =
        page.subject.map(|name| registry.view().resolve_alias(&Subject::parse(&name, &home)));
    let limit = u16::try_from(page.limit).ok().filter(|limit| (1..=MAX_LIMIT).contains(limit));
    let limit = limit.unwrap_or(DEFAULT_LIMIT);
    let mut found = registry.audit(subject.as_ref(), before, limit + 1).await?;
    let has_more = found.len() > limit.into();
    found.truncate(limit.into());
    let next = found.last().filter(|_| has_more).map(|last| last.seq);
    Ok(Json(AuditTrail { entries: found.into_iter().map(AuditEntry::from).collect(), next }))
}

impl From<AuditedWrite> for AuditEntry {
    fn from(AuditedWrite { seq, at_ms, actor, action, subject, changes }: AuditedWrite) -> Self {
        let details = changes.iter().filter_map(|change| in_words(change, &action)).collect();
        let hashes = changes.into_iter().filter_map(text_hash).collect();
        Self { seq, at: timestamp(at_ms), actor, action, subject, details, hashes }
    }
}

fn text_hash(logged: LoggedChange) -> Option<TextHash> {
    match logged {
        LoggedChange::Schema { id, sha256, .. }
        | LoggedChange::Whole(Change::SchemaRemoved { id, sha256: Some(sha256), .. }) => {
            Some(TextHash { of: format!("schema {id}"), sha256 })
        }
        LoggedChange::Revision { mapping, revision, sha256 } => {
            Some(TextHash { of: format!("mapping {mapping}, revision {revision}"), sha256 })
        }
        _ => None,
    }
}

/// Nothing for the bookkeeping that another change of the same write implies.
fn in_words(logged: &LoggedChange, action: &str) -> Option<String> {
    let change = match logged {
        LoggedChange::Whole(change) => change,
        LoggedChange::Config { shown, .. } => return Some(shown.clone()),
        LoggedChange::Trial { key, records, converted } => {
            return Some(format!(
                "mapping {}, revision {}, converted {converted} of {records} records of {}",
                key.mapping, key.revision, key.input
            ));
        }
        LoggedChange::Consumer { name, fingerprint, .. } => {
            return Some(format!("consumer {name} reads {fingerprint}"));
        }
        LoggedChange::Webhook { name } => return Some(format!("webhook {name} set")),
        _ => return None,
    };
    Some(match change {
        Change::ContextSet { context, max_id, .. } if action == "skip_ids" => {
            format!("the ids of context {context} go on after {max_id}")
        }
        Change::VersionSet(row) if row.deleted => format!("version {} soft-deleted", row.version),
        Change::VersionSet(row) => format!("version {} has schema {}", row.version, row.id),
        Change::VersionRemoved { version, .. } => format!("version {version} removed"),
        Change::SettingSet { setting, .. } => serde_json::to_string(setting).ok()?,
        Change::MappingEventAdded(event) => {
            let note =
                if event.note.is_empty() { String::new() } else { format!(": {}", event.note) };
            let verb = match event.action {
                MappingAction::Approve if action == "waive_mapping" => MappingAction::Waive,
                other => other,
            };
            format!(
                "{} mapping {}, revision {}{note}",
                verb.as_str(),
                event.mapping,
                event.revision
            )
        }
        Change::MappingRemoved { id } => format!("mapping {id} removed"),
        Change::ConsumerRemoved { name, .. } => format!("consumer {name} removed"),
        Change::LibraryAdded(row) => format!("library {}@{}", row.name, row.version),
        Change::ModelAdded(row) => format!("model {}@{}", row.name, row.version),
        Change::PrincipalSet(row) => {
            let grants = Vec::from_iter(row.grants.iter().map(ToString::to_string));
            format!("{} has {}", row.name, grants.join(" "))
        }
        Change::PrincipalRemoved { name } => format!("{name} removed"),
        Change::DeprecationSet(row) => {
            format!("version {} deprecated, for {}: {}", row.version, row.sunset, row.reason)
        }
        Change::DeprecationRemoved { version, .. } => {
            format!("version {version} no longer deprecated")
        }
        Change::WebhookResumed { name, after: None } => format!("webhook {name} goes on"),
        Change::WebhookResumed { name, after: Some(seq) } => {
            format!("webhook {name} goes on after write {seq}")
        }
        Change::WebhookRemoved { name } => format!("webhook {name} removed"),
        _ => return None,
    })
}
