//! `compound trial`: what a mapping would do to real records.

mod messages;
mod plans;
mod stored;
pub mod summary;
mod tally;
#[cfg(feature = "kafka")]
mod topic;

use std::io;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;

use anyhow::ensure;
use compound_dataflow::{BadRecord, RecordFormat, RejectHandler, SchemaId, Stream};
use compound_detect::Inference;
use compound_stl::Checked;

use self::messages::{MessageTrial, TriedWriters};
use self::plans::TrialPlans;
use self::stored::StoredRevisions;
use self::tally::Tally;
use super::conversion_schema::ConversionSchema;
use super::failure::REFUSED;
use super::mapping_source::approved_way_back;
use super::record_source::RecordSource;
use super::terminal::{TextOrJson, print_json, print_lines};
use super::transform::{Ends, Transform};

/// Run a mapping on real records, and count what fails and what is lost
///
/// Takes the arguments of `transform`, goes on past bad records, and writes no records but the
/// --rejects. Exits with 1 if a record fails.
#[derive(clap::Args)]
#[command(
    mut_arg("target", |it| it.required(false).required_unless_present("proposal")),
    mut_arg("on_error", |it| it.hide(true)),
    mut_arg("out", |it| it.help("A file whose name tells the format to try. It is not written"))
)]
pub struct Trial {
    /// Run this stored mapping, approved or not, between its own schemas
    #[arg(long, value_name = "ID",
        conflicts_with_all = ["source", "target", "subject", "mapping"])]
    proposal: Option<i32>,
    /// The revision of it [default: the latest]
    #[arg(long, requires = "proposal")]
    revision: Option<i32>,
    /// Store the counts with the revision that --proposal names, or that has the text of --mapping
    #[arg(long)]
    attach: bool,
    /// The mapping back to the source, in STL [default: the registry's, unless --mapping is given]
    #[arg(long, value_name = "FILE", requires = "source", conflicts_with = "attach")]
    back: Option<PathBuf>,
    /// Leave out the trip back, which takes most of the time
    #[arg(long, conflicts_with = "back")]
    one_way: bool,
    #[arg(long, value_enum, default_value_t)]
    output: TextOrJson,
    #[command(flatten)]
    transform: Transform,
    #[cfg(feature = "kafka")]
    #[command(flatten)]
    kafka: topic::TopicInput,
}

/// The mappings from one schema.
struct TriedRoute {
    source: ConversionSchema,
    there: Vec<Checked>,
    back: Option<Vec<Checked>>,
}

impl Trial {
    pub fn run(mut self) -> anyhow::Result<ExitCode> {
        if self.topic().is_some() {
            self.transform.conversion.read_messages();
        }
        let stored = self.stored()?;
        let (route, data, target) = match &stored {
            Some(stored) => stored.route().map(|(route, target)| (Some(route), None, target))?,
            None => self.named_route()?,
        };
        let plans = TrialPlans::new(self.transform.conversion.destination.records()?);
        let tally = self.read(route, data, target, &plans)?;
        let counts = tally.counts(&plans);
        match self.output {
            TextOrJson::Json => print_json(&counts)?,
            TextOrJson::Text => print_lines(summary::lines(&counts))?,
        }
        ensure!(
            counts.records > 0 || counts.other_schemas == 0,
            "no message has a schema that the mapping is for"
        );
        if let Some(stored) = stored.filter(|_| self.attach) {
            stored.attach(&self.input_name(), &counts, plans.counts_of_way_back())?;
        }
        Ok(if counts.failed() > 0 { REFUSED.into() } else { ExitCode::SUCCESS })
    }

    fn stored(&self) -> anyhow::Result<Option<StoredRevisions>> {
        if self.proposal.is_none() && !self.attach {
            return Ok(None);
        }
        let conversion = &self.transform.conversion;
        let client = conversion.schemas.remote.client()?;
        let (id, revision) = match self.proposal {
            Some(id) => (id, self.revision),
            None => {
                stored::with_text_of(&client, conversion).map(|it| (it.id, Some(it.revision)))?
            }
        };
        StoredRevisions::fetch(client, id, revision, !self.one_way).map(Some)
    }

    /// Also gives the data file that stands for the source, and the target. There is no route
    /// where each message names its own source.
    fn named_route(
        &self,
    ) -> anyhow::Result<(Option<TriedRoute>, Option<Inference>, ConversionSchema)> {
        let conversion = &self.transform.conversion;
        let (mapping, schemas) = (&conversion.mapping, &conversion.schemas);
        let Ends { source, data, target, .. } = conversion.ends(&self.transform.reading.get())?;
        let Some(source) = source else { return Ok((None, None, target)) };
        let there = mapping.steps(schemas, &source, &target)?;
        let back = match &self.back {
            Some(file) => {
                Some(vec![mapping.written(file, &schemas.remote, [&target.side, &source.side])?])
            }
            None if self.one_way || mapping.file().is_some() => None,
            None => {
                let subject = mapping.subject(Some(&source), &target)?;
                approved_way_back(schemas.remote.client()?, &subject, &source, &target)?
            }
        };
        Ok((Some(TriedRoute { source, there, back }), data, target))
    }

    fn read(
        &self,
        route: Option<TriedRoute>,
        data: Option<Inference>,
        mut target: ConversionSchema,
        plans: &TrialPlans,
    ) -> anyhow::Result<Tally> {
        let conversion = &self.transform.conversion;
        #[cfg(feature = "kafka")]
        if let Some(topic) = self.topic() {
            return self.kafka.read(topic, self.messages(route, target, plans)?);
        }
        let is_stored = self.proposal.is_some() || self.attach;
        let (file, from) = (self.transform.file.as_deref(), conversion.from);
        match route {
            Some(route) if !(is_stored && from == Some(RecordFormat::Confluent)) => {
                let records = RecordSource::new(file, from, Some(&route.source), data)?;
                let plan = match records.first_step()? {
                    // Reading the file is no part of the mapping that is tried.
                    Some(cleaning) => plans
                        .plan(&route, RecordFormat::Confluent)?
                        .after(&cleaning, records.format)?,
                    None => plans.plan(&route, records.format)?,
                };
                // No result is kept, so any id will do.
                target.id.get_or_insert(SchemaId::Number(0));
                let stream = conversion.framed(route.source.stream(plan), &target)?;
                self.read_file(stream, &records)
            }
            route => {
                let model = target.side.model.clone();
                let messages = self.messages(route, target, plans)?;
                let stream = Stream::mixed(Arc::new(messages.clone()), model, RecordFormat::Json);
                let records = RecordSource::new(file, from, None, None)?;
                Ok(self.read_file(stream, &records)?.without(messages.passed_over()))
            }
        }
    }

    fn messages(
        &self,
        route: Option<TriedRoute>,
        target: ConversionSchema,
        plans: &TrialPlans,
    ) -> anyhow::Result<MessageTrial> {
        let conversion = &self.transform.conversion;
        let client = conversion.schemas.remote.client()?;
        let subject = conversion.mapping.subject(route.as_ref().map(|it| &it.source), &target);
        let (subject, writers) = match route {
            Some(route) => (subject.ok(), TriedWriters::One(route)),
            None => {
                let subject = subject?;
                let resolver = target
                    .resolver(client.clone(), &subject, conversion.destination.records()?)
                    .build()?;
                let (goes_back, skips_other_subjects) = (!self.one_way, self.topic().is_some());
                (
                    Some(subject),
                    TriedWriters::Approved { resolver, target, goes_back, skips_other_subjects },
                )
            }
        };
        Ok(MessageTrial::new(client, subject, writers, plans.clone()))
    }

    fn read_file(&self, stream: Stream, source: &RecordSource) -> anyhow::Result<Tally> {
        let (records, input) = self.transform.open(source, false)?;
        let (rejects, mut tally) = (&mut self.transform.create_rejects(source)?, Tally::default());
        let report = &mut |bad: &BadRecord| tally.fail(&bad.error, bad.position);
        let stream = stream.threads(self.transform.threads());
        let counts = stream
            .run_counting(records, io::sink(), Some(RejectHandler { rejects, report }))
            .map_err(|error| input.failure(error))?;
        (tally.converted, tally.tombstones) = (counts.converted, counts.tombstones);
        Ok(tally)
    }

    fn topic(&self) -> Option<&str> {
        #[cfg(feature = "kafka")]
        return self.kafka.topic.as_deref();
        #[cfg(not(feature = "kafka"))]
        None
    }

    /// A file's is without its folders, which mean nothing to a reviewer.
    fn input_name(&self) -> String {
        if let Some(topic) = self.topic() {
            return format!("topic {topic}");
        }
        let name = self.transform.file.as_deref().filter(|it| *it != "-").and_then(Path::file_name);
        name.map_or("standard input".into(), |name| name.to_string_lossy().into_owned())
    }
}
