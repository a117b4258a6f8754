//! Tells the branches of JSON Schemas apart.

use compound_schema::Model;
use compound_schema::model::{Field, Kind, Presence, Record, Type};
use serde_json::Value as Json;

type BranchSchema<'m> = (&'m Model, &'m Type);

/// Whether it is proved that no value is valid under both.
pub(super) fn are_disjoint(one: BranchSchema<'_>, other: BranchSchema<'_>) -> bool {
    let (Some(ours), Some(theirs)) = (record(one), record(other)) else {
        return differ(one.1, other.1);
    };
    let demands_too_much = |demanding: &Record, other: &Record| {
        required(demanding).any(|field| match other.field(&field.name) {
            Some(same) => differ(&field.ty, &same.ty) && !(field.ty.nullable && same.ty.nullable),
            None => !other.open,
        })
    };
    demands_too_much(ours, theirs) || demands_too_much(theirs, ours)
}

/// Whether two objects fix a property to one value, and none to different ones.
pub(super) fn share_a_discriminator(one: BranchSchema<'_>, other: BranchSchema<'_>) -> bool {
    let (Some(ours), Some(theirs)) = (record(one), record(other)) else { return false };
    let constant = |field: &Field| listed(&field.ty).filter(|values| values.len() == 1);
    let agreements = ours
        .fields
        .iter()
        .filter_map(|field| Some(constant(field)? == constant(theirs.field(&field.name)?)?));
    let agreements = Vec::from_iter(agreements);
    !agreements.is_empty() && !agreements.contains(&false)
}

/// The values of an `enum` or a `const`.
pub(super) fn listed(ty: &Type) -> Option<Vec<Json>> {
    match &ty.kind {
        Kind::Enum(symbols) => Some(symbols.names().map(Json::from).collect()),
        _ => Some(ty.limits.allowed.clone()).filter(|values| !values.is_empty()),
    }
}

/// Whether two types have no value in common, null aside, going by their outermost level.
fn differ(one: &Type, other: &Type) -> bool {
    let types = [one, other].map(|ty| ty.kind.json_type());
    let lists = listed(one).zip(listed(other));
    types[0] != types[1] && !types.contains(&"any")
        || lists.is_some_and(|(ours, theirs)| !ours.iter().any(|value| theirs.contains(value)))
}

fn record<'m>((model, ty): BranchSchema<'m>) -> Option<&'m Record> {
    if let Kind::Record(id) = ty.kind { Some(model.record(id)) } else { None }
}

fn required(record: &Record) -> impl Iterator<Item = &Field> {
    record.fields.iter().filter(|field| field.presence == Presence::Required)
}
