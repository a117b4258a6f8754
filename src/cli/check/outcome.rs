//! What a check comes to, ready for each format to print.

use std::path::PathBuf;
use std::process::ExitCode;

use serde::{Deserialize, Serialize};

use super::file_changes::{FileChange, FileChangeKind};
use super::findings::{Finding, Severity, findings, removed_schema};
use crate::cli::mappings::page_url;
use crate::cli::project::{Entry, MappingFile};
use crate::cli::report::{FAILED, REFUSED};
use crate::cli::terminal::count;
use crate::gate::{Difference, DifferenceKind, End, GivenState, Need, NeedStatus, Verdict};
use crate::report;

/// One result of `POST /api/v1/check`.
#[derive(Default, Serialize, Deserialize)]
pub struct Judgement {
    /// The number that the schema has, or would get.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub version: Option<i32>,
    pub registered: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<Failure>,
    #[serde(flatten)]
    pub verdict: Verdict,
}

#[derive(Serialize, Deserialize)]
pub struct Failure {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error_code: Option<u32>,
    pub message: String,
}

pub struct Ruling {
    pub judgement: Judgement,
    pub basis: Basis,
    /// The mapping files that have changed.
    pub files: Vec<FileChange>,
}

/// What a schema was checked against.
pub enum Basis {
    /// Its URL.
    Registry(String),
    /// The files or revisions that stand for versions 1, 2 and so on.
    Files(Vec<String>),
}

#[derive(Serialize)]
pub struct Report {
    pub accepted: bool,
    pub results: Vec<Outcome>,
}

#[derive(Serialize)]
pub struct Outcome {
    pub subject: String,
    pub file: PathBuf,
    pub status: Status,
    #[serde(flatten)]
    pub judgement: Judgement,
    pub findings: Vec<Finding>,
    /// The mapping files that have changed, or the schema's own if it is gone.
    #[serde(rename = "fileChanges")]
    pub files: Vec<FileChange>,
    #[serde(skip)]
    pub basis: Basis,
    #[serde(skip)]
    pub mappings: Vec<Shown>,
    /// What `--write` did, in sentences.
    #[serde(skip)]
    pub written: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Unchanged,
    Accepted,
    Refused,
    /// It could not be checked.
    Failed,
}

/// A mapping that the version needs.
pub struct Shown {
    /// `Mapping from … to …`
    pub title: String,
    pub state: String,
    pub status: NeedStatus,
    /// Of the page to review it on.
    pub url: Option<String>,
    /// The proposal or the file, without the pins, which tell a reader nothing.
    pub stl: Vec<String>,
    pub warnings: Vec<String>,
}

impl Ruling {
    pub fn new(judgement: Judgement, basis: Basis) -> Self {
        Self { judgement, basis, files: Vec::new() }
    }

    /// The files whose older schema the check does not know.
    pub fn unchecked<'e>(&self, entry: &'e Entry) -> Vec<&'e MappingFile> {
        let stale = self.judgement.verdict.given.iter().filter(|it| it.state == GivenState::Stale);
        let files = stale
            .filter_map(|it| entry.mappings.named(&it.name).filter(|file| !file.is_outdated(it)));
        files.collect()
    }

    pub fn is_changed(&self, file: &MappingFile) -> bool {
        self.files.iter().any(|it| it.file == file.path && it.kind != FileChangeKind::Removed)
    }

    pub fn is_first_version(&self) -> bool {
        !self.judgement.registered && self.judgement.version == Some(1)
    }

    pub fn outdated<'e>(&self, entry: &'e Entry) -> Vec<&'e MappingFile> {
        let given = self.judgement.verdict.given.iter();
        let files = given
            .filter_map(|it| entry.mappings.named(&it.name).filter(|file| file.is_outdated(it)));
        files.collect()
    }

    /// A file with a mistake may be meant for any of the needs, so it is to be mended first.
    pub fn has_invalid_file(&self) -> bool {
        self.judgement.verdict.given.iter().any(|given| given.state == GivenState::Invalid)
    }

    pub fn write_proposals(&self, entry: &Entry) -> anyhow::Result<Vec<String>> {
        let needs = self.judgement.verdict.mappings.iter();
        let needs =
            needs.filter(|it| !self.has_invalid_file() && entry.mappings.meeting(it).is_none());
        let proposals = needs.filter_map(|need| Some((need, need.proposal.as_ref()?.stl.as_str())));
        entry.mappings.write(&Vec::from_iter(proposals), &self.outdated(entry))
    }

    fn show(&self, need: &Need, entry: &Entry) -> Shown {
        let file = entry.mappings.meeting(need);
        let proposal = need.proposal.as_ref();
        let flagged =
            proposal.map_or(0, |it| it.fields.iter().filter(|field| field.review).count());
        let document = file.and_then(|file| file.document.as_ref());
        let mut state = match (need.status, file) {
            (NeedStatus::Given, Some(file)) if document.is_some_and(|it| it.is_waiver) => {
                format!("waived in {}", file.name())
            }
            (NeedStatus::Given, Some(file)) => match document.map_or(0, |it| it.examples.len()) {
                0 => format!("in {}", file.name()),
                examples => format!("in {}, {} passed", file.name(), count(examples, "example")),
            },
            (NeedStatus::Given | NeedStatus::Approved, _) => "approved".to_owned(),
            (NeedStatus::Waived, _) => "waived".to_owned(),
            (NeedStatus::Routine, _) => "routine, so it approves itself".to_owned(),
            (NeedStatus::Needed, _) => "needed".to_owned(),
            (NeedStatus::Proposed, _) => "awaits approval".to_owned(),
            (NeedStatus::Rejected, _) => "rejected".to_owned(),
        };
        if proposal.is_some_and(|it| it.verdict != report::Verdict::Complete) {
            state += ", incomplete";
        }
        if flagged > 0 {
            state += &format!(", {} to review", count(flagged, "field"));
        }
        let given = file.filter(|_| need.status == NeedStatus::Given).map(|file| &file.text);
        let stl = given.or(proposal.map(|it| &it.stl)).into_iter().flat_map(|stl| stl.lines());
        let is_pin =
            |line: &str| line.starts_with("-- @source ") || line.starts_with("-- @target ");
        let (from, to) = (self.basis.end(&need.source), self.basis.end(&need.target));
        Shown {
            title: format!("Mapping from {from} to {to}"),
            state,
            status: need.status,
            url: match (&self.basis, &need.stored) {
                (Basis::Registry(registry), Some(stored)) => Some(page_url(registry, stored.id)),
                _ => None,
            },
            stl: stl.filter(|line| !is_pin(line)).map(str::to_owned).collect(),
            warnings: proposal.map(|it| it.warnings.clone()).unwrap_or_default(),
        }
    }
}

impl Basis {
    pub fn version(&self, number: i32) -> String {
        let name = match self {
            Self::Files(names) => (1..).zip(names).find(|(at, _)| *at == number),
            Self::Registry(_) => None,
        };
        name.map_or_else(|| format!("version {number}"), |(_, name)| name.clone())
    }

    fn end(&self, end: &End) -> String {
        match (end.version, &end.message) {
            (Some(number), Some(message)) => format!("{} ({message})", self.version(number)),
            (Some(number), None) => self.version(number),
            (None, _) => end.to_string(),
        }
    }
}

impl Outcome {
    pub fn new(entry: &Entry, ruling: Ruling, written: Vec<String>) -> Self {
        let findings = findings(entry, &ruling, !written.is_empty());
        let needs = ruling.judgement.verdict.mappings.iter();
        let needs = needs.filter(|need| need.status.is_met() || !ruling.has_invalid_file());
        let mappings = needs.map(|need| ruling.show(need, entry)).collect();
        let needs = ruling.judgement.verdict.mappings.iter();
        let mut told = Vec::from_iter(needs.filter_map(|need| entry.mappings.meeting(need)));
        told.extend(ruling.outdated(entry));
        let Ruling { mut judgement, basis, mut files } = ruling;
        // A file that comes with its version is shown as the mapping that it is.
        files.retain(|change| {
            change.kind != FileChangeKind::Added || told.iter().all(|it| it.path != change.file)
        });
        judgement.verdict.accepted &= findings.iter().all(|it| it.severity != Severity::Error);
        let status = match &judgement {
            Judgement { error: Some(_), .. } => Status::Failed,
            Judgement { verdict: Verdict { accepted: false, .. }, .. } => Status::Refused,
            Judgement { registered: true, .. } if files.is_empty() => Status::Unchanged,
            _ => Status::Accepted,
        };
        let (subject, file) = (entry.subject.clone(), entry.path().to_owned());
        Self { subject, file, status, judgement, findings, files, basis, mappings, written }
    }

    /// It is accepted, since a registry keeps the subject as it is.
    pub fn removed(subject: &str, file: PathBuf) -> Self {
        let verdict = Verdict { accepted: true, ..Verdict::default() };
        Self {
            subject: subject.to_owned(),
            status: Status::Accepted,
            judgement: Judgement { verdict, ..Judgement::default() },
            findings: vec![removed_schema(subject, &file)],
            files: vec![FileChange::new(file.clone(), Some(""), None)],
            file,
            basis: Basis::Files(Vec::new()),
            mappings: Vec::new(),
            written: Vec::new(),
        }
    }

    fn is_removed(&self) -> bool {
        self.files.iter().any(|change| change.file == self.file)
    }

    /// The status, and what it rests on.
    pub fn headline(&self) -> String {
        let Judgement { version, verdict, .. } = &self.judgement;
        let [level, evolution] =
            [serde_json::json!(verdict.compatibility), serde_json::json!(verdict.evolution)]
                .map(|name| name.as_str().unwrap_or_default().to_owned());
        let version = version.unwrap_or(1);
        match (self.status, &self.basis) {
            (Status::Failed, _) => "could not be checked".to_owned(),
            (Status::Unchanged, basis) => format!("the same as {}", basis.version(version)),
            (Status::Refused, _) => format!("refused ({level}, {evolution})"),
            (Status::Accepted, _) if self.is_removed() => "removed".to_owned(),
            (Status::Accepted, basis) if self.judgement.registered => {
                format!("the same as {}, and its mappings have changed", basis.version(version))
            }
            (Status::Accepted, _) if version == 1 => "accepted as new".to_owned(),
            (Status::Accepted, Basis::Files(_)) => format!("accepted ({level}, {evolution})"),
            (Status::Accepted, _) => {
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
    pub fn changes(&self) -> impl Iterator<Item = &Difference> {
        let verdict = &self.judgement.verdict;
        verdict.changes.iter().filter(|change| {
            let mut drifts = verdict.meaning_changes.iter();
            change.kind != DifferenceKind::Meaning
                || drifts.all(|it| Some(&it.to) != change.to.as_ref())
        })
    }

    pub fn is_quiet(&self) -> bool {
        self.status == Status::Unchanged && self.findings.is_empty()
    }

    fn next_step(&self) -> Option<&'static str> {
        let verdict = &self.judgement.verdict;
        let has = |status| self.mappings.iter().any(|it| it.status == status && !it.stl.is_empty());
        let is_online = matches!(self.basis, Basis::Registry(_));
        Some(match () {
            _ if self.status != Status::Refused => return None,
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

impl Report {
    pub fn new(results: Vec<Outcome>) -> Self {
        Self { accepted: results.iter().all(|it| it.status <= Status::Accepted), results }
    }

    pub fn count(&self, status: Status) -> usize {
        self.results.iter().filter(|outcome| outcome.status == status).count()
    }

    /// `3 schemas: 1 refused, 2 unchanged`
    pub fn summary(&self) -> String {
        let removed = self.results.iter().filter(|outcome| outcome.is_removed()).count();
        let parts = [
            (self.count(Status::Failed), "not checked"),
            (self.count(Status::Refused), "refused"),
            (self.count(Status::Accepted) - removed, "accepted"),
            (removed, "removed"),
            (self.count(Status::Unchanged), "unchanged"),
        ];
        let parts = parts.into_iter().filter(|(number, _)| *number > 0);
        let parts = parts.map(|(number, word)| format!("{number} {word}"));
        format!("{}: {}", count(self.results.len(), "schema"), Vec::from_iter(parts).join(", "))
    }

    pub fn next_steps(&self) -> impl Iterator<Item = &'static str> {
        indexmap::IndexSet::<_>::from_iter(self.results.iter().filter_map(Outcome::next_step))
            .into_iter()
    }

    pub fn exit_code(&self) -> ExitCode {
        match self.results.iter().map(|outcome| outcome.status).max() {
            Some(Status::Failed) => FAILED.into(),
            Some(Status::Refused) => REFUSED.into(),
            _ => ExitCode::SUCCESS,
        }
    }
}
