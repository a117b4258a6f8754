//! Text: the case and the prefix that the target's values have.

use std::sync::LazyLock;

use compound_schema::model::{Encoding, Kind};
use compound_stl::checked::TypeClass;
use compound_stl::syntax::TypeName;
use regex::Regex;

use super::CandidateBuilder;
use super::candidate_builder::quoted;
use crate::lexicon::{WORDS, WordSource};
use crate::profile::{ColumnProfile, Samples, plain_text};

/// Fewer samples than this show no habit.
const FEWEST: usize = 3;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum LetterCase {
    Upper,
    Lower,
    Title,
}

pub(super) fn convert(builder: &mut CandidateBuilder<'_>, source: &ColumnProfile) -> Option<()> {
    let target = builder.target;
    if [source, target].iter().any(|field| *field.kind() == Kind::Bytes) {
        return bytes(builder, source);
    }
    let (own, others) = (texts(source), texts(target));
    let (own_prefix, prefix) = match [&own, &others].map(|texts| shared_prefix(texts)) {
        [own, other] if let Some(more) = own.strip_suffix(other) => (more, ""),
        [own, other] => other.strip_suffix(own).map_or((own, other), |more| ("", more)),
    };
    let differs = own_prefix != prefix && own.len().min(others.len()) >= FEWEST;
    let is_label = |prefix: &str| {
        !prefix.is_empty() && !prefix.contains(char::is_numeric) || prefix.ends_with('/')
    };
    // Two prefixes of one shape are two senders' habits, and no change of form.
    if differs
        && is_label(own_prefix)
        && (prefix.is_empty() && like(&own, own_prefix, &others) || target.column.is_number())
    {
        builder
            .apply(&format!("substring($1, {})", own_prefix.chars().count() + 1), TypeClass::Text);
        builder.assume(format!("the prefix {} is dropped", quoted(own_prefix)));
    } else if target.column.is_number()
        && source.column.is_string()
        && source.samples.numbers.is_empty()
    {
        (own.is_empty() && !is_hexadecimal(source)).then_some(())?;
        builder.assume("the source is text, and is taken to spell a number");
    }
    if !target.column.is_string() {
        builder.fit();
        return Some(());
    }
    if !builder.held.is_text() {
        builder.cast(TypeName::String, TypeClass::Text);
        if builder.context.same_subject && source.column.is_integer() {
            builder.assume("it is written in decimal digits");
        }
    }
    recase(builder, source, &own, &others);
    if differs && is_label(prefix) && own_prefix.is_empty() && like(&others, prefix, &own) {
        builder.apply(&format!("{} || $1", quoted(prefix)), TypeClass::Text);
        builder.assume(format!(
            "the prefix {} is added, as the target's samples have it",
            quoted(prefix)
        ));
    }
    let has_template = |field: &&ColumnProfile| field.column.doc.contains(['<', '{']);
    if source.column.doc != target.column.doc && [source, target].iter().any(has_template) {
        builder.assume("a description gives a template, which the other side may not follow");
    }
    Some(())
}

pub(super) fn is_hexadecimal(field: &ColumnProfile) -> bool {
    let pattern = field.column.ty.limits.pattern.as_deref().unwrap_or_default();
    field.wording.says(&[WordSource::Name, WordSource::Doc], &WORDS.hexadecimal)
        || pattern.to_lowercase().contains("a-f")
        || field.samples.content == Some("hexadecimal codes") && field.samples.numbers.is_empty()
}

/// With as many digits as the target shows, or else as the source's type holds.
pub(super) fn hexadecimal(
    builder: &mut CandidateBuilder<'_>,
    source: &ColumnProfile,
) -> Option<()> {
    static WIDTH: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"\{([0-9]+)\}|([0-9]+)[- ](?:[a-z-]+ )?(?:hex|char|digit)")
            .expect("a constant pattern")
    });
    let (target, limits) = (builder.target, &builder.target.column.ty.limits);
    let said = format!("{} {}", limits.pattern.as_deref().unwrap_or_default(), target.column.doc);
    let stated =
        WIDTH.captures(&said).and_then(|it| it.get(1).or(it.get(2))?.as_str().parse().ok());
    let sampled = texts(target).first().map(|text| text.len() as u64);
    let held = if TypeClass::of(&source.column.ty) == TypeClass::INT { 8 } else { 16 };
    let width = stated.or(limits.max_length).or(sampled).unwrap_or(held);
    builder.apply(&format!("integer_hex($1, {width})"), TypeClass::Text);
    if LetterCase::stated(target).or(LetterCase::of(&texts(target))) == Some(LetterCase::Upper) {
        builder.call("upper", TypeClass::Text);
    }
    builder.assume(format!("it is written as {width} hexadecimal digits"));
    Some(())
}

fn bytes(builder: &mut CandidateBuilder<'_>, source: &ColumnProfile) -> Option<()> {
    let target = builder.target;
    let (text, function, held) = match (source.kind(), target.kind()) {
        (Kind::Bytes, Kind::Bytes) => return Some(()),
        (Kind::Bytes, Kind::String) => (target, "to", TypeClass::Text),
        (Kind::String, Kind::Bytes) => (source, "from", TypeClass::Bytes),
        _ => return None,
    };
    let is_base64 =
        format!("{}{}", text.column.name(), text.column.doc).to_lowercase().contains("base64");
    // In JSON, bytes are base64 text already.
    let is_json = [source, target].iter().all(|it| it.column.ty.encoding == Encoding::Json);
    let is_retyped = source.path() == target.path() && builder.context.same_subject;
    if is_retyped && !(is_hexadecimal(text) || is_base64 || is_json) {
        builder.fit();
        builder.assume("the bytes are taken to be the text in UTF-8");
        return Some(());
    }
    let is_an_id = text.is_named(&WORDS.identifier) && !is_base64 && !is_json;
    let encoding = if is_hexadecimal(text) || is_an_id { "hex" } else { "base64" };
    builder.call(&format!("{function}_{encoding}"), held);
    if !(is_hexadecimal(text) || is_base64 || is_json) {
        builder.assume(format!("the text is taken to be {encoding}"));
    }
    Some(())
}

fn texts(field: &ColumnProfile) -> Vec<String> {
    field.column.values.iter().take(32).map(plain_text).filter(|text| !text.is_empty()).collect()
}

/// What all begin with, up to a mark or a digit: `cus_`, `#`, `/lights/`, `INV`.
fn shared_prefix(texts: &[String]) -> &str {
    let Some(first) = texts.first().filter(|first| texts.iter().any(|text| text != *first)) else {
        return "";
    };
    let ends = first.char_indices().zip(first.chars().skip(1)).filter_map(|((at, last), next)| {
        (!last.is_alphanumeric() || last.is_alphabetic() && next.is_ascii_digit())
            .then_some(at + last.len_utf8())
    });
    ends.map(|end| &first[..end])
        .take_while(|prefix| texts.iter().all(|text| text.starts_with(prefix)))
        .last()
        .unwrap_or("")
}

/// Whether the texts without their prefix look like the others.
fn like(texts: &[String], prefix: &str, others: &[String]) -> bool {
    let samples = |texts: &[String], skip: usize| {
        Samples::new(&Vec::from_iter(texts.iter().map(|text| text[skip..].into())))
    };
    let (rest, others) = (samples(texts, prefix.len()), samples(others, 0));
    let all_digits = !rest.numbers.is_empty() && !others.numbers.is_empty();
    all_digits || rest.text_likeness(&others) > samples(texts, 0).text_likeness(&others).max(0.7)
}

fn recase(
    builder: &mut CandidateBuilder<'_>,
    source: &ColumnProfile,
    own: &[String],
    others: &[String],
) {
    let sampled = |texts: &[String]| LetterCase::of(texts).filter(|_| texts.len() >= FEWEST);
    let (from, stated) =
        (sampled(own).or_else(|| LetterCase::stated(source)), LetterCase::stated(builder.target));
    // Samples in small letters are what most text looks like, unless the other side shouts.
    let to = stated.or(sampled(others).filter(|&to| {
        from.is_some_and(|from| {
            from == LetterCase::Upper || to == LetterCase::Upper && from == LetterCase::Lower
        })
    }));
    if let Some(to) = to.filter(|&to| {
        Some(to) != from
            && source.column.is_string()
            && (from.is_some() || source.samples.numbers.is_empty())
    }) {
        builder.call(to.function(), TypeClass::Text);
        match stated {
            Some(_) => builder.note("the target states its case"),
            None => builder.assume("the case is changed to that of the target's samples"),
        }
    }
}

impl LetterCase {
    /// The case that all of the texts are in, if they have letters.
    pub fn of(texts: &[String]) -> Option<Self> {
        let lettered = texts.iter().filter(|text| text.contains(char::is_alphabetic)).count() * 2
            > texts.len();
        [Self::Upper, Self::Lower, Self::Title]
            .into_iter()
            .find(|case| lettered && texts.iter().all(|text| case.apply(text) == *text))
    }

    fn stated(field: &ColumnProfile) -> Option<Self> {
        let doc = field.column.doc.to_lowercase().replace(['-', ' '], "");
        let pattern = field.column.ty.limits.pattern.as_deref().unwrap_or_default();
        let has = |ranges: [&str; 2]| ranges.iter().any(|range| pattern.contains(range));
        let (upper, lower) = (has(["A-Z", "A-F"]), has(["a-z", "a-f"]));
        match (doc.contains("uppercase") || doc.contains("incapitals"), doc.contains("lowercase")) {
            (true, false) => Some(Self::Upper),
            (false, true) => Some(Self::Lower),
            _ if upper != lower && !pattern.contains(r"\w") => {
                Some(if upper { Self::Upper } else { Self::Lower })
            }
            _ => None,
        }
    }

    pub fn apply(self, text: &str) -> String {
        let title = |word: &str| {
            word.chars()
                .take(1)
                .flat_map(char::to_uppercase)
                .chain(word.chars().skip(1).flat_map(char::to_lowercase))
                .collect::<String>()
        };
        match self {
            Self::Upper => text.to_uppercase(),
            Self::Lower => text.to_lowercase(),
            Self::Title => {
                text.split_inclusive(|c: char| !c.is_alphanumeric()).map(title).collect()
            }
        }
    }

    pub fn function(self) -> &'static str {
        match self {
            Self::Upper => "upper",
            Self::Lower => "lower",
            Self::Title => "initcap",
        }
    }
}
