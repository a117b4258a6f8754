//! Numbers: read from their notation, converted to the target's unit, and written in its notation.

use compound_gate::units::{Dimension, Unit, unit_named};
use compound_stl::checked::TypeClass;

use super::candidate_builder::quoted;
use super::{CandidateBuilder, notation, unit};
use crate::lexicon::WORDS;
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
        && !(is_label(target) && source.column.is_integer() && source.measure.is_none())
}

pub(super) fn convert<'t>(
    builder: &mut CandidateBuilder<'t>,
    source: &'t ColumnProfile,
) -> Option<()> {
    let target = builder.target;
    if builder.from == [source.path().clone()]
        && builder.keeps_values
        && source.column.is_number()
        && by_sibling(builder, source).is_some()
    {
        return notation::write(builder);
    }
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

/// Where another field of each record says which unit or currency this one is in.
fn by_sibling<'t>(builder: &mut CandidateBuilder<'t>, source: &'t ColumnProfile) -> Option<()> {
    let (sibling, body, doubt) =
        by_unit_field(builder, source).or_else(|| by_currency(builder, source))?;
    let mut computed = CandidateBuilder::new(builder.context, builder.field);
    (builder.to == computed.to).then_some(())?;
    let held = if builder.held.scale().is_some() {
        TypeClass::Exact { scale: None }
    } else {
        TypeClass::Double
    };
    computed.compute(&[source.path(), sibling.path()], &body, held);
    computed.assume(doubt);

    *builder = computed;
    Some(())
}

fn by_unit_field<'t>(
    builder: &CandidateBuilder<'t>,
    source: &'t ColumnProfile,
) -> Option<(&'t ColumnProfile, String, String)> {
    let (context, target) = (builder.context, builder.target);
    let wanted = &target.measure.as_ref().filter(|_| source.measure.is_none())?.unit;
    let quantity = target.quantity.or(source.quantity);
    let branches = |field: &ColumnProfile| {
        let known = field.codes.as_ref()?.values.iter().filter(|code| !code.is_unknown());
        let branch = |code: &crate::profile::CodeValue| {
            let conversion = unit_named(&code.label, quantity)?.to(wanted)?;
            Some(format!(
                "WHEN {} THEN {}",
                compound_stl::syntax::Literal::from(&code.value),
                conversion.expression("$1")
            ))
        };
        known.map(branch).collect::<Option<Vec<String>>>().filter(|branches| !branches.is_empty())
    };
    let names_units =
        |field: &ColumnProfile| field.is_named(&WORDS.unit) && branches(field).is_some();
    let field = context.nearest(source, target, names_units)?;
    let body = format!("CASE $2 {} END", branches(field)?.join(" "));
    Some((field, body, format!("it is converted to {wanted} from the unit in {}", field.path())))
}

fn by_currency<'t>(
    builder: &CandidateBuilder<'t>,
    source: &'t ColumnProfile,
) -> Option<(&'t ColumnProfile, String, String)> {
    let (context, target) = (builder.context, builder.target);
    let is_minor = |field: &ColumnProfile| {
        field.measure.as_ref().is_some_and(|measure| measure.unit.name == "minorunit")
    };
    let is_major = |field: &ColumnProfile| match &field.measure {
        Some(Measure { unit, .. }) => {
            unit.dimension == Dimension::MONEY
                && unit_named("dollar", None).is_some_and(|major| major.equals(unit))
        }
        None => !field.column.is_integer(),
    };
    let operator = match () {
        () if is_minor(source) && is_major(target) => '/',
        () if is_major(source) && is_minor(target) => '*',
        () => return None,
    };
    let field = context.nearest(source, target, |field| {
        field.is_named(&WORDS.currency) && TypeClass::of(&field.column.ty).is_text()
    })?;
    let listed = field.codes.as_ref().filter(|codes| codes.closed);
    let may_be = |currency: &&str| {
        listed.is_none_or(|codes| {
            codes.values.iter().any(|code| code.label.eq_ignore_ascii_case(currency))
        })
    };
    let branch = |(places, currencies): &(u32, &str)| {
        let currencies: Vec<String> = currencies.split(' ').filter(may_be).map(quoted).collect();
        (!currencies.is_empty()).then(|| {
            format!("WHEN upper($2) IN ({}) THEN {}", currencies.join(", "), 10_u32.pow(*places))
        })
    };
    let branches: Vec<String> = WORDS.currencies_by_places.iter().filter_map(branch).collect();
    let doubt = format!("the size of a minor unit is taken from {}, by ISO 4217", field.path());
    (!branches.is_empty())
        .then(|| (field, format!("$1 {operator} CASE {} ELSE 100 END", branches.join(" ")), doubt))
}
