//! Trained models: loading their files, and keeping them in a registry.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Context;
use compound_api::StoredModel;
use compound_dataflow::TrainedModel;
use reqwest::Method;
use serde::de::IgnoredAny;

use super::remote::{RegistryOptions, block_on};
use super::schema_source::split_version;
use crate::http::api::ModelVersions;

#[derive(clap::Args)]
pub struct ModelOptions {
    /// A model from `compound train`, for IMPUTE; may be repeated
    #[arg(long = "model", value_name = "FILE")]
    files: Vec<PathBuf>,
}

impl ModelOptions {
    pub fn load(&self) -> anyhow::Result<Vec<TrainedModel>> {
        self.files.iter().map(|file| load(file)).collect()
    }
}

fn load(file: &Path) -> anyhow::Result<TrainedModel> {
    let load = || anyhow::Ok(TrainedModel::parse(&fs::read_to_string(file)?)?);
    load().with_context(|| file.display().to_string())
}

/// Keep trained models in the registry, for stored mappings to pin
#[derive(clap::Subcommand)]
pub enum StoredModels {
    /// Store a file from `compound train`, under the name and version in it
    Publish {
        file: PathBuf,
        #[command(flatten)]
        remote: RegistryOptions,
    },
    /// List the stored models
    List(RegistryOptions),
    /// Print a stored model's file
    Show {
        /// NAME@VERSION, or NAME for the latest
        model: String,
        #[command(flatten)]
        remote: RegistryOptions,
    },
}

impl StoredModels {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        const ROUTE: &[&str] = &["api", "v1", "models"];
        let mut out = io::stdout().lock();
        match self {
            Self::Publish { file, remote } => {
                let model = load(&file)?;
                let _: IgnoredAny =
                    block_on(remote.client()?.write(Method::POST, ROUTE, &[], &model.file))?;
                writeln!(out, "{}", model.pin())?;
            }
            Self::List(remote) => {
                let all: Vec<ModelVersions> = block_on(remote.client()?.get(ROUTE, &[]))?;
                for ModelVersions { name, versions } in all {
                    versions.iter().try_for_each(|version| writeln!(out, "{name}@{version}"))?;
                }
            }
            Self::Show { model, remote } => {
                let (name, version) = split_version(&model).unwrap_or((&model, "latest"));
                let route = [ROUTE, &[name, "versions", version]].concat();
                let StoredModel { model, .. } = block_on(remote.client()?.get(&route, &[]))?;
                writeln!(out, "{model}")?;
            }
        }
        Ok(ExitCode::SUCCESS)
    }
}
