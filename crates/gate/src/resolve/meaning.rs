//! Changes that leave the bytes readable and alter what they say: logical types and units.

use compound_schema::Format;
use compound_schema::model::{
    Encoding, Field, Kind, Logical, Presence, Record, Remark, TimeUnit, Type,
};

use super::ValueChange;
use crate::units::{
    Unit, currency_in, quantity_named, split, unit_in_doc, unit_in_name, unit_named,
};

/// For two fields that someone else has paired.
pub(crate) fn changed_meaning(from: &Field, to: &Field, formats: [Format; 2]) -> Option<String> {
    let logical = changed_logical_type(&from.ty, &to.ty, formats).map(|(_, reason)| reason);
    logical.or_else(|| changed_field_unit(from, to))
}

pub(super) fn changed_logical_type(
    from: &Type,
    to: &Type,
    formats: [Format; 2],
) -> Option<(ValueChange, String)> {
    let is_one_format = formats[0] == formats[1];
    // A date that is text in JSON is text whatever its format says.
    let has_text = formats == [Format::Json; 2]
        && [from, to].iter().any(|ty| matches!(ty.kind, Kind::String | Kind::Enum(_)));
    let logical = |ty: &Type| match &ty.kind {
        _ if ty.logical.is_some() => ty.logical.clone(),
        Kind::Bytes if formats == [Format::Json; 2] => Some(Logical::Known(Kind::Bytes)),
        Kind::Date | Kind::Time(_) | Kind::Timestamp { .. } | Kind::Decimal { .. } => {
            (is_one_format && !has_text).then(|| Logical::Known(ty.kind.clone()))
        }
        _ => None,
    };
    let (was, is) = (logical(from), logical(to));
    let precision = |was: TimeUnit, is: TimeUnit| {
        (ValueChange::TimePrecision, format!("{} became {}", was.plural(), is.plural()))
    };
    Some(match (&was, &is) {
        _ if was == is => return None,
        (Some(Logical::Known(ours)), Some(Logical::Known(theirs))) => match (ours, theirs) {
            (Kind::Decimal { scale: was, .. }, Kind::Decimal { scale: is, .. }) => (was != is)
                .then(|| {
                    (ValueChange::DecimalScale, format!("{was} decimal places became {is}"))
                })?,
            (&Kind::Time(was), &Kind::Time(is)) => precision(was, is),
            (&Kind::Timestamp { unit: was, local }, &Kind::Timestamp { unit: is, local: same })
                if local == same =>
            {
                precision(was, is)
            }
            _ => (ValueChange::LogicalType, format!("{ours} became {theirs}")),
        },
        _ => (ValueChange::LogicalType, format!("{} became {}", named(was, from), named(is, to))),
    })
}

fn named(logical: Option<Logical>, ty: &Type) -> String {
    match logical {
        Some(Logical::Named(name)) => name,
        Some(Logical::Known(kind)) => kind.to_string(),
        None => ty.kind.to_string(),
    }
}

/// By the `unit` attribute, or by a unit of the fixed table in the name or the description.
pub(super) fn changed_field_unit(from: &Field, to: &Field) -> Option<String> {
    if (&from.name, &from.unit, &from.doc) == (&to.name, &to.unit, &to.doc) {
        return None;
    }
    let [ours, theirs] = [from, to].map(stated_units);
    if let Some((was, is)) = from.unit.as_ref().zip(to.unit.as_ref()) {
        let is_respelt =
            ours[0].as_ref().zip(theirs[0].as_ref()).is_some_and(|(was, is)| was.equals(is));
        return (!is_respelt && !was.eq_ignore_ascii_case(is))
            .then(|| format!("{was} became {is}"));
    }
    let [was, is] = [&ours, &theirs].map(|units| units.iter().flatten().next());
    let mut alike = ours.iter().zip(&theirs).map(|(was, is)| (was.as_ref(), is.as_ref()));
    let measured =
        changed_unit(was, is).or_else(|| alike.find_map(|(was, is)| changed_unit(was, is)));
    let (was, is) = (only_currency(from), only_currency(to));
    measured.or_else(|| {
        was.zip(is).filter(|(was, is)| was != is).map(|(was, is)| format!("{was} became {is}"))
    })
}

/// For what a JSON Schema says of items, of branches and of the subschemas that the model lacks.
pub(super) fn changed_remarks(from: &Type, to: &Type) -> Option<(ValueChange, String)> {
    let as_field = |remark: &Remark| {
        let ty =
            Type { logical: remark.logical.clone(), ..Type::new(Kind::Double, Encoding::Json) };
        Field {
            doc: remark.doc.clone(),
            unit: remark.unit.clone(),
            ..Field::new("", ty, Presence::Required)
        }
    };
    from.remarks.iter().find_map(|(place, ours)| {
        let [was, is] = [ours, to.remarks.get(place).filter(|it| *it != ours)?].map(as_field);
        let logical = changed_logical_type(&was.ty, &is.ty, [Format::Json; 2]);
        let (change, reason) =
            logical.or_else(|| Some((ValueChange::Unit, changed_field_unit(&was, &is)?)))?;
        Some((change, if place.is_empty() { reason } else { format!("under `{place}`, {reason}") }))
    })
}

/// A record's description may state the unit of all its fields.
pub(super) fn changed_record_unit(from: &Record, to: &Record) -> Option<String> {
    let (was, is) = from.doc.as_deref().zip(to.doc.as_deref()).filter(|(was, is)| was != is)?;
    changed_unit(unit_in_doc(was, None).as_ref(), unit_in_doc(is, None).as_ref())
}

fn changed_unit(was: Option<&Unit>, is: Option<&Unit>) -> Option<String> {
    let (was, is) = was.zip(is)?;
    (!was.to(is)?.is_identity()).then(|| format!("{was} became {is}"))
}

/// In the attribute, the name and the description.
fn stated_units(field: &Field) -> [Option<Unit>; 3] {
    let (words, doc) = (split(&field.name), field.doc.as_deref().unwrap_or_default());
    let quantity_in =
        |words: &[&str]| words.iter().rev().find_map(|it| quantity_named(&it.to_lowercase()));
    let quantity = quantity_in(&words).or_else(|| quantity_in(&split(doc)));
    let declared = field.unit.as_deref().and_then(|text| unit_named(text, quantity));
    if !may_hold_numbers(&field.ty) {
        return [declared, None, None];
    }
    [declared, unit_in_name(&words, quantity).map(|(unit, _)| unit), unit_in_doc(doc, quantity)]
}

/// The currency that a field's description names by its code, if it names just one.
fn only_currency(field: &Field) -> Option<&str> {
    let is_a_number = field.ty.kind != Kind::String && may_hold_numbers(&field.ty);
    currency_in(field.doc.as_deref()?).filter(|_| is_a_number)
}

fn may_hold_numbers(ty: &Type) -> bool {
    match &ty.kind {
        Kind::Array(inner) | Kind::Map(inner) => may_hold_numbers(inner),
        Kind::Union(branches) => branches.iter().any(|branch| may_hold_numbers(&branch.ty)),
        kind => matches!(kind, Kind::Record(_) | Kind::String) || kind.json_type() == "number",
    }
}
