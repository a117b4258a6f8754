//! Chooses how each target field is filled, and which of them a person must look at.

use compound_schema::{Model, Path};
use foldhash::{HashMap, HashSet};

use super::generate::Candidate;
use super::pairing::{Pairing, could_fill};
use super::score::{FieldPair, Weights, assign, mention};
use super::{Effect, FieldCandidate, FieldDecision, rank, rules};

const MOST_ALTERNATIVES: usize = 4;
/// A way that is less likely than this is not worth a reviewer's time.
const PLAUSIBLE: f32 = 0.01;
/// How far names must bear out a formula for it to fill a field that would be MISSING.
const SUPPORTED: f32 = 0.5;

/// `all` has the candidates of each target field.
pub(super) fn fields(
    pairing: &Pairing<'_>,
    model: &Model,
    weights: &Weights,
    mut all: Vec<Vec<Candidate>>,
) -> Vec<FieldDecision> {
    let Pairing { context, settled, .. } = pairing;
    let (mut unsourced, mut fed) = (Vec::new(), HashSet::from_iter([Path::root()]));
    for (candidates, field) in all.iter_mut().zip(&context.target.fields) {
        let mut no_source = f32::from(candidates.is_empty());
        if let Some(rows) = rank::rows(pairing, field, candidates) {
            let mut chances = weights.rank(&rows);
            no_source = chances.pop().unwrap_or_default();
            candidates
                .iter_mut()
                .zip(chances)
                .for_each(|(it, chance)| it.written.confidence = chance);
        }
        candidates.sort_by(|a, b| b.written.confidence.total_cmp(&a.written.confidence));
        let column = &field.column;
        let is_required = !column.may_lack && !column.implicit && column.default.is_none();
        // Between versions a formula reads a field that goes, and is flagged just as the gap would be.
        let is_gap = context.same_subject
            && is_required
            && candidates.iter().all(|it| it.written.confidence <= no_source);
        let is_supported = |it: &Candidate| it.support >= Some(SUPPORTED);
        if let Some(at) = candidates.iter().position(is_supported).filter(|_| is_gap) {
            candidates[..=at].rotate_right(1);
            no_source = 0.0;
        }
        let best = candidates.first().map(|it| &it.written).filter(|it| it.confidence > no_source);
        if settled.is_fed(field.path()) || best.is_some_and(|it| !it.from.is_empty()) {
            fed.extend(field.path().ancestors());
        }
        unsourced.push(no_source);
    }

    let (mut decisions, mut objections) = (Vec::new(), Vec::new());
    for (at, (candidates, no_source)) in all.into_iter().zip(unsourced).enumerate() {
        let field = pairing.target(at);
        let best = candidates.first().filter(|it| it.written.confidence > no_source);
        objections.push(best.and_then(Candidate::objection));
        let mut ways = Vec::from_iter(candidates.into_iter().map(|it| it.written));
        ways.retain(|it| it.confidence > no_source.min(PLAUSIBLE));
        ways.truncate(MOST_ALTERNATIVES);
        let empty = rules::without_source(context, field, model, &fed);
        let place = ways.partition_point(|it| it.confidence > no_source);
        ways.insert(place, FieldCandidate { confidence: no_source, ..empty });
        let chosen = ways.remove(0);
        let mut decision =
            FieldDecision { alternatives: ways, ..FieldDecision::new(field.path(), chosen) };
        let partner = pairing.partner(at).map(|pair| &pairing.source(pair.source).column);
        settled.apply(&mut decision, partner, &field.column);
        decisions.push(decision);
    }

    let offers = offers(pairing, &decisions);
    for (at, (FieldDecision { to, chosen, alternatives, .. }, objection)) in
        decisions.iter_mut().zip(objections).enumerate()
    {
        let objection = objection.filter(|_| !settled.has(to));
        // Between versions, no rule tells a field that goes while another comes from a rename.
        let may_be_renamed = context.same_subject && chosen.from.is_empty();
        let is_new = may_be_renamed && alternatives.is_empty() && pairing.spare_for(at).is_empty();
        let is_unsure = chosen.confidence < weights.threshold() && !is_new;
        let offer = offers.get(&at).filter(|_| is_unsure || may_be_renamed);
        let offer =
            offer.map(|&source| format!("{} may be its source", pairing.source(source).path()));
        chosen.doubts.extend(objection.into_iter().chain(offer));
        if is_unsure && chosen.doubts.is_empty() {
            chosen.doubts.push(match chosen.from.first() {
                Some(from) => format!("the evidence for {from} is not conclusive"),
                None => "no source was found, and it may have one".to_owned(),
            });
        }
    }
    decisions
}

/// Offers each source that nothing reads to the one target field that it suits best.
fn offers(pairing: &Pairing<'_>, decisions: &[FieldDecision]) -> HashMap<usize, usize> {
    let from = decisions.iter().flat_map(|decision| &decision.chosen.from);
    let read = HashSet::from_iter(from.filter_map(|path| pairing.source_at(path)));
    let mut offers = Vec::new();
    for (target, FieldDecision { to, chosen, alternatives, .. }) in decisions.iter().enumerate() {
        let field = pairing.target(target);
        let is_empty = chosen.from.is_empty()
            && (chosen.effect == Effect::Missing || field.column.constant().is_none())
            && !pairing.settled.has(to);
        let ranked = alternatives
            .iter()
            .filter_map(|it| Some((pairing.source_at(it.from.first()?)?, 1.0 + it.confidence)));
        let paired = pairing.partner(target).map(|pair| pair.source);
        let unranked =
            pairing.spare_for(target).into_iter().chain(paired).filter(|_| is_empty).map(|at| {
                let source = pairing.source(at);
                (at, (1.0 + mention(source, field) + f32::from(could_fill(source, field))) / 4.0)
            });
        let unread = ranked.chain(unranked).filter(|(source, _)| !read.contains(source));
        let mut seen = HashSet::default();
        let distinct = unread.filter(|(source, _)| seen.insert(*source));
        offers.extend(distinct.map(|(source, probability)| FieldPair {
            source,
            target,
            probability,
        }));
    }
    assign(&offers, 0.0).into_iter().map(|pair| (pair.target, pair.source)).collect()
}
