//! The bytes of a data file, which can be read more than once.

use std::fs::File;
use std::io::{self, Cursor, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use flate2::read::MultiGzDecoder;

use crate::DataFileError;

/// How much of a file its encoding and its layout are judged by.
pub(crate) const HEAD_BYTES: usize = 256 << 10;
pub(crate) const GZIP_MAGIC: &[u8] = b"\x1f\x8b\x08";

pub(crate) type ByteStream = Box<dyn Read + Send>;

pub struct FileInput {
    source: InputSource,
    /// The path as the user gave it.
    pub name: String,
    /// How much the records may come to once they are unpacked.
    pub(crate) max_bytes: u64,
}

enum InputSource {
    File(PathBuf),
    Pipe(Arc<Mutex<SpooledStream>>),
}

/// A stream, and a temporary file of as much of it as anyone has read.
struct SpooledStream {
    rest: ByteStream,
    copy: File,
}

/// Reads a [`SpooledStream`] from its start.
struct SpoolReader {
    pipe: Arc<Mutex<SpooledStream>>,
    position: u64,
}

impl FileInput {
    /// `-` is standard input.
    pub fn open(path: &Path) -> Result<Self, DataFileError> {
        if path == Path::new("-") {
            return Self::piped("standard input", Box::new(io::stdin()));
        }
        let (file, name) = (File::open(path)?, path.display().to_string());
        if !file.metadata()?.is_file() {
            return Self::piped(&name, Box::new(file));
        }
        Ok(Self { source: InputSource::File(path.to_owned()), name, max_bytes: u64::MAX })
    }

    fn piped(name: &str, rest: ByteStream) -> Result<Self, DataFileError> {
        let pipe = Mutex::new(SpooledStream { rest, copy: tempfile::tempfile()? });
        Ok(Self {
            source: InputSource::Pipe(pipe.into()),
            name: name.to_owned(),
            max_bytes: u64::MAX,
        })
    }

    /// For a file from a stranger, which is refused if it unpacks to more than `max_bytes`.
    pub fn unpacked_copy_of(
        name: &str,
        bytes: impl Read + Send + 'static,
        max_bytes: u64,
    ) -> Result<Self, DataFileError> {
        let unpacked = PeekableStream::new(Box::new(bytes))?;
        if unpacked.head.starts_with(GZIP_MAGIC) {
            return Err(DataFileError::new("it is compressed twice"));
        }
        let input = Self { max_bytes, ..Self::piped(name, unpacked.into_stream())? };
        let mut stream = input.stream()?.take(max_bytes.saturating_add(1));
        if io::copy(&mut stream, &mut io::sink())? > max_bytes {
            return Err(too_large(max_bytes));
        }
        Ok(input)
    }

    /// The file's name without its folder and its extensions.
    pub fn stem(&self) -> &str {
        let name = Path::new(&self.name).file_name().and_then(|name| name.to_str());
        name.and_then(|name| name.split('.').find(|part| !part.is_empty())).unwrap_or("")
    }

    /// In lower case, and looking past `.gz`.
    pub(crate) fn extension(&self) -> String {
        let name = self.name.to_ascii_lowercase();
        let extension = Path::new(name.trim_end_matches(".gz")).extension();
        extension.map(|extension| extension.to_string_lossy().into_owned()).unwrap_or_default()
    }

    pub(crate) fn stream(&self) -> io::Result<ByteStream> {
        Ok(match &self.source {
            InputSource::File(path) => Box::new(File::open(path)?),
            InputSource::Pipe(pipe) => Box::new(SpoolReader { pipe: pipe.clone(), position: 0 }),
        })
    }

    /// A file that holds `bytes`, which are this input's, for a format that is read from its end.
    pub(crate) fn seekable(&self, bytes: PeekableStream) -> io::Result<File> {
        match &self.source {
            InputSource::File(path) if !bytes.was_compressed => File::open(path),
            _ => bytes.into_file(),
        }
    }
}

pub(crate) fn too_large(max_bytes: u64) -> DataFileError {
    DataFileError::new(format!("it unpacks to more than {max_bytes} bytes"))
}

impl Read for SpoolReader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let mut pipe = self.pipe.lock().unwrap_or_else(PoisonError::into_inner);
        pipe.copy.seek(SeekFrom::Start(self.position))?;
        let mut read = pipe.copy.read(buffer)?;
        if read == 0 {
            read = pipe.rest.read(buffer)?;
            pipe.copy.write_all(&buffer[..read])?;
        }
        self.position += read as u64;
        Ok(read)
    }
}

/// An uncompressed stream, whose start can be looked at.
pub(crate) struct PeekableStream {
    pub(crate) head: Vec<u8>,
    rest: ByteStream,
    was_compressed: bool,
}

impl PeekableStream {
    pub fn new(stream: ByteStream) -> Result<Self, DataFileError> {
        let plain = Self::read_head(stream, false)?;
        if !plain.head.starts_with(GZIP_MAGIC) {
            return Ok(plain);
        }
        Self::read_head(gunzip(plain.into_stream()), true)
    }

    fn read_head(mut rest: ByteStream, was_compressed: bool) -> Result<Self, DataFileError> {
        let mut head = Vec::new();
        rest.by_ref().take(HEAD_BYTES as u64).read_to_end(&mut head)?;
        Ok(Self { head, rest, was_compressed })
    }

    pub fn into_stream(self) -> ByteStream {
        Box::new(Cursor::new(self.head).chain(self.rest))
    }

    pub fn into_file(self) -> io::Result<File> {
        let mut file = tempfile::tempfile()?;
        io::copy(&mut self.into_stream(), &mut file)?;
        Ok(file)
    }
}

pub(crate) fn gunzip(stream: ByteStream) -> ByteStream {
    Box::new(Gunzip { decoder: MultiGzDecoder::new(stream), given: 0 })
}

/// Says where a compressed stream broke, which the decoder's own errors do not.
struct Gunzip {
    decoder: MultiGzDecoder<ByteStream>,
    given: u64,
}

impl Read for Gunzip {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let read = self.decoder.read(buffer).map_err(|error| {
            let given = self.given;
            io::Error::other(format!(
                "the gzip data is truncated or corrupt after {given} unpacked bytes: {error}"
            ))
        })?;
        self.given += read as u64;
        Ok(read)
    }
}
