//! STL, the Schema Transformation Language.
//!
//! A [`Mapping`] is parsed from text and checked against two schemas. The result, a [`Checked`]
//! mapping, is what the dataflow compiles.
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
mod regexes;
pub mod spelling;
pub mod syntax;
pub mod value;

pub use checked::Checked;
pub use environment::Environment;
pub use environment::Imputer;
pub use error::{Mistake, StlError};
pub use mapping::JsonCommand;
pub use mapping::Mapping;
pub use regexes::Regexes;
pub use syntax::parse_path;
