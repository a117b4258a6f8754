//! Converts Kafka messages of any version of a subject to the one schema that a consumer reads.

mod error;
mod fetcher;

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use compound_converter::{
    Bundles, Conversion, Converter, Interruption, MessageSchema, Reporter, Settings, Target,
    TargetReader,
};
use compound_dataflow::{Frame, MessageConverter, MessageError, RecordFormat, SchemaId};
use compound_schema::{Fingerprint, Format, Schema, Strictness};
pub use error::ResolveError;
pub use fetcher::BundleFetcher;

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
    subject: Arc<str>,
    converter: Converter,
    fetcher: Arc<BundleFetcher>,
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
    times_as_text: bool,
    period: Duration,
    /// With none, it is not listed as running.
    name: Option<String>,
}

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
            times_as_text: false,
            period: Duration::from_secs(10),
            name: Some(program_name().unwrap_or_default()),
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
        let start = out.len();
        loop {
            match self.converter.convert(message, header, out) {
                Ok(conversion) if !conversion.passes() => return Ok(()),
                Ok(_) => {
                    out.truncate(start);
                    return Err(self.other_subject(Frame::parse(message, header)?.id()));
                }
                Err(Interruption::Needs(request)) => self.fetcher.fetch(*request).await?,
                Err(Interruption::Failed(error)) => return Err(error.into()),
            }
        }
    }

    /// [`Resolver::convert`] for a program that is not async. Panics within a Tokio task.
    pub fn blocking_convert(
        &mut self,
        message: &[u8],
        header: Option<&[u8]>,
        out: &mut Vec<u8>,
    ) -> Result<()> {
        self.fetcher.clone().runtime().block_on(self.convert(message, header, out))
    }

    /// What is approved for a writer's schema and, in Protobuf, its `message`.
    #[doc(hidden)]
    pub async fn conversion(
        &self,
        writer: SchemaId,
        message: Option<&str>,
    ) -> Result<Arc<Conversion>> {
        loop {
            match self.converter.bundles().conversion(writer, message) {
                Ok(conversion) if !conversion.passes() => return Ok(conversion),
                Ok(_) => return Err(self.other_subject(writer)),
                Err(Interruption::Needs(request)) => self.fetcher.fetch(*request).await?,
                Err(Interruption::Failed(error)) => return Err(error.into()),
            }
        }
    }

    fn other_subject(&self, writer: SchemaId) -> ResolveError {
        ResolveError::UnknownWriter(format!(
            "Schema {writer} of subject '{}' not found",
            self.subject
        ))
    }
}

impl ResolverBuilder {
    /// How records come out. The default is JSON; `Confluent` is the schema's own encoding.
    pub fn format(self, format: RecordFormat) -> Self {
        Self { format, ..self }
    }

    /// Whether JSON and CSV have Avro's dates and times as RFC 3339. By default they are counts.
    pub fn times_as_text(self, times_as_text: bool) -> Self {
        Self { times_as_text, ..self }
    }

    /// The full name of the Protobuf message that the consumer reads. The default is the first.
    pub fn message(self, name: &str) -> Self {
        Self { message: Some(name.to_owned()), ..self }
    }

    /// How soon a revocation is noticed. The default is 10 seconds.
    pub fn revalidate_every(self, period: Duration) -> Self {
        Self { period, ..self }
    }

    /// What the registry lists the running consumer as. The default is the program's name.
    pub fn name(self, name: &str) -> Self {
        Self { name: Some(name.to_owned()), ..self }
    }

    /// Keeps it off the registry's list of running consumers, for a tool that only looks.
    pub fn unlisted(self) -> Self {
        Self { name: None, ..self }
    }

    /// Fails if the schema has no such message, or does not suit the format. It makes no request.
    pub fn build(self) -> Result<Resolver> {
        let bundles = Bundles::new(self.settings()?);
        Ok(Resolver {
            subject: self.subject.into(),
            converter: Converter::new(bundles.clone()),
            fetcher: Arc::new(BundleFetcher::start(self.client, bundles, self.period)?),
        })
    }

    /// For a host that runs the converter itself.
    #[doc(hidden)]
    pub fn settings(&self) -> Result<Settings> {
        let Self { client, subject, schema, message, format, times_as_text, period, name } = self;
        let reader = MessageSchema::named(schema.clone(), message.as_deref())?;
        format.ensure_suits(&reader.model).map_err(ResolveError::unusable)?;
        let fingerprints = [Some(reader.schema.fingerprint()), normalized(&reader.schema)];
        let target =
            |it| Target { subject: subject.clone(), reader: TargetReader::Fingerprint(it) };
        Ok(Settings {
            registry: client.to_string(),
            targets: fingerprints.into_iter().flatten().map(target).collect(),
            reader_message: reader.message().map(str::to_owned),
            format: *format,
            times_as_text: *times_as_text
                && matches!(format, RecordFormat::Json | RecordFormat::Csv),
            ignores_read_rules: true,
            reporter: name.clone().map(|name| Reporter { name, library: "rust", period: *period }),
        })
    }
}

fn program_name() -> Option<String> {
    Some(std::env::current_exe().ok()?.file_stem()?.to_string_lossy().into_owned())
}

/// The other fingerprint that an Avro schema may have once it is registered with `normalize`.
fn normalized(schema: &Schema) -> Option<Fingerprint> {
    let whole = (schema.format() == Format::Avro).then(|| schema.formatted_text("resolved"))?;
    let whole = Schema::parse_as(Format::Avro, &whole, Vec::new(), Strictness::Lenient).ok()?;
    Some(whole.normalized().ok()?.fingerprint()).filter(|it| *it != schema.fingerprint())
}

impl fmt::Debug for Resolver {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Resolver").field("subject", &self.subject).finish_non_exhaustive()
    }
}

impl MessageConverter for Resolver {
    fn convert(
        &mut self,
        message: &[u8],
        out: &mut Vec<u8>,
    ) -> std::result::Result<(), MessageError> {
        Ok(self.blocking_convert(message, None, out)?)
    }

    fn fork(&self) -> Box<dyn MessageConverter> {
        Box::new(self.clone())
    }
}
