//! The tokens of `.proto` text, for what protox does not report: nesting, and options as written.

use std::fmt::Write;
use std::sync::LazyLock;

use regex::bytes::{Captures, Regex};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Token<'t> {
    /// A dotted name, or a number without its sign.
    Word(&'t str),
    /// What stands between the quotes, still escaped.
    Quoted(&'t str),
    Symbol(char),
}

#[derive(Clone)]
pub(super) struct Tokens<'t> {
    pub rest: &'t str,
}

impl<'t> Tokens<'t> {
    pub fn new(text: &'t str) -> Self {
        Self { rest: text }
    }

    pub fn peek(&self) -> Option<Token<'t>> {
        self.clone().next()
    }

    /// Moves past `symbol` if it comes next.
    pub fn eat(&mut self, symbol: char) -> bool {
        self.peek() == Some(Token::Symbol(symbol)) && self.next().is_some()
    }

    fn skip_comments(&mut self) {
        loop {
            self.rest = self.rest.trim_start();
            let (comment, end) = match self.rest.as_bytes() {
                [b'/', b'/', ..] | [b'#', ..] => (self.rest, "\n"),
                [b'/', b'*', ..] => (&self.rest[2..], "*/"),
                _ => return,
            };
            self.rest = comment.split_once(end).map_or("", |(_, rest)| rest);
        }
    }

    fn word(&mut self) -> Token<'t> {
        let is_number = self.rest.trim_start_matches('.').starts_with(|c: char| c.is_ascii_digit());
        let mut in_exponent = false;
        let end = self.rest.bytes().position(|byte| {
            let continues = is_word_byte(byte) || in_exponent && matches!(byte, b'+' | b'-');
            in_exponent = is_number && matches!(byte, b'e' | b'E');
            !continues
        });
        let (word, rest) = self.rest.split_at(end.unwrap_or(self.rest.len()));
        self.rest = rest;
        Token::Word(word)
    }

    fn quoted(&mut self, quote: u8) -> Token<'t> {
        let inside = &self.rest[1..];
        let mut escaped = false;
        let end = inside.bytes().position(|byte| {
            let closes = byte == b'\n' || byte == quote && !escaped;
            escaped = byte == b'\\' && !escaped;
            closes
        });
        self.rest = end.map_or("", |end| &inside[end + 1..]);
        Token::Quoted(&inside[..end.unwrap_or(inside.len())])
    }
}

impl<'t> Iterator for Tokens<'t> {
    type Item = Token<'t>;

    fn next(&mut self) -> Option<Token<'t>> {
        self.skip_comments();
        match self.rest.bytes().next()? {
            quote @ (b'"' | b'\'') => Some(self.quoted(quote)),
            byte if is_word_byte(byte) => Some(self.word()),
            _ => {
                let mut characters = self.rest.chars();
                let symbol = characters.next()?;
                self.rest = characters.as_str();
                Some(Token::Symbol(symbol))
            }
        }
    }
}

fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'.')
}

/// Each letter that follows a backslash, with the character that the two stand for.
const ESCAPES: [(char, char); 10] = [
    ('a', '\x07'),
    ('b', '\x08'),
    ('f', '\x0c'),
    ('n', '\n'),
    ('r', '\r'),
    ('t', '\t'),
    ('v', '\x0b'),
    ('\\', '\\'),
    ('\'', '\''),
    ('"', '"'),
];

pub(super) fn unescape(quoted: &str) -> Vec<u8> {
    static ESCAPE: LazyLock<Regex> = LazyLock::new(|| {
        let pattern =
            r"(?-u)\\([0-7]{1,3}|[xX][[:xdigit:]]{1,2}|u[[:xdigit:]]{4}|U[[:xdigit:]]{8}|.)";
        Regex::new(pattern).expect("the pattern is valid")
    });
    if !quoted.contains('\\') {
        return quoted.into();
    }
    let replace = |escape: &Captures| escaped_bytes(&escape[1]).unwrap_or(escape[1].to_vec());
    ESCAPE.replace_all(quoted.as_bytes(), replace).into_owned()
}

fn escaped_bytes(escape: &[u8]) -> Option<Vec<u8>> {
    let escape = str::from_utf8(escape).ok()?;
    let (letter, digits) = escape.split_at_checked(1)?;
    let character = match letter.chars().next()? {
        '0'..='7' => return Some(vec![u8::from_str_radix(escape, 8).ok()?]),
        'x' | 'X' => return Some(vec![u8::from_str_radix(digits, 16).ok()?]),
        'u' | 'U' => char::from_u32(u32::from_str_radix(digits, 16).ok()?)?,
        letter => ESCAPES.iter().find(|escape| escape.0 == letter)?.1,
    };
    Some(character.to_string().into_bytes())
}

/// What to write between quotes so that it reads back as `bytes`.
pub(super) fn escape(bytes: &[u8]) -> String {
    let mut text = String::new();
    for chunk in bytes.utf8_chunks() {
        for character in chunk.valid().chars() {
            match ESCAPES.iter().find(|escape| escape.1 == character) {
                Some(&(letter, _)) => text.extend(['\\', letter]),
                None if character.is_ascii_control() => push_octal(&mut text, character as u8),
                None => text.push(character),
            }
        }
        chunk.invalid().iter().for_each(|&byte| push_octal(&mut text, byte));
    }
    text
}

fn push_octal(text: &mut String, byte: u8) {
    let _ = write!(text, "\\{byte:03o}");
}
