//! Chooses how each target field is filled.

use foldhash::{HashMap, HashSet};

use super::lexicon::Zone;
use super::profile::{Family, Profile};
use super::review::{self, PLAUSIBLE};
use super::rules::{self, Recipe, Scene};
use super::score::{Pair, clash, declaration, explain};
use super::settled::Settled;
use super::{Candidate, Decision, Effect};
use crate::schema::{Model, Path};

/// A source that is less likely than this is offered, but not taken.
const TAKEN: f32 = 0.4;
/// From here on, a pair that nothing speaks against needs no review.
const SURE: f32 = 0.97;
/// The same, for a field that has kept its path.
const LIKELY: f32 = 0.7;
/// How far the words must bear a pair out for it to need no review.
const BORNE_OUT: f32 = 0.7;
const ALTERNATIVES: usize = 4;

/// `pairs` are in order of target, and `assigned` is a part of them.
pub(super) fn fields<'t>(
    scene: &'t Scene<'t>,
    model: &Model,
    settled: &Settled,
    pairs: &[Pair],
    assigned: &[Pair],
) -> Vec<Decision> {
    let partners: HashMap<usize, usize> =
        assigned.iter().map(|pair| (pair.target, pair.source)).collect();
    let owners: HashMap<usize, Pair> = assigned.iter().map(|pair| (pair.source, *pair)).collect();
    let ranked = scene.target.fields.iter().enumerate().map(|(at, target)| {
        let mut options =
            options(scene, target, Pair::of_target(pairs, at), partners.get(&at).copied(), &owners);
        // A settled field may help to convert another, as a currency does, and is not its source.
        options.retain(|it| {
            it.from.is_empty() || it.from.iter().any(|from| settled.allows(from, target.path()))
        });
        options
    });
    let ranked: Vec<Vec<Candidate>> = ranked.collect();

    let mut fed = HashSet::from_iter([Path::root()]);
    for (options, target) in ranked.iter().zip(&scene.target.fields) {
        if settled.is_fed(target.path())
            || taken(options).is_some_and(|chosen| !chosen.from.is_empty())
        {
            fed.extend(std::iter::successors(Some(target.path().clone()), Path::parent));
        }
    }

    let mut decisions = Vec::new();
    for ((at, mut candidates), target) in ranked.into_iter().enumerate().zip(&scene.target.fields) {
        let is_taken = taken(&candidates).is_some();
        candidates.truncate(ALTERNATIVES + 1);
        let mut empty = rules::without_source(scene, target, model, &fed);
        empty.confidence = 1.0 - candidates.first().map_or(0.0, |best| best.confidence);
        let place = candidates.partition_point(|other| other.confidence >= empty.confidence).max(1);
        candidates.insert(if is_taken { place } else { 0 }, empty);
        let chosen = candidates.remove(0);
        let mut decision = Decision { to: target.path().clone(), chosen, alternatives: candidates };
        let partner = partners.get(&at).map(|&source| &scene.source.fields[source].column);
        settled.apply(&mut decision, partner, &target.column);
        decisions.push(decision);
    }
    review::add_doubts(scene, model, pairs, &mut decisions);
    decisions
}

fn taken(options: &[Candidate]) -> Option<&Candidate> {
    options.first().filter(|candidate| candidate.confidence >= TAKEN)
}

/// The ways to fill one field from the source, the likeliest first.
fn options<'t>(
    scene: &'t Scene<'t>,
    target: &'t Profile,
    pairs: &[Pair],
    partner: Option<usize>,
    owners: &HashMap<usize, Pair>,
) -> Vec<Candidate> {
    let source_of = |pair: &Pair| &scene.source.fields[pair.source];
    let unchanged = pairs.iter().any(|pair| scene.is_unchanged(source_of(pair), target));
    if let Some(constant) = rules::constant(scene, target).filter(|_| !unchanged) {
        return vec![constant];
    }
    let adjusted = |pair: &Pair| match owners.get(&pair.source) {
        _ if partner == Some(pair.source) => *pair,
        Some(owner) if is_twin(target, &scene.target.fields[owner.target], source_of(pair)) => {
            Pair { probability: pair.probability.max(owner.probability * 0.9), ..*pair }
        }
        _ => *pair,
    };
    let mut likely: Vec<Pair> =
        pairs.iter().map(adjusted).filter(|pair| pair.probability > PLAUSIBLE / 4.0).collect();
    likely.sort_by(|a, b| b.probability.total_cmp(&a.probability));
    let direct = likely.iter().take(ALTERNATIVES + 1).filter_map(|pair| {
        let is_free = partner == Some(pair.source) || !owners.contains_key(&pair.source);
        // The assignment has weighed what a pair costs the other fields, which its probability has not.
        let twin = owners.get(&pair.source).map(|owner| &scene.target.fields[owner.target]);
        let outbid = !is_free
            && (partner.is_some() || scene.same_subject)
            && !twin.is_some_and(|other| is_twin(target, other, source_of(pair)));
        from_pair(
            scene,
            source_of(pair),
            target,
            pair.probability * if outbid { 0.4 } else { 1.0 },
            is_free,
        )
    });
    let mut options: Vec<Candidate> = direct.collect();
    let is_plain = |candidate: &Candidate| {
        candidate.confidence >= SURE
            && (candidate.effect == Effect::Kept || candidate.doubts.is_empty())
    };
    if !options.iter().any(is_plain) {
        options.extend(
            rules::derivations(scene, target).map(|recipe| guarded(recipe).finish(Effect::Changed)),
        );
    }
    options.sort_by(|a, b| b.confidence.total_cmp(&a.confidence));
    options
}

/// Whether one source may well fill both: a value in two units, or the currency of two amounts.
fn is_twin(target: &Profile, other: &Profile, source: &Profile) -> bool {
    let units = target.measure.as_ref().zip(other.measure.as_ref());
    let in_another_unit = units.is_some_and(|(own, others)| {
        own.unit.to(&others.unit).is_some_and(|conversion| !conversion.is_identity())
    });
    let repeats = target.is_named(&["currency"]) && other.is_named(&["currency"]);
    let alike =
        || target.wording.align(&other.wording, false).left.share(Zone::PATH, Zone::PATH) > 0.9;
    repeats
        || in_another_unit
            && source.family == Family::Number
            && !clash(&target.roles, &other.roles)
            && alike()
}

fn from_pair<'t>(
    scene: &'t Scene<'t>,
    source: &'t Profile,
    target: &'t Profile,
    probability: f32,
    is_free: bool,
) -> Option<Candidate> {
    let mut recipe = rules::from_field(scene, source, target)?;
    recipe.confidence *= probability;
    let declared = declaration(source, target, scene.same_subject);
    let explanation = explain(source, target);
    recipe
        .evidence
        .splice(..0, declared.map(str::to_owned).into_iter().chain(explanation.evidence));
    let is_in_place = source.path() == target.path() && source.family == target.family;
    if declared.is_none() {
        // Between versions, a field dropped and another added is likelier than a name all new.
        if scene.same_subject && explanation.wording < 0.15 && source.samples.count == 0 {
            recipe.confidence *= 0.5;
        }
        recipe.doubts.extend(explanation.objections);
        if probability < SURE || explanation.wording < BORNE_OUT {
            recipe.doubts.extend(explanation.stray_word);
        }
        if !is_free {
            recipe.doubt(format!("{} also fills another field", source.path()));
        } else if probability < if is_in_place { LIKELY } else { SURE }
            || explanation.wording < BORNE_OUT
        {
            recipe.doubt(format!("the evidence for {} is not conclusive", source.path()));
        }
    }
    let stays = declared.is_some() || source.path() == target.path();
    let effect = if stays && recipe.keeps_values { Effect::Kept } else { Effect::Changed };
    Some(recipe.finish(effect))
}

/// A computed value that may be null takes the target's default, as a copied one does.
fn guarded(mut recipe: Recipe<'_>) -> Recipe<'_> {
    let may_lack = |path: &Path| {
        recipe.scene.source.fields.iter().any(|field| field.path() == path && field.column.may_lack)
    };
    if let Some(default) =
        recipe.target.column.default.as_ref().filter(|_| recipe.from.iter().any(may_lack))
    {
        recipe.default(default);
    }
    recipe
}
