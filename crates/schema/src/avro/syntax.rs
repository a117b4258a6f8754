//! A parsed Avro schema. A registry keeps many, so these types are small.

use std::sync::Arc;

use serde_json::Value;

#[derive(Clone, Debug, PartialEq)]
pub enum Type {
    Primitive(Primitive, Properties),
    Array(Box<Type>, Properties),
    Map(Box<Type>, Properties),
    Union(Box<[Type]>),
    /// A record, enum or fixed, by its full name.
    Named(Arc<str>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Primitive {
    Null,
    Boolean,
    Int,
    Long,
    Float,
    Double,
    Bytes,
    String,
}

#[derive(Debug, PartialEq)]
pub struct Named {
    pub full_name: Arc<str>,
    pub doc: Option<Box<str>>,
    /// Full names.
    pub aliases: Box<[Box<str>]>,
    pub properties: Properties,
    pub definition: Definition,
}

#[derive(Debug, PartialEq)]
pub enum Definition {
    Record { fields: Box<[Field]>, is_error: bool },
    Enum { symbols: Box<[Box<str>]>, default: Option<Box<str>> },
    Fixed { size: usize },
}

#[derive(Debug, PartialEq)]
pub struct Field {
    pub name: Box<str>,
    pub ty: Type,
    pub doc: Option<Box<str>>,
    /// As JSON text.
    pub default: Option<Box<str>>,
    /// Absent when ascending.
    pub order: Option<&'static str>,
    pub aliases: Box<[Box<str>]>,
    pub properties: Properties,
}

/// The attributes that Avro's grammar does not know, logical types among them: keys and JSON text.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Properties(pub(super) Box<[(Box<str>, Box<str>)]>);

impl Type {
    /// The full name or the kind, which no two branches of a union may share.
    pub fn label(&self) -> &str {
        match self {
            Self::Primitive(primitive, _) => primitive.name(),
            Self::Array(..) => "array",
            Self::Map(..) => "map",
            Self::Union(_) => "union",
            Self::Named(full_name) => full_name,
        }
    }
}

impl Primitive {
    pub fn from_name(name: &str) -> Option<Self> {
        use Primitive::{Boolean, Bytes, Double, Float, Int, Long, Null, String};
        let all = [Null, Boolean, Int, Long, Float, Double, Bytes, String];
        all.into_iter().find(|primitive| primitive.name() == name)
    }

    fn name(self) -> &'static str {
        match self {
            Self::Null => "null",
            Self::Boolean => "boolean",
            Self::Int => "int",
            Self::Long => "long",
            Self::Float => "float",
            Self::Double => "double",
            Self::Bytes => "bytes",
            Self::String => "string",
        }
    }
}

impl Named {
    pub fn short_name(&self) -> &str {
        split_name(&self.full_name).1
    }

    /// Empty for the null namespace.
    pub(super) fn namespace(&self) -> &str {
        split_name(&self.full_name).0
    }

    pub fn keyword(&self) -> &'static str {
        match self.definition {
            Definition::Record { is_error: false, .. } => "record",
            Definition::Record { is_error: true, .. } => "error",
            Definition::Enum { .. } => "enum",
            Definition::Fixed { .. } => "fixed",
        }
    }

    /// Only a record has any.
    pub(super) fn fields(&self) -> &[Field] {
        if let Definition::Record { fields, .. } = &self.definition { fields } else { &[] }
    }
}

impl Properties {
    pub(super) fn get(&self, key: &str) -> Option<Value> {
        let (_, text) = self.0.iter().find(|(name, _)| **name == *key)?;
        serde_json::from_str(text).ok()
    }

    pub(super) fn text(&self, key: &str) -> Option<String> {
        serde_json::from_value(self.get(key)?).ok()
    }
}

/// The namespace and the short name.
pub(super) fn split_name(full_name: &str) -> (&str, &str) {
    full_name.rsplit_once('.').unwrap_or(("", full_name))
}

/// The full name that `name` has when it is written inside `namespace`.
pub fn qualify(name: &str, namespace: &str) -> String {
    match name.rsplit_once('.').unwrap_or((namespace, name)) {
        ("", name) => name.to_owned(),
        (namespace, name) => format!("{namespace}.{name}"),
    }
}
