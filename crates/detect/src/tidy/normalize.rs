//! Fits a table to a schema that is already known: its header to the names, its cells to the types.

use std::borrow::Cow;

use compound_schema::model::{Kind, Place};
use compound_schema::{Model, PathSegment};
use compound_stl::spelling::{DateOrder, DecimalMark, WrittenDateTime, WrittenNumber};

use crate::error::quoted;
use crate::file::{CsvRow, CsvTable};
use crate::marker::{is_infinity, is_missing_marker};
use crate::names::folded;
use crate::survey::{Conventions, Scalars};
use crate::{DataFileError, ReadOptions};

pub(super) struct TableNormalizer {
    columns: Vec<NormalizedColumn>,
    options: ReadOptions,
    /// Where that is so, `1.234` is as likely to be thousands as `1,234` is anywhere.
    has_semicolons: bool,
}

struct NormalizedColumn {
    name: String,
    content: CellType,
    /// Where it is not, a word for "missing" stays, for the error to quote.
    is_optional: bool,
}

/// With the convention that the options or the first rows settle.
#[derive(Clone, Copy, PartialEq)]
enum CellType {
    Number(Option<DecimalMark>),
    Moment(Option<DateOrder>),
    Boolean,
    Text,
}

impl TableNormalizer {
    /// Also gives the table's columns the names of the fields that they hold.
    pub fn new(table: &mut CsvTable, source: &Model, options: &ReadOptions) -> Self {
        let is_flat = |leaf: &Place<'_>| {
            leaf.path.steps().iter().all(|step| matches!(step, PathSegment::Field(_)))
        };
        let leaves: Vec<Place<'_>> = source.leaves().into_iter().filter(is_flat).collect();
        let places = bind(table, &leaves);
        let kinds: Vec<Option<&Kind>> = places.iter().map(|it| it.map(|it| &it.ty.kind)).collect();

        let mut tallies = vec![Scalars::default(); kinds.len()];
        for row in &table.ahead {
            let typed = (0..kinds.len())
                .filter(|&column| !matches!(kinds[column], None | Some(Kind::String)));
            typed.for_each(|column| {
                tallies[column].add_cell(row.cell(column), row.position(), options)
            });
        }
        let file = Conventions::of_file(&tallies);
        let content = |(kind, tally): (Option<&Kind>, &Scalars)| {
            let settled = Conventions::of(tally).settled(file, options);
            match kind {
                Some(Kind::Integer(_) | Kind::Float | Kind::Double | Kind::Decimal { .. }) => {
                    CellType::Number(settled.mark)
                }
                Some(Kind::Date | Kind::Time(_) | Kind::Timestamp { .. }) => {
                    CellType::Moment(settled.order)
                }
                Some(Kind::Boolean) => CellType::Boolean,
                _ => CellType::Text,
            }
        };
        let contents = kinds.into_iter().zip(&tallies).map(content);
        let column = |((name, content), place): ((&String, _), Option<&Place<'_>>)| {
            let is_optional = place.is_some_and(|place| {
                place.field.is_none_or(|field| field.is_optional() || field.default.is_some())
                    || place.path.steps().len() > 1
            });
            NormalizedColumn { name: name.clone(), content, is_optional }
        };
        let columns = table.names.iter().zip(contents).zip(places).map(column).collect();
        Self { columns, options: options.clone(), has_semicolons: table.delimiter() == b';' }
    }

    /// What cannot be read is left as it is, for the plan to report as an error of its record.
    pub fn cell<'r>(&self, row: &'r CsvRow, column: usize) -> Result<Cow<'r, str>, DataFileError> {
        let cell = row.cell(column);
        let Some(NormalizedColumn { name, content, is_optional }) = self.columns.get(column) else {
            return Ok(cell.into());
        };
        if self.options.means_null(cell) {
            return Ok("".into());
        }
        if is_plain(cell, *content, self.has_semicolons) {
            return Ok(cell.into());
        }
        let text = cell.trim();
        let respelled = match *content {
            CellType::Number(mark) => number(text, mark, self.has_semicolons),
            CellType::Moment(order) => moment(text, order),
            CellType::Boolean | CellType::Text => Ok(None),
        };
        match respelled {
            Ok(Some(respelled)) => Ok(respelled.into()),
            Ok(None) if *is_optional && is_missing_marker(text) && !is_infinity(text) => {
                Ok("".into())
            }
            Ok(None) => Ok(cell.into()),
            Err(doubt) => Err(DataFileError::on_line(
                row.line,
                format!("{} in {} {doubt}", quoted(text), quoted(name)),
            )),
        }
    }
}

/// Finds each column's field: by its name, by an alias, or by a name that differs only in style.
fn bind<'p, 'm>(table: &mut CsvTable, leaves: &'p [Place<'m>]) -> Vec<Option<&'p Place<'m>>> {
    let names: Vec<String> =
        leaves.iter().map(|leaf| Vec::from_iter(leaf.path.names()).join(".")).collect();
    if table.header.is_none() {
        table.names.iter_mut().zip(&names).for_each(|(column, name)| column.clone_from(name));
    }
    let mut places = vec![None; table.names.len()];
    let mut unbound: Vec<usize> = (0..leaves.len()).collect();
    let folded_names: Vec<String> = names.iter().map(|name| folded(name)).collect();
    let by_name = |column: &str, _: &str, leaf: usize| names[leaf] == column;
    let by_alias = |column: &str, _: &str, leaf: usize| {
        leaves[leaf].field.is_some_and(|field| field.aliases.iter().any(|alias| alias == column))
    };
    let by_style =
        |_: &str, folded: &str, leaf: usize| !folded.is_empty() && folded_names[leaf] == folded;
    for fits in [&by_name as &dyn Fn(&str, &str, usize) -> bool, &by_alias, &by_style] {
        for (column, place) in
            table.names.iter_mut().zip(&mut places).filter(|(_, place)| place.is_none())
        {
            let folded = folded(column);
            if let Some(at) = unbound.iter().position(|&leaf| fits(column, &folded, leaf)) {
                let leaf = unbound.remove(at);
                column.clone_from(&names[leaf]);
                *place = Some(&leaves[leaf]);
            }
        }
    }
    places
}

/// Spares most cells of a clean file from being parsed here as well as in the plan.
#[inline]
fn is_plain(cell: &str, content: CellType, has_semicolons: bool) -> bool {
    let is_numeral = |has_point: bool| {
        let unsigned = cell.strip_prefix('-').unwrap_or(cell);
        unsigned.ends_with(|last: char| last.is_ascii_digit())
            && unsigned.bytes().all(|byte| byte.is_ascii_digit() || has_point && byte == b'.')
    };
    match content {
        CellType::Number(Some(mark)) => is_numeral(mark == DecimalMark::Point),
        CellType::Number(None) => is_numeral(!has_semicolons) && cell.len() < "1.000.000".len(),
        CellType::Moment(_) => match cell.as_bytes() {
            [_, _, _, _, b'-', _, _, b'-', _, b'0'..=b'9', time @ ..] => {
                matches!(
                    time,
                    [] | [b'T', _, _, b':', _, _, b':', _, b'0'..=b'9']
                        | [b'T', _, _, b':', .., b'0'..=b'9', b'Z']
                )
            }
            _ => false,
        },
        CellType::Boolean => matches!(cell, "true" | "false"),
        CellType::Text => true,
    }
}

fn number(
    text: &str,
    settled: Option<DecimalMark>,
    has_semicolons: bool,
) -> Result<Option<String>, &'static str> {
    let read = |mark| WrittenNumber::parse(text, mark);
    let number = match (settled, read(settled.unwrap_or(DecimalMark::Point))) {
        (None, Some(number))
            if (has_semicolons || text.contains(','))
                && read(DecimalMark::Comma)
                    .is_some_and(|other| other.fraction != number.fraction) =>
        {
            return Err(Conventions::MARK_DOUBT);
        }
        (None, None) => read(DecimalMark::Comma),
        (_, number) => number,
    };
    Ok(number.filter(|number| !number.is_plain).map(|number| number.to_string()))
}

fn moment(text: &str, settled: Option<DateOrder>) -> Result<Option<String>, &'static str> {
    let Some(moment) =
        WrittenDateTime::parse(text).filter(|moment| !moment.is_plain || text.contains(' '))
    else {
        return Ok(None);
    };
    if let Some(order) = settled {
        return Ok(moment.iso_text(order));
    }
    let mut readings = DateOrder::ALL.into_iter().filter_map(|order| moment.iso_text(order));
    let first = readings.next();
    if readings.any(|other| Some(&other) != first.as_ref()) {
        Err(Conventions::ORDER_DOUBT)
    } else {
        Ok(first)
    }
}
