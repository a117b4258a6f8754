use super::ChangeSink;
use crate::store::{
    Change, Context, DeprecationRow, Result, StoreError, Subject, Transaction, VersionNumber,
};

pub async fn set(db: &mut Transaction, row: &DeprecationRow) -> Result<()> {
    sqlx::query(
        "INSERT INTO deprecations (context, subject, version, sunset, reason, actor, at_ms)
         VALUES ($1, $2, $3, $4, $5, $6, $7)
         ON CONFLICT (context, subject, version) DO UPDATE SET sunset = excluded.sunset,
             reason = excluded.reason, actor = excluded.actor, at_ms = excluded.at_ms",
    )
    .bind(row.subject.context().as_str())
    .bind(row.subject.name())
    .bind(row.version)
    .bind(row.sunset.to_string())
    .bind(&row.reason)
    .bind(&row.actor)
    .bind(row.at_ms)
    .execute(db)
    .await?;
    Ok(())
}

pub async fn remove(db: &mut Transaction, subject: &Subject, version: VersionNumber) -> Result<()> {
    let query = sqlx::query(
        "DELETE FROM deprecations WHERE context = $1 AND subject = $2 AND version = $3",
    );
    query.bind(subject.context().as_str()).bind(subject.name()).bind(version).execute(db).await?;
    Ok(())
}

pub async fn load(db: &mut Transaction, sink: ChangeSink<'_>) -> Result<()> {
    let query = sqlx::query_as::<_, (String, String, _, String, _, _, _)>(
        "SELECT context, subject, version, sunset, reason, actor, at_ms FROM deprecations",
    );
    for (context, subject, version, sunset, reason, actor, at_ms) in query.fetch_all(db).await? {
        let subject = Subject::new(Context::new(&context), &subject);
        let sunset = sunset.parse().map_err(StoreError::unreadable)?;
        sink(Change::DeprecationSet(DeprecationRow {
            subject,
            version,
            sunset,
            reason,
            actor,
            at_ms,
        }));
    }
    Ok(())
}
