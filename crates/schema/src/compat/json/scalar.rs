//! Types, bounds, patterns and listed values.

use std::fmt::Display;

use foldhash::HashSet;
use serde_json::Value;

use super::JsonChecker;
use crate::compat::Rule;
use crate::compat::search::Differences;
use crate::json::{Bounds, NodeId, NodeKind, NumberRules, StringRules};

/// A keyword that sets a bound, and the rules that refuse a new one and a tighter one.
pub(super) struct BoundKeyword(pub &'static str, pub Rule, pub Rule);

const LENGTH: [BoundKeyword; 2] = [
    BoundKeyword("minLength", Rule::MinLengthAdded, Rule::MinLengthIncreased),
    BoundKeyword("maxLength", Rule::MaxLengthAdded, Rule::MaxLengthDecreased),
];
const INCLUSIVE: [BoundKeyword; 2] = [
    BoundKeyword("minimum", Rule::MinimumAdded, Rule::MinimumIncreased),
    BoundKeyword("maximum", Rule::MaximumAdded, Rule::MaximumDecreased),
];
const EXCLUSIVE: [BoundKeyword; 2] = [
    BoundKeyword("exclusiveMinimum", Rule::ExclusiveMinimumAdded, Rule::ExclusiveMinimumIncreased),
    BoundKeyword("exclusiveMaximum", Rule::ExclusiveMaximumAdded, Rule::ExclusiveMaximumDecreased),
];

/// Compares two nodes without looking into any subschema.
pub(super) fn compare(diff: &JsonChecker<'_>, read: NodeId, written: NodeId) -> Differences {
    let (reader, writer) = (diff.reader.target(read), diff.writer.target(written));
    let mut found = Differences::default();
    match (&reader.shape, &writer.shape) {
        (NodeKind::String(reader), NodeKind::String(writer)) => strings(reader, writer, &mut found),
        (NodeKind::Number(reader), NodeKind::Number(writer)) => numbers(reader, writer, &mut found),
        (NodeKind::Enum(reader), NodeKind::Enum(writer)) => {
            enums("/enum", reader, writer, &mut found)
        }
        (read @ NodeKind::Const(_), written @ NodeKind::Const(_)) => {
            enums("/const", read.listed(), written.listed(), &mut found);
        }
        (NodeKind::Null, NodeKind::Null)
        | (NodeKind::Boolean, NodeKind::Boolean)
        | (NodeKind::Conditional, NodeKind::Conditional) => {}
        (NodeKind::Unresolved(reader), NodeKind::Unresolved(writer)) if reader == writer => {}
        _ if reader.is_connect_bytes() && writer.is_connect_bytes() => {}
        _ => {
            let (reader, writer) = (diff.reader.describe(read), diff.writer.describe(written));
            let cause = format_args!("the writer has {writer}, and the reader takes {reader}");
            found.add(Rule::TypeChanged, "", cause);
        }
    }
    found
}

pub(super) fn bounds(
    [min, max]: &[BoundKeyword; 2],
    reader: Bounds,
    writer: Bounds,
    found: &mut Differences,
) {
    let sides = [
        (min, reader.min, writer.min, reader.min > writer.min),
        (max, reader.max, writer.max, reader.max < writer.max),
    ];
    for (BoundKeyword(keyword, added, tightened), reader, writer, is_tighter) in sides {
        match (reader, writer) {
            (Some(reader), None) => differs(*added, keyword, reader, "none", found),
            (Some(reader), Some(writer)) if is_tighter => {
                differs(*tightened, keyword, reader, writer, found)
            }
            _ => {}
        }
    }
}

fn differs(
    rule: Rule,
    keyword: &str,
    reader: impl Display,
    writer: impl Display,
    found: &mut Differences,
) {
    let cause = format_args!("the reader's {keyword} is {reader}, and the writer has {writer}");
    found.add(rule, format_args!("/{keyword}"), cause);
}

fn strings(reader: &StringRules, writer: &StringRules, found: &mut Differences) {
    bounds(&LENGTH, reader.length, writer.length, found);
    let Some(pattern) = reader.pattern.as_ref().filter(|_| reader.pattern != writer.pattern) else {
        return;
    };
    let pattern = format_args!("`{pattern}`");
    match &writer.pattern {
        None => differs(Rule::PatternAdded, "pattern", pattern, "none", found),
        Some(other) => {
            differs(Rule::PatternChanged, "pattern", pattern, format_args!("`{other}`"), found)
        }
    }
}

fn numbers(reader: &NumberRules, writer: &NumberRules, found: &mut Differences) {
    if reader.is_integer && !writer.is_integer {
        found.add(
            Rule::TypeNarrowed,
            "",
            "the writer may send fractions, and the reader takes integers",
        );
    }
    bounds(&INCLUSIVE, reader.inclusive, writer.inclusive, found);
    bounds(&EXCLUSIVE, reader.exclusive, writer.exclusive, found);
    match (reader.multiple_of, writer.multiple_of) {
        (Some(step), None) => differs(Rule::MultipleOfAdded, "multipleOf", step, "none", found),
        (Some(step), Some(other)) if !divides(step, other) => {
            let rule = if divides(other, step) {
                Rule::MultipleOfExpanded
            } else {
                Rule::MultipleOfChanged
            };
            differs(rule, "multipleOf", step, other, found);
        }
        _ => {}
    }
}

/// Allows for the rounding of decimal fractions, under which 0.3 / 0.1 is not 3.
fn divides(divisor: f64, multiple: f64) -> bool {
    let ratio = multiple / divisor;
    divisor == multiple || (ratio - ratio.round()).abs() <= 4.0 * f64::EPSILON * ratio
}

fn enums(step: &str, reader: &[Value], writer: &[Value], found: &mut Differences) {
    let known: HashSet<&Value> = reader.iter().collect();
    let missing = writer.iter().filter(|value| !known.contains(value));
    let missing = Vec::from_iter(missing.map(Value::to_string));
    if !missing.is_empty() {
        let written: HashSet<&Value> = writer.iter().collect();
        let rule = if known.is_subset(&written) {
            Rule::EnumArrayNarrowed
        } else {
            Rule::EnumArrayChanged
        };
        let missing = missing.join(", ");
        found.add(
            rule,
            step,
            format_args!("the writer may send {missing}, which the reader does not list"),
        );
    }
}
