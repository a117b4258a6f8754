//! The narrowest type that holds a field's numbers, under each decimal mark.

use compound_dataflow::Position;
use compound_stl::spelling::{DecimalMark, WrittenNumber};
use compound_stl::value::Exact;

use super::example_value::ExampleValue;
use crate::inferred_type::InferredKind;

const MARKS: [DecimalMark; 2] = [DecimalMark::Point, DecimalMark::Comma];
/// After a `+`, this many digits are a telephone number.
const PHONE_DIGITS: usize = 8;

#[derive(Clone, Default)]
pub(super) struct NumberTally {
    pub count: u64,
    fits: [NumberFit; 2],
    /// The first number that the two marks read differently.
    pub ambiguous: Option<Box<ExampleValue>>,
}

#[derive(Clone, Copy, Default)]
pub(super) struct NumberFit {
    is_ruled_out: bool,
    whole_digits: u32,
    scale: u32,
    has_exponent: bool,
    exceeds_long: bool,
    exceeds_double: bool,
    /// Whether a double would change a number that is written as an integer.
    has_long_integer: bool,
    pub needs_respelling: bool,
}

impl NumberTally {
    /// Tells whether `text` is a number.
    #[inline]
    pub fn add_written(
        &mut self,
        text: &str,
        position: Position,
        given: Option<DecimalMark>,
    ) -> bool {
        match text.as_bytes() {
            // The zeros of a code such as 007 are part of it.
            [b'0', b'0'..=b'9', ..] | [b'-' | b'+', b'0', b'0'..=b'9', ..] => return false,
            [b'+', digits @ ..]
                if digits.len() >= PHONE_DIGITS
                    && !digits.iter().any(|byte| b".,".contains(byte)) =>
            {
                return false;
            }
            [b'0'..=b'9' | b'-' | b'+' | b'.' | b',' | b'(' | 0x80.., ..] => {}
            _ => return false,
        }
        // Until the comma is ruled out, a point may stand between thousands.
        let takes_point = self.fits[1].is_ruled_out && given != Some(DecimalMark::Comma);
        if self.add_short(text.as_bytes(), takes_point) {
            return true;
        }
        let read =
            |mark| given.is_none_or(|given| given == mark).then(|| read(text, mark)).flatten();
        let point = read(DecimalMark::Point);
        let comma = if point.is_some() && self.fits[1].is_ruled_out {
            None
        } else {
            read(DecimalMark::Comma)
        };
        match (&point, &comma) {
            (None, None) => return false,
            (Some(point), Some(comma)) if point.fraction != comma.fraction => {
                self.ambiguous.get_or_insert_with(|| ExampleValue::new(text, position));
            }
            _ => {}
        }
        self.fits[0].add(point.as_ref());
        self.fits[1].add(comma.as_ref());
        self.count += 1;
        true
    }

    /// Most numbers are like `-12` or `3.75`, with so few digits that any type holds them.
    #[inline]
    pub fn add_short(&mut self, text: &[u8], takes_point: bool) -> bool {
        let unsigned = text.strip_prefix(b"-").unwrap_or(text);
        let whole = unsigned.iter().take_while(|byte| byte.is_ascii_digit()).count();
        let scale = match &unsigned[whole..] {
            _ if whole == 0 || unsigned.len() > f64::DIGITS as usize => return false,
            [] => 0,
            [b'.', fraction @ ..]
                if takes_point
                    && !fraction.is_empty()
                    && fraction.iter().all(u8::is_ascii_digit) =>
            {
                fraction.len()
            }
            _ => return false,
        };
        for fit in &mut self.fits {
            fit.whole_digits = fit.whole_digits.max(whole as u32);
        }
        self.fits[0].scale = self.fits[0].scale.max(scale as u32);
        self.fits[1].is_ruled_out |= scale > 0;
        self.count += 1;
        true
    }

    /// Tells whether some type holds it.
    pub fn add_json(&mut self, numeral: &str) -> bool {
        let Some(number) = read(numeral, DecimalMark::Point) else { return false };
        self.fits[0].add(Some(&number));
        self.fits[1].add(None);
        self.count += 1;
        true
    }

    /// The marks that read every number.
    pub fn marks(&self) -> Vec<DecimalMark> {
        MARKS.into_iter().filter(|&mark| !self.fit(mark).is_ruled_out).collect()
    }

    pub fn fit(&self, mark: DecimalMark) -> &NumberFit {
        &self.fits[mark as usize]
    }

    pub fn absorb(&mut self, other: &Self) {
        self.count += other.count;
        for (own, other) in self.fits.iter_mut().zip(other.fits) {
            own.is_ruled_out |= other.is_ruled_out;
            own.whole_digits = own.whole_digits.max(other.whole_digits);
            own.scale = own.scale.max(other.scale);
            own.has_exponent |= other.has_exponent;
            own.exceeds_long |= other.exceeds_long;
            own.exceeds_double |= other.exceeds_double;
            own.has_long_integer |= other.has_long_integer;
        }
    }
}

/// A code such as 12E345 is too large for any number.
#[inline]
fn read(text: &str, mark: DecimalMark) -> Option<WrittenNumber<'_>> {
    let is_finite =
        |number: &WrittenNumber<'_>| number.to_string().parse().is_ok_and(f64::is_finite);
    WrittenNumber::parse(text, mark).filter(|number| number.exponent.len() < 4 || is_finite(number))
}

impl NumberFit {
    #[inline]
    fn add(&mut self, number: Option<&WrittenNumber<'_>>) {
        let Some(number) = number else {
            self.is_ruled_out = true;
            return;
        };
        self.whole_digits = self.whole_digits.max(number.whole_digits as u32);
        self.scale = self.scale.max(number.fraction.len() as u32);
        self.has_exponent |= !number.exponent.is_empty();
        self.needs_respelling |= !number.is_plain;
        if number.whole_digits + number.fraction.len() > f64::DIGITS as usize {
            self.add_long(number);
        }
    }

    fn add_long(&mut self, number: &WrittenNumber<'_>) {
        let plain = number.to_string();
        let is_integer = number.fraction.is_empty() && number.exponent.is_empty();
        self.exceeds_long |= is_integer && plain.parse::<i64>().is_err();
        self.has_long_integer |= is_integer
            && plain.parse::<i64>().is_ok_and(|integer| integer as f64 as i128 != integer.into());
        if !self.exceeds_double {
            let digits = |text: &str| {
                let mantissa = text.split(['e', 'E']).next().unwrap_or("");
                mantissa.replace(['-', '.'], "").trim_matches('0').to_owned()
            };
            let double: f64 = plain.parse().unwrap_or(f64::NAN);
            self.exceeds_double = digits(zmij::Buffer::new().format(double)) != digits(&plain);
        }
    }

    /// `None` where no number has that many digits.
    pub fn kind(&self) -> Option<InferredKind> {
        let is_whole = self.scale == 0 && !self.has_exponent;
        let (precision, scale) = (Exact::MAX_DIGITS, self.scale);
        if is_whole && !self.exceeds_long {
            Some(InferredKind::Integer)
        } else if self.has_exponent {
            (!self.has_long_integer).then_some(InferredKind::Double)
        } else if !is_whole && !self.exceeds_double {
            Some(InferredKind::Double)
        } else {
            (self.whole_digits + scale <= precision)
                .then_some(InferredKind::Decimal { precision, scale })
        }
    }
}
