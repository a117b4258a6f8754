//! A mapping as a document: its lines, comments included.

use std::collections::BTreeSet;
use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

use compound_schema::{Model, Path};
use serde::{Deserialize, Serialize};

use super::syntax::{Command, Expr, Line, Pin, parse_lines};
use super::{Checked, Environment, StlError};

/// A mapping that is well formed. It prints in canonical form, with its comments.
#[derive(Clone, Debug)]
pub struct Mapping {
    /// As it was written, for errors to quote.
    pub(super) text: Arc<str>,
    pub(super) lines: Vec<Line>,
}

/// One command in STL's JSON form.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct JsonCommand {
    /// The source paths that the command reads, separated by `, `.
    pub from: Option<String>,
    /// The target paths that it writes, separated by `, `.
    pub to: Option<String>,
    /// The command as STL text. It alone decides what the command does.
    pub transformation: String,
}

impl Mapping {
    /// Parses STL as text, or in its JSON form: an array of `{"from", "to", "transformation"}`.
    ///
    /// Fails with every line that is not a command.
    pub fn parse(text: &str) -> Result<Self, StlError> {
        let text = text.strip_prefix('\u{feff}').unwrap_or(text);
        if !text.trim_start().starts_with('[') {
            return Ok(Self { lines: parse_lines(text)?, text: text.into() });
        }
        let commands: Vec<JsonCommand> =
            serde_json::from_str(text).map_err(|error| StlError::in_json(text, &error))?;
        Self::from_lines(commands.iter().map(|command| &command.transformation))
    }

    /// Goes through the text, so that what is checked is what a reviewer reads.
    pub fn from_lines(
        lines: impl IntoIterator<Item = impl fmt::Display>,
    ) -> Result<Self, StlError> {
        let text: String = lines.into_iter().map(|line| format!("{line}\n")).collect();
        Ok(Self { lines: parse_lines(&text)?, text: text.into() })
    }

    /// Checks that the mapping turns each record of `source` into a record of `target`.
    ///
    /// Fails with every mistake that it finds, and for a mapping that says `MATCH NONE`.
    pub fn check(
        &self,
        source: &Arc<Model>,
        target: &Arc<Model>,
        environment: &Environment,
    ) -> Result<Checked, StlError> {
        super::check::mapping(self, source, target, environment)
    }

    pub fn commands(&self) -> impl Iterator<Item = &Command> {
        self.lines.iter().filter_map(|line| line.command.as_ref())
    }

    /// Each with its line, counted from 1.
    pub fn numbered_commands(&self) -> impl Iterator<Item = (usize, &Command)> {
        self.lines.iter().filter_map(|line| Some((line.number, line.command.as_ref()?)))
    }

    pub fn json_commands(&self) -> Vec<JsonCommand> {
        let list = |paths: Vec<&Path>| {
            let paths: Vec<String> = paths.into_iter().map(Path::to_string).collect();
            (!paths.is_empty()).then(|| paths.join(", "))
        };
        let json = |command: &Command| JsonCommand {
            from: list(command.sources().iter().collect()),
            to: list(command.targets()),
            transformation: command.to_string(),
        };
        self.commands().map(json).collect()
    }

    /// The function libraries that the mapping pins.
    pub fn libraries(&self) -> BTreeSet<&Pin> {
        let mut pins = BTreeSet::new();
        for command in self.commands() {
            match command {
                Command::Apply { function, .. } => pins.extend(&function.library),
                Command::Gen(definition) => {
                    pins.extend(definition.body.walk().filter_map(|expr| match expr {
                        Expr::Call(function, _) => function.library.as_ref(),
                        _ => None,
                    }))
                }
                _ => {}
            }
        }
        pins
    }

    /// The trained models that the mapping pins.
    pub fn models(&self) -> BTreeSet<&Pin> {
        let models = self.commands().filter_map(|command| match command {
            Command::Impute { model, .. } => Some(model),
            _ => None,
        });
        models.collect()
    }
}

impl FromStr for Mapping {
    type Err = StlError;

    fn from_str(text: &str) -> Result<Self, StlError> {
        Self::parse(text)
    }
}

impl fmt::Display for Mapping {
    /// Blank lines between commands are kept, one at a time.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let paragraphs = self.lines.split(Line::is_blank).filter(|lines| !lines.is_empty());
        for (position, lines) in paragraphs.enumerate() {
            if position > 0 {
                writeln!(f)?;
            }
            lines.iter().try_for_each(|line| writeln!(f, "{line}"))?;
        }
        Ok(())
    }
}
