//! `compound import --from`.

use std::collections::BTreeSet;
use std::process::ExitCode;
use std::sync::Arc;

use super::peer::{PeerRegistry, each, progress};
use crate::cli::failure::REFUSED;
use crate::cli::terminal::count;
use crate::registry::mirror::{self, CopyDryRun, CopyStep, Inventory};
use crate::registry::{Replica, View};
use crate::store::{Actor, Context, Mode, Subject};

/// Few enough that other writers get their turn.
const STEPS_PER_WRITE: usize = 200;

pub struct Pull {
    pub peer: PeerRegistry,
    pub registry: Arc<Replica>,
    pub prune: bool,
    pub dry_run: bool,
}

impl Pull {
    pub async fn run(self) -> anyhow::Result<ExitCode> {
        let theirs = self.peer.inventory().await?;
        println!("{} has {}.", self.peer.client, summary(&theirs));
        let dry_run = theirs.dry_run(&*self.registry.fresh_view().await?, self.prune);
        warn(&dry_run);
        if !dry_run.conflicts.is_empty() {
            dry_run.conflicts.iter().for_each(|conflict| eprintln!("error: {conflict}"));
            eprintln!("Nothing was copied. Import into a new database, or with --prune.");
            return Ok(ExitCode::from(REFUSED));
        }
        let (versions, settings, removed) = tally(&dry_run.steps);
        if self.dry_run {
            println!("Would copy {versions} and {settings}, and remove {removed}.");
            return Ok(ExitCode::SUCCESS);
        }
        self.write(&dry_run.steps).await?;
        println!("Copied {versions} and {settings}, and removed {removed}.");

        let view = self.registry.fresh_view().await?;
        if view.mode(&Subject::whole(Context::default())) != Mode::ReadWrite {
            println!("The mode was copied too. To take new versions here, set it to READWRITE.");
        }
        verify(&view, &self.peer, &theirs).await
    }

    async fn write(&self, steps: &[CopyStep]) -> anyhow::Result<()> {
        let progress = progress("Writing", steps.len())?;
        for batch in steps.chunks(STEPS_PER_WRITE).map(<[CopyStep]>::to_vec) {
            let done = batch.len() as u64;
            self.registry.write(Actor::operator(), move |view| mirror::plan(view, &batch)).await?;
            progress.inc(done);
        }
        Ok(())
    }
}

/// Asks the peer for each id, as a consumer would, and compares the answer with what is stored here.
pub async fn verify(
    view: &View,
    peer: &PeerRegistry,
    copied: &Inventory,
) -> anyhow::Result<ExitCode> {
    let ids = copied.versions.values().map(|it| (it.row.subject.context(), it.row.id));
    let ids = BTreeSet::from_iter(ids);
    let faults = each("Verifying ids", &ids, async |&(context, id)| {
        let fault = match peer.content(context, id).await? {
            Some(content) if mirror::holds(view, context, id, &content) => return Ok(None),
            Some(_) => "stands for another schema",
            None => "is unknown",
        };
        Ok(Some(format!("id {id} of context '{context}' {fault} at {}", peer.client)))
    });
    let faults = Vec::from_iter(faults.await?.into_iter().flatten());
    if faults.is_empty() {
        println!("Verified {}.", count(ids.len(), "id"));
        return Ok(ExitCode::SUCCESS);
    }
    faults.iter().for_each(|fault| eprintln!("error: {fault}"));
    eprintln!("Verification failed for {} of {}.", faults.len(), count(ids.len(), "id"));
    Ok(ExitCode::from(REFUSED))
}

fn summary(inventory: &Inventory) -> String {
    let subjects = BTreeSet::from_iter(inventory.versions.keys().map(|(subject, _)| subject));
    format!(
        "{} ({} soft-deleted) of {}",
        count(inventory.versions.len(), "version"),
        inventory.versions.values().filter(|it| it.row.deleted).count(),
        count(subjects.len(), "subject")
    )
}

fn warn(dry_run: &CopyDryRun) {
    for ((subject, version), error) in &dry_run.unparsed {
        eprintln!(
            "warning: version {version} of '{subject}' can be served, but not checked against \
             or mapped: {error}"
        );
    }
    for (subject, version) in &dry_run.only_here {
        eprintln!("warning: version {version} of '{subject}' is only here; --prune removes it");
    }
}

/// The versions and the settings that `steps` copy, and the versions that they remove.
fn tally(steps: &[CopyStep]) -> (String, String, String) {
    let (mut versions, mut settings, mut removed) = (0, 0, 0);
    for step in steps {
        match step {
            CopyStep::Version(_) => versions += 1,
            CopyStep::Settings(..) => settings += 1,
            CopyStep::Remove(keys) => removed += keys.len(),
            CopyStep::MaxId(..) => {}
        }
    }
    (count(versions, "version"), count(settings, "setting"), count(removed, "version"))
}
