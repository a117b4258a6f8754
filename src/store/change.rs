use serde::{Deserialize, Serialize};

use super::{
    ConsumerRow, Context, DeprecationRow, EventRow, LibraryRow, MappingId, MappingRow, ModelRow,
    Principal, PrincipalRow, RevisionRow, SchemaId, SchemaRow, Setting, Subject, TrialRow,
    VersionNumber, VersionRow, WebhookRow,
};

/// The smallest step of a write. Its JSON is stored in the log, so names here never change.
///
/// A new kind of stored thing takes a table in `migrations/`, variants here, a file in `tables/`
/// that writes and loads them, and an arm for each in the registry's `View::apply`. If it holds text
/// that can be deleted, it also takes a variant of [`LoggedChange`](super::LoggedChange).
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Change {
    ContextSet {
        context: Context,
        max_id: SchemaId,
        deleted: bool,
    },
    SchemaAdded(Box<SchemaRow>),
    SchemaRemoved {
        context: Context,
        id: SchemaId,
        /// Of its text, for the audit trail.
        #[serde(skip_serializing_if = "Option::is_none")]
        sha256: Option<String>,
    },
    /// Adds a version, or replaces the one with its number.
    VersionSet(VersionRow),
    /// With its deprecation.
    VersionRemoved {
        subject: Subject,
        version: VersionNumber,
    },
    SettingSet {
        scope: Subject,
        setting: Setting,
    },
    MappingIdsUsed {
        max_id: MappingId,
    },
    /// Adds a mapping, or replaces the copies of schemas in the one with its id.
    MappingAdded(Box<MappingRow>),
    /// With its revisions, events and trials.
    MappingRemoved {
        id: MappingId,
    },
    RevisionAdded(RevisionRow),
    MappingEventAdded(EventRow),
    /// Adds a trial, or replaces the one with its key.
    TrialSet(Box<TrialRow>),
    ConsumerSet(Box<ConsumerRow>),
    ConsumerRemoved {
        subject: Subject,
        name: String,
    },
    LibraryAdded(LibraryRow),
    ModelAdded(ModelRow),
    PrincipalSet(PrincipalRow),
    PrincipalRemoved {
        name: Principal,
    },
    DeprecationSet(DeprecationRow),
    DeprecationRemoved {
        subject: Subject,
        version: VersionNumber,
    },
    /// A new one gets the events that follow. One that was failing is tried again at once.
    WebhookSet(Box<WebhookRow>),
    WebhookResumed {
        name: String,
        /// The write to go on after, if not where it had got to.
        after: Option<i64>,
    },
    WebhookRemoved {
        name: String,
    },
}

impl Change {
    pub(super) fn erases_text(&self) -> bool {
        use Change::{ConsumerRemoved, MappingRemoved, SchemaRemoved, WebhookRemoved};
        matches!(
            self,
            SchemaRemoved { .. }
                | MappingRemoved { .. }
                | ConsumerRemoved { .. }
                | WebhookRemoved { .. }
        )
    }
}
