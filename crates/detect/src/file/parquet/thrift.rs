//! A reader of Thrift's compact protocol, in which Parquet writes its footer and page headers.

use std::io::{self, Read};

const MAX_DEPTH: usize = 100;

pub(crate) struct Thrift<R>(pub R);

impl<R: Read> Thrift<R> {
    /// Shows the id and type of each field of a struct.
    pub fn fields(
        &mut self,
        mut read: impl FnMut(&mut Self, i64, u8) -> io::Result<()>,
    ) -> io::Result<()> {
        let mut id = 0;
        while let header @ 1.. = self.byte()? {
            id = if header < 16 {
                (self.integer()? as i16).into()
            } else {
                id + i64::from(header >> 4)
            };
            read(self, id, header & 15)?;
        }
        Ok(())
    }

    pub fn skip(&mut self, kind: u8) -> io::Result<()> {
        self.skip_at(kind, 0)
    }

    fn skip_at(&mut self, kind: u8, depth: usize) -> io::Result<()> {
        match kind {
            _ if depth > MAX_DEPTH => Err(io::Error::other("its Thrift is nested too deep")),
            // A boolean field has its value in its type.
            1 | 2 => Ok(()),
            3 => self.skip_bytes(1),
            4..=6 => self.varint().map(drop),
            7 => self.skip_bytes(8),
            8 => self.varint().and_then(|length| self.skip_bytes(length)),
            9 | 10 => match self.list()? {
                (length, 1 | 2) => self.skip_bytes(length),
                (length, kind) => (0..length).try_for_each(|_| self.skip_at(kind, depth + 1)),
            },
            12 => self.fields(|nested, _, kind| nested.skip_at(kind, depth + 1)),
            _ => Err(io::Error::other(format!("Parquet has no use for Thrift's type {kind}"))),
        }
    }

    /// Its length, and the type of its elements.
    pub fn list(&mut self) -> io::Result<(u64, u8)> {
        let header = self.byte()?;
        Ok((if header >> 4 == 15 { self.varint()? } else { (header >> 4).into() }, header & 15))
    }

    /// Cut to 32 bits, as the row reader cuts it.
    pub fn integer(&mut self) -> io::Result<i32> {
        self.varint().map(|zigzag| (zigzag >> 1) as i32 ^ -((zigzag & 1) as i32))
    }

    fn varint(&mut self) -> io::Result<u64> {
        let mut value = 0;
        for shift in (0..64).step_by(7) {
            let byte = self.byte()?;
            value |= u64::from(byte & 0x7f) << shift;
            if byte < 0x80 {
                return Ok(value);
            }
        }
        Err(io::Error::other("a number never ends"))
    }

    fn skip_bytes(&mut self, length: u64) -> io::Result<()> {
        io::copy(&mut self.0.by_ref().take(length), &mut io::sink()).map(drop)
    }

    fn byte(&mut self) -> io::Result<u8> {
        let mut byte = [0];
        self.0.read_exact(&mut byte).map(|()| byte[0])
    }
}
