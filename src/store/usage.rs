//! The reports of running consumers, which are written without the lock and are not in the log.

use sqlx::Row;
use sqlx::any::AnyRow;

use super::{Result, Sightings, Store, Subject, Transaction, UsageRow, now_ms, sha256};

const KEPT_MS: i64 = 30 * 24 * 60 * 60 * 1000;
/// For each caller, so that one who invents names pushes out nobody else's.
const KEPT_IN_A_SUBJECT: i64 = 1000;

impl Store {
    /// `rows` must be in order, or two replicas could wait for each other. Tells whether any is new.
    pub async fn add_usage(&self, rows: &[UsageRow]) -> Result<bool> {
        let (mut db, mut has_new) = (self.unlogged().await?, false);
        for row in rows {
            has_new |= add(&mut db, row).await? == row.seen.first_ms;
        }
        db.commit().await?;
        Ok(has_new)
    }

    /// Deletes the reports that are too old or too many.
    pub async fn trim_usage(&self) -> Result<()> {
        let query = sqlx::query(
            "DELETE FROM usage_reports WHERE report_sha256 IN (
                 SELECT report_sha256 FROM (
                     SELECT report_sha256, last_seen_ms, row_number() OVER (
                         PARTITION BY context, subject, caller ORDER BY last_seen_ms DESC
                     ) AS place FROM usage_reports
                 ) ranked WHERE last_seen_ms < $1 OR place > $2
             )",
        );
        let mut db = self.unlogged().await?;
        query.bind(now_ms() - KEPT_MS).bind(KEPT_IN_A_SUBJECT).execute(&mut db).await?;
        Ok(db.commit().await?)
    }

    /// Those of consumers that have stopped too.
    pub async fn usage_of(&self, subject: &Subject) -> Result<Vec<UsageRow>> {
        let query = sqlx::query(
            "SELECT report, first_seen_ms, last_seen_ms, running_until_ms FROM usage_reports
             WHERE context = $1 AND subject = $2 AND last_seen_ms >= $3",
        );
        let query = query.bind(subject.context().as_str()).bind(subject.name());
        let rows = query.bind(now_ms() - KEPT_MS).fetch_all(&mut self.snapshot().await?).await?;
        rows.iter().map(usage_row).collect()
    }

    pub async fn running_usage(&self) -> Result<Vec<UsageRow>> {
        running_at(&mut self.snapshot().await?, now_ms()).await
    }
}

/// Gives the time at which it was first seen.
pub(super) async fn add(db: &mut Transaction, UsageRow { usage, seen }: &UsageRow) -> Result<i64> {
    let report = serde_json::to_string(usage)?;
    let saved = sqlx::query(
        "INSERT INTO usage_reports AS known (report_sha256, context, subject, caller, report,
             first_seen_ms, last_seen_ms, running_until_ms)
         VALUES ($1, $2, $3, $4, $5, $6, $7, $8)
         ON CONFLICT (report_sha256) DO UPDATE SET
             first_seen_ms = CASE WHEN known.first_seen_ms < $6 THEN known.first_seen_ms ELSE $6 END,
             last_seen_ms = CASE WHEN known.last_seen_ms > $7 THEN known.last_seen_ms ELSE $7 END,
             running_until_ms =
                 CASE WHEN known.running_until_ms > $8 THEN known.running_until_ms ELSE $8 END
         RETURNING first_seen_ms",
    )
    .bind(sha256(&report))
    .bind(usage.subject.context().as_str())
    .bind(usage.subject.name())
    .bind(&usage.caller)
    .bind(report)
    .bind(seen.first_ms)
    .bind(seen.last_ms)
    .bind(seen.running_until_ms)
    .fetch_one(db)
    .await?;
    Ok(saved.try_get(0)?)
}

/// The reports of the consumers that had not stopped by `at_ms`.
pub(super) async fn running_at(db: &mut Transaction, at_ms: i64) -> Result<Vec<UsageRow>> {
    let query = sqlx::query(
        "SELECT report, first_seen_ms, last_seen_ms, running_until_ms FROM usage_reports
         WHERE running_until_ms > $1 ORDER BY report_sha256",
    );
    query.bind(at_ms).fetch_all(db).await?.iter().map(usage_row).collect()
}

fn usage_row(row: &AnyRow) -> Result<UsageRow> {
    let (first_ms, last_ms, running_until_ms) = (row.try_get(1)?, row.try_get(2)?, row.try_get(3)?);
    let seen = Sightings { first_ms, last_ms, running_until_ms };
    Ok(UsageRow { usage: serde_json::from_str(row.try_get(0)?)?, seen })
}
