//! What people have decided about the mappings of one subject.

use std::collections::BTreeMap;
use std::sync::Arc;

use compound_api::RecordSchemaId;
use compound_schema::Schema;

use super::RecordSchema;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum MappingState {
    /// `reviewed` is off for a routine mapping that approved itself.
    Approved {
        stl: Arc<str>,
        reviewed: bool,
    },
    Waived,
    Proposed,
    Rejected {
        stl: Arc<str>,
    },
    /// Unlike a rejection, it also stops any mapping that could be derived or composed.
    Revoked {
        stl: Arc<str>,
    },
    /// It approved itself, and may give a wrong record. Nothing is served until someone decides.
    Suspended,
    /// The verdict under way asks for it, and reasons as if it will be approved.
    Awaited,
}

#[derive(Clone, Debug, Default)]
pub struct MappingStates(BTreeMap<RecordSchemaId, BTreeMap<RecordSchemaId, MappingState>>);

impl MappingStates {
    pub fn set(
        &mut self,
        source: &RecordSchemaId,
        target: &RecordSchemaId,
        mapping_state: MappingState,
    ) {
        self.0.entry(source.clone()).or_default().insert(target.clone(), mapping_state);
    }

    pub fn get(&self, source: &RecordSchemaId, target: &RecordSchemaId) -> Option<&MappingState> {
        self.0.get(source)?.get(target)
    }

    /// The records of `schema` that `reader` is for: in a `.proto` file, the message that it is a
    /// version of, or else the one that its mappings lead from.
    pub fn read_by(
        &self,
        reader: &RecordSchema,
        is_version: bool,
        schema: &Arc<Schema>,
    ) -> RecordSchema {
        let mut anchored = self
            .reaching(&reader.id)
            .filter_map(|(id, _)| RecordSchema::new(schema, id.message.as_deref()).ok());
        let shape = reader.counterpart(schema).filter(|_| is_version).or_else(|| anchored.next());
        shape.unwrap_or_else(|| RecordSchema::of(schema))
    }

    pub(super) fn leaving(
        &self,
        source: &RecordSchemaId,
    ) -> impl Iterator<Item = (&RecordSchemaId, &MappingState)> {
        self.0.get(source).into_iter().flatten()
    }

    pub(super) fn reaching<'s>(
        &'s self,
        target: &'s RecordSchemaId,
    ) -> impl Iterator<Item = (&'s RecordSchemaId, &'s MappingState)> {
        self.0.iter().filter_map(|(source, targets)| Some((source, targets.get(target)?)))
    }
}

impl MappingState {
    /// Whether it settles its pair of schemas, so that no other way between them is looked for.
    pub(super) fn is_binding(&self) -> bool {
        !matches!(self, Self::Proposed | Self::Rejected { .. })
    }

    /// Whether it is binding by a person's decision.
    pub(super) fn is_deliberate(&self) -> bool {
        self.is_binding()
            && !matches!(self, Self::Approved { reviewed: false, .. } | Self::Suspended)
    }
}
