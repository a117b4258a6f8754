//! A mapping that someone wrote, and what is wrong with it.

use std::fmt;

use compound_stl::StlError;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use crate::MappingLink;

/// A mapping that comes with a check, and is taken to be approved.
#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct GivenMapping {
    /// What messages call it, such as its file.
    pub name: String,
    /// It starts with `-- @source` and `-- @target` lines that pin it to two fingerprints.
    pub stl: String,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[cfg_attr(feature = "openapi", schema(as = GivenMappingOutcome))]
pub struct GivenOutcome {
    pub name: String,
    pub state: GivenState,
    pub flaws: Vec<MappingTextError>,
    #[serde(flatten)]
    pub stored: Option<MappingLink>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "lowercase")]
pub enum GivenState {
    Valid,
    /// A pin names no schema that is known, so the mapping does not count.
    Stale,
    /// It fails the check, whatever the schema.
    Invalid,
}

/// One thing that is wrong with a mapping's text.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[cfg_attr(feature = "openapi", schema(as = MappingMistake))]
pub struct MappingTextError {
    /// A stable name for the kind, such as `unknown_field`.
    pub code: String,
    pub message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub help: Option<String>,
    pub line: usize,
    pub column: usize,
    /// The target field whose commands are at fault.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub target: Option<String>,
}

impl MappingTextError {
    pub fn new(code: &str, line: usize, message: String) -> Self {
        Self { code: code.to_owned(), message, help: None, line, column: 1, target: None }
    }

    pub fn all(error: &StlError) -> Vec<Self> {
        let errors = error.mistakes().iter().map(|mistake| Self {
            help: mistake.help().map(str::to_owned),
            column: mistake.position().1,
            target: mistake.target().map(ToString::to_string),
            ..Self::new(mistake.code(), mistake.position().0, mistake.message().to_owned())
        });
        errors.collect()
    }
}

impl fmt::Display for MappingTextError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "line {}, column {}: {}", self.line, self.column, self.message)?;
        self.help.iter().try_for_each(|help| write!(f, "; {help}"))
    }
}

/// A record that a mapping carries, with what it must become.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct MappingExample {
    #[cfg_attr(feature = "openapi", schema(value_type = Value))]
    pub input: Box<RawValue>,
    #[cfg_attr(feature = "openapi", schema(value_type = Value))]
    pub output: Box<RawValue>,
}
