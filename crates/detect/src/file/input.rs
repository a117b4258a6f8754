//! The bytes of a data file, which can be read more than once.

use std::fs::File;
use std::io::{self, Cursor, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use compound_dataflow::RecordFormat;

use super::compression::{self, Compression};
use super::parts::Parts;
use super::workbook::SavedSheet;
use crate::DataFileError;

/// How much of a file its encoding and its layout are judged by.
pub(crate) const HEAD_BYTES: usize = 256 << 10;

pub(crate) type ByteStream = Box<dyn Read + Send>;

pub struct FileInput {
    source: InputSource,
    /// The path as the user gave it.
    pub name: String,
    /// How much the records may come to once they are unpacked.
    pub(crate) max_bytes: u64,
    /// It is made only once.
    pub(crate) sheet: OnceLock<Box<SavedSheet>>,
}

enum InputSource {
    File(PathBuf),
    Pipe(Arc<Mutex<SpooledStream>>),
    Parts(Parts),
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
    /// `-` is standard input. The files of a folder or a glob are read as one.
    pub fn open(path: &Path) -> Result<Self, DataFileError> {
        if path == Path::new("-") {
            return Self::piped("standard input", Box::new(io::stdin()));
        }
        let name = path.display().to_string();
        if let Some(parts) = Parts::at(path)? {
            return Ok(Self::new(&name, InputSource::Parts(parts)));
        }
        let file = File::open(path)?;
        if !file.metadata()?.is_file() {
            return Self::piped(&name, Box::new(file));
        }
        Ok(Self::new(&name, InputSource::File(path.to_owned())))
    }

    fn new(name: &str, source: InputSource) -> Self {
        Self { source, name: name.to_owned(), max_bytes: u64::MAX, sheet: OnceLock::new() }
    }

    pub(crate) fn piped(name: &str, rest: ByteStream) -> Result<Self, DataFileError> {
        Ok(Self::spooled(name, rest, tempfile::tempfile()?))
    }

    /// What is in `copy`, and then `rest`.
    pub(crate) fn spooled(name: &str, rest: ByteStream, copy: File) -> Self {
        Self::new(name, InputSource::Pipe(Mutex::new(SpooledStream { rest, copy }).into()))
    }

    /// For a file from a stranger, which is refused if it unpacks to more than `max_bytes`.
    pub fn unpacked_copy_of(
        name: &str,
        bytes: impl Read + Send + 'static,
        max_bytes: u64,
    ) -> Result<Self, DataFileError> {
        let unpacked = PeekableStream::new(Box::new(bytes))?;
        if Compression::of(&unpacked.head).is_some() {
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

    /// Whether `path` is a folder or a glob.
    pub fn names_several(path: &Path) -> bool {
        path.is_dir() || !path.exists() && path.to_string_lossy().contains(['*', '?', '['])
    }

    /// What the name of the file at `path` says that it is read as: Parquet is read as JSON, and
    /// a workbook as CSV. Of several files, the first one's name counts.
    pub fn format_by_name(path: &Path) -> Option<RecordFormat> {
        format_of(Self::paths(path).first()?)
    }

    /// The files of a folder or a glob, or else `path` itself.
    pub fn paths(path: &Path) -> Vec<PathBuf> {
        match Parts::at(path) {
            Ok(Some(parts)) => parts.files.into_iter().map(|part| part.path).collect(),
            _ => vec![path.to_owned()],
        }
    }

    pub(crate) fn parts(&self) -> Option<&Parts> {
        if let InputSource::Parts(parts) = &self.source { Some(parts) } else { None }
    }

    pub(crate) fn stream(&self) -> io::Result<ByteStream> {
        Ok(match &self.source {
            InputSource::File(path) => Box::new(File::open(path)?),
            InputSource::Pipe(pipe) => Box::new(SpoolReader { pipe: pipe.clone(), position: 0 }),
            InputSource::Parts(_) => return Err(io::ErrorKind::IsADirectory.into()),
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

/// That of a file's name in lower case, looking past that of a compression.
pub fn extension(path: &Path) -> String {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_ascii_lowercase();
    let extensions = name.split_once('.').map_or("", |(_, extensions)| extensions);
    extensions.rsplit('.').find(|it| !compression::EXTENSIONS.contains(it)).unwrap_or("").to_owned()
}

pub(crate) fn format_of(path: &Path) -> Option<RecordFormat> {
    match &*extension(path) {
        "csv" | "tsv" | "xlsx" => Some(RecordFormat::Csv),
        "json" | "jsonl" | "ndjson" | "parquet" => Some(RecordFormat::Json),
        "avro" => Some(RecordFormat::Avro),
        _ => None,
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
        match Compression::of(&plain.head) {
            Some(compression) => Self::read_head(compression.unpack(plain.into_stream())?, true),
            None => Ok(plain),
        }
    }

    fn read_head(mut rest: ByteStream, was_compressed: bool) -> Result<Self, DataFileError> {
        let mut head = Vec::new();
        rest.by_ref().take(HEAD_BYTES as u64).read_to_end(&mut head)?;
        Ok(Self { head, rest, was_compressed })
    }

    pub fn into_stream(self) -> ByteStream {
        Box::new(Cursor::new(self.head).chain(self.rest))
    }

    fn into_file(self) -> io::Result<File> {
        let mut file = tempfile::tempfile()?;
        io::copy(&mut self.into_stream(), &mut file)?;
        Ok(file)
    }
}
