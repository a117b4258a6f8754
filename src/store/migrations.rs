//! Brings a database that an earlier release wrote, or an empty one, up to date.

use sqlx::SqlSafeStr;
use sqlx::migrate::{Migration, MigrationType, Migrator};

use super::{Result, Store, StoreError, Transaction, log};

const MIGRATIONS: [(i64, &str, &str); 7] = [
    (1, "registry", include_str!("../../migrations/0001_registry.sql")),
    (2, "mappings", include_str!("../../migrations/0002_mappings.sql")),
    (3, "models", include_str!("../../migrations/0003_models.sql")),
    (4, "access", include_str!("../../migrations/0004_access.sql")),
    (5, "recovery", include_str!("../../migrations/0005_recovery.sql")),
    (6, "impact", include_str!("../../migrations/0006_impact.sql")),
    (7, "trials", include_str!("../../migrations/0007_trials.sql")),
];
const LATEST: i64 = MIGRATIONS[MIGRATIONS.len() - 1].0;

impl Store {
    /// It writes only if there is something to do, so a replica starts on a full disk too.
    pub(super) async fn migrate(&self) -> Result<()> {
        let applied = sqlx::query_scalar("SELECT max(version) FROM _sqlx_migrations");
        // An empty database lacks the table. Any other failure comes again below.
        let applied: Option<i64> = applied.fetch_one(&mut self.snapshot().await?).await.ok();
        match applied {
            Some(LATEST) => {}
            Some(found @ LATEST..) => {
                return Err(StoreError::LaterRelease { found, known: LATEST });
            }
            _ => self.apply_migrations().await?,
        }
        self.strip_logged_texts().await
    }

    async fn apply_migrations(&self) -> Result<()> {
        let migrations = MIGRATIONS.map(|(version, name, sql)| {
            Migration::new(version, name.into(), MigrationType::Simple, sql.into_sql_str(), false)
        });
        let mut migrator = Migrator::with_migrations(migrations.into());
        // Its own lock belongs to a session, which a pooler would hand on with the lock held.
        migrator.set_locking(false);
        let mut lock = self.lock().await?;
        let outcome = match &mut lock.db {
            Transaction::Postgres(db) => migrator.run(&mut **db).await,
            Transaction::Sqlite(db) => migrator.run(&mut **db).await,
        };
        outcome.map_err(sqlx::Error::from)?;
        if lock.recorded_identity().await?.is_empty() {
            lock.record_identity().await?;
        }
        Ok(lock.db.commit().await?)
    }

    /// A page at a time, so that other replicas' writes go on.
    async fn strip_logged_texts(&self) -> Result<()> {
        let (mut after, mut stripped_any) = (0, false);
        loop {
            let page = log::rows_with_texts(&mut self.snapshot().await?, after).await?;
            let Some(last) = page.last() else { break };
            after = last.seq;
            let mut stripped = Vec::new();
            for mut row in page {
                if row.strip_texts()? {
                    stripped.push(row);
                }
            }
            if !stripped.is_empty() {
                let mut db = self.lock().await?.db;
                for row in stripped {
                    row.update_detail(&mut db).await?;
                }
                db.commit().await?;
                stripped_any = true;
            }
        }
        if stripped_any && let Self::Sqlite(sqlite) = self {
            sqlite.rebuild().await;
        }
        Ok(())
    }
}
