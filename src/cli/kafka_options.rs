//! The options of every command that talks to Kafka.

use std::fs;
use std::path::PathBuf;

use anyhow::Context;

use crate::bridge::KafkaSettings;

#[derive(clap::Args)]
pub struct KafkaOptions {
    /// Kafka's bootstrap servers
    #[arg(long, env = "COMPOUND_BROKERS", value_name = "HOST:PORT,…")]
    brokers: Option<String>,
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
}

impl KafkaOptions {
    /// The options may name another `group`.
    pub fn settings(&self, group: &str) -> anyhow::Result<KafkaSettings> {
        let mut settings = KafkaSettings::new(group);
        if let Some(file) = &self.kafka_config {
            let mut read = || settings.set_lines(&fs::read_to_string(file)?);
            read().with_context(|| file.display().to_string())?;
        }
        self.kafka.iter().try_for_each(|lines| settings.set_lines(lines)).context("--kafka")?;
        if let Some(brokers) = &self.brokers {
            settings.set(&format!("bootstrap.servers={brokers}"))?;
        }
        Ok(settings)
    }
}
