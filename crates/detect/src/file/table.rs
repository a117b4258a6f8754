//! The rows of one table, or of several under the names of all their columns.

use std::borrow::Cow;

use compound_stl::spelling::{DecimalMark, WrittenNumber};
use indexmap::IndexSet;

use super::joined::PartQueue;
use super::parts::Part;
use super::{CsvRow, CsvTable};
use crate::DataFileError;

pub(crate) struct Table {
    /// Distinct, and never empty.
    pub names: Vec<String>,
    /// The file that is being read.
    pub file: CsvTable,
    pub marks: MarkEvidence,
    joined: Option<JoinedTables>,
}

/// What the way in which a table is saved says of its decimal marks.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum MarkEvidence {
    Nothing,
    /// `1.234` is as likely to be thousands as `1,234` is anywhere.
    Semicolons,
    /// Its numbers are read already, and prove nothing about those that it holds as text.
    Sheet,
    /// Its files differ in this, so one proves nothing about another.
    Unlike,
}

impl MarkEvidence {
    pub(super) fn of(file: &CsvTable) -> Self {
        match (file.is_sheet, file.has_semicolons()) {
            (true, _) => Self::Sheet,
            (_, true) => Self::Semicolons,
            _ => Self::Nothing,
        }
    }

    /// Whether a column's values cannot prove a decimal comma.
    pub fn needs_option(self) -> bool {
        matches!(self, Self::Sheet | Self::Unlike)
    }

    /// Whether only `--decimal-mark` can tell what number a cell holds.
    pub fn doubts(self, row: &CsvRow, column: usize) -> bool {
        let read = |mark| WrittenNumber::parse(row.cell(column).trim(), mark).map(|it| it.fraction);
        self.needs_option()
            && (!row.is_from_sheet || row.is_text_cell(column))
            && read(DecimalMark::Comma).is_some_and(|it| read(DecimalMark::Point) != Some(it))
    }
}

struct JoinedTables {
    names: IndexSet<String>,
    part: Part,
    /// For each of `names`, its column in the file that is being read.
    columns: Vec<Option<usize>>,
    later: PartQueue,
    row: CsvRow,
    warnings: Vec<String>,
}

impl Table {
    pub(super) fn new(file: CsvTable) -> Self {
        Self { names: file.names.clone(), marks: MarkEvidence::of(&file), file, joined: None }
    }

    pub(super) fn joined(
        names: IndexSet<String>,
        (part, file): (Part, CsvTable),
        marks: MarkEvidence,
        later: PartQueue,
        warnings: Vec<String>,
    ) -> Self {
        let (columns, mut row) = (columns(&names, &file), CsvRow::default());
        row.line = 1;
        let joined = JoinedTables { names, part, columns, later, row, warnings };
        Self { names: joined.names.iter().cloned().collect(), file, marks, joined: Some(joined) }
    }

    /// The next data row. It may have more cells than there are columns: see [`CsvRow::check_width`].
    #[inline]
    pub fn next_row(&mut self) -> Result<Option<&CsvRow>, DataFileError> {
        let Some(joined) = &mut self.joined else {
            return Ok(self.file.advance()?.then_some(&self.file.current));
        };
        let in_part = |error: DataFileError, part: &Part| error.in_part(&part.name());
        while !self.file.advance().map_err(|error| in_part(error, &joined.part))? {
            let name = joined.part.name();
            joined.warnings.extend(self.file.warnings.drain(..).map(|it| format!("{name}: {it}")));
            let Some(next) = joined.later.next_table()? else { return Ok(None) };
            (joined.part, self.file) = next;
            joined.columns = columns(&joined.names, &self.file);
        }
        let row = &self.file.current;
        row.check_width(self.file.names.len()).map_err(|error| in_part(error, &joined.part))?;
        let line = joined.row.line + 1;
        joined.row = joined.widened(row);
        joined.row.line = line;
        Ok(Some(&joined.row))
    }

    /// The rows that have been read ahead, which are still to come.
    pub fn first_rows(&self) -> impl Iterator<Item = Cow<'_, CsvRow>> {
        self.file.ahead.iter().map(|row| match &self.joined {
            Some(joined) => Cow::Owned(joined.widened(row)),
            None => Cow::Borrowed(row),
        })
    }

    /// Those since the last call.
    pub fn take_warnings(&mut self) -> Vec<String> {
        std::mem::take(self.joined.as_mut().map_or(&mut self.file.warnings, |it| &mut it.warnings))
    }
}

fn columns(names: &IndexSet<String>, file: &CsvTable) -> Vec<Option<usize>> {
    let own: IndexSet<&String> = file.names.iter().collect();
    names.iter().map(|name| own.get_index_of(name)).collect()
}

impl JoinedTables {
    fn widened(&self, row: &CsvRow) -> CsvRow {
        let mut wide = CsvRow::default();
        (wide.line, wide.is_from_sheet) = (row.line, row.is_from_sheet);
        for (name, column) in self.names.iter().zip(&self.columns) {
            let partition = || self.part.partitions.iter().rfind(|(key, _)| key == name);
            match *column {
                Some(column) => wide.push(row.value(column), row.is_text_cell(column)),
                None => wide.push(partition().and_then(|(_, value)| value.as_deref()), false),
            }
        }
        wide
    }
}
