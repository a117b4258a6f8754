//! librdkafka's settings: ours, and over them the user's.

use anyhow::{Context, anyhow, bail};
use rdkafka::ClientContext;
use rdkafka::config::{ClientConfig, FromClientConfigAndContext};
use rdkafka::consumer::ConsumerContext;
use rdkafka::error::{KafkaError, RDKafkaErrorCode};

const CONSUMER: [(&str, &str); 7] = [
    ("enable.auto.commit", "false"),
    ("isolation.level", "read_committed"),
    ("auto.offset.reset", "earliest"),
    ("client.id", "compound-bridge"),
    // A short queue that is refilled at once takes less memory than the default, and is no slower.
    ("queued.min.messages", "10000"),
    ("fetch.queue.backoff.ms", "5"),
    // It also bounds a fetch, though brokers send a first batch of any size.
    ("queued.max.messages.kbytes", "1024"),
];
const PRODUCER: [(&str, &str); 5] = [
    ("enable.idempotence", "true"),
    ("delivery.report.only.error", "true"),
    // The topic's limit is the one that counts, and it applies after compression.
    ("message.max.bytes", "1000000000"),
    // librdkafka loses a commit that is under way when it goes back to the bootstrap servers. A
    // producer that fails is replaced, and its successor starts from those servers anyway.
    ("metadata.recovery.strategy", "none"),
    ("client.id", "compound-bridge"),
];
/// Delivery and order rest on these.
const FIXED: [&str; 5] = [
    "enable.auto.commit",
    "auto.commit.enable",
    "enable.idempotence",
    "enable.gapless.guarantee",
    "isolation.level",
];
/// librdkafka's other names for the settings that are read here.
const ALIASES: [(&str, &str); 3] = [
    ("metadata.broker.list", "bootstrap.servers"),
    ("compression.type", "compression.codec"),
    ("delivery.timeout.ms", "message.timeout.ms"),
];
/// Readers of the output wait this long after a crash, until the open transaction is given up.
const TRANSACTION_MILLIS: u64 = 10_000;
const BATCH_BYTES: i64 = 1_000_000;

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
            Some(("transactional" | "transaction", _)) => (name.trim(), vec![producer]),
            _ => (name.trim(), vec![consumer, producer]),
        };
        if FIXED.contains(&name) {
            bail!("{name} cannot be set: the bridge's delivery and order rest on it");
        }
        let name =
            ALIASES.iter().find(|(alias, _)| *alias == name).map_or(name, |(_, usual)| usual);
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

    pub fn group(&self) -> &str {
        self.consumer.get("group.id").unwrap_or_default()
    }

    pub(super) fn starts_at_end(&self) -> bool {
        matches!(self.consumer.get("auto.offset.reset"), Some("latest" | "largest" | "end"))
    }

    /// A replay runs beside the bridge whose settings it has, so it must not take that one's ids.
    pub(super) fn replay_as(&mut self, suffix: &str) {
        let group = format!("{}-{suffix}", self.group());
        self.consumer.set("group.id", group).set("enable.partition.eof", "true");
        self.consumer.set("auto.offset.reset", "earliest").remove("group.instance.id");
        if let Some(id) = self.producer.get("transactional.id") {
            self.producer.set("transactional.id", format!("{id}-{suffix}"));
        }
    }

    pub(super) fn transactional_producer(&self, batch_limit: Option<i64>) -> ClientConfig {
        let mut config = self.batched_producer(batch_limit);
        let id = format!("{}-{:016x}", self.group(), fastrand::u64(..));
        set_default(&mut config, "transactional.id", id);
        // librdkafka refuses a transaction that is shorter than these.
        let others = ["message.timeout.ms", "socket.timeout.ms"].map(|name| config.get(name));
        let others = others.into_iter().filter_map(|it| it?.parse::<u64>().ok());
        let millis = others.map(|it| it.saturating_add(100)).fold(TRANSACTION_MILLIS, u64::max);
        set_default(&mut config, "transaction.timeout.ms", millis.to_string());
        config
    }

    pub(super) fn plain_producer(&self, batch_limit: Option<i64>) -> ClientConfig {
        let mut config = self.batched_producer(batch_limit);
        // Without it, the records after one that failed would still be written.
        config.set("enable.gapless.guarantee", "true").remove("transactional.id");
        config
    }

    fn batched_producer(&self, limit: Option<i64>) -> ClientConfig {
        let mut config = self.producer.clone();
        let bytes = limit.unwrap_or(BATCH_BYTES).clamp(1, BATCH_BYTES);
        set_default(&mut config, "batch.size", bytes.to_string());
        config
    }
}

fn set_default(config: &mut ClientConfig, name: &str, value: String) {
    if config.get(name).is_none() {
        config.set(name, value);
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

/// Logs a client's errors. librdkafka counts the end of a partition among them, and repeats many
/// times a second that a broker is away, which it also logs itself.
pub struct ErrorLog;

impl ClientContext for ErrorLog {
    fn error(&self, error: KafkaError, reason: &str) {
        use RDKafkaErrorCode::{AllBrokersDown, BrokerTransportFailure, PartitionEOF};
        let code = error.rdkafka_error_code();
        if !matches!(code, Some(PartitionEOF | AllBrokersDown | BrokerTransportFailure)) {
            tracing::error!("librdkafka: {error}: {reason}");
        }
    }
}

impl ConsumerContext for ErrorLog {}
