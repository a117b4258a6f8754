//! The registry's latest answer for each writer, which all of a consumer's threads share.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::{Duration, Instant};

use arc_swap::ArcSwap;
use compound_api::error_code::{
    INVALID_REQUEST, INVALID_SCHEMA, NOT_APPROVED, READER_NOT_FOUND, SCHEMA_NOT_FOUND,
    SUBJECT_NOT_FOUND,
};
use compound_api::{Bundle, Deprecation, ErrorBody};
use compound_dataflow::SchemaId;
use foldhash::HashMap;
use serde::Deserialize;

use crate::conversion::cannot_run;
use crate::reporter::without_report;
use crate::{Conversion, ConvertError, Interruption, Reporter, Settings};

/// How long a refusal is repeated before the registry is asked again.
const REFUSAL_STANDS: Duration = Duration::from_secs(2);

pub struct Bundles {
    settings: Settings,
    /// By a request's path. It changes seldom, and is replaced whole so that nothing is locked.
    answers: ArcSwap<HashMap<String, Held>>,
    /// Those that the host has been told of.
    announced: ArcSwap<Vec<Deprecation>>,
}

#[derive(Clone)]
enum Held {
    Bundle { conversion: Arc<Conversion>, etag: Option<String> },
    Refusal { error: ConvertError, at: Instant },
}

/// A GET that the host is to make.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct BundleRequest {
    /// With its query, below the registry's address.
    pub path: String,
    /// For `If-None-Match`.
    pub etag: Option<String>,
    /// What to call the reply in a folder of bundles.
    pub file_name: String,
}

/// What a reply came to, and so what becomes of the bundle's file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Answer {
    /// It is in force from now on. Save it, and log [`Bundles::new_warnings`].
    Bundle,
    /// What is held still stands.
    Unchanged,
    /// Nothing is in force any more. Delete the file.
    Refusal,
    /// The reply says nothing about the mapping, and why. What is held stays in force.
    None(String),
}

impl Bundles {
    pub fn new(settings: Settings) -> Arc<Self> {
        Arc::new(Self { settings, answers: ArcSwap::default(), announced: ArcSwap::default() })
    }

    /// The requests that tell whether the bundles in use still stand, and those that are only
    /// `saved`. These are the names of a folder's files, where a revoked bundle must not stay.
    pub fn held<'n>(&self, saved: impl IntoIterator<Item = &'n str>) -> Vec<BundleRequest> {
        let saved = saved.into_iter().filter_map(|name| self.settings.path_saved_in(name));
        let mut etags = HashMap::from_iter(saved.map(|path| (path, None)));
        for (path, held) in self.answers.load().iter() {
            if let Held::Bundle { etag, .. } = held {
                etags.insert(path.clone(), etag.clone());
            }
        }
        etags.into_iter().map(|(path, etag)| self.request(path, etag)).collect()
    }

    /// Takes the reply to the request with `path`. A saved bundle comes as a 200 with no ETag.
    pub fn accept(&self, path: &str, status: u16, etag: Option<&str>, body: &[u8]) -> Answer {
        let path = without_report(path);
        let outcome = match status {
            304 if self.answers.load().contains_key(path) => return Answer::Unchanged,
            200 => self.compile(body),
            _ => refusal(status, body).map(Err),
        };
        let (held, answer) = match outcome {
            Ok(Ok(conversion)) => {
                let (conversion, etag) = (Arc::new(conversion), etag.map(str::to_owned));
                (Held::Bundle { conversion, etag }, Answer::Bundle)
            }
            Ok(Err(error)) => (Held::Refusal { error, at: Instant::now() }, Answer::Refusal),
            Err(reason) => return Answer::None(reason),
        };
        let before = self.answers.rcu(|answers| {
            let mut answers = HashMap::clone(answers);
            answers.retain(|_, held| held.stands());
            answers.insert(path.to_owned(), held.clone());
            answers
        });
        if let Some(Held::Bundle { conversion, .. }) = before.get(path) {
            conversion.withdraw();
        }
        answer
    }

    /// Lines for the consumer's log. Each deprecation comes once, however many bundles have it.
    pub fn new_warnings(&self) -> Vec<String> {
        let mut current = Vec::new();
        for held in self.answers.load().values() {
            if let Held::Bundle { conversion, .. } = held {
                current.extend_from_slice(&conversion.deprecations);
            }
        }
        let known = self.announced.swap(Arc::new(current.clone()));
        let new = current.iter().filter(|it| !known.contains(it)).map(Deprecation::to_string);
        Vec::from_iter(BTreeSet::from_iter(new))
    }

    /// What becomes of a writer's messages. A Protobuf writer has one for each `message`.
    pub fn conversion(
        &self,
        writer: SchemaId,
        message: Option<&str>,
    ) -> Result<Arc<Conversion>, Interruption> {
        let path = self.settings.path(writer, message);
        match self.answers.load().get(&path).filter(|held| held.stands()) {
            Some(Held::Bundle { conversion, .. }) => Ok(conversion.clone()),
            Some(Held::Refusal { error, .. }) => Err(error.clone().into()),
            None => Err(Interruption::Needs(self.request(path, None).into())),
        }
    }

    fn request(&self, path: String, etag: Option<String>) -> BundleRequest {
        let report = self.settings.reporter.as_ref().map(Reporter::query).unwrap_or_default();
        BundleRequest { file_name: self.settings.file_name(&path), path: path + &report, etag }
    }

    /// A bundle that cannot run still ends the one before it. What is no bundle at all does not.
    fn compile(&self, body: &[u8]) -> Result<Result<Conversion, ConvertError>, String> {
        #[derive(Deserialize)]
        struct Versioned {
            format: u32,
        }
        let Versioned { format } =
            serde_json::from_slice(body).map_err(|error| format!("that is no bundle: {error}"))?;
        if format != Bundle::FORMAT {
            let cause = format_args!("its bundle has format {format}, which needs a later release");
            return Ok(Err(cannot_run(cause)));
        }
        let bundle = serde_json::from_slice(body).map_err(cannot_run);
        Ok(bundle.and_then(|bundle| {
            let Settings { format, times_as_text, ignores_read_rules, .. } = self.settings;
            Conversion::new(bundle, format, times_as_text, ignores_read_rules)
        }))
    }
}

impl Held {
    fn stands(&self) -> bool {
        !matches!(self, Self::Refusal { at, .. } if at.elapsed() > REFUSAL_STANDS)
    }
}

/// Only the registry's own codes count: a bare 404 may be a proxy's, while the registry is away.
fn refusal(status: u16, body: &[u8]) -> Result<ConvertError, String> {
    let Ok(ErrorBody { error_code, message, mappings, .. }) = serde_json::from_slice(body) else {
        return Err(format!("the reply is HTTP {status}, and not a registry's"));
    };
    match error_code {
        SCHEMA_NOT_FOUND => Ok(ConvertError::UnknownWriter(message)),
        NOT_APPROVED => {
            let mappings = mappings.iter().filter_map(|it| Some(it.stored.as_ref()?.id)).collect();
            Ok(ConvertError::NotApproved { reason: message, mappings })
        }
        SUBJECT_NOT_FOUND | READER_NOT_FOUND | INVALID_SCHEMA | INVALID_REQUEST => {
            Ok(ConvertError::Unusable(message))
        }
        _ => Err(format!("{message} (HTTP {status})")),
    }
}
