//! Nothing in the source is dropped unless the mapping says so.

use std::collections::{BTreeSet, HashSet};

use compound_schema::model::Kind;
use compound_schema::{Model, Path};

use crate::syntax::Command;
use crate::{Mapping, Mistake, MistakeKind};

#[derive(Default)]
pub(super) struct SourceCoverage {
    /// Read or deleted, with all that is in them.
    settled: HashSet<Path>,
    /// Some of what is in them is read or deleted.
    opened: HashSet<Path>,
    /// Records whose undeclared properties are deleted or carried along.
    undeclared_settled: HashSet<Path>,
}

impl SourceCoverage {
    pub fn of(mapping: &Mapping) -> Self {
        let mut coverage = Self::default();
        for command in mapping.commands() {
            match command {
                Command::DeleteUndeclared(path) => {
                    coverage.open(path);
                    coverage.undeclared_settled.insert(path.clone());
                }
                // What these cover depends on how they resolve.
                Command::Copy(_) | Command::Rename { .. } => {}
                _ => command.sources().iter().for_each(|path| coverage.read(path)),
            }
        }
        coverage
    }

    pub fn read(&mut self, path: &Path) {
        self.open(path);
        self.settled.insert(path.clone());
    }

    pub fn open(&mut self, path: &Path) {
        for outer in std::iter::successors(Some(path.clone()), Path::parent) {
            if !self.opened.insert(outer) {
                break;
            }
        }
    }

    /// Claims a record's undeclared properties, unless they are deleted or already carried.
    pub fn carry(&mut self, record: &Path) -> bool {
        !self.settled.contains(record) && self.undeclared_settled.insert(record.clone())
    }

    /// Reports what is neither read nor deleted, and gives the records whose undeclared properties
    /// have nowhere to go.
    pub fn finish(self, source: &Model, mistakes: &mut Vec<Mistake>) -> BTreeSet<Path> {
        let mut refuse_undeclared = BTreeSet::new();
        let mut pending = vec![source.root_place()];
        while let Some(place) = pending.pop() {
            let (path, is_record) = (&place.path, matches!(place.ty.kind, Kind::Record(_)));
            if self.settled.contains(path) {
                continue;
            }
            if !(self.opened.contains(path) || is_record && path.is_root()) {
                let message = format!("the source field `{path}` is neither read nor deleted");
                let help = format!("RENAME it to a target field, or add `DELETE {path}`");
                mistakes.push(
                    Mistake::new(MistakeKind::UnreadSource, message).suggest(help).for_unread(path),
                );
                continue;
            }
            if is_record && !self.undeclared_settled.contains(path) {
                refuse_undeclared.insert(path.clone());
            }
            pending.extend(source.children(&place).into_iter().rev());
        }
        refuse_undeclared
    }
}
