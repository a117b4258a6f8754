//! What depends on a mapping or on a version.

use std::sync::Arc;

use axum::Json;
use compound_api::Deprecation;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::mappings::{MappingPath, MappingSummary};
use crate::http::confluent::params::VersionPath;
use crate::http::error::{ApiError, ApiResult};
use crate::http::extract::{PathParams, SubjectPath};
use crate::registry::{
    DeletedFilter, DependentConsumer, Impact, Period, Registry, Result, RunningConsumer,
    StoredMapping, VersionPair, View,
};
use crate::store::{Subject, VersionNumber};

#[derive(Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
#[schema(as = Impact)]
pub struct ImpactBody {
    pub subject: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub deprecation: Option<Deprecation>,
    /// The mapping itself, or the stored ones from and to the version.
    pub mappings: Vec<MappingPeriods>,
    /// The routes that take the mapping, or would once it is approved, or that touch the version.
    pub routes: Vec<VersionPair>,
    /// Whether there may be more, since only the 500 nearest pairs of versions are tried.
    pub more_routes: bool,
    /// The stored mappings that were composed from it.
    pub shortcuts: Vec<MappingSummary>,
    pub declared_consumers: Vec<DependentConsumer>,
    /// Those that are running, and then those that stopped in the last 30 days.
    pub running_consumers: Vec<RunningConsumer>,
    /// The versions whose schemas refer to the version.
    pub referrers: Vec<Referrer>,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct MappingPeriods {
    #[serde(flatten)]
    pub summary: MappingSummary,
    /// When each revision was in force, oldest first.
    pub periods: Vec<Period>,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct Referrer {
    pub subject: String,
    pub version: VersionNumber,
}

/// Say what depends on a mapping, and from when to when each revision was in force.
#[utoipa::path(get, path = "/mappings/{id}/impact", tag = "Impact", params(MappingPath),
    responses((status = 200, body = ImpactBody), (status = 404, body = ApiError, description = "40460")))]
pub async fn get_mapping_impact(
    registry: Registry,
    PathParams(MappingPath { id }): PathParams<MappingPath>,
) -> ApiResult<Json<ImpactBody>> {
    let subject = registry.read(|view| Ok(view.mapping(id)?.subject.clone())).await?;
    let usage = registry.usage(Some(&subject)).await?;
    let show = move |view: &View| {
        ImpactBody::new(view, &subject, view.mapping_impact(view.mapping(id)?, &usage)?)
    };
    Ok(Json(registry.compute_afresh(show).await?))
}

/// Say what depends on a version.
#[utoipa::path(get, path = "/subjects/{subject}/versions/{version}/impact", tag = "Impact",
    params(SubjectPath, VersionPath),
    responses((status = 200, body = ImpactBody),
        (status = 404, body = ApiError, description = "40401, 40402"),
        (status = 422, body = ApiError, description = "42202")))]
pub async fn get_version_impact(
    registry: Registry,
    SubjectPath(subject): SubjectPath,
    VersionPath(spec): VersionPath,
) -> ApiResult<Json<ImpactBody>> {
    let find = |view: &View| {
        view.version(&view.resolve_alias(&subject), spec, DeletedFilter::Shown).cloned()
    };
    let subject = registry.read(find).await?.subject.clone();
    let usage = registry.usage(Some(&subject)).await?;
    let show = move |view: &View| {
        let version = view.version(&subject, spec, DeletedFilter::Shown)?;
        let referrers = view.shown_referrers(version);
        let referrers =
            referrers.map(|it| Referrer { subject: it.subject.to_string(), version: it.number });
        Ok(ImpactBody {
            deprecation: view.deprecation(&subject, version.number).map(Into::into),
            referrers: referrers.collect(),
            ..ImpactBody::new(view, &subject, view.version_impact(version, &usage)?)?
        })
    };
    Ok(Json(registry.compute_afresh(show).await?))
}

impl ImpactBody {
    fn new(view: &View, subject: &Subject, impact: Impact) -> Result<Self> {
        let summary = |mapping: &Arc<StoredMapping>| MappingSummary::of(view, mapping);
        let with_periods = |mapping: &Arc<StoredMapping>| {
            Ok(MappingPeriods { summary: summary(mapping)?, periods: mapping.periods() })
        };
        Ok(Self {
            subject: subject.to_string(),
            deprecation: None,
            mappings: impact.mappings.into_iter().map(with_periods).collect::<Result<_>>()?,
            routes: impact.routes,
            more_routes: impact.has_more_routes,
            shortcuts: impact.shortcuts.into_iter().map(summary).collect::<Result<_>>()?,
            declared_consumers: impact.declared,
            running_consumers: impact.running,
            referrers: Vec::new(),
        })
    }
}
