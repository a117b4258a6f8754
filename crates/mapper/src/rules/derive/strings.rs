//! Text that is joined from several fields, or split into them.

use std::sync::LazyLock;

use compound_stl::checked::TypeClass;
use regex::Regex;

use crate::lexicon::{FieldWords, WordRelation, WordSource, WordTrait};
use crate::profile::{ColumnProfile, ValueFamily};
use crate::rules::candidate_builder::{listed, quoted};
use crate::rules::context::best;
use crate::rules::{CandidateBuilder, RuleContext};
use crate::score::clash;

const NAME: &[WordSource] = &[WordSource::Name];

/// Named parts with one mark between them: `owner/name`, `<host>:<port>`.
struct Template {
    parts: Vec<String>,
    separator: String,
}

pub(super) fn full_name(builder: &mut CandidateBuilder<'_>) -> Option<()> {
    let (context, target) = (builder.context, builder.target);
    (!target.column.is_list && is_whole_name(context, target)).then_some(())?;
    let given = context.nearest(target, target, |field| is_part(context, field, "first name"))?;
    let family = context.nearest(given, target, |field| is_part(context, field, "last name"))?;
    let has_whole = |(source, other): &(&ColumnProfile, &ColumnProfile)| {
        other.path() == target.path() && is_whole_name(context, source)
    };
    let is_spare = |part| !context.is_used(part) || context.is_paired(part, target);
    let says_person = target.is_named(&["full", "display"]) || is_spare(given) || is_spare(family);
    (says_person && is_same_person(context, given, target)).then_some(())?;
    match is_family_first(target) {
        true => join(builder, &[family, given], ", "),
        false => join(builder, &[given, family], " "),
    }
    builder.doubt("it is joined from a given and a family name");
    builder.confidence = if context.pairs.iter().any(has_whole) { 0.5 } else { 0.95 };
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
    let is_given = is_part(context, target, "first name");
    (is_given || is_part(context, target, "last name")).then_some(())?;
    let has_parts = |field: &ColumnProfile| {
        is_part(context, field, "last name") && is_same_person(context, field, target)
    };
    (!context.singles(target).any(has_parts)).then_some(())?;
    let whole = context.nearest(target, target, |field| is_whole_name(context, field))?;
    let body = match (is_family_first(whole), is_given) {
        (true, true) => "trim(split_part($1, ',', 2))",
        (true, false) => "split_part($1, ',', 1)",
        (false, true) => "split_part($1, ' ', 1)",
        (false, false) => "substring($1, strpos($1, ' ') + 1)",
    };
    builder.compute(&[whole.path()], body, TypeClass::Text);
    builder.doubt("it is cut from a full name, which is not right for every name");
    if context.partner_of(target).is_none_or(|partner| partner.path() == whole.path()) {
        let is_shown =
            whole.samples.count > 0 || whole.is_named(&["full"]) || is_family_first(whole);
        builder.confidence = if is_shown || context.is_paired(whole, target) { 1.0 } else { 0.8 };
    }
    Some(())
}

/// Whether nothing but the part of the name sets the two apart, as shipping and billing would.
fn is_same_person(context: &RuleContext<'_>, part: &ColumnProfile, other: &ColumnProfile) -> bool {
    let terms = ["first name", "first"].map(|term| context.reader.term(term));
    let is_of_names = |group: u32| {
        terms
            .iter()
            .flatten()
            .any(|term| term.sides(WordRelation::Contrast).any(|(own, _)| own == group))
    };
    part.roles.iter().all(|role| is_of_names(role.0) || !clash(&[*role], &other.roles))
}

fn is_part(context: &RuleContext<'_>, field: &ColumnProfile, part: &str) -> bool {
    let (word, _) = part.split_once(' ').unwrap_or_default();
    let ends_in_it = field
        .wording
        .words_in(NAME)
        .next_back()
        .is_some_and(|last| [word, "given", "family"].contains(&last.lexeme.text.as_str()));
    let under_name = field.is_named(&[word, if word == "first" { "given" } else { "family" }])
        && (field.wording.says(WordSource::PATH, &["name"]) || ends_in_it);
    field.column.is_string() && (under_name || context.means(field, NAME, &[part]))
}

fn is_whole_name(context: &RuleContext<'_>, field: &ColumnProfile) -> bool {
    let doc = field.column.doc.to_lowercase();
    let named = field.is_named(&["name"])
        && !context.means(
            field,
            WordSource::PATH,
            &["company", "product", "file", "user name", "middle name"],
        );
    let described = doc.contains("full name")
        || ["first", "given"].iter().any(|word| doc.contains(word))
            && ["last", "family", "surname"].iter().any(|word| doc.contains(word));
    let spaced = |texts: Vec<&str>| {
        texts.iter().all(|text| text.contains(' ') && !text.contains(|c: char| c.is_ascii_digit()))
    };
    let is_listed_so = |text: &&str| {
        let is_a_name =
            |part: &str| part.starts_with(char::is_uppercase) && part.contains(char::is_lowercase);
        text.split_once(", ").is_some_and(|(family, given)| {
            is_a_name(family) && is_a_name(given) && !given.contains(',')
        })
    };
    let shown = field.column.texts().is_some_and(|texts| texts.iter().all(is_listed_so));
    field.column.is_string()
        && (named || described || shown && !field.is_named(&["city", "location", "address"]))
        && field.column.texts().is_none_or(spaced)
        && !is_part(context, field, "first name")
        && !is_part(context, field, "last name")
}

fn is_family_first(field: &ColumnProfile) -> bool {
    let doc = field.column.doc.to_lowercase();
    let first = |words: &[&str]| words.iter().filter_map(|word| doc.find(word)).min();
    let described = first(&["last", "family", "surname"])
        .zip(first(&["first", "given"]))
        .is_some_and(|(family, given)| family < given);
    field.column.texts().map_or(described, |texts| texts.iter().all(|text| text.contains(", ")))
}

/// The target's description gives a template whose parts are source fields.
pub(super) fn joined(builder: &mut CandidateBuilder<'_>) -> Option<()> {
    let (context, target) = (builder.context, builder.target);
    let template = Template::of(target)?;
    let is_scalar = |field: &ColumnProfile| {
        field.family != ValueFamily::Structure && Template::of(field).is_none()
    };
    let parts: Vec<&ColumnProfile> = template
        .parts
        .iter()
        .map(|part| context.named_by(part, target, is_scalar))
        .collect::<Option<_>>()?;
    let paths: Vec<_> = parts.iter().map(|part| part.path()).collect();
    paths.iter().enumerate().all(|(at, path)| !paths[..at].contains(path)).then_some(())?;
    join(builder, &parts, &template.separator);
    builder.confidence = if parts.iter().any(|part| context.is_paired(part, target)) {
        1.0
    } else {
        builder.confidence
    };
    builder.doubt(format!("it is joined as {}", template.parts.join(&template.separator)));
    Some(())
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
                let telling = !words.has(WordTrait::Generic, NAME) || !context.is_used(field);
                let words = words.align(&target.wording, false);
                (0.6 * words
                    .left
                    .share(NAME, NAME)
                    .max(0.9 * words.left.share(NAME, WordSource::ALL))
                    + 0.2 * words.right.share(NAME, NAME))
                    * f32::from(telling)
            });
            Vec::from_iter(
                scored.zip(1..).map(|(score, at)| ((field, template.separator.clone(), at), score)),
            )
        });
    let (source, separator, at): (&ColumnProfile, String, usize) = best(parts, 0.5)?;
    builder.compute(
        &[source.path()],
        &format!("split_part($1, {}, {at})", quoted(&separator)),
        TypeClass::Text,
    );
    builder.fit();
    builder.doubt(format!("it is part {at} of {}", source.path()));
    builder.confidence =
        if context.partner_of(target).is_none_or(|partner| partner.path() == source.path()) {
            1.0
        } else {
            builder.confidence
        };
    Some(())
}

impl Template {
    fn of(field: &ColumnProfile) -> Option<Self> {
        static PATTERNS: LazyLock<[Regex; 3]> = LazyLock::new(|| {
            const PART: &str = "(?:[<{][A-Za-z_ ]+[>}]|[A-Za-z][A-Za-z_]{2,})";
            [
                format!("{PART}(?:[/:|^@,]{PART})+|[<{{][A-Za-z_ ]+[>}}](?:[-_. ,]+[<{{][A-Za-z_ ]+[>}}])+"),
                PART.to_owned(),
                "(?i)^(.+?)(?:,| and) (.+?),? (?:joined|separated) (?:by|with) (?:an? )?(?:single )?(space|hyphen|dash|colon|slash|comma|underscore|dot)".to_owned(),
            ]
            .map(|pattern| Regex::new(&pattern).expect("a constant pattern"))
        });
        let doc = &field.column.doc;
        (field.family == ValueFamily::Text && field.column.is_string() && !doc.is_empty())
            .then_some(())?;
        let [whole, part, spelled] = &*PATTERNS;
        let template = match (spelled.captures(doc), whole.find(doc)) {
            (Some(found), _) => {
                const MARKS: [(&str, &str); 7] = [
                    ("space", " "),
                    ("hyphen", "-"),
                    ("dash", "-"),
                    ("colon", ":"),
                    ("slash", "/"),
                    ("comma", ","),
                    ("dot", "."),
                ];
                let separator =
                    MARKS.iter().find(|(name, _)| *name == &found[3]).map_or("_", |(_, mark)| mark);
                Self {
                    parts: vec![found[1].to_owned(), found[2].to_owned()],
                    separator: separator.to_owned(),
                }
            }
            (None, found) => {
                let text = found?.as_str();
                let parts: Vec<_> = part.find_iter(text).collect();
                let separator = text.get(parts.first()?.end()..parts.get(1)?.start())?.to_owned();
                Self {
                    parts: parts.iter().map(|part| part.as_str().to_owned()).collect(),
                    separator,
                }
            }
        };
        let has_parts =
            |text: &&str| text.matches(&template.separator).count() + 1 >= template.parts.len();
        field.column.texts().is_none_or(|texts| texts.iter().all(has_parts)).then_some(template)
    }
}
