//! The mappings that lead from one version to another, or to a consumer's schema.
//!
//! A route visits the versions in between, so a field that one of them dropped stays dropped. Only
//! a mapping that someone approved may jump over them.

use std::sync::Arc;

use super::{Environments, Gate, Shape, ShapeId, Shelf, Standing};
use crate::report::Report;
use crate::schema::Schema;

/// A version of the subject.
#[derive(Clone)]
pub(crate) struct Earlier {
    pub version: i32,
    pub schema: Arc<Schema>,
    /// Soft-deleted.
    pub deleted: bool,
    /// Whether a new version is checked against it.
    pub compared: bool,
}

/// A subject's versions, oldest first, and its mappings.
#[derive(Clone, Copy)]
pub(crate) struct Lineage<'a> {
    pub gate: &'a Gate,
    pub history: &'a [Earlier],
    pub shelf: &'a Shelf,
    pub environments: Environments<'a>,
}

/// The records of one version.
#[derive(Clone)]
pub(crate) struct Station {
    /// The version's position in the history.
    pub at: usize,
    pub shape: Shape,
}

#[derive(Clone)]
pub(crate) struct Hop {
    pub source: Shape,
    pub target: Shape,
    pub way: Way,
}

#[derive(Clone)]
pub(crate) enum Way {
    /// Never merely proposed or rejected.
    Stored(Standing),
    Derived {
        report: Arc<Report>,
        /// The source of the stored mapping that it is adapted from.
        after: Option<Shape>,
        /// Whether every value survives it.
        is_routine: bool,
    },
    Unmapped,
}

/// Which stored mappings may pass over versions.
type MayJump = fn(&Standing) -> bool;

impl Hop {
    fn new(source: &Shape, target: &Shape, way: Way) -> Self {
        Self { source: source.clone(), target: target.clone(), way }
    }

    /// The mapping, if consumers may use it.
    pub fn stl(&self) -> Option<&str> {
        match &self.way {
            Way::Stored(Standing::Approved { stl, .. }) => Some(stl),
            Way::Derived { report, .. } => Some(&report.stl),
            _ => None,
        }
    }

    /// The source of the stored mapping that it is, is adapted from, or would be replaced by.
    pub fn rests_on(&self) -> &Shape {
        if let Way::Derived { after: Some(anchor), .. } = &self.way { anchor } else { &self.source }
    }

    /// Whether it takes a new mapping, or a new approval, to get across.
    pub(super) fn is_gap(&self) -> bool {
        matches!(
            self.way,
            Way::Unmapped | Way::Stored(Standing::Revoked { .. } | Standing::Suspended)
        )
    }

    /// Whether it may refuse or round a value, and nobody has agreed to that.
    pub(super) fn is_unsafe(&self) -> bool {
        matches!(self.way, Way::Derived { is_routine: false, .. })
    }

    /// Whether a person has had, or will have, a say in it.
    pub(super) fn is_reviewed(&self) -> bool {
        match &self.way {
            Way::Stored(Standing::Approved { reviewed, .. }) => *reviewed,
            way => matches!(way, Way::Stored(_)),
        }
    }
}

impl Lineage<'_> {
    /// At least one hop.
    pub fn between(&self, from: &Station, to: &Station) -> Vec<Hop> {
        // A mapping that approved itself knows nothing of the versions that came in between.
        let careful = self.route(from, to, Standing::is_deliberate);
        let is_open = |hops: &[Hop]| hops.iter().all(|hop| hop.stl().is_some());
        if is_open(&careful) && !careful.iter().any(Hop::is_unsafe) {
            return careful;
        }
        let direct = self.route(from, to, Standing::is_binding);
        let skips_a_loss = || !self.gate.losses(&careful, self.environments).is_empty();
        if is_open(&careful) && (!is_open(&direct) || skips_a_loss()) { careful } else { direct }
    }

    fn route(&self, from: &Station, to: &Station, may_jump: MayJump) -> Vec<Hop> {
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
                last.counterpart(&self.history[at].schema).map(|shape| Station { at, shape }),
            );
        }
        line.push(to.clone());
        self.walk(&line, true, may_jump)
    }

    /// `reader` is one of the versions, or a consumer's schema.
    pub fn reaching(&self, from: &Station, reader: &Shape) -> Vec<Hop> {
        if let Some(at) = self.nearest(from, &reader.id) {
            return self.between(from, &Station { at, shape: reader.clone() });
        }
        if let Some(standing) = self.binding(&from.shape, reader) {
            return vec![Hop::new(&from.shape, reader, Way::Stored(standing.clone()))];
        }
        let anchors = self.shelf.reaching(&reader.id).filter(|(_, it)| it.is_binding());
        let mut anchors = Vec::from_iter(anchors.filter_map(|(id, _)| {
            let at = self.nearest(from, id)?;
            Some(Station {
                at,
                shape: Shape::new(&self.history[at].schema, id.message.as_deref()).ok()?,
            })
        }));
        anchors.sort_by_key(|anchor| anchor.at.abs_diff(from.at));
        let mut routes = anchors.iter().map(|anchor| self.through(from, anchor, reader));
        let is_open = |route: &Vec<Hop>| route.iter().all(|hop| hop.stl().is_some());
        match routes.next() {
            Some(nearest) if nearest.iter().any(|hop| matches!(hop.way, Way::Unmapped)) => {
                routes.find(is_open).unwrap_or(nearest)
            }
            Some(nearest) => nearest,
            None => vec![Hop::new(&from.shape, reader, Way::Unmapped)],
        }
    }

    /// The records of the version at `at` that a consumer with the schema `reader` reads.
    pub fn read_by(&self, at: usize, reader: &Shape) -> Station {
        let is_version = self.history.iter().any(|it| reader.id.is_in(&it.schema));
        Station { at, shape: self.shelf.read_by(reader, is_version, &self.history[at].schema) }
    }

    /// `anchor` has a mapping to `reader`. The harmless steps that lead up to it are left out where
    /// they can be, since they may drop a field that the reader has, or lack one that it ignores.
    fn through(&self, from: &Station, anchor: &Station, reader: &Shape) -> Vec<Hop> {
        let mut hops = self.between(from, anchor);
        let mut last = self.hop(&anchor.shape, reader);
        let harmless_from = hops.iter().rposition(Hop::is_reviewed).map_or(0, |at| at + 1);
        if let Some(Hop { source: entry, .. }) = hops.get(harmless_from)
            && let Some(stl) = last.stl()
            && let Some(carried) =
                self.gate.carry_over(stl, &hops[harmless_from..], reader, self.environments)
        {
            let fuller = (!last.is_reviewed()).then(|| self.gate.derived(entry, reader)).flatten();
            let fuller = fuller.filter(|(_, is_routine)| *is_routine);
            let report = fuller.map_or_else(|| Arc::new(carried), |(report, _)| report);
            let after = Some(anchor.shape.clone());
            last = Hop::new(entry, reader, Way::Derived { report, after, is_routine: true });
            hops.truncate(harmless_from);
        }
        hops.push(last);
        hops
    }

    fn nearest(&self, from: &Station, id: &ShapeId) -> Option<usize> {
        let holders = (0..self.history.len()).filter(|&at| id.is_in(&self.history[at].schema));
        holders.min_by_key(|at| at.abs_diff(from.at))
    }

    /// Goes down `line` by the longest stored mappings, and otherwise a version at a time.
    fn walk(&self, line: &[Station], skips_withdrawn: bool, may_jump: MayJump) -> Vec<Hop> {
        let last = line.len() - 1;
        let is_stop =
            |&at: &usize| at == last || !(skips_withdrawn && self.is_withdrawn(&line[at]));
        let stops = Vec::from_iter((1..=last).filter(is_stop));
        let (mut hops, mut here) = (Vec::new(), 0);
        while here < last {
            let source = &line[here].shape;
            let ahead = &stops[stops.partition_point(|&at| at <= here)..];
            let is_jump = |&&at: &&usize| {
                let standing = self.shelf.get(&source.id, &line[at].shape.id);
                matches!(standing, Some(Standing::Approved { .. } | Standing::Awaited))
                    && standing.is_some_and(may_jump)
            };
            let next = ahead.iter().rfind(is_jump).or(ahead.first()).map_or(last, |&at| at);
            let hop = self.hop(source, &line[next].shape);
            if matches!(hop.way, Way::Unmapped) && next > here + 1 {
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
    fn is_withdrawn(&self, station: &Station) -> bool {
        let later = &self.history[station.at + 1..];
        let mut mapped = self.shelf.leaving(&station.shape.id).filter(|(_, it)| it.is_binding());
        self.history[station.at].deleted
            && !mapped.any(|(target, _)| later.iter().any(|it| target.is_in(&it.schema)))
    }

    fn binding(&self, source: &Shape, target: &Shape) -> Option<&Standing> {
        self.shelf.get(&source.id, &target.id).filter(|standing| standing.is_binding())
    }

    fn hop(&self, source: &Shape, target: &Shape) -> Hop {
        let derived = || {
            source.counterpart(&target.schema).filter(|same| same.id == target.id)?;
            let (report, is_routine) = self.gate.derived(source, target)?;
            Some(Way::Derived { report, after: None, is_routine })
        };
        let stored = self.binding(source, target).cloned().map(Way::Stored);
        Hop::new(source, target, stored.or_else(derived).unwrap_or(Way::Unmapped))
    }
}
