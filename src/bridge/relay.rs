//! Decides what becomes of a record: it is converted, it is a dead letter, or it waits.

use std::collections::HashMap;
use std::time::Duration;

use anyhow::Context;
use compound_client::Resolver;
use rdkafka::error::{KafkaError, RDKafkaErrorCode};

use super::headers::{self, RawRecord};
use super::offsets::OffsetTracker;
use super::producer::{OutputTopic, RecordProducer};

pub struct Relay {
    resolver: Resolver,
    output: OutputTopic,
    dead_letters: OutputTopic,
    /// The target's framing, which stays, and then the last record.
    value: Vec<u8>,
    framing: usize,
    /// Why each partition waits, so that the log says it once.
    reasons: HashMap<i32, String>,
    pub converted: u64,
    pub rejected: u64,
}

#[derive(PartialEq)]
pub enum RelayOutcome {
    Sent,
    Waits,
}

enum RelayError {
    Bad(String),
    Blocked(String),
    /// The registry has not answered yet.
    Slow,
    Broken(KafkaError),
}

impl Relay {
    pub fn new(
        resolver: Resolver,
        framing: Vec<u8>,
        output: OutputTopic,
        dead_letters: OutputTopic,
    ) -> Self {
        let (value, framing, reasons) = (framing.clone(), framing.len(), HashMap::new());
        Self { resolver, output, dead_letters, value, framing, reasons, converted: 0, rejected: 0 }
    }

    /// Waits no longer than `patience` for the registry. Fails if Kafka will not take the record.
    pub async fn pass(
        &mut self,
        record: &impl RawRecord,
        tracker: &OffsetTracker,
        patience: Duration,
    ) -> anyhow::Result<RelayOutcome> {
        let (partition, offset) = (record.partition(), record.offset());
        let unwritten = |topic: &OutputTopic| {
            format!(
                "cannot write offset {offset} of {}[{partition}] to {}",
                record.topic(),
                topic.name
            )
        };
        match self.convert(record, &tracker.producer, patience).await {
            Ok(()) => self.converted += 1,
            Err(RelayError::Bad(cause)) => {
                tracing::warn!(partition, offset, "dead letter: {cause}");
                let headers = Some(headers::explained(record, &cause));
                let sent =
                    tracker.producer.send(&self.dead_letters, record, record.payload(), headers);
                sent.with_context(|| unwritten(&self.dead_letters))?;
                self.rejected += 1;
            }
            Err(RelayError::Blocked(reason)) => {
                if self.reasons.insert(partition, reason.clone()).as_ref() != Some(&reason) {
                    tracing::warn!(partition, offset, "waiting: {reason}");
                }
                return Ok(RelayOutcome::Waits);
            }
            Err(RelayError::Slow) => return Ok(RelayOutcome::Waits),
            Err(RelayError::Broken(error)) => {
                // The producer's own error says only that it has failed.
                tracker.producer.drain()?;
                return Err(error).context(unwritten(&self.output));
            }
        }
        if self.reasons.remove(&partition).is_some() {
            tracing::info!(partition, offset, "going on");
        }
        tracker.sent(record);
        Ok(RelayOutcome::Sent)
    }

    async fn convert(
        &mut self,
        record: &impl RawRecord,
        producer: &RecordProducer,
        patience: Duration,
    ) -> Result<(), RelayError> {
        let bad = |cause: &str| RelayError::Bad(cause.to_owned());
        let headers = headers::ParsedHeaders::of(record)
            .ok_or_else(|| bad("a header's name is not UTF-8"))?;
        if let Some(message) = record.payload() {
            self.value.truncate(self.framing);
            let converting = self.resolver.convert(message, headers.schema_id(), &mut self.value);
            let converted = tokio::time::timeout(patience, converting).await;
            converted.map_err(|_| RelayError::Slow)?.map_err(|error| {
                match error.is_bad_message() {
                    true => RelayError::Bad(error.to_string()),
                    false => RelayError::Blocked(error.to_string()),
                }
            })?;
        }
        // A tombstone stays one.
        let value = record.payload().map(|_| &self.value[..]);
        producer.send(&self.output, record, value, headers.without_schema_id()).map_err(|error| {
            match error.rdkafka_error_code() {
                Some(RDKafkaErrorCode::MessageSizeTooLarge) => {
                    bad("the converted record is larger than message.max.bytes")
                }
                _ => RelayError::Broken(error),
            }
        })
    }
}
