//! Schemas and versions as the view holds them: parsed and rendered on first use, and only once.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};

use compound_schema::{Import, Schema, SchemaError, Strictness};

use super::View;
use crate::registry::{Error, Result};
use crate::store::{
    Content, Context, Guid, Reference, SchemaId, SchemaRow, Subject, VersionNumber, VersionRow,
};

static PARSES: AtomicU64 = AtomicU64::new(0);

pub struct StoredSchema {
    pub context: Context,
    pub id: SchemaId,
    pub guid: Guid,
    pub content: Content,
    parsed: OnceLock<Result<Arc<Schema>, Box<SchemaError>>>,
}

impl StoredSchema {
    pub fn new(row: SchemaRow) -> Self {
        let SchemaRow { context, id, guid, content } = row;
        Self { context, id, guid, content, parsed: OnceLock::new() }
    }

    /// How many stored schemas this process has parsed. Each is kept, so its memory follows this.
    pub fn parse_count() -> u64 {
        PARSES.load(Ordering::Relaxed)
    }
}

pub struct Version {
    pub subject: Subject,
    pub number: VersionNumber,
    pub schema: Arc<StoredSchema>,
    pub created_at_ms: i64,
    /// Soft-deleted.
    pub deleted: bool,
    /// The reply to a read by id, which is most of a registry's traffic.
    pub reply_by_id: OnceLock<Arc<[u8]>>,
}

impl Version {
    pub fn new(row: VersionRow, schema: Arc<StoredSchema>) -> Self {
        let VersionRow { subject, version: number, created_at_ms, deleted, .. } = row;
        Self { subject, number, schema, created_at_ms, deleted, reply_by_id: OnceLock::new() }
    }

    pub fn id(&self) -> SchemaId {
        self.schema.id
    }

    pub fn content(&self) -> &Content {
        &self.schema.content
    }

    pub fn row(&self) -> VersionRow {
        VersionRow {
            subject: self.subject.clone(),
            version: self.number,
            id: self.id(),
            created_at_ms: self.created_at_ms,
            deleted: self.deleted,
        }
    }
}

impl View {
    /// The first call for a schema parses it, so this belongs off the async workers.
    pub fn parsed(&self, stored: &StoredSchema) -> Result<Arc<Schema>> {
        let outcome = match stored.parsed.get() {
            Some(outcome) => outcome,
            None => {
                let Content { format, text, references, .. } = &stored.content;
                let imports = self.imports(&stored.context, references)?;
                stored.parsed.get_or_init(|| {
                    PARSES.fetch_add(1, Ordering::Relaxed);
                    let parsed = Schema::parse_as(*format, text, imports, Strictness::Lenient);
                    parsed.map(Arc::new).map_err(Box::new)
                })
            }
        };
        outcome.clone().map_err(|error| {
            Error::Internal(format!("the stored schema {} does not parse: {error}", stored.id))
        })
    }

    /// The schemas that `references` name. Parsing bounds how long a stored chain of them can be.
    pub(in crate::registry) fn imports(
        &self,
        referrer: &Context,
        references: &[Reference],
    ) -> Result<Vec<Import>> {
        let import = |reference: &Reference| {
            let schema = self.parsed(&self.referenced(referrer, reference)?.schema)?;
            Ok(Import { name: reference.name.clone(), schema })
        };
        references.iter().map(import).collect()
    }

    /// The version that `reference` names, which may be soft-deleted.
    pub(in crate::registry) fn referenced(
        &self,
        referrer: &Context,
        reference: &Reference,
    ) -> Result<&Arc<Version>> {
        let subject = reference.target(referrer);
        let found = self.history(&subject).and_then(|history| match reference.version {
            -1 => history.latest(),
            number => history.get(number),
        });
        found.ok_or_else(|| Error::BadReference {
            name: reference.name.clone(),
            subject,
            version: reference.version,
            problem: "does not exist",
        })
    }
}
