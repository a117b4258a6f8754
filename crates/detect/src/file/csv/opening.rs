//! Reads a table as far as its first record: past comments and a title, and through its header.

use std::collections::VecDeque;
use std::ops::Range;

use super::dialect::{CsvDialect, has_plain_name};
use super::{CsvRow, CsvTable, HEAD_ROWS, header, is_bare_null};
use crate::error::{Remedy, quoted};
use crate::file::KnownColumns;
use crate::file::text::TextWindow;
use crate::names::distinct;
use crate::{DataFileError, ReadOptions};

/// How many rows are read before the first is given, to show conventions and prove a total.
pub(crate) const FIRST_ROWS: usize = 10_000;

impl CsvTable {
    pub(crate) fn open(
        text: TextWindow,
        options: &ReadOptions,
        known: &KnownColumns,
    ) -> Result<Self, DataFileError> {
        Self::open_as(text, options, known, false)
    }

    pub(in crate::file) fn open_as(
        mut text: TextWindow,
        options: &ReadOptions,
        known: &KnownColumns,
        is_sheet: bool,
    ) -> Result<Self, DataFileError> {
        let mut options = options.clone();
        let last_comment = skip_preamble(&mut text, &mut options)?;
        let mut dialect = CsvDialect::of(&text, &options);
        dialect.quotes_all &= !is_sheet;
        let row_at = |text: &str, is_last: bool, line: u64| {
            let mut row = CsvRow::default();
            row.read(text, is_last, dialect).ok().flatten()?;
            row.line = line;
            row.restore_formulas();
            Some(row)
        };
        let mut is_known =
            row_at(text.window(), text.is_last, 0).is_some_and(|it| known.is_header(&it));
        let mut table = Self {
            text,
            dialect,
            is_sheet,
            names: Vec::new(),
            header: None,
            is_named: true,
            ahead: VecDeque::new(),
            current: CsvRow::default(),
            footer_rows: options.footer_rows.map(usize::from),
            quoted_columns: Vec::new(),
            keeps_empty_rows: is_known && known.are_all_optional,
            has_leading_comments: last_comment.is_some(),
            has_begun: false,
            has_ended: false,
            error: None,
            said: Vec::new(),
            warnings: Vec::new(),
        };
        if dialect.quote.is_none() && options.quote.is_none() {
            let warning =
                "the quotes do not pair up, so they are read as text; --quote says otherwise";
            table.warnings.push(warning.to_owned());
        }
        table.error = table.read_ahead(FIRST_ROWS).err();
        if let Some((comment, line)) = last_comment {
            match row_at(&comment, true, line) {
                Some(header) if !is_known && known.is_header(&header) => {
                    table.ahead.push_front(header);
                    is_known = true;
                }
                comment => table.take_back_comment(comment.filter(|_| !is_known), &options)?,
            }
        }
        if is_known {
            options.skip_lines = Some(0);
            let head = table.head();
            let has_units =
                header::find(head, &options).len() > 1 && known.rules_out(&head[0], &head[1]);
            if options.header_rows.is_none() && !has_units {
                options.header_rows = Some(1);
            }
        }
        table.read_header(&options, known)?;
        table.find_quoted_columns();
        table.drop_footer();
        Ok(table)
    }

    /// Then nothing shows that its first row is a header.
    pub(in crate::file) fn is_all_text(&mut self) -> bool {
        header::value_columns(self.head()).next().is_none()
    }

    fn head(&mut self) -> &[CsvRow] {
        let rows = self.ahead.make_contiguous();
        &rows[..rows.len().min(HEAD_ROWS)]
    }

    /// NumPy writes its header as a comment, and a name may start as one.
    fn take_back_comment(
        &mut self,
        comment: Option<CsvRow>,
        options: &ReadOptions,
    ) -> Result<(), DataFileError> {
        let (line, head) = (self.ahead.front().map_or(1, |row| row.line), self.head());
        let may_be_header = |row: &CsvRow| {
            head.first().is_some_and(|first| first.len() == row.len())
                && options.header_rows != Some(0)
                && options.column_names.is_empty()
        };
        match (comment.filter(may_be_header), header::has_header(head)) {
            (Some(header), false) if header.len() > 1 => self.ahead.push_front(header),
            (Some(row), true) if row.line + 1 == line && !header::has_sure_header(head) => {
                let cause = format!("{} may be a comment, or the header", quoted(row.cell(0)));
                return Err(DataFileError::on_line(row.line, cause).settled_by(Remedy::TITLE));
            }
            _ => self.warnings.push(format!(
                "line {line}: the comments above this were skipped; --skip-lines says otherwise"
            )),
        }
        Ok(())
    }

    /// Fails where a row that would be left out could be a record.
    fn ensure_no_record_is_lost(
        &mut self,
        rows: Range<usize>,
        options: &ReadOptions,
        known: &KnownColumns,
    ) -> Result<(), DataFileError> {
        let head = self.head();
        let (title, header, body) = (&head[..rows.start], &head[rows.clone()], &head[rows.end..]);
        let table = &head[rows.start..];
        let refuse = |row: &CsvRow, doubt: &str, remedy| {
            let cause = format!("{} may be {doubt}", quoted(row.filled().next().unwrap_or("")));
            Err(DataFileError::on_line(row.line, cause).settled_by(remedy))
        };
        let is_known = known.is_header(&table[0]);
        let is_record = |row: &&CsvRow| {
            row.len() == table[0].len()
                && row.filled().count() * 2 > row.len()
                && header::is_record(row, body)
        };
        if let Some(row) = title.iter().find(is_record).filter(|_| !is_known) {
            return refuse(row, "part of a title, or a record", Remedy::TITLE);
        }
        if let Some(name) = title.first().filter(|it| it.len() == 1 && options.delimiter.is_none())
            && !head[1..=rows.start].iter().any(|row| row.follows_blank)
            && !(is_known || header::has_sure_header(table))
        {
            return refuse(name, "a title, or the name of a single column", Remedy::ONE_COLUMN);
        }
        match header.last() {
            Some(row)
                if options.header_rows.is_none() && header::may_end_in_record(header, body) =>
            {
                refuse(row, "in the header, or in a record", Remedy::HEADER)
            }
            _ => Ok(()),
        }
    }

    fn read_header(
        &mut self,
        options: &ReadOptions,
        known: &KnownColumns,
    ) -> Result<(), DataFileError> {
        if self.ahead.is_empty() {
            return Err(self
                .error
                .clone()
                .unwrap_or_else(|| DataFileError::new("the file holds no rows")));
        }
        let rows = header::find(self.head(), options);
        self.ensure_no_record_is_lost(rows.clone(), options, known)?;
        let (first, is_guessed) = (self.ahead[rows.start].clone(), options.header_rows.is_none());
        let line = first.line;
        if rows.start > 0 {
            let title = quoted(self.ahead[0].filled().next().unwrap_or(""));
            self.warnings.push(format!(
                "line {line}: the table starts here, so {title} above it was skipped; --skip-lines says otherwise"
            ));
            self.ahead.drain(..rows.start);
        }
        self.is_named = !rows.is_empty() || !options.column_names.is_empty();
        match rows.len() {
            0 if is_guessed && !self.is_named => self.warnings.push(format!(
                "line {line}: the first row holds values, so the columns are numbered; --header-rows 1 makes it the header, and --column-names names them"
            )),
            1 if is_guessed && header::has_values(&first) => self.warnings.push(format!(
                "line {line}: the row is taken as the header, though it has values; --header-rows 0 keeps it"
            )),
            count @ 2.. if is_guessed => self.warnings.push(format!(
                "line {}: the row was taken as part of the header; --header-rows {} keeps it",
                self.ahead[count - 1].line,
                count - 1
            )),
            _ => {}
        }
        let has_row_names = rows.len() == 1 && header::has_row_names(self.head());
        // Spreadsheets save empty columns after the last one.
        let is_used = |column: &usize| self.ahead.iter().any(|row| !row.cell(*column).is_empty());
        let width = (0..first.len()).rfind(is_used).map_or(0, |last| last + 1);
        let header = Vec::from_iter(self.ahead.drain(..rows.len()));
        let mut names = header::names(&header, width);
        if has_row_names {
            names.insert(0, String::new());
        }
        if !options.column_names.is_empty() {
            let given = options.column_names.len();
            if given < names.len() || given > names.len().max(first.len()) {
                let cause =
                    format!("the table has {} columns, and {given} names were given", names.len());
                return Err(DataFileError::on_line(line, cause));
            }
            names.clone_from(&options.column_names);
        }
        for (column, name) in names.iter_mut().enumerate().filter(|(_, name)| name.is_empty()) {
            *name = format!("column_{}", column + 1);
        }
        self.names = distinct(names, str::to_owned);
        self.header = header.into_iter().next();
        Ok(())
    }

    fn find_quoted_columns(&mut self) {
        let quotes_names = self.header.as_ref().is_some_and(|header| {
            (0..header.len()).all(|column| header.is_quoted(column)) && has_plain_name(header)
        });
        let quotes_text = |&column: &usize| {
            let is_bare_text = |row: &CsvRow| {
                !row.is_quoted(column) && !row.cell(column).is_empty() && !is_bare_null(row, column)
            };
            !self.ahead.iter().any(is_bare_text)
        };
        if quotes_names && !self.is_sheet {
            let columns = Vec::from_iter((0..self.names.len()).filter(quotes_text));
            // A column with no text so far is written as the others are.
            if columns.iter().any(|&column| self.ahead.iter().any(|row| row.is_quoted(column))) {
                self.quoted_columns = columns;
            }
        }
    }
}

/// Skips the lines that the user names, or else those of comments, and gives the last of these.
fn skip_preamble(
    text: &mut TextWindow,
    options: &mut ReadOptions,
) -> Result<Option<(String, u64)>, DataFileError> {
    for _ in 0..options.skip_lines.unwrap_or(0) {
        match text.line_length()? {
            0 => break,
            length => text.advance(length, 1),
        };
    }
    let mut last_comment = None;
    loop {
        let length = text.line_length()?;
        match text.window().as_bytes()[..length] {
            // Excel's way to name the delimiter.
            [b's', b'e', b'p', b'=', delimiter, b'\r' | b'\n', ..] => {
                options.delimiter.get_or_insert(delimiter);
            }
            [b'#', b' ' | b'#' | b'\r' | b'\n', ..] if options.skip_lines.is_none() => {
                last_comment = Some((text.window()[..length].to_owned(), text.line));
            }
            [b'\r' | b'\n', ..] => {}
            _ => return Ok(last_comment),
        }
        text.advance(length, 1);
    }
}
