//! Keeps each entity under one key, in one partition, with its records in order.
//!
//! A key's bytes start with its schema's id. So any new version of that schema gives an entity a
//! new key, which a producer hashes to another partition.

mod guard;
mod one_to_one;
mod order;
mod partitioner;

use std::time::{Duration, Instant};

use anyhow::bail;
pub use guard::KeyGuard;
pub use order::{KeyNote, KeyOrder};
pub use partitioner::Partitioner;
use rdkafka::consumer::{BaseConsumer, Consumer};
use rdkafka::error::KafkaError;
use rdkafka::{Message, Offset, TopicPartitionList};

use super::TIMEOUT;
use super::headers::{KEY_ID, ParsedHeaders};
use super::rewriter::{Rewriter, Rewritten};
use super::settings::{ErrorLog, KafkaSettings, connect};
use super::topics::Topic;
use super::wait::{Obstacle, Wait, WaitCause};

/// How many of the output's first records, and of its last, are compared with what would be written now.
const SAMPLE: i32 = 1000;

pub enum Keys {
    Kept,
    /// Kept, for as long as their subject has one version.
    Guarded(Box<KeyGuard>),
    Converted(Box<Rewriter>, Partitioner),
}

impl Keys {
    pub fn converted(rewriter: Rewriter, partitioner: Partitioner) -> Self {
        Self::Converted(rewriter.objecting(one_to_one::objection).into(), partitioner)
    }

    /// The new key and its partition, or `None` if the key stays as it is.
    pub(super) fn convert(
        &mut self,
        key: &[u8],
        id_header: Option<&[u8]>,
        partitions: i32,
        patience: Duration,
    ) -> Result<Option<(Rewritten<'_>, i32)>, Obstacle> {
        match self {
            Self::Kept => Ok(None),
            Self::Guarded(guard) => guard.check(key, id_header).map(|()| None),
            Self::Converted(rewriter, partitioner) => {
                let key = rewriter.rewrite(key, id_header, patience).map_err(|it| match it {
                    Obstacle::Bad(cause) => Obstacle::Bad(format!("the key: {cause}")),
                    Obstacle::Wait(wait) => {
                        Obstacle::Wait(Wait { reason: format!("the key: {}", wait.reason), ..wait })
                    }
                })?;
                Ok(key.map(|key| {
                    let partition = partitioner.partition(key.bytes, partitions);
                    (key, partition)
                }))
            }
        }
    }

    /// Fails if the output has keys in another schema or partition than they would get now.
    pub(super) fn ensure_continues(
        &mut self,
        settings: &KafkaSettings,
        output: &Topic,
    ) -> anyhow::Result<()> {
        if !matches!(self, Self::Converted(..)) {
            return Ok(());
        }
        let tail = Offset::OffsetTail((SAMPLE / output.partitions).max(10).into());
        [Offset::Beginning, tail].into_iter().try_for_each(|it| self.sample(settings, output, it))
    }

    fn sample(
        &mut self,
        settings: &KafkaSettings,
        output: &Topic,
        from: Offset,
    ) -> anyhow::Result<()> {
        let mut config = settings.consumer.clone();
        let reader: BaseConsumer<_> =
            connect(config.set("enable.partition.eof", "true"), ErrorLog)?;
        let mut partitions = TopicPartitionList::new();
        partitions.add_partition_range(&output.name, 0, output.partitions - 1);
        partitions.set_all_offsets(from)?;
        reader.assign(&partitions)?;
        let (mut seen, mut unfinished) = (0, output.partitions);
        let deadline = Instant::now() + TIMEOUT;
        while seen < SAMPLE.max(10 * output.partitions) && unfinished > 0 {
            match reader.poll(deadline.saturating_duration_since(Instant::now())) {
                Some(Ok(record)) => {
                    seen += 1;
                    self.ensure_same(&record, output)?;
                }
                Some(Err(KafkaError::PartitionEOF(_))) => unfinished -= 1,
                other => {
                    let cause =
                        other.transpose().err().map_or("no answer".into(), |it| it.to_string());
                    bail!("cannot read {} to check its keys: {cause}", output.name)
                }
            }
        }
        Ok(())
    }

    fn ensure_same(&mut self, record: &impl Message, output: &Topic) -> anyhow::Result<()> {
        let Some(key) = record.key() else { return Ok(()) };
        let header = ParsedHeaders::of(record).and_then(|it| it.last(KEY_ID));
        let now = match self {
            Self::Converted(rewriter, partitioner) if !rewriter.is_framed() => {
                Some((true, partitioner.partition(key, output.partitions)))
            }
            _ => match self.convert(key, header, output.partitions, TIMEOUT) {
                Ok(now) => now.map(|(new, partition)| (new.bytes == key, partition)),
                Err(Obstacle::Wait(wait)) if wait.cause == WaitCause::Registry => {
                    bail!(wait.reason)
                }
                Err(_) => Some((false, record.partition())),
            },
        };
        let difference = match now {
            Some((false, _)) => "is not in the schema of --key-target. Name that schema",
            Some((_, partition)) if partition != record.partition() => {
                "is not where --partitioner puts it. Name the partitioner that put it there"
            }
            _ => return Ok(()),
        };
        let (name, partition, offset) = (&output.name, record.partition(), record.offset());
        bail!(
            "an entity would be under two keys or in two partitions: the key at offset {offset} \
             of {name}[{partition}] {difference}, or write to a new topic."
        )
    }
}
