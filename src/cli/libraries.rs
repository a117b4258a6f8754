use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Context;
use compound_client::Client;
use compound_stl::{Environment, Mapping};
use reqwest::Method;
use serde_json::json;

use super::remote::{RegistryOptions, block_on};
use super::schema_source::{read_text, split_version};
use super::terminal::{print, print_lines, table};
use crate::http::api::{Library, LibraryVersions};

/// Publish and read the function libraries that mappings call as NAME@VERSION.function
#[derive(clap::Args)]
pub struct Libraries {
    #[command(subcommand)]
    action: LibraryAction,
    #[command(flatten)]
    remote: RegistryOptions,
}

#[derive(clap::Subcommand)]
enum LibraryAction {
    /// Register a file of GEN lines as a library's next version, and print NAME@VERSION
    ///
    /// It is safe to repeat: the same text gets the same version.
    Publish {
        file: PathBuf,
        /// [default: the file's name, without its ending]
        #[arg(long)]
        name: Option<String>,
    },
    /// List the libraries and their versions
    List,
    /// Print a library
    Show {
        /// NAME@VERSION, or NAME for the latest
        library: String,
    },
}

impl Libraries {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let client = self.remote.client()?;
        match self.action {
            LibraryAction::Publish { file, name } => {
                let shown = file.display().to_string();
                let stl = read_text(&file).context(shown.clone())?;
                let name = name.unwrap_or_else(|| {
                    file.file_stem().unwrap_or_default().to_string_lossy().into()
                });
                // Checked here as well, to show each mistake under its line.
                let checked = Mapping::parse(&stl)
                    .and_then(|it| Environment::default().add_library(&name, 1, &it));
                checked.map_err(|error| error.in_file(shown))?;
                let (path, body) =
                    (["api", "v1", "libraries", &name, "versions"], json!({"stl": stl}));
                let library: Library = block_on(client.write(Method::POST, &path, &[], &body))?;
                print_lines([format!("{}@{}", library.name, library.version)])?;
            }
            LibraryAction::List => {
                let all: Vec<LibraryVersions> =
                    block_on(client.get(&["api", "v1", "libraries"], &[]))?;
                let rows = all.into_iter().map(|LibraryVersions { name, versions }| {
                    [name, Vec::from_iter(versions.iter().map(i32::to_string)).join(", ")]
                });
                print_lines(table(["NAME", "VERSIONS"], rows))?;
            }
            LibraryAction::Show { library } => {
                let (name, version) = split_version(&library).unwrap_or((&library, "latest"));
                print(&fetch(&client, name, version)?.stl)?;
            }
        }
        Ok(ExitCode::SUCCESS)
    }
}

/// `version` is a number or `latest`.
pub fn fetch(client: &Client, name: &str, version: &str) -> anyhow::Result<Library> {
    block_on(client.get(&["api", "v1", "libraries", name, "versions", version], &[]))
}
