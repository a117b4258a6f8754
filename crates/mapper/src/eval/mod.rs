//! Scores the mapper on labelled cases, and fits its weights to them.

mod case;
mod evaluated_mapper;
mod examples;
mod score;
mod training;

pub use case::EvalCase;
pub use evaluated_mapper::EvaluatedMapper;
pub(crate) use score::same;
pub use score::{Counts, EvalScore};
pub use training::train;
