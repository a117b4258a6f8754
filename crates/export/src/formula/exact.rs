//! Exact numbers, as ratios of the engine's widest integers.
//!
//! Decimal types will not do: Spark drops places from a wide product, and DuckDB divides as doubles.
//! An integer either is right or overflows, which is an error.

use compound_stl::value::{Exact, Operator, Rounding};
use num_integer::Integer;

use crate::code::{Code, EngineTemplate};
use crate::context::{Block, ExportContext};
use crate::formula::typed::{Repr, Typed};
use crate::{Engine, ExportedCode};

/// Every integer up to this is a double, which is all that JSONata has.
const EXACT_IN_A_DOUBLE: u128 = 1 << f64::MANTISSA_DIGITS;
const SPARK_PLACES: u32 = 6;

pub(super) const WIDEN: EngineTemplate = EngineTemplate::new(
    "CAST(#0 AS HUGEINT)",
    "CAST(#0 AS numeric)",
    "CAST(#0 AS DECIMAL(38, 0))",
    "#0",
);
pub(super) const ABS: EngineTemplate = EngineTemplate::sql("abs(#0)", "$abs(#0)");
pub(super) const SIGN: EngineTemplate =
    EngineTemplate::sql("CAST(sign(#0) AS INTEGER)", "$sign(#0)");
pub(super) const DIGITS: EngineTemplate = EngineTemplate::new(
    "CAST(#0 AS VARCHAR)",
    "CAST(#0 AS text)",
    "CAST(#0 AS STRING)",
    "$digits(#0)",
);
const ADD: EngineTemplate = EngineTemplate::sql("#0 + #1", "$exact(#0 + #1)");
const SUBTRACT: EngineTemplate = EngineTemplate::sql("#0 - #1", "$exact(#0 - #1)");
const MULTIPLY: EngineTemplate = EngineTemplate::sql("#0 * #1", "$exact(#0 * #1)");
/// Toward zero. Spark's `div` would give 64 bits.
const QUOTIENT: EngineTemplate = EngineTemplate::new(
    "#0 // #1",
    "div(#0, #1)",
    "CAST((#0 - #0 % #1) / #1 AS DECIMAL(38, 0))",
    "$quotient(#0, #1)",
);
const REMAINDER: EngineTemplate = EngineTemplate::sql("#0 % #1", "$remainder(#0, #1)");
/// The digits of a decimal, which has no more places than the power of ten has zeros.
const UNSCALED: EngineTemplate = EngineTemplate::new(
    "CAST(replace(CAST(#0 AS VARCHAR), '.', '') AS HUGEINT)",
    "trunc(#0 * #1)",
    "CAST(#0 * #1 AS DECIMAL(38, 0))",
    "$unscaled(#0, #1)",
);

#[derive(Clone)]
pub(crate) struct Ratio {
    pub numerator: Code,
    /// Above zero. It is the one that a plan has, which says how many places to write.
    pub denominator: Code,
    pub is_uneven: bool,
}

impl Ratio {
    pub fn new(numerator: Code, denominator: Code) -> Self {
        Self { numerator, denominator, is_uneven: false }
    }

    /// The decimal places, if the denominator is a power of ten.
    pub fn scale(&self) -> Option<u32> {
        let denominator = self.denominator.literal?;
        denominator.checked_ilog10().filter(|&scale| 10_i128.pow(scale) == denominator)
    }
}

impl From<Ratio> for Typed {
    fn from(ratio: Ratio) -> Self {
        let Ratio { numerator, denominator, is_uneven } = ratio;
        Repr::Ratio { denominator: denominator.into(), is_uneven }.of(numerator)
    }
}

impl ExportContext<'_> {
    pub fn whole(&self, integer: i128) -> ExportedCode<Code> {
        match self.holds(integer) {
            true => Ok(Code::integer(integer)),
            false => {
                self.refuse(format_args!("exact arithmetic with a number as long as {integer}"))
            }
        }
    }

    pub fn power_of_ten(&self, scale: u32) -> ExportedCode<Code> {
        let power = 10_i128.checked_pow(scale);
        self.whole(power.ok_or_else(|| self.refusal(format_args!("{scale} decimal places")))?)
    }

    fn holds(&self, integer: i128) -> bool {
        let most =
            if self.is_jsonata() { EXACT_IN_A_DOUBLE } else { 10_u128.pow(Exact::MAX_DIGITS) };
        integer.unsigned_abs() < most
    }

    pub fn ratio(&self, value: &Typed) -> ExportedCode<Ratio> {
        Ok(match &value.repr {
            Repr::Ratio { denominator, is_uneven } => Ratio {
                numerator: value.code.clone(),
                denominator: (**denominator).clone(),
                is_uneven: *is_uneven,
            },
            Repr::Decimal(scale) => {
                let power = self.power_of_ten(*scale)?;
                Ratio::new(self.call(UNSCALED, &[&value.code, &power]).wide(), power)
            }
            Repr::Null => Ratio::new(self.null(), Code::integer(1)),
            other => return self.refuse(format_args!("{} as an exact number", other.describe())),
        })
    }

    pub fn add(&self, left: &Code, right: &Code) -> Code {
        match right.literal {
            Some(0) => left.clone(),
            Some(negative @ ..0) => self.subtract(left, &Code::integer(-negative)),
            _ => self.on_integers(ADD, &self.held(left), &self.held(right), i128::checked_add),
        }
    }

    pub fn subtract(&self, left: &Code, right: &Code) -> Code {
        self.on_integers(SUBTRACT, &self.held(left), &self.held(right), i128::checked_sub)
    }

    pub fn multiply(&self, left: &Code, right: &Code) -> Code {
        match (left.literal, right.literal) {
            (_, Some(1)) => left.clone(),
            (Some(1), _) => right.clone(),
            _ => self.on_integers(MULTIPLY, left, right, i128::checked_mul),
        }
    }

    pub fn quotient(&self, left: &Code, right: &Code) -> Code {
        match right.literal {
            Some(1) => left.clone(),
            _ => self.on_integers(QUOTIENT, left, right, i128::checked_div),
        }
    }

    pub fn remainder(&self, left: &Code, right: &Code) -> Code {
        self.on_integers(REMAINDER, left, right, i128::checked_rem)
    }

    /// The remainder that is never negative.
    pub fn modulo(&self, left: &Code, right: &Code) -> Code {
        self.remainder(&self.add(&self.remainder(left, right), right), right)
    }

    /// A sum can be small although JavaScript has rounded one of its terms.
    fn held(&self, term: &Code) -> Code {
        match self.is_jsonata() && !term.is_wide && term.literal.is_none() {
            true => self.raw(EngineTemplate::all("$exact(#0)"), &[term]),
            false => term.clone(),
        }
    }

    fn on_integers(
        &self,
        idiom: EngineTemplate,
        left: &Code,
        right: &Code,
        fold: fn(i128, i128) -> Option<i128>,
    ) -> Code {
        let folded = left.literal.zip(right.literal).and_then(|(left, right)| fold(left, right));
        if let Some(result) = folded.filter(|&result| self.holds(result)) {
            return Code::integer(result);
        }
        let is_wide = left.is_wide || right.is_wide;
        let left = if is_wide { left.clone() } else { self.raw(WIDEN, &[left]) };
        self.raw(idiom, &[&left, right]).wide()
    }

    pub fn exact(&self, left: Ratio, operator: Operator, right: Ratio) -> Ratio {
        let is_uneven = left.is_uneven || right.is_uneven;
        let (numerator, denominator) = match operator {
            Operator::Multiply => (
                self.multiply(&left.numerator, &right.numerator),
                self.multiply(&left.denominator, &right.denominator),
            ),
            Operator::Divide => {
                let divisor = self.not_zero(&right.numerator);
                let (sign, magnitude) = match divisor.literal {
                    Some(known) => (Code::integer(known.signum()), Code::integer(known.abs())),
                    None => (self.call(SIGN, &[&divisor]), self.call(ABS, &[&right.numerator])),
                };
                let factor = self.multiply(&right.denominator, &sign);
                (
                    self.multiply(&left.numerator, &factor),
                    self.multiply(&left.denominator, &magnitude),
                )
            }
            _ => {
                let (own, others) = factors(&left.denominator, &right.denominator);
                let a = self.multiply(&left.numerator, &own);
                let b = self.multiply(&right.numerator, &others);
                let numerator = match operator {
                    Operator::Add => self.add(&a, &b),
                    Operator::Subtract => self.subtract(&a, &b),
                    _ => self.remainder(&a, &self.not_zero(&b)),
                };
                (numerator, self.multiply(&left.denominator, &own))
            }
        };
        Ratio { numerator, denominator, is_uneven }
    }

    /// Some engines make null or infinity of a division by zero.
    pub fn not_zero(&self, divisor: &Code) -> Code {
        if divisor.text.parse::<f64>().is_ok_and(|known| known != 0.0) {
            return divisor.clone();
        }
        let test = |it: &Code| self.raw(EngineTemplate::sql("#0 <> 0", "#0 != 0"), &[it]);
        self.checked(divisor, test, "division by zero")
    }

    /// The numerator of the number with exactly `scale` places.
    pub fn round(&self, ratio: &Ratio, scale: u32, rounding: Rounding) -> ExportedCode<Code> {
        let (factor, divisor) = factors(&ratio.denominator, &self.power_of_ten(scale)?);
        Ok(self.divide(&self.multiply(&ratio.numerator, &factor), &divisor, rounding))
    }

    pub fn divide(&self, dividend: &Code, divisor: &Code, rounding: Rounding) -> Code {
        let known = dividend.literal.zip(divisor.literal).and_then(|(a, b)| Exact::ratio(a, b));
        if let Some(known) = known {
            return Code::integer(known.to_integer(rounding));
        }
        if divisor.literal == Some(1) || rounding == Rounding::TowardZero {
            return self.quotient(dividend, divisor);
        }
        let mut block = Block::new(self);
        let (dividend, divisor) = (block.share(dividend), block.share(divisor));
        let almost = || self.subtract(&divisor, &Code::integer(1));
        let pushed = match rounding {
            Rounding::Nearest => {
                let half = self.quotient(&divisor, &Code::integer(2));
                let away =
                    EngineTemplate::sql("CASE WHEN #0 < 0 THEN -#1 ELSE #1 END", "$sign(#0) * #1");
                self.add(&dividend, &self.raw(away, &[&dividend, &half]))
            }
            Rounding::Down => {
                let down = EngineTemplate::sql(
                    "CASE WHEN #0 < 0 THEN #1 ELSE 0 END",
                    "$sign(#0) = -1 ? #1 : 0",
                );
                self.subtract(&dividend, &self.raw(down, &[&dividend, &almost()]))
            }
            _ => {
                let up = EngineTemplate::sql(
                    "CASE WHEN #0 > 0 THEN #1 ELSE 0 END",
                    "$sign(#0) = 1 ? #1 : 0",
                );
                self.add(&dividend, &self.raw(up, &[&dividend, &almost()]))
            }
        };
        block.end(self.quotient(&pushed, &divisor))
    }

    pub fn over_one_denominator(&self, values: &[Typed]) -> ExportedCode<(Vec<Code>, Repr)> {
        let ratios =
            values.iter().map(|value| self.ratio(value)).collect::<ExportedCode<Vec<_>>>()?;
        let mut common = Code::integer(1);
        let mut numerators: Vec<Code> = Vec::new();
        for ratio in &ratios {
            // A denominator that is computed may be null or zero where its value is not chosen.
            let denominator = match ratio.denominator.literal {
                Some(_) => ratio.denominator.clone(),
                None => {
                    let usable = EngineTemplate::sql("coalesce(nullif(#0, 0), 1)", "#0 ? #0 : 1");
                    self.raw(usable, &[&ratio.denominator]).nullable(false)
                }
            };
            let (earlier, own) = factors(&common, &denominator);
            numerators.iter_mut().for_each(|it| *it = self.multiply(it, &earlier));
            numerators.push(self.multiply(&ratio.numerator, &own));
            common = self.multiply(&common, &earlier);
        }
        let is_uneven = values.iter().zip(&ratios).any(|(value, ratio)| {
            value.repr != Repr::Null && (ratio.is_uneven || ratio.denominator != common)
        });
        Ok((numerators, Repr::Ratio { denominator: common.into(), is_uneven }))
    }

    /// The engine's decimal with these digits. One that has too many is an error.
    pub fn decimal(&self, unscaled: &Code, precision: u32, scale: u32) -> ExportedCode<Code> {
        if self.engine == Engine::Jsonata {
            let (digits, power) =
                (self.within_digits(unscaled, precision), self.power_of_ten(scale)?);
            return Ok(self.raw(EngineTemplate::all("$decimal(#0, #1)"), &[&digits, &power]));
        }
        let digits = unscaled.cast(&format!("DECIMAL({precision}, 0)"));
        // Spark keeps only so many places of a product that may be wider than its decimals.
        let is_cut = self.engine == Engine::Spark
            && scale > SPARK_PLACES
            && precision + scale >= Exact::MAX_DIGITS;
        let number = match scale as usize {
            0 => digits,
            _ if is_cut || scale + 1 >= Exact::MAX_DIGITS => self.scientific(unscaled, scale),
            places => Code::fill("#0 * #1", &[&digits, &Code::atom(format!("0.{:0places$}", 1))]),
        };
        Ok(number.cast(&format!("DECIMAL({precision}, {scale})")))
    }

    /// Text that a cast reads exactly, where a division would round.
    pub fn scientific(&self, unscaled: &Code, scale: u32) -> Code {
        self.concat(&[&self.call(DIGITS, &[unscaled]), &self.text(&format!("e-{scale}"))])
    }

    pub fn within_digits(&self, unscaled: &Code, precision: u32) -> Code {
        match 10_i128.checked_pow(precision) {
            Some(limit) => self.within_range(unscaled, 1 - limit..=limit - 1),
            None => unscaled.clone(),
        }
    }

    /// A range that is wider than the engine's integers needs no check.
    pub fn within_range(&self, integer: &Code, range: std::ops::RangeInclusive<i128>) -> Code {
        let is_known = integer.literal.is_some_and(|known| range.contains(&known));
        if is_known || !(self.holds(*range.start()) || self.holds(*range.end())) {
            return integer.clone();
        }
        let (low, high) = (Code::integer(*range.start()), Code::integer(*range.end()));
        let between = EngineTemplate::sql("#0 BETWEEN #1 AND #2", "#0 >= #1 and #0 <= #2");
        self.checked(integer, |it| self.raw(between, &[it, &low, &high]), "is out of range")
    }
}

/// What each of two denominators is multiplied by to make them equal.
fn factors(left: &Code, right: &Code) -> (Code, Code) {
    match left.literal.zip(right.literal) {
        Some((a, b)) => (Code::integer(b / a.gcd(&b)), Code::integer(a / a.gcd(&b))),
        None => (right.clone(), left.clone()),
    }
}
