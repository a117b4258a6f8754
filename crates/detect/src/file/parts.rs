//! Finds the files of a folder or a glob, and the partitions that their paths name.

use std::fs;
use std::path::{Path, PathBuf};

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
    /// The folders like `site=a` on its path.
    pub partitions: Vec<(String, Option<String>)>,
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
            for found in glob::glob(&path.to_string_lossy()).map_err(DataFileError::new)? {
                match found.map_err(DataFileError::new)? {
                    found if is_hidden(&found) => {}
                    found if found.is_dir() => list(&found, &mut paths)?,
                    found => paths.push(found),
                }
            }
        }
        paths.sort();
        paths.dedup();
        // Spark writes a file even for a task that has no rows.
        paths.retain(|path| fs::metadata(path).map_or(true, |file| file.len() > 0));

        // Hive's own files have no extension.
        let is_data = |path: &PathBuf| format_of(path).is_some() || extension(path).is_empty();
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

fn list(folder: &Path, files: &mut Vec<PathBuf>) -> Result<(), DataFileError> {
    let in_folder = |error| DataFileError::from(error).in_part(&folder.display().to_string());
    for child in fs::read_dir(folder).map_err(in_folder)? {
        let path = child.map_err(in_folder)?.path();
        // The files of such a table also hold the rows that were deleted or replaced.
        match path.file_name().and_then(|name| name.to_str()).unwrap_or("") {
            "_delta_log" => return Err(unread_format("a Delta table")),
            ".hoodie" => return Err(unread_format("a Hudi table")),
            name if name.ends_with(".metadata.json") => {
                return Err(unread_format("an Iceberg table"));
            }
            _ if is_hidden(&path) => {}
            _ if !path.is_dir() => files.push(path),
            _ if path.is_symlink() && folder.canonicalize()?.starts_with(path.canonicalize()?) => {}
            _ => list(&path, files)?,
        }
    }
    Ok(())
}
