//! The rows of one table, or of several under the names of all their columns.

use compound_stl::spelling::{DecimalMark, WrittenNumber};
use indexmap::IndexSet;

use super::csv::FIRST_ROWS;
use super::joined::PartQueue;
use super::parts::Part;
use super::{CsvRow, CsvTable, KnownColumns};
use crate::DataFileError;

pub(crate) struct Table {
    /// Distinct, and never empty.
    pub names: Vec<String>,
    /// The file that is being read.
    pub file: CsvTable,
    pub marks: MarkEvidence,
    /// How many of `names` are the files' own. The others are partitions.
    pub own_width: usize,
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
    /// Its files are not saved alike, so one proves nothing about another, nor the order of its dates.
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
    /// For each of `names`, in the file that is being read.
    columns: Vec<CellSource>,
    later: PartQueue,
    row: CsvRow,
    warnings: Vec<String>,
}

enum CellSource {
    Column(usize),
    /// It is null, too, for a column that only other files have.
    Partition(Option<String>),
}

impl Table {
    pub(super) fn new(file: CsvTable) -> Self {
        let (names, marks) = (file.names.clone(), MarkEvidence::of(&file));
        Self { own_width: names.len(), names, marks, file, joined: None }
    }

    pub(super) fn joined(
        (names, own_width): (IndexSet<String>, usize),
        (part, file): (Part, CsvTable),
        marks: MarkEvidence,
        later: PartQueue,
        warnings: Vec<String>,
    ) -> Self {
        let (columns, mut row) = (columns(&names, &part, &file), CsvRow::default());
        row.line = 1;
        let joined = JoinedTables { names, part, columns, later, row, warnings };
        let names = joined.names.iter().cloned().collect();
        Self { names, file, marks, own_width, joined: Some(joined) }
    }

    /// Gives the columns the names of the fields that they hold.
    pub fn name_after(&mut self, known: &KnownColumns) {
        match (&self.joined, self.file.is_named) {
            // Each file gets them as it is opened.
            (Some(_), _) => {}
            (None, true) => known.rename(&mut self.names),
            (None, false) => known.name_in_order(&mut self.names, None),
        }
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
            joined.columns = columns(&joined.names, &joined.part, &self.file);
        }
        let row = &self.file.current;
        row.check_width(self.file.names.len()).map_err(|error| in_part(error, &joined.part))?;
        widen(row, &joined.columns, &mut joined.row);
        joined.row.line += 1;
        Ok(Some(&joined.row))
    }

    /// Shows the first rows, which are still to come. They are as many in several files as in one.
    pub fn visit_first_rows(&self, mut visit: impl FnMut(&CsvRow)) {
        let Some(joined) = &self.joined else { return self.file.ahead.iter().for_each(visit) };
        let (mut later, mut wide, mut left) = (joined.later.clone(), CsvRow::default(), FIRST_ROWS);
        let mut has_room_after = |part: &Part, file: &CsvTable| {
            let columns = columns(&joined.names, part, file);
            for row in file.ahead.iter().take(left) {
                widen(row, &columns, &mut wide);
                wide.line = row.line;
                visit(&wide);
            }
            left = left.saturating_sub(file.ahead.len());
            left > 0
        };
        let mut has_room = has_room_after(&joined.part, &self.file);
        // A file that cannot be opened is reported when its turn comes.
        while has_room && let Ok(Some((part, file))) = later.next_table() {
            has_room = has_room_after(&part, &file);
        }
    }

    /// Those since the last call.
    pub fn take_warnings(&mut self) -> Vec<String> {
        std::mem::take(self.joined.as_mut().map_or(&mut self.file.warnings, |it| &mut it.warnings))
    }
}

fn columns(names: &IndexSet<String>, part: &Part, file: &CsvTable) -> Vec<CellSource> {
    let own: IndexSet<&String> = file.names.iter().collect();
    let source = |name| match own.get_index_of(name) {
        Some(column) => CellSource::Column(column),
        None => CellSource::Partition(part.partitions.get(name).cloned().flatten()),
    };
    names.iter().map(source).collect()
}

fn widen(row: &CsvRow, columns: &[CellSource], wide: &mut CsvRow) {
    wide.clear();
    wide.is_from_sheet = row.is_from_sheet;
    for source in columns {
        match source {
            &CellSource::Column(column) => wide.push(row.value(column), row.is_text_cell(column)),
            CellSource::Partition(value) => wide.push(value.as_deref(), false),
        }
    }
}
