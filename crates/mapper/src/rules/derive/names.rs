//! A person's name, joined from its parts or split into them.

use compound_stl::checked::TypeClass;

use crate::lexicon::{WORDS, WordSource};
use crate::profile::ColumnProfile;
use crate::rules::{CandidateBuilder, RuleContext};

const NAME: &[WordSource] = &[WordSource::Name];

pub(super) fn full_name(builder: &mut CandidateBuilder<'_>) -> Option<()> {
    let (context, target) = (builder.context, builder.target);
    (!target.column.is_list && is_whole_name(context, target)).then_some(())?;
    let given = context.nearest(target, target, |field| is_given(context, field))?;
    let family = context.nearest(given, target, |field| is_family(context, field))?;
    let (parts, separator) =
        if is_family_first(target) { ([family, given], ", ") } else { ([given, family], " ") };
    let mut body = format!("concat_ws('{separator}', $1, $2)");
    if parts.iter().all(|part| part.column.may_lack) {
        body = format!("nullif({body}, '')");
    }
    builder.compute(&parts.map(ColumnProfile::path), &body, TypeClass::Text);
    builder.assume("it is joined from a given and a family name");
    Some(())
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
