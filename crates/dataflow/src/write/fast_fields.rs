//! Writes neighbouring fields that have fast paths in one tight loop.

use super::fast_path::FastPath;
use super::output::{Snippet, ValueFraming};
use super::slice_writer::PrimitiveEncoding;
use super::{Member, OutputSyntax, SlotAddress, WriteOutcome, WriteStep};
use crate::read::{DecodedRecord, Slot};

/// A field whose value comes from one field of the source, or from none.
#[derive(Debug)]
pub(super) struct FastField {
    /// The record that the source field is in.
    parent: Option<SlotAddress>,
    /// Whether the next field has the same parent, which then need not be found again.
    precedes_sibling: bool,
    position: usize,
    fast_path: FastPath,
    /// In the place of both prefix and value, where the source has null and where it has nothing.
    when_null: Option<Snippet>,
    when_absent: Option<Snippet>,
}

impl FastField {
    pub fn new(
        step: &WriteStep,
        framing: &ValueFraming,
        before: Option<&mut Member>,
    ) -> Option<Self> {
        let WriteStep::Leaf(leaf) = step else { return None };
        let (parent, position) = match &leaf.inputs[..] {
            _ if !leaf.fast_path.is_of_use() => return None,
            [] => (None, 0),
            [only] => {
                let (position, path) = only.address.positions.split_last()?;
                (Some(SlotAddress { scope: only.address.scope, positions: path.into() }), *position)
            }
            _ => return None,
        };
        if let Some(before) = before.and_then(|member| member.direct.as_mut()) {
            before.precedes_sibling = before.parent == parent;
        }
        let without = |wrote| match &leaf.fast_path.when_null {
            Some(value) => framing.filled(Some(value), WriteOutcome::Value),
            None => framing.filled(None, wrote).filter(|_| leaf.fast_path.passes_null),
        };
        let absent =
            if leaf.formula.origin.is_some() { WriteOutcome::Absent } else { WriteOutcome::Null };
        Some(Self {
            precedes_sibling: false,
            parent,
            position,
            fast_path: leaf.fast_path.clone(),
            when_null: without(WriteOutcome::Null),
            when_absent: without(absent),
        })
    }

    #[inline(always)]
    fn write(
        &self,
        framing: &ValueFraming,
        slot: Slot,
        input: &[u8],
        buffer: &mut [u8],
        known: Option<PrimitiveEncoding>,
    ) -> Option<usize> {
        if let Slot::Null | Slot::Absent = slot {
            let snippet =
                if matches!(slot, Slot::Null) { &self.when_null } else { &self.when_absent };
            return snippet.as_ref()?.write(buffer);
        }
        let prefix = framing.prefix.write(buffer)?;
        let buffer = buffer.get_mut(prefix..)?;
        let length = self.fast_path.write_value(slot, input, buffer, known)?;
        let is_left_out = known.is_none()
            && framing.sparse
            && buffer.get(..length)?.iter().all(|&byte| byte == 0);
        Some(if is_left_out { 0 } else { prefix + length })
    }
}

/// Takes members from the front for as long as it can write them. Tells how many bytes they took.
#[inline(never)]
pub(super) fn write(
    syntax: OutputSyntax,
    members: &mut &[Member],
    scopes: &[Slot],
    record: &DecodedRecord<'_>,
    buffer: &mut [u8],
) -> usize {
    // JSON and Avro have one notation each, and so a loop of their own that never asks which.
    match syntax {
        OutputSyntax::Json => {
            write_in(Some(PrimitiveEncoding::Json), members, scopes, record, buffer)
        }
        OutputSyntax::Avro => {
            write_in(Some(PrimitiveEncoding::Avro), members, scopes, record, buffer)
        }
        _ => write_in(None, members, scopes, record, buffer),
    }
}

#[inline(always)]
fn write_in(
    known: Option<PrimitiveEncoding>,
    members: &mut &[Member],
    scopes: &[Slot],
    record: &DecodedRecord<'_>,
    buffer: &mut [u8],
) -> usize {
    let (mut rest, mut free) = (*members, &mut *buffer);
    'parents: while let [Member { direct: Some(first), .. }, ..] = rest {
        let find = |at: &SlotAddress| record.slots.descend(scopes[at.scope], &at.positions);
        // Where there is no parent, each of its fields is what stands in its place.
        let parent = &first.parent.as_ref().map_or(Slot::Null, find);
        let frame = if let Slot::Frame(at) = *parent { record.slots.onward(at) } else { &[] };
        while let [Member { direct: Some(direct), framing, .. }, later @ ..] = rest {
            let slot = *frame.get(direct.position).unwrap_or(parent);
            let Some(length) = direct.write(framing, slot, record.input, free, known) else {
                break 'parents;
            };
            (rest, free) = (later, &mut free[length..]);
            if !direct.precedes_sibling {
                break;
            }
        }
    }
    *members = rest;
    let left = free.len();
    buffer.len() - left
}
