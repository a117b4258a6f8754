//! A window of valid UTF-8 that slides over a file in any encoding.

use std::io::Read;

use encoding_rs::{Encoding, UTF_8};
use encoding_rs_io::DecodeReaderBytesBuilder;

use super::input::{ByteStream, HEAD_BYTES, PeekableStream};
use crate::error::Remedy;
use crate::{DataFileError, ReadOptions};

const MAX_RECORD_BYTES: usize = 16 << 20;

pub(crate) struct TextWindow {
    stream: ByteStream,
    encoding: &'static Encoding,
    /// What was read and is not yet text, such as half a character.
    bytes: Vec<u8>,
    text: String,
    start: usize,
    /// How many bytes of text came before the window.
    pub offset: usize,
    /// The line on which the window starts.
    pub line: u64,
    /// Whether the window reaches the end of the file.
    pub is_last: bool,
}

impl TextWindow {
    /// The encoding is the byte order mark's, or else the one in `options`, or else UTF-8.
    pub fn new(bytes: PeekableStream, options: &ReadOptions) -> Result<Self, DataFileError> {
        let marked = Encoding::for_bom(&bytes.head).map(|(encoding, _)| encoding);
        let encoding = marked.or(options.encoding).unwrap_or(UTF_8);
        // UTF-8 passes through unchecked, so that `widen` can name the line of a damaged byte.
        let mut decoder = DecodeReaderBytesBuilder::new();
        decoder
            .encoding(Some(encoding).filter(|&it| it != UTF_8))
            .utf8_passthru(true)
            .strip_bom(true);
        let stream = Box::new(decoder.build(bytes.into_stream()));
        let mut text = Self {
            stream,
            encoding,
            bytes: Vec::new(),
            text: String::new(),
            start: 0,
            offset: 0,
            line: 1,
            is_last: false,
        };
        text.widen()?;
        if text.text.bytes().take(64).filter(|&byte| byte == 0).count() > 2 {
            let cause = "this is not text, unless it is UTF-16";
            return Err(DataFileError::on_line(1, cause).settled_by(Remedy::UTF_16));
        }
        Ok(text)
    }

    #[inline]
    pub fn window(&self) -> &str {
        &self.text[self.start..]
    }

    /// Moves past `length` bytes that hold `lines` line ends, and returns them.
    #[inline]
    pub fn advance(&mut self, length: usize, lines: u64) -> &str {
        self.start += length;
        self.offset += length;
        self.line += lines;
        &self.text[self.start - length..self.start]
    }

    /// The length of the first line with its end, which is 0 at the end of the file.
    #[inline]
    pub fn line_length(&mut self) -> Result<usize, DataFileError> {
        loop {
            let window = self.window().as_bytes();
            match memchr::memchr2(b'\n', b'\r', window) {
                Some(end) => return Ok(end + line_end_length(&window[end..])),
                None if self.is_last => return Ok(window.len()),
                None => self.widen()?,
            }
        }
    }

    /// Reads on. The window never ends between a CR and its LF.
    pub fn widen(&mut self) -> Result<(), DataFileError> {
        self.text.drain(..self.start);
        self.start = 0;
        if self.text.len() > MAX_RECORD_BYTES {
            let limit = MAX_RECORD_BYTES >> 20;
            let cause = format!(
                "the record is longer than {limit} MiB; is a closing quote or bracket missing?"
            );
            return Err(DataFileError::on_line(self.line, cause));
        }
        let wanted = self.text.len().clamp(HEAD_BYTES, MAX_RECORD_BYTES / 4);
        let read = self.stream.by_ref().take(wanted as u64).read_to_end(&mut self.bytes);
        self.is_last = read.map_err(|error| self.error_after(self.bytes.len(), error))? < wanted;

        let (mut valid, mut is_damaged) = match std::str::from_utf8(&self.bytes) {
            Ok(valid) => (valid, false),
            Err(error) => {
                let valid = self.bytes.utf8_chunks().next().map_or("", |chunk| chunk.valid());
                (valid, error.error_len().is_some() || self.is_last)
            }
        };
        // The decoder marks what it cannot read, and does not fail.
        if self.encoding != UTF_8
            && let Some(at) = valid.find(char::REPLACEMENT_CHARACTER)
        {
            (valid, is_damaged) = (&valid[..at], true);
        }
        // The text before the damage is given first, and the next call fails.
        if is_damaged && valid.is_empty() {
            return Err(self.undecodable());
        }
        self.is_last &= !is_damaged;
        if !self.is_last && !is_damaged {
            valid = valid.strip_suffix('\r').unwrap_or(valid);
        }
        self.text.push_str(valid);
        self.bytes.drain(..valid.len());
        Ok(())
    }

    fn undecodable(&self) -> DataFileError {
        let name = self.encoding.name();
        self.error_after(0, format!("the text is not valid {name}")).settled_by(Remedy::ENCODING)
    }

    fn error_after(&self, length: usize, cause: impl std::fmt::Display) -> DataFileError {
        DataFileError::on_line(
            self.line + line_ends(self.window().as_bytes()) + line_ends(&self.bytes[..length]),
            cause,
        )
    }
}

/// The length of the LF, CRLF or CR that `text` starts with.
#[inline]
pub(crate) fn line_end_length(text: &[u8]) -> usize {
    match text {
        [b'\r', b'\n', ..] => 2,
        [b'\r' | b'\n', ..] => 1,
        _ => 0,
    }
}

pub(crate) fn line_ends(text: &[u8]) -> u64 {
    let ends = memchr::memchr2_iter(b'\n', b'\r', text);
    ends.filter(|&at| line_end_length(&text[at..]) == 1).count() as u64
}
