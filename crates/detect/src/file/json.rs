//! Cuts JSON text into records: one a line, the elements of an array, or documents in a row.

use compound_dataflow::Position;
use jiter::Jiter;

use super::JsonSource;
use super::json_repairs::JsonRepairs;
use super::text::{TextWindow, line_ends};
use crate::error::{Remedy, quoted};
use crate::{DataFileError, ReadOptions};

/// The text of one record, which may not be valid JSON.
pub(crate) struct JsonRecord<'t> {
    pub text: &'t str,
    pub position: Position,
    /// Where several files are read as one, its own and its position there.
    pub part: Option<(&'t str, Position)>,
}

impl JsonRecord<'_> {
    /// Says where and why it is not valid JSON.
    #[cold]
    pub fn syntax_error(&self) -> DataFileError {
        let mut json = Jiter::new(self.text.as_bytes());
        let Err(error) = json.next_skip().and_then(|()| json.finish()) else {
            return self.error(0, "the JSON is not valid, or is nested too deep");
        };
        let at = error.index.min(self.text.trim_end().len());
        match self.text.get(at..).map(str::trim_end) {
            Some("") => self.error(at, "the JSON ends before the record does, so it is truncated"),
            rest => {
                let (rest, cause) = (quoted(rest.unwrap_or("")), error.error_type);
                self.error(at, format!("the JSON is not valid at {rest}: {cause}"))
            }
        }
    }

    /// An error `offset` bytes into the record.
    pub fn error(&self, offset: usize, cause: impl std::fmt::Display) -> DataFileError {
        let before = &self.text.as_bytes()[..offset.min(self.text.len())];
        let error = match self.part.map_or(self.position, |(_, position)| position) {
            Position::Line(first) => DataFileError::on_line(first + line_ends(before), cause),
            position => DataFileError::at(position, cause),
        };
        match self.part {
            Some((name, _)) => error.in_part(name),
            None => error,
        }
    }
}

pub(crate) struct JsonRecords {
    text: TextWindow,
    state: SplitterState,
    /// The keys that lead from each document to its array of records.
    records_at: Vec<String>,
    repairs: JsonRepairs,
}

#[derive(Clone, Copy, PartialEq)]
enum SplitterState {
    Lines,
    BetweenDocuments,
    BeforeElement,
    AfterElement,
}

/// Whether a text that starts like this has a record on each line.
pub(crate) fn is_json_lines(head: &[u8]) -> bool {
    let head = head.trim_ascii_start();
    let mut lines = head.split(|byte| matches!(byte, b'\n' | b'\r')).map(<[u8]>::trim_ascii);
    let first = lines.next().unwrap_or_default();
    let second_opens =
        lines.find(|line| !line.is_empty()).is_some_and(|line| line.starts_with(b"{"));
    let is_broken = || {
        let skipped = Jiter::new(head).with_allow_inf_nan().next_skip();
        skipped.is_err_and(|error| error.index + 1 < head.trim_ascii_end().len())
    };
    match value_length(first) {
        _ if first.starts_with(b"[") || has_record_on_several_lines(head) => false,
        Some(length) => {
            length == first.len() || !first[length..].trim_ascii_start().starts_with(b"{")
        }
        // A first line that is broken must not take the others with it.
        None => !first.starts_with(b"{") || second_opens && is_broken(),
    }
}

/// Whether the first record that does not end with its line is valid all the same.
fn has_record_on_several_lines(head: &[u8]) -> bool {
    let mut start = 0;
    let open = memchr::memchr_iter(b'\n', head).find_map(|end| {
        let from = std::mem::replace(&mut start, end + 1);
        let line = head[from..end].trim_ascii();
        (line.starts_with(b"{") && !line.ends_with(b"}")).then_some(from)
    });
    open.is_some_and(|from| Jiter::new(&head[from..]).with_allow_inf_nan().next_skip().is_ok())
}

impl JsonSource for JsonRecords {
    fn next_record(&mut self) -> Result<Option<JsonRecord<'_>>, DataFileError> {
        let found = match self.state {
            SplitterState::Lines => self.next_line()?,
            _ => self.next_value()?,
        };
        let position = Position::Line(self.text.line);
        let Some((length, lines)) = found else { return Ok(None) };
        let text = self.repairs.take(&mut self.text, length, lines);
        Ok(Some(JsonRecord { text, position, part: None }))
    }

    fn take_warnings(&mut self) -> Vec<String> {
        std::mem::take(&mut self.repairs.warnings)
    }
}

impl JsonRecords {
    pub(crate) fn new(text: TextWindow, options: &ReadOptions) -> Self {
        let state = if options.records_at.is_empty() && is_json_lines(text.window().as_bytes()) {
            SplitterState::Lines
        } else {
            SplitterState::BetweenDocuments
        };
        Self {
            text,
            state,
            records_at: options.records_at.clone(),
            repairs: JsonRepairs::new(options.keeps_non_finite),
        }
    }

    /// Moves to the next line that is not blank, and gives its bytes and line ends.
    fn next_line(&mut self) -> Result<Option<(usize, u64)>, DataFileError> {
        loop {
            let length = self.text.line_length()?;
            if length == 0 {
                return Ok(None);
            }
            if !self.text.window()[..length].trim_ascii_start().is_empty() {
                return Ok(Some((length, 1)));
            }
            self.text.advance(length, 1);
        }
    }

    fn next_value(&mut self) -> Result<Option<(usize, u64)>, DataFileError> {
        use SplitterState::{AfterElement, BeforeElement, BetweenDocuments};
        loop {
            self.state = match (self.state, self.next_byte()?) {
                (BetweenDocuments, None) => return Ok(None),
                (_, None) => {
                    return Err(
                        self.error("the file ends before the array's `]`, so it is truncated")
                    );
                }
                (BetweenDocuments, _) if !self.records_at.is_empty() => {
                    self.enter_document()?;
                    BeforeElement
                }
                (BetweenDocuments, Some(b'[')) | (AfterElement, Some(b',')) => BeforeElement,
                (BeforeElement | AfterElement, Some(b']')) => BetweenDocuments,
                (AfterElement, _) | (_, Some(b',' | b']' | b'}')) => {
                    return Err(self.out_of_place());
                }
                _ => break,
            };
            self.text.advance(1, 0);
            if self.state == BetweenDocuments {
                (0..self.records_at.len()).try_for_each(|_| self.skip_to_key(None).map(drop))?;
            }
        }
        if self.state == BeforeElement {
            self.state = AfterElement;
        }
        self.value_extent().map(Some).map_err(|error| match self.state {
            BetweenDocuments if !self.text.is_last && error.option().is_none() => {
                error.settled_by(Remedy::RECORDS_AT)
            }
            _ => error,
        })
    }

    /// Moves to the `[` of the document's records.
    fn enter_document(&mut self) -> Result<(), DataFileError> {
        let path = self.records_at.clone();
        let lacking = |this: &Self| {
            this.error(&format!("the document has no array at {}", quoted(&path.join("."))))
        };
        for key in &path {
            if !self.eat(b'{')? || !self.skip_to_key(Some(key))? {
                return Err(lacking(self));
            }
        }
        if self.next_byte()? == Some(b'[') { Ok(()) } else { Err(lacking(self)) }
    }

    /// Moves through an object's members to the value of `wanted`, or else past its end.
    fn skip_to_key(&mut self, wanted: Option<&str>) -> Result<bool, DataFileError> {
        while !self.eat(b'}')? {
            self.eat(b',')?;
            let key: Option<String> = serde_json::from_str(self.take_value()?).ok();
            if key.is_none() || !self.eat(b':')? {
                return Err(self.out_of_place());
            } else if key.as_deref() == wanted {
                return Ok(true);
            }
            self.take_value()?;
        }
        Ok(false)
    }

    fn eat(&mut self, byte: u8) -> Result<bool, DataFileError> {
        let is_next = self.next_byte()? == Some(byte);
        self.text.advance(is_next.into(), 0);
        Ok(is_next)
    }

    fn take_value(&mut self) -> Result<&str, DataFileError> {
        self.next_byte()?;
        let (length, lines) = self.value_extent()?;
        Ok(self.text.advance(length, lines))
    }

    /// The bytes and line ends of the value that comes next.
    fn value_extent(&mut self) -> Result<(usize, u64), DataFileError> {
        loop {
            let window = self.text.window().as_bytes();
            match value_length(window) {
                Some(length) => return Ok((length, line_ends(&window[..length]))),
                None if self.text.is_last => {
                    return Err(self.error(
                        "the record that starts here never ends, so the file is truncated",
                    ));
                }
                None => self.text.widen()?,
            }
        }
    }

    /// Moves past white space, and looks at what follows.
    fn next_byte(&mut self) -> Result<Option<u8>, DataFileError> {
        loop {
            let window = self.text.window().as_bytes();
            let spaces = window.len() - window.trim_ascii_start().len();
            let (next, lines) = (window.get(spaces).copied(), line_ends(&window[..spaces]));
            self.text.advance(spaces, lines);
            if next.is_some() || self.text.is_last {
                return Ok(next);
            }
            self.text.widen()?;
        }
    }

    fn out_of_place(&self) -> DataFileError {
        let found = quoted(self.text.window().lines().next().unwrap_or(""));
        self.error(&format!("{found} is out of place between two records"))
    }

    fn error(&self, cause: &str) -> DataFileError {
        DataFileError::on_line(self.text.line, cause)
    }
}

/// Where the first value ends, going by its brackets and quotes alone.
fn value_length(text: &[u8]) -> Option<usize> {
    let (mut depth, mut at) = (0_usize, 0);
    loop {
        match *text.get(at)? {
            b',' | b':' | b']' | b'}' | b'\n' | b'\r' if depth == 0 => return Some(at),
            b'{' | b'[' => depth += 1,
            b'}' | b']' if depth == 1 => return Some(at + 1),
            b'}' | b']' => depth -= 1,
            b'"' => loop {
                at += 1 + memchr::memchr2(b'"', b'\\', text.get(at + 1..)?)?;
                if text[at] == b'"' {
                    break;
                }
                at += 1;
            },
            _ => {}
        }
        at += 1;
    }
}
