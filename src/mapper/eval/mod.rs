//! Scores the mapper on labelled cases, and fits its weights to them.

mod case;
mod evaluated_mapper;
mod score;
mod training;

pub(crate) use case::EvalCase;
pub(crate) use evaluated_mapper::EvaluatedMapper;
pub(crate) use score::{Counts, EvalScore};
pub(crate) use training::Training;
