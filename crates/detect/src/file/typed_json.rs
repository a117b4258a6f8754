//! The values of a binary file as JSON, those that JSON or the calendar has no room for included.

use compound_stl::value::{Date, Time, Timestamp, Value};

const NANOS_A_SECOND: u64 = 1_000_000_000;
/// The calendar repeats after 400 years.
const NANOS_A_CYCLE: i128 = 146_097 * 86_400 * NANOS_A_SECOND as i128;

/// A scalar in a form that [`Value::to_json_text`] can write.
pub(super) fn writable(value: Value<'_>) -> Value<'_> {
    // Among numbers and dates, these names count as missing values.
    let infinity = |is_negative: bool| if is_negative { "-Infinity" } else { "Infinity" }.into();
    match value {
        _ if let Some(name) = value.not_finite_name() => name.into(),
        // As DuckDB and PostgreSQL store it.
        Value::Date(Date(days)) if days.unsigned_abs() >= i32::MAX as u32 => infinity(days < 0),
        Value::Timestamp(it) if is_infinite(it) => infinity(it.nanos < 0),
        Value::Date(date) if date.civil().is_err() => {
            far_timestamp(date.midnight()).split('T').next().unwrap_or("").to_owned().into()
        }
        Value::Timestamp(it) if it.civil().is_err() => far_timestamp(it).into(),
        Value::Time(time) if time.civil().is_err() => long_time(time).into(),
        _ => value,
    }
}

/// Whether it is the greatest or the least count of milliseconds, microseconds or nanoseconds.
fn is_infinite(timestamp: Timestamp) -> bool {
    let is_extreme = |unit: &u128| {
        let greatest = i64::MAX as u128 * unit;
        [greatest, greatest + unit].contains(&timestamp.nanos.unsigned_abs())
    };
    [1, 1_000, 1_000_000].iter().any(is_extreme)
}

/// With ISO 8601's sign before a year outside 0 to 9999.
fn far_timestamp(timestamp: Timestamp) -> String {
    let near = Timestamp { nanos: timestamp.nanos.rem_euclid(NANOS_A_CYCLE), ..timestamp };
    let text = near.text().unwrap_or_default();
    let (year, rest) = text.split_once('-').unwrap_or_default();
    let year = year.parse::<i128>().unwrap_or(0) + 400 * timestamp.nanos.div_euclid(NANOS_A_CYCLE);
    format!("{year:+07}-{rest}")
}

/// Such as `25:00:00` or `-00:30:00`.
pub(super) fn long_time(Time(nanos): Time) -> String {
    let (seconds, fraction) =
        (nanos.unsigned_abs() / NANOS_A_SECOND, nanos.unsigned_abs() % NANOS_A_SECOND);
    let sign = if nanos < 0 { "-" } else { "" };
    let fraction = format!(".{fraction:09}");
    let fraction = fraction.trim_end_matches('0').trim_end_matches('.');
    format!("{sign}{:02}:{:02}:{:02}{fraction}", seconds / 3600, seconds / 60 % 60, seconds % 60)
}
