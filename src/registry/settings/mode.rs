//! Modes: whether a scope takes writes, and whether they bring their own ids.

use super::{is_top_level, parse_name, validate_scope};
use crate::registry::delete::{ensure_unreferenced, removals};
use crate::registry::{Deletion, Error, PendingWrite, Result, View};
use crate::store::{Change, Context, Mode, Setting, Subject};

impl View {
    /// The mode that applies to a subject or a context.
    pub fn mode(&self, scope: &Subject) -> Mode {
        let own = || self.inherited(scope, |settings| settings.mode);
        self.overriding_mode().or_else(own).unwrap_or_default()
    }

    /// `READONLY_OVERRIDE` at the top freezes the whole registry, whatever else is set.
    fn overriding_mode(&self) -> Option<Mode> {
        let top = self.inherited(&Subject::whole(Context::default()), |settings| settings.mode);
        top.filter(|mode| *mode == Mode::ReadOnlyOverride)
    }

    /// The mode set on the scope itself or, with `inherit`, the one that applies to it.
    pub fn scope_mode(&self, scope: &Subject, inherit: bool) -> Result<Mode> {
        if inherit || is_top_level(scope) {
            return Ok(self.mode(scope));
        }
        let own = || self.settings(scope)?.mode;
        self.overriding_mode().or_else(own).ok_or_else(|| Error::NoMode(scope.clone()))
    }

    pub fn ensure_writable(&self, scope: &Subject) -> Result<()> {
        if self.mode(scope).is_read_only() {
            return Err(Error::NotPermitted(format!("{} is in read-only mode", describe(scope))));
        }
        Ok(())
    }
}

fn describe(scope: &Subject) -> String {
    if scope.is_whole_context() {
        format!("Context '{}'", scope.context())
    } else {
        format!("Subject '{scope}'")
    }
}

pub fn parse_mode(name: &str) -> Result<Mode> {
    parse_name(name).ok_or_else(|| {
        Error::InvalidMode(format!("`{name}` is none of READWRITE, READONLY and IMPORT"))
    })
}

pub fn set_mode(
    view: &View,
    scope: &Subject,
    mode: Mode,
    force: bool,
) -> Result<PendingWrite<Mode>> {
    validate_scope(scope)?;
    if mode == Mode::Forward && *scope.context() != Context::global() {
        return Err(Error::InvalidMode("FORWARD can be set on :.__GLOBAL: only".to_owned()));
    }
    let enters_import = mode == Mode::Import && view.mode(scope) != Mode::Import;
    let mut changes = if enters_import && !force { make_room(view, scope)? } else { Vec::new() };
    changes.push(Change::SettingSet { scope: scope.clone(), setting: Setting::Mode(Some(mode)) });
    Ok(PendingWrite::new("set_mode", scope, changes, mode))
}

/// Answers with the mode that was set. `recursive` clears the modes within a context as well.
pub fn clear_mode(view: &View, scope: &Subject, recursive: bool) -> Result<PendingWrite<Mode>> {
    let mut scopes = vec![scope];
    if recursive {
        let with_mode = view.all_settings().filter(|(_, settings)| settings.mode.is_some());
        scopes.extend(
            with_mode
                .map(|(inner, _)| inner)
                .filter(|inner| *inner != scope && covers(scope, inner)),
        );
    }
    let previous = view.scope_mode(scope, scopes.len() > 1);
    let previous = previous.map_err(|_| Error::SubjectNotFound(scope.clone()))?;
    let clear =
        |scope: &Subject| Change::SettingSet { scope: scope.clone(), setting: Setting::Mode(None) };
    Ok(PendingWrite::new("clear_mode", scope, scopes.into_iter().map(clear).collect(), previous))
}

fn covers(scope: &Subject, subject: &Subject) -> bool {
    if scope.is_whole_context() {
        scope.context() == subject.context() || *scope.context() == Context::global()
    } else {
        scope == subject
    }
}

/// An import starts from nothing: it refuses live versions, and purges soft-deleted ones.
fn make_room(view: &View, scope: &Subject) -> Result<Vec<Change>> {
    let starts = view.id_spaces().map(|(context, _)| scope.within(context));
    let histories = starts.filter(|start| covers(scope, start)).flat_map(|start| {
        view.histories_from(start).take_while(|(subject, _)| covers(scope, subject))
    });
    let mut deleted = Vec::new();
    for version in histories.flat_map(|(_, history)| history.all()) {
        if !version.deleted {
            return Err(Error::NotPermitted(format!(
                "Cannot import since found existing subjects, such as '{}'. Set force=true to import beside them",
                version.subject
            )));
        }
        ensure_unreferenced(view, version, Deletion::Hard, |referrer| {
            covers(scope, &referrer.subject)
        })
        .map_err(|error| Error::NotPermitted(format!("Cannot import. {error}")))?;
        deleted.push(version);
    }
    Ok(removals(view, &deleted))
}
