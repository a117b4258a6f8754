//! Runs the steps on one record.

use super::collection::Collection;
use super::fast_fields::FastRun;
use super::output::{Envelope, OutputBuffer};
use super::{Fields, Member, SlotAddress, WriteOutcome, WriteProgram, WriteStep, fast_fields};
use crate::error::{RecordError, RecordResult};
use crate::json_text::push_json;
use crate::read::{DecodedRecord, Slot};

pub(crate) struct RecordWriter<'a> {
    pub(super) record: DecodedRecord<'a>,
    pub(super) out: &'a mut OutputBuffer,
    program: &'a WriteProgram,
    scopes: &'a mut Vec<Slot>,
    /// Where the scopes of the running routine begin.
    base: usize,
}

impl<'a> RecordWriter<'a> {
    /// `scopes` is only there to be reused.
    #[inline]
    pub fn write(
        program: &'a WriteProgram,
        (record, root): (DecodedRecord<'a>, Slot),
        scopes: &'a mut Vec<Slot>,
        out: &'a mut OutputBuffer,
    ) -> RecordResult {
        scopes.clear();
        scopes.push(root);
        let start = program.root.framing.begin(out);
        let mut writer = Self { record, out, program, scopes, base: 0 };
        let wrote = writer.inner(&program.root.step)?;
        program
            .root
            .framing
            .end(
                writer.out,
                start,
                if wrote == WriteOutcome::LeftOut { WriteOutcome::Null } else { wrote },
            )
            .map(drop)
    }

    #[inline(always)]
    pub(super) fn slot(&self, address: &SlotAddress) -> Slot {
        self.record.slots.descend(self.scopes[self.base + address.scope], &address.positions)
    }

    /// Absent where something above it is not there, whatever stands in the place of that.
    fn own_slot(&self, address: &SlotAddress) -> Slot {
        let scope = self.scopes[self.base + address.scope];
        let Some((last, above)) = address.positions.split_last() else { return scope };
        match self.record.slots.descend(scope, above) {
            Slot::Frame(frame) => self.record.slots[frame + last],
            _ => Slot::Absent,
        }
    }

    /// What a step gives whose record, array or map is not there.
    fn nothing(&self, slot: Slot) -> RecordResult<WriteOutcome> {
        match slot {
            Slot::OtherType(json) => Err(self.record.other_type(json)),
            _ => Ok(presence(slot)),
        }
    }

    /// Leaves and most records are written in the caller's loop, and all else by a call.
    #[inline(always)]
    fn inner(&mut self, step: &'a WriteStep) -> RecordResult<WriteOutcome> {
        match step {
            WriteStep::Leaf(leaf) => self.leaf(leaf),
            WriteStep::Record { when_any: None, envelope, fields } => {
                self.fields(fields, *envelope)
            }
            WriteStep::Each { over, collection, item } => {
                self.each(self.slot(over), collection, item)
            }
            _ => self.step(step),
        }
    }

    #[inline(never)]
    fn step(&mut self, step: &'a WriteStep) -> RecordResult<WriteOutcome> {
        compound_budget::check();
        match step {
            WriteStep::Null => Ok(WriteOutcome::Null),
            WriteStep::Absent => Ok(WriteOutcome::Absent),
            WriteStep::Missing => Ok(WriteOutcome::LeftOut),
            WriteStep::AsIs { from, shape, copies_null } => match self.slot(from) {
                Slot::Null if !copies_null => Ok(WriteOutcome::Null),
                slot @ (Slot::Absent | Slot::Failed) => Ok(presence(slot)),
                Slot::OtherType(json) if self.own_slot(from) == Slot::Absent => {
                    Err(self.record.other_type(json))
                }
                slot => {
                    let shape = &self.record.shapes[*shape];
                    self.record
                        .push_json(&mut self.out.bytes, slot, shape)
                        .map(|()| WriteOutcome::Value)
                }
            },
            WriteStep::Undeclared { properties, name, otherwise } => {
                self.undeclared(properties, name).map_or_else(|| self.step(otherwise), Ok)
            }
            WriteStep::OtherType { from, copies_null, then } => match self.own_slot(from) {
                Slot::OtherType(json) if *copies_null || json.of(self.record.input) != b"null" => {
                    push_json(&mut self.out.bytes, json.of(self.record.input));
                    self.out.has_unchecked_values = true;
                    Ok(WriteOutcome::Value)
                }
                _ => self.step(then),
            },
            WriteStep::Labelled(labelled) => {
                let ((step, look_alike), start) = (&**labelled, self.out.bytes.len());
                match self.step(step)? {
                    WriteOutcome::Value => {
                        look_alike.label(self.out, start).map(|()| WriteOutcome::Value)
                    }
                    nothing => Ok(nothing),
                }
            }
            WriteStep::Unless { refused, then } => {
                match refused
                    .iter()
                    .find(|it| matches!(presence(self.slot(&it.0)), WriteOutcome::Value))
                {
                    Some((_, path)) => {
                        Err(RecordError::plain(format_args!("the target has no place for {path}")))
                    }
                    None => self.step(then),
                }
            }
            WriteStep::Leaf(leaf) => self.leaf(leaf),
            WriteStep::Record { when_any, envelope, fields } => {
                match when_any
                    .as_deref()
                    .map_or(WriteOutcome::Value, |sources| self.any_of(sources))
                {
                    WriteOutcome::Value => self.fields(fields, *envelope),
                    nothing => Ok(nothing),
                }
            }
            WriteStep::Repeat { from, envelope, routine } => {
                self.repeat(self.slot(from), *routine, *envelope)
            }
            WriteStep::Each { over, collection, item } => {
                self.each(self.slot(over), collection, item)
            }
            WriteStep::Listed { collection, items } => self.listed(collection, items),
            WriteStep::Union(branches) => self.union(branches),
            WriteStep::Or(steps) => match self.step(&steps[0])? {
                WriteOutcome::Null | WriteOutcome::Absent => self.step(&steps[1]),
                wrote => Ok(wrote),
            },
            WriteStep::Quoted(json) => {
                let start = self.out.bytes.len();
                self.step(json).inspect(|_| self.out.quote_cell(start))
            }
        }
    }

    fn any_of(&self, sources: &[SlotAddress]) -> WriteOutcome {
        let mut found = WriteOutcome::Absent;
        for source in sources {
            match presence(self.slot(source)) {
                WriteOutcome::Value => return WriteOutcome::Value,
                WriteOutcome::Absent => {}
                nothing => found = nothing,
            }
        }
        found
    }

    #[inline(always)]
    fn fields(&mut self, fields: &'a Fields, envelope: Envelope) -> RecordResult<WriteOutcome> {
        let (opening, mut next) = (envelope.open(self.out), 0);
        self.fast_fields(fields, &fields.runs, &mut next);
        if next < fields.members.len() || fields.carried.is_some() {
            self.later_fields(fields, next)?;
        }
        envelope.close(self.out, opening, fields.members.len());
        Ok(WriteOutcome::Value)
    }

    #[inline(always)]
    fn fast_fields(&mut self, fields: &Fields, runs: &[FastRun], next: &mut usize) {
        if runs.first().is_some_and(|run| run.start <= *next) {
            let (scopes, record) = (&self.scopes[self.base..], &self.record);
            self.out.place(|buffer| {
                Some(fast_fields::write(fields.syntax, (runs, next), scopes, record, buffer))
            });
        }
    }

    /// From the first member that has no fast path, or whose value was not for it.
    #[inline(never)]
    fn later_fields(&mut self, fields: &'a Fields, mut next: usize) -> RecordResult {
        let (mut runs, mut chosen) = (&fields.runs[..], ChosenOneofs::default());
        while let Some(member) = fields.members.get(next) {
            let start = member.framing.begin(self.out);
            let stands = self.inner(&member.step).and_then(|wrote| {
                if member.oneof.is_some() && wrote == WriteOutcome::Value {
                    chosen.add(member)?;
                }
                member.framing.end(self.out, start, wrote)
            });
            if let Err(error) = stands {
                self.spare(member, start, error)?;
            }
            next += 1;
            while runs.first().is_some_and(|run| run.end() <= next) {
                runs = &runs[1..];
            }
            self.fast_fields(fields, runs, &mut next);
        }
        fields.carried.as_ref().map_or(Ok(()), |carried| self.carry(carried))
    }

    /// Fails the record with the error of one field, or in a preview leaves the field out.
    #[cold]
    fn spare(&mut self, member: &Member, start: usize, error: RecordError) -> RecordResult {
        self.out.bytes.truncate(start);
        self.out.tolerate(error, &member.path).map_err(|error| error.leaving(&member.path))
    }

    fn repeat(
        &mut self,
        from: Slot,
        routine: usize,
        envelope: Envelope,
    ) -> RecordResult<WriteOutcome> {
        let Slot::Frame(_) = from else { return self.nothing(from) };
        let outer = std::mem::replace(&mut self.base, self.scopes.len());
        self.scopes.push(from);
        let wrote = self.fields(&self.program.routines[routine], envelope);
        self.scopes.pop();
        self.base = outer;
        wrote
    }

    #[inline(never)]
    fn each(
        &mut self,
        over: Slot,
        collection: &Collection,
        step: &'a WriteStep,
    ) -> RecordResult<WriteOutcome> {
        let Slot::Items(items) = over else { return self.nothing(over) };
        let mut open = collection.open(self.out);
        for item in self.record.slots.items(items) {
            let key = self.record.text(item.key);
            let marks = collection.begin(self.out, key)?;
            self.scopes.push(item.value);
            let wrote = self.inner(step);
            self.scopes.pop();
            collection.end(self.out, &mut open, (marks, key), wrote)?;
        }
        collection.close(self.out, open)
    }

    #[inline(never)]
    fn listed(
        &mut self,
        collection: &Collection,
        items: &'a [(String, WriteStep)],
    ) -> RecordResult<WriteOutcome> {
        let mut open = collection.open(self.out);
        for (key, step) in items {
            let marks = collection.begin(self.out, key.as_bytes())?;
            let wrote = self.step(step);
            collection.end(self.out, &mut open, (marks, key.as_bytes()), wrote)?;
        }
        collection.close(self.out, open)
    }

    #[inline(never)]
    fn union(&mut self, branches: &'a [Member]) -> RecordResult<WriteOutcome> {
        let (mut chosen, mut found): (Option<&Member>, _) = (None, WriteOutcome::Absent);
        for branch in branches {
            let start = branch.framing.begin(self.out);
            let wrote = self.step(&branch.step).map_err(|error| error.leaving(&branch.path))?;
            if branch.framing.end(self.out, start, wrote)? {
                if let Some(other) = chosen.replace(branch) {
                    return Err(both(other).leaving(&branch.path));
                }
            } else if wrote != WriteOutcome::Absent && found != WriteOutcome::LeftOut {
                found = wrote;
            }
        }
        Ok(if chosen.is_some() { WriteOutcome::Value } else { found })
    }
}

fn presence(slot: Slot) -> WriteOutcome {
    match slot {
        Slot::Absent => WriteOutcome::Absent,
        Slot::Null => WriteOutcome::Null,
        Slot::Failed => WriteOutcome::LeftOut,
        _ => WriteOutcome::Value,
    }
}

/// The members of a record's `oneof`s that have a value so far.
#[derive(Default)]
struct ChosenOneofs<'a> {
    /// Most records have at most one, which needs no allocation.
    first: Option<&'a Member>,
    others: Vec<&'a Member>,
}

impl<'a> ChosenOneofs<'a> {
    fn add(&mut self, member: &'a Member) -> RecordResult {
        if let Some(rival) =
            self.first.iter().chain(&self.others).find(|it| it.oneof == member.oneof)
        {
            return Err(both(rival));
        }
        self.others.extend(self.first.replace(member));
        Ok(())
    }
}

#[cold]
fn both(other: &Member) -> RecordError {
    RecordError::plain(format_args!("{} has a value too, and only one of them may", other.path))
}
