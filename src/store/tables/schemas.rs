use std::collections::HashMap;

use futures_util::TryStreamExt;
use sqlx::{AnyConnection, Row};

use super::ChangeSink;
use crate::store::{Change, Content, Context, Reference, Result, SchemaId, SchemaRow, StoreError};

pub async fn add(db: &mut AnyConnection, row: &SchemaRow) -> Result<()> {
    let content = &row.content;
    sqlx::query(
        "INSERT INTO schemas (context, id, guid, schema_type, schema_text, metadata, rule_set)
         VALUES ($1, $2, $3, $4, $5, $6, $7)",
    )
    .bind(row.context.as_str())
    .bind(row.id)
    .bind(row.guid.to_string())
    .bind(content.format.as_str())
    .bind(content.text.as_str())
    .bind(content.metadata.as_ref().map(serde_json::to_string).transpose()?)
    .bind(content.rule_set.as_ref().map(serde_json::to_string).transpose()?)
    .execute(&mut *db)
    .await?;
    for (ordinal, reference) in (1_i32..).zip(&content.references) {
        sqlx::query(
            "INSERT INTO schema_references (context, schema_id, ordinal, name, subject, version)
             VALUES ($1, $2, $3, $4, $5, $6)",
        )
        .bind(row.context.as_str())
        .bind(row.id)
        .bind(ordinal)
        .bind(reference.name.as_str())
        .bind(reference.subject.as_str())
        .bind(reference.version)
        .execute(&mut *db)
        .await?;
    }
    Ok(())
}

pub async fn remove(db: &mut AnyConnection, context: &Context, id: SchemaId) -> Result<()> {
    sqlx::query("DELETE FROM schemas WHERE context = $1 AND id = $2")
        .bind(context.as_str())
        .bind(id)
        .execute(db)
        .await?;
    Ok(())
}

pub async fn load(db: &mut AnyConnection, sink: ChangeSink<'_>) -> Result<()> {
    let mut references = load_references(db).await?;
    let mut rows = sqlx::query(
        "SELECT context, id, guid, schema_type, schema_text, metadata, rule_set FROM schemas",
    )
    .fetch(db);
    while let Some(row) = rows.try_next().await? {
        let (context, id) = (Context::new(row.try_get(0)?), row.try_get(1)?);
        let guid = row.try_get::<&str, _>(2)?.parse().map_err(StoreError::unreadable)?;
        let content = Content {
            format: row.try_get::<&str, _>(3)?.parse().map_err(StoreError::unreadable)?,
            text: row.try_get(4)?,
            references: references.remove(&(context.clone(), id)).unwrap_or_default(),
            metadata: row.try_get::<Option<&str>, _>(5)?.map(serde_json::from_str).transpose()?,
            rule_set: row.try_get::<Option<&str>, _>(6)?.map(serde_json::from_str).transpose()?,
        };
        sink(Change::SchemaAdded(Box::new(SchemaRow { context, id, guid, content })));
    }
    Ok(())
}

async fn load_references(
    db: &mut AnyConnection,
) -> Result<HashMap<(Context, SchemaId), Vec<Reference>>> {
    let mut references: HashMap<_, Vec<_>> = HashMap::new();
    let mut rows = sqlx::query_as::<_, (String, SchemaId, String, String, i32)>(
        "SELECT context, schema_id, name, subject, version FROM schema_references
         ORDER BY context, schema_id, ordinal",
    )
    .fetch(db);
    while let Some((context, id, name, subject, version)) = rows.try_next().await? {
        let of_schema = references.entry((Context::new(&context), id)).or_default();
        of_schema.push(Reference { name, subject, version });
    }
    Ok(references)
}
