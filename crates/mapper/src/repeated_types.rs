//! A type that two versions both use in several places changes in one way, which is decided once.

use std::hash::{DefaultHasher, Hash, Hasher};

use compound_schema::model::{Kind, Place};
use compound_schema::{Model, Path};
use compound_stl::Mapping;
use foldhash::HashMap;

use super::{FieldCandidate, FieldDecision};

/// Starts the evidence of a field that is decided with another, whose path comes next.
pub(super) const FOLLOWS: &str = "it follows the decision on ";

#[derive(Default)]
pub(super) struct RepeatedTypes {
    /// For each record that both versions have at one path, the first that is like it in both.
    firsts: HashMap<Path, Path>,
}

/// Equal for two records that declare the same, wherever they stand.
pub(super) fn signature(model: &Model, record: &Place<'_>) -> u64 {
    let mut hasher = DefaultHasher::new();
    for leaf in model.leaves_under(record.clone()) {
        let field =
            leaf.field.map(|it| (&it.doc, &it.unit, it.default.as_ref().map(|it| it.to_string())));
        let steps = &leaf.path.steps()[record.path.steps().len()..];
        let ty = format!("{} {:?} {:?}", leaf.ty.kind, leaf.ty.limits, leaf.ty.logical);
        (steps, ty, leaf.is_optional(), field).hash(&mut hasher);
    }
    hasher.finish()
}

impl RepeatedTypes {
    pub fn between(source: &Model, target: &Model) -> Self {
        let (mut firsts, mut by_signature) = (HashMap::default(), HashMap::default());
        let mut pending = target.children(&target.root_place());
        pending.reverse();
        while let Some(to) = pending.pop() {
            compound_budget::check();
            let Some(from) = source.place(&to.path).filter(|_| !target.is_leaf(&to)) else {
                continue;
            };
            if let (Kind::Record(_), Kind::Record(_)) = (&from.ty.kind, &to.ty.kind) {
                let signatures = [signature(source, &from), signature(target, &to)];
                let first = by_signature.entry(signatures).or_insert_with(|| to.path.clone());
                firsts.insert(to.path.clone(), first.clone());
            }
            pending.extend(target.children(&to).into_iter().rev());
        }
        Self { firsts }
    }

    /// Whether the two places lie in different uses of one type.
    pub fn lie_apart(&self, from: &Path, to: &Path) -> bool {
        self.uses(from).any(|(own, first)| {
            !to.starts_with(own) && self.uses(to).any(|(_, others_first)| others_first == first)
        })
    }

    /// The records around `path`, the innermost first, each with the first use of its type.
    fn uses(&self, path: &Path) -> impl Iterator<Item = (&Path, &Path)> {
        path.ancestors().filter_map(|it| self.firsts.get_key_value(&it))
    }

    /// The later use of a type that `path` is in, and the first use of that type.
    pub fn later_use(&self, path: &Path) -> Option<(&Path, &Path)> {
        self.uses(path).find(|(own, first)| own != first)
    }

    /// Gives each field of a later use what the same field of the first use has.
    pub fn repeat_decisions(&self, fields: &mut [FieldDecision]) {
        let positions = HashMap::from_iter(fields.iter().map(|it| it.to.clone()).zip(0..));
        for at in 0..fields.len() {
            let field = &fields[at];
            let repeated = self.uses(&field.to).filter(|(own, first)| own != first).find_map(
                |(own, first)| {
                    let leader = *positions.get(&field.to.moved(own, first)?)?;
                    let FieldDecision { chosen, alternatives, follows, .. } = &fields[leader];
                    let stays_within = field.chosen.from.iter().all(|from| from.starts_with(own));
                    let alternatives = alternatives.iter().map_while(|it| moved(it, first, own));
                    Some(FieldDecision {
                        to: field.to.clone(),
                        chosen: moved(chosen, first, own).filter(|_| stays_within)?,
                        alternatives: alternatives.collect(),
                        follows: follows.or(Some(leader)),
                    })
                },
            );
            repeated.into_iter().for_each(|decision| fields[at] = decision);
        }
    }
}

/// `None` if it names a place outside `from`.
fn moved(candidate: &FieldCandidate, from: &Path, onto: &Path) -> Option<FieldCandidate> {
    Some(FieldCandidate {
        from: candidate.from.iter().map(|it| it.moved(from, onto)).collect::<Option<_>>()?,
        lines: moved_lines(&candidate.lines, from, onto)?,
        ..candidate.clone()
    })
}

pub(super) fn moved_lines(lines: &[String], from: &Path, onto: &Path) -> Option<Vec<String>> {
    let path = |it: &Path| it.moved(from, onto);
    let mapping = Mapping::from_lines(lines).ok()?;
    mapping.commands().map(|it| Some(it.moved(path, path)?.to_string())).collect()
}

/// Leaves the doubts about a repeated type with its first use.
pub(super) fn ask_once(fields: &mut [FieldDecision]) {
    for at in 0..fields.len() {
        let Some(leader) = fields[at].follows.filter(|&it| fields[it].needs_review()) else {
            continue;
        };
        let [own, first] = [at, leader].map(|it| fields[it].to.clone());
        fields[leader].chosen.evidence.push(format!("the same decision holds for {own}"));
        fields[at].chosen.evidence.push(format!("{FOLLOWS}{first}"));
        // Doubts that start alike differ only in the path or the value that they give as an example.
        let kind = |doubt: &String| String::from_iter(doubt.split(' ').take(2));
        let mut doubts = std::mem::take(&mut fields[at].chosen.doubts);
        doubts
            .retain(|it| fields[leader].chosen.doubts.iter().all(|asked| kind(asked) != kind(it)));
        fields[leader].chosen.doubts.extend(doubts);
    }
}
