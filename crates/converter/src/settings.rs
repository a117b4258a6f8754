//! What a consumer reads, and so which bundles it asks for.

use compound_api::Target;
use compound_dataflow::{RecordFormat, SchemaId};
use sha2::{Digest, Sha256};

use crate::{ConvertError, Reporter};

#[derive(Clone, Debug)]
pub struct Settings {
    /// Its address without credentials. An id means another schema in another registry, so this is
    /// part of the name of a saved bundle.
    pub registry: String,
    /// Of several on one subject, the first that exists counts.
    pub targets: Vec<Target>,
    /// The Protobuf message to read, for a target that is a fingerprint.
    pub reader_message: Option<String>,
    pub format: RecordFormat,
    /// Whether JSON and CSV have Avro's dates and times as RFC 3339, and not as counts.
    pub times_as_text: bool,
    /// Whether to convert records that their data contract changes as they are read, as encryption
    /// does. The mapping then runs on the values as they were written.
    pub ignores_read_rules: bool,
    /// Without one, the registry does not list the consumer as running.
    pub reporter: Option<Reporter>,
}

impl Settings {
    /// For results in the encoding of their schema. Fails unless each target has its own subject.
    pub fn new(
        registry: &str,
        targets: impl IntoIterator<Item = impl AsRef<str>>,
    ) -> Result<Self, ConvertError> {
        let mut parsed: Vec<Target> = Vec::new();
        for text in targets {
            let target: Target = text.as_ref().parse().map_err(ConvertError::Unusable)?;
            if let Some(other) = parsed.iter().find(|it| it.subject == target.subject) {
                let cause = format!("`{other}` and `{target}` are two targets for one subject");
                return Err(ConvertError::Unusable(cause));
            }
            parsed.push(target);
        }
        if parsed.is_empty() {
            return Err(ConvertError::unusable("give a target, such as readings-value@2"));
        }
        let (registry, format) = (registry.to_owned(), RecordFormat::Confluent);
        Ok(Self {
            registry,
            targets: parsed,
            reader_message: None,
            format,
            times_as_text: false,
            ignores_read_rules: false,
            reporter: None,
        })
    }

    #[must_use]
    pub fn reporting(self, reporter: Reporter) -> Self {
        Self { reporter: Some(reporter), ..self }
    }

    /// Where the bundle of a writer is, below the registry's address.
    pub(crate) fn path(&self, writer: SchemaId, message: Option<&str>) -> String {
        let mut query = form_urlencoded::Serializer::new(String::new());
        query.append_pair("writer", &writer.to_string());
        query.extend_pairs(message.map(|name| ("message", name)));
        query.extend_pairs(self.targets.iter().map(|target| ("target", target.to_string())));
        query.extend_pairs(self.reader_message.iter().map(|name| ("readerMessage", name)));
        format!("api/v1/bundle?{}", query.finish())
    }

    /// It shows the writer, so that a saved bundle can be revalidated before any message needs it.
    pub(crate) fn file_name(&self, path: &str) -> String {
        let query = form_urlencoded::parse(path.split_once('?').unwrap_or_default().1.as_bytes());
        let value = |key| query.clone().find(|(name, _)| name == key).unwrap_or_default().1;
        let digest = hex::encode(&Sha256::digest(format!("{}/{path}", self.registry))[..16]);
        format!("{digest}+{}+{}.json", value("writer"), value("message"))
    }

    /// `None` for a file that was not saved with these settings.
    pub(crate) fn path_saved_in(&self, file_name: &str) -> Option<String> {
        let (writer, message) =
            file_name.strip_suffix(".json")?.split_once('+')?.1.split_once('+')?;
        let path = self.path(writer.parse().ok()?, Some(message).filter(|it| !it.is_empty()));
        (self.file_name(&path) == file_name).then_some(path)
    }
}
