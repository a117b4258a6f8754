//! STL, the Schema Transformation Language.
//!
//! A [`Mapping`] is parsed from text and checked against two schemas. The result, a [`Checked`]
//! mapping, is what the dataflow compiles. It gives every target field a value of the right type,
//! and it reads or deletes every source field, so nothing is dropped unless the text says so.
//!
//! ```
//! use compound_schema::{Format, Schema};
//! use compound_stl::{Environment, Mapping};
//!
//! let record = |field: &str| {
//!     let text = format!(r#"{{"type": "record", "name": "Reading", "fields": [
//!         {{"name": "{field}", "type": "double"}}]}}"#);
//!     Schema::parse(Format::Avro, &text)?.model()
//! };
//! let mapping = Mapping::parse("RENAME temp_k TO temp_c\nSHIFT temp_c BY -273.15")?;
//! let checked = mapping.check(&record("temp_k")?, &record("temp_c")?, &Environment::default())?;
//! assert!(checked.is_complete());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod check;
pub mod checked;
mod environment;
mod error;
pub mod functions;
mod mapping;
mod mistake_kind;
mod regexes;
pub mod spelling;
pub mod syntax;
mod types;
pub mod value;

pub use checked::Checked;
pub use environment::{Environment, Imputer};
pub use error::{Mistake, StlError};
pub use mapping::{JsonCommand, Mapping};
pub use mistake_kind::MistakeKind;
pub use regexes::Regexes;
pub use syntax::parse_path;
