//! Writes records, and commits them with the offsets that they were read at.

use std::sync::{Arc, Mutex, PoisonError, mpsc};
use std::time::{Duration, Instant};

use anyhow::{Context, anyhow, bail};
use rdkafka::consumer::{CommitMode, Consumer};
use rdkafka::error::{KafkaError, RDKafkaErrorCode};
use rdkafka::message::{DeliveryResult, OwnedHeaders};
use rdkafka::producer::{BaseProducer, BaseRecord, Producer, ProducerContext};
use rdkafka::{ClientConfig, ClientContext, Message, TopicPartitionList};

use super::TIMEOUT;
use super::cluster::Cluster;
use super::progress::InputConsumer;
use super::refusals::{Position, Refusal};
use super::settings::{KafkaSettings, connect};
use super::topics::Topics;

/// The producer's `poll` always takes as long as it is given.
const POLL: Duration = Duration::from_millis(1);

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Delivery {
    /// Exactly once, unless the brokers do not allow transactions
    Auto,
    /// In transactions, or not at all
    ExactlyOnce,
    /// Without transactions, so that a crash may repeat records
    AtLeastOnce,
}

pub struct RecordProducer {
    config: ClientConfig,
    producer: Arc<BaseProducer<Failures>>,
    is_in_transaction: bool,
    /// Where each record since the last commit came from. Its index travels with the record.
    sent: Vec<Position>,
}

pub struct Outgoing<'a> {
    pub topic: &'a str,
    pub partition: i32,
    pub key: Option<&'a [u8]>,
    pub value: Option<&'a [u8]>,
    pub timestamp: Option<i64>,
    pub headers: OwnedHeaders,
}

/// The index, the topic and the error of each record that was not written.
#[derive(Default)]
struct Failures(Mutex<Vec<(usize, String, RDKafkaErrorCode)>>);

impl RecordProducer {
    pub fn connect(
        settings: &KafkaSettings,
        cluster: &Cluster,
        topics: &Topics,
        delivery: Delivery,
    ) -> anyhow::Result<Self> {
        let batch_limit = topics.batch_limit();
        let obstacle = match (delivery, cluster.obstacle_to_transactions()) {
            (Delivery::AtLeastOnce, _) => None,
            (_, Some(obstacle)) => Some(obstacle),
            (_, None) => match Self::start(settings.transactional_producer(batch_limit)) {
                Ok(producer) => {
                    tracing::info!("writing each record exactly once, in transactions");
                    return Ok(producer);
                }
                Err(error) if is_forbidden(&error) => Some(format!("{error:#}")),
                Err(error) => return Err(error),
            },
        };
        match obstacle {
            Some(obstacle) if delivery == Delivery::ExactlyOnce => bail!(obstacle),
            Some(obstacle) => tracing::warn!("a crash may repeat records, since {obstacle}"),
            None => {}
        }
        Self::start(settings.plain_producer(batch_limit))
    }

    fn start(config: ClientConfig) -> anyhow::Result<Self> {
        let producer: BaseProducer<Failures> = connect(&config, Failures::default())?;
        if let Some(id) = config.get("transactional.id") {
            let started = producer.init_transactions(TIMEOUT);
            started.with_context(|| format!("transactions cannot start under the id {id}"))?;
        }
        Ok(Self { config, producer: producer.into(), is_in_transaction: false, sent: Vec::new() })
    }

    /// The new producer has the same transactional id, which ends what the old one left open.
    pub fn restart(&mut self) -> anyhow::Result<()> {
        *self = Self::start(self.config.clone())?;
        Ok(())
    }

    /// Compresses from the next restart on, with the codec that every client reads. Tells whether
    /// that is a change.
    pub fn start_compressing(&mut self) -> bool {
        let is_new = self.config.get("compression.codec").is_none();
        if is_new {
            self.config.set("compression.codec", "gzip");
        }
        is_new
    }

    pub fn is_transactional(&self) -> bool {
        self.config.get("transactional.id").is_some()
    }

    pub fn send(&mut self, position: Position, outgoing: Outgoing<'_>) -> anyhow::Result<()> {
        self.begin()?;
        let Outgoing { topic, partition, key, value, timestamp, headers } = outgoing;
        let mut record = BaseRecord {
            topic,
            partition: Some(partition),
            payload: value,
            key,
            timestamp,
            headers: Some(headers),
            delivery_opaque: self.sent.len(),
        };
        self.sent.push(position);
        while let Err((error, unsent)) = self.producer.send(record) {
            if error.rdkafka_error_code() != Some(RDKafkaErrorCode::QueueFull)
                || self.producer.in_flight_count() == 0
            {
                self.producer.context().add(unsent.delivery_opaque, topic, &error);
                return Err(error.into());
            }
            record = unsent;
            self.producer.poll(POLL);
        }
        Ok(())
    }

    /// Commits the offsets once the brokers have all that was sent.
    pub fn commit(
        &mut self,
        consumer: &InputConsumer,
        offsets: &TopicPartitionList,
    ) -> anyhow::Result<()> {
        // A producer that has failed keeps its later records until they time out.
        while self.producer.in_flight_count() > 0 && self.producer.client().fatal_error().is_none()
        {
            self.producer.poll(POLL);
        }
        if !self.refusals().is_empty() {
            bail!("the brokers refused a record");
        }
        if let Some((_, cause)) = self.producer.client().fatal_error() {
            return Err(anyhow!(cause).context("the producer failed"));
        }
        if self.is_transactional() {
            self.begin()?;
            self.add_offsets(consumer, offsets.clone())?;
            self.producer.commit_transaction(TIMEOUT)?;
            self.is_in_transaction = false;
        } else {
            consumer.commit(offsets, CommitMode::Sync)?;
        }
        self.sent.clear();
        Ok(())
    }

    /// librdkafka's call ignores its timeout while it looks for the group's coordinator, and may never
    /// return. So it has a thread, which is left behind with its producer if it takes too long.
    fn add_offsets(
        &self,
        consumer: &InputConsumer,
        offsets: TopicPartitionList,
    ) -> anyhow::Result<()> {
        // With it, the brokers refuse an instance that has lost these partitions.
        let member = consumer.group_metadata().context("the consumer is in no group")?;
        let (producer, (done, outcome)) = (self.producer.clone(), mpsc::channel());
        std::thread::Builder::new().spawn(move || {
            done.send(producer.send_offsets_to_transaction(&offsets, &member, TIMEOUT))
        })?;
        Ok(outcome.recv_timeout(TIMEOUT).context("the group's coordinator does not answer")??)
    }

    fn begin(&mut self) -> anyhow::Result<()> {
        if !self.is_in_transaction && self.is_transactional() {
            self.producer.begin_transaction()?;
            self.is_in_transaction = true;
        }
        Ok(())
    }

    /// After a failure: the records that were not written. Each is told of once.
    pub fn take_refusals(&mut self) -> Vec<Refusal> {
        let deadline = Instant::now() + Duration::from_secs(1);
        while self.producer.in_flight_count() > 0 && Instant::now() < deadline {
            self.producer.poll(POLL);
        }
        let refusals = self.refusals();
        self.sent.clear();
        refusals
    }

    fn refusals(&self) -> Vec<Refusal> {
        let failures = self.producer.context().0.lock().unwrap_or_else(PoisonError::into_inner);
        let refusal = |(index, topic, code): &(usize, String, _)| {
            Some(Refusal { position: *self.sent.get(*index)?, topic: topic.clone(), code: *code })
        };
        failures.iter().filter_map(refusal).collect()
    }
}

/// An outage is not among these, since it must not weaken the delivery for good.
fn is_forbidden(error: &anyhow::Error) -> bool {
    use RDKafkaErrorCode::{TransactionalIdAuthorizationFailed, UnsupportedFeature};
    let code = error.downcast_ref().and_then(KafkaError::rdkafka_error_code);
    matches!(code, Some(TransactionalIdAuthorizationFailed | UnsupportedFeature))
}

impl Failures {
    fn add(&self, index: usize, topic: &str, error: &KafkaError) {
        let code = error.rdkafka_error_code().unwrap_or(RDKafkaErrorCode::Fail);
        self.0.lock().unwrap_or_else(PoisonError::into_inner).push((index, topic.to_owned(), code));
    }
}

impl ClientContext for Failures {}

impl ProducerContext for Failures {
    type DeliveryOpaque = usize;

    fn delivery(&self, result: &DeliveryResult<'_>, index: usize) {
        if let Err((error, record)) = result {
            self.add(index, record.topic(), error);
        }
    }
}
