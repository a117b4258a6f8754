//! Finds a model's files: in a folder, or on the Hugging Face hub, from which each is fetched once.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, ensure};

pub(super) const CONFIG: &str = "config.json";
pub(super) const TOKENIZER: &str = "tokenizer.json";
pub(super) const WEIGHTS: &str = "model.safetensors";

const PATIENCE: Duration = Duration::from_secs(120);

pub struct Hub {
    pub url: String,
    /// Holds a folder `OWNER/NAME` for each model.
    pub cache: Option<PathBuf>,
}

impl Hub {
    /// `model` is a folder, or else a name on the hub.
    pub fn folder_of(&self, model: &str) -> anyhow::Result<PathBuf> {
        if Path::new(model).is_dir() {
            return Ok(model.into());
        }
        ensure!(is_hub_name(model), "it is neither a folder nor a name of the form OWNER/NAME");
        let folder = self
            .cache
            .as_ref()
            .context("there is no cache folder; give --embedding-cache")?
            .join(model);
        for file in [CONFIG, TOKENIZER, WEIGHTS].into_iter().filter(|it| !folder.join(it).exists())
        {
            let url = format!("{}/{model}/resolve/main/{file}", self.url.trim_end_matches('/'));
            let fetched = wait_for(download(&url, &folder, file));
            fetched.with_context(|| {
                format!("it is not a folder, and its {file} cannot be downloaded")
            })?;
        }
        Ok(folder)
    }
}

fn is_hub_name(model: &str) -> bool {
    let is_part = |part: &str| {
        part.starts_with(|it: char| it.is_ascii_alphanumeric())
            && part.chars().all(|it| it.is_ascii_alphanumeric() || "-_.".contains(it))
    };
    model.split_once('/').is_some_and(|(owner, name)| is_part(owner) && is_part(name))
}

/// On a thread of its own, since the server calls this from within its runtime.
fn wait_for(work: impl Future<Output = anyhow::Result<()>> + Send) -> anyhow::Result<()> {
    let run = || tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(work);
    std::thread::scope(|scope| scope.spawn(run).join())
        .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

/// The file appears only when it is whole, so a download that breaks off is simply made again.
async fn download(url: &str, folder: &Path, name: &str) -> anyhow::Result<()> {
    let client = reqwest::Client::builder().connect_timeout(PATIENCE).read_timeout(PATIENCE);
    let mut response = client.build()?.get(url).send().await?.error_for_status()?;
    std::fs::create_dir_all(folder)
        .with_context(|| format!("cannot create {}", folder.display()))?;
    let mut file = tempfile::NamedTempFile::new_in(folder)?;
    while let Some(chunk) = response.chunk().await? {
        file.write_all(&chunk)?;
    }
    file.as_file().sync_all()?;
    file.persist(folder.join(name))?;
    Ok(())
}
