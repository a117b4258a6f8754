//! Fits the weights to labelled cases, and tests them on cases that they were not fitted to.

use std::sync::Arc;

use super::case::ExpectedField;
use super::score::unbranched;
use super::{EvalCase, EvalScore};
use crate::Mapper;
use crate::lexicon::WordSplitter;
use crate::profile::{Column, ColumnProfile, Columns, TableProfile};
use crate::score::{LabelledTables, PairFeatures, Weights};

pub struct Training<'c> {
    mapper: &'c Mapper,
    cases: &'c [EvalCase],
    /// The variants of each case, with its position.
    tables: Vec<(usize, [TableProfile; 2])>,
}

impl<'c> Training<'c> {
    pub fn new(mapper: &'c Mapper, cases: &'c [EvalCase]) -> Self {
        let mut tables = Vec::new();
        for (at, case) in cases.iter().enumerate().filter(|(_, case)| case.is_match) {
            for variant in [CaseVariant::Whole, CaseVariant::Thinned, CaseVariant::Small] {
                let columns = variant.columns(case, at);
                let reader =
                    WordSplitter::new(&mapper.glossary, columns.iter().flat_map(Columns::names));
                tables.push((at, columns.map(|columns| TableProfile::new(columns, &reader))));
            }
        }
        Self { mapper, cases, tables }
    }

    /// The weights fitted to all cases, and the score of each of `folds` parts of them under weights
    /// fitted to the other parts.
    pub fn run(&self, folds: usize) -> (Weights, EvalScore) {
        let examples: Vec<(usize, LabelledTables<'_>)> = self
            .tables
            .iter()
            .map(|(at, tables)| (*at, self.example(&self.cases[*at], tables)))
            .collect();
        let fit = |wanted: &dyn Fn(usize) -> bool| {
            Weights::fit(&Vec::from_iter(
                examples.iter().filter(|(at, _)| wanted(*at)).map(|(_, example)| example),
            ))
        };
        let mut score = EvalScore::default();
        for fold in 0..folds {
            let mapper =
                Mapper { weights: Arc::new(fit(&|at| at % folds != fold)), ..self.mapper.clone() };
            for case in self.cases.iter().skip(fold).step_by(folds) {
                let report = mapper.propose(&case.request()).map(|proposal| proposal.report());
                score += EvalScore::of(case, report.as_ref().map_err(ToString::to_string));
            }
        }
        (fit(&|_| true), score)
    }

    fn example<'t>(
        &self,
        case: &EvalCase,
        [source, target]: &'t [TableProfile; 2],
    ) -> LabelledTables<'t> {
        let position = |table: &TableProfile, path: &str| {
            table.fields.iter().position(|field: &ColumnProfile| {
                field.path().to_string() == path || unbranched(field.path()) == path
            })
        };
        let (mut right, mut unclear) = (Vec::new(), Vec::new());
        for answer in &case.fields {
            let pairs = answer
                .from
                .iter()
                .filter_map(|from| position(source, from).zip(position(target, &answer.to)));
            // A field that is one of several operands is neither the same field nor unrelated.
            if answer.from.len() == 1 { &mut right } else { &mut unclear }.extend(pairs);
        }
        LabelledTables {
            measured: PairFeatures::new(source, target, &[], self.mapper.similarity.as_deref()),
            right,
            unclear,
        }
    }
}

/// Labelled cases are of middling size, and most of their fields have a partner. Weights fitted to
/// them alone would pair whatever is left over.
#[derive(Clone, Copy, PartialEq)]
enum CaseVariant {
    Whole,
    /// Without samples, and with a few fields gone from each side.
    Thinned,
    /// Four target fields, the sources of two or three of them, and one or two other sources.
    Small,
}

impl CaseVariant {
    fn columns(self, case: &EvalCase, seed: usize) -> [Columns; 2] {
        let [mut source, mut target] = [&case.source, &case.target].map(|party| {
            Columns::of(&party.model, if self == Self::Thinned { &[] } else { &party.samples })
        });
        let keep_every = |columns: &mut Columns, kept: &dyn Fn(usize, &Column) -> bool| {
            let mut positions = seed..;
            columns.list.retain(|column| positions.next().is_some_and(|at| kept(at, column)));
        };
        match self {
            Self::Whole => {}
            Self::Thinned => {
                keep_every(&mut source, &|at, _| at % 9 != 0);
                keep_every(&mut target, &|at, _| at % 8 != 3);
            }
            Self::Small => {
                let stride = target.list.len().div_ceil(4).max(1);
                keep_every(&mut target, &|at, _| at % stride == 0);
                let is_kept = |answer: &&ExpectedField| {
                    target.list.iter().skip(1).any(|column| answer.names(&column.path))
                };
                let needed: Vec<&String> =
                    case.fields.iter().filter(is_kept).flat_map(|answer| &answer.from).collect();
                keep_every(&mut source, &|at, column| {
                    at % 11 == 5 || needed.contains(&&unbranched(&column.path))
                });
            }
        }
        [source, target]
    }
}
