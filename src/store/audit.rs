//! The log, read as the audit trail.

use sqlx::Row;

use super::{Change, Result, Store, Subject};

/// One write: who made it, when, and what it changed.
pub struct AuditedWrite {
    pub seq: i64,
    pub at_ms: i64,
    pub actor: String,
    pub action: String,
    pub subject: Option<String>,
    pub changes: Vec<Change>,
}

impl Store {
    /// The last writes before the one numbered `before`, newest first.
    pub async fn audit(
        &self,
        subject: Option<&Subject>,
        before: i64,
        limit: u16,
    ) -> Result<Vec<AuditedWrite>> {
        let query = sqlx::query(match subject {
            Some(_) => {
                "SELECT seq, at_ms, actor, action, subject, detail FROM changes
                 WHERE seq < $1 AND subject = $3 ORDER BY seq DESC LIMIT $2"
            }
            None => {
                "SELECT seq, at_ms, actor, action, subject, detail FROM changes
                 WHERE seq < $1 ORDER BY seq DESC LIMIT $2"
            }
        });
        let query = query.bind(before).bind(i64::from(limit));
        let query = subject.into_iter().fold(query, |query, it| query.bind(it.to_string()));
        let rows = query.fetch_all(&self.pool).await?;
        let entries = rows.iter().map(|row| {
            Ok(AuditedWrite {
                seq: row.try_get(0)?,
                at_ms: row.try_get(1)?,
                actor: row.try_get(2)?,
                action: row.try_get(3)?,
                subject: row.try_get(4)?,
                changes: serde_json::from_str(row.try_get(5)?)?,
            })
        });
        entries.collect()
    }
}
