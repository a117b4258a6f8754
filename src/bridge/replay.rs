//! A run over part of the input, or over the dead letters, that ends by itself.

use std::str::FromStr;

use anyhow::{Context, bail};
use jiff::Timestamp;

use super::TIMEOUT;
use super::keys::Keys;
use super::offsets::{InputOffsets, Offsets, ReadRange};
use super::settings::KafkaSettings;
use super::topics::Topics;

pub enum Replay {
    Range { from: Option<Bound>, until: Option<Bound> },
    DeadLetters,
}

#[derive(Clone)]
pub enum Bound {
    Time(Timestamp),
    /// The same in every partition.
    Offset(i64),
    /// The partitions that it does not name are left out.
    Offsets(Offsets),
}

impl Replay {
    /// Moves `settings` to a group of the replay's own, so that the running bridge keeps its place.
    pub(super) fn prepare(
        &self,
        settings: &mut KafkaSettings,
        topics: &Topics,
        keys: &Keys,
    ) -> anyhow::Result<(InputOffsets, ReadRange)> {
        if let Some(topic) = [&topics.input, &topics.output].iter().find(|it| it.config.is_empty())
        {
            bail!("a replay must know whether {} is compacted, and may not read that", topic.name);
        }
        let (topic, suffix, from, until) = match self {
            // A new group each time, so that a range can be replayed twice.
            Self::Range { from, until } => {
                (&topics.input, format!("replay-{:08x}", fastrand::u32(..)), from, until)
            }
            Self::DeadLetters if topics.output.is_compacted() => bail!(
                "{} is compacted, so a dead letter would replace a later record of its key. \
                 Replay the input with --from instead.",
                topics.output.name
            ),
            Self::DeadLetters => (&topics.dead_letters, "dead-letters".to_owned(), &None, &None),
        };
        let usual = InputOffsets::connect(settings, &topic.name)?;
        let (beginnings, last) = (usual.beginnings()?, usual.ends(TIMEOUT)?);
        let starts =
            from.as_ref().map(|it| it.offsets(&usual, &last)).transpose().context("--from")?;
        let ends =
            until.as_ref().map(|it| it.offsets(&usual, &last)).transpose().context("--until")?;
        let (mut starts, mut ends) =
            (starts.unwrap_or_else(|| beginnings.clone()), ends.unwrap_or_else(|| last.clone()));
        for (&partition, &end) in &last {
            let first = beginnings.get(&partition).copied().unwrap_or(0);
            let wanted = starts.get(&partition).zip(ends.get(&partition));
            let (start, until) = wanted.map_or((end, end), |(start, until)| (*start, *until));
            if start < first {
                tracing::warn!("{}[{partition}] has nothing left below offset {first}", topic.name);
            }
            starts.insert(partition, start.clamp(first, end.max(first)));
            ends.insert(partition, until.min(end));
        }
        if let (Keys::Converted(..), Some(millis)) = (keys, topic.tombstone_millis()) {
            let safe = usual.at_time(Timestamp::now().as_millisecond().saturating_sub(millis))?;
            if starts.iter().any(|(partition, start)| Some(start) < safe.get(partition)) {
                bail!(
                    "{} keeps a record under its old key after the tombstone under the new one is \
                     gone, so start within its delete.retention.ms, or a deleted entity may return",
                    topic.name
                );
            }
        }
        if topics.output.is_compacted() {
            let spans_partitions = matches!(keys, Keys::Converted(..)) && last.len() > 1;
            let is_by_offset = !matches!(from, None | Some(Bound::Time(_)));
            if spans_partitions && is_by_offset && starts != beginnings {
                bail!(
                    "{} is compacted, and an entity's newer records may be in another partition, \
                     so give --from a time",
                    topics.output.name
                );
            }
            ensure_leaves_newest(&usual, settings.group(), &ends, &topics.output.name)?;
        }
        settings.replay_as(&suffix);
        Ok((InputOffsets::connect(settings, &topic.name)?, ReadRange { starts, ends: Some(ends) }))
    }
}

/// A compacted topic keeps what was written last, which must be each key's newest record.
fn ensure_leaves_newest(
    input: &InputOffsets,
    group: &str,
    ends: &Offsets,
    output: &str,
) -> anyhow::Result<()> {
    let danger = format!("{output} is compacted, so an old record would replace a newer one");
    if input.has_members(group)? {
        bail!("{danger}. Stop the bridges of the group {group} during the replay.");
    }
    let commits = input.commits(ends.keys().copied(), TIMEOUT)?;
    // Below a commit that lies past the end there may be newer records. The bridge writes the rest.
    if commits.iter().any(|(partition, commit)| commit.offset > ends[partition]) {
        bail!("{danger}. Leave out --until.");
    }
    Ok(())
}

impl Bound {
    fn offsets(&self, input: &InputOffsets, ends: &Offsets) -> anyhow::Result<Offsets> {
        match self {
            Self::Time(time) => input.at_time(time.as_millisecond()),
            Self::Offset(offset) => {
                Ok(ends.keys().map(|partition| (*partition, *offset)).collect())
            }
            Self::Offsets(offsets) => match offsets.keys().find(|it| !ends.contains_key(it)) {
                Some(partition) => bail!("{} has no partition {partition}", input.topic),
                None => Ok(offsets.clone()),
            },
        }
    }
}

impl FromStr for Bound {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let offset = |text: &str| text.trim().parse().ok().filter(|offset| *offset >= 0);
        let pair = |text: &str| {
            let (partition, at) = text.split_once(':')?;
            Some((partition.trim().parse().ok()?, offset(at)?))
        };
        (offset(text).map(Self::Offset))
            .or_else(|| text.split(',').map(pair).collect::<Option<_>>().map(Self::Offsets))
            .or_else(|| text.parse().ok().map(Self::Time))
            .ok_or("give an offset, PARTITION:OFFSET,… or a time such as 2026-05-01T09:30:00Z")
    }
}
