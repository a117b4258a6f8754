//! Every request passes [`guard`], which finds out who sends it and whether they may.
//!
//! [`rules`] says what each route needs. What a route finds by id, by listing or in its body is
//! limited by the [`Registry`] that the guard hands on, which is the only one a handler can get.

mod cross_site;
mod hosts;
mod oidc;
mod rules;

use std::sync::Arc;

use axum::extract::{FromRequestParts, MatchedPath, Request, State};
use axum::http::HeaderMap;
use axum::http::header::{AUTHORIZATION, WWW_AUTHENTICATE};
use axum::http::request::Parts;
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use base64::Engine;
use base64::engine::general_purpose::STANDARD;

pub(crate) use self::hosts::AllowedHosts;
use self::oidc::{Oidc, OidcOptions};
use self::rules::{RequiredRight, RightScope};
use super::App;
use super::confluent::SkipCheck;
use super::confluent::query::Params;
use super::error::{ApiError, ApiResult};
use super::extract::{PathParams, SubjectPath};
use crate::registry::{Caller, Error, Registry, Replica, View};
use crate::store::{Context, MappingId, Right, Subject};

#[derive(Clone, clap::Args)]
pub struct AccessOptions {
    /// Demand an API key, made by `compound access grant`, with every request
    #[arg(long, env = "COMPOUND_AUTH")]
    auth: bool,
    /// More names by which clients may call the server, or * for any [default: on loopback
    /// without authentication, only loopback's own; otherwise any]
    #[arg(long, env = "COMPOUND_ALLOWED_HOSTS", value_name = "NAME,…", value_delimiter = ',')]
    allowed_hosts: Vec<String>,
    #[command(flatten)]
    oidc: OidcOptions,
}

/// How callers are told apart.
pub(crate) enum Authentication {
    /// They are not, and everyone may do anything.
    None,
    Required(Option<Arc<Oidc>>),
}

impl AccessOptions {
    pub(crate) fn allowed_hosts(
        &self,
        authentication: &Authentication,
        listen: &str,
        is_loopback: bool,
    ) -> AllowedHosts {
        let is_exposed_to_pages = is_loopback && matches!(authentication, Authentication::None);
        if is_exposed_to_pages || self.allowed_hosts.iter().any(|name| !name.is_empty()) {
            AllowedHosts::new(&self.allowed_hosts, listen, is_loopback)
        } else {
            AllowedHosts::Any
        }
    }

    /// It must be called on the runtime, where it starts to follow the identity provider's keys.
    pub fn start(&self) -> anyhow::Result<Authentication> {
        Ok(match self.oidc.clone().build()? {
            None if !self.auth => Authentication::None,
            oidc => {
                if let Some(oidc) = oidc.clone() {
                    tokio::spawn(oidc.follow());
                }
                Authentication::Required(oidc)
            }
        })
    }
}

impl Authentication {
    /// The caller, if that can be told without waiting for anything.
    pub fn known_caller(&self, view: &View, headers: &HeaderMap) -> Option<Caller> {
        match self {
            Self::None => Some(Caller::default()),
            Self::Required(_) => view.principals().with_secret(&secret(headers)?),
        }
    }

    async fn caller(&self, replica: &Replica, headers: &HeaderMap) -> ApiResult<Caller> {
        if let Some(caller) = self.known_caller(&replica.view(), headers) {
            return Ok(caller);
        }
        let secret = secret(headers).ok_or_else(|| {
            ApiError::new(
                401,
                "Sign in with an API key or a token: as Basic or Bearer, or in COMPOUND_TOKEN",
            )
        })?;
        if let Self::Required(Some(oidc)) = self
            && secret.contains('.')
        {
            let identity = oidc.verify(&secret).await?;
            return Ok(replica.view().principals().user(&identity.sub, &identity.groups));
        }
        // It may have been made a moment ago.
        let view = replica.fresh_view().await.map_err(Error::from)?;
        view.principals()
            .with_secret(&secret)
            .ok_or_else(|| ApiError::new(401, "The API key is not known"))
    }
}

/// A bearer token, or the password of HTTP Basic, whose user name is only a label.
fn secret(headers: &HeaderMap) -> Option<String> {
    let (scheme, value) = headers.get(AUTHORIZATION)?.to_str().ok()?.split_once(' ')?;
    if scheme.eq_ignore_ascii_case("bearer") {
        return Some(value.trim().to_owned());
    }
    let pair =
        STANDARD.decode(value.trim()).ok().filter(|_| scheme.eq_ignore_ascii_case("basic"))?;
    Some(str::from_utf8(&pair).ok()?.rsplit_once(':')?.1.to_owned())
}

pub async fn guard(State(app): State<App>, request: Request, next: Next) -> ApiResult<Response> {
    app.0.hosts.check(&request)?;
    let (mut parts, body) = request.into_parts();
    cross_site::refuse(&parts)?;
    let route = parts.extensions.get::<MatchedPath>().map(MatchedPath::as_str);
    if let RequiredRight::Right(right, place) = rules::need(&parts.method, route) {
        let caller = match app.0.authentication.caller(&app.0.replica, &parts.headers).await {
            // Asked for Basic, a browser would prompt over the page's own form.
            Err(error) if parts.headers.contains_key("x-requested-with") => {
                return Ok(([(WWW_AUTHENTICATE, "Bearer")], error).into_response());
            }
            caller => caller?,
        };
        let registry = Registry::new(app.0.replica.clone(), caller);
        if matches!(app.0.authentication, Authentication::Required(_)) {
            authorize(&registry, right, place, &mut parts, &app).await?;
        }
        parts.extensions.insert(registry);
    }
    Ok(next.run(Request::from_parts(parts, body)).await)
}

async fn authorize(
    registry: &Registry,
    right: Right,
    place: RightScope,
    parts: &mut Parts,
    app: &App,
) -> ApiResult<()> {
    let caller = registry.caller();
    match place {
        RightScope::Somewhere => caller.ensure_somewhere(right)?,
        RightScope::Everywhere => caller.ensure_everywhere(right)?,
        RightScope::Subject => {
            let SubjectPath(subject) = SubjectPath::from_request_parts(parts, app).await?;
            // Skipping the compatibility check is as good as changing it.
            let Params(SkipCheck { force }) = Params::from_request_parts(parts, app).await?;
            let right = if force && right == Right::Register { Right::Admin } else { right };
            caller.ensure(right, &subject)?;
            let route = parts.extensions.get::<MatchedPath>().map_or("", MatchedPath::as_str);
            // An alias does not redirect these.
            if !(route.starts_with("/config/") || route.starts_with("/mode/")) {
                caller.ensure(right, &app.0.replica.view().resolve_alias(&subject))?;
            }
        }
        RightScope::Context => {
            let Ok(home) = Context::from_request_parts(parts, app).await;
            let named = PathParams::<String>::from_request_parts(parts, app).await;
            let context = named.map_or(home, |PathParams(name)| Context::new(&name));
            caller.ensure(right, &Subject::whole(context))?;
        }
        RightScope::InContext => {
            let Ok(home) = Context::from_request_parts(parts, app).await;
            caller.ensure_somewhere(right)?;
            if !home.is_default() && !caller.may_in(right, &home) {
                caller.ensure(right, &Subject::whole(home))?;
            }
        }
        RightScope::Mapping => {
            caller.ensure_somewhere(right)?;
            let PathParams::<MappingId>(id) = PathParams::from_request_parts(parts, app).await?;
            registry.read(|view| caller.ensure(right, &view.mapping(id)?.subject)).await?;
        }
    }
    Ok(())
}
