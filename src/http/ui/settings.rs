//! What `/config` does not tell: where a subject's settings come from.

use std::collections::BTreeMap;

use axum::Json;
use serde::Serialize;

use crate::http::error::ApiResult;
use crate::http::extract::SubjectPath;
use crate::registry::{Registry, View, inherit_config};
use crate::store::Actor;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct SettingOrigins {
    /// The one whose settings are in force, which for an alias is another.
    subject: String,
    /// The scope on which each setting is set, and under `config` the one that has the config.
    origins: BTreeMap<String, String>,
    /// Whether the caller is shown the config without some of its values.
    hides_values: bool,
}

pub async fn origins(
    registry: Registry,
    SubjectPath(subject): SubjectPath,
) -> ApiResult<Json<SettingOrigins>> {
    let read = |view: &View| {
        let subject = view.resolve_alias(&subject);
        let origins = view.setting_origins(&subject).into_iter();
        Ok(SettingOrigins {
            origins: origins.map(|(name, scope)| (name, scope.to_string())).collect(),
            hides_values: view.scope_config(&subject, true)?.config != view.config(&subject),
            subject: subject.to_string(),
        })
    };
    Ok(Json(registry.read(read).await?))
}

/// Unlike `DELETE /config`, it leaves `evolution` and our other keys.
pub async fn inherit(
    registry: Registry,
    actor: Actor,
    SubjectPath(subject): SubjectPath,
) -> ApiResult<Json<()>> {
    Ok(Json(registry.write(actor, move |view| inherit_config(view, &subject)).await?))
}
