//! A schema registry in which a rename, a unit change or a restructuring is not a breaking change.
//!
//! The library is the data path: parse two [`schema`]s, check a mapping between them written in
//! [`stl`], and compile it to a [`dataflow`] that converts records. With `default-features = false`
//! it has no async runtime, database or network code.
//!
//! ```
//! use compound::dataflow::{Plan, RecordFormat};
//! use compound::schema::{Format, Schema};
//! use compound::stl::{Environment, Mapping};
//!
//! let model = |field: &str| {
//!     let text = format!(r#"{{"type": "record", "name": "Reading", "fields": [
//!         {{"name": "{field}", "type": "double"}}]}}"#);
//!     Schema::parse(Format::Avro, &text)?.model()
//! };
//! let mapping = Mapping::parse("RENAME temp_f TO temp_c\nSHIFT temp_c BY -32\nSCALE temp_c BY 5/9")?;
//! let checked = mapping.check(&model("temp_f")?, &model("temp_c")?, &Environment::default())?;
//!
//! let mut runner = Plan::compile(&checked, RecordFormat::Json, RecordFormat::Json)?.runner();
//! let mut converted = Vec::new();
//! runner.convert(br#"{"temp_f": 212}"#, &mut converted)?;
//! assert_eq!(converted, br#"{"temp_c":100.0}"#);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! These modules are the supported API. The `compound-*` crates behind them export more, for one
//! another, and that may change in any release.

/// Avro, JSON Schema and Protobuf: parsed, put in canonical text, and lowered to one model.
pub mod schema {
    pub use compound_schema::{Fingerprint, Format, Import, Model, Path, Schema, SchemaError};
}

pub use compound_schema::compat;

/// STL, the Schema Transformation Language.
pub mod stl {
    pub use compound_stl::{
        Checked, Environment, Mapping, Mistake, MistakeKind, StlError, parse_path,
    };
}

/// Compiles a checked mapping to a plan that converts records, bytes in and bytes out.
pub mod dataflow {
    pub use compound_dataflow::{
        AvroCodec, BadRecord, Frame, ModelError, Plan, PlanError, Position, RecordError,
        RecordFormat, RejectHandler, Runner, SchemaId, Stream, StreamCounts, StreamError,
        TrainedModel,
    };
}

/// Converts messages with the mappings that a registry has approved.
#[cfg(feature = "client")]
pub mod client {
    pub use compound_client::{Client, ClientError, ResolveError, Resolver, ResolverBuilder};
}

#[cfg(feature = "kafka")]
mod bridge;
#[cfg(feature = "cli")]
mod choices;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;
#[cfg(feature = "cli")]
mod data_flags;
#[cfg(feature = "cli")]
mod http;
#[cfg(feature = "cli")]
mod proposer;
#[cfg(feature = "cli")]
mod registry;
#[cfg(feature = "cli")]
mod store;
#[cfg(feature = "cli")]
mod webhooks;
#[cfg(feature = "cli")]
mod work;
