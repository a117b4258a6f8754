//! How far each partition of the input has come, and which of that may be committed.

use std::collections::HashMap;
use std::sync::{Mutex, MutexGuard, PoisonError};

use rdkafka::consumer::{BaseConsumer, CommitMode, Consumer, ConsumerContext, Rebalance};
use rdkafka::error::KafkaResult;
use rdkafka::message::OwnedMessage;
use rdkafka::{ClientContext, Message, Offset, TopicPartitionList};

use super::producer::RecordProducer;

/// It is the consumer's context, since a partition must be settled before it is handed over.
pub struct OffsetTracker {
    pub producer: RecordProducer,
    input: String,
    partitions: Mutex<Partitions>,
}

#[derive(Default)]
struct Partitions {
    /// The offset to commit once the brokers have all that was sent.
    uncommitted: HashMap<i32, i64>,
    /// The record that each paused partition waits at.
    held: HashMap<i32, OwnedMessage>,
}

type InputConsumer = BaseConsumer<OffsetTracker>;

impl OffsetTracker {
    pub fn new(producer: RecordProducer, input: &str) -> Self {
        Self { producer, input: input.to_owned(), partitions: Mutex::default() }
    }

    pub fn sent(&self, record: &impl Message) {
        self.partitions().uncommitted.insert(record.partition(), record.offset() + 1);
    }

    /// Pauses the record's partition. librdkafka resumes it at the record after this one.
    pub fn hold(&self, consumer: &InputConsumer, record: OwnedMessage) -> KafkaResult<()> {
        let (partition, mut partitions) = (record.partition(), self.partitions());
        // A group with no offset yet might otherwise start again past this record.
        partitions.uncommitted.insert(partition, record.offset());
        partitions.held.insert(partition, record);
        consumer.pause(&self.only(partition))
    }

    pub fn held(&self) -> Vec<OwnedMessage> {
        self.partitions().held.values().cloned().collect()
    }

    pub fn release(&self, consumer: &InputConsumer, partition: i32) -> KafkaResult<()> {
        let held = self.partitions().held.remove(&partition);
        held.map_or(Ok(()), |_| consumer.resume(&self.only(partition)))
    }

    /// Commits what was sent, once the brokers have it. Fails if they do not take it.
    pub fn settle(&self, consumer: &InputConsumer) -> anyhow::Result<()> {
        self.producer.drain()?;
        let (mut offsets, mut partitions) = (TopicPartitionList::new(), self.partitions());
        for (&partition, &offset) in &partitions.uncommitted {
            offsets.add_partition_offset(&self.input, partition, Offset::Offset(offset))?;
        }
        if offsets.count() > 0 {
            match consumer.commit(&offsets, CommitMode::Sync) {
                Ok(()) => partitions.uncommitted.clear(),
                // As during a rebalance. At worst, records are written again.
                Err(error) => tracing::warn!("cannot commit yet: {error}"),
            }
        }
        Ok(())
    }

    fn only(&self, partition: i32) -> TopicPartitionList {
        let mut list = TopicPartitionList::new();
        list.add_partition(&self.input, partition);
        list
    }

    fn partitions(&self) -> MutexGuard<'_, Partitions> {
        self.partitions.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl ClientContext for OffsetTracker {}

impl ConsumerContext for OffsetTracker {
    fn pre_rebalance(&self, consumer: &InputConsumer, rebalance: &Rebalance<'_>) {
        let Rebalance::Revoke(revoked) = rebalance else { return };
        // The next `settle` meets the same failure, and ends the bridge.
        self.settle(consumer).ok();
        for partition in numbers(revoked) {
            self.partitions().uncommitted.remove(&partition);
            // A pause would outlast the assignment.
            if let Err(error) = self.release(consumer, partition) {
                tracing::warn!(partition, "cannot resume: {error}");
            }
        }
    }

    fn post_rebalance(&self, consumer: &InputConsumer, rebalance: &Rebalance<'_>) {
        if let (Rebalance::Assign(_), Ok(assigned)) = (rebalance, consumer.assignment()) {
            tracing::info!("reading the partitions {:?} of {}", numbers(&assigned), self.input);
        }
    }
}

fn numbers(partitions: &TopicPartitionList) -> Vec<i32> {
    partitions.elements().iter().map(|it| it.partition()).collect()
}
