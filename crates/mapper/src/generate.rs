//! Lists the ways to fill a target field, without ranking them.

use super::pairing::Pairing;
use super::profile::ColumnProfile;
use super::rules::{self, CandidateBuilder};
use super::score::{Declaration, Explanation, FieldPair, clash, declaration, explain};
use super::{Effect, FieldCandidate};

/// How many source fields are tried for one target field.
const MOST_SOURCES: usize = 3;
/// A pair that is less likely than this is not tried.
const LEAST_PROBABILITY: f32 = 0.01;

pub(crate) struct Candidate {
    pub origin: Origin,
    pub written: FieldCandidate,
    /// How far names bear it out, if a generator wrote it.
    pub support: Option<f32>,
    pub assumptions: usize,
    /// Whether it failed on a record that it was tried on.
    pub fails: bool,
    /// From 0 to 1, how much its results look like the target's samples.
    pub resemblance: Option<f32>,
}

pub(crate) enum Origin {
    /// The schemas allow no other way.
    Declared,
    Field(FieldPair, Explanation),
    /// A position in [`rules::GENERATORS`].
    Generator(usize),
}

impl Candidate {
    fn new(builder: CandidateBuilder<'_>, origin: Origin, effect: Effect) -> Self {
        let support = matches!(origin, Origin::Generator(_)).then_some(builder.support);
        let assumptions = builder.assumptions;
        let written = builder.finish(effect);
        Self { origin, written, support, assumptions, fails: false, resemblance: None }
    }

    pub fn is_declared(&self) -> bool {
        matches!(self.origin, Origin::Declared)
    }

    pub fn objection(&self) -> Option<String> {
        let Origin::Field(_, why) = &self.origin else { return None };
        why.objection(self.written.from.first()?)
    }
}

/// Those that give the field a value. The one that reads its assigned partner comes first.
pub(crate) fn candidates<'t>(pairing: &Pairing<'t>, field: &'t ColumnProfile) -> Vec<Candidate> {
    compound_budget::check();
    let Pairing { context, settled, .. } = pairing;
    let Some(at) = context.position_of(field).filter(|_| context.has_keys(field)) else {
        return Vec::new();
    };
    let mut pairs = pairing.pairs_of(at).to_vec();
    let is_unchanged =
        pairs.iter().any(|it| context.is_unchanged(pairing.source(it.source), field));
    if let Some(constant) = rules::constant(context, field).filter(|_| !is_unchanged) {
        return vec![Candidate::new(constant, Origin::Declared, Effect::Defaulted)];
    }
    let order = |pair: &FieldPair| pair.probability + f32::from(pairing.partner(at) == Some(*pair));
    pairs.retain(|pair| pair.probability > LEAST_PROBABILITY);
    pairs.sort_by(|a, b| order(b).total_cmp(&order(a)));
    let direct = pairs.into_iter().take(MOST_SOURCES);
    let mut candidates = Vec::from_iter(direct.filter_map(|pair| from_pair(pairing, field, pair)));
    if candidates.first().is_some_and(Candidate::is_declared) || settled.has(field.path()) {
        candidates.truncate(1);
        return candidates;
    }
    for (generator, builder) in rules::derivations(context, field) {
        // A settled field may help to convert another, as a currency does, and is not its source.
        let is_allowed = |from| settled.allows(from, field.path());
        if let Some(twin) = candidates.iter_mut().find(|it| it.written.lines == builder.lines) {
            twin.support.get_or_insert(builder.support);
        } else if builder.from.is_empty() || builder.from.iter().any(is_allowed) {
            candidates.push(Candidate::new(builder, Origin::Generator(generator), Effect::Changed));
        }
    }
    candidates
}

fn from_pair<'t>(
    pairing: &Pairing<'t>,
    field: &'t ColumnProfile,
    pair: FieldPair,
) -> Option<Candidate> {
    let (source, target) = (pairing.source(pair.source), pairing.target(pair.target));
    let mut builder = rules::from_field(pairing.context, source, field)?;
    let declared = declaration(source, target, pairing.context.same_subject);
    let mut explanation = explain(source, target);
    if declared == Some(Declaration::Number) {
        // No rule tells a rename from a number that is used again.
        builder.doubts.extend(explanation.objection(source.path()));
    } else if declared.is_some() && clash(&source.doc_roles, &target.doc_roles) {
        builder.assume("their descriptions say different things");
    }
    let evidence = declared
        .map(|it| it.evidence().to_owned())
        .into_iter()
        .chain(explanation.evidence.drain(..));
    builder.evidence.splice(..0, evidence);
    let stays = declared.is_some() || source.path() == target.path();
    let effect = if stays && builder.keeps_values { Effect::Kept } else { Effect::Changed };
    if declared.is_some() || pairing.settled.is_partner(source.path(), target.path()) {
        return Some(Candidate::new(builder, Origin::Declared, effect));
    }
    explanation.contest = pairing.contest(pair);
    let is_shared = pairing.other_use(pair.source, pair.target).is_some();
    builder.doubts.extend(is_shared.then(|| format!("{} also fills another field", source.path())));
    Some(Candidate::new(builder, Origin::Field(pair, explanation), effect))
}
