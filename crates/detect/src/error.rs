use std::fmt;

use compound_dataflow::Position;

/// What is wrong with a data file, and where. Whoever knows the file's name adds it.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{}{cause}", position.map(|position| format!("{position}: ")).unwrap_or_default())]
pub struct DataFileError {
    pub(super) position: Option<Position>,
    pub(super) cause: String,
}

impl DataFileError {
    #[cold]
    pub fn new(cause: impl fmt::Display) -> Self {
        Self { position: None, cause: cause.to_string() }
    }

    #[cold]
    pub fn at(position: Position, cause: impl fmt::Display) -> Self {
        Self { position: Some(position), cause: cause.to_string() }
    }

    #[cold]
    pub fn on_line(line: u64, cause: impl fmt::Display) -> Self {
        Self::at(Position::Line(line), cause)
    }
}

impl From<std::io::Error> for DataFileError {
    fn from(error: std::io::Error) -> Self {
        Self::new(error)
    }
}

/// The start of a user's text, quoted so that it cannot disturb a terminal.
pub(super) fn quoted(text: &str) -> String {
    const SHOWN_CHARS: usize = 60;
    match text.char_indices().nth(SHOWN_CHARS) {
        Some((cut, _)) => format!("{:?}…", &text[..cut]),
        None => format!("{text:?}"),
    }
}
