//! A change as the log holds it.
//!
//! The log is kept for ever, so it holds no text of a schema or a mapping, no sensitive value and no
//! secret. It names the row that has them, and deleting that row erases them.

use serde::{Deserialize, Serialize};

use super::{
    Change, Context, MappingId, Result, RevisionNumber, SchemaId, Setting, Subject, Transaction,
    TrialKey, sha256, tables,
};

/// The names in its JSON never change.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum LoggedChange {
    Schema {
        context: Context,
        id: SchemaId,
        sha256: String,
    },
    Mapping {
        id: MappingId,
    },
    Revision {
        mapping: MappingId,
        revision: RevisionNumber,
        sha256: String,
    },
    /// Its other counts name the fields of a schema.
    Trial {
        key: TrialKey,
        records: u64,
        converted: u64,
    },
    Consumer {
        subject: Subject,
        name: String,
        fingerprint: String,
    },
    Config {
        scope: Subject,
        /// The setting as JSON, without its sensitive values.
        shown: String,
    },
    Webhook {
        name: String,
    },
    /// Release 0.1 logged every change so.
    #[serde(untagged)]
    Whole(Change),
}

impl LoggedChange {
    pub(super) fn of(change: &Change) -> Result<Self> {
        Ok(match change {
            Change::SchemaAdded(row) => Self::Schema {
                context: row.context.clone(),
                id: row.id,
                sha256: sha256(&row.content.text),
            },
            Change::MappingAdded(row) => Self::Mapping { id: row.id },
            Change::RevisionAdded(row) => Self::Revision {
                mapping: row.mapping,
                revision: row.revision,
                sha256: sha256(&row.stl),
            },
            Change::TrialSet(row) => Self::Trial {
                key: row.key.clone(),
                records: row.counts.records,
                converted: row.counts.converted,
            },
            Change::ConsumerSet(row) => Self::Consumer {
                subject: row.subject.clone(),
                name: row.name.clone(),
                fingerprint: row.reader.fingerprint.clone(),
            },
            Change::SettingSet { scope, setting: Setting::Config(Some(config)) }
                if config.sensitive_names().next().is_some() =>
            {
                let shown = Setting::Config(Some(Box::new(config.without_sensitive_values())));
                Self::Config { scope: scope.clone(), shown: serde_json::to_string(&shown)? }
            }
            Change::WebhookSet(row) => Self::Webhook { name: row.name.clone() },
            other => Self::Whole(other.clone()),
        })
    }

    pub(super) fn without_texts(self) -> Result<Self> {
        match self {
            Self::Whole(change) => Self::of(&change),
            named => Ok(named),
        }
    }

    /// The change, with its row as `db` has it now. If that is another row or none, a later change
    /// in the same snapshot of the log replaces or removes it, so the outcome is the same.
    pub(super) async fn resolve(self, db: &mut Transaction) -> Result<Option<Change>> {
        match self {
            Self::Schema { context, id, .. } => tables::schemas::get(db, &context, id).await,
            Self::Mapping { id } => tables::mappings::get(db, id).await,
            Self::Revision { mapping, revision, .. } => {
                tables::mappings::get_revision(db, mapping, revision).await
            }
            Self::Trial { key, .. } => tables::trials::get(db, &key).await,
            Self::Consumer { subject, name, .. } => {
                tables::consumers::get(db, &subject, &name).await
            }
            Self::Config { scope, .. } => tables::settings::get_config(db, scope).await,
            Self::Webhook { name } => tables::webhooks::get(db, &name).await,
            Self::Whole(change) => Ok(Some(change)),
        }
    }
}
