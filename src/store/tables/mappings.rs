use futures_util::TryStreamExt;
use sqlx::Row;
use sqlx::any::AnyRow;

use super::ChangeSink;
use crate::store::{
    Change, Context, EventRow, MappingId, MappingRow, Result, RevisionNumber, RevisionRow, Subject,
    Transaction,
};

pub async fn use_ids(db: &mut Transaction, max_id: MappingId) -> Result<()> {
    let query = sqlx::query(
        "INSERT INTO counters (name, value) VALUES ('mapping', $1)
         ON CONFLICT (name) DO UPDATE SET value = excluded.value",
    );
    query.bind(max_id).execute(db).await?;
    Ok(())
}

pub async fn add(db: &mut Transaction, row: &MappingRow) -> Result<()> {
    sqlx::query(
        "INSERT INTO mappings (id, context, subject, source, target) VALUES ($1, $2, $3, $4, $5)
         ON CONFLICT (id) DO UPDATE SET source = excluded.source, target = excluded.target",
    )
    .bind(row.id)
    .bind(row.subject.context().as_str())
    .bind(row.subject.name())
    .bind(serde_json::to_string(&row.source)?)
    .bind(serde_json::to_string(&row.target)?)
    .execute(db)
    .await?;
    Ok(())
}

pub async fn remove(db: &mut Transaction, id: MappingId) -> Result<()> {
    sqlx::query("DELETE FROM mapping_trials WHERE mapping_id = $1")
        .bind(id)
        .execute(&mut *db)
        .await?;
    sqlx::query("DELETE FROM mappings WHERE id = $1").bind(id).execute(db).await?;
    Ok(())
}

pub async fn add_revision(db: &mut Transaction, row: &RevisionRow) -> Result<()> {
    sqlx::query(
        "INSERT INTO mapping_revisions (mapping_id, revision, stl, report, expires_at_ms)
         VALUES ($1, $2, $3, $4, $5)",
    )
    .bind(row.mapping)
    .bind(row.revision)
    .bind(&row.stl)
    .bind(&row.report)
    .bind(row.expires_at_ms)
    .execute(db)
    .await?;
    Ok(())
}

pub async fn add_event(db: &mut Transaction, row: &EventRow) -> Result<()> {
    sqlx::query(
        "INSERT INTO mapping_events (mapping_id, ordinal, action, revision, actor, at_ms, note)
         VALUES ($1, $2, $3, $4, $5, $6, $7)",
    )
    .bind(row.mapping)
    .bind(row.ordinal)
    .bind(row.action.as_str())
    .bind(row.revision)
    .bind(&row.actor)
    .bind(row.at_ms)
    .bind(&row.note)
    .execute(db)
    .await?;
    Ok(())
}

pub async fn get(db: &mut Transaction, id: MappingId) -> Result<Option<Change>> {
    let query =
        sqlx::query("SELECT id, context, subject, source, target FROM mappings WHERE id = $1");
    query.bind(id).fetch_optional(db).await?.map(mapping).transpose()
}

pub async fn get_revision(
    db: &mut Transaction,
    id: MappingId,
    number: RevisionNumber,
) -> Result<Option<Change>> {
    let query = sqlx::query(
        "SELECT mapping_id, revision, stl, report, expires_at_ms FROM mapping_revisions
         WHERE mapping_id = $1 AND revision = $2",
    );
    query.bind(id).bind(number).fetch_optional(db).await?.map(revision).transpose()
}

pub async fn load(db: &mut Transaction, sink: ChangeSink<'_>) -> Result<()> {
    let counter = sqlx::query_scalar("SELECT value FROM counters WHERE name = 'mapping'");
    if let Some(max_id) = counter.fetch_optional(&mut *db).await? {
        sink(Change::MappingIdsUsed { max_id });
    }
    load_mappings(db, sink).await?;
    load_revisions(db, sink).await?;
    load_events(db, sink).await
}

async fn load_mappings(db: &mut Transaction, sink: ChangeSink<'_>) -> Result<()> {
    let mut rows =
        sqlx::query("SELECT id, context, subject, source, target FROM mappings ORDER BY id")
            .fetch(db);
    while let Some(row) = rows.try_next().await? {
        sink(mapping(row)?);
    }
    Ok(())
}

async fn load_revisions(db: &mut Transaction, sink: ChangeSink<'_>) -> Result<()> {
    let mut rows = sqlx::query(
        "SELECT mapping_id, revision, stl, report, expires_at_ms FROM mapping_revisions
         ORDER BY mapping_id, revision",
    )
    .fetch(db);
    while let Some(row) = rows.try_next().await? {
        sink(revision(row)?);
    }
    Ok(())
}

async fn load_events(db: &mut Transaction, sink: ChangeSink<'_>) -> Result<()> {
    let mut rows = sqlx::query(
        "SELECT mapping_id, ordinal, action, revision, actor, at_ms, note FROM mapping_events
         ORDER BY mapping_id, ordinal",
    )
    .fetch(db);
    while let Some(row) = rows.try_next().await? {
        sink(Change::MappingEventAdded(EventRow {
            mapping: row.try_get(0)?,
            ordinal: row.try_get(1)?,
            action: serde_json::from_value(row.try_get::<String, _>(2)?.into())?,
            revision: row.try_get(3)?,
            actor: row.try_get(4)?,
            at_ms: row.try_get(5)?,
            note: row.try_get(6)?,
        }));
    }
    Ok(())
}

fn mapping(row: AnyRow) -> Result<Change> {
    Ok(Change::MappingAdded(Box::new(MappingRow {
        id: row.try_get(0)?,
        subject: Subject::new(Context::new(row.try_get(1)?), row.try_get(2)?),
        source: serde_json::from_str(row.try_get(3)?)?,
        target: serde_json::from_str(row.try_get(4)?)?,
    })))
}

fn revision(row: AnyRow) -> Result<Change> {
    Ok(Change::RevisionAdded(RevisionRow {
        mapping: row.try_get(0)?,
        revision: row.try_get(1)?,
        stl: row.try_get(2)?,
        report: row.try_get(3)?,
        expires_at_ms: row.try_get(4)?,
    }))
}
