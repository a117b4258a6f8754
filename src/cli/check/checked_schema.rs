//! The gate's verdict on one schema file, and what the file was checked against.

use compound_api::{GivenState, MappingEnd, SchemaVerdict};

use super::file_changes::{FileChange, FileChangeKind};
use super::trials::TriedRevision;
use crate::cli::project::{MappingFile, ProjectSchema};

pub struct CheckedSchema {
    pub judgement: SchemaVerdict,
    pub basis: Baseline,
    /// The mapping files that have changed.
    pub files: Vec<FileChange>,
    pub tried: Vec<TriedRevision>,
}

/// What a schema was checked against.
pub enum Baseline {
    /// Its URL.
    Registry(String),
    /// The files or revisions that stand for versions 1, 2 and so on.
    Files(Vec<String>),
}

impl CheckedSchema {
    pub fn new(judgement: SchemaVerdict, basis: Baseline) -> Self {
        Self { judgement, basis, files: Vec::new(), tried: Vec::new() }
    }

    /// The files whose older schema the check does not know.
    pub fn unchecked<'e>(&self, entry: &'e ProjectSchema) -> Vec<&'e MappingFile> {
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

    pub fn outdated<'e>(&self, entry: &'e ProjectSchema) -> Vec<&'e MappingFile> {
        let given = self.judgement.verdict.given.iter();
        let files = given
            .filter_map(|it| entry.mappings.named(&it.name).filter(|file| file.is_outdated(it)));
        files.collect()
    }

    /// A file with a mistake may be meant for any of the needs, so it is to be mended first.
    pub fn has_invalid_file(&self) -> bool {
        self.judgement.verdict.given.iter().any(|given| given.state == GivenState::Invalid)
    }

    pub fn write_proposals(&self, entry: &ProjectSchema) -> anyhow::Result<Vec<String>> {
        let needs = self.judgement.verdict.mappings.iter();
        let needs =
            needs.filter(|it| !self.has_invalid_file() && entry.mappings.meeting(it).is_none());
        let proposals = needs.filter_map(|need| Some((need, need.proposal.as_ref()?.stl.as_str())));
        entry.mappings.write(&Vec::from_iter(proposals), &self.outdated(entry))
    }
}

impl Baseline {
    pub fn version(&self, number: i32) -> String {
        let name = match self {
            Self::Files(names) => (1..).zip(names).find(|(at, _)| *at == number),
            Self::Registry(_) => None,
        };
        name.map_or_else(|| format!("version {number}"), |(_, name)| name.clone())
    }

    pub fn end(&self, end: &MappingEnd) -> String {
        match (end.version, &end.message) {
            (Some(number), Some(message)) => format!("{} ({message})", self.version(number)),
            (Some(number), None) => self.version(number),
            (None, _) => end.to_string(),
        }
    }
}
