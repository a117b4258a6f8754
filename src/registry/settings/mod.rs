//! Config, evolution and mode, and how a subject inherits them.

mod config;
mod mode;
mod origins;

use std::sync::LazyLock;

pub use config::{ConfigPatch, ScopeConfig, clear_config, update_config};
pub use mode::{clear_mode, parse_mode, set_mode};
pub use origins::inherit_config;
use serde::de::DeserializeOwned;

use super::view::ScopeSettings;
use super::{Error, Result, View};
use crate::store::{Context, Subject};

/// PostgreSQL indexes no key much longer than twice this.
const MAX_SUBJECT_BYTES: usize = 1024;

impl View {
    /// The first that is set among the scope's own, its context's and the global one.
    fn inherited<'a, T>(
        &'a self,
        scope: &Subject,
        pick: impl Fn(&'a ScopeSettings) -> Option<T>,
    ) -> Option<T> {
        scopes_around(scope).find_map(|scope| self.settings(&scope).and_then(&pick))
    }
}

/// The scope itself, its context and the global one.
fn scopes_around(scope: &Subject) -> impl Iterator<Item = Subject> {
    static GLOBAL: LazyLock<Subject> = LazyLock::new(|| Subject::whole(Context::global()));
    [scope.clone(), Subject::whole(scope.context().clone()), GLOBAL.clone()].into_iter()
}

/// `/config` and `/mode` without a subject address the default context.
fn is_top_level(scope: &Subject) -> bool {
    scope.is_whole_context() && scope.context().is_default()
}

/// Reads one of an enum's names, which are in capitals, in any case.
fn parse_name<T: DeserializeOwned>(text: &str) -> Option<T> {
    serde_json::from_value(text.to_ascii_uppercase().into()).ok()
}

/// Checks the name of a subject or a context that is about to be stored.
pub(super) fn validate_scope(scope: &Subject) -> Result<()> {
    let text = scope.to_string();
    let problem = if text.contains(char::is_control) {
        "it holds a control character"
    } else if text.len() > MAX_SUBJECT_BYTES {
        "it is longer than 1024 bytes"
    } else if scope.context().as_str().contains(':') {
        "its context's name holds a colon"
    } else if scope.name().starts_with(":*:") {
        "`:*:` stands for every context"
    } else if scope.name().starts_with(":.") {
        "it names two contexts"
    } else if matches!(scope.name(), "__GLOBAL" | "__EMPTY")
        || (*scope.context() == Context::global() && !scope.is_whole_context())
    {
        "the name is reserved"
    } else {
        return Ok(());
    };
    Err(Error::InvalidSubject { subject: scope.clone(), problem })
}
