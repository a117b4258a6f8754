//! The trials of the mappings that a check shows.

use compound_api::{AttachedTrial, NeedStatus};
use compound_client::Client;
use serde::Serialize;

use super::checked_schema::CheckedSchema;
use crate::cli::mappings::MappingsApi;
use crate::cli::project::ProjectSchema;
use crate::http::api::{MappingBody, MappingSummary};

/// A revision that has trials, or needs one.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct TriedRevision {
    pub id: i32,
    pub revision: i32,
    /// `the mapping from … to …`
    #[serde(skip)]
    pub title: String,
    pub needs_trial: bool,
    pub trials: Vec<AttachedTrial>,
}

impl TriedRevision {
    /// For the mappings that the version needs, and those whose files have changed. A file has only
    /// the trials that ran its very text.
    pub fn all(
        client: &Client,
        entry: &ProjectSchema,
        checked: &CheckedSchema,
    ) -> anyhow::Result<Vec<Self>> {
        let needs = &checked.judgement.verdict.mappings;
        if checked.files.is_empty() && needs.iter().all(|need| need.stored.is_none()) {
            return Ok(Vec::new());
        }
        let (mappings, mut shown) = (MappingsApi(client), Vec::new());
        for stored in mappings.list::<MappingSummary>(Some(&entry.subject), None)?.iter().rev() {
            let ends = (&stored.source.id(), &stored.target.id());
            let file = entry.mappings.files.iter().find(|file| file.pins() == Some(ends));
            let need =
                needs.iter().find(|it| it.stored.as_ref().is_some_and(|it| it.id == stored.id));
            let status = need.map(|need| need.status);
            let file =
                file.filter(|it| status == Some(NeedStatus::Given) || checked.is_changed(it));
            shown.extend(match (file, status) {
                (Some(file), _) => mappings.revision_with_text(stored, &file.body())?,
                (None, Some(status)) => {
                    let in_force = stored.approved_revision.filter(|_| status.is_met());
                    Some(mappings.get(stored.id, in_force)?)
                }
                (None, None) => None,
            });
        }
        let shown = shown.into_iter().filter(|it| it.needs_trial || !it.trials.is_empty());
        Ok(shown.map(Self::new).collect())
    }

    fn new(MappingBody { summary, needs_trial, trials, .. }: MappingBody) -> Self {
        let MappingSummary { id, revision, source, target, .. } = summary;
        let title = format!("the mapping from {source} to {target}");
        Self { id, revision, title, needs_trial, trials }
    }

    /// What it takes before it can be approved.
    pub fn demand(&self) -> Option<String> {
        let Self { id, revision, .. } = self;
        self.needs_trial.then(|| {
            format!("It needs one before approval: `compound trial --proposal {id} --revision {revision} --attach FILE`")
        })
    }
}
