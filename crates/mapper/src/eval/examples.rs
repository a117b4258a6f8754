//! Turns a labelled case into examples for the regressions that pair fields, and for the ranker.

use serde_json::Value as Json;

use super::EvalCase;
use super::case::ExpectedField;
use super::score::{same, unbranched};
use crate::generate::Candidate;
use crate::lexicon::WordSplitter;
use crate::profile::{Column, Columns, TableProfile, values_at};
use crate::resolved_fields::ResolvedFields;
use crate::score::{Choice, LabelledTables, PairFeatures};
use crate::verify::Outcome;
use crate::{Mapper, MapperRequest, rank, verify};

/// Labelled cases are of middling size, and most of their fields have a partner. Weights fitted to
/// them alone would pair whatever is left over.
#[derive(Clone, Copy, PartialEq)]
enum CaseVariant {
    Whole,
    /// Without samples, and with a few fields gone from each side.
    Thinned,
    /// Four target fields, the sources of two or three of them, and one or two other sources.
    Small,
    /// As two versions of a subject, in which many fields come and go.
    Versions,
}

pub(super) fn profiles(mapper: &Mapper, case: &EvalCase, seed: usize) -> Vec<[TableProfile; 2]> {
    let variants = [CaseVariant::Whole, CaseVariant::Thinned, CaseVariant::Small];
    let profile = |variant: CaseVariant| {
        let columns = variant.columns(case, seed)?;
        let reader = WordSplitter::new(&mapper.glossary, columns.iter().flat_map(Columns::names));
        Some(columns.map(|columns| TableProfile::new(columns, &reader)))
    };
    variants.into_iter().filter_map(profile).collect()
}

pub(super) fn labelled_tables<'t>(
    mapper: &Mapper,
    case: &EvalCase,
    tables: &'t [[TableProfile; 2]],
) -> Vec<LabelledTables<'t>> {
    let labelled = |[source, target]: &'t [TableProfile; 2]| {
        let (mut right, mut unclear) = (Vec::new(), Vec::new());
        for answer in &case.fields {
            let to = position(target, &answer.to);
            let pairs = answer.from.iter().filter_map(|from| position(source, from).zip(to));
            // A field that is one of several operands is neither the same field nor unrelated.
            if answer.from.len() == 1 { &mut right } else { &mut unclear }.extend(pairs);
        }
        let measured = PairFeatures::new(source, target, &[], mapper.similarity.as_deref());
        LabelledTables { measured, right, unclear }
    };
    tables.iter().map(labelled).collect()
}

/// For each open target field, its ways to be filled, and which of them give the case's records.
pub(super) fn ranked_fields(mapper: &Mapper, case: &EvalCase, seed: usize) -> Vec<Choice> {
    let inputs = Vec::from_iter(case.records.iter().map(|record| &record.input));
    let choices = |variant: CaseVariant| {
        let (columns, request) = (variant.columns(case, seed)?, variant.request(case));
        let settled = ResolvedFields::between(&request, &[]);
        mapper.with_candidates(&request, columns, &settled, |pairing, all| {
            let (context, outcomes) =
                (pairing.context, verify::run(&request, pairing, &all, &inputs));
            let choice = |answer: &ExpectedField| {
                let leaf = position(context.target, &answer.to)?;
                let (field, candidates) = (pairing.target(leaf), &all[leaf]);
                let rows = rank::rows(pairing, field, candidates)?;
                let has_source = !answer.from.is_empty()
                    && answer.from.iter().all(|from| position(context.source, from).is_some());
                let expected = case.records.iter().map(|it| values_at(&it.output, field.path()));
                let expected =
                    Json::from_iter(expected.map(|it| Json::from_iter(it.into_iter().cloned())));
                let is_right = |(candidate, outcome): (&Candidate, &Outcome)| {
                    same(&expected, &outcome.values.clone().into())
                        && (candidate.written.from.is_empty() || !answer.from.is_empty())
                };
                let mut right =
                    Vec::from_iter(candidates.iter().zip(&outcomes[leaf]).map(is_right));
                right.push(!has_source && !right.contains(&true));
                Some(Choice::new(rows.iter().map(Vec::as_slice).zip(right)))
            };
            Vec::from_iter(case.fields.iter().filter_map(choice))
        })
    };
    let variants = [CaseVariant::Whole, CaseVariant::Thinned, CaseVariant::Versions];
    variants.into_iter().filter_map(choices).flatten().collect()
}

fn position(table: &TableProfile, path: &str) -> Option<usize> {
    table
        .fields
        .iter()
        .position(|it| it.path().to_string() == path || unbranched(it.path()) == path)
}

impl CaseVariant {
    fn request(self, case: &EvalCase) -> MapperRequest<'_> {
        let bare = MapperRequest::new(&case.source.model, &case.target.model);
        match self {
            Self::Whole | Self::Small => case.request(),
            Self::Thinned => bare,
            Self::Versions => MapperRequest { same_subject: true, ..bare },
        }
    }

    /// `None` if the case has no such variant.
    fn columns(self, case: &EvalCase, seed: usize) -> Option<[Columns; 2]> {
        (case.is_match && (self != Self::Versions || case.is_of_versions())).then_some(())?;
        let [mut source, mut target] = self.request(case).columns().ok()?;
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
            Self::Versions => {
                keep_every(&mut source, &|at, _| at % 4 != 0);
                keep_every(&mut target, &|at, _| at % 5 != 2);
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
        Some([source, target])
    }
}
