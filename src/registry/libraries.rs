//! Function libraries. They belong to no context, and a version never changes or goes.

use std::sync::Arc;

use compound_api::MappingTextError;
use compound_stl::syntax::Pin;
use compound_stl::{Environment, Mapping, StlError};

use super::mappings::storable;
use super::{Error, PendingWrite, Result, VersionSpec, View};
use crate::store::{Actor, Change, Context, LibraryRow, Subject, now_ms};

const MAX_NAME_BYTES: usize = 128;

impl View {
    pub fn library(&self, name: &str, spec: VersionSpec) -> Result<&Arc<LibraryRow>> {
        let mut versions = self.libraries().filter(|library| library.name == name);
        let (found, pin) = match spec {
            VersionSpec::Latest => (versions.next_back(), name.to_owned()),
            VersionSpec::Number(number) => {
                (versions.find(|library| library.version == number), format!("{name}@{number}"))
            }
        };
        found.ok_or(Error::LibraryNotFound(pin))
    }

    pub fn pinned_library(&self, pin: &Pin) -> Result<&Arc<LibraryRow>> {
        let number = pin.version.and_then(|version| version.try_into().ok());
        self.library(&pin.name, VersionSpec::Number(number.unwrap_or_default()))
    }

    /// All that `mapping` pins. It parses, so it belongs off the async workers.
    pub fn environment(&self, mapping: &Mapping) -> Result<Environment> {
        let mut environment = Environment::default();
        for pin in mapping.libraries() {
            let LibraryRow { name, version, stl, .. } = &**self.pinned_library(pin)?;
            add(&mut environment, name, *version, stl).map_err(|error| {
                Error::Internal(format!("the library {pin} is damaged: {error}"))
            })?;
        }
        self.add_models(mapping, &mut environment)?;
        Ok(environment)
    }

    /// [`Self::environment`] as the gate takes it.
    pub fn environments(&self) -> impl Fn(&Mapping) -> Result<Environment, String> {
        |mapping| self.environment(mapping).map_err(|error| error.to_string())
    }
}

/// Stores the next version of a library, or finds the one that has this text.
pub fn register_library(
    view: &View,
    actor: &Actor,
    name: &str,
    stl: &str,
) -> Result<PendingWrite<LibraryRow>> {
    let is_word = name.chars().all(|it| it.is_ascii_alphanumeric() || it == '_');
    if !is_word
        || !name.starts_with(|it: char| it.is_ascii_alphabetic())
        || name.len() > MAX_NAME_BYTES
    {
        return Err(Error::InvalidRequest(format!(
            "A library's name is a letter and then letters, digits or `_`, {MAX_NAME_BYTES} at most"
        )));
    }
    let library = add(&mut Environment::default(), name, 1, stl);
    let library = library.map_err(|error| Error::InvalidMapping(MappingTextError::all(&error)))?;
    if library.commands().next().is_none() {
        return Err(Error::InvalidRequest("The library has no GEN line".to_owned()));
    }
    let stl = storable(&library.to_string())?;
    if let Some(same) = view.libraries().find(|known| known.name == name && known.stl == stl) {
        return Ok(PendingWrite::done(LibraryRow::clone(same)));
    }
    let everywhere = Subject::whole(Context::default());
    view.ensure_writable(&everywhere)?;
    let version =
        view.library(name, VersionSpec::Latest).map_or(1, |it| it.version.saturating_add(1));
    let row = LibraryRow {
        name: name.to_owned(),
        version,
        stl,
        actor: actor.to_string(),
        at_ms: now_ms(),
    };
    Ok(PendingWrite::new(
        "register_library",
        &everywhere,
        vec![Change::LibraryAdded(row.clone())],
        row,
    ))
}

fn add(
    environment: &mut Environment,
    name: &str,
    version: i32,
    stl: &str,
) -> Result<Mapping, StlError> {
    let library = Mapping::parse(stl)?;
    environment.add_library(name, version.unsigned_abs(), &library)?;
    Ok(library)
}
