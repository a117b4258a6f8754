//! Talks to a registry over HTTP, and converts messages with the mappings that it has approved.
//!
//! A [`Resolver`] runs only approved mappings. Once it has fetched one, no message waits for the
//! registry again. No error and no log line shows a credential.
//!
//! ```
//! use compound_client::{Client, Resolver};
//! use compound_schema::{Format, Schema};
//!
//! let client = Client::new("http://reader:secret@127.0.0.1:8081")?;
//! assert_eq!(client.to_string(), "http://127.0.0.1:8081");
//!
//! let reader = Schema::parse(Format::Avro, r#""long""#)?;
//! let mut resolver = Resolver::builder(client, "counts-value", reader).build()?;
//! let error = resolver.blocking_convert(b"not framed", None, &mut Vec::new()).unwrap_err();
//! assert!(error.is_bad_message());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod error;
mod resolver;
mod rest;
mod schemas;

pub use error::{ClientError, StatusError};
#[doc(hidden)]
pub use resolver::BundleFetcher;
pub use resolver::{ResolveError, Resolver, ResolverBuilder};
pub use rest::Client;
pub use schemas::{FetchedSchema, SchemaFetcher, context_of};
