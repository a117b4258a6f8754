//! Sets and removes webhooks. They belong to no context, and work in any mode.

use serde::{Deserialize, Serialize};
use url::{Host, Url};
use utoipa::ToSchema;

use super::{Error, PendingWrite, Result, View};
use crate::store::{
    Actor, Change, Context, EventType, Secret, Subject, WebhookFormat, WebhookRow, now_ms,
};

const MAX_WEBHOOKS: usize = 100;
const MAX_NAME_BYTES: usize = 64;
const MAX_TEXT_BYTES: usize = 2048;
/// How long a replaced secret signs too, so that the receiver can change over.
const ROTATION_MS: i64 = 24 * 60 * 60 * 1000;

#[derive(Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct WebhookDefinition {
    /// It is `https`, or `http` on loopback. No reply shows more of it than its origin.
    #[schema(value_type = String)]
    pub url: Secret,
    #[serde(default)]
    pub format: WebhookFormat,
    /// With none, it gets all.
    #[serde(default)]
    pub events: Vec<EventType>,
    /// The start of the subjects' names. By default it hears of every subject in every context.
    pub subject_prefix: Option<String>,
    /// Where people reach the registry. With it, an event links to the web page.
    pub registry_url: Option<String>,
    /// Makes a new signing secret. The old one signs too for a day.
    #[serde(default)]
    pub rotate_secret: bool,
}

impl View {
    pub fn webhook(&self, name: &str) -> Result<&WebhookRow> {
        let found = self.webhooks().find(|webhook| webhook.name == name);
        found.ok_or_else(|| Error::WebhookNotFound(name.to_owned()))
    }
}

/// A new or rotated webhook gets `secret`, and the answer is whether it did.
pub fn set(
    view: &View,
    actor: &Actor,
    name: &str,
    definition: &WebhookDefinition,
    secret: &Secret,
) -> Result<PendingWrite<bool>> {
    let is_plain = name.chars().all(|it| it.is_ascii_alphanumeric() || matches!(it, '-' | '_'));
    if !is_plain || !(1..=MAX_NAME_BYTES).contains(&name.len()) {
        return invalid(format!(
            "A webhook's name is 1 to {MAX_NAME_BYTES} letters, digits, `-` or `_`"
        ));
    }
    let known = view.webhook(name).ok();
    if known.is_none() && view.webhooks().count() >= MAX_WEBHOOKS {
        return invalid(format!("A registry may have {MAX_WEBHOOKS} webhooks"));
    }
    let url = web_url("url", definition.url.expose())?;
    if url.scheme() != "https" && !is_loopback(&url) {
        return invalid("`url` must be https, unless it is on loopback".to_owned());
    }
    if definition.subject_prefix.as_ref().is_some_and(|it| it.len() > MAX_TEXT_BYTES) {
        return invalid(format!("`subjectPrefix` is longer than {MAX_TEXT_BYTES} bytes"));
    }
    let kept = known.filter(|_| !definition.rotate_secret);
    let row = WebhookRow {
        name: name.to_owned(),
        url: Secret::new(url.into()),
        format: definition.format,
        events: definition.events.clone(),
        subject_prefix: definition.subject_prefix.clone(),
        registry_url: definition.registry_url.as_deref().map(registry_url).transpose()?,
        secret: kept.map_or(secret, |kept| &kept.secret).clone(),
        retired_secret: match kept {
            Some(kept) => kept.retired_secret.clone(),
            None => known.map(|old| (old.secret.clone(), now_ms() + ROTATION_MS)),
        },
        actor: actor.to_string(),
        at_ms: now_ms(),
    };
    Ok(write("set_webhook", Change::WebhookSet(Box::new(row)), kept.is_none()))
}

/// Tries again at once, from where it had got to or from `after` that write.
pub fn resume(view: &View, name: &str, after: Option<i64>) -> Result<PendingWrite<()>> {
    let (name, last) = (view.webhook(name)?.name.clone(), view.position().seq);
    if after.is_some_and(|after| !(0..=last).contains(&after)) {
        return invalid(format!("`after` is the `seq` of an audit entry, from 0 to {last}"));
    }
    Ok(write("resume_webhook", Change::WebhookResumed { name, after }, ()))
}

pub fn remove(view: &View, name: &str) -> Result<PendingWrite<()>> {
    let name = view.webhook(name)?.name.clone();
    Ok(write("remove_webhook", Change::WebhookRemoved { name }, ()))
}

pub fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        name => name == Some(Host::Domain("localhost")),
    }
}

/// An error never repeats the text.
fn web_url(key: &str, text: &str) -> Result<Url> {
    match Url::parse(text) {
        Ok(url) if matches!(url.scheme(), "http" | "https") && text.len() <= MAX_TEXT_BYTES => {
            Ok(url)
        }
        _ => invalid(format!("`{key}` must be like https://HOST/PATH, in {MAX_TEXT_BYTES} bytes")),
    }
}

fn registry_url(text: &str) -> Result<String> {
    let url = web_url("registryUrl", text)?;
    // Credentials would go out with every link.
    Ok(url.origin().ascii_serialization() + url.path().trim_end_matches('/'))
}

fn write<T>(action: &'static str, change: Change, reply: T) -> PendingWrite<T> {
    PendingWrite::new(action, &Subject::whole(Context::default()), vec![change], reply)
}

fn invalid<T>(message: String) -> Result<T> {
    Err(Error::InvalidRequest(message))
}
