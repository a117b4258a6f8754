//! The logical types of Kafka Connect and Debezium, which Avro names in `connect.name` and JSON
//! Schema in `title`.

use super::model::Kind;
use super::model::TimeUnit::{Micros, Millis, Nanos};

/// What Connect's converter writes for a decimal that states no precision.
const DEFAULT_PRECISION: u32 = 64;

pub(super) fn is_logical_type(name: &str) -> bool {
    name.starts_with("org.apache.kafka.connect.data.") || name.starts_with("io.debezium.")
}

/// The kind of a logical type that has one. `parameter` reads a key of `connect.parameters`.
pub(super) fn kind(name: &str, parameter: impl Fn(&str) -> Option<u32>) -> Option<Kind> {
    let local = |unit| Kind::Timestamp { unit, local: true };
    Some(match name {
        "org.apache.kafka.connect.data.Date" | "io.debezium.time.Date" => Kind::Date,
        "org.apache.kafka.connect.data.Time" | "io.debezium.time.Time" => Kind::Time(Millis),
        "io.debezium.time.MicroTime" => Kind::Time(Micros),
        "io.debezium.time.NanoTime" => Kind::Time(Nanos),
        "org.apache.kafka.connect.data.Timestamp" => Kind::Timestamp { unit: Millis, local: false },
        "io.debezium.time.Timestamp" => local(Millis),
        "io.debezium.time.MicroTimestamp" => local(Micros),
        "io.debezium.time.NanoTimestamp" => local(Nanos),
        "org.apache.kafka.connect.data.Decimal" => Kind::Decimal {
            precision: parameter("connect.decimal.precision").unwrap_or(DEFAULT_PRECISION),
            scale: parameter("scale")?,
        },
        _ => return None,
    })
}
