//! Unpacks a stream that starts as a compressed one does.

use std::io::{self, Read};

use compound_dataflow::container::MAX_XZ_KIB;

use super::input::ByteStream;

pub(crate) const EXTENSIONS: [&str; 6] = ["gz", "gzip", "zst", "zstd", "bz2", "xz"];

#[derive(Clone, Copy)]
pub(crate) enum Compression {
    Gzip,
    Zstd,
    Bzip2,
    Xz,
}

impl Compression {
    pub fn of(head: &[u8]) -> Option<Self> {
        Some(match head {
            [0x1f, 0x8b, 8, ..] => Self::Gzip,
            // pzstd starts with a frame that decoders skip.
            [0x28, 0xb5, 0x2f, 0xfd, ..] | [0x50, 0x2a, 0x4d, 0x18, 4, 0, 0, 0, ..] => Self::Zstd,
            [b'B', b'Z', b'h', b'1'..=b'9', 0x31, 0x41, 0x59, ..]
            | [b'B', b'Z', b'h', b'1'..=b'9', 0x17, 0x72, 0x45, ..] => Self::Bzip2,
            [0xfd, b'7', b'z', b'X', b'Z', 0, ..] => Self::Xz,
            _ => return None,
        })
    }

    pub fn unpack(self, packed: ByteStream) -> io::Result<ByteStream> {
        let (name, decoder): (_, ByteStream) = match self {
            Self::Gzip => ("gzip", Box::new(flate2::read::MultiGzDecoder::new(packed))),
            Self::Zstd => ("zstd", Box::new(zstd::Decoder::new(packed)?)),
            Self::Bzip2 => ("bzip2", Box::new(bzip2::read::MultiBzDecoder::new(packed))),
            Self::Xz => {
                let packed = io::BufReader::new(packed);
                ("xz", Box::new(lzma_rust2::XzReader::new_mem_limit(packed, true, MAX_XZ_KIB)))
            }
        };
        Ok(Box::new(Unpacked { name, decoder, given: 0 }))
    }
}

/// Says where a compressed stream broke, which the decoders' own errors do not.
struct Unpacked {
    name: &'static str,
    decoder: ByteStream,
    given: u64,
}

impl Read for Unpacked {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let read = self.decoder.read(buffer).map_err(|error| {
            let Self { name, given, .. } = self;
            io::Error::other(format!(
                "the {name} data is truncated or corrupt after {given} unpacked bytes: {error}"
            ))
        })?;
        self.given += read as u64;
        Ok(read)
    }
}
