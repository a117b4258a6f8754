//! Avro's object container file: a header with the schema, then blocks of records.

mod compression;
mod difference;

use std::io::{self, BufRead, Read};

use compound_schema::{Format, Model, Schema, Strictness};
pub use compression::{AvroCodec, MAX_XZ_KIB};
use sha2::{Digest, Sha256};

use super::binary::{push_zigzag, unzigzag};
use super::bounds::MAX_RECORD_BYTES;
use super::delimited::{corrupt, read_array, read_bytes, read_varint};

const MAGIC: [u8; 4] = *b"Obj\x01";
const SCHEMA_KEY: &[u8] = b"avro.schema";
const CODEC_KEY: &[u8] = b"avro.codec";

/// The header of a file.
#[derive(Clone, Debug)]
pub struct ContainerHeader {
    schema: String,
    pub codec: AvroCodec,
    /// What ends each block.
    marker: [u8; 16],
}

impl ContainerHeader {
    /// The marker comes from the schema, so equal input gives equal output.
    pub(super) fn new(schema: String, codec: AvroCodec) -> Self {
        let hash: [u8; 32] = Sha256::digest(&schema).into();
        Self { schema, codec, marker: std::array::from_fn(|at| hash[at]) }
    }

    pub fn read(input: &mut impl BufRead) -> io::Result<Self> {
        let mut magic = Vec::new();
        input.take(4).read_to_end(&mut magic)?;
        if magic != MAGIC {
            return Err(corrupt("it is not an Avro container file, which starts with `Obj`"));
        }
        let (mut schema, mut codec) = (None, AvroCodec::Null);
        let input = &mut input.take(MAX_RECORD_BYTES as u64);
        while let count @ (..=-1 | 1..) = unzigzag(read_varint(input)?) {
            if count < 0 {
                read_length(input)?;
            }
            for _ in 0..count.unsigned_abs() {
                match (&read_delimited(input)?[..], read_delimited(input)?) {
                    (SCHEMA_KEY, text) => schema = Some(String::from_utf8(text).map_err(corrupt)?),
                    (CODEC_KEY, name) => codec = AvroCodec::named(&name)?,
                    _ => {}
                }
            }
        }
        let schema = schema.ok_or_else(|| corrupt("the header has no schema"))?;
        Ok(Self { schema, codec, marker: read_array(input)? })
    }

    pub fn schema(&self) -> io::Result<Schema> {
        Schema::parse_as(Format::Avro, &self.schema, Vec::new(), Strictness::Lenient)
            .map_err(|error| corrupt(format_args!("the file's schema is not valid: {error}")))
    }

    /// Fails unless the file's records are written as those of `expected` are, and mean the same.
    pub(super) fn ensure_schema(&self, expected: &Model) -> io::Result<()> {
        match difference::first(&*self.schema()?.model().map_err(corrupt)?, expected) {
            Some(difference) => Err(corrupt(format_args!(
                "the file was not written with the source schema: {difference}"
            ))),
            None => Ok(()),
        }
    }

    /// Appends the next block to `bytes`, still compressed, and tells how many records it has.
    pub fn read_block(&self, input: &mut impl BufRead, bytes: &mut Vec<u8>) -> io::Result<u64> {
        let (count, size) = (read_length(input)?, read_length(input)?);
        if count > MAX_RECORD_BYTES as u64 {
            return Err(corrupt(format_args!("the block claims {count} records")));
        }
        read_bytes(input, size, "block", bytes)?;
        if read_array(input)? != self.marker {
            return Err(corrupt("the block does not end with the file's marker"));
        }
        Ok(count)
    }

    pub(super) fn header(&self) -> Vec<u8> {
        let mut header = MAGIC.to_vec();
        push_zigzag(&mut header, 2);
        for bytes in [SCHEMA_KEY, self.schema.as_bytes(), CODEC_KEY, self.codec.name().as_bytes()] {
            push_zigzag(&mut header, bytes.len() as i64);
            header.extend(bytes);
        }
        header.push(0);
        header.extend(self.marker);
        header
    }

    /// Makes the `count` records in `bytes` into a block.
    pub(super) fn seal(&self, bytes: &mut Vec<u8>, count: u64) -> io::Result<()> {
        if self.codec != AvroCodec::Null {
            *bytes = self.codec.compress(bytes)?;
        }
        let mut counts = Vec::new();
        push_zigzag(&mut counts, count as i64);
        push_zigzag(&mut counts, bytes.len() as i64);
        bytes.splice(..0, counts);
        bytes.extend(self.marker);
        Ok(())
    }
}

fn read_length(input: &mut impl BufRead) -> io::Result<u64> {
    u64::try_from(unzigzag(read_varint(input)?)).map_err(|_| corrupt("a length is negative"))
}

fn read_delimited(input: &mut impl BufRead) -> io::Result<Vec<u8>> {
    let (length, mut bytes) = (read_length(input)?, Vec::new());
    read_bytes(input, length, "header", &mut bytes)?;
    Ok(bytes)
}
