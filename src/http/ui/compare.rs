//! What differs between two schemas, and between two texts.

use std::time::Duration;

use axum::Json;
use compound_gate::resolve::{Aliases, Resolution};
use serde::{Deserialize, Serialize};
use similar::{DiffTag, TextDiff};

use crate::http::api::SchemaRef;
use crate::http::error::ApiResult;
use crate::http::extract::JsonBody;
use crate::registry::Registry;
use crate::store::Context;
use crate::work::RequestWork;

/// After this the search for the shortest difference ends with a longer one.
const DIFF_TIME: Duration = Duration::from_secs(1);

#[derive(Deserialize)]
pub struct SchemaPair {
    source: SchemaRef,
    target: SchemaRef,
}

/// A place that the two schemas alone do not carry over safely.
#[derive(Serialize)]
pub struct Finding {
    /// The field in the schema that is read into.
    path: String,
    /// Whether it is on the way from the target to the source.
    back: bool,
    /// Whether the same data would be read as something else.
    meaning: bool,
    message: String,
}

/// Why the pair needs a review. That may lie on the way back alone.
pub async fn findings(
    registry: Registry,
    JsonBody(pair): JsonBody<SchemaPair>,
) -> ApiResult<Json<Vec<Finding>>> {
    let source = pair.source.model(&registry, &Context::default(), "source").await?;
    let target = pair.target.model(&registry, &Context::default(), "target").await?;
    let find = move || {
        let of_way = |from, to, back| {
            let findings = Resolution::new(from, to, Aliases::OfBoth).findings.into_iter();
            Vec::from_iter(findings.filter(|it| !it.outcome.is_harmless()).map(|it| Finding {
                path: it.to.to_string(),
                back,
                meaning: it.outcome.change().is_some() && !it.outcome.can_be_read(),
                message: it.reason,
            }))
        };
        let forward = of_way(&source, &target, false);
        if forward.is_empty() { of_way(&target, &source, true) } else { forward }
    };
    Ok(Json(RequestWork::current().run(find).await?))
}

#[derive(Deserialize)]
pub struct TextPair {
    before: String,
    after: String,
}

/// Some lines of each text, which are either the same or stand in place of each other.
#[derive(Serialize)]
pub struct LineRun {
    same: bool,
    before: Vec<String>,
    after: Vec<String>,
}

pub async fn lines(JsonBody(texts): JsonBody<TextPair>) -> ApiResult<Json<Vec<LineRun>>> {
    let compare = move || {
        let [before, after] = [&texts.before, &texts.after].map(|it| Vec::from_iter(it.lines()));
        let diff = TextDiff::configure().timeout(DIFF_TIME).diff_slices(&before, &after);
        let owned = |lines: &[&str]| lines.iter().map(ToString::to_string).collect();
        Vec::from_iter(diff.ops().iter().map(|run| LineRun {
            same: run.tag() == DiffTag::Equal,
            before: owned(&before[run.old_range()]),
            after: owned(&after[run.new_range()]),
        }))
    };
    Ok(Json(RequestWork::current().run(compare).await?))
}
