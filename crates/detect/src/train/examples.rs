//! The cleaned rows that a tree learns from, as columns of numbers.

use compound_dataflow::imputer::Estimate;
use compound_schema::Path;
use indexmap::IndexSet;
use serde_json::Value as Json;

use super::TrainOptions;
use crate::impute::locate;
use crate::inferred_type::{InferredField, InferredKind};
use crate::reservoir::Reservoir;
use crate::{DataFileError, Inference};

/// A larger file is sampled.
const MAX_ROWS: usize = 100_000;
const MAX_CELLS: usize = 1_000_000;
const MAX_CLASSES: usize = 1000;
/// Longer text is prose or an id, and never a category.
const MAX_CATEGORY_BYTES: usize = 100;

pub(super) struct TrainingRows {
    pub features: Vec<FeatureColumn>,
    /// A number, or the index of a class.
    pub answers: Vec<f64>,
    pub classes: IndexSet<String>,
    kind: InferredKind,
}

pub(super) struct FeatureColumn {
    pub path: Path,
    /// A number or the index of a category. NaN is null.
    pub values: Vec<f64>,
    /// `None` for numbers.
    pub categories: Option<IndexSet<String>>,
}

impl TrainingRows {
    pub fn gather(
        file: &Inference,
        train_options: &TrainOptions<'_>,
    ) -> Result<Self, DataFileError> {
        let asked = train_options.target;
        let at = file
            .shape
            .find(asked)
            .ok_or_else(|| DataFileError::new(format!("there is no column {asked:?}")))?;
        let target = &file.shape.fields()[at];
        let (name, kind) = (target.name.as_str(), target.shape.kind.clone());
        if !is_learnable(&kind) {
            return Err(DataFileError::new(format!(
                "{name:?} is a {}; a model estimates text, a boolean or a number",
                kind.name()
            )));
        }
        let mut columns = learnable(file.shape.fields(), &Path::root());
        columns.retain(|(path, _)| {
            *path != Path::root().field(name)
                && train_options.for_file.is_none_or(|other| locate(path, &other.shape).is_some())
        });

        let mut rows = Reservoir::new(MAX_ROWS.min(MAX_CELLS / (columns.len() + 1)));
        file.each_cleaned(|record| {
            let mut record: Json = serde_json::from_slice(record).unwrap_or_default();
            let answer = record[name].take();
            let cell = |(path, _): &(Path, bool)| match path
                .names()
                .fold(&record, |value, name| &value[name])
            {
                Json::String(text) if text.len() > MAX_CATEGORY_BYTES => Json::Null,
                value => value.clone(),
            };
            if !answer.is_null() {
                rows.offer(|| (answer, Vec::from_iter(columns.iter().map(cell))));
            }
        })?;

        let (answers, classes) =
            encode(rows.items.iter().map(|(answer, _)| answer), kind.is_number());
        let classes = classes.unwrap_or_default();
        if classes.len() > MAX_CLASSES {
            return Err(DataFileError::new(format!(
                "{name:?} has more than {MAX_CLASSES} different values, too many to be classes"
            )));
        }
        let features = columns.into_iter().enumerate().map(|(at, (path, is_number))| {
            let (values, categories) =
                encode(rows.items.iter().map(|(_, cells)| &cells[at]), is_number);
            FeatureColumn { path, values, categories }
        });
        // Text that hardly repeats is an id, from which nothing carries over to other rows.
        let repeats = |feature: &FeatureColumn| {
            feature
                .categories
                .as_ref()
                .is_none_or(|all| all.len() <= MAX_CLASSES.min(answers.len() / 2))
        };
        Ok(Self { features: features.filter(repeats).collect(), answers, classes, kind })
    }

    pub fn is_regression(&self) -> bool {
        self.kind.is_number()
    }

    pub fn estimate(&self, answer: f64) -> Estimate {
        match self.kind {
            InferredKind::Integer => Estimate::Integer(answer as i64),
            InferredKind::Double | InferredKind::Decimal { .. } => Estimate::Number(answer),
            InferredKind::Boolean => Estimate::Boolean(self.classes[answer as usize] == "true"),
            _ => Estimate::Text(self.classes[answer as usize].clone()),
        }
    }
}

fn is_learnable(kind: &InferredKind) -> bool {
    kind.is_number()
        || matches!(kind, InferredKind::Boolean | InferredKind::Text(_) | InferredKind::Enum(_))
}

/// The paths that a model can read, and whether each holds numbers.
fn learnable(fields: &[InferredField], parent: &Path) -> Vec<(Path, bool)> {
    let paths =
        fields.iter().flat_map(|field| match (&field.shape.kind, parent.field(&field.name)) {
            (InferredKind::Record(fields), path) => learnable(fields, &path),
            (kind, path) => Vec::from_iter(is_learnable(kind).then_some((path, kind.is_number()))),
        });
    paths.collect()
}

fn encode<'j>(
    values: impl Iterator<Item = &'j Json>,
    is_number: bool,
) -> (Vec<f64>, Option<IndexSet<String>>) {
    let mut categories = IndexSet::new();
    let numbers = values.map(|value| match value {
        Json::Null => f64::NAN,
        _ if is_number => value.as_f64().unwrap_or(f64::NAN),
        _ => {
            categories
                .insert_full(value.as_str().map_or_else(|| value.to_string(), str::to_owned))
                .0 as f64
        }
    });
    (numbers.collect(), (!is_number).then_some(categories))
}
