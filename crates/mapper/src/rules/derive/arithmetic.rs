//! Sums, differences, products and ratios of source fields.

use std::sync::LazyLock;

use compound_gate::units::{Unit, unit_named};
use compound_stl::checked::TypeClass;
use regex::Regex;

use crate::lexicon::WordSource;
use crate::profile::{ColumnProfile, ValueFamily};
use crate::rules::context::best;
use crate::rules::{CandidateBuilder, notation, number};

type OperandWords = &'static [&'static str];

/// What a name says of how its value comes about: (result, left, operator, right).
const IDENTITIES: [(OperandWords, OperandWords, char, OperandWords); 9] = [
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
pub(super) fn described<'t>(builder: &mut CandidateBuilder<'t>) -> Option<()> {
    static OPERATOR: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r" (minus|less|net of|plus|times|multiplied by|divided by|over|[-−+*×/x]) ")
            .expect("a constant pattern")
    });
    let (context, target) = (builder.context, builder.target);
    (target.family == ValueFamily::Number
        && !target.column.is_list
        && !target.column.doc.is_empty())
    .then_some(())?;
    let doc = target.column.doc.to_lowercase();
    let terms = doc
        .split_once("sum of ")
        .map(|(_, terms)| terms)
        .or(target.is_named(&["total"]).then_some(&doc));
    let doc = terms.map_or(doc.clone(), |terms| terms.replace(" and ", " plus "));
    let formula =
        doc.split([';', ':', '=', '(', ')', '.', ',']).find(|clause| OPERATOR.is_match(clause))?;
    let operand =
        |phrase| context.named_by(phrase, target, |field| field.family == ValueFamily::Number);
    let operands: Vec<&ColumnProfile> =
        OPERATOR.split(formula).take(6).map(operand).collect::<Option<_>>()?;
    let operators = OPERATOR.captures_iter(formula).map(|found| match &found[1] {
        "plus" | "+" => '+',
        "times" | "multiplied by" | "*" | "×" | "x" => '*',
        "divided by" | "over" | "/" => '/',
        _ => '-',
    });
    if context.partner_of(target).is_none_or(|source| is_among(source, &operands)) {
        builder.confidence = 1.0;
    }
    calculate(builder, &operands, operators)
}

pub(super) fn named<'t>(builder: &mut CandidateBuilder<'t>) -> Option<()> {
    let (context, target) = (builder.context, builder.target);
    (target.family == ValueFamily::Number && !target.column.is_list).then_some(())?;
    let says = |field: &ColumnProfile, words| {
        let is_cryptic = field.column.name().len() < 3;
        field.wording.says(if is_cryptic { WordSource::ALL } else { WordSource::PATH }, words)
    };
    let operand = |anchor, own: OperandWords, others: OperandWords| {
        context.nearest(anchor, target, |field| {
            field.family == ValueFamily::Number && says(field, own) && !says(field, others)
        })
    };
    let (result, operands, operator) =
        IDENTITIES.iter().find_map(|&(result, left, operator, right)| {
            target.is_named(result).then_some(())?;
            let second = operand(target, right, &[])?;
            let first = operand(second, left, right)?;
            let depth = |field: &ColumnProfile| field.path().loops().count();
            let on_one_line =
                first.path().parent() == second.path().parent() && depth(first) == depth(target);
            (operator != '*' || on_one_line).then_some((result, [first, second], operator))
        })?;
    // A price is not the total of its line, however alike they look.
    if context
        .partner_of(target)
        .is_some_and(|source| is_among(source, &operands) && !source.is_named(result))
    {
        builder.confidence = 1.0;
    }
    calculate(builder, &operands, [operator].into_iter())
}

fn is_among(field: &ColumnProfile, operands: &[&ColumnProfile]) -> bool {
    operands.iter().any(|operand| operand.path() == field.path())
}

fn calculate<'t>(
    builder: &mut CandidateBuilder<'t>,
    operands: &[&'t ColumnProfile],
    operators: impl Iterator<Item = char>,
) -> Option<()> {
    let paths: Vec<_> = operands.iter().map(|field| field.path()).collect();
    paths.iter().enumerate().all(|(at, path)| !paths[..at].contains(path)).then_some(())?;
    let unit_of =
        |field: &ColumnProfile| field.measure.as_ref().map(|measure| measure.unit.clone());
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
    let is_exact = operands.iter().all(|field| {
        !matches!(TypeClass::of(&field.column.ty), TypeClass::Float | TypeClass::Double)
    });
    let is_whole =
        operands.iter().all(|field| field.column.is_integer()) && !body.contains(['/', '.']);
    builder.compute(
        &paths,
        &body,
        if is_whole {
            TypeClass::LONG
        } else if is_exact {
            TypeClass::Exact { scale: None }
        } else {
            TypeClass::Double
        },
    );
    builder.doubt(format!("it is computed as {said}"));
    let target_unit = builder.target.measure.as_ref().map(|measure| measure.unit.dimension);
    number::write_in(builder, unit.as_ref().filter(|unit| Some(unit.dimension) == target_unit))
}

/// The target names the unit of a value beside it, and the source states that unit once and for all.
pub(super) fn unit_name(builder: &mut CandidateBuilder<'_>) -> Option<()> {
    let (context, target) = (builder.context, builder.target);
    let codes = target.codes.as_ref().filter(|_| builder.is_for(&["unit"]))?;
    let beside = context.pairs.iter().filter(|(_, other)| {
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
    builder.add(Some(&code.value));
    builder.doubt(format!("it is the unit that {} is in", source.path()));
    Some(())
}
