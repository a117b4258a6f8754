//! Finds a record that the brokers will not take, and a form in which they take it.
//!
//! They refuse a whole batch for one record, so each record of a refused batch is first tried alone.

use std::collections::HashMap;

use rdkafka::error::RDKafkaErrorCode;

/// A partition of the input, and an offset in it.
pub type Position = (i32, i64);

pub struct Refusal {
    pub position: Position,
    pub topic: String,
    pub code: RDKafkaErrorCode,
}

#[derive(Clone)]
pub enum Treatment {
    Alone,
    DeadLetter(String),
    /// A dead letter that has only the cause and the position.
    Notice(String),
}

#[derive(Default)]
pub struct Refusals(HashMap<Position, Treatment>);

impl Refusal {
    pub fn is_about_size(&self) -> bool {
        use RDKafkaErrorCode::{MessageBatchTooLarge, MessageSizeTooLarge};
        matches!(self.code, MessageSizeTooLarge | MessageBatchTooLarge)
    }

    /// Any other refusal, such as a missing right, would meet every record.
    pub fn is_about_record(&self) -> bool {
        use RDKafkaErrorCode::{InvalidMessage, InvalidRecord, InvalidTimestamp, PolicyViolation};
        self.is_about_size()
            || matches!(
                self.code,
                InvalidMessage | InvalidRecord | InvalidTimestamp | PolicyViolation
            )
    }
}

impl Refusals {
    pub fn treatment(&self, position: Position) -> Option<&Treatment> {
        self.0.get(&position)
    }

    /// Moves the record to its next treatment, and tells whether there is one.
    pub fn escalate(&mut self, Refusal { position, topic, code }: &Refusal) -> bool {
        let next = match self.0.get(position) {
            None => Treatment::Alone,
            Some(Treatment::Alone) => Treatment::DeadLetter(format!("{topic} refuses it: {code}")),
            Some(Treatment::DeadLetter(cause)) => Treatment::Notice(cause.clone()),
            Some(Treatment::Notice(_)) => return false,
        };
        self.0.insert(*position, next);
        true
    }

    pub fn forget(&mut self, position: Position) {
        self.0.remove(&position);
    }
}
