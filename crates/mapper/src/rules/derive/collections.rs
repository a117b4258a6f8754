//! One value from an array or a union, or from whether a field has a value.

use compound_gate::units::split;
use compound_schema::PathSegment;
use compound_schema::model::Kind;
use compound_stl::checked::TypeClass;

use crate::lexicon::{FieldWords, WORDS, WordSource};
use crate::profile::{ColumnProfile, ValueFamily};
use crate::rules::context::best;
use crate::rules::{CandidateBuilder, RuleContext, convert};

const NAME: &[WordSource] = &[WordSource::Name];

/// The source fields that hold many values for each of `target`'s.
fn many<'t>(
    context: &'t RuleContext<'t>,
    target: &'t ColumnProfile,
) -> impl Iterator<Item = &'t ColumnProfile> {
    let depth = |field: &ColumnProfile| {
        let repeats = field.path().steps().iter().any(PathSegment::repeats);
        usize::from(field.column.is_list)
            + if repeats { context.open_loops(field.path(), target) } else { 0 }
    };
    context.source.fields.iter().filter(move |field| depth(field) == 1).take(256)
}

pub(super) fn count(builder: &mut CandidateBuilder<'_>) -> Option<()> {
    let (context, target) = (builder.context, builder.target);
    let counts =
        builder.is_for(&WORDS.count) || target.column.name().to_lowercase().starts_with("num");
    (counts && target.column.is_integer()).then_some(())?;
    let scored = many(context, target).filter_map(|field| {
        let array = if field.column.is_list {
            field.path().clone()
        } else {
            field.path().loops().next_back()?.parent()?
        };
        let name = FieldWords::of(array.names().next_back()?, context.reader);
        let words = name.align(&target.wording, false);
        let named = words.left.share(NAME, WordSource::ALL) + words.right.share(NAME, NAME);
        Some(((field, array), (1.0 + named) / 3.0))
    });
    let (field, array) = builder.pick(scored)?;
    let counted = if field.column.may_lack { &array } else { field.path() };
    builder.compute(&[counted], "count($1)", TypeClass::LONG);
    builder.fit();
    builder.assume(format!("it is the number of elements of {array}"));
    Some(())
}

pub(super) fn aggregate<'t>(builder: &mut CandidateBuilder<'t>) -> Option<()> {
    let (context, target) = (builder.context, builder.target);
    (target.family == ValueFamily::Number && !target.column.is_list).then_some(())?;
    let said = |zones: &[WordSource]| {
        WORDS.aggregates.iter().find(|(_, words)| target.wording.says(zones, words))
    };
    let (function, _) = said(NAME).or_else(|| said(&[WordSource::Doc]))?;
    let scored = many(context, target).filter(|field| field.column.is_number()).map(|field| {
        let words = field.wording.align(&target.wording, false);
        let named = words.left.share(WordSource::PATH, WordSource::ALL)
            + words.right.share(NAME, WordSource::ALL);
        let measures_alike = field.measure.is_some() && field.dimension() == target.dimension();
        (field, (named + f32::from(measures_alike)) / 2.0)
    });
    let source = builder.pick(scored)?;
    let held = if *function == "avg" {
        TypeClass::Double
    } else if source.column.is_integer() {
        TypeClass::LONG
    } else {
        TypeClass::of(&source.column.ty)
    };
    builder.compute(&[source.path()], &format!("{function}($1)"), held);
    builder.assume(format!("it is the {function} of {}", source.path()));
    convert(builder, source)
}

/// The element that the target's name picks: `line2`, or `y` of a pair.
pub(super) fn element<'t>(builder: &mut CandidateBuilder<'t>) -> Option<()> {
    let (context, target) = (builder.context, builder.target);
    (!target.column.is_list).then_some(())?;
    let lists = many(context, target).filter(|field| {
        field.column.is_list && field.column.is_number() == target.column.is_number()
    });
    let scored = lists.filter_map(|list| {
        let words = list.wording.align(&target.wording, false);
        let related = words
            .left
            .share(NAME, WordSource::ALL)
            .max(words.right.share(WordSource::PATH, WordSource::ALL));
        let (at, sure) = position(context, list, target)?;
        Some(((list, at), (related + f32::from(sure)) / 2.0))
    });
    let (list, at) = builder.pick(scored)?;
    builder.compute(&[list.path()], &format!("$1[{at}]"), TypeClass::of(&list.column.ty));
    builder.assume(format!("it is element {at} of {}", list.path()));
    // A unit in the description of a tuple may be that of another element.
    if list.column.is_number() && list.measure.is_some() && list.dimension() != target.dimension() {
        builder.fit();
        return Some(());
    }
    convert(builder, list)
}

/// Where `part` stands in `list`, from 1, and whether that is reason enough to look there.
fn position(
    context: &RuleContext<'_>,
    list: &ColumnProfile,
    part: &ColumnProfile,
) -> Option<(usize, bool)> {
    if let Some(number) =
        split(part.column.name()).last()?.parse().ok().filter(|number| (1..10).contains(number))
    {
        return Some((number, false));
    }
    let doc = list.column.doc.rsplit(':').next()?.replace(", then ", ",").replace(" then ", ",");
    let items: Vec<&str> = doc.split(',').collect();
    let scored = items.iter().zip(1..).map(|(item, at)| {
        (
            at,
            part.wording.align(&FieldWords::of(item, context.reader), false).left.share(NAME, NAME),
        )
    });
    if let Some(at) =
        best(scored, 0.65).filter(|_| list.column.is_number() && (2..=6).contains(&items.len()))
    {
        return Some((at, true));
    }
    let beside = || {
        context
            .target
            .fields
            .iter()
            .filter(|field| field.path().parent() == part.path().parent())
            .take(64)
    };
    let names = tuple_names(context, list, |names| {
        context.means(part, NAME, names)
            && names[..2]
                .iter()
                .all(|name| beside().any(|field| context.means(field, NAME, &[name])))
    })?;
    Some((names.iter().position(|name| context.means(part, NAME, &[name]))? + 1, true))
}

/// The names of the elements of a short list of numbers, in their order.
fn tuple_names(
    context: &RuleContext<'_>,
    list: &ColumnProfile,
    wanted: impl Fn(&[&str]) -> bool,
) -> Option<Vec<&'static str>> {
    let mut names =
        WORDS.tuples.iter().find(|names| list.column.is_number() && wanted(names))?.to_vec();
    let said = |name: &&str| {
        let name = context.reader.term(name)?;
        let mut terms = list.wording.spans_in(&[WordSource::Name, WordSource::Doc]);
        terms.find(|(term, _)| term.stands_for(&name)).map(|(_, span)| span.start)
    };
    if names[..2].iter().all(|name| said(name).is_some()) {
        names.sort_by_key(|name| said(name).unwrap_or(usize::MAX));
    } else if !list.column.is_tuple && !list.is_named(&WORDS.tuple) {
        return None;
    }
    Some(names)
}

/// A union of a number and text may have become two optional fields.
pub(super) fn branch(builder: &mut CandidateBuilder<'_>) -> Option<()> {
    let (context, target) = (builder.context, builder.target);
    (target.column.optional && !target.column.is_list && target.family != ValueFamily::Mixed)
        .then_some(())?;
    let unions = context.singles(target).filter(|field| matches!(field.kind(), Kind::Union(_)));
    let union = builder.pick(unions.take(64).map(|field| {
        (field, field.wording.align(&target.wording, false).left.share(NAME, WordSource::PATH))
    }))?;
    let Kind::Union(branches) = union.kind() else { return None };
    let fits = |kind: &Kind| std::mem::discriminant(kind) == std::mem::discriminant(target.kind());
    let branch = branches.iter().find(|branch| fits(&branch.ty.kind))?;
    builder.take(union.path().join(PathSegment::Branch(branch.name.clone())), union);
    builder.held = TypeClass::of(&branch.ty);
    builder.fit();
    builder.assume(format!("it has a value only where {} is {}", union.path(), branch.ty.kind));
    Some(())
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
