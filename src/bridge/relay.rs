//! Decides what becomes of a record: it is written, it is a dead letter, or it waits.

use std::fmt::Write;
use std::time::Duration;

use rdkafka::message::OwnedHeaders;

use super::headers::{self, Origin, ParsedHeaders, RawRecord};
use super::keys::Keys;
use super::metrics::Outcome;
use super::producer::Outgoing;
use super::progress::{InputConsumer, Progress};
use super::refusals::Treatment;
use super::rewriter::Rewriter;
use super::topics::Topics;
use super::wait::{Obstacle, Wait};

/// Kafka's own mark. Without it, librdkafka would write the present time.
const NO_TIMESTAMP: i64 = -1;

pub struct Relay {
    values: Rewriter,
    keys: Keys,
    topics: Topics,
    reads_dead_letters: bool,
    /// A buffer for the header that gives a record's position.
    source: String,
}

impl Relay {
    pub fn new(values: Rewriter, keys: Keys, topics: Topics, reads_dead_letters: bool) -> Self {
        Self { values, keys, topics, reads_dead_letters, source: String::new() }
    }

    /// Sends the record on, or tells why it must wait. `patience` is for the registry.
    pub fn pass(
        &mut self,
        record: &impl RawRecord,
        consumer: &InputConsumer,
        progress: &mut Progress,
        patience: Duration,
    ) -> anyhow::Result<Option<Wait>> {
        let mut parsed = ParsedHeaders::of(record);
        let mut origin = Origin::of(record);
        if let Some(parsed) = parsed.as_mut().filter(|_| self.reads_dead_letters) {
            let Topics { input, output, .. } = &self.topics;
            // Bridges may share a topic of dead letters.
            if parsed.is_of_another_bridge(&input.name, &output.name) {
                return Ok(None);
            }
            origin = parsed.take_origin(origin.timestamp).unwrap_or(origin);
        }
        let treatment = progress.treatment(record);
        let cause = match (&treatment, &parsed) {
            (Some(Treatment::DeadLetter(cause) | Treatment::Notice(cause)), _) => cause.clone(),
            (_, None) => "a header's name is not UTF-8".to_owned(),
            (_, Some(parsed)) => match self.convert(record, parsed, origin, progress, patience) {
                Ok((outgoing, outcome)) => {
                    return progress.send(consumer, record, outgoing, outcome).map(|()| None);
                }
                Err(Obstacle::Wait(wait)) => return Ok(Some(wait)),
                Err(Obstacle::Bad(cause)) => cause,
            },
        };
        let Origin { partition, offset, .. } = origin;
        tracing::warn!(partition, offset, "dead letter: {cause}");
        let own = parsed.map(|it| it.copy(record, |_| true)).or_else(|| record.copy_headers());
        let (topic, position) = (&self.topics.dead_letters, origin.to_string());
        let explain = |headers| origin.explain(headers, &self.topics.output.name, &cause);
        let letter = Outgoing {
            topic: &topic.name,
            partition: partition % topic.partitions,
            key: record.key(),
            value: record.payload(),
            timestamp: origin.timestamp,
            headers: explain(own.unwrap_or_default()),
        };
        let letter = match treatment {
            None | Some(Treatment::Alone) => letter,
            // The timestamp may be what the brokers refused.
            Some(Treatment::DeadLetter(_)) => Outgoing { timestamp: None, ..letter },
            Some(Treatment::Notice(_)) => {
                let marked = headers::with(OwnedHeaders::new(), headers::OMITTED, "true");
                let (key, headers) = (Some(position.as_bytes()), explain(marked));
                Outgoing { key, value: None, timestamp: None, headers, ..letter }
            }
        };
        progress.send(consumer, record, letter, Outcome::DeadLetter).map(|()| None)
    }

    fn convert<'a>(
        &'a mut self,
        record: &'a impl RawRecord,
        parsed: &ParsedHeaders<'_>,
        origin: Origin<'_>,
        progress: &mut Progress,
        patience: Duration,
    ) -> Result<(Outgoing<'a>, Outcome), Obstacle> {
        let output = &self.topics.output;
        let bad = |cause: &str| Err(Obstacle::Bad(cause.to_owned()));
        // With its missing value, it would be taken for a tombstone.
        if parsed.last(headers::OMITTED).is_some() {
            return bad("the record is only in the input topic, from which --from replays it");
        }
        if record.key().is_none() && output.is_compacted() {
            return bad("it has no key, and the output topic is compacted");
        }
        let key_header = parsed.last(headers::KEY_ID);
        let key = match record.key() {
            Some(key) => self.keys.convert(key, key_header, output.partitions, patience)?,
            None => None,
        };
        let value = match record.payload() {
            Some(value) => self.values.rewrite(value, parsed.last(headers::VALUE_ID), patience)?,
            None => None,
        };
        if let Some((key, _)) = &key {
            progress.keep_key_order(record, (key.target, key.writer_version))?;
        }

        // Readers try the header first, so the writer's id would hide the one in the new bytes.
        let mut headers = parsed.copy(record, |name| match name {
            headers::KEY_ID => key.is_none(),
            headers::VALUE_ID => value.is_none(),
            _ => true,
        });
        if let Some((key, _)) = &key {
            headers = headers::with(headers, headers::KEY_MAPPINGS, key.mappings);
        }
        if let Some(value) = &value {
            headers = headers::with(headers, headers::MAPPINGS, value.mappings);
        }
        if key.is_some() || value.is_some() {
            self.source.clear();
            write!(self.source, "{origin}").ok();
            headers = headers::with(headers, headers::SOURCE, &self.source);
        }
        let outcome = match (&value, record.payload()) {
            (Some(_), _) => Outcome::Converted,
            (None, Some(_)) => Outcome::Passed,
            (None, None) => Outcome::Tombstone,
        };
        let outgoing = Outgoing {
            topic: &output.name,
            partition: key.as_ref().map_or(origin.partition % output.partitions, |(_, at)| *at),
            key: key.map(|(it, _)| it.bytes).or(record.key()),
            value: value.map(|it| it.bytes).or(record.payload()),
            timestamp: origin.timestamp.or(Some(NO_TIMESTAMP)),
            headers,
        };
        Ok((outgoing, outcome))
    }
}
