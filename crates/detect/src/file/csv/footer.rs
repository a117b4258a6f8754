//! Tells the notes and totals at the end of a table from its last records.

use compound_dataflow::csv_text::{is_total_label, is_value};
use compound_stl::spelling::{DecimalMark, WrittenNumber};

use super::CsvRow;
use super::header::value_columns;

/// A lone sentence after a blank line, or a comment.
pub(super) fn is_note(row: &CsvRow) -> bool {
    let text = row.filled().next().unwrap_or("");
    row.filled().count() == 1
        && !is_value(text)
        && (row.follows_blank && text.contains(' ')
            || row.len() == 1 && text.starts_with(['#', '`']))
}

/// Whether a note has all of a record's cells, and its text is in a column of text.
pub(super) fn may_be_record(note: &CsvRow, above: &[CsvRow], width: usize) -> bool {
    note.len() >= width && value_columns(above).all(|column| note.cell(column).is_empty())
}

/// Where a file quotes only what needs it, a label in quotes is data.
pub(super) fn may_be_total(row: &CsvRow, quotes_text: bool) -> bool {
    let Some(label) = (0..row.len()).find(|&column| !row.cell(column).is_empty()) else {
        return false;
    };
    is_total_label(row.cell(label).as_bytes())
        && (quotes_text || !row.is_quoted(label))
        && row.filled().count() > 1
        && row.filled().skip(1).all(is_value)
}

/// Whether the numbers in `total` are the sums of their columns in `rows`, to their last digits.
/// `None` if only some are.
pub(super) fn adds_up(total: &CsvRow, rows: &[CsvRow]) -> Option<bool> {
    let adds_up = |column: usize, mark| {
        let value = |number: WrittenNumber<'_>| number.to_string().parse::<f64>().ok();
        let stated = WrittenNumber::parse(total.cell(column), mark)?;
        let terms =
            rows.iter().filter_map(|row| value(WrittenNumber::parse(row.cell(column), mark)?));
        let (count, sum) = terms.fold((0, 0.0), |(count, sum), term| (count + 1, sum + term));
        let rounding = 0.5 * 0.1_f64.powi(stated.fraction.len() as i32) + sum.abs() * 1e-12;
        let is_sum = count > 1 && (value(stated)? - sum).abs() <= rounding;
        // A record's zero is the sum of a column of zeros too.
        (!is_sum || sum != 0.0).then_some(is_sum)
    };
    let marks = [DecimalMark::Point, DecimalMark::Comma];
    let mut verdicts = (0..total.len())
        .filter_map(|column| marks.iter().filter_map(|&mark| adds_up(column, mark)).max());
    let first = verdicts.next().unwrap_or(false);
    verdicts.all(|other| other == first).then_some(first)
}
