//! Finds the table in a page of text: its dialect, its header, and what stands above and below it.

use std::collections::BTreeMap;

use compound_stl::spelling::{DecimalMark, WrittenDateTime, WrittenNumber};

use super::row::{CsvDialect, CsvRow};
use super::text::TextWindow;
use crate::ReadOptions;
use crate::marker::is_missing_marker;

/// How many rows the layout is judged by.
pub(crate) const HEAD_ROWS: usize = 100;
/// The comma is last because it also turns up inside the cells of the others.
const COMMON_DELIMITERS: &[u8] = b"\t;|,";
const RARE_DELIMITERS: &[u8] = b"^~";

/// The dialect under which most rows have the same number of cells.
pub(crate) fn dialect(text: &TextWindow, options: &ReadOptions) -> CsvDialect {
    if let Some((delimiter, quote)) = options.delimiter.zip(options.quote) {
        return CsvDialect { delimiter, quote: quote.0 };
    }
    let with = |delimiter, quote| CsvDialect {
        delimiter: options.delimiter.unwrap_or(delimiter),
        quote: options.quote.map_or(Some(quote), |quote| quote.0),
    };
    let mut candidates: Vec<CsvDialect> =
        COMMON_DELIMITERS.iter().map(|&delimiter| with(delimiter, b'"')).collect();
    let head = &text.window().as_bytes()[..text.window().len().min(16 << 10)];
    // The sniffer is slow, and knows more only where one of these is present.
    if head.iter().any(|byte| *byte == b'\'' || RARE_DELIMITERS.contains(byte))
        && let Ok(sniffed) = csv_nose::Sniffer::new().sniff_bytes(head)
        && [COMMON_DELIMITERS, RARE_DELIMITERS].concat().contains(&sniffed.dialect.delimiter)
    {
        candidates.insert(
            0,
            with(sniffed.dialect.delimiter, sniffed.dialect.quote.char().unwrap_or(b'"')),
        );
    }
    let fits =
        candidates.into_iter().rev().filter_map(|dialect| Some((fit(text, dialect)?, dialect)));
    // No text holds a NUL, so that delimiter leaves a single column whole.
    fits.max_by_key(|&(fit, _)| fit).map_or(with(0, b'"'), |(_, dialect)| dialect)
}

/// How many rows have the table's width, and that width. `None` if the dialect gives no table.
fn fit(text: &TextWindow, dialect: CsvDialect) -> Option<(usize, usize)> {
    let (mut rows, mut window) = (Vec::new(), text.window());
    let wanted = if window.as_bytes().contains(&dialect.delimiter) { HEAD_ROWS } else { 1 };
    while rows.len() < wanted && !window.is_empty() {
        let mut row = CsvRow::default();
        let Ok(Some(length)) = row.read(window, text.is_last, dialect) else { break };
        window = &window[length..];
        rows.extend(Some(row).filter(|row| !row.is_blank()));
    }
    let Some(first) = rows.first() else {
        // The first row is longer than the window, or broken.
        return Some((0, window.bytes().filter(|&byte| byte == dialect.delimiter).count()));
    };
    let width = usual_width(&rows);
    let table = &rows[rows.iter().position(|row| row.len() > 1)?..];
    let divided = table.iter().filter(|row| row.len() > 1).count();
    // A lone name above cells that hold the delimiter, such as `1,5`, heads a single column.
    let is_one_column = first.len() == 1
        && (table.len() < 2
            || table.iter().all(|row| {
                row.filled().all(is_value) && dialect.delimiter == b',' && row.len() <= 2
            }));
    let fits = width > 1 && !is_one_column && (first.len() > 1 || divided * 10 >= table.len() * 8);
    fits.then(|| (rows.iter().filter(|row| row.len() == width).count(), width))
}

/// Wide rows weigh more, so that a short table outweighs a long title.
fn usual_width(rows: &[CsvRow]) -> usize {
    let mut weights = BTreeMap::new();
    for row in rows {
        *weights.entry(row.len()).or_insert(0) += row.len().min(4);
    }
    weights.into_iter().max_by_key(|&(_, weight)| weight).map_or(0, |(width, _)| width)
}

/// The index of the table's first row among `rows`, none of which is blank.
pub(crate) fn table_start(rows: &[CsvRow]) -> usize {
    let width = usual_width(rows);
    let filled = |row: &CsvRow| row.filled().count();
    let fullest = rows.iter().filter(|row| row.len() == width).map(filled).max().unwrap_or(0);
    let is_comment = |row: &CsvRow| row.cell(0).starts_with('#') && row.len() != width;
    let is_full = |row: &CsvRow| filled(row) >= fullest && !is_comment(row);
    let heads_values =
        |at: usize| is_labels(&rows[at]) && value_columns(&rows[at + 1..]).next().is_some();

    let first_full = rows.iter().position(is_full).unwrap_or(0);
    if width > 1 {
        // Export details can be as wide as the table, but then a blank line sets them off.
        let set_off =
            (first_full..rows.len().min(first_full + 10)).find(|&at| rows[at].follows_blank);
        let repeats = |at: usize| at != first_full && rows[at].cells().eq(rows[first_full].cells());
        let mut headers = set_off.into_iter().chain([first_full]);
        if let Some(header) =
            headers.find(|&at| is_full(&rows[at]) && heads_values(at) && !repeats(at))
        {
            return header;
        }
    }
    // A header may leave some columns unnamed, and the first rows of data may be sparse.
    let is_table_row =
        |row: &CsvRow| row.len() >= width && (filled(row) * 2 > fullest || row.cell(0).is_empty());
    rows[..first_full].iter().position(is_table_row).unwrap_or(first_full)
}

/// Whether the first row names the columns, rather than being one more row of values.
pub(crate) fn has_header(rows: &[CsvRow]) -> bool {
    let Some((first, body)) = rows.split_first() else { return true };
    let columns: Vec<usize> = value_columns(body).collect();
    let years: Vec<u16> =
        columns.iter().filter_map(|&column| first.cell(column).parse().ok()).collect();
    let names_years = years.len() > 1
        && years.iter().all(|year| (1800..2200).contains(year))
        && years.is_sorted_by(|earlier, later| earlier < later);
    // Dates above numbers, or numbers above dates, are names too.
    let continues = |&column: &usize| {
        let is_moment = |row: &CsvRow| WrittenDateTime::parse(row.cell(column)).is_some();
        is_value(first.cell(column)) && body.iter().any(|row| is_moment(row) == is_moment(first))
    };
    // A gap says nothing, except in the corner, which a header often leaves empty.
    let is_gap = |&column: &usize| column > 0 && is_missing_marker(first.cell(column));
    names_years
        || !columns.iter().any(continues)
        || !columns.iter().all(|it| continues(it) || is_gap(it))
}

/// Whether the first of the rows under a header gives units, such as `kg` above numbers.
pub(crate) fn is_units(rows: &[CsvRow]) -> bool {
    const MAX_UNIT_CHARS: usize = 10;
    let Some((first, body)) = rows.split_first().filter(|(_, body)| body.len() > 1) else {
        return false;
    };
    let columns: Vec<usize> = value_columns(body).collect();
    let is_unit = |(column, cell): (usize, &str)| {
        let is_placed = columns.contains(&column) || cell.starts_with(['(', '[']);
        is_missing_marker(cell)
            || is_placed && !is_value(cell) && cell.chars().count() <= MAX_UNIT_CHARS
    };
    // A word that turns up again further down is a value.
    let is_new = |&column: &usize| {
        !is_missing_marker(first.cell(column))
            && body.iter().all(|row| row.cell(column) != first.cell(column))
    };
    first.len() > 1 && columns.iter().any(is_new) && first.cells().enumerate().all(is_unit)
}

/// Whether a row at the end of a table is a total or a note.
pub(crate) fn is_footer(row: &CsvRow, width: usize) -> bool {
    const TOTALS: [&str; 5] = ["total", "totals", "grand total", "sum", "total:"];
    let mut cells = row.filled();
    let label = cells.next().unwrap_or("");
    let is_total =
        TOTALS.iter().any(|total| label.eq_ignore_ascii_case(total)) && cells.all(is_value);
    let is_note = row.filled().count() == 1
        && !is_value(label)
        && (row.follows_blank && label.contains(' ')
            || row.len() == 1 && label.starts_with(['#', '`']));
    width > 1 && (is_total || is_note)
}

/// The columns in which most of the cells are numbers, dates or booleans.
fn value_columns(rows: &[CsvRow]) -> impl Iterator<Item = usize> {
    (0..usual_width(rows)).filter(move |&column| {
        let cells = || {
            rows.iter().take(20).map(|row| row.cell(column)).filter(|cell| !is_missing_marker(cell))
        };
        cells().filter(|cell| is_value(cell)).count() * 2 > cells().count()
    })
}

fn is_labels(row: &CsvRow) -> bool {
    !row.filled().any(|cell| is_value(cell) || is_missing_marker(cell))
}

fn is_value(cell: &str) -> bool {
    [DecimalMark::Point, DecimalMark::Comma]
        .iter()
        .any(|&mark| WrittenNumber::parse(cell, mark).is_some())
        || WrittenDateTime::parse(cell).is_some()
        || ["true", "false"].iter().any(|truth| cell.eq_ignore_ascii_case(truth))
}
