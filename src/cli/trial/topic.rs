//! A Kafka topic as a trial's input.

use anyhow::{Context, bail};
use compound_dataflow::MessageError;

use super::messages::MessageTrial;
use super::tally::Tally;
use crate::bridge::{ScannedMessage, TopicScan};
use crate::cli::kafka_options::KafkaOptions;

#[derive(clap::Args)]
#[command(next_help_heading = "Kafka")]
pub(super) struct TopicInput {
    /// Read this topic up to its present end, and commit no offsets
    #[arg(long, conflicts_with_all = ["file", "from", "to", "rejects"])]
    pub topic: Option<String>,
    /// Read only the last N offsets of each partition
    #[arg(long, value_name = "N", requires = "topic", value_parser = clap::value_parser!(u32).range(1..))]
    last: Option<u32>,
    /// Read the keys, and not the values
    #[arg(long, requires = "topic")]
    keys: bool,
    #[command(flatten)]
    kafka: KafkaOptions,
}

impl TopicInput {
    pub fn read(&self, topic: &str, mut messages: MessageTrial) -> anyhow::Result<Tally> {
        let (mut tally, mut result) = (Tally::default(), Vec::new());
        let scan = TopicScan { topic, last: self.last, reads_keys: self.keys };
        let each = |ScannedMessage { partition, offset, bytes, id_header }: ScannedMessage<'_>| {
            result.clear();
            match bytes.map(|message| messages.run(message, id_header, &mut result)) {
                None => tally.tombstones += 1,
                Some(Ok(())) => tally.converted += 1,
                Some(Err(MessageError::Bad(error))) => {
                    tally.fail(&error, format_args!("offset {partition}:{offset}"));
                }
                Some(Err(MessageError::Stuck(cause))) => {
                    bail!("offset {partition}:{offset}: {cause}")
                }
            }
            Ok(())
        };
        scan.run(self.kafka.settings("compound")?, each)
            .with_context(|| format!("topic {topic}"))?;
        Ok(tally.without(messages.passed_over()))
    }
}
