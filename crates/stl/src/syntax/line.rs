//! A mapping's lines. Each is parsed alone, so one mistake never hides another.

use std::fmt;
use std::ops::Range;

use super::Command;
use super::cursor::LineCursor;
use crate::{Mistake, MistakeKind, StlError};

#[derive(Clone, Debug)]
pub(crate) struct Line {
    /// Counted from 1.
    pub number: usize,
    pub command: Option<Command>,
    /// What follows `--`.
    pub comment: Option<String>,
    span: Range<usize>,
    /// Where each path, name and literal stands, which keeps positions out of the syntax tree.
    marks: Vec<(String, Range<usize>)>,
}

pub(crate) fn parse_lines(text: &str) -> Result<Vec<Line>, StlError> {
    let (mut lines, mut mistakes, mut offset) = (Vec::new(), Vec::new(), 0);
    for (index, content) in text.split_inclusive('\n').enumerate() {
        let line = content.trim_end();
        let parsed = match line.find('\r') {
            Some(at) => Err(bare_carriage_return(offset + at)),
            None => Line::parse(index + 1, LineCursor::new(line, offset)),
        };
        match parsed {
            Ok(line) => lines.push(line),
            Err(mistake) => mistakes.push(mistake),
        }
        offset += content.len();
    }
    if mistakes.is_empty() { Ok(lines) } else { Err(StlError::new(text, mistakes)) }
}

/// Editors show it as a line break, so a comment would swallow what looks like the next command.
fn bare_carriage_return(at: usize) -> Mistake {
    Mistake::new(MistakeKind::Syntax, "this line ends in a carriage return alone")
        .suggest("save the file with LF or CRLF line endings")
        .placed(|_| at..at + 1)
}

impl Line {
    fn parse(number: usize, mut cursor: LineCursor<'_>) -> Result<Self, Mistake> {
        let start = cursor.start();
        let command = if cursor.at_end() { None } else { Some(cursor.command()?) };
        let span = cursor.since(start);
        let comment = cursor.finish()?.map(str::to_owned);
        Ok(Self { number, command, comment, span, marks: cursor.into_marks() })
    }

    pub fn is_blank(&self) -> bool {
        self.command.is_none() && self.comment.is_none()
    }

    /// Puts `mistake` on this line: at the word that it is about, or else on the whole command.
    pub fn blame(&self, mistake: Mistake) -> Mistake {
        mistake.placed(|about| {
            let mark = self.marks.iter().find(|(word, _)| Some(word.as_str()) == about);
            mark.map_or(&self.span, |(_, span)| span).clone()
        })
    }
}

impl fmt::Display for Line {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.command, &self.comment) {
            (Some(command), Some(comment)) => write!(f, "{command} --{comment}"),
            (Some(command), None) => write!(f, "{command}"),
            (None, Some(comment)) => write!(f, "--{comment}"),
            (None, None) => Ok(()),
        }
    }
}
