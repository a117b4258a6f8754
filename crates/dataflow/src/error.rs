use std::fmt;

use compound_schema::model::{Segment, Violation};
use compound_schema::{Path, PathSegment};
use compound_stl::value::ValueError;

/// Why a checked mapping cannot run on the record formats that were asked for.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct PlanError(pub(super) String);

/// Why one record cannot be converted, and at which field.
// A single pointer, so that results on the hot path stay small.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RecordError(Box<RecordErrorDetails>);

#[derive(Clone, Debug, PartialEq, Eq)]
struct RecordErrorDetails {
    in_source: bool,
    path: Path,
    cause: String,
    reason: String,
}

pub(super) type RecordResult<T = ()> = Result<T, RecordError>;

impl RecordError {
    /// The field at fault, or the root where the record is wrong as a whole.
    pub fn path(&self) -> &Path {
        &self.0.path
    }

    /// Whether the path is in the source, which the record does not match, or else in the target.
    pub fn is_in_source(&self) -> bool {
        self.0.in_source
    }

    /// What is wrong, without the path.
    pub fn cause(&self) -> &str {
        &self.0.cause
    }

    /// What is wrong, with nothing of the record, so that it may be shown to anyone.
    pub fn reason(&self) -> &str {
        &self.0.reason
    }

    /// For a cause that may hold anything, and so gives no reason.
    #[cold]
    pub fn new(cause: impl fmt::Display) -> Self {
        Self::detailed("the record cannot be converted", cause)
    }

    /// For a cause that holds nothing of the record.
    #[cold]
    pub fn plain(cause: impl fmt::Display) -> Self {
        Self::detailed(&cause, &cause)
    }

    /// `reason` must hold nothing of the record, and `cause` may.
    #[cold]
    pub fn detailed(reason: impl fmt::Display, cause: impl fmt::Display) -> Self {
        Self(Box::new(RecordErrorDetails {
            in_source: false,
            path: Path::root(),
            cause: cause.to_string(),
            reason: reason.to_string(),
        }))
    }

    #[cold]
    pub(super) fn in_source(mut self) -> Self {
        self.0.in_source = true;
        self
    }

    /// An error starts with an empty path, which grows as it is handed up.
    #[cold]
    pub(super) fn under(mut self, steps: &[PathSegment]) -> Self {
        self.0.path = steps.iter().chain(self.0.path.steps()).cloned().collect();
        self
    }

    /// Hands the error up from the place at `path` to its parent.
    #[cold]
    pub(super) fn leaving(self, path: &Path) -> Self {
        self.under(path.steps().last().map_or(&[], std::slice::from_ref))
    }

    /// Hands the error up from an array, whose items count from 0 here and from 1 in messages.
    #[cold]
    pub(super) fn in_item(self, index: usize) -> Self {
        self.under(&[PathSegment::Element]).adding(format_args!(", in item {}", index + 1))
    }

    #[cold]
    pub(super) fn in_entry(self, key: &[u8]) -> Self {
        let key = shortened(key);
        self.under(&[PathSegment::Entry]).adding(format_args!(", under the key {key:?}"))
    }

    /// Hands the error up from a property that no schema declares.
    #[cold]
    pub(super) fn in_property(self, name: &[u8]) -> Self {
        self.under(&[PathSegment::Field(shortened(name))])
    }

    /// At a place around its own. With `is_undeclared`, no schema declares what lies between.
    #[cold]
    pub(super) fn moved_to(mut self, path: Path, is_undeclared: bool) -> Self {
        if is_undeclared {
            self.0.reason.insert_str(0, "in an undeclared property: ");
        }
        self.0.path = path;
        self
    }

    #[cold]
    pub(super) fn adding(mut self, more: impl fmt::Display) -> Self {
        self.0.cause += &more.to_string();
        self
    }
}

impl From<Violation> for RecordError {
    fn from(Violation { location, cause, keyword }: Violation) -> Self {
        let reason = match keyword {
            Some(keyword) => format!("the target schema's `{keyword}` refuses it"),
            None => "it cannot be checked against its schema".to_owned(),
        };
        location.iter().rfold(Self::detailed(reason, cause), |error, segment| match segment {
            Segment::Key(name) => error.in_property(name.as_bytes()),
            Segment::Index(index) => error.in_item(*index),
        })
    }
}

fn shortened(name: &[u8]) -> String {
    String::from_utf8_lossy(name).chars().take(60).collect()
}

impl From<ValueError> for RecordError {
    #[cold]
    fn from(error: ValueError) -> Self {
        Self::detailed(error.reason(), &error)
    }
}

impl fmt::Display for RecordError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.path().is_root() {
            let side = if self.is_in_source() { "source" } else { "target" };
            write!(f, "{side} field {}: ", self.path())?;
        }
        f.write_str(self.cause())
    }
}

impl std::error::Error for RecordError {}
