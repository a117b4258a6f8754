//! A sheet of an .xlsx workbook, which is saved as CSV and then read as any table is.

use std::fs::File;
use std::io::{self, BufReader, BufWriter, Read, Write};

use calamine::{
    DataRef, DataType, ExcelDateTime, Reader, SheetType, SheetVisible, Xlsx, XlsxError,
};
use compound_dataflow::csv_text::{is_formula, push_cell, push_quoted};
use compound_stl::spelling::{DecimalMark, WrittenNumber};
use compound_stl::value::{DOUBLE_DIGITS, Time};

use super::input::{PeekableStream, too_large};
use super::signature::unread_format;
use super::text::TextWindow;
use super::typed_json::long_time;
use super::{CsvTable, FileInput, KnownColumns};
use crate::error::{Remedy, quoted};
use crate::{DataFileError, Quote, ReadOptions};

type Workbook = Xlsx<BufReader<File>>;

/// Not a comma, so that a number needs no quotes under either decimal mark.
const DELIMITER: u8 = b';';
const MILLIS_A_DAY: f64 = 86_400_000.0;
/// The number of the day after 9999-12-31.
const END_OF_DATES: f64 = 2_958_466.0;

/// A sheet as CSV.
pub(crate) struct SavedSheet {
    csv: FileInput,
    warnings: Vec<String>,
}

pub(super) fn open(
    input: &FileInput,
    bytes: PeekableStream,
    options: &ReadOptions,
    known: &KnownColumns,
) -> Result<CsvTable, DataFileError> {
    let sheet = match input.sheet.get() {
        Some(saved) => saved,
        None => {
            let mut workbook = open_workbook(input.seekable(bytes)?, input.max_bytes)?;
            let (name, warning) = choose_sheet(&workbook, options)?;
            let (csv, unsaved) = save_as_csv(&mut workbook, &name, options, input.max_bytes)?;
            let csv = FileInput::spooled(&name, Box::new(io::empty()), csv);
            let warnings = warning.into_iter().chain(unsaved).collect();
            input.sheet.get_or_init(|| SavedSheet { csv, warnings }.into())
        }
    };
    let options = ReadOptions {
        encoding: None,
        delimiter: Some(DELIMITER),
        quote: Some(Quote(Some(b'"'))),
        escape: None,
        ..options.clone()
    };
    let text = TextWindow::new(PeekableStream::new(sheet.csv.stream()?)?, &options)?;
    let mut table = CsvTable::open_as(text, &options, known, true)?;
    table.warnings.splice(..0, sheet.warnings.clone());
    Ok(table)
}

fn corrupt(cause: impl std::fmt::Display) -> DataFileError {
    DataFileError::new(format!("the workbook or zip archive is truncated or corrupt: {cause}"))
}

fn open_workbook(file: File, max_bytes: u64) -> Result<Workbook, DataFileError> {
    let mut archive = zip::ZipArchive::new(BufReader::new(file)).map_err(corrupt)?;
    if archive.index_for_name("xl/workbook.xml").is_none() {
        return Err(unread_format("a zip archive, or a workbook that is not .xlsx"));
    }
    // The reader stops before a part's checksum, and holds all shared text in memory.
    let mut left = max_bytes;
    for index in 0..archive.len() {
        let part = archive.by_index(index).map_err(corrupt)?;
        let size =
            io::copy(&mut part.take(left.saturating_add(1)), &mut io::sink()).map_err(corrupt)?;
        left = left.checked_sub(size).ok_or_else(|| too_large(max_bytes))?;
    }
    Xlsx::new(archive.into_inner()).map_err(corrupt)
}

fn choose_sheet(
    workbook: &Workbook,
    options: &ReadOptions,
) -> Result<(String, Option<String>), DataFileError> {
    let sheets = || workbook.sheets_metadata().iter().filter(|it| it.typ == SheetType::WorkSheet);
    let visible = || sheets().filter(|sheet| sheet.visible == SheetVisible::Visible);
    let names = Vec::from_iter(visible().map(|sheet| quoted(&sheet.name))).join(", ");
    let chosen = match &options.sheet {
        Some(name) => sheets().find(|sheet| sheet.name == *name),
        None => visible().next(),
    };
    let Some(chosen) = chosen else {
        let cause = format!("there is no such sheet among {names}");
        return Err(DataFileError::new(cause).settled_by(Remedy::SHEET));
    };
    let warning = (options.sheet.is_none() && visible().count() > 1)
        .then(|| format!("only the first of the sheets {names} is read; --sheet names another"));
    Ok((chosen.name.clone(), warning))
}

/// Each row is on the line of its number, unless a cell above it holds a line break. Also gives
/// a warning, if a formula has no result.
fn save_as_csv(
    workbook: &mut Workbook,
    sheet: &str,
    options: &ReadOptions,
    max_bytes: u64,
) -> Result<(File, Option<String>), DataFileError> {
    // The size that a sheet states is often wrong.
    let (mut first, mut last) = (u32::MAX, 0);
    let unsaved = each_cell(workbook, sheet, |(_, column), _| {
        (first, last) = (first.min(column), last.max(column));
        Ok(())
    })?;
    let (mut file, mut left) = (BufWriter::new(tempfile::tempfile()?), max_bytes);
    let (mut at, mut is_begun, mut out) = ((0, first), false, Vec::new());
    let repeated = |byte: u8, count: u32| std::iter::repeat_n(byte, count as usize);
    each_cell(workbook, sheet, |(row, column), value| {
        if is_begun && (row, column) <= at || row >= 1 << 20 || column >= 1 << 14 {
            return Err(corrupt("a cell is out of place"));
        }
        if row > at.0 {
            out.extend(repeated(DELIMITER, if is_begun { last - at.1 } else { 0 }));
            out.extend(repeated(b'\n', row - at.0));
            at.1 = first;
        }
        out.extend(repeated(DELIMITER, column - at.1));
        (at, is_begun) = ((row, column), true);
        push_value(&mut out, value, options.decimal_mark.unwrap_or(DecimalMark::Point));
        left = left.checked_sub(out.len() as u64).ok_or_else(|| too_large(max_bytes))?;
        file.write_all(&out)?;
        out.clear();
        Ok(())
    })?;
    file.write_all(&Vec::from_iter(repeated(DELIMITER, last.saturating_sub(at.1)).chain(*b"\n")))?;
    let warning = unsaved.map(|row| {
        format!(
            "line {}: a formula has no saved result, so here and later it is null; open and save the workbook to compute it",
            u64::from(row) + 1
        )
    });
    Ok((file.into_inner().map_err(io::IntoInnerError::into_error)?, warning))
}

/// Shows each cell that is not empty, with its row and its column. Gives the row of the first
/// formula that has no result.
fn each_cell(
    workbook: &mut Workbook,
    sheet: &str,
    mut visit: impl FnMut((u32, u32), &DataRef<'_>) -> Result<(), DataFileError>,
) -> Result<Option<u32>, DataFileError> {
    let unreadable = |error: XlsxError| corrupt(format_args!("{}: {error}", quoted(sheet)));
    let mut cells = workbook.worksheet_cells_reader(sheet).map_err(unreadable)?;
    let mut unsaved = None;
    while let Some(cell) = cells.next_cell_with_formula_metadata().map_err(unreadable)? {
        compound_budget::check();
        match &cell.value {
            DataRef::Empty if cell.formula.is_some() => unsaved = unsaved.or(Some(cell.pos.0)),
            DataRef::Empty | DataRef::SharedString("") => {}
            DataRef::String(text) if text.is_empty() => {}
            value => visit(cell.pos, value)?,
        }
    }
    Ok(unsaved)
}

/// Whether text reads as a number, and is not text merely because a cell holds too few digits.
fn is_number_as_text(text: &str) -> bool {
    let read = |mark| WrittenNumber::parse(text, mark);
    read(DecimalMark::Point).or_else(|| read(DecimalMark::Comma)).is_some_and(|number| {
        !number.is_plain || number.whole_digits + number.fraction.len() <= DOUBLE_DIGITS
    })
}

fn push_value(out: &mut Vec<u8>, value: &DataRef<'_>, mark: DecimalMark) {
    let text = match value {
        DataRef::Empty => return,
        DataRef::Int(integer) => integer.to_string(),
        DataRef::Float(number) => numeral(*number).replace('.', &mark.symbol().to_string()),
        DataRef::Bool(truth) => truth.to_string(),
        DataRef::DateTime(moment) => moment_text(moment),
        DataRef::Error(error) => error.to_string(),
        DataRef::SharedString(text) => (*text).to_owned(),
        DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => {
            text.clone()
        }
    };
    match text.as_bytes() {
        // Reading takes one off.
        bytes if is_formula(bytes) => push_cell(out, format!("'{text}").as_bytes()),
        // A sheet has no comments.
        bytes
            if value.get_string().is_some()
                && (is_number_as_text(&text) || text.starts_with('#')) =>
        {
            push_quoted(out, bytes)
        }
        // Bare, so that it can be found to be a total.
        bytes if !text.contains([';', '"', '\r', '\n']) && text.trim() == text => out.extend(bytes),
        bytes => push_cell(out, bytes),
    }
}

fn numeral(number: f64) -> String {
    if number == 0.0 || (1e-9..1e21).contains(&number.abs()) {
        number.to_string()
    } else {
        zmij::Buffer::new().format(number).to_owned()
    }
}

fn moment_text(moment: &ExcelDateTime) -> String {
    let days = moment.as_f64();
    if !(-END_OF_DATES..END_OF_DATES).contains(&days) {
        return numeral(days);
    } else if moment.is_duration() || days < 1.0 {
        let millis = (days * MILLIS_A_DAY).round() as i64;
        return long_time(Time(millis.saturating_mul(1_000_000)));
    }
    match moment.to_ymd_hms_milli() {
        (year, month, day, 0, 0, 0, 0) => format!("{year:04}-{month:02}-{day:02}"),
        (year, month, day, hour, minute, second, milli) => {
            format!("{year:04}-{month:02}-{day:02}T{hour:02}:{minute:02}:{second:02}.{milli:03}")
        }
    }
}
