//! `compound.toml`, which ties schema files to subjects.

use std::path::{Path, PathBuf};

use anyhow::{Context, bail, ensure};
use compound_api::Evolution;
use compound_schema::Format;
use compound_schema::compat::{Level, Policy};
use glob::{MatchOptions, Pattern};
use indexmap::IndexMap;
use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::cli::schema_source::read_text;

pub const FILE_NAME: &str = "compound.toml";

#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ProjectConfig {
    /// The folder that its paths start from.
    #[serde(skip)]
    root: PathBuf,
    include: Vec<PathBuf>,
    pub normalize: bool,
    compatibility: Option<Level>,
    evolution: Option<Evolution>,
    policy: Option<Policy>,
    schemas: Vec<SubjectRule>,
}

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
struct SubjectRule {
    path: String,
    subject: String,
    compatibility: Option<Level>,
    evolution: Option<Evolution>,
    policy: Option<Policy>,
}

/// What a check with no registry takes in the place of a subject's config.
#[derive(Clone, Copy, Default)]
pub struct OfflineSettings {
    pub compatibility: Option<Level>,
    pub evolution: Option<Evolution>,
    pub policy: Option<Policy>,
}

/// A file that a rule matches.
pub struct FileBinding {
    pub path: PathBuf,
    pub subject: String,
    pub settings: OfflineSettings,
}

/// By real path.
pub type FileBindings = IndexMap<PathBuf, FileBinding>;

impl ProjectConfig {
    /// The nearest one in `start` or above it.
    pub fn find(start: &Path) -> Option<PathBuf> {
        start.ancestors().map(|folder| folder.join(FILE_NAME)).find(|file| file.is_file())
    }

    pub fn load(file: &Path) -> anyhow::Result<Self> {
        let root = file.parent().unwrap_or(Path::new("")).to_owned();
        Ok(Self { root, ..toml::from_str(&read_text(file)?)? })
    }

    pub fn moved_to(&self, root: PathBuf) -> Self {
        Self { root, ..self.clone() }
    }

    pub fn settings(&self) -> OfflineSettings {
        let Self { compatibility, evolution, policy, .. } = *self;
        OfflineSettings { compatibility, evolution, policy }
    }

    /// Where references are looked for.
    pub fn folders(&self) -> impl Iterator<Item = PathBuf> {
        let included = self.include.iter().map(|folder| self.root.join(folder));
        [self.root.clone()].into_iter().chain(included)
    }

    /// A slip of the pen must not leave a schema unchecked.
    pub fn validate(&self) -> anyhow::Result<()> {
        for folder in &self.include {
            let is_there = self.root.join(folder).is_dir();
            ensure!(is_there, "`include` names {}, which is no folder", folder.display());
        }
        for rule in &self.schemas {
            let is_idle = rule.files(&self.root)?.is_empty();
            ensure!(!is_idle, "`{}` matches no .avsc, .json or .proto file", rule.path);
        }
        Ok(())
    }

    /// The first rule that matches a file has it.
    pub fn bindings(&self) -> anyhow::Result<FileBindings> {
        let mut bindings = FileBindings::new();
        for rule in &self.schemas {
            let SubjectRule { compatibility, evolution, policy, .. } = *rule;
            let settings = OfflineSettings { compatibility, evolution, policy }.or(self.settings());
            for path in rule.files(&self.root)? {
                let subject = rule.subject_of(path.strip_prefix(&self.root).unwrap_or(&path))?;
                bindings.entry(path.canonicalize()?).or_insert(FileBinding {
                    path,
                    subject,
                    settings,
                });
            }
        }
        Ok(bindings)
    }
}

impl SubjectRule {
    fn files(&self, root: &Path) -> anyhow::Result<Vec<PathBuf>> {
        let pattern = Path::new(&Pattern::escape(&root.to_string_lossy())).join(&self.path);
        let options = MatchOptions { require_literal_leading_dot: true, ..MatchOptions::new() };
        let found = glob::glob_with(&pattern.to_string_lossy(), options);
        let found = found.map_err(|error| anyhow::anyhow!("`{}`: {}", self.path, error.msg))?;
        let mut files = found.collect::<Result<Vec<_>, _>>().context(self.path.clone())?;
        files.retain(|file| Format::of_file(file).is_some() && file.is_file());
        Ok(files)
    }

    fn subject_of(&self, file: &Path) -> anyhow::Result<String> {
        let mut parts = self.subject.split('{');
        let mut subject = parts.next().unwrap_or_default().to_owned();
        for part in parts {
            let (value, rest) = match part.split_once('}') {
                Some(("stem", rest)) => (file.file_stem(), rest),
                Some(("folder", rest)) => (file.parent().and_then(Path::file_name), rest),
                Some(("path", rest)) => (Some(file.as_os_str()), rest),
                _ => bail!(
                    "in `{}`, `{{` starts none of {{stem}}, {{folder}} and {{path}}",
                    self.subject
                ),
            };
            let value = value.unwrap_or_default().to_string_lossy();
            subject.extend([&value.replace(std::path::MAIN_SEPARATOR, "/"), rest]);
        }
        Ok(subject)
    }
}

impl OfflineSettings {
    pub fn or(self, other: Self) -> Self {
        Self {
            compatibility: self.compatibility.or(other.compatibility),
            evolution: self.evolution.or(other.evolution),
            policy: self.policy.or(other.policy),
        }
    }
}

/// Reads a setting from the command line.
pub fn named<T: DeserializeOwned>(text: &str) -> Result<T, serde_json::Error> {
    serde_json::from_value(text.into())
}

pub fn upper_case<T: DeserializeOwned>(text: &str) -> Result<T, serde_json::Error> {
    named(&text.to_ascii_uppercase())
}
