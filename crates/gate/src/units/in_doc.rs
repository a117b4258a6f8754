//! Finds the unit that a description states: "Tenths of a degree Fahrenheit", "Speed, km/h".

use std::sync::LazyLock;

use compound_stl::value::Exact;
use regex::Regex;

use super::table::{SpellingCertainty, look_up};
use super::{Dimension, Quantity, Unit};

/// A unit after one of these is a place or a period, as in "over the last hour".
const NOT_BEFORE_A_UNIT: [&str; 14] = [
    "per", "/", "past", "last", "next", "each", "every", "this", "that", "the", "an", "one",
    "previous", "not",
];

/// Reads text that is a unit and nothing else, such as a `unit` attribute or an enum's symbol.
pub fn unit_named(text: &str, quantity: Option<&Quantity>) -> Option<Unit> {
    let text = text.replace(['[', ']'], "").replace('_', " ");
    let tokens = tokens(&text);
    let (unit, _, length) = expression(&tokens, quantity.map(|quantity| quantity.dimension))?;
    (length == tokens.len()).then_some(unit)
}

pub fn unit_in_doc(doc: &str, quantity: Option<&Quantity>) -> Option<Unit> {
    static CLAUSE_END: LazyLock<Regex> = LazyLock::new(|| pattern(r"[;:()\[\]\n]|[,.](\s|$)"));
    let expected = quantity.map(|quantity| quantity.dimension);
    let mut found = Vec::new();
    for clause in CLAUSE_END.split(doc).take(12) {
        found.extend(units_in_clause(&tokens(clause), expected));
    }
    let fitting = found.iter().position(|unit| Some(unit.dimension) == expected).unwrap_or(0);
    let unit = found.into_iter().nth(fitting);
    match (unit, stored_times(doc)) {
        (Some(unit), Some(multiple)) => unit.times(multiple),
        (None, Some(multiple)) => quantity?.units.first()?.times(multiple),
        (unit, None) => unit,
    }
}

/// The range in "0 to 100", "0-1" or "between 0 and 255".
pub fn range_in_doc(doc: &str) -> Option<(f64, f64)> {
    static RANGE: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r"(?:^|[ (\[])(-?[0-9]+(?:\.[0-9]+)?) ?(?:to|and|\.\.\.?|-|–) ?([0-9]+(?:\.[0-9]+)?)(?:$|[ ,;.)\]%])",
        )
    });
    let range = RANGE.captures(doc)?;
    let (low, high) = (range[1].parse().ok()?, range[2].parse().ok()?);
    (low < high).then_some((low, high))
}

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("a constant pattern")
}

fn tokens(clause: &str) -> Vec<&str> {
    static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r"1/[0-9][0-9,]*|10\^-[0-9]|[0-9]+(?:\.[0-9]+)?(?:e-?[0-9])?|[°µμ℃℉Ω]?[A-Za-z]+(?:'s|[23²³])?|[°%‰/℃℉Ω]",
        )
    });
    TOKEN.find_iter(clause).take(40).map(|token| token.as_str()).collect()
}

fn units_in_clause(tokens: &[&str], expected: Option<Dimension>) -> Vec<Unit> {
    let (mut found, mut at) = (Vec::new(), 0);
    while at < tokens.len() {
        let Some((unit, clarity, length)) =
            expression(&tokens[at..], expected).filter(|_| tokens[at] != "a")
        else {
            at += 1;
            continue;
        };
        let lead: Vec<String> = tokens[..at].iter().map(|token| token.to_lowercase()).collect();
        let lead: Vec<&str> = lead.iter().map(String::as_str).collect();
        let rest = &tokens[at + length..];
        let multiple = multiple_before(&lead);
        let set_apart = multiple.is_some()
            || matches!(lead.as_slice(), [] | [.., "in" | "as" | "unix" | "epoch" | "whole"])
                && rest.first().is_none_or(|next| follows_a_unit(next));
        let fits = expected.is_none_or(|expected| expected == unit.dimension);
        let credible = match clarity {
            SpellingCertainty::Plain => true,
            SpellingCertainty::Plural => multiple.is_some(),
            SpellingCertainty::Fair => set_apart || rest.is_empty() && expected.is_some() && fits,
            SpellingCertainty::Obscure => {
                set_apart && fits && (rest.is_empty() || multiple.is_some())
            }
        };
        let elsewhere = lead
            .last()
            .is_some_and(|last| NOT_BEFORE_A_UNIT.contains(last) || number(last).is_some());
        match multiple {
            Some(multiple) if credible => found.extend(unit.times(multiple)),
            None if credible
                && (!elsewhere || unit.name == "percent" || unit.name == "minorunit") =>
            {
                found.push(unit)
            }
            _ => {}
        }
        at += length;
    }
    found
}

fn follows_a_unit(word: &str) -> bool {
    ["since", "above", "below", "from", "of", "at", "over", "after", "before", "until", "to"]
        .contains(&word)
}

/// The unit that `tokens` begins with, and how many of them it takes.
fn expression(
    tokens: &[&str],
    expected: Option<Dimension>,
) -> Option<(Unit, SpellingCertainty, usize)> {
    let longest = |tokens: &[&str], expected| {
        (1..=tokens.len().min(3)).rev().find_map(|length| {
            look_up(&tokens[..length].concat(), expected)
                .map(|(unit, clarity)| (unit.clone(), clarity, length))
        })
    };
    let (mut unit, mut clarity, mut length) = longest(tokens, expected)?;
    while let Some(&("per" | "/" | "a" | "an")) = tokens.get(length) {
        let count = tokens.get(length + 1).and_then(|count| number(count));
        let start = length + 1 + usize::from(count.is_some());
        let Some((below, _, taken)) = longest(&tokens[start..], None) else { break };
        let below = count.map_or(Some(below.clone()), |count| below.times(count))?;
        // A rate a year is still a ratio, and a price per kWh is still money.
        if ![Dimension::RATIO, Dimension::MONEY].contains(&unit.dimension) {
            unit = unit.per(&below)?;
        }
        (clarity, length) = (SpellingCertainty::Plain, start + taken);
    }
    Some((unit, clarity, length))
}

/// The size of a step in "tenths of a", "multiples of 100" or "0.1".
fn multiple_before(lead: &[&str]) -> Option<Exact> {
    let count = lead
        .iter()
        .rposition(|word| !["of", "a", "an", "one", "the", "th", "ths"].contains(word))?;
    let places =
        ["tenth", "hundredth", "thousandth", "", "", "millionth"].iter().position(|word| {
            !word.is_empty() && lead[count].strip_suffix('s').unwrap_or(lead[count]) == *word
        });
    if let Some(places) = places {
        return Exact::decimal(1, places as u32 + 1);
    }
    let step = match lead[count] {
        "thousand" if count == 0 => return Some(1000_i64.into()),
        "hundreds" => return Some(100_i64.into()),
        "thousands" => return Some(1000_i64.into()),
        "millions" => return Some(1_000_000_i64.into()),
        text => number(text).filter(|step| step.numerator() > 0)?,
    };
    match &lead[..count] {
        [.., "multiples" | "units" | "steps" | "increments" | "ticks", "of"] => Some(step),
        [] | [.., "in" | "unit" | "units"] if step.to_double() < 1.0 || count > 0 => Some(step),
        _ => None,
    }
}

/// The step of a value that is stored multiplied, as in "degrees times 1e7" or "x10".
fn stored_times(doc: &str) -> Option<Exact> {
    static TIMES: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r"(?:^|[ (,])(?:[xX×*]|[Tt]imes|[Mm]ultiplied by|[Ss]caled by|[Dd]ivide by) ?(10\^[0-9]|1[eE][0-9]|1[0,]*0|ten)(?:$|[ ,;.)])",
        )
    });
    number(&TIMES.captures(doc)?[1].replace("ten", "10"))?.reciprocal()
}

fn number(text: &str) -> Option<Exact> {
    let text = text.replace(',', "").replace("10^", "1e");
    match text.strip_prefix("1/") {
        Some(denominator) => Exact::parse(denominator)?.reciprocal(),
        None => Exact::parse(&text),
    }
}

#[cfg(test)]
mod tests {
    use super::super::quantity_named;
    use super::*;

    #[test]
    fn descriptions_state_units_in_many_ways() {
        let stated = |doc, word| unit_in_doc(doc, quantity_named(word)).map(|unit| unit.name);
        for (doc, word, unit) in [
            ("Tenths of a degree Fahrenheit", "", "0.1 °F"),
            ("Miles per hour", "", "mile/hour"),
            ("mm, past hour", "rain", "mm"),
            ("Multiples of 100 ms", "", "100 ms"),
            ("Measured at 10 m, in knots", "speed", "knot"),
            ("Degrees times 1e7", "latitude", "0.0000001 degree"),
            ("mb", "pressure", "hPa"),
        ] {
            assert_eq!(stated(doc, word).as_deref(), Some(unit), "{doc}");
        }
        for doc in
            ["Free text, at most 1 kB", "Orders in the last hour", "A count", "Day of the week"]
        {
            assert_eq!(stated(doc, ""), None, "{doc}");
        }
    }
}
