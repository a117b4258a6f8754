//! The tests that run the program, in one binary so that the dependencies are linked once.

#![allow(clippy::unwrap_used, reason = "a test fails by panicking")]

mod access;
mod cli;
mod clients;
mod confluent;
mod consumers;
mod detect;
mod embedding;
mod erasure;
mod example;
mod exports;
mod gate;
mod impact;
mod limits;
mod llm;
mod manual;
mod mapper;
mod matching;
mod reference;
mod releases;
mod replicas;
mod resolve;
mod schemas;
mod search;
mod settings;
mod support;
mod transform;
mod trial;
mod ui;
mod webhooks;
