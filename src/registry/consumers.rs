//! Consumers that declare the schema with which they read a subject.

use compound_gate::{MappingDraft, RecordSchema, WantedMapping};

use super::mappings::MappingChanges;
use super::view::copy_of;
use super::{
    Caller, DeletedFilter, Error, PendingWrite, ReaderSpec, Result, VersionSpec, View, WriterSpec,
};
use crate::store::{Actor, Change, ConsumerRow, Right, Subject, now_ms};

const MAX_NAME_BYTES: usize = 255;

/// A declaration that has been checked, and is yet to be stored.
pub struct CheckedConsumer {
    subject: Subject,
    name: String,
    reader: RecordSchema,
    /// The mapping that ties its schema to a version, unless it has a way there already.
    anchor: Option<MappingDraft>,
}

impl CheckedConsumer {
    /// `reads` and `message` say which records the consumer's schema was written for.
    pub fn new(
        view: &View,
        subject: &Subject,
        name: &str,
        reader: RecordSchema,
        (reads, message): (VersionSpec, Option<&str>),
    ) -> Result<Self> {
        if name.trim().is_empty() || name.len() > MAX_NAME_BYTES || name.contains(char::is_control)
        {
            return Err(Error::InvalidRequest(format!(
                "A consumer's name has 1 to {MAX_NAME_BYTES} bytes, and no control character"
            )));
        }
        reader.model().map_err(Error::InvalidSchema)?;
        let subject = view.resolve_alias(subject);
        let schema = view.parsed(&view.version(&subject, reads, DeletedFilter::Shown)?.schema)?;
        let source = match message {
            Some(_) => RecordSchema::new(&schema, message).map_err(Error::InvalidSchema)?,
            None => reader.counterpart(&schema).unwrap_or_else(|| RecordSchema::of(&schema)),
        };
        let (writer, wanted) = (WriterSpec::Version(reads), ReaderSpec::Schema(reader.id.clone()));
        let is_served = view.end(&subject, &reader.id).version.is_some()
            || view.serve(&subject, &writer, source.id.message.as_deref(), &wanted).is_ok();
        let propose = || match view.gate().gate.routine(&source, &reader) {
            Some(report) => Ok(MappingDraft {
                is_routine: true,
                ..MappingDraft::for_review(source, reader.clone(), report)
            }),
            None => {
                let wanted = WantedMapping { source, target: reader.clone(), route: Vec::new() };
                view.proposer(&view.environments()).draft(&wanted).map_err(Error::InvalidSchema)
            }
        };
        let anchor = (!is_served).then(propose).transpose()?;
        Ok(Self { subject, name: name.to_owned(), reader, anchor })
    }

    pub fn decide(&self, view: &View, caller: &Caller) -> Result<PendingWrite<()>> {
        let (Self { subject, name, reader, anchor }, actor) = (self, caller.actor());
        view.existing(subject, DeletedFilter::Hidden)?;
        let mut mapping_changes = MappingChanges::new(view, subject, &actor);
        anchor.iter().try_for_each(|draft| mapping_changes.propose(draft).map(drop))?;
        mapping_changes.propose_missing(reader, usize::MAX)?;
        let mut changes = mapping_changes.finish();
        let known = view.consumer(subject, name).ok();
        if known.is_none_or(|known| known.reader.id != reader.id) {
            // Another schema ends its protection just as removing it would.
            if let Some(theirs) = known.filter(|known| known.actor != actor.to_string())
                && !caller.may(Right::Approve, subject)
            {
                let place = format!(
                    "subject '{subject}', to replace the consumer {name} that {} declared",
                    theirs.actor
                );
                return Err(caller.refusal(Right::Approve, &place));
            }
            changes.push(Change::ConsumerSet(Box::new(ConsumerRow {
                subject: subject.clone(),
                name: name.clone(),
                reader: copy_of(reader),
                actor: actor.to_string(),
                at_ms: now_ms(),
            })));
        }
        if !changes.is_empty() {
            view.ensure_writable(subject)?;
        }
        Ok(PendingWrite::new("declare_consumer", subject, changes, ()))
    }
}

/// Proposes what the subject's consumers lack to read the version that `registered` adds.
pub(super) fn proposals_after(
    view: &View,
    registered: &[Change],
    subject: &Subject,
    actor: &Actor,
) -> Result<Vec<Change>> {
    if view.consumers(subject).next().is_none() {
        return Ok(Vec::new());
    }
    let mut mapping_changes =
        MappingChanges::new(&view.with(registered.to_vec(), view.position()), subject, actor);
    for consumer in view.consumers(subject) {
        mapping_changes.propose_missing(&consumer.reader.shape()?, 1)?;
    }
    Ok(mapping_changes.finish())
}

/// Its mappings stay, for any other reader with the same schema.
pub fn remove_consumer(view: &View, subject: &Subject, name: &str) -> Result<PendingWrite<String>> {
    let subject = view.resolve_alias(subject);
    let name = view.consumer(&subject, name)?.name.clone();
    view.ensure_writable(&subject)?;
    let removal = Change::ConsumerRemoved { subject: subject.clone(), name: name.clone() };
    Ok(PendingWrite::new("remove_consumer", &subject, vec![removal], name))
}
