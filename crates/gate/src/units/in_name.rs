//! Finds the unit that a field's name states: `speed_kmh`, `sizeInMiB`, `lat_e7`.

use std::ops::Range;

use compound_stl::value::Exact;

use super::table::{SpellingCertainty, look_up, quantity_measured_in};
use super::{Dimension, Quantity, Unit};

/// The unit, and which of the name's words spell it.
pub fn unit_in_name(words: &[&str], quantity: Option<&Quantity>) -> Option<(Unit, Range<usize>)> {
    let Some((multiple, scaled)) = multiple_in(words) else { return plain_unit(words, quantity) };
    let others = [&words[..scaled.start], &words[scaled.end..]].concat();
    match plain_unit(&others, quantity) {
        Some((unit, span)) => {
            Some((unit.times(multiple)?, span.start.min(scaled.start)..words.len()))
        }
        None => Some((quantity?.units.first()?.times(multiple)?, scaled)),
    }
}

/// `x10`, `e7` or `tenths`.
fn multiple_in(words: &[&str]) -> Option<(Exact, Range<usize>)> {
    (1..words.len()).find_map(|at| {
        let next = words.get(at + 1).and_then(|digits| digits.parse::<u32>().ok());
        let (places, length) = match (words[at].to_lowercase().as_str(), next) {
            ("tenths" | "deci", _) => (1, 1),
            ("hundredths" | "centi", _) => (2, 1),
            ("thousandths", _) => (3, 1),
            ("e", Some(places @ 1..=9)) => (places, 2),
            ("x", Some(times @ (10 | 100 | 1000 | 10_000))) => (times.ilog10(), 2),
            _ => return None,
        };
        Some((Exact::decimal(1, places)?, at..at + length))
    })
}

fn plain_unit(words: &[&str], quantity: Option<&Quantity>) -> Option<(Unit, Range<usize>)> {
    let expected = quantity.map(|quantity| quantity.dimension);
    let ends = (1..=words.len()).rev();
    let mut spans = ends.flat_map(|end| (end.saturating_sub(5)..end).map(move |start| start..end));
    spans.find_map(|span| {
        let before = words[..span.start].last().map(|word| word.to_lowercase());
        // `temperature_2m` is measured at two metres, and `orders_per_day` is not a duration.
        if before.as_deref().is_some_and(|word| word == "per" || word.parse::<u64>().is_ok()) {
            return None;
        }
        let (unit, clarity) = spelled(&words[span.clone()], expected)?;
        let stands_alone = words.len() == 1 && words[0].len() > 1 && words[0] != "min";
        let trailing = span.end == words.len() && span.start > 0;
        let credible = match clarity {
            SpellingCertainty::Plain => true,
            SpellingCertainty::Plural => false,
            SpellingCertainty::Fair => {
                (trailing || stands_alone) && expected.is_none_or(|it| it == unit.dimension)
            }
            SpellingCertainty::Obscure => trailing && expected == Some(unit.dimension),
        };
        let start = span.start - usize::from(before.as_deref() == Some("in"));
        credible.then_some((unit, start..span.end))
    })
}

fn spelled(words: &[&str], expected: Option<Dimension>) -> Option<(Unit, SpellingCertainty)> {
    let whole = |words: &[&str], expected| look_up(&words.concat(), expected);
    if let Some(at) = words.iter().position(|word| word.eq_ignore_ascii_case("per")) {
        let below = match &words[at + 1..] {
            [count, rest @ ..] if let Some(count) = Exact::parse(count) => {
                whole(rest, None)?.0.times(count)?
            }
            rest => whole(rest, None)?.0.clone(),
        };
        return Some((whole(&words[..at], None)?.0.per(&below)?, SpellingCertainty::Plain));
    }
    if let Some((unit, clarity)) = whole(words, expected) {
        return Some((unit.clone(), clarity));
    }
    // `mg_dl` and `m_s` leave out the "per".
    let (above, below) = words.split_first().filter(|(_, below)| !below.is_empty())?;
    let ((above, _), (below, _)) = (look_up(above, None)?, whole(below, None)?);
    let unit = above
        .per(below)
        .filter(|_| above.dimension != below.dimension && below.dimension != Dimension::RATIO)?;
    quantity_measured_in(unit.dimension).map(|_| (unit, SpellingCertainty::Plain))
}
