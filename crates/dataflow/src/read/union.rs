//! Finds the branch of a union that a value in JSON or CSV belongs to.

use compound_schema::model::Kind;
use compound_stl::value::Value;

use super::{ReadNode, RecordReader, Slot};
use crate::error::RecordResult;

impl RecordReader<'_> {
    /// Text does not name its branch. The narrowest type that reads it wins, and of records the one
    /// that declares most of it. `attempt` gives `None` for a branch that it rules out unread.
    pub(super) fn choose_branch(
        &mut self,
        union: &ReadNode,
        mut attempt: impl FnMut(&mut Self, &ReadNode) -> RecordResult<Option<RecordResult<Slot>>>,
    ) -> RecordResult<Option<Slot>> {
        let branches = self.shapes.children(union);
        let by_breadth = (0..=BROADEST).flat_map(|level| {
            branches.iter().enumerate().filter(move |(_, branch)| breadth(&branch.ty.kind) == level)
        });
        let (notes, before) = (self.notes.take(), self.undeclared);
        let mut search = || {
            let (mut best, mut failures) = (None, Vec::new());
            for (position, branch) in by_breadth.clone() {
                self.undeclared = 0;
                match attempt(self, branch)? {
                    Some(Ok(slot)) if self.has_allowed_values(slot, branch) => {
                        if best.is_none_or(|(fewest, _, _)| self.undeclared < fewest) {
                            best = Some((self.undeclared, position, slot));
                        }
                        if self.undeclared == 0 {
                            break;
                        }
                    }
                    Some(Err(error)) if !error.path().is_root() => failures.push((branch, error)),
                    _ => {}
                }
            }
            match (best, failures.pop()) {
                // With one branch in question, its own error says more than that none fits.
                (None, Some((branch, error))) if failures.is_empty() => {
                    Err(error.leaving(&branch.path))
                }
                _ => Ok(best),
            }
        };
        let best = search();
        self.notes = notes;
        let Some((undeclared, position, slot)) = best? else { return Ok(None) };
        self.undeclared = before + undeclared;
        self.slots.branch(branches.len(), position, slot).map(Some)
    }

    /// Whether a value, or each field of a record, equals its `const` where that is not a string.
    fn has_allowed_values(&self, slot: Slot, shape: &ReadNode) -> bool {
        let is_allowed = |slot: Slot, shape: &ReadNode| {
            let allowed = &shape.ty.limits.allowed;
            let is_listed = |value: Value<'_>| {
                value.is_null()
                    || allowed.iter().any(|it| Value::from_json(it.clone()).equals(&value))
            };
            allowed.is_empty() || self.record().value(slot, shape, true).is_ok_and(is_listed)
        };
        match slot {
            Slot::Frame(frame) => (self.shapes.children(shape).iter().zip(frame..))
                .all(|(field, at)| is_allowed(self.slots[at], field)),
            _ => is_allowed(slot, shape),
        }
    }
}

const BROADEST: u8 = 5;

/// Low for a kind that accepts few of the values of its JSON type.
fn breadth(kind: &Kind) -> u8 {
    match kind {
        Kind::Decimal { .. } | Kind::Time(_) | Kind::Timestamp { .. } | Kind::Map(_) => 1,
        Kind::Double => 2,
        Kind::Float | Kind::String => 3,
        Kind::Bytes => 4,
        Kind::Any => BROADEST,
        _ => 0,
    }
}
