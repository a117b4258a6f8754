use std::fs;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use anyhow::Context;
use compound_dataflow::{RecordFormat, SchemaId};

use super::conversion_schema::ConversionSchema;
use super::failure::FAILED;
use super::remote::block_on;
use super::schema_source::SchemaSource;
use super::service::{GRACE, Logging, stop_signal};
use crate::bridge::{self, KafkaSettings, Topics};
use crate::choices::record_format;

/// Copy a Kafka topic of mixed versions to one in a single schema
#[derive(clap::Args)]
pub struct Bridge {
    /// Kafka's bootstrap servers
    #[arg(long, env = "COMPOUND_BROKERS", value_name = "HOST:PORT,…")]
    brokers: Option<String>,
    /// The topic to read
    #[arg(long, env = "COMPOUND_INPUT", value_name = "TOPIC")]
    input: String,
    /// The topic to write
    #[arg(long, env = "COMPOUND_OUTPUT", value_name = "TOPIC")]
    output: String,
    /// The schema of the output: a version of the subject, or what a consumer declared
    #[arg(long, env = "COMPOUND_TARGET", value_name = "SCHEMA")]
    target: String,
    /// The id or GUID to frame the output with [default: the target's]
    #[arg(long, env = "COMPOUND_TARGET_ID", value_name = "ID")]
    target_id: Option<SchemaId>,
    /// How to write values
    #[arg(long, env = "COMPOUND_TO", value_name = "FORMAT", default_value = "confluent", value_parser = record_format())]
    to: RecordFormat,
    /// The subject of the input's values [default: INPUT-value]
    #[arg(long, env = "COMPOUND_SUBJECT")]
    subject: Option<String>,
    /// The topic for records that cannot be converted [default: OUTPUT-dead-letters]
    #[arg(long, env = "COMPOUND_DEAD_LETTERS", value_name = "TOPIC")]
    dead_letters: Option<String>,
    /// The consumer group, which instances share [default: compound-bridge-OUTPUT]
    #[arg(long, env = "COMPOUND_GROUP")]
    group: Option<String>,
    /// A file of librdkafka's settings, with NAME=VALUE on each line
    #[arg(long, env = "COMPOUND_KAFKA_CONFIG", value_name = "FILE")]
    kafka_config: Option<PathBuf>,
    /// One of librdkafka's settings, or several on a line each; may be repeated
    #[arg(
        long,
        short = 'X',
        env = "COMPOUND_KAFKA",
        value_name = "NAME=VALUE",
        hide_env_values = true
    )]
    kafka: Vec<String>,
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
        let target = ConversionSchema::load(&self.schemas, &self.target, self.target_id)?;
        let framing = match self.to {
            RecordFormat::Confluent => target.target_id()?.prefix(&target.side.indexes()),
            _ => Vec::new(),
        };
        let subject = self.subject.unwrap_or_else(|| format!("{}-value", self.input));
        let resolver = (target.resolver(self.schemas.remote.client()?, &subject, self.to))
            .name(&format!("bridge to {}", self.output))
            .revalidate_every(Duration::from_secs(self.revalidate_seconds))
            .build()?;
        let dead_letters =
            self.dead_letters.unwrap_or_else(|| format!("{}-dead-letters", self.output));
        let topics = Topics { input: self.input, output: self.output, dead_letters };
        let bridge = bridge::Bridge::connect(&settings, &topics, resolver, framing)?;
        block_on(async { bridge.run(&*stop_flag()?).await })?;
        Ok(ExitCode::SUCCESS)
    }

    fn settings(&self) -> anyhow::Result<KafkaSettings> {
        let mut settings = KafkaSettings::new(&format!("compound-bridge-{}", self.output));
        if let Some(file) = &self.kafka_config {
            let mut read = || settings.set_lines(&fs::read_to_string(file)?);
            read().with_context(|| file.display().to_string())?;
        }
        self.kafka.iter().try_for_each(|lines| settings.set_lines(lines)).context("--kafka")?;
        for (name, value) in
            [("bootstrap.servers", &self.brokers), ("consumer.group.id", &self.group)]
        {
            value.iter().try_for_each(|value| settings.set(&format!("{name}={value}")))?;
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
