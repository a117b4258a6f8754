//! The schema files that a command is to work on, each with its subject, references first.

mod config;
mod mapping_files;
mod reference;

use std::path::{Path, PathBuf};
use std::rc::Rc;

use anyhow::{Context, bail, ensure};
use compound_client::context_of;
use indexmap::IndexMap;
use serde_json::{Value as Json, json};

pub use self::config::{
    FILE_NAME, FileBindings, OfflineSettings, ProjectConfig, named, upper_case,
};
pub use self::mapping_files::{MappingFile, MappingFiles};
pub use self::reference::schema_reference;
use super::schema_source::{FileReference, SchemaFile, SchemaSource, load_file};

#[derive(clap::Args)]
pub struct FileSelection {
    /// Schema files, or folders whose files compound.toml ties to subjects
    #[arg(value_name = "PATH", default_value = ".")]
    pub paths: Vec<PathBuf>,
    /// The subject, if there is one file [default: the one that compound.toml gives it]
    #[arg(long)]
    pub subject: Option<String>,
    /// The file that ties paths to subjects [default: the nearest compound.toml]
    #[arg(long, value_name = "FILE")]
    pub config: Option<PathBuf>,
}

pub struct Project {
    pub config: ProjectConfig,
    pub config_file: Option<PathBuf>,
    /// Where references are looked for.
    pub folders: Vec<PathBuf>,
    bindings: FileBindings,
    /// The real paths of the folders that were asked for.
    selected: Vec<PathBuf>,
    /// By subject, each after those that it refers to.
    entries: IndexMap<String, ProjectSchema>,
}

pub struct ProjectSchema {
    pub subject: String,
    pub file: Rc<SchemaFile>,
    /// What another file calls it, if one brought it in.
    pub referenced_as: Option<String>,
    /// The subject of each of the file's references.
    referenced: Vec<String>,
    pub settings: OfflineSettings,
    pub mappings: MappingFiles,
}

impl FileSelection {
    /// Without `needs_subjects`, a file that has none goes by its path.
    pub fn load(&self, source: &SchemaSource, needs_subjects: bool) -> anyhow::Result<Project> {
        let real = |path: &PathBuf| path.canonicalize().with_context(|| path.display().to_string());
        let real_paths = self.paths.iter().map(real).collect::<Result<Vec<_>, _>>()?;
        ensure!(
            self.subject.is_none() || self.is_one_file(),
            "--subject is for one file; {FILE_NAME} gives the subjects of several"
        );
        let config_file = self.config.as_ref().map(real).transpose()?;
        let config_file = config_file.or_else(|| ProjectConfig::find(real_paths.first()?));
        let mut project = Project::new(config_file.as_deref().map(from_here), source)?;

        for (path, real_path) in self.paths.iter().zip(&real_paths) {
            if path.is_dir() {
                project.add_folder(path, real_path)?;
                continue;
            }
            let bound = project.bindings.get(real_path).map(|binding| &binding.subject);
            let subject = match self.subject.as_ref().or(bound) {
                Some(subject) => subject.clone(),
                None if needs_subjects => {
                    bail!("{}: give its subject with --subject, or in {FILE_NAME}", path.display())
                }
                None => path.display().to_string(),
            };
            project.add(subject, &load_file(path, &project.folders)?, None)?;
        }
        Ok(project)
    }

    pub fn is_one_file(&self) -> bool {
        matches!(&self.paths[..], [path] if !path.is_dir())
    }
}

impl Project {
    fn new(config_file: Option<PathBuf>, source: &SchemaSource) -> anyhow::Result<Self> {
        let mut folders = source.folders()?.to_vec();
        let (mut config, mut bindings) = Default::default();
        if let Some(file) = &config_file {
            let load = || {
                let config = ProjectConfig::load(file)?;
                config.validate()?;
                config.bindings().map(|bindings| (config, bindings))
            };
            (config, bindings) = load().with_context(|| file.display().to_string())?;
            folders.extend(config.folders());
        }
        Ok(Self {
            config,
            config_file,
            folders,
            bindings,
            selected: Vec::new(),
            entries: IndexMap::new(),
        })
    }

    pub fn entries(&self) -> impl Iterator<Item = &ProjectSchema> {
        self.entries.values()
    }

    /// Whether the config ties a file to the subject.
    pub fn binds(&self, subject: &str) -> bool {
        self.bindings.values().any(|binding| binding.subject == subject)
    }

    /// Whether a file at this real path would be in a folder that was asked for.
    pub fn selects(&self, path: &Path) -> bool {
        self.selected.iter().any(|folder| path.starts_with(folder))
    }

    /// For Confluent's routes that register a schema or look one up.
    pub fn registration_query(&self) -> &'static [(&'static str, &'static str)] {
        if self.config.normalize { &[("normalize", "true")] } else { &[] }
    }

    fn add_folder(&mut self, folder: &Path, real_folder: &Path) -> anyhow::Result<()> {
        let Some(config_file) = &self.config_file else {
            bail!(
                "{}: no {FILE_NAME} here or above ties its files to subjects; write one, or name a file",
                folder.display()
            );
        };
        self.selected.push(real_folder.to_owned());
        let is_inside =
            |path: &Path| real_location(path).is_ok_and(|it| it.starts_with(real_folder));
        let inside = self.bindings.values().filter(|binding| is_inside(&binding.path));
        let inside = Vec::from_iter(inside.map(|it| (it.subject.clone(), it.path.clone())));
        ensure!(
            !inside.is_empty(),
            "{} names no file in {}",
            config_file.display(),
            folder.display()
        );
        inside.into_iter().try_for_each(|(subject, path)| {
            self.add(subject, &load_file(&path, &self.folders)?, None)
        })
    }

    fn add(
        &mut self,
        subject: String,
        file: &Rc<SchemaFile>,
        referenced_as: Option<&str>,
    ) -> anyhow::Result<()> {
        let real_path = file.path.canonicalize()?;
        if self.has(&subject, file, &real_path)? {
            return Ok(());
        }
        let mut referenced = Vec::new();
        for FileReference { name, file } in &file.references {
            // Confluent's serializers register a reference under its name.
            let bound = self.bindings.get(&file.path.canonicalize()?);
            let own = bound.map_or_else(|| context_of(&subject) + name, |it| it.subject.clone());
            self.add(own.clone(), file, Some(name))?;
            referenced.push(own);
        }
        self.has(&subject, file, &real_path)?;
        let bound = self.bindings.get(&real_path);
        let entry = ProjectSchema {
            subject: subject.clone(),
            file: file.clone(),
            referenced_as: referenced_as.map(str::to_owned),
            referenced,
            settings: bound.map_or(self.config.settings(), |binding| binding.settings),
            mappings: MappingFiles::beside(&from_here(&real_location(&file.path)?))?,
        };
        self.entries.insert(subject, entry);
        Ok(())
    }

    /// Fails if another file has the subject.
    fn has(&self, subject: &str, file: &SchemaFile, real_path: &Path) -> anyhow::Result<bool> {
        let Some(other) = self.entries.get(subject) else { return Ok(false) };
        ensure!(
            other.file.path.canonicalize()? == real_path,
            "both {} and {} would be the subject '{subject}'; give each its own in {FILE_NAME}",
            other.path().display(),
            file.path.display()
        );
        Ok(true)
    }
}

impl ProjectSchema {
    /// As reports name it.
    pub fn path(&self) -> &Path {
        &self.mappings.schema
    }

    /// The body that registers it. `version_of` gives the version of a subject that it refers to.
    pub fn submission(&self, version_of: impl Fn(&str) -> Option<i32>) -> Json {
        let references = self.file.references.iter().zip(&self.referenced);
        let references = references.map(|(FileReference { name, .. }, subject)| {
            // A reference that names no context is in its referrer's.
            let is_abroad = context_of(subject).is_empty() && !context_of(&self.subject).is_empty();
            let qualified = if is_abroad { format!(":.:{subject}") } else { subject.clone() };
            let mut reference = json!({"name": name, "subject": qualified});
            if let Some(version) = version_of(subject) {
                reference["version"] = version.into();
            }
            reference
        });
        let references = Vec::from_iter(references);
        json!({"schemaType": self.file.format, "schema": self.file.text, "references": references})
    }
}

/// The real path of a file's folder, with its name, so that a link stays where it is.
pub fn real_location(file: &Path) -> std::io::Result<PathBuf> {
    let folder = Path::new(".").join(file.parent().unwrap_or(Path::new(""))).canonicalize()?;
    Ok(folder.join(file.file_name().unwrap_or_default()))
}

/// A real path without the working directory, if it is in it.
pub fn from_here(path: &Path) -> PathBuf {
    let here = Path::new(".").canonicalize().unwrap_or_default();
    path.strip_prefix(here).unwrap_or(path).to_owned()
}
