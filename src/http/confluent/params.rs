//! The parameters that several routes share.

use std::ops::Range;

use axum::extract::FromRequestParts;
use axum::http::request::Parts;
use serde::Deserialize;
use utoipa::IntoParams;

use crate::http::App;
use crate::http::error::{ApiError, ApiResult};
use crate::http::extract::PathParams;
use crate::registry::{DeletedFilter, Deletion, SubjectPrefix, VersionSpec};
use crate::store::Context;

/// The default and the greatest `limit` of the lists that can be very long.
pub const PAGE_LIMIT: usize = 1000;

#[derive(Clone, Copy, Default, Deserialize, IntoParams)]
#[serde(default)]
#[into_params(parameter_in = Query)]
pub struct Page {
    /// How many items to skip.
    offset: i32,
    /// How many to give. One out of range means the default.
    limit: i32,
}

impl Page {
    pub fn of<T>(self, items: impl IntoIterator<Item = T>) -> Vec<T> {
        self.capped(usize::MAX, items)
    }

    pub fn capped<T>(self, max: usize, items: impl IntoIterator<Item = T>) -> Vec<T> {
        let range = self.range(max, max);
        items.into_iter().take(range.end).skip(range.start).collect()
    }

    /// For a list whose items take work, and which is so 100 long by default.
    pub fn short(self) -> Range<usize> {
        self.range(100, PAGE_LIMIT)
    }

    fn range(self, default: usize, max: usize) -> Range<usize> {
        let limit = usize::try_from(self.limit).ok().filter(|limit| *limit > 0);
        let offset = usize::try_from(self.offset).unwrap_or(0);
        offset..offset.saturating_add(limit.unwrap_or(default).min(max))
    }
}

#[derive(Default, Deserialize, IntoParams)]
#[serde(default, rename_all = "camelCase")]
#[into_params(parameter_in = Query)]
pub struct SubjectPrefixQuery {
    /// The start of the names. The default, `:*:`, looks in every context.
    subject_prefix: Option<String>,
}

impl SubjectPrefixQuery {
    /// `home` is the context of the request's path, if it names one.
    pub fn within(&self, home: Option<Context>) -> SubjectPrefix {
        let all = if home.is_some() { "" } else { ":*:" };
        SubjectPrefix::parse(
            self.subject_prefix.as_deref().unwrap_or(all),
            &home.unwrap_or_default(),
        )
    }
}

#[derive(Clone, Copy, Default, Deserialize, IntoParams)]
#[serde(default)]
#[into_params(parameter_in = Query)]
pub struct WithDeleted {
    /// Includes what is soft-deleted.
    deleted: bool,
}

impl WithDeleted {
    pub fn filter(self) -> DeletedFilter {
        DeletedFilter::shown_if(self.deleted)
    }
}

#[derive(Clone, Copy, Default, Deserialize, IntoParams)]
#[serde(default, rename_all = "camelCase")]
#[into_params(parameter_in = Query)]
pub struct ListDeleted {
    /// Includes what is soft-deleted.
    deleted: bool,
    /// Lists nothing else.
    deleted_only: bool,
}

impl ListDeleted {
    pub fn filter(self) -> DeletedFilter {
        if self.deleted_only { DeletedFilter::Only } else { DeletedFilter::shown_if(self.deleted) }
    }
}

#[derive(Clone, Copy, Default, Deserialize, IntoParams)]
#[serde(default)]
#[into_params(parameter_in = Query)]
pub struct Permanent {
    /// Removes for good what is already soft-deleted.
    permanent: bool,
}

impl Permanent {
    pub fn deletion(self) -> Deletion {
        if self.permanent { Deletion::Hard } else { Deletion::Soft }
    }
}

#[derive(Clone, Copy, Default, Deserialize, IntoParams)]
#[serde(default)]
#[into_params(parameter_in = Query)]
pub struct Normalize {
    /// Ignores the order of keys, options and references.
    pub normalize: bool,
}

#[derive(Clone, Copy, Default, Deserialize, IntoParams)]
#[serde(default, rename_all = "camelCase")]
#[into_params(parameter_in = Query)]
pub struct DefaultToGlobal {
    /// Gives what the subject inherits, where it has nothing of its own.
    pub default_to_global: bool,
}

#[derive(IntoParams)]
#[into_params(names("version"), parameter_in = Path)]
pub struct VersionPath(
    /// A number from 1, or `latest` or `-1`.
    #[param(value_type = String)]
    pub VersionSpec,
);

impl FromRequestParts<App> for VersionPath {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> ApiResult<Self> {
        #[derive(Deserialize)]
        struct VersionParams {
            version: String,
        }
        let PathParams(VersionParams { version }) =
            PathParams::from_request_parts(parts, app).await?;
        Ok(Self(version.parse()?))
    }
}
