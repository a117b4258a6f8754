//! The changes that no schema shows: to mapping files, and schemas that are gone.

use std::fmt;
use std::path::PathBuf;

use serde::Serialize;
use similar::TextDiff;

use crate::cli::project::{MappingFile, MappingFiles};

const CONTEXT_LINES: usize = 2;

#[derive(Serialize)]
pub struct FileChange {
    pub file: PathBuf,
    pub kind: FileChangeKind,
    /// Lines that start with `+`, `-` or a space, and `…` where some are left out.
    pub diff: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum FileChangeKind {
    Added,
    Edited,
    Removed,
}

impl FileChange {
    /// `old` is absent for a file that is added, and `new` for one that is removed.
    pub fn new(file: PathBuf, old: Option<&str>, new: Option<&str>) -> Self {
        let kind = match (old, new) {
            (None, _) => FileChangeKind::Added,
            (_, None) => FileChangeKind::Removed,
            _ => FileChangeKind::Edited,
        };
        let [old, new] = [old, new].map(|text| Vec::from_iter(text.unwrap_or_default().lines()));
        let (lines, mut diff) = (TextDiff::from_slices(&old, &new), Vec::new());
        for group in lines.grouped_ops(CONTEXT_LINES) {
            diff.extend((!diff.is_empty()).then(|| "…".to_owned()));
            let changes = group.iter().flat_map(|operation| lines.iter_changes(operation));
            diff.extend(changes.map(|line| format!("{} {}", line.tag(), line.value())));
        }
        Self { file, kind, diff }
    }

    /// A file is known by its pins and only then by its name, so one that has moved is no change.
    pub fn between(old: &MappingFiles, new: &MappingFiles) -> Vec<Self> {
        let (mut changes, mut gone) = (Vec::new(), Vec::from_iter(&old.files));
        let mut take = |is_it: &dyn Fn(&MappingFile) -> bool| {
            gone.iter().position(|file| is_it(file)).map(|at| gone.remove(at))
        };
        let pinned =
            Vec::from_iter(new.files.iter().map(|file| {
                (file, take(&|old| file.pins().is_some() && old.pins() == file.pins()))
            }));
        for (file, before) in pinned {
            let before = before.or_else(|| take(&|old| old.ending == file.ending));
            if before.is_none_or(|old| old.pins() != file.pins() || old.body() != file.body()) {
                let before = before.map(|old| old.text.as_str());
                changes.push(Self::new(file.path.clone(), before, Some(&file.text)));
            }
        }
        changes.extend(gone.iter().map(|old| Self::new(new.path_of(old), Some(&old.text), None)));
        changes
    }
}

impl fmt::Display for FileChangeKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Added => "added",
            Self::Edited => "edited",
            Self::Removed => "removed",
        })
    }
}
