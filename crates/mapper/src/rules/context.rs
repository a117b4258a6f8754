//! What a rule may know beyond its two fields: both tables, and how their fields were paired.

use compound_schema::{Path, PathSegment};
use foldhash::HashMap;

use super::candidate_builder::identifier;
use crate::lexicon::{FieldWords, WordSource, WordSplitter};
use crate::profile::{ColumnProfile, TableProfile};
use crate::score::{FieldPair, clash};

pub(crate) struct RuleContext<'t> {
    pub source: &'t TableProfile,
    pub target: &'t TableProfile,
    pub reader: &'t WordSplitter<'t>,
    pub same_subject: bool,
    /// The assigned pairs, as (source, target).
    pub pairs: Vec<(&'t ColumnProfile, &'t ColumnProfile)>,
    /// The source array or map that each one of the target iterates.
    loops: HashMap<Path, Path>,
    function_stems: HashMap<&'t Path, String>,
    targets: HashMap<&'t Path, usize>,
}

impl<'t> RuleContext<'t> {
    pub fn new(
        tables: [&'t TableProfile; 2],
        reader: &'t WordSplitter<'t>,
        same_subject: bool,
        assigned: &[FieldPair],
    ) -> Self {
        let [source, target] = tables;
        let ends = |pair: &FieldPair| (&source.fields[pair.source], &target.fields[pair.target]);
        let pairs: Vec<_> = assigned.iter().map(ends).collect();
        let loops = elect_loops(assigned.iter().map(|pair| (ends(pair), pair.probability)));
        Self {
            source,
            target,
            reader,
            same_subject,
            pairs,
            loops,
            function_stems: function_stems(target),
            targets: target.positions(),
        }
    }

    /// The position of the field that describes the value of a target leaf.
    pub fn position_of(&self, leaf: &ColumnProfile) -> Option<usize> {
        let first_part = leaf.column.parts.as_ref().map(|parts| &parts.fields[0]);
        self.targets.get(first_part.unwrap_or(leaf.path())).copied()
    }

    pub fn described_by(&self, leaf: &'t ColumnProfile) -> &'t ColumnProfile {
        self.position_of(leaf).map_or(leaf, |at| &self.target.fields[at])
    }

    /// Whether each map around `target` has a source map to take its keys from.
    pub fn has_keys(&self, target: &ColumnProfile) -> bool {
        target.path().loops().all(|own| !is_entry(&own) || self.loops.contains_key(&own))
    }

    /// Whether the two are declared alike, and nothing suggests that their values differ in form.
    pub fn is_unchanged(&self, source: &ColumnProfile, target: &ColumnProfile) -> bool {
        let (from, to) = (&source.column, &target.column);
        let sampled = !from.values.is_empty() && !to.values.is_empty();
        let alike =
            from.path == to.path && from.ty.kind == to.ty.kind && from.ty.limits == to.ty.limits;
        let described_alike =
            (&from.doc, &from.unit, &from.parent_doc) == (&to.doc, &to.unit, &to.parent_doc);
        alike && described_alike && !sampled
    }

    /// How many arrays and maps on the path `from` are not being iterated at `target`.
    pub fn open_loops(&self, from: &Path, target: &ColumnProfile) -> usize {
        let iterated: Vec<&Path> =
            target.path().loops().filter_map(|own| self.loops.get(&own)).collect();
        from.loops().filter(|over| !iterated.contains(&over)).count()
    }

    pub(super) fn function_stem(&self, target: &ColumnProfile) -> &str {
        self.function_stems.get(target.path()).map_or("value", String::as_str)
    }

    /// Whether the field has one of these words in these zones, or a word that stands for one.
    pub fn means(&self, field: &ColumnProfile, zones: &[WordSource], words: &[&str]) -> bool {
        let mut wanted = words.iter().filter_map(|word| self.reader.term(word));
        wanted.any(|word| field.wording.terms_in(zones).any(|term| term.stands_for(&word)))
    }

    /// Of the single source values that are `wanted`, the one whose path is most like `anchor`'s.
    pub fn nearest(
        &self,
        anchor: &ColumnProfile,
        target: &ColumnProfile,
        wanted: impl Fn(&ColumnProfile) -> bool,
    ) -> Option<&'t ColumnProfile> {
        let closeness = |field: &ColumnProfile| {
            let words = field.wording.align(&anchor.wording, false);
            words.right.share(WordSource::PATH, WordSource::ALL)
                + words.left.share(WordSource::PATH, WordSource::ALL)
                + 0.3 * f32::from(field.path().parent() == anchor.path().parent())
                - f32::from(clash(&field.roles, &anchor.roles))
        };
        best(
            self.singles(target)
                .filter(|field| wanted(field))
                .take(64)
                .map(|field| (field, closeness(field))),
            f32::MIN,
        )
    }

    /// The single source value that `phrase` names, by its own name or by that of its partner.
    pub fn named_by(
        &self,
        phrase: &str,
        target: &ColumnProfile,
        wanted: impl Fn(&ColumnProfile) -> bool,
    ) -> Option<&'t ColumnProfile> {
        let phrase = FieldWords::of(phrase, self.reader);
        let name = &[WordSource::Name];
        let likeness = |field: &ColumnProfile| {
            let words = phrase.align(&field.wording, false);
            0.5 * words.left.share(name, WordSource::ALL)
                + 0.2 * words.left.share(name, name)
                + 0.3 * words.right.share(name, name)
        };
        let own = self.singles(target).map(|field| (field, field));
        let partnered = self.pairs.iter().copied().filter(|(source, other)| {
            other.path() != target.path() && self.is_single(source, target)
        });
        let named = own.chain(partnered).filter(|(source, _)| wanted(source)).take(512);
        best(named.map(|(source, named)| (source, likeness(named))), 0.45)
    }

    /// The source fields that have one value for each of `target`'s.
    pub fn singles(&self, target: &ColumnProfile) -> impl Iterator<Item = &'t ColumnProfile> {
        self.source.fields.iter().filter(move |field| self.is_single(field, target))
    }

    fn is_single(&self, source: &ColumnProfile, target: &ColumnProfile) -> bool {
        compound_budget::check();
        let repeats = source.path().steps().iter().any(PathSegment::repeats);
        let is_one_field = !source.column.is_list && source.column.parts.is_none();
        is_one_field && (!repeats || self.open_loops(source.path(), target) == 0)
    }
}

/// The first of those with the highest score, if that is above `floor`.
pub(crate) fn best<T>(scored: impl Iterator<Item = (T, f32)>, floor: f32) -> Option<T> {
    let higher = |best: (T, f32), next: (T, f32)| if next.1 > best.1 { next } else { best };
    scored.filter(|(_, score)| *score > floor).reduce(higher).map(|(item, _)| item)
}

fn is_entry(path: &Path) -> bool {
    path.steps().last() == Some(&PathSegment::Entry)
}

/// Each pair of fields votes for pairing the arrays around them, outermost with outermost.
fn elect_loops<'t>(
    pairs: impl Iterator<Item = ((&'t ColumnProfile, &'t ColumnProfile), f32)>,
) -> HashMap<Path, Path> {
    let mut votes: HashMap<Path, Vec<(Path, f32)>> = HashMap::default();
    for ((source, target), weight) in pairs {
        let elements = (source.column.is_list && !target.column.is_list)
            .then(|| source.path().join(PathSegment::Element));
        for (own, over) in target.path().loops().zip(source.path().loops().chain(elements)) {
            if is_entry(&own) && !is_entry(&over) {
                continue;
            }
            let tally = votes.entry(own).or_default();
            match tally.iter_mut().find(|(known, _)| *known == over) {
                Some((_, total)) => *total += weight,
                None => tally.push((over, weight)),
            }
        }
    }
    votes
        .into_iter()
        .filter_map(|(own, tally)| Some((own, best(tally.into_iter(), 0.0)?)))
        .collect()
}

/// A different word for each target field, to name its functions by.
fn function_stems(target: &TableProfile) -> HashMap<&Path, String> {
    let mut uses: HashMap<String, usize> = HashMap::default();
    let stem = |field: &ColumnProfile| {
        let mut stem = identifier(field.column.name());
        while let Some(count) = uses.get_mut(&stem) {
            *count += 1;
            stem = format!("{stem}_{count}");
        }
        uses.insert(stem.clone(), 1);
        stem
    };
    target.fields.iter().map(ColumnProfile::path).zip(target.fields.iter().map(stem)).collect()
}
