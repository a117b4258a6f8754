//! How far each webhook has got. Replicas take turns at it by claims, without the lock.

use sqlx::Row;
use sqlx::any::AnyRow;

use super::{Result, Store, Transaction, WebhookProgress, now_ms};

/// The right to deliver one webhook's events, until its `due_at_ms`.
pub struct DeliveryClaim {
    token: i64,
    pub progress: WebhookProgress,
}

impl Store {
    pub async fn webhook_progress(&self) -> Result<Vec<WebhookProgress>> {
        all(&mut self.snapshot().await?).await
    }

    /// Nothing if it is not due, as when another replica was first.
    pub async fn claim_delivery(&self, name: &str, until_ms: i64) -> Result<Option<DeliveryClaim>> {
        let query = sqlx::query(
            "UPDATE webhook_progress SET claim = $1, due_at_ms = $2
             WHERE name = $3 AND due_at_ms <= $4 AND gone = 0
             RETURNING name, seq, events_done, failures, last_error, gone, due_at_ms",
        );
        let (token, mut db) = (fastrand::i64(1..), self.unlogged().await?);
        let query = query.bind(token).bind(until_ms).bind(name).bind(now_ms());
        let claimed = query.fetch_all(&mut db).await?.first().map(progress).transpose()?;
        db.commit().await?;
        Ok(claimed.map(|progress| DeliveryClaim { token, progress }))
    }

    /// Whether the claim still held. If not, nothing is saved.
    pub async fn save_delivery(&self, claim: &DeliveryClaim) -> Result<bool> {
        let mut db = self.unlogged().await?;
        let is_saved = save(&mut db, &claim.progress, claim.token).await?;
        db.commit().await?;
        Ok(is_saved)
    }
}

pub(super) async fn all(db: &mut Transaction) -> Result<Vec<WebhookProgress>> {
    let query = sqlx::query(
        "SELECT name, seq, events_done, failures, last_error, gone, due_at_ms FROM webhook_progress
         ORDER BY name",
    );
    query.fetch_all(db).await?.iter().map(progress).collect()
}

/// For a webhook that was just stored, and that nobody has claimed.
pub(super) async fn restore(db: &mut Transaction, progress: &WebhookProgress) -> Result<()> {
    save(db, progress, 0).await.map(drop)
}

async fn save(db: &mut Transaction, progress: &WebhookProgress, token: i64) -> Result<bool> {
    let outcome = sqlx::query(
        "UPDATE webhook_progress SET seq = $1, events_done = $2, failures = $3, last_error = $4,
             gone = $5, due_at_ms = $6 WHERE name = $7 AND claim = $8",
    )
    .bind(progress.seq)
    .bind(progress.events_done)
    .bind(progress.failures)
    .bind(&progress.last_error)
    .bind(i32::from(progress.is_gone))
    .bind(progress.due_at_ms)
    .bind(&progress.name)
    .bind(token)
    .execute(db)
    .await?;
    Ok(outcome.rows_affected() > 0)
}

fn progress(row: &AnyRow) -> Result<WebhookProgress> {
    Ok(WebhookProgress {
        name: row.try_get(0)?,
        seq: row.try_get(1)?,
        events_done: row.try_get(2)?,
        failures: row.try_get(3)?,
        last_error: row.try_get(4)?,
        is_gone: row.try_get::<i32, _>(5)? != 0,
        due_at_ms: row.try_get(6)?,
    })
}
