//! Reads `.proto` text. protox parses it, and its spans lead back to what was written.

use miette::Diagnostic;
use protox::prost_reflect::prost_types::source_code_info::Location;
use protox::prost_reflect::prost_types::{FieldDescriptorProto, FileDescriptorProto};

use super::convert::{self, DeclarationSource};
use super::option::{OptionSetting, Value};
use super::tag::{self, Options};
use super::token::{Token, Tokens};
use super::tree::{File, SourceInfo, Syntax};
use super::{MAX_DEPTH, NO_EDITIONS};
use crate::SchemaError;
use crate::document::OffsetError;

/// protox quotes the token that it did not expect, which may be the whole text.
const MAX_MESSAGE_CHARS: usize = 240;

pub(super) fn parse(text: &str) -> Result<File, SchemaError> {
    // A carriage return alone would not end a comment, which would then hide the rest.
    let text = &text.replace("\r\n", "\n").replace('\r', "\n");
    let mut tokens = Tokens::new(text);
    let first = tokens.next();
    if first == Some(Token::Word("edition")) {
        return Err(error_at(text, text.len() - tokens.rest.len() - "edition".len(), NO_EDITIONS));
    }
    check_depth(text)?;
    let parsed = protox::file::File::from_source("", text).map_err(|error| {
        let label = error.labels().and_then(|mut labels| labels.next());
        // protox calls a bad import path an "invalid group name", and only its help is right.
        let help = error.help().map(|help| help.to_string()).filter(|it| it.starts_with("imports"));
        let message: String =
            help.unwrap_or_else(|| error.to_string()).chars().take(MAX_MESSAGE_CHARS).collect();
        error_at(text, label.map_or(text.len(), |label| label.offset()), &message)
    })?;
    let mut proto = FileDescriptorProto::from(parsed);
    let mut locations = proto.source_code_info.take().unwrap_or_default().location;
    locations.sort_by(|a, b| (&a.path, &a.span).cmp(&(&b.path, &b.span)));
    let source = Source {
        text,
        line_starts: [0].into_iter().chain(text.match_indices('\n').map(|at| at.0 + 1)).collect(),
        locations,
    };
    let mut file =
        convert::file(&proto, &WrittenDeclaration { source: &source, path: Vec::new() })?;
    if first == Some(Token::Word("syntax")) {
        file.syntax.get_or_insert(Syntax::Proto2);
    }
    Ok(file)
}

/// protox, and every walk of the tree, recurses once for each level.
fn check_depth(text: &str) -> Result<(), SchemaError> {
    let (mut tokens, mut open) = (Tokens::new(text), Vec::new());
    while let Some(token) = tokens.next() {
        match token {
            Token::Symbol('{') => open.push('}'),
            Token::Symbol('<') => open.push('>'),
            Token::Symbol(symbol) if open.last() == Some(&symbol) => _ = open.pop(),
            _ => {}
        }
        if open.len() > MAX_DEPTH {
            let message = format!("the schema nests more than {MAX_DEPTH} levels deep");
            return Err(error_at(text, text.len() - tokens.rest.len() - 1, &message));
        }
    }
    Ok(())
}

fn error_at(text: &str, offset: usize, message: &str) -> SchemaError {
    OffsetError::new(offset, message).locate(text)
}

struct Source<'t> {
    text: &'t str,
    line_starts: Vec<usize>,
    /// Sorted by path, then by place.
    locations: Vec<Location>,
}

impl<'t> Source<'t> {
    fn all_at(&self, path: &[i32]) -> &[Location] {
        let start = self.locations.partition_point(|location| location.path.as_slice() < path);
        let rest = &self.locations[start..];
        &rest[..rest.partition_point(|location| location.path == path)]
    }

    fn span(&self, location: &Location) -> Option<std::ops::Range<usize>> {
        let offset = |line: i32, column: i32| {
            Some(
                self.line_starts.get(usize::try_from(line).ok()?)?
                    + usize::try_from(column).ok()?,
            )
        };
        match location.span[..] {
            [line, start, end] => Some(offset(line, start)?..offset(line, end)?),
            [line, start, last_line, end] => Some(offset(line, start)?..offset(last_line, end)?),
            _ => None,
        }
    }

    fn text_at(&self, location: &Location) -> Option<&'t str> {
        self.text.get(self.span(location)?)
    }
}

struct WrittenDeclaration<'s> {
    source: &'s Source<'s>,
    path: Vec<i32>,
}

impl WrittenDeclaration<'_> {
    fn under(&self, steps: &[u32]) -> Vec<i32> {
        self.path.iter().copied().chain(steps.iter().map(|step| step.cast_signed())).collect()
    }

    fn location(&self, steps: &[u32]) -> Option<&Location> {
        self.source.all_at(&self.under(steps)).first()
    }

    fn option(&self, location: &Location) -> Result<OptionSetting, SchemaError> {
        let text = self.source.text_at(location).unwrap_or_default();
        let mut tokens = Tokens::new(text);
        if text.ends_with(';') {
            tokens.rest = text.trim_start_matches("option");
        }
        OptionSetting::parse(&mut tokens).ok_or_else(|| {
            let offset = self.source.span(location).unwrap_or_default().start;
            error_at(self.source.text, offset, "this option is malformed")
        })
    }
}

impl DeclarationSource for WrittenDeclaration<'_> {
    fn child(&self, tag: u32, index: usize) -> Self {
        Self { source: self.source, path: self.under(&[tag, index as u32]) }
    }

    fn options(&self, Options(tag, _): Options) -> Result<Vec<OptionSetting>, SchemaError> {
        let locations = (0..).map_while(|i| self.location(&[tag, tag::UNINTERPRETED_OPTION, i]));
        locations.map(|location| self.option(location)).collect()
    }

    fn default_value(&self, _: &FieldDescriptorProto) -> Option<Value> {
        let text = self.source.text_at(self.location(&[tag::DEFAULT_VALUE])?)?;
        Value::parse(&mut Tokens::new(text))
    }

    fn is_written(&self) -> bool {
        !self.source.all_at(&self.path).is_empty()
    }

    fn note(&self) -> SourceInfo {
        let Some(location) = self.source.all_at(&self.path).first() else {
            return SourceInfo::default();
        };
        let comments = [&location.leading_comments, &location.trailing_comments];
        let lines = comments.into_iter().flatten().flat_map(|comment| comment.lines());
        let words: Vec<&str> =
            lines.flat_map(|line| line.trim_start_matches(['/', '*']).split_whitespace()).collect();
        let from_one = |index: usize| Some(location.span.get(index)?.unsigned_abs() + 1);
        SourceInfo {
            comment: (!words.is_empty()).then(|| words.join(" ").into()),
            line_and_column: from_one(0).zip(from_one(1)),
        }
    }

    fn statement(&self, tag: u32, index: usize) -> Option<usize> {
        let item = self.source.span(self.location(&[tag, index as u32])?)?;
        let statements = self.source.all_at(&self.under(&[tag]));
        let start = |location: &Location| self.source.span(location).unwrap_or_default().start;
        let before = statements.partition_point(|statement| start(statement) <= item.start);
        statements[..before].last().map(start)
    }
}
