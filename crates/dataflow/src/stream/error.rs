use std::{fmt, io};

use crate::RecordError;

/// Where a record is in its file, counted from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Position {
    /// In JSON Lines or CSV.
    Line(u64),
    /// In a binary file.
    Record(u64),
}

/// A record that could not be converted, in a file that can be read past it.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{position}: {error}")]
#[non_exhaustive]
pub struct BadRecord {
    /// Where it starts.
    pub position: Position,
    /// What is wrong with it.
    pub error: RecordError,
}

/// Why a file was not converted to its end.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum StreamError {
    /// The stream lacks something that its output format needs.
    #[error("{0}")]
    Setup(String),
    /// The input's header is unreadable, or is not for the source schema.
    #[error("{0}")]
    Header(io::Error),
    /// The input is unreadable or corrupt, so no later record can be found.
    #[error("{position}: {error}")]
    #[non_exhaustive]
    Input {
        /// The record at which reading failed.
        position: Position,
        /// Why it failed.
        error: io::Error,
    },
    /// A bad record stopped [`Stream::run`](super::Stream::run).
    #[error(transparent)]
    Record(BadRecord),
    /// The output failed.
    #[error("cannot write the output")]
    Output(#[source] io::Error),
    /// The file of rejects failed.
    #[error("cannot write the rejects: {0}")]
    Rejects(io::Error),
}

impl Position {
    pub(super) fn after(self, records: u64) -> Self {
        match self {
            Self::Line(line) => Self::Line(line + records),
            Self::Record(record) => Self::Record(record + records),
        }
    }
}

impl fmt::Display for Position {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Line(line) => write!(f, "line {line}"),
            Self::Record(record) => write!(f, "record {record}"),
        }
    }
}
