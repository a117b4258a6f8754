//! Checks what the row reader takes on trust. It follows a schema by recursion and allocates what a
//! page asks for, so a few bytes could exhaust the stack or the memory, which no caller recovers from.

use std::fs::File;
use std::io::{self, BufReader, Read, Seek, SeekFrom};

use parquet::file::metadata::ColumnChunkMetaData;

use super::thrift::Thrift;

/// In groups, of which a list or a map takes two.
const MAX_DEPTH: usize = 100;
/// The footer's length and the closing `PAR1`.
const TAIL_BYTES: i64 = 8;

// The ids of fields in parquet.thrift.
const FOOTER_SCHEMA: i64 = 2;
const ELEMENT_CHILDREN: i64 = 5;
const PAGE_UNPACKED_BYTES: i64 = 2;
const PAGE_PACKED_BYTES: i64 = 3;
const PAGE_DICTIONARY: i64 = 7;
const DICTIONARY_ENTRIES: i64 = 1;

pub(crate) fn check_nesting(mut file: &File) -> io::Result<()> {
    let mut tail = [0; TAIL_BYTES as usize];
    file.seek(SeekFrom::End(-TAIL_BYTES))?;
    file.read_exact(&mut tail)?;
    let [a, b, c, d, b'P', b'A', b'R', b'1'] = tail else {
        return Err(io::Error::other("it does not end with PAR1"));
    };
    let length = u32::from_le_bytes([a, b, c, d]);
    file.seek(SeekFrom::End(-TAIL_BYTES - i64::from(length)))?;
    Thrift(BufReader::new(file).take(length.into())).fields(|footer, id, kind| match id {
        FOOTER_SCHEMA => check_schema(footer),
        _ => footer.skip(kind),
    })
}

/// The elements come depth first, each with the number of its children.
fn check_schema(footer: &mut Thrift<impl Read>) -> io::Result<()> {
    let mut unread_children: Vec<i32> = Vec::new();
    for _ in 0..footer.list()?.0 {
        let mut children = 0;
        footer.fields(|element, id, kind| match id {
            ELEMENT_CHILDREN => element.integer().map(|count| children = count),
            _ => element.skip(kind),
        })?;
        unread_children.last_mut().into_iter().for_each(|unread| *unread -= 1);
        unread_children.push(children);
        if unread_children.len() > MAX_DEPTH {
            return Err(io::Error::other(format!("it is nested more than {MAX_DEPTH} deep")));
        }
        while unread_children.pop_if(|unread| *unread <= 0).is_some() {}
    }
    Ok(())
}

/// No page may claim more than the footer gives its whole chunk.
pub(crate) fn check_pages(file: &File, chunk: &ColumnChunkMetaData) -> io::Result<()> {
    let (start, length) = chunk.byte_range();
    let mut pages = BufReader::new(file);
    let mut at = pages.seek(SeekFrom::Start(start))?;
    while at - start < length {
        let (mut unpacked, mut packed, mut entries) = (0, 0, 0);
        Thrift(&mut pages).fields(|header, id, kind| match id {
            PAGE_UNPACKED_BYTES => header.integer().map(|bytes| unpacked = bytes),
            PAGE_PACKED_BYTES => header.integer().map(|bytes| packed = bytes),
            PAGE_DICTIONARY => header.fields(|dictionary, id, kind| match id {
                DICTIONARY_ENTRIES => dictionary.integer().map(|count| entries = count),
                _ => dictionary.skip(kind),
            }),
            _ => header.skip(kind),
        })?;
        if i64::from(unpacked) > chunk.uncompressed_size()
            || !(0..=unpacked).contains(&entries)
            || packed < 0
        {
            return Err(io::Error::other(format!("the one at byte {at} has an impossible size")));
        }
        pages.seek_relative(packed.into())?;
        at = pages.stream_position()?;
    }
    Ok(())
}
