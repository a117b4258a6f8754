//! Splits text into rows of cells.
//!
//! The `csv` crate takes the end of a file for a closing quote, which would hide a truncated file
//! or let a stray quote swallow every later row. It also misses a quote that follows a space.

use std::ops::Range;

use compound_dataflow::Position;
use compound_dataflow::csv_text::is_formula;

use super::dialect::CsvDialect;
use crate::DataFileError;
use crate::error::{Remedy, quoted};
use crate::file::text::{line_end_length, line_ends};

const MAX_COLUMNS: usize = 20_000;

#[derive(Clone, Debug, Default)]
pub(crate) struct CsvRow {
    text: String,
    cells: Vec<Range<usize>>,
    /// Where it starts.
    pub line: u64,
    /// How many line ends it holds, with its own.
    pub(crate) lines: u64,
    /// For each cell, unless the row has no quotes.
    quoted: Vec<bool>,
    pub(crate) follows_blank: bool,
    /// Then a number is in quotes only if its cell holds it as text.
    pub is_from_sheet: bool,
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

    /// `None` for null. Only quotes make an empty cell text, and only beside other cells.
    #[inline]
    pub fn value(&self, column: usize) -> Option<&str> {
        Some(self.cell(column))
            .filter(|it| !it.is_empty() || self.is_quoted(column) && self.len() > 1)
    }

    /// Whether a workbook holds the cell as text on purpose.
    pub fn is_text_cell(&self, column: usize) -> bool {
        self.is_from_sheet && self.is_quoted(column)
    }

    pub(super) fn is_quoted(&self, column: usize) -> bool {
        self.quoted.get(column) == Some(&true)
    }

    pub(crate) fn clear(&mut self) {
        self.text.clear();
        self.cells.clear();
        self.quoted.clear();
    }

    pub(crate) fn push(&mut self, value: Option<&str>, is_text_cell: bool) {
        let start = self.text.len();
        self.text.push_str(value.unwrap_or(""));
        self.cells.push(start..self.text.len());
        self.quoted.push(is_text_cell || value == Some(""));
    }

    pub(super) fn set_null(&mut self, column: usize) {
        self.cells[column] = 0..0;
    }

    /// Takes off the apostrophes that keep a spreadsheet from running text.
    #[inline]
    pub(super) fn restore_formulas(&mut self) {
        if memchr::memchr(b'\'', self.text.as_bytes()).is_some() {
            for cell in &mut self.cells {
                let text = &self.text.as_bytes()[cell.clone()];
                cell.start += usize::from(text.starts_with(b"'") && is_formula(text));
            }
        }
    }

    #[inline]
    pub fn check_width(&self, width: usize) -> Result<(), DataFileError> {
        let Some(extra) = (width..self.len()).map(|at| self.cell(at)).find(|it| !it.is_empty())
        else {
            return Ok(());
        };
        let (cells, extra) = (self.len(), quoted(extra));
        let cause = format!(
            "the row has {cells} cells and the table {width} columns, so {extra} has none; a cell that holds the delimiter needs quotes"
        );
        Err(DataFileError::on_line(self.line, cause))
    }

    pub fn cells(&self) -> impl Iterator<Item = &str> {
        (0..self.len()).map(|column| self.cell(column))
    }

    pub(crate) fn filled(&self) -> impl Iterator<Item = &str> {
        self.cells().filter(|cell| !cell.is_empty())
    }

    pub(crate) fn is_blank(&self) -> bool {
        self.cells.iter().all(Range::is_empty) && !self.quoted.contains(&true)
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
        self.clear();
        self.lines = 0;
        let bytes = window.as_bytes();
        let stop = memchr::memchr3(b'\n', b'\r', dialect.quote.unwrap_or(b'\n'), bytes)
            .unwrap_or(bytes.len());
        let end = if dialect.quote.is_some() && bytes.get(stop).copied() == dialect.quote {
            let end = self.read_with_quotes(window, is_last, dialect)?;
            if dialect.quotes_all && self.len() > 1 {
                self.quoted.clear();
            }
            end
        } else {
            self.text.push_str(&window[..stop]);
            let mut start = 0;
            // Cells are so short that a search for each would spend its time starting.
            for (block, first) in bytes[..stop].chunks(64).zip((0..).step_by(64)) {
                let mut found = places_of(dialect.delimiter, block);
                while found != 0 && self.len() < MAX_COLUMNS {
                    let end = first + found.trailing_zeros() as usize;
                    self.cells.push(trimmed(bytes, start..end));
                    (start, found) = (end + 1, found & (found - 1));
                }
            }
            self.cells.push(trimmed(bytes, start..stop));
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
                let refuse =
                    |cause, remedy| Err(DataFileError::on_line(line, cause).settled_by(remedy));
                let Some(after) = self.push_quoted(window, bare.start + 1, quote, dialect) else {
                    let cause = "a quote opens here and never closes, as in a truncated file";
                    return if is_last { refuse(cause, Remedy::NO_QUOTE) } else { Ok(bytes.len()) };
                };
                let within = &bytes[bare.start..after];
                let lines = line_ends(within);
                is_quoted = trimmed(bytes, after..cell_end(after)).is_empty();
                if is_quoted
                    && lines > 0
                    && dialect.distrusts_quotes
                    && within.contains(&dialect.delimiter)
                {
                    return refuse("a quote opens here and runs over whole rows", Remedy::NO_QUOTE);
                } else if is_quoted {
                    (end, self.lines) = (cell_end(after), self.lines + lines);
                } else if within.ends_with(&[b'\\', quote]) {
                    return refuse("a quote within this cell follows a backslash", Remedy::ESCAPE);
                } else if after > end {
                    let cause = "a quote opens here, and text follows the one that closes it, so a quote is missing or not doubled";
                    return refuse(cause, Remedy::NO_QUOTE);
                }
            }
            if !is_quoted {
                // Also for `"Weird Al" Yankovic`, whose quotes are part of the text.
                self.text.truncate(start);
                self.text.push_str(&window[bare]);
            }
            self.cells.push(start..self.text.len());
            self.quoted.push(is_quoted);
            if bytes.get(end) != Some(&dialect.delimiter) || self.len() > MAX_COLUMNS {
                return Ok(end);
            }
            at = end + 1;
        }
    }

    /// Adds the text from `at` to the closing quote, and gives the position after that.
    fn push_quoted(
        &mut self,
        window: &str,
        mut at: usize,
        quote: u8,
        dialect: CsvDialect,
    ) -> Option<usize> {
        let (bytes, escape) = (window.as_bytes(), dialect.escape.unwrap_or(quote));
        loop {
            let next = at + memchr::memchr2(quote, escape, &bytes[at..])?;
            self.text.push_str(&window[at..next]);
            let (mark, following) = (bytes[next], bytes.get(next + 1).copied());
            let is_escaped = |byte: &u8| match mark == quote {
                true => *byte == quote,
                false => [quote, escape, dialect.delimiter, b'\n', b'\r'].contains(byte),
            };
            match following.filter(is_escaped) {
                None if mark == quote => return Some(next + 1),
                escaped => {
                    self.text.push(escaped.unwrap_or(mark).into());
                    at = next + 1 + usize::from(escaped.is_some());
                }
            }
        }
    }
}

/// A bit for each of up to 64 bytes, which is set where that is `wanted`.
#[inline]
fn places_of(wanted: u8, block: &[u8]) -> u64 {
    /// Multiplying by it gathers the lowest bit of each byte of a word in the highest byte.
    const GATHER: u64 = 0x0102_0408_1020_4080;
    const LOW_BITS: u64 = u64::from_le_bytes([0x7f; 8]);
    let (words, rest) = block.as_chunks::<8>();
    let last = rest.iter().rfold(0, |bits, &it| bits << 1 | u64::from(it == wanted));
    words.iter().rfold(last, |bits, word| {
        // A byte that differs in any bit gets its highest one set, and no sum carries over.
        let differences = u64::from_le_bytes(*word) ^ u64::from_le_bytes([wanted; 8]);
        let found = !(((differences & LOW_BITS) + LOW_BITS) | differences | LOW_BITS) >> 7;
        bits << 8 | found.wrapping_mul(GATHER) >> 56
    })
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

#[cfg(test)]
mod tests {
    use super::places_of;

    #[test]
    fn a_byte_is_found_just_where_it_is() {
        let all = Vec::from_iter((0..=u8::MAX).flat_map(|it| [it, b',', it]));
        for block in (1..=64).flat_map(|length| all.windows(length)) {
            let found = block.iter().rfold(0, |bits, &it| bits << 1 | u64::from(it == b','));
            assert_eq!(places_of(b',', block), found, "{block:?}");
        }
    }
}
