mod targets;

use std::net::SocketAddr;
use std::process::ExitCode;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use anyhow::{Context, bail};
use compound_converter::{Reporter, Target, TargetReader};
use compound_dataflow::{RecordFormat, SchemaId};
use targets::Targets;
use tokio::runtime::Handle;

use super::failure::FAILED;
use super::kafka_options::KafkaOptions;
use super::remote::block_on;
use super::schema_source::{SchemaSource, split_message};
use super::service::{GRACE, Logging, stop_signal};
use crate::bridge::{
    self, Bound, BridgeOptions, Delivery, KafkaSettings, KeyGuard, Keys, Partitioner, Replay,
    TopicNames,
};
use crate::choices::record_format;

/// Copy a Kafka topic of mixed versions to one in a single schema
#[derive(clap::Args)]
pub struct Bridge {
    /// The topic to read
    #[arg(long, env = "COMPOUND_INPUT", value_name = "TOPIC")]
    input: String,
    /// The topic to write
    #[arg(long, env = "COMPOUND_OUTPUT", value_name = "TOPIC")]
    output: String,
    /// The schema of the output's values; repeat it for each event type
    #[arg(
        long,
        env = "COMPOUND_TARGET",
        value_name = "SCHEMA",
        required = true,
        value_delimiter = '\n'
    )]
    target: Vec<String>,
    /// The schema of the output's keys; repeat it for each subject of keys
    #[arg(long, env = "COMPOUND_KEY_TARGET", value_name = "SCHEMA", value_delimiter = '\n')]
    key_target: Vec<String>,
    /// How a converted key finds its partition
    #[arg(long, env = "COMPOUND_PARTITIONER", value_name = "HASH", default_value = "murmur2")]
    partitioner: Partitioner,
    /// Copy keys as they are, even if their subject has several versions
    #[arg(long, env = "COMPOUND_KEEP_KEYS", conflicts_with = "key_target")]
    keep_keys: bool,
    /// Run mappings on values as they were written, even if a rule such as ENCRYPT changes them
    #[arg(long, env = "COMPOUND_IGNORE_READ_RULES")]
    ignore_read_rules: bool,
    /// The id or GUID to frame the output with [default: the target's]
    #[arg(long, env = "COMPOUND_TARGET_ID", value_name = "ID")]
    target_id: Option<SchemaId>,
    /// How to write values, and keys that are converted
    #[arg(long, env = "COMPOUND_TO", value_name = "FORMAT", default_value = "confluent", value_parser = record_format())]
    to: RecordFormat,
    /// The subject that a single target reads [default: INPUT-value if it exists, else its own]
    #[arg(long, env = "COMPOUND_SUBJECT")]
    subject: Option<String>,
    /// The topic for records that cannot be converted [default: OUTPUT-dead-letters]
    #[arg(long, env = "COMPOUND_DEAD_LETTERS", value_name = "TOPIC")]
    dead_letters: Option<String>,
    /// The consumer group, which instances share [default: compound-bridge-OUTPUT]
    #[arg(long, env = "COMPOUND_GROUP")]
    group: Option<String>,
    /// What a crash may do to the output
    #[arg(long, env = "COMPOUND_DELIVERY", value_name = "PROMISE", default_value = "auto")]
    delivery: Delivery,
    /// Replay from here, and then end: an offset, PARTITION:OFFSET,… or a time
    #[arg(long, env = "COMPOUND_FROM", value_name = "PLACE")]
    from: Option<Bound>,
    /// Replay only what comes before this place [default: the present end]
    #[arg(long, env = "COMPOUND_UNTIL", value_name = "PLACE")]
    until: Option<Bound>,
    /// Try the dead letters again, and then end
    #[arg(long, env = "COMPOUND_REPLAY_DEAD_LETTERS", conflicts_with_all = ["from", "until"])]
    replay_dead_letters: bool,
    /// Where to serve /metrics, /health/live and /health/ready
    #[arg(long, env = "COMPOUND_METRICS_LISTEN", value_name = "ADDRESS")]
    metrics_listen: Option<SocketAddr>,
    #[command(flatten)]
    kafka: KafkaOptions,
    /// How often to ask whether a mapping is still approved
    #[arg(long, env = "COMPOUND_REVALIDATE_SECONDS", value_name = "SECONDS", default_value_t = 10,
        value_parser = clap::value_parser!(u64).range(1..))]
    revalidate_seconds: u64,
    #[command(flatten)]
    logging: Logging,
    #[command(flatten)]
    schemas: SchemaSource,
}

impl Bridge {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        self.logging.start()?;
        let settings = self.settings()?;
        let runtime = block_on(async { Handle::try_current() })?;
        let values = Targets {
            schemas: &self.schemas,
            arguments: &self.target,
            subject: self.subject.as_deref(),
            topic_subject: &format!("{}-value", self.input),
            id: self.target_id,
            format: self.to,
            reporter: &Reporter {
                name: format!("bridge to {}", self.output),
                library: "bridge",
                period: Duration::from_secs(self.revalidate_seconds),
            },
            ignores_read_rules: self.ignore_read_rules,
        };
        let options = BridgeOptions {
            values: values.rewriter()?,
            keys: self.keys(values, &runtime)?,
            settings,
            topics: self.topics(),
            delivery: self.delivery,
            replay: self.replay(),
            metrics_address: self.metrics_listen,
        };
        let bridge = bridge::Bridge::connect(options, &runtime)?;
        bridge.run(&*block_on(async { stop_flag() })?)?;
        Ok(ExitCode::SUCCESS)
    }

    fn keys(&self, values: Targets<'_>, runtime: &Handle) -> anyhow::Result<Keys> {
        let named = self.subject.as_deref().and_then(|it| it.strip_suffix("-value"));
        let subject = format!("{}-key", named.unwrap_or(&self.input));
        if self.keep_keys {
            return Ok(Keys::Kept);
        }
        if self.key_target.is_empty() {
            let client = self.schemas.remote.client()?;
            return KeyGuard::start(client, runtime, subject).map(Box::new).map(Keys::Guarded);
        }
        let is_consumer = |it: &&String| {
            matches!(it.parse(), Ok(Target { reader: TargetReader::Consumer(_), .. }))
                && split_message(it).1.is_none()
        };
        if let Some(target) = self.key_target.iter().find(is_consumer) {
            bail!("--key-target {target}: a consumer may change its schema, so name a version");
        }
        let (arguments, topic_subject) = (&self.key_target, &subject);
        let keys = Targets { arguments, subject: None, topic_subject, id: None, ..values };
        Ok(Keys::converted(keys.rewriter().context("--key-target")?, self.partitioner))
    }

    fn topics(&self) -> TopicNames {
        let (input, output) = (self.input.clone(), self.output.clone());
        let dead_letters = self.dead_letters.clone().unwrap_or(format!("{output}-dead-letters"));
        TopicNames { input, output, dead_letters }
    }

    fn replay(&self) -> Option<Replay> {
        match (self.from.clone(), self.until.clone()) {
            (None, None) => self.replay_dead_letters.then_some(Replay::DeadLetters),
            (from, until) => Some(Replay::Range { from, until }),
        }
    }

    fn settings(&self) -> anyhow::Result<KafkaSettings> {
        let mut settings = self.kafka.settings(&format!("compound-bridge-{}", self.output))?;
        if let Some(group) = &self.group {
            settings.set(&format!("consumer.group.id={group}"))?;
        }
        Ok(settings)
    }
}

/// A signal sets it.
fn stop_flag() -> anyhow::Result<Arc<AtomicBool>> {
    let (signal, flag) = (stop_signal()?, Arc::new(AtomicBool::new(false)));
    let stop = flag.clone();
    tokio::spawn(async move {
        signal.await;
        stop.store(true, Ordering::Relaxed);
        tokio::time::sleep(GRACE).await;
        tracing::error!("the brokers do not answer; what is not committed will be read again");
        std::process::exit(FAILED.into());
    });
    Ok(flag)
}
