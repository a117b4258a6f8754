//! The mappings beside a schema file. Like migrations they are numbered, and stay once they are used:
//! `order.avsc.1.up.stl` leads to the newer schema, and `order.avsc.1.down.stl` back.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Context;
use compound_api::{GivenMapping, GivenOutcome, GivenState, NeededMapping, RecordSchemaId};
use compound_gate::MappingDocument;

use crate::cli::schema_source::read_text;

#[derive(Default)]
pub struct MappingFiles {
    pub(super) schema: PathBuf,
    /// By name.
    pub files: Vec<MappingFile>,
}

pub struct MappingFile {
    pub path: PathBuf,
    /// Its name after the schema file's.
    pub ending: String,
    pub text: String,
    /// Absent if the text does not parse.
    pub document: Option<MappingDocument>,
    number: Option<u32>,
}

impl MappingFiles {
    pub fn beside(schema: &Path) -> anyhow::Result<Self> {
        let prefix = format!("{}.", schema.file_name().unwrap_or_default().to_string_lossy());
        let mut files = Vec::new();
        for neighbour in fs::read_dir(Path::new(".").join(schema.with_file_name("")))? {
            let name = neighbour?.file_name().to_string_lossy().into_owned();
            let Some(rest) = name.strip_prefix(&prefix).filter(|_| name.ends_with(".stl")) else {
                continue;
            };
            let path = schema.with_file_name(&name);
            let text = read_text(&path).with_context(|| path.display().to_string())?;
            let number = rest.split('.').next().and_then(|number| number.parse().ok());
            let (ending, document) = (rest.to_owned(), MappingDocument::parse(&text).ok());
            files.push(MappingFile { path, ending, text, document, number });
        }
        files.sort_by(|a, b| a.path.cmp(&b.path));
        Ok(Self { schema: schema.to_owned(), files })
    }

    /// Where a file of another revision would be, were it still beside the schema.
    pub fn path_of(&self, file: &MappingFile) -> PathBuf {
        self.schema.with_added_extension(&file.ending)
    }

    /// The file that leads the other way.
    pub fn opposite(&self, file: &MappingFile) -> Option<&MappingFile> {
        let (source, target) = file.pins()?;
        self.files.iter().find(|other| other.pins() == Some((target, source)))
    }

    pub fn named(&self, name: &str) -> Option<&MappingFile> {
        self.files.iter().find(|file| file.name() == name)
    }

    pub fn meeting(&self, need: &NeededMapping) -> Option<&MappingFile> {
        let (source, target) = (need.source.id(), need.target.id());
        self.files.iter().find(|file| file.pins() == Some((&source, &target)))
    }

    /// Saves each proposal, once the `outdated` files are out of the way. Nothing is overwritten.
    pub fn write(
        &self,
        proposals: &[(&NeededMapping, &str)],
        outdated: &[&MappingFile],
    ) -> anyhow::Result<Vec<String>> {
        let mut done = Vec::new();
        for file in outdated {
            let endings = (1..).map(|n| if n == 1 { "old".to_owned() } else { format!("old{n}") });
            let mut places = endings.map(|ending| file.path.with_added_extension(ending));
            let place = places.find(|place| !place.exists()).unwrap_or_default();
            fs::rename(&file.path, &place).with_context(|| file.name())?;
            done.push(format!("Moved the stale {} to {}", file.name(), place.display()));
        }
        let kept = self.files.iter().filter(|file| outdated.iter().all(|it| it.path != file.path));
        let mut highest = kept.clone().filter_map(|file| file.number).max().unwrap_or(0);
        let mut numbers = BTreeMap::from_iter(kept.filter_map(|file| {
            let (source, target) = file.pins()?;
            Some((step(source, target), file.number?))
        }));
        for (need, stl) in proposals {
            let number =
                *numbers.entry(step(&need.source.id(), &need.target.id())).or_insert_with(|| {
                    highest = highest.saturating_add(1);
                    highest
                });
            let path = self.schema.with_added_extension(format!("{number}.{}.stl", way(need)));
            let created = File::create_new(&path).and_then(|mut it| it.write_all(stl.as_bytes()));
            created.with_context(|| path.display().to_string())?;
            done.push(format!("Wrote {}", path.display()));
        }
        Ok(done)
    }
}

impl MappingFile {
    pub fn name(&self) -> String {
        self.path.display().to_string()
    }

    pub fn given(&self) -> GivenMapping {
        GivenMapping { name: self.name(), stl: self.text.clone() }
    }

    /// The text that a registry would store, or the file's own if it does not parse.
    pub fn body(&self) -> String {
        self.document.as_ref().map_or_else(|| self.text.clone(), MappingDocument::text)
    }

    pub fn is_waiver(&self) -> bool {
        self.document.as_ref().is_some_and(|document| document.is_waiver)
    }

    pub fn leads_to_consumer(&self) -> bool {
        self.ending.split('.').any(|part| part.starts_with("to-"))
    }

    /// The source and the target.
    pub fn pins(&self) -> Option<(&RecordSchemaId, &RecordSchemaId)> {
        let document = self.document.as_ref()?;
        Some((&document.source.as_ref()?.value, &document.target.as_ref()?.value))
    }

    /// Whether it joins a known schema to a draft that has changed since. One whose older schema is
    /// unknown is from before the history that the check was given, and is left alone.
    pub fn is_outdated(&self, outcome: &GivenOutcome) -> bool {
        let is_up = self.name().ends_with(".up.stl");
        let document = self.document.as_ref();
        let newer = document.and_then(|it| if is_up { &it.target } else { &it.source }.as_ref());
        outcome.state == GivenState::Stale
            && outcome.flaws.iter().all(|error| Some(error.line) == newer.map(|pin| pin.line))
    }
}

/// The same for both ways between two schemas, and for all their messages.
fn step(one: &RecordSchemaId, other: &RecordSchemaId) -> [Arc<str>; 2] {
    let mut fingerprints = [one.fingerprint.clone(), other.fingerprint.clone()];
    fingerprints.sort();
    fingerprints
}

fn way(NeededMapping { source, target, .. }: &NeededMapping) -> String {
    let is_up = source.version.is_some_and(|from| target.version.is_none_or(|to| from < to));
    let way = match &target.consumer {
        Some(name) => {
            format!("to-{}", name.replace(|it: char| !it.is_alphanumeric() && it != '-', "_"))
        }
        None if is_up => "up".to_owned(),
        None => "down".to_owned(),
    };
    match source.message.as_ref().or(target.message.as_ref()) {
        Some(message) => format!("{message}.{way}"),
        None => way,
    }
}
