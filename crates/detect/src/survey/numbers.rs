//! The narrowest type that holds a field's numbers, under each decimal mark.

use std::net::Ipv4Addr;

use compound_dataflow::Position;
use compound_stl::spelling::{DecimalMark, WrittenNumber};
use compound_stl::value::{Digits, Exact};

use super::example_value::ExampleValue;
use crate::inferred_type::InferredKind;

const MARKS: [DecimalMark; 2] = [DecimalMark::Point, DecimalMark::Comma];

#[derive(Clone, Default)]
pub(super) struct NumberTally {
    pub count: u64,
    fits: [NumberFit; 2],
    /// The first number that the two marks read differently.
    pub ambiguous: Option<Box<ExampleValue>>,
    /// The first like `10.100.200.250`.
    address: Option<Box<ExampleValue>>,
    /// How many look like a telephone number, and the first of them.
    codes: (u64, Option<Box<ExampleValue>>),
    /// The first like `2-`, `(2)` or `2E5`, which is as likely a grade, a note or an id.
    oddity: Option<Box<ExampleValue>>,
    /// The first like `2,1` or `10,12`, which may be a list.
    list: Option<Box<ExampleValue>>,
    /// Whether one has a fraction or thousands, and can be nothing but a number.
    has_quantity: bool,
}

#[derive(Clone, Copy, Default)]
pub(super) struct NumberFit {
    is_ruled_out: bool,
    whole_digits: u32,
    scale: u32,
    has_exponent: bool,
    exceeds_long: bool,
    exceeds_double: bool,
    /// Whether a number has digits that no printing of a double gives.
    is_no_double: bool,
    pub needs_respelling: bool,
}

impl NumberTally {
    /// Tells whether `text` is a number.
    #[inline(always)]
    pub fn add_written(
        &mut self,
        text: &str,
        position: Position,
        given: Option<DecimalMark>,
    ) -> bool {
        if !matches!(text.as_bytes(), [b'0'..=b'9' | b'-' | b'+' | b'.' | b',' | b'(' | 0x80.., ..])
        {
            return false;
        }
        // Until the comma is ruled out, a point may stand between thousands.
        let takes_point = self.fits[1].is_ruled_out && given != Some(DecimalMark::Comma);
        self.add_short(text.as_bytes(), takes_point) || self.add_spelled(text, position, given)
    }

    #[inline(never)]
    fn add_spelled(&mut self, text: &str, position: Position, given: Option<DecimalMark>) -> bool {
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
        if let Some(number) = point.or(comma) {
            self.note_other_reading(text, &number, position);
        }
        true
    }

    fn note_other_reading(&mut self, text: &str, number: &WrittenNumber<'_>, position: Position) {
        let first = match Resemblance::of(text, number) {
            Resemblance::Address => &mut self.address,
            Resemblance::Code => {
                self.codes.0 += 1;
                &mut self.codes.1
            }
            Resemblance::List => &mut self.list,
            Resemblance::Oddity => &mut self.oddity,
            Resemblance::Quantity => return self.has_quantity = true,
            Resemblance::Integer => return,
        };
        first.get_or_insert_with(|| ExampleValue::new(text, position));
    }

    /// A value with another ordinary reading, unless the others rule that out.
    pub fn look_alike(&self, takes_commas: bool) -> Option<&ExampleValue> {
        let unproved = self.oddity.as_deref().or(self.list.as_deref().filter(|_| !takes_commas));
        let code = self.codes.1.as_deref().filter(|_| self.codes.0 == self.count);
        self.address.as_deref().or(code).or(unproved.filter(|_| !self.has_quantity))
    }

    /// As [`Self::look_alike`], for one value of a field that is known to hold numbers.
    pub fn proves(&self, text: &str, number: &WrittenNumber<'_>, takes_commas: bool) -> bool {
        match Resemblance::of(text, number) {
            Resemblance::Address => false,
            Resemblance::List => takes_commas || self.has_quantity,
            Resemblance::Oddity => self.has_quantity,
            _ => true,
        }
    }

    /// Most numbers are like `-12` or `3.75`.
    #[inline]
    fn add_short(&mut self, text: &[u8], takes_point: bool) -> bool {
        // Signs and lengths vary from row to row, so each branch on them would often be mispredicted.
        let unsigned = &text[usize::from(text.starts_with(b"-"))..];
        let others =
            unsigned.iter().fold(0_u32, |bits, it| bits << 1 | u32::from(!it.is_ascii_digit()));
        let scale = others.trailing_zeros() as usize;
        match unsigned.len().checked_sub(scale + 1) {
            _ if others == 0 => !unsigned.is_empty() && self.add_digits(unsigned.len(), 0),
            Some(whole @ 1..) if takes_point && others.is_power_of_two() && scale > 0 => {
                unsigned[whole] == b'.' && self.add_digits(whole, scale)
            }
            _ => false,
        }
    }

    /// Adds a number by its digits before and after its point, if they are so few that any type
    /// holds them.
    #[inline]
    pub fn add_digits(&mut self, whole: usize, scale: usize) -> bool {
        if whole + scale > f64::DIGITS as usize {
            return false;
        }
        for fit in &mut self.fits {
            fit.whole_digits = fit.whole_digits.max(whole as u32);
        }
        self.fits[0].scale = self.fits[0].scale.max(scale as u32);
        self.fits[1].is_ruled_out |= scale > 0;
        self.has_quantity |= scale > 0;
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
            own.is_no_double |= other.is_no_double;
        }
    }
}

/// What a number looks like.
enum Resemblance {
    Address,
    Code,
    List,
    Oddity,
    Quantity,
    Integer,
}

impl Resemblance {
    fn of(text: &str, number: &WrittenNumber<'_>) -> Self {
        let WrittenNumber { whole, fraction, exponent, .. } = *number;
        let is_grouped = whole.len() > number.whole_digits;
        let is_whole = fraction.is_empty() && !exponent.contains(['+', '-']);
        let is_dialled = text.starts_with('+') && !is_grouped
            || text == whole && matches!(text.as_bytes(), [_, _, _, b' ' | b'.', ..]);
        let is_pair = text.split_once(',').is_some_and(|(one, other)| {
            let pair = one.parse::<u32>().ok().zip(other.parse::<u32>().ok());
            !fraction.is_empty()
                && !other.starts_with('0')
                && pair.is_some_and(|(one, other)| one > 0 && (one < other || one < 10))
        });
        if is_grouped && text.parse::<Ipv4Addr>().is_ok() {
            Self::Address
        } else if is_whole && is_dialled {
            Self::Code
        } else if is_pair {
            Self::List
        } else if !is_whole || is_grouped {
            Self::Quantity
        } else if !exponent.is_empty() || !text.ends_with(|last: char| last.is_ascii_digit()) {
            Self::Oddity
        } else {
            Self::Integer
        }
    }
}

/// A code such as 12E345 is too large for any number, and 1e-400 too small.
#[inline]
fn read(text: &str, mark: DecimalMark) -> Option<WrittenNumber<'_>> {
    let is_double = |number: &WrittenNumber<'_>| {
        let plain = number.to_string();
        plain
            .parse()
            .is_ok_and(|it: f64| it.is_finite() && (it != 0.0 || digits(&plain).is_empty()))
    };
    WrittenNumber::parse(text, mark).filter(|number| number.exponent.len() < 4 || is_double(number))
}

/// Those that count.
fn digits(numeral: &str) -> String {
    let mantissa = numeral.split(['e', 'E']).next().unwrap_or("");
    mantissa.replace(['-', '.'], "").trim_matches('0').to_owned()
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
        if !self.is_no_double {
            let (written, double) = (digits(&plain), plain.parse::<f64>().unwrap_or(f64::NAN));
            if digits(zmij::Buffer::new().format(double)) != written {
                self.exceeds_double = true;
                self.is_no_double = !Digits::parse(&plain).is_some_and(|it| it.is_double());
            }
        }
    }

    /// `None` where no number has that many digits. It `has_fraction` even if no value shows one.
    pub fn kind(&self, has_fraction: bool) -> Option<InferredKind> {
        let is_whole = self.scale == 0 && !self.has_exponent && !has_fraction;
        let (precision, scale) = (Exact::MAX_DIGITS, self.scale.max(has_fraction.into()));
        if is_whole && !self.exceeds_long {
            Some(InferredKind::Integer)
        } else if self.has_exponent {
            (!self.is_no_double).then_some(InferredKind::Double)
        } else if !is_whole && !self.exceeds_double {
            Some(InferredKind::Double)
        } else {
            (self.whole_digits + scale <= precision)
                .then_some(InferredKind::Decimal { precision, scale })
        }
    }
}
