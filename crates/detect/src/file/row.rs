//! Splits text into rows of cells.
//!
//! The `csv` crate takes the end of a file for a closing quote, which would hide a truncated file
//! or let a stray quote swallow every later row. It also misses a quote that follows a space.

use std::ops::Range;

use compound_dataflow::Position;

use super::text::{line_end_length, line_ends};
use crate::DataFileError;

const MAX_COLUMNS: usize = 20_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct CsvDialect {
    pub delimiter: u8,
    pub quote: Option<u8>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct CsvRow {
    text: String,
    cells: Vec<Range<usize>>,
    /// Where it starts.
    pub line: u64,
    /// How many line ends it holds, with its own.
    pub(crate) lines: u64,
    has_quotes: bool,
    pub(crate) follows_blank: bool,
}

impl CsvRow {
    pub fn position(&self) -> Position {
        Position::Line(self.line)
    }

    pub fn len(&self) -> usize {
        self.cells.len()
    }

    /// Without the spaces around it, unless they are quoted. Past the end of the row it is empty.
    #[inline]
    pub fn cell(&self, column: usize) -> &str {
        self.cells.get(column).map_or("", |range| &self.text[range.clone()])
    }

    pub fn cells(&self) -> impl Iterator<Item = &str> {
        (0..self.len()).map(|column| self.cell(column))
    }

    pub(crate) fn filled(&self) -> impl Iterator<Item = &str> {
        self.cells().filter(|cell| !cell.is_empty())
    }

    pub(crate) fn is_blank(&self) -> bool {
        // `""` is how a table of one column writes a null.
        self.cells.iter().all(Range::is_empty) && !(self.len() == 1 && self.has_quotes)
    }

    /// Becomes the row that `window` starts with, and gives its length in bytes.
    ///
    /// `None` if the row may go on past a window that is not the last.
    pub(crate) fn read(
        &mut self,
        window: &str,
        is_last: bool,
        dialect: CsvDialect,
    ) -> Result<Option<usize>, DataFileError> {
        self.text.clear();
        self.cells.clear();
        self.lines = 0;
        let bytes = window.as_bytes();
        let stop = memchr::memchr3(b'\n', b'\r', dialect.quote.unwrap_or(b'\n'), bytes)
            .unwrap_or(bytes.len());
        self.has_quotes = dialect.quote.is_some() && bytes.get(stop).copied() == dialect.quote;
        let end = if self.has_quotes {
            self.read_with_quotes(window, is_last, dialect)?
        } else {
            self.text.push_str(&window[..stop]);
            let mut start = 0;
            for cell in bytes[..stop].split(|&byte| byte == dialect.delimiter).take(MAX_COLUMNS + 1)
            {
                self.cells.push(trimmed(bytes, start..start + cell.len()));
                start += cell.len() + 1;
            }
            stop
        };
        if self.len() > MAX_COLUMNS {
            return Err(DataFileError::on_line(
                self.line,
                format!("the row has more than {MAX_COLUMNS} cells"),
            ));
        }
        let has_line_end = end < bytes.len();
        self.lines += u64::from(has_line_end);
        Ok((has_line_end || is_last).then(|| end + line_end_length(&bytes[end..])))
    }

    /// Gives where the row ends.
    fn read_with_quotes(
        &mut self,
        window: &str,
        is_last: bool,
        dialect: CsvDialect,
    ) -> Result<usize, DataFileError> {
        let bytes = window.as_bytes();
        let cell_end = |from: usize| {
            let length = memchr::memchr3(dialect.delimiter, b'\n', b'\r', &bytes[from..]);
            length.map_or(bytes.len(), |length| from + length)
        };
        let mut at = 0;
        loop {
            let (start, mut end) = (self.text.len(), cell_end(at));
            let bare = trimmed(bytes, at..end);
            let mut is_quoted = false;
            if let Some(quote) =
                dialect.quote.filter(|quote| bytes[bare.clone()].starts_with(&[*quote]))
            {
                let line = self.line + self.lines;
                let Some(after) = self.push_quoted(window, bare.start + 1, quote) else {
                    let cause = "a quote opens here and never closes; the file is truncated, or needs --quote none";
                    return if is_last {
                        Err(DataFileError::on_line(line, cause))
                    } else {
                        Ok(bytes.len())
                    };
                };
                let lines = line_ends(&bytes[bare.start..after]);
                is_quoted = trimmed(bytes, after..cell_end(after)).is_empty();
                if is_quoted {
                    (end, self.lines) = (cell_end(after), self.lines + lines);
                } else if after > end {
                    let cause = "a quote opens here, and text follows the one that closes it; a quote is missing or not doubled";
                    return Err(DataFileError::on_line(line, cause));
                }
            }
            if !is_quoted {
                // Also for `"Weird Al" Yankovic`, whose quotes are part of the text.
                self.text.truncate(start);
                self.text.push_str(&window[bare]);
            }
            self.cells.push(start..self.text.len());
            if bytes.get(end) != Some(&dialect.delimiter) || self.len() > MAX_COLUMNS {
                return Ok(end);
            }
            at = end + 1;
        }
    }

    /// Adds the text from `at` to the closing quote, and gives the position after that.
    fn push_quoted(&mut self, window: &str, mut at: usize, quote: u8) -> Option<usize> {
        loop {
            let next = at + memchr::memchr(quote, &window.as_bytes()[at..])?;
            self.text.push_str(&window[at..next]);
            if window.as_bytes().get(next + 1) != Some(&quote) {
                return Some(next + 1);
            }
            self.text.push(quote.into());
            at = next + 2;
        }
    }
}

#[inline]
fn trimmed(bytes: &[u8], mut range: Range<usize>) -> Range<usize> {
    let is_space = |at: usize| matches!(bytes[at], b' ' | b'\t');
    while !range.is_empty() && is_space(range.start) {
        range.start += 1;
    }
    while !range.is_empty() && is_space(range.end - 1) {
        range.end -= 1;
    }
    range
}
