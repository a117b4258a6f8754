use std::io::{self, BufWriter};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Context;
use tempfile::NamedTempFile;

use super::peer::PeerOptions;
use super::{describe, push};
use crate::cli::database::DatabaseOption;
use crate::cli::remote::block_on;
use crate::store::{ArchiveCounts, Store};

/// Back up everything in the database, or copy its schemas to another registry
#[derive(clap::Args)]
pub struct Export {
    /// Where to write the backup [default: standard output]
    #[arg(conflicts_with = "to")]
    file: Option<PathBuf>,
    /// A registry with Confluent's API to copy to; `user:password@` in it signs in
    #[arg(long, value_name = "URL")]
    to: Option<String>,
    #[command(flatten)]
    peer: PeerOptions,
    #[command(flatten)]
    database: DatabaseOption,
}

impl Export {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        block_on(async {
            match &self.to {
                Some(url) => {
                    let view = self.database.registry().await?.view();
                    push::run(&view, &self.peer.connect(url)?).await
                }
                None => self.back_up().await,
            }
        })
    }

    async fn back_up(&self) -> anyhow::Result<ExitCode> {
        let (database, store) = (self.database.address()?, self.database.store().await?);
        let contents = match self.file.as_deref().filter(|file| *file != Path::new("-")) {
            Some(file) => to_file(&store, file).await,
            None => store.export(BufWriter::new(io::stdout())).await.map_err(Into::into),
        };
        let contents = contents.with_context(|| format!("cannot export {database}"))?;
        eprintln!("Exported {}.", describe(contents));
        Ok(ExitCode::SUCCESS)
    }
}

/// An earlier backup of that name stays until this one is whole.
async fn to_file(store: &Store, file: &Path) -> anyhow::Result<ArchiveCounts> {
    let name = || file.display().to_string();
    let folder = file.parent().filter(|it| *it != Path::new("")).unwrap_or(Path::new("."));
    let draft = NamedTempFile::new_in(folder).with_context(name)?;
    let contents = store.export(BufWriter::new(draft.as_file())).await?;
    draft.as_file().sync_all().with_context(name)?;
    draft.persist(file).with_context(name)?;
    Ok(contents)
}
