//! Writes records, and finds out whether the brokers have them.

use std::sync::OnceLock;
use std::time::Duration;

use anyhow::{Context, anyhow, bail};
use rdkafka::error::{KafkaError, KafkaResult, RDKafkaErrorCode};
use rdkafka::message::{DeliveryResult, OwnedHeaders};
use rdkafka::producer::{BaseProducer, BaseRecord, Producer, ProducerContext};
use rdkafka::{ClientConfig, ClientContext, Message};

use super::settings::connect;

/// The producer's `poll` always takes as long as it is given.
const POLL: Duration = Duration::from_millis(1);

pub struct RecordProducer(BaseProducer<Deliveries>);

/// A topic to write to.
pub struct OutputTopic {
    pub name: String,
    pub partitions: i32,
}

#[derive(Default)]
struct Deliveries {
    first_failure: OnceLock<String>,
}

impl RecordProducer {
    pub fn connect(config: &ClientConfig) -> anyhow::Result<Self> {
        connect(config, Deliveries::default()).map(Self)
    }

    /// Queues a record with the key and timestamp of `original`. All of one partition go to one
    /// partition, which keeps their order.
    pub fn send(
        &self,
        topic: &OutputTopic,
        original: &impl Message,
        value: Option<&[u8]>,
        headers: Option<OwnedHeaders>,
    ) -> KafkaResult<()> {
        let mut record = BaseRecord {
            topic: &topic.name,
            partition: Some(original.partition() % topic.partitions),
            payload: value,
            key: original.key(),
            timestamp: original.timestamp().to_millis(),
            headers,
            delivery_opaque: (),
        };
        loop {
            match self.0.send(record) {
                Err((KafkaError::MessageProduction(RDKafkaErrorCode::QueueFull), unsent))
                    if self.0.in_flight_count() > 0 =>
                {
                    record = unsent;
                    self.0.poll(POLL);
                }
                sent => return sent.map_err(|(error, _)| error),
            }
        }
    }

    /// Waits until the brokers have every record so far. After one failure it always fails.
    pub fn drain(&self) -> anyhow::Result<()> {
        self.0.poll(Duration::ZERO);
        while self.0.in_flight_count() > 0 {
            self.0.poll(POLL);
        }
        if let Some(failure) = self.0.context().first_failure.get() {
            bail!("{failure}");
        }
        let fatal = self.0.client().fatal_error();
        fatal.map_or(Ok(()), |(_, cause)| Err(anyhow!(cause))).context("the producer failed")
    }
}

impl ClientContext for Deliveries {}

impl ProducerContext for Deliveries {
    type DeliveryOpaque = ();

    fn delivery(&self, result: &DeliveryResult<'_>, (): ()) {
        if let Err((error, record)) = result {
            self.first_failure.get_or_init(|| {
                format!("cannot write to {}[{}]: {error}", record.topic(), record.partition())
            });
        }
    }
}
