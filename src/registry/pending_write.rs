use super::{Error, Result};
use crate::store::{Change, LogEntry, Subject};

/// What a write would do to the view that it was decided on, and what it then answers.
#[must_use]
pub struct PendingWrite<T> {
    pub(super) entry: Option<LogEntry>,
    pub(super) reply: Result<T>,
}

impl<T> PendingWrite<T> {
    /// `action` and `subject` are what the audit trail files the write under. With no
    /// `changes` nothing is filed, but the database still confirms that there is nothing to do.
    pub fn new(action: &'static str, subject: &Subject, changes: Vec<Change>, reply: T) -> Self {
        let subject = Some(subject.clone()).filter(|subject| !subject.to_string().is_empty());
        Self { entry: Some(LogEntry { action, subject, changes }), reply: Ok(reply) }
    }

    /// Nothing is left to do, so the database is not asked.
    pub fn done(reply: T) -> Self {
        Self { entry: None, reply: Ok(reply) }
    }

    /// A refusal that leaves something behind, if there are any `changes`.
    pub(super) fn refusing(
        action: &'static str,
        subject: &Subject,
        changes: Vec<Change>,
        error: Error,
    ) -> Result<Self> {
        if changes.is_empty() {
            return Err(error);
        }
        let entry = LogEntry { action, subject: Some(subject.clone()), changes };
        Ok(Self { entry: Some(entry), reply: Err(error) })
    }
}
