//! What differs between two places, apart from what is in them.

use std::collections::BTreeSet;

use compound_schema::Model;
use compound_schema::model::{
    Encoding, Enum, Field, Kind, Place, Presence, ProtoType, Record, Type,
};

use super::DifferenceKind::{self, Default, Doc, Limits, Optionality, Renamed, Retyped, Symbols};

type PlaceChanges = Vec<(DifferenceKind, String)>;

pub(super) fn changes(
    (source, old): (&Model, &Place<'_>),
    (target, new): (&Model, &Place<'_>),
) -> PlaceChanges {
    let mut found = PlaceChanges::new();
    let is_one_format = source.format == target.format;
    match (&old.ty.kind, &new.ty.kind) {
        (Kind::Enum(was), Kind::Enum(is)) => {
            found.extend(symbols(was, is).map(|text| (Symbols, text)))
        }
        (Kind::Record(was), Kind::Record(is)) => {
            found.extend(of_records(source.record(*was), target.record(*is)))
        }
        (Kind::Array(_), Kind::Array(_))
        | (Kind::Map(_), Kind::Map(_))
        | (Kind::Union(_), Kind::Union(_)) => {}
        (was, is) if was != is => found.push((Retyped, format!("changes from {was} to {is}"))),
        _ => {}
    }
    if let (Some(was), Some(is)) = (wire_type(old.ty), wire_type(new.ty))
        && was != is
        && !found.iter().any(|(kind, _)| *kind == Retyped)
    {
        found.push((Retyped, format!("changes from {was} to {is}")));
    }
    if let (Some(was), Some(is)) = (old.ty.names.first(), new.ty.names.first())
        && was != is
        && !new.path.is_root()
    {
        found.push((Renamed, format!("has the type {is}, which was {was}")));
    }
    // A branch counts as optional only because its union may hold another.
    if !old.path.is_branch() && !new.path.is_branch() {
        found.extend(
            optionality(old, new, is_one_format).map(|text| (Optionality, text.to_owned())),
        );
    }
    let is_retyped = found.iter().any(|(kind, _)| *kind == Retyped);
    if !is_retyped && (old.ty.limits != new.ty.limits || old.ty.constraints != new.ty.constraints) {
        found.push((Limits, "has other limits on its values".to_owned()));
    }
    found.extend(
        old.own_field().zip(new.own_field()).into_iter().flat_map(|(was, is)| of_fields(was, is)),
    );
    found
}

fn optionality(old: &Place<'_>, new: &Place<'_>, is_one_format: bool) -> Option<&'static str> {
    let [was, is] = [old, new].map(|place| place.own_field().map(|field| field.presence));
    Some(match (old.is_optional(), new.is_optional()) {
        (true, false) if is == Some(Presence::Implicit) => "no longer tells unset from zero",
        (true, false) => "becomes required",
        (false, true) => "becomes optional",
        _ if !is_one_format => return None,
        _ if old.ty.nullable != new.ty.nullable => {
            if new.ty.nullable {
                "may now be null"
            } else {
                "may no longer be null"
            }
        }
        _ if was == is || was.is_none() || is.is_none() => return None,
        _ if is == Some(Presence::Required) => "must now be present",
        _ => "may now be absent",
    })
}

fn of_records(old: &Record, new: &Record) -> PlaceChanges {
    let mut found = PlaceChanges::new();
    if old.open != new.open {
        let now = if new.open { "now allows" } else { "no longer allows" };
        found.push((Limits, format!("{now} undeclared properties")));
    }
    found.extend(
        (old.doc != new.doc).then(|| (Doc, "has another description of its type".to_owned())),
    );
    found
}

fn of_fields(old: &Field, new: &Field) -> PlaceChanges {
    let mut found = PlaceChanges::new();
    if let Some((was, is)) = old.number.zip(new.number).filter(|(was, is)| was != is) {
        found.push((Retyped, format!("changes its number from {was} to {is}")));
    }
    found.extend(match (&old.oneof, &new.oneof) {
        (was, is) if was == is => None,
        (_, Some(is)) => Some((Optionality, format!("is now in the oneof {is}"))),
        (_, None) => Some((Optionality, "leaves its oneof".to_owned())),
    });
    found.extend(match (&old.default, &new.default) {
        (was, is) if was == is => None,
        (_, Some(is)) => Some((Default, format!("now defaults to {is}"))),
        (_, None) => Some((Default, "loses its default".to_owned())),
    });
    if old.unit.is_some() != new.unit.is_some() {
        found.push((
            Doc,
            new.unit
                .as_ref()
                .map_or("no longer states a unit".to_owned(), |it| format!("is now in {it}")),
        ));
    }
    found.extend(
        (old.aliases != new.aliases && old.name == new.name)
            .then(|| (Doc, "has other aliases".to_owned())),
    );
    found.extend((old.doc != new.doc).then(|| (Doc, "has another description".to_owned())));
    found
}

/// Such as `int32` and `sint32`, which are one kind.
fn wire_type(ty: &Type) -> Option<String> {
    match ty.encoding {
        Encoding::Protobuf(ProtoType::Scalar(scalar)) => Some(format!("{scalar:?}").to_lowercase()),
        Encoding::Protobuf(ProtoType::Wrapper(scalar)) => {
            Some(format!("a wrapped {scalar:?}").to_lowercase())
        }
        Encoding::Protobuf(ProtoType::Map { key }) => {
            Some(format!("a map by {key:?}").to_lowercase())
        }
        _ => None,
    }
}

fn symbols(old: &Enum, new: &Enum) -> Option<String> {
    let only_in = |one: &Enum, other: &Enum| {
        let other = BTreeSet::from_iter(other.names());
        Vec::from_iter(one.names().filter(|name| !other.contains(name))).join(", ")
    };
    let numbers = |it: &Enum| {
        BTreeSet::from_iter(it.symbols.iter().filter_map(|it| Some((it.name.clone(), it.number?))))
    };
    let is_renumbered =
        !numbers(old).is_empty() && !numbers(new).is_empty() && numbers(old) != numbers(new);
    Some(match (only_in(old, new).as_str(), only_in(new, old).as_str()) {
        ("", "") if is_renumbered => "has other numbers for its symbols".to_owned(),
        ("", "") if old.default != new.default => "has another default symbol".to_owned(),
        ("", "") if old.names().eq(new.names()) => return None,
        ("", "") => "has its symbols in another order".to_owned(),
        ("", gained) => format!("gains {gained}"),
        (lost, "") => format!("loses {lost}"),
        (lost, gained) => format!("loses {lost} and gains {gained}"),
    })
}
