//! Makes the output and the dead letters keep all that the input keeps.

use anyhow::{Context, bail};

use super::cluster::{Cluster, Config};

const POLICY: &str = "cleanup.policy";
const SIZE_LIMIT: &str = "max.message.bytes";
const RETENTION: [&str; 2] = ["retention.ms", "retention.bytes"];
const TOMBSTONE_RETENTION: &str = "delete.retention.ms";
const AGE_LIMIT: &str = "message.timestamp.before.max.ms";
const ALSO_COPIED: [&str; 5] = [
    "compression.type",
    TOMBSTONE_RETENTION,
    "message.timestamp.after.max.ms",
    "min.compaction.lag.ms",
    "min.insync.replicas",
];
/// For the headers that the bridge adds.
const HEADER_ROOM: i64 = 64 << 10;

pub struct TopicNames {
    pub input: String,
    pub output: String,
    pub dead_letters: String,
}

pub struct Topics {
    pub input: Topic,
    pub output: Topic,
    pub dead_letters: Topic,
}

pub struct Topic {
    pub name: String,
    pub partitions: i32,
    pub replicas: i32,
    pub config: Config,
}

impl Topics {
    pub fn prepare(cluster: &Cluster, names: &TopicNames) -> anyhow::Result<Self> {
        let TopicNames { input, output, dead_letters } = names;
        if input == output || input == dead_letters || output == dead_letters {
            bail!("the input, the output and the dead letters need a topic each");
        }
        let found = cluster.topic(input).and_then(|it| it.context("it does not exist"));
        let input = found.with_context(|| format!("the topic {input}"))?;
        let provide = |wanted: Topic| {
            provide(cluster, &input, &wanted).with_context(|| format!("the topic {}", wanted.name))
        };
        let output = provide(input.for_output(output))?;
        let dead_letters = provide(input.for_dead_letters(dead_letters))?;
        if input.partitions != output.partitions {
            tracing::warn!(
                "{} has {} partitions and {} has {}, so a key is not where a producer would put it",
                input.name,
                input.partitions,
                output.name,
                output.partitions
            );
        }
        Ok(Self { input, output, dead_letters })
    }

    /// The size of the largest batch that both written topics take.
    pub fn batch_limit(&self) -> Option<i64> {
        [&self.output, &self.dead_letters].iter().filter_map(|it| it.limit(SIZE_LIMIT)).min()
    }
}

fn provide(cluster: &Cluster, input: &Topic, wanted: &Topic) -> anyhow::Result<Topic> {
    if let Some(topic) = cluster.topic(&wanted.name)? {
        if topic.config.is_empty() {
            tracing::warn!("the settings of {} cannot be read, so it may lose records", topic.name);
        }
        for loss in topic.losses(input, wanted) {
            tracing::warn!("{} would lose records: {loss}", topic.name);
        }
        return Ok(topic);
    }
    if input.config.is_empty() {
        bail!("it does not exist, and the settings of {} cannot be read to create it", input.name);
    }
    cluster.create(wanted).context("it does not exist, and cannot be created")
}

impl Topic {
    pub fn is_compacted(&self) -> bool {
        self.has_policy("compact")
    }

    /// How long a tombstone is sure to stay, in a topic that is compacted.
    pub fn tombstone_millis(&self) -> Option<i64> {
        self.limit(TOMBSTONE_RETENTION).filter(|_| self.is_compacted())
    }

    fn has_policy(&self, policy: &str) -> bool {
        self.config.get(POLICY).is_some_and(|it| it.contains(policy))
    }

    /// Kafka's -1, for no limit, is the largest number. Retention limits only a topic that deletes.
    fn limit(&self, name: &str) -> Option<i64> {
        let limit: i64 = self.config.get(name)?.parse().ok()?;
        let applies = self.has_policy("delete") || !RETENTION.contains(&name);
        Some(if applies && limit >= 0 { limit } else { i64::MAX })
    }

    fn for_output(&self, name: &str) -> Self {
        let copied = [POLICY].into_iter().chain(RETENTION).chain(ALSO_COPIED);
        let mut config = Config::from_iter(
            copied.filter_map(|it| Some((it.into(), self.config.get(it)?.clone()))),
        );
        // Otherwise the brokers would replace each record's timestamp.
        config.insert("message.timestamp.type".into(), "CreateTime".into());
        // A record that waited, or is replayed, is older than the input would take.
        if self.config.contains_key(AGE_LIMIT) {
            config.insert(AGE_LIMIT.into(), i64::MAX.to_string());
        }
        if let Some(limit) = self.limit(SIZE_LIMIT) {
            let larger = limit.saturating_add(HEADER_ROOM).min(i32::MAX.into());
            config.insert(SIZE_LIMIT.into(), larger.to_string());
        }
        Self { name: name.to_owned(), config, ..*self }
    }

    /// They are never compacted, since each of a key's dead letters matters.
    fn for_dead_letters(&self, name: &str) -> Self {
        let mut topic = self.for_output(name);
        topic.config.insert(POLICY.into(), "delete".into());
        if !self.has_policy("delete") {
            topic.config.extend(RETENTION.map(|it| (it.into(), "-1".into())));
        }
        topic
    }

    fn losses(&self, input: &Self, wanted: &Self) -> Vec<String> {
        let mut losses = Vec::new();
        if self.is_compacted() && wanted.has_policy("delete") && !wanted.is_compacted() {
            losses.push("it is compacted, so it keeps only the last record of each key".to_owned());
        }
        for name in RETENTION.into_iter().chain([SIZE_LIMIT]) {
            if let (Some(own), Some(needed)) = (self.limit(name), input.limit(name))
                && own < needed
            {
                let needed =
                    if needed == i64::MAX { "no limit".into() } else { needed.to_string() };
                losses.push(format!("its {name} is {own}, and {} has {needed}", input.name));
            }
        }
        losses
    }
}
