//! From one source field to one target field: how many values each has, and what stands for none.

use std::sync::LazyLock;

use compound_schema::PathSegment;
use compound_schema::model::{Encoding, IntegerType, Kind, Limits, Type};
use compound_stl::checked::TypeClass;
use compound_stl::syntax::TypeName;
use regex::Regex;
use serde_json::Value as Json;

use super::candidate_builder::quoted;
use super::{CandidateBuilder, RuleContext, convert, parts};
use crate::lexicon::WORDS;
use crate::profile::{ColumnProfile, ValueFamily};

/// `None` where the source's values cannot become the target's.
pub(crate) fn from_field<'t>(
    context: &'t RuleContext<'t>,
    source: &'t ColumnProfile,
    field: &'t ColumnProfile,
) -> Option<CandidateBuilder<'t>> {
    let mut builder = CandidateBuilder::new(context, field);
    let target = builder.target;
    let each = if source.column.is_list {
        source.path().join(PathSegment::Element)
    } else {
        source.path().clone()
    };
    match (context.open_loops(&each, target), target.column.is_list) {
        (0, false) if parts::copy(&mut builder, source).is_some() => return Some(builder),
        (0, false) => {
            match &source.column.parts {
                Some(held) => parts::read(&mut builder, held),
                None if source.column.is_struct => {
                    builder.compute(&[&each], "from_struct($1)", TypeClass::of(&source.column.ty));
                }
                None => builder.take(each, source),
            }
            // In proto3, text that was never set is empty.
            let is_parsed = source.column.is_string() && !target.column.is_string();
            let markers = null_markers(source)
                .or_else(|| (source.column.implicit && is_parsed).then(|| vec!["".into()]))
                .filter(|_| target.column.optional && null_markers(target).is_none());
            if let Some(markers) = markers.filter(|_| !context.is_unchanged(source, target)) {
                builder.nulls(&markers);
                builder.assume(format!(
                    "{} in the source is taken to mean that there is no value",
                    markers[0]
                ));
            }
            convert(&mut builder, source)?;
        }
        _ if source.column.parts.is_some() => return None,
        (0, true) => one_to_list(&mut builder, source)?,
        (1, false) => list_to_one(&mut builder, source)?,
        (1, true) => {
            builder.for_each(PathSegment::Element);
            builder.take(each, source);
            convert(&mut builder, source)?;
            if builder.keeps_values && source.column.is_list {
                builder.take_whole(source);
            }
        }
        _ => return None,
    }
    let [from, to] = [source, target].map(|it| &it.column.ty);
    if builder.keeps_values && is_tighter(&from.limits, &to.limits, context.same_subject) {
        builder.lose("a value that is outside the target's limits is refused");
    } else if builder.keeps_values && is_narrower(from, to, context.same_subject) {
        builder.lose(format!("{} does not hold every value of {}", to.kind, from.kind));
    }
    let maps = |it: &ColumnProfile| {
        it.path().steps().iter().filter(|it| **it == PathSegment::Entry).count()
    };
    if maps(source) > maps(target) {
        builder.lose(format!("the keys on the way to {} are dropped", source.path()));
    }
    fill_nulls(&mut builder, source);
    parts::write(&mut builder);
    Some(builder)
}

/// Another maker's schema that states no limit says nothing by that, and an earlier version does.
fn is_tighter(from: &Limits, to: &Limits, same_subject: bool) -> bool {
    let ceilings = |it: &Limits| {
        let [shortest, longest] = [it.min_length, it.max_length].map(|it| it.map(|it| it as f64));
        [it.maximum, it.minimum.map(|low| -low), longest, shortest.map(|low| -low)]
    };
    let is_lower = |(own, other): (Option<f64>, Option<f64>)| {
        other.is_some_and(|other| own.map_or(same_subject, |own| own > other))
    };
    ceilings(from).into_iter().zip(ceilings(to)).any(is_lower)
        || to.pattern.is_some()
            && from.pattern != to.pattern
            && (same_subject || from.pattern.is_some())
}

/// Of two types of numbers that need no cast. Those of JSON Schema have no width.
fn is_narrower(from: &Type, to: &Type, same_subject: bool) -> bool {
    let most = match to.kind {
        _ if to.encoding == Encoding::Json => return false,
        Kind::Float => 1 << f32::MANTISSA_DIGITS,
        Kind::Double => 1 << f64::MANTISSA_DIGITS,
        Kind::Integer(other) => *other.range().end(),
        _ => return false,
    };
    match (&from.kind, &to.kind) {
        // As with a limit that is not stated. Such a value is refused, where a double would round it.
        (Kind::Integer(IntegerType::Unbounded), Kind::Integer(_)) => same_subject,
        (Kind::Integer(own), Kind::Integer(other))
            if own.range().start() < other.range().start() =>
        {
            true
        }
        (Kind::Integer(own), _) => *own.range().end() > most,
        (&Kind::Decimal { precision, .. }, _) => precision > most.ilog10(),
        _ => false,
    }
}

fn one_to_list<'t>(builder: &mut CandidateBuilder<'t>, source: &'t ColumnProfile) -> Option<()> {
    let has_spaces =
        |field: &ColumnProfile| Some(field.column.texts()?.iter().any(|it| it.contains(' ')));
    let by_spaces = has_spaces(source) == Some(true) && has_spaces(builder.target) == Some(false);
    let separator = separator(source).or(by_spaces.then_some(" "));
    if let Some(separator) = separator.filter(|_| builder.target.column.is_string()) {
        builder.take(source.path().clone(), source);
        builder.apply(&format!("split($1, {})", quoted(separator)), TypeClass::Any);
        builder.assume(format!("the text is split at each {}", quoted(separator)));
        return Some(());
    }
    builder.for_each(PathSegment::Element);
    builder.take(source.path().clone(), source);
    builder.keeps_values = false;
    builder.assume("the one value becomes a list of one");
    convert(builder, source)
}

fn list_to_one<'t>(builder: &mut CandidateBuilder<'t>, source: &'t ColumnProfile) -> Option<()> {
    let target = builder.target;
    let plural = target.column.name().ends_with('s')
        && !target.column.name().ends_with("ss")
        && target.family == ValueFamily::Text;
    if let Some(separator) = separator(target).or(plural.then_some(",")) {
        builder.compute(
            &[source.path()],
            &format!("join($1, {})", quoted(separator)),
            TypeClass::Text,
        );
        builder.assume(format!("the values are joined with {}", quoted(separator)));
        return Some(());
    }
    let last = target.is_named(&WORDS.last) && !source.is_named(&WORDS.last);
    let (index, which) = if last { (-1, "last") } else { (1, "first") };
    builder.compute(&[source.path()], &format!("$1[{index}]"), TypeClass::of(&source.column.ty));
    builder.assume(format!("only the {which} of the source's values is kept"));
    convert(builder, source)
}

/// What stands between the items of a list that is written as text.
fn separator(field: &ColumnProfile) -> Option<&'static str> {
    let (doc, texts) = (field.column.doc.to_lowercase(), field.column.texts().unwrap_or_default());
    let is_list = WORDS.list.iter().any(|word| doc.contains(word));
    let sampled = WORDS.separators.iter().find(|(mark, _)| {
        mark != " " && texts.iter().filter(|text| text.contains(mark)).count() * 4 > texts.len()
    });
    let described = || {
        WORDS.separators.iter().find(|(mark, name)| {
            is_list && (doc.contains(name) || doc.contains(&format!("'{mark}'")))
        })
    };
    sampled.or_else(described).map(|(mark, _)| mark.as_str()).filter(|_| field.column.is_string())
}

/// The value that a description gives for "none": "-1 if unknown", "empty when there is none".
fn null_markers(field: &ColumnProfile) -> Option<Vec<Json>> {
    static MARKER: LazyLock<Regex> = LazyLock::new(|| {
        let marker =
            r#"(?:^|[ (])['"]?(-?[0-9]+(?:\.[0-9]+)?|[Ee]mpty|[Bb]lank|N/A|NA|-)['"]?(?: string)?"#;
        let link = "(?:if|when|means|for|=|indicates|marks|until|while)";
        let none = "(?:un[a-z]+(?:own|ed|able|et)|missing|not |no |none|never|absent|there )";
        Regex::new(&format!("{marker} {link} (?:it is |the [a-z]+ is )?{none}"))
            .expect("a constant pattern")
    });
    let column = &field.column;
    let described = MARKER
        .captures(&column.doc)
        .filter(|_| field.family != ValueFamily::Flag && field.family != ValueFamily::Category);
    let marker = match (described?.get(1)?.as_str(), column.is_string()) {
        ("empty" | "Empty" | "blank" | "Blank", true) => Json::from(""),
        (text, true) => Json::from(text),
        (number, false) => number.parse().ok().filter(|_| column.is_number())?,
    };
    Some(vec![marker])
}

/// Where the source has no value, the target's default stands in, or else what it writes for none.
fn fill_nulls(builder: &mut CandidateBuilder<'_>, source: &ColumnProfile) {
    let (from, to) = (&source.column, &builder.target.column);
    if !from.may_lack || to.parts.is_some() || to.optional && from.default == to.default {
        return;
    }
    if let Some(default) = &to.default {
        builder.default(default);
        if builder.context.same_subject && from.optional && from.default != to.default {
            builder.lose(format!("no value becomes {default}"));
        }
    } else if let Some(markers) =
        null_markers(builder.target).filter(|_| !to.optional && !to.is_list)
    {
        builder.default(&markers[0]);
        builder.keeps_values = false;
    } else if from.optional && to.may_lack && !(to.optional || to.implicit || to.is_list) {
        builder.lose("its record needs it, so one that has only other values is refused");
    }
}

/// Maps, nested arrays and records that are carried whole.
pub(super) fn structure<'t>(
    builder: &mut CandidateBuilder<'t>,
    source: &'t ColumnProfile,
) -> Option<()> {
    let target = builder.target;
    let (mut from, mut to): (&Type, &Type) = (&source.column.ty, &target.column.ty);
    if source.family == ValueFamily::Structure && to.kind == Kind::String {
        builder.call("to_json", TypeClass::Text);
        builder.assume("the value is written as JSON text");
        return Some(());
    }
    while let (Kind::Array(own), Kind::Array(other)) | (Kind::Map(own), Kind::Map(other)) =
        (&from.kind, &to.kind)
    {
        (from, to) = (own, other);
    }
    let (held, wanted) = (TypeClass::of(from), TypeClass::of(to));
    match source.innermost.as_deref().zip(target.innermost.as_deref()) {
        Some((each, inner)) if held.is_scalar() || held == TypeClass::Any => {
            let outer = std::mem::replace(&mut builder.to, inner.path().clone());
            (builder.target, builder.places, builder.held) = (inner, held.scale(), held);
            convert(builder, each)?;
            (builder.target, builder.to) = (target, outer);
            Some(())
        }
        _ => {
            (held.join(&wanted) == Some(wanted) || matches!(to.kind, Kind::Union(_))).then_some(())
        }
    }
}

/// Unions of scalars, and values of any type.
pub(super) fn mixed(builder: &mut CandidateBuilder<'_>, source: &ColumnProfile) -> Option<()> {
    let target = builder.target;
    match (source.kind(), target.kind()) {
        (Kind::Null, _) => {}
        (_, Kind::Null) => return None,
        (Kind::Union(_), Kind::Union(_)) => {}
        (_, Kind::Union(branches)) => {
            let takes =
                |ty: &Type| builder.held.join(&TypeClass::of(ty)) == Some(TypeClass::of(ty));
            if !branches.iter().any(|branch| takes(&branch.ty)) {
                let kind = &branches.first()?.ty.kind;
                builder.cast(TypeName::of(kind), TypeClass::Any);
                builder.assume(format!(
                    "no branch of the target is {}, so it is cast to {kind}",
                    source.kind()
                ));
            }
        }
        _ => {
            builder.fit();
            builder.assume(format!(
                "the source is {}, and is cast to {}",
                source.kind(),
                target.kind()
            ));
        }
    }
    Some(())
}
