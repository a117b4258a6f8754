//! The first pass over a file: a tally of what each value could be, in bounded memory.

mod decide;
mod doubt;
mod example_value;
mod hints;
mod numbers;
mod scalar_type;
mod scalars;
mod tally;
mod temporal;
mod texts;
mod walker;

pub(super) use doubt::Doubt;
use example_value::ExampleValue;
pub(super) use scalars::Scalars;
use tally::{MemberTallies, Tally};
use walker::TallyWalker;

use super::error::quoted;
use super::file::{CsvRow, JsonSource, MarkEvidence, Records, Table};
use super::inferred_type::InferredType;
use super::{DataFileError, InferenceScope, ReadOptions};

/// What a survey concludes.
pub(super) struct SurveyResult {
    pub shape: InferredType,
    pub rows: u64,
    pub warnings: Vec<String>,
    /// The fields whose values can be read in two ways, of which the shape has guessed one.
    pub doubts: Vec<DataFileError>,
}

pub(super) fn survey(
    mut records: Records,
    options: &ReadOptions,
    scope: &InferenceScope,
) -> Result<SurveyResult, DataFileError> {
    let limit = scope.limit.unwrap_or(u64::MAX);
    let (root, marks) = match &mut records {
        Records::Table(table) => (tally_table(table, options, scope, limit)?, table.marks),
        Records::Json(records) => {
            (tally_json(&mut **records, options, scope, limit)?, MarkEvidence::Nothing)
        }
    };
    let mut warnings = records.take_warnings();
    warnings.extend(hints::about_document(&root));
    match &root.members {
        MemberTallies::Fields(fields) => {
            let kept = scope.columns.iter().map(|name| ("--columns", name));
            let typed = options.column_types.iter().map(|(name, _)| ("--column-type", name));
            let mut named = kept.chain(typed.filter(|(_, name)| scope.keeps(name) && !scope.shares_options));
            if let Some((option, unknown)) = named.find(|(_, name)| !fields.contains_key(*name)) {
                return Err(DataFileError::new(format!("{option}: there is no column {}", quoted(unknown))));
            }
            if fields.is_empty() {
                return Err(DataFileError::new("the file holds no record with a field"));
            }
        }
        MemberTallies::Map(_) => warnings.push(
            "the records have too many distinct keys for fields, so each is a map; --columns picks some".to_owned(),
        ),
    }
    // A part of a file does not show every symbol.
    let finds_enums = !scope.no_enums && root.objects < limit;
    decide::decide(&root, decide::DecisionOptions { options, marks, finds_enums }, warnings)
}

fn tally_table(
    table: &mut Table,
    options: &ReadOptions,
    scope: &InferenceScope,
    limit: u64,
) -> Result<Tally, DataFileError> {
    let wanted = table.names.iter().enumerate().filter(|(_, name)| scope.keeps(name));
    let mut columns: Vec<(usize, Scalars)> =
        wanted.map(|(column, name)| (column, Scalars::of_type(options.type_of(name)))).collect();
    let (width, marks, mut rows) = (table.names.len(), table.marks, 0);
    while rows < limit
        && let Some(row) = table.next_row()?
    {
        row.check_width(width)?;
        rows += 1;
        if marks.needs_option() {
            columns.iter_mut().for_each(|(at, it)| add_unproved(it, row, *at, marks, options));
            continue;
        }
        for (column, scalars) in &mut columns {
            scalars.add_cell(row.value(*column), row.position(), options);
        }
    }
    let field = |(column, mut scalars): (usize, Scalars)| {
        // What is left of those was in quotes, and so is text on purpose.
        scalars.null_word.take_if(|_| table.file.has_bare_nulls(&table.names[column]));
        (table.names[column].clone(), Tally { scalars, present: rows, ..Tally::default() })
    };
    let members = MemberTallies::Fields(columns.into_iter().map(field).collect());
    Ok(Tally { objects: rows, members, ..Tally::default() })
}

/// Adds a cell of a table whose values do not prove their decimal mark.
#[inline(never)]
fn add_unproved(
    scalars: &mut Scalars,
    row: &CsvRow,
    column: usize,
    marks: MarkEvidence,
    options: &ReadOptions,
) {
    let (cell, position) = (row.cell(column), row.position());
    if scalars.unproved_mark.is_none()
        && options.decimal_mark.is_none()
        && marks.doubts(row, column)
    {
        scalars.unproved_mark = Some(ExampleValue::new(cell, position));
    }
    match row.is_text_cell(column) {
        true => scalars.add_string(cell, position, options),
        false => scalars.add_cell(row.value(column), position, options),
    }
}

fn tally_json(
    records: &mut dyn JsonSource,
    options: &ReadOptions,
    scope: &InferenceScope,
    limit: u64,
) -> Result<Tally, DataFileError> {
    let mut root = Tally::declared(records.declared());
    if let MemberTallies::Fields(fields) = &mut root.members {
        fields.retain(|name, _| scope.keeps(name));
        for (name, ty) in &options.column_types {
            if let Some(field) = fields.get_mut(name) {
                *field = Tally::of_type(Some(*ty));
            }
        }
    }
    let mut walk = TallyWalker::new(options, scope);
    while root.objects < limit
        && let Some(record) = records.next_record()?
    {
        walk.add_record(&mut root, &record)?;
    }
    Ok(root)
}
