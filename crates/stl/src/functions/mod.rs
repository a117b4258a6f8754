//! The built-in functions. Each is declared once, and its example is both its doc and its test.

mod array;
mod bytes;
mod general;
mod native;
mod number;
mod pattern;
mod protobuf_struct;
mod spelling;
#[cfg(test)]
mod tests;
mod text;
mod time;

use std::fmt;

use compound_schema::model::IntegerType;
pub use native::NativeFunction;
pub(super) use pattern::like_pattern;
use regex::Regex;
pub(super) use time::by_time;

use super::value::{Value, ValueError};
use crate::types::{TypeClass, ValueType};

type CallResult<'a> = Result<Value<'a>, ValueError>;

pub struct Builtin {
    pub name: &'static str,
    pub(super) parameters: &'static [Parameter],
    pub(super) last: LastArity,
    pub(super) summary: &'static str,
    /// A call, and its result as JSON.
    pub(super) example: (&'static str, &'static str),
    /// Nullable here means "even if no argument is null".
    pub(super) returns: fn(&[ValueType]) -> Option<ValueType>,
    pub nulls: NullHandling,
    pub run: for<'a> fn(Arguments<'a>) -> CallResult<'a>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Parameter {
    Any,
    Scalar,
    Boolean,
    Integer,
    Number,
    Text,
    Bytes,
    /// A regular expression, written out so that it is compiled once.
    Regex,
    Date,
    Time,
    /// A date, a time or a timestamp.
    Moment,
    Array,
    Numbers,
    Map,
}

/// How many times a function's last parameter is given.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum LastArity {
    Once,
    Optional,
    Repeated,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NullHandling {
    /// A null argument makes the result null, and the function is not run.
    Pass,
    /// The function sees them.
    Seen,
}

pub struct Arguments<'a> {
    pub values: Vec<Value<'a>>,
    pub pattern: Option<&'a Regex>,
}

pub(super) fn all() -> impl Iterator<Item = &'static Builtin> {
    [
        text::ALL,
        pattern::ALL,
        number::ALL,
        array::ALL,
        time::ALL,
        spelling::ALL,
        general::ALL,
        bytes::ALL,
        protobuf_struct::ALL,
    ]
    .into_iter()
    .flatten()
}

/// Each function's signature, summary and example.
pub fn usages() -> impl Iterator<Item = String> {
    all().map(Builtin::usage)
}

pub fn named(name: &str) -> Option<&'static Builtin> {
    all().find(|function| function.name.eq_ignore_ascii_case(name))
}

impl Builtin {
    /// What most declarations leave as it is.
    const USUAL: Self = Self {
        name: "",
        parameters: &[],
        last: LastArity::Once,
        summary: "",
        example: ("", ""),
        returns: |_| always(TypeClass::Text),
        nulls: NullHandling::Pass,
        run: |_| Ok(Value::Null),
    };

    pub(super) fn takes(&self, count: usize) -> bool {
        let declared = self.parameters.len();
        match self.last {
            LastArity::Once => count == declared,
            LastArity::Optional => count == declared || count + 1 == declared,
            LastArity::Repeated => count >= declared,
        }
    }

    pub(super) fn parameter(&self, position: usize) -> Parameter {
        self.parameters.get(position).or(self.parameters.last()).copied().unwrap_or(Parameter::Any)
    }

    pub(super) fn usage(&self) -> String {
        let (call, result) = self.example;
        format!("{self}: {} For example, {call} is {result}", self.summary)
    }
}

/// The signature, such as `round(number, [integer])`.
impl fmt::Display for Builtin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut parameters: Vec<String> =
            self.parameters.iter().map(Parameter::to_string).collect();
        match (self.last, parameters.last_mut()) {
            (LastArity::Optional, Some(last)) => *last = format!("[{last}]"),
            (LastArity::Repeated, Some(last)) => last.push_str(", …"),
            _ => {}
        }
        write!(f, "{}({})", self.name, parameters.join(", "))
    }
}

impl fmt::Debug for Builtin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name)
    }
}

impl fmt::Display for Parameter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&format!("{self:?}").to_lowercase())
    }
}

/// The checker has seen to the types, so these fail only on a value of type `any`.
impl<'a> Arguments<'a> {
    fn value(&self, position: usize) -> &Value<'a> {
        self.values.get(position).unwrap_or(&Value::Null)
    }

    fn take(&mut self, position: usize) -> Value<'a> {
        self.values.get_mut(position).map(std::mem::take).unwrap_or_default()
    }

    fn has(&self, position: usize) -> bool {
        position < self.values.len()
    }

    fn text(&self, position: usize) -> Result<&str, ValueError> {
        match self.value(position) {
            Value::Text(text) => Ok(text),
            other => Err(ValueError::about(other, "is not text")),
        }
    }

    fn integer(&self, position: usize) -> Result<i64, ValueError> {
        Ok(self.value(position).to_integer(IntegerType::I64)? as i64)
    }

    /// An integer, with all below zero taken as zero.
    fn count(&self, position: usize) -> Result<usize, ValueError> {
        Ok(usize::try_from(self.integer(position)?).unwrap_or(0))
    }

    fn items(&mut self, position: usize) -> Result<Vec<Value<'a>>, ValueError> {
        match self.take(position) {
            Value::Array(items) => Ok(items),
            other => Err(ValueError::about(&other, "is not an array")),
        }
    }
}

fn always(class: TypeClass) -> Option<ValueType> {
    Some(ValueType::new(class, false))
}

fn maybe(class: TypeClass) -> Option<ValueType> {
    Some(ValueType::new(class, true))
}

fn array_of(element: ValueType) -> Option<ValueType> {
    always(TypeClass::Array(Box::new(element)))
}

/// The item at `position`, counted from 1, or from the end if it is negative.
fn nth<T>(mut items: Vec<T>, position: i64) -> Option<T> {
    let distance = usize::try_from(position.unsigned_abs()).ok()?;
    let index =
        if position < 0 { items.len().checked_sub(distance)? } else { distance.checked_sub(1)? };
    (index < items.len()).then(|| items.swap_remove(index))
}

fn length<'a>(count: usize) -> CallResult<'a> {
    Ok(Value::Integer(count as i64))
}
