//! The data rows of a CSV or TSV file. A row that could be a record is never left out.

mod dialect;
mod footer;
mod header;
mod opening;
mod row;

use std::collections::VecDeque;
use std::mem::{replace, take};

use dialect::{CsvDialect, is_commented};
pub(crate) use opening::FIRST_ROWS;
pub(crate) use row::CsvRow;

use super::input::HEAD_BYTES;
use super::text::TextWindow;
use crate::DataFileError;
use crate::error::{Remedy, quoted};

/// How many rows the layout is judged by.
const HEAD_ROWS: usize = 100;
/// How many rows at the end are looked at for totals and notes.
const FOOTER_ROWS: usize = 3;

pub(crate) struct CsvTable {
    text: TextWindow,
    dialect: CsvDialect,
    pub is_sheet: bool,
    /// Distinct, and never empty.
    pub names: Vec<String>,
    header: Option<CsvRow>,
    /// Whether the names are the file's or the user's, and not mere numbers.
    pub is_named: bool,
    /// Rows that were read and not yet given out, so that a footer is known before it is reached.
    pub(super) ahead: VecDeque<CsvRow>,
    pub(super) current: CsvRow,
    footer_rows: Option<usize>,
    /// The columns whose text is always in quotes, so that a bare `NA` is null.
    quoted_columns: Vec<usize>,
    keeps_empty_rows: bool,
    has_leading_comments: bool,
    has_begun: bool,
    has_ended: bool,
    /// What stopped the reading, which comes after the rows that are ahead.
    error: Option<DataFileError>,
    /// Each of these is said once.
    said: Vec<&'static str>,
    pub(super) warnings: Vec<String>,
}

impl CsvTable {
    /// Tables have semicolons where the comma is taken for fractions.
    pub fn has_semicolons(&self) -> bool {
        self.dialect.delimiter == b';' && !self.is_sheet
    }

    /// A table of one column shows none.
    pub(super) fn has_other_delimiter(&self, other: &Self) -> bool {
        self.dialect.delimiter != other.dialect.delimiter
            && self.names.len().min(other.names.len()) > 1
    }

    /// Whether a bare `NA` in that column is null.
    pub fn has_bare_nulls(&self, name: &str) -> bool {
        self.quoted_columns.iter().any(|&column| self.names[column] == name)
    }

    /// Makes the next data row the current one, and tells whether there is one.
    pub(super) fn advance(&mut self) -> Result<bool, DataFileError> {
        compound_budget::check();
        loop {
            if !self.has_ended && self.error.is_none() {
                self.error = self.read_ahead(0).err();
                self.drop_footer();
            }
            let Some(row) = self.ahead.pop_front() else {
                return self.error.clone().map_or(Ok(false), Err);
            };
            (self.current, self.has_begun) = (row, true);
            if let Some(reason) = self.reason_to_skip(&self.current) {
                self.warn_once(self.current.line, reason);
                continue;
            }
            if self.current.len() < self.names.len() {
                self.accept_short_row()?;
            }
            if self.current.follows_blank && self.names.len() == 1 {
                let warning = r#"a blank line above is skipped, as later ones are; null is """#;
                self.warn_once(self.current.line, warning);
            }
            for &column in &self.quoted_columns {
                if is_bare_null(&self.current, column) {
                    self.current.set_null(column);
                }
            }
            return Ok(true);
        }
    }

    /// Reads until `rows` are ahead or they fill 1 MiB, and always past what a footer may take.
    fn read_ahead(&mut self, rows: usize) -> Result<(), DataFileError> {
        let (mut follows_blank, mut bytes) = (false, 0);
        let needed = self.footer_rows.unwrap_or(FOOTER_ROWS) + 1;
        while self.ahead.len() < needed || self.ahead.len() < rows && bytes < 4 * HEAD_BYTES {
            if self.text.is_last && self.text.window().is_empty() {
                self.has_ended = true;
                break;
            }
            let mut row = take(&mut self.current);
            (row.line, row.is_from_sheet) = (self.text.line, self.is_sheet);
            let Some(length) = row.read(self.text.window(), self.text.is_last, self.dialect)?
            else {
                self.text.widen()?;
                continue;
            };
            self.text.advance(length, row.lines);
            let is_blank = row.is_blank() && !(self.keeps_empty_rows && row.len() > 1);
            row.follows_blank = replace(&mut follows_blank, is_blank);
            if !is_blank {
                bytes += length;
                row.restore_formulas();
                self.ahead.push_back(row);
            } else if row.len() > 1 {
                self.warn_once(
                    row.line,
                    "every cell is empty; here and later, such a row is skipped",
                );
            }
        }
        Ok(())
    }

    #[inline]
    fn reason_to_skip(&self, row: &CsvRow) -> Option<&'static str> {
        let width = self.names.len();
        let is_comment = || {
            let is_spaced = row.cell(0).starts_with("# ");
            row.len() == 1 && width > 1
                || is_spaced && (row.len() != width || self.has_leading_comments)
        };
        if is_commented(row) && is_comment() {
            return Some("the line is a comment; here and later, that is skipped");
        }
        // Files that were joined end to end have a header each. Quotes that it lacks mark a record.
        let is_header = |header: &CsvRow| {
            (0..header.len().max(row.len())).all(|at| header.cell(at) == row.cell(at))
                && (header.is_quoted(0) || !row.is_quoted(0))
        };
        let repeats = width > 1 && self.header.as_ref().is_some_and(is_header);
        repeats.then_some("the header is repeated; here and later, that is skipped")
    }

    /// Does nothing until the end of the file has been read.
    fn drop_footer(&mut self) {
        let width = self.names.len();
        match self.footer_rows {
            _ if !self.has_ended => return,
            Some(rows) => return self.ahead.truncate(self.ahead.len().saturating_sub(rows)),
            None if width < 2 => return,
            None => {}
        }
        let quotes_text = !self.quoted_columns.is_empty();
        for _ in 0..FOOTER_ROWS {
            let Some((last, above)) = self.ahead.make_contiguous().split_last() else { return };
            let (line, label) = (last.line, quoted(last.filled().next().unwrap_or("")));
            let may_be_total = footer::may_be_total(last, quotes_text);
            let is_whole_total = may_be_total && last.len() >= width;
            let is_footer = match is_whole_total {
                // The rows that it would add up are gone.
                true if self.has_begun => None,
                true => footer::adds_up(last, above),
                false if may_be_total => Some(true),
                false if !footer::is_note(last) => return,
                false => (!footer::may_be_record(last, above, width)).then_some(true),
            };
            if is_footer.is_none() {
                let footer = if may_be_total { "total" } else { "note" };
                let cause = format!("{label} may be a {footer} or a record");
                self.error = Some(DataFileError::on_line(line, cause).settled_by(Remedy::FOOTER));
                self.ahead.pop_back();
                return;
            } else if is_footer == Some(false) {
                return self.warnings.push(format!(
                    "line {line}: {label} is kept, since it is not the sum of the rows above; --footer-rows 1 skips it"
                ));
            }
            self.ahead.pop_back();
            self.warnings.push(format!(
                "line {line}: {label} was skipped as a total or a note; --footer-rows 0 keeps it"
            ));
        }
    }

    /// Some programs leave out a row's last cells when they are empty. A cut file looks the same.
    fn accept_short_row(&mut self) -> Result<(), DataFileError> {
        const SHORT: &str = "the row has too few cells; here and later, the missing ones are null";
        let (line, cells, width) = (self.current.line, self.current.len(), self.names.len());
        let is_last = self.ahead.is_empty() && self.has_ended;
        if is_last && (!self.said.contains(&SHORT) || self.current.lines == 0) {
            let cause =
                format!("the last row has {cells} of {width} cells, as in a truncated file");
            return Err(DataFileError::on_line(line, cause).settled_by(Remedy::LAST_ROW));
        }
        self.warn_once(line, SHORT);
        Ok(())
    }

    fn warn_once(&mut self, line: u64, warning: &'static str) {
        if !self.said.contains(&warning) {
            self.said.push(warning);
            self.warnings.push(format!("line {line}: {warning}"));
        }
    }
}

/// As R, MySQL and PostgreSQL write it.
fn is_bare_null(row: &CsvRow, column: usize) -> bool {
    matches!(row.cell(column), "NA" | "NULL" | r"\N") && !row.is_quoted(column)
}
