//! Runs the probes on each record that one runner converts.

use std::sync::Arc;

use compound_schema::model::Kind;
use compound_schema::{Model, Path, PathSegment};
use compound_stl::value::Value;
use foldhash::HashMap;

use super::counter::RecordCounter;
use super::fate::{Fate, Occurrence};
use super::input::TrialReader;
use super::probes::{Around, Check, FormulaCheck, JudgedInput, StepProbes};
use super::round_trip::RoundTrip;
use super::{LossKind, TrialPlan};
use crate::error::{RecordError, RecordResult};
use crate::read::{DecodedRecord, Items, Slot};
use crate::write::SlotAddress;

/// Codes and names recur, and a lookup costs far less than tracing a formula.
const REMEMBERED_TEXTS: usize = 256;
const REMEMBERED_BYTES: usize = 64;

pub(crate) struct Examiner {
    plan: Arc<TrialPlan>,
    /// One for each step.
    readers: Vec<TrialReader>,
    notes: ProbeNotes,
    round_trip: Option<RoundTrip>,
}

#[derive(Default)]
struct ProbeNotes {
    /// Of the current record.
    number: u64,
    /// By the source's field, and then by the kind of loss.
    losses: Vec<[RecordCounter; LossKind::ALL.len()]>,
    /// The record and each current item, with a number that tells it from the others.
    scopes: Vec<(Slot, usize)>,
    /// What became of the values that have several uses.
    shared: Vec<SharedFate>,
    occurrences: Vec<Occurrence>,
    /// What each formula with one input, by the address of its check, made of the first short texts.
    fates_of_texts: HashMap<usize, HashMap<Box<[u8]>, Fate>>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct SharedFate {
    /// A place, and the number of the item that it is in.
    value: (usize, usize),
    /// The address of the check. One in a loop may meet a value many times, and is still one use.
    check: usize,
    fate: Fate,
}

impl Examiner {
    pub fn new(plan: Arc<TrialPlan>) -> Self {
        let losses = vec![Default::default(); plan.fields.len()];
        Self {
            readers: plan.steps.iter().map(|_| TrialReader::default()).collect(),
            notes: ProbeNotes { losses, ..ProbeNotes::default() },
            round_trip: plan.back.as_ref().map(RoundTrip::new),
            plan,
        }
    }

    pub fn name_columns(&mut self, names: Vec<String>) -> RecordResult {
        if let Some((round_trip, back)) = self.round_trip.as_mut().zip(self.plan.back.as_ref()) {
            round_trip.name_columns(names.clone(), back)?;
        }
        self.readers[0].name_columns(names, &self.plan.steps[0].shapes)
    }

    /// `later` is what each step after the first was given.
    pub fn examine<'r>(
        &mut self,
        record: &'r [u8],
        later: impl Iterator<Item = &'r [u8]>,
        result: &[u8],
    ) {
        self.notes.number += 1;
        let steps =
            self.plan.steps.iter().zip(&mut self.readers).zip([record].into_iter().chain(later));
        for ((step, reader), input) in steps.filter(|((step, _), _)| !step.parts[0].is_empty()) {
            match reader.read(&step.shapes, step.from, input) {
                Ok((record, root)) => {
                    Inspection { step, record, notes: &mut self.notes, base: 0 }.run(root);
                }
                // The plan has read all else, so this is in a field that goes nowhere.
                Err(error) => {
                    let around = step.dropped.iter().filter(|it| error.path().starts_with(&it.0));
                    around.for_each(|it| self.notes.count(step, it.1, LossKind::Dropped));
                }
            }
        }
        if let Some((round_trip, back)) = self.round_trip.as_mut().zip(self.plan.back.as_ref()) {
            round_trip.examine(back, record, result);
        }
    }

    /// A record's own keys may be in the path of its error, and so may any depth of a recursive type.
    #[cold]
    pub fn generalized(&self, error: RecordError) -> RecordError {
        let paths = self.plan.models.iter().map(|model| declared(model, error.path()));
        let (known, path) = paths.max_by_key(|(known, _)| *known).unwrap_or_default();
        let is_undeclared = known < error.path().steps().len();
        error.moved_to(path, is_undeclared)
    }
}

impl Drop for Examiner {
    fn drop(&mut self) {
        let mut findings = self.plan.trial.lock();
        for (field, counters) in self.plan.fields.iter().zip(&self.notes.losses) {
            for (kind, counter) in LossKind::ALL.into_iter().zip(counters) {
                if counter.count > 0 {
                    *findings.losses.entry((field.clone(), kind)).or_default() += counter.count;
                }
            }
        }
        self.round_trip.iter().for_each(|round_trip| round_trip.add_to(&mut findings));
    }
}

/// How many of the steps of `path` the model has, and the place that they lead to.
fn declared(model: &Model, path: &Path) -> (usize, Path) {
    let (mut places, mut known) = (vec![model.root_place()], 0);
    for step in path.steps() {
        let place = &places[places.len() - 1];
        let child = model.child(place, step).or_else(|| model.child(place, &PathSegment::Entry));
        let Some(child) = child else { break };
        known += 1;
        let is_twin = |kind: &Kind| matches!(kind, Kind::Record(_)) && *kind == child.ty.kind;
        match places.iter().position(|outer| is_twin(&outer.ty.kind)) {
            Some(twin) if known < path.steps().len() => places.truncate(twin + 1),
            _ => places.push(child),
        }
    }
    (known, places.pop().map(|place| place.path).unwrap_or_default())
}

impl ProbeNotes {
    #[inline]
    fn count(&mut self, step: &StepProbes, place: usize, kind: LossKind) {
        for &field in &step.places[place] {
            self.losses[field][kind as usize].add(self.number);
        }
    }
}

/// One step's look at one record.
struct Inspection<'a> {
    step: &'a StepProbes,
    record: DecodedRecord<'a>,
    notes: &'a mut ProbeNotes,
    /// Where the scopes of the running routine begin.
    base: usize,
}

impl<'a> Inspection<'a> {
    fn run(mut self, root: Slot) {
        self.part(0, (root, 0));
        if self.notes.shared.is_empty() {
            return;
        }
        let mut shared = std::mem::take(&mut self.notes.shared);
        shared.sort_unstable();
        shared.dedup_by_key(|it| (it.value, it.check));
        for uses in shared.chunk_by(|one, other| one.value == other.value) {
            let fate = uses.iter().map(|it| it.fate).fold(Fate::Dropped, Fate::and);
            self.settle(uses[0].value.0, fate);
        }
        shared.clear();
        self.notes.shared = shared;
    }

    fn part(&mut self, part: usize, scope: (Slot, usize)) {
        let outer = std::mem::replace(&mut self.base, self.notes.scopes.len());
        self.notes.scopes.push(scope);
        for probe in &self.step.parts[part] {
            self.within(&probe.within, &probe.check);
        }
        self.notes.scopes.pop();
        self.base = outer;
    }

    fn within(&mut self, around: &'a [Around], check: &'a Check) {
        match around.split_first() {
            None => self.check(check),
            Some((Around::When(sources), inner)) => {
                if sources.iter().any(|source| has_value(self.slot(source))) {
                    self.within(inner, check);
                }
            }
            Some((Around::Each(over), inner)) => {
                for item in self.record.slots.items(self.slot(over).items()) {
                    self.notes.scopes.push((item.value, std::ptr::from_ref(item).addr()));
                    self.within(inner, check);
                    self.notes.scopes.pop();
                }
            }
        }
    }

    #[inline]
    fn check(&mut self, check: &'a Check) {
        match check {
            Check::Value { at, place, kind, ignores_zero } => {
                let slot = self.slot(at);
                if has_value(slot) && !(*ignores_zero && self.is_zero(slot)) {
                    self.notes.count(self.step, *place, *kind);
                }
            }
            Check::Entries { at, place } => {
                if self.record.slots.items(self.slot(at).items()).any(|it| has_value(it.value)) {
                    self.settle(*place, Fate::Dropped);
                }
            }
            Check::Filled(sources) => {
                if !sources.iter().any(|(source, _)| has_value(self.slot(source))) {
                    sources.iter().for_each(|(_, place)| self.settle(*place, Fate::Defaulted));
                }
            }
            Check::Offered { input, place } => {
                if has_value(self.slot(&input.address)) {
                    self.share(*place, &input.address, 0, Fate::Dropped);
                }
            }
            Check::Formula(formula) => self.formula(formula),
            Check::Repeat { from, part } => {
                if let slot @ Slot::Frame(frame) = self.slot(from) {
                    self.part(*part, (slot, frame + 1));
                }
            }
        }
    }

    fn formula(&mut self, check: &'a FormulaCheck) {
        let Some(first) = check.inputs.first() else { return };
        let slot = self.slot(&first.input.address);
        let is_null =
            !has_value(slot) && !self.record.shapes[first.input.shape].has_default_when_null();
        let known = match slot {
            _ if is_null => check.of_null,
            Slot::Null => None,
            _ => check.shortcut.fate(slot, self.record.input),
        };
        match (known, slot) {
            (Some(fate), _) => self.judge(check, first, is_null, fate),
            (_, Slot::Text(span) | Slot::Plain(span))
                if check.inputs.len() == 1 && span.len() <= REMEMBERED_BYTES =>
            {
                self.recall_or_trace(check, span.of(self.record.input));
            }
            _ => _ = self.trace(check),
        }
    }

    fn recall_or_trace(&mut self, check: &'a FormulaCheck, text: &[u8]) {
        let address = std::ptr::from_ref(check).addr();
        if let Some(&fate) = self.notes.fates_of_texts.get(&address).and_then(|it| it.get(text)) {
            self.judge(check, &check.inputs[0], false, fate);
        } else if let Some(fate) = self.trace(check) {
            let fates = self.notes.fates_of_texts.entry(address).or_default();
            fates.extend((fates.len() < REMEMBERED_TEXTS).then(|| (text.into(), fate)));
        }
    }

    /// Gives the fate of the last input that it judged and that is not null.
    #[inline(never)]
    fn trace(&mut self, check: &'a FormulaCheck) -> Option<Fate> {
        let value = |JudgedInput { input, .. }: &JudgedInput| {
            input.value(&self.record, self.slot(&input.address), [check.exact, check.computes])
        };
        let (one, several);
        let values: &[Value<'_>] = match &check.inputs[..] {
            [only] => {
                one = value(only);
                one.as_ref().map_or(&[], std::slice::from_ref)
            }
            all => {
                several = all.iter().map(value).collect::<RecordResult<Vec<_>>>();
                several.as_deref().unwrap_or_default()
            }
        };
        // An input that is no value is one that the plan copied as it was, or never came to.
        if values.is_empty() {
            return None;
        }
        let (mut occurrences, mut last) = (std::mem::take(&mut self.notes.occurrences), None);
        check.formula.trace(values, &mut occurrences, |at, fate| {
            self.judge(check, &check.inputs[at], values[at].is_null(), fate);
            last = Some(fate).filter(|_| !values[at].is_null());
        });
        self.notes.occurrences = occurrences;
        last
    }

    #[inline]
    fn judge(&mut self, check: &FormulaCheck, input: &JudgedInput, is_null: bool, fate: Fate) {
        match if is_null { input.judges_null } else { input.judges_values } {
            false => {}
            true if input.is_shared => {
                let check = std::ptr::from_ref(check).addr();
                self.share(input.place, &input.input.address, check, fate);
            }
            true => self.settle(input.place, fate),
        }
    }

    fn share(&mut self, place: usize, address: &SlotAddress, check: usize, fate: Fate) {
        let value = (place, self.notes.scopes[self.base + address.scope].1);
        self.notes.shared.push(SharedFate { value, check, fate });
    }

    #[inline]
    fn settle(&mut self, place: usize, fate: Fate) {
        if let Some(kind) = fate.loss() {
            self.notes.count(self.step, place, kind);
        }
    }

    #[inline]
    fn slot(&self, address: &SlotAddress) -> Slot {
        let scope = self.notes.scopes[self.base + address.scope].0;
        self.record.slots.descend(scope, &address.positions)
    }

    fn is_zero(&self, slot: Slot) -> bool {
        match slot {
            Slot::False | Slot::Integer(0) | Slot::Symbol(0) | Slot::Items(Items::EMPTY) => true,
            Slot::Float(number) | Slot::Double(number) => number.get() == 0.0,
            Slot::Number(span) => span.of(self.record.input).iter().all(|it| b"-0.".contains(it)),
            Slot::Text(span) | Slot::Plain(span) | Slot::Bytes(span) => span.len() == 0,
            _ => false,
        }
    }
}

#[inline]
pub(super) fn has_value(slot: Slot) -> bool {
    !matches!(slot, Slot::Absent | Slot::Null)
}
