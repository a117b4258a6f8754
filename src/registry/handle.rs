//! The registry as one caller may use it.

use std::sync::Arc;

use super::{Caller, PendingWrite, Replica, Result, View};
use crate::store::{Actor, AuditedWrite, Right, StoreError, Subject, UsageRow, WebhookProgress};

/// Its views show only what the caller may read, and it writes only where the caller may.
/// The methods are those of [`Replica`].
#[derive(Clone)]
pub(crate) struct Registry {
    replica: Arc<Replica>,
    caller: Caller,
}

impl Registry {
    pub fn new(replica: Arc<Replica>, caller: Caller) -> Self {
        Self { replica, caller }
    }

    pub fn caller(&self) -> &Caller {
        &self.caller
    }

    pub fn view(&self) -> View {
        self.replica.view().seen_by(&self.caller).into_owned()
    }

    pub async fn fresh_view(&self) -> Result<View, StoreError> {
        Ok(self.replica.fresh_view().await?.seen_by(&self.caller).into_owned())
    }

    pub async fn read<T>(&self, query: impl Fn(&View) -> Result<T>) -> Result<T> {
        self.replica.read(|view| query(&view.seen_by(&self.caller))).await
    }

    pub async fn compute<T: Send + 'static>(
        &self,
        query: impl FnMut(&View) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        self.replica.compute(self.limited(query)).await
    }

    pub async fn compute_afresh<T: Send + 'static>(
        &self,
        query: impl FnMut(&View) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        self.replica.compute_afresh(self.limited(query)).await
    }

    /// As [`Self::compute_afresh`], but during an outage on what this replica knows.
    pub async fn compute_on_latest<T: Send + 'static>(
        &self,
        query: impl FnMut(&View) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        self.replica.fresh_view().await.ok();
        self.compute(query).await
    }

    /// A route checks its own right beforehand. This also covers a subject that came in a body.
    pub async fn write<T: Send + 'static>(
        &self,
        actor: Actor,
        mut decide: impl FnMut(&View) -> Result<PendingWrite<T>> + Send + 'static,
    ) -> Result<T> {
        let caller = self.caller.clone();
        let permitted = move |view: &View| {
            let plan = decide(view)?;
            let entry = plan.entry.as_ref().filter(|entry| !entry.changes.is_empty());
            if let Some(subject) = entry.and_then(|entry| entry.subject.as_ref()) {
                caller.ensure(Right::Edit, subject)?;
            }
            Ok(plan)
        };
        self.replica.write(actor, self.limited(permitted)).await
    }

    pub async fn audit(
        &self,
        subject: Option<&Subject>,
        before: i64,
        limit: u16,
    ) -> Result<Vec<AuditedWrite>> {
        match subject.filter(|subject| !subject.to_string().is_empty()) {
            Some(subject) => self.caller.ensure(Right::Read, subject)?,
            None => self.caller.ensure_everywhere(Right::Read)?,
        }
        self.replica.audit(subject, before, limit).await
    }

    pub fn note_usage(&self, row: UsageRow) {
        self.replica.note_usage(row);
    }

    /// The rows are of any subject. A view makes consumers of those that it shows.
    pub async fn usage(&self, subject: Option<&Subject>) -> Result<Vec<UsageRow>> {
        Ok(self.replica.usage(subject).await?)
    }

    pub async fn webhook_progress(&self) -> Result<Vec<WebhookProgress>> {
        self.caller.ensure_everywhere(Right::Admin)?;
        Ok(self.replica.store()?.webhook_progress().await?)
    }

    fn limited<T, F: FnMut(&View) -> Result<T>>(
        &self,
        mut rule: F,
    ) -> impl FnMut(&View) -> Result<T> + use<T, F> {
        let caller = self.caller.clone();
        move |view| rule(&view.seen_by(&caller))
    }
}
