//! Which conversion two numbers need: by their stated units, or failing that by their sizes.

use std::sync::LazyLock;

use compound_gate::units::{
    Conversion, Dimension, currency_in, homonym, quantity_measured_in, unit_named,
};
use compound_stl::value::Exact;
use heck::{ToShoutySnakeCase, ToSnakeCase};
use regex::Regex;

use super::CandidateBuilder;
use super::context::best;
use crate::lexicon::{WORDS, WordSource};
use crate::profile::{Certainty, ColumnProfile, Measure, TableProfile};

/// Samples that lie further apart than this are not in one unit.
const FAR: f64 = 1.2;
/// The tops of the scales on which a share or a rating is usually given.
const FULL_SCALES: [f64; 10] =
    [1.0, 5.0, 10.0, 100.0, 127.0, 254.0, 255.0, 1000.0, 1023.0, 65535.0];

pub(super) enum UnitChange {
    Linear(Conversion),
    /// This constant divided by the value, as pace is of speed.
    Inverse(Exact),
}

/// `None` where the number stays as it is.
pub(super) fn between(
    builder: &mut CandidateBuilder<'_>,
    source: &ColumnProfile,
) -> Option<UnitChange> {
    let target = builder.target;
    doubt_sense(builder, source);
    let currency = |it: &ColumnProfile| {
        currency_in(&it.path().to_string().to_shouty_snake_case()).or(currency_in(&it.column.doc))
    };
    if let Some((own, other)) = currency(source).zip(currency(target)).filter(|it| it.0 != it.1) {
        builder.assume(format!("{own} became {other}, and no rate of exchange is known"));
    }
    let from = read_beside(source, builder.context.source, target.measure.as_ref());
    let to = read_beside(target, builder.context.target, from.as_ref());
    let (Some(from), Some(to)) = (&from, &to) else {
        return guess(builder, source)
            .filter(|conversion| !conversion.is_identity())
            .map(UnitChange::Linear);
    };
    let conversion = from.unit.to(&to.unit);
    // What the samples show of one `percent_done` holds for its namesake that has none.
    let is_namesake = |shown: &Measure, other: &ColumnProfile| {
        shown.basis == Certainty::Sampled
            && other.samples.count == 0
            && other.column.doc.is_empty()
            && !other.column.is_integer()
            && source.column.name().to_snake_case() == target.column.name().to_snake_case()
    };
    if is_namesake(from, target) || is_namesake(to, source) {
        return None;
    }
    let apart = conversion.and_then(|conversion| distance(source, target, conversion));
    if conversion.is_some_and(Conversion::is_identity) {
        let one_assumed = (from.basis == Certainty::Assumed) != (to.basis == Certainty::Assumed);
        if one_assumed && !apart.is_some_and(|apart| apart < FAR / 2.0) {
            builder.assume(format!(
                "one side does not state its unit, and is taken to be in {} too",
                to.unit
            ));
        }
        return None;
    }
    let change = conversion
        .map(UnitChange::Linear)
        .or_else(|| from.unit.inverse_to(&to.unit).map(UnitChange::Inverse));
    let detail = format!("{} became {}", from.unit, to.unit);
    match &change {
        None => builder.assume(format!("{} cannot be converted to {}", from.unit, to.unit)),
        Some(_) if from.basis.min(to.basis) == Certainty::Assumed => {
            builder.assume(format!("by the fields around them, {detail}"))
        }
        Some(_) if from.basis.min(to.basis) == Certainty::Sampled => {
            builder.assume(format!("by the sizes of the samples, {detail}"))
        }
        Some(_)
            if [&from.unit, &to.unit].iter().any(|unit| unit.is_ambiguous())
                && !(from.unit.is_ambiguous() && to.unit.is_ambiguous()) =>
        {
            builder.assume(format!("{detail}, and one of these has more than one definition"));
        }
        Some(_) if [from, to].iter().any(|it| it.unit.name == "minorunit") => {
            builder.assume(format!("{detail}, which is a hundredth in most currencies only"));
        }
        Some(_) => builder.note(detail),
    }

    change
}

/// "Positive while charging" and "positive while discharging" are one number with two signs.
fn doubt_sense(builder: &mut CandidateBuilder<'_>, source: &ColumnProfile) {
    let (fields, doc) = ([source, builder.target], &[WordSource::Doc]);
    let has_a_sign = |field: &&ColumnProfile| field.wording.says(doc, &WORDS.sign);
    let has_an_offset = |field: &&ColumnProfile| {
        let doc = field.column.doc.to_lowercase();
        let after = |word| doc.split(word).skip(1).any(|rest| rest.starts_with(char::is_numeric));
        WORDS.offset.iter().copied().any(after)
    };
    if source.column.doc == builder.target.column.doc {
        return;
    }
    if fields.iter().any(has_a_sign) {
        builder.assume("a description speaks of the sign, which the two may use differently");
    }
    if fields.iter().any(has_an_offset) {
        builder.assume("a description speaks of an offset, which the other may lack");
    }
}

/// A field's unit, given that it measures what `other` does. It may be the one that its table's
/// other fields all have for that, or another that is spelled alike.
fn read_beside(
    field: &ColumnProfile,
    table: &TableProfile,
    other: Option<&Measure>,
) -> Option<Measure> {
    let Some(dimension) = other.map(|other| other.unit.dimension) else {
        return field.measure.clone();
    };
    // The `in` of `slump_in` is a unit once the field is known to be a length.
    let by_ending = || {
        let name = field.column.name().to_snake_case();
        let unit = unit_named(name.rsplit_once('_')?.1, quantity_measured_in(dimension))?;
        (unit.dimension == dimension).then_some(Measure { unit, basis: Certainty::Assumed })
    };
    let unit = match &field.measure {
        None if let Some(measure) = by_ending() => return Some(measure),
        Some(own) if own.unit.dimension == dimension => None,
        Some(own) => homonym(&own.unit, dimension),
        None if [Dimension::RATIO, Dimension::TIME].contains(&dimension)
            || field.samples.count > 0
            || field.quantity.is_some() =>
        {
            None
        }
        None => {
            let stated = table.fields.iter().take(256).filter_map(|field| field.measure.as_ref());
            let mut units =
                stated.map(|measure| &measure.unit).filter(|unit| unit.dimension == dimension);
            units.next().filter(|first| units.all(|unit| unit.equals(first)))
        }
    };
    unit.map(|unit| Measure { unit: unit.clone(), basis: Certainty::Assumed })
        .or_else(|| field.measure.clone())
}

/// At most one side states its unit.
fn guess(builder: &mut CandidateBuilder<'_>, source: &ColumnProfile) -> Option<Conversion> {
    let target = builder.target;
    let known = source.measure.as_ref().or(target.measure.as_ref()).map(|measure| &measure.unit);
    let unconverted = distance(source, target, Conversion::scaling(1_i64.into()));
    let guessed = by_origins(source, target)
        .or_else(|| by_endings(source, target))
        .or_else(|| by_ranges(source, target))
        .or_else(|| by_samples(source, target, unconverted?))
        .or_else(|| by_types(source, target, unconverted));
    let same_field = source.path() == target.path() && builder.context.same_subject;
    let types_differ = source.column.is_integer() != target.column.is_integer();
    let quantity = source.quantity.or(target.quantity);
    match (guessed, known) {
        (Some((conversion, reason)), _) => {
            builder.assume(reason);
            return Some(conversion);
        }
        (None, Some(unit))
            if !same_field && (types_differ || unit.dimension != Dimension::ANGLE) =>
        {
            let side = if source.measure.is_some() { "target" } else { "source" };
            builder.assume(format!(
                "the {side} does not state its unit, and is taken to be in {unit} too"
            ));
        }
        (None, None)
            if quantity.is_some_and(|quantity| quantity.dimension != Dimension::ANGLE)
                && types_differ
                && !same_field
                && !unconverted.is_some_and(|apart| apart < FAR / 2.0) =>
        {
            builder.assume("neither states its unit, and only one is a whole number");
        }
        _ => {}
    }
    let has_figures = |field: &ColumnProfile| field.column.doc.contains(char::is_numeric);
    if source.column.doc != target.column.doc
        && (has_figures(source) || has_figures(target))
        && !same_field
    {
        builder.assume("a description has figures, which may call for a conversion");
    }
    None
}

/// Positions that count from 0 on one side and from 1 on the other.
fn by_origins(source: &ColumnProfile, target: &ColumnProfile) -> Option<(Conversion, String)> {
    static ORIGIN: LazyLock<Regex> = LazyLock::new(|| {
        let pattern = r"(0|1|zero|one)[- ](?:based|indexed)|(?:count[a-z]* from|start[a-z]* (?:at|from)|first [a-z ]*is|from) (0|1|zero|one)(?:$|[,;)]|\. |\.$)";
        Regex::new(pattern).expect("a constant pattern")
    });
    let origin = |field: &ColumnProfile| {
        let doc = Some(field.column.doc.to_lowercase())
            .filter(|doc| field.column.is_integer() && !doc.is_empty())?;
        let found = ORIGIN.captures(&doc)?;
        Some(i64::from(matches!(found.get(1).or(found.get(2))?.as_str(), "1" | "one")))
    };
    let (own, other) = origin(source).zip(origin(target)).filter(|(own, other)| own != other)?;
    let conversion = Conversion { scale: 1_i64.into(), shift: (other - own).into() };
    Some((conversion, format!("the source counts from {own}, and the target from {other}")))
}

/// Two names that differ only in their last words, which are units that neither shows to be one
/// alone: `battery_mv` and `battery_v`.
fn by_endings(source: &ColumnProfile, target: &ColumnProfile) -> Option<(Conversion, String)> {
    let [own, other] = [source, target].map(|field| field.column.name().to_snake_case());
    let ((stem, own), (others_stem, other)) = own.rsplit_once('_').zip(other.rsplit_once('_'))?;
    let (own, other) = unit_named(own, None).zip(unit_named(other, None))?;
    let conversion = own.to(&other).filter(|it| stem == others_stem && !it.is_identity())?;
    Some((conversion, format!("by the ends of their names, {own} became {other}")))
}

/// From 0 to 255 on one side and from 0 to 100 on the other.
fn by_ranges(source: &ColumnProfile, target: &ColumnProfile) -> Option<(Conversion, String)> {
    let top = |field: &ColumnProfile| match (field.range, &field.measure) {
        (_, Some(measure)) => Some(unit_named("fraction", None)?.to(&measure.unit)?.apply(1.0)),
        ((Some(0.0 | 1.0), Some(top)), None) => FULL_SCALES.contains(&top).then_some(top),
        _ => None,
    };
    let (own, other) = top(source).zip(top(target)).filter(|(own, other)| own != other)?;
    let conversion = Conversion::scaling(Exact::ratio(other as i128, own as i128)?);
    Some((conversion, format!("a scale up to {own} is stretched to one up to {other}")))
}

/// The pair of usual units under which the samples agree best, if they agree far better than as they are.
fn by_samples(
    source: &ColumnProfile,
    target: &ColumnProfile,
    unconverted: f64,
) -> Option<(Conversion, String)> {
    let stated = source.measure.as_ref().or(target.measure.as_ref());
    let quantity = source.quantity.or(target.quantity);
    let quantity = match stated {
        Some(measure)
            if quantity.is_none_or(|quantity| quantity.dimension != measure.unit.dimension) =>
        {
            quantity_measured_in(measure.unit.dimension)
        }
        None if quantity.is_none() && [source, target].iter().any(|field| is_a_share(field)) => {
            quantity_measured_in(Dimension::RATIO)
        }
        _ => quantity,
    }?;
    let options = |field: &ColumnProfile| {
        field
            .measure
            .as_ref()
            .map_or_else(|| quantity.units.clone(), |measure| vec![measure.unit.clone()])
    };
    let (sources, targets) = (options(source), options(target));
    let pairs = sources
        .iter()
        .enumerate()
        .flat_map(|own| targets.iter().enumerate().map(move |other| (own, other)));
    let scored = pairs.filter_map(|((own_rank, own), (other_rank, other))| {
        let conversion = own.to(other)?;
        let apart = distance(source, target, conversion)?;
        // A small factor is within the play of a few samples, and needs more proof.
        let gain = unconverted - 2.0 * apart - 0.04 * (own_rank + other_rank) as f64;
        Some(((conversion, own, other), gain as f32)).filter(|_| apart < FAR)
    });
    let (conversion, own, other) = best(scored, if stated.is_some() { 0.5 } else { 0.7 })?;
    Some((conversion, format!("by the sizes of the samples, {own} became {other}")))
}

fn is_a_share(field: &ColumnProfile) -> bool {
    field.samples.distinct.len() > 3
        && field.samples.span().is_some_and(|(low, high)| low >= 0.0 && high <= 1.0)
}

/// Money in a whole number is in cents, and with a fraction in dollars.
fn by_types(
    source: &ColumnProfile,
    target: &ColumnProfile,
    unconverted: Option<f64>,
) -> Option<(Conversion, String)> {
    let unit = |field: &ColumnProfile| match &field.measure {
        Some(measure) => {
            Some(measure.unit.clone()).filter(|unit| unit.dimension == Dimension::MONEY)
        }
        None if field.column.is_integer() => None,
        None => unit_named("dollar", None),
    };
    let (own, other) =
        unit(source).zip(unit(target)).filter(|_| unconverted.is_none_or(|apart| apart > FAR))?;
    let conversion = own.to(&other).filter(|conversion| !conversion.is_identity())?;
    Some((conversion, "an amount with a fraction is taken to be in major units".to_owned()))
}

fn distance(source: &ColumnProfile, target: &ColumnProfile, conversion: Conversion) -> Option<f64> {
    let (scale, shift) = (conversion.scale.to_double(), conversion.shift.to_double());
    source.samples.distance(&target.samples, |number| number * scale + shift)
}
