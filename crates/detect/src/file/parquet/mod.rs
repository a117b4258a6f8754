//! The rows of a Parquet file, as JSON.

mod preflight;
mod raw_columns;
mod thrift;

use std::cell::Cell;
use std::fs::File;
use std::panic::{self, AssertUnwindSafe};
use std::sync::{Arc, Once};

use compound_dataflow::Position;
use compound_schema::model::TimeUnit;
use compound_stl::value::{Date, Time, Timestamp, Value, ValueError};
use parquet::basic::{self, ConvertedType, LogicalType, Repetition, Type as Physical};
use parquet::errors::ParquetError;
use parquet::file::reader::{FileReader, SerializedFileReader};
use parquet::file::serialized_reader::ReadOptionsBuilder;
use parquet::record::Field;
use parquet::record::reader::RowIter;
use parquet::schema::types::{SchemaDescriptor, Type};

use super::input::too_large;
use super::typed_json::writable;
use super::{DeclaredType, JsonRecord, JsonSource};
use crate::DataFileError;
use crate::error::quoted;
use crate::inferred_type::{InferredKind, TextFormat};

pub(crate) struct ParquetRecords {
    rows: RowIter<'static>,
    declared: DeclaredType,
    passed: u64,
    promised: u64,
    json: String,
}

impl ParquetRecords {
    /// Its pages may unpack to `max_bytes`.
    pub fn open(file: File, max_bytes: u64) -> Result<Self, DataFileError> {
        let reader = without_panic(|| {
            preflight::check_nesting(&file)?;
            let plain = SerializedFileReader::new(file.try_clone()?)?;
            let written = plain.metadata().file_metadata().schema_descr().root_schema_ptr();
            let read = raw_columns::as_bytes(&written)?;
            if read == written {
                return Ok((plain, record(&written)));
            }
            let options = ReadOptionsBuilder::new()
                .with_parquet_schema(Arc::new(SchemaDescriptor::new(read)));
            Ok((
                SerializedFileReader::new_with_options(file.try_clone()?, options.build())?,
                record(&written),
            ))
        });
        let (reader, declared) = reader.map_err(|cause| {
            DataFileError::new(format!(
                "the footer at the end of the file is truncated or corrupt: {cause}"
            ))
        })?;
        let mut left = max_bytes;
        for chunk in reader.metadata().row_groups().iter().flat_map(|group| group.columns()) {
            let rest = left.checked_sub(chunk.uncompressed_size().unsigned_abs());
            left = rest.ok_or_else(|| too_large(max_bytes))?;
            without_panic(|| Ok(preflight::check_pages(&file, chunk)?)).map_err(|cause| {
                let column = quoted(&chunk.column_path().string());
                DataFileError::new(format!("the pages of {column} are corrupt: {cause}"))
            })?;
        }
        let promised = reader.metadata().file_metadata().num_rows().unsigned_abs();
        let rows = RowIter::from_file_into(Box::new(reader));
        Ok(Self { rows, declared, passed: 0, promised, json: String::new() })
    }
}

impl JsonSource for ParquetRecords {
    fn next_record(&mut self) -> Result<Option<JsonRecord<'_>>, DataFileError> {
        let position = Position::Record(self.passed + 1);
        let row = without_panic(|| self.rows.next().transpose());
        let Some(row) = row.map_err(|cause| {
            DataFileError::at(position, format!("the row is unreadable: {cause}"))
        })?
        else {
            let cause = format!("the rows end, although the footer counts {}", self.promised);
            return if self.passed < self.promised {
                Err(DataFileError::at(position, cause))
            } else {
                Ok(None)
            };
        };
        self.passed += 1;
        let row = value(Field::Group(row), &self.declared)
            .map_err(|fault| DataFileError::at(position, fault))?;
        self.json = row.to_json_text();
        Ok(Some(JsonRecord { text: &self.json, position, part: None }))
    }

    fn declared(&self) -> DeclaredType {
        self.declared.clone()
    }
}

/// The row reader asserts what a corrupt file may break, and panics on types that it lacks.
fn without_panic<T>(read: impl FnOnce() -> parquet::errors::Result<T>) -> Result<T, String> {
    thread_local!(static IS_READING: Cell<bool> = const { Cell::new(false) });
    static QUIETEN: Once = Once::new();
    QUIETEN.call_once(|| {
        let report = panic::take_hook();
        panic::set_hook(Box::new(move |panic| {
            if !IS_READING.get() {
                report(panic);
            }
        }));
    });
    IS_READING.set(true);
    let outcome = panic::catch_unwind(AssertUnwindSafe(read));
    IS_READING.set(false);
    match outcome {
        Ok(Err(ParquetError::External(cause))) => Err(cause.to_string()),
        Ok(read) => read.map_err(|error| error.to_string()),
        Err(panic) => {
            Err(panic.downcast().map_or_else(|_| "the data is corrupt".to_owned(), |cause| *cause))
        }
    }
}

fn record(group: &Type) -> DeclaredType {
    let field = |field: &Type| match is_repeated(field) {
        true => DeclaredType::Array(declare(field).into()),
        false => declare(field),
    };
    DeclaredType::Record(
        group.get_fields().iter().map(|it| (it.name().to_owned(), field(it))).collect(),
    )
}

fn is_repeated(ty: &Type) -> bool {
    let info = ty.get_basic_info();
    info.has_repetition() && info.repetition() == Repetition::REPEATED
}

fn declare(ty: &Type) -> DeclaredType {
    if raw_columns::is_int96(ty) {
        return DeclaredType::Instant;
    } else if ty.is_primitive() {
        return DeclaredType::Scalar(scalar(ty));
    }
    let wrapper = ty.get_fields().first().filter(|wrapper| wrapper.is_group());
    match (
        ty.get_basic_info().converted_type(),
        wrapper.map(|wrapper| (wrapper.name(), wrapper.get_fields())),
    ) {
        (ConvertedType::LIST, Some((name, [element])))
            if name != "array" && !name.ends_with("_tuple") && !is_repeated(element) =>
        {
            DeclaredType::Array(declare(element).into())
        }
        (ConvertedType::MAP, Some((_, [_, value]))) => DeclaredType::Map(declare(value).into()),
        // Older writers nest these in other ways, so their values have to tell.
        (ConvertedType::LIST | ConvertedType::MAP | ConvertedType::MAP_KEY_VALUE, _) => {
            DeclaredType::Nothing
        }
        _ => record(ty),
    }
}

fn scalar(ty: &Type) -> InferredKind {
    let unit = |unit: &basic::TimeUnit| match unit {
        basic::TimeUnit::MILLIS => TimeUnit::Millis,
        basic::TimeUnit::MICROS => TimeUnit::Micros,
        basic::TimeUnit::NANOS => TimeUnit::Nanos,
    };
    let instant = |unit| InferredKind::Timestamp { unit, local: false };
    let info = ty.get_basic_info();
    match (info.logical_type_ref(), info.converted_type(), ty.get_physical_type()) {
        (Some(LogicalType::Timestamp(it)), ..) => {
            InferredKind::Timestamp { unit: unit(&it.unit), local: !it.is_adjusted_to_u_t_c }
        }
        (Some(LogicalType::Time(it)), ..) => InferredKind::Time(unit(&it.unit)),
        (Some(LogicalType::Uuid), ..) => InferredKind::Text(Some(TextFormat::Uuid)),
        (Some(LogicalType::Float16), ..) | (.., Physical::FLOAT | Physical::DOUBLE) => {
            InferredKind::Double
        }
        (_, ConvertedType::TIMESTAMP_MILLIS, _) => instant(TimeUnit::Millis),
        (_, ConvertedType::TIMESTAMP_MICROS, _) => instant(TimeUnit::Micros),
        (_, ConvertedType::TIME_MILLIS | ConvertedType::TIME_MICROS, _) => {
            InferredKind::Time(TimeUnit::Micros)
        }
        (_, ConvertedType::INTERVAL, _) => InferredKind::Text(None),
        (_, ConvertedType::DATE, _) => InferredKind::Date,
        (_, ConvertedType::DECIMAL, _) => InferredKind::Decimal {
            precision: ty.get_precision().unsigned_abs(),
            scale: ty.get_scale().unsigned_abs(),
        },
        (_, ConvertedType::UINT_64, _) => InferredKind::Decimal { precision: 20, scale: 0 },
        (_, ConvertedType::UTF8 | ConvertedType::ENUM | ConvertedType::JSON, _) => {
            InferredKind::Text(None)
        }
        (.., Physical::BOOLEAN) => InferredKind::Boolean,
        (.., Physical::INT32 | Physical::INT64) => InferredKind::Integer,
        _ => InferredKind::Bytes,
    }
}

fn value(field: Field, declared: &DeclaredType) -> Result<Value<'static>, ValueError> {
    let (kind, item) = match declared {
        DeclaredType::Scalar(kind) => (Some(kind), &DeclaredType::Nothing),
        DeclaredType::Array(item) | DeclaredType::Map(item) => (None, &**item),
        _ => (None, &DeclaredType::Nothing),
    };
    let local = matches!(kind, Some(InferredKind::Timestamp { local: true, .. }));
    let timestamp = |count, unit| Value::Timestamp(Timestamp::from_count(count, unit, local));
    let time = |count: i64, unit: TimeUnit| {
        count
            .checked_mul(unit.nanos())
            .map(|it| Value::Time(Time(it)))
            .ok_or_else(ValueError::overflow)
    };
    let value = match field {
        Field::Null => Value::Null,
        Field::Bool(truth) => truth.into(),
        Field::Byte(integer) => i128::from(integer).into(),
        Field::Short(integer) => i128::from(integer).into(),
        Field::Int(integer) => i128::from(integer).into(),
        Field::UByte(integer) => i128::from(integer).into(),
        Field::UShort(integer) => i128::from(integer).into(),
        Field::UInt(integer) => i128::from(integer).into(),
        Field::ULong(integer) => i128::from(integer).into(),
        Field::Long(count) => match kind {
            Some(&InferredKind::Timestamp { unit, .. }) => timestamp(count, unit),
            Some(&InferredKind::Time(unit)) => time(count, unit)?,
            _ => Value::Integer(count),
        },
        Field::Float16(float) => Value::Float(float.into()),
        Field::Float(float) => Value::Float(float),
        Field::Double(double) => Value::Double(double),
        Field::Decimal(decimal) => Value::from_unscaled(decimal.data(), decimal.scale().into())?,
        Field::Str(text) => text.into(),
        Field::Bytes(bytes) => match (kind, uuid::Uuid::from_slice(bytes.data())) {
            (Some(InferredKind::Text(_)), Ok(uuid)) => uuid.to_string().into(),
            (Some(InferredKind::Text(_)), _)
                if let Some(it) = raw_columns::interval(bytes.data()) =>
            {
                it
            }
            _ if *declared == DeclaredType::Instant
                && let Some(instant) = raw_columns::int96(bytes.data()) =>
            {
                instant
            }
            _ => Value::Bytes(bytes.data().to_vec().into()),
        },
        Field::Date(days) => Value::Date(Date(days)),
        Field::TimeMillis(count) => time(count.into(), TimeUnit::Millis)?,
        Field::TimeMicros(count) => time(count, TimeUnit::Micros)?,
        Field::TimestampMillis(count) => timestamp(count, TimeUnit::Millis),
        Field::TimestampMicros(count) => timestamp(count, TimeUnit::Micros),
        Field::Group(row) => {
            let fields =
                if let DeclaredType::Record(fields) = declared { &fields[..] } else { &[] };
            let columns = row.into_columns().into_iter().enumerate().map(|(at, (name, field))| {
                Ok((
                    name.into(),
                    value(
                        field,
                        fields.get(at).map_or(&DeclaredType::Nothing, |(_, declared)| declared),
                    )?,
                ))
            });
            Value::Map(columns.collect::<Result<_, ValueError>>()?)
        }
        Field::ListInternal(list) => Value::Array(
            list.elements()
                .iter()
                .map(|element| value(element.clone(), item))
                .collect::<Result<_, _>>()?,
        ),
        Field::MapInternal(map) => {
            let entries = map.entries().iter().map(|(key, entry)| {
                Ok((
                    value(key.clone(), &DeclaredType::Nothing)?.into_text()?,
                    value(entry.clone(), item)?,
                ))
            });
            Value::Map(entries.collect::<Result<_, ValueError>>()?)
        }
    };
    Ok(writable(value))
}
