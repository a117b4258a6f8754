//! Confluent's wire format, which says what schema a Kafka key or value was written with.

use std::fmt;
use std::str::FromStr;

use compound_schema::{Format, SchemaError};
use uuid::Uuid;

use super::binary::{ByteCursor, push_zigzag};
use super::error::{RecordError, RecordResult};

/// Protobuf messages are never nested deeper.
const MAX_INDEXES: u64 = 100;

/// Names a schema in a registry.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum SchemaId {
    /// After the magic byte 0.
    Number(u32),
    /// After the magic byte 1.
    Guid([u8; 16]),
}

/// A Kafka key or value, taken apart.
///
/// ```
/// use compound_dataflow::{Frame, SchemaId};
/// use compound_schema::Format;
///
/// let frame = Frame::parse(&[0, 0, 0, 0, 7, 4, 2, 0, 8, 1], None)?;
/// assert_eq!(frame.id(), SchemaId::Number(7));
/// assert_eq!(frame.contents(Format::Protobuf)?, (vec![1, 0], &[8, 1][..]));
/// # Ok::<(), compound_dataflow::RecordError>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Frame<'a> {
    id: SchemaId,
    after_id: &'a [u8],
    /// Where the id is in a header, the message is all payload.
    bare: Option<&'a [u8]>,
}

impl<'a> Frame<'a> {
    /// `header` is the Kafka header `__key_schema_id` or `__value_schema_id`. Without one, the id
    /// is at the start of the message. Fails if it is not there.
    pub fn parse(message: &'a [u8], header: Option<&'a [u8]>) -> Result<Self, RecordError> {
        let read = match header.unwrap_or(message) {
            [0, rest @ ..] => rest
                .split_first_chunk()
                .map(|(id, rest)| (SchemaId::Number(u32::from_be_bytes(*id)), rest)),
            [1, rest @ ..] => {
                rest.split_first_chunk().map(|(guid, rest)| (SchemaId::Guid(*guid), rest))
            }
            [magic, ..] => {
                return Err(unframed(format_args!("its first byte is {magic}, not 0 or 1")));
            }
            [] => None,
        };
        let (id, after_id) = read.ok_or_else(|| unframed("it is too short"))?;
        Ok(Self { id, after_id, bare: header.map(|_| message) })
    }

    /// The schema that it was written with.
    pub fn id(&self) -> SchemaId {
        self.id
    }

    /// The message indexes and the payload, given the format of the schema that the id names.
    ///
    /// The indexes are the position of a Protobuf message in its file, and empty for other formats.
    pub fn contents(&self, format: Format) -> Result<(Vec<usize>, &'a [u8]), RecordError> {
        let mut cursor = ByteCursor::new(self.after_id);
        let indexes = match format {
            Format::Protobuf => {
                indexes(&mut cursor).map_err(|_| unframed("its message indexes are not valid"))?
            }
            _ => Vec::new(),
        };
        Ok((indexes, self.bare.unwrap_or(cursor.rest())))
    }
}

fn indexes(cursor: &mut ByteCursor<'_>) -> RecordResult<Vec<usize>> {
    match cursor.length()? {
        0 => Ok(vec![0]),
        count @ ..=MAX_INDEXES => (0..count).map(|_| Ok(cursor.length()? as usize)).collect(),
        _ => Err(RecordError::plain("too many")),
    }
}

fn unframed(cause: impl fmt::Display) -> RecordError {
    RecordError::detailed(
        "the message is not in Confluent's wire format",
        format_args!("the message is not in Confluent's wire format: {cause}"),
    )
    .in_source()
}

impl SchemaId {
    /// The bytes that go before a payload, or in the Kafka header. `indexes` are as
    /// [`Frame::contents`] gives them.
    pub fn prefix(self, indexes: &[usize]) -> Vec<u8> {
        let mut prefix = match self {
            Self::Number(id) => [&[0][..], &id.to_be_bytes()].concat(),
            Self::Guid(guid) => [&[1][..], &guid].concat(),
        };
        match indexes {
            [] => {}
            [0] => prefix.push(0),
            _ => [indexes.len()]
                .iter()
                .chain(indexes)
                .for_each(|&it| push_zigzag(&mut prefix, it as i64)),
        }
        prefix
    }
}

impl fmt::Display for SchemaId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Number(id) => id.fmt(f),
            Self::Guid(guid) => Uuid::from_bytes(*guid).fmt(f),
        }
    }
}

impl FromStr for SchemaId {
    type Err = SchemaError;

    fn from_str(text: &str) -> Result<Self, SchemaError> {
        let guid = |_| Uuid::try_parse(text).map(|guid| Self::Guid(guid.into_bytes()));
        text.parse()
            .map(Self::Number)
            .or_else(guid)
            .map_err(|_| SchemaError::new(format!("`{text}` is neither a number nor a GUID")))
    }
}
