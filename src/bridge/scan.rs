//! Reads a topic once, up to its present end. It joins no group and commits nothing.

use std::time::Instant;

use anyhow::{Context, bail};
use rdkafka::consumer::{BaseConsumer, Consumer};
use rdkafka::error::{KafkaError, RDKafkaErrorCode};
use rdkafka::{Message, Offset};

use super::headers::{KEY_ID, ParsedHeaders, VALUE_ID};
use super::offsets::InputOffsets;
use super::settings::{ErrorLog, KafkaSettings, connect};
use super::{ROUND, TIMEOUT};

pub struct TopicScan<'a> {
    pub topic: &'a str,
    /// How many offsets before each partition's end to start.
    pub last: Option<u32>,
    pub reads_keys: bool,
}

pub struct ScannedMessage<'r> {
    pub partition: i32,
    pub offset: i64,
    /// The record's value or key.
    pub bytes: Option<&'r [u8]>,
    pub id_header: Option<&'r [u8]>,
}

impl TopicScan<'_> {
    pub fn run(
        &self,
        mut settings: KafkaSettings,
        mut each: impl FnMut(ScannedMessage<'_>) -> anyhow::Result<()>,
    ) -> anyhow::Result<()> {
        settings.replay_as("trial");
        let consumer: BaseConsumer<_> = connect(&settings.consumer, ErrorLog)?;
        self.ensure_readable(&consumer)?;
        let input = InputOffsets::connect(&settings, self.topic)?;
        let (beginnings, mut ends) = (input.beginnings()?, input.ends(TIMEOUT)?);
        let first = |partition: i32| beginnings.get(&partition).copied().unwrap_or(0);
        ends.retain(|&partition, end| first(partition) < *end);
        consumer.assign(&input.list(ends.iter().map(|(&partition, end)| {
            let start = self.last.map_or(0, |last| end - i64::from(last)).max(first(partition));
            (partition, Offset::Offset(start))
        }))?)?;

        let (mut heard, mut complaint) = (Instant::now(), None);
        while !ends.is_empty() {
            let finished = match consumer.poll(ROUND) {
                Some(Ok(record)) => {
                    let (partition, offset) = (record.partition(), record.offset());
                    let end = ends.get(&partition).copied().unwrap_or(0);
                    if offset < end {
                        each(self.scanned(&record))?;
                    }
                    (offset + 1 >= end).then_some(partition)
                }
                // The last offsets may be those of a transaction's marker, or compacted away.
                Some(Err(KafkaError::PartitionEOF(partition))) => Some(partition),
                Some(Err(error @ KafkaError::MessageConsumptionFatal(_))) => bail!(error),
                silence => {
                    // librdkafka recovers from the others by itself, if it can.
                    complaint = silence.and_then(Result::err).or(complaint);
                    if heard.elapsed() > TIMEOUT {
                        let cause = complaint.map(|it| format!(": {it}")).unwrap_or_default();
                        bail!("the brokers have stopped sending records{cause}");
                    }
                    continue;
                }
            };
            if let Some(partition) = finished.filter(|it| ends.remove(it).is_some()) {
                consumer.pause(&input.list([(partition, Offset::Invalid)])?)?;
            }
            heard = Instant::now();
        }
        Ok(())
    }

    fn ensure_readable(&self, consumer: &BaseConsumer<ErrorLog>) -> anyhow::Result<()> {
        let metadata = consumer.fetch_metadata(Some(self.topic), TIMEOUT).with_context(|| {
            // The reason, such as a wrong password, comes as an event.
            let event = consumer.poll(ROUND).and_then(Result::err);
            format!(
                "the brokers do not answer{}",
                event.map(|it| format!(": {it}")).unwrap_or_default()
            )
        })?;
        match metadata.topics().iter().find_map(|topic| topic.error()) {
            Some(error) => bail!(RDKafkaErrorCode::from(error)),
            None => Ok(()),
        }
    }

    fn scanned<'r>(&self, record: &'r impl Message) -> ScannedMessage<'r> {
        let (bytes, header) =
            if self.reads_keys { (record.key(), KEY_ID) } else { (record.payload(), VALUE_ID) };
        let id_header = ParsedHeaders::of(record).and_then(|headers| headers.last(header));
        ScannedMessage { partition: record.partition(), offset: record.offset(), bytes, id_header }
    }
}
