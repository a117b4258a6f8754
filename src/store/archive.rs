//! A whole database as JSON Lines, which either kind of database takes back.

use std::io::{self, BufRead, Write};

use futures_util::TryStreamExt;
use serde::{Deserialize, Serialize};
use serde_json::Value as Json;
use sha2::{Digest, Sha256};

use super::{Change, Store, StoreError, UsageRow, WebhookProgress, deliveries, log, tables, usage};

const VERSION: u32 = 1;

/// The names in its JSON never change.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum ArchiveLine {
    CompoundExport {
        version: u32,
    },
    Stored(Change),
    Logged(log::LogRow),
    Reported(UsageRow),
    Delivered(WebhookProgress),
    /// Tells a whole file from one that was cut short or altered.
    End {
        lines_before: u64,
        sha256: Option<String>,
    },
}

/// How much an archive holds.
#[derive(Clone, Copy, Debug, Default)]
pub struct ArchiveCounts {
    pub versions: usize,
    pub audit_entries: usize,
}

#[derive(Clone, Copy)]
pub struct RestoreOptions {
    /// Does everything but commit.
    pub dry_run: bool,
    /// Nothing was written after the export, so no id was given that it lacks.
    pub is_complete: bool,
}

#[derive(Debug, thiserror::Error)]
pub enum ArchiveError {
    #[error("the database holds no registry")]
    NothingStored,
    #[error("the database is not empty; restore into a new one")]
    NotEmpty,
    #[error("line {line}: {problem}")]
    Damaged { line: u64, problem: String },
    #[error(transparent)]
    Store(#[from] StoreError),
    #[error(transparent)]
    Io(#[from] io::Error),
}

impl From<sqlx::Error> for ArchiveError {
    fn from(error: sqlx::Error) -> Self {
        Self::Store(error.into())
    }
}

impl ArchiveCounts {
    fn count(&mut self, line: &ArchiveLine) {
        self.versions += usize::from(matches!(line, ArchiveLine::Stored(Change::VersionSet(_))));
        self.audit_entries += usize::from(matches!(line, ArchiveLine::Logged(_)));
    }
}

impl Store {
    /// Writes all that is stored at one moment. Writers are not held up.
    pub async fn export(&self, output: impl Write + Send) -> Result<ArchiveCounts, ArchiveError> {
        let mut snapshot = self.snapshot().await?;
        if log::head(&mut snapshot).await?.seq == 0 {
            return Err(ArchiveError::NothingStored);
        }
        let mut writer = ArchiveWriter {
            output,
            tally: LineDigest::default(),
            contents: ArchiveCounts::default(),
        };
        let mut written = writer.put(&ArchiveLine::CompoundExport { version: VERSION });
        tables::load(&mut snapshot, &mut |change| {
            if written.is_ok() {
                written = writer.put(&ArchiveLine::Stored(change));
            }
        })
        .await?;
        written?;
        for row in usage::running_at(&mut snapshot, 0).await? {
            writer.put(&ArchiveLine::Reported(row))?;
        }
        for progress in deliveries::all(&mut snapshot).await? {
            writer.put(&ArchiveLine::Delivered(progress))?;
        }
        let mut rows = log::rows(&mut snapshot);
        while let Some(row) = rows.try_next().await? {
            writer.put(&ArchiveLine::Logged(row))?;
        }
        let (lines_before, sha256) = (writer.tally.lines, Some(writer.tally.sha256()));
        writer.put(&ArchiveLine::End { lines_before, sha256 })?;
        writer.output.flush()?;
        Ok(writer.contents)
    }

    /// Fills an empty database from an export: all of it, or nothing.
    pub async fn restore(
        &self,
        input: impl BufRead,
        options: RestoreOptions,
    ) -> Result<ArchiveCounts, ArchiveError> {
        let mut lock = self.lock().await?;
        if log::head(&mut lock.db).await?.seq > 0 {
            return Err(ArchiveError::NotEmpty);
        }
        let (mut reader, mut contents) = (ArchiveReader::new(input)?, ArchiveCounts::default());
        while let Some(line) = reader.next_row()? {
            contents.count(&line);
            let written = match line {
                ArchiveLine::Stored(change) => tables::write(&mut lock.db, &change).await,
                ArchiveLine::Logged(mut row) => {
                    row.strip_texts().map_err(|error| reader.damaged(error))?;
                    row.insert(&mut lock.db).await
                }
                ArchiveLine::Reported(row) => usage::add(&mut lock.db, &row).await.map(drop),
                ArchiveLine::Delivered(progress) => {
                    deliveries::restore(&mut lock.db, &progress).await
                }
                _ => return Err(reader.damaged("another export starts here")),
            };
            written.map_err(|error| reader.damaged(error))?;
        }
        if !options.is_complete {
            lock.mark_as_restored().await?;
        }
        if !options.dry_run {
            lock.db.commit().await?;
        }
        Ok(contents)
    }
}

/// The lines so far, blank ones aside.
#[derive(Clone, Default)]
struct LineDigest {
    lines: u64,
    hash: Sha256,
}

impl LineDigest {
    /// How a line is spaced, ordered or escaped does not count.
    fn add(&mut self, mut line: Json) {
        line.sort_all_objects();
        self.lines += 1;
        self.hash.update(line.to_string());
    }

    fn sha256(&self) -> String {
        hex::encode(self.hash.clone().finalize())
    }
}

struct ArchiveWriter<W> {
    output: W,
    tally: LineDigest,
    contents: ArchiveCounts,
}

impl<W: Write> ArchiveWriter<W> {
    fn put(&mut self, line: &ArchiveLine) -> io::Result<()> {
        self.tally.add(serde_json::to_value(line)?);
        self.contents.count(line);
        serde_json::to_writer(&mut self.output, line)?;
        self.output.write_all(b"\n")
    }
}

struct ArchiveReader<R> {
    lines: io::Lines<R>,
    /// Of the last line read.
    number: u64,
    tally: LineDigest,
}

impl<R: BufRead> ArchiveReader<R> {
    fn new(input: R) -> Result<Self, ArchiveError> {
        let mut reader = Self { lines: input.lines(), number: 0, tally: LineDigest::default() };
        match reader.next_line() {
            Ok(Some(ArchiveLine::CompoundExport { version: ..=VERSION })) => Ok(reader),
            Ok(Some(ArchiveLine::CompoundExport { version })) => {
                Err(reader.damaged(format!("format {version} needs a later release of compound")))
            }
            _ => Err(reader.damaged("this is not a file that `compound export` wrote")),
        }
    }

    /// `None` at the end of a whole file.
    fn next_row(&mut self) -> Result<Option<ArchiveLine>, ArchiveError> {
        let read = self.tally.clone();
        match self.next_line()? {
            None => Err(self.damaged("the export is cut short here")),
            Some(ArchiveLine::End { lines_before, .. }) if lines_before != read.lines => Err(self
                .damaged(format!(
                    "the export had {lines_before} lines before this one, and now has {}",
                    read.lines
                ))),
            Some(ArchiveLine::End { sha256: Some(sha256), .. }) if sha256 != read.sha256() => {
                Err(self.damaged(
                    "a line before this one was altered; if that was meant, remove `sha256` here",
                ))
            }
            Some(ArchiveLine::End { .. }) => match self.next_line()? {
                None => Ok(None),
                Some(_) => Err(self.damaged("there is more after the export's end")),
            },
            row => Ok(row),
        }
    }

    fn next_line(&mut self) -> Result<Option<ArchiveLine>, ArchiveError> {
        while let Some(text) = self.lines.next() {
            self.number += 1;
            let text = text.map_err(|error| self.damaged(error))?;
            if !text.trim().is_empty() {
                let json = serde_json::from_str(&text).map_err(|error| self.damaged(error))?;
                self.tally.add(json);
                return serde_json::from_str(&text).map(Some).map_err(|error| self.damaged(error));
            }
        }
        Ok(None)
    }

    fn damaged(&self, problem: impl ToString) -> ArchiveError {
        ArchiveError::Damaged { line: self.number.max(1), problem: problem.to_string() }
    }
}
