//! The Arrow type of each kind of value.

use std::collections::HashMap;

use arrow_schema::{DECIMAL128_MAX_PRECISION, DataType, Field, TimeUnit as ArrowUnit};
use compound_schema::model::{IntegerType, Kind, RecordId, TimeUnit, Type};
use compound_schema::{Format, Model};

/// Marks text that holds JSON, for a value that has no Arrow type.
const JSON: (&str, &str) = ("compound.encoding", "json");

/// The unit of JSON Schema's and Protobuf's times, which unlike Avro's have none of their own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TimePrecision {
    /// What Spark, Delta and Iceberg take. It reaches any year.
    Microseconds,
    /// It reaches only the years 1678 to 2261.
    Nanoseconds,
}

pub struct ArrowTypes<'m> {
    pub model: &'m Model,
    pub precision: TimePrecision,
    /// Whether a column is nullable only where its field is.
    pub keeps_required: bool,
    /// The records around the field at hand.
    pub around: Vec<RecordId>,
}

impl ArrowTypes<'_> {
    pub fn field(&mut self, name: &str, ty: &Type, may_be_absent: bool) -> Field {
        let json = || {
            let metadata = HashMap::from([(JSON.0.to_owned(), JSON.1.to_owned())]);
            Field::new(name, DataType::Utf8, true).with_metadata(metadata)
        };
        let model = self.model;
        let is_nullable = !self.keeps_required || may_be_absent || ty.nullable || ty.is_implied;
        let data_type = match &ty.kind {
            Kind::Any => return json(),
            Kind::Record(id) if self.around.contains(id) => return json(),
            Kind::Record(id) if model.record(*id).fields.is_empty() && !self.around.is_empty() => {
                return json();
            }
            Kind::Null => return Field::new(name, DataType::Null, true),
            Kind::Boolean => DataType::Boolean,
            Kind::Integer(IntegerType::I32) => DataType::Int32,
            Kind::Integer(IntegerType::U32) => DataType::UInt32,
            Kind::Integer(IntegerType::U64) => DataType::UInt64,
            Kind::Integer(IntegerType::I64 | IntegerType::Unbounded) => DataType::Int64,
            Kind::Float => DataType::Float32,
            Kind::Double => DataType::Float64,
            &Kind::Decimal { precision, scale } if precision <= DECIMAL128_MAX_PRECISION.into() => {
                DataType::Decimal128(precision as u8, scale as i8)
            }
            Kind::Decimal { .. } | Kind::String | Kind::Enum(_) => DataType::Utf8,
            Kind::Bytes => DataType::Binary,
            Kind::Date => DataType::Date32,
            &Kind::Time(unit) if self.unit(unit) == ArrowUnit::Nanosecond => {
                DataType::Time64(ArrowUnit::Nanosecond)
            }
            Kind::Time(_) => DataType::Time64(ArrowUnit::Microsecond),
            &Kind::Timestamp { unit, local } => {
                DataType::Timestamp(self.unit(unit), (!local).then(|| "UTC".into()))
            }
            Kind::Array(item) => DataType::List(self.field("item", item, false).into()),
            Kind::Map(item) => {
                let key = Field::new("key", DataType::Utf8, false);
                let value = self.field("value", item, false);
                return Field::new_map(name, "entries", key, value, false, is_nullable);
            }
            Kind::Record(id) => {
                self.around.push(*id);
                let fields = model.record(*id).fields.iter();
                let fields = fields.map(|it| self.field(&it.name, &it.ty, it.is_optional()));
                let fields = fields.collect();
                self.around.pop();
                DataType::Struct(fields)
            }
            // Few libraries take Arrow's own unions.
            Kind::Union(branches) => DataType::Struct(
                branches.iter().map(|it| self.field(&it.name, &it.ty, true)).collect(),
            ),
        };
        Field::new(name, data_type, is_nullable)
    }

    fn unit(&self, unit: TimeUnit) -> ArrowUnit {
        let has_nanos =
            self.model.format == Format::Avro || self.precision == TimePrecision::Nanoseconds;
        match unit {
            // Parquet has no seconds.
            TimeUnit::Seconds | TimeUnit::Millis => ArrowUnit::Millisecond,
            TimeUnit::Nanos if has_nanos => ArrowUnit::Nanosecond,
            TimeUnit::Micros | TimeUnit::Nanos => ArrowUnit::Microsecond,
        }
    }
}
