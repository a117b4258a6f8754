//! Scores the mapper on labelled cases, and fits its weights to them.

mod case;
mod evaluated_mapper;
mod score;
mod training;

pub use case::EvalCase;
pub use evaluated_mapper::EvaluatedMapper;
pub use score::{Counts, EvalScore};
pub use training::Training;
