//! Avro, JSON Schema and Protobuf: parsed, put in canonical text, and lowered to one [`Model`].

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
pub use parsed::{Fingerprint, Import, Schema};
pub use parsed::{Parsed, Strictness};
pub use path::Path;
pub use path::{PathSegment, QuotedName, is_name_char};
