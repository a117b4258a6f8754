//! Fits a table to a schema that is already known: its header to the names, its cells to the types.

use std::borrow::Cow;
use std::cell::Cell;
use std::net::Ipv4Addr;
use std::ops::Range;

use compound_schema::model::Kind;
use compound_schema::{Format, Model};
use compound_stl::spelling::DecimalMark::{Comma, Point};
use compound_stl::spelling::{Century, DateOrder, DecimalMark, WrittenDateTime, WrittenNumber};

use crate::error::quoted;
use crate::file::known::KnownField;
use crate::file::{CsvRow, KnownColumns, MarkEvidence, Table};
use crate::inferred_type::RawSpelling;
use crate::marker::{is_infinity, is_missing_marker};
use crate::survey::{Doubt, Scalars};
use crate::{ColumnType, DataFileError, ReadOptions};

pub(super) struct TableNormalizer {
    columns: Vec<NormalizedColumn>,
    options: ReadOptions,
    marks: MarkEvidence,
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
    /// The first rows, where it is for them to prove that a cell like `2-` is a number.
    evidence: Option<Scalars>,
    /// For Avro's dates and times, which may be either.
    forms: Option<TimeForms>,
    /// The field, if it is a date or a time that the user does not call a count.
    moment_field: Option<KnownField>,
    later_marks: LaterMarks,
}

/// What a column has had that bears on the decimal mark with which it is read.
#[derive(Default)]
struct LaterMarks {
    /// Such as `1.234`, which the other mark reads as another number.
    has_either: Cell<bool>,
    /// A number that only the other mark reads.
    has_other: Cell<bool>,
}

impl LaterMarks {
    /// Tells whether both have come.
    #[inline]
    fn clash_at(&self, cell: &str, [taken, other]: [DecimalMark; 2]) -> bool {
        if !cell.bytes().any(|byte| matches!(byte, b'.' | b',')) {
            return false;
        }
        if WrittenNumber::parse(cell, other).is_some() {
            let is_either = WrittenNumber::parse(cell, taken).is_some();
            if is_either { &self.has_either } else { &self.has_other }.set(true);
        }
        self.has_either.get() && self.has_other.get()
    }
}

/// Whether a column has had counts, and written dates or times.
#[derive(Default)]
struct TimeForms {
    has_counts: Cell<bool>,
    has_written: Cell<bool>,
    /// Whether it holds dates, and each count so far is among [`SERIALS`].
    may_be_serials: Cell<bool>,
}

/// Other ways to write a date as a number. A spreadsheet's years 1990 to 2049 would for Avro be 2060
/// to 2119, and `240131` or `202401` would be from 2243 on. Avro's 9999-12-31 is a common marker.
const SERIALS: [Range<f64>; 2] = [32_874.0..54_789.0, 100_000.0..2_932_896.0];

impl TimeForms {
    /// Tells whether the cell is a count.
    fn note(&self, cell: &str) -> bool {
        let count = cell.parse().ok().filter(|_| cell.ends_with(|it: char| it.is_ascii_digit()));
        if let Some(count) = count {
            self.has_counts.set(true);
            self.may_be_serials
                .update(|so_far| so_far && SERIALS.iter().any(|it| it.contains(&count)));
        } else if !self.has_written.get() {
            self.has_written.set(WrittenDateTime::parse(cell).is_some());
        }
        count.is_some()
    }

    /// Only what compound writes has Avro's counts, and then nothing else. A spreadsheet's differ.
    fn check(&self, cell: &str, name: &str, row: &CsvRow) -> Result<(), DataFileError> {
        let had_written = self.has_written.get();
        let complaint = match self.note(cell) {
            true if row.is_from_sheet => {
                "is a number, and not a date or a time; give its cell that format"
            }
            true if had_written => "is a number among dates or times; write it as one",
            true if self.may_be_serials.get() => &format!(
                "may be a spreadsheet's date, or one like 240131; write it as a date, or pass --column-type {name}=integer if it counts days from 1970"
            ),
            false if !had_written && self.has_written.get() && self.has_counts.get() => {
                "is a date or a time among counts; write them all in one way"
            }
            _ => return Ok(()),
        };
        let (cell, name) = (quoted(cell), quoted(name));
        Err(DataFileError::on_line(row.line, format!("{cell} in {name} {complaint}")))
    }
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
        let known = KnownColumns::of(source);
        table.name_after(&known);
        let fields = Vec::from_iter(table.names.iter().map(|name| known.fields.get(name)));
        let mut tallies = Vec::from_iter(fields.iter().map(|field| {
            Scalars::of_type(match field.map(|it| &it.kind) {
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
        let forms = fields.iter().zip(&tallies).zip(&table.names).map(|((field, tally), name)| {
            let is_date = field.filter(|it| it.is_avro)?.kind == Kind::Date;
            let may_be_serials = (is_date && options.type_of(name).is_none()).into();
            (tally.given == Some(ColumnType::Timestamp))
                .then(|| TimeForms { may_be_serials, ..TimeForms::default() })
        });
        let forms = Vec::from_iter(forms);
        table.visit_first_rows(|row| {
            for (column, tally) in
                tallies.iter_mut().enumerate().filter(|(_, it)| it.given.is_some())
            {
                // An address proves no decimal comma.
                let cell = row.value(column).filter(|it| it.parse::<Ipv4Addr>().is_err());
                tally.add_cell(cell, row.position(), options);
                if let Some((forms, cell)) = forms[column].as_ref().zip(cell)
                    && !options.means_null(cell)
                    && fields[column].and_then(|it| it.compact_date(cell.trim(), None)).is_none()
                {
                    forms.note(cell.trim());
                }
            }
        });
        let marks = table.marks;
        let mut columns = Vec::new();
        for (((name, tally), field), forms) in
            table.names.iter().zip(tallies).zip(fields).zip(forms)
        {
            let (mark, order) = match options.proved.of(name) {
                Some(RawSpelling::Number(mark)) => (mark, None),
                Some(RawSpelling::Moment(order, _)) => (None, order),
                None => (None, None),
            };
            let content = match tally.given {
                // A number on a path is plain, whatever the files' conventions.
                Some(ColumnType::Number) if columns.len() >= table.own_width => CellType::Text,
                Some(ColumnType::Number) if marks.needs_option() => {
                    CellType::Number(options.decimal_mark.or(Some(Point)))
                }
                Some(ColumnType::Number) => CellType::Number(tally.decimal_mark(options).or(mark)),
                Some(ColumnType::Timestamp) => {
                    let order = order.filter(|_| marks != MarkEvidence::Unlike);
                    CellType::Moment(tally.date_order(options, marks).or(order))
                }
                Some(_) => CellType::Boolean,
                None => CellType::Text,
            };
            let is_moment = matches!(content, CellType::Moment(_))
                && options.type_of(name) != Some(ColumnType::Integer);
            columns.push(NormalizedColumn {
                name: name.clone(),
                content,
                is_optional: field.is_some_and(|it| it.is_optional),
                holds_nan: source.format != Format::Json
                    && field.is_some_and(|it| matches!(it.kind, Kind::Float | Kind::Double)),
                evidence: (options.type_of(name).is_none() && mark.is_none()).then_some(tally),
                forms,
                moment_field: field.filter(|_| is_moment).cloned(),
                later_marks: LaterMarks::default(),
            });
        }
        let has_numbers = columns.iter().any(|it| matches!(it.content, CellType::Number(_)));
        let has_moments = columns.iter().any(|it| matches!(it.content, CellType::Moment(_)));
        Self {
            columns,
            options: options.clone(),
            marks,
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
        let Some(NormalizedColumn {
            name,
            content,
            is_optional,
            holds_nan,
            evidence,
            forms,
            moment_field,
            later_marks,
        }) = self.columns.get(column)
        else {
            return Ok(Some(cell.into()));
        };
        if self.options.means_null(cell) {
            return Ok(None);
        }
        if self.has_idle_options && *content == CellType::Text {
            self.ensure_no_option_is_meant(cell.trim(), name, row)?;
        }
        if let Some(date) = moment_field.as_ref().and_then(|it| it.compact_date(cell.trim(), None))
        {
            return Ok(Some(date.into()));
        }
        if let Some(forms) = forms {
            forms.check(cell.trim(), name, row)?;
        }
        let (has_semicolons, has_mark) =
            (self.marks == MarkEvidence::Semicolons, self.options.decimal_mark.is_some());
        let is_unproved = match content {
            _ if has_mark => false,
            CellType::Number(None) => later_marks.clash_at(cell.trim(), [Point, Comma]),
            CellType::Number(Some(Comma)) => later_marks.clash_at(cell.trim(), [Comma, Point]),
            CellType::Number(Some(Point)) => self.marks.doubts(row, column),
            _ => false,
        };
        if !is_unproved && is_plain(cell, *content, has_semicolons) {
            return Ok(Some(cell.into()));
        }
        let text = cell.trim();
        let respelled = match *content {
            CellType::Number(_) if is_unproved => Err(Doubt::DecimalMark),
            CellType::Number(mark) => number(text, mark, has_semicolons).and_then(|number| {
                let is_look_alike =
                    number.zip(evidence.as_ref()).is_some_and(|(number, column)| {
                        !column.proves(text, &number, has_semicolons || has_mark)
                    });
                if is_look_alike { Err(Doubt::Number) } else { Ok(number.map(|it| it.to_string())) }
            }),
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

/// Spares most cells of a clean file from being parsed here as well as in the plan.
#[inline]
fn is_plain(cell: &str, content: CellType, has_semicolons: bool) -> bool {
    let is_numeral = |has_point: bool| {
        let unsigned = cell.strip_prefix('-').unwrap_or(cell);
        unsigned.ends_with(|last: char| last.is_ascii_digit())
            && unsigned.bytes().all(|byte| byte.is_ascii_digit() || has_point && byte == b'.')
    };
    match content {
        CellType::Number(Some(mark)) => is_numeral(mark == Point),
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
) -> Result<Option<WrittenNumber<'_>>, Doubt> {
    let read = |mark| WrittenNumber::parse(text, mark);
    let number = match (settled, read(settled.unwrap_or(Point))) {
        (None, Some(number))
            if (has_semicolons || text.contains(','))
                && read(Comma).is_some_and(|other| other.fraction != number.fraction) =>
        {
            return Err(Doubt::DecimalMark);
        }
        (None, None) => read(Comma),
        (_, number) => number,
    };
    Ok(number.filter(|number| !number.is_plain))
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
