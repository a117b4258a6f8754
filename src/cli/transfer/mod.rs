//! Backups, and copies from and to other registries.

mod export;
mod import;
mod peer;
mod pull;
mod push;

pub use export::Export;
pub use import::Import;

use super::terminal::count;
use crate::store::ArchiveCounts;

fn describe(contents: ArchiveCounts) -> String {
    format!(
        "{} and {}",
        count(contents.versions, "version"),
        count(contents.audit_entries, "logged write")
    )
}
