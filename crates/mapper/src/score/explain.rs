//! Puts into words why two fields seem to be the same, and what speaks against it.

use compound_schema::Path;

use super::comparison::{align, clash, contrast, lone_role, numbers_differ};
use crate::lexicon::{WordCoverage, WordSource, WordTrait};
use crate::profile::{ColumnProfile, ValueFamily};

const MOST_WORDS: f32 = 0.7;
/// Types and samples can make a pair likely. Only so much agreement in words lets it pass unreviewed.
const BORNE_OUT: f32 = 0.8;

#[derive(Debug, Default)]
pub(crate) struct Explanation {
    pub evidence: Vec<String>,
    pub objections: Vec<String>,
    /// A word that only one has.
    pub stray_word: Option<String>,
    /// Whether they take different sides, as a start and an end do.
    pub contrasts: bool,
    /// How far the words alone bear the pair out, from 0 to 1.
    pub wording: f32,
    /// Another field that has a claim on one of the two.
    pub contest: Option<String>,
}

impl Explanation {
    pub fn shares_most_words(&self) -> bool {
        self.wording >= MOST_WORDS
    }

    /// The strongest reason to question the pair, however likely it is.
    pub fn objection(&self, from: &Path) -> Option<String> {
        let vague = || format!("the evidence for {from} is not conclusive");
        let unsupported =
            (self.wording < BORNE_OUT).then(|| self.stray_word.clone().unwrap_or_else(vague));
        self.objections.first().or(self.contest.as_ref()).cloned().or(unsupported)
    }
}

pub(crate) fn explain(source: &ColumnProfile, target: &ColumnProfile) -> Explanation {
    let words = align(source, target);
    let shares = |of, by| [words.left.share(of, by), words.right.share(of, by)];
    let most = |of, by| shares(of, by).into_iter().fold(0.0, f32::max);
    let least = |of, by| shares(of, by).into_iter().fold(1.0, f32::min);
    let (name, doc) = (&[WordSource::Name][..], &[WordSource::Doc][..]);

    let mut evidence = names(source, target);
    let mut note = |holds: bool, text: &str| evidence.extend(holds.then(|| text.to_owned()));
    note(
        source.path() != target.path() && most(&[WordSource::Context], WordSource::PATH) > 0.6,
        "they stand in like records",
    );
    note(most(name, doc) > 0.6, "the description of one names the other");
    note(least(doc, doc) > 0.5, "their descriptions agree");
    note(most(&[WordSource::Values], &[WordSource::Values]) > 0.5, "their symbols correspond");
    evidence.extend(values(source, target));

    let sides = contrast(source, target)
        .map(|[own, other]| format!("\"{}\" contrasts with \"{}\"", own.text, other.text));
    let mut objections = Vec::from_iter(sides);
    if numbers_differ(&words) {
        objections.push("their names have different numbers".to_owned());
    }
    let contrasts = !objections.is_empty();
    let is_described = |field: &ColumnProfile| field.wording.words_in(doc).nth(1).is_some();
    if is_described(source) && is_described(target) && least(doc, WordSource::ALL) < 0.3
        || clash(&source.doc_roles, &target.doc_roles)
    {
        objections.push("their descriptions say different things".to_owned());
    }
    let is_shown = source.family != ValueFamily::Flag
        && source.samples.numbers.is_empty()
        && source.samples.overlap(&target.samples) > 0.3;
    let stray_word = match [&words.left, &words.right].map(unexplained) {
        _ if is_shown => None,
        [Some((own, own_described)), Some((other, described))] if !(own_described && described) => {
            Some(format!("the source says \"{own}\" where the target says \"{other}\""))
        }
        _ => lone_role(&words.left)
            .or(lone_role(&words.right))
            .map(|role| format!("only one of the two says \"{}\"", role.text)),
    };
    let wording = (least(name, WordSource::ALL) + most(name, WordSource::ALL))
        .max(2.0 * least(doc, doc))
        / 2.0;
    Explanation { evidence, objections, stray_word, contrasts, wording, contest: None }
}

fn names(source: &ColumnProfile, target: &ColumnProfile) -> Vec<String> {
    if source.path() == target.path() {
        return vec!["same path".to_owned()];
    }
    if source.key == target.key {
        return vec!["same name".to_owned()];
    }
    let mut evidence = Vec::new();
    for term in
        target.wording.terms_in(&[WordSource::Name]).filter(|term| !term.is(WordTrait::Filler))
    {
        let scored =
            source.wording.terms_in(WordSource::PATH).map(|other| (other, term.likeness(other)));
        let text = &term.text;
        evidence.extend(match scored.max_by(|a, b| a.1.total_cmp(&b.1)) {
            Some((_, 1.0)) => Some(format!("both names have \"{text}\"")),
            Some((other, 0.8..)) => Some(format!("\"{}\" means \"{text}\"", other.text)),
            Some((other, 0.5..)) => Some(format!("\"{}\" is close to \"{text}\"", other.text)),
            _ => None,
        });
    }
    evidence.truncate(3);
    evidence
}

fn values(source: &ColumnProfile, target: &ColumnProfile) -> Option<String> {
    let (own, others) = (&source.samples, &target.samples);
    let dimension =
        |field: &ColumnProfile| field.measure.as_ref().map(|measure| measure.unit.dimension);
    Some(match (source.family, own.content) {
        (family, _) if family != ValueFamily::Flag && own.overlap(others) > 0.3 => {
            "their samples have values in common".to_owned()
        }
        (_, Some(content)) if own.content == others.content => format!("both hold {content}"),
        (family, _) if family != target.family => return None,
        _ if dimension(source).is_some() && dimension(source) == dimension(target) => {
            "they measure the same quantity".to_owned()
        }
        (ValueFamily::Number, _)
            if own.distance(others, |number| number).is_some_and(|distance| distance < 0.5) =>
        {
            "their samples are of like size".to_owned()
        }
        (ValueFamily::Text, _) if own.shape_overlap(others) > 0.7 => {
            "their samples have the same shape".to_owned()
        }
        (ValueFamily::Flag, _) => "both have two values".to_owned(),
        (ValueFamily::Moment, _) => "both are times".to_owned(),
        _ if source.kind() == target.kind() => "same type".to_owned(),
        _ => return None,
    })
}

/// A word of one path that the other path lacks, and whether the other's description has it.
fn unexplained<'c>(side: &'c WordCoverage<'_>) -> Option<(&'c str, bool)> {
    let words = side
        .words(WordSource::PATH, WordSource::PATH)
        .zip(side.words(WordSource::PATH, WordSource::ALL));
    let lacking = words.filter(|((_, word, found), _)| {
        *found < 0.4
            && word.weight > if word.zone == WordSource::Name { 0.12 } else { 0.26 }
            && !word.lexeme.is(WordTrait::Filler)
    });
    lacking
        .map(|((_, word, _), (_, _, found))| (word.lexeme.text.as_str(), found >= 0.4))
        .min_by_key(|(_, described)| *described)
}

/// From 0 to 1, how much of the target's name the source mentions anywhere.
pub(crate) fn mention(source: &ColumnProfile, target: &ColumnProfile) -> f32 {
    let words = align(source, target);
    let telling = words
        .right
        .words(&[WordSource::Name], WordSource::ALL)
        .filter(|(_, word, _)| word.lexeme.is_telling() && word.weight > 0.3);
    telling
        .map(|(_, _, found)| 0.8 * found)
        .fold(words.right.share(&[WordSource::Name], WordSource::ALL), f32::max)
}

/// Whether `other` has a telling word of the target's that `own` lacks, and a word in common with it
/// besides: for `vessel.width`, a `boat_beam` beside a `width`.
pub(crate) fn says_more(
    other: &ColumnProfile,
    own: &ColumnProfile,
    target: &ColumnProfile,
) -> bool {
    let [own, other] = [own, other].map(|source| align(source, target));
    let said = &[WordSource::Name, WordSource::Context, WordSource::Doc];
    let mut words =
        own.right.words(said, WordSource::ALL).zip(other.right.words(said, WordSource::ALL));
    other.right.share(&[WordSource::Name], WordSource::ALL) > 0.5
        && words.any(|((_, word, here), (_, _, there))| {
            word.lexeme.is_telling() && word.weight > 0.26 && here < 0.4 && there > 0.8
        })
}
