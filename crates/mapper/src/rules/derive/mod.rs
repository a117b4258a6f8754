//! Target fields that are computed from several source fields, or from a part of one.

mod arithmetic;
mod collections;
mod pieces;
mod states;
mod strings;
mod temporal;

use super::{CandidateBuilder, RuleContext};
use crate::profile::ColumnProfile;

/// A rule fills in the builder, or gives `None` where it does not apply.
type DerivationRule = for<'t> fn(&mut CandidateBuilder<'t>) -> Option<()>;

/// Each rule, with how often it is right where it applies.
const RULES: [(DerivationRule, f32); 24] = [
    (strings::full_name, 0.85),
    (strings::part_of_name, 0.7),
    (strings::joined, 0.8),
    (strings::part_of_text, 0.75),
    (pieces::one_of_a_field, 0.6),
    (pieces::from_fields, 0.6),
    (pieces::domain, 0.7),
    (temporal::from_parts, 0.85),
    (temporal::part, 0.6),
    (temporal::duration, 0.6),
    (temporal::end, 0.6),
    (arithmetic::described, 0.6),
    (arithmetic::named, 0.5),
    (arithmetic::unit_name, 0.6),
    (collections::count, 0.7),
    (collections::aggregate, 0.7),
    (collections::element, 0.8),
    (collections::tuple, 0.85),
    (collections::entry, 0.8),
    (collections::branch, 0.8),
    (states::has_symbol, 0.6),
    (states::has_value, 0.75),
    (states::is_listed, 0.8),
    (states::from_flags, 0.6),
];

/// Every way to compute `target` that a rule finds. Each has a doubt, since none is declared.
pub(crate) fn derivations<'t>(
    context: &'t RuleContext<'t>,
    target: &'t ColumnProfile,
) -> impl Iterator<Item = CandidateBuilder<'t>> {
    RULES.into_iter().filter_map(move |(rule, confidence)| {
        let mut builder = CandidateBuilder::new(context, target);
        builder.confidence = confidence;
        rule(&mut builder)?;
        builder.keeps_values = false;
        Some(builder)
    })
}

impl CandidateBuilder<'_> {
    /// Whether the target is a single value with one of these words in its name.
    fn is_for(&self, words: &[&str]) -> bool {
        !self.target.column.is_list && self.target.is_named(words)
    }
}
