//! Makes this registry hold what another holds, under the same ids.
//!
//! Modes and compatibility do not apply: the other registry has already decided.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::delete::removals;
use super::settings::validate_scope;
use super::submission::SubmissionParser;
use super::view::ScopeSettings;
use super::{Error, PendingWrite, Result, StoredSchema, View, has_generated_rules};
use crate::store::{
    Change, Content, Context, Guid, SchemaId, SchemaRow, Setting, Subject, VersionNumber,
    VersionRow,
};

pub type VersionKey = (Subject, VersionNumber);

/// All of a registry that Confluent's API shows.
#[derive(Default)]
pub struct Inventory {
    pub versions: BTreeMap<VersionKey, CopiedVersion>,
    pub settings: BTreeMap<Subject, ScopeSettings>,
    pub max_ids: BTreeMap<Context, SchemaId>,
}

#[derive(Clone)]
pub struct CopiedVersion {
    pub row: VersionRow,
    pub content: Content,
    /// Messages may name a schema by it, so it is kept even where ours would differ.
    pub guid: Option<Guid>,
}

/// A part of a copy, which can be written on its own once those before it are.
#[derive(Clone)]
pub enum CopyStep {
    Remove(Vec<VersionKey>),
    MaxId(Context, SchemaId),
    Version(Box<CopiedVersion>),
    Settings(Subject, ScopeSettings),
}

/// What a copy would do.
#[derive(Default)]
pub struct CopyDryRun {
    /// Only those that change something.
    pub steps: Vec<CopyStep>,
    /// With any, the copy must not start.
    pub conflicts: Vec<Error>,
    /// The schemas that are stored as they came, because they do not parse here.
    pub unparsed: Vec<(VersionKey, Error)>,
    pub only_here: Vec<VersionKey>,
}

impl Inventory {
    pub fn of(view: &View) -> Self {
        let mut inventory = Self::default();
        for (context, space) in view.id_spaces() {
            inventory.max_ids.insert(context.clone(), space.max_id);
            let histories = view.histories_from(Subject::whole(context.clone()));
            for version in histories.flat_map(|(_, history)| history.all()) {
                let content = served(view, &version.schema);
                inventory.add(CopiedVersion {
                    row: version.row(),
                    content,
                    guid: Some(version.schema.guid),
                });
            }
        }
        inventory.settings.extend(view.all_settings().map(|(at, own)| (at.clone(), own.clone())));
        inventory
    }

    pub fn add(&mut self, copied: CopiedVersion) {
        self.versions.insert(copied.key(), copied);
    }

    /// Each version comes after those that it refers to.
    pub fn in_reference_order(&self) -> Vec<&CopiedVersion> {
        let (mut ordered, mut met) = (Vec::new(), BTreeSet::new());
        let mut pending = Vec::from_iter(self.versions.values().rev().map(|it| (it, false)));
        while let Some((copied, references_done)) = pending.pop() {
            if references_done {
                ordered.push(copied);
            } else if met.insert(copied.key()) {
                pending.push((copied, true));
                let home = copied.row.subject.context();
                let keys = copied.content.references.iter().map(|it| (it.target(home), it.version));
                pending
                    .extend(keys.filter_map(|key| self.versions.get(&key)).map(|it| (it, false)));
            }
        }
        ordered
    }

    /// With `prune`, the versions that the inventory lacks, or has under another id, are removed.
    pub fn dry_run(&self, view: &View, prune: bool) -> CopyDryRun {
        let mut dry_run = CopyDryRun::default();
        let mut view = view.clone();
        let mut doomed = Vec::new();
        for (key, here) in Self::of(&view).versions {
            match self.versions.get(&key) {
                Some(there) if there.row.id == here.row.id => {}
                _ if prune => doomed.push(key),
                Some(_) => {}
                None => dry_run.only_here.push(key),
            }
        }
        dry_run.take(&mut view, CopyStep::Remove(doomed));
        for (context, max_id) in &self.max_ids {
            dry_run.take(&mut view, CopyStep::MaxId(context.clone(), *max_id));
        }
        for copied in self.in_reference_order() {
            let mut copied = copied.clone();
            match canonical(&view, copied.row.subject.context(), &copied.content) {
                Ok(content) => copied.content = content,
                Err(error) => dry_run.unparsed.push((copied.key(), error)),
            }
            dry_run.take(&mut view, CopyStep::Version(Box::new(copied)));
        }
        for (scope, settings) in &self.settings {
            dry_run.take(&mut view, CopyStep::Settings(scope.clone(), settings.clone()));
        }
        dry_run
    }
}

impl CopyDryRun {
    fn take(&mut self, view: &mut View, step: CopyStep) {
        match step.changes(view) {
            Ok(changes) if changes.is_empty() => {}
            Ok(changes) => {
                *view = view.with(changes, view.position());
                self.steps.push(step);
            }
            Err(conflict) => self.conflicts.push(conflict),
        }
    }
}

/// `steps` as one write.
pub fn plan(view: &View, steps: &[CopyStep]) -> Result<PendingWrite<()>> {
    let (mut view, mut all) = (view.clone(), Vec::new());
    for step in steps {
        let changes = step.changes(&view)?;
        view = view.with(changes.clone(), view.position());
        all.extend(changes);
    }
    Ok(PendingWrite::new("import_registry", &Subject::whole(Context::default()), all, ()))
}

/// Whether `id` stands for `content` here, whatever the layout of its text.
pub fn holds(view: &View, context: &Context, id: SchemaId, content: &Content) -> bool {
    view.held(context, id).is_some_and(|held| {
        let is_held =
            |it: &Content| *it == *held.schema.content || *it == served(view, &held.schema);
        is_held(content) || canonical(view, context, content).is_ok_and(|it| is_held(&it))
    })
}

/// What a read by id gives, so that a copy never brings back a revoked migration rule.
fn served(view: &View, schema: &Arc<StoredSchema>) -> Content {
    let mut content = schema.content.copy();
    if has_generated_rules(content.rule_set.as_ref()) {
        content.rule_set = view.shared_rules(std::slice::from_ref(schema));
    }
    content
}

/// Clients find a schema by our canonical text, and other registries may lay theirs out otherwise.
fn canonical(view: &View, context: &Context, content: &Content) -> Result<Content> {
    Ok(SubmissionParser::default().parse(view, context, content.clone())?.content)
}

impl CopyStep {
    fn changes(&self, view: &View) -> Result<Vec<Change>> {
        match self {
            Self::Remove(keys) => {
                let found = keys.iter().filter_map(|(at, number)| view.history(at)?.get(*number));
                Ok(removals(view, &Vec::from_iter(found)))
            }
            Self::MaxId(context, id) => Ok(Vec::from_iter(raise_max_id(view, context, *id))),
            Self::Version(copied) => copied.changes(view),
            Self::Settings(scope, theirs) => {
                validate_scope(scope)?;
                let ours = view.settings(scope).cloned().unwrap_or_default();
                let config = theirs.config.as_deref().cloned().map(Box::new);
                // Confluent has no `evolution`, so one that was set here stays.
                let evolution = theirs.evolution.or(ours.evolution);
                let rules = theirs.migration_rules.or(ours.migration_rules);
                let clients = theirs.migration_clients.clone().or(ours.migration_clients.clone());
                let trial = theirs.require_trial.or(ours.require_trial);
                let settings = [
                    (ours.config != theirs.config).then_some(Setting::Config(config)),
                    (ours.evolution != evolution).then_some(Setting::Evolution(evolution)),
                    (ours.migration_rules != rules).then_some(Setting::MigrationRules(rules)),
                    (ours.migration_clients != clients)
                        .then_some(Setting::MigrationClients(clients)),
                    (ours.require_trial != trial).then_some(Setting::RequireTrial(trial)),
                    (ours.mode != theirs.mode).then_some(Setting::Mode(theirs.mode)),
                ];
                let change = |setting| Change::SettingSet { scope: scope.clone(), setting };
                Ok(settings.into_iter().flatten().map(change).collect())
            }
        }
    }
}

impl CopiedVersion {
    pub fn key(&self) -> VersionKey {
        (self.row.subject.clone(), self.row.version)
    }

    fn changes(&self, view: &View) -> Result<Vec<Change>> {
        let VersionRow { subject, version, id, deleted, .. } = &self.row;
        validate_scope(subject)?;
        let context = subject.context();
        let conflict = |problem: String| {
            Err(Error::NotPermitted(format!(
                "version {version} of '{subject}' has id {id}, {problem}"
            )))
        };
        let mut changes = Vec::new();
        if view.held(context, *id).is_none() {
            changes.extend(raise_max_id(view, context, *id));
            let (guid, content) = (self.guid.unwrap_or(self.content.guid()), self.content.clone());
            let row = SchemaRow { context: context.clone(), id: *id, guid, content };
            changes.push(Change::SchemaAdded(Box::new(row)));
        } else if !holds(view, context, *id, &self.content) {
            return conflict("which stands for another schema here".to_owned());
        }
        match view.history(subject).and_then(|history| history.get(*version)) {
            Some(here) if here.id() != *id => return conflict(format!("and here {}", here.id())),
            Some(here) if here.deleted == *deleted => {}
            _ => changes.push(Change::VersionSet(self.row.clone())),
        }
        Ok(changes)
    }
}

fn raise_max_id(view: &View, context: &Context, id: SchemaId) -> Option<Change> {
    let is_enough = view.id_space(context).is_some_and(|it| it.max_id >= id && !it.deleted);
    let max_id = view.max_id(context).max(id);
    (!is_enough).then(|| Change::ContextSet { context: context.clone(), max_id, deleted: false })
}
