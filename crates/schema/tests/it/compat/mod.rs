//! Compatibility verdicts, and what their findings say.

mod avro;
mod json;
mod protobuf;

use compound_schema::compat::{Level, Policy, check};
use compound_schema::{Format, Schema};

#[test]
fn a_change_of_format_is_refused_at_every_level_but_none() {
    let avro = Schema::parse(Format::Avro, r#""string""#).unwrap();
    let json = Schema::parse(Format::Json, r#"{"type":"string"}"#).unwrap();
    let count = |level| check(&json, &avro, level, Policy::Strict).len();
    let levels = [Level::None, Level::Backward, Level::ForwardTransitive, Level::Full];
    assert_eq!(levels.map(count), [0, 1, 1, 2]);
}
