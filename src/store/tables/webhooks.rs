use super::ChangeSink;
use crate::store::{Change, Result, StoreError, Transaction, WebhookRow};

pub async fn set(db: &mut Transaction, row: &WebhookRow) -> Result<()> {
    let query = sqlx::query(
        "INSERT INTO webhooks (name, definition) VALUES ($1, $2)
         ON CONFLICT (name) DO UPDATE SET definition = excluded.definition",
    );
    query.bind(&row.name).bind(serde_json::to_string(row)?).execute(&mut *db).await?;
    let query = sqlx::query(
        "INSERT INTO webhook_progress (name, seq)
         VALUES ($1, (SELECT coalesce(max(seq), 0) FROM changes)) ON CONFLICT (name) DO NOTHING",
    );
    query.bind(&row.name).execute(&mut *db).await?;
    resume(db, &row.name, None).await
}

/// It ends any claim, so that a replica which is at work starts afresh.
pub async fn resume(db: &mut Transaction, name: &str, after: Option<i64>) -> Result<()> {
    let query = sqlx::query(
        "UPDATE webhook_progress SET failures = 0, last_error = '', gone = 0, due_at_ms = 0, claim = 0
         WHERE name = $1",
    );
    query.bind(name).execute(&mut *db).await?;
    if let Some(seq) = after {
        let query =
            sqlx::query("UPDATE webhook_progress SET seq = $1, events_done = 0 WHERE name = $2");
        query.bind(seq).bind(name).execute(db).await?;
    }
    Ok(())
}

pub async fn remove(db: &mut Transaction, name: &str) -> Result<()> {
    for sql in
        ["DELETE FROM webhooks WHERE name = $1", "DELETE FROM webhook_progress WHERE name = $1"]
    {
        sqlx::query(sql).bind(name).execute(&mut *db).await?;
    }
    Ok(())
}

pub async fn get(db: &mut Transaction, name: &str) -> Result<Option<Change>> {
    let query = sqlx::query_as("SELECT name, definition FROM webhooks WHERE name = $1");
    query.bind(name).fetch_optional(db).await?.map(webhook).transpose()
}

pub async fn load(db: &mut Transaction, sink: ChangeSink<'_>) -> Result<()> {
    for row in sqlx::query_as("SELECT name, definition FROM webhooks").fetch_all(db).await? {
        sink(webhook(row)?);
    }
    Ok(())
}

/// The parser's own error could quote a secret.
fn webhook((name, definition): (String, String)) -> Result<Change> {
    let row = serde_json::from_str(&definition);
    row.map(Change::WebhookSet).map_err(|_| StoreError::unreadable(format!("the webhook {name}")))
}
