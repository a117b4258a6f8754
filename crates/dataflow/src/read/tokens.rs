//! The scanner of JSON, for a caller that has no schema to read by.

use std::borrow::Cow;

use super::scanner::{ExpectedKey, RawString};
use crate::binary::ByteCursor;
use crate::bounds::Depth;

/// Reads JSON forward. A method gives `None` where the text is not what it reads.
pub struct JsonTokens<'a> {
    text: &'a str,
    cursor: ByteCursor<'a>,
}

impl<'a> JsonTokens<'a> {
    #[inline]
    pub fn new(text: &'a str) -> Self {
        Self { text, cursor: ByteCursor::new(text.as_bytes()) }
    }

    /// How many bytes have been read.
    pub fn offset(&self) -> usize {
        self.cursor.at
    }

    /// Moves past white space, and gives the next byte, or 0 at the end.
    #[inline(always)]
    pub fn peek(&mut self) -> u8 {
        self.cursor.peek()
    }

    #[inline]
    pub fn is_done(&mut self) -> bool {
        self.peek() == 0 && self.cursor.is_done()
    }

    /// Moves past the bracket that was peeked at, and tells whether a member comes before `close`.
    #[inline(always)]
    pub fn open(&mut self, close: u8) -> bool {
        self.cursor.at += 1;
        !self.cursor.eat(close)
    }

    /// After a member: whether another comes before `close`.
    #[inline(always)]
    pub fn more(&mut self, close: u8) -> Option<bool> {
        self.cursor.more(close).ok()
    }

    /// Moves past `key` and its colon, if they come next.
    #[inline(always)]
    pub fn eat_key(&mut self, key: &ExpectedKey) -> bool {
        self.peek();
        self.cursor.eat_key(key)
    }

    /// Moves past its colon too.
    pub fn key(&mut self) -> Option<Cow<'a, str>> {
        let key = self.cursor.key().ok()?;
        self.contents(key)
    }

    /// The string whose quote was peeked at.
    #[inline(always)]
    pub fn string(&mut self) -> Option<Cow<'a, str>> {
        let string = self.cursor.string().ok()?;
        self.contents(string)
    }

    /// How many digits a number has before and after its point, unless it has an exponent.
    #[inline(always)]
    pub fn digit_counts(&mut self) -> Option<(usize, usize)> {
        let mut ahead = self.cursor;
        let counts = ahead.digit_counts()?;
        self.cursor.at = ahead.at;
        Some(counts)
    }

    /// The text of the next value, whatever it is.
    #[inline]
    pub fn value(&mut self) -> Option<&'a str> {
        let span = self.cursor.skip_json(Depth::default()).ok()?;
        self.text.get(span.start()..span.end())
    }

    /// What has been read from `offset` on.
    pub fn since(&self, offset: usize) -> &'a str {
        self.text.get(offset..self.cursor.at).unwrap_or_default()
    }

    #[inline(always)]
    fn contents(&self, RawString { span, has_escapes }: RawString) -> Option<Cow<'a, str>> {
        if has_escapes {
            serde_json::from_str(self.text.get(span.start() - 1..=span.end())?).ok()
        } else {
            self.text.get(span.start()..span.end()).map(Cow::Borrowed)
        }
    }
}
