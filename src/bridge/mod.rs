//! Reads a Kafka topic of mixed versions, and writes one in a single schema.
//!
//! One thread polls, converts and sends. An offset is committed only after the brokers have taken
//! all that was sent before it, so a crash repeats records and never loses one.

mod headers;
mod offsets;
mod producer;
mod relay;
mod settings;

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use anyhow::{Context, bail};
use compound_client::Resolver;
use offsets::OffsetTracker;
use producer::{OutputTopic, RecordProducer};
use rdkafka::Message;
use rdkafka::consumer::{BaseConsumer, Consumer};
use rdkafka::error::{KafkaError, RDKafkaErrorCode};
use relay::{Relay, RelayOutcome};
pub use settings::KafkaSettings;

/// How often offsets are committed, and the records that wait are tried again.
const ROUND: Duration = Duration::from_millis(500);
/// How long a writer's first record may keep the other partitions waiting for the registry.
const PATIENCE: Duration = Duration::from_secs(1);
const METADATA_TIMEOUT: Duration = Duration::from_secs(30);

pub struct Topics {
    pub input: String,
    pub output: String,
    pub dead_letters: String,
}

pub struct Bridge {
    consumer: BaseConsumer<OffsetTracker>,
    relay: Relay,
}

impl Bridge {
    /// `framing` goes before each record that the resolver gives. Fails unless the topics exist.
    pub fn connect(
        settings: &KafkaSettings,
        topics: &Topics,
        resolver: Resolver,
        framing: Vec<u8>,
    ) -> anyhow::Result<Self> {
        let Topics { input, output, dead_letters } = topics;
        if input == output || input == dead_letters || output == dead_letters {
            bail!("the input, the output and the dead letters need a topic each");
        }
        let tracker = OffsetTracker::new(RecordProducer::connect(&settings.producer)?, input);
        let consumer: BaseConsumer<OffsetTracker> = settings::connect(&settings.consumer, tracker)?;
        let find =
            |name: &String| find(&consumer, name).with_context(|| format!("the topic {name}"));
        let (input, output, dead_letters) = (find(input)?, find(output)?, find(dead_letters)?);
        if input.partitions != output.partitions {
            tracing::warn!(
                "{} has {} partitions and {} has {}, so a key is not where a producer would put it",
                input.name,
                input.partitions,
                output.name,
                output.partitions
            );
        }
        consumer.subscribe(&[&input.name])?;
        let relay = Relay::new(resolver, framing, output, dead_letters);
        Ok(Self { consumer, relay })
    }

    /// Runs until `stop` is set or a record cannot be written. It blocks its thread as it polls.
    pub async fn run(self, stop: &AtomicBool) -> anyhow::Result<()> {
        let Self { consumer, mut relay } = self;
        let tracker = consumer.context();
        while !stop.load(Ordering::Relaxed) {
            let end = Instant::now() + ROUND;
            while let Some(left) = end.checked_duration_since(Instant::now()) {
                match consumer.poll(left) {
                    Some(Ok(record)) => match relay.pass(&record, tracker, PATIENCE).await? {
                        RelayOutcome::Sent => {}
                        RelayOutcome::Waits => tracker.hold(&consumer, record.detach())?,
                    },
                    Some(Err(error @ KafkaError::MessageConsumptionFatal(_))) => bail!(error),
                    // librdkafka recovers from all others by itself.
                    Some(Err(error)) => tracing::warn!("{error}"),
                    None => {}
                }
            }
            for record in tracker.held() {
                if relay.pass(&record, tracker, Duration::ZERO).await? == RelayOutcome::Sent {
                    tracker.release(&consumer, record.partition())?;
                }
            }
            tracker.settle(&consumer)?;
        }
        tracing::info!(converted = relay.converted, dead_letters = relay.rejected, "stopped");
        Ok(())
    }
}

/// It asks as the consumer, since a producer's question may create the topic.
fn find(consumer: &BaseConsumer<OffsetTracker>, name: &str) -> anyhow::Result<OutputTopic> {
    let metadata = consumer.fetch_metadata(Some(name), METADATA_TIMEOUT)?;
    let topic = metadata.topics().first().context("the brokers say nothing of it")?;
    match (topic.error().map(RDKafkaErrorCode::from), topic.partitions().len().try_into()?) {
        (Some(RDKafkaErrorCode::UnknownTopicOrPartition), _) | (None, 0) => {
            bail!("it does not exist")
        }
        (Some(error), _) => bail!(error),
        (None, partitions) => Ok(OutputTopic { name: name.to_owned(), partitions }),
    }
}
