//! The doubts that show only once every field has its source: what else could have filled it.

use compound_schema::{Model, Path};
use foldhash::{HashMap, HashSet};

use super::profile::{ColumnProfile, ValueFamily};
use super::rules::RuleContext;
use super::score::{FieldPair, clash, mention, says_more};
use super::{Effect, FieldCandidate, FieldDecision};

/// A source that is this likely casts doubt on leaving a field empty, or on another source.
pub(super) const PLAUSIBLE: f32 = 0.03;
/// A source that no field takes with this confidence is still to be had.
const SPOKEN_FOR: f32 = 0.9;

/// `decisions` has one for each target field, and `pairs` are in order of target.
pub(super) fn add_doubts(
    context: &RuleContext<'_>,
    model: &Model,
    pairs: &[FieldPair],
    decisions: &mut [FieldDecision],
) {
    let read_with = |confidence: f32| -> HashSet<Path> {
        let chosen = decisions.iter().map(|decision| &decision.chosen);
        chosen.filter(|it| it.confidence >= confidence).flat_map(|it| it.from.clone()).collect()
    };
    let (read, spoken_for) = (read_with(0.0), read_with(SPOKEN_FOR));
    for (at, (decision, target)) in decisions.iter_mut().zip(&context.target.fields).enumerate() {
        let compared =
            FieldPair::of_target(pairs, at).iter().map(|it| &context.source.fields[it.source]);
        let others = compared.filter(|source| !decision.chosen.from.contains(source.path()));
        let unread = others.clone().filter(|source| !read.contains(source.path()));
        let compared = others.clone();
        let loose = others.filter(|source| !spoken_for.contains(source.path()));
        let rival = likely_alternative(decision, &read)
            .or_else(|| better_sampled(context, &decision.chosen, target, compared))
            .or_else(|| lookalike(&decision.chosen, target, unread, context.same_subject))
            .or_else(|| loose_end(context, &decision.chosen, target, loose));
        let doubt = rival.map(|rival| format!("{rival} may be its source"));
        decision.chosen.doubts.extend(doubt);
    }
    if !context.same_subject {
        doubt_contested(context, pairs, decisions);
    }
    doubt_recursion(decisions, model);
}

fn likely_alternative<'d>(decision: &'d FieldDecision, read: &HashSet<Path>) -> Option<&'d Path> {
    let chosen = &decision.chosen;
    let is_likely = |other: &&FieldCandidate| {
        let is_in_use = other.from.iter().all(|path| read.contains(path));
        other.from != chosen.from
            && !other.from.is_empty()
            && other.confidence > if is_in_use { 3.0 * PLAUSIBLE } else { PLAUSIBLE }
    };
    let other = decision.alternatives.iter().find(is_likely)?;
    other.from.first().filter(|_| chosen.effect != Effect::Kept)
}

/// A source whose samples meet the target's, where those of the chosen one do not.
fn better_sampled<'t>(
    context: &RuleContext<'t>,
    chosen: &FieldCandidate,
    target: &ColumnProfile,
    mut others: impl Iterator<Item = &'t ColumnProfile>,
) -> Option<&'t Path> {
    let meets = |source: &ColumnProfile| {
        let are_words = target.family == ValueFamily::Text && target.samples.numbers.is_empty();
        are_words && source.samples.overlap(&target.samples) > 0.2
    };
    let rival = others.find(|source| !context.same_subject && meets(source))?;
    let own = context.source.fields.iter().find(|field| chosen.from == [field.path().clone()])?;
    (own.samples.count > 0 && !meets(own)).then(|| rival.path())
}

/// A source that is dropped although it has the target's name in its own, or for an empty target a
/// part of that. The scores miss what no rule can convert.
fn lookalike<'t>(
    chosen: &FieldCandidate,
    target: &ColumnProfile,
    mut unread: impl Iterator<Item = &'t ColumnProfile>,
    same_subject: bool,
) -> Option<&'t Path> {
    let least = match chosen.effect {
        Effect::Kept if same_subject => return None,
        Effect::Defaulted if target.column.constant().is_some() => return None,
        Effect::Defaulted | Effect::Missing => 0.6,
        Effect::Kept | Effect::Changed => 0.95,
    };
    let is_alike = |source: &&ColumnProfile| {
        (chosen.from.is_empty() || source.family == target.family)
            && mention(source, target) > least
    };
    unread
        .find(|source| is_alike(source) && !clash(&source.roles, &target.roles))
        .map(ColumnProfile::path)
}

/// Two makers need not share a word for one thing, so between their schemas any source that is left
/// over may be what an empty field lacks. Between versions, fields just come and go.
fn loose_end<'t>(
    context: &RuleContext<'t>,
    chosen: &FieldCandidate,
    target: &ColumnProfile,
    loose: impl Iterator<Item = &'t ColumnProfile>,
) -> Option<&'t Path> {
    let mut fitting = loose.filter(|source| !context.same_subject && could_fill(source, target));
    let found = match (chosen.effect, &chosen.from[..]) {
        (Effect::Defaulted, _) if target.column.default.is_none() => {
            fitting.max_by(|a, b| mention(a, target).total_cmp(&mention(b, target)))
        }
        (Effect::Kept | Effect::Changed, [from]) => fitting.find(|other| {
            let own = context.source.fields.iter().find(|field| field.path() == from);
            other.family == target.family && own.is_some_and(|own| says_more(other, own, target))
        }),
        _ => None,
    };
    found.map(ColumnProfile::path)
}

/// Whether nothing that is known of their values tells the two apart.
fn could_fill(source: &ColumnProfile, target: &ColumnProfile) -> bool {
    fn agree<T: PartialEq>(own: Option<T>, other: Option<T>) -> bool {
        own.zip(other).is_none_or(|(own, other)| own == other)
    }
    let are_sampled = source.samples.count > 0 && target.samples.count > 0;
    (source.family == target.family || !are_sampled)
        && agree(source.dimension(), target.dimension())
        && agree(source.format(), target.format())
}

/// A name can pass to another field, as a `water_level` does to a `depth_to_water`. The signs are a
/// field that is left wanting, and a namesake that needs a description.
fn doubt_contested(
    context: &RuleContext<'_>,
    pairs: &[FieldPair],
    decisions: &mut [FieldDecision],
) {
    let mut claims: HashMap<&Path, (&ColumnProfile, &Path)> = HashMap::default();
    for (at, (decision, target)) in decisions.iter().zip(&context.target.fields).enumerate() {
        let is_wanting = match decision.chosen.from[..] {
            [] => decision.needs_review(),
            _ => decision.chosen.confidence < SPOKEN_FOR,
        };
        let compared =
            FieldPair::of_target(pairs, at).iter().map(|it| &context.source.fields[it.source]);
        let claimed = compared.filter(|source| {
            is_wanting
                && !decision.chosen.from.contains(source.path())
                && source.family == target.family
                && could_fill(source, target)
                && !clash(&source.roles, &target.roles)
                && mention(source, target) > 0.6
        });
        claims.extend(claimed.map(|source| (source.path(), (source, target.path()))));
    }
    for (decision, target) in decisions.iter_mut().zip(&context.target.fields) {
        let is_described = |field: &ColumnProfile| !field.column.doc.is_empty();
        let mut claims = decision.chosen.from.iter().filter_map(|path| claims.get(path));
        let claim = claims.find(|(source, _)| is_described(source) || is_described(target));
        let doubt =
            claim.map(|(source, other)| format!("{} may be meant for {other}", source.path()));
        decision.chosen.doubts.extend(doubt);
    }
}

/// A record inside itself is mapped as the outer one is, and so shares its doubts.
fn doubt_recursion(decisions: &mut [FieldDecision], model: &Model) {
    if !decisions.iter().any(FieldDecision::needs_review) {
        return;
    }
    let recurs = |field: &&mut FieldDecision| {
        !field.chosen.from.is_empty() && model.place(&field.to).is_some_and(|place| place.recurs())
    };
    for field in decisions.iter_mut().filter(recurs) {
        let doubt = "it repeats the record around it, which has fields to review";
        field.chosen.doubts.push(doubt.to_owned());
    }
}
