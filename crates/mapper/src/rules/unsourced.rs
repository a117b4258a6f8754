//! A target field that no source field fills: a constant, its default, null, or MISSING.

use compound_schema::model::{Kind, Place, Presence};
use compound_schema::{Model, Path, PathSegment};
use foldhash::HashSet;
use serde_json::Value as Json;

use super::{CandidateBuilder, RuleContext};
use crate::profile::ColumnProfile;
use crate::{Effect, FieldCandidate};

/// For a field that must have one particular value.
pub(crate) fn constant<'t>(
    context: &'t RuleContext<'t>,
    target: &'t ColumnProfile,
) -> Option<CandidateBuilder<'t>> {
    let column = &target.column;
    let always = column.default.clone().filter(|_| column.doc.to_lowercase().starts_with("always"));
    let value = column
        .constant()
        .or(always)
        .filter(|_| !column.is_list && (!column.optional || column.default.is_some()))?;
    let mut builder = CandidateBuilder::new(context, target);
    builder.add(Some(&value));
    builder.note(format!("the target allows only {value}"));
    Some(builder)
}

/// `fed` has every target place that gets a value from the source, or holds one that does.
pub(crate) fn without_source(
    context: &RuleContext<'_>,
    target: &ColumnProfile,
    model: &Model,
    fed: &HashSet<Path>,
) -> FieldCandidate {
    let (mut builder, column) = (CandidateBuilder::new(context, target), &target.column);
    let around = std::iter::successors(column.path.parent(), Path::parent);
    let unfed: Vec<Place<'_>> = around
        .take_while(|outer| !fed.contains(outer))
        .filter_map(|outer| model.place(&outer))
        .collect();
    let inherited = unfed.iter().find_map(|outer| default_within(outer, &column.path));
    if let Some(outer) =
        unfed.iter().rev().find(|outer| inherited.is_none() && may_be_empty(outer, fed))
    {
        builder.add(None);
        builder.note(format!("nothing in the source feeds {}, which may be empty", outer.path));
    } else if let Some(default) =
        inherited.or(column.default.as_ref()).filter(|value| !value.is_null())
    {
        builder.add(Some(default));
        builder.note(format!("it has no source, and declares the default {default}"));
    } else if (column.optional || column.implicit) && !unfed.iter().any(needs_a_source) {
        builder.add(None);
        builder.note("it has no source, and is optional");
    } else {
        builder.missing("no source field supplies it");
        builder.assume("it is required, and no source field supplies it");
        return builder.finish(Effect::Missing);
    }
    builder.finish(Effect::Defaulted)
}

fn may_be_empty(place: &Place<'_>, fed: &HashSet<Path>) -> bool {
    if matches!(place.path.steps().last(), Some(PathSegment::Branch(_))) {
        return place.path.parent().is_some_and(|union| fed.contains(&union));
    }
    let is_collection = matches!(place.ty.kind, Kind::Array(_) | Kind::Map(_));
    let starts_empty = place
        .own_field()
        .is_some_and(|field| field.presence == Presence::Implicit || field.default.is_some());
    place.is_optional() || is_collection && starts_empty
}

/// A required array or union can't be made of optional fields that are all left out.
fn needs_a_source(place: &Place<'_>) -> bool {
    !matches!(place.ty.kind, Kind::Record(_))
}

/// The part at `path` of the default of a record around it.
fn default_within<'m>(outer: &Place<'m>, path: &Path) -> Option<&'m Json> {
    let default = outer.own_field().filter(|_| !outer.is_optional())?.default.as_ref()?;
    path.steps()[outer.path.steps().len()..].iter().try_fold(default, |value, step| match step {
        PathSegment::Field(name) => value.get(name),
        _ => None,
    })
}
