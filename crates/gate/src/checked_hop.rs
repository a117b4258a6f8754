//! One mapping of a route, with the checker's reading of it.

use std::sync::Arc;

use compound_stl::{Checked, Mapping};
use sha2::{Digest, Sha256};

use super::{Environments, Gate, Hop};

pub(super) struct CheckedHop {
    pub mapping: Mapping,
    pub checked: Checked,
}

impl Gate {
    /// Nothing for a hop that has no mapping in force.
    pub(super) fn stage(
        &self,
        hop: &Hop,
        environments: Environments<'_>,
    ) -> Option<Arc<CheckedHop>> {
        let check = || {
            let mapping = Mapping::parse(hop.stl()?).ok()?;
            let (source, target) = (hop.source.model().ok()?, hop.target.model().ok()?);
            let checked = mapping.check(&source, &target, &environments(&mapping).ok()?).ok()?;
            Some(CheckedHop { mapping, checked })
        };
        self.stages.get_or(key(std::slice::from_ref(hop)), || {
            let stage = check();
            let fields = stage.as_ref().map_or(0, |it| it.checked.root.sources().len());
            (stage.map(Arc::new), fields)
        })
    }
}

pub(super) fn key(hops: &[Hop]) -> [u8; 32] {
    let mut hash = Sha256::new();
    for hop in hops {
        hash.update(format!("{} {} {:?}", hop.source.id, hop.target.id, hop.stl()));
    }
    hash.finalize().into()
}
