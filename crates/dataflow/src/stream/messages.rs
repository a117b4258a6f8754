//! Confluent messages, which each name the schema that they were written with.

use std::fmt::Debug;

use compound_schema::Format;

use crate::error::{RecordError, RecordResult};
use crate::{Frame, SchemaId};

/// Converts a whole message, whatever schema it names.
pub trait MessageConverter: Debug + Send + Sync {
    fn convert(&mut self, message: &[u8], out: &mut Vec<u8>) -> Result<(), MessageError>;

    /// Another, for a thread of its own.
    fn fork(&self) -> Box<dyn MessageConverter>;
}

pub enum MessageError {
    /// The file can be read past it.
    Bad(RecordError),
    /// The fault is not the record's, and would hit those after it too.
    Stuck(String),
}

impl From<RecordError> for MessageError {
    fn from(error: RecordError) -> Self {
        Self::Bad(error)
    }
}

/// The one schema and message that a plan is for.
pub(super) struct ExpectedSchema {
    pub format: Format,
    pub indexes: Vec<usize>,
}

impl ExpectedSchema {
    pub fn payload<'m>(&self, message: &'m [u8], id: Option<SchemaId>) -> RecordResult<&'m [u8]> {
        let frame = Frame::parse(message, None)?;
        if let Some(id) = id.filter(|&id| id != frame.id()) {
            let found = frame.id();
            return Err(RecordError::detailed(
                "it was written with another schema than the source",
                format_args!("it was written with schema {found}, and the source is {id}"),
            ));
        }
        let (indexes, payload) = frame.contents(self.format)?;
        if !indexes.is_empty() && indexes != self.indexes {
            let expected = &self.indexes;
            return Err(RecordError::detailed(
                "it is another message of its file than the source",
                format_args!(
                    "it is the message at {indexes:?} in its file, and the source is at {expected:?}"
                ),
            ));
        }
        Ok(payload)
    }
}
