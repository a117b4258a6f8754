//! Keeps an entity's records in order when its key's schema changes.
//!
//! The records under its old key are in one partition of the input and those under its new key in
//! another, which another instance may read. So the first new key in a partition waits until every
//! other partition has come to that change too, or to its end. Timestamps have no say, since they
//! need not rise. Instances tell each other where they stand in a note that they commit with their
//! offsets.

use std::collections::BTreeMap;
use std::fmt;
use std::time::{Duration, Instant};

use rdkafka::Message;
use serde::{Deserialize, Serialize};

use crate::bridge::PATIENCE;
use crate::bridge::offsets::{InputOffsets, Offsets, ReadRange};

/// A producer's last old keys may reach their partitions a little after its first new one.
const ARRIVAL_TIME: Duration = Duration::from_secs(1);
/// More changes than this in a minute of one partition mean that producers write two versions at
/// once. Kafka defines no order between producers, and waiting each time would stall the topic.
const MAX_CHANGES: u32 = 10;
const MINUTE_MILLIS: u64 = 60_000;

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct KeyNote {
    /// For each target, the version that the last key was written with.
    versions: BTreeMap<String, i32>,
    stands_at: Option<Change>,
}

/// Changes are let through in the order of these fields, so the first never waits for another.
#[derive(Clone, PartialEq, PartialOrd, Serialize, Deserialize)]
struct Change {
    is_rollback: bool,
    version: i32,
    target: String,
}

/// Of one partition.
#[derive(Default)]
pub struct KeyOrder {
    pub note: KeyNote,
    waiting: Option<Waiting>,
    /// The time at which a minute began, and the changes since.
    changes: (i64, u32),
}

struct Waiting {
    since: Instant,
    /// What a partition that does not come to the change must have committed.
    ends: Option<Offsets>,
}

impl KeyOrder {
    pub fn after(note: &KeyNote) -> Self {
        Self { note: KeyNote { stands_at: None, ..note.clone() }, ..Self::default() }
    }

    pub fn move_on(&mut self) {
        (self.note.stands_at, self.waiting) = (None, None);
    }

    /// Fails, with the reason, for as long as the record must wait. `version` is its key's.
    pub fn admit(
        &mut self,
        record: &impl Message,
        (target, version): (&str, i32),
        input: &InputOffsets,
        range: &ReadRange,
    ) -> Result<(), String> {
        let last = self.note.versions.get(target).copied();
        if last == Some(version) {
            return Ok(());
        }
        let time = record.timestamp().to_millis().unwrap_or(0);
        if time.abs_diff(self.changes.0) > MINUTE_MILLIS {
            self.changes = (time, 0);
        }
        if self.changes.1 < MAX_CHANGES && range.starts.len() > 1 {
            let change =
                Change { is_rollback: last > Some(version), version, target: target.to_owned() };
            let is_next = self.is_next(record.partition(), &change, input, range);
            self.note.stands_at = Some(change);
            let reason = "the other partitions are not yet past their earlier keys";
            if !is_next.map_err(|error| format!("{reason}, as far as is known: {error}"))? {
                return Err(reason.to_owned());
            }
        } else if self.changes.1 == MAX_CHANGES && range.starts.len() > 1 {
            tracing::warn!(
                partition = record.partition(),
                offset = record.offset(),
                "producers write two versions of the key at once, so their records have no order"
            );
        }
        self.changes.1 = self.changes.1.saturating_add(1);
        self.note.versions.insert(target.to_owned(), version);
        self.move_on();
        Ok(())
    }

    fn is_next(
        &mut self,
        own: i32,
        change: &Change,
        input: &InputOffsets,
        range: &ReadRange,
    ) -> anyhow::Result<bool> {
        let waiting = self.waiting.get_or_insert(Waiting { since: Instant::now(), ends: None });
        if waiting.since.elapsed() < ARRIVAL_TIME {
            return Ok(false);
        }
        let ends = match &mut waiting.ends {
            Some(ends) => ends,
            unknown => unknown.insert(input.ends_of_all_written()?),
        };
        ends.remove(&own);
        let commits = input.commits(ends.keys().copied(), PATIENCE)?;
        Ok(ends.iter().all(|(&partition, &end)| {
            let commit = commits.get(&partition);
            let offset = commit.map_or(range.start(partition), |it| it.offset);
            offset >= end.min(range.end(partition))
                || commit.is_some_and(|it| it.keys.has_come_to(change))
        }))
    }
}

impl KeyNote {
    /// Another program may have committed any text.
    pub fn parse(metadata: &str) -> Self {
        serde_json::from_str(metadata).unwrap_or_default()
    }

    fn has_come_to(&self, change: &Change) -> bool {
        match &self.stands_at {
            Some(own) if own.target == change.target => {
                own.version == change.version || own > change
            }
            own => {
                self.versions.get(&change.target) == Some(&change.version)
                    || own.as_ref() > Some(change)
            }
        }
    }
}

impl fmt::Display for KeyNote {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&serde_json::to_string(self).map_err(|_| fmt::Error)?)
    }
}
