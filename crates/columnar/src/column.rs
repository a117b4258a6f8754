//! The values of one field, in Arrow's own layout.

use arrow_buffer::{BooleanBuffer, Buffer, MutableBuffer, NullBuffer};
use arrow_data::ArrayData;
use arrow_schema::{ArrowError, DataType, Field, TimeUnit};
use compound_dataflow::{Datum, RecordError};
use compound_stl::value::{Digits, Time, Value};

pub struct Column {
    data_type: DataType,
    holds_json: bool,
    /// Whether to refuse what the column would round or leave out.
    is_strict: bool,
    is_valid: Vec<bool>,
    /// Text, or values of `width` bytes each. A boolean takes one.
    bytes: MutableBuffer,
    width: usize,
    /// Where each text or list starts, and the last ends. Other types have none.
    offsets: Vec<i32>,
    /// A struct's fields, or the items of a list or a map.
    children: Vec<Column>,
}

impl Column {
    pub fn new(field: &Field, is_strict: bool) -> Self {
        let data_type = field.data_type().clone();
        let (offsets, children) = match &data_type {
            DataType::Struct(fields) => {
                (vec![], fields.iter().map(|it| Self::new(it, is_strict)).collect())
            }
            DataType::List(item) | DataType::Map(item, _) => {
                (vec![0], vec![Self::new(item, is_strict)])
            }
            DataType::Utf8 | DataType::Binary => (vec![0], vec![]),
            _ => (vec![], vec![]),
        };
        Self {
            width: data_type.primitive_width().unwrap_or((data_type == DataType::Boolean).into()),
            data_type,
            holds_json: !field.metadata().is_empty(),
            is_strict,
            is_valid: Vec::new(),
            bytes: MutableBuffer::new(0),
            offsets,
            children,
        }
    }

    pub fn len(&self) -> usize {
        self.is_valid.len()
    }

    /// After an error, [`Column::truncate`] takes back what was added.
    #[inline(always)]
    pub fn push(&mut self, datum: Datum<'_>) -> Result<(), RecordError> {
        match (&self.data_type, datum.as_utf8()) {
            (DataType::Utf8, Some(text)) if !self.holds_json => {
                self.bytes.extend_from_slice(text);
                self.close(datum)
            }
            _ => self.push_any(datum),
        }
    }

    fn push_any(&mut self, datum: Datum<'_>) -> Result<(), RecordError> {
        if datum.is_null() {
            self.push_null();
            return Ok(());
        }
        match (&self.data_type, &mut self.children[..]) {
            _ if self.holds_json => self.bytes.extend_from_slice(&datum.to_json()?),
            (DataType::Struct(_), fields) => {
                if let Some(name) = datum.first_undeclared().filter(|_| self.is_strict) {
                    let cause =
                        format!("the target does not declare {name:?}, so it has no column");
                    return Err(datum.error(&cause));
                }
                fields
                    .iter_mut()
                    .zip(datum.parts())
                    .try_for_each(|(field, part)| field.push(part))?;
            }
            (DataType::List(_), [items]) => {
                datum.items().try_for_each(|(_, item)| items.push(item))?
            }
            (DataType::Map(..), [entries]) => {
                for (key, item) in datum.items() {
                    entries.children[0].bytes.extend_from_slice(key?.as_bytes());
                    entries.children[0].close(datum)?;
                    entries.children[1].push(item)?;
                    entries.close(datum)?;
                }
            }
            _ => match datum.value()? {
                Value::Null => {
                    self.push_null();
                    return Ok(());
                }
                value => self.push_scalar(value).ok_or_else(|| self.misfit(datum))?,
            },
        }
        self.close(datum)
    }

    #[cold]
    fn misfit(&self, datum: Datum<'_>) -> RecordError {
        let advice = match self.data_type {
            DataType::Timestamp(TimeUnit::Microsecond, _) => "; --nanoseconds keeps finer times",
            _ => "",
        };
        datum.error(&format!("the value does not fit Arrow's {}{advice}", self.data_type))
    }

    /// Ends a value that is not null.
    #[inline]
    fn close(&mut self, datum: Datum<'_>) -> Result<(), RecordError> {
        if !self.offsets.is_empty() {
            let end = self.children.first().map_or(self.bytes.len(), Self::len).try_into();
            self.offsets.push(
                end.map_err(|_| datum.error("its column passes 2 GiB; use a smaller batch"))?,
            );
        }
        self.is_valid.push(true);
        Ok(())
    }

    fn push_null(&mut self) {
        match self.offsets.last() {
            Some(&end) => self.offsets.push(end),
            None => self.children.iter_mut().for_each(Self::push_null),
        }
        self.bytes.extend_zeros(self.width);
        self.is_valid.push(false);
    }

    #[inline]
    fn push_scalar(&mut self, value: Value<'_>) -> Option<()> {
        const NANOS_A_DAY: i64 = 86_400 * 1_000_000_000;
        let digits = |scale: u32| {
            let exact = match value {
                Value::Integer(integer) if scale == 0 => return Some(integer.into()),
                _ => value.as_exact()?.reduced(),
            };
            let factor = 10_i128.checked_pow(scale).filter(|it| it % exact.denominator() == 0)?;
            exact.numerator().checked_mul(factor / exact.denominator())
        };
        let bytes = &mut self.bytes;
        match (&self.data_type, &value) {
            (DataType::Float64, &Value::Double(double)) => bytes.push(double),
            (DataType::Float64, _) if digits(0).is_some_and(|it| it as f64 as i128 != it) => {
                return None;
            }
            (DataType::Float64, Value::Exact(_) | Value::Wide(_))
                if self.is_strict
                    && !Digits::parse(&value.borrowed().into_text().ok()?)?.is_double() =>
            {
                return None;
            }
            (DataType::Float64, _) => bytes.push(value.as_double()?),
            (DataType::Float32, _) => bytes.push(value.as_double()? as f32),
            (DataType::Binary, Value::Bytes(binary)) => bytes.extend_from_slice(binary),
            (DataType::Utf8, _) => bytes.extend_from_slice(value.into_text().ok()?.as_bytes()),
            (DataType::Boolean, &Value::Boolean(truth)) => bytes.push(u8::from(truth)),
            (DataType::Int32, _) => bytes.push(i32::try_from(digits(0)?).ok()?),
            (DataType::UInt32, _) => bytes.push(u32::try_from(digits(0)?).ok()?),
            (DataType::Int64, _) => bytes.push(i64::try_from(digits(0)?).ok()?),
            (DataType::UInt64, _) => bytes.push(u64::try_from(digits(0)?).ok()?),
            (&DataType::Decimal128(precision, scale), _) => {
                let fits = |digits: &i128| digits.unsigned_abs() < 10_u128.pow(precision.into());
                bytes.push(digits(scale.try_into().ok()?).filter(fits)?);
            }
            // JSON Schema lets a timestamp through as a date or as a time, and either would cut it.
            (DataType::Date32, Value::Text(text)) if text.contains(':') => return None,
            (DataType::Time64(_), Value::Text(text)) if Time::parse(text).is_err() => return None,
            (DataType::Date32, _) => bytes.push(value.to_date().ok()?.0),
            (DataType::Time64(unit), _) => {
                let nanos = value.to_time().ok()?.0;
                bytes
                    .push(count(nanos.into(), unit).filter(|_| (0..NANOS_A_DAY).contains(&nanos))?);
            }
            (DataType::Timestamp(unit, _), _) => {
                bytes.push(count(value.to_timestamp().ok()?.nanos, unit)?);
            }
            _ => return None,
        }
        Some(())
    }

    pub fn truncate(&mut self, length: usize) {
        self.is_valid.truncate(length);
        self.offsets.truncate(length + 1);
        let end = self.offsets.last().map(|&end| end as usize);
        self.bytes.truncate(end.unwrap_or(length * self.width));
        self.children.iter_mut().for_each(|child| child.truncate(end.unwrap_or(length)));
    }

    /// Leaves it empty.
    pub fn take(&mut self) -> Result<ArrayData, ArrowError> {
        let bits = |bytes: &[u8]| BooleanBuffer::collect_bool(bytes.len(), |at| bytes[at] != 0);
        let nulls = NullBuffer::from(&self.is_valid[..]);
        let mut data = ArrayData::builder(self.data_type.clone())
            .len(self.len())
            .nulls(Some(nulls).filter(|it| it.null_count() > 0 && !self.data_type.is_null()))
            .child_data(self.children.iter_mut().map(Self::take).collect::<Result<_, _>>()?);
        if !self.offsets.is_empty() {
            data = data.add_buffer(Buffer::from_slice_ref(&self.offsets));
        }
        data = match self.data_type {
            DataType::Null | DataType::Struct(_) | DataType::List(_) | DataType::Map(..) => data,
            DataType::Boolean => data.add_buffer(bits(&self.bytes).into_inner()),
            _ => data.add_buffer(Buffer::from_slice_ref(self.bytes.as_slice())),
        };
        self.truncate(0);
        data.build()
    }
}

/// `None` unless it is whole.
fn count(nanos: i128, unit: &TimeUnit) -> Option<i64> {
    let unit = match unit {
        TimeUnit::Second => 1_000_000_000,
        TimeUnit::Millisecond => 1_000_000,
        TimeUnit::Microsecond => 1_000,
        TimeUnit::Nanosecond => 1,
    };
    (nanos / unit).try_into().ok().filter(|_| nanos % unit == 0)
}
