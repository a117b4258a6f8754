//! What people have approved before, as evidence for later mappings.

use std::collections::BTreeMap;
use std::sync::Arc;

use compound_api::RecordSchemaId;
use compound_gate::RecordSchema;
use compound_schema::{Model, Path, Schema};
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
    /// By the fingerprint of the source schema.
    mappings: HashMap<Arc<str>, Vec<ApprovedText>>,
}

#[derive(Clone, Debug)]
struct ApprovedText {
    name: String,
    ends: [RecordSchemaId; 2],
    stl: Arc<str>,
}

/// A mapping that was approved between two versions of a schema that others refer to.
pub struct ApprovedChange {
    pub(crate) name: String,
    pub(crate) source: Arc<Model>,
    pub(crate) target: Arc<Model>,
    pub(crate) mapping: Mapping,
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

    /// Keeps an approved mapping for the schemas that refer to its two. `name` is what evidence calls it.
    pub fn keep(&mut self, name: String, ends: [RecordSchemaId; 2], stl: Arc<str>) {
        let known = self.mappings.entry(ends[0].fingerprint.clone()).or_default();
        known.push(ApprovedText { name, ends, stl });
    }

    /// What was approved from a schema that `source` refers to, to one that `target` refers to.
    pub fn changes_within(&self, source: &Schema, target: &Schema) -> Vec<ApprovedChange> {
        let [sources, targets] = [source, target].map(referenced);
        let texts = sources.keys().filter_map(|it| self.mappings.get(it.as_str())).flatten();
        let change = |ApprovedText { name, ends: [from, to], stl }: &ApprovedText| {
            let model = |end: &RecordSchemaId, among: &BTreeMap<String, Arc<Schema>>| {
                RecordSchema::new(among.get(&*end.fingerprint)?, end.message.as_deref())
                    .ok()?
                    .model()
                    .ok()
            };
            let (source, target) = (model(from, &sources)?, model(to, &targets)?);
            // The mapper has no libraries or models to check a mapping with.
            let mapping = Mapping::parse(stl)
                .ok()
                .filter(|it| it.libraries().is_empty() && it.models().is_empty())?;
            Some(ApprovedChange { name: name.clone(), source, target, mapping })
        };
        texts.filter_map(change).collect()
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

/// Every schema that `schema` refers to, at any depth, by its fingerprint.
fn referenced(schema: &Schema) -> BTreeMap<String, Arc<Schema>> {
    let (mut found, mut pending) = (BTreeMap::new(), Vec::from_iter(schema.imports()));
    while let Some(import) = pending.pop() {
        if found.insert(import.schema.fingerprint().to_string(), import.schema.clone()).is_none() {
            pending.extend(import.schema.imports());
        }
    }
    found
}
