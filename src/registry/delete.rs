//! Soft and hard deletes.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::{DeletedFilter, Error, PendingWrite, Result, Version, VersionSpec, View};
use crate::store::{
    Change, Context, SchemaId, Setting, Subject, VersionNumber, VersionRow, sha256,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Deletion {
    /// Hides a version. Its id still resolves.
    Soft,
    /// Removes a soft-deleted version for good.
    Hard,
}

pub fn delete_subject(
    view: &View,
    subject: &Subject,
    deletion: Deletion,
) -> Result<PendingWrite<Vec<VersionNumber>>> {
    let subject = view.resolve_alias(subject);
    let history = view.existing(&subject, DeletedFilter::Shown)?;
    let (action, versions): (_, Vec<_>) = match (deletion, history.latest()) {
        (Deletion::Soft, None) => return Err(Error::SubjectSoftDeleted(subject)),
        (Deletion::Hard, Some(_)) => return Err(Error::SubjectNotSoftDeleted(subject)),
        (Deletion::Soft, Some(_)) => ("delete_subject", history.live().collect()),
        (Deletion::Hard, None) => ("purge_subject", history.all().collect()),
    };
    view.ensure_writable(&subject)?;
    for version in &versions {
        ensure_unreferenced(view, version, deletion, |referrer| referrer.subject == subject)?;
    }
    let changes = changes(view, &subject, &versions, deletion);
    Ok(PendingWrite::new(
        action,
        &subject,
        changes,
        versions.iter().map(|version| version.number).collect(),
    ))
}

pub fn delete_version(
    view: &View,
    subject: &Subject,
    spec: VersionSpec,
    deletion: Deletion,
) -> Result<PendingWrite<VersionNumber>> {
    let subject = view.resolve_alias(subject);
    let version = view.version(&subject, spec, DeletedFilter::Shown)?;
    let action = match (deletion, version.deleted) {
        (Deletion::Soft, true) => return Err(Error::VersionSoftDeleted(subject, version.number)),
        (Deletion::Hard, false) => {
            return Err(Error::VersionNotSoftDeleted(subject, version.number));
        }
        (Deletion::Soft, false) => "delete_version",
        (Deletion::Hard, true) => "purge_version",
    };
    view.ensure_writable(&subject)?;
    ensure_unreferenced(view, version, deletion, |_| false)?;
    if let Some((from, to)) = view.relying_on(version, deletion) {
        return Err(Error::StillRouted { subject, version: version.number, from, to });
    }
    let changes = changes(view, &subject, &[version], deletion);
    if deletion == Deletion::Hard
        && let after = view.with(changes.clone(), view.position())
        && let Some(consumer) =
            view.consumer_cut_off(&subject, &after).or_else(|| after.consumer_keeping(version))
    {
        return Err(Error::StillRead {
            subject,
            version: version.number,
            consumer: consumer.name.clone(),
        });
    }
    Ok(PendingWrite::new(action, &subject, changes, version.number))
}

/// Live referrers block any delete, and soft-deleted ones a hard delete, unless they go too.
pub(super) fn ensure_unreferenced(
    view: &View,
    version: &Version,
    deletion: Deletion,
    goes_too: impl Fn(&Version) -> bool,
) -> Result<()> {
    let blocks = |referrer: &&Arc<Version>| {
        (deletion == Deletion::Hard || !referrer.deleted) && !goes_too(referrer)
    };
    let Some(referrer) = view.referrers(version).find(blocks) else { return Ok(()) };
    let state = if referrer.deleted { "soft-deleted " } else { "" };
    Err(Error::StillReferenced {
        subject: version.subject.clone(),
        version: version.number,
        referrer: match view.shows(&referrer.subject) {
            true => format!("{state}version {} of subject '{}'", referrer.number, referrer.subject),
            false => format!("a {state}version of a subject that you may not read"),
        },
    })
}

fn changes(
    view: &View,
    subject: &Subject,
    versions: &[&Arc<Version>],
    deletion: Deletion,
) -> Vec<Change> {
    if deletion == Deletion::Soft {
        let hidden = versions.iter().map(|version| VersionRow { deleted: true, ..version.row() });
        return hidden.map(Change::VersionSet).collect();
    }
    let mut changes = removals(view, versions);
    if view.history(subject).is_some_and(|history| history.all().nth(versions.len()).is_none()) {
        let cleared = [
            Setting::Config(None),
            Setting::Evolution(None),
            Setting::MigrationRules(None),
            Setting::MigrationClients(None),
            Setting::RequireTrial(None),
            Setting::Mode(None),
        ];
        changes
            .extend(cleared.map(|setting| Change::SettingSet { scope: subject.clone(), setting }));
        let after = view.with(changes.clone(), view.position());
        let left = after.every_mapping().filter(|mapping| mapping.subject == *subject);
        changes.extend(left.map(|mapping| Change::MappingRemoved { id: mapping.id }));
        changes.extend(view.consumers(subject).map(|consumer| Change::ConsumerRemoved {
            subject: subject.clone(),
            name: consumer.name.clone(),
        }));
    }
    changes
}

/// Removes `versions`, each schema that no other version holds, and the copies that mappings keep.
pub(super) fn removals(view: &View, versions: &[&Arc<Version>]) -> Vec<Change> {
    let mut released: BTreeMap<(&Context, SchemaId), usize> = BTreeMap::new();
    for version in versions {
        *released.entry((version.subject.context(), version.id())).or_default() += 1;
    }
    let schemas = released.into_iter().filter_map(|((context, id), count)| {
        let held = view.held(context, id).filter(|held| held.holder_count() == count)?;
        let sha256 = Some(sha256(&held.schema.content.text));
        Some(Change::SchemaRemoved { context: context.clone(), id, sha256 })
    });
    let mut changes =
        Vec::from_iter(versions.iter().map(|version| version_removal(version)).chain(schemas));
    changes.extend(view.erase_copies(versions, &view.with(changes.clone(), view.position())));
    changes
}

pub(super) fn version_removal(version: &Version) -> Change {
    Change::VersionRemoved { subject: version.subject.clone(), version: version.number }
}
