//! Fits the weights to labelled cases, and tests them on domains that they were not fitted to.

use std::collections::BTreeMap;
use std::sync::Arc;

use rayon::prelude::*;

use super::examples::{labelled_tables, profiles, ranked_fields};
use super::{EvalCase, EvalScore};
use crate::Mapper;
use crate::score::Weights;

/// The share of the fields that pass without review that may be wrong, in domains that the fit did not see.
const WRONG_UNREVIEWED: f64 = 0.005;

/// The weights fitted to all cases, and the score of each of `folds` groups of domains under weights
/// and a threshold that were fitted to the others. With no folds, the threshold stays `mapper`'s.
pub fn train(mapper: &Mapper, cases: &[EvalCase], folds: usize) -> (Weights, EvalScore) {
    let fold_of = folds_by_domain(cases, folds.max(1));
    let with = |weights: Weights| Mapper { weights: Arc::new(weights), ..mapper.clone() };
    let tables: Vec<_> =
        cases.par_iter().enumerate().map(|(at, it)| profiles(mapper, it, at)).collect();
    let labelled =
        cases.par_iter().zip(&tables).map(|(it, tables)| labelled_tables(mapper, it, tables));
    let labelled: Vec<_> = labelled.collect();
    // The last of these leaves no fold out.
    let fit = |fold| Weights::fit(&outside(&labelled, &fold_of, fold, folds));
    let pairing: Vec<Weights> = (0..=folds).into_par_iter().map(fit).collect();

    // The ranker learns from pairs that are as unsure as they will be in a new domain.
    let ranked =
        |(at, case): (usize, _)| ranked_fields(&with(pairing[fold_of[at]].clone()), case, at);
    let ranked: Vec<_> = cases.par_iter().enumerate().map(ranked).collect();
    let fit =
        |(fold, it): (usize, Weights)| it.with_ranker(&outside(&ranked, &fold_of, fold, folds));
    let weights: Vec<Weights> = pairing.into_par_iter().enumerate().map(fit).collect();
    let with_threshold = |fold: usize, threshold| weights[fold].clone().with_threshold(threshold);
    if folds == 0 {
        return (with_threshold(0, mapper.weights.threshold()), EvalScore::default());
    }

    let propose = |(case, &fold): (&EvalCase, &usize)| {
        let proposal = with(with_threshold(fold, 0.0)).propose(&case.request());
        proposal.map(|it| it.report()).map_err(|error| error.to_string())
    };
    let reports: Vec<_> = cases.par_iter().zip(&fold_of).map(propose).collect();
    let score = |at: usize, threshold: f32| {
        let mut report = reports[at].clone();
        let fields = report.iter_mut().flat_map(|it| &mut it.fields);
        fields.for_each(|it| it.review |= it.chosen.confidence < threshold.into());
        EvalScore::of(&cases[at], report.as_ref().map_err(String::clone))
    };
    let passed: Vec<_> =
        (0..cases.len()).into_par_iter().map(|at| score(at, 0.0).unreviewed).collect();
    let thresholds = (0..=folds).map(|fold| calibrated(outside(&passed, &fold_of, fold, folds)));
    let (thresholds, mut total) = (Vec::from_iter(thresholds), EvalScore::default());
    (0..cases.len()).for_each(|at| total += score(at, thresholds[fold_of[at]]));
    (with_threshold(folds, thresholds[folds]), total)
}

/// The fold of each case. The domains are dealt out in the order of their names.
fn folds_by_domain(cases: &[EvalCase], folds: usize) -> Vec<usize> {
    let mut domains = BTreeMap::from_iter(cases.iter().map(|case| (case.domain(), 0)));
    domains.values_mut().zip(0..).for_each(|(fold, at)| *fold = at % folds);
    cases.iter().map(|case| domains[case.domain()]).collect()
}

/// The examples of the cases that are not in `fold`, and so all of them if that is `folds`.
fn outside<'e, T>(
    examples: &'e [Vec<T>],
    fold_of: &[usize],
    fold: usize,
    folds: usize,
) -> Vec<&'e T> {
    let kept = examples.iter().zip(fold_of).filter(|(_, own)| fold == folds || **own != fold);
    kept.flat_map(|(examples, _)| examples).collect()
}

/// The lowest threshold above which few enough fields are wrong. Confidences are in hundredths.
fn calibrated(passed: Vec<&(f64, bool)>) -> f32 {
    let holds = |threshold: &f64| {
        let above = passed.iter().filter(|(confidence, _)| confidence > threshold);
        let wrong = above.clone().filter(|(_, is_wrong)| *is_wrong);
        wrong.count() as f64 <= WRONG_UNREVIEWED * above.count() as f64
    };
    let mut thresholds = (50..100).map(|hundredths| (f64::from(hundredths) + 0.5) / 100.0);
    thresholds.find(holds).unwrap_or(1.0) as f32
}
