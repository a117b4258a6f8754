use super::file::Records;
use super::inferred_type::InferredType;
use super::survey::survey;
use super::{DataFileError, FileInput, InferenceScope, ReadOptions};

/// A data file, and what one pass over it has found.
pub struct Inference {
    pub(super) input: FileInput,
    pub(super) options: ReadOptions,
    pub(super) scope: InferenceScope,
    pub(super) shape: InferredType,
    pub(super) is_table: bool,
    pub(super) rows: u64,
    warnings: Vec<String>,
    doubts: Vec<String>,
}

impl Inference {
    pub fn of(
        input: FileInput,
        options: &ReadOptions,
        scope: &InferenceScope,
    ) -> Result<Self, DataFileError> {
        let records = Records::open(&input, options)?;
        let (is_table, options) = match &records {
            Records::Table(table) => (true, table.settled(options)),
            Records::Json(_) => (false, options.clone()),
        };
        let found = survey(records, &options, scope)?;

        Ok(Self {
            input,
            options,
            scope: scope.clone(),
            shape: found.shape,
            is_table,
            rows: found.rows,
            warnings: found.warnings,
            doubts: found.doubts,
        })
    }

    pub fn file_name(&self) -> &str {
        &self.input.name
    }

    /// What was skipped, guessed or left as text, each with its place and the option that changes it.
    pub fn warnings(&self) -> impl Iterator<Item = &str> {
        self.warnings.iter().chain(&self.doubts).map(String::as_str)
    }

    /// Fails if some values can be read in two ways. A type can rest on a guess, but a value cannot.
    pub fn ensure_unambiguous(&self) -> Result<(), DataFileError> {
        self.doubts.first().map_or(Ok(()), |doubt| Err(DataFileError::new(doubt)))
    }

    pub(super) fn reopen(&self) -> Result<Records, DataFileError> {
        Records::open(&self.input, &self.options)
    }
}
