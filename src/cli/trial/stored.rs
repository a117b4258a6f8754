//! The stored revisions that a trial runs, and attaches its counts to.

use anyhow::{Context, anyhow, ensure};
use compound_api::{Bundle, Completeness, MappingLink, TrialCounts};
use compound_client::Client;
use compound_converter::{Conversion, MessageSchema};
use compound_dataflow::RecordFormat;
use compound_gate::{MappingDocument, RecordSchema};

use super::TriedRoute;
use crate::cli::conversion_schema::ConversionSchema;
use crate::cli::mappings::{MappingsApi, page_url};
use crate::cli::schema_source::read_text;
use crate::cli::terminal::printable;
use crate::cli::transform;
use crate::http::api::MappingSummary;
use crate::registry::MappingStatus;

pub(super) struct StoredRevisions {
    client: Client,
    there: MappingSummary,
    /// The latest revision of the opposite mapping.
    back: Option<MappingSummary>,
}

impl StoredRevisions {
    pub fn fetch(
        client: Client,
        id: i32,
        revision: Option<i32>,
        goes_back: bool,
    ) -> anyhow::Result<Self> {
        let mappings = MappingsApi(&client);
        let there = mappings.get(id, revision)?.summary;
        let all: Vec<MappingSummary> = mappings.list(Some(&there.subject), None)?;
        let mut back = all.into_iter().find(|it| {
            (it.source.id(), it.target.id()) == (there.target.id(), there.source.id())
                && matches!(it.status, MappingStatus::Proposed | MappingStatus::Approved)
                && it.verdict == Completeness::Complete
                && goes_back
        });
        if let Some(&MappingSummary { id, revision, .. }) = back.as_ref() {
            let document = MappingDocument::parse(&mappings.get(id, Some(revision))?.stl);
            back.take_if(|_| document.is_ok_and(|it| it.is_waiver));
        }
        Ok(Self { client, there, back })
    }

    /// Also gives the target.
    pub fn route(&self) -> anyhow::Result<(TriedRoute, ConversionSchema)> {
        let Conversion { writer, reader, steps: there, .. } = self.conversion(&self.there)?;
        let back = self.back.as_ref().map(|back| self.conversion(back)).transpose()?;
        let end =
            |side| ConversionSchema { side, subject: Some(self.there.subject.clone()), id: None };
        let route = TriedRoute { source: end(writer), there, back: back.map(|it| it.steps) };
        Ok((route, end(reader)))
    }

    fn conversion(&self, mapping: &MappingSummary) -> anyhow::Result<Conversion> {
        let bundle: Bundle = MappingsApi(&self.client).bundle(mapping.id, mapping.revision)?;
        let format = RecordFormat::Confluent;
        Conversion::new(bundle, format, false, true)
            .with_context(|| format!("mapping {}", mapping.id))
    }

    /// A new version has no records yet, so the trip back is the only trial that its mapping can get.
    pub fn attach(
        &self,
        input: &str,
        there: &TrialCounts,
        back: Option<TrialCounts>,
    ) -> anyhow::Result<()> {
        ensure!(there.records > 0, "there was no record to try, so nothing is attached");
        let attach = |MappingSummary { id, revision, .. }: &MappingSummary, input: &str, counts| {
            MappingsApi(&self.client).attach_trial(*id, *revision, input, counts)?;
            let url = printable(page_url(&self.client, *id));
            eprintln!("Attached to revision {revision} of mapping {id}: {url}");
            anyhow::Ok(())
        };
        attach(&self.there, input, there.clone())?;
        let input = format!("{input}, as mapping {} converts it", self.there.id);
        self.back.iter().zip(back).try_for_each(|(mapping, counts)| attach(mapping, &input, counts))
    }
}

/// The revision that has the schemas and the text which the arguments name.
pub(super) fn with_text_of(
    client: &Client,
    conversion: &transform::Conversion,
) -> anyhow::Result<MappingLink> {
    let file = conversion.mapping.file().context("--attach needs --proposal or --mapping")?;
    let transform::Ends { source, target, .. } = conversion.ends(&Default::default())?;
    let source = source.context("--mapping needs --source")?;
    let subject = conversion.mapping.subject(Some(&source), &target)?;
    conversion.mapping.steps(&conversion.schemas, &source, &target)?;
    let document = MappingDocument::parse(&read_text(file)?).map_err(|it| anyhow!("{}", it[0]))?;
    let id = |side: &MessageSchema| {
        RecordSchema::new(&side.schema, side.message()).map(|it| it.id).map_err(anyhow::Error::msg)
    };
    let (mappings, ends) = (MappingsApi(client), (id(&source.side)?, id(&target.side)?));
    let all: Vec<MappingSummary> = mappings.list(Some(&subject), None)?;
    let stored = all.iter().find(|it| (it.source.id(), it.target.id()) == ends);
    let same = stored.map(|it| mappings.revision_with_text(it, &document.text())).transpose()?;
    let same = same.flatten().with_context(|| {
        let file = file.display();
        format!(
            "{subject} has no mapping with the text of {file}; `compound check --propose` stores it"
        )
    })?;
    Ok(MappingLink::new(same.summary.id, same.summary.revision))
}
