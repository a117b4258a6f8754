//! Rows of CSV as the typed cells of a sheet. What a spreadsheet would change is written as text.

use std::collections::HashMap;
use std::io::{self, Error, Seek, Write};

use compound_schema::Model;
use compound_schema::model::Kind;
use compound_stl::spelling::WrittenDateTime;
use compound_stl::value::{Cast, DOUBLE_DIGITS, Date, Time, Timestamp, Value};
use rust_xlsxwriter::{Format, Workbook, Worksheet, XlsxError};

const MAX_ROWS: u32 = 1 << 20;
const NANOS_A_DAY: f64 = 86_400e9;
const NANOS_A_MILLI: i128 = 1_000_000;
/// A spreadsheet's number for 1970-01-01.
const DAY_OF_1970: f64 = 25_569.0;
/// From 1900-03-01, since spreadsheets take 1900 for a leap year, to the end of 9999.
const DAYS: std::ops::Range<f64> = 61.0..2_958_466.0;
/// A column that is too narrow for a date shows `###`.
const DATE_WIDTH: u8 = 20;

pub(super) struct WorkbookFile {
    workbook: Workbook,
    sheet: Worksheet,
    kinds_by_name: HashMap<String, Kind>,
    /// Whether dates and times come as counts, as Avro's do.
    has_counts: bool,
    /// The name and the type of each column, once the header has come.
    columns: Vec<(String, Kind)>,
    rows: u32,
    /// For dates, times and timestamps.
    formats: [Format; 3],
}

impl WorkbookFile {
    pub fn new(target: &Model) -> io::Result<Self> {
        let mut workbook = Workbook::new();
        let sheet = workbook.new_worksheet_with_constant_memory().map_err(Error::other)?;
        let leaves = target.leaves().into_iter();
        let scalars = leaves.filter(|it| it.path.names().count() == it.path.steps().len());
        let kinds_by_name = scalars
            .map(|it| (Vec::from_iter(it.path.names()).join("."), it.ty.kind.clone()))
            .collect();
        let formats = ["yyyy-mm-dd", "hh:mm:ss", "yyyy-mm-dd hh:mm:ss"]
            .map(|it| Format::new().set_num_format(it));
        let has_counts = target.format == compound_schema::Format::Avro;
        Ok(Self {
            workbook,
            sheet,
            kinds_by_name,
            has_counts,
            columns: Vec::new(),
            rows: 0,
            formats,
        })
    }

    pub fn write(&mut self, rows: &[u8]) -> io::Result<()> {
        // After an empty line, a first U+FEFF is text and not a byte order mark.
        let rows = io::Read::chain(&b"\n"[..], rows);
        for row in csv::ReaderBuilder::new().has_headers(false).from_reader(rows).records() {
            if self.rows == MAX_ROWS {
                return Err(Error::other(format!("a sheet holds at most {MAX_ROWS} rows")));
            }
            for (column, cell) in row?.iter().enumerate() {
                self.write_cell(column, cell).map_err(|error| {
                    let (row, name) = (self.rows + 1, &self.columns[column].0);
                    Error::other(format!("row {row} of the sheet, column {name}: {error}"))
                })?;
            }
            self.rows += 1;
        }
        Ok(())
    }

    fn write_cell(&mut self, position: usize, cell: &str) -> Result<(), XlsxError> {
        let (row, column) = (self.rows, u16::try_from(position).unwrap_or(u16::MAX));
        if row == 0 {
            let kind = self.kinds_by_name.remove(cell).unwrap_or(Kind::String);
            let is_dated = matches!(kind, Kind::Date | Kind::Timestamp { .. });
            self.columns.push((cell.to_owned(), kind));
            if is_dated {
                self.sheet.set_column_width(column, DATE_WIDTH)?;
            }
            self.sheet.write_string_with_format(row, column, cell, &Format::new().set_bold())?;
            return Ok(());
        }
        let (sheet, [date, time, timestamp]) = (&mut self.sheet, &self.formats);
        let value = typed(cell, &self.columns[position].1, self.has_counts).unwrap_or(cell.into());
        match (&value, serial_number(&value)) {
            _ if cell.is_empty() => return Ok(()),
            (&Value::Boolean(truth), _) => sheet.write_boolean(row, column, truth),
            (&Value::Double(number), _) => sheet.write_number(row, column, number),
            (Value::Date(_), Some(days)) => sheet.write_number_with_format(row, column, days, date),
            (Value::Time(_), Some(days)) => sheet.write_number_with_format(row, column, days, time),
            (_, Some(days)) => sheet.write_number_with_format(row, column, days, timestamp),
            _ => sheet.write_string(row, column, value.into_text().unwrap_or(cell.into())),
        }
        .map(drop)
    }

    pub fn finish(mut self, out: &mut dyn Write) -> io::Result<()> {
        self.sheet.set_freeze_panes(1, 0).map_err(Error::other)?;
        self.workbook.push_worksheet(self.sheet);
        let mut file = tempfile::tempfile()?;
        self.workbook.save_to_writer(&mut file).map_err(Error::other)?;
        file.rewind()?;
        io::copy(&mut file, out).map(drop)
    }
}

/// `None` for what stays text.
fn typed<'c>(cell: &'c str, kind: &Kind, has_counts: bool) -> Option<Value<'c>> {
    let digits = || cell.replace(['-', '.'], "").trim_start_matches('0').len();
    let double = || cell.parse().ok().filter(|it: &f64| it.is_finite()).map(Value::Double);
    let cast = |cast: Cast| cast.apply(cell.into()).ok();
    let lacks_offset =
        || WrittenDateTime::parse(cell).is_some_and(|it| it.offset_minutes.is_none());
    match (kind, cell.parse::<i64>().ok().filter(|_| has_counts)) {
        (Kind::Boolean, _) => cast(Cast::Boolean),
        (Kind::Float | Kind::Double, _) => Value::from_numeral(cell.as_bytes(), true)
            .ok()
            .filter(|it| matches!(it, Value::Double(_))),
        (Kind::Integer(_) | Kind::Decimal { .. }, _) if digits() <= DOUBLE_DIGITS => double(),
        (Kind::Date, Some(days)) => Some(Value::Date(Date(days.try_into().ok()?))),
        (Kind::Time(unit), Some(count)) => {
            Some(Value::Time(Time(count.checked_mul(unit.nanos())?)))
        }
        (&Kind::Timestamp { unit, local }, Some(count)) => {
            Some(Value::Timestamp(Timestamp::from_count(count, unit, local)))
        }
        (Kind::Date, _) if !cell.contains(':') => cast(Cast::Date),
        (&Kind::Time(unit), _) if !cell.contains(['Z', 'z', '+', '-']) => cast(Cast::Time(unit)),
        (&Kind::Timestamp { unit, local: true }, _) if lacks_offset() => {
            cast(Cast::Timestamp { unit, local: true })
        }
        _ => None,
    }
}

/// A spreadsheet has no time zones, and nothing finer than a millisecond.
fn serial_number(value: &Value<'_>) -> Option<f64> {
    let (nanos, start, range) = match *value {
        Value::Date(date) => (date.midnight().nanos, DAY_OF_1970, DAYS),
        Value::Timestamp(Timestamp { nanos, local: true }) => (nanos, DAY_OF_1970, DAYS),
        Value::Time(time) => (time.0.into(), 0.0, 0.0..1.0),
        _ => return None,
    };
    let days = start + nanos as f64 / NANOS_A_DAY;
    (nanos % NANOS_A_MILLI == 0 && range.contains(&days)).then_some(days)
}
