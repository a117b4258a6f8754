//! Finds the header among a table's first rows, none of which is blank, and names the columns.

use std::ops::Range;

use compound_dataflow::csv_text::{is_value, needs_quotes};
use compound_stl::spelling::WrittenDateTime;
use foldhash::{HashMap, HashSet};

use super::CsvRow;
use super::dialect::{is_commented, usual_width};
use crate::ReadOptions;
use crate::marker::is_missing_marker;

/// The rows of the header, which may be none. Those before them are a title.
pub(super) fn find(rows: &[CsvRow], options: &ReadOptions) -> Range<usize> {
    let mut start = if options.skip_lines.is_some() { 0 } else { table_start(rows) };
    let above = |at: usize| rows[..at].last().filter(|_| !rows[at].follows_blank);
    let is_grouped = |at: usize| above(at).is_some_and(|upper| groups(upper, &rows[at]));
    let given = options.header_rows.or((!options.column_names.is_empty()).then_some(0));
    let count = match given.map(usize::from) {
        Some(count) => count,
        None if is_grouped(start) => 2,
        None if !has_header(&rows[start..]) => 0,
        None => 1 + usize::from(has_second_row(&rows[start..])),
    };
    if count == 0 {
        // With no header between them, a sparse row that is as wide as the others is one of them.
        while above(start).is_some_and(|row| row.len() >= rows[start].len()) {
            start -= 1;
        }
    } else if is_grouped(start) {
        start -= 1;
    } else {
        // What looks like a title is part of the header, if that would else take in a record.
        let ends_in_data = |start: usize| rows.get(start + count - 1).is_some_and(has_values);
        let highest = (start + 1).saturating_sub(count);
        while start > highest && above(start).is_some() && ends_in_data(start) {
            start -= 1;
        }
    }
    let has_index = given.is_none() && count == 2 && names_index(&rows[start..]);
    start..rows.len().min(start + count + usize::from(has_index))
}

/// Under a header of two rows, pandas names the columns that those leave empty in a third.
fn names_index(rows: &[CsvRow]) -> bool {
    let [upper, lower, third, _, ..] = rows else { return false };
    let is_unnamed = |at: usize| upper.cell(at).is_empty() && lower.cell(at).is_empty();
    is_unnamed(0)
        && is_labels(third)
        && (0..upper.len()).all(|at| is_unnamed(at) != third.cell(at).is_empty())
}

fn table_start(rows: &[CsvRow]) -> usize {
    let width = usual_width(rows);
    let filled = |row: &CsvRow| row.filled().count();
    let fullest = rows.iter().filter(|row| row.len() == width).map(filled).max().unwrap_or(0);
    let is_full =
        |row: &CsvRow| filled(row) >= fullest && (!is_commented(row) || row.len() == width);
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
    let is_table_row = |&at: &usize| {
        let row = &rows[at];
        let is_above_data = || !rows[at + 1].follows_blank && has_values(&rows[at + 1]);
        row.len() >= width && (filled(row) * 2 > fullest || row.cell(0).is_empty())
            || has_row_names(&rows[at..])
            || filled(row) > 1
                && is_labels(row)
                && !is_commented(row)
                && is_above_data()
                && !has_header(&rows[at + 1..])
    };
    (0..first_full).find(is_table_row).unwrap_or(first_full)
}

/// R writes a name before each row, and nothing above those names.
pub(super) fn has_row_names(rows: &[CsvRow]) -> bool {
    let [header, body @ ..] = rows else { return false };
    let is_name =
        |column| header.is_quoted(column) || header.len() > 1 && !header.cell(column).contains(' ');
    let mut names = HashSet::default();
    body.first().is_some_and(|first| !first.follows_blank)
        && is_labels(header)
        && !is_commented(header)
        && (0..header.len()).all(is_name)
        && body.iter().all(|row| row.len() == header.len() + 1 && names.insert(row.cell(0)))
        && body.iter().any(|row| !row.cell(header.len()).is_empty())
}

/// Whether the first row names the columns, rather than being one more row of values.
pub(super) fn has_header(rows: &[CsvRow]) -> bool {
    match rows {
        [] => true,
        [only] => !(0..only.len()).any(|at| is_value(only.cell(at)) && !is_quoted_name(only, at)),
        [first, body @ ..] => !is_record(first, body),
    }
}

/// Whether the first row has a name above a column of values. Above text, any row could be a header.
pub(super) fn has_sure_header(rows: &[CsvRow]) -> bool {
    has_header(rows) && rows.get(1..).is_some_and(|body| value_columns(body).next().is_some())
}

/// Whether `row` has values where `body` has them.
pub(super) fn is_record(row: &CsvRow, body: &[CsvRow]) -> bool {
    let columns: Vec<usize> = value_columns(body).collect();
    // Dates above numbers, numbers above dates, and quoted values above bare ones are names too.
    let continues = |&column: &usize| {
        let is_moment = |row: &CsvRow| WrittenDateTime::parse(row.cell(column)).is_some();
        is_value(row.cell(column))
            && body.iter().any(|other| is_moment(other) == is_moment(row))
            && (!is_quoted_name(row, column) || body.iter().any(|it| is_quoted_name(it, column)))
    };
    !is_numbered(row, body)
        && columns.iter().any(continues)
        && columns.iter().all(|it| continues(it) || is_gap(row, *it))
}

fn is_quoted_name(row: &CsvRow, column: usize) -> bool {
    row.is_quoted(column)
        && is_value(row.cell(column))
        && !needs_quotes(row.cell(column).as_bytes())
}

/// A gap says nothing, except in the corner, which a header often leaves empty.
fn is_gap(row: &CsvRow, column: usize) -> bool {
    column > 0 && is_missing_marker(row.cell(column))
}

/// Whether the last row of `header` could as well be the first of `body`.
pub(super) fn may_end_in_record(header: &[CsvRow], body: &[CsvRow]) -> bool {
    let is_full = |row: &CsvRow| row.cells().all(|cell| !matches!(cell, "" | "-"));
    match header {
        [only] => {
            let mut columns = value_columns(body).peekable();
            columns.peek().is_some() && columns.all(|it| it < only.len() && is_gap(only, it))
        }
        // `mg,mg` reads just like `ND,ND`.
        [upper, lower] => {
            is_full(upper)
                && !has_repeats(upper)
                && is_full(lower)
                && !lower.cells().any(|cell| cell.starts_with(['(', '[']))
        }
        _ => false,
    }
}

/// Whether a row is a series, such as 2020, 2021 or 0, 1, 2, above a column that has nothing like it.
fn is_numbered(first: &CsvRow, body: &[CsvRow]) -> bool {
    let integer = |row: &CsvRow, column: usize| row.cell(column).parse::<i32>().ok().map(i64::from);
    let columns = Vec::from_iter((0..first.len()).filter(|&at| is_value(first.cell(at))));
    let Some(numbers) = columns.iter().map(|&at| integer(first, at)).collect::<Option<Vec<_>>>()
    else {
        return false;
    };
    let is_year = |number: &i64| (1800..2200).contains(number);
    let are_years = numbers.iter().all(is_year);
    let steps = Vec::from_iter(numbers.windows(2).map(|pair| pair[1] - pair[0]));
    let is_series = match steps[..] {
        [] => false,
        [step] => step.abs() == 1 || are_years && [5, 10].contains(&step),
        [step, ..] if are_years => steps.iter().all(|it| it * step > 0),
        [step, ..] => step > 0 && steps.iter().all(|&it| it == step),
    };
    let is_alike = |number: i64| !are_years || is_year(&number);
    let stands_apart = |&column: &usize| {
        body.iter().any(|row| !is_missing_marker(row.cell(column)))
            && !body.iter().filter_map(|row| integer(row, column)).any(is_alike)
    };
    is_series && columns.iter().any(stands_apart)
}

/// Whether `upper` tells apart columns that `lower` names alike or not at all.
fn groups(upper: &CsvRow, lower: &CsvRow) -> bool {
    let leaves_to_upper = |at: usize| lower.cell(at).is_empty() && !upper.cell(at).is_empty();
    upper.len() == lower.len()
        && upper.filled().count() > 1
        && is_labels(lower)
        && (has_repeats(lower) || (0..lower.len()).any(leaves_to_upper))
}

/// Whether the row under a header gives units, or the names within its groups of columns.
fn has_second_row(rows: &[CsvRow]) -> bool {
    let [header, second, body @ ..] = rows else { return false };
    let is_empty = |column: usize| matches!(second.cell(column), "" | "-");
    let filled = || (0..second.len()).filter(|&column| !is_empty(column));
    let is_label = |cell: &str| !is_value(cell) && !is_missing_marker(cell);
    if body.len() < 2 || !filled().all(|column| is_label(second.cell(column))) {
        return false;
    }
    let columns: HashSet<usize> = value_columns(body).collect();
    // A word that turns up again further down is a value.
    let is_new = |column: usize| body.iter().all(|row| row.cell(column) != second.cell(column));
    let labels = filled().filter(|column| columns.contains(column) && is_new(*column)).count();
    let is_gap = |column| is_empty(column) && body.iter().all(|row| !row.cell(column).is_empty());

    let is_unit = |column| columns.contains(&column) || second.cell(column).starts_with(['(', '[']);
    let has_groups = has_repeats(header) || filled().any(|column| header.cell(column).is_empty());
    has_groups && (labels > 1 || is_gap(0))
        || filled().all(is_unit) && (labels > 1 || labels == 1 && is_gap(0))
}

/// A name that spans several columns gets what the lower rows say of each.
pub(super) fn names(header: &[CsvRow], width: usize) -> Vec<String> {
    let Some((top, lower)) = header.split_first() else { return vec![String::new(); width] };
    let below = |column: usize| {
        let cells = lower.iter().map(|row| row.cell(column).trim());
        Vec::from_iter(cells.filter(|cell| !cell.is_empty())).join(" ")
    };
    let mut group = "";
    let groups = Vec::from_iter((0..width).map(|column| {
        if !top.cell(column).is_empty() || below(column).is_empty() {
            group = top.cell(column).trim();
        }
        group
    }));
    let mut sizes: HashMap<&str, usize> = HashMap::default();
    groups.iter().for_each(|group| *sizes.entry(group).or_default() += 1);
    let name = |(column, &group): (usize, &&str)| match sizes[group] {
        1 if !group.is_empty() => group.to_owned(),
        _ => format!("{group} {}", below(column)).trim().to_owned(),
    };
    groups.iter().enumerate().map(name).collect()
}

/// The columns in which most of the cells are numbers, dates or booleans.
pub(super) fn value_columns(rows: &[CsvRow]) -> impl Iterator<Item = usize> {
    (0..usual_width(rows)).filter(move |&column| {
        let cells = || {
            rows.iter().take(20).map(|row| row.cell(column)).filter(|cell| !is_missing_marker(cell))
        };
        cells().filter(|cell| is_value(cell)).count() * 2 > cells().count()
    })
}

fn has_repeats(row: &CsvRow) -> bool {
    let mut seen = HashSet::default();
    !row.filled().all(|cell| seen.insert(cell))
}

pub(super) fn has_values(row: &CsvRow) -> bool {
    row.filled().any(is_value)
}

fn is_labels(row: &CsvRow) -> bool {
    !row.filled().any(|cell| is_value(cell) || is_missing_marker(cell))
}
