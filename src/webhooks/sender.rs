//! One attempt at a delivery, signed as the Standard Webhooks specification has it.

use std::error::Error;
use std::iter::successors;
use std::time::Duration;

use aws_lc_rs::hmac;
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use jiff::fmt::rfc2822::DateTimeParser;
use reqwest::header::{CONTENT_TYPE, RETRY_AFTER};
use reqwest::redirect::Policy;
use reqwest::{Client, StatusCode};
use url::Url;

use super::events::Event;
use crate::registry::webhooks::is_loopback;
use crate::store::{Actor, Secret, WebhookRow, now_ms};

const SECRET_PREFIX: &str = "whsec_";
const REQUEST_TIMEOUT: Duration = Duration::from_secs(15);

/// It holds neither the URL nor anything of the reply's body, so it is safe to show.
#[derive(Debug, thiserror::Error)]
pub enum SendError {
    #[error("HTTP {}", status.as_u16())]
    Refused { status: StatusCode, retry_after: Option<String> },
    #[error("{0}")]
    Unreachable(String),
}

pub struct Sender<'w> {
    webhook: &'w WebhookRow,
    /// It is made for the first event, since most writes have none.
    client: Option<Client>,
}

pub fn new_secret() -> Result<Secret, getrandom::Error> {
    let mut bytes = [0; 32];
    getrandom::fill(&mut bytes)?;
    Ok(Secret::new(format!("{SECRET_PREFIX}{}", STANDARD.encode(bytes))))
}

impl<'w> Sender<'w> {
    pub fn new(webhook: &'w WebhookRow) -> Self {
        Self { webhook, client: None }
    }

    pub async fn send_test(&mut self, actor: &Actor) -> Result<(), SendError> {
        self.send(&Event::test(actor)).await
    }

    pub(super) async fn send(&mut self, event: &Event) -> Result<(), SendError> {
        let url = Url::parse(self.webhook.url.expose()).map_err(|it| SendError::because(&it))?;
        let (body, seconds) = (event.body(self.webhook), now_ms() / 1000);
        let signatures = self.signatures(&format!("{}.{seconds}.{body}", event.id))?;
        let client = match &self.client {
            Some(client) => client,
            None => self.client.insert(client_for(&url)?),
        };
        let request = (client.post(url).header(CONTENT_TYPE, "application/json"))
            .header("webhook-id", &event.id)
            .header("webhook-timestamp", seconds)
            .header("webhook-signature", signatures);
        let reply = request.body(body).send().await?;
        if reply.status().is_success() {
            return Ok(());
        }
        let retry_after = reply.headers().get(RETRY_AFTER).and_then(|it| it.to_str().ok());
        Err(SendError::Refused {
            status: reply.status(),
            retry_after: retry_after.map(str::to_owned),
        })
    }

    fn signatures(&self, content: &str) -> Result<String, SendError> {
        let retired =
            self.webhook.retired_secret.iter().filter(|(_, until_ms)| *until_ms > now_ms());
        let mut signatures = Vec::new();
        for secret in [&self.webhook.secret].into_iter().chain(retired.map(|(secret, _)| secret)) {
            let key =
                secret.expose().strip_prefix(SECRET_PREFIX).and_then(|it| STANDARD.decode(it).ok());
            let key = key.ok_or_else(|| SendError::Unreachable("its secret is damaged".into()))?;
            let tag = hmac::sign(&hmac::Key::new(hmac::HMAC_SHA256, &key), content.as_bytes());
            signatures.push(format!("v1,{}", STANDARD.encode(tag)));
        }
        Ok(signatures.join(" "))
    }
}

/// It follows no redirect, which would send an event where no administrator did.
fn client_for(url: &Url) -> reqwest::Result<Client> {
    let builder = Client::builder()
        .user_agent(concat!("compound/", env!("CARGO_PKG_VERSION")))
        .redirect(Policy::none())
        .timeout(REQUEST_TIMEOUT);
    if is_loopback(url) { builder.no_proxy() } else { builder }.build()
}

impl SendError {
    pub(super) fn is_gone(&self) -> bool {
        matches!(self, Self::Refused { status: StatusCode::GONE, .. })
    }

    /// How long the receiver has asked us to wait, in seconds or until a time.
    pub(super) fn retry_after_ms(&self) -> Option<i64> {
        let Self::Refused { retry_after: Some(text), .. } = self else { return None };
        match text.parse::<i64>() {
            Ok(seconds) => Some(seconds.saturating_mul(1000)),
            Err(_) => {
                Some(DateTimeParser::new().parse_timestamp(text).ok()?.as_millisecond() - now_ms())
            }
        }
    }

    fn because(error: &(dyn Error + 'static)) -> Self {
        let root = successors(Some(error), |&error| error.source()).last().unwrap_or(error);
        Self::Unreachable(root.to_string().replace(char::is_control, " "))
    }
}

impl From<reqwest::Error> for SendError {
    fn from(error: reqwest::Error) -> Self {
        Self::because(&error.without_url())
    }
}
