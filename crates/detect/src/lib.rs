//! From a raw data file to its schema, its statistics and the mapping that cleans it.
//!
//! [`file`] reads files as people save them. [`survey`] tallies what every value could be, and
//! decides on a [`inferred_type::InferredType`]. The statistics, the schemas and the cleaning all follow from that.

mod clean;
mod error;
mod file;
mod impute;
mod inference;
mod inferred_type;
mod marker;
mod names;
mod options;
mod output;
mod reservoir;
mod statistics;
mod survey;
mod train;

pub use clean::CleaningMapping;
pub use error::DataFileError;
pub use file::{FileInput, tidy};
pub use inference::Inference;
pub use names::identifier;
pub use options::{InferenceScope, Quote, ReadOptions};
pub use output::{InferFormat, SchemaNames};
pub use train::TrainOptions;
