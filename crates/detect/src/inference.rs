use super::file::{KnownColumns, Records};
use super::inferred_type::InferredType;
use super::survey::survey;
use super::{DataFileError, FileInput, InferenceScope, ProvedSpellings, ReadOptions};

/// A data file, and what one pass over it has found.
pub struct Inference {
    pub(super) input: FileInput,
    pub(super) options: ReadOptions,
    pub(super) scope: InferenceScope,
    pub(super) shape: InferredType,
    pub(super) is_table: bool,
    pub(super) rows: u64,
    warnings: Vec<String>,
    doubts: Vec<DataFileError>,
}

impl Inference {
    pub fn of(
        input: FileInput,
        options: &ReadOptions,
        scope: &InferenceScope,
    ) -> Result<Self, DataFileError> {
        let records = Records::open(&input, options, &KnownColumns::default())?;
        let is_table = matches!(records, Records::Table(_));
        let found = survey(records, options, scope)?;

        Ok(Self {
            input,
            options: options.clone(),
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

    /// What was skipped, left as text or left in doubt, each with its place and the option that changes it.
    pub fn warnings(&self) -> impl Iterator<Item = String> {
        self.warnings.iter().cloned().chain(self.doubts.iter().map(DataFileError::to_string))
    }

    /// Fails if some values can be read in two ways. A type can rest on a guess, but a value cannot.
    pub fn ensure_unambiguous(&self) -> Result<(), DataFileError> {
        self.doubts.first().map_or(Ok(()), |doubt| Err(doubt.clone()))
    }

    /// The decimal marks and date orders of its columns, but for those that are in doubt.
    pub fn proved_spellings(&self) -> ProvedSpellings {
        let proved = self.shape.fields().iter().filter(|it| !it.shape.is_in_doubt);
        ProvedSpellings(
            proved.filter_map(|it| Some((it.name.clone(), it.shape.spelling?))).collect(),
        )
    }

    pub(super) fn reopen(&self) -> Result<Records, DataFileError> {
        Records::open(&self.input, &self.options, &KnownColumns::default())
    }
}
