//! What a value is, whichever way it is written.

use std::collections::{BTreeMap, HashMap};
use std::fmt;
use std::sync::Arc;

use super::{Encoding, RecordId, Validate};

#[derive(Clone, Debug, PartialEq)]
pub struct Type {
    pub kind: Kind,
    /// Whether an explicit null is a value of this type. Never so in Protobuf.
    pub nullable: bool,
    /// Whether the kind only follows from a JSON Schema's keywords, as a number does from `minimum`.
    /// A value of another JSON type is then valid too. A mapping can copy it, and do nothing else with it.
    pub is_implied: bool,
    pub limits: Limits,
    pub encoding: Encoding,
    /// The full name of an Avro record, enum or fixed, and then its aliases.
    pub names: Vec<String>,
    pub logical: Option<Logical>,
    pub constraints: Vec<Constraint>,
    /// By the keywords that lead from this type to each. Its own has an empty key, unless a field has it.
    pub remarks: BTreeMap<String, Remark>,
}

/// What a JSON Schema says that a value means, where there is no field to say it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Remark {
    pub doc: Option<String>,
    pub unit: Option<String>,
    pub logical: Option<Logical>,
}

/// A logical type that the kind does not show. Mappings see the value that it is stored as.
#[derive(Clone, Debug, PartialEq)]
pub enum Logical {
    /// One of Kafka Connect's in a JSON Schema, such as an integer that is a timestamp.
    Known(Kind),
    /// Any other, such as `io.debezium.time.MicroDuration`.
    Named(String),
}

/// What a JSON Schema demands of a value beyond its kind and its [`Limits`].
#[derive(Clone, Debug, PartialEq)]
pub struct Constraint {
    pub keyword: &'static str,
    /// The keyword's value, with a digest in place of each subschema.
    pub value: serde_json::Value,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Kind {
    /// Only ever null.
    Null,
    /// Any JSON value: what a JSON Schema leaves open, or says in a way that has no closer kind.
    Any,
    Boolean,
    Integer(IntegerType),
    Float,
    Double,
    Decimal {
        precision: u32,
        scale: u32,
    },
    String,
    Bytes,
    Date,
    Time(TimeUnit),
    /// An instant, or if `local` a reading of a clock in no stated zone.
    Timestamp {
        unit: TimeUnit,
        local: bool,
    },
    Enum(Enum),
    Array(Box<Type>),
    /// Keys are text. Protobuf's integer and boolean keys are in the [`Encoding`].
    Map(Box<Type>),
    Record(RecordId),
    /// Two or more branches besides null, in the order declared.
    Union(Vec<Branch>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum IntegerType {
    I32,
    I64,
    U32,
    U64,
    /// JSON Schema's `integer`, which has no width.
    Unbounded,
}

/// The precision of a time. RFC 3339 text has [`TimeUnit::Nanos`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum TimeUnit {
    Seconds,
    Millis,
    Micros,
    Nanos,
}

/// A closed set of strings.
#[derive(Clone, Debug, PartialEq)]
pub struct Enum {
    pub name: String,
    /// In the order declared, which gives Avro's indexes.
    pub symbols: Vec<Symbol>,
    /// Avro's stand-in for a symbol that the reader does not know.
    pub default: Option<String>,
    /// Whether a number with no symbol is a value too, as in proto3. Its digits stand as its name.
    pub is_open: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Symbol {
    pub name: String,
    /// The Protobuf number.
    pub number: Option<i32>,
    pub doc: Option<String>,
}

#[derive(Clone, Debug)]
pub struct Branch {
    /// Unique in its union: a named type's short name, otherwise the kind (`string`, `long`, `array`).
    pub name: String,
    pub ty: Type,
    /// Tells whether a value belongs to this branch of a JSON Schema, where its JSON type does not.
    pub validation: Option<Arc<dyn Validate>>,
}

impl PartialEq for Branch {
    fn eq(&self, other: &Self) -> bool {
        (&self.name, &self.ty) == (&other.name, &other.ty)
    }
}

/// What a schema says about values beyond their kind.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Limits {
    pub minimum: Option<f64>,
    pub maximum: Option<f64>,
    /// Of a string, bytes or an array.
    pub min_length: Option<u64>,
    pub max_length: Option<u64>,
    pub pattern: Option<String>,
    /// A format that has no kind of its own: `uuid`, `email`, `uri`.
    pub format: Option<String>,
    /// The values of a JSON Schema `enum` or `const` that are not strings, such as numeric codes.
    pub allowed: Vec<serde_json::Value>,
}

impl Type {
    pub fn new(kind: Kind, encoding: Encoding) -> Self {
        let nullable = matches!(kind, Kind::Null | Kind::Any);
        let (limits, names, logical, constraints, remarks) = Default::default();
        Self {
            kind,
            nullable,
            is_implied: false,
            limits,
            encoding,
            names,
            logical,
            constraints,
            remarks,
        }
    }

    /// Whether it has a logical type of this name, and no kind of its own for that.
    pub fn is_logical(&self, name: &str) -> bool {
        matches!(&self.logical, Some(Logical::Named(own)) if own == name)
    }

    /// Whether it is a union of JSON Schema in which a value must fit only one branch.
    pub fn is_one_of(&self) -> bool {
        self.constraints.contains(&Constraint::ONE_OF)
    }
}

impl Constraint {
    /// For a `oneOf` whose branches are in the model: all it adds is that only one of them may fit.
    pub const ONE_OF: Self = Self { keyword: "oneOf", value: serde_json::Value::Null };
}

impl Branch {
    /// Numbers each name that an earlier branch has: `Card`, `Card_2`.
    pub fn with_unique_names(mut branches: Vec<Self>) -> Vec<Self> {
        let mut uses: HashMap<String, usize> = HashMap::new();
        for branch in &mut branches {
            while let Some(count) = uses.get_mut(&branch.name) {
                *count += 1;
                branch.name = format!("{}_{count}", branch.name);
            }
            uses.insert(branch.name.clone(), 1);
        }
        branches
    }
}

impl Symbol {
    pub fn named(name: impl Into<String>) -> Self {
        Self { name: name.into(), number: None, doc: None }
    }
}

impl Kind {
    /// What a JSON Schema's value of this kind is in JSON. An integer counts as a number.
    pub fn json_type(&self) -> &'static str {
        match self {
            Self::Null => "null",
            Self::Any | Self::Union(_) => "any",
            Self::Boolean => "boolean",
            Self::Integer(_) | Self::Float | Self::Double | Self::Decimal { .. } => "number",
            Self::Array(_) => "array",
            Self::Map(_) | Self::Record(_) => "object",
            _ => "string",
        }
    }
}

impl IntegerType {
    pub fn range(self) -> std::ops::RangeInclusive<i128> {
        match self {
            Self::I32 => i32::MIN.into()..=i32::MAX.into(),
            Self::I64 => i64::MIN.into()..=i64::MAX.into(),
            Self::U32 => 0..=u32::MAX.into(),
            Self::U64 => 0..=u64::MAX.into(),
            Self::Unbounded => i128::MIN..=i128::MAX,
        }
    }
}

impl TimeUnit {
    pub fn nanos(self) -> i64 {
        match self {
            Self::Seconds => 1_000_000_000,
            Self::Millis => 1_000_000,
            Self::Micros => 1_000,
            Self::Nanos => 1,
        }
    }

    pub fn symbol(self) -> &'static str {
        match self {
            Self::Seconds => "s",
            Self::Millis => "ms",
            Self::Micros => "us",
            Self::Nanos => "ns",
        }
    }

    pub fn plural(self) -> &'static str {
        match self {
            Self::Seconds => "seconds",
            Self::Millis => "milliseconds",
            Self::Micros => "microseconds",
            Self::Nanos => "nanoseconds",
        }
    }
}

impl Enum {
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.symbols.iter().map(|symbol| symbol.name.as_str())
    }

    /// The number that `name` stands for, if the enum is open and that is not a symbol's name.
    pub fn unnamed_number(&self, name: &str) -> Option<i32> {
        name.parse().ok().filter(|_| self.is_open)
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Null => f.write_str("null"),
            Self::Any => f.write_str("any"),
            Self::Boolean => f.write_str("boolean"),
            Self::Integer(IntegerType::I32) => f.write_str("int"),
            Self::Integer(IntegerType::I64) => f.write_str("long"),
            Self::Integer(IntegerType::U32) => f.write_str("uint32"),
            Self::Integer(IntegerType::U64) => f.write_str("uint64"),
            Self::Integer(IntegerType::Unbounded) => f.write_str("integer"),
            Self::Float => f.write_str("float"),
            Self::Double => f.write_str("double"),
            Self::Decimal { precision, scale } => write!(f, "decimal({precision}, {scale})"),
            Self::String => f.write_str("string"),
            Self::Bytes => f.write_str("bytes"),
            Self::Date => f.write_str("date"),
            Self::Time(unit) => write!(f, "time({})", unit.symbol()),
            Self::Timestamp { unit, local: false } => write!(f, "timestamp({})", unit.symbol()),
            Self::Timestamp { unit, local: true } => {
                write!(f, "local timestamp({})", unit.symbol())
            }
            Self::Enum(symbols) => {
                write!(f, "enum({})", Vec::from_iter(symbols.names()).join(", "))
            }
            Self::Array(element) => write!(f, "array<{}>", element.kind),
            Self::Map(value) => write!(f, "map<{}>", value.kind),
            Self::Record(_) => f.write_str("record"),
            Self::Union(branches) => {
                let names: Vec<&str> = branches.iter().map(|branch| branch.name.as_str()).collect();
                write!(f, "union({})", names.join(", "))
            }
        }
    }
}
