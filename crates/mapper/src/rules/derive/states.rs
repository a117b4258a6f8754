//! Flags that follow from a status or from a field's presence, and a status that follows from flags.

use compound_schema::model::Kind;
use compound_stl::checked::TypeClass;
use compound_stl::syntax::Literal;

use crate::lexicon::{WordSource, WordTrait};
use crate::profile::{CodeValue, ColumnProfile, ValueFamily};
use crate::rules::context::best;
use crate::rules::{CandidateBuilder, flag};

const NAME: &[WordSource] = &[WordSource::Name];

/// `is_cancelled`, where a status may be `CANCELLED`.
pub(super) fn has_symbol<'t>(builder: &mut CandidateBuilder<'t>) -> Option<()> {
    let (context, target) = (builder.context, builder.target);
    (target.family == ValueFamily::Flag && !target.column.is_list).then_some(())?;
    let has_symbols = |field: &&ColumnProfile| {
        field.family == ValueFamily::Category
            || field.family == ValueFamily::Flag && !flag::is_bare(field)
    };
    let scored = context.singles(target).filter(has_symbols).take(32).filter_map(|field| {
        let leanings = flag::leanings(
            target,
            field,
            field.codes.as_ref().filter(|codes| codes.values.len() < 64)?,
        );
        Some((field, leanings.into_iter().map(f32::abs).fold(0.0, f32::max)))
    });
    let source = best(scored, 0.75)?;
    builder.take(source.path().clone(), source);
    builder.doubt(format!("it is read from the symbols of {}", source.path()));
    flag::convert(builder, source)
}

/// `has_discount` or `is_deleted`, where `discount` or `deleted_at` may be null.
pub(super) fn has_value(builder: &mut CandidateBuilder<'_>) -> Option<()> {
    let (context, target) = (builder.context, builder.target);
    (*target.kind() == Kind::Boolean && !target.column.is_list).then_some(())?;
    let asks = target.column.name().to_lowercase().starts_with("has")
        || target.is_named(&["present", "valid", "known"]);
    let beside = context
        .pairs
        .iter()
        .filter(|(_, other)| asks && other.path().parent() == target.path().parent())
        .copied();
    let own = context
        .singles(target)
        .filter(|field| asks || field.temporal.is_some())
        .map(|field| (field, field));
    let scored = own
        .chain(beside)
        .filter(|(source, _)| source.column.may_lack && source.family != ValueFamily::Flag)
        .take(64)
        .map(|(source, named)| {
            let words = target.wording.align(&named.wording, false);
            (
                source,
                words.left.share(NAME, WordSource::PATH).max(if asks {
                    words.right.share(NAME, NAME) * 0.9
                } else {
                    0.0
                }),
            )
        });
    let explains = |field: &ColumnProfile| {
        let tells_of_null = field.column.optional
            && field.wording.says(&[WordSource::Doc], &["null", "absent", "unset", "omitted"]);
        tells_of_null
            && target.wording.align(&field.wording, false).left.share(NAME, &[WordSource::Doc])
                > 0.8
    };
    let source =
        best(scored, 0.8).or_else(|| context.singles(target).find(|field| explains(field)))?;
    let denies = source.wording.has(WordTrait::Negation, &[WordSource::Doc])
        || source.wording.says(&[WordSource::Doc], &["until", "unless"]);
    let with_a_value = denies || !explains(source);
    builder.compute(
        &[source.path()],
        if with_a_value { "$1 IS NOT NULL" } else { "$1 IS NULL" },
        TypeClass::Boolean,
    );
    builder.doubt(format!("it is {with_a_value} where {} has a value", source.path()));
    if asks && context.is_paired(source, target) {
        builder.confidence = 1.0;
    }
    Some(())
}

/// A status whose symbols are the names of source flags.
pub(super) fn from_flags(builder: &mut CandidateBuilder<'_>) -> Option<()> {
    let (context, target) = (builder.context, builder.target);
    let codes = target.codes.as_ref().filter(|codes| {
        target.family == ValueFamily::Category && codes.values.len() < 16 && !target.column.is_list
    })?;
    let mut cases: Vec<(&ColumnProfile, &CodeValue)> = Vec::new();
    for field in context.singles(target).filter(|field| *field.kind() == Kind::Boolean).take(32) {
        let code = best(codes.values.iter().zip(flag::leanings(field, target, codes)), 0.52);
        cases.extend(
            code.filter(|code| cases.iter().all(|(_, known)| known.value != code.value))
                .map(|code| (field, code)),
        );
    }
    let rest =
        codes.values.iter().filter(|code| cases.iter().all(|(_, known)| known.value != code.value));
    let otherwise = best(rest.map(|code| (code, f32::from(!code.is_unknown()))), -1.0)
        .filter(|_| cases.len() > 1)?;
    // A later state, such as cancelled, overrides an earlier one, such as paid.
    cases.sort_by_key(|(_, code)| {
        std::cmp::Reverse(codes.values.iter().position(|other| other.value == code.value))
    });
    let whens = cases
        .iter()
        .zip(1..)
        .map(|((_, code), at)| format!("WHEN ${at} THEN {} ", Literal::from(&code.value)));
    let body =
        format!("CASE {}ELSE {} END", String::from_iter(whens), Literal::from(&otherwise.value));
    builder.compute(
        &Vec::from_iter(cases.iter().map(|(field, _)| field.path())),
        &body,
        if otherwise.value.is_string() { TypeClass::Text } else { TypeClass::LONG },
    );
    builder.fit();
    builder.doubt("it is chosen by the flags that its symbols name");
    builder.confidence =
        if context.partner_of(target).is_some_and(|source| source.family != ValueFamily::Flag) {
            0.3
        } else {
            0.95
        };
    Some(())
}

/// `has_wifi`, where a list of features may hold `wifi`.
pub(super) fn is_listed(builder: &mut CandidateBuilder<'_>) -> Option<()> {
    let (context, target) = (builder.context, builder.target);
    (*target.kind() == Kind::Boolean && !target.column.is_list).then_some(())?;
    let lists = context
        .source
        .fields
        .iter()
        .filter(|field| field.column.is_list && context.open_loops(field.path(), target) == 0);
    let codes = lists.take(16).flat_map(|list| {
        list.codes.iter().flat_map(|codes| &codes.values).take(64).map(move |code| (list, code))
    });
    let scored = codes.map(|(list, code)| {
        let words = code.wording.align(&target.wording, false);
        ((list, code), 0.7 * words.left.share(NAME, NAME) + 0.3 * words.right.share(NAME, NAME))
    });
    let (list, code) = best(scored, 0.75)?;
    builder.compute(
        &[list.path()],
        &format!("array_contains($1, {})", Literal::from(&code.value)),
        TypeClass::Boolean,
    );
    builder.doubt(format!("it is true where {} holds {}", list.path(), code.value));
    Some(())
}
