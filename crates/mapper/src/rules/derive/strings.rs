//! Text that is joined from several fields, or split into them.

use std::sync::LazyLock;

use compound_stl::checked::TypeClass;
use regex::Regex;

use crate::lexicon::{FieldWords, WORDS, WordSource};
use crate::profile::{ColumnProfile, ValueFamily};
use crate::rules::candidate_builder::{listed, quoted};
use crate::rules::{CandidateBuilder, RuleContext};

const NAME: &[WordSource] = &[WordSource::Name];

/// Named parts with one mark between them: `owner/name`, `<host>:<port>`.
struct Template {
    parts: Vec<String>,
    separator: String,
}

pub(super) fn full_name(builder: &mut CandidateBuilder<'_>) -> Option<()> {
    let (context, target) = (builder.context, builder.target);
    (!target.column.is_list && is_whole_name(context, target)).then_some(())?;
    let given = context.nearest(target, target, |field| is_given(context, field))?;
    let family = context.nearest(given, target, |field| is_family(context, field))?;
    match is_family_first(target) {
        true => join(builder, &[family, given], ", "),
        false => join(builder, &[given, family], " "),
    }
    builder.assume("it is joined from a given and a family name");
    Some(())
}

pub(super) fn join(builder: &mut CandidateBuilder<'_>, parts: &[&ColumnProfile], separator: &str) {
    let arguments = listed((1..=parts.len()).map(|at| format!("${at}")));
    let mut body = format!("concat_ws({}, {arguments})", quoted(separator));
    if parts.iter().all(|part| part.column.may_lack) {
        body = format!("nullif({body}, '')");
    }
    builder.compute(&Vec::from_iter(parts.iter().map(|part| part.path())), &body, TypeClass::Text);
}

pub(super) fn part_of_name(builder: &mut CandidateBuilder<'_>) -> Option<()> {
    let (context, target) = (builder.context, builder.target);
    let is_given = is_given(context, target);
    (is_given || is_family(context, target)).then_some(())?;
    let whole = context.nearest(target, target, |field| is_whole_name(context, field))?;
    let body = match (is_family_first(whole), is_given) {
        (true, true) => "trim(split_part($1, ',', 2))",
        (true, false) => "split_part($1, ',', 1)",
        (false, true) => "split_part($1, ' ', 1)",
        (false, false) => "substring($1, strpos($1, ' ') + 1)",
    };
    builder.compute(&[whole.path()], body, TypeClass::Text);
    builder.assume("it is cut from a full name, which is not right for every name");
    Some(())
}

fn is_given(context: &RuleContext<'_>, field: &ColumnProfile) -> bool {
    is_part(context, field, &WORDS.given_name, &WORDS.given)
}

fn is_family(context: &RuleContext<'_>, field: &ColumnProfile) -> bool {
    is_part(context, field, &WORDS.family_name, &WORDS.family)
}

/// By a phrase such as `surname`, or by a word under a name, as in `name.first`.
fn is_part(
    context: &RuleContext<'_>,
    field: &ColumnProfile,
    phrases: &[&str],
    words: &[&str],
) -> bool {
    let is_under_name = field.is_named(words) && field.wording.says(WordSource::PATH, &WORDS.name);
    field.column.is_string() && (is_under_name || context.means(field, NAME, phrases))
}

fn is_whole_name(context: &RuleContext<'_>, field: &ColumnProfile) -> bool {
    let is_spaced = |text: &&str| text.contains(' ') && !text.contains(char::is_numeric);
    field.column.is_string()
        && field.wording.says(&[WordSource::Name, WordSource::Doc], &WORDS.name)
        && !context.means(field, WordSource::PATH, &WORDS.not_a_person)
        && field.column.texts().is_none_or(|texts| texts.iter().all(is_spaced))
        && !is_given(context, field)
        && !is_family(context, field)
}

fn is_family_first(field: &ColumnProfile) -> bool {
    let doc = field.column.doc.to_lowercase();
    let first = |words: &[&str]| words.iter().filter_map(|word| doc.find(word)).min();
    let described =
        first(&WORDS.family).zip(first(&WORDS.given)).is_some_and(|(family, given)| family < given);
    field.column.texts().map_or(described, |texts| texts.iter().all(|text| text.contains(", ")))
}

/// A source's description gives a template, and the target is one of its parts.
pub(super) fn part_of_text(builder: &mut CandidateBuilder<'_>) -> Option<()> {
    let (context, target) = (builder.context, builder.target);
    (!target.column.is_list
        && matches!(target.family, ValueFamily::Text | ValueFamily::Number)
        && Template::of(target).is_none())
    .then_some(())?;
    let parts = context
        .singles(target)
        .filter_map(|field| Some((field, Template::of(field)?)))
        .take(16)
        .flat_map(|(field, template)| {
            let scored = template.parts.iter().map(|part| {
                let words = FieldWords::of(part, context.reader);
                let words = words.align(&target.wording, false);
                (words.left.share(NAME, WordSource::ALL) + words.right.share(NAME, NAME)) / 2.0
            });
            Vec::from_iter(
                scored.zip(1..).map(|(score, at)| ((field, template.separator.clone(), at), score)),
            )
        });
    let (source, separator, at): (&ColumnProfile, String, usize) = builder.pick(parts)?;
    builder.compute(
        &[source.path()],
        &format!("split_part($1, {}, {at})", quoted(&separator)),
        TypeClass::Text,
    );
    builder.fit();
    builder.assume(format!("it is part {at} of {}", source.path()));
    Some(())
}

impl Template {
    fn of(field: &ColumnProfile) -> Option<Self> {
        static PATTERNS: LazyLock<[Regex; 2]> = LazyLock::new(|| {
            const PART: &str = "(?:[<{][A-Za-z_ ]+[>}]|[A-Za-z][A-Za-z_]{2,})";
            let bracketed = "[<{][A-Za-z_ ]+[>}](?:[-_. ,]+[<{][A-Za-z_ ]+[>}])+";
            [format!("{PART}(?:[/:|^@,]{PART})+|{bracketed}"), PART.to_owned()]
                .map(|pattern| Regex::new(&pattern).expect("a constant pattern"))
        });
        (field.family == ValueFamily::Text && field.column.is_string()).then_some(())?;
        let [whole, part] = &*PATTERNS;
        let text = whole.find(&field.column.doc)?.as_str();
        let parts: Vec<_> = part.find_iter(text).collect();
        let separator = text.get(parts.first()?.end()..parts.get(1)?.start())?.to_owned();
        let has_parts = |text: &&str| text.matches(&separator).count() + 1 >= parts.len();
        field.column.texts().is_none_or(|texts| texts.iter().all(has_parts)).then_some(())?;
        Some(Self { parts: parts.iter().map(|part| part.as_str().to_owned()).collect(), separator })
    }
}
