//! A source path, resolved to positions among the slots.

use compound_schema::Path;
use compound_stl::value::Value;

use crate::PlanError;
use crate::error::RecordResult;
use crate::read::{DecodedRecord, ReadNodeId, ReadTree, Slot};

/// Where a source value is among the slots.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct SlotAddress {
    /// 0 is the source record, and each enclosing loop adds its current item.
    pub scope: usize,
    pub positions: Box<[usize]>,
}

#[derive(Debug)]
pub(crate) struct LeafInput {
    pub address: SlotAddress,
    /// For each `[]` or `{}` that is not current, the positions that lead on from its items.
    pub gathers: Vec<Box<[usize]>>,
    pub shape: ReadNodeId,
}

impl LeafInput {
    /// Resolves a path from the innermost current item that it passes through. `scopes`
    /// are the paths that stand for the record and for each such item.
    pub fn resolve(
        shapes: &mut ReadTree,
        scopes: &[(Path, ReadNodeId)],
        path: &Path,
    ) -> Result<Self, PlanError> {
        let scopes = scopes.iter().enumerate().filter(|(_, (prefix, _))| path.starts_with(prefix));
        let (scope, (prefix, shape)) =
            scopes
                .max_by_key(|(_, (prefix, _))| prefix.steps().len())
                .ok_or_else(|| PlanError(format!("{path} is outside the record that repeats")))?;
        let (mut shape, mut runs, mut run) = (*shape, Vec::new(), Vec::new());
        for step in &path.steps()[prefix.steps().len()..] {
            let (child, position) = shapes.enter(shape, step)?;
            if step.repeats() {
                runs.push(std::mem::take(&mut run).into());
            } else {
                run.push(position);
            }
            shape = child;
        }
        runs.push(run.into());
        Ok(Self { address: SlotAddress { scope, positions: runs.remove(0) }, gathers: runs, shape })
    }

    /// What a formula reads, given the slot at its address. The flags are those of its leaf.
    #[inline]
    pub fn value<'a>(
        &self,
        record: &DecodedRecord<'a>,
        slot: Slot,
        [exact, computes]: [bool; 2],
    ) -> RecordResult<Value<'a>> {
        match slot {
            Slot::Null if !computes => Ok(Value::Null),
            _ => self.gather(record, slot, &self.gathers, exact),
        }
    }

    fn gather<'a>(
        &self,
        record: &DecodedRecord<'a>,
        slot: Slot,
        gathers: &[Box<[usize]>],
        exact: bool,
    ) -> RecordResult<Value<'a>> {
        let slots = record.slots;
        match (gathers, slot) {
            ([], _) => record.value(slot, &record.shapes[self.shape], exact),
            ([positions, deeper @ ..], Slot::Items(items)) => (slots.items(items))
                .map(|item| {
                    self.gather(record, slots.descend(item.value, positions), deeper, exact)
                })
                .collect::<RecordResult<_>>()
                .map(Value::Array),
            (_, Slot::OtherType(json)) => Err(record.other_type(json)),
            _ => Ok(Value::Null),
        }
    }
}
