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
pub(super) use scalars::Scalars;
use tally::{MemberTallies, Tally};
use walker::TallyWalker;

use super::error::quoted;
use super::file::{JsonSource, Records, Table};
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
    let (root, has_semicolons) = match &mut records {
        Records::Table(table) => {
            (tally_table(table, options, scope, limit)?, table.file.has_semicolons())
        }
        Records::Json(records) => (tally_json(&mut **records, options, scope, limit)?, false),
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
    decide::decide(
        &root,
        decide::DecisionOptions { options, has_semicolons, finds_enums },
        warnings,
    )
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
    let (width, mut rows) = (table.names.len(), 0);
    while rows < limit
        && let Some(row) = table.next_row()?
    {
        row.check_width(width)?;
        rows += 1;
        for (column, scalars) in &mut columns {
            scalars.add_cell(row.value(*column), row.position(), options);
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
