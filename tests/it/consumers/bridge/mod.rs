//! The bridge on Apache Kafka, between Confluent's Python clients. Each test has its own broker.

use super::python::unit_tests;
use crate::support::{Run, path_with_compound, root};

const FOLDER: &str = "tests/it/consumers/bridge";

#[test]
fn it_converts_values_and_keys_and_replays() {
    unit_tests(FOLDER, &["test_values", "test_keys", "test_replay", "test_trial"]).succeeds();
}

#[test]
fn it_takes_what_the_input_takes_and_signs_in() {
    unit_tests(FOLDER, &["test_topics", "test_security"]).succeeds();
}

#[test]
fn each_record_comes_once_and_in_order_through_kills_and_a_broker_restart() {
    unit_tests(FOLDER, &["test_exactly_once"]).succeeds();
}

#[test]
fn the_debezium_example_gives_an_old_consumer_every_change() {
    let mut run = std::process::Command::new(root().join("examples/debezium/run"));
    let printed = run.env("PATH", path_with_compound()).succeeds();
    assert!(printed.contains("The consumer's copy equals the table"), "{printed}");
}
