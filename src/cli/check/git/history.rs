//! The texts that a schema has had in earlier commits.

use std::collections::{BTreeSet, VecDeque};
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use compound_schema::Schema;

use super::{GitRevision, git, run};
use crate::cli::project::{ProjectSchema, real_location};
use crate::cli::schema_source::load_file;

impl GitRevision<'_> {
    /// The entry's schemas with these fingerprints, as far as the commits up to this one or up to
    /// HEAD have them.
    pub fn find_schemas(
        &self,
        entry: &ProjectSchema,
        mut wanted: BTreeSet<&str>,
    ) -> anyhow::Result<Vec<Arc<Schema>>> {
        let mut found = Vec::new();
        self.visit_history(entry, &[&self.commit, "HEAD"], |schema| {
            if wanted.remove(schema.fingerprint().to_string().as_str()) {
                found.push(schema);
            }
            if wanted.is_empty() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        })?;
        Ok(found)
    }

    pub fn is_shallow(&self) -> bool {
        let answer = run(git(&self.top).args(["rev-parse", "--is-shallow-repository"]));
        answer.is_ok_and(|answer| answer.trim() == "true")
    }

    /// Newest first. It opens only the commits just before a change to one of the schema's files.
    pub(super) fn visit_history(
        &self,
        entry: &ProjectSchema,
        starts: &[&str],
        mut visit: impl FnMut(Arc<Schema>) -> ControlFlow<()>,
    ) -> anyhow::Result<()> {
        let mut pending = VecDeque::from_iter(starts.iter().map(|it| (*it).to_owned()));
        let mut changes = BTreeSet::new();
        while let Some(commit) = pending.pop_front() {
            let Ok(revision) = Self::open(&commit, self.project) else { continue };
            let Some(path) = revision.file_of(entry) else { continue };
            if revision.read(entry).ok().flatten().is_some_and(|it| visit(it).is_break()) {
                break;
            }
            let last_change = ["--literal-pathspecs", "rev-list", "-1", &revision.commit, "--"];
            let change = run(git(&self.top).args(last_change).args(revision.files_behind(&path)))?;
            if !change.is_empty() && changes.insert(change.clone()) {
                let parents = format!("{}^@", change.trim());
                let parents = run(git(&self.top).args(["rev-parse", &parents]))?;
                pending.extend(parents.lines().map(str::to_owned));
            }
        }
        Ok(())
    }

    /// A schema file and all that it refers to or links to, as git names them.
    fn files_behind(&self, path: &Path) -> BTreeSet<PathBuf> {
        let mut paths = BTreeSet::from([path.to_owned()]);
        let mut pending = Vec::from_iter(load_file(path, &self.folders).ok());
        while let Some(file) = pending.pop() {
            let new = file.references.iter().filter(|it| paths.insert(it.file.path.clone()));
            pending.extend(new.map(|reference| reference.file.clone()));
        }
        let places = paths.iter().flat_map(|path| [real_location(path), path.canonicalize()]);
        places.filter_map(|place| self.in_tree(&place.ok()?)).collect()
    }
}
