//! The one call that a consumer's library makes.

use std::sync::Arc;

use axum::http::HeaderMap;
use axum::response::Response;
use compound_api::{Bundle, BundleAction, RecordSchemaId, Target, TargetReader};
use serde::Deserialize;
use utoipa::IntoParams;

use super::resolve::revalidated;
use crate::http::confluent::query::Params;
use crate::http::error::{ApiError, ApiResult};
use crate::registry::{
    BundleTarget, Error, ReaderSpec, Registry, Reporter, Result, View, WantedBundle,
};
use crate::store::{Context, Right, Subject};

#[derive(Default, Deserialize, IntoParams)]
#[serde(default, rename_all = "camelCase")]
#[into_params(parameter_in = Query)]
pub struct BundleQuery {
    /// The id or the guid in a message's frame.
    writer: String,
    /// The full name of the Protobuf message that was written.
    message: Option<String>,
    /// `SUBJECT@VERSION`, `SUBJECT@FINGERPRINT` or `SUBJECT#CONSUMER`, once for each event type.
    target: Vec<String>,
    /// The Protobuf message to read, for a target that is a fingerprint.
    reader_message: Option<String>,
    /// The consumer's name. With one, the registry lists it as running.
    client: Option<String>,
    /// What it runs, such as `python/0.2.0`.
    library: String,
    /// The seconds until it asks again.
    #[param(value_type = Option<u32>)]
    every: String,
}

/// Get all that it takes to convert a writer's messages to a target.
#[utoipa::path(get, path = "/bundle", tag = "Consumers", params(BundleQuery),
    responses((status = 200, body = Bundle), (status = 304, description = "It still has the ETag in If-None-Match"),
        (status = 404, body = ApiError, description = "40401, 40403 (unknown writer), 40461 (none is approved), 40462 (unknown target)"),
        (status = 422, body = ApiError, description = "42201, 42260")))]
pub async fn get_bundle(
    registry: Registry,
    home: Context,
    Params(asked): Params<BundleQuery>,
    headers: HeaderMap,
) -> ApiResult<Response> {
    let targets = asked.target.iter().map(|name| {
        let target = bundle_target(name, asked.reader_message.as_deref(), &home)?;
        registry.caller().ensure(Right::Read, &target.subject).map(|()| target)
    });
    let targets = targets.collect::<Result<_>>()?;
    let wanted = Arc::new(WantedBundle { writer: asked.writer, message: asked.message, targets });
    let own = wanted.clone();
    // A miss is tried again on a fresh view, so no message passes because a replica is behind.
    let bundle = match registry.compute(move |view: &View| own.converting(view)).await {
        Err(Error::IdNotFound(_)) => {
            let own = wanted.clone();
            registry.compute(move |view: &View| own.passing(view)).await
        }
        bundle => bundle,
    };
    if let Some(name) = asked.client {
        let (period_seconds, caller) =
            (asked.every.parse().unwrap_or(0), registry.caller().actor());
        let reporter = Reporter { name, library: asked.library, period_seconds, caller };
        report(&registry, reporter, wanted, &bundle).await;
    }
    Ok(revalidated(&bundle?, &headers)?)
}

/// No failure here keeps a consumer from its answer. It will report again.
async fn report(
    registry: &Registry,
    reporter: Reporter,
    wanted: Arc<WantedBundle>,
    bundle: &Result<Bundle>,
) {
    let answer = match bundle {
        Ok(bundle) if bundle.action == BundleAction::Convert => Ok(bundle.mappings.clone()),
        Err(Error::NotMapped(needs)) => Err(needs.clone()),
        _ => return,
    };
    let report = move |view: &View| {
        Ok(reporter.report(view, &wanted, answer.as_deref().map_err(Vec::as_slice)))
    };
    if let Ok(Some(row)) = registry.compute(report).await {
        registry.note_usage(row);
    }
}

fn bundle_target(name: &str, message: Option<&str>, home: &Context) -> Result<BundleTarget> {
    let Target { subject, reader } = name.parse().map_err(Error::InvalidRequest)?;
    let reader = match reader {
        TargetReader::Version(number) => ReaderSpec::Version(
            (number.to_string().parse())
                .map_err(|error| Error::InvalidRequest(format!("{name}: {error}")))?,
        ),
        TargetReader::Consumer(name) => ReaderSpec::Consumer(name),
        TargetReader::Fingerprint(it) => ReaderSpec::Schema(RecordSchemaId {
            fingerprint: it.to_string().into(),
            message: message.map(Into::into),
        }),
    };
    Ok(BundleTarget { name: name.to_owned(), subject: Subject::parse(&subject, home), reader })
}
