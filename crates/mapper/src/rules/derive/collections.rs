//! One value from an array, a map or a union, and an array from several values.

use compound_gate::units::split;
use compound_schema::PathSegment;
use compound_schema::model::Kind;
use compound_stl::checked::TypeClass;

use crate::lexicon::{FieldWords, WORDS, WordSource};
use crate::profile::{ColumnProfile, ValueFamily};
use crate::rules::candidate_builder::{listed, quoted};
use crate::rules::context::best;
use crate::rules::{CandidateBuilder, RuleContext, convert, notation};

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

/// A list from the fields that are its elements.
pub(super) fn tuple(builder: &mut CandidateBuilder<'_>) -> Option<()> {
    let (context, target) = (builder.context, builder.target);
    target.column.is_list.then_some(())?;
    let find = |name: &&str| {
        context.nearest(target, target, |field| {
            field.family == ValueFamily::Number && context.means(field, NAME, &[name])
        })
    };
    let named =
        tuple_names(context, target, |names| names[..2].iter().all(|name| find(name).is_some()))
            .map(|names| {
                let described = |name: &&str| {
                    context.means(target, &[WordSource::Name, WordSource::Doc], &[name])
                };
                Vec::from_iter(
                    names
                        .iter()
                        .enumerate()
                        .filter(|(at, name)| *at < 2 || described(name))
                        .filter_map(|(_, name)| find(name)),
                )
            });
    let numbered = || {
        let is_line = |field: &ColumnProfile, at: usize| {
            let related =
                field.wording.align(&target.wording, false).left.share(NAME, WordSource::ALL)
                    > 0.25;
            field.kind() == target.kind()
                && split(field.column.name()).last() == Some(&at.to_string().as_str())
                && related
        };
        (1..10)
            .map_while(|at| {
                context.nearest(target, target, |field| {
                    field.column.name().ends_with(char::is_numeric) && is_line(field, at)
                })
            })
            .collect()
    };
    let parts: Vec<&ColumnProfile> =
        Some(named.unwrap_or_else(numbered)).filter(|parts| parts.len() > 1)?;
    let item = |(part, at): (&&ColumnProfile, usize)| match target.column.is_number() {
        true => notation::expression(part, &format!("${at}")),
        false => format!("${at}"),
    };
    let list = format!("[{}]", listed(parts.iter().zip(1..).map(item)));
    let paths: Vec<_> = parts.iter().map(|part| part.path()).collect();
    builder.compute(
        &paths,
        &if parts.iter().any(|part| part.column.may_lack) {
            format!("compact({list})")
        } else {
            list
        },
        TypeClass::Any,
    );
    builder.assume(format!("its elements are {}", listed(&paths)));
    Some(())
}

/// The value under one key of a map: a key of its samples, or the name of a field that succeeds it.
pub(super) fn entry(builder: &mut CandidateBuilder<'_>) -> Option<()> {
    let (context, target) = (builder.context, builder.target);
    let name = target.column.name();
    let maps = context.singles(target).filter(|field| matches!(field.kind(), Kind::Map(_))).take(8);
    let keys = maps.flat_map(|map| {
        let entries = map.column.values.iter().filter_map(|value| value.as_object());
        let sampled = entries.flat_map(|entries| entries.keys().map(String::as_str));
        let is_declared = target.path().names().rev().nth(1) == Some(map.column.name())
            || map
                .column
                .doc
                .split(|it: char| !it.is_alphanumeric() && it != '_')
                .any(|word| word == name);
        sampled.take(64).chain(is_declared.then_some(name)).map(move |key| (map, key))
    });
    let (map, key) = builder.pick(keys.map(|(map, key)| {
        ((map, key), FieldWords::of(key, context.reader).align(&target.wording, false).likeness())
    }))?;
    let Kind::Map(value) = map.kind() else { return None };
    let entries = if map.column.is_struct { "from_struct($1)" } else { "$1" };
    builder.compute(&[map.path()], &format!("{entries}[{}]", quoted(key)), TypeClass::of(value));
    builder.fit();
    builder.assume(format!("it is the value under {} in {}", quoted(key), map.path()));
    Some(())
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
