//! Logical types: Avro's own, and those that Kafka Connect and Debezium name in `connect.name`.

use super::syntax::Properties;
use crate::connect;
use crate::model::TimeUnit::{Micros, Millis, Nanos};
use crate::model::{AvroType, Kind, Logical};

/// The kind that `properties` give to `under`. An invalid logical type gives none, as Avro requires.
pub(super) fn logical_kind(under: AvroType, properties: &Properties) -> Option<Kind> {
    let parameter =
        |key: &str| properties.get("connect.parameters")?.get(key)?.as_str()?.parse().ok();
    let own = properties.text("logicalType").and_then(|name| kind_named(&name, properties));
    let connects = properties.text("connect.name").and_then(|name| connect::kind(&name, parameter));
    own.into_iter().chain(connects).find(|kind| can_be_stored(kind, under))
}

/// The logical type of a value that [`logical_kind`] gives no kind.
pub(super) fn other_logical(properties: &Properties) -> Option<Logical> {
    let connects = || properties.text("connect.name").filter(|name| connect::is_logical_type(name));
    properties.text("logicalType").or_else(connects).map(Logical::Named)
}

fn kind_named(name: &str, properties: &Properties) -> Option<Kind> {
    let instant = |unit| Kind::Timestamp { unit, local: false };
    let local = |unit| Kind::Timestamp { unit, local: true };
    let number = |key| u32::try_from(properties.get(key)?.as_u64()?).ok();
    Some(match name {
        "date" => Kind::Date,
        "time-millis" => Kind::Time(Millis),
        "time-micros" => Kind::Time(Micros),
        "timestamp-millis" => instant(Millis),
        "timestamp-micros" => instant(Micros),
        "timestamp-nanos" => instant(Nanos),
        "local-timestamp-millis" => local(Millis),
        "local-timestamp-micros" => local(Micros),
        "local-timestamp-nanos" => local(Nanos),
        "decimal" => Kind::Decimal {
            precision: number("precision")?,
            scale: properties.get("scale").map_or(Some(0), |_| number("scale"))?,
        },
        _ => return None,
    })
}

fn can_be_stored(kind: &Kind, under: AvroType) -> bool {
    match (kind, under) {
        (&Kind::Decimal { precision, scale }, _) if precision == 0 || scale > precision => false,
        (&Kind::Decimal { precision, .. }, AvroType::Fixed(size)) => {
            f64::from(precision) <= (8.0 * size as f64 - 1.0) * std::f64::consts::LOG10_2
        }
        (Kind::Decimal { .. }, _) => under == AvroType::Bytes,
        (Kind::Date | Kind::Time(Millis), _) => under == AvroType::Int,
        _ => under == AvroType::Long,
    }
}
