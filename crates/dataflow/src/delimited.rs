//! Reads lines and lengths from a file. Memory grows with the bytes that arrive, never with a claim.

use std::fmt::Display;
use std::io::{self, BufRead, ErrorKind};

use super::binary::ByteCursor;
use super::bounds::{MAX_RECORD_BYTES, too_large};

#[cold]
pub(super) fn corrupt(cause: impl Display) -> io::Error {
    io::Error::new(ErrorKind::InvalidData, cause.to_string())
}

#[cold]
fn truncated() -> io::Error {
    io::Error::new(ErrorKind::UnexpectedEof, "the file ends too soon")
}

pub(super) fn read_array<const N: usize>(input: &mut impl BufRead) -> io::Result<[u8; N]> {
    let mut bytes = [0; N];
    match input.read_exact(&mut bytes) {
        Err(error) if error.kind() == ErrorKind::UnexpectedEof => Err(truncated()),
        outcome => outcome.map(|()| bytes),
    }
}

#[inline]
pub(super) fn read_varint(input: &mut impl BufRead) -> io::Result<u64> {
    let mut bytes = [0; 10];
    for byte in &mut bytes {
        [*byte] = read_array(input)?;
        if *byte < 0x80 {
            break;
        }
    }
    ByteCursor::new(&bytes).varint().map_err(corrupt)
}

/// Appends exactly `length` bytes. `what` names them in an error.
#[inline]
pub(super) fn read_bytes(
    input: &mut impl BufRead,
    length: u64,
    what: &str,
    bytes: &mut Vec<u8>,
) -> io::Result<()> {
    if length > MAX_RECORD_BYTES as u64 {
        return Err(corrupt(too_large(what, MAX_RECORD_BYTES)));
    }
    let mut left = length as usize;
    while left > 0 {
        let available = input.fill_buf()?;
        let taken = left.min(available.len());
        if taken == 0 {
            return Err(truncated());
        }
        bytes.extend_from_slice(&available[..taken]);
        input.consume(taken);
        left -= taken;
    }
    Ok(())
}

/// Appends a line with its line break, to the record that starts at `start`. Tells whether it had one.
#[inline]
pub(super) fn read_line(
    input: &mut impl BufRead,
    start: usize,
    bytes: &mut Vec<u8>,
) -> io::Result<bool> {
    loop {
        let available = input.fill_buf()?;
        let end = memchr::memchr(b'\n', available);
        let taken = end.map_or(available.len(), |end| end + 1);
        bytes.extend_from_slice(&available[..taken]);
        input.consume(taken);
        if bytes.len() - start > MAX_RECORD_BYTES + "\r\n".len() {
            return Err(corrupt(too_large("record", MAX_RECORD_BYTES)));
        }
        if end.is_some() || taken == 0 {
            return Ok(end.is_some());
        }
    }
}
