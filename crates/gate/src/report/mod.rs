//! Describes a mapping field by field.

mod commands;
mod describe;

pub use commands::CommandsByTarget;
pub(crate) use describe::{describe, sources_of};
