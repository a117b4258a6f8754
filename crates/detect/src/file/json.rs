//! Cuts JSON text into records: one a line, the elements of an array, or documents in a row.

use compound_dataflow::Position;

use super::JsonSource;
use super::non_finite::NonFiniteNumbers;
use super::text::{TextWindow, line_ends};
use crate::DataFileError;
use crate::error::quoted;

/// The text of one record, which may not be valid JSON.
pub(crate) struct JsonRecord<'t> {
    pub text: &'t str,
    pub position: Position,
}

impl JsonRecord<'_> {
    /// An error `offset` bytes into the record.
    pub fn error(&self, offset: usize, cause: impl std::fmt::Display) -> DataFileError {
        let Position::Line(first) = self.position else {
            return DataFileError::at(self.position, cause);
        };
        DataFileError::on_line(
            first + line_ends(&self.text.as_bytes()[..offset.min(self.text.len())]),
            cause,
        )
    }
}

pub(crate) struct JsonRecords {
    text: TextWindow,
    state: SplitterState,
    non_numbers: NonFiniteNumbers,
}

#[derive(Clone, Copy, PartialEq)]
enum SplitterState {
    Lines,
    BetweenDocuments,
    BeforeElement,
    AfterElement,
}

/// Whether a text that starts like this has a record on each line.
pub(crate) fn is_json_lines(head: &[u8]) -> bool {
    let mut lines =
        head.trim_ascii_start().split(|byte| matches!(byte, b'\n' | b'\r')).map(<[u8]>::trim_ascii);
    let first = lines.next().unwrap_or_default();
    let second_opens =
        lines.find(|line| !line.is_empty()).is_some_and(|line| line.starts_with(b"{"));
    match value_length(first) {
        _ if first.starts_with(b"[") => false,
        Some(length) => {
            length == first.len() || !first[length..].trim_ascii_start().starts_with(b"{")
        }
        // A first line that is broken must not take the others with it.
        None => !first.starts_with(b"{") || second_opens && !first.ends_with(b"["),
    }
}

impl JsonSource for JsonRecords {
    fn next_record(&mut self) -> Result<Option<JsonRecord<'_>>, DataFileError> {
        let found =
            if self.state == SplitterState::Lines { self.next_line()? } else { self.next_value()? };
        let position = Position::Line(self.text.line);
        let Some((length, lines)) = found else { return Ok(None) };
        Ok(Some(JsonRecord {
            text: self.non_numbers.quoted(self.text.advance(length, lines)),
            position,
        }))
    }
}

impl JsonRecords {
    pub(crate) fn new(text: TextWindow) -> Self {
        let state = if is_json_lines(text.window().as_bytes()) {
            SplitterState::Lines
        } else {
            SplitterState::BetweenDocuments
        };
        Self { text, state, non_numbers: NonFiniteNumbers::default() }
    }

    /// Moves to the next line that is not blank, and gives its bytes and line ends.
    fn next_line(&mut self) -> Result<Option<(usize, u64)>, DataFileError> {
        loop {
            let length = self.text.line_length()?;
            if length == 0 {
                return Ok(None);
            }
            if !self.text.window()[..length].trim_ascii_start().is_empty() {
                return Ok(Some((length, 1)));
            }
            self.text.advance(length, 1);
        }
    }

    fn next_value(&mut self) -> Result<Option<(usize, u64)>, DataFileError> {
        use SplitterState::{AfterElement, BeforeElement, BetweenDocuments};
        loop {
            self.state = match (self.state, self.next_byte()?) {
                (BetweenDocuments, None) => return Ok(None),
                (_, None) => {
                    return Err(
                        self.error("the file ends before the array's `]`, so it is truncated")
                    );
                }
                (BetweenDocuments, Some(b'[')) | (AfterElement, Some(b',')) => BeforeElement,
                (BeforeElement | AfterElement, Some(b']')) => BetweenDocuments,
                (AfterElement, _) | (_, Some(b',' | b']' | b'}')) => {
                    let found = quoted(self.text.window().lines().next().unwrap_or(""));
                    return Err(self.error(&format!("{found} is out of place between two records")));
                }
                _ => break,
            };
            self.text.advance(1, 0);
        }
        if self.state == BeforeElement {
            self.state = AfterElement;
        }
        loop {
            let window = self.text.window().as_bytes();
            match value_length(window) {
                Some(length) => return Ok(Some((length, line_ends(&window[..length])))),
                None if self.text.is_last => {
                    return Err(self.error(
                        "the record that starts here never ends, so the file is truncated",
                    ));
                }
                None => self.text.widen()?,
            }
        }
    }

    /// Moves past white space, and looks at what follows.
    fn next_byte(&mut self) -> Result<Option<u8>, DataFileError> {
        loop {
            let window = self.text.window().as_bytes();
            let spaces = window.len() - window.trim_ascii_start().len();
            let (next, lines) = (window.get(spaces).copied(), line_ends(&window[..spaces]));
            self.text.advance(spaces, lines);
            if next.is_some() || self.text.is_last {
                return Ok(next);
            }
            self.text.widen()?;
        }
    }

    fn error(&self, cause: &str) -> DataFileError {
        DataFileError::on_line(self.text.line, cause)
    }
}

/// Where the first value ends, going by its brackets and quotes alone.
fn value_length(text: &[u8]) -> Option<usize> {
    let (mut depth, mut at) = (0_usize, 0);
    loop {
        match *text.get(at)? {
            b',' | b']' | b'}' | b'\n' | b'\r' if depth == 0 => return Some(at),
            b'{' | b'[' => depth += 1,
            b'}' | b']' if depth == 1 => return Some(at + 1),
            b'}' | b']' => depth -= 1,
            b'"' => loop {
                at += 1 + memchr::memchr2(b'"', b'\\', text.get(at + 1..)?)?;
                if text[at] == b'"' {
                    break;
                }
                at += 1;
            },
            _ => {}
        }
        at += 1;
    }
}
