//! Turns [`Change`]s into rows and back, one file for each kind of stored thing.

pub mod consumers;
mod contexts;
mod deprecations;
pub mod mappings;
mod principals;
mod published;
pub mod schemas;
pub mod settings;
pub mod trials;
mod versions;
pub mod webhooks;

use super::{Change, Result, Transaction};

type ChangeSink<'a> = &'a mut (dyn FnMut(Change) + Send);

pub async fn write(db: &mut Transaction, change: &Change) -> Result<()> {
    match change {
        Change::ContextSet { context, max_id, deleted } => {
            contexts::set(db, context, *max_id, *deleted).await
        }
        Change::PrincipalSet(row) => principals::set(db, row).await,
        Change::PrincipalRemoved { name } => principals::remove(db, name).await,
        Change::SchemaAdded(row) => schemas::add(db, row).await,
        Change::SchemaRemoved { context, id, .. } => schemas::remove(db, context, *id).await,
        Change::VersionSet(row) => versions::set(db, row).await,
        Change::VersionRemoved { subject, version } => {
            deprecations::remove(db, subject, *version).await?;
            versions::remove(db, subject, *version).await
        }
        Change::SettingSet { scope, setting } => settings::set(db, scope, setting).await,
        Change::MappingIdsUsed { max_id } => mappings::use_ids(db, *max_id).await,
        Change::MappingAdded(row) => mappings::add(db, row).await,
        Change::MappingRemoved { id } => mappings::remove(db, *id).await,
        Change::RevisionAdded(row) => mappings::add_revision(db, row).await,
        Change::MappingEventAdded(row) => mappings::add_event(db, row).await,
        Change::TrialSet(row) => trials::set(db, row).await,
        Change::ConsumerSet(row) => consumers::set(db, row).await,
        Change::ConsumerRemoved { subject, name } => consumers::remove(db, subject, name).await,
        Change::LibraryAdded(row) => published::add_library(db, row).await,
        Change::ModelAdded(row) => published::add_model(db, row).await,
        Change::DeprecationSet(row) => deprecations::set(db, row).await,
        Change::DeprecationRemoved { subject, version } => {
            deprecations::remove(db, subject, *version).await
        }
        Change::WebhookSet(row) => webhooks::set(db, row).await,
        Change::WebhookResumed { name, after } => webhooks::resume(db, name, *after).await,
        Change::WebhookRemoved { name } => webhooks::remove(db, name).await,
    }
}

/// A table comes after those that it refers to.
pub async fn load(db: &mut Transaction, sink: ChangeSink<'_>) -> Result<()> {
    principals::load(db, sink).await?;
    contexts::load(db, sink).await?;
    schemas::load(db, sink).await?;
    versions::load(db, sink).await?;
    deprecations::load(db, sink).await?;
    webhooks::load(db, sink).await?;
    published::load(db, sink).await?;
    mappings::load(db, sink).await?;
    trials::load(db, sink).await?;
    consumers::load(db, sink).await?;
    settings::load(db, sink).await
}
