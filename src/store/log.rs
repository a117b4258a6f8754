//! The `changes` table: what replicas follow, and the audit trail.

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use futures_util::{Stream, TryStreamExt};
use serde::{Deserialize, Serialize};
use tokio::time::timeout;

use super::{Change, LoggedChange, Principal, Result, StoreError, Subject, Transaction};

const PAGE_ROWS: u16 = 500;
const PAGE_TIMEOUT: Duration = Duration::from_secs(5);

/// Who asked for a write.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Actor(Arc<str>);

impl Actor {
    pub fn anonymous() -> Self {
        Self("anonymous".into())
    }

    /// A command that writes to the database itself, and so has no account.
    pub fn operator() -> Self {
        Self("operator".into())
    }

    /// The registry itself, when nobody asked.
    pub fn registry() -> Self {
        Self("registry".into())
    }
}

impl From<&Principal> for Actor {
    fn from(principal: &Principal) -> Self {
        Self(principal.as_str().into())
    }
}

impl fmt::Display for Actor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// One write.
#[derive(Debug)]
pub struct LogEntry {
    /// What was asked for, such as `register` or `delete_version`.
    pub action: &'static str,
    pub subject: Option<Subject>,
    pub changes: Vec<Change>,
}

/// A row of the log. The default stands before the first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct LogPosition {
    pub seq: i64,
    /// Tells this row from another that took its number after the database lost it.
    at_ms: i64,
}

/// What the log holds after some position.
pub enum LogUpdates {
    None,
    Changes {
        changes: Vec<Change>,
        head: LogPosition,
    },
    /// The position is gone: the database was restored, or failed over to a copy that was behind.
    Rewound,
}

pub fn now_ms() -> i64 {
    jiff::Timestamp::now().as_millisecond()
}

pub fn timestamp(ms: i64) -> jiff::Timestamp {
    jiff::Timestamp::from_millisecond(ms).unwrap_or(jiff::Timestamp::MAX)
}

pub(super) async fn head(db: &mut Transaction) -> Result<LogPosition> {
    let last = sqlx::query_as("SELECT seq, at_ms FROM changes ORDER BY seq DESC LIMIT 1")
        .fetch_optional(db)
        .await?;
    Ok(last.map(|(seq, at_ms)| LogPosition { seq, at_ms }).unwrap_or_default())
}

pub(super) async fn since(db: &mut Transaction, known: LogPosition) -> Result<LogUpdates> {
    let mut changes = Vec::new();
    let mut head = known;
    loop {
        let rows = timeout(PAGE_TIMEOUT, page_from(db, head)).await??;
        let is_last_page = rows.len() < PAGE_ROWS.into();
        let mut rows =
            rows.into_iter().map(|(seq, at_ms, text)| (LogPosition { seq, at_ms }, text));
        if head.seq > 0 && rows.next().is_none_or(|(first, _)| first != head) {
            return Ok(LogUpdates::Rewound);
        }
        for (position, detail) in rows {
            for logged in parse_detail(position.seq, &detail)? {
                changes.extend(timeout(PAGE_TIMEOUT, logged.resolve(db)).await??);
            }
            head = position;
        }
        if is_last_page {
            return Ok(if head == known {
                LogUpdates::None
            } else {
                LogUpdates::Changes { changes, head }
            });
        }
    }
}

pub(super) fn parse_detail(seq: i64, detail: &str) -> Result<Vec<LoggedChange>> {
    serde_json::from_str(detail).map_err(|_| {
        StoreError::unreadable(format!("write {seq} is damaged, or a later release made it"))
    })
}

/// The row at `start`, without its detail, and those after it.
async fn page_from(
    db: &mut Transaction,
    start: LogPosition,
) -> sqlx::Result<Vec<(i64, i64, String)>> {
    sqlx::query_as(
        "SELECT seq, at_ms, CASE WHEN seq > $1 THEN detail ELSE '' END
         FROM changes WHERE seq >= $1 ORDER BY seq LIMIT $2",
    )
    .bind(start.seq)
    .bind(i64::from(PAGE_ROWS))
    .fetch_all(db)
    .await
}

pub(super) async fn append(
    db: &mut Transaction,
    head: LogPosition,
    actor: &Actor,
    entry: &LogEntry,
) -> Result<LogPosition> {
    let position = LogPosition { seq: head.seq + 1, at_ms: now_ms() };
    let logged: Result<Vec<_>> = entry.changes.iter().map(LoggedChange::of).collect();
    let row = LogRow {
        seq: position.seq,
        at_ms: position.at_ms,
        actor: actor.to_string(),
        action: entry.action.to_owned(),
        subject: entry.subject.as_ref().map(Subject::to_string),
        detail: serde_json::to_string(&logged?)?,
    };
    row.insert(db).await?;
    Ok(position)
}

/// A row as it is stored, and as an export has it.
#[derive(Serialize, Deserialize)]
pub(super) struct LogRow {
    pub seq: i64,
    at_ms: i64,
    actor: String,
    action: String,
    subject: Option<String>,
    detail: String,
}

impl LogRow {
    /// Makes it what this release would have logged, and tells whether that differs.
    pub fn strip_texts(&mut self) -> Result<bool> {
        let logged = parse_detail(self.seq, &self.detail)?.into_iter();
        let logged: Result<Vec<_>> = logged.map(LoggedChange::without_texts).collect();
        let before = std::mem::replace(&mut self.detail, serde_json::to_string(&logged?)?);
        Ok(before != self.detail)
    }

    pub async fn update_detail(self, db: &mut Transaction) -> Result<()> {
        let query = sqlx::query("UPDATE changes SET detail = $1 WHERE seq = $2 AND at_ms = $3");
        query.bind(self.detail).bind(self.seq).bind(self.at_ms).execute(db).await?;
        Ok(())
    }

    pub async fn insert(self, db: &mut Transaction) -> Result<()> {
        sqlx::query(
            "INSERT INTO changes (seq, at_ms, actor, action, subject, detail)
             VALUES ($1, $2, $3, $4, $5, $6)",
        )
        .bind(self.seq)
        .bind(self.at_ms)
        .bind(self.actor)
        .bind(self.action)
        .bind(self.subject)
        .bind(self.detail)
        .execute(db)
        .await?;
        Ok(())
    }
}

/// Oldest first.
pub(super) fn rows(db: &mut Transaction) -> impl Stream<Item = sqlx::Result<LogRow>> {
    sqlx::query_as("SELECT seq, at_ms, actor, action, subject, detail FROM changes ORDER BY seq")
        .fetch(db)
        .map_ok(log_row)
}

/// The first rows after the one numbered `after` that may hold texts.
pub(super) async fn rows_with_texts(db: &mut Transaction, after: i64) -> Result<Vec<LogRow>> {
    // The condition is that of the index `changes_with_texts`, word for word.
    let query = sqlx::query_as(
        r#"SELECT seq, at_ms, actor, action, subject, detail FROM changes WHERE seq > $1 AND (
            detail LIKE '%{"schema_added":%' OR detail LIKE '%{"mapping_added":%'
            OR detail LIKE '%{"revision_added":%' OR detail LIKE '%{"consumer_set":%'
            OR detail LIKE '%"sensitive":%'
        ) ORDER BY seq LIMIT 100"#,
    );
    Ok(query.bind(after).fetch(db).map_ok(log_row).try_collect().await?)
}

fn log_row(
    (seq, at_ms, actor, action, subject, detail): (
        i64,
        i64,
        String,
        String,
        Option<String>,
        String,
    ),
) -> LogRow {
    LogRow { seq, at_ms, actor, action, subject, detail }
}
