//! An immutable snapshot of all that is stored. A copy shares its structure, so a write costs
//! the logarithm of its size.

mod copy;
mod history;
mod id_space;
mod mapping;
mod packed_content;
mod parse_cache;
mod stored;
mod subject_mappings;
mod visibility;

use std::sync::Arc;

use compound_api::Evolution;
use compound_export::RuleClient;
pub use copy::StoredCopy;
pub(super) use copy::copy_of;
pub use history::SubjectHistory;
pub use id_space::{IdSpace, SchemaUsage};
pub use mapping::{MappingRevision, MappingStatus, RouteStep, StoredMapping};
use rpds::{HashTrieMapSync, RedBlackTreeMapSync, RedBlackTreeSetSync};
pub use stored::{StoredSchema, Version};
pub use subject_mappings::{StoredConsumer, SubjectMappings};

use self::subject_mappings::MappingsBySubject;
use super::access::Principals;
use super::id_gap::HighestIds;
use super::{Caller, GateSettings};
use crate::store::{
    Change, Config, Context, DeprecationRow, LibraryRow, LogPosition, Mode, ModelRow, SchemaId,
    SchemaRow, Setting, Store, StoreError, Subject, VersionNumber, VersionRow, WebhookRow,
};

type Referrers = RedBlackTreeSetSync<(Context, SchemaId)>;

#[derive(Clone, Default)]
pub struct View {
    /// Counts full loads, after each of which positions start afresh.
    generation: u64,
    position: LogPosition,
    /// What this replica knew when the database last lost writes.
    ids_before_rewind: Option<Arc<HighestIds>>,
    contexts: RedBlackTreeMapSync<Context, IdSpace>,
    subjects: RedBlackTreeMapSync<Subject, Arc<SubjectHistory>>,
    referrers: HashTrieMapSync<(Subject, VersionNumber), Referrers>,
    settings: RedBlackTreeMapSync<Subject, ScopeSettings>,
    mappings_by_subject: MappingsBySubject,
    libraries: RedBlackTreeMapSync<(String, i32), Arc<LibraryRow>>,
    models: RedBlackTreeMapSync<(String, i32), Arc<ModelRow>>,
    deprecations: RedBlackTreeMapSync<(Subject, VersionNumber), DeprecationRow>,
    webhooks: RedBlackTreeMapSync<String, WebhookRow>,
    /// Not stored, and the same in every view of one replica.
    gate: Arc<GateSettings>,
    principals: Principals,
    /// Whom it is shown to.
    caller: Caller,
}

/// What is set on one subject or context itself.
#[derive(Clone, Default, PartialEq)]
pub struct ScopeSettings {
    pub config: Option<Arc<Config>>,
    pub evolution: Option<Evolution>,
    pub migration_rules: Option<bool>,
    pub migration_clients: Option<Vec<RuleClient>>,
    pub require_trial: Option<bool>,
    pub mode: Option<Mode>,
}

impl View {
    pub(super) fn new(gate: GateSettings) -> Self {
        Self { gate: Arc::new(gate), ..Self::default() }
    }

    pub fn gate(&self) -> &GateSettings {
        &self.gate
    }

    /// By name and then by version.
    pub fn libraries(&self) -> impl DoubleEndedIterator<Item = &Arc<LibraryRow>> {
        self.libraries.values()
    }

    /// By name and version.
    pub fn trained_models(&self) -> impl DoubleEndedIterator<Item = &Arc<ModelRow>> {
        self.models.values()
    }

    /// By subject and version.
    pub fn deprecations(&self) -> impl Iterator<Item = &DeprecationRow> {
        self.deprecations.values().filter(|it| self.shows(&it.subject))
    }

    /// By version.
    pub fn deprecations_of(
        &self,
        subject: &Subject,
    ) -> impl Iterator<Item = &DeprecationRow> + use<'_> {
        let numbers = (subject.clone(), 0)..=(subject.clone(), VersionNumber::MAX);
        self.deprecations.range(numbers).map(|(_, row)| row)
    }

    pub fn deprecation(
        &self,
        subject: &Subject,
        version: VersionNumber,
    ) -> Option<&DeprecationRow> {
        self.deprecations.get(&(subject.clone(), version))
    }

    /// By name.
    pub fn webhooks(&self) -> impl Iterator<Item = &WebhookRow> {
        self.webhooks.values()
    }

    pub fn position(&self) -> LogPosition {
        self.position
    }

    /// How often this replica has seen the database lose writes.
    pub fn rewinds(&self) -> u64 {
        self.generation.saturating_sub(1)
    }

    pub(super) fn ids_before_rewind(&self) -> Option<&HighestIds> {
        self.ids_before_rewind.as_deref()
    }

    pub fn subject_count(&self) -> usize {
        self.subjects.size()
    }

    pub(super) fn is_after(&self, other: &Self) -> bool {
        (self.generation, self.position.seq) > (other.generation, other.position.seq)
    }

    /// The default context comes first.
    pub(super) fn id_spaces(&self) -> impl Iterator<Item = (&Context, &IdSpace)> {
        self.contexts.iter()
    }

    pub(super) fn id_space(&self, context: &Context) -> Option<&IdSpace> {
        self.contexts.get(context)
    }

    pub(super) fn held(&self, context: &Context, id: SchemaId) -> Option<&SchemaUsage> {
        self.id_space(context)?.get(id)
    }

    pub(super) fn history(&self, subject: &Subject) -> Option<&Arc<SubjectHistory>> {
        self.subjects.get(subject)
    }

    /// The subjects in `prefix`'s context whose names start with its name.
    pub(super) fn histories_from(
        &self,
        prefix: Subject,
    ) -> impl Iterator<Item = (&Subject, &Arc<SubjectHistory>)> {
        self.subjects.range(prefix.clone()..).take_while(move |(subject, _)| {
            subject.context() == prefix.context() && subject.name().starts_with(prefix.name())
        })
    }

    /// The versions, soft-deleted or not, whose schemas refer to `target`.
    pub(super) fn referrers(&self, target: &Version) -> impl Iterator<Item = &Arc<Version>> {
        let schemas = self.referrers.get(&(target.subject.clone(), target.number));
        let held =
            schemas.into_iter().flatten().filter_map(|(context, id)| self.held(context, *id));
        held.flat_map(SchemaUsage::holders)
    }

    pub(super) fn settings(&self, scope: &Subject) -> Option<&ScopeSettings> {
        self.settings.get(scope)
    }

    pub(super) fn all_settings(&self) -> impl Iterator<Item = (&Subject, &ScopeSettings)> {
        self.settings.iter()
    }

    pub(super) async fn reloaded(&self, store: &Store) -> Result<Self, StoreError> {
        let mut view = Self {
            generation: self.generation + 1,
            ids_before_rewind: (self.generation > 0).then(|| Arc::new(HighestIds::known_to(self))),
            gate: self.gate.clone(),
            ..Self::default()
        };
        view.position = store.load(|change| view.apply(change)).await?;
        Ok(view)
    }

    pub(super) fn with(&self, changes: Vec<Change>, head: LogPosition) -> Self {
        let mut view = Self { position: head, ..self.clone() };
        changes.into_iter().for_each(|change| view.apply(change));
        view
    }

    fn apply(&mut self, change: Change) {
        match change {
            Change::ContextSet { context, max_id, deleted } => {
                let mut space = self.contexts.get(&context).cloned().unwrap_or_default();
                (space.max_id, space.deleted) = (max_id, deleted);
                self.contexts.insert_mut(context, space);
            }
            Change::PrincipalSet(row) => self.principals.set(row),
            Change::PrincipalRemoved { name } => self.principals.remove(&name),
            Change::SchemaAdded(row) => self.add_schema(*row),
            Change::SchemaRemoved { context, id, .. } => self.remove_schema(&context, id),
            Change::VersionSet(row) => self.set_version(row),
            Change::VersionRemoved { subject, version } => {
                self.remove_version(&subject, version);
                self.deprecations.remove_mut(&(subject, version));
            }
            Change::DeprecationSet(row) => {
                self.deprecations.insert_mut((row.subject.clone(), row.version), row)
            }
            Change::DeprecationRemoved { subject, version } => {
                self.deprecations.remove_mut(&(subject, version));
            }
            Change::WebhookSet(row) => self.webhooks.insert_mut(row.name.clone(), *row),
            Change::WebhookResumed { .. } => {}
            Change::WebhookRemoved { name } => _ = self.webhooks.remove_mut(&name),
            Change::SettingSet { scope, setting } => self.set_setting(scope, setting),
            Change::MappingIdsUsed { max_id } => self.mappings_by_subject.max_id = max_id,
            Change::MappingAdded(row) => self.mappings_by_subject.add_mapping(*row),
            Change::MappingRemoved { id } => self.mappings_by_subject.remove_mapping(id),
            Change::RevisionAdded(row) => self.mappings_by_subject.add_revision(row),
            Change::MappingEventAdded(row) => self.mappings_by_subject.add_event(row),
            Change::TrialSet(row) => self.mappings_by_subject.set_trial(*row),
            Change::ConsumerSet(row) => self.mappings_by_subject.set_consumer(*row),
            Change::ConsumerRemoved { subject, name } => {
                self.mappings_by_subject.remove_consumer(&subject, &name)
            }
            Change::ModelAdded(row) => {
                self.models.insert_mut((row.name.clone(), row.version), Arc::new(row))
            }
            Change::LibraryAdded(row) => {
                self.libraries.insert_mut((row.name.clone(), row.version), Arc::new(row))
            }
        }
    }

    fn add_schema(&mut self, row: SchemaRow) {
        for reference in &row.content.references {
            let target = (reference.target(&row.context), reference.version);
            let referrers = self.referrers.get(&target).cloned().unwrap_or_default();
            self.referrers.insert_mut(target, referrers.insert((row.context.clone(), row.id)));
        }
        if let Some(space) = self.contexts.get_mut(&row.context) {
            space.add(StoredSchema::new(row));
        }
    }

    fn remove_schema(&mut self, context: &Context, id: SchemaId) {
        let removed = self.contexts.get_mut(context).and_then(|space| space.remove(id));
        for reference in removed.iter().flat_map(|schema| schema.content.references()) {
            let target = (reference.target(context), reference.version);
            let Some(referrers) = self.referrers.get_mut(&target) else { continue };
            referrers.remove_mut(&(context.clone(), id));
            if referrers.is_empty() {
                self.referrers.remove_mut(&target);
            }
        }
    }

    fn set_version(&mut self, row: VersionRow) {
        self.remove_version(&row.subject, row.version);
        let space = self.contexts.get_mut(row.subject.context());
        let Some(held) = space.and_then(|space| space.get_mut(row.id)) else { return };
        let version = Arc::new(Version::new(row, held.schema.clone()));
        held.hold(version.clone());
        self.edit_history(&version.subject.clone(), |history| history.insert(version));
    }

    fn remove_version(&mut self, subject: &Subject, number: VersionNumber) {
        let Some(version) = self.history(subject).and_then(|history| history.get(number)).cloned()
        else {
            return;
        };
        self.edit_history(subject, |history| history.remove(&version));
        let space = self.contexts.get_mut(subject.context());
        if let Some(held) = space.and_then(|space| space.get_mut(version.id())) {
            held.release(&version);
        }
    }

    /// An edit gives the history a new address, which is how a verdict knows that it is out of date.
    fn edit_history(&mut self, subject: &Subject, edit: impl FnOnce(&mut SubjectHistory)) {
        match self.subjects.get_mut(subject) {
            Some(history) => {
                edit(Arc::make_mut(history));
                if history.is_empty() {
                    self.subjects.remove_mut(subject);
                }
            }
            None => {
                let mut history = SubjectHistory::default();
                edit(&mut history);
                self.subjects.insert_mut(subject.clone(), Arc::new(history));
            }
        }
    }

    fn set_setting(&mut self, scope: Subject, setting: Setting) {
        let mut settings = self.settings.get(&scope).cloned().unwrap_or_default();
        match setting {
            Setting::Config(config) => settings.config = config.map(Arc::from),
            Setting::Evolution(evolution) => settings.evolution = evolution,
            Setting::MigrationRules(serves) => settings.migration_rules = serves,
            Setting::MigrationClients(clients) => settings.migration_clients = clients,
            Setting::RequireTrial(required) => settings.require_trial = required,
            Setting::Mode(mode) => settings.mode = mode,
        }
        if settings == ScopeSettings::default() {
            self.settings.remove_mut(&scope);
        } else {
            self.settings.insert_mut(scope, settings);
        }
    }
}
