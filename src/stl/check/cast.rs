//! Which casts make sense, and the few that are made without being asked for.

use super::Verdict;
use super::typing::{derived, wrong_type};
use crate::schema::model::{IntegerType, Kind, TimeUnit, Type};
use crate::stl::checked::{Class, Link, Moment, Op, Term, Unlisted};
use crate::stl::syntax::TypeName;
use crate::stl::value::{Cast, Value};

/// `target` is the field that the value is for. It supplies what `to` leaves open.
pub(super) fn cast(
    term: Term,
    to: TypeName,
    epoch: Option<TimeUnit>,
    target: &Type,
) -> Verdict<Term> {
    let (from, class) = (term.ty.class.clone(), class_of(to, target));
    let unknown = matches!(from, Class::Null | Class::Any);
    let refused =
        |help: &str| wrong_type(format!("{from} cannot be cast to {to}")).suggest(help).about(to);

    if let Some(unit) = epoch {
        let (true, Class::Moment(moment)) = (unknown || from.is_number() || from.is_text(), &class)
        else {
            return Err(refused("FROM epoch turns a number into a date, a time or a timestamp"));
        };
        let counted = match moment {
            Moment::Time(_) => {
                apply(term, Cast::FromMidnight(unit), Class::Moment(Moment::Time(TimeUnit::Nanos)))
            }
            _ => apply(term, Cast::FromEpoch(unit), Class::Moment(Moment::INSTANT)),
        };
        return Ok(apply(counted, moment.cast(), class.clone()));
    }

    let textual = unknown || from.is_text();
    let cast = match (to, &class) {
        (TypeName::Epoch(unit), _) if textual || from.moment().is_some() => {
            return Ok(apply(as_moment(term), Cast::ToEpoch(unit), class));
        }
        (TypeName::Epoch(_), _) => {
            return Err(refused(
                "epoch counts a date or a time; to change a number's unit, use SCALE",
            ));
        }
        (_, Class::Symbols(_)) if matches!((&from, &target.kind), (Class::Integer(_), Kind::Enum(it)) if it.is_open) =>
        {
            return Ok(apply(term, Cast::Text, class));
        }
        (_, Class::Symbols(symbols)) if textual => return Ok(one_of(term, symbols)),
        (TypeName::Enum, _) => {
            return Err(refused(
                "only text can be cast to an enum, and only for a target that is one; use LINK",
            ));
        }
        (_, Class::Text) if from.is_text() => return Ok(Term { ty: term.ty.with(class), ..term }),
        (_, Class::Text) if matches!(from, Class::Array(_) | Class::Map(_)) => {
            return Err(refused("APPLY join or to_json"));
        }
        (_, Class::Text) => Cast::Text,
        (_, Class::Bytes) if textual || from == Class::Bytes => Cast::Bytes,
        (_, Class::Moment(_)) if from.is_number() => {
            return Err(refused("say what the number counts, as in FROM epoch(ms)"));
        }
        (_, Class::Moment(moment)) if from.moment().map_or(textual, |own| own.has(*moment)) => {
            moment.cast()
        }
        _ if from.moment().is_some() && class.is_number() => {
            return Err(refused("say what the number is to count, as in TO epoch(ms)"));
        }
        _ => (textual || from.is_number() || from == Class::Boolean)
            .then(|| scalar_cast(to, &class))
            .flatten()
            .ok_or_else(|| refused("compute the value with GEN and APPLY, or list it with LINK"))?,
    };
    Ok(apply(term, cast, class))
}

fn scalar_cast(to: TypeName, class: &Class) -> Option<Cast> {
    Some(match (to, class) {
        (TypeName::Decimal { precision, scale }, _) => Cast::Decimal { precision, scale },
        (_, Class::Boolean) => Cast::Boolean,
        (_, Class::Integer(width)) => Cast::Integer(*width),
        (_, Class::Float) => Cast::Float,
        (_, Class::Double) => Cast::Double,
        _ => return None,
    })
}

pub(super) fn class_of(name: TypeName, target: &Type) -> Class {
    let (target_unit, local) = match target.kind {
        Kind::Time(unit) => (unit, false),
        Kind::Timestamp { unit, local } => (unit, local),
        _ => (TimeUnit::Nanos, false),
    };
    match (name, &target.kind) {
        (TypeName::Boolean, _) => Class::Boolean,
        (TypeName::Int, _) => Class::INT,
        (TypeName::Long | TypeName::Integer, Kind::Integer(width @ IntegerType::U64))
        | (TypeName::Integer, Kind::Integer(width @ IntegerType::Unbounded)) => {
            Class::Integer(*width)
        }
        (TypeName::Long | TypeName::Integer | TypeName::Epoch(_), _) => Class::LONG,
        (TypeName::Float, _) => Class::Float,
        (TypeName::Double | TypeName::Number, _) => Class::Double,
        (TypeName::Decimal { scale, .. }, _) => Class::Exact { scale: Some(scale) },
        (TypeName::String, _) => Class::Text,
        (TypeName::Bytes, _) => Class::Bytes,
        (TypeName::Date, _) => Class::Moment(Moment::Date),
        (TypeName::Time(unit), _) => Class::Moment(Moment::Time(unit.unwrap_or(target_unit))),
        (TypeName::Timestamp(unit), _) => {
            Class::Moment(Moment::Timestamp { unit: unit.unwrap_or(target_unit), local })
        }
        (TypeName::Enum, Kind::Enum(_)) => Class::of(target),
        (
            TypeName::Enum
            | TypeName::Array
            | TypeName::Map
            | TypeName::Record
            | TypeName::Union
            | TypeName::Any,
            _,
        ) => Class::Any,
    }
}

/// Reads a JSON Schema's date or time text as the moment that it is.
pub(super) fn as_moment(term: Term) -> Term {
    match term.ty.class {
        Class::MomentText(moment) => apply(term, moment.cast(), Class::Moment(moment)),
        _ => term,
    }
}

/// Makes a value of another class one of `class`, rounding it if need be.
pub(super) fn conform(term: Term, class: &Class) -> Option<Term> {
    let own = &term.ty.class;
    let cast = match class {
        _ if own == class || *own == Class::Null || *class == Class::Any => return Some(term),
        Class::Text | Class::MomentText(_) if own.is_text() => {
            return Some(Term { ty: term.ty.with(class.clone()), ..term });
        }
        Class::Symbols(symbols) => {
            return Some(one_of(apply(term, Cast::Text, Class::Text), symbols));
        }
        Class::Text => Cast::Text,
        Class::Boolean => Cast::Boolean,
        Class::Integer(width) => Cast::Integer(*width),
        Class::Exact { scale: Some(scale) } => Cast::Decimal { precision: u32::MAX, scale: *scale },
        Class::Float => Cast::Float,
        Class::Double => Cast::Double,
        Class::Moment(moment) => moment.cast(),
        _ => return None,
    };
    Some(apply(term, cast, class.clone()))
}

pub(super) fn apply(term: Term, cast: Cast, class: Class) -> Term {
    derived(term, class, |term| Op::Cast(term, cast))
}

fn one_of(term: Term, symbols: &[String]) -> Term {
    let pairs = symbols
        .iter()
        .map(|symbol| Value::from(symbol.clone()))
        .map(|symbol| (symbol.clone(), symbol));
    let link = Link { pairs: pairs.collect(), unlisted: Unlisted::Fail };
    derived(term, Class::Symbols(symbols.to_vec()), |term| Op::Link(term, link))
}
