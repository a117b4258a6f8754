use std::fmt;
use std::str::FromStr;

use super::TextCursor;

const MINUS_SIGNS: [char; 2] = ['-', '\u{2212}'];
/// What may stand between thousands whatever the decimal mark is.
const SPACERS: [char; 6] = [' ', '\u{a0}', '\u{202f}', '\u{2009}', '\'', '\u{2019}'];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DecimalMark {
    Point,
    Comma,
}

impl DecimalMark {
    pub fn symbol(self) -> char {
        match self {
            Self::Point => '.',
            Self::Comma => ',',
        }
    }

    pub fn other(self) -> Self {
        match self {
            Self::Point => Self::Comma,
            Self::Comma => Self::Point,
        }
    }
}

impl FromStr for DecimalMark {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text {
            "." => Ok(Self::Point),
            "," => Ok(Self::Comma),
            _ => Err("a decimal mark is `.` or `,`".to_owned()),
        }
    }
}

/// A number such as `1,234.5`, `1 234,5`, `(12)`, `12-` or `5E-4`. It prints as JSON writes it.
#[derive(Clone, Copy, Debug)]
pub struct WrittenNumber<'t> {
    negative: bool,
    has_plus: bool,
    /// With its thousands separators.
    pub whole: &'t str,
    pub whole_digits: usize,
    pub fraction: &'t str,
    /// From the `e` on.
    pub exponent: &'t str,
    /// Whether CAST reads the text as it stands.
    pub is_plain: bool,
}

impl<'t> WrittenNumber<'t> {
    #[inline]
    pub fn parse(text: &'t str, mark: DecimalMark) -> Option<Self> {
        let mut cursor = TextCursor(text);
        let sign = cursor.eat_any(&['-', '+', '(', MINUS_SIGNS[1]]);

        let from_whole = cursor.0;
        let first_group = cursor.digits();
        let mut whole_digits = first_group.len();
        if !cursor.0.is_empty() && (1..=3).contains(&whole_digits) && !first_group.starts_with('0')
        {
            whole_digits += cursor.attempt(|cursor| later_groups(cursor, mark)).unwrap_or(0);
        }
        let whole = &from_whole[..from_whole.len() - cursor.0.len()];

        let has_mark = cursor.eat(mark.symbol());
        let fraction = cursor.digits();
        if fraction.is_empty() && (has_mark || whole.is_empty()) {
            return None;
        }
        let exponent = cursor.attempt(exponent).unwrap_or("");

        let negative = match sign {
            Some('(') => cursor.eat(')').then_some(true)?,
            Some(sign) => sign != '+',
            None => cursor.eat_any(&MINUS_SIGNS).is_some(),
        };
        let is_plain = whole.len() == whole_digits
            && (!has_mark || mark == DecimalMark::Point)
            && (!negative || sign == Some('-'));
        let has_plus = sign == Some('+');
        let number = Self { negative, has_plus, whole, whole_digits, fraction, exponent, is_plain };
        cursor.0.is_empty().then_some(number)
    }

    /// With no mark, the number that both marks agree on, or that only one of them reads.
    pub fn parse_with(text: &'t str, mark: Option<DecimalMark>) -> Option<Self> {
        let read = |mark| Self::parse(text, mark);
        match mark {
            Some(mark) => read(mark),
            None => match (read(DecimalMark::Point), read(DecimalMark::Comma)) {
                (Some(point), Some(comma)) if point.fraction != comma.fraction => None,
                (point, comma) => point.or(comma),
            },
        }
    }

    /// As it prints, but with the leading zeros and the plus by which a code is told from a number.
    pub fn with_prefix(&self) -> String {
        let zeros = self.whole.bytes().take_while(|&digit| digit == b'0').count();
        // Where all are zeros, one of them is printed anyway.
        let omitted = &self.whole[..zeros.min(self.whole.len().saturating_sub(1))];
        let mut text = self.to_string();
        text.insert_str(usize::from(self.negative), omitted);
        if self.has_plus {
            text.insert(0, '+');
        }
        text
    }
}

/// The zeros of `007` are part of it, and so is the plus of a telephone number.
#[inline]
pub fn has_code_prefix(text: &str) -> bool {
    const PHONE_DIGITS: usize = 8;
    match text.as_bytes() {
        [b'0', b'0'..=b'9', ..] | [b'-' | b'+' | b'(', b'0', b'0'..=b'9', ..] => true,
        [b'+', digits @ ..] => {
            digits.len() >= PHONE_DIGITS && !digits.iter().any(|it| b".,".contains(it))
        }
        _ => false,
    }
}

/// Reads the groups after the first, of three digits or in the Indian way, and counts their digits.
#[inline]
fn later_groups(cursor: &mut TextCursor<'_>, mark: DecimalMark) -> Option<usize> {
    let separator = cursor.0.chars().next().filter(|&next| next != mark.symbol())?;
    if separator != mark.other().symbol() && !SPACERS.contains(&separator) {
        return None;
    }
    let (mut digits, mut last) = (0, 0);
    while cursor.eat(separator) {
        let length = cursor.digits().len();
        if length != 3 && !(length == 2 && separator == ',' && last != 3) {
            return None;
        }
        (digits, last) = (digits + length, length);
    }
    (last == 3).then_some(digits)
}

#[inline]
fn exponent<'t>(cursor: &mut TextCursor<'t>) -> Option<&'t str> {
    let start = cursor.0;
    cursor.eat_any(&['e', 'E'])?;
    cursor.eat_any(&['+', '-']);
    let digits = cursor.digits();
    (1..=3).contains(&digits.len()).then(|| &start[..start.len() - cursor.0.len()])
}

impl fmt::Display for WrittenNumber<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.negative {
            f.write_str("-")?;
        }
        match self.whole.trim_start_matches('0') {
            "" => f.write_str("0")?,
            whole => whole
                .split(|c: char| !c.is_ascii_digit())
                .try_for_each(|group| f.write_str(group))?,
        }
        if !self.fraction.is_empty() {
            write!(f, ".{}", self.fraction)?;
        }
        f.write_str(self.exponent)
    }
}

#[cfg(test)]
mod tests {
    use super::DecimalMark::{Comma, Point};
    use super::*;

    #[test]
    fn reads_each_spelling_under_its_own_mark_only() {
        for (text, point, comma) in [
            ("12", Some("12"), Some("12")),
            ("1,234.5", Some("1234.5"), None),
            ("1.234,5", None, Some("1234.5")),
            ("1,234", Some("1234"), Some("1.234")),
            ("0,234", None, Some("0.234")),
            ("1\u{a0}234,5", None, Some("1234.5")),
            ("12,34,567", Some("1234567"), None),
            ("(7.5)", Some("-7.5"), None),
            ("7-", Some("-7"), Some("-7")),
            ("\u{2212}.5E-4", Some("-0.5E-4"), None),
            ("192.168.1.1", None, None),
            ("1,2,3", None, None),
            ("(7", None, None),
            ("-", None, None),
        ] {
            let read = |mark| WrittenNumber::parse(text, mark).map(|number| number.to_string());
            assert_eq!((read(Point).as_deref(), read(Comma).as_deref()), (point, comma), "{text}");
        }
    }
}
