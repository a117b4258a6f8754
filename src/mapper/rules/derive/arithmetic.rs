//! Sums, differences, products and ratios of source fields.

use std::sync::LazyLock;

use regex::Regex;

use crate::mapper::lexicon::Zone;
use crate::mapper::profile::{Family, Profile};
use crate::mapper::rules::scene::best;
use crate::mapper::rules::{Recipe, notation, number};
use crate::stl::checked::Class;
use crate::units::{Unit, unit_named};

type Words = &'static [&'static str];

/// What a name says of how its value comes about: (result, left, operator, right).
const IDENTITIES: [(Words, Words, char, Words); 9] = [
    (
        &["available", "free"],
        &["hand", "stock", "physical", "total"],
        '-',
        &["reserved", "allocated", "committed"],
    ),
    (&["paid"], &["total"], '-', &["balance", "outstanding", "remaining"]),
    (
        &["net"],
        &["gross", "total", "amount"],
        '-',
        &["fee", "tax", "tare", "deduction", "discount"],
    ),
    (
        &["remaining", "outstanding", "free", "available"],
        &["total", "capacity", "limit", "due", "ordered"],
        '-',
        &["used", "paid", "occupied", "filled"],
    ),
    (
        &["used", "occupied"],
        &["total", "capacity", "limit"],
        '-',
        &["free", "available", "remaining"],
    ),
    (&["good", "passed", "successful"], &["total"], '-', &["scrap", "failed", "rejected", "bad"]),
    (&["total", "subtotal", "extended", "notional"], &["price"], '*', &["quantity"]),
    (&["gross", "total"], &["net", "subtotal"], '+', &["tax", "tare"]),
    (&["total", "capacity"], &["used"], '+', &["free", "available"]),
];

/// The target's description is a formula: "Gross less the fee".
pub(super) fn described<'t>(recipe: &mut Recipe<'t>) -> Option<()> {
    static OPERATOR: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r" (minus|less|net of|plus|times|multiplied by|divided by|over|[-−+*×/x]) ")
            .expect("a constant pattern")
    });
    let (scene, target) = (recipe.scene, recipe.target);
    (target.family == Family::Number && !target.column.is_list && !target.column.doc.is_empty())
        .then_some(())?;
    let doc = target.column.doc.to_lowercase();
    let terms = doc
        .split_once("sum of ")
        .map(|(_, terms)| terms)
        .or(target.is_named(&["total"]).then_some(&doc));
    let doc = terms.map_or(doc.clone(), |terms| terms.replace(" and ", " plus "));
    let formula =
        doc.split([';', ':', '=', '(', ')', '.', ',']).find(|clause| OPERATOR.is_match(clause))?;
    let operand = |phrase| scene.named_by(phrase, target, |field| field.family == Family::Number);
    let operands: Vec<&Profile> =
        OPERATOR.split(formula).take(6).map(operand).collect::<Option<_>>()?;
    let operators = OPERATOR.captures_iter(formula).map(|found| match &found[1] {
        "plus" | "+" => '+',
        "times" | "multiplied by" | "*" | "×" | "x" => '*',
        "divided by" | "over" | "/" => '/',
        _ => '-',
    });
    if scene.partner_of(target).is_none_or(|source| is_among(source, &operands)) {
        recipe.confidence = 1.0;
    }
    calculate(recipe, &operands, operators)
}

pub(super) fn named<'t>(recipe: &mut Recipe<'t>) -> Option<()> {
    let (scene, target) = (recipe.scene, recipe.target);
    (target.family == Family::Number && !target.column.is_list).then_some(())?;
    let says = |field: &Profile, words| {
        let is_cryptic = field.column.name().len() < 3;
        field.wording.says(if is_cryptic { Zone::ALL } else { Zone::PATH }, words)
    };
    let operand = |anchor, own: Words, others: Words| {
        scene.nearest(anchor, target, |field| {
            field.family == Family::Number && says(field, own) && !says(field, others)
        })
    };
    let (result, operands, operator) =
        IDENTITIES.iter().find_map(|&(result, left, operator, right)| {
            target.is_named(result).then_some(())?;
            let second = operand(target, right, &[])?;
            let first = operand(second, left, right)?;
            let depth = |field: &Profile| field.path().loops().count();
            let on_one_line =
                first.path().parent() == second.path().parent() && depth(first) == depth(target);
            (operator != '*' || on_one_line).then_some((result, [first, second], operator))
        })?;
    // A price is not the total of its line, however alike they look.
    if scene
        .partner_of(target)
        .is_some_and(|source| is_among(source, &operands) && !source.is_named(result))
    {
        recipe.confidence = 1.0;
    }
    calculate(recipe, &operands, [operator].into_iter())
}

fn is_among(field: &Profile, operands: &[&Profile]) -> bool {
    operands.iter().any(|operand| operand.path() == field.path())
}

fn calculate<'t>(
    recipe: &mut Recipe<'t>,
    operands: &[&'t Profile],
    operators: impl Iterator<Item = char>,
) -> Option<()> {
    let paths: Vec<_> = operands.iter().map(|field| field.path()).collect();
    paths.iter().enumerate().all(|(at, path)| !paths[..at].contains(path)).then_some(())?;
    let unit_of = |field: &Profile| field.measure.as_ref().map(|measure| measure.unit.clone());
    let mut unit: Option<Unit> = unit_of(operands[0]);
    let (mut body, mut said) = (notation::expression(operands[0], "$1"), paths[0].to_string());
    for ((operand, operator), at) in operands[1..].iter().zip(operators).zip(2..) {
        let mut value = notation::expression(operand, &format!("${at}"));
        match (operator, unit.clone(), unit_of(operand)) {
            ('+' | '-', Some(own), Some(other)) => {
                value = format!("({})", other.to(&own)?.difference().expression(&value))
            }
            ('*', Some(own), Some(other)) => unit = own.product(&other),
            ('*', None, other) => unit = other,
            ('/', Some(own), Some(other)) => unit = own.per(&other),
            ('/', None, None) => unit = unit_named("fraction", None),
            _ => {}
        }
        body = format!("{body} {operator} {value}");
        said = format!("{said} {operator} {}", operand.path());
    }
    let is_exact = operands
        .iter()
        .all(|field| !matches!(Class::of(&field.column.ty), Class::Float | Class::Double));
    let is_whole =
        operands.iter().all(|field| field.column.is_integer()) && !body.contains(['/', '.']);
    recipe.compute(
        &paths,
        &body,
        if is_whole {
            Class::LONG
        } else if is_exact {
            Class::Exact { scale: None }
        } else {
            Class::Double
        },
    );
    recipe.doubt(format!("it is computed as {said}"));
    let target_unit = recipe.target.measure.as_ref().map(|measure| measure.unit.dimension);
    number::write_in(recipe, unit.as_ref().filter(|unit| Some(unit.dimension) == target_unit))
}

/// The target names the unit of a value beside it, and the source states that unit once and for all.
pub(super) fn unit_name(recipe: &mut Recipe<'_>) -> Option<()> {
    let (scene, target) = (recipe.scene, recipe.target);
    let codes = target.codes.as_ref().filter(|_| recipe.is_for(&["unit"]))?;
    let beside = scene.pairs.iter().filter(|(_, other)| {
        other.measure.is_none() && other.path().parent() == target.path().parent()
    });
    let named = beside.filter_map(|(source, other)| {
        let stated = &source.measure.as_ref()?.unit;
        let code = codes.values.iter().find(|code| {
            unit_named(&code.label, source.quantity).is_some_and(|unit| unit.equals(stated))
        })?;
        Some(((source, code), other.wording.align(&target.wording, false).likeness()))
    });
    let (source, code) = best(named, -1.0)?;
    recipe.add(Some(&code.value));
    recipe.doubt(format!("it is the unit that {} is in", source.path()));
    Some(())
}
