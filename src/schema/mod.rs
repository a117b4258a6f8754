//! Avro, JSON Schema and Protobuf: parsed, put in canonical text, and lowered to one [`Model`].

pub(crate) mod avro;
mod connect;
mod description;
mod document;
mod error;
mod format;
pub(crate) mod json;
pub(crate) mod model;
mod parsed;
mod path;
pub(crate) mod protobuf;
#[cfg(feature = "cli")]
pub(crate) mod tags;

pub(crate) use description::{Description, DescriptionRow};
pub use error::SchemaError;
pub use format::Format;
pub use model::Model;
pub use parsed::{Fingerprint, Import, Schema};
pub(crate) use parsed::{Parsed, Strictness};
pub use path::Path;
pub(crate) use path::{PathSegment, QuotedName, is_name_char};
