//! Tells a format by the first bytes of its files.

use crate::DataFileError;

/// Each with the offset of its mark.
const UNREAD_FORMATS: [(usize, &[u8], &str); 16] = [
    (257, b"ustar  \0", "a tar archive"),
    (0, b"ARROW1\0", "an Arrow or Feather file"),
    (0, b"\xff\xff\xff\xff", "an Arrow stream"),
    (0, b"PARE\x15", "an encrypted Parquet file"),
    (0, b"\xd0\xcf\x11\xe0", "an .xls workbook, or one with a password"),
    (0, b"SQLite format 3\0", "an SQLite database"),
    (0, b"\x89HDF", "an HDF5 file"),
    (0, b"$FL2@(#)", "an SPSS file"),
    (0, b"<stata_dta>", "a Stata file"),
    (12, b"\xc2\xea\x81\x60", "a SAS file"),
    (0, b"%PDF-", "a PDF document"),
    (0, b"<?xml", "XML"),
    (0, b"<!DOCTYPE", "HTML or XML"),
    (0, b"\x04\x22\x4d\x18", "compressed with LZ4"),
    (0, b"7z\xbc\xaf", "a 7z archive"),
    (257, b"ustar\x0000", "a tar archive"),
];

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Signature {
    Avro,
    Parquet,
    Zip,
    Text,
}

impl Signature {
    /// Fails on a format that we know and do not read.
    pub fn of(head: &[u8]) -> Result<Self, DataFileError> {
        let has = |at: usize, mark: &[u8]| head.get(at..).is_some_and(|it| it.starts_with(mark));
        let unread = UNREAD_FORMATS.iter().find(|(at, mark, _)| has(*at, mark)).map(|it| it.2);
        match (head, unread) {
            (_, Some(name)) => Err(unread_format(name)),
            _ if has(0, b"ORC") && head.iter().take(64).any(|&byte| byte < b'\t') => {
                Err(unread_format("an ORC file"))
            }
            ([b'O', b'b', b'j', 1, ..], _) => Ok(Self::Avro),
            ([b'P', b'A', b'R', b'1', ..], _) => Ok(Self::Parquet),
            ([b'P', b'K', 3, 4, ..], _) => Ok(Self::Zip),
            _ => Ok(Self::Text),
        }
    }
}

pub(crate) fn unread_format(name: &str) -> DataFileError {
    DataFileError::new(format!(
        "this is {name}; the formats that are read are CSV, TSV, JSON, Avro, Parquet and .xlsx"
    ))
}
