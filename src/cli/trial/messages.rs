//! Tries Confluent messages, each by the schema that it names.

use std::collections::hash_map::Entry;
use std::fmt;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

use compound_client::{Client, ResolveError, Resolver, SchemaFetcher};
use compound_converter::MessageSchema;
use compound_dataflow::{
    Frame, MessageConverter, MessageError, Plan, RecordError, RecordFormat, Runner, SchemaId,
};
use compound_schema::Schema;
use foldhash::HashMap;

use super::TriedRoute;
use super::plans::TrialPlans;
use crate::cli::conversion_schema::ConversionSchema;
use crate::cli::mapping_source::approved_way_back;
use crate::cli::remote::block_on;

/// Damaged input can name any number of them.
const MAX_UNKNOWN_IDS: usize = 10_000;

pub(super) enum TriedWriters {
    /// Messages of any other schema are passed over.
    One(TriedRoute),
    /// Every version of the subject, by its approved route.
    Approved {
        resolver: Resolver,
        target: ConversionSchema,
        goes_back: bool,
        skips_other_subjects: bool,
    },
}

/// For one thread. A clone adds to the same counts.
pub(super) struct MessageTrial {
    shared: Arc<SharedWriters>,
    writers: HashMap<SchemaId, KnownWriter>,
}

struct KnownWriter {
    schema: Arc<Schema>,
    /// By their indexes, which only Protobuf has.
    messages: Vec<(Vec<usize>, Treatment<Runner>)>,
}

#[derive(Clone)]
enum Treatment<T> {
    Tried(T),
    PassedOver,
    Refused(RecordError),
}

/// A schema, and for Protobuf the indexes of a message in it.
type MessageType = (SchemaId, Vec<usize>);

struct SharedWriters {
    client: Client,
    subject: Option<String>,
    tried: TriedWriters,
    plans: TrialPlans,
    /// `None` for an id that the registry does not have.
    schemas: Mutex<HashMap<SchemaId, Option<Arc<Schema>>>>,
    treatments: Mutex<HashMap<MessageType, Treatment<Plan>>>,
    passed_over: AtomicU64,
}

impl MessageTrial {
    pub fn new(
        client: Client,
        subject: Option<String>,
        tried: TriedWriters,
        plans: TrialPlans,
    ) -> Self {
        let (schemas, treatments, passed_over) = Default::default();
        let shared =
            SharedWriters { client, subject, tried, plans, schemas, treatments, passed_over };
        Self { shared: Arc::new(shared), writers: HashMap::default() }
    }

    /// How many of the messages that gave no error were of another schema.
    pub fn passed_over(&self) -> u64 {
        self.shared.passed_over.load(Ordering::Relaxed)
    }

    /// `header` is as for [`Frame::parse`].
    pub fn run(
        &mut self,
        message: &[u8],
        header: Option<&[u8]>,
        out: &mut Vec<u8>,
    ) -> Result<(), MessageError> {
        let frame = Frame::parse(message, header)?;
        let writer = match self.writers.entry(frame.id()) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => {
                let schema = self.shared.schema(frame.id()).map_err(stuck)?;
                let unknown = || RecordError::plain("the registry has no schema with its id");
                new.insert(KnownWriter {
                    schema: schema.ok_or_else(unknown)?,
                    messages: Vec::new(),
                })
            }
        };
        let (indexes, payload) = frame.contents(writer.schema.format())?;
        let known = writer.messages.iter().position(|(known, _)| known.iter().eq(&indexes));
        let at = known.unwrap_or(writer.messages.len());
        if known.is_none() {
            let side = MessageSchema::at(writer.schema.clone(), &indexes);
            let side = side.map_err(ResolveError::from)?;
            let treatment = match self.shared.treatment(frame.id(), side).map_err(stuck)? {
                Treatment::Tried(plan) => Treatment::Tried(plan.runner()),
                Treatment::PassedOver => Treatment::PassedOver,
                Treatment::Refused(error) => Treatment::Refused(error),
            };
            writer.messages.push((indexes, treatment));
        }
        match &mut writer.messages[at].1 {
            Treatment::Tried(runner) => runner.convert(payload, out)?,
            Treatment::PassedOver => _ = self.shared.passed_over.fetch_add(1, Ordering::Relaxed),
            Treatment::Refused(error) => return Err(error.clone().into()),
        }
        Ok(())
    }
}

impl SharedWriters {
    fn schema(&self, id: SchemaId) -> anyhow::Result<Option<Arc<Schema>>> {
        if let TriedWriters::One(TriedRoute { source, .. }) = &self.tried
            && source.id == Some(id)
        {
            return Ok(Some(source.side.schema.clone()));
        }
        let mut schemas = self.schemas.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(known) = schemas.get(&id) {
            return Ok(known.clone());
        }
        let kind = if matches!(id, SchemaId::Number(_)) { "ids" } else { "guids" };
        let query = Vec::from_iter(self.subject.as_deref().map(|subject| ("subject", subject)));
        let schema = block_on(async {
            let path = ["schemas", kind, &id.to_string()];
            match SchemaFetcher::new(self.client.clone()).fetch(&path, &query).await {
                Err(error) if error.is_not_found() => Ok(None),
                fetched => fetched.map(|it| Some(it.schema)),
            }
        })?;
        if schema.is_some() || schemas.len() < MAX_UNKNOWN_IDS {
            schemas.insert(id, schema.clone());
        }
        Ok(schema)
    }

    fn treatment(&self, id: SchemaId, writer: MessageSchema) -> anyhow::Result<Treatment<Plan>> {
        let mut treatments = self.treatments.lock().unwrap_or_else(PoisonError::into_inner);
        Ok(match treatments.entry((id, writer.indexes())) {
            Entry::Occupied(known) => known.get().clone(),
            Entry::Vacant(new) => new.insert(self.choose(id, writer)?).clone(),
        })
    }

    fn choose(&self, id: SchemaId, writer: MessageSchema) -> anyhow::Result<Treatment<Plan>> {
        let tried = |route| Ok(Treatment::Tried(self.plans.plan(route, RecordFormat::Confluent)?));
        let (resolver, target, goes_back, skips) = match &self.tried {
            TriedWriters::One(route) if route.source.side.is_same(&writer) => return tried(route),
            TriedWriters::One(_) => return Ok(Treatment::PassedOver),
            TriedWriters::Approved { resolver, target, goes_back, skips_other_subjects } => {
                (resolver, target, goes_back, *skips_other_subjects)
            }
        };
        let asked = block_on(async { anyhow::Ok(resolver.conversion(id, writer.message()).await) });
        let there = match asked? {
            Ok(conversion) => conversion.steps.clone(),
            Err(ResolveError::UnknownWriter(_)) if skips => return Ok(Treatment::PassedOver),
            Err(error) => match error.into() {
                MessageError::Bad(error) => return Ok(Treatment::Refused(error)),
                MessageError::Stuck(cause) => anyhow::bail!(cause),
            },
        };
        let source = ConversionSchema { side: writer, subject: None, id: Some(id) };
        let back = match self.subject.as_ref().filter(|_| *goes_back) {
            Some(subject) => approved_way_back(self.client.clone(), subject, &source, target)?,
            None => None,
        };
        tried(&TriedRoute { source, there, back })
    }
}

fn stuck(error: anyhow::Error) -> MessageError {
    MessageError::Stuck(format!("{error:#}"))
}

impl Clone for MessageTrial {
    fn clone(&self) -> Self {
        Self { shared: self.shared.clone(), writers: HashMap::default() }
    }
}

impl fmt::Debug for MessageTrial {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("MessageTrial").finish_non_exhaustive()
    }
}

impl MessageConverter for MessageTrial {
    fn convert(&mut self, message: &[u8], out: &mut Vec<u8>) -> Result<(), MessageError> {
        self.run(message, None, out)
    }

    fn fork(&self) -> Box<dyn MessageConverter> {
        Box::new(self.clone())
    }
}
