//! Target fields that are computed from several source fields, or from a part of one.

mod arithmetic;
mod collections;
mod names;
mod pieces;
mod temporal;

use super::{CandidateBuilder, RuleContext, parts};
use crate::profile::ColumnProfile;

/// It fills in the builder, or gives `None` where it does not apply.
type Generator = for<'t> fn(&mut CandidateBuilder<'t>) -> Option<()>;

/// The ranker has a weight for each of these names.
pub(crate) const GENERATORS: &[(&str, Generator)] = &[
    ("full_name", names::full_name),
    ("part_of_name", names::part_of_name),
    ("piece", pieces::one_of_a_field),
    ("time_from_parts", temporal::from_parts),
    ("part_of_time", temporal::part),
    ("end", temporal::end),
    ("described_formula", arithmetic::described),
    ("named_formula", arithmetic::named),
    ("count", collections::count),
    ("aggregate", collections::aggregate),
    ("element", collections::element),
    ("branch", collections::branch),
    ("has_value", collections::has_value),
];

/// Every way to compute `field`, each after the position of its generator. All assume something.
pub(crate) fn derivations<'t>(
    context: &'t RuleContext<'t>,
    field: &'t ColumnProfile,
) -> impl Iterator<Item = (usize, CandidateBuilder<'t>)> {
    GENERATORS.iter().enumerate().filter_map(move |(at, (_, generator))| {
        let mut builder = CandidateBuilder::new(context, field);
        generator(&mut builder)?;
        // A computed value that may be null takes the target's default, as a copied one does.
        let may_lack = |it: &ColumnProfile| it.column.may_lack && builder.from.contains(it.path());
        let is_nullable = || context.source.fields.iter().any(may_lack);
        if let Some(default) = field.column.default.as_ref().filter(|_| is_nullable()) {
            builder.default(default);
        }
        parts::write(&mut builder);
        Some((at, builder))
    })
}

impl CandidateBuilder<'_> {
    /// Whether the target is a single value with one of these words in its name.
    fn is_for(&self, words: &[&str]) -> bool {
        !self.target.column.is_list && self.target.is_named(words)
    }
}
