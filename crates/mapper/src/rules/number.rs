//! Numbers: read from their notation, converted to the target's unit, and written in its notation.

use compound_gate::units::Unit;
use compound_stl::checked::TypeClass;

use super::{CandidateBuilder, notation, text, unit};
use crate::profile::{ColumnProfile, Measure, NumberNotation, ValueFamily};

/// Digits in text on both sides, such as postal codes, are numbers only if they measure something.
pub(super) fn applies(source: &ColumnProfile, target: &ColumnProfile) -> bool {
    let measures = |field: &ColumnProfile| match &field.notation {
        Some(NumberNotation::Text { places: Some(0), .. }) | None => field.measure.is_some(),
        Some(_) => true,
    };
    let is_number = |field: &ColumnProfile| {
        field.family == ValueFamily::Number || field.column.is_string() && field.samples.count == 0
    };
    let is_label = |field: &ColumnProfile| field.column.is_string() && !measures(field);
    is_number(source)
        && is_number(target)
        && (measures(source) || measures(target))
        && !(source.column.is_string() && text::is_hexadecimal(source))
        && !(is_label(target) && source.column.is_integer() && source.measure.is_none())
}

pub(super) fn convert<'t>(
    builder: &mut CandidateBuilder<'t>,
    source: &'t ColumnProfile,
) -> Option<()> {
    let target = builder.target;
    let conversion = unit::between(builder, source);
    let both_text = source.column.is_string() && target.column.is_string();
    if both_text
        && conversion.is_none()
        && (source.notation == target.notation
            || source.notation.is_none()
            || target.notation.is_none())
    {
        return Some(());
    }
    notation::read(builder, source, conversion.is_some());
    match conversion {
        Some(unit::UnitChange::Linear(conversion)) => builder.scale(conversion),
        Some(unit::UnitChange::Inverse(constant)) => {
            builder.apply(&format!("{} / $1", constant.to_double()), TypeClass::Double);
            builder.places = None;
        }
        None => {}
    }
    notation::write(builder)
}

/// Writes a number that has been computed in `unit` as the target has it.
pub(super) fn write_in(builder: &mut CandidateBuilder<'_>, unit: Option<&Unit>) -> Option<()> {
    if let Some((own, Measure { unit: other, .. })) = unit.zip(builder.target.measure.as_ref()) {
        builder.scale(own.to(other)?);
    }
    notation::write(builder)
}
