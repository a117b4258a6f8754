//! What inference finds: the type of each value once it is clean, and how the file writes it.

use compound_schema::Format;
use compound_schema::model::TimeUnit;
use compound_stl::spelling::{Century, DateOrder, DecimalMark};

use super::names::{distinct, folded, identifier, is_identifier};

#[derive(Clone, Debug, PartialEq)]
pub(super) struct InferredType {
    pub kind: InferredKind,
    /// Whether it may be null or absent where what holds it is there.
    pub nullable: bool,
    /// Whether it is text only because no value says otherwise.
    pub is_empty: bool,
    /// Whether a model fills its nulls.
    pub is_estimated: bool,
    /// Whether its values can be read in two ways, of which `spelling` is only one.
    pub is_in_doubt: bool,
    pub form: RawForm,
    /// The texts that stand for null.
    pub markers: Vec<String>,
    /// How to read text that CAST does not take as it stands.
    pub spelling: Option<RawSpelling>,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum InferredKind {
    Boolean,
    Integer,
    Double,
    /// For numbers that 64 bits would change. With no scale it is an integer.
    Decimal {
        precision: u32,
        scale: u32,
    },
    Text(Option<TextFormat>),
    Enum(Vec<String>),
    Bytes,
    Date,
    Time(TimeUnit),
    Timestamp {
        unit: TimeUnit,
        local: bool,
    },
    Array(Box<InferredType>),
    Map(Box<InferredType>),
    Record(Vec<InferredField>),
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct InferredField {
    pub name: String,
    /// The name in the file.
    pub written: String,
    pub shape: InferredType,
}

/// What a value is in the file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum RawForm {
    /// Of its clean type already.
    Typed,
    Text,
    /// JSON of several types.
    Mixed,
    /// Not there: a model estimates all of it.
    Added,
    /// Not there: it tells where a model has estimated.
    Flag,
}

/// A convention is `None` where no value depends on it, and so none proves it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum RawSpelling {
    Number(Option<DecimalMark>),
    Moment(Option<DateOrder>, Option<Century>),
}

/// Named as in JSON Schema.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum TextFormat {
    Uuid,
    Email,
    Uri,
}

impl InferredType {
    pub fn new(kind: InferredKind, form: RawForm) -> Self {
        Self {
            kind,
            nullable: false,
            is_empty: false,
            is_estimated: false,
            is_in_doubt: false,
            form,
            markers: Vec::new(),
            spelling: None,
        }
    }

    pub fn fields(&self) -> &[InferredField] {
        if let InferredKind::Record(fields) = &self.kind { fields } else { &[] }
    }

    /// The position of the field of that name, or else of one whose name differs only in style.
    pub fn find(&self, name: &str) -> Option<usize> {
        let (fields, plain) = (self.fields(), folded(name));
        let is_alike = |field: &InferredField| !plain.is_empty() && folded(&field.written) == plain;
        let exact = fields.iter().position(|field| field.written == name || field.name == name);
        exact.or_else(|| fields.iter().position(is_alike))
    }

    /// An array's element or a map's value.
    pub fn item(&self) -> Option<&Self> {
        if let InferredKind::Array(item) | InferredKind::Map(item) = &self.kind {
            Some(item)
        } else {
            None
        }
    }

    /// The nearest shape that a schema of `format` can state.
    pub fn adapted_to(mut self, format: Format) -> Self {
        if format != Format::Json {
            self.make_names_plain();
        }
        self.visit(&mut |shape| match (&shape.kind, format) {
            (InferredKind::Enum(symbols), Format::Avro)
                if symbols.iter().all(|symbol| is_identifier(symbol)) => {}
            (InferredKind::Enum(_), Format::Avro | Format::Protobuf)
            | (InferredKind::Time(TimeUnit::Nanos), Format::Avro) => {
                shape.kind = InferredKind::Text(None)
            }
            (InferredKind::Array(item) | InferredKind::Map(item), Format::Protobuf)
                if item.nullable || item.item().is_some() =>
            {
                *shape = Self {
                    nullable: shape.nullable,
                    ..Self::new(InferredKind::Text(None), RawForm::Mixed)
                };
            }
            _ => {}
        });
        self
    }

    pub fn make_names_plain(&mut self) {
        self.visit(&mut |shape| {
            let InferredKind::Record(fields) = &mut shape.kind else { return };
            let names = fields.iter().map(|field| identifier(&field.name, "field"));
            // Protobuf and BigQuery do not tell names apart by their case or underscores.
            let names = distinct(names.collect(), folded);
            fields.iter_mut().zip(names).for_each(|(field, name)| field.name = name);
        });
    }

    pub fn visit(&mut self, change: &mut impl FnMut(&mut Self)) {
        change(self);
        match &mut self.kind {
            InferredKind::Array(item) | InferredKind::Map(item) => item.visit(change),
            InferredKind::Record(fields) => {
                fields.iter_mut().for_each(|field| field.shape.visit(change))
            }
            _ => {}
        }
    }
}

impl InferredKind {
    /// The `type` of a profile.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Boolean => "boolean",
            Self::Integer | Self::Decimal { scale: 0, .. } => "integer",
            Self::Double | Self::Decimal { .. } => "number",
            Self::Text(_) | Self::Enum(_) => "string",
            Self::Bytes => "bytes",
            Self::Date => "date",
            Self::Time(_) => "time",
            Self::Timestamp { .. } => "timestamp",
            Self::Array(_) => "array",
            Self::Map(_) => "map",
            Self::Record(_) => "record",
        }
    }

    pub fn is_number(&self) -> bool {
        matches!(self, Self::Integer | Self::Double | Self::Decimal { .. })
    }

    pub fn is_moment(&self) -> bool {
        matches!(self, Self::Date | Self::Time(_) | Self::Timestamp { .. })
    }
}
