//! Finds the files of a folder or a glob, and the partitions that their paths name.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};

use indexmap::IndexMap;
use percent_encoding::percent_decode_str;

use super::FileInput;
use super::input::{extension, format_of};
use super::signature::unread_format;
use crate::DataFileError;

const HIVE_NULL: &str = "__HIVE_DEFAULT_PARTITION__";

#[derive(Clone, Default)]
pub(crate) struct Parts {
    /// In the order of their paths, and never none.
    pub files: Vec<Part>,
    pub warnings: Vec<String>,
}

#[derive(Clone)]
pub(crate) struct Part {
    pub path: PathBuf,
    /// The folders like `site=a` on its path. Of two with one key, the inner one counts.
    pub partitions: IndexMap<String, Option<String>>,
}

impl Parts {
    /// `None` if `path` names a single file.
    pub fn at(path: &Path) -> Result<Option<Self>, DataFileError> {
        if !FileInput::names_several(path) {
            return Ok(None);
        }
        let mut paths = Vec::new();
        if path.is_dir() {
            list(path, &mut paths)?;
        } else {
            // A hidden name that the glob spells out is meant.
            let is_skipped =
                |name: &OsStr| is_hidden(Path::new(name)) && !path.iter().any(|it| it == name);
            for found in glob::glob(&path.to_string_lossy()).map_err(DataFileError::new)? {
                match found.map_err(DataFileError::new)? {
                    found if found.iter().any(is_skipped) => {}
                    found if found.is_dir() => list(&found, &mut paths)?,
                    found => paths.push(found),
                }
            }
        }
        paths.sort();
        paths.dedup();
        let absolute = paths.iter().map(std::path::absolute).collect::<Result<Vec<_>, _>>()?;
        let folders = BTreeSet::from_iter(absolute.iter().flat_map(|it| it.ancestors().skip(1)));
        if let Some(table) = folders.into_iter().find_map(table_format) {
            return Err(unread_format(table));
        }
        // Spark writes a file even for a task that has no rows.
        paths.retain(|path| fs::metadata(path).map_or(true, |file| file.len() > 0));

        // Hive's own files have no extension, and unlike a README they are numbered.
        let is_data = |path: &PathBuf| {
            let name = path.file_name().unwrap_or_default().as_encoded_bytes();
            format_of(path).is_some()
                || extension(path).is_empty() && name.iter().any(u8::is_ascii_digit)
        };
        let has_data = paths.iter().any(is_data);
        let (files, others): (Vec<_>, Vec<_>) =
            paths.into_iter().partition(|path| is_data(path) || !has_data);
        if files.is_empty() {
            return Err(DataFileError::new("there is no data file there"));
        }
        let skipped = |path: &PathBuf| {
            format!("{} was skipped, since its name is not that of a data file", path.display())
        };
        let files = files.into_iter().map(Part::new).collect();
        Ok(Some(Self { files, warnings: others.iter().map(skipped).collect() }))
    }
}

impl Part {
    fn new(path: PathBuf) -> Self {
        let decoded = |text: &str| percent_decode_str(text).decode_utf8_lossy().into_owned();
        let partitions = path.parent().into_iter().flatten().filter_map(|folder| {
            let (key, value) = folder.to_str()?.split_once('=')?;
            Some((decoded(key), (value != HIVE_NULL).then(|| decoded(value))))
        });
        Self { partitions: partitions.collect(), path }
    }

    pub fn name(&self) -> String {
        self.path.display().to_string()
    }
}

/// As Hadoop has it: `_SUCCESS` and `.part-0.crc` are hidden, and the partition `_day=1` is not.
fn is_hidden(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    name.starts_with('.') || name.starts_with('_') && !name.contains('=')
}

/// The files of such a table also hold the rows that were deleted or replaced.
fn table_format(folder: &Path) -> Option<&'static str> {
    let mut metadata = fs::read_dir(folder.join("metadata")).into_iter().flatten().flatten();
    if folder.join("_delta_log").exists() {
        Some("a Delta table")
    } else if folder.join(".hoodie").exists() {
        Some("a Hudi table")
    } else {
        let is_iceberg =
            metadata.any(|it| it.file_name().to_string_lossy().ends_with(".metadata.json"));
        is_iceberg.then_some("an Iceberg table")
    }
}

fn list(folder: &Path, files: &mut Vec<PathBuf>) -> Result<(), DataFileError> {
    let in_folder = |error| DataFileError::from(error).in_part(&folder.display().to_string());
    for child in fs::read_dir(folder).map_err(in_folder)? {
        let path = child.map_err(in_folder)?.path();
        match path {
            _ if is_hidden(&path) => {}
            _ if !path.is_dir() => files.push(path),
            _ if path.is_symlink() && folder.canonicalize()?.starts_with(path.canonicalize()?) => {}
            _ => list(&path, files)?,
        }
    }
    Ok(())
}
