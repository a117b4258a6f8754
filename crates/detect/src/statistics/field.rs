//! The statistics of one field, over its values as cleaning gives them.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::hash::BuildHasher;

use compound_stl::spelling::{Century, WrittenDateTime, WrittenNumber};
use compound_stl::value::{Cast, Exact, Time, Timestamp, Value};
use foldhash::quality::FixedState;
use serde_json::{Value as Json, json};

use super::FieldProfile;
use super::counts::{DistinctCounter, FrequentValues};
use super::distribution::Distribution;
use crate::inferred_type::{InferredKind, InferredType, RawSpelling};

/// What all the fields of a file may hold together: about 40, 16 and 25 MB.
const HASHES: usize = 1_800_000;
const NUMBERS: usize = 1_000_000;
const TOP_CANDIDATES: usize = 80_000;
const TOP_VALUES: usize = 10;

pub(super) struct FieldStatistics {
    pub count: u64,
    distinct: DistinctCounter,
    frequent: FrequentValues,
    spread: Distribution,
    /// Of the values, or of their lengths where they have no order.
    range: Option<[Value<'static>; 2]>,
    /// Values that only ever rise cannot repeat, however many they are.
    has_always_risen: bool,
}

impl FieldStatistics {
    pub fn new(places: usize) -> Self {
        Self {
            count: 0,
            distinct: DistinctCounter::new((HASHES / places).clamp(100, 450_000)),
            frequent: FrequentValues::new((TOP_CANDIDATES / places).clamp(4, 10_000)),
            spread: Distribution::new((NUMBERS / places).max(64)),
            range: None,
            has_always_risen: true,
        }
    }

    pub fn add_length(&mut self, length: usize) {
        self.count += 1;
        self.widen_range(Value::Integer(length as i64));
    }

    pub fn add_scalar(&mut self, text: &str, shape: &InferredType) {
        let hasher = FixedState::default();
        let (hash, shown) = if let Some((value, number)) = ordered(text, shape) {
            self.count += 1;
            self.spread.add(number);
            let hash = match &value {
                Value::Integer(integer) => hasher.hash_one(integer),
                Value::Exact(exact) => hasher.hash_one(exact.numerator()),
                Value::Wide(digits) => hasher.hash_one(digits),
                Value::Timestamp(timestamp) => hasher.hash_one(timestamp.nanos),
                _ => hasher.hash_one((number + 0.0).to_bits()),
            };
            self.widen_range(value);
            (hash, Cow::Borrowed(text))
        } else if let InferredKind::Boolean = shape.kind {
            self.count += 1;
            let truth = Value::from(text).to_boolean().unwrap_or_default().to_string();
            (hasher.hash_one(&truth), truth.into())
        } else {
            self.add_length(text.chars().count());
            (hasher.hash_one(text), text.into())
        };
        self.distinct.add(hash);
        self.frequent.add(hash, &shown);
    }

    fn widen_range(&mut self, value: Value<'static>) {
        let Some([min, max]) = &mut self.range else {
            self.range = Some([value.clone(), value]);
            return;
        };
        if value.compare(max) == Some(Ordering::Greater) {
            *max = value;
        } else {
            self.has_always_risen = false;
            if value.compare(min) == Some(Ordering::Less) {
                *min = value;
            }
        }
    }

    pub fn report(mut self, shape: &InferredType, field: &mut FieldProfile) {
        let (kind, is_ordered) = (&shape.kind, shape.kind.is_number() || shape.kind.is_moment());
        let is_ordered = is_ordered && !shape.is_in_doubt;
        if self.count == 0 || matches!(kind, InferredKind::Record(_)) {
            return;
        }
        match self.range.take() {
            Some(range) if is_ordered => self.report_spread(range, kind, field),
            Some(range) if !matches!(kind, InferredKind::Bytes) => {
                ["min_length", "max_length"]
                    .into_iter()
                    .zip(range)
                    .for_each(|(name, end)| field.state(name, to_json(&end), true));
            }
            _ => {}
        }
        if shape.item().is_some() {
            return;
        }

        let is_exact = self.distinct.is_exact() || is_ordered && self.has_always_risen;
        let distinct = if self.distinct.has_repeat {
            self.distinct.count().min(self.count - 1)
        } else {
            self.count
        };
        field.state("distinct", distinct.into(), is_exact);
        field.candidate_key = !self.distinct.has_repeat
            && self.count > 1
            && field.nulls == 0
            && field.path.loops().next().is_none()
            && !matches!(
                kind,
                InferredKind::Double
                    | InferredKind::Boolean
                    | InferredKind::Decimal { scale: 1.., .. }
            );
        field.approximate.extend((field.candidate_key && !is_exact).then_some("candidate_key"));

        let is_exact = self.frequent.is_exact;
        let top = self.frequent.top(TOP_VALUES).into_iter().map(|(count, text)| {
            let value = match kind {
                InferredKind::Boolean => Json::from(&*text == "true"),
                _ => ordered(&text, shape)
                    .map_or_else(|| Json::from(&*text), |(value, _)| to_json(&value)),
            };
            json!({"value": value, "count": count})
        });
        field.state("top", top.collect(), is_exact);
    }

    fn report_spread(
        &mut self,
        [min, max]: [Value<'static>; 2],
        kind: &InferredKind,
        field: &mut FieldProfile,
    ) {
        let is_exact = self.spread.is_exact();
        let show = |number: f64| shown(number, kind);
        field.state("min", to_json(&min), true);
        field.state("max", to_json(&max), true);
        field.state("mean", show(self.spread.mean), true);
        let quartiles = self.spread.quartiles();
        field.state("median", show(quartiles[1]), is_exact);
        if kind.is_number() {
            field.state("deviation", show(self.spread.deviation()), true);
        }
        field.state("quartiles", quartiles.map(show).into_iter().collect(), is_exact);
        let bins = self.spread.histogram(as_number(&min), as_number(&max)).into_iter();
        let bins =
            bins.map(|bin| json!({"from": show(bin.from), "to": show(bin.to), "count": bin.count}));
        field.state("histogram", bins.collect(), is_exact);
    }
}

impl FieldProfile {
    fn state(&mut self, name: &'static str, value: Json, is_exact: bool) {
        self.statistics.insert(name.to_owned(), value);
        self.approximate.extend((!is_exact).then_some(name));
    }
}

/// A number, date or time, and its place on the number line. One that is in doubt has none.
fn ordered(text: &str, shape: &InferredType) -> Option<(Value<'static>, f64)> {
    let number = || match shape.spelling {
        Some(RawSpelling::Number(mark)) => {
            WrittenNumber::parse_with(text.trim(), mark).map(|it| Cow::from(it.to_string()))
        }
        _ => Some(text.trim().into()),
    };
    let timestamp = || {
        let (order, century) = match shape.spelling {
            Some(RawSpelling::Moment(order, century)) => (order, century),
            _ => (None, None),
        };
        let moment = WrittenDateTime::parse_in(text.trim(), century.unwrap_or(Century::POSIX))?;
        let clock = moment.day?.date(order)?.to_datetime(moment.time.unwrap_or_default());
        Some(Timestamp::from_civil(clock, i32::from(moment.offset_minutes.unwrap_or(0)) * 60))
    };
    let value = match shape.kind {
        _ if shape.is_in_doubt => return None,
        InferredKind::Integer => Value::Integer(number()?.parse().ok()?),
        InferredKind::Double => Value::Double(fast_float2::parse(&*number()?).ok()?),
        InferredKind::Decimal { precision, scale } => {
            Cast::Decimal { precision, scale }.apply(number()?.into_owned().into()).ok()?
        }
        InferredKind::Date => Value::Date(timestamp()?.date().ok()?),
        InferredKind::Timestamp { local, .. } => {
            Value::Timestamp(Timestamp { local, ..timestamp()? })
        }
        InferredKind::Time(_) => {
            Value::Time(Time::from_civil(WrittenDateTime::parse(text.trim())?.time?))
        }
        _ => return None,
    };
    let number = as_number(&value);
    Some((value, number))
}

/// Dates and times are in seconds.
fn as_number(value: &Value<'_>) -> f64 {
    match value {
        Value::Date(date) => date.midnight().nanos as f64 / 1e9,
        Value::Time(time) => time.0 as f64 / 1e9,
        Value::Timestamp(timestamp) => timestamp.nanos as f64 / 1e9,
        _ => value.as_double().unwrap_or_default(),
    }
}

/// A computed figure in the field's own terms, without the noise of its last digits.
fn shown(number: f64, kind: &InferredKind) -> Json {
    let at = |local| Timestamp { nanos: (number * 1e3).round() as i128 * 1_000_000, local };
    match *kind {
        InferredKind::Date => {
            at(false).date().map_or(Json::Null, |date| to_json(&Value::Date(date)))
        }
        InferredKind::Time(_) => to_json(&Value::Time(at(false).time())),
        InferredKind::Timestamp { local, .. } => to_json(&Value::Timestamp(at(local))),
        _ => format!("{number:.13e}").parse::<f64>().unwrap_or(number).into(),
    }
}

/// A number that JSON's readers would round is given as text.
fn to_json(value: &Value<'_>) -> Json {
    let text = value.to_json_text();
    match (value, serde_json::from_str::<Json>(&text)) {
        (Value::Exact(exact), Ok(json))
            if Exact::parse(&json.to_string()).is_none_or(|read| read.compare(*exact).is_ne()) =>
        {
            text.into()
        }
        (Value::Wide(_), _) => text.into(),
        (_, json) => json.unwrap_or_default(),
    }
}
