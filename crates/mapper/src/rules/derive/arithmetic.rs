//! Sums, differences, products and ratios of source fields.

use std::sync::LazyLock;

use compound_gate::units::{Unit, unit_named};
use compound_stl::checked::TypeClass;
use regex::Regex;

use crate::lexicon::{WORDS, WordSource};
use crate::profile::{ColumnProfile, ValueFamily};
use crate::rules::{CandidateBuilder, notation, number};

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
    calculate(builder, &operands, operators)
}

pub(super) fn named<'t>(builder: &mut CandidateBuilder<'t>) -> Option<()> {
    let (context, target) = (builder.context, builder.target);
    (target.family == ValueFamily::Number && !target.column.is_list).then_some(())?;
    let says = |field: &ColumnProfile, words: &[&str]| field.wording.says(WordSource::PATH, words);
    let operand = |anchor, own: &[&str], others: &[&str]| {
        context.nearest(anchor, target, |field| {
            field.family == ValueFamily::Number && says(field, own) && !says(field, others)
        })
    };
    let (result, operands, operator) =
        WORDS.identities.iter().find_map(|(result, left, operator, right)| {
            target.is_named(result).then_some(())?;
            let second = operand(target, right, &[])?;
            let first = operand(second, left, right)?;
            let on_one_line = first.path().parent() == second.path().parent();
            (*operator != '*' || on_one_line).then_some((result, [first, second], *operator))
        })?;
    // An operand that has the result's name may be the result already.
    builder.support = f32::from(!operands.iter().any(|it| it.is_named(result)));
    calculate(builder, &operands, [operator].into_iter())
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
    builder.assume(format!("it is computed as {said}"));
    let target_unit = builder.target.measure.as_ref().map(|measure| measure.unit.dimension);
    number::write_in(builder, unit.as_ref().filter(|unit| Some(unit.dimension) == target_unit))
}
