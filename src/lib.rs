//! A schema registry in which a rename, a unit change or a restructuring is not a breaking change.
//!
//! The library is the data path: parse two [`schema`]s, check a mapping between them written in
//! [`stl`], and compile it to a [`dataflow`] that converts records. With `default-features = false`
//! it has no async runtime, database or network code.

#![cfg_attr(
    not(feature = "cli"),
    allow(dead_code, unused_imports, reason = "parts of the data path serve only the program")
)]

pub mod compat;
#[warn(missing_docs)]
pub mod dataflow;
pub mod schema;
#[warn(missing_docs)]
pub mod stl;

#[cfg(feature = "kafka")]
mod bridge;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;
#[cfg(feature = "client")]
#[warn(missing_docs)]
pub mod client;
#[cfg(feature = "cli")]
mod detect;
#[cfg(feature = "cli")]
mod gate;
#[cfg(feature = "cli")]
mod http;
#[cfg(feature = "cli")]
mod mapper;
#[cfg(feature = "cli")]
mod proposer;
#[cfg(feature = "cli")]
mod registry;
#[cfg(feature = "cli")]
mod report;
#[cfg(feature = "cli")]
mod resolve;
#[cfg(feature = "cli")]
mod store;
#[cfg(feature = "cli")]
mod units;
