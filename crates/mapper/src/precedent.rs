//! What people have approved before, as evidence for later mappings.

use compound_schema::Path;
use compound_stl::Mapping;
use compound_stl::syntax::Command;
use foldhash::HashMap;

use super::profile::TableProfile;
use super::score::FieldPair;

/// The probability of a pair that someone has approved before. It is short of sure, since the same
/// two names may mean something else in other schemas.
const APPROVED_BEFORE: f32 = 0.88;

/// Which source paths have been mapped to which target paths.
#[derive(Clone, Debug, Default)]
pub struct Precedents {
    partners: HashMap<Path, Vec<Path>>,
}

impl Precedents {
    /// Notes the renames of an approved mapping, which hold in the other direction too.
    pub fn learn(&mut self, approved: &Mapping) {
        for command in approved.commands() {
            let (from, to) = match command {
                Command::Rename { from, to } => (from, to),
                Command::Apply { arguments: Some(arguments), to, .. }
                    if let [from] = arguments.as_slice() =>
                {
                    (from, to)
                }
                _ => continue,
            };
            for (one, other) in [(from, to), (to, from)] {
                let partners = self.partners.entry(one.clone()).or_default();
                if !partners.contains(other) {
                    partners.push(other.clone());
                }
            }
        }
    }

    /// The pairs that were approved, but for those in which a field is still there under its name.
    pub(super) fn pairs(&self, source: &TableProfile, target: &TableProfile) -> Vec<FieldPair> {
        let (sources, targets) = (source.positions(), target.positions());
        let mut pairs = Vec::new();
        for (at, field) in target
            .fields
            .iter()
            .enumerate()
            .filter(|(_, field)| !sources.contains_key(field.path()))
        {
            let partners = self.partners.get(field.path()).into_iter().flatten();
            let found = partners
                .filter(|path| !targets.contains_key(path))
                .filter_map(|path| sources.get(path));
            pairs.extend(found.map(|&source| FieldPair {
                source,
                target: at,
                probability: APPROVED_BEFORE,
            }));
        }
        pairs
    }
}
