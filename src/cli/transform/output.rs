//! Standard output or a file, for converted records.

use std::fs::File;
use std::io::{self, StdoutLock, Write};

/// The kernel stores whole, aligned blocks in about half the time of pieces of any length.
const BLOCK_BYTES: usize = 128 << 10;

pub(super) enum RecordOutput {
    /// Passes records on at once, since the next may be long in coming.
    Prompt(StdoutLock<'static>),
    /// From one file to another. The last block waits for [`RecordOutput::finish`], whatever is flushed.
    Blocks { file: File, block: Vec<u8> },
}

impl RecordOutput {
    /// With no `file` it is standard output.
    pub fn new(file: Option<File>, reads_a_file: bool) -> Self {
        match file.or_else(|| redirected_to().filter(|_| reads_a_file)) {
            Some(file) => Self::Blocks { file, block: Vec::with_capacity(BLOCK_BYTES) },
            None => Self::Prompt(io::stdout().lock()),
        }
    }

    pub fn finish(self) -> io::Result<()> {
        match self {
            Self::Prompt(_) => Ok(()),
            Self::Blocks { mut file, block } => file.write_all(&block),
        }
    }
}

impl Write for RecordOutput {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        match self {
            Self::Prompt(stdout) => stdout.write(bytes),
            Self::Blocks { file, block } => {
                let taken = block.write(&bytes[..bytes.len().min(BLOCK_BYTES - block.len())])?;
                if block.len() == BLOCK_BYTES {
                    let written = file.write_all(block);
                    block.clear();
                    written?;
                }
                Ok(taken)
            }
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        match self {
            Self::Prompt(stdout) => stdout.flush(),
            Self::Blocks { .. } => Ok(()),
        }
    }
}

/// The file behind standard output, without the buffer that would cut each block at a line break.
fn redirected_to() -> Option<File> {
    #[cfg(unix)]
    let handle = std::os::fd::AsFd::as_fd(&io::stdout()).try_clone_to_owned();
    #[cfg(windows)]
    let handle = std::os::windows::io::AsHandle::as_handle(&io::stdout()).try_clone_to_owned();
    Some(File::from(handle.ok()?)).filter(|file| file.metadata().is_ok_and(|it| it.is_file()))
}
