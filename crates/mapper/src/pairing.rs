//! Which fields of two schemas are likely the same, as the later steps ask about it.

use compound_schema::Path;
use foldhash::HashMap;

use super::profile::{ColumnProfile, ValueFamily};
use super::resolved_fields::ResolvedFields;
use super::rules::RuleContext;
use super::score::{FieldPair, clash, mention};

/// A source field that is assigned with less than this probability is still to be had.
const SPOKEN_FOR: f32 = 0.5;
/// So many fields without a partner are compared with every other, however unlike they are.
const ALWAYS_COMPARED: usize = 12;
/// A target field whose partner is less likely than this may yet want another's.
const SATISFIED: f32 = 0.9;
/// The share of a name's words, and of a field's sample values, that make another field a rival.
const MENTIONED: f32 = 0.6;
const SHARED: f32 = 0.2;

pub(crate) struct Pairing<'t> {
    pub context: &'t RuleContext<'t>,
    pub settled: &'t ResolvedFields,
    /// In order of target.
    pairs: &'t [FieldPair],
    sources: HashMap<&'t Path, usize>,
    by_source: HashMap<usize, FieldPair>,
    by_target: HashMap<usize, FieldPair>,
    spare: Vec<usize>,
    /// The target fields that have no sure partner.
    wanting: Vec<usize>,
}

impl<'t> Pairing<'t> {
    /// `assigned` is a part of `pairs`.
    pub fn new(
        context: &'t RuleContext<'t>,
        settled: &'t ResolvedFields,
        pairs: &'t [FieldPair],
        assigned: &[FieldPair],
    ) -> Self {
        let mut pairing = Self {
            context,
            settled,
            pairs,
            sources: context.source.positions(),
            by_source: assigned.iter().map(|pair| (pair.source, *pair)).collect(),
            by_target: assigned.iter().map(|pair| (pair.target, *pair)).collect(),
            spare: Vec::new(),
            wanting: Vec::new(),
        };
        let spare = (0..context.source.fields.len()).filter(|&at| pairing.is_spare(at));
        pairing.spare = spare.take(ALWAYS_COMPARED).collect();
        let is_wanting =
            |&at: &usize| pairing.partner(at).is_none_or(|it| it.probability < SATISFIED);
        let wanting = (0..context.target.fields.len()).filter(is_wanting);
        pairing.wanting = wanting.take(ALWAYS_COMPARED).collect();
        pairing
    }

    pub fn source(&self, at: usize) -> &'t ColumnProfile {
        &self.context.source.fields[at]
    }

    pub fn target(&self, at: usize) -> &'t ColumnProfile {
        &self.context.target.fields[at]
    }

    /// The source field that `path` is, or is a part of.
    pub fn source_at(&self, path: &Path) -> Option<usize> {
        path.ancestors().find_map(|it| self.sources.get(&it).copied())
    }

    pub fn pairs_of(&self, target: usize) -> &'t [FieldPair] {
        FieldPair::of_target(self.pairs, target)
    }

    pub fn probability(&self, source: usize, target: usize) -> f32 {
        let pair = self.pairs_of(target).iter().find(|pair| pair.source == source);
        pair.map_or(0.0, |pair| pair.probability)
    }

    pub fn partner(&self, target: usize) -> Option<FieldPair> {
        self.by_target.get(&target).copied()
    }

    /// The pair that gives the source to another target field.
    pub fn other_use(&self, source: usize, target: usize) -> Option<FieldPair> {
        self.by_source.get(&source).copied().filter(|pair| pair.target != target)
    }

    /// The sources that no field is likely to take, and that are worth comparing with `target`.
    pub fn spare_for(&self, target: usize) -> Vec<usize> {
        let paired = self.pairs_of(target).iter().map(|pair| pair.source);
        let mut spare = Vec::from_iter(paired.chain(self.spare.iter().copied()));
        let to = self.target(target).path();
        spare.retain(|&at| self.is_spare(at) && self.settled.allows(self.source(at).path(), to));
        spare.sort_unstable();
        spare.dedup();
        spare
    }

    /// Between two makers' schemas a name can pass to another field. The signs are a field that is left
    /// wanting beside a namesake that needs a description, or samples that another source shares.
    pub fn contest(&self, pair: FieldPair) -> Option<String> {
        let (source, target) = (self.source(pair.source), self.target(pair.target));
        (!self.context.same_subject).then_some(())?;
        let is_described = [source, target].iter().any(|it| !it.column.doc.is_empty());
        let others = self.wanting.iter().filter(|&&at| is_described && at != pair.target);
        let mut others = others.map(|&at| self.target(at));
        if let Some(other) =
            others.find(|it| could_fill(source, it) && mention(source, it) > MENTIONED)
        {
            return Some(format!("{} may be meant for {}", source.path(), other.path()));
        }
        let are_words = target.family == ValueFamily::Text && target.samples.numbers.is_empty();
        let meets = |it: &ColumnProfile| are_words && it.samples.overlap(&target.samples) > SHARED;
        let mut others = self.pairs_of(pair.target).iter().map(|it| self.source(it.source));
        let other =
            others.find(|it| meets(it)).filter(|_| source.samples.count > 0 && !meets(source))?;
        Some(format!("its samples have values of {}", other.path()))
    }

    fn is_spare(&self, source: usize) -> bool {
        let field = self.source(source);
        self.by_source.get(&source).is_none_or(|pair| pair.probability < SPOKEN_FOR)
            && !self.settled.is_taken(field.path())
            && !field.column.is_second_part()
    }
}

/// Whether nothing that is known of their values tells the two apart.
pub(crate) fn could_fill(source: &ColumnProfile, target: &ColumnProfile) -> bool {
    fn agree<T: PartialEq>(own: Option<T>, other: Option<T>) -> bool {
        own.zip(other).is_none_or(|(own, other)| own == other)
    }
    source.family == target.family
        && agree(source.dimension(), target.dimension())
        && agree(source.format(), target.format())
        && !clash(&source.roles, &target.roles)
}
