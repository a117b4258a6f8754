//! A record's Kafka headers, and those that the bridge adds.

use std::fmt;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::str::FromStr;

use rdkafka::Message;
use rdkafka::message::{
    BorrowedHeaders, BorrowedMessage, Header, Headers, OwnedHeaders, OwnedMessage,
};

/// Where Confluent's serializers put the writer's id, when it is not in front of the bytes.
pub const KEY_ID: &str = "__key_schema_id";
pub const VALUE_ID: &str = "__value_schema_id";

pub const MAPPINGS: &str = "compound.mappings";
pub const KEY_MAPPINGS: &str = "compound.key.mappings";
pub const SOURCE: &str = "compound.source";

const ERROR: &str = "compound.error";
const TOPIC: &str = "compound.topic";
const OUTPUT: &str = "compound.output";
const PARTITION: &str = "compound.partition";
const OFFSET: &str = "compound.offset";
const TIMESTAMP: &str = "compound.timestamp";
/// Marks a dead letter that stands for a record which the brokers refused.
pub const OMITTED: &str = "compound.omitted";

#[derive(Default)]
pub struct ParsedHeaders<'r>(Vec<Header<'r, &'r [u8]>>);

/// Where a record is in the input.
#[derive(Clone, Copy)]
pub struct Origin<'r> {
    pub topic: &'r str,
    pub partition: i32,
    pub offset: i64,
    pub timestamp: Option<i64>,
}

impl<'r> ParsedHeaders<'r> {
    /// `None` if a name is not UTF-8, which Kafka forbids, some clients allow, and rdkafka panics at.
    pub fn of(record: &'r impl Message) -> Option<Self> {
        let Some(headers) = record.headers() else { return Some(Self::default()) };
        catch_unwind(AssertUnwindSafe(|| headers.iter().collect())).ok().map(Self)
    }

    /// Of several, Confluent's deserializers take the last.
    pub fn last(&self, name: &str) -> Option<&'r [u8]> {
        self.0.iter().rfind(|header| header.key == name)?.value
    }

    pub fn is_of_another_bridge(&self, input: &str, output: &str) -> bool {
        let differs = |name, own: &str| self.last(name).is_some_and(|it| it != own.as_bytes());
        differs(TOPIC, input) || differs(OUTPUT, output)
    }

    /// Removes what was added to a dead letter, and tells where that says the record came from.
    pub fn take_origin(&mut self, timestamp: Option<i64>) -> Option<Origin<'r>> {
        let origin = Origin {
            topic: str::from_utf8(self.last(TOPIC)?).ok()?,
            partition: self.number(PARTITION).filter(|it| *it >= 0)?,
            offset: self.number(OFFSET)?,
            timestamp: self.number(TIMESTAMP).or(timestamp),
        };
        self.0.retain(|it| ![ERROR, TOPIC, PARTITION, OFFSET, TIMESTAMP, OUTPUT].contains(&it.key));
        Some(origin)
    }

    fn number<T: FromStr>(&self, name: &str) -> Option<T> {
        str::from_utf8(self.last(name)?).ok()?.parse().ok()
    }

    /// `record` is the one that they were read from.
    pub fn copy(&self, record: &impl RawRecord, is_kept: impl Fn(&str) -> bool) -> OwnedHeaders {
        let kept = self.0.iter().filter(|header| is_kept(header.key)).cloned();
        // rdkafka reads a name only up to a NUL, and copies all of it.
        if record.headers().is_some_and(|all| all.count() == kept.clone().count())
            && let Some(all) = record.copy_headers()
        {
            return all;
        }
        kept.fold(OwnedHeaders::new_with_capacity(self.0.len() + 3), OwnedHeaders::insert)
    }
}

pub fn with(headers: OwnedHeaders, key: &str, value: &str) -> OwnedHeaders {
    headers.insert(Header { key, value: Some(value) })
}

impl<'r> Origin<'r> {
    pub fn of(record: &'r impl Message) -> Self {
        Self {
            topic: record.topic(),
            partition: record.partition(),
            offset: record.offset(),
            timestamp: record.timestamp().to_millis(),
        }
    }

    /// Adds to a dead letter's own headers where it came from, and why.
    pub fn explain(&self, own: OwnedHeaders, output: &str, cause: &str) -> OwnedHeaders {
        let added = [
            (ERROR, Some(cause.to_owned())),
            (TOPIC, Some(self.topic.to_owned())),
            (PARTITION, Some(self.partition.to_string())),
            (OFFSET, Some(self.offset.to_string())),
            (TIMESTAMP, self.timestamp.map(|it| it.to_string())),
            (OUTPUT, Some(output.to_owned())),
        ];
        let added = added.into_iter().filter_map(|(key, value)| Some((key, value?)));
        added.fold(own, |headers, (key, value)| with(headers, key, &value))
    }
}

/// As `--from` takes it.
impl fmt::Display for Origin<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.partition, self.offset)
    }
}

/// A record whose headers can be copied without being read.
pub trait RawRecord: Message {
    fn copy_headers(&self) -> Option<OwnedHeaders>;
}

impl RawRecord for BorrowedMessage<'_> {
    fn copy_headers(&self) -> Option<OwnedHeaders> {
        self.headers().map(BorrowedHeaders::detach)
    }
}

impl RawRecord for OwnedMessage {
    fn copy_headers(&self) -> Option<OwnedHeaders> {
        self.headers().cloned()
    }
}
