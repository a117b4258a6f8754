//! Completes a list of commands with the DELETEs that it implies.

use std::sync::Arc;

use compound_schema::Model;
use compound_stl::syntax::Command;
use compound_stl::{Checked, Mapping};

use super::Environments;

/// `commands` as a mapping that deletes what they do not read, if that passes the checker.
pub(super) fn with_deletes(
    commands: &[Command],
    source: &Arc<Model>,
    target: &Arc<Model>,
    environments: Environments<'_>,
) -> Option<(Mapping, Checked)> {
    let mapping = Mapping::from_lines(commands).ok()?;
    let environment = environments(&mapping).ok()?;
    let error = match mapping.check(source, target, &environment) {
        Ok(checked) => return Some((mapping, checked)),
        Err(error) => error,
    };
    let unread = error.mistakes().iter().map(|it| it.unread().cloned().map(Command::Delete));
    let mapping =
        Mapping::from_lines(commands.iter().chain(&unread.collect::<Option<Vec<_>>>()?)).ok()?;
    let checked = mapping.check(source, target, &environment).ok()?;
    Some((mapping, checked))
}
