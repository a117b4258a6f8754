//! `compound export --to`: registers each version under its id, through Confluent's IMPORT mode.

use std::collections::BTreeSet;
use std::process::ExitCode;

use anyhow::{Context, bail};
use reqwest::Method;
use serde::de::IgnoredAny;
use serde_json::{Value as Json, json};

use super::peer::{PeerRegistry, patiently, progress, setting_path};
use super::pull::verify;
use crate::cli::terminal::count;
use crate::registry::View;
use crate::registry::mirror::{CopiedVersion, Inventory};
use crate::store::{Mode, Subject, VersionRow};

pub async fn run(view: &View, peer: &PeerRegistry) -> anyhow::Result<ExitCode> {
    let (ours, theirs) = (Inventory::of(view), peer.inventory().await?);
    let mut lacking = Vec::new();
    for copied in ours.in_reference_order() {
        let VersionRow { subject, version, id, deleted, .. } = &copied.row;
        match theirs.versions.get(&copied.key()).map(|it| &it.row) {
            // IMPORT mode would overwrite it.
            Some(there) if there.id != *id => bail!(
                "nothing was copied: version {version} of '{subject}' has id {id}, and there {}",
                there.id
            ),
            Some(there) if there.deleted == *deleted => {}
            _ => lacking.push(copied),
        }
    }
    let opened = BTreeSet::from_iter(lacking.iter().map(|it| &it.row.subject));
    let copied = copy_versions(peer, &opened, &lacking).await;
    let copied = match copied {
        Ok(()) => copy_configs(peer, &ours, &theirs).await,
        failed => failed,
    };
    // Also after a failure, since a subject that is left in IMPORT mode refuses its producers.
    let closed = copy_modes(peer, &ours, &theirs, &opened).await;
    copied.and(closed)?;
    println!("Copied {} to {}.", count(lacking.len(), "version"), peer.client);
    verify(view, peer, &ours).await
}

async fn copy_versions(
    peer: &PeerRegistry,
    subjects: &BTreeSet<&Subject>,
    versions: &[&CopiedVersion],
) -> anyhow::Result<()> {
    for subject in subjects {
        set_mode(peer, subject, Some(Mode::Import)).await?;
    }
    let progress = progress("Copying", versions.len())?;
    for CopiedVersion { row, content, .. } in progress.wrap_iter(versions.iter()) {
        let body = json!({
            "id": row.id,
            "version": row.version,
            "schemaType": content.format,
            "schema": content.text,
            "references": content.references,
            "metadata": content.metadata,
            "ruleSet": content.rule_set,
        });
        send(peer, Method::POST, &["subjects", &row.subject.to_string(), "versions"], &body)
            .await?;
    }
    // A live referrer blocks a delete, so referrers go first.
    for row in versions.iter().rev().map(|it| &it.row).filter(|row| row.deleted) {
        let path = ["subjects", &row.subject.to_string(), "versions", &row.version.to_string()];
        send(peer, Method::DELETE, &path, &Json::Null).await?;
    }
    Ok(())
}

async fn copy_configs(
    peer: &PeerRegistry,
    ours: &Inventory,
    theirs: &Inventory,
) -> anyhow::Result<()> {
    for (scope, own) in &ours.settings {
        let there = theirs.settings.get(scope).and_then(|it| it.config.as_ref());
        if let Some(config) = own.config.as_ref().filter(|config| Some(*config) != there) {
            let scope = scope.to_string();
            send(peer, Method::PUT, &setting_path("config", &scope), &json!(config)).await?;
        }
    }
    Ok(())
}

async fn copy_modes(
    peer: &PeerRegistry,
    ours: &Inventory,
    theirs: &Inventory,
    opened: &BTreeSet<&Subject>,
) -> anyhow::Result<()> {
    let mode = |of: &Inventory, scope| of.settings.get(scope).and_then(|own| own.mode);
    for scope in BTreeSet::from_iter(ours.settings.keys().chain(opened.iter().copied())) {
        let (here, there) = (mode(ours, scope), mode(theirs, scope));
        if opened.contains(scope) || here.is_some_and(|here| Some(here) != there) {
            // An IMPORT that is already there is what an interrupted copy leaves.
            set_mode(peer, scope, here.or(there.filter(|mode| *mode != Mode::Import))).await?;
        }
    }
    Ok(())
}

async fn set_mode(peer: &PeerRegistry, scope: &Subject, mode: Option<Mode>) -> anyhow::Result<()> {
    let scope = scope.to_string();
    let path = setting_path("mode", &scope);
    match mode {
        Some(mode) => send(peer, Method::PUT, &path, &json!({"mode": mode})).await,
        None => send(peer, Method::DELETE, &path, &Json::Null).await,
    }
}

/// Every request here is safe to repeat. `force` lets a subject with versions enter IMPORT mode.
async fn send(
    peer: &PeerRegistry,
    method: Method,
    path: &[&str],
    body: &Json,
) -> anyhow::Result<()> {
    let client = &peer.client;
    let sent = patiently(async || {
        let mut request = client.request(method.clone(), path);
        if path.first() == Some(&"mode") {
            request = request.query(&[("force", "true")]);
        }
        if !body.is_null() {
            request = request.json(body);
        }
        client.json::<IgnoredAny>(client.send(request).await?).await
    });
    match sent.await {
        Err(error) if method == Method::DELETE && error.is_not_found() => Ok(()),
        outcome => outcome.map(drop).with_context(|| format!("{method} /{}", path.join("/"))),
    }
}
