//! The pieces that Avro, Protobuf and Confluent's framing are built from.

use std::num::NonZeroU64;

use compound_schema::model::{Encoding, ProtoScalar, ProtoType, Type};

use super::error::{RecordError, RecordResult};

/// For each length, the highest bit of so many bytes.
static HIGH_BITS: [u128; 17] = {
    let (mut masks, mut length) = ([0; 17], 1);
    while length < masks.len() {
        masks[length] = masks[length - 1] << 8 | 0x80;
        length += 1;
    }
    masks
};

/// A range of the bytes of a record: its start, and above that its length.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Span(u64);

impl Span {
    /// Records are far smaller than 4 GiB.
    #[inline]
    pub fn new(start: usize, end: usize) -> Self {
        Self(((end - start) as u64) << 32 | start as u64)
    }

    #[inline]
    pub fn start(self) -> usize {
        self.0 as u32 as usize
    }

    #[inline]
    pub fn end(self) -> usize {
        self.start() + self.len()
    }

    #[inline]
    pub fn len(self) -> usize {
        (self.0 >> 32) as usize
    }

    #[inline]
    pub fn of(self, input: &[u8]) -> &[u8] {
        &input[self.start()..self.end()]
    }
}

/// Reads forward, and never past the end.
#[derive(Clone, Copy)]
pub(super) struct ByteCursor<'a> {
    pub bytes: &'a [u8],
    pub at: usize,
}

impl<'a> ByteCursor<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self { bytes, at: 0 }
    }

    #[inline]
    pub fn is_done(&self) -> bool {
        self.at >= self.bytes.len()
    }

    #[inline]
    pub fn rest(&self) -> &'a [u8] {
        self.bytes.get(self.at..).unwrap_or_default()
    }

    /// The next eight bytes, the first of them lowest, with zeros past the end.
    #[inline(always)]
    pub fn word_ahead(&self) -> u64 {
        // Records are far smaller than 4 GiB, and saying so saves a test for overflow.
        let at = self.at as u32 as usize;
        match self.bytes.get(at..at + 8).and_then(|it| it.first_chunk()) {
            Some(&word) => u64::from_le_bytes(word),
            None => last_word(self.bytes, self.at),
        }
    }

    /// Takes the varint at the start of the `word` ahead, if it ends there.
    #[inline(always)]
    pub fn short_varint(&mut self, word: u64) -> Option<u64> {
        let (value, length) =
            if word & 0x80 == 0 { (word & 0x7f, 1) } else { varint_in_word(word)? };
        self.at += length;
        Some(value)
    }

    /// Takes so many bytes of the `word` ahead, and gives it.
    #[inline(always)]
    pub fn fixed(&mut self, word: u64, length: usize) -> u64 {
        self.at += length;
        word
    }

    #[inline(always)]
    pub fn array<const N: usize>(&mut self) -> RecordResult<[u8; N]> {
        let bytes = self.rest().first_chunk().ok_or_else(cut_short)?;
        self.at += N;
        Ok(*bytes)
    }

    #[inline(always)]
    pub fn take(&mut self, length: u64) -> RecordResult<Span> {
        if length > self.rest().len() as u64 {
            return Err(cut_short());
        }
        let start = self.at;
        self.at += length as usize;
        Ok(Span::new(start, self.at))
    }

    #[inline(always)]
    pub fn varint(&mut self) -> RecordResult<u64> {
        let (value, length) = match self.bytes.get(self.at) {
            Some(&byte) if byte < 0x80 => (byte.into(), 1),
            _ => match self
                .rest()
                .first_chunk()
                .copied()
                .map(u64::from_le_bytes)
                .and_then(varint_in_word)
            {
                Some(found) => found,
                None => long_varint(self.rest())?,
            },
        };
        self.at += length;
        Ok(value)
    }

    #[inline(always)]
    pub fn zigzag(&mut self) -> RecordResult<i64> {
        self.varint().map(unzigzag)
    }

    /// A zigzag varint that counts something.
    #[inline(always)]
    pub fn length(&mut self) -> RecordResult<u64> {
        let value = self.varint()?;
        if value & 1 == 1 {
            return Err(RecordError::plain("a length or an index is negative"));
        }
        Ok(value >> 1)
    }

    /// Takes text that is ASCII. Most is short, and is checked with what follows it in one go.
    #[inline(always)]
    pub fn ascii(&mut self, length: usize) -> Option<Span> {
        let (start, rest) = (self.at, self.bytes.get(self.at..)?);
        let is_ascii = match rest.first_chunk() {
            Some(&ahead) if length <= 16 => u128::from_le_bytes(ahead) & HIGH_BITS[length] == 0,
            _ => rest.get(..length)?.is_ascii(),
        };
        self.at += length;
        is_ascii.then(|| Span::new(start, start + length))
    }

    /// A cursor over `span` alone, whose own spans are still those of the whole.
    #[inline]
    pub fn within(&self, span: Span) -> Self {
        Self { bytes: &self.bytes[..span.end()], at: span.start() }
    }
}

#[inline(always)]
fn last_word(bytes: &[u8], at: usize) -> u64 {
    match (bytes.last_chunk(), bytes.len().saturating_sub(at)) {
        (Some(&last), left @ 1..8) => u64::from_le_bytes(last) >> (64 - 8 * left),
        _ => word_of(bytes.get(at..).unwrap_or_default()),
    }
}

#[cold]
fn word_of(few: &[u8]) -> u64 {
    few.iter().rfold(0, |word, &byte| word << 8 | u64::from(byte))
}

/// No branch depends on the length.
#[inline(always)]
fn varint_in_word(word: u64) -> Option<(u64, usize)> {
    let ends = NonZeroU64::new(!word & 0x8080_8080_8080_8080)?;
    let own = word & (ends.get() ^ (ends.get() - 1));
    // Closes the gaps between groups of 7 bits, then of 14, then of 28.
    let own = (own & 0x007f_007f_007f_007f) | (own & 0x7f00_7f00_7f00_7f00) >> 1;
    let own = (own & 0x0000_3fff_0000_3fff) | (own & 0x3fff_0000_3fff_0000) >> 2;
    let own = (own & 0x0fff_ffff) | (own >> 32) << 28;
    Some((own, ends.trailing_zeros() as usize / 8 + 1))
}

/// The value and its length.
fn long_varint(bytes: &[u8]) -> RecordResult<(u64, usize)> {
    let mut value = 0;
    for (position, &byte) in bytes.iter().take(10).enumerate() {
        value |= u64::from(byte & 0x7f) << (7 * position);
        if position == 9 && byte > 1 {
            return Err(RecordError::plain("an integer has more than 64 bits"));
        }
        if byte < 0x80 {
            return Ok((value, position + 1));
        }
    }
    Err(cut_short())
}

#[cold]
fn cut_short() -> RecordError {
    RecordError::plain("the data ends too soon")
}

#[inline]
pub(super) fn unzigzag(value: u64) -> i64 {
    (value >> 1) as i64 ^ -((value & 1) as i64)
}

#[inline]
pub(super) fn zigzag(value: i64) -> u64 {
    ((value << 1) ^ (value >> 63)) as u64
}

#[inline]
pub(super) fn push_varint(out: &mut Vec<u8>, mut value: u64) {
    while value >= 0x80 {
        out.push(value as u8 | 0x80);
        value >>= 7;
    }
    out.push(value as u8);
}

#[inline]
pub(super) fn push_zigzag(out: &mut Vec<u8>, value: i64) {
    push_varint(out, zigzag(value));
}

/// Puts a varint in the place of the one byte that was kept for it at `at`.
#[inline]
pub(super) fn patch_varint(out: &mut Vec<u8>, at: usize, value: u64) {
    if value < 0x80 {
        out[at] = value as u8;
        return;
    }
    out[at] = value as u8 | 0x80;
    let end = out.len();
    push_varint(out, value >> 7);
    let added = out.len() - end;
    out[at + 1..].rotate_right(added);
}

/// The fewest bytes that hold `value` in two's complement.
pub(super) fn unscaled_length(value: i128) -> usize {
    let sign_bits = if value < 0 { value.leading_ones() } else { value.leading_zeros() };
    (i128::BITS - sign_bits) as usize / 8 + 1
}

/// How Protobuf delimits a value: the low three bits of its tag.
pub(super) mod wire {
    pub const VARINT: u8 = 0;
    pub const FIXED64: u8 = 1;
    pub const DELIMITED: u8 = 2;
    pub const GROUP_START: u8 = 3;
    pub const GROUP_END: u8 = 4;
    pub const FIXED32: u8 = 5;
}

pub(super) fn wire_type(ty: &Type) -> u8 {
    match ty.encoding {
        Encoding::Protobuf(ProtoType::Scalar(scalar)) => scalar_wire_type(scalar),
        Encoding::Protobuf(ProtoType::Enum) => wire::VARINT,
        Encoding::Protobuf(ProtoType::Group) => wire::GROUP_START,
        _ => wire::DELIMITED,
    }
}

pub(super) fn scalar_wire_type(scalar: ProtoScalar) -> u8 {
    use ProtoScalar::*;
    match scalar {
        Double | Fixed64 | Sfixed64 => wire::FIXED64,
        Float | Fixed32 | Sfixed32 => wire::FIXED32,
        String | Bytes => wire::DELIMITED,
        Int32 | Int64 | Uint32 | Uint64 | Sint32 | Sint64 | Bool => wire::VARINT,
    }
}

pub(super) fn tag(number: u32, wire_type: u8) -> u64 {
    u64::from(number) << 3 | u64::from(wire_type)
}
