//! What a check comes to, ready for each format to print.

use std::path::PathBuf;
use std::process::ExitCode;

use compound_api::{DifferenceKind, GateVerdict, NeedStatus, SchemaDifference, SchemaVerdict};
use serde::Serialize;

use super::checked_schema::{Baseline, CheckedSchema};
use super::displayed_mapping::DisplayedMapping;
use super::file_changes::{FileChange, FileChangeKind};
use super::findings::{CheckFinding, Severity, findings, removed_schema};
use super::trials::TriedRevision;
use crate::cli::failure::{FAILED, REFUSED};
use crate::cli::project::ProjectSchema;
use crate::cli::terminal::count;

#[derive(Serialize)]
pub struct CheckReport {
    pub accepted: bool,
    pub results: Vec<SubjectReport>,
}

#[derive(Serialize)]
pub struct SubjectReport {
    pub subject: String,
    pub file: PathBuf,
    pub status: CheckStatus,
    #[serde(flatten)]
    pub judgement: SchemaVerdict,
    pub findings: Vec<CheckFinding>,
    /// The mapping files that have changed, or the schema's own if it is gone.
    #[serde(rename = "fileChanges")]
    pub files: Vec<FileChange>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub tried: Vec<TriedRevision>,
    #[serde(skip)]
    pub basis: Baseline,
    #[serde(skip)]
    pub mappings: Vec<DisplayedMapping>,
    /// What `--write` did, in sentences.
    #[serde(skip)]
    pub written: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum CheckStatus {
    Unchanged,
    Accepted,
    Refused,
    /// It could not be checked.
    Failed,
}

impl SubjectReport {
    pub fn new(entry: &ProjectSchema, checked_schema: CheckedSchema, written: Vec<String>) -> Self {
        let findings = findings(entry, &checked_schema, !written.is_empty());
        let needs = checked_schema.judgement.verdict.mappings.iter();
        let needs = needs.filter(|need| need.status.is_met() || !checked_schema.has_invalid_file());
        let mappings =
            needs.map(|need| DisplayedMapping::new(&checked_schema, need, entry)).collect();
        let needs = checked_schema.judgement.verdict.mappings.iter();
        let mut told = Vec::from_iter(needs.filter_map(|need| entry.mappings.meeting(need)));
        told.extend(checked_schema.outdated(entry));
        let CheckedSchema { mut judgement, basis, mut files, tried } = checked_schema;
        // A file that comes with its version is shown as the mapping that it is.
        files.retain(|change| {
            change.kind != FileChangeKind::Added || told.iter().all(|it| it.path != change.file)
        });
        judgement.verdict.accepted &= findings.iter().all(|it| it.severity != Severity::Error);
        let status = match &judgement {
            SchemaVerdict { error: Some(_), .. } => CheckStatus::Failed,
            SchemaVerdict { verdict: GateVerdict { accepted: false, .. }, .. } => {
                CheckStatus::Refused
            }
            SchemaVerdict { registered: true, .. } if files.is_empty() => CheckStatus::Unchanged,
            _ => CheckStatus::Accepted,
        };
        let (subject, file) = (entry.subject.clone(), entry.path().to_owned());
        Self { subject, file, status, judgement, findings, files, tried, basis, mappings, written }
    }

    /// It is accepted, since a registry keeps the subject as it is.
    pub fn removed(subject: &str, file: PathBuf) -> Self {
        let verdict = GateVerdict { accepted: true, ..GateVerdict::default() };
        Self {
            subject: subject.to_owned(),
            status: CheckStatus::Accepted,
            judgement: SchemaVerdict { verdict, ..SchemaVerdict::default() },
            findings: vec![removed_schema(subject, &file)],
            files: vec![FileChange::new(file.clone(), Some(""), None)],
            file,
            basis: Baseline::Files(Vec::new()),
            tried: Vec::new(),
            mappings: Vec::new(),
            written: Vec::new(),
        }
    }

    fn is_removed(&self) -> bool {
        self.files.iter().any(|change| change.file == self.file)
    }

    /// The status, and what it rests on.
    pub fn headline(&self) -> String {
        let SchemaVerdict { version, verdict, .. } = &self.judgement;
        let [level, evolution] =
            [serde_json::json!(verdict.compatibility), serde_json::json!(verdict.evolution)]
                .map(|name| name.as_str().unwrap_or_default().to_owned());
        let version = version.unwrap_or(1);
        match (self.status, &self.basis) {
            (CheckStatus::Failed, _) => "could not be checked".to_owned(),
            (CheckStatus::Unchanged, basis) => format!("the same as {}", basis.version(version)),
            (CheckStatus::Refused, _) => format!("refused ({level}, {evolution})"),
            (CheckStatus::Accepted, _) if self.is_removed() => "removed".to_owned(),
            (CheckStatus::Accepted, basis) if self.judgement.registered => {
                format!("the same as {}, and its mappings have changed", basis.version(version))
            }
            (CheckStatus::Accepted, _) if version == 1 => "accepted as new".to_owned(),
            (CheckStatus::Accepted, Baseline::Files(_)) => {
                format!("accepted ({level}, {evolution})")
            }
            (CheckStatus::Accepted, _) => {
                format!("accepted as version {version} ({level}, {evolution})")
            }
        }
    }

    /// The file, unless the subject is only its path.
    pub fn file_if_telling(&self) -> Option<String> {
        let is_path = std::path::Path::new(&self.subject).ends_with(&self.file);
        Some(self.file.display().to_string()).filter(|_| !is_path)
    }

    /// Without the changes of meaning that are findings too.
    pub fn changes(&self) -> impl Iterator<Item = &SchemaDifference> {
        let verdict = &self.judgement.verdict;
        verdict.changes.iter().filter(|change| {
            let mut drifts = verdict.meaning_changes.iter();
            change.kind != DifferenceKind::Meaning
                || drifts.all(|it| Some(&it.to) != change.to.as_ref())
        })
    }

    pub fn is_quiet(&self) -> bool {
        self.status == CheckStatus::Unchanged && self.findings.is_empty()
    }

    fn next_step(&self) -> Option<&'static str> {
        let verdict = &self.judgement.verdict;
        let has = |status| self.mappings.iter().any(|it| it.status == status && !it.stl.is_empty());
        let is_online = matches!(self.basis, Baseline::Registry(_));
        Some(match () {
            _ if self.status != CheckStatus::Refused => return None,
            _ if !self.written.is_empty() => {
                "Review the .stl files, above all at `-- review:` and MISSING. Then commit them, and check again."
            }
            _ if has(NeedStatus::Needed) && is_online => {
                "`compound check --write` saves the proposals to review and commit; `--propose` sends them to the registry for review."
            }
            _ if has(NeedStatus::Needed) => {
                "`compound check --write` saves the proposals to review and commit."
            }
            _ if has(NeedStatus::Rejected) => {
                "A rejected mapping must change. `compound mappings show ID` says why it was rejected."
            }
            _ if has(NeedStatus::Proposed) => {
                "The check passes once the mappings are approved, or saved with `compound check --write` and committed."
            }
            _ if verdict.is_mapped() || verdict.incompatibilities.is_empty() => return None,
            _ if is_online => {
                "After `compound config SUBJECT --evolution mapped`, a breaking change passes with a mapping each way."
            }
            _ => "With `--evolution mapped`, a breaking change passes with a mapping each way.",
        })
    }
}

impl CheckReport {
    pub fn new(results: Vec<SubjectReport>) -> Self {
        Self { accepted: results.iter().all(|it| it.status <= CheckStatus::Accepted), results }
    }

    pub fn count(&self, status: CheckStatus) -> usize {
        self.results.iter().filter(|outcome| outcome.status == status).count()
    }

    /// `3 schemas: 1 refused, 2 unchanged`
    pub fn summary(&self) -> String {
        let removed = self.results.iter().filter(|outcome| outcome.is_removed()).count();
        let parts = [
            (self.count(CheckStatus::Failed), "not checked"),
            (self.count(CheckStatus::Refused), "refused"),
            (self.count(CheckStatus::Accepted) - removed, "accepted"),
            (removed, "removed"),
            (self.count(CheckStatus::Unchanged), "unchanged"),
        ];
        let parts = parts.into_iter().filter(|(number, _)| *number > 0);
        let parts = parts.map(|(number, word)| format!("{number} {word}"));
        format!("{}: {}", count(self.results.len(), "schema"), Vec::from_iter(parts).join(", "))
    }

    pub fn next_steps(&self) -> impl Iterator<Item = &'static str> {
        indexmap::IndexSet::<_>::from_iter(self.results.iter().filter_map(SubjectReport::next_step))
            .into_iter()
    }

    pub fn exit_code(&self) -> ExitCode {
        match self.results.iter().map(|outcome| outcome.status).max() {
            Some(CheckStatus::Failed) => FAILED.into(),
            Some(CheckStatus::Refused) => REFUSED.into(),
            _ => ExitCode::SUCCESS,
        }
    }
}
