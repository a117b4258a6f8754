//! The consumers that are running, or were lately, from what they report as they fetch bundles.

use compound_api::{MappingLink, NeededMapping};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{View, WantedBundle};
use crate::store::{
    Actor, Sightings, Subject, Usage, UsageRow, UsedReader, VersionNumber, now_ms, timestamp,
};

const MAX_LABEL_CHARS: usize = 200;
const MAX_PERIOD_SECONDS: u32 = 24 * 60 * 60;
/// How many reports a consumer may miss before it counts as stopped.
const MISSED_REPORTS: i64 = 3;
/// Longer than a replica takes to save a report.
const GRACE_MS: i64 = 120_000;

/// What a consumer says of itself. It is cut to size, since no bundle is refused over a name.
pub struct Reporter {
    pub name: String,
    pub library: String,
    pub period_seconds: u32,
    pub caller: Actor,
}

#[derive(Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct RunningConsumer {
    pub subject: String,
    /// As it gives it. All its instances count as one.
    pub name: String,
    /// Whom it signs in as.
    pub caller: String,
    pub library: String,
    /// The version that it reads as.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub version: Option<VersionNumber>,
    /// The declared consumer that it reads as. With neither, its schema is no longer declared.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub consumer: Option<String>,
    pub running: bool,
    #[schema(value_type = String)]
    pub first_seen: Timestamp,
    #[schema(value_type = String)]
    pub last_seen: Timestamp,
    pub uses: Vec<WriterUse>,
}

/// What a consumer did with the records of one version, and when.
#[derive(Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct WriterUse {
    pub writer: VersionNumber,
    /// It could not convert them, for want of an approved mapping.
    pub waiting: bool,
    /// Whether this is still so.
    pub current: bool,
    /// Those that it ran, or waited for.
    pub mappings: Vec<MappingLink>,
    #[schema(value_type = String)]
    pub first_seen: Timestamp,
    #[schema(value_type = String)]
    pub last_seen: Timestamp,
}

impl Reporter {
    /// `answer` has the mappings that it was given, or those that it lacks.
    pub fn report(
        &self,
        view: &View,
        wanted: &WantedBundle,
        answer: Result<&[MappingLink], &[NeededMapping]>,
    ) -> Option<UsageRow> {
        let (writer, reader) = wanted.ends(view)?;
        let pair = |link: &MappingLink| (link.id, link.revision);
        let usage = Usage {
            subject: writer.subject.clone(),
            name: label(&self.name),
            caller: self.caller.to_string(),
            reader,
            writer: writer.number,
            writer_id: writer.id(),
            message: wanted.message.as_deref().map(label),
            library: label(&self.library),
            mappings: match answer {
                Ok(given) => given.iter().map(pair).collect(),
                Err(needs) => needs.iter().flat_map(|need| &need.stored).map(pair).collect(),
            },
            is_waiting: answer.is_err(),
        };
        let (now, period_ms) =
            (now_ms(), i64::from(self.period_seconds.min(MAX_PERIOD_SECONDS)) * 1000);
        let running_until_ms = now + MISSED_REPORTS * period_ms + GRACE_MS;
        Some(UsageRow { usage, seen: Sightings { first_ms: now, last_ms: now, running_until_ms } })
    }
}

fn label(text: &str) -> String {
    let plain = text.trim().chars().map(|it| if it.is_control() { ' ' } else { it });
    let label = String::from_iter(plain.take(MAX_LABEL_CHARS));
    if label.is_empty() { "unnamed".to_owned() } else { label }
}

impl View {
    /// Those that have a report which `is_wanted`, with only such reports. Running ones come first.
    pub fn running_consumers(
        &self,
        rows: &[UsageRow],
        is_wanted: impl Fn(&Usage) -> bool,
    ) -> Vec<RunningConsumer> {
        let mut rows = Vec::from_iter(rows.iter().filter(|row| {
            let Usage { subject, writer, writer_id, .. } = &row.usage;
            let writer = self.history(subject).and_then(|history| history.get(*writer));
            self.shows(subject) && writer.is_some_and(|it| it.id() == *writer_id)
        }));
        rows.sort_by_key(|row| (consumer_key(row), writer_key(row), row.seen.last_ms));
        let consumers = rows.chunk_by(|one, other| consumer_key(one) == consumer_key(other));
        let mut consumers =
            Vec::from_iter(consumers.filter_map(|it| RunningConsumer::of(it, &is_wanted)));
        consumers.sort_by_key(|consumer| !consumer.running);
        consumers
    }

    /// Whether it reads the version's records, or reads records as that version.
    pub(super) fn uses_version(&self, usage: &Usage, version: VersionNumber) -> bool {
        usage.writer == version || self.version_read(&usage.subject, &usage.reader) == Some(version)
    }

    pub(super) fn version_read(
        &self,
        subject: &Subject,
        reader: &UsedReader,
    ) -> Option<VersionNumber> {
        match reader {
            UsedReader::Version(number) => Some(*number),
            UsedReader::Consumer(name) => self.base_version(self.consumer(subject, name).ok()?),
            UsedReader::Schema(_) => None,
        }
    }
}

fn consumer_key(UsageRow { usage, .. }: &UsageRow) -> (&Subject, &str, &str, &UsedReader) {
    (&usage.subject, &usage.name, &usage.caller, &usage.reader)
}

fn writer_key(UsageRow { usage, .. }: &UsageRow) -> (VersionNumber, Option<&str>) {
    (usage.writer, usage.message.as_deref())
}

impl RunningConsumer {
    /// `rows` are all of one consumer's, by writer and then by time.
    fn of(rows: &[&UsageRow], is_wanted: impl Fn(&Usage) -> bool) -> Option<Self> {
        compound_budget::check();
        let (now, mut uses) = (now_ms(), Vec::new());
        for (at, row) in rows.iter().enumerate().filter(|(_, row)| is_wanted(&row.usage)) {
            let is_latest = rows.get(at + 1).is_none_or(|next| writer_key(next) != writer_key(row));
            let UsageRow { usage, seen } = row;
            uses.push(WriterUse {
                writer: usage.writer,
                waiting: usage.is_waiting,
                current: is_latest && seen.running_until_ms > now,
                mappings: usage.mappings.iter().map(|it| MappingLink::new(it.0, it.1)).collect(),
                first_seen: timestamp(seen.first_ms),
                last_seen: timestamp(seen.last_ms),
            });
        }
        let UsageRow { usage, seen } = rows.iter().max_by_key(|row| row.seen.last_ms)?;
        let (version, consumer) = match &usage.reader {
            UsedReader::Version(number) => (Some(*number), None),
            UsedReader::Consumer(name) => (None, Some(name.clone())),
            UsedReader::Schema(_) => (None, None),
        };
        Some(Self {
            subject: usage.subject.to_string(),
            name: usage.name.clone(),
            caller: usage.caller.clone(),
            library: usage.library.clone(),
            version,
            consumer,
            running: rows.iter().any(|row| row.seen.running_until_ms > now),
            first_seen: timestamp(rows.iter().map(|row| row.seen.first_ms).min()?),
            last_seen: timestamp(seen.last_ms),
            uses: Some(uses).filter(|uses| !uses.is_empty())?,
        })
    }

    pub fn current_uses(&self) -> impl Iterator<Item = &WriterUse> {
        self.uses.iter().filter(|it| it.current)
    }
}
