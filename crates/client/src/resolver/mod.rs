//! Converts Kafka messages of any version of a subject to the one schema that a consumer reads.

mod approved;
mod cache;
mod error;
mod message_schema;

use std::convert::Infallible;
use std::fmt;
use std::sync::Arc;
use std::time::Duration;

pub use approved::MappingFetcher;
use cache::{CachePublisher, RefreshingCache};
use compound_dataflow::{
    Frame, MessageConverter, MessageError, Plan, RecordFormat, Runner, SchemaId,
};
use compound_schema::Schema;
pub use error::ResolveError;
pub use message_schema::MessageSchema;
use tokio::runtime::Runtime;

use super::Client;

type Result<T> = std::result::Result<T, ResolveError>;

/// Reads the writer's id in each message, and runs the approved mapping from that schema.
///
/// A mapping is fetched and compiled once. From then on no message waits for the registry, which
/// may be down. A thread of the resolver's own asks from time to time whether the mapping still
/// stands, and takes up a new revision or a revocation.
///
/// Each thread or task converts with a clone, and the clones share what has been fetched.
///
/// ```no_run
/// use compound_client::{Client, Resolver};
/// use compound_schema::{Format, Schema};
///
/// # async fn consume(message: &[u8]) -> Result<(), Box<dyn std::error::Error>> {
/// let schema = Schema::parse(Format::Avro, &std::fs::read_to_string("reading.avsc")?)?;
/// let client = Client::new("http://127.0.0.1:8081")?;
/// let mut resolver = Resolver::builder(client, "readings-value", schema).build()?;
///
/// let mut json = Vec::new();
/// resolver.convert(message, None, &mut json).await?;
/// # Ok(())
/// # }
/// ```
#[derive(Clone)]
pub struct Resolver {
    source: Arc<PlanSource>,
    writers: RefreshingCache<SchemaId, Arc<Schema>, Arc<Schema>>,
    /// By the writer's id and message indexes.
    plans: RefreshingCache<(SchemaId, Vec<usize>), Plan, Runner>,
    background: Arc<BackgroundRuntime>,
}

/// The settings of a [`Resolver`].
#[derive(Debug)]
#[must_use]
pub struct ResolverBuilder {
    client: Client,
    subject: String,
    schema: Arc<Schema>,
    message: Option<String>,
    format: RecordFormat,
    period: Duration,
}

/// Where plans come from.
struct PlanSource {
    approvals: MappingFetcher,
    format: RecordFormat,
    period: Duration,
}

struct BackgroundRuntime(Option<Runtime>);

impl Resolver {
    /// `schema` is the consumer's: a version of `subject`, or what it declared that it reads.
    pub fn builder(
        client: Client,
        subject: &str,
        schema: impl Into<Arc<Schema>>,
    ) -> ResolverBuilder {
        ResolverBuilder {
            client,
            subject: subject.to_owned(),
            schema: schema.into(),
            message: None,
            format: RecordFormat::Json,
            period: Duration::from_secs(10),
        }
    }

    /// Appends the message's record, in the consumer's schema and with no framing, to `out`.
    ///
    /// `header` is as for [`Frame::parse`]. An error leaves `out` as it was, and so does dropping
    /// the future. It runs on any executor, and waits only at a writer that it has no mapping from.
    pub async fn convert(
        &mut self,
        message: &[u8],
        header: Option<&[u8]>,
        out: &mut Vec<u8>,
    ) -> Result<()> {
        let (frame, source) = (Frame::parse(message, header)?, &self.source);
        let writer =
            self.writers.get(frame.id(), |&id, to| source.clone().keep_schema(id, to)).await?;
        let (indexes, payload) = frame.contents(writer.format())?;
        let keep = |key: &(_, _), to| source.clone().keep_plan(writer.clone(), key.clone(), to);
        Ok(self.plans.get((frame.id(), indexes), keep).await?.convert(payload, out)?)
    }

    /// [`Resolver::convert`] for a program that is not async. Panics within a Tokio task.
    pub fn blocking_convert(
        &mut self,
        message: &[u8],
        header: Option<&[u8]>,
        out: &mut Vec<u8>,
    ) -> Result<()> {
        let background = self.background.clone();
        let runtime = background.0.as_ref().expect("it is there until it is dropped");
        runtime.block_on(self.convert(message, header, out))
    }
}

impl ResolverBuilder {
    /// How records come out. The default is JSON; `Confluent` is the schema's own encoding.
    pub fn format(self, format: RecordFormat) -> Self {
        Self { format, ..self }
    }

    /// The full name of the Protobuf message that the consumer reads. The default is the first.
    pub fn message(self, name: &str) -> Self {
        Self { message: Some(name.to_owned()), ..self }
    }

    /// How soon a revocation is noticed. The default is 10 seconds.
    pub fn revalidate_every(self, period: Duration) -> Self {
        Self { period, ..self }
    }

    /// Fails if the schema has no such message, or does not suit the format. It makes no request.
    pub fn build(self) -> Result<Resolver> {
        let Self { client, subject, schema, message, format, period } = self;
        let reader = MessageSchema::named(schema, message.as_deref())?;
        format.ensure_suits(&reader.model).map_err(ResolveError::unusable)?;
        let approvals = MappingFetcher { client, subject, reader };
        let runtime = tokio::runtime::Builder::new_multi_thread()
            .worker_threads(1)
            .thread_name("compound-resolver")
            .enable_all()
            .build()
            .map_err(ResolveError::unusable)?;
        Ok(Resolver {
            source: Arc::new(PlanSource { approvals, format, period }),
            writers: RefreshingCache::new(runtime.handle().clone(), Arc::clone),
            plans: RefreshingCache::new(runtime.handle().clone(), Plan::runner),
            background: Arc::new(BackgroundRuntime(Some(runtime))),
        })
    }
}

impl PlanSource {
    async fn keep_schema(
        self: Arc<Self>,
        id: SchemaId,
        to: CachePublisher<Arc<Schema>>,
    ) -> Result<Infallible> {
        to.publish(self.approvals.schema(id).await?);
        // What an id names never changes.
        std::future::pending().await
    }

    async fn keep_plan(
        self: Arc<Self>,
        schema: Arc<Schema>,
        (id, indexes): (SchemaId, Vec<usize>),
        to: CachePublisher<Plan>,
    ) -> Result<Infallible> {
        let writer = MessageSchema::at(schema, &indexes)?;
        let (mut etag, mut has_plan, mut is_in_touch) = (None, false, true);
        loop {
            match self.approvals.fetch(id, &writer, etag.as_ref()).await {
                Ok(approved) => {
                    if let Some(approved) = approved {
                        let plan =
                            Plan::chain(&approved.steps, RecordFormat::Confluent, self.format);
                        to.publish(plan.map_err(ResolveError::unusable)?);
                        (etag, has_plan) = (approved.etag, true);
                        tracing::info!(writer = %id, "compiled the approved mapping");
                    }
                    is_in_touch = true;
                }
                Err(ResolveError::Registry(error)) if has_plan => {
                    if std::mem::take(&mut is_in_touch) {
                        tracing::warn!(writer = %id, "going on with the last mapping: {error}");
                    }
                }
                Err(error) => return Err(error),
            }
            tokio::time::sleep(self.period).await;
        }
    }
}

impl Drop for BackgroundRuntime {
    fn drop(&mut self) {
        // A plain drop waits for the thread, which Tokio forbids within a task.
        if let Some(runtime) = self.0.take() {
            runtime.shutdown_background();
        }
    }
}

impl fmt::Debug for Resolver {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let subject = &self.source.approvals.subject;
        f.debug_struct("Resolver").field("subject", subject).finish_non_exhaustive()
    }
}

impl MessageConverter for Resolver {
    fn convert(
        &mut self,
        message: &[u8],
        out: &mut Vec<u8>,
    ) -> std::result::Result<(), MessageError> {
        self.blocking_convert(message, None, out).map_err(|error| match error {
            ResolveError::Record(error) => MessageError::Bad(error),
            // The rejects can be converted once there is a mapping.
            ResolveError::UnknownWriter(cause) | ResolveError::NotApproved(cause) => {
                MessageError::bad(cause)
            }
            _ => MessageError::Stuck(error.to_string()),
        })
    }

    fn fork(&self) -> Box<dyn MessageConverter> {
        Box::new(self.clone())
    }
}
