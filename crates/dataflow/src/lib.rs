//! Compiles a checked mapping to a plan that converts records, bytes in and bytes out.
//!
//! A record converts whole, or it is an error that names the field. There is no network code and
//! no async runtime here, and memory follows the largest record, never the size of a file.
//!
//! ```
//! use compound_dataflow::{Plan, RecordFormat};
//! use compound_schema::{Format, Schema};
//! use compound_stl::{Environment, Mapping};
//!
//! let record = |field: &str| {
//!     let text = format!(r#"{{"type": "record", "name": "Trip", "fields": [
//!         {{"name": "{field}", "type": "long"}}]}}"#);
//!     Schema::parse(Format::Avro, &text)?.model()
//! };
//! let mapping = Mapping::parse("RENAME km TO metres\nSCALE metres BY 1000")?;
//! let checked = mapping.check(&record("km")?, &record("metres")?, &Environment::default())?;
//!
//! let mut runner = Plan::compile(&checked, RecordFormat::Avro, RecordFormat::Json)?.runner();
//! let mut json = Vec::new();
//! runner.convert(&[42], &mut json)?;
//! assert_eq!(json, br#"{"metres":21000}"#);
//!
//! let error = runner.convert(&[], &mut json).unwrap_err();
//! assert_eq!(error.to_string(), "source field km: the data ends too soon");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! No pair of formats has code of its own. A reader for each format fills flat slots with the
//! values that the mapping needs, and one writer runs a tree of steps over them.

mod binary;
mod bounds;
pub mod container;
pub mod csv_text;
mod decoder;
mod delimited;
mod error;
mod framing;
pub mod imputer;
mod json_text;
mod names;
mod plan;
mod print;
mod protobuf_parts;
mod read;
mod runner;
mod stream;
mod times_as_text;
mod trial;
mod write;

pub use container::AvroCodec;
pub use decoder::{Datum, Decoder};
pub use error::{PlanError, RecordError};
pub use framing::{Frame, SchemaId};
pub use imputer::{ModelError, TrainedModel};
pub use plan::{Plan, RecordFormat};
pub use read::{ExpectedKey, JsonTokens};
pub use runner::Runner;
pub use stream::{
    BadRecord, MessageConverter, MessageError, NewGatherer, Position, RecordGatherer,
    RejectHandler, Stream, StreamCounts, StreamError,
};
pub use times_as_text::write_times_as_text;
pub use trial::{FailureGroup, LossKind, Trial, TrialFindings};
