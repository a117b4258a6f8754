//! Writes the mappings of a route as one, where typed rules show that it gives the same records
//! and the same errors. Any other route is served as its steps.

mod join;
mod mapping_index;

use std::sync::Arc;

use compound_api::MappingReport;

use super::checked_hop::{CheckedHop, key};
use super::origins::LostField;
use super::{Environments, Gate, Hop};
use crate::report::describe;

/// What a route of several hops comes to.
pub struct RouteSummary {
    /// Nothing if a hop has no mapping, or the hops have to be run one after another.
    pub composed: Option<Arc<MappingReport>>,
    pub losses: Vec<LostField>,
}

impl Gate {
    pub fn summary(&self, hops: &[Hop], environments: Environments<'_>) -> Arc<RouteSummary> {
        self.summaries.get_or(key(hops), || {
            let (composed, losses) =
                (self.compose(hops, environments), self.losses(hops, environments));
            let fields = composed.as_ref().map_or(losses.len(), |report| report.fields.len());
            (Arc::new(RouteSummary { composed: composed.map(Arc::new), losses }), fields)
        })
    }

    fn compose(&self, hops: &[Hop], environments: Environments<'_>) -> Option<MappingReport> {
        let mut stages = hops.iter().map(|hop| self.stage(hop, environments));
        let first = stages.next()??;
        let whole: Arc<CheckedHop> = stages.try_fold(first, |so_far, next| {
            join::joined(&so_far, &*next?, environments).map(Arc::new)
        })?;
        let evidence = format!("composed of {} mappings", hops.len());
        Some(describe(&whole.mapping, &whole.checked, None, &evidence))
    }
}
