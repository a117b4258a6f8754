//! Answers that were used, one to a file, named by the hash of all that was sent.

use std::io::{self, Write};
use std::path::PathBuf;

use sha2::{Digest, Sha256};

/// Where the answer to one question is kept.
pub(super) struct CachedAnswer {
    folder: PathBuf,
    name: String,
}

impl CachedAnswer {
    pub fn new(cache: &std::path::Path, question: &str) -> Self {
        Self { folder: cache.join("v1"), name: hex::encode(Sha256::digest(question)) }
    }

    pub fn read(&self) -> Option<String> {
        std::fs::read_to_string(self.folder.join(&self.name)).ok()
    }

    /// The file appears whole or not at all, and only its owner can read it.
    pub fn write(&self, answer: &str) -> io::Result<()> {
        std::fs::create_dir_all(&self.folder)?;
        let mut file = tempfile::NamedTempFile::new_in(&self.folder)?;
        file.write_all(answer.as_bytes())?;
        file.persist(self.folder.join(&self.name))?;
        Ok(())
    }
}
