//! Finds fields by part of their paths, in the latest version of each subject.
//!
//! A subject's index is made by the first search that meets it, and lasts until the subject changes.
//! So a replica starts no slower, and one that nobody searches spends no memory on it.

mod fields;

use std::ops::{ControlFlow, Range};
use std::sync::Arc;
use std::time::{Duration, Instant};

use compound_budget::{Budget, MemoryPool};
use compound_schema::model::Place;
use compound_schema::{Format, Model};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use self::fields::each_field;
use super::{DeletedFilter, Result, SubjectPrefix, Version, View};
use crate::store::VersionNumber;

/// How long one search may spend on indexing. The next goes on from there.
const INDEXING_TIME: Duration = Duration::from_secs(2);
/// With these limits on one schema, no schema can keep every search from finishing.
const MAX_INDEX_BYTES: usize = 8 << 20;
const MAX_INDEXING_BYTES: usize = 256 << 20;

#[derive(Clone)]
pub(super) struct FieldIndex {
    /// In lower case, a line for each field.
    paths: Arc<str>,
    is_whole: bool,
}

#[derive(Default, Serialize, Deserialize, ToSchema)]
pub struct FieldSearch {
    /// How many fields match.
    pub total: usize,
    /// Those whose paths end in the very words come first, and otherwise they are by subject.
    pub fields: Vec<FoundField>,
    /// How many subjects are yet to be indexed. Unless it is 0, ask again.
    pub pending: usize,
    /// How many subjects have a schema that is too large to be searched in full.
    pub skipped: usize,
}

#[derive(Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct FoundField {
    pub subject: String,
    pub version: VersionNumber,
    /// The Protobuf message that the path starts from.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub message: Option<String>,
    pub path: String,
    #[serde(rename = "type")]
    pub kind: String,
    /// The record that has the field, if it has a name.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub declared_in: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub doc: Option<String>,
}

/// A version, and the position of a field in its index.
type Hit<'v> = (&'v Arc<Version>, usize);

impl View {
    /// It parses what is not yet indexed, and the schemas of the `page`.
    pub fn search_fields(
        &self,
        words: &str,
        prefix: &SubjectPrefix,
        page: Range<usize>,
    ) -> Result<FieldSearch> {
        let (words, mut search) =
            (words.trim().to_lowercase().replace('`', ""), FieldSearch::default());
        if words.is_empty() {
            return Ok(search);
        }
        let (mut exact, mut partial) = (Vec::<Hit>::new(), Vec::<Hit>::new());
        let started = Instant::now();
        for (_, history) in self.histories(prefix, DeletedFilter::Hidden) {
            compound_budget::check();
            let Some(latest) = history.latest() else { continue };
            if history.field_index.get().is_none() && started.elapsed() > INDEXING_TIME {
                search.pending += 1;
                continue;
            }
            let index = history.field_index.get_or_init(|| FieldIndex::of(self, latest));
            search.skipped += usize::from(!index.is_whole);
            for (at, is_exact) in index.matches(&words) {
                search.total += 1;
                let hits = if is_exact { &mut exact } else { &mut partial };
                if hits.len() < page.end {
                    hits.push((latest, at));
                }
            }
        }
        let hits = Vec::from_iter(exact.into_iter().chain(partial).take(page.end).skip(page.start));
        for hits in hits.chunk_by(|one, next| Arc::ptr_eq(one.0, next.0) && one.1 < next.1) {
            self.describe(hits, &mut search.fields)?;
        }
        Ok(search)
    }

    /// The `hits` are in one version, in order.
    fn describe(&self, hits: &[Hit], found: &mut Vec<FoundField>) -> Result<()> {
        let Some((version, _)) = hits.first() else { return Ok(()) };
        let (mut wanted, mut at) = (hits.iter().map(|(_, at)| *at).peekable(), 0);
        each_field(&*self.parsed_in_passing(&version.schema)?, |model, place| {
            if wanted.next_if_eq(&at).is_some() {
                found.push(FoundField::new(version, model, place));
            }
            at += 1;
            wanted.peek().map_or(ControlFlow::Break(()), |_| ControlFlow::Continue(()))
        });
        Ok(())
    }
}

impl FieldIndex {
    fn of(view: &View, version: &Version) -> Self {
        let mut paths = String::new();
        let list = || {
            let Ok(schema) = view.parsed_in_passing(&version.schema) else { return false };
            each_field(&schema, |_, place| {
                paths.extend([&place.path.to_string().to_lowercase().replace('`', ""), "\n"]);
                if paths.len() > MAX_INDEX_BYTES {
                    ControlFlow::Break(())
                } else {
                    ControlFlow::Continue(())
                }
            })
        };
        let is_whole = Budget::new(&MemoryPool::new(MAX_INDEXING_BYTES)).run(list) == Ok(true);
        Self { paths: paths.into(), is_whole }
    }

    /// The position of each field that has the `words`, and whether they are the end of its path.
    fn matches<'a>(&'a self, words: &'a str) -> impl Iterator<Item = (usize, bool)> {
        let paths = if self.paths.contains(words) { &*self.paths } else { "" };
        let found = paths.lines().enumerate().filter(move |(_, path)| path.contains(words));
        found.map(move |(at, path)| {
            (
                at,
                path.strip_suffix(words).is_some_and(|rest| rest.is_empty() || rest.ends_with('.')),
            )
        })
    }
}

impl FoundField {
    fn new(version: &Version, model: &Model, place: &Place) -> Self {
        let record = place.within.last().map(|id| &model.record(*id).name);
        Self {
            subject: version.subject.to_string(),
            version: version.number,
            message: (model.format == Format::Protobuf).then(|| model.name.clone()),
            path: place.path.to_string(),
            kind: place.ty.kind.to_string(),
            declared_in: record.filter(|name| !name.is_empty()).cloned(),
            doc: place.field.and_then(|field| field.doc.clone()),
        }
    }
}
