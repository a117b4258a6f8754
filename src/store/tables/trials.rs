use futures_util::TryStreamExt;
use sqlx::Row;
use sqlx::any::AnyRow;

use super::ChangeSink;
use crate::store::{Change, Result, Transaction, TrialKey, TrialRow};

pub async fn set(db: &mut Transaction, row: &TrialRow) -> Result<()> {
    sqlx::query(
        "INSERT INTO mapping_trials (mapping_id, revision, actor, input, at_ms, counts)
         VALUES ($1, $2, $3, $4, $5, $6)
         ON CONFLICT (mapping_id, revision, actor, input)
         DO UPDATE SET at_ms = excluded.at_ms, counts = excluded.counts",
    )
    .bind(row.key.mapping)
    .bind(row.key.revision)
    .bind(&row.key.actor)
    .bind(&row.key.input)
    .bind(row.at_ms)
    .bind(serde_json::to_string(&row.counts)?)
    .execute(db)
    .await?;
    Ok(())
}

pub async fn get(db: &mut Transaction, key: &TrialKey) -> Result<Option<Change>> {
    let query = sqlx::query(
        "SELECT mapping_id, revision, actor, input, at_ms, counts FROM mapping_trials
         WHERE mapping_id = $1 AND revision = $2 AND actor = $3 AND input = $4",
    );
    let query = query.bind(key.mapping).bind(key.revision).bind(&key.actor).bind(&key.input);
    query.fetch_optional(db).await?.map(trial).transpose()
}

pub async fn load(db: &mut Transaction, sink: ChangeSink<'_>) -> Result<()> {
    let mut rows = sqlx::query(
        "SELECT mapping_id, revision, actor, input, at_ms, counts FROM mapping_trials
         ORDER BY mapping_id, at_ms",
    )
    .fetch(db);
    while let Some(row) = rows.try_next().await? {
        sink(trial(row)?);
    }
    Ok(())
}

fn trial(row: AnyRow) -> Result<Change> {
    Ok(Change::TrialSet(Box::new(TrialRow {
        key: TrialKey {
            mapping: row.try_get(0)?,
            revision: row.try_get(1)?,
            actor: row.try_get(2)?,
            input: row.try_get(3)?,
        },
        at_ms: row.try_get(4)?,
        counts: serde_json::from_str(row.try_get(5)?)?,
    })))
}
