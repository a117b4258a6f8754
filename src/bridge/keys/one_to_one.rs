//! Refuses a mapping of keys that may give two entities one key, or one entity two.
//!
//! Its reviewer judged it as a mapping of records, for which dropping a field may be right.

use compound_converter::Conversion;
use compound_schema::Path;
use compound_stl::Checked;
use compound_stl::checked::{Node, Op, TemporalKind, Term, TypeClass, Unlisted};
use compound_stl::value::Cast;

const MERGES: &str = "so two entities may get one key";

pub fn objection(conversion: &Conversion) -> Option<String> {
    let fault = conversion.steps.iter().find_map(fault)?;
    let target = conversion.target.as_deref().unwrap_or_default();
    Some(format!("the mapping to {target} {fault}"))
}

fn fault(mapping: &Checked) -> Option<String> {
    let mut used = Vec::new();
    let fault = inspect(&mapping.root, &mut used);
    let is_used = |leaf: &Path| used.iter().any(|it| leaf.starts_with(it) || it.starts_with(leaf));
    let dropped = mapping.source.leaves().into_iter().find(|leaf| !is_used(&leaf.path));
    dropped.map(|leaf| format!("drops `{}`, {MERGES}", leaf.path)).or(fault)
}

/// Adds to `used` the source places whose values are carried over or refused.
fn inspect<'m>(node: &'m Node, used: &mut Vec<&'m Path>) -> Option<String> {
    let invents = || Some("fills a field that old keys lack, so an entity may get two keys".into());
    let (parts, own): (Vec<&Node>, _) = match node {
        Node::Unless { refused, then } => {
            used.extend(refused);
            (vec![then], None)
        }
        Node::Record(record) => (record.fields.iter().collect(), None),
        Node::Each { item, .. } => (vec![item], None),
        Node::Items(items) => (items.iter().collect(), None),
        Node::Entries(entries) => (entries.iter().map(|(_, it)| it).collect(), None),
        Node::Union(arms) => (arms.iter().map(|(_, it)| it).collect(), None),
        Node::Or { first, .. } => (vec![first], Some(format!("gives null a default, {MERGES}"))),
        Node::Value(formula) if !formula.inputs.is_empty() => {
            used.extend(&formula.inputs);
            let how = merges(&formula.term);
            (Vec::new(), how.map(|how| format!("{how} `{}`, {MERGES}", formula.inputs[0])))
        }
        Node::AsIs(from) | Node::Repeat { from, .. } => {
            used.push(from);
            (Vec::new(), None)
        }
        Node::Value(_) | Node::Null | Node::Absent | Node::Missing => (Vec::new(), invents()),
    };
    parts.into_iter().fold(own, |found, part| {
        let more = inspect(part, used);
        found.or(more)
    })
}

/// What a function does with keys is left to its reviewer.
fn merges(term: &Term) -> Option<&'static str> {
    let own = match &term.op {
        Op::Cast(operand, cast) if rounds(&operand.ty.class, *cast) => Some("rounds"),
        // As with 7 and 007.
        Op::Cast(operand, cast)
            if operand.ty.class == TypeClass::Text && !matches!(cast, Cast::Text | Cast::Bytes) =>
        {
            Some("reads a value of several spellings from")
        }
        Op::Coalesce(terms) if terms.first().is_some_and(|it| it.ty.nullable) => {
            Some("gives a default to")
        }
        Op::Link(_, table) => {
            let results = Vec::from_iter(table.pairs.iter().map(|(_, result)| result));
            let repeats = (1..results.len()).any(|at| results[..at].contains(&results[at]));
            (repeats || matches!(table.unlisted, Unlisted::Become(_))).then_some("merges values of")
        }
        _ => None,
    };
    own.or_else(|| term.operands().into_iter().find_map(merges))
}

fn rounds(from: &TypeClass, cast: Cast) -> bool {
    let places = match cast {
        Cast::Integer(_) => 0,
        Cast::Decimal { scale, .. } => scale,
        Cast::Float | Cast::Double => return from.is_number() && !fits_float(from, cast),
        Cast::Boolean => return from.is_number(),
        _ => {
            let to = match cast {
                Cast::Date => TemporalKind::Date,
                Cast::Time(unit) => TemporalKind::Time(unit),
                Cast::Timestamp { unit, local } => TemporalKind::Timestamp { unit, local },
                _ => return false,
            };
            return from.moment().is_some_and(|from| from.join(to) != Some(to));
        }
    };
    from.is_number() && from.scale().is_none_or(|scale| scale > places)
}

fn fits_float(from: &TypeClass, cast: Cast) -> bool {
    *from == TypeClass::Float
        || cast == Cast::Double && [TypeClass::INT, TypeClass::Double].contains(from)
}
