//! Turns `--target` and `--key-target` into what the converter asks the registry for.

use std::cell::Cell;
use std::path::Path;

use anyhow::{Context, bail};
use compound_client::{Client, ClientError};
use compound_converter::{Reporter, Settings, Target, TargetReader};
use compound_dataflow::{RecordFormat, SchemaId};
use compound_schema::Format;
use tokio::time::timeout;

use crate::bridge::{PATIENCE, Rewriter};
use crate::cli::conversion_schema::ConversionSchema;
use crate::cli::remote::block_on;
use crate::cli::schema_source::{SchemaSource, split_message, split_version};

/// The targets of the keys, or those of the values.
pub struct Targets<'a> {
    pub schemas: &'a SchemaSource,
    pub arguments: &'a [String],
    /// The subject that a lone target reads.
    pub subject: Option<&'a str>,
    /// The subject by the topic's name, which a lone target otherwise reads if it exists.
    pub topic_subject: &'a str,
    pub id: Option<SchemaId>,
    pub format: RecordFormat,
    pub reporter: &'a Reporter,
    pub ignores_read_rules: bool,
}

impl Targets<'_> {
    pub fn rewriter(&self) -> anyhow::Result<Rewriter> {
        let client = self.schemas.remote.client()?;
        let (mut settings, id) = self.settings(&client)?;
        (settings.format, settings.ignores_read_rules) = (self.format, self.ignores_read_rules);
        let settings = settings.reporting(self.reporter.clone());
        let rewriter = Rewriter::start(client.clone(), settings, id, self.reporter.period)?;
        let ([lone], None) = (self.arguments, self.subject) else { return Ok(rewriter) };
        let own = split_version(split_message(lone).0).map(|(subject, _)| subject);
        let Some(own) = own.filter(|it| *it != self.topic_subject) else { return Ok(rewriter) };
        // Whichever of the two the target reads, the other's records would pass unconverted.
        let subject = self.topic_subject.to_owned();
        let doubt = format!("{lone} may be meant for {own} or for {subject}, so give --subject");
        // A partition that waits asks again in each round, and must not hold up the others.
        let is_found = Cell::new(false);
        let may_exist = move || {
            if is_found.get() {
                return true;
            }
            let asked = block_on(async { timeout(PATIENCE, exists(&client, &subject)).await });
            asked.ok().and_then(Result::ok).inspect(|&found| is_found.set(found)).unwrap_or(true)
        };
        Ok(rewriter.objecting(move |conversion| {
            (conversion.passes() && may_exist()).then(|| doubt.clone())
        }))
    }

    fn settings(&self, client: &Client) -> anyhow::Result<(Settings, Option<SchemaId>)> {
        if let [lone] = self.arguments
            && let Some(found) = self.by_fingerprint(lone, client)?
        {
            return Ok(found);
        }
        if self.arguments.len() > 1 && (self.subject.is_some() || self.id.is_some()) {
            bail!("--subject and --target-id are for a single target");
        }
        let names = self.arguments.iter().map(|it| self.name_of(it).context(it.clone()));
        let names = names.collect::<anyhow::Result<Vec<_>>>()?;
        Ok((Settings::new(&client.to_string(), names)?, self.id))
    }

    /// For a schema that the subject knows only by its content, or with one message picked.
    fn by_fingerprint(
        &self,
        argument: &str,
        client: &Client,
    ) -> anyhow::Result<Option<(Settings, Option<SchemaId>)>> {
        let (name, message) = split_message(argument);
        if split_version(name).is_none() && Format::of_file(Path::new(name)).is_none() {
            return Ok(None);
        }
        let target = ConversionSchema::load(self.schemas, argument, self.id)?;
        let own = split_version(name).map(|(subject, _)| subject);
        let subject = match (self.subject, own) {
            (Some(subject), _) => subject,
            (None, Some(own)) if !block_on(exists(client, self.topic_subject))? => own,
            (None, _) => self.topic_subject,
        };
        if Some(subject) == own && message.is_none() {
            return Ok(None);
        }
        let id =
            (self.format == RecordFormat::Confluent).then(|| target.target_id()).transpose()?;
        Ok(Some((target.resolver(client.clone(), subject, self.format).settings()?, id)))
    }

    /// `latest` becomes a number, so that the output's schema stays the same.
    fn name_of(&self, argument: &str) -> anyhow::Result<String> {
        if let Some((subject, _)) = split_version(argument) {
            self.format.ensure_suits(&*self.schemas.model(argument)?)?;
            let version = self.schemas.registered(argument)?.and_then(|it| it.version);
            return Ok(format!("{subject}@{}", version.context("the registry gives no version")?));
        }
        match argument.parse() {
            Ok(Target { subject, reader: TargetReader::Consumer(name) })
                if split_message(argument).1.is_none() =>
            {
                let path = ["api", "v1", "subjects", &subject, "consumers", &name];
                block_on(self.schemas.remote.client()?.get::<serde_json::Value>(&path, &[]))?;
                Ok(argument.to_owned())
            }
            _ => bail!(
                "a target is SUBJECT@VERSION or SUBJECT#CONSUMER, and a single one may also be a \
                 file or pick a message"
            ),
        }
    }
}

/// A subject that is hidden from us is none of ours.
async fn exists(client: &Client, subject: &str) -> Result<bool, ClientError> {
    let path = ["subjects", subject, "versions"];
    match client.get::<Vec<u32>>(&path, &[("deleted", "true")]).await {
        Err(error) if error.refusal().is_some() && !error.is_transient() => Ok(false),
        versions => versions.map(|_| true),
    }
}
