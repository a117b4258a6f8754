use std::fmt;

use compound_dataflow::Position;

/// What is wrong with a data file, and where. Whoever knows the file's name adds it.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{}{}", place(*position), self.message())]
pub struct DataFileError {
    pub(super) position: Option<Position>,
    cause: String,
    remedy: Option<Remedy>,
}

/// The option that settles an error, and what to tell a user of the command line.
#[derive(Clone, Copy, Debug)]
pub(super) struct Remedy(&'static str, &'static str);

impl Remedy {
    pub const CENTURY: Self = Self("century", "pass its first possible year, as in --century 1950");
    pub const COLUMN_TYPE: Self = Self("column-type", "change its --column-type, or pass --nulls");
    pub const DATE_ORDER: Self = Self("date-order", "pass --date-order dmy, mdy or ymd");
    pub const DECIMAL_MARK: Self =
        Self("decimal-mark", "pass --decimal-mark . or --decimal-mark ,");
    pub const ENCODING: Self =
        Self("encoding", "unless the file is damaged, pass its --encoding, such as windows-1252");
    pub const ESCAPE: Self =
        Self("escape", r"if that is how the file writes quotes, pass --escape '\'");
    pub const FOOTER: Self =
        Self("footer-rows", "pass --footer-rows N to skip the last N rows, or 0 to keep them");
    pub const HEADER: Self =
        Self("header-rows", "pass --header-rows N for a header of N rows, or 0 for none");
    pub const LAST_ROW: Self = Self("footer-rows", "if it is a note, pass --footer-rows 1");
    pub const NO_QUOTE: Self =
        Self("quote", "if the file's quotes are plain text, pass --quote none");
    pub const NUMBER: Self = Self("column-type", "if it is one, pass --column-type COLUMN=number");
    pub const ONE_COLUMN: Self = Self(
        "skip-lines",
        "pass --skip-lines N for a title, or else a --delimiter that the file lacks, such as tab",
    );
    pub const RECORDS_AT: Self =
        Self("records-at", "--records-at names the keys that lead to the records");
    pub const SHEET: Self = Self("sheet", "pass one as --sheet");
    pub const TITLE: Self =
        Self("skip-lines", "pass --skip-lines N to skip the first N lines, or 0 to keep them");
    pub const UTF_16: Self = Self("encoding", "then pass --encoding utf-16le");
}

impl DataFileError {
    #[cold]
    pub fn new(cause: impl fmt::Display) -> Self {
        Self { position: None, cause: cause.to_string(), remedy: None }
    }

    #[cold]
    pub fn at(position: Position, cause: impl fmt::Display) -> Self {
        Self { position: Some(position), ..Self::new(cause) }
    }

    #[cold]
    pub fn on_line(line: u64, cause: impl fmt::Display) -> Self {
        Self::at(Position::Line(line), cause)
    }

    /// The option that settles it, as its flag and its query parameter are named: `date-order`.
    pub fn option(&self) -> Option<&'static str> {
        self.remedy.map(|remedy| remedy.0)
    }

    /// The place and the cause, without the advice that names a flag.
    pub fn without_advice(&self) -> String {
        format!("{}{}", place(self.position), self.cause)
    }

    pub(super) fn settled_by(self, remedy: Remedy) -> Self {
        Self { remedy: Some(remedy), ..self }
    }

    /// For one of several files that are read as one.
    pub(super) fn in_part(self, name: &str) -> Self {
        Self { position: None, cause: format!("{name}: {}", self.without_advice()), ..self }
    }

    /// The cause and the advice.
    pub(super) fn message(&self) -> String {
        match self.remedy {
            Some(Remedy(_, advice)) => format!("{}; {advice}", self.cause),
            None => self.cause.clone(),
        }
    }
}

fn place(position: Option<Position>) -> String {
    position.map(|position| format!("{position}: ")).unwrap_or_default()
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
