//! What the page needs to draw, edit and try a mapping. Nothing here stores anything.

use axum::Json;
use axum::extract::RawQuery;
use axum::response::{IntoResponse, Response};
use compound_api::{MappingReport, MappingTextError};
use compound_gate::MappingDocument;
use compound_mapper::{FieldChoice, synthetic_records};
use compound_schema::{Description, Parsed};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::http::api::{SchemaRef, infer};
use crate::http::error::ApiResult;
use crate::http::extract::{JsonBody, RawBody};
use crate::registry::{Error, Registry, View};
use crate::store::Context;

const SYNTHETIC_RECORDS: usize = 2;
const SAMPLES: usize = 50;

#[derive(Serialize)]
struct DescribedSchema<'m> {
    #[serde(flatten)]
    description: Description<'m>,
    /// Records made up from the schema.
    records: Vec<Value>,
    /// The full name of every message in a Protobuf file.
    messages: Vec<&'m str>,
}

pub async fn describe(
    registry: Registry,
    JsonBody(schema): JsonBody<SchemaRef>,
) -> ApiResult<Response> {
    let describe = move |view: &View| {
        let shape = schema.shape(view, &Context::default())?;
        let model = shape.model().map_err(Error::InvalidSchema)?;
        let messages = match shape.schema.parsed() {
            Parsed::Protobuf(file) => file.messages().into_iter().map(|(name, _)| name).collect(),
            _ => Vec::new(),
        };
        let (description, records) =
            (Description::of(&model), synthetic_records(&model, SYNTHETIC_RECORDS));
        Ok(Json(DescribedSchema { description, records, messages }).into_response())
    };
    Ok(registry.compute(describe).await?)
}

#[derive(Deserialize)]
pub struct ReviseRequest {
    source: SchemaRef,
    target: SchemaRef,
    stl: String,
    /// The last valid state, whose evidence carries over.
    earlier: MappingReport,
    /// An alternative in `earlier`, to take in place of `stl`.
    choice: Option<FieldChoice>,
}

#[derive(Serialize)]
pub struct ReviseReply {
    stl: String,
    /// There is one exactly when there are no mistakes.
    report: Option<MappingReport>,
    mistakes: Vec<MappingTextError>,
}

pub async fn revise(
    registry: Registry,
    JsonBody(revision): JsonBody<ReviseRequest>,
) -> ApiResult<Json<ReviseReply>> {
    let ReviseRequest { source, target, stl, earlier, choice } = revision;
    let revise = move |view: &View| {
        let home = Context::default();
        let (source, target) = (source.shape(view, &home)?, target.shape(view, &home)?);
        let stl = match &choice {
            None => stl.clone(),
            Some(choice) => {
                let model = source.model().map_err(Error::InvalidSchema)?;
                let chosen = choice.made_in(&earlier, &model);
                chosen.ok_or_else(|| {
                    Error::InvalidRequest("There is no such alternative".to_owned())
                })?
            }
        };
        let environments = view.environments();
        let verified = MappingDocument::parse(&stl)
            .and_then(|document| document.verify(&source, &target, &environments, Some(&earlier)));
        Ok(match verified {
            Ok(report) => ReviseReply { stl, report: Some(report), mistakes: Vec::new() },
            Err(mistakes) => ReviseReply { stl, report: None, mistakes },
        })
    };
    Ok(Json(registry.compute(revise).await?))
}

/// Some cleaned records of a data file, as its inferred JSON Schema describes them.
pub async fn sample(
    RawQuery(query): RawQuery,
    RawBody(file): RawBody,
) -> ApiResult<Json<Vec<Value>>> {
    let options = infer::InferQuery::of(query.as_deref())?;
    options.read(file, |inference, _| Ok(inference.sample(SAMPLES)?.1)).await.map(Json)
}
