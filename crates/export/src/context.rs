//! Where in a mapping the generator is.

use std::cell::Cell;
use std::fmt::Display;
use std::rc::Rc;

use super::code::Code;
use super::{Engine, ExportError, ExportedCode, JsonEncoding};
use compound_schema::{Path, PathSegment};
use compound_stl::Checked;

#[derive(Clone)]
pub(super) struct ExportContext<'m> {
    pub engine: Engine,
    pub spelling: JsonEncoding,
    pub mapping: &'m Checked,
    /// The target place that is being written.
    pub path: Path,
    /// The source paths that stand for the record and for each current item, with their code.
    pub scopes: Vec<(Path, Code)>,
    /// Source places that are known to hold a value here.
    present: Vec<Path>,
    variables: Rc<Cell<usize>>,
}

impl<'m> ExportContext<'m> {
    pub fn new(mapping: &'m Checked, engine: Engine, spelling: JsonEncoding, record: Code) -> Self {
        let (path, scopes) = (Path::root(), vec![(Path::root(), record)]);
        let (present, variables) = (Vec::new(), Rc::default());
        Self { engine, spelling, mapping, path, scopes, present, variables }
    }

    pub fn is_jsonata(&self) -> bool {
        self.engine == Engine::Jsonata
    }

    pub fn at(&self, step: PathSegment) -> Self {
        Self { path: self.path.join(step), ..self.clone() }
    }

    /// With `item` as the current item of `over`.
    pub fn within(&self, over: &Path, item: Code) -> Self {
        let mut inner = self.clone();
        inner.scopes.push((over.clone(), item));
        inner
    }

    pub fn knowing(&self, present: &Path) -> Self {
        let mut inner = self.clone();
        inner.present.push(present.clone());
        inner
    }

    pub fn knows(&self, path: &Path) -> bool {
        self.present.iter().any(|present| present.starts_with(path))
    }

    pub fn variable(&self) -> Code {
        self.variables.set(self.variables.get() + 1);
        let sigil = if self.is_jsonata() { "$" } else { "" };
        Code::atom(format!("{sigil}v{}", self.variables.get()))
    }

    pub fn refusal(&self, what: impl Display) -> ExportError {
        ExportError { engine: self.engine, what: what.to_string(), path: self.path.clone() }
    }

    pub fn refuse<T>(&self, what: impl Display) -> ExportedCode<T> {
        Err(self.refusal(what))
    }
}
