//! The mappings that lead from one version to another, or to a consumer's schema.
//!
//! A route visits the versions in between, so a field that one of them dropped stays dropped. Only
//! a mapping that someone approved may jump over them.

use std::sync::Arc;

use compound_api::{MappingReport, RecordSchemaId};
use compound_schema::{Path, Schema};
use foldhash::HashMap;

use super::{Environments, Gate, MappingState, MappingStates, RecordSchema};
use crate::resolve::FindingKind;

/// A version of the subject.
#[derive(Clone)]
pub struct SubjectVersionSchema {
    pub version: i32,
    pub schema: Arc<Schema>,
    /// Soft-deleted.
    pub deleted: bool,
    /// Whether a new version is checked against it.
    pub compared: bool,
}

/// A subject's versions, oldest first, and its mappings.
#[derive(Clone, Copy)]
pub struct RouteFinder<'a> {
    pub gate: &'a Gate,
    pub history: &'a [SubjectVersionSchema],
    pub mapping_states: &'a MappingStates,
    pub environments: Environments<'a>,
}

/// The records of one version.
#[derive(Clone)]
pub struct RouteNode {
    /// The version's position in the history.
    pub at: usize,
    pub shape: RecordSchema,
}

#[derive(Clone)]
pub struct Hop {
    pub source: RecordSchema,
    pub target: RecordSchema,
    pub hop_mapping: HopMapping,
}

#[derive(Clone)]
pub enum HopMapping {
    /// Never merely proposed or rejected.
    Stored(MappingState),
    Derived {
        report: Arc<MappingReport>,
        /// The source of the stored mapping that it is adapted from.
        after: Option<RecordSchema>,
        /// Whether every value survives it.
        is_routine: bool,
    },
    Unmapped,
}

/// Which stored mappings may pass over versions.
type SkipPolicy = fn(&MappingState) -> bool;

impl Hop {
    fn new(source: &RecordSchema, target: &RecordSchema, hop_mapping: HopMapping) -> Self {
        Self { source: source.clone(), target: target.clone(), hop_mapping }
    }

    /// The mapping, if consumers may use it.
    pub fn stl(&self) -> Option<&str> {
        match &self.hop_mapping {
            HopMapping::Stored(MappingState::Approved { stl, .. }) => Some(stl),
            HopMapping::Derived { report, .. } => Some(&report.stl),
            _ => None,
        }
    }

    /// The source of the stored mapping that it is, is adapted from, or would be replaced by.
    pub fn rests_on(&self) -> &RecordSchema {
        if let HopMapping::Derived { after: Some(anchor), .. } = &self.hop_mapping {
            anchor
        } else {
            &self.source
        }
    }

    /// Whether it takes a new mapping, or a new approval, to get across.
    pub(super) fn is_gap(&self) -> bool {
        matches!(
            self.hop_mapping,
            HopMapping::Unmapped
                | HopMapping::Stored(MappingState::Revoked { .. } | MappingState::Suspended)
        )
    }

    /// Whether it may refuse or round a value, and nobody has agreed to that.
    pub(super) fn is_unsafe(&self) -> bool {
        matches!(self.hop_mapping, HopMapping::Derived { is_routine: false, .. })
    }

    /// Whether a person has had, or will have, a say in it.
    pub(super) fn is_reviewed(&self) -> bool {
        match &self.hop_mapping {
            HopMapping::Stored(MappingState::Approved { reviewed, .. }) => *reviewed,
            hop_mapping => matches!(hop_mapping, HopMapping::Stored(_)),
        }
    }
}

impl RouteFinder<'_> {
    /// At least one hop.
    pub fn between(&self, from: &RouteNode, to: &RouteNode) -> Vec<Hop> {
        match self.changes_gradually(from, to) {
            true => vec![Hop::new(&from.shape, &to.shape, HopMapping::Unmapped)],
            false => self.by_steps(from, to),
        }
    }

    /// Whether steps that nobody reviewed carry a value to a field in which it means something else,
    /// as when a description says seconds, then nothing, and then milliseconds.
    pub(super) fn changes_gradually(&self, from: &RouteNode, to: &RouteNode) -> bool {
        let direct = (from.at.abs_diff(to.at) > 1)
            .then(|| self.gate.changes_of_meaning(&from.shape, &to.shape).ok());
        let Some(direct) = direct.flatten() else { return false };
        let changed = Vec::from_iter(
            direct.iter().filter(|it| matches!(it.outcome, FindingKind::Changed(_))),
        );
        let hops = if changed.is_empty() { Vec::new() } else { self.by_steps(from, to) };
        hops.iter().all(|hop| hop.stl().is_some() && !hop.is_reviewed())
            && self.gate.origins(&hops, self.environments).iter().any(|origin| {
                let is_at =
                    |path: &Path| origin.field.starts_with(path) || path.starts_with(&origin.field);
                !origin.sources.is_empty() && changed.iter().any(|it| is_at(&it.to))
            })
    }

    fn by_steps(&self, from: &RouteNode, to: &RouteNode) -> Vec<Hop> {
        // A mapping that approved itself knows nothing of the versions that came in between.
        let careful = self.route(from, to, MappingState::is_deliberate);
        let is_open = |hops: &[Hop]| hops.iter().all(|hop| hop.stl().is_some());
        if is_open(&careful) && !careful.iter().any(Hop::is_unsafe) {
            return careful;
        }
        let direct = self.route(from, to, MappingState::is_binding);
        let skips_a_loss = || !self.gate.losses(&careful, self.environments).is_empty();
        if is_open(&careful) && (!is_open(&direct) || skips_a_loss()) { careful } else { direct }
    }

    fn route(&self, from: &RouteNode, to: &RouteNode, may_jump: SkipPolicy) -> Vec<Hop> {
        let (source, target) = (&from.shape, &to.shape);
        if source.id == target.id || self.binding(source, target).is_some_and(may_jump) {
            return vec![self.hop(source, target)];
        }
        let inner = from.at.min(to.at) + 1..from.at.max(to.at);
        let inner = if from.at < to.at { Vec::from_iter(inner) } else { inner.rev().collect() };
        let mut line = vec![from.clone()];
        for at in inner {
            let last = &line[line.len() - 1].shape;
            line.extend(
                last.counterpart(&self.history[at].schema).map(|shape| RouteNode { at, shape }),
            );
        }
        line.push(to.clone());
        self.walk(&line, true, may_jump)
    }

    /// `reader` is one of the versions, or a consumer's schema.
    pub fn reaching(&self, from: &RouteNode, reader: &RecordSchema) -> Vec<Hop> {
        if let Some(at) = self.nearest(from, &reader.id) {
            return self.between(from, &RouteNode { at, shape: reader.clone() });
        }
        if let Some(mapping_state) = self.binding(&from.shape, reader) {
            return vec![Hop::new(&from.shape, reader, HopMapping::Stored(mapping_state.clone()))];
        }
        let anchors = self.mapping_states.reaching(&reader.id).filter(|(_, it)| it.is_binding());
        let mut anchors = Vec::from_iter(anchors.filter_map(|(id, _)| {
            let at = self.nearest(from, id)?;
            Some(RouteNode {
                at,
                shape: RecordSchema::new(&self.history[at].schema, id.message.as_deref()).ok()?,
            })
        }));
        anchors.sort_by_key(|anchor| anchor.at.abs_diff(from.at));
        let mut routes = anchors.iter().map(|anchor| self.through(from, anchor, reader));
        let is_open = |route: &Vec<Hop>| route.iter().all(|hop| hop.stl().is_some());
        match routes.next() {
            Some(nearest)
                if nearest.iter().any(|hop| matches!(hop.hop_mapping, HopMapping::Unmapped)) =>
            {
                routes.find(is_open).unwrap_or(nearest)
            }
            Some(nearest) => nearest,
            None => vec![Hop::new(&from.shape, reader, HopMapping::Unmapped)],
        }
    }

    /// The records of the version at `at` that a consumer with the schema `reader` reads.
    pub fn read_by(&self, at: usize, reader: &RecordSchema) -> RouteNode {
        let is_version = self.history.iter().any(|it| reader.id.is_in(&it.schema));
        RouteNode {
            at,
            shape: self.mapping_states.read_by(reader, is_version, &self.history[at].schema),
        }
    }

    /// `anchor` has a mapping to `reader`. The harmless steps that lead up to it are left out where
    /// they can be, since they may drop a field that the reader has, or lack one that it ignores.
    fn through(&self, from: &RouteNode, anchor: &RouteNode, reader: &RecordSchema) -> Vec<Hop> {
        let mut hops = self.between(from, anchor);
        let mut last = self.hop(&anchor.shape, reader);
        let must_stay =
            |hop: &Hop| hop.is_reviewed() || !are_counterparts(&hop.source, &hop.target);
        let harmless_from = hops.iter().rposition(must_stay).map_or(0, |at| at + 1);
        let harmless = &hops[harmless_from..];
        // Where nobody reviewed anything, the reader gets what its format would give it.
        let is_unreviewed = !last.is_reviewed() && harmless.iter().all(|hop| hop.stl().is_some());
        let as_read = |entry| {
            let (report, is_routine) =
                is_unreviewed.then(|| self.gate.derived(entry, reader))??;
            is_routine.then_some(report)
        };
        let carried = |stl| self.gate.carry_over(stl, harmless, reader, self.environments);
        if let Some(Hop { source: entry, .. }) = harmless.first()
            && let Some(stl) = last.stl()
            && let Some(report) = as_read(entry).or_else(|| carried(stl).map(Arc::new))
        {
            let after = Some(anchor.shape.clone());
            last = Hop::new(entry, reader, HopMapping::Derived { report, after, is_routine: true });
            hops.truncate(harmless_from);
        }
        hops.push(last);
        hops
    }

    fn nearest(&self, from: &RouteNode, id: &RecordSchemaId) -> Option<usize> {
        let holders = (0..self.history.len()).filter(|&at| id.is_in(&self.history[at].schema));
        holders.min_by_key(|at| at.abs_diff(from.at))
    }

    /// Goes down `line` by the longest stored mappings, and otherwise a version at a time.
    fn walk(&self, line: &[RouteNode], skips_withdrawn: bool, may_jump: SkipPolicy) -> Vec<Hop> {
        let last = line.len() - 1;
        let is_stop =
            |&at: &usize| at == last || !(skips_withdrawn && self.is_withdrawn(&line[at]));
        let stops = Vec::from_iter((1..=last).filter(is_stop));
        let last_stops = HashMap::from_iter(stops.iter().map(|&at| (&line[at].shape.id, at)));
        let (mut hops, mut here) = (Vec::new(), 0);
        while here < last {
            let source = &line[here].shape;
            let ahead = &stops[stops.partition_point(|&at| at <= here)..];
            let jumps = self.mapping_states.leaving(&source.id).filter(|(_, state)| {
                matches!(state, MappingState::Approved { .. } | MappingState::Awaited)
                    && may_jump(state)
            });
            let jump = jumps
                .filter_map(|(target, _)| last_stops.get(target))
                .filter(|&&at| at > here)
                .max();
            let next = jump.or(ahead.first()).map_or(last, |&at| at);
            let hop = self.hop(source, &line[next].shape);
            if matches!(hop.hop_mapping, HopMapping::Unmapped) && next > here + 1 {
                let longer = self.walk(&line[here..=next], false, may_jump);
                hops.extend(if longer.iter().any(Hop::is_gap) { vec![hop] } else { longer });
            } else {
                hops.push(hop);
            }
            here = next;
        }
        hops
    }

    /// A deleted version that no later one was mapped from. Its successors may never have met it.
    fn is_withdrawn(&self, route_node: &RouteNode) -> bool {
        let later = &self.history[route_node.at + 1..];
        let mut mapped =
            self.mapping_states.leaving(&route_node.shape.id).filter(|(_, it)| it.is_binding());
        self.history[route_node.at].deleted
            && !mapped.any(|(target, _)| later.iter().any(|it| target.is_in(&it.schema)))
    }

    fn binding(&self, source: &RecordSchema, target: &RecordSchema) -> Option<&MappingState> {
        self.mapping_states
            .get(&source.id, &target.id)
            .filter(|mapping_state| mapping_state.is_binding())
    }

    fn hop(&self, source: &RecordSchema, target: &RecordSchema) -> Hop {
        compound_budget::check();
        let derived = || {
            let (report, is_routine) =
                are_counterparts(source, target).then(|| self.gate.derived(source, target))??;
            Some(HopMapping::Derived { report, after: None, is_routine })
        };
        let stored = self.binding(source, target).cloned().map(HopMapping::Stored);
        Hop::new(source, target, stored.or_else(derived).unwrap_or(HopMapping::Unmapped))
    }
}

/// Only a reviewer may say that one message of a `.proto` file is read as another.
fn are_counterparts(source: &RecordSchema, target: &RecordSchema) -> bool {
    source.counterpart(&target.schema).is_some_and(|same| same.id == target.id)
}
