//! Finds how a table sets its cells apart.

use std::collections::BTreeMap;

use compound_dataflow::csv_text::{is_value, needs_quotes};

use super::{CsvRow, HEAD_ROWS};
use crate::ReadOptions;
use crate::file::text::TextWindow;

/// The comma is first, and so loses a tie, because it also turns up inside the cells of the others.
const DELIMITERS: &[u8] = b",|;\t";
/// These count only in the first line.
const RARE_DELIMITERS: &[u8] = b"^~";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct CsvDialect {
    pub delimiter: u8,
    pub quote: Option<u8>,
    pub escape: Option<u8>,
    /// Then a quote says nothing about its cell.
    pub quotes_all: bool,
    /// Much TSV has no quoting, so two inch marks must not join the rows between them.
    pub distrusts_quotes: bool,
}

impl CsvDialect {
    pub(super) fn of(text: &TextWindow, options: &ReadOptions) -> Self {
        let first_line = text.window().lines().next().unwrap_or("");
        let is_in_apostrophes = first_line.starts_with('\'') && first_line.ends_with('\'');
        let with = |delimiter| Self {
            delimiter,
            quote: options
                .quote
                .map_or(Some(if is_in_apostrophes { b'\'' } else { b'"' }), |it| it.0),
            escape: options.escape,
            quotes_all: false,
            distrusts_quotes: delimiter == b'\t' && options.quote.is_none(),
        };
        let rare = RARE_DELIMITERS.iter().filter(|it| first_line.as_bytes().contains(it));
        // As R's write.table has it.
        let space =
            Some(&b' ').filter(|_| first_line.starts_with('"') && first_line.contains("\" \""));
        let fits =
            rare.chain(space).chain(DELIMITERS).filter_map(|&it| Some((with(it).fit(text)?, it)));
        // No text holds a NUL, so that delimiter leaves a single column whole.
        let delimiter = options.delimiter.or_else(|| Some(fits.max_by_key(|it| it.0)?.1));
        let dialect = with(delimiter.unwrap_or(0)).with_best_quoting(text, options);

        let (rows, _) = dialect.rows(text, HEAD_ROWS);
        let width = usual_width(&rows);
        let table = || rows.iter().filter(|row| row.len() == width);
        let quotes_all = table().all(|row| (0..width).all(|column| row.is_quoted(column)))
            && (table().next().is_some_and(has_plain_name)
                || table().skip(1).flat_map(CsvRow::cells).any(|it| !needs_quotes(it.as_bytes())));
        Self { quotes_all, ..dialect }
    }

    /// Another way of quoting is taken only where the usual one breaks the table and it does not.
    fn with_best_quoting(self, text: &TextWindow, options: &ReadOptions) -> Self {
        let (window, Some(quote)) = (text.window().as_bytes(), self.quote) else { return self };
        let has = |bytes: &[u8]| memchr::memmem::find(window, bytes).is_some();
        let others = [
            (self.escape.is_none() && has(&[b'\\', quote]))
                .then_some(Self { escape: Some(b'\\'), ..self }),
            (self.distrusts_quotes && has(&[quote])).then_some(Self { quote: None, ..self }),
            (options.quote.is_none() && has(&[self.delimiter, b'\'']) && !has(&[quote]))
                .then_some(Self { quote: Some(b'\''), ..self }),
        ];
        if others == [None; 3] {
            return self;
        }
        let flaws = |dialect: &Self| {
            let (rows, is_whole) = dialect.rows(text, usize::MAX);
            let width = usual_width(&rows);
            let joins_lines = |row: &CsvRow| row.lines > 1 && dialect.quote != self.quote;
            let is_misfit = |row: &&CsvRow| row.len() != width || joins_lines(row);
            if is_whole { rows.iter().filter(is_misfit).count() } else { usize::MAX }
        };
        [self].into_iter().chain(others.into_iter().flatten()).min_by_key(flaws).unwrap_or(self)
    }

    /// Up to `count` rows that are not blank, and whether no error ended them.
    fn rows(self, text: &TextWindow, count: usize) -> (Vec<CsvRow>, bool) {
        let (mut rows, mut window) = (Vec::new(), text.window());
        while rows.len() < count && !window.is_empty() {
            let mut row = CsvRow::default();
            match row.read(window, text.is_last, self) {
                Ok(Some(length)) => window = &window[length..],
                Ok(None) => break,
                Err(_) => return (rows, false),
            }
            rows.extend(Some(row).filter(|row| !row.is_blank()));
        }
        (rows, true)
    }

    /// How many rows have the table's width, whether no quoted cell is cut, and that width.
    /// `None` if there is no table.
    fn fit(self, text: &TextWindow) -> Option<(usize, bool, usize)> {
        let window = text.window().as_bytes();
        memchr::memchr(self.delimiter, window)?;
        let (mut rows, _) = self.rows(text, HEAD_ROWS);
        if rows.iter().filter(|row| !is_commented(row)).count() > 1 {
            rows.retain(|row| !is_commented(row) || row.len() > 1);
        }
        let Some(first) = rows.first() else {
            // The first row is longer than the window, or broken.
            return Some((0, true, memchr::memchr_iter(self.delimiter, window).count()));
        };
        let width = usual_width(&rows);
        let table = &rows[rows.iter().position(|row| row.len() > 1)?..];
        let divided = table.iter().filter(|row| row.len() > 1).count();
        // A lone name above cells that hold the delimiter, such as `1,5`, heads a single column.
        let is_one_column = first.len() == 1
            && (table.len() < 2
                || table.iter().all(|row| {
                    row.filled().all(is_value) && self.delimiter == b',' && row.len() <= 2
                }));
        let fits =
            width > 1 && !is_one_column && (first.len() > 1 || divided * 10 >= table.len() * 8);
        let cuts = |row: &CsvRow| {
            (0..row.len())
                .any(|at| !row.is_quoted(at) && row.cell(at).matches('"').count() % 2 == 1)
        };
        let count = rows.iter().filter(|row| row.len() == width).count();
        fits.then(|| (count, !rows.iter().any(cuts), width))
    }
}

/// Whether a header has a name that needs no quotes.
pub(super) fn has_plain_name(header: &CsvRow) -> bool {
    header.cells().any(|name| !needs_quotes(name.as_bytes()) && !is_value(name))
}

pub(super) fn is_commented(row: &CsvRow) -> bool {
    row.cell(0).starts_with('#') && !row.is_quoted(0)
}

/// Wide rows weigh more, so that a short table outweighs a long title.
pub(super) fn usual_width(rows: &[CsvRow]) -> usize {
    let mut weights = BTreeMap::new();
    for row in rows {
        *weights.entry(row.len()).or_insert(0) += row.len().min(4);
    }
    weights.into_iter().max_by_key(|&(_, weight)| weight).map_or(0, |(width, _)| width)
}
