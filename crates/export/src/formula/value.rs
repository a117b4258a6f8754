//! Code together with the way that it holds its value.

use base64::Engine as _;
use base64::prelude::BASE64_STANDARD;
use compound_stl::value::{Cast, Operator, Value};

use super::exact::Ratio;
use super::typed::{Repr, Typed};
use crate::ExportedCode;
use crate::code::{Code, EngineTemplate};
use crate::context::ExportContext;
use crate::formula::typed::{DAY, Form, Sort};

pub(crate) const FROM_BASE64: EngineTemplate =
    EngineTemplate::new("from_base64(#0)", "decode(#0, 'base64')", "unbase64(#0)", "#0");

impl ExportContext<'_> {
    pub fn constant(&self, value: &Value<'_>) -> ExportedCode<Typed> {
        Ok(match value {
            Value::Null => Repr::Null.of(self.null()),
            Value::Boolean(truth) => Repr::Boolean.of(Code::atom(truth.to_string())),
            Value::Integer(integer) => Repr::integer().of(self.whole((*integer).into())?),
            Value::Exact(exact) => {
                Ratio::new(self.whole(exact.numerator())?, self.whole(exact.denominator())?).into()
            }
            Value::Float(float) if float.is_finite() => {
                self.narrowed(&self.double((*float).into()))
            }
            Value::Double(double) if double.is_finite() => Repr::Double.of(self.double(*double)),
            Value::Text(text) => Repr::Text.of(self.given_text(text)?),
            Value::Bytes(bytes) => {
                Repr::Bytes.of(self.raw(FROM_BASE64, &[&self.text(&BASE64_STANDARD.encode(bytes))]))
            }
            Value::Date(date) => {
                Repr::Moment(Sort::Date, Form::Count(DAY)).of(Code::integer(date.0))
            }
            Value::Time(time) => self.moment_at(time.0.into(), Sort::Time)?,
            Value::Timestamp(at) => {
                self.moment_at(at.nanos, Sort::Timestamp { local: at.local })?
            }
            Value::Array(items) => self.array(
                items.iter().map(|item| self.constant(item)).collect::<ExportedCode<_>>()?,
            )?,
            _ => return self.refuse(format_args!("the value {} here", value.to_json_text())),
        })
    }

    /// Holds values that stand in for each other in one way.
    pub fn unified(&self, values: Vec<Typed>) -> ExportedCode<(Vec<Code>, Repr)> {
        let reprs =
            Vec::from_iter(values.iter().map(|it| &it.repr).filter(|it| **it != Repr::Null));
        let Some(&first) = reprs.first() else {
            return Ok((values.into_iter().map(|value| value.code).collect(), Repr::Null));
        };
        let is_empty = |repr: &Repr| *repr == Repr::List(Repr::Null.into());
        let common = reprs.iter().copied().find(|repr| !is_empty(repr)).unwrap_or(first).clone();
        if reprs.iter().all(|repr| **repr == common || is_empty(repr)) {
            return Ok((values.into_iter().map(|value| value.code).collect(), common));
        }
        if reprs.iter().all(|repr| repr.is_exact()) {
            return self.over_one_denominator(&values);
        }
        match common {
            Repr::Moment(sort, _) => self.in_one_unit(&values, sort),
            _ if reprs.iter().all(|repr| repr.is_number()) => {
                let doubles = values.into_iter().map(|it| Ok(self.cast(it, Cast::Double)?.code));
                Ok((doubles.collect::<ExportedCode<_>>()?, Repr::Double))
            }
            _ => self.refuse("a choice among values of different types"),
        }
    }

    pub fn compare(&self, left: &Typed, operator: Operator, right: &Typed) -> ExportedCode<Code> {
        let (idiom, is_ordered) = match operator {
            Operator::Less => (EngineTemplate::all("#0 < #1"), true),
            Operator::LessOrEqual => (EngineTemplate::all("#0 <= #1"), true),
            Operator::Greater => (EngineTemplate::all("#0 > #1"), true),
            Operator::GreaterOrEqual => (EngineTemplate::all("#0 >= #1"), true),
            Operator::NotEqual => (EngineTemplate::sql("#0 <> #1", "#0 != #1"), false),
            _ => (EngineTemplate::all("#0 = #1"), false),
        };
        // A decimal beside a float means the float nearest to it.
        let beside = |value: &Typed, other: &Typed| match (&value.repr, &other.repr) {
            (Repr::Decimal(_), Repr::Float) => self.cast(value.clone(), Cast::Float),
            (Repr::Ratio { denominator, .. }, Repr::Float) if denominator.literal != Some(1) => {
                self.cast(value.clone(), Cast::Float)
            }
            _ => Ok(value.clone()),
        };
        let (codes, repr) = self.unified(vec![beside(left, right)?, beside(right, left)?])?;
        let (left, right) = (repr.clone().of(codes[0].clone()), repr.of(codes[1].clone()));
        let (left, right) = (self.comparable(left, is_ordered)?, self.comparable(right, false)?);
        Ok(self.call(idiom, &[&left.code, &right.code]))
    }

    /// The value in a form that the engine compares, and if `is_ordered` sorts, as a plan does.
    pub fn comparable(&self, value: Typed, is_ordered: bool) -> ExportedCode<Typed> {
        match &value.repr {
            Repr::Json | Repr::List(_) => {
                self.refuse(format_args!("a comparison of {}", value.repr.describe()))
            }
            Repr::Boolean | Repr::Bytes if is_ordered => {
                self.refuse(format_args!("the order of {}", value.repr.describe()))
            }
            Repr::Text if is_ordered => {
                let by_code_point = EngineTemplate::new("#0", "#0 COLLATE \"C\"", "#0", "#0");
                Ok(value.with(self.raw(by_code_point, &[&value.code])))
            }
            Repr::Moment(sort, Form::Text) => Ok(self.counted(&value)?.moment(*sort)),
            _ => Ok(value),
        }
    }
}
