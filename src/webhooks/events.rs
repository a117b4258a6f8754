//! The events in a write of the change log.
//!
//! They follow from the write alone, so every attempt by every replica sends the same.

use compound_api::MappingLink;
use jiff::Timestamp;
use jiff::civil::Date;
use serde::Serialize;

use crate::registry::{HOLD_VERSION, SubjectPrefix};
use crate::store::{
    Actor, AuditedWrite, Change, Context, EventRow, EventType, LoggedChange, MappingAction,
    SchemaId, Subject, VersionNumber, WebhookRow, now_ms, timestamp,
};

/// Keeps a body well under the 20 kB that receivers expect.
const MAX_NOTE_CHARS: usize = 1000;

pub struct Event {
    pub id: String,
    pub kind: EventType,
    pub at: Timestamp,
    pub data: EventData,
}

#[derive(Clone, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct EventData {
    /// Of its entry in the audit trail.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub seq: Option<i64>,
    pub actor: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub subject: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub version: Option<VersionNumber>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub schema_id: Option<SchemaId>,
    /// The one that was proposed or decided on, or those that a held version waits for.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub mappings: Vec<MappingLink>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub date: Option<Date>,
    /// A decision's note, or a deprecation's reason.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub reason: String,
}

impl Event {
    /// A write about no one subject has none, so a copy of a whole registry floods nobody.
    pub fn all_of(write: &AuditedWrite) -> Vec<Self> {
        let Some(subject) = write.subject.clone() else { return Vec::new() };
        let (seq, actor) = (Some(write.seq), write.actor.clone());
        let base = EventData { seq, actor, subject, ..EventData::default() };
        let changes = Vec::from_iter(write.changes.iter().filter_map(|logged| match logged {
            LoggedChange::Whole(change) => Some(change),
            _ => None,
        }));
        let next = |at: usize| changes.get(at + 1).copied();
        let events =
            changes.iter().enumerate().filter_map(|(at, it)| of_change(it, next(at), &base));
        let mut events = Vec::from_iter(events);
        if write.action == HOLD_VERSION {
            let mappings = events.drain(..).flat_map(|(_, data)| data.mappings).collect();
            events.push((EventType::VersionHeld, EventData { mappings, ..base }));
        }
        let event = |(index, (kind, data))| {
            // The time tells it from a write that takes its number after a restore.
            let id = format!("msg_{}_{}_{index}", write.seq, write.at_ms);
            Self { id, kind, at: timestamp(write.at_ms), data }
        };
        events.into_iter().enumerate().map(event).collect()
    }

    pub fn test(actor: &Actor) -> Self {
        let id = format!("msg_test_{:016x}", fastrand::u64(..));
        let data = EventData { actor: actor.to_string(), ..EventData::default() };
        Self { id, kind: EventType::Test, at: timestamp(now_ms()), data }
    }

    pub fn is_for(&self, webhook: &WebhookRow) -> bool {
        let home = Context::default();
        let prefix =
            SubjectPrefix::parse(webhook.subject_prefix.as_deref().unwrap_or(":*:"), &home);
        (webhook.events.is_empty() || webhook.events.contains(&self.kind))
            && prefix.matches(&Subject::parse(&self.data.subject, &home))
    }
}

fn of_change(
    change: &Change,
    next: Option<&Change>,
    base: &EventData,
) -> Option<(EventType, EventData)> {
    let of_version = |version| EventData { version: Some(version), ..base.clone() };
    Some(match change {
        Change::VersionSet(row) if !row.deleted => (
            EventType::VersionRegistered,
            EventData { schema_id: Some(row.id), ..of_version(row.version) },
        ),
        Change::DeprecationSet(row) => {
            let (date, reason) = (Some(row.sunset), row.reason.clone());
            (EventType::VersionDeprecated, EventData { date, reason, ..of_version(row.version) })
        }
        Change::DeprecationRemoved { version, .. } => {
            (EventType::VersionUndeprecated, of_version(*version))
        }
        Change::MappingEventAdded(event) => {
            let mappings = vec![MappingLink::new(event.mapping, event.revision)];
            let reason = event.note.chars().take(MAX_NOTE_CHARS).collect();
            (mapping_event_type(event, next)?, EventData { mappings, reason, ..base.clone() })
        }
        _ => return None,
    })
}

/// Nothing for a revision that never awaits review, since the `next` change puts it in force.
fn mapping_event_type(event: &EventRow, next: Option<&Change>) -> Option<EventType> {
    let is_decided = matches!(next, Some(Change::MappingEventAdded(next))
        if (next.mapping, next.revision) == (event.mapping, event.revision));
    match event.action {
        MappingAction::Propose | MappingAction::Edit if !is_decided => {
            Some(EventType::MappingProposed)
        }
        MappingAction::Propose | MappingAction::Edit | MappingAction::SelfApprove => None,
        MappingAction::Approve => Some(EventType::MappingApproved),
        MappingAction::Reject => Some(EventType::MappingRejected),
        MappingAction::Revoke => Some(EventType::MappingRevoked),
        MappingAction::Waive => Some(EventType::MappingWaived),
    }
}
