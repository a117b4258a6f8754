//! librdkafka's settings: ours, and over them the user's.

use anyhow::{Context, anyhow, bail};
use rdkafka::ClientContext;
use rdkafka::config::{ClientConfig, FromClientConfigAndContext};
use rdkafka::error::KafkaError;

const CONSUMER: [(&str, &str); 3] = [
    ("enable.auto.commit", "false"),
    ("auto.offset.reset", "earliest"),
    ("client.id", "compound-bridge"),
];
const PRODUCER: [(&str, &str); 4] = [
    ("enable.idempotence", "true"),
    // Without it, the records after one that failed would still be written.
    ("enable.gapless.guarantee", "true"),
    ("queue.buffering.max.kbytes", "65536"),
    ("client.id", "compound-bridge"),
];
/// Delivery and order rest on these.
const FIXED: [&str; 5] = [
    "enable.auto.commit",
    "auto.commit.enable",
    "enable.idempotence",
    "enable.gapless.guarantee",
    "transactional.id",
];

pub struct KafkaSettings {
    pub(super) consumer: ClientConfig,
    pub(super) producer: ClientConfig,
}

impl KafkaSettings {
    pub fn new(group: &str) -> Self {
        let config = |pairs: &[(&str, &str)]| {
            pairs.iter().map(|&(name, value)| (name.to_owned(), value.to_owned())).collect()
        };
        let mut settings = Self { consumer: config(&CONSUMER), producer: config(&PRODUCER) };
        settings.consumer.set("group.id", group);
        settings
    }

    /// Takes `name=value`. A name that starts with `consumer.` or `producer.` is for that side alone.
    pub fn set(&mut self, setting: &str) -> anyhow::Result<()> {
        // No error repeats the text, which may be a password.
        let (name, value) = setting.split_once('=').context("a setting is NAME=VALUE")?;
        let (consumer, producer) = (&mut self.consumer, &mut self.producer);
        let (name, sides) = match name.trim().split_once('.') {
            Some(("consumer", name)) => (name, vec![consumer]),
            Some(("producer", name)) => (name, vec![producer]),
            _ => (name.trim(), vec![consumer, producer]),
        };
        if FIXED.contains(&name) {
            bail!("{name} cannot be set: the bridge's delivery and order rest on it");
        }
        let name = if name == "metadata.broker.list" { "bootstrap.servers" } else { name };
        for side in sides {
            side.set(name, value.trim());
        }
        Ok(())
    }

    /// Takes a setting on each line, as in a file for `kcat`. `#` starts a comment line.
    pub fn set_lines(&mut self, text: &str) -> anyhow::Result<()> {
        let lines = text.trim_start_matches('\u{feff}').lines().map(str::trim).zip(1..);
        lines
            .filter(|(line, _)| !line.is_empty() && !line.starts_with('#'))
            .try_for_each(|(line, number)| self.set(line).context(format!("line {number}")))
    }
}

pub(super) fn connect<C: ClientContext, T: FromClientConfigAndContext<C>>(
    config: &ClientConfig,
    context: C,
) -> anyhow::Result<T> {
    if config.get("bootstrap.servers").is_none() {
        bail!("give --brokers, or bootstrap.servers among Kafka's settings");
    }
    config.create_with_context(context).map_err(|error| match error {
        KafkaError::ClientConfig(_, cause, _name, _value) => anyhow!("Kafka's settings: {cause}"),
        error => error.into(),
    })
}
