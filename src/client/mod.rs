//! Talks to a registry over HTTP.

mod error;
mod resolver;
mod rest;
mod schemas;

pub use error::ClientError;
pub(crate) use error::StatusError;
pub(crate) use resolver::{MappingFetcher, MessageSchema};
pub use resolver::{ResolveError, Resolver, ResolverBuilder};
pub use rest::Client;
pub(crate) use schemas::{FetchedSchema, SchemaFetcher};
