//! Parses Avro, JSON Schema and Protobuf, prints their canonical text, and checks [`compat`]ibility.
//!
//! A [`Schema`] of any format is lowered to one [`Model`], which is all that mappings see of it.
//! Texts and verdicts are those that Confluent Schema Registry gives, and no input can cause a panic
//! or work without end: a schema past a limit is an error.
//!
//! ```
//! use compound_schema::compat::{Policy, can_read};
//! use compound_schema::{Format, Schema};
//!
//! let (int, long) = (Schema::parse(Format::Avro, r#""int""#)?, Schema::parse(Format::Avro, r#""long""#)?);
//! assert!(can_read(&long, &int, Policy::Strict).is_empty());
//! assert_eq!(can_read(&int, &long, Policy::Strict)[0].rule(), "TYPE_MISMATCH");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

pub mod avro;
pub mod compat;
mod connect;
mod description;
mod document;
mod error;
mod format;
pub mod json;
pub mod model;
mod parsed;
mod path;
pub mod protobuf;
pub mod tags;

pub use description::{Description, DescriptionRow};
pub use error::SchemaError;
pub use format::Format;
pub use model::Model;
pub use parsed::{Fingerprint, Import, Parsed, Schema, Strictness};
pub use path::{Path, PathSegment, QuotedName, is_name_char};
