//! Takes each result back to the source's schema, and compares it with the record that it came from.

use std::collections::BTreeMap;

use compound_schema::model::Kind;
use compound_stl::value::Value;
use foldhash::HashMap;

use super::counter::RecordCounter;
use super::examiner::has_value;
use super::fate::is_same_number;
use super::input::TrialReader;
use super::{FailureGroup, TrialFindings, undeclared_in};
use crate::error::RecordResult;
use crate::plan::{Codec, CompiledPlan};
use crate::read::{DecodedRecord, JsonDialect, ReadNode, ReadTree, Slot};
use crate::{Plan, PlanError, RecordFormat, Runner};

#[derive(Debug)]
pub(super) struct WayBack {
    plan: Plan,
    /// How to read all of a record, as it came and as it returns.
    original: (ReadTree, Codec),
    restored: (ReadTree, Codec),
}

impl WayBack {
    pub fn new(there: &CompiledPlan, plan: Plan) -> Result<Self, PlanError> {
        let (source, last) = (&there.shapes.model, plan.last());
        if last.to.format != RecordFormat::Confluent {
            return Err(PlanError("the way back must write the format confluent".to_owned()));
        }
        let mut original =
            ReadTree::new(source, &source.root, there.shapes.dialect, source.format)?;
        original.want_as_it_is(ReadTree::ROOT)?;
        let mut restored = ReadTree::new(source, &source.root, JsonDialect::Plain, source.format)?;
        restored.want_as_it_is(ReadTree::ROOT)?;
        let (original, restored) =
            ((original.finished(), there.from), (restored.finished(), last.to));
        Ok(Self { plan, original, restored })
    }
}

pub(super) struct RoundTrip {
    runner: Runner,
    restored: Vec<u8>,
    readers: [TrialReader; 2],
    differences: Differences,
    failures: BTreeMap<FailureGroup, u64>,
}

#[derive(Default)]
struct Differences {
    /// Of the current record.
    number: u64,
    /// By the address of a place's shape, with the place's name.
    places: HashMap<usize, (String, RecordCounter)>,
}

impl RoundTrip {
    pub fn new(back: &WayBack) -> Self {
        let (restored, readers, differences, failures) = Default::default();
        Self { runner: back.plan.runner(), restored, readers, differences, failures }
    }

    pub fn name_columns(&mut self, names: Vec<String>, back: &WayBack) -> RecordResult {
        self.readers[0].name_columns(names, &back.original.0)
    }

    pub fn examine(&mut self, back: &WayBack, record: &[u8], result: &[u8]) {
        self.restored.clear();
        if let Err(error) = self.runner.convert(result, &mut self.restored) {
            *self.failures.entry(FailureGroup::of(&error)).or_default() += 1;
            return;
        }
        self.differences.number += 1;
        let ([before, after], WayBack { original, restored, .. }) = (&mut self.readers, back);
        let before = before.read(&original.0, original.1, record);
        match before.ok().zip(after.read(&restored.0, restored.1, &self.restored).ok()) {
            Some((before, after)) => {
                self.differences.compare([before, after].map(|(record, slot)| Side {
                    record,
                    slot,
                    shape: &record.shapes[ReadTree::ROOT],
                }));
            }
            // Nothing that is valid equals a record that is not.
            None => self.differences.add(&original.0[ReadTree::ROOT], || "$".to_owned()),
        }
    }

    pub fn add_to(&self, findings: &mut TrialFindings) {
        findings.returned += self.differences.number;
        for (name, counter) in self.differences.places.values() {
            *findings.unrestored.entry(name.clone()).or_default() += counter.count;
        }
        for (group, count) in &self.failures {
            *findings.back_failures.entry(group.clone()).or_default() += count;
        }
    }
}

/// A value in one of the two records.
#[derive(Clone, Copy)]
struct Side<'a> {
    record: DecodedRecord<'a>,
    slot: Slot,
    shape: &'a ReadNode,
}

impl<'a> Side<'a> {
    /// A record's fields and then its undeclared properties, or a union's branches.
    fn parts(self, frame: usize) -> impl Iterator<Item = Self> {
        let parts =
            self.record.shapes.children(self.shape).iter().zip(self.record.slots.onward(frame));
        parts.map(move |(shape, &slot)| Self { slot, shape, ..self })
    }

    /// An array's in their order, and a map's by their keys.
    fn items(self) -> Vec<(&'a [u8], Self)> {
        let items = self.record.slots.items(self.slot.items()).map(|item| {
            let shape = self.record.shapes.item(self.shape);
            (self.record.text(item.key), Self { slot: item.value, shape, ..self })
        });
        let mut items = Vec::from_iter(items);
        items.sort_by_key(|(key, _)| *key);
        items
    }

    /// Most values come back just as they went, and need not be interpreted.
    #[inline]
    fn is_written_as(self, other: Self) -> bool {
        match (self.slot, other.slot) {
            (Slot::Text(_) | Slot::Plain(_), Slot::Text(_) | Slot::Plain(_)) => {
                self.record.text(self.slot) == other.record.text(other.slot)
            }
            (Slot::Integer(_) | Slot::Double(_) | Slot::Symbol(_), _) => self.slot == other.slot,
            _ => false,
        }
    }

    /// What has no value, such as an unknown field, is compared as it is written.
    #[inline]
    fn value(self) -> Value<'a> {
        match self.slot {
            Slot::Bytes(span) if self.shape.ty.kind == Kind::Any => {
                Value::Bytes(span.of(self.record.input).into())
            }
            slot => self.record.value(slot, self.shape, true).unwrap_or_else(|_| {
                let mut written = Vec::new();
                self.record.push_json(&mut written, slot, self.shape).ok();
                Value::Bytes(written.into())
            }),
        }
    }
}

impl Differences {
    fn compare(&mut self, [before, after]: [Side<'_>; 2]) {
        let kind = &before.shape.ty.kind;
        let is_same = match (before.slot, after.slot) {
            (Slot::Frame(ours), Slot::Frame(theirs)) => {
                let mut pairs = before.parts(ours).zip(after.parts(theirs));
                let declared = before.record.shapes.children(before.shape).len()
                    - usize::from(matches!(kind, Kind::Record(_)));
                pairs.by_ref().take(declared).for_each(|pair| self.compare(pair.into()));
                if let Some((ours, theirs)) = pairs.next()
                    && !have_same_entries(ours, theirs)
                {
                    self.add(ours.shape, || undeclared_in(&ours.shape.path));
                }
                true
            }
            (Slot::Items(_), Slot::Items(_)) => {
                let [ours, theirs] = [before, after].map(Side::items);
                let is_alike = ours.iter().map(|it| it.0).eq(theirs.iter().map(|it| it.0));
                let pairs = ours.into_iter().zip(theirs).filter(|_| is_alike);
                pairs.for_each(|(ours, theirs)| self.compare([ours.1, theirs.1]));
                is_alike
            }
            _ if before.is_written_as(after) => true,
            (Slot::Integer(_), Slot::Integer(_)) => false,
            (ours, theirs) if has_value(ours) && has_value(theirs) => {
                is_restored(&before.value(), &after.value(), kind)
            }
            (ours, theirs) => has_value(ours) == has_value(theirs),
        };
        if !is_same {
            self.add(before.shape, || before.shape.path.to_string());
        }
    }

    fn add(&mut self, shape: &ReadNode, name: impl FnOnce() -> String) {
        let place = self.places.entry(std::ptr::from_ref(shape).addr());
        place.or_insert_with(|| (name(), RecordCounter::default())).1.add(self.number);
    }
}

fn have_same_entries(before: Side<'_>, after: Side<'_>) -> bool {
    let [ours, theirs] = [before, after].map(|side| {
        let items = side.items().into_iter().filter(|(_, item)| has_value(item.slot));
        Vec::from_iter(items.map(|(key, item)| (key, item.value())))
    });
    ours.len() == theirs.len()
        && (ours.iter().zip(&theirs))
            .all(|(a, b)| a.0 == b.0 && is_restored(&a.1, &b.1, &Kind::Any))
}

fn is_restored(before: &Value<'_>, after: &Value<'_>, kind: &Kind) -> bool {
    match (kind, before, after) {
        _ if before == after => true,
        (Kind::Float | Kind::Double, ..) => {
            let Some((ours, theirs)) = before.as_double().zip(after.as_double()) else {
                return false;
            };
            // Binary arithmetic there and back changes the last digits, and after a SHIFT they are
            // those of a larger number. That excuses no change in the first ones.
            let tolerance = if *kind == Kind::Float { 1e-6 } else { 1e-13 };
            let apart = (ours - theirs).abs();
            apart <= tolerance * ours.abs().max(1.0) && (apart <= 1e-3 * ours.abs() || ours == 0.0)
                || ours == theirs
                || ours.is_nan() && theirs.is_nan()
        }
        (Kind::Time(_), ..) => before.to_time().is_ok_and(|it| after.to_time() == Ok(it)),
        (Kind::Date | Kind::Timestamp { .. }, ..) => {
            let [ours, theirs] =
                [before, after].map(|it| it.to_timestamp().ok().map(|it| it.nanos));
            ours.is_some() && ours == theirs
        }
        (_, Value::Json(ours), Value::Json(theirs)) => {
            let parsed = |json| serde_json::from_str::<serde_json::Value>(json).ok();
            parsed(ours) == parsed(theirs)
        }
        _ => before.as_double().and(after.as_double()).is_some() && is_same_number(before, after),
    }
}
