use std::fmt;

/// Why a text is not a valid schema, and where.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SchemaError {
    message: String,
    position: Option<(usize, usize)>,
}

impl SchemaError {
    pub fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), position: None }
    }

    /// Both count from 1.
    pub(crate) fn at_line(mut self, line: usize, column: usize) -> Self {
        self.position = Some((line, column));
        self
    }

    /// Without the position.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// The line and column of the fault, counted from 1, where they are known.
    pub fn position(&self) -> Option<(usize, usize)> {
        self.position
    }
}

impl fmt::Display for SchemaError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some((line, column)) = self.position {
            write!(f, "line {line}, column {column}: ")?;
        }
        f.write_str(&self.message)
    }
}

impl std::error::Error for SchemaError {}
