//! One value from an array, a map or a union, and an array from several values.

use crate::mapper::lexicon::{Wording, Zone};
use crate::mapper::profile::{Family, Profile};
use crate::mapper::rules::recipe::{listed, quoted};
use crate::mapper::rules::scene::best;
use crate::mapper::rules::{Recipe, Scene, convert, notation};
use crate::schema::Step;
use crate::schema::model::Kind;
use crate::stl::checked::Class;
use crate::units::split;

const NAME: &[Zone] = &[Zone::Name];
/// The usual order of the parts of a position, a range or a size.
const TUPLES: [&[&str]; 7] = [
    &["year", "month", "day"],
    &["longitude", "latitude", "altitude"],
    &["x", "y", "z"],
    &["start", "end"],
    &["minimum", "maximum"],
    &["width", "height"],
    &["red", "green", "blue"],
];

/// The source fields that hold many values for each of `target`'s.
fn many<'t>(scene: &'t Scene<'t>, target: &'t Profile) -> impl Iterator<Item = &'t Profile> {
    let depth = |field: &Profile| {
        let repeats = field.path().steps().iter().any(Step::repeats);
        usize::from(field.column.is_list)
            + if repeats { scene.open_loops(field.path(), target) } else { 0 }
    };
    scene.source.fields.iter().filter(move |field| depth(field) == 1).take(256)
}

pub(super) fn count(recipe: &mut Recipe<'_>) -> Option<()> {
    let (scene, target) = (recipe.scene, recipe.target);
    let counts =
        recipe.is_for(&["count"]) || target.column.name().to_lowercase().starts_with("num");
    (counts && target.column.is_integer()).then_some(())?;
    let scored = many(scene, target).filter_map(|field| {
        let array = if field.column.is_list {
            field.path().clone()
        } else {
            field.path().loops().next_back()?.parent()?
        };
        let name = Wording::of(array.names().next_back()?, scene.reader);
        let words = name.align(&target.wording, false);
        let score = words.left.share(NAME, NAME).max(0.8 * words.left.share(NAME, Zone::ALL))
            * (0.7 + 0.6 * words.right.share(NAME, NAME));
        Some(((field, array), score))
    });
    let ((field, array), score) = best(scored.map(|(found, score)| ((found, score), score)), -1.0)?;
    // With no word in common it is only offered, which is enough to ask about an empty count.
    recipe.confidence *= if score > 0.4 { 1.0 } else { 0.1 };
    let counted = if field.column.may_lack { &array } else { field.path() };
    recipe.compute(&[counted], "count($1)", Class::LONG);
    recipe.fit();
    recipe.doubt(format!("it is the number of elements of {array}"));
    Some(())
}

pub(super) fn aggregate<'t>(recipe: &mut Recipe<'t>) -> Option<()> {
    const FUNCTIONS: [(&str, &[&str]); 4] = [
        ("max", &["maximum", "peak", "highest"]),
        ("min", &["minimum", "lowest"]),
        ("avg", &["average", "mean"]),
        ("sum", &["total", "sum", "subtotal", "all"]),
    ];
    let (scene, target) = (recipe.scene, recipe.target);
    (target.family == Family::Number && !target.column.is_list).then_some(())?;
    let said =
        |zones: &[Zone]| FUNCTIONS.iter().find(|(_, words)| target.wording.says(zones, words));
    let (function, _) = said(NAME).or_else(|| said(&[Zone::Doc]))?;
    let scored = many(scene, target).filter(|field| field.column.is_number()).map(|field| {
        let words = field.wording.align(&target.wording, false);
        let named =
            words.left.share(NAME, Zone::ALL).max(words.left.share(Zone::PATH, Zone::ALL) * 1.2);
        let measures_alike = field.measure.is_some() && field.dimension() == target.dimension();
        let score = named * (0.5 + words.right.share(NAME, Zone::ALL));
        (field, score.max(0.46 * f32::from(measures_alike)))
    });
    let source = best(scored, 0.45)?;
    let held = if *function == "avg" {
        Class::Double
    } else if source.column.is_integer() {
        Class::LONG
    } else {
        Class::of(&source.column.ty)
    };
    recipe.compute(&[source.path()], &format!("{function}($1)"), held);
    recipe.doubt(format!("it is the {function} of {}", source.path()));
    convert(recipe, source)
}

/// The element that the target's name picks: `line2`, or `y` of a pair.
pub(super) fn element<'t>(recipe: &mut Recipe<'t>) -> Option<()> {
    let (scene, target) = (recipe.scene, recipe.target);
    (!target.column.is_list).then_some(())?;
    let lists = many(scene, target).filter(|field| {
        field.column.is_list && field.column.is_number() == target.column.is_number()
    });
    let scored = lists.filter_map(|list| {
        let words = list.wording.align(&target.wording, false);
        let related =
            words.left.share(NAME, Zone::ALL).max(words.right.share(Zone::PATH, Zone::ALL));
        let (at, sure) = position(scene, list, target)?;
        Some(((list, at), related + if sure { 0.4 } else { 0.0 }))
    });
    let (list, at) = best(scored, 0.3)?;
    recipe.compute(&[list.path()], &format!("$1[{at}]"), Class::of(&list.column.ty));
    recipe.doubt(format!("it is element {at} of {}", list.path()));
    recipe.confidence = if scene.partner_of(target).is_some_and(|source| !source.column.is_list) {
        0.5
    } else {
        1.0
    };
    // A unit in the description of a tuple may be that of another element.
    if list.column.is_number() && list.measure.is_some() && list.dimension() != target.dimension() {
        recipe.fit();
        return Some(());
    }
    convert(recipe, list)
}

/// Where `part` stands in `list`, from 1, and whether that is reason enough to look there.
fn position(scene: &Scene<'_>, list: &Profile, part: &Profile) -> Option<(usize, bool)> {
    if let Some(number) =
        split(part.column.name()).last()?.parse().ok().filter(|number| (1..10).contains(number))
    {
        return Some((number, false));
    }
    let doc = list.column.doc.rsplit(':').next()?.replace(", then ", ",").replace(" then ", ",");
    let items: Vec<&str> = doc.split(',').collect();
    let scored = items.iter().zip(1..).map(|(item, at)| {
        (at, part.wording.align(&Wording::of(item, scene.reader), false).left.share(NAME, NAME))
    });
    if let Some(at) =
        best(scored, 0.65).filter(|_| list.column.is_number() && (2..=6).contains(&items.len()))
    {
        return Some((at, true));
    }
    let beside = || {
        scene
            .target
            .fields
            .iter()
            .filter(|field| field.path().parent() == part.path().parent())
            .take(64)
    };
    let names = tuple_names(scene, list, |names| {
        scene.means(part, NAME, names)
            && names[..2].iter().all(|name| beside().any(|field| scene.means(field, NAME, &[name])))
    })?;
    Some((names.iter().position(|name| scene.means(part, NAME, &[name]))? + 1, true))
}

/// The names of the elements of a short list of numbers, in their order.
fn tuple_names(
    scene: &Scene<'_>,
    list: &Profile,
    wanted: impl Fn(&[&str]) -> bool,
) -> Option<Vec<&'static str>> {
    let mut names =
        TUPLES.into_iter().find(|names| list.column.is_number() && wanted(names))?.to_vec();
    let said = |name: &&str| {
        let name = scene.reader.term(name)?;
        let mut terms = list.wording.spans_in(&[Zone::Name, Zone::Doc]);
        terms.find(|(term, _)| term.stands_for(&name)).map(|(_, span)| span.start)
    };
    if names[..2].iter().all(|name| said(name).is_some()) {
        names.sort_by_key(|name| said(name).unwrap_or(usize::MAX));
    } else if !list.column.is_tuple
        && !list.is_named(&["coordinate", "position", "location", "point", "range"])
    {
        return None;
    }
    Some(names)
}

/// A list from the fields that are its elements.
pub(super) fn tuple(recipe: &mut Recipe<'_>) -> Option<()> {
    let (scene, target) = (recipe.scene, recipe.target);
    target.column.is_list.then_some(())?;
    let find = |name: &&str| {
        scene.nearest(target, target, |field| {
            field.family == Family::Number && scene.means(field, NAME, &[name])
        })
    };
    let named =
        tuple_names(scene, target, |names| names[..2].iter().all(|name| find(name).is_some())).map(
            |names| {
                let described =
                    |name: &&str| scene.means(target, &[Zone::Name, Zone::Doc], &[name]);
                Vec::from_iter(
                    names
                        .iter()
                        .enumerate()
                        .filter(|(at, name)| *at < 2 || described(name))
                        .filter_map(|(_, name)| find(name)),
                )
            },
        );
    let numbered = || {
        let is_line = |field: &Profile, at: usize| {
            let related =
                field.wording.align(&target.wording, false).left.share(NAME, Zone::ALL) > 0.25;
            field.kind() == target.kind()
                && split(field.column.name()).last() == Some(&at.to_string().as_str())
                && related
        };
        (1..10)
            .map_while(|at| {
                scene.nearest(target, target, |field| {
                    field.column.name().ends_with(char::is_numeric) && is_line(field, at)
                })
            })
            .collect()
    };
    let parts: Vec<&Profile> =
        Some(named.unwrap_or_else(numbered)).filter(|parts| parts.len() > 1)?;
    let item = |(part, at): (&&Profile, usize)| match target.column.is_number() {
        true => notation::expression(part, &format!("${at}")),
        false => format!("${at}"),
    };
    let list = format!("[{}]", listed(parts.iter().zip(1..).map(item)));
    let paths: Vec<_> = parts.iter().map(|part| part.path()).collect();
    recipe.compute(
        &paths,
        &if parts.iter().any(|part| part.column.may_lack) {
            format!("compact({list})")
        } else {
            list
        },
        Class::Any,
    );
    recipe.doubt(format!("its elements are {}", listed(&paths)));
    recipe.confidence = if scene.partner_of(target).is_some_and(|source| source.column.is_list) {
        0.3
    } else {
        1.0
    };
    Some(())
}

/// The value under one key of a map, which the samples or the map's description name.
pub(super) fn entry(recipe: &mut Recipe<'_>) -> Option<()> {
    let (scene, target) = (recipe.scene, recipe.target);
    (!target.column.is_list && target.family != Family::Structure).then_some(())?;
    let maps = scene.singles(target).filter(|field| matches!(field.kind(), Kind::Map(_))).take(8);
    let keys = maps.flat_map(|map| {
        let sampled = map
            .column
            .values
            .iter()
            .filter_map(|value| value.as_object())
            .flat_map(|entries| entries.keys().map(String::as_str));
        let described = map
            .column
            .doc
            .split([' ', ',', ';', '\'', '"', '`', '(', ')'])
            .filter(|word| *word == target.column.name());
        sampled.take(64).chain(described).map(move |key| (map, key))
    });
    let scored = keys.map(|(map, key)| {
        let key_words = Wording::of(key, scene.reader);
        let words = key_words.align(&target.wording, false);
        ((map, key), (words.left.share(NAME, Zone::ALL) + words.right.share(NAME, NAME)) / 2.0)
    });
    let (map, key) = best(scored, 0.6)?;
    let Kind::Map(value) = map.kind() else { return None };
    recipe.compute(&[map.path()], &format!("$1[{}]", quoted(key)), Class::of(value));
    recipe.fit();
    recipe.doubt(format!("it is the value under {} in {}", quoted(key), map.path()));
    Some(())
}

/// A union of a number and text may have become two optional fields.
pub(super) fn branch(recipe: &mut Recipe<'_>) -> Option<()> {
    let (scene, target) = (recipe.scene, recipe.target);
    (target.column.optional
        && !target.column.is_list
        && matches!(target.family, Family::Number | Family::Text))
    .then_some(())?;
    let is_related = |field: &Profile| {
        field.wording.align(&target.wording, false).left.share(NAME, Zone::PATH) > 0.7
    };
    let union = scene.nearest(target, target, |field| {
        matches!(field.kind(), Kind::Union(_)) && is_related(field)
    })?;
    let Kind::Union(branches) = union.kind() else { return None };
    let fits = |kind: &Kind| std::mem::discriminant(kind) == std::mem::discriminant(target.kind());
    let branch = branches.iter().find(|branch| fits(&branch.ty.kind))?;
    let is_twin = |other: &Profile| {
        other.path().parent() == target.path().parent()
            && other.column.is_number() != target.column.is_number()
            && union.wording.align(&other.wording, false).left.share(NAME, Zone::PATH) > 0.7
    };
    scene.target.fields.iter().any(is_twin).then_some(())?;
    recipe.take(union.path().join(Step::Branch(branch.name.clone())), union);
    recipe.held = Class::of(&branch.ty);
    recipe.fit();
    recipe.doubt(format!("it has a value only where {} is {}", union.path(), branch.ty.kind));
    recipe.confidence =
        if scene.partner_of(target).is_some_and(|source| source.family != Family::Mixed) {
            0.5
        } else {
            1.0
        };
    Some(())
}
