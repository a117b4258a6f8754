//! What deleting a version would do to the routes that pass it.

use super::{Hop, RecordSchema, RouteFinder, RouteNode};

impl RouteFinder<'_> {
    /// Two versions whose route would change if the one at `at` were deleted. What their schemas
    /// alone say would then take its place, and might be wrong without anyone knowing.
    pub fn relying_on(&self, at: usize, is_permanent: bool) -> Option<(i32, i32)> {
        let mut history = self.history.to_vec();
        match is_permanent {
            true => _ = history.remove(at),
            false => history[at].deleted = true,
        }
        let after = RouteFinder { history: &history, ..*self };
        let shift = usize::from(is_permanent);
        let moved = |RouteNode { at: was, shape }| RouteNode {
            at: if was > at { was - shift } else { was },
            shape,
        };
        let changes = |&(from, to): &(usize, usize)| {
            RecordSchema::roots(&self.history[from].schema).into_iter().any(|shape| {
                let schema = &self.history[to].schema;
                let target = shape.counterpart(schema).unwrap_or_else(|| RecordSchema::of(schema));
                let (from, to) =
                    (RouteNode { at: from, shape }, RouteNode { at: to, shape: target });
                self.differ(&self.between(&from, &to), &after.between(&moved(from), &moved(to)))
            })
        };
        let newer = self.neighbours(at + 1..self.history.len());
        let older = self.neighbours((0..at).rev()).into_iter();
        let mut pairs =
            older.flat_map(|old| newer.iter().flat_map(move |&new| [(old, new), (new, old)]));
        pairs.find(changes).map(|(from, to)| (self.history[from].version, self.history[to].version))
    }

    /// The nearest live version on one side, and the nearest of all.
    fn neighbours(&self, mut side: impl Iterator<Item = usize> + Clone) -> Vec<usize> {
        let live = side.clone().find(|&at| !self.history[at].deleted);
        live.into_iter().chain(side.next().filter(|&at| Some(at) != live)).collect()
    }

    /// Whether two routes between the same ends may give different records.
    fn differ(&self, mut old: &[Hop], mut new: &[Hop]) -> bool {
        let is_same = |a: &Hop, b: &Hop| a.source.id == b.source.id && a.target.id == b.target.id;
        while let ([a, old_rest @ ..], [b, new_rest @ ..]) = (old, new)
            && is_same(a, b)
        {
            (old, new) = (old_rest, new_rest);
        }
        while let ([old_rest @ .., a], [new_rest @ .., b]) = (old, new)
            && is_same(a, b)
        {
            (old, new) = (old_rest, new_rest);
        }
        let is_open = |hops: &[Hop]| !hops.is_empty() && hops.iter().all(|it| it.stl().is_some());
        let supplied = |hops: &[Hop]| {
            let origins = is_open(hops).then(|| self.gate.origins(hops, self.environments))?;
            Some(Vec::from_iter(origins.iter().map(|it| !it.sources.is_empty())))
        };
        old.iter().any(Hop::is_reviewed)
            || (is_open(old) || is_open(new))
                && supplied(old).is_none_or(|fields| Some(fields) != supplied(new))
    }
}
