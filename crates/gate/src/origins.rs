//! Follows the fields at the end of a route back to its start.

use std::collections::BTreeSet;

use compound_api::RecordSchemaId;
use compound_schema::model::Kind;
use compound_schema::{Model, Path};
use compound_stl::syntax::Command;
use foldhash::HashMap;

use super::{Environments, Gate, Hop};
use crate::report::sources_of;
use crate::resolve::Resolution;

/// A leaf of the route's last schema.
#[derive(PartialEq)]
pub(super) struct FieldOrigin {
    pub field: Path,
    /// The fields of the first schema that it is made from.
    pub sources: BTreeSet<Path>,
}

/// A field that both ends of a route have, and that does not get from one to the other.
#[derive(Clone)]
pub struct LostField {
    pub field: Path,
    /// The schema on the way in which it is last filled with something else.
    pub at: RecordSchemaId,
}

impl Gate {
    /// A hop that has no mapping yet counts with the fields that its schemas pair.
    pub(super) fn origins(&self, hops: &[Hop], environments: Environments<'_>) -> Vec<FieldOrigin> {
        self.trace(hops, environments).into_iter().map(|(origin, _)| origin).collect()
    }

    pub(super) fn losses(&self, hops: &[Hop], environments: Environments<'_>) -> Vec<LostField> {
        let [first, .., last] = hops else { return Vec::new() };
        let Ok(direct) = self.resolution(&first.source, &last.target) else { return Vec::new() };
        let direct = FieldSources::of(&direct);
        let lost = self.trace(hops, environments).into_iter().filter_map(
            |(FieldOrigin { field, sources }, at)| {
                (sources.is_empty() && direct.source_of(&field).is_some())
                    .then_some(LostField { field, at: at? })
            },
        );
        lost.collect()
    }

    /// Each origin, with the schema that has nothing for it if it has no sources.
    fn trace(
        &self,
        hops: &[Hop],
        environments: Environments<'_>,
    ) -> Vec<(FieldOrigin, Option<RecordSchemaId>)> {
        let Some(Ok(last)) = hops.last().map(|hop| hop.target.model()) else { return Vec::new() };
        let start = |field: Path| (FieldOrigin { sources: [field.clone()].into(), field }, None);
        let mut traced = Vec::from_iter(last.leaves().into_iter().map(|leaf| start(leaf.path)));
        for (position, hop) in hops.iter().enumerate().rev() {
            let stage = self.stage(hop, environments);
            let resolution =
                stage.is_none().then(|| self.resolution(&hop.source, &hop.target).ok()).flatten();
            let pairs = resolution.as_deref().map(FieldSources::of);
            let sources = |path: &Path| match (&stage, &pairs) {
                (Some(stage), _) => {
                    let (source, target) = (&stage.checked.source, &stage.checked.target);
                    let is_declared = target.place(path).is_some();
                    let found =
                        if is_declared { sources_of(&stage.checked, path) } else { Vec::new() };
                    let is_kept = || {
                        stage
                            .mapping
                            .commands()
                            .any(|it| matches!(it, Command::Keep(kept) if path.starts_with(kept)))
                    };
                    let travels =
                        || position > 0 && is_undeclared(source, path) || !is_declared && is_kept();
                    if found.is_empty() && travels() { vec![path.clone()] } else { found }
                }
                (None, pairs) => Vec::from_iter(pairs.as_ref().and_then(|it| it.source_of(path))),
            };
            for (origin, lost_at) in traced.iter_mut().filter(|(_, lost_at)| lost_at.is_none()) {
                origin.sources = origin.sources.iter().flat_map(sources).collect();
                let lacking = if position == 0 { &hop.target } else { &hop.source };
                *lost_at = origin.sources.is_empty().then(|| lacking.id.clone());
            }
        }
        traced
    }
}

/// Whether an open JSON object may hold `path` without declaring it.
fn is_undeclared(model: &Model, path: &Path) -> bool {
    let nearest = path.ancestors().find_map(|it| model.place(&it));
    nearest.is_some_and(|it| {
        it.path != *path && matches!(it.ty.kind, Kind::Record(id) if model.record(id).open)
    })
}

/// The source of each target place, or that it has none.
struct FieldSources<'r>(HashMap<&'r Path, Option<&'r Path>>);

impl<'r> FieldSources<'r> {
    fn of(resolution: &'r Resolution) -> Self {
        Self(
            resolution
                .root
                .all()
                .filter_map(|it| Some((it.to.as_ref()?, it.from.as_ref())))
                .collect(),
        )
    }

    fn source_of(&self, path: &Path) -> Option<Path> {
        path.ancestors().find_map(|it| self.0.get(&it)).copied()?.cloned()
    }
}
