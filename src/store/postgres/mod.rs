//! What is done PostgreSQL's own way.

mod hosts;
mod url;

use std::time::Duration;

use arc_swap::ArcSwap;
use sqlx::postgres::{PgListener, PgPoolOptions};
use sqlx::{AssertSqlSafe, Executor};
use tokio::sync::Notify;
use tokio::time::{sleep, timeout};

use self::hosts::{CONNECT_TIMEOUT, ConnectedHost};
pub use self::url::PostgresUrl;
use super::identity::Identity;
use super::{Result, StoreError, Transaction};

const CHANNEL: &str = "compound_changes";
const RELISTEN_DELAY: Duration = Duration::from_secs(1);
/// A pooler takes a connection even while its database is away.
const BEGIN_TIMEOUT: Duration = Duration::from_secs(5);

/// A replica that freezes loses its locks after a minute. The server has to end the wait for a lock,
/// since a query that we abandoned would keep its connection busy.
const TIMEOUTS: &str = "
    SET LOCAL idle_in_transaction_session_timeout = '60s';
    SET LOCAL lock_timeout = '10s'";

/// The number is "compound" in ASCII. A commit is durable even where the server's default is not.
const LOCK: &str = "
    SELECT set_config('synchronous_commit', 'on', true)
        WHERE current_setting('synchronous_commit') = 'off';
    SELECT 1 FROM pg_advisory_xact_lock(7165065861843480164)";

/// Between them they change with a promotion, a recovery to a point in time and a restored dump.
/// The timeline is read from the log's position, since the control file has it only after a checkpoint.
const IDENTITY: [&str; 4] = [
    "SELECT 'cluster', system_identifier::text FROM pg_control_system()",
    "SELECT 'timeline', left(pg_walfile_name(pg_current_wal_lsn()), 8) WHERE NOT pg_is_in_recovery()",
    "SELECT 'database', oid::text FROM pg_database WHERE datname = current_database()",
    "SELECT 'table', coalesce(to_regclass('changes')::oid, 0)::text",
];

/// The classes of error for what is unsupported, undefined or forbidden, or switched off.
const UNAVAILABLE: [&str; 3] = ["0A", "42", "55"];

pub struct Postgres {
    url: PostgresUrl,
    host: ArcSwap<ConnectedHost>,
    /// Those of [`IDENTITY`] that this server answers.
    identity_query: String,
}

impl Postgres {
    pub async fn connect(url: PostgresUrl) -> Result<Self> {
        let host = hosts::choose(&url).await?;
        let mut answered = Vec::new();
        for query in IDENTITY {
            match timeout(BEGIN_TIMEOUT, host.pool.execute(query)).await? {
                Ok(_) => answered.push(query),
                Err(sqlx::Error::Database(error))
                    if error
                        .code()
                        .is_some_and(|it| UNAVAILABLE.iter().any(|c| it.starts_with(c))) =>
                {
                    tracing::warn!(%error, "a restore or a failover may go unnoticed");
                }
                Err(error) => return Err(error.into()),
            }
        }
        Ok(Self {
            url,
            host: ArcSwap::from_pointee(host),
            identity_query: answered.join(" UNION ALL "),
        })
    }

    pub async fn snapshot(&self) -> Result<Transaction> {
        self.begin("BEGIN ISOLATION LEVEL REPEATABLE READ").await
    }

    pub async fn lock(&self) -> Result<Transaction> {
        let mut locked = self.unlogged().await?;
        locked.execute(LOCK).await?;
        Ok(locked)
    }

    pub async fn unlogged(&self) -> Result<Transaction> {
        // Only at this level does a read after a lock see what its last holder wrote.
        let mut db = self.begin("BEGIN ISOLATION LEVEL READ COMMITTED").await?;
        db.execute(TIMEOUTS).await?;
        Ok(db)
    }

    pub async fn identity(&self, db: &mut Transaction) -> Result<Identity> {
        Ok(sqlx::query_as(AssertSqlSafe(self.identity_query.as_str())).fetch_all(db).await?)
    }

    /// Listeners hear of it when `db` commits.
    pub async fn announce(db: &mut Transaction) -> Result<()> {
        sqlx::query("SELECT 1 FROM pg_notify($1, '')").bind(CHANNEL).execute(db).await?;
        Ok(())
    }

    /// Rings `bell` for each announcement. It never ends.
    pub async fn listen(&self, bell: &Notify) {
        loop {
            let host = self.host.load_full();
            if host.is_direct
                && let Err(error) = listen(&host, bell).await
            {
                tracing::debug!(%error, "not listening for writes");
            }
            sleep(RELISTEN_DELAY).await;
        }
    }

    pub async fn close(&self) {
        self.host.load_full().pool.close().await;
    }

    /// Moves to another host if the present one has gone, or no longer takes writes.
    async fn begin(&self, statement: &'static str) -> Result<Transaction> {
        let attempt = async || {
            let host = self.host.load_full();
            let begun = timeout(BEGIN_TIMEOUT, host.pool.begin_with(statement)).await;
            Ok(Transaction::Postgres(begun.map_err(|_| StoreError::Unreachable)??))
        };
        if self.url.hosts.len() > 1 {
            if let Ok(mut db) = attempt().await
                && takes_writes(&mut db).await
            {
                return Ok(db);
            }
            self.host.store(hosts::choose(&self.url).await?.into());
        }
        attempt().await
    }
}

async fn takes_writes(db: &mut Transaction) -> bool {
    let asked = sqlx::query_scalar::<_, String>("SHOW transaction_read_only").fetch_one(db);
    matches!(timeout(BEGIN_TIMEOUT, asked).await, Ok(Ok(answer)) if answer == "off")
}

async fn listen(host: &ConnectedHost, bell: &Notify) -> sqlx::Result<()> {
    let own = PgPoolOptions::new().max_connections(1).acquire_timeout(CONNECT_TIMEOUT);
    let own = own.connect_lazy_with(host.pool.connect_options().as_ref().clone());
    let mut listener = PgListener::connect_with(&own).await?;
    listener.listen(CHANNEL).await?;
    loop {
        listener.try_recv().await?;
        bell.notify_one();
    }
}
