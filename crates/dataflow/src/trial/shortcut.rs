//! What is known of a formula with one input before any record is seen.

use compound_schema::model::{Encoding, IntegerType, Kind, Type};
use compound_stl::checked::{Op, Term, TypeClass};
use compound_stl::value::{Cast, Date, Exact, Value};
use foldhash::HashMap;
use num_integer::Integer;

use super::fate::{Fate, TracedFormula};
use crate::read::Slot;

/// The fate of a value that is not null, without running the formula.
#[derive(Debug)]
pub(super) enum Shortcut {
    None,
    Kept,
    /// An integer or a count of time is rounded unless it is a multiple of this.
    Multiples(i64),
    /// For each of an enum's symbols, or for false and true.
    Table(Vec<Fate>),
    /// A number of JSON Schema is rounded if it has more digits than a double.
    Numerals,
}

impl Shortcut {
    pub fn new(formula: &TracedFormula, input: &Type, target: &Type) -> Self {
        let term = formula.term();
        let is_narrowed = input.encoding == Encoding::Json
            && target.encoding != Encoding::Json
            && target.kind == Kind::Double;
        let all: Vec<Value<'_>> = match &input.kind {
            Kind::Double if keeps_values(term) && is_narrowed && !term.computes() => {
                return Self::Numerals;
            }
            _ if keeps_values(term) => return Self::Kept,
            Kind::Boolean => vec![false.into(), true.into()],
            Kind::Enum(symbols) => symbols.names().map(Value::from).collect(),
            kind => {
                return match Multiple::of(term, kind).map(|it| i64::try_from(it.modulus)) {
                    Some(Ok(1)) => Self::Kept,
                    Some(Ok(modulus)) => Self::Multiples(modulus),
                    _ => Self::None,
                };
            }
        };
        // With so few values, their results show which of them merge, whatever the formula is.
        let result = |it: &Value<'_>| term.eval(&|_| Ok(it.borrowed())).map(|it| it.to_json_text());
        let (results, mut uses) = (Vec::from_iter(all.iter().map(result)), HashMap::default());
        results.iter().flatten().for_each(|result| *uses.entry(result).or_insert(0) += 1);
        let fate = |(value, result): (&Value<'_>, &Result<String, _>)| {
            let mut traced = Fate::Kept;
            formula.trace(std::slice::from_ref(value), &mut Vec::new(), |_, fate| traced = fate);
            match result {
                _ if traced == Fate::Dropped => traced,
                Ok(result) if uses[result] > 1 => Fate::Merged,
                _ => Fate::Kept,
            }
        };
        let fates = Vec::from_iter(all.iter().zip(&results).map(fate));
        let is_open = matches!(&input.kind, Kind::Enum(symbols) if symbols.is_open);
        match !is_open && fates.iter().all(|fate| *fate == Fate::Kept) {
            true => Self::Kept,
            false => Self::Table(fates),
        }
    }

    #[inline]
    pub fn fate(&self, slot: Slot, input: &[u8]) -> Option<Fate> {
        match (self, slot) {
            (Self::Kept, _) => Some(Fate::Kept),
            (Self::Multiples(modulus), Slot::Integer(count)) => {
                Some(if count % modulus == 0 { Fate::Kept } else { Fate::Rounded })
            }
            (Self::Table(fates), Slot::Symbol(position)) => fates.get(position).copied(),
            (Self::Table(fates), Slot::False | Slot::True) => {
                fates.get(usize::from(slot == Slot::True)).copied()
            }
            (Self::Numerals, Slot::Number(span)) => match Value::from_numeral(span.of(input), true)
            {
                Ok(Value::Double(_)) => Some(Fate::Kept),
                _ => Some(Fate::Rounded),
            },
            _ => None,
        }
    }
}

/// The cast that writing a number of `class` to `target` amounts to, if that may round.
pub(super) fn implied_cast(class: &TypeClass, target: &Type) -> Option<Cast> {
    // JSON Schema's numbers have no width.
    let has_width = target.encoding != Encoding::Json;
    match target.kind {
        Kind::Float if has_width && *class != TypeClass::Float => Some(Cast::Float),
        Kind::Double if has_width && !fits_a_double(class) => Some(Cast::Double),
        _ => None,
    }
}

fn fits_a_double(class: &TypeClass) -> bool {
    use IntegerType::{I32, U32};
    matches!(class, TypeClass::Float | TypeClass::Double | TypeClass::Integer(I32 | U32))
}

fn keeps_values(term: &Term) -> bool {
    match &term.op {
        Op::Input(_) => true,
        Op::Scale(operand, factor) => factor.numerator() != 0 && keeps_values(operand),
        Op::Cast(operand, Cast::Double) => {
            fits_a_double(&operand.ty.class) && keeps_values(operand)
        }
        Op::Shift(operand, _) | Op::Not(operand) | Op::Cast(operand, Cast::Text | Cast::Bytes) => {
            keeps_values(operand)
        }
        Op::Call { function, arguments, .. } if function.name == "to_json" => {
            arguments.iter().all(keeps_values)
        }
        _ => term.unless_null().is_some_and(keeps_values),
    }
}

/// A term that is its input times `factor` plus `offset`, for each input that `modulus` divides.
/// Any other input is rounded on the way. A time counts in nanoseconds.
struct Multiple {
    factor: Exact,
    offset: Exact,
    modulus: i128,
}

impl Multiple {
    fn of(term: &Term, input: &Kind) -> Option<Self> {
        let day = Date(1).midnight().nanos;
        match &term.op {
            Op::Input(_) => {
                let factor = match *input {
                    Kind::Integer(_) => 1,
                    Kind::Date => day,
                    Kind::Time(unit) | Kind::Timestamp { unit, .. } => unit.nanos().into(),
                    _ => return None,
                };
                Some(Self { factor: factor.into(), offset: 0_i64.into(), modulus: 1 })
            }
            Op::Scale(operand, by) if by.numerator() != 0 => Self::of(operand, input)?.times(*by),
            Op::Shift(operand, by) => {
                let inner = Self::of(operand, input)?;
                Some(Self { offset: inner.offset.checked_add(*by)?, ..inner })
            }
            Op::Cast(operand, cast) => {
                let inner = Self::of(operand, input)?;
                match *cast {
                    Cast::Integer(_) => inner.in_steps_of(1_i64.into()),
                    Cast::Decimal { scale, .. } => inner.in_steps_of(Exact::decimal(1, scale)?),
                    Cast::Date => inner.in_steps_of(day.into()),
                    Cast::Timestamp { unit, .. } => inner.in_steps_of(unit.nanos().into()),
                    Cast::ToEpoch(unit) => {
                        let per_nano = Exact::ratio(1, unit.nanos().into())?;
                        inner.in_steps_of(unit.nanos().into())?.times(per_nano)
                    }
                    Cast::FromEpoch(unit) => inner.times(unit.nanos().into()),
                    _ => None,
                }
            }
            _ => Self::of(term.unless_null()?, input),
        }
    }

    fn times(self, by: Exact) -> Option<Self> {
        let (factor, offset) = (self.factor.checked_mul(by)?, self.offset.checked_mul(by)?);
        Some(Self { factor, offset, ..self })
    }

    fn in_steps_of(self, step: Exact) -> Option<Self> {
        let fraction =
            |it: Exact| Some(it.checked_mul(step.reciprocal()?)?.reduced().denominator());
        let divisor = fraction(self.factor).filter(|_| fraction(self.offset) == Some(1))?;
        let modulus = (self.modulus / self.modulus.gcd(&divisor)).checked_mul(divisor)?;
        Some(Self { modulus, ..self })
    }
}
