//! Every integration test, in one binary so that the dependencies are linked once.

#![allow(clippy::unwrap_used, reason = "a test fails by panicking")]

#[cfg(feature = "cli")]
mod access;
#[cfg(feature = "cli")]
mod cli;
#[cfg(feature = "cli")]
mod clients;
mod compat;
#[cfg(feature = "cli")]
mod confluent;
#[cfg(feature = "cli")]
mod consumers;
mod dataflow;
#[cfg(feature = "cli")]
mod detect;
#[cfg(feature = "cli")]
mod embedding;
#[cfg(feature = "cli")]
mod example;
#[cfg(feature = "cli")]
mod exports;
#[cfg(feature = "cli")]
mod gate;
#[cfg(feature = "cli")]
mod limits;
#[cfg(feature = "cli")]
mod llm;
#[cfg(feature = "cli")]
mod manual;
#[cfg(feature = "cli")]
mod mapper;
#[cfg(feature = "cli")]
mod matching;
#[cfg(feature = "cli")]
mod releases;
#[cfg(feature = "cli")]
mod replicas;
#[cfg(feature = "cli")]
mod resolve;
mod schema;
#[cfg(feature = "cli")]
mod settings;
mod stl;
#[cfg(feature = "cli")]
mod support;
#[cfg(feature = "cli")]
mod ui;
