//! Checks an identity provider's tokens against the keys that it publishes.

mod keys;
mod token;

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, ensure};
use arc_swap::ArcSwap;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value as Json;
use tokio::sync::Mutex;
use url::Url;

use self::keys::SigningKey;
use self::token::Token;
use crate::http::error::{ApiError, ApiResult};
use crate::registry::webhooks::is_loopback;

const FETCH_TIMEOUT: Duration = Duration::from_secs(10);
/// A key that the provider withdraws is trusted for at most this long.
const REFRESH_INTERVAL: Duration = Duration::from_secs(300);
/// Tokens with unknown keys cannot make us ask the provider more often than this.
const MIN_FETCH_INTERVAL: Duration = Duration::from_secs(1);

#[derive(Clone, clap::Args)]
pub struct OidcOptions {
    /// Accept tokens of this OIDC issuer, as well as API keys; implies --auth
    #[arg(long, env = "COMPOUND_OIDC_ISSUER", value_name = "URL", requires = "oidc_audience")]
    oidc_issuer: Option<String>,
    /// What a token's `aud` must hold
    #[arg(long, env = "COMPOUND_OIDC_AUDIENCE", value_name = "NAME", requires = "oidc_issuer")]
    oidc_audience: Option<String>,
    /// Where the issuer's keys are [default: as its discovery document says]
    #[arg(long, env = "COMPOUND_OIDC_JWKS_URL", value_name = "URL", requires = "oidc_issuer")]
    oidc_jwks_url: Option<Url>,
    /// The claim that lists a user's groups, by name or as a JSON pointer
    #[arg(
        long,
        env = "COMPOUND_OIDC_GROUPS_CLAIM",
        value_name = "CLAIM",
        default_value = "groups"
    )]
    oidc_groups_claim: String,
}

pub struct Oidc {
    issuer: String,
    audience: String,
    jwks_url: Option<Url>,
    groups_claim: String,
    http: reqwest::Client,
    keys: ArcSwap<Vec<SigningKey>>,
    /// When the last fetch ended, and whether it got the keys.
    last_fetch: Mutex<Option<(Instant, bool)>>,
}

pub struct Identity {
    pub sub: String,
    pub groups: Vec<String>,
}

impl OidcOptions {
    pub fn build(self) -> anyhow::Result<Option<Arc<Oidc>>> {
        let Some((issuer, audience)) = self.oidc_issuer.zip(self.oidc_audience) else {
            return Ok(None);
        };
        let oidc = Oidc {
            issuer,
            audience,
            jwks_url: self.oidc_jwks_url,
            groups_claim: self.oidc_groups_claim,
            http: reqwest::Client::builder().timeout(FETCH_TIMEOUT).build()?,
            keys: ArcSwap::default(),
            last_fetch: Mutex::default(),
        };
        oidc.jwks_url.clone().map_or_else(|| oidc.discovery_url(), trustworthy)?;
        Ok(Some(Arc::new(oidc)))
    }
}

impl Oidc {
    /// It never ends. While the provider is away, the keys that are known stay in force.
    pub async fn follow(self: Arc<Self>) {
        loop {
            self.refresh().await;
            tokio::time::sleep(REFRESH_INTERVAL).await;
        }
    }

    pub async fn verify(&self, token: &str) -> ApiResult<Identity> {
        let refuse = |cause: &str| ApiError::new(401, format!("The token is not valid: {cause}"));
        let token = Token::parse(token).map_err(|cause| refuse(&cause))?;
        let is_known = || self.keys.load().iter().any(|key| token.names(key));
        if !is_known() && !self.refresh().await {
            return Err(ApiError::new(503, "The identity provider's keys cannot be fetched"));
        }
        let claims =
            token.claims(&self.keys.load(), &self.issuer, &self.audience).map_err(refuse)?;
        self.identity(&claims).ok_or_else(|| refuse("its `sub` is missing or unusable"))
    }

    fn identity(&self, claims: &Json) -> Option<Identity> {
        let sub = claims["sub"].as_str().filter(|sub| !sub.contains(char::is_control))?;
        let groups = claims.get(&self.groups_claim).or_else(|| claims.pointer(&self.groups_claim));
        let groups = match groups {
            Some(Json::Array(names)) => names.as_slice(),
            one => one.map(std::slice::from_ref).unwrap_or_default(),
        };
        let groups = groups.iter().filter_map(Json::as_str).map(str::to_owned).collect();
        Some(Identity { sub: sub.to_owned(), groups })
    }

    /// Whether the keys are now as the provider has them.
    async fn refresh(&self) -> bool {
        let mut last = self.last_fetch.lock().await;
        if let Some((_, fetched)) = last.filter(|(at, _)| at.elapsed() < MIN_FETCH_INTERVAL) {
            return fetched;
        }
        let fetched = self.fetch_keys().await.map(|keys| self.keys.store(Arc::new(keys)));
        if let Err(error) = &fetched {
            tracing::warn!("cannot fetch the identity provider's keys: {error:#}");
        }
        last.insert((Instant::now(), fetched.is_ok())).1
    }

    async fn fetch_keys(&self) -> anyhow::Result<Vec<SigningKey>> {
        #[derive(Deserialize)]
        struct Discovery {
            jwks_uri: String,
        }
        #[derive(Deserialize)]
        struct KeySet {
            keys: Vec<Json>,
        }
        let url = match self.jwks_url.clone() {
            Some(url) => url,
            None => {
                trustworthy(self.get::<Discovery>(self.discovery_url()?).await?.jwks_uri.parse()?)?
            }
        };
        Ok(self
            .get::<KeySet>(url)
            .await?
            .keys
            .into_iter()
            .filter_map(|it| SigningKey::new(&it))
            .collect())
    }

    fn discovery_url(&self) -> anyhow::Result<Url> {
        let url = format!("{}/.well-known/openid-configuration", self.issuer.trim_end_matches('/'));
        trustworthy(url.parse().context("--oidc-issuer is no URL, so give --oidc-jwks-url")?)
    }

    async fn get<T: DeserializeOwned>(&self, url: Url) -> reqwest::Result<T> {
        self.http.get(url).send().await?.error_for_status()?.json().await
    }
}

/// Whoever could alter the keys on their way could sign in as anyone.
fn trustworthy(url: Url) -> anyhow::Result<Url> {
    ensure!(
        url.scheme() == "https" || is_loopback(&url),
        "{url} must be https, to be trusted with keys"
    );
    Ok(url)
}
