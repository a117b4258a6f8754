//! The log, read as the audit trail.

use sqlx::Row;
use sqlx::any::AnyRow;

use super::{LoggedChange, Result, Store, Subject, log};

/// One write: who made it, when, and what it changed.
pub struct AuditedWrite {
    pub seq: i64,
    pub at_ms: i64,
    pub actor: String,
    pub action: String,
    pub subject: Option<String>,
    pub changes: Vec<LoggedChange>,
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
        let rows = query.fetch_all(&mut self.snapshot().await?).await?;
        rows.iter().map(audited_write).collect()
    }

    /// The first writes after the one numbered `after`, oldest first.
    pub async fn writes_after(&self, after: i64, limit: u16) -> Result<Vec<AuditedWrite>> {
        let query = sqlx::query(
            "SELECT seq, at_ms, actor, action, subject, detail FROM changes
             WHERE seq > $1 ORDER BY seq LIMIT $2",
        );
        let query = query.bind(after).bind(i64::from(limit));
        query.fetch_all(&mut self.snapshot().await?).await?.iter().map(audited_write).collect()
    }
}

fn audited_write(row: &AnyRow) -> Result<AuditedWrite> {
    // A replica of release 0.1 may have logged it since this one started.
    let logged = log::parse_detail(row.try_get(0)?, row.try_get(5)?)?.into_iter();
    Ok(AuditedWrite {
        seq: row.try_get(0)?,
        at_ms: row.try_get(1)?,
        actor: row.try_get(2)?,
        action: row.try_get(3)?,
        subject: row.try_get(4)?,
        changes: logged.map(LoggedChange::without_texts).collect::<Result<_>>()?,
    })
}
