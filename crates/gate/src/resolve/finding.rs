//! What a resolution says of a place that does not simply keep its values.

use std::fmt;

use compound_schema::Path;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PlaceFinding {
    pub outcome: FindingKind,
    /// The place in the source. For an added field, it is the same as `to`.
    pub from: Path,
    /// The place in the target. For a removed field, it is the same as `from`.
    pub to: Path,
    pub reason: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FindingKind {
    /// A new field that is optional or has a default.
    Added,
    Removed,
    /// Some values have no counterpart, and are errors of their records.
    Partial,
    /// The format's own reading rounds or merges some values.
    Lossy,
    /// The format reads it, and no rule shows that it still means the same.
    Doubtful(ValueChange),
    /// The bytes may fit, and the meaning does not.
    Changed(ValueChange),
    /// The schemas give no answer.
    Open,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ValueChange {
    /// A field or a symbol goes while another comes.
    HiddenRename,
    /// A Protobuf number has another name.
    ReusedNumber,
    /// A proto2 field that is not set reads as something else.
    Default,
    Unit,
    TimePrecision,
    DecimalScale,
    LogicalType,
}

impl FindingKind {
    pub fn is_harmless(self) -> bool {
        matches!(self, Self::Added | Self::Removed)
    }

    pub fn can_be_read(self) -> bool {
        !matches!(self, Self::Changed(_) | Self::Open)
    }

    pub fn change(self) -> Option<ValueChange> {
        match self {
            Self::Doubtful(change) | Self::Changed(change) => Some(change),
            _ => None,
        }
    }

    /// As the API gives it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Added => "added",
            Self::Removed => "removed",
            Self::Partial => "partial",
            Self::Lossy => "lossy",
            Self::Open => "open",
            Self::Doubtful(change) | Self::Changed(change) => match change {
                ValueChange::HiddenRename => "hidden_rename",
                ValueChange::ReusedNumber => "reused_number",
                ValueChange::Default => "default",
                ValueChange::Unit => "unit",
                ValueChange::TimePrecision => "time_precision",
                ValueChange::DecimalScale => "decimal_scale",
                ValueChange::LogicalType => "logical_type",
            },
        }
    }
}

impl fmt::Display for PlaceFinding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.to, self.reason)
    }
}
