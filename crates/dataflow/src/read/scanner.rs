//! The tokens of JSON, over text that is known to be UTF-8.

use crate::binary::{ByteCursor, Span};
use crate::bounds::Depth;
use crate::error::{RecordError, RecordResult};
use crate::json_text::{plain_length, push_string};

const POWERS_OF_TEN: [i64; 8] = [1, 10, 100, 1_000, 10_000, 100_000, 1_000_000, 10_000_000];
const EACH_BYTE: u64 = u64::from_ne_bytes([1; 8]);

/// A field's name as JSON most likely spells it, to be recognized without being parsed.
#[derive(Clone, Debug)]
pub struct ExpectedKey {
    /// The quoted name and its colon.
    spelling: Box<[u8]>,
    /// Its first 32 bytes, and which of those it has.
    head: [u128; 2],
    mask: [u128; 2],
}

impl ExpectedKey {
    pub fn new(name: &str) -> Self {
        let mut spelling = Vec::new();
        push_string(&mut spelling, name.as_bytes());
        spelling.push(b':');
        let halves = |bytes: &[u8]| {
            [0, 16].map(|at| {
                bytes.iter().skip(at).take(16).rfold(0, |half, &it| half << 8 | u128::from(it))
            })
        };
        Self {
            head: halves(&spelling),
            mask: halves(&vec![0xff; spelling.len()]),
            spelling: spelling.into(),
        }
    }
}

/// The contents of a string, as they are written.
#[derive(Clone, Copy)]
pub(super) struct RawString {
    pub span: Span,
    pub has_escapes: bool,
}

impl<'a> ByteCursor<'a> {
    /// The first key of the object that comes next, as it is written.
    pub(super) fn first_key(mut self) -> Option<&'a [u8]> {
        (self.eat(b'{') && self.peek() == b'"')
            .then(|| self.plain_string())?
            .map(|key| key.of(self.bytes))
    }

    /// The next byte that is not white space, or 0 at the end.
    #[inline(always)]
    pub(super) fn peek(&mut self) -> u8 {
        if let Some(&byte) = self.bytes.get(self.at)
            && byte > b' '
        {
            return byte;
        }
        loop {
            match self.byte() {
                byte if byte > b' ' => return byte,
                b' ' | b'\t' | b'\r' | b'\n' => self.at += 1,
                byte => return byte,
            }
        }
    }

    #[inline(always)]
    fn byte(&self) -> u8 {
        self.bytes.get(self.at).copied().unwrap_or(0)
    }

    #[inline(always)]
    pub(super) fn eat(&mut self, byte: u8) -> bool {
        let found = self.peek() == byte;
        // Rust 1.95 can miscompile a comparison that is both added as a number and branched on.
        if found {
            self.at += 1;
        }
        found
    }

    #[inline(always)]
    pub(super) fn eat_key(&mut self, key: &ExpectedKey) -> bool {
        let length = key.spelling.len();
        let fits = |half, at: usize| u128::from_le_bytes(half) & key.mask[at] == key.head[at];
        let found = match self.bytes.get(self.at..self.at + 16).and_then(|it| it.first_chunk()) {
            Some(&low) if length <= 16 => fits(low, 0),
            Some(&low)
                if length <= 32
                    && let Some(&high) = self.bytes[self.at + 16..].first_chunk() =>
            {
                fits(low, 0) && fits(high, 1)
            }
            _ => self.starts_with(&key.spelling),
        };
        if found {
            self.at += length;
        }
        found
    }

    // Apart from its caller's loop, which then has registers enough.
    #[cold]
    #[inline(never)]
    fn starts_with(self, bytes: &[u8]) -> bool {
        self.rest().starts_with(bytes)
    }

    #[inline(always)]
    pub(super) fn word<const N: usize>(&mut self, word: &[u8; N]) -> RecordResult {
        if self.rest().first_chunk() != Some(word) {
            return Err(self.expected("a value"));
        }
        self.at += N;
        Ok(())
    }

    /// After a member of an array or object: whether another follows.
    #[inline(always)]
    pub(super) fn more(&mut self, close: u8) -> RecordResult<bool> {
        let byte = self.peek();
        if byte != b',' && byte != close {
            return Err(self.expected(if close == b'}' { "`,` or `}`" } else { "`,` or `]`" }));
        }
        self.at += 1;
        Ok(byte == b',')
    }

    /// A name and its colon.
    #[inline]
    pub(super) fn key(&mut self) -> RecordResult<RawString> {
        if self.peek() != b'"' {
            return Err(self.expected("a key in double quotes"));
        }
        let key = self.string()?;
        if self.eat(b':') { Ok(key) } else { Err(self.expected("`:`")) }
    }

    /// Starts at the opening quote.
    #[inline(always)]
    pub(super) fn string(&mut self) -> RecordResult<RawString> {
        self.at += 1;
        let (start, mut has_escapes) = (self.at, false);
        loop {
            self.at += plain_length(self.rest());
            if self.byte() == b'"' {
                self.at += 1;
                return Ok(RawString { span: Span::new(start, self.at - 1), has_escapes });
            }
            self.at += self.escape_length()?;
            has_escapes = true;
        }
    }

    /// A string with no escapes. It starts at the opening quote, and on any other stays there.
    #[inline(always)]
    pub(super) fn plain_string(&mut self) -> Option<Span> {
        let start = self.at + 1;
        let end = start + plain_length(self.bytes.get(start..)?);
        (self.bytes.get(end) == Some(&b'"')).then(|| {
            self.at = end + 1;
            Span::new(start, end)
        })
    }

    fn escape_length(self) -> RecordResult<usize> {
        match self.rest() {
            [b'\\', b'"' | b'\\' | b'/' | b'b' | b'f' | b'n' | b'r' | b't', ..] => Ok(2),
            [b'\\', b'u', a, b, c, d, ..]
                if [a, b, c, d].into_iter().all(u8::is_ascii_hexdigit) =>
            {
                Ok(6)
            }
            [b'\\', ..] => Err(self.expected("a valid escape")),
            [] => Err(self.expected("a closing quote")),
            _ => Err(self.expected("an escape in place of a control character")),
        }
    }

    /// An integer of up to 15 digits. On any other number the cursor stays where it is.
    #[inline(always)]
    pub(super) fn small_integer(&mut self) -> Option<i64> {
        let (mut ahead, negative) = (*self, self.byte() == b'-');
        if negative {
            ahead.at += 1;
        }
        let word = ahead.word_ahead();
        let count = leading_digits(word);
        if count == 0 || (count > 1 && word as u8 == b'0') {
            return None;
        }
        let mut magnitude = digits_value(ahead.fixed(word, count), count);
        if count == 8 {
            let word = ahead.word_ahead();
            let more = Some(leading_digits(word)).filter(|&more| more < 8)?;
            magnitude =
                magnitude * POWERS_OF_TEN[more] + digits_value(ahead.fixed(word, more), more);
        }
        if matches!(ahead.byte(), b'.' | b'e' | b'E') {
            return None;
        }
        self.at = ahead.at;
        Some(if negative { -magnitude } else { magnitude })
    }

    /// A number with no exponent, which a double's range holds. On any other the cursor may move.
    #[inline(always)]
    pub(super) fn plain_number(&mut self) -> Option<Span> {
        let start = self.at;
        self.digit_counts().map(|_| Span::new(start, self.at))
    }

    /// As [`Self::plain_number`], with how many digits come before and after the point.
    #[inline(always)]
    pub(super) fn digit_counts(&mut self) -> Option<(usize, usize)> {
        if self.byte() == b'-' {
            self.at += 1;
        }
        let (first, whole) = (self.byte(), self.skip_digits());
        if !(1..300).contains(&whole) || (whole > 1 && first == b'0') {
            return None;
        }
        let mut scale = 0;
        if self.byte() == b'.' {
            self.at += 1;
            scale = Some(self.skip_digits()).filter(|&count| count > 0)?;
        }
        (self.byte() | 0x20 != b'e').then_some((whole, scale))
    }

    /// Tells how many there were.
    #[inline(always)]
    fn skip_digits(&mut self) -> usize {
        let start = self.at;
        loop {
            let count = leading_digits(self.word_ahead());
            self.at += count;
            if count < 8 {
                return self.at - start;
            }
        }
    }

    pub(super) fn number(&mut self) -> RecordResult<Span> {
        let start = self.at;
        self.at += usize::from(self.byte() == b'-');
        match self.byte() {
            b'0' => self.at += 1,
            _ => self.digits()?,
        }
        if self.byte() == b'.' {
            self.at += 1;
            self.digits()?;
        }
        if matches!(self.byte(), b'e' | b'E') {
            self.at += 1;
            self.at += usize::from(matches!(self.byte(), b'+' | b'-'));
            self.digits()?;
        }
        Ok(Span::new(start, self.at))
    }

    #[inline(always)]
    fn digits(&mut self) -> RecordResult {
        if self.skip_digits() == 0 { Err(self.expected("a digit")) } else { Ok(()) }
    }

    /// Passes over one value, and checks only that it is JSON.
    #[inline]
    pub(super) fn skip_json(&mut self, depth: Depth) -> RecordResult<Span> {
        let first = self.peek();
        let start = self.at;
        match first {
            b'"' => self.string().map(drop),
            b'-' | b'0'..=b'9' => self.number().map(drop),
            b'{' => self.skip_members(b'}', depth),
            b'[' => self.skip_members(b']', depth),
            b't' => self.word(b"true"),
            b'f' => self.word(b"false"),
            _ => self.word(b"null"),
        }?;
        Ok(Span::new(start, self.at))
    }

    fn skip_members(&mut self, close: u8, depth: Depth) -> RecordResult {
        let depth = depth.deeper()?;
        self.at += 1;
        let mut more = !self.eat(close);
        while more {
            if close == b'}' {
                self.key()?;
            }
            self.skip_json(depth)?;
            more = self.more(close)?;
        }
        Ok(())
    }

    #[cold]
    pub(super) fn expected(self, what: &str) -> RecordError {
        if self.is_done() {
            return RecordError::detailed(
                "invalid JSON",
                format_args!("invalid JSON: it ends where {what} should be"),
            );
        }
        RecordError::detailed(
            "invalid JSON",
            format_args!("invalid JSON: expected {what} at byte {}", self.at + 1),
        )
    }
}

/// How many of a word's bytes are digits before one is not.
#[inline(always)]
fn leading_digits(word: u64) -> usize {
    let values = word ^ (EACH_BYTE * u64::from(b'0'));
    // Adding 118 sets the high bit of a byte above 9. A carry only spoils the bytes after one.
    let others = (values.wrapping_add(EACH_BYTE * 118) | values) & (EACH_BYTE * 0x80);
    others.trailing_zeros() as usize / 8
}

/// The value of a word's first `count` digits.
#[inline(always)]
fn digits_value(word: u64, count: usize) -> i64 {
    let digits = (word & (EACH_BYTE * 0x0f)).unbounded_shl(64 - 8 * count as u32);
    // Joins neighbours into numbers of two digits, then of four, then of eight.
    let pairs = (digits * 10 + (digits >> 8)) & 0x00ff_00ff_00ff_00ff;
    let fours = (pairs * 100 + (pairs >> 16)) & 0x0000_ffff_0000_ffff;
    ((fours.wrapping_mul(10_000) + (fours >> 32)) & 0xffff_ffff) as i64
}
