//! Asks the brokers about the input's offsets.

use std::collections::BTreeMap;
use std::time::Duration;

use anyhow::Context;
use rdkafka::consumer::{BaseConsumer, Consumer};
use rdkafka::{ClientConfig, Offset, TopicPartitionList};

use super::TIMEOUT;
use super::keys::KeyNote;
use super::settings::{ErrorLog, KafkaSettings, connect};

/// By partition.
pub type Offsets = BTreeMap<i32, i64>;

/// It has a client of its own, since the reading one's requests queue behind its long fetches.
pub struct InputOffsets {
    pub topic: String,
    client: BaseConsumer<ErrorLog>,
    config: ClientConfig,
}

#[derive(Clone, PartialEq)]
pub struct Commit {
    pub offset: i64,
    pub keys: KeyNote,
}

/// What is read of each partition.
pub struct ReadRange {
    /// Where a partition starts that has no commit.
    pub starts: Offsets,
    /// A replay reads only below these.
    pub ends: Option<Offsets>,
}

impl InputOffsets {
    pub fn connect(settings: &KafkaSettings, topic: &str) -> anyhow::Result<Self> {
        Self::with(settings.consumer.clone(), topic)
    }

    fn with(config: ClientConfig, topic: &str) -> anyhow::Result<Self> {
        let client = connect(&config, ErrorLog)?;
        Ok(Self { topic: topic.to_owned(), client, config })
    }

    /// Errors and log lines pile up in a client that is not polled.
    pub fn serve_events(&self) {
        while self.client.poll(Duration::ZERO).is_some() {}
    }

    pub fn beginnings(&self) -> anyhow::Result<Offsets> {
        self.look_up(Offset::Beginning, TIMEOUT)
    }

    /// A transaction that is still open lies beyond these.
    pub fn ends(&self, timeout: Duration) -> anyhow::Result<Offsets> {
        self.look_up(Offset::End, timeout)
    }

    /// The ends with open transactions included, of the partitions that hold anything.
    pub fn ends_of_all_written(&self) -> anyhow::Result<Offsets> {
        let mut config = self.config.clone();
        config.set("isolation.level", "read_uncommitted");
        let mut ends = Self::with(config, &self.topic)?.ends(TIMEOUT)?;
        let beginnings = self.beginnings()?;
        ends.retain(|partition, end| beginnings.get(partition) != Some(end));
        Ok(ends)
    }

    /// The first record with this timestamp or a later one, and otherwise the end.
    pub fn at_time(&self, millis: i64) -> anyhow::Result<Offsets> {
        let mut offsets = self.ends(TIMEOUT)?;
        offsets.extend(self.look_up(Offset::Offset(millis.max(0)), TIMEOUT)?);
        Ok(offsets)
    }

    fn look_up(&self, wanted: Offset, timeout: Duration) -> anyhow::Result<Offsets> {
        let metadata = self.client.fetch_metadata(Some(&self.topic), timeout)?;
        let partitions = metadata.topics().iter().flat_map(|topic| topic.partitions());
        let list = self.list(partitions.map(|it| (it.id(), wanted)))?;
        let mut offsets = Offsets::new();
        for element in self.client.offsets_for_times(list, timeout)?.elements() {
            element.error().with_context(|| format!("{}[{}]", self.topic, element.partition()))?;
            if let Offset::Offset(offset) = element.offset() {
                offsets.insert(element.partition(), offset);
            }
        }
        Ok(offsets)
    }

    /// What the group has committed, once no transaction may still change it.
    pub fn commits(
        &self,
        partitions: impl IntoIterator<Item = i32>,
        timeout: Duration,
    ) -> anyhow::Result<BTreeMap<i32, Commit>> {
        let list = self.list(partitions.into_iter().map(|it| (it, Offset::Invalid)))?;
        let mut commits = BTreeMap::new();
        if list.count() > 0 {
            let committed = self.client.committed_offsets(list, timeout).context(
                "the group's offsets cannot be read, as when the brokers are away or a transaction hangs in __consumer_offsets",
            )?;
            for element in committed.elements() {
                element.error()?;
                if let Offset::Offset(offset) = element.offset() {
                    let keys = KeyNote::parse(element.metadata());
                    commits.insert(element.partition(), Commit { offset, keys });
                }
            }
        }
        Ok(commits)
    }

    pub fn has_members(&self, group: &str) -> anyhow::Result<bool> {
        let groups = self.client.fetch_group_list(Some(group), TIMEOUT)?;
        Ok(groups.groups().iter().any(|it| !matches!(it.state(), "Empty" | "Dead")))
    }

    pub fn list(
        &self,
        offsets: impl IntoIterator<Item = (i32, Offset)>,
    ) -> anyhow::Result<TopicPartitionList> {
        let mut list = TopicPartitionList::new();
        for (partition, offset) in offsets {
            list.add_partition(&self.topic, partition).set_offset(offset)?;
        }
        Ok(list)
    }
}

impl ReadRange {
    pub fn endless(input: &InputOffsets, settings: &KafkaSettings) -> anyhow::Result<Self> {
        let starts =
            if settings.starts_at_end() { input.ends(TIMEOUT)? } else { input.beginnings()? };
        Ok(Self { starts, ends: None })
    }

    /// A partition that was added since the start begins at 0, and no replay reads it.
    pub fn start(&self, partition: i32) -> i64 {
        self.starts.get(&partition).copied().unwrap_or(0)
    }

    pub fn end(&self, partition: i32) -> i64 {
        self.ends.as_ref().map_or(i64::MAX, |ends| ends.get(&partition).copied().unwrap_or(0))
    }
}
