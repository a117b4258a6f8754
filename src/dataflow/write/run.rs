//! Runs the steps on one record.

use super::collection::Collection;
use super::output::{Envelope, Output};
use super::{Address, Fields, Member, Program, Step, Wrote, streak};
use crate::dataflow::error::{Outcome, RecordError};

use crate::dataflow::read::{Record, Slot};

pub(crate) struct Writer<'a> {
    pub(super) record: Record<'a>,
    pub(super) out: &'a mut Output,
    program: &'a Program,
    scopes: &'a mut Vec<Slot>,
    /// Where the scopes of the running routine begin.
    base: usize,
}

impl<'a> Writer<'a> {
    /// `scopes` is only there to be reused.
    #[inline]
    pub fn write(
        program: &'a Program,
        (record, root): (Record<'a>, Slot),
        scopes: &'a mut Vec<Slot>,
        out: &'a mut Output,
    ) -> Outcome {
        scopes.clear();
        scopes.push(root);
        let start = program.root.spot.begin(out);
        let mut writer = Self { record, out, program, scopes, base: 0 };
        let wrote = writer.step(&program.root.step)?;
        program
            .root
            .spot
            .end(writer.out, start, if wrote == Wrote::LeftOut { Wrote::Null } else { wrote })
            .map(drop)
    }

    #[inline(always)]
    pub(super) fn slot(&self, address: &Address) -> Slot {
        self.record.slots.descend(self.scopes[self.base + address.scope], &address.positions)
    }

    /// Leaves are written in the caller's loop, and all else by a call.
    #[inline(always)]
    fn inner(&mut self, step: &'a Step) -> Outcome<Wrote> {
        if let Step::Leaf(leaf) = step { self.leaf(leaf) } else { self.step(step) }
    }

    fn step(&mut self, step: &'a Step) -> Outcome<Wrote> {
        match step {
            Step::Null => Ok(Wrote::Null),
            Step::Absent => Ok(Wrote::Absent),
            Step::Missing => Ok(Wrote::LeftOut),
            Step::AsIs(from, shape) => match self.slot(from) {
                slot @ (Slot::Absent | Slot::Failed) => Ok(presence(slot)),
                slot => {
                    let shape = &self.record.shapes[*shape];
                    self.record.push_json(&mut self.out.bytes, slot, shape).map(|()| Wrote::Value)
                }
            },
            Step::Undeclared { properties, name, otherwise } => {
                self.undeclared(properties, name).map_or_else(|| self.step(otherwise), Ok)
            }
            Step::Unless { refused: (address, path), then } => match presence(self.slot(address)) {
                Wrote::Value => {
                    Err(RecordError::new(format_args!("the target has no place for {path}")))
                }
                _ => self.step(then),
            },
            Step::Leaf(leaf) => self.leaf(leaf),
            Step::Record { when_any, envelope, fields } => {
                match when_any.as_deref().map_or(Wrote::Value, |sources| self.any_of(sources)) {
                    Wrote::Value => self.fields(fields, *envelope),
                    nothing => Ok(nothing),
                }
            }
            Step::Repeat { from, envelope, routine } => {
                self.repeat(self.slot(from), *routine, *envelope)
            }
            Step::Each { over, collection, item } => self.each(self.slot(over), collection, item),
            Step::Listed { collection, items } => self.listed(collection, items),
            Step::Union(branches) => self.union(branches),
            Step::Or(steps) => match self.step(&steps[0])? {
                Wrote::Null | Wrote::Absent => self.step(&steps[1]),
                wrote => Ok(wrote),
            },
            Step::Quoted(json) => {
                let start = self.out.bytes.len();
                self.step(json).inspect(|_| self.out.quote_cell(start))
            }
        }
    }

    fn any_of(&self, sources: &[Address]) -> Wrote {
        let mut found = Wrote::Absent;
        for source in sources {
            match presence(self.slot(source)) {
                Wrote::Value => return Wrote::Value,
                Wrote::Absent => {}
                nothing => found = nothing,
            }
        }
        found
    }

    #[inline(never)]
    fn fields(&mut self, fields: &'a Fields, envelope: Envelope) -> Outcome<Wrote> {
        let (opening, mut chosen) = (envelope.open(self.out), Chosen::default());
        let mut members = &fields.members[..];
        loop {
            if members.first().is_some_and(|member| member.direct.is_some()) {
                let (scopes, record) = (&self.scopes[self.base..], &self.record);
                self.out.place(|room| {
                    Some(streak::write(fields.syntax, &mut members, scopes, record, room))
                });
            }
            let Some(member) = members.split_off_first() else { break };
            let start = member.spot.begin(self.out);
            let stands = self.inner(&member.step).and_then(|wrote| {
                if member.oneof.is_some() && wrote == Wrote::Value {
                    chosen.add(member)?;
                }
                member.spot.end(self.out, start, wrote)
            });
            if let Err(error) = stands {
                self.spare(member, start, error)?;
            }
        }
        if let Some(carried) = &fields.carried {
            self.carry(carried)?;
        }
        envelope.close(self.out, opening, fields.members.len());
        Ok(Wrote::Value)
    }

    /// Fails the record with the error of one field, or in a preview leaves the field out.
    #[cold]
    fn spare(&mut self, member: &Member, start: usize, error: RecordError) -> Outcome {
        self.out.bytes.truncate(start);
        self.out.tolerate(error, &member.path).map_err(|error| error.leaving(&member.path))
    }

    fn repeat(&mut self, from: Slot, routine: usize, envelope: Envelope) -> Outcome<Wrote> {
        let Slot::Frame(_) = from else { return Ok(presence(from)) };
        let outer = std::mem::replace(&mut self.base, self.scopes.len());
        self.scopes.push(from);
        let wrote = self.fields(&self.program.routines[routine], envelope);
        self.scopes.pop();
        self.base = outer;
        wrote
    }

    #[inline(never)]
    fn each(&mut self, over: Slot, collection: &Collection, step: &'a Step) -> Outcome<Wrote> {
        let Slot::Items(items) = over else { return Ok(presence(over)) };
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
    fn listed(&mut self, collection: &Collection, items: &'a [(String, Step)]) -> Outcome<Wrote> {
        let mut open = collection.open(self.out);
        for (key, step) in items {
            let marks = collection.begin(self.out, key.as_bytes())?;
            let wrote = self.step(step);
            collection.end(self.out, &mut open, (marks, key.as_bytes()), wrote)?;
        }
        collection.close(self.out, open)
    }

    #[inline(never)]
    fn union(&mut self, branches: &'a [Member]) -> Outcome<Wrote> {
        let (mut chosen, mut found): (Option<&Member>, _) = (None, Wrote::Absent);
        for branch in branches {
            let start = branch.spot.begin(self.out);
            let wrote = self.step(&branch.step).map_err(|error| error.leaving(&branch.path))?;
            if branch.spot.end(self.out, start, wrote)? {
                if let Some(other) = chosen.replace(branch) {
                    return Err(both(other).leaving(&branch.path));
                }
            } else if wrote != Wrote::Absent && found != Wrote::LeftOut {
                found = wrote;
            }
        }
        Ok(if chosen.is_some() { Wrote::Value } else { found })
    }
}

fn presence(slot: Slot) -> Wrote {
    match slot {
        Slot::Absent => Wrote::Absent,
        Slot::Null => Wrote::Null,
        Slot::Failed => Wrote::LeftOut,
        _ => Wrote::Value,
    }
}

/// The members of a record's `oneof`s that have a value so far.
#[derive(Default)]
struct Chosen<'a> {
    /// Most records have at most one, which needs no allocation.
    first: Option<&'a Member>,
    others: Vec<&'a Member>,
}

impl<'a> Chosen<'a> {
    fn add(&mut self, member: &'a Member) -> Outcome {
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
    RecordError::new(format_args!("{} has a value too, and only one of them may", other.path))
}
