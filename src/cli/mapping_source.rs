//! Where a command gets its mapping: from a file, or as approved in the registry.

use std::path::{Path, PathBuf};

use anyhow::{Context, anyhow, bail};
use compound_client::{Client, ResolveError};
use compound_converter::MessageSchema;
use compound_dataflow::RecordFormat;
use compound_gate::{MappingDocument, RecordSchema};
use compound_stl::{Checked, Mapping};

use super::conversion_schema::ConversionSchema;
use super::environment::EnvironmentOptions;
use super::remote::{RegistryOptions, block_on};
use super::schema_source::{SchemaSource, read_text};

#[derive(clap::Args)]
pub struct MappingSource {
    /// The mapping, in STL [default: the one approved in the registry]
    #[arg(long, value_name = "FILE", requires = "source")]
    mapping: Option<PathBuf>,
    /// The subject that has the approved mapping [default: the source's, or else the target's]
    #[arg(long, conflicts_with = "mapping")]
    subject: Option<String>,
    #[command(flatten)]
    environment: EnvironmentOptions,
}

impl MappingSource {
    /// The mappings to run in turn. There are several where approved ones cannot be written as one.
    pub fn steps(
        &self,
        schemas: &SchemaSource,
        source: &ConversionSchema,
        target: &ConversionSchema,
    ) -> anyhow::Result<Vec<Checked>> {
        match &self.mapping {
            Some(file) => {
                Ok(vec![self.written(file, &schemas.remote, [&source.side, &target.side])?])
            }
            None => self.approved(schemas, source, target),
        }
    }

    pub fn file(&self) -> Option<&Path> {
        self.mapping.as_deref()
    }

    pub fn written(
        &self,
        file: &Path,
        remote: &RegistryOptions,
        [source, target]: [&MessageSchema; 2],
    ) -> anyhow::Result<Checked> {
        let name = file.display().to_string();
        let text = read_text(file).context(name.clone())?;
        let mapping = Mapping::parse(&text).map_err(|error| error.in_file(&name))?;
        ensure_meant_for(&text, [source, target]).context(name.clone())?;
        let environment = self.environment.load(remote)?(&mapping).map_err(anyhow::Error::msg)?;
        let checked = mapping.check(&source.model, &target.model, &environment);
        Ok(checked.map_err(|error| error.in_file(name))?)
    }

    fn approved(
        &self,
        schemas: &SchemaSource,
        source: &ConversionSchema,
        target: &ConversionSchema,
    ) -> anyhow::Result<Vec<Checked>> {
        let id = source
            .id
            .context("give --mapping, which `compound map` proposes, or for the approved one --source SUBJECT@VERSION")?;
        let (client, subject) = (schemas.remote.client()?, self.subject(Some(source), target)?);
        let resolver = target.resolver(client, &subject, RecordFormat::Confluent).build()?;
        Ok(block_on(resolver.conversion(id, source.side.message()))?.steps.clone())
    }

    pub fn subject(
        &self,
        source: Option<&ConversionSchema>,
        target: &ConversionSchema,
    ) -> anyhow::Result<String> {
        let named = source.into_iter().chain([target]).flat_map(|endpoint| &endpoint.subject);
        let first = self.subject.iter().chain(named).next();
        first.cloned().context("give --subject, or --target SUBJECT@VERSION")
    }
}

/// The approved mappings from `target` to `source`, if there are any.
pub fn approved_way_back(
    client: Client,
    subject: &str,
    source: &ConversionSchema,
    target: &ConversionSchema,
) -> anyhow::Result<Option<Vec<Checked>>> {
    let Some(id) = target.id else { return Ok(None) };
    let resolver = source.resolver(client, subject, RecordFormat::Confluent).build()?;
    block_on(async {
        match resolver.conversion(id, target.side.message()).await {
            Err(ResolveError::NotApproved(_) | ResolveError::UnknownWriter(_)) => Ok(None),
            conversion => conversion.map(|it| Some(it.steps.clone())),
        }
    })
}

/// A change of unit leaves the types alone, so only its pins tell that a mapping runs the wrong way.
fn ensure_meant_for(text: &str, [source, target]: [&MessageSchema; 2]) -> anyhow::Result<()> {
    let document = MappingDocument::parse(text).map_err(|errors| anyhow!("{}", errors[0]))?;
    if document.is_waiver {
        bail!("it is a waiver, which says that no mapping runs this way");
    }
    for (pin, side, name) in
        [(document.source, source, "source"), (document.target, target, "target")]
    {
        let shape = RecordSchema::new(&side.schema, side.message()).map_err(anyhow::Error::msg)?;
        if let Some(pin) = pin.filter(|pin| pin.value != shape.id) {
            bail!(
                "line {} pins it to another schema than --{name}, which is {}",
                pin.line,
                shape.id
            );
        }
    }
    Ok(())
}
