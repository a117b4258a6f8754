//! The first pass over a file: a tally of what each value could be, in bounded memory.

mod conventions;
mod decide;
mod example_value;
mod hints;
mod numbers;
mod scalars;
mod tally;
mod temporal;
mod texts;

pub(super) use conventions::Conventions;
pub(super) use scalars::Scalars;
use tally::{MemberTallies, Tally, TallyWalker};
pub(super) use tally::{describe_json_error, open_json};

use super::error::quoted;
use super::file::{CsvTable, JsonSource, Records};
use super::inferred_type::InferredType;
use super::{DataFileError, InferenceScope, ReadOptions};

/// What a survey concludes.
pub(super) struct SurveyResult {
    pub shape: InferredType,
    pub rows: u64,
    pub warnings: Vec<String>,
    /// The fields whose values can be read in two ways, of which the shape has guessed one.
    pub doubts: Vec<String>,
}

pub(super) fn survey(
    records: Records,
    options: &ReadOptions,
    scope: &InferenceScope,
) -> Result<SurveyResult, DataFileError> {
    let (limit, mut warnings) = (scope.limit.unwrap_or(u64::MAX), Vec::new());
    let (root, delimiter) = match records {
        Records::Table(mut table) => {
            let root = tally_table(&mut table, options, scope, limit)?;
            warnings.append(&mut table.warnings);
            (root, Some(table.delimiter()))
        }
        Records::Json(mut records) => (tally_json(&mut *records, options, scope, limit)?, None),
    };
    match &root.members {
        MemberTallies::Fields(fields) => {
            if let Some(unknown) = scope.columns.iter().find(|name| !fields.contains_key(name.as_str())) {
                return Err(DataFileError::new(format!("--columns: there is no column {}", quoted(unknown))));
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
    Ok(decide::decide(&root, decide::DecisionOptions { options, delimiter, finds_enums }, warnings))
}

fn tally_table(
    table: &mut CsvTable,
    options: &ReadOptions,
    scope: &InferenceScope,
    limit: u64,
) -> Result<Tally, DataFileError> {
    let wanted = table.names.iter().enumerate().filter(|(_, name)| scope.keeps(name));
    let mut columns: Vec<(usize, Scalars)> =
        wanted.map(|(column, _)| (column, Scalars::default())).collect();
    let (width, mut rows) = (table.names.len(), 0);
    while rows < limit
        && let Some(row) = table.next_row()?
    {
        CsvTable::check_width(row, width)?;
        rows += 1;
        for (column, scalars) in &mut columns {
            scalars.add_cell(row.cell(*column), row.position(), options);
        }
    }
    let field = |(column, scalars): (usize, Scalars)| {
        (table.names[column].clone(), Tally { scalars, present: rows, ..Tally::default() })
    };
    let members = MemberTallies::Fields(columns.into_iter().map(field).collect());
    Ok(Tally { objects: rows, members, ..Tally::default() })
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
    }
    let mut walk = TallyWalker::new(options, scope);
    while root.objects < limit
        && let Some(record) = records.next_record()?
    {
        walk.add_record(&mut root, &record)?;
    }
    Ok(root)
}
