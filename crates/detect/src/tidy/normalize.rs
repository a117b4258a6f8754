//! Fits a table to a schema that is already known: its header to the names, its cells to the types.

use std::borrow::Cow;

use compound_schema::model::{Kind, Place};
use compound_schema::{Format, Model, PathSegment};
use compound_stl::spelling::{Century, DateOrder, DecimalMark, WrittenDateTime, WrittenNumber};

use crate::error::quoted;
use crate::file::{CsvRow, KnownColumns, Table};
use crate::marker::{is_infinity, is_missing_marker};
use crate::names::folded;
use crate::survey::{Doubt, Scalars};
use crate::{ColumnType, DataFileError, ReadOptions};

pub(super) struct TableNormalizer {
    columns: Vec<NormalizedColumn>,
    options: ReadOptions,
    /// Where that is so, `1.234` is as likely to be thousands as `1,234` is anywhere.
    has_semicolons: bool,
    /// Whether an option is about numbers or dates, and the schema has none.
    has_idle_options: bool,
}

struct NormalizedColumn {
    name: String,
    content: CellType,
    /// Where it is not, a word for "missing" stays, for the error to quote.
    is_optional: bool,
    /// Then `NaN` is a value, as we write it, and not a word for "missing".
    holds_nan: bool,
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
    pub fn new(table: &mut Table, source: &Model, options: &ReadOptions) -> Self {
        let is_flat = |leaf: &Place<'_>| {
            leaf.path.steps().iter().all(|step| matches!(step, PathSegment::Field(_)))
        };
        let leaves: Vec<Place<'_>> = source.leaves().into_iter().filter(is_flat).collect();
        let places = bind(table, &leaves);
        let mut tallies = Vec::from_iter(places.iter().map(|place| {
            Scalars::of_type(match place.map(|it| &it.ty.kind) {
                Some(Kind::Integer(_) | Kind::Float | Kind::Double | Kind::Decimal { .. }) => {
                    Some(ColumnType::Number)
                }
                Some(Kind::Date | Kind::Time(_) | Kind::Timestamp { .. }) => {
                    Some(ColumnType::Timestamp)
                }
                Some(Kind::Boolean) => Some(ColumnType::Boolean),
                _ => None,
            })
        }));
        for row in table.first_rows() {
            for (column, tally) in
                tallies.iter_mut().enumerate().filter(|(_, it)| it.given.is_some())
            {
                tally.add_cell(row.value(column), row.position(), options);
            }
        }
        let column = |((name, tally), place): ((&String, &Scalars), Option<&Place<'_>>)| {
            let content = match tally.given {
                Some(ColumnType::Number) => CellType::Number(tally.decimal_mark(options)),
                Some(ColumnType::Timestamp) => CellType::Moment(tally.date_order(options)),
                Some(_) => CellType::Boolean,
                None => CellType::Text,
            };
            NormalizedColumn {
                name: name.clone(),
                content,
                is_optional: place.is_some_and(is_optional),
                holds_nan: source.format != Format::Json
                    && place.is_some_and(|it| matches!(it.ty.kind, Kind::Float | Kind::Double)),
            }
        };
        let columns = Vec::from_iter(table.names.iter().zip(&tallies).zip(places).map(column));
        let has_numbers = columns.iter().any(|it| matches!(it.content, CellType::Number(_)));
        let has_moments = columns.iter().any(|it| matches!(it.content, CellType::Moment(_)));
        Self {
            columns,
            options: options.clone(),
            has_semicolons: table.file.has_semicolons(),
            has_idle_options: options.decimal_mark.is_some() && !has_numbers
                || (options.date_order.is_some() || options.century.is_some()) && !has_moments,
        }
    }

    /// Where the source has only text, it is the mapping that reads it, in its own way.
    #[cold]
    fn ensure_no_option_is_meant(
        &self,
        text: &str,
        name: &str,
        row: &CsvRow,
    ) -> Result<(), DataFileError> {
        let ReadOptions { decimal_mark, date_order, century, .. } = self.options;
        let is_short = || WrittenDateTime::parse(text).is_some_and(|it| it.has_short_year);
        let option = if decimal_mark.is_some() && number(text, None, true).is_err() {
            "--decimal-mark"
        } else if date_order.is_some() && moment(text, None, Some(Century::POSIX)).is_err() {
            "--date-order"
        } else if century.is_some() && is_short() {
            "--century"
        } else {
            return Ok(());
        };
        let (text, name) = (quoted(text), quoted(name));
        let cause = format!(
            "{text} in {name} is text in the source schema, which {option} does not change; say it in the mapping"
        );
        Err(DataFileError::on_line(row.line, cause))
    }

    /// What cannot be read is left as it is, for the plan to report as an error of its record.
    #[inline]
    pub fn value<'r>(
        &self,
        row: &'r CsvRow,
        column: usize,
    ) -> Result<Option<Cow<'r, str>>, DataFileError> {
        let Some(cell) = row.value(column) else { return Ok(None) };
        let Some(NormalizedColumn { name, content, is_optional, holds_nan }) =
            self.columns.get(column)
        else {
            return Ok(Some(cell.into()));
        };
        if self.options.means_null(cell) {
            return Ok(None);
        }
        if self.has_idle_options && *content == CellType::Text {
            self.ensure_no_option_is_meant(cell.trim(), name, row)?;
        }
        if is_plain(cell, *content, self.has_semicolons) {
            return Ok(Some(cell.into()));
        }
        let text = cell.trim();
        let respelled = match *content {
            CellType::Number(mark) => number(text, mark, self.has_semicolons),
            CellType::Moment(order) => moment(text, order, self.options.century),
            CellType::Boolean | CellType::Text => Ok(None),
        };
        match respelled {
            Ok(Some(respelled)) => Ok(Some(respelled.into())),
            Ok(None) if *holds_nan && text == "NaN" => Ok(Some(cell.into())),
            Ok(None) if *is_optional && is_missing_marker(text) && !is_infinity(text) => Ok(None),
            Ok(None) => Ok(Some(cell.into())),
            Err(doubt) => Err(doubt.error(row.position(), &quoted(text), &quoted(name))),
        }
    }
}

fn is_optional(place: &Place<'_>) -> bool {
    place.field.is_none_or(|field| field.is_optional() || field.default.is_some())
        || place.path.steps().len() > 1
}

pub(super) fn known_columns(source: &Model) -> KnownColumns {
    let leaves = source.leaves();
    let column = |leaf: &Place<'_>| {
        let fields = leaf.path.steps().iter().map_while(|step| match step {
            PathSegment::Field(name) => Some(name.as_str()),
            _ => None,
        });
        let names = Vec::from_iter(fields);
        let holds_text = names.len() < leaf.path.steps().len()
            || matches!(leaf.ty.kind, Kind::String | Kind::Enum(_) | Kind::Bytes | Kind::Any);
        (names.join("."), holds_text)
    };
    KnownColumns {
        holds_text: leaves.iter().map(column).collect(),
        are_all_optional: source.children(&source.root_place()).iter().all(is_optional),
    }
}

/// Finds each column's field: by its name, by an alias, or by a name that differs only in style.
fn bind<'p, 'm>(table: &mut Table, leaves: &'p [Place<'m>]) -> Vec<Option<&'p Place<'m>>> {
    let names: Vec<String> =
        leaves.iter().map(|leaf| Vec::from_iter(leaf.path.names()).join(".")).collect();
    if !table.file.is_named {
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
) -> Result<Option<String>, Doubt> {
    let read = |mark| WrittenNumber::parse(text, mark);
    let number = match (settled, read(settled.unwrap_or(DecimalMark::Point))) {
        (None, Some(number))
            if (has_semicolons || text.contains(','))
                && read(DecimalMark::Comma)
                    .is_some_and(|other| other.fraction != number.fraction) =>
        {
            return Err(Doubt::DecimalMark);
        }
        (None, None) => read(DecimalMark::Comma),
        (_, number) => number,
    };
    Ok(number.filter(|number| !number.is_plain).map(|number| number.to_string()))
}

fn moment(
    text: &str,
    order: Option<DateOrder>,
    century: Option<Century>,
) -> Result<Option<String>, Doubt> {
    let moment = WrittenDateTime::parse_in(text, century.unwrap_or(Century::POSIX));
    let Some(moment) = moment.filter(|moment| !moment.is_plain || text.contains(' ')) else {
        return Ok(None);
    };
    match moment.iso_text(order) {
        None if order.is_none() => Err(Doubt::DateOrder),
        Some(_) if moment.has_short_year && century.is_none() => Err(Doubt::Century),
        iso => Ok(iso),
    }
}
