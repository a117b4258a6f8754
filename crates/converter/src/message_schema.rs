//! The schema of a message, as its frame or a reader names it.

use std::sync::Arc;

use compound_dataflow::RecordError;
use compound_schema::{Format, Model, Parsed, Schema};

use crate::ConvertError;

type Result<T> = std::result::Result<T, ConvertError>;

/// A schema, and for Protobuf one of its messages.
#[derive(Clone)]
pub struct MessageSchema {
    pub schema: Arc<Schema>,
    pub model: Arc<Model>,
}

impl MessageSchema {
    /// With no name, the first message.
    pub fn named(schema: Arc<Schema>, message: Option<&str>) -> Result<Self> {
        let indexes = match (message, schema.parsed()) {
            (None, _) => Some(vec![0]),
            (Some(name), Parsed::Protobuf(file)) => {
                file.messages().into_iter().find(|(it, _)| *it == name).map(|(_, indexes)| indexes)
            }
            (Some(_), _) => None,
        };
        let absent = || format!("the schema has no message `{}`", message.unwrap_or_default());
        let model = schema.message_model(&indexes.ok_or_else(|| ConvertError::Unusable(absent()))?);
        Ok(Self { model: model.map_err(ConvertError::unusable)?, schema })
    }

    /// `indexes` come from a message, which is at fault if there is nothing at them.
    pub fn at(schema: Arc<Schema>, indexes: &[usize]) -> Result<Self> {
        let exists = || match schema.parsed() {
            Parsed::Protobuf(file) => file.messages().iter().any(|(_, it)| it == indexes),
            _ => true,
        };
        let model = schema.message_model(indexes).map_err(|error| match exists() {
            true => ConvertError::unusable(error),
            false => RecordError::detailed("its schema has no such message", error).into(),
        })?;
        Ok(Self { schema, model })
    }

    /// The full name of a Protobuf message.
    pub fn message(&self) -> Option<&str> {
        (self.schema.format() == Format::Protobuf).then_some(&self.model.name)
    }

    pub fn is_same(&self, other: &Self) -> bool {
        self.schema.fingerprint() == other.schema.fingerprint() && self.message() == other.message()
    }

    /// Where a Protobuf message is in its file. Other formats have no indexes.
    pub fn indexes(&self) -> Vec<usize> {
        let Parsed::Protobuf(file) = self.schema.parsed() else { return Vec::new() };
        let found = file.messages().into_iter().find(|(name, _)| *name == self.model.name);
        found.map(|(_, indexes)| indexes).unwrap_or_default()
    }
}
