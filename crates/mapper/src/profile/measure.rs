//! What a number measures, in which unit, and how it is written.

use std::sync::LazyLock;

use compound_gate::units::{
    Dimension, Quantity, Unit, quantity_named, range_in_doc, split, unit_in_doc, unit_in_name,
    unit_named,
};
use compound_schema::model::TimeUnit;
use regex::Regex;

use super::{Certainty, Column, ColumnProfile, Samples, ValueFamily};
use crate::lexicon::{WORDS, WordSplitter};

#[derive(Clone, Debug)]
pub struct Measure {
    pub unit: Unit,
    pub basis: Certainty,
}

impl Measure {
    pub fn is(&self, name: &str) -> bool {
        unit_named(name, None).is_some_and(|named| self.unit.equals(&named))
    }

    /// Its unit, if that is one in which clocks count.
    pub fn time_unit(&self) -> Option<TimeUnit> {
        let units = [TimeUnit::Seconds, TimeUnit::Millis, TimeUnit::Micros, TimeUnit::Nanos];
        units.into_iter().find(|unit| self.is(unit.symbol()))
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum NumberNotation {
    /// A number's own type.
    Number,
    /// Text such as `12.50`, or with a sign or unit around it, `$12.50` or `3 kg`.
    Text { prefix: String, suffix: String, places: Option<usize> },
    /// An ISO 8601 duration: `PT1H30M`.
    IsoDuration,
}

pub(super) fn quantity_of(column: &Column, reader: &WordSplitter<'_>) -> Option<&'static Quantity> {
    let named =
        |text: &str| reader.read(text).iter().rev().find_map(|word| quantity_named(&word.text));
    let mut names = column.path.names().rev();
    let own = names.next().and_then(named);
    let counts = reader
        .read(column.name())
        .iter()
        .any(|word| WORDS.not_a_quantity.contains(&word.text.as_str()));
    own.or_else(|| named(names.next()?)).or_else(|| named(&column.doc)).filter(|_| !counts)
}

/// The names that have `max` in them, with `min` in its place: there `min` is no unit.
pub(super) fn names_with_a_maximum(columns: &[Column]) -> Vec<String> {
    let names = columns.iter().map(|column| column.name().to_lowercase());
    names.filter_map(|name| Some(format!("{}min", name.strip_suffix("max")?))).collect()
}

/// The unit that a field states, and the words of its name that are not that unit.
pub(super) fn stated(
    column: &Column,
    samples: &Samples,
    quantity: Option<&Quantity>,
    minima: &[String],
) -> (Option<Measure>, Vec<String>) {
    let mut words = split(column.name());
    let mut unit = None;
    // The description of a `currency` or a `unit` names a unit that is the value itself.
    let is_a_label =
        words.last().is_some_and(|word| WORDS.label.contains(&word.to_lowercase().as_str()));
    if column.is_number()
        || column.is_string() && !is_a_label && (samples.count == 0 || !samples.numbers.is_empty())
    {
        // The `h` of `orig_h` is a unit only if the rest of the name says what is measured.
        let named = unit_in_name(&words, quantity)
            .filter(|(_, span)| quantity.is_some() || words[span.clone()].concat().len() > 1)
            .filter(|_| !minima.contains(&column.name().to_lowercase()));
        if let Some((named, span)) = named {
            if span.len() < words.len() {
                words.drain(span);
            }
            unit = Some(named);
        }
        let declared = column
            .unit
            .as_deref()
            .and_then(|text| unit_named(text, quantity).or_else(|| unit_in_doc(text, quantity)));
        let described = unit_in_doc(&column.doc, quantity);
        // `amount_usd` may still be in cents and a `ratio` in percent, but the description of
        // `size_bytes` may mention days.
        let refines = |described: &Unit| {
            unit.as_ref().is_none_or(|named| {
                let adds_to = named.dimension == Dimension::MONEY
                    || named.name == "fraction"
                    || described.name.starts_with(char::is_numeric);
                named.dimension == described.dimension && adds_to && !named.name.starts_with("0.")
            })
        };
        let parent = || {
            unit_in_doc(&column.parent_doc, quantity)
                .filter(|unit| quantity.is_none_or(|quantity| quantity.dimension == unit.dimension))
        };
        let in_parents_name = || {
            let (unit, _) = unit_in_name(&split(column.path.names().rev().nth(1)?), quantity)?;
            (quantity?.dimension == unit.dimension).then_some(unit)
        };
        // `time_to_first_byte`, described as "Seconds", or `size_mb` as "MiB".
        let whole_doc = || {
            unit_named(column.doc.trim_end_matches('.'), quantity).filter(|it| {
                unit.as_ref()
                    .is_some_and(|named| named.dimension != it.dimension || named.is_ambiguous())
            })
        };
        unit = declared
            .or_else(whole_doc)
            .or(described.filter(refines))
            .or(unit)
            .or_else(parent)
            .or_else(in_parents_name);
    }
    let written = || match NumberNotation::of(column, quantity)? {
        NumberNotation::Text { suffix, .. } => unit_named(&suffix, quantity),
        NumberNotation::IsoDuration => unit_named("s", None),
        NumberNotation::Number => None,
    };
    let measure = written().or(unit).map(|unit| Measure { unit, basis: Certainty::Stated });
    (by_extent(column, samples, quantity, measure), words.into_iter().map(str::to_owned).collect())
}

/// The range of a ratio shows whether it is a percentage, even against its name.
fn by_extent(
    column: &Column,
    samples: &Samples,
    quantity: Option<&Quantity>,
    stated: Option<Measure>,
) -> Option<Measure> {
    let dimension = stated
        .as_ref()
        .map(|measure| measure.unit.dimension)
        .or(quantity.map(|quantity| quantity.dimension));
    let is = |name: &str| stated.as_ref().is_some_and(|measure| measure.unit.name == name);
    if dimension.is_some_and(|dimension| dimension != Dimension::RATIO)
        || stated.is_some() && !is("percent") && !is("fraction")
    {
        return stated;
    }
    let within = |low, high| {
        samples.distinct.len() > 3
            && samples.span().is_some_and(|span| low <= span.0 && span.1 <= high)
    };
    let (name, basis) = match range(column) {
        (Some(0.0), Some(1.0)) if !column.is_integer() => ("fraction", Certainty::Stated),
        _ if !column.is_integer() && one_is_the_whole(&column.doc) => {
            ("fraction", Certainty::Stated)
        }
        (Some(0.0), Some(100.0)) => ("percent", Certainty::Stated),
        _ if dimension.is_none() => return None,
        _ if within(0.0, 1.0) && !is("fraction") => ("fraction", Certainty::Sampled),
        (_, None) if within(0.0, 100.0) && samples.median() > Some(5.0) && !is("percent") => {
            ("percent", Certainty::Sampled)
        }
        _ => return stated,
    };
    Some(Measure { unit: unit_named(name, None)?, basis })
}

fn one_is_the_whole(doc: &str) -> bool {
    static WHOLE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?:^|[ (])1(?:\.0)? (?:is|means|=) (?:100|full)").expect("a constant pattern")
    });
    doc.contains('1') && WHOLE.is_match(doc)
}

pub(super) fn range(column: &Column) -> (Option<f64>, Option<f64>) {
    let described = range_in_doc(&column.doc).filter(|_| column.is_number());
    let limits = &column.ty.limits;
    (
        limits.minimum.or(described.map(|range| range.0)),
        limits.maximum.or(described.map(|range| range.1)),
    )
}

/// A field that states no unit is taken to have the one that the record's description gives for its
/// quantity, or else the one on which all the fields that state it agree.
pub(super) fn share_units(fields: &mut [ColumnProfile], record_doc: &str) {
    for field in fields
        .iter_mut()
        .filter(|field| field.measure.is_none() && field.family == ValueFamily::Number)
    {
        let Some(quantity) = field.quantity else { continue };
        let described = unit_in_doc(record_doc, Some(quantity))
            .filter(|unit| unit.dimension == quantity.dimension);
        field.measure = described.map(|unit| Measure { unit, basis: Certainty::Assumed });
    }
    let mut usual: Vec<(&str, Option<Unit>)> = Vec::new();
    for field in &*fields {
        let (Some(quantity), Some(Measure { unit, basis: Certainty::Stated })) =
            (field.quantity, &field.measure)
        else {
            continue;
        };
        match usual.iter_mut().find(|(name, _)| *name == quantity.name) {
            _ if unit.dimension != quantity.dimension || unit.dimension == Dimension::RATIO => {}
            Some((_, agreed)) => *agreed = agreed.take().filter(|agreed| agreed.equals(unit)),
            None => usual.push((quantity.name, Some(unit.clone()))),
        }
    }
    for field in fields
        .iter_mut()
        .filter(|field| field.measure.is_none() && field.family == ValueFamily::Number)
    {
        let agreed = usual
            .iter()
            .find(|(name, _)| field.quantity.is_some_and(|quantity| quantity.name == *name));
        field.measure = agreed
            .and_then(|(_, unit)| Some(Measure { unit: unit.clone()?, basis: Certainty::Assumed }));
    }
}

impl NumberNotation {
    pub(super) fn of(column: &Column, quantity: Option<&Quantity>) -> Option<Self> {
        if column.is_number() {
            return Some(Self::Number);
        }
        let is_duration = |it: &&str| it.starts_with('P') && it.parse::<jiff::Span>().is_ok();
        match column.texts() {
            _ if !column.is_string() => None,
            Some(texts) if texts.iter().all(is_duration) => Some(Self::IsoDuration),
            Some(texts) => Self::of_texts(&texts, quantity),
            None => Self::declared(column),
        }
    }

    fn of_texts(texts: &[&str], quantity: Option<&Quantity>) -> Option<Self> {
        static NUMBER: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r"^([$€£]?)-?[0-9]+(?:\.([0-9]+))?( ?[A-Za-z%°/]{0,8})$")
                .expect("a constant pattern")
        });
        let mut parts = texts.iter().map(|text| {
            let parts = NUMBER.captures(text)?;
            Some((
                parts.get(1)?.as_str(),
                parts.get(3)?.as_str(),
                parts.get(2).map_or(0, |places| places.len()),
            ))
        });
        let (prefix, suffix, places) = parts.next()??;
        let mut places = Some(places);
        for other in parts {
            let other = other.filter(|other| (other.0, other.1) == (prefix, suffix))?;
            places = places.filter(|&places| places == other.2);
        }
        let is_unit = suffix.is_empty() || unit_named(suffix, quantity).is_some();
        is_unit.then(|| Self::Text { prefix: prefix.to_owned(), suffix: suffix.to_owned(), places })
    }

    fn declared(column: &Column) -> Option<Self> {
        let doc = column.doc.to_lowercase();
        let limits = &column.ty.limits;
        let iso = doc.contains("8601")
            && (doc.contains("duration") || column.name().to_lowercase().contains("duration"));
        if iso || limits.format.as_deref() == Some("duration") || column.doc.contains(" PT") {
            return Some(Self::IsoDuration);
        }
        let pattern = limits
            .pattern
            .as_deref()
            .unwrap_or_default()
            .replace("[0-9]", r"\d")
            .replace("[.]", r"\.");
        let fraction = pattern
            .strip_prefix('^')
            .and_then(|rest| rest.trim_start_matches("-?").strip_prefix(r"\d+"));
        let places =
            fraction.and_then(|rest| rest.strip_prefix(r"\.\d{")?.strip_suffix("}$")?.parse().ok());
        let described = WORDS.numerals.iter().zip(1..).find(|(word, count)| {
            doc.contains(&format!("{word} decimal")) || doc.contains(&format!("{count} decimal"))
        });
        let places = places.or(described.map(|(_, count)| count));
        let numeric = places.is_some()
            || fraction.is_some_and(|rest| rest == "$" || rest.contains(r"\."))
            || doc.contains("decimal");
        numeric.then(|| Self::Text { prefix: String::new(), suffix: String::new(), places })
    }
}
