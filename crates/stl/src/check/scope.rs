//! What is known about the source record at one place in the target.

use compound_schema::model::Place;
use compound_schema::{Model, Path};

use crate::checked::{TypeClass, ValueType};

#[derive(Clone, Default)]
pub(super) struct SourceScope {
    /// The source arrays and maps being iterated. Each path ends in `[]` or `{}`.
    loops: Vec<Path>,
    /// Source places that hold a value here, as does everything above them.
    present: Vec<Path>,
    /// The source records that feed the target records around this place.
    pub feeders: Vec<Path>,
    pub nulls: NullCheck,
}

/// What to make of a value that may be null, where the target allows none.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum NullCheck {
    #[default]
    Refuse,
    /// The record exists when any of several optional fields has a value. Whether the others have
    /// one too is left to each record.
    AtRunTime,
    /// The record never exists.
    Unreachable,
}

impl SourceScope {
    pub fn iterating(&self, over: &Path) -> Self {
        let mut scope = self.assuming(over.parent().unwrap_or_default());
        scope.loops.push(over.clone());
        scope
    }

    pub fn assuming(&self, present: Path) -> Self {
        let mut scope = self.checking(NullCheck::Refuse);
        scope.present.push(present);
        scope
    }

    pub fn checking(&self, nulls: NullCheck) -> Self {
        let nulls = if self.nulls == NullCheck::Unreachable { self.nulls } else { nulls };
        Self { nulls, ..self.clone() }
    }

    /// The outermost array or map in `path` that is not being iterated.
    pub fn open_loop(&self, path: &Path) -> Option<Path> {
        path.loops().find(|over| !self.loops.contains(over))
    }

    /// Whether this place is reached once for each value that the source has at `path`.
    pub fn always_meets(&self, path: &Path) -> bool {
        self.nulls == NullCheck::Refuse
            && self.open_loop(path).is_none()
            && self.present.iter().chain(&self.loops).all(|outer| path.starts_with(outer))
    }

    /// `path`, or the array that holds its values if it has many here.
    pub fn single(&self, path: &Path) -> Path {
        self.open_loop(path).and_then(|over| over.parent()).unwrap_or_else(|| path.clone())
    }

    /// The type that a formula gets when it reads `path` here.
    pub fn type_of(&self, source: &Model, path: &Path) -> ValueType {
        let mut place = source.root_place();
        let mut nullable = self.may_lack(&place, false);
        let mut arrays_nullable = Vec::new();
        for step in path.steps() {
            let Some(child) = source.child(&place, step) else { break };
            if step.repeats() && !self.loops.contains(&child.path) {
                arrays_nullable.push(std::mem::take(&mut nullable));
            }
            nullable = self.may_lack(&child, nullable);
            place = child;
        }
        let value = ValueType::new(TypeClass::of(place.ty), nullable);
        let wrap =
            |element, nullable| ValueType::new(TypeClass::Array(Box::new(element)), nullable);
        arrays_nullable.into_iter().rfold(value, wrap)
    }

    fn may_lack(&self, place: &Place<'_>, parent_may: bool) -> bool {
        (parent_may || place.is_optional())
            && !self.present.iter().any(|path| path.starts_with(&place.path))
    }
}
