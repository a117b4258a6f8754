//! Flags that follow from a status or from a field's presence.

use compound_schema::model::Kind;
use compound_stl::checked::TypeClass;
use compound_stl::syntax::Literal;

use crate::lexicon::{WORDS, WordSource};
use crate::profile::{ColumnProfile, ValueFamily};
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
    let source = builder.pick(scored)?;
    builder.take(source.path().clone(), source);
    builder.assume(format!("it is read from the symbols of {}", source.path()));
    flag::convert(builder, source)
}

/// `has_discount` or `is_deleted`, where `discount` or `deleted_at` may be null.
pub(super) fn has_value(builder: &mut CandidateBuilder<'_>) -> Option<()> {
    let (context, target) = (builder.context, builder.target);
    (*target.kind() == Kind::Boolean && !target.column.is_list).then_some(())?;
    let asks =
        target.column.name().to_lowercase().starts_with("has") || target.is_named(&WORDS.presence);
    let optional = context.singles(target).filter(|field| {
        field.column.may_lack
            && field.family != ValueFamily::Flag
            && (asks || field.temporal.is_some())
    });
    let source = builder.pick(optional.take(64).map(|field| {
        (field, target.wording.align(&field.wording, false).left.share(NAME, WordSource::PATH))
    }))?;
    builder.compute(&[source.path()], "$1 IS NOT NULL", TypeClass::Boolean);
    builder.assume(format!("it is true where {} has a value", source.path()));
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
        ((list, code), words.likeness())
    });
    let (list, code) = builder.pick(scored)?;
    builder.compute(
        &[list.path()],
        &format!("array_contains($1, {})", Literal::from(&code.value)),
        TypeClass::Boolean,
    );
    builder.assume(format!("it is true where {} holds {}", list.path(), code.value));
    Some(())
}
