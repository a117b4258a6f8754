//! Infers the schema and the statistics of a raw data file, and the mapping that cleans it.
//!
//! A field gets a type only if every value that was read fits it. The file is read as people save
//! it, a survey tallies what each value could be, and the schemas, the statistics and the cleaning
//! all follow from the types that the survey chooses.
//!
//! ```
//! use compound_detect::{FileInput, InferFormat, Inference};
//!
//! let file = FileInput::unpacked_copy_of("orders", "id,paid\n1,true\n2,false\n".as_bytes(), 1 << 20)?;
//! let inference = Inference::of(file, &Default::default(), &Default::default())?;
//! let table = inference.print(InferFormat::Sql, &Default::default())?;
//! assert!(table.contains(r#""paid" BOOLEAN"#), "{table}");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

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
mod tidy;
mod train;

pub use clean::CleaningMapping;
pub use error::DataFileError;
pub use file::FileInput;
pub use file::input::extension;
pub use inference::Inference;
pub use names::identifier;
pub use options::{ColumnType, InferenceScope, ProvedSpellings, Quote, ReadOptions};
pub use output::{InferFormat, SchemaNames};
pub use tidy::{tidy, tidy_files};
pub use train::TrainOptions;
