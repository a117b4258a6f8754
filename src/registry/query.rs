//! Reads of subjects, versions and ids.

use std::collections::BTreeSet;
use std::str::FromStr;
use std::sync::Arc;

use super::view::{SchemaUsage, SubjectHistory};
use super::{Error, Result, StoredSchema, Version, View};
use crate::store::{Context, Guid, SchemaId, Subject, VersionNumber};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum VersionSpec {
    /// The highest version that is not soft-deleted.
    Latest,
    Number(VersionNumber),
}

impl VersionSpec {
    pub(super) fn not_found(self) -> Error {
        Error::VersionNotFound(match self {
            Self::Latest => -1,
            Self::Number(number) => number,
        })
    }
}

impl FromStr for VersionSpec {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        match text.trim().parse() {
            Ok(-1) => Ok(Self::Latest),
            Ok(number @ 1..) => Ok(Self::Number(number)),
            _ if text.trim().eq_ignore_ascii_case("latest") => Ok(Self::Latest),
            _ => Err(Error::InvalidVersion(text.to_owned())),
        }
    }
}

/// What a read does with soft-deleted things.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DeletedFilter {
    Hidden,
    Shown,
    Only,
}

impl DeletedFilter {
    pub fn shown_if(shown: bool) -> Self {
        if shown { Self::Shown } else { Self::Hidden }
    }

    pub(super) fn admits(self, deleted: bool) -> bool {
        match self {
            Self::Hidden => !deleted,
            Self::Shown => true,
            Self::Only => deleted,
        }
    }
}

/// The start of subjects' names, in one context or, written `:*:`, in all.
#[derive(Clone, Debug)]
pub struct SubjectPrefix {
    start: Subject,
    everywhere: bool,
}

impl SubjectPrefix {
    pub fn parse(text: &str, home: &Context) -> Self {
        match text.strip_prefix(":*:") {
            Some(name) => Self { start: Subject::new(home.clone(), name), everywhere: true },
            None => Self { start: Subject::parse(text, home), everywhere: false },
        }
    }

    pub fn matches(&self, subject: &Subject) -> bool {
        (self.everywhere || subject.context() == self.start.context())
            && subject.name().starts_with(self.start.name())
    }
}

impl View {
    /// By context and then by name. A subject counts as deleted when all its versions are.
    pub fn subjects<'a>(
        &'a self,
        prefix: &'a SubjectPrefix,
        deleted: DeletedFilter,
    ) -> impl Iterator<Item = &'a Subject> {
        self.histories(prefix, deleted).map(|(subject, _)| subject)
    }

    pub(super) fn histories<'a>(
        &'a self,
        prefix: &'a SubjectPrefix,
        deleted: DeletedFilter,
    ) -> impl Iterator<Item = (&'a Subject, &'a Arc<SubjectHistory>)> {
        let contexts = self.id_spaces().map(|(context, _)| prefix.start.within(context));
        contexts
            .filter(|start| prefix.matches(start))
            .flat_map(|start| self.histories_from(start))
            .filter(move |(subject, history)| {
                deleted.admits(history.latest().is_none()) && self.shows(subject)
            })
    }

    /// Oldest first.
    pub fn versions(
        &self,
        subject: &Subject,
        deleted: DeletedFilter,
    ) -> Result<impl DoubleEndedIterator<Item = &Arc<Version>> + use<'_>> {
        let history = self.existing(subject, deleted)?;
        Ok(history.all().filter(move |version| deleted.admits(version.deleted)))
    }

    /// A version of exactly this subject.
    pub fn version(
        &self,
        subject: &Subject,
        spec: VersionSpec,
        deleted: DeletedFilter,
    ) -> Result<&Arc<Version>> {
        let history = self.existing(subject, deleted)?;
        let found = match spec {
            VersionSpec::Latest => history.latest(),
            VersionSpec::Number(number) => history.get(number),
        };
        found.filter(|version| deleted.admits(version.deleted)).ok_or_else(|| spec.not_found())
    }

    /// A version as clients ask for it: through an alias, and failing that in other contexts.
    pub fn find_version(
        &self,
        subject: &Subject,
        spec: VersionSpec,
        deleted: DeletedFilter,
    ) -> Result<Arc<Version>> {
        let subject = self.resolve_alias(subject);
        let here = self.version(&subject, spec, deleted);
        let elsewhere = |miss| {
            let mut others = self.namesakes(&subject);
            others.find_map(|other| self.version(&other, spec, deleted).ok()).ok_or(miss)
        };
        here.or_else(elsewhere).cloned()
    }

    /// The highest version that has all these metadata properties.
    pub fn version_with(
        &self,
        subject: &Subject,
        has_properties: impl Fn(&Version) -> bool,
        deleted: DeletedFilter,
    ) -> Result<Arc<Version>> {
        let mut versions = self.versions(&self.resolve_alias(subject), deleted)?;
        versions.rfind(|version| has_properties(version)).cloned().ok_or(Error::SchemaNotFound)
    }

    /// The ids of the schemas that refer to a version, in order.
    pub fn referenced_by(&self, target: &Version, deleted: DeletedFilter) -> BTreeSet<SchemaId> {
        let referrers = self
            .referrers(target)
            .filter(|it| deleted.admits(it.deleted) && self.shows(&it.subject));
        referrers.map(|referrer| referrer.id()).collect()
    }

    /// A version that holds the schema `id`, of the subject `asked` if possible.
    ///
    /// A subject outside the default context must hold the id. Any other is only a hint at the
    /// context, and one with no name is just a context.
    pub fn holder(&self, id: SchemaId, asked: &Subject) -> Result<&Arc<Version>> {
        let any = || self.held(asked.context(), id)?.any_holder();
        let found = if asked.is_whole_context() {
            any()
        } else {
            let asked = self.resolve_alias(asked);
            self.holder_in(&asked, id)
                .or_else(|| self.namesakes(&asked).find_map(|other| self.holder_in(&other, id)))
                .or_else(|| asked.context().is_default().then(any).flatten())
        };
        let found = found.ok_or_else(|| Error::IdNotFound(id.to_string()))?;
        if self.shows(&found.subject) {
            return Ok(found);
        }
        let shown = self.shown_holders(&found.schema).min_by_key(|version| version.deleted);
        shown.ok_or_else(|| self.hidden(&format!("schema {id}")))
    }

    /// Every version that holds the schema which [`Self::holder`] finds.
    pub fn holders(
        &self,
        id: SchemaId,
        asked: &Subject,
        deleted: DeletedFilter,
    ) -> Result<Vec<Arc<Version>>> {
        let holders = self.shown_holders(&self.holder(id, asked)?.schema);
        Ok(holders.filter(|version| deleted.admits(version.deleted)).cloned().collect())
    }

    /// The schemas with a guid, in every context. There is at least one.
    pub fn schemas_with_guid(&self, guid: &str) -> Result<Vec<Arc<StoredSchema>>> {
        let with = |guid| self.id_spaces().flat_map(move |(_, space)| space.with_guid(guid));
        let mut found: Vec<_> = Guid::try_parse(guid).into_iter().flat_map(with).cloned().collect();
        if found.is_empty() {
            return Err(Error::IdNotFound(guid.to_owned()));
        }
        found.retain(|schema| self.shown_holders(schema).next().is_some());
        if found.is_empty() { Err(self.hidden(&format!("schema {guid}"))) } else { Ok(found) }
    }

    /// Of the schemas with one guid, the one that `asked` holds, or else that its context does.
    /// Their texts are equal, but each has its references in its own context.
    pub fn nearest<'s>(
        &self,
        schemas: &'s [Arc<StoredSchema>],
        asked: &Subject,
    ) -> Option<&'s Arc<StoredSchema>> {
        let asked = self.resolve_alias(asked);
        schemas.iter().min_by_key(|schema| {
            let holder =
                self.holder(schema.id, &asked).ok().filter(|it| it.subject.name() == asked.name());
            let is_held = holder.is_some_and(|it| Arc::ptr_eq(&it.schema, schema));
            (!is_held, schema.context != *asked.context())
        })
    }

    pub fn schema_count(&self) -> usize {
        self.id_spaces().map(|(_, space)| space.schema_count()).sum()
    }

    /// A context that has no ids yet starts after those of the global one, which only a gap raises.
    pub fn max_id(&self, context: &Context) -> SchemaId {
        self.id_space(context)
            .or_else(|| self.id_space(&Context::global()))
            .map_or(0, |space| space.max_id)
    }

    /// A subject whose versions are all soft-deleted exists only for a read that shows them.
    pub(super) fn existing(
        &self,
        subject: &Subject,
        deleted: DeletedFilter,
    ) -> Result<&Arc<SubjectHistory>> {
        self.ensure_shown(subject)?;
        self.history(subject)
            .filter(|history| deleted != DeletedFilter::Hidden || history.latest().is_some())
            .ok_or_else(|| Error::SubjectNotFound(subject.clone()))
    }

    /// Where else a subject that names no context may be: under its name in each of the others.
    pub(super) fn namesakes<'a>(&'a self, subject: &'a Subject) -> impl Iterator<Item = Subject> {
        let others = self.id_spaces().filter(|(context, _)| !context.is_default());
        let unqualified = subject.context().is_default();
        others.take_while(move |_| unqualified).map(|(context, _)| subject.within(context))
    }

    fn shown_holders(
        &self,
        schema: &StoredSchema,
    ) -> impl Iterator<Item = &Arc<Version>> + use<'_> {
        let holders =
            self.held(&schema.context, schema.id).into_iter().flat_map(SchemaUsage::holders);
        holders.filter(|version| self.shows(&version.subject))
    }

    fn holder_in(&self, subject: &Subject, id: SchemaId) -> Option<&Arc<Version>> {
        let holders = self.held(subject.context(), id)?.holders_in(subject);
        holders.min_by_key(|version| version.deleted)
    }
}
