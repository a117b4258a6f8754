//! How far each partition of the input has come, and how to go back after a failure.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use anyhow::Context;
use rdkafka::consumer::{BaseConsumer, Consumer, ConsumerContext, RebalanceProtocol};
use rdkafka::error::KafkaError;
use rdkafka::message::OwnedMessage;
use rdkafka::types::RDKafkaRespErr;
use rdkafka::{ClientContext, Message, Offset, TopicPartitionList};

use super::TIMEOUT;
use super::keys::KeyOrder;
use super::metrics::{Metrics, Outcome, PartitionReport, Tally};
use super::offsets::{Commit, InputOffsets, ReadRange};
use super::producer::{Outgoing, RecordProducer};
use super::refusals::{Refusal, Refusals, Treatment};
use super::settings::ErrorLog;
use super::wait::{Obstacle, Wait, WaitCause};

/// After a failure that trying again at once would not mend.
const RETRY_PAUSE: Duration = Duration::from_secs(1);

pub type InputConsumer = BaseConsumer<SharedProgress>;

/// It is the consumer's context, since a partition must be committed before it is handed over.
pub struct SharedProgress(Mutex<Progress>);

pub struct Progress {
    producer: RecordProducer,
    input: Arc<InputOffsets>,
    range: ReadRange,
    /// Those that this instance reads.
    partitions: BTreeMap<i32, Partition>,
    refusals: Refusals,
    /// From a failure until the rewind: how long to pause first.
    broken: Option<Duration>,
    uncommitted: Tally,
    metrics: Arc<Metrics>,
}

#[derive(Default)]
struct Partition {
    /// The first offset that has not been sent on.
    next: i64,
    committed: Option<Commit>,
    /// The record that a paused partition waits at.
    held: Option<(OwnedMessage, Wait)>,
    key_order: KeyOrder,
}

impl SharedProgress {
    pub fn new(
        producer: RecordProducer,
        input: Arc<InputOffsets>,
        range: ReadRange,
        metrics: Arc<Metrics>,
    ) -> Self {
        let (partitions, refusals, broken, uncommitted) = Default::default();
        let progress =
            Progress { producer, input, range, partitions, refusals, broken, uncommitted, metrics };
        Self(Mutex::new(progress))
    }

    pub fn lock(&self) -> MutexGuard<'_, Progress> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Progress {
    /// A record past the end of a replay ends its partition.
    pub fn is_in_range(
        &mut self,
        consumer: &InputConsumer,
        record: &impl Message,
    ) -> anyhow::Result<bool> {
        let is_in_range = record.offset() < self.range.end(record.partition());
        if !is_in_range {
            self.reached_end(record.partition());
            consumer.pause(&self.only(record.partition())?)?;
        }
        Ok(is_in_range)
    }

    pub fn reached_end(&mut self, number: i32) {
        if let Some(partition) = self.partitions.get_mut(&number)
            && self.range.ends.is_some()
            && partition.held.is_none()
        {
            partition.next = partition.next.max(self.range.end(number));
        }
    }

    pub fn treatment(&self, record: &impl Message) -> Option<Treatment> {
        self.refusals.treatment((record.partition(), record.offset())).cloned()
    }

    pub fn keep_key_order(
        &mut self,
        record: &impl Message,
        key: (&str, i32),
    ) -> Result<(), Obstacle> {
        let order = &mut self.partitions.entry(record.partition()).or_default().key_order;
        order
            .admit(record, key, &self.input, &self.range)
            .map_err(|it| WaitCause::KeyOrder.because(it))
    }

    pub fn send(
        &mut self,
        consumer: &InputConsumer,
        record: &impl Message,
        outgoing: Outgoing<'_>,
        outcome: Outcome,
    ) -> anyhow::Result<()> {
        let position = (record.partition(), record.offset());
        let goes_alone = self.refusals.treatment(position).is_some();
        if goes_alone {
            self.commit(consumer)?;
        }
        self.producer.send(position, outgoing)?;
        self.partitions.entry(record.partition()).or_default().next = record.offset() + 1;
        self.uncommitted.add(outcome);
        if goes_alone {
            self.commit(consumer)?;
            self.refusals.forget(position);
        }
        Ok(())
    }

    /// Pauses the record's partition. librdkafka resumes it at the record after this one.
    pub fn hold(
        &mut self,
        consumer: &InputConsumer,
        record: OwnedMessage,
        wait: Wait,
    ) -> anyhow::Result<()> {
        consumer.pause(&self.only(record.partition())?)?;
        log_wait(&record, &wait);
        let partition = self.partitions.entry(record.partition()).or_default();
        partition.next = record.offset();
        partition.held = Some((record, wait));
        Ok(())
    }

    pub fn held_records(&self) -> Vec<OwnedMessage> {
        self.partitions.values().filter_map(|it| Some(it.held.as_ref()?.0.clone())).collect()
    }

    pub fn keep_holding(&mut self, record: &OwnedMessage, wait: Wait) {
        if let Some(Partition { held: Some((_, known)), .. }) =
            self.partitions.get_mut(&record.partition())
            && wait != Wait::pending()
            && *known != wait
        {
            log_wait(record, &wait);
            *known = wait;
        }
    }

    pub fn release(
        &mut self,
        consumer: &InputConsumer,
        record: &OwnedMessage,
    ) -> anyhow::Result<()> {
        tracing::info!(partition = record.partition(), offset = record.offset(), "going on");
        let partition = self.partitions.entry(record.partition()).or_default();
        partition.held = None;
        partition.key_order.move_on();
        Ok(consumer.resume(&self.only(record.partition())?)?)
    }

    /// Moves past the offsets that transactions take, which no poll returns. Every record that was
    /// polled must have been sent on or held.
    pub fn skip_markers(&mut self, consumer: &InputConsumer) -> anyhow::Result<()> {
        for element in consumer.position()?.elements() {
            let number = element.partition();
            if let (Some(partition @ Partition { held: None, .. }), Offset::Offset(position)) =
                (self.partitions.get_mut(&number), element.offset())
            {
                partition.next = partition.next.max(position.min(self.range.end(number)));
            }
        }
        Ok(())
    }

    pub fn commit(&mut self, consumer: &InputConsumer) -> anyhow::Result<()> {
        let (mut offsets, mut commits) = (TopicPartitionList::new(), Vec::new());
        for (&number, partition) in &mut self.partitions {
            let commit = Commit { offset: partition.next, keys: partition.key_order.note.clone() };
            if partition.committed.as_ref() != Some(&commit) {
                let mut element = offsets.add_partition(&self.input.topic, number);
                element.set_offset(Offset::Offset(commit.offset))?;
                element.set_metadata(commit.keys.to_string());
                commits.push((partition, commit));
            }
        }
        if !commits.is_empty() {
            self.producer.commit(consumer, &offsets)?;
        }
        commits.into_iter().for_each(|(partition, commit)| partition.committed = Some(commit));
        let reports = self.partitions.iter().map(|(&number, it)| PartitionReport {
            number,
            committed: it.next,
            wait: it.held.as_ref().map(|(_, wait)| wait.clone()),
        });
        self.metrics.committed(std::mem::take(&mut self.uncommitted), reports.collect());
        Ok(())
    }

    pub fn is_broken(&self) -> bool {
        self.broken.is_some()
    }

    pub fn pause_before_recovery(&self) -> Option<Duration> {
        self.broken
    }

    /// Gives up all that is not committed. Nothing is sent or committed until the rewind.
    pub fn break_off(&mut self, error: &anyhow::Error) {
        let refusals = self.producer.take_refusals();
        let (own, others): (Vec<_>, Vec<_>) = refusals.iter().partition(|it| it.is_about_record());
        let has_remedy =
            if own.iter().any(|it| it.is_about_size()) && self.producer.start_compressing() {
                tracing::info!("compressing the output from now on, since a record is too large");
                true
            } else {
                own.iter().filter(|refusal| self.refusals.escalate(refusal)).count() > 0
            };
        if !has_remedy {
            self.metrics.failed(match own.first().or(others.first()) {
                Some(Refusal { position: (partition, offset), topic, code }) => {
                    let input = &self.input.topic;
                    format!(
                        "cannot write offset {offset} of {input}[{partition}] to {topic}: {code}"
                    )
                }
                None => format!("{error:#}"),
            });
        }
        self.broken = Some(if has_remedy { Duration::ZERO } else { RETRY_PAUSE });
    }

    pub fn rewind(&mut self, consumer: &InputConsumer) -> anyhow::Result<()> {
        self.producer.restart()?;
        self.uncommitted = Tally::default();
        let assigned = consumer.assignment()?;
        let starts = self.locate(&assigned)?;
        if starts.count() > 0 {
            consumer.resume(&assigned)?;
            let sought = consumer.seek_partitions(starts, TIMEOUT)?;
            sought.elements().iter().try_for_each(|it| it.error()).context("cannot rewind")?;
        }
        self.broken = None;
        Ok(())
    }

    /// Takes up these partitions where the group stands, and gives the offsets to read from.
    fn locate(&mut self, partitions: &TopicPartitionList) -> anyhow::Result<TopicPartitionList> {
        let numbers = numbers(partitions);
        let mut commits = self.input.commits(numbers.iter().copied(), TIMEOUT)?;
        let beginnings = self.input.beginnings()?;
        for &number in &numbers {
            let committed = commits.remove(&number);
            let wanted = committed.as_ref().map_or(self.range.start(number), |it| it.offset);
            let next = wanted.max(beginnings.get(&number).copied().unwrap_or(0));
            if next > wanted {
                let topic = &self.input.topic;
                tracing::warn!(
                    "{topic}[{number}] no longer has the offsets {wanted} to {}",
                    next - 1
                );
            }
            let key_order =
                committed.as_ref().map(|it| KeyOrder::after(&it.keys)).unwrap_or_default();
            self.partitions.insert(number, Partition { next, committed, held: None, key_order });
        }
        self.input.list(numbers.iter().map(|it| (*it, Offset::Offset(self.partitions[it].next))))
    }

    pub fn is_finished(&self) -> bool {
        !self.partitions.is_empty() && !self.is_broken() && self.unfinished().next().is_none()
    }

    /// What `--from` takes to go on with a replay that was stopped.
    pub fn unfinished_range(&self) -> Option<String> {
        let rest = Vec::from_iter(self.unfinished().map(|(number, at)| format!("{number}:{at}")));
        (self.range.ends.is_some() && !rest.is_empty()).then(|| rest.join(","))
    }

    fn unfinished(&self) -> impl Iterator<Item = (i32, i64)> {
        let numbers = self.range.starts.keys().copied();
        let committed = |number| Some(self.partitions.get(&number)?.committed.as_ref()?.offset);
        (numbers.map(move |it| (it, committed(it).unwrap_or(self.range.start(it)))))
            .filter(|(number, offset)| *offset < self.range.end(*number))
    }

    fn only(&self, partition: i32) -> anyhow::Result<TopicPartitionList> {
        self.input.list([(partition, Offset::Invalid)])
    }

    fn take_over(
        &mut self,
        consumer: &InputConsumer,
        given: &TopicPartitionList,
    ) -> anyhow::Result<()> {
        // The group waits for the assignment, even if the offsets must be found later.
        let located = self.locate(given);
        let starts = located.as_ref().unwrap_or(given);
        match consumer.rebalance_protocol() {
            RebalanceProtocol::Cooperative => consumer.incremental_assign(starts)?,
            _ => consumer.assign(starts)?,
        }
        let assigned = numbers(&consumer.assignment()?);
        tracing::info!("reading the partitions {assigned:?} of {}", self.input.topic);
        located.map(drop)
    }

    fn hand_over(
        &mut self,
        consumer: &InputConsumer,
        lost: &TopicPartitionList,
    ) -> anyhow::Result<()> {
        let committed = if self.is_broken() { Ok(()) } else { self.commit(consumer) };
        let numbers = numbers(lost);
        self.partitions.retain(|number, _| !numbers.contains(number));
        // A pause would outlast the assignment.
        let resumed = consumer.resume(lost);
        match consumer.rebalance_protocol() {
            RebalanceProtocol::Cooperative => consumer.incremental_unassign(lost)?,
            _ => consumer.unassign()?,
        }
        committed.and(resumed.map_err(Into::into))
    }
}

impl ClientContext for SharedProgress {
    fn error(&self, error: KafkaError, reason: &str) {
        ErrorLog.error(error, reason);
    }
}

impl ConsumerContext for SharedProgress {
    fn rebalance(
        &self,
        consumer: &InputConsumer,
        event: RDKafkaRespErr,
        list: &mut TopicPartitionList,
    ) {
        let mut progress = self.lock();
        let outcome = match event {
            RDKafkaRespErr::RD_KAFKA_RESP_ERR__ASSIGN_PARTITIONS => {
                progress.take_over(consumer, list)
            }
            _ => progress.hand_over(consumer, list),
        };
        if let Err(error) = outcome {
            progress.break_off(&error);
        }
    }
}

fn numbers(partitions: &TopicPartitionList) -> Vec<i32> {
    partitions.elements().iter().map(|it| it.partition()).collect()
}

fn log_wait(record: &impl Message, wait: &Wait) {
    let (partition, offset) = (record.partition(), record.offset());
    match wait.cause {
        WaitCause::KeyOrder => tracing::info!(partition, offset, "waiting: {}", wait.reason),
        _ => tracing::warn!(partition, offset, "waiting: {}", wait.reason),
    }
}
