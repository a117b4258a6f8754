//! Decimals of any width, as far as it takes to carry them from one format to another.

use num_bigint::BigInt;

use super::{Exact, Rounding, Value, ValueError};

/// More than PostgreSQL's `numeric` holds. Changing the radix takes quadratic time.
const MAX_DIGITS: i64 = 150_000;

/// A number as `digits` times ten to the `exponent`. Zero has no digits.
#[derive(PartialEq, Eq)]
pub struct Digits {
    is_negative: bool,
    /// With no zero at either end.
    digits: String,
    exponent: i64,
}

impl Digits {
    /// Reads `-12.50` or `1.2e-3`.
    pub fn parse(numeral: &str) -> Option<Self> {
        let (mantissa, exponent) = numeral.split_once(['e', 'E']).unwrap_or((numeral, "0"));
        let unsigned = mantissa.strip_prefix(['-', '+']).unwrap_or(mantissa);
        let (whole, fraction) = unsigned.split_once('.').unwrap_or((unsigned, ""));
        let all = [whole, fraction].concat();
        if all.is_empty() || !all.bytes().all(|byte| byte.is_ascii_digit()) {
            return None;
        }
        let digits = all.trim_end_matches('0');
        let point = whole.len() as i64 + i64::from(exponent.parse::<i32>().ok()?);
        Some(Self {
            is_negative: mantissa.starts_with('-') && !digits.is_empty(),
            exponent: if digits.is_empty() { 0 } else { point - digits.len() as i64 },
            digits: digits.trim_start_matches('0').to_owned(),
        })
    }

    /// Reads a big-endian two's complement that has `scale` decimal places.
    pub fn from_unscaled(bytes: &[u8], scale: i64) -> Result<Self, ValueError> {
        let is_bounded = 2 * bytes.len() as i64 <= MAX_DIGITS && scale.abs() <= MAX_DIGITS;
        let numeral =
            is_bounded.then(|| format!("{}e{}", BigInt::from_signed_bytes_be(bytes), -scale));
        numeral.as_deref().and_then(Self::parse).ok_or_else(|| {
            let cause = format_args!("the decimal has more than {MAX_DIGITS} digits");
            ValueError::detailed(cause, cause)
        })
    }

    /// How many decimal places it takes to write.
    pub fn scale(&self) -> i64 {
        (-self.exponent).max(0)
    }

    /// Whether some printing of a double gives these digits.
    pub fn is_double(&self) -> bool {
        // The longest double has 767.
        let places = self.digits.len().saturating_sub(1).min(800);
        let sign = if self.is_negative { "-" } else { "" };
        let double = format!("{sign}0{}e{}", self.digits, self.exponent).parse::<f64>();
        double.is_ok_and(|double| {
            let printings = [format!("{double:e}"), format!("{double:.places$e}")];
            printings.iter().any(|text| Self::parse(text).as_ref() == Some(self))
        })
    }

    pub fn fits(&self, precision: u32, scale: u32) -> bool {
        let (precision, scale) = (i64::from(precision).min(MAX_DIGITS), i64::from(scale));
        let length = self.digits.len() as i64 + self.exponent + scale;
        (self.scale()..=MAX_DIGITS).contains(&scale)
            && (self.digits.is_empty() || length <= precision)
    }

    /// The big-endian two's complement, for a `scale` that it fits.
    pub fn unscaled(&self, scale: i64) -> Vec<u8> {
        self.text(scale).replace('.', "").parse::<BigInt>().unwrap_or_default().to_signed_bytes_be()
    }

    /// With exactly `scale` places, for a `scale` that it fits.
    pub fn text(&self, scale: i64) -> String {
        let zeros = |count: i64| "0".repeat(count.max(0) as usize);
        let unscaled = self.digits.clone() + &zeros(self.exponent + scale);
        let padded = zeros(scale + 1 - unscaled.len() as i64) + &unscaled;
        let (whole, fraction) = padded.split_at(padded.len() - scale as usize);
        let whole = if self.digits.is_empty() { "0" } else { whole };
        let (sign, point) =
            (if self.is_negative { "-" } else { "" }, if scale > 0 { "." } else { "" });
        [sign, whole, point, fraction].concat()
    }

    pub(super) fn rounded(self, scale: u32, rounding: Rounding) -> Option<Self> {
        let dropped = self.scale() - i64::from(scale);
        let Some(kept) = (dropped > 0).then(|| self.digits.len() as i64 - dropped) else {
            return Some(self);
        };
        let (kept, next) = match usize::try_from(kept) {
            Ok(kept) => (&self.digits[..kept], self.digits.as_bytes()[kept]),
            Err(_) => ("", b'0'),
        };
        let grows = match rounding {
            Rounding::Nearest => next >= b'5',
            Rounding::Down => self.is_negative,
            Rounding::Up => !self.is_negative,
            Rounding::TowardZero => false,
        };
        let kept = Some(kept).filter(|it| it.len() as i64 <= MAX_DIGITS)?;
        let magnitude = kept.parse::<BigInt>().unwrap_or_default() + u8::from(grows);
        Self::parse(&format!("{}{magnitude}e-{scale}", if self.is_negative { "-" } else { "" }))
    }
}

impl From<Digits> for Value<'static> {
    fn from(number: Digits) -> Self {
        let text = number.text(number.scale());
        Exact::parse(&text).map_or_else(|| Self::Wide(text.into()), Self::Exact)
    }
}

impl Value<'_> {
    /// Reads a big-endian two's complement that has `scale` decimal places.
    pub fn from_unscaled(bytes: &[u8], scale: i64) -> Result<Value<'static>, ValueError> {
        let sign = if bytes.first().is_some_and(|&byte| byte >= 0x80) { -1 } else { 0 };
        let shifted = |sum: i128, &byte| Some(sum.checked_mul(256)? | i128::from(byte));
        let narrow =
            || Exact::decimal(bytes.iter().try_fold(sign, shifted)?, scale.try_into().ok()?);
        match narrow() {
            Some(exact) => Ok(Value::Exact(exact)),
            None => Digits::from_unscaled(bytes, scale).map(Value::from),
        }
    }

    /// What `CAST … TO decimal` gives where the scaled number has more than 38 digits.
    pub(super) fn to_wide_decimal(&self, precision: u32, scale: u32) -> Option<Value<'static>> {
        // The text of a ratio whose decimals never end has too few of them.
        let ends = self.as_exact().is_none_or(|exact| exact.scale().is_some());
        let text = self.borrowed().into_text().ok().filter(|_| ends)?;
        let number = Digits::parse(text.trim())?.rounded(scale, Rounding::Nearest)?;
        number.fits(precision, scale).then(|| number.into())
    }

    /// Fails on a number that can be carried, and not computed with.
    pub fn computable(self) -> Result<Self, ValueError> {
        match self {
            Self::Wide(_) => {
                Err(ValueError::about(&self, "has more than 38 digits to compute with"))
            }
            _ => Ok(self),
        }
    }
}
