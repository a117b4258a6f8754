//! A record's Kafka headers, and what becomes of them.

use std::panic::{AssertUnwindSafe, catch_unwind};

use rdkafka::Message;
use rdkafka::message::{
    BorrowedHeaders, BorrowedMessage, Header, Headers, OwnedHeaders, OwnedMessage,
};

/// Where Confluent's serializers put the writer's id, when it is not in the value.
const SCHEMA_ID: &str = "__value_schema_id";

pub struct ParsedHeaders<'r>(Vec<Header<'r, &'r [u8]>>);

impl<'r> ParsedHeaders<'r> {
    /// `None` if a name is not UTF-8, which Kafka forbids, some clients allow, and rdkafka panics at.
    pub fn of(record: &'r impl Message) -> Option<Self> {
        let Some(headers) = record.headers() else { return Some(Self(Vec::new())) };
        catch_unwind(AssertUnwindSafe(|| headers.iter().collect())).ok().map(Self)
    }

    /// Of several, Confluent's deserializers take the last.
    pub fn schema_id(&self) -> Option<&'r [u8]> {
        self.0.iter().rfind(|header| header.key == SCHEMA_ID)?.value
    }

    /// Readers try the header first, so the writer's id would hide the one in the new value.
    pub fn without_schema_id(&self) -> Option<OwnedHeaders> {
        let mut kept = self.0.iter().filter(|header| header.key != SCHEMA_ID).cloned().peekable();
        kept.peek().is_some().then(|| kept.fold(OwnedHeaders::new(), OwnedHeaders::insert))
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

/// Adds to a dead letter's own headers where it came from, and why.
pub fn explained(record: &impl RawRecord, cause: &str) -> OwnedHeaders {
    let added = [
        ("compound.error", cause),
        ("compound.topic", record.topic()),
        ("compound.partition", &record.partition().to_string()),
        ("compound.offset", &record.offset().to_string()),
    ];
    let added = added.map(|(key, value)| Header { key, value: Some(value) });
    added.into_iter().fold(record.copy_headers().unwrap_or_default(), OwnedHeaders::insert)
}
