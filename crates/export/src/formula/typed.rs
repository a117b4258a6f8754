//! A piece of code, with how its value is represented in the engine.

use crate::code::{Code, EngineTemplate};

#[derive(Clone, Debug)]
pub(crate) struct Typed {
    pub code: Code,
    pub repr: Repr,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Repr {
    Null,
    Boolean,
    Text,
    /// In JSONata, their base64.
    Bytes,
    /// An `any`, which can only be passed on.
    Json,
    Float,
    Double,
    /// One of the engine's decimals, with this scale.
    Decimal(u32),
    /// The code is an integer, the numerator. `is_uneven` if a plan may have another denominator,
    /// and so write other decimal places.
    Ratio {
        denominator: Box<Code>,
        is_uneven: bool,
    },
    Moment(Sort, Form),
    /// One of the engine's arrays, in PostgreSQL too.
    List(Box<Repr>),
}

impl Repr {
    pub fn integer() -> Self {
        Self::Ratio { denominator: Code::integer(1).into(), is_uneven: false }
    }

    pub fn of(self, code: Code) -> Typed {
        Typed { code, repr: self }
    }

    pub fn is_exact(&self) -> bool {
        matches!(self, Self::Decimal(_) | Self::Ratio { .. })
    }

    pub fn is_number(&self) -> bool {
        self.is_exact() || matches!(self, Self::Float | Self::Double)
    }

    pub fn describe(&self) -> &'static str {
        match self {
            Self::Null => "null",
            Self::Boolean => "a boolean",
            Self::Text => "text",
            Self::Bytes => "bytes",
            Self::Json => "a value of type any",
            Self::Float => "a float",
            Self::Double | Self::Decimal(_) | Self::Ratio { .. } => "a number",
            Self::Moment(..) => "a date or time",
            Self::List(_) => "an array",
        }
    }
}

impl Typed {
    /// Other code for a value that is held in the same way.
    pub fn with(&self, code: Code) -> Self {
        self.repr.clone().of(code)
    }
}

pub(crate) const MICROSECOND: i64 = 1_000;

pub(crate) const SECOND: i64 = 1_000_000_000;

pub(crate) const DAY: i64 = 86_400 * SECOND;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Sort {
    Date,
    Time,
    Timestamp { local: bool },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Form {
    /// The engine's own type, holding whole multiples of this unit.
    Native(i64),
    /// An integer that counts this unit.
    Count(i64),
    /// RFC 3339, which is checked when it is read.
    Text,
}

impl Sort {
    /// The unit of the engine's own type, and the idioms from that type to a count and back.
    pub(super) fn native(self) -> (i64, EngineTemplate, EngineTemplate) {
        let idiom = |duckdb, postgres, spark| {
            EngineTemplate::new(duckdb, postgres, spark, EngineTemplate::NONE)
        };
        let micros = "trunc(extract(epoch FROM #0) * 1000000)";
        match self {
            Self::Date => (
                DAY,
                idiom("#0 - DATE '1970-01-01'", "#0 - DATE '1970-01-01'", "unix_date(#0)"),
                idiom(
                    "DATE '1970-01-01' + CAST(#0 AS INTEGER)",
                    "DATE '1970-01-01' + CAST(#0 AS INTEGER)",
                    "date_from_unix_date(CAST(#0 AS INTEGER))",
                ),
            ),
            Self::Time => (
                MICROSECOND,
                idiom("epoch_us(DATE '1970-01-01' + #0)", micros, EngineTemplate::NONE),
                idiom(
                    "CAST(make_timestamp(CAST(#0 AS BIGINT)) AS TIME)",
                    "TIME '00:00' + CAST(#0 || ' microseconds' AS interval)",
                    EngineTemplate::NONE,
                ),
            ),
            Self::Timestamp { local: false } => (
                MICROSECOND,
                idiom("epoch_us(#0)", micros, "unix_micros(#0)"),
                idiom(
                    "make_timestamptz(CAST(#0 AS BIGINT))",
                    "TIMESTAMPTZ 'epoch' + CAST(#0 || ' microseconds' AS interval)",
                    "timestamp_micros(CAST(#0 AS BIGINT))",
                ),
            ),
            Self::Timestamp { local: true } => (
                MICROSECOND,
                idiom(
                    "epoch_us(#0)",
                    micros,
                    "unix_micros(to_timestamp(CAST(#0 AS STRING) || 'Z'))",
                ),
                idiom(
                    "make_timestamp(CAST(#0 AS BIGINT))",
                    "TIMESTAMP 'epoch' + CAST(#0 || ' microseconds' AS interval)",
                    "TIMESTAMP_NTZ '1970-01-01' + INTERVAL 1 MICROSECOND * CAST(#0 AS BIGINT)",
                ),
            ),
        }
    }
}

pub(super) const INSTANT: Sort = Sort::Timestamp { local: false };
