//! The commands. Each prints in its canonical form through `Display`.

use compound_schema::model::TimeUnit;
use compound_schema::{Model, Path};

use super::Expr;
use crate::value::Exact;

#[derive(Clone, Debug, PartialEq)]
pub enum Command {
    Match {
        source: String,
        target: String,
    },
    MatchNone {
        why: String,
    },
    Copy(Path),
    Rename {
        from: Path,
        to: Path,
    },
    Add {
        to: Path,
        ty: TypeName,
    },
    Omit(Path),
    Keep(Path),
    Refuse(Path),
    Delete(Path),
    /// `DELETE p.*`, or with the root path `DELETE *`.
    DeleteUndeclared(Path),
    /// `epoch` is the unit in `FROM epoch(ms)`.
    Cast {
        to: Path,
        ty: TypeName,
        epoch: Option<TimeUnit>,
    },
    Default {
        to: Path,
        value: Literal,
    },
    Missing {
        to: Path,
        why: String,
    },
    Scale {
        to: Path,
        by: Exact,
    },
    Shift {
        to: Path,
        by: Exact,
    },
    Link {
        to: Path,
        pairs: Vec<(Literal, Literal)>,
        otherwise: Option<Literal>,
    },
    Gen(Definition),
    /// Without `arguments`, the function runs on the value that `to` has so far.
    Apply {
        function: FunctionName,
        arguments: Option<Vec<Path>>,
        to: Path,
    },
    Nulls {
        to: Path,
        values: Vec<Literal>,
    },
    Parse {
        from: Path,
        pattern: String,
        to: Vec<Path>,
    },
    Impute {
        to: Path,
        model: Pin,
        flag: Option<Path>,
    },
}

/// `GEN name(parameters) AS body`.
#[derive(Clone, Debug, PartialEq)]
pub struct Definition {
    pub name: String,
    pub parameters: Vec<String>,
    pub body: Expr,
}

/// `name`, or `library@version.name` for a function of a registered library.
#[derive(Clone, Debug, PartialEq)]
pub struct FunctionName {
    pub library: Option<Pin>,
    pub name: String,
}

/// One version of a library or a model: `name@3`. Only a model may go without the version.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Pin {
    pub name: String,
    pub version: Option<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TypeName {
    Boolean,
    Int,
    Long,
    /// Another word for `long`.
    Integer,
    Float,
    Double,
    /// Another word for `double`.
    Number,
    Decimal {
        precision: u32,
        scale: u32,
    },
    String,
    Bytes,
    Date,
    /// Without a unit, the precision is that of the target field.
    Time(Option<TimeUnit>),
    Timestamp(Option<TimeUnit>),
    /// A whole number of units since 1970, or since midnight for a time. Only in CAST.
    Epoch(TimeUnit),
    /// In CAST: text that must be one of the target's symbols.
    Enum,
    // Only in ADD.
    Array,
    Map,
    Record,
    Union,
    /// In CAST: JSON that is taken as it is, and checked against the target schema.
    Any,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Literal {
    Null,
    Boolean(bool),
    Number(Exact),
    /// A number too large or too small to be exact, such as `1e300`.
    Double(f64),
    Text(String),
    Array(Vec<Literal>),
    Object(Vec<(String, Literal)>),
}

impl Command {
    /// The source paths that the command reads or deletes.
    pub fn sources(&self) -> &[Path] {
        match self {
            Self::Copy(from)
            | Self::Rename { from, .. }
            | Self::Keep(from)
            | Self::Refuse(from)
            | Self::Delete(from)
            | Self::Parse { from, .. } => std::slice::from_ref(from),
            Self::Apply { arguments: Some(arguments), .. } => arguments,
            _ => &[],
        }
    }

    /// The target paths that the command binds or acts on.
    pub fn targets(&self) -> Vec<&Path> {
        match self {
            Self::Match { .. }
            | Self::MatchNone { .. }
            | Self::Keep(_)
            | Self::Refuse(_)
            | Self::Delete(_)
            | Self::DeleteUndeclared(_)
            | Self::Gen(_) => Vec::new(),
            Self::Copy(to)
            | Self::Rename { to, .. }
            | Self::Add { to, .. }
            | Self::Omit(to)
            | Self::Cast { to, .. }
            | Self::Default { to, .. }
            | Self::Missing { to, .. }
            | Self::Scale { to, .. }
            | Self::Shift { to, .. }
            | Self::Link { to, .. }
            | Self::Apply { to, .. }
            | Self::Nulls { to, .. } => vec![to],
            Self::Parse { to, .. } => to.iter().collect(),
            Self::Impute { to, flag, .. } => [to].into_iter().chain(flag).collect(),
        }
    }

    /// The MATCH that heads a mapping between two schemas.
    pub fn matching(source: &Model, target: &Model) -> Self {
        let label = |model: &Model, side: &str| {
            if model.name.is_empty() { side.to_owned() } else { model.name.clone() }
        };
        Self::Match { source: label(source, "source"), target: label(target, "target") }
    }

    /// The same command on other places.
    pub fn moved(
        &self,
        source: impl Fn(&Path) -> Option<Path>,
        target: impl Fn(&Path) -> Option<Path>,
    ) -> Option<Self> {
        let mut command = self.clone();
        match &mut command {
            Self::Match { .. } | Self::MatchNone { .. } | Self::Gen(_) => {}
            Self::Copy(path) => return Some(Self::take(source(path)?, target(path)?)),
            Self::Rename { from, to } => return Some(Self::take(source(from)?, target(to)?)),
            Self::Keep(from)
            | Self::Refuse(from)
            | Self::Delete(from)
            | Self::DeleteUndeclared(from) => *from = source(from)?,
            Self::Add { to, .. }
            | Self::Omit(to)
            | Self::Cast { to, .. }
            | Self::Default { to, .. }
            | Self::Missing { to, .. }
            | Self::Scale { to, .. }
            | Self::Shift { to, .. }
            | Self::Link { to, .. }
            | Self::Nulls { to, .. } => *to = target(to)?,
            Self::Apply { arguments, to, .. } => {
                *to = target(to)?;
                for argument in arguments.iter_mut().flatten() {
                    *argument = source(argument)?;
                }
            }
            Self::Parse { from, to, .. } => {
                (*from, *to) = (source(from)?, to.iter().map(target).collect::<Option<_>>()?)
            }
            // The model names its features, which cannot move with it.
            Self::Impute { .. } => return None,
        }
        Some(command)
    }

    /// COPY where the paths are equal, and RENAME otherwise.
    pub fn take(from: Path, to: Path) -> Self {
        if from == to { Self::Copy(to) } else { Self::Rename { from, to } }
    }
}

impl From<&str> for FunctionName {
    fn from(name: &str) -> Self {
        Self { library: None, name: name.to_owned() }
    }
}

impl TypeName {
    /// The name under which ADD and CAST know a schema's type.
    pub fn of(kind: &compound_schema::model::Kind) -> Self {
        use compound_schema::model::{IntegerType, Kind};
        match kind {
            Kind::Null | Kind::Any => Self::Any,
            Kind::Boolean => Self::Boolean,
            Kind::Integer(IntegerType::I32) => Self::Int,
            Kind::Integer(IntegerType::Unbounded) => Self::Integer,
            Kind::Integer(_) => Self::Long,
            Kind::Float => Self::Float,
            Kind::Double => Self::Double,
            &Kind::Decimal { precision, scale } => Self::Decimal { precision, scale },
            Kind::String => Self::String,
            Kind::Bytes => Self::Bytes,
            Kind::Date => Self::Date,
            Kind::Time(_) => Self::Time(None),
            Kind::Timestamp { .. } => Self::Timestamp(None),
            Kind::Enum(_) => Self::Enum,
            Kind::Array(_) => Self::Array,
            Kind::Map(_) => Self::Map,
            Kind::Record(_) => Self::Record,
            Kind::Union(_) => Self::Union,
        }
    }
}

impl Literal {
    pub fn number(text: &str) -> Option<Self> {
        let double = || text.parse().ok().filter(|number: &f64| number.is_finite());
        Exact::parse(text).map(Self::Number).or_else(|| double().map(Self::Double))
    }
}

impl From<&serde_json::Value> for Literal {
    fn from(json: &serde_json::Value) -> Self {
        use serde_json::Value as Json;
        match json {
            Json::Null => Self::Null,
            Json::Bool(value) => Self::Boolean(*value),
            Json::Number(number) => Self::number(&number.to_string()).unwrap_or(Self::Null),
            Json::String(text) => Self::Text(text.clone()),
            Json::Array(items) => Self::Array(items.iter().map(Self::from).collect()),
            Json::Object(entries) => Self::Object(
                entries.iter().map(|(key, value)| (key.clone(), value.into())).collect(),
            ),
        }
    }
}
