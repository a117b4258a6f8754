//! Asks a registry for its verdicts.

use anyhow::ensure;
use compound_api::{CheckAnswer, CheckResult, GivenState, SchemaVerdict};
use compound_client::Client;
use reqwest::Method;
use serde_json::json;

use super::checked_schema::{Baseline, CheckedSchema};
use super::file_changes::FileChange;
use super::trials::TriedRevision;
use crate::cli::mappings::MappingsApi;
use crate::cli::project::{MappingFile, Project, ProjectSchema};
use crate::cli::remote::block_on;
use crate::http::api::MappingSummary;
use crate::registry::MappingStatus;

/// One for each of the project's entries.
pub fn judge(
    client: &Client,
    project: &Project,
    propose: bool,
) -> anyhow::Result<Vec<CheckedSchema>> {
    let (mut schemas, mut compared) = (Vec::new(), Vec::new());
    for entry in project.entries() {
        let files = ComparedMappings::new(&MappingsApi(client), entry)?;
        let given = files.current.iter().map(|file| json!({"name": file.name(), "stl": file.text}));
        let mut schema = entry.submission(|_| None);
        schema["subject"] = entry.subject.as_str().into();
        schema["normalize"] = project.config.normalize.into();
        schema["mappings"] = given.collect();
        schemas.push(schema);
        compared.push(files);
    }
    let body = json!({"schemas": schemas, "propose": propose});
    let CheckAnswer { results, .. } = block_on(async {
        client.write(Method::POST, &["api", "v1", "check"], &[], &body).await.map_err(|error| {
            let is_other_kind = error.is_not_found();
            let error = anyhow::Error::from(error);
            if is_other_kind {
                error.context(format!("{client} has no /api/v1/check"))
            } else {
                error
            }
        })
    })?;
    ensure!(results.len() == schemas.len(), "{client} did not answer for each schema");

    let checked_schemas = project.entries().zip(results).zip(compared);
    let checked_schemas = checked_schemas.map(
        |(
            (entry, CheckResult { mut judgement, .. }),
            ComparedMappings { mut changes, warnings, .. },
        )| {
            let differing = differing_settings(entry, &judgement);
            judgement.verdict.warnings.extend(warnings.into_iter().chain(differing));
            // A file from before the registry's first version is not new to it, only unknown.
            changes.retain(|change| {
                let mut given = judgement.verdict.given.iter();
                given.any(|it| {
                    it.state != GivenState::Stale && change.file.display().to_string() == it.name
                })
            });
            let checked = CheckedSchema {
                files: changes,
                ..CheckedSchema::new(judgement, Baseline::Registry(client.to_string()))
            };
            Ok(CheckedSchema { tried: TriedRevision::all(client, entry, &checked)?, ..checked })
        },
    );
    checked_schemas.collect()
}

/// An entry's mapping files, beside what the registry has for their schemas.
#[derive(Default)]
struct ComparedMappings<'e> {
    /// Without those whose text a reviewer has since corrected. Sending one would undo that.
    current: Vec<&'e MappingFile>,
    /// Those on whose text nobody has decided, as they differ from the one in force.
    changes: Vec<FileChange>,
    warnings: Vec<String>,
}

impl<'e> ComparedMappings<'e> {
    fn new(mappings: &MappingsApi<'_>, entry: &'e ProjectSchema) -> anyhow::Result<Self> {
        let mut compared = Self::default();
        if !entry.mappings.files.is_empty() {
            let stored: Vec<MappingSummary> = mappings.list(Some(&entry.subject), None)?;
            for file in &entry.mappings.files {
                let is_its =
                    |it: &&MappingSummary| file.pins() == Some((&it.source.id(), &it.target.id()));
                compared.add(mappings, file, stored.iter().find(is_its))?;
            }
        }
        Ok(compared)
    }

    fn add(
        &mut self,
        mappings: &MappingsApi<'_>,
        file: &'e MappingFile,
        stored: Option<&MappingSummary>,
    ) -> anyhow::Result<()> {
        let (text, mut approved, mut is_decided) = (file.body(), None, false);
        if let Some(stored) = stored {
            let MappingSummary { id, revision: latest, approved_revision, status, .. } = *stored;
            let text_of = |revision| mappings.get(id, Some(revision)).map(|it| it.stl);
            approved = approved_revision.map(text_of).transpose()?;
            let is_approved = approved.as_ref() == Some(&text);
            let same =
                if is_approved { None } else { mappings.revision_with_text(stored, &text)? };
            let same = same.map(|it| it.summary.revision);
            is_decided = is_approved || same.is_some() && status == MappingStatus::Rejected;
            if same.is_some_and(|revision| revision != latest) {
                self.warnings.push(format!(
                    "{} is left out, since it was edited in the registry; `compound mappings show \
                     {id} --output stl` prints the later text",
                    file.name()
                ));
                return Ok(());
            }
        }
        self.current.push(file);
        if !is_decided {
            self.changes.push(FileChange::new(file.path.clone(), approved.as_deref(), Some(&text)));
        }
        Ok(())
    }
}

/// A check with no registry would go by the file's settings, and so give another verdict.
fn differing_settings(entry: &ProjectSchema, judgement: &SchemaVerdict) -> Vec<String> {
    let (ours, theirs) = (entry.settings, &judgement.verdict);
    let pairs = [
        ("compatibility", json!(ours.compatibility), json!(theirs.compatibility)),
        ("evolution", json!(ours.evolution), json!(theirs.evolution)),
    ];
    let differing = pairs.into_iter().filter(|(_, ours, theirs)| !ours.is_null() && ours != theirs);
    let warnings = differing.map(|(key, ours, theirs)| {
        format!("`{key}` is {ours} in compound.toml, but the registry's {theirs} decides; `compound config` changes that")
    });
    warnings.filter(|_| judgement.error.is_none()).collect()
}
