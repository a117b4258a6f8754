//! The codecs of an Avro file's blocks.

use std::io::{self, Read, Write};

use lzma_rust2::{XzOptions, XzReader, XzWriter};

use crate::bounds::{MAX_RECORD_BYTES, too_large};
use crate::delimited::corrupt;

/// No three bytes of Snappy stand for more than 64.
const MAX_SNAPPY_RATIO: usize = 22;
/// Twice the dictionary of `xz -9`.
pub const MAX_XZ_KIB: u32 = 128 << 10;

/// How the blocks of an Avro file are compressed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum AvroCodec {
    /// Not compressed
    #[default]
    Null,
    /// The one that every reader has
    Deflate,
    /// The fastest
    Snappy,
    /// Small and fast
    Zstandard,
    /// Small and slow
    Bzip2,
    /// The smallest and slowest
    Xz,
}

impl AvroCodec {
    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Null => "null",
            Self::Deflate => "deflate",
            Self::Snappy => "snappy",
            Self::Zstandard => "zstandard",
            Self::Bzip2 => "bzip2",
            Self::Xz => "xz",
        }
    }

    pub(super) fn named(name: &[u8]) -> io::Result<Self> {
        let all = [Self::Null, Self::Deflate, Self::Snappy, Self::Zstandard, Self::Bzip2, Self::Xz];
        all.into_iter().find(|codec| codec.name().as_bytes() == name).ok_or_else(|| {
            let name: String = String::from_utf8_lossy(name).chars().take(40).collect();
            corrupt(format_args!(
                "the codec {name:?} is not null, deflate, snappy, zstandard, bzip2 or xz"
            ))
        })
    }

    /// The records of a block, in `buffer` if they were compressed.
    pub fn decompress<'a>(self, block: &'a [u8], buffer: &'a mut Vec<u8>) -> io::Result<&'a [u8]> {
        let oversized = || corrupt(too_large("block", MAX_RECORD_BYTES));
        buffer.clear();
        let mut read_all = |decoder: &mut dyn Read| {
            let length = decoder.take(MAX_RECORD_BYTES as u64 + 1).read_to_end(buffer)?;
            if length > MAX_RECORD_BYTES { Err(oversized()) } else { Ok(()) }
        };
        match self {
            Self::Null => return Ok(block),
            Self::Deflate => read_all(&mut flate2::bufread::DeflateDecoder::new(block))?,
            Self::Bzip2 => read_all(&mut bzip2::bufread::BzDecoder::new(block))?,
            Self::Xz => read_all(&mut XzReader::new_mem_limit(block, false, MAX_XZ_KIB))?,
            Self::Snappy => {
                let (body, checksum) =
                    block.split_last_chunk().ok_or_else(|| corrupt("the block has no checksum"))?;
                let length = snap::raw::decompress_len(body)?;
                if length > MAX_RECORD_BYTES {
                    return Err(oversized());
                }
                buffer.resize(length.min(body.len() * MAX_SNAPPY_RATIO), 0);
                snap::raw::Decoder::new().decompress(body, buffer)?;
                if crc32fast::hash(buffer) != u32::from_be_bytes(*checksum) {
                    return Err(corrupt("the block does not match its checksum"));
                }
            }
            Self::Zstandard => {
                // Only the pages that are written to take memory, and no window is allocated.
                buffer.reserve_exact(MAX_RECORD_BYTES);
                zstd::bulk::Decompressor::new()?.decompress_to_buffer(block, buffer).map_err(
                    |error| {
                        let limit = MAX_RECORD_BYTES >> 20;
                        corrupt(format_args!(
                            "the block is corrupt or larger than {limit} MiB: {error}"
                        ))
                    },
                )?;
            }
        }
        Ok(buffer)
    }

    pub(super) fn compress(self, records: &[u8]) -> io::Result<Vec<u8>> {
        match self {
            Self::Null => Ok(records.to_vec()),
            Self::Deflate => {
                let mut encoder =
                    flate2::write::DeflateEncoder::new(Vec::new(), Default::default());
                encoder.write_all(records)?;
                encoder.finish()
            }
            Self::Snappy => {
                let mut block = snap::raw::Encoder::new().compress_vec(records)?;
                block.extend(crc32fast::hash(records).to_be_bytes());
                Ok(block)
            }
            Self::Zstandard => zstd::bulk::compress(records, zstd::DEFAULT_COMPRESSION_LEVEL),
            Self::Bzip2 => {
                let mut encoder = bzip2::write::BzEncoder::new(Vec::new(), Default::default());
                encoder.write_all(records)?;
                encoder.finish()
            }
            Self::Xz => {
                // A block is smaller than the dictionary of any higher preset.
                let mut encoder = XzWriter::new(Vec::new(), XzOptions::with_preset(1))?;
                encoder.write_all(records)?;
                encoder.finish()
            }
        }
    }
}
