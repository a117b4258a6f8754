//! The function libraries and models that mappings may pin, for a check with no registry.

use std::path::PathBuf;

use anyhow::Context;
use compound_stl::{Environment, Mapping};

use super::libraries;
use super::models::ModelOptions;
use super::remote::RegistryOptions;
use super::schema_source::read_text;

#[derive(clap::Args)]
pub struct EnvironmentOptions {
    /// A function library, as in money@2=money.stl; may be repeated [default: the --registry's]
    #[arg(long, value_name = "NAME@VERSION=FILE", value_parser = library)]
    library: Vec<LibraryArgument>,
    #[command(flatten)]
    models: ModelOptions,
}

#[derive(Clone)]
struct LibraryArgument {
    name: String,
    version: u32,
    file: PathBuf,
}

impl EnvironmentOptions {
    /// What gives a mapping its environment. It asks a registry only if one was named.
    pub fn load(
        &self,
        remote: &RegistryOptions,
    ) -> anyhow::Result<impl Fn(&Mapping) -> Result<Environment, String>> {
        let mut local = Environment::default();
        self.models.load()?.into_iter().for_each(|model| model.add_to(&mut local));
        for LibraryArgument { name, version, file } in &self.library {
            let shown = file.display().to_string();
            let text = read_text(file).context(shown.clone())?;
            let added = Mapping::parse(&text).and_then(|it| local.add_library(name, *version, &it));
            added.map_err(|error| error.in_file(shown))?;
        }
        let client = remote.registry.is_some().then(|| remote.client()).transpose()?;
        Ok(move |mapping: &Mapping| {
            let mut environment = local.clone();
            for pin in mapping.libraries() {
                let (name, version) = (&pin.name, pin.version.unwrap_or_default());
                if self.library.iter().any(|it| it.name == *name && it.version == version) {
                    continue;
                }
                let Some(client) = &client else {
                    return Err(format!(
                        "give the library {pin} with --library {pin}=FILE, or name a --registry"
                    ));
                };
                let mut fetch = || {
                    let library = libraries::fetch(client, name, &version.to_string())?;
                    anyhow::Ok(environment.add_library(name, version, &library.stl.parse()?)?)
                };
                fetch().map_err(|error| format!("{error:#}"))?;
            }
            Ok(environment)
        })
    }
}

fn library(text: &str) -> Result<LibraryArgument, &'static str> {
    let parse = || {
        let (pin, file) = text.split_once('=')?;
        let (name, version) = pin.split_once('@')?;
        Some(LibraryArgument {
            name: name.to_owned(),
            version: version.parse().ok()?,
            file: file.into(),
        })
    };
    parse().ok_or("it is like money@2=money.stl")
}
