//! Reads and writes a number that is held in two fields.

use compound_stl::checked::TypeClass;
use compound_stl::syntax::{Command, TypeName};

use super::CandidateBuilder;
use crate::profile::{ColumnProfile, NumberParts, PartsForm};

const NANO_PLACES: u32 = 9;
const EXACT: TypeClass = TypeClass::Exact { scale: None };

pub(super) fn read(
    builder: &mut CandidateBuilder<'_>,
    NumberParts { form, fields, .. }: &NumberParts,
) {
    let (body, places) = match form {
        PartsForm::Nanos => ("$1 + coalesce($2, 0) / 1000000000", Some(NANO_PLACES)),
        PartsForm::Unscaled => ("from_unscaled($1, $2)", None),
    };
    builder.compute(&[&fields[0], &fields[1]], body, EXACT);
    builder.places = places;
}

/// Takes the same part of the source, if that is held in the same way.
pub(super) fn copy(builder: &mut CandidateBuilder<'_>, source: &ColumnProfile) -> Option<()> {
    let (from, to) = source.column.parts.as_ref().zip(builder.field.column.parts.as_ref())?;
    (from.form == to.form).then_some(())?;
    builder.take(from.fields[usize::from(builder.field.column.is_second_part())].clone(), source);
    Some(())
}

/// Turns the number so far into the part that the field holds, if it holds one.
pub(super) fn write(builder: &mut CandidateBuilder<'_>) {
    let column = &builder.field.column;
    let Some(parts) = &column.parts else { return };
    let scale = match parts.form {
        PartsForm::Nanos => NANO_PLACES,
        PartsForm::Unscaled => builder.places.unwrap_or(NANO_PLACES),
    };
    builder.cast(TypeName::Decimal { precision: 38, scale }, EXACT);
    if builder.places.is_none_or(|own| own > scale) {
        builder.lose(format!("it is rounded to {scale} decimal places"));
    }
    // The nanos of a time count forwards, and those of an amount have its sign.
    let whole = if builder.target.temporal.is_some() { "floor($1)" } else { "trunc($1)" };
    let body = match (parts.form, column.is_second_part()) {
        (PartsForm::Nanos, false) => whole.to_owned(),
        (PartsForm::Nanos, true) => format!("($1 - {whole}) * 1000000000"),
        (PartsForm::Unscaled, false) => format!("to_unscaled($1, {scale})"),
        (PartsForm::Unscaled, true) => scale.to_string(),
    };
    builder.apply(&body, EXACT);
    let (to, ty) = (builder.to.clone(), TypeName::of(column.stored_kind()));
    builder.command(Command::Cast { to, ty, epoch: None }, EXACT);
}
