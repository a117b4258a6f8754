//! How text stands in a cell of CSV, so that it reads back as it was and no spreadsheet runs it.

use compound_stl::spelling::{DecimalMark, WrittenDateTime, WrittenNumber};

const TOTAL_LABELS: [&str; 5] = ["total", "totals", "grand total", "sum", "total:"];

/// Whether a reader could take the bare text for anything but itself.
#[inline]
pub fn needs_quotes(cell: &[u8]) -> bool {
    match cell {
        // Null, padding, the file's quote, and a comment.
        [] | [b' ' | b'\'' | b'#', ..] | [.., b' '] => true,
        [b'T' | b't' | b'G' | b'g' | b'S' | b's', ..] if is_total_label(cell) => true,
        _ => cell
            .iter()
            .any(|byte| matches!(byte, b',' | b';' | b'|' | b'\t' | b'"' | b'\r' | b'\n')),
    }
}

/// Whether a cell is a number, a date or a boolean. In a header, quotes show that it is a name.
pub fn is_value(cell: &str) -> bool {
    [DecimalMark::Point, DecimalMark::Comma]
        .iter()
        .any(|&mark| WrittenNumber::parse(cell, mark).is_some())
        || WrittenDateTime::parse(cell).is_some()
        || ["true", "false"].iter().any(|truth| cell.eq_ignore_ascii_case(truth))
}

/// Whether a row that starts so may hold the totals of the rows above it.
#[inline]
pub fn is_total_label(cell: &[u8]) -> bool {
    TOTAL_LABELS.iter().any(|label| cell.eq_ignore_ascii_case(label.as_bytes()))
}

/// Appends text as one cell.
#[inline]
pub fn push_cell(out: &mut Vec<u8>, cell: &[u8]) {
    if needs_quotes(cell) { push_quoted(out, cell) } else { out.extend_from_slice(cell) }
}

/// Appends text as one cell in quotes.
pub fn push_quoted(out: &mut Vec<u8>, cell: &[u8]) {
    out.push(b'"');
    for run in cell.split_inclusive(|&byte| byte == b'"') {
        out.extend_from_slice(run);
        out.extend(run.ends_with(b"\"").then_some(b'"'));
    }
    out.push(b'"');
}

/// Whether a spreadsheet would run the text. Apostrophes before it do not count, so that one more
/// can always be put there and taken off again.
pub fn is_formula(cell: &[u8]) -> bool {
    let apostrophes = cell.iter().take_while(|&&byte| byte == b'\'').count();
    match cell[apostrophes..].trim_ascii_start() {
        [b'=', ..] => true,
        // A function, or another program by way of DDE.
        [b'+' | b'-' | b'@', rest @ ..] => {
            let from_name = rest.iter().position(u8::is_ascii_alphabetic);
            from_name.is_some_and(|name| memchr::memchr2(b'(', b'|', &rest[name..]).is_some())
        }
        _ => false,
    }
}

/// Rewrites the rows of one file, from its header on, so that no cell is run and no row is skipped.
#[derive(Default)]
pub struct CsvGuard {
    keeps_formulas: bool,
    /// How many cells got an apostrophe.
    pub formulas: u64,
    header: Vec<u8>,
    guarded: Vec<u8>,
}

impl CsvGuard {
    pub fn new(keeps_formulas: bool) -> Self {
        Self { keeps_formulas, ..Self::default() }
    }

    /// Puts an apostrophe before each formula, and quotes in a record that reads like the header.
    /// `rows` must be whole.
    pub fn guard<'a>(&'a mut self, rows: &'a [u8]) -> &'a [u8] {
        let Self { keeps_formulas, formulas, header, guarded } = self;
        let may_run = !*keeps_formulas && memchr::memchr3(b'=', b'(', b'|', rows).is_some();
        if !may_run && memchr::memmem::find(rows, header).is_none() {
            return rows;
        }
        guarded.clear();
        for row in split_outside_quotes(rows, b'\n') {
            for (column, cell) in split_outside_quotes(row, b',').enumerate() {
                let (quote, text) = cell.split_at(usize::from(cell.starts_with(b"\"")));
                guarded.extend_from_slice(quote);
                if may_run && is_formula(text) {
                    guarded.push(b'\'');
                    *formulas += 1;
                } else if let (0, [], [name @ .., b',']) = (column, quote, text)
                    && row == *header
                {
                    guarded.extend([b"\"", name, b"\","].concat());
                    continue;
                }
                guarded.extend_from_slice(text);
            }
            if header.is_empty() {
                *header = row.to_vec();
            }
        }
        guarded
    }
}

/// Each part ends with its `separator`.
fn split_outside_quotes(text: &[u8], separator: u8) -> impl Iterator<Item = &[u8]> {
    let mut is_quoted = false;
    text.split_inclusive(move |&byte| {
        is_quoted ^= byte == b'"';
        !is_quoted && byte == separator
    })
}
