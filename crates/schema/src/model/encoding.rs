//! How a value is written in its schema's own format: all that a codec needs beyond the kind.

use super::{IntegerType, Kind};

#[derive(Clone, Debug, PartialEq)]
pub enum Encoding {
    /// As JSON, with dates and times in RFC 3339 and bytes in base64.
    Json,
    Avro {
        ty: AvroType,
        /// Present where a branch index comes first on the wire, even if it picks one of one.
        union: Option<AvroUnion>,
    },
    Protobuf(ProtoType),
}

/// The Avro type under a logical type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AvroType {
    Int,
    Long,
    Bytes,
    Fixed(usize),
    /// The kind leaves no choice.
    OfKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct AvroUnion {
    /// Where null stands among the branches. The others keep their order around it.
    pub null_index: Option<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ProtoType {
    Scalar(ProtoScalar),
    Enum,
    Message,
    /// A proto2 group.
    Group,
    Repeated {
        packed: bool,
    },
    Map {
        key: ProtoScalar,
    },
    /// `google.protobuf.Int32Value` and its like: a message whose field 1 is the value.
    Wrapper(ProtoScalar),
    /// `google.protobuf.Timestamp`.
    Timestamp,
    /// `google.type.Date`.
    Date,
    /// `google.type.TimeOfDay`.
    TimeOfDay,
    /// `confluent.type.Decimal`, with its precision and scale in the field's options.
    Decimal,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ProtoScalar {
    Double,
    Float,
    Int32,
    Int64,
    Uint32,
    Uint64,
    Sint32,
    Sint64,
    Fixed32,
    Fixed64,
    Sfixed32,
    Sfixed64,
    Bool,
    String,
    Bytes,
}

impl ProtoScalar {
    pub fn kind(self) -> Kind {
        use ProtoScalar::*;
        match self {
            Double => Kind::Double,
            Float => Kind::Float,
            Int32 | Sint32 | Sfixed32 => Kind::Integer(IntegerType::I32),
            Int64 | Sint64 | Sfixed64 => Kind::Integer(IntegerType::I64),
            Uint32 | Fixed32 => Kind::Integer(IntegerType::U32),
            Uint64 | Fixed64 => Kind::Integer(IntegerType::U64),
            Bool => Kind::Boolean,
            String => Kind::String,
            Bytes => Kind::Bytes,
        }
    }
}
