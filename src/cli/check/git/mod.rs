//! The schema and mapping files of a git revision, copied to a folder of their own so that their
//! references lead to the files of that revision too. The working tree and its index are not touched.

mod history;

use std::fs::{self, File};
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;

use anyhow::{Context, ensure};
use compound_schema::{Format, Schema};
use tempfile::TempDir;

use super::stored;
use crate::cli::project::{
    FILE_NAME, FileBindings, MappingFiles, Project, ProjectConfig, ProjectSchema, from_here,
    real_location,
};
use crate::cli::schema_source::load_file;

const LINK_MODE: &str = "120000";
/// What a pull request most likely targets, best first.
const MAIN_BRANCHES: [&str; 5] = ["origin/HEAD", "origin/main", "origin/master", "main", "master"];

pub struct GitRevision<'p> {
    pub name: String,
    commit: String,
    project: &'p Project,
    /// The top of the working tree.
    top: PathBuf,
    /// Where the revision's copy of it is.
    copy: PathBuf,
    _scratch: TempDir,
    folders: Vec<PathBuf>,
    /// Those of the revision's own config, so that a file that has moved is still compared.
    bindings: FileBindings,
}

impl<'p> GitRevision<'p> {
    pub fn open(name: &str, project: &'p Project) -> anyhow::Result<Self> {
        let mut revision = Self::check_out(name, project)?;
        revision.configure().map_err(|error| revision.without_copy(&error))?;
        Ok(revision)
    }

    /// Where the working tree left the main branch, or else its last commit. Nothing outside git.
    pub fn branch_point(project: &'p Project) -> Option<Self> {
        let top = top_of(project).ok()?;
        let base = |branch: &&str| run(git(&top).args(["merge-base", "HEAD", branch])).ok();
        Self::open(
            MAIN_BRANCHES.iter().find_map(base).as_deref().map_or("HEAD", str::trim),
            project,
        )
        .ok()
    }

    fn check_out(name: &str, project: &'p Project) -> anyhow::Result<Self> {
        let top = top_of(project)?;
        let verify = ["rev-parse", "--verify", "--quiet", "--end-of-options"];
        let commit = run(git(&top).args(verify).arg(format!("{name}^{{commit}}"))).ok();
        let commit = commit
            .context("git has no such revision; a shallow clone must fetch it first")?
            .trim()
            .to_owned();

        let scratch = TempDir::new()?;
        let root = scratch.path().canonicalize()?;
        let [copy, index, list] = ["tree", "index", "list"].map(|it| root.join(it));
        let on_index = |arguments: &[&str]| {
            let mut command = git(&top);
            command.env("GIT_INDEX_FILE", &index).args(["-c", "core.sparseCheckout=false"]);
            command.args(arguments);
            command
        };
        run(&mut on_index(&["read-tree", &commit]))?;
        let staged = run(&mut on_index(&["ls-files", "--stage", "-z"]))?;
        let wanted = staged.split('\0').filter_map(|row| {
            let (mode, path) = row.split_once('\t')?;
            let is_schema = Format::of_file(Path::new(path)).is_some();
            (is_schema
                || path.ends_with(".stl")
                || path.ends_with(".toml")
                || mode.starts_with(LINK_MODE))
            .then_some([path, "\0"])
        });
        fs::write(&list, String::from_iter(wanted.flatten()))?;
        fs::create_dir(&copy)?;
        let prefix = format!("--prefix={}/", copy.display());
        run(on_index(&["checkout-index", "--stdin", "-z", &prefix]).stdin(File::open(&list)?))?;

        let (name, folders, bindings) = (name.to_owned(), Vec::new(), FileBindings::new());
        Ok(Self { name, commit, project, top, copy, _scratch: scratch, folders, bindings })
    }

    fn configure(&mut self) -> anyhow::Result<()> {
        let project = self.project;
        if let Some(file) = project.config_file.as_ref().and_then(|file| self.copy_of(file)) {
            let config = match file.is_file() {
                true => ProjectConfig::load(&file).context(FILE_NAME)?,
                false => project.config.moved_to(file.with_file_name("")),
            };
            self.bindings = config.bindings().context(FILE_NAME)?;
            self.folders.extend(config.folders());
        }
        let copies = project
            .folders
            .iter()
            .filter_map(|folder| self.copy_of(&Path::new(".").join(folder).canonicalize().ok()?));
        // What git does not track, such as a submodule or a vendored folder, is taken as it is now.
        let folders = Vec::from_iter(copies.chain(project.folders.iter().cloned()));
        self.folders.extend(folders);
        Ok(())
    }

    /// What the entry's subject was then. Nothing if it is new.
    pub fn schema(&self, entry: &ProjectSchema) -> anyhow::Result<Option<Arc<Schema>>> {
        self.read(entry).or_else(|error| {
            // No registry took a file that does not parse, so it still has the one before.
            let mut last = None;
            self.visit_history(entry, &[&self.commit], |schema| {
                last = Some(schema);
                ControlFlow::Break(())
            })?;
            last.map(Some).ok_or(error)
        })
    }

    pub fn mapping_files(&self, entry: &ProjectSchema) -> anyhow::Result<MappingFiles> {
        let files = self.file_of(entry).map(|path| MappingFiles::beside(&path)).transpose();
        Ok(files.map_err(|error| self.without_copy(&error))?.unwrap_or_default())
    }

    /// The subjects that had a file in the selected folders and have none now, each with its path.
    pub fn removed_schemas(&self) -> impl Iterator<Item = (&str, PathBuf)> {
        let gone = self.bindings.values().filter(|binding| !self.project.binds(&binding.subject));
        gone.filter_map(|binding| {
            let path = self.top.join(self.in_tree(&real_location(&binding.path).ok()?)?);
            self.project.selects(&path).then(|| (binding.subject.as_str(), from_here(&path)))
        })
    }

    fn read(&self, entry: &ProjectSchema) -> anyhow::Result<Option<Arc<Schema>>> {
        let read = |path: PathBuf| {
            stored::read(&*load_file(&path, &self.folders)?, self.project.config.normalize)
        };
        self.file_of(entry).map(read).transpose().map_err(|error| self.without_copy(&error))
    }

    /// The file of the entry's subject, or else the one at its path, unless that was another's.
    fn file_of(&self, entry: &ProjectSchema) -> Option<PathBuf> {
        if let Some(bound) = self.bindings.values().find(|it| it.subject == entry.subject) {
            return Some(bound.path.clone());
        }
        let path = self.copy_of(entry.path()).filter(|path| path.is_file())?;
        let was_bound = self.bindings.contains_key(&path.canonicalize().ok()?);
        (!was_bound || !self.project.binds(&entry.subject)).then_some(path)
    }

    fn in_tree(&self, copied: &Path) -> Option<PathBuf> {
        copied.strip_prefix(&self.copy).ok().map(Path::to_owned)
    }

    fn copy_of(&self, path: &Path) -> Option<PathBuf> {
        Some(self.copy.join(real_location(path).ok()?.strip_prefix(&self.top).ok()?))
    }

    /// Names files as git does: `REVISION:PATH`.
    fn without_copy(&self, error: &anyhow::Error) -> anyhow::Error {
        let copy = self.copy.join("").display().to_string();
        anyhow::Error::msg(format!("{error:#}").replace(&copy, &format!("{}:", self.name)))
    }
}

fn top_of(project: &Project) -> anyhow::Result<PathBuf> {
    let last = project.entries().last().context("there is no schema")?;
    let start = real_location(last.path())?.with_file_name("");
    let top = run(git(&start).args(["rev-parse", "--show-toplevel"]))?;
    Ok(Path::new(top.trim_end_matches(['\r', '\n'])).canonicalize()?)
}

fn git(folder: &Path) -> Command {
    let mut command = Command::new("git");
    command.current_dir(folder);
    command
}

fn run(command: &mut Command) -> anyhow::Result<String> {
    let output = command.output().context("cannot run git")?;
    ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr).trim());
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}
