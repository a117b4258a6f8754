//! The row reader cuts an INT96 to milliseconds and has no INTERVAL. Both are stored as any twelve
//! bytes are, so they are read as such.

use std::sync::Arc;

use compound_stl::value::{Time, Timestamp, Value};
use parquet::basic::{ConvertedType, Type as Physical};
use parquet::errors::Result;
use parquet::schema::types::{Type, TypePtr};

use crate::file::typed_json::long_time;

const JULIAN_DAY_OF_1970: i128 = 2_440_588;
const NANOS_A_DAY: i128 = 86_400_000_000_000;

pub(super) fn is_int96(ty: &Type) -> bool {
    ty.is_primitive() && ty.get_physical_type() == Physical::INT96
}

pub(super) fn is_interval(ty: &Type) -> bool {
    ty.get_basic_info().converted_type() == ConvertedType::INTERVAL
}

pub(super) fn as_bytes(ty: &TypePtr) -> Result<TypePtr> {
    Ok(match &**ty {
        Type::GroupType { basic_info, fields } => {
            let fields = fields.iter().map(as_bytes).collect::<Result<_>>()?;
            Arc::new(Type::GroupType { basic_info: basic_info.clone(), fields })
        }
        _ if is_int96(ty) || is_interval(ty) => Arc::new(
            Type::primitive_type_builder(ty.name(), Physical::FIXED_LEN_BYTE_ARRAY)
                .with_repetition(ty.get_basic_info().repetition())
                .with_length(12)
                .build()?,
        ),
        _ => ty.clone(),
    })
}

/// The nanoseconds of the day, and then the Julian day.
pub(super) fn int96(bytes: &[u8]) -> Option<Value<'static>> {
    let (nanos, day) = bytes.split_first_chunk()?;
    let day = i128::from(i32::from_le_bytes(day.try_into().ok()?)) - JULIAN_DAY_OF_1970;
    let nanos = day * NANOS_A_DAY + i128::from(i64::from_le_bytes(*nanos));
    Some(Value::Timestamp(Timestamp { nanos, local: false }))
}

/// As PostgreSQL and DuckDB read it: `1 months 2 days 03:00:00`.
pub(super) fn interval(bytes: &[u8]) -> Option<Value<'static>> {
    let (&[months, days, millis], []) = bytes.as_chunks::<4>() else { return None };
    let [months, days, millis] = [months, days, millis].map(u32::from_le_bytes);
    let time = long_time(Time(i64::from(millis) * 1_000_000));
    Some(format!("{months} months {days} days {time}").into())
}
