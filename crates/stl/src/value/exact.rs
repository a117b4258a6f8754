//! Integers, decimals and ratios, with no rounding until it is asked for.

use std::cmp::Ordering;
use std::fmt;

use num_integer::Integer;

/// A ratio of two 128-bit integers, which holds any decimal of 38 digits.
///
/// It is not kept in lowest terms, so that 12.50 remembers its two places. `==` compares the
/// spelling and [`Exact::compare`] the value. Arithmetic gives `None` on overflow.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Exact {
    numerator: i128,
    /// Above zero.
    denominator: i128,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rounding {
    /// Ties go away from zero.
    Nearest,
    Down,
    Up,
    TowardZero,
}

impl Exact {
    pub const MAX_DIGITS: u32 = 38;

    pub fn ratio(numerator: i128, denominator: i128) -> Option<Self> {
        match denominator.cmp(&0) {
            Ordering::Greater => Some(Self { numerator, denominator }),
            Ordering::Equal => None,
            Ordering::Less => Self::ratio(numerator.checked_neg()?, denominator.checked_neg()?),
        }
    }

    pub fn decimal(unscaled: i128, scale: u32) -> Option<Self> {
        Self::ratio(unscaled, 10_i128.checked_pow(scale)?)
    }

    /// Reads `-12.50`, `+.5` or `1.2e-3`.
    pub fn parse(text: &str) -> Option<Self> {
        let (mantissa, exponent) = match text.split_once(['e', 'E']) {
            Some((mantissa, exponent)) => (mantissa, exponent.parse::<i32>().ok()?),
            None => (text, 0),
        };
        let unsigned = mantissa.strip_prefix(['-', '+']).unwrap_or(mantissa);
        let (whole, fraction) = unsigned.split_once('.').unwrap_or((unsigned, ""));
        if whole.is_empty() && fraction.is_empty() {
            return None;
        }
        let magnitude = whole.bytes().chain(fraction.bytes()).try_fold(0_i128, |sum, byte| {
            let digit = char::from(byte).to_digit(10)?;
            sum.checked_mul(10)?.checked_add(digit.into())
        })?;
        let unscaled = if mantissa.starts_with('-') { -magnitude } else { magnitude };
        let scale = i32::try_from(fraction.len()).ok()?.checked_sub(exponent)?;
        match u32::try_from(scale) {
            Ok(scale) => Self::decimal(unscaled, scale),
            Err(_) => {
                Some(unscaled.checked_mul(10_i128.checked_pow(scale.unsigned_abs())?)?.into())
            }
        }
    }

    /// The shortest decimal that reads back as `double`, rounded to `scale` places.
    ///
    /// So 1.005 rounds up, as the number that someone wrote, although its double is a little less.
    pub fn from_double(double: f64, scale: u32, rounding: Rounding) -> Option<Self> {
        let written = Self::parse(zmij::Buffer::new().format(double));
        let exact = written.or_else(|| Self::parse(&format!("{double:.37}")))?;
        exact.round(scale, rounding)
    }

    pub fn numerator(self) -> i128 {
        self.numerator
    }

    pub fn denominator(self) -> i128 {
        self.denominator
    }

    pub fn to_double(self) -> f64 {
        const EXACT_IN_A_DOUBLE: u128 = 1 << f64::MANTISSA_DIGITS;
        let quotient = self.numerator as f64 / self.denominator as f64;
        if self.numerator.unsigned_abs().max(self.denominator.unsigned_abs()) <= EXACT_IN_A_DOUBLE {
            return quotient;
        }
        // Dividing would round three times; reading the decimal rounds once.
        self.to_string().parse().unwrap_or(quotient)
    }

    pub fn reduced(self) -> Self {
        if self.denominator == 1 {
            return self;
        }
        let divisor = self.numerator.unsigned_abs().gcd(&self.denominator.unsigned_abs()) as i128;
        Self { numerator: self.numerator / divisor, denominator: self.denominator / divisor }
    }

    /// How many decimal places it takes to write, or `None` if they never end.
    pub fn scale(self) -> Option<u32> {
        let written = self.denominator.ilog10();
        if 10_i128.pow(written) == self.denominator {
            return Some(written);
        }
        let denominator = self.reduced().denominator;
        (0..=Self::MAX_DIGITS).find(|&scale| 10_i128.pow(scale) % denominator == 0)
    }

    pub fn checked_add(self, other: Self) -> Option<Self> {
        let divisor = self.denominator.gcd(&other.denominator);
        let (own, others) = (other.denominator / divisor, self.denominator / divisor);
        let sum =
            self.numerator.checked_mul(own)?.checked_add(other.numerator.checked_mul(others)?)?;
        Self::ratio(sum, self.denominator.checked_mul(own)?)
    }

    pub fn checked_neg(self) -> Option<Self> {
        Self::ratio(self.numerator.checked_neg()?, self.denominator)
    }

    pub fn checked_mul(self, other: Self) -> Option<Self> {
        let product = |a: Self, b: Self| {
            Self::ratio(
                a.numerator.checked_mul(b.numerator)?,
                a.denominator.checked_mul(b.denominator)?,
            )
        };
        product(self, other).or_else(|| {
            let (a, b) = (self.reduced(), other.reduced());
            let crossed = |a: Self, b: Self| Self { denominator: b.denominator, ..a }.reduced();
            product(crossed(a, b), crossed(b, a))
        })
    }

    /// `None` for zero.
    pub fn reciprocal(self) -> Option<Self> {
        Self::ratio(self.denominator, self.numerator)
    }

    pub fn to_integer(self, rounding: Rounding) -> i128 {
        let (floor, rest) = self.numerator.div_mod_floor(&self.denominator);
        let negative = self.numerator < 0;
        let up = rest > 0
            && match rounding {
                Rounding::Down => false,
                Rounding::Up => true,
                Rounding::TowardZero => negative,
                Rounding::Nearest => match rest.cmp(&(self.denominator - rest)) {
                    Ordering::Equal => !negative,
                    order => order.is_gt(),
                },
            };
        floor + i128::from(up)
    }

    /// The number with exactly `scale` decimal places, so its numerator is the unscaled value.
    pub fn round(self, scale: u32, rounding: Rounding) -> Option<Self> {
        let shifted = self.checked_mul(10_i128.checked_pow(scale)?.into())?;
        Self::decimal(shifted.to_integer(rounding), scale)
    }

    pub fn compare(self, other: Self) -> Ordering {
        // Comparing whole parts, then the reciprocals of the rests, multiplies nothing.
        let (own_whole, own_rest) = self.numerator.div_mod_floor(&self.denominator);
        let (whole, rest) = other.numerator.div_mod_floor(&other.denominator);
        own_whole.cmp(&whole).then_with(|| {
            match (Self::ratio(self.denominator, own_rest), Self::ratio(other.denominator, rest)) {
                (Some(own), Some(other)) => other.compare(own),
                _ => own_rest.cmp(&rest),
            }
        })
    }
}

impl From<i128> for Exact {
    fn from(numerator: i128) -> Self {
        Self { numerator, denominator: 1 }
    }
}

impl From<i64> for Exact {
    fn from(integer: i64) -> Self {
        i128::from(integer).into()
    }
}

/// A decimal if the denominator is a power of ten, and otherwise `5/9`.
impl fmt::Display for Exact {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let scale = self.denominator.ilog10();
        if scale == 0 && self.denominator == 1 {
            return write!(f, "{}", self.numerator);
        }
        if 10_i128.pow(scale) != self.denominator {
            return write!(f, "{}/{}", self.numerator, self.denominator);
        }
        let sign = if self.numerator < 0 { "-" } else { "" };
        let (whole, fraction) =
            self.numerator.unsigned_abs().div_rem(&self.denominator.unsigned_abs());
        write!(f, "{sign}{whole}.{fraction:0width$}", width = scale as usize)
    }
}
