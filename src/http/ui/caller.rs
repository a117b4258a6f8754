//! Who is signed in, and what they may not do. The routes that act check for themselves.

use std::collections::BTreeMap;

use axum::Json;
use axum::extract::State;
use serde::{Deserialize, Serialize};

use crate::http::confluent::query::Params;
use crate::http::error::ApiResult;
use crate::http::{App, Authentication};
use crate::registry::{Caller, Registry, Result, View, ensure_may_approve};
use crate::store::{Context, MappingId, Right, Subject};

/// With neither, the answer is about any subject.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct CallerQuery {
    subject: Option<String>,
    mapping: Option<MappingId>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct CallerBody {
    /// None on a server without authentication.
    name: Option<String>,
    /// The reason against each action that would be refused.
    refusals: BTreeMap<&'static str, String>,
    separate_approver: bool,
    requires_trial: bool,
    has_llm: bool,
}

pub async fn caller(
    State(App(app)): State<App>,
    registry: Registry,
    Params(query): Params<CallerQuery>,
) -> ApiResult<Json<CallerBody>> {
    let caller = registry.caller().clone();
    let is_known = matches!(app.authentication, Authentication::Required(_));
    let subject = registry.read(|view| query.subject(view)).await?;
    let view = registry.view();
    Ok(Json(CallerBody {
        name: is_known.then(|| caller.actor().to_string()),
        refusals: registry.compute(move |view| refusals(view, &caller, &query)).await?,
        separate_approver: view.gate().separate_approver,
        requires_trial: subject.filter(|it| view.shows(it)).and_then(|it| view.requires_trial(&it))
            == Some(true),
        has_llm: app.llm.is_some(),
    }))
}

impl CallerQuery {
    fn subject(&self, view: &View) -> Result<Option<Subject>> {
        let mapping = self.mapping.map(|id| view.mapping(id)).transpose()?;
        let named = self.subject.as_ref().map(|name| Subject::parse(name, &Context::default()));
        Ok(mapping.map(|it| it.subject.clone()).or(named.map(|it| view.resolve_alias(&it))))
    }
}

fn refusals(
    view: &View,
    caller: &Caller,
    query: &CallerQuery,
) -> Result<BTreeMap<&'static str, String>> {
    let mapping = query.mapping.map(|id| view.mapping(id)).transpose()?;
    let subject = query.subject(view)?;
    let has = |right| match &subject {
        Some(subject) => caller.ensure(right, subject),
        None => caller.ensure_somewhere(right),
    };
    let writes = |right| has(right).and(subject.iter().try_for_each(|it| view.ensure_writable(it)));
    let is_no_author = mapping.map_or(Ok(()), |it| ensure_may_approve(view, it, &caller.actor()));
    let outcomes = [
        ("register", writes(Right::Register)),
        ("edit", writes(Right::Edit)),
        ("askLlm", writes(Right::Edit).and(has(Right::Llm))),
        ("reject", writes(Right::Approve)),
        ("approve", writes(Right::Approve).and(is_no_author)),
        ("revoke", has(Right::Approve)),
        ("configure", writes(Right::Admin)),
        ("audit", caller.ensure_everywhere(Right::Read)),
        ("webhooks", caller.ensure_everywhere(Right::Admin)),
    ];
    let refused = outcomes.into_iter().filter_map(|(action, it)| Some((action, it.err()?)));
    Ok(refused.map(|(action, error)| (action, error.to_string())).collect())
}
