//! Loads the schema that an argument names.

mod avro_names;
mod files;
mod json_refs;

use std::cell::RefCell;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use anyhow::{Context, bail};
use compound_client::{FetchedSchema, SchemaFetcher};
use compound_schema::{Format, Model, Parsed, Schema};
use foldhash::HashMap;

pub use self::files::{FileReference, SchemaFile, read as read_text};
use super::remote::{RegistryOptions, block_on};

/// The options of every command that takes schemas as arguments.
#[derive(clap::Args)]
pub struct SchemaSource {
    /// A folder with schema files that others refer to; may be repeated
    #[arg(long, global = true, short = 'I', value_name = "DIR")]
    include: Vec<PathBuf>,
    #[command(flatten)]
    pub remote: RegistryOptions,
    /// So that `latest` means one version throughout a command.
    #[arg(skip)]
    fetched: RefCell<HashMap<String, FetchedSchema>>,
}

impl SchemaSource {
    /// Where references are looked for.
    pub fn folders(&self) -> anyhow::Result<&[PathBuf]> {
        if let Some(folder) = self.include.iter().find(|folder| !folder.is_dir()) {
            bail!("--include {}: there is no such folder", folder.display());
        }
        Ok(&self.include)
    }

    /// The version that `argument` names, if it has the form `SUBJECT@VERSION`.
    pub fn registered(&self, argument: &str) -> anyhow::Result<Option<FetchedSchema>> {
        let name = split_message(argument).0;
        let Some((subject, version)) = split_version(name) else { return Ok(None) };
        if let Some(known) = self.fetched.borrow().get(name) {
            return Ok(Some(known.clone()));
        }
        let mut schemas = SchemaFetcher::new(self.remote.client()?);
        let fetched = block_on(schemas.version(subject, version)).context(name.to_owned())?;
        self.fetched.borrow_mut().insert(name.to_owned(), fetched.clone());
        Ok(Some(fetched))
    }

    pub fn schema(&self, argument: &str) -> anyhow::Result<Arc<Schema>> {
        self.schema_with(argument, self.folders()?)
    }

    /// A file's references are looked for in `folders`.
    pub fn schema_with(&self, argument: &str, folders: &[PathBuf]) -> anyhow::Result<Arc<Schema>> {
        match self.registered(argument)? {
            Some(fetched) => Ok(fetched.schema),
            None => load_file(Path::new(split_message(argument).0), folders)?.schema(),
        }
    }

    /// For Protobuf, the message after `#`, or else the file's first.
    pub fn model(&self, argument: &str) -> anyhow::Result<Arc<Model>> {
        let schema = self.schema(argument)?;
        let (path, message) = split_message(argument);
        let indexes = message.map_or(Ok(vec![0]), |name| message_indexes(&schema, name));
        indexes.and_then(|indexes| Ok(schema.message_model(&indexes)?)).context(path.to_owned())
    }
}

/// The file, with the files that it refers to, which are beside it or in `folders`.
pub fn load_file(path: &Path, folders: &[PathBuf]) -> anyhow::Result<Rc<SchemaFile>> {
    let format = Format::of_file(path).with_context(|| {
        format!("{}: a schema is a .avsc, .json or .proto file, or SUBJECT@VERSION", path.display())
    })?;
    let is_avro = format == Format::Json && read_text(path).is_ok_and(|text| is_avro_schema(&text));
    files::load(path, if is_avro { Format::Avro } else { format }, folders)
}

/// No JSON Schema has these types, so a `.json` file with one holds Avro.
pub fn is_avro_schema(text: &str) -> bool {
    let schema: serde_json::Value = serde_json::from_str(text).unwrap_or_default();
    let kinds = [("record", "fields"), ("enum", "symbols"), ("fixed", "size")];
    schema["name"].is_string()
        && kinds.iter().any(|(ty, key)| schema["type"] == *ty && !schema[key].is_null())
}

/// Splits `orders-value@3` or `orders-value@latest`.
pub fn split_version(name: &str) -> Option<(&str, &str)> {
    name.rsplit_once('@')
        .filter(|(_, version)| *version == "latest" || version.parse::<u32>().is_ok())
}

/// Splits `order.proto#Order.Item`. A `#` in the name of a file, folder or subject is left alone.
pub fn split_message(argument: &str) -> (&str, Option<&str>) {
    match argument.rsplit_once('#') {
        Some((name, message))
            if Format::of_file(Path::new(name)).is_some() || split_version(name).is_some() =>
        {
            (name, Some(message))
        }
        _ => (argument, None),
    }
}

/// `name` is a message's full name, or as much of its end as tells it from the others.
fn message_indexes(schema: &Schema, name: &str) -> anyhow::Result<Vec<usize>> {
    let Parsed::Protobuf(schema) = schema.parsed() else {
        bail!("`#{name}` picks a message, and only a .proto file has messages");
    };
    let messages = schema.messages();
    let (full_name, ending) = (name.trim_start_matches('.'), format!(".{name}"));
    let in_package = format!("{}{ending}", schema.file().package);
    let exact = messages.iter().find(|message| [full_name, &in_package].contains(&message.0));
    let alike = Vec::from_iter(messages.iter().filter(|message| message.0.ends_with(&ending)));
    match (exact, alike.as_slice()) {
        (Some(message), _) | (None, &[message]) => Ok(message.1.clone()),
        (None, []) => {
            let all = Vec::from_iter(messages.iter().map(|message| message.0));
            bail!("there is no message `{name}` among [{}]", all.join(", "))
        }
        (None, several) => {
            let all = Vec::from_iter(several.iter().map(|message| message.0));
            bail!("`{name}` could be {}", all.join(" or "))
        }
    }
}
