//! What the ranker sees of each way to fill a field. "No source" is one of those ways.
//!
//! The ranker is a multinomial logistic regression. What its probabilities leave of 1 is the chance
//! that none of the ways is right.

use super::generate::{Candidate, Origin};
use super::pairing::Pairing;
use super::profile::ColumnProfile;
use super::rules::GENERATORS;
use super::score::Sign::{self, Against, Either, For};
use super::score::{Explanation, FieldPair, clash, log_odds, mention, says_more};

type Feature<T> = (&'static str, Sign, T);
type OfTarget = fn(&Target<'_>) -> f32;
type OfPair = fn(&Target<'_>, FieldPair, &Explanation) -> f32;
/// Also takes the source fields that the generator reads.
type OfOperands = fn(&Target<'_>, &[usize], &Candidate) -> f32;
type OfCandidate = fn(&Candidate) -> f32;

/// The target field, by its position, among all the others.
struct Target<'p> {
    pairing: &'p Pairing<'p>,
    at: usize,
    field: &'p ColumnProfile,
    spare: Vec<&'p ColumnProfile>,
}

const OF_NO_SOURCE: &[Feature<OfTarget>] = &[
    ("no_source", Either, |_| 1.0),
    ("no_source_between_versions", Either, |t| t.pairing.context.same_subject.into()),
    ("no_source_needed", Either, |t| (t.field.column.may_lack || t.field.column.implicit).into()),
    ("no_source_with_default", Either, |t| t.field.column.default.is_some().into()),
    ("best_pair_odds", Against, |t| {
        log_odds(most(t.pairing.pairs_of(t.at).iter().map(|pair| pair.probability)))
    }),
    ("spare_sources", Against, |t| (t.spare.len() as f32).ln_1p()),
    ("spare_source_mentions_it", Against, |t| t.best_mention(None)),
];

const OF_A_FIELD: &[Feature<OfPair>] = &[
    ("field", Either, |_, _, _| 1.0),
    ("pair_odds", For, |_, pair, _| log_odds(pair.probability)),
    ("assigned", For, |t, pair, _| (t.pairing.partner(t.at) == Some(pair)).into()),
    ("source_used_elsewhere", Against, |t, pair, _| t.use_elsewhere(pair.source)),
    ("wording", For, |_, _, why| why.wording),
    ("other_words_between_versions", Against, |t, _, why| {
        f32::from(t.pairing.context.same_subject) * (1.0 - why.wording)
    }),
    ("objections", Against, |_, _, why| why.objections.len() as f32),
    ("stray_word", Against, |_, _, why| why.stray_word.is_some().into()),
    ("other_cardinality", Against, |t, pair, _| {
        let depth = |it: &ColumnProfile| it.path().loops().count() + usize::from(it.column.is_list);
        (depth(t.pairing.source(pair.source)) != depth(t.field)).into()
    }),
    ("spare_source_mentions_it_too", Against, |t, pair, _| t.best_mention(Some(pair.source))),
    ("spare_source_says_more", Against, |t, pair, _| {
        let own = t.pairing.source(pair.source);
        let mut others = t.spare.iter().filter(|other| other.family == t.field.family);
        others.any(|other| says_more(other, own, t.field)).into()
    }),
    ("contested", Against, |_, _, why| why.contest.is_some().into()),
    ("words_bear_it_out", For, |_, _, why| why.shares_most_words().into()),
];

const OF_A_GENERATOR: &[Feature<OfOperands>] = &[
    ("generated", Either, |_, _, _| 1.0),
    ("generated_between_versions", Either, |t, _, _| t.pairing.context.same_subject.into()),
    ("support", For, |_, _, candidate| 2.0 * candidate.support.unwrap_or(0.0).min(1.0) - 2.0),
    ("operand_odds", For, |t, read, _| {
        log_odds(most(read.iter().map(|&source| t.pairing.probability(source, t.at))))
    }),
    ("operand_mentions_it", For, |t, read, _| {
        most(read.iter().map(|&source| mention(t.pairing.source(source), t.field)))
    }),
    ("some_operand_is_spare", For, |t, read, _| {
        most(read.iter().map(|&source| 1.0 - t.use_elsewhere(source)))
    }),
    ("operands_are_spare", For, |t, read, _| {
        1.0 - most(read.iter().map(|&source| t.use_elsewhere(source)))
    }),
];

const OF_THE_RESULTS: &[Feature<OfCandidate>] = &[
    ("assumptions", Against, |candidate| candidate.assumptions as f32),
    ("fails", Against, |candidate| candidate.fails.into()),
    ("like_the_samples", For, |candidate| candidate.resemblance.unwrap_or(0.0)),
    ("unlike_the_samples", Against, |it| it.resemblance.map_or(0.0, |alike| (1.0 - alike).powi(4))),
];

/// In the order of a row's numbers.
pub(crate) fn features() -> impl Iterator<Item = (&'static str, Sign)> {
    fn named<T>(features: &[Feature<T>]) -> impl Iterator<Item = (&'static str, Sign)> {
        features.iter().map(|(name, sign, _)| (*name, *sign))
    }
    let own = named(OF_NO_SOURCE).chain(named(OF_A_FIELD)).chain(named(OF_A_GENERATOR));
    own.chain(named(OF_THE_RESULTS)).chain(GENERATORS.iter().map(|(name, _)| (*name, Either)))
}

/// A row for each candidate of a target leaf, and a last one for no source. `None` if the schemas
/// leave no choice.
pub(crate) fn rows(
    pairing: &Pairing<'_>,
    leaf: &ColumnProfile,
    candidates: &[Candidate],
) -> Option<Vec<Vec<f32>>> {
    let is_open =
        !pairing.settled.has(leaf.path()) && !candidates.iter().any(Candidate::is_declared);
    let at = pairing.context.position_of(leaf).filter(|_| is_open)?;
    let spare = pairing.spare_for(at).into_iter().map(|at| pairing.source(at)).collect();
    let target = Target { pairing, at, field: pairing.target(at), spare };
    let row = |candidate: Option<&Candidate>| {
        let (paired, generator) = match candidate.map(|it| &it.origin) {
            Some(Origin::Field(pair, why)) => (Some((*pair, why)), None),
            Some(Origin::Generator(at)) => (None, Some(*at)),
            _ => (None, None),
        };
        let from = candidate.into_iter().flat_map(|it| &it.written.from);
        let read = Vec::from_iter(from.filter_map(|path| pairing.source_at(path)));
        let no_source = OF_NO_SOURCE.iter().map(|it| candidate.is_none().then(|| it.2(&target)));
        let field = OF_A_FIELD.iter().map(|it| paired.map(|(pair, why)| it.2(&target, pair, why)));
        let generated =
            OF_A_GENERATOR.iter().map(|it| Some(it.2(&target, &read, generator.and(candidate)?)));
        let results = OF_THE_RESULTS.iter().map(|it| candidate.map(it.2));
        let own =
            no_source.chain(field).chain(generated).chain(results).map(Option::unwrap_or_default);
        own.chain((0..GENERATORS.len()).map(|at| (generator == Some(at)).into())).collect()
    };
    Some(candidates.iter().map(Some).chain([None]).map(row).collect())
}

impl Target<'_> {
    fn use_elsewhere(&self, source: usize) -> f32 {
        self.pairing.other_use(source, self.at).map_or(0.0, |pair| pair.probability)
    }

    fn best_mention(&self, but: Option<usize>) -> f32 {
        let own = but.map(|at| self.pairing.source(at).path());
        let others = self
            .spare
            .iter()
            .filter(|it| Some(it.path()) != own && !clash(&it.roles, &self.field.roles));
        most(others.map(|source| mention(source, self.field)))
    }
}

fn most(values: impl Iterator<Item = f32>) -> f32 {
    values.fold(0.0, f32::max)
}
