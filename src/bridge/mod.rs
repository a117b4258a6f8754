//! Reads a Kafka topic of mixed versions, and writes one in the targets' schemas.
//!
//! One thread polls, converts and sends, and commits the input's offsets with each round of output.
//! Every failure has the same remedy: start a new producer, and go back to the committed offsets.

mod cluster;
mod headers;
mod keys;
mod metrics;
mod offsets;
mod producer;
mod progress;
mod refusals;
mod relay;
mod replay;
mod rewriter;
mod scan;
mod settings;
mod topics;
mod wait;

use std::net::SocketAddr;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use anyhow::bail;
use cluster::Cluster;
pub use keys::{KeyGuard, Keys, Partitioner};
use metrics::Metrics;
use offsets::{InputOffsets, ReadRange};
pub use producer::Delivery;
use producer::RecordProducer;
use progress::{InputConsumer, SharedProgress};
use rdkafka::consumer::Consumer;
use rdkafka::error::KafkaError;
use relay::Relay;
pub use replay::{Bound, Replay};
pub use rewriter::Rewriter;
pub use scan::{ScannedMessage, TopicScan};
pub use settings::KafkaSettings;
use tokio::runtime::Handle;
pub use topics::TopicNames;
use topics::Topics;

/// How often the output is committed, and the records that wait are tried again.
const ROUND: Duration = Duration::from_millis(100);
/// How long a writer's first record may keep the other partitions waiting for the registry.
pub const PATIENCE: Duration = Duration::from_secs(1);
/// How long the brokers get to answer a request.
const TIMEOUT: Duration = Duration::from_secs(30);

pub struct BridgeOptions {
    pub settings: KafkaSettings,
    pub topics: TopicNames,
    pub values: Rewriter,
    pub keys: Keys,
    pub delivery: Delivery,
    pub replay: Option<Replay>,
    pub metrics_address: Option<SocketAddr>,
}

pub struct Bridge {
    consumer: InputConsumer,
    relay: Relay,
    input: Arc<InputOffsets>,
    metrics: Arc<Metrics>,
}

impl Bridge {
    /// Creates the topics that are missing, and makes every check that needs no record.
    pub fn connect(options: BridgeOptions, runtime: &Handle) -> anyhow::Result<Self> {
        let BridgeOptions { mut settings, values, mut keys, replay, .. } = options;
        let cluster = Cluster::connect(&settings, runtime)?;
        let topics = Topics::prepare(&cluster, &options.topics)?;
        keys.ensure_continues(&settings, &topics.output)?;
        let (input, range) = match &replay {
            Some(replay) => replay.prepare(&mut settings, &topics, &keys)?,
            None => {
                let input = InputOffsets::connect(&settings, &topics.input.name)?;
                let range = ReadRange::endless(&input, &settings)?;
                (input, range)
            }
        };
        let producer = RecordProducer::connect(&settings, &cluster, &topics, options.delivery)?;
        let input = Arc::new(input);
        let metrics = Arc::new(Metrics::new(input.clone(), producer.is_transactional()));
        if let Some(address) = options.metrics_address {
            metrics.clone().serve(address, runtime)?;
        }
        let progress = SharedProgress::new(producer, input.clone(), range, metrics.clone());
        let consumer: InputConsumer = settings::connect(&settings.consumer, progress)?;
        consumer.subscribe(&[&input.topic])?;
        let reads_dead_letters = matches!(replay, Some(Replay::DeadLetters));
        let relay = Relay::new(values, keys, topics, reads_dead_letters);
        Ok(Self { consumer, relay, input, metrics })
    }

    /// Runs until `stop` is set, or to the end of a replay.
    pub fn run(mut self, stop: &AtomicBool) -> anyhow::Result<()> {
        while !stop.load(Ordering::Relaxed) && !self.consumer.context().lock().is_finished() {
            self.input.serve_events();
            if let Err(error) = self.recover().and_then(|()| self.round()) {
                if let Some(KafkaError::MessageConsumptionFatal(_)) = error.downcast_ref() {
                    return Err(error);
                }
                self.consumer.context().lock().break_off(&error);
            }
        }
        self.metrics.log_totals();
        match self.consumer.context().lock().unfinished_range() {
            Some(rest) => bail!("the replay was stopped at {rest}"),
            None => Ok(()),
        }
    }

    fn recover(&self) -> anyhow::Result<()> {
        let progress = self.consumer.context();
        let Some(pause) = progress.lock().pause_before_recovery() else { return Ok(()) };
        std::thread::sleep(pause);
        // It keeps the group's membership. What it reads is read again after the rewind.
        drop(self.consumer.poll(Duration::ZERO));
        progress.lock().rewind(&self.consumer)
    }

    fn round(&mut self) -> anyhow::Result<()> {
        let Self { consumer, relay, .. } = self;
        let end = Instant::now() + ROUND;
        while let Some(left) = end.checked_duration_since(Instant::now()) {
            let polled = consumer.poll(left);
            let mut progress = consumer.context().lock();
            if progress.is_broken() {
                return Ok(());
            }
            match polled {
                Some(Ok(record)) if progress.is_in_range(consumer, &record)? => {
                    if let Some(wait) = relay.pass(&record, consumer, &mut progress, PATIENCE)? {
                        progress.hold(consumer, record.detach(), wait)?;
                    }
                }
                Some(Err(KafkaError::PartitionEOF(partition))) => progress.reached_end(partition),
                Some(Err(error @ KafkaError::MessageConsumptionFatal(_))) => bail!(error),
                // Any other error is in the log, and librdkafka recovers from it.
                _ => {}
            }
        }
        let mut progress = consumer.context().lock();
        progress.skip_markers(consumer)?;
        for record in progress.held_records() {
            match relay.pass(&record, consumer, &mut progress, Duration::ZERO)? {
                Some(wait) => progress.keep_holding(&record, wait),
                None => progress.release(consumer, &record)?,
            }
        }
        progress.commit(consumer)
    }
}
