//! Fits a model that estimates one column from the others.

mod examples;
mod tree;

use compound_dataflow::TrainedModel;
use compound_dataflow::imputer::{ModelFile, ModelScore, ScoreMetric};
use examples::TrainingRows;
use tree::DecisionTree;

use super::{DataFileError, Inference};

const MIN_ROWS: usize = 10;
/// One row in this many is held out.
const HELD_OUT: usize = 5;
const FOLDS: usize = 4;
/// The share of the whole impurity that a split has to remove. The last leaves a single leaf.
const SPLIT_COSTS: [f64; 9] = [0.0, 0.0001, 0.0003, 0.001, 0.003, 0.01, 0.03, 0.1, 2.0];

pub struct TrainOptions<'a> {
    pub name: &'a str,
    pub version: u32,
    pub target: &'a str,
    /// If given, the model reads only what this file has too.
    pub for_file: Option<&'a Inference>,
}

impl Inference {
    /// Learns from the rows in which the target has a value.
    pub fn train(&self, train_options: &TrainOptions<'_>) -> Result<TrainedModel, DataFileError> {
        self.ensure_unambiguous()?;
        let examples = TrainingRows::gather(self, train_options)?;
        let mut rows: Vec<usize> = (0..examples.answers.len()).collect();
        if rows.len() < MIN_ROWS {
            let (found, target) = (rows.len(), train_options.target);
            return Err(DataFileError::new(format!(
                "{found} rows have a value for {target:?}, and training takes {MIN_ROWS}"
            )));
        }
        fastrand::Rng::with_seed(0).shuffle(&mut rows);
        let (held_out, training) = rows.split_at(rows.len() / HELD_OUT);
        let cost = best_split_cost(&examples, training);
        let tree = DecisionTree::grow(&examples, training);
        let [errors, baseline_errors] =
            [cost, f64::INFINITY].map(|cost| tree.pruned(cost).errors(&examples, held_out));
        let gains = Vec::from_iter(
            baseline_errors.iter().zip(&errors).map(|(baseline, model)| baseline - model),
        );
        let beats_baseline = mean(&gains) > 2.0 * standard_error(&gains);
        let (model, baseline) = (mean(&errors), mean(&baseline_errors));
        let (measure, model, baseline) = match examples.is_regression() {
            true => (ScoreMetric::MeanAbsoluteError, model, baseline),
            false => (ScoreMetric::Accuracy, 1.0 - model, 1.0 - baseline),
        };

        // Now that it has its score, the model may as well learn from every row.
        let (nodes, features) = DecisionTree::grow(&examples, &rows).pruned(cost).export(&examples);
        let file = ModelFile {
            format: TrainedModel::FORMAT,
            name: train_options.name.to_owned(),
            version: train_options.version,
            target: train_options.target.to_owned(),
            features,
            score: ModelScore {
                measure,
                model,
                baseline,
                beats_baseline,
                held_out_rows: held_out.len(),
                rows: rows.len(),
            },
            nodes,
        };
        TrainedModel::new(file).map_err(DataFileError::new)
    }
}

/// By cross-validation. The smallest tree within a standard error of the best wins, since the best
/// is often so by chance.
fn best_split_cost(examples: &TrainingRows, rows: &[usize]) -> f64 {
    let mut trials = SPLIT_COSTS.map(|cost| (cost, Vec::new()));
    for fold in 0..FOLDS {
        let (start, end) = (rows.len() * fold / FOLDS, rows.len() * (fold + 1) / FOLDS);
        let tree = DecisionTree::grow(examples, &[&rows[..start], &rows[end..]].concat());
        for (cost, errors) in &mut trials {
            errors.extend(tree.pruned(*cost).errors(examples, &rows[start..end]));
        }
    }
    let bounds = trials.iter().map(|(_, errors)| mean(errors) + standard_error(errors));
    let bound = bounds.fold(f64::INFINITY, f64::min);
    trials.iter().rfind(|(_, errors)| mean(errors) <= bound).map_or(0.0, |&(cost, _)| cost)
}

fn mean(numbers: &[f64]) -> f64 {
    numbers.iter().sum::<f64>() / numbers.len() as f64
}

fn standard_error(numbers: &[f64]) -> f64 {
    let mean = mean(numbers);
    numbers.iter().map(|number| (number - mean).powi(2)).sum::<f64>().sqrt() / numbers.len() as f64
}
