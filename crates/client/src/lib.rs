//! Talks to a registry over HTTP.

mod error;
mod resolver;
mod rest;
mod schemas;

pub use error::ClientError;
pub use error::StatusError;
pub use resolver::{MappingFetcher, MessageSchema};
pub use resolver::{ResolveError, Resolver, ResolverBuilder};
pub use rest::Client;
pub use schemas::{FetchedSchema, SchemaFetcher};
