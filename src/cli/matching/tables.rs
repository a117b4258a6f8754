//! Loads the tables of a folder or a registry. One that cannot be read is skipped, with a warning.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, bail};
use compound_client::SchemaFetcher;
use compound_detect::{ReadOptions, extension};
use compound_mapper::catalog::CatalogTable;
use compound_mapper::{Glossary, MapperSchema};
use rayon::prelude::*;

use crate::cli::remote::block_on;
use crate::cli::sampled::{SampledSchema, is_schema};
use crate::cli::schema_source::{SchemaSource, split_message, split_version};

const EXTENSIONS: [&str; 10] =
    ["csv", "tsv", "json", "jsonl", "ndjson", "avro", "parquet", "xlsx", "avsc", "proto"];

pub struct LoadedTables<'a> {
    pub glossary: &'a Glossary,
    pub schemas: &'a SchemaSource,
    pub reading: &'a ReadOptions,
}

impl LoadedTables<'_> {
    /// The tables in and under `folder`, other than `query`.
    pub fn folder(&self, folder: &str, query: Option<&str>) -> anyhow::Result<Vec<CatalogTable>> {
        let mut files = Vec::new();
        list(Path::new(folder), &mut files).context(folder.to_owned())?;
        if let Some(query) = query.and_then(|it| fs::canonicalize(split_message(it).0).ok()) {
            files.retain(|file| fs::canonicalize(file).ok().as_ref() != Some(&query));
        }
        files.sort();

        let Self { glossary, schemas, reading } = *self;
        let entry = |name: &str, table: anyhow::Result<SampledSchema>| {
            table.and_then(|it| {
                CatalogTable::new(name, it.side(), glossary).context(name.to_owned())
            })
        };
        // Data files take the time. The loader of schemas stays on one thread.
        let of_data = files
            .par_iter()
            .map(|file| {
                let name = file.to_string_lossy();
                (!is_schema(&name)).then(|| entry(&name, SampledSchema::of_data(file, reading)))
            })
            .collect::<Vec<_>>();
        let entries = files.iter().zip(of_data).map(|(file, of_data)| {
            let name = file.to_string_lossy();
            of_data
                .unwrap_or_else(|| entry(&name, SampledSchema::load(&name, None, schemas, reading)))
        });
        match Vec::from_iter(entries.filter_map(readable)) {
            none if none.is_empty() => {
                bail!("{folder}: it holds no readable table (.{})", EXTENSIONS.join(", ."))
            }
            entries => Ok(entries),
        }
    }

    /// The latest version of each subject, other than that of `query`.
    pub fn subjects(&self, query: Option<&str>) -> anyhow::Result<Vec<CatalogTable>> {
        let own = query.and_then(|it| split_version(split_message(it).0)).map(|(own, _)| own);
        let client = self.schemas.remote.client()?;
        let subjects: Vec<String> = block_on(client.get(&["subjects"], &[]))?;
        let (mut schemas, mut entries) = (SchemaFetcher::new(client), Vec::new());
        for subject in subjects.iter().filter(|subject| Some(subject.as_str()) != own) {
            let fetched = block_on(async {
                match schemas.version(subject, "latest").await {
                    // Without the registry, the answer would be a part that looks like the whole.
                    Err(outage) if outage.is_transient() => Err(outage),
                    fetched => Ok(fetched),
                }
            })?;
            let entry = fetched.map_err(anyhow::Error::from).and_then(|fetched| {
                let version = fetched.version.map_or("latest".to_owned(), |it| it.to_string());
                let side = MapperSchema { model: &fetched.schema.model()?, samples: &[] };
                Ok(CatalogTable::new(&format!("{subject}@{version}"), side, self.glossary)?)
            });
            entries.extend(readable(entry.context(subject.clone())));
        }
        Ok(entries)
    }
}

fn readable(entry: anyhow::Result<CatalogTable>) -> Option<CatalogTable> {
    entry.inspect_err(|error| eprintln!("warning: skipped {error:#}")).ok()
}

/// Leaves out what is hidden, and links to folders, which may form a loop.
fn list(folder: &Path, files: &mut Vec<PathBuf>) -> std::io::Result<()> {
    for child in fs::read_dir(folder)? {
        let child = child?;
        let (path, name) = (child.path(), child.file_name().to_string_lossy().to_lowercase());
        if name.starts_with('.') {
            continue;
        } else if child.file_type()?.is_dir() {
            if let Err(error) = list(&path, files) {
                eprintln!("warning: skipped {}: {error}", path.display());
            }
        } else if EXTENSIONS.contains(&&*extension(&path)) && path.is_file() {
            files.push(path);
        }
    }
    Ok(())
}
