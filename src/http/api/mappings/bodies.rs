//! A stored mapping as the API shows it.

use compound_api::{
    AttachedTrial, Completeness, FieldReport, MappingEnd, MappingExample, MappingReport,
};
use compound_gate::MappingDocument;
use compound_schema::Format;
use compound_stl::JsonCommand;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::http::api::timestamp;
use crate::registry::{
    MappingRevision, MappingStatus, Result, RouteStep, StoredCopy, StoredMapping, View,
};
use crate::store::{MappingAction, MappingId, RevisionNumber};

#[derive(Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct MappingSummary {
    pub id: MappingId,
    pub url: String,
    pub subject: String,
    pub source: MappingEnd,
    pub target: MappingEnd,
    pub revision: RevisionNumber,
    /// Of this revision.
    pub status: MappingStatus,
    /// The one in force, which an edit does not displace until it is approved.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub approved_revision: Option<RevisionNumber>,
    /// The length of its history. A decision names it to apply to this state alone.
    pub last_event: i32,
    pub verdict: Completeness,
    /// How many fields a reviewer should look at.
    pub flagged: usize,
    #[schema(value_type = String)]
    pub updated_at: Timestamp,
    pub updated_by: String,
    /// When it goes, if nobody decides on it.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<String>)]
    pub expires_at: Option<Timestamp>,
}

#[derive(Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct MappingBody {
    #[serde(flatten)]
    pub summary: MappingSummary,
    pub stl: String,
    #[schema(value_type = Vec<compound_api::openapi::JsonCommand>)]
    pub commands: Vec<JsonCommand>,
    pub fields: Vec<FieldReport>,
    pub warnings: Vec<String>,
    pub examples: Vec<MappingExample>,
    /// The steps that it was composed from. It stops when one of them is revoked or replaced.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub via: Vec<RouteStep>,
    pub schemas: MappedSchemas,
    /// Of this revision, oldest first.
    #[serde(default)]
    pub trials: Vec<AttachedTrial>,
    /// Whether the subject requires a trial before this revision is approved, and it has none.
    #[serde(default)]
    pub needs_trial: bool,
    /// Oldest first.
    pub history: Vec<MappingEvent>,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct MappedSchemas {
    pub source: SchemaText,
    pub target: SchemaText,
}

#[derive(Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct SchemaText {
    #[schema(value_type = compound_api::openapi::Format)]
    pub schema_type: Format,
    pub schema: String,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct MappingEvent {
    pub action: MappingAction,
    pub revision: RevisionNumber,
    /// Whether that revision is a waiver. To `approve` one is to waive the mapping.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub waiver: bool,
    pub by: String,
    #[schema(value_type = String)]
    pub at: Timestamp,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub note: String,
}

impl MappingSummary {
    pub fn of(view: &View, mapping: &StoredMapping) -> Result<Self> {
        let current = mapping.current()?;
        Ok(Self::new(view, mapping, current, current.report()?))
    }

    fn new(
        view: &View,
        mapping: &StoredMapping,
        revision: &MappingRevision,
        report: &MappingReport,
    ) -> Self {
        let last = mapping.events.last();
        Self {
            id: mapping.id,
            url: mapping.link().url,
            subject: mapping.subject.to_string(),
            source: view.end(&mapping.subject, &mapping.source.id),
            target: view.end(&mapping.subject, &mapping.target.id),
            revision: revision.number,
            status: mapping.status_of(revision),
            approved_revision: mapping.in_force().map(|approved| approved.number),
            last_event: mapping.last_event(),
            verdict: report.verdict,
            flagged: report.fields.iter().filter(|field| field.review).count(),
            updated_at: timestamp(last.map_or(0, |event| event.at_ms)),
            updated_by: last.map(|event| event.actor.clone()).unwrap_or_default(),
            expires_at: mapping.expires_at_ms().map(timestamp),
        }
    }
}

impl MappingBody {
    /// `report` is the revision's own, or that of a text which is not stored.
    pub fn new(
        view: &View,
        mapping: &StoredMapping,
        revision: &MappingRevision,
        report: &MappingReport,
    ) -> Self {
        let examples = MappingDocument::parse(&report.stl).into_iter().flat_map(|it| it.examples);
        let history = mapping.events.iter().map(|event| MappingEvent {
            action: event.action,
            revision: event.revision,
            waiver: mapping.revision(event.revision).is_ok_and(|it| it.is_waiver()),
            by: event.actor.clone(),
            at: timestamp(event.at_ms),
            note: event.note.clone(),
        });
        // A text that is not stored has not been tried.
        let trials = mapping.trials_of(revision).filter(|_| *revision.stl == report.stl);
        let trials = trials.map(|trial| AttachedTrial {
            input: trial.key.input.clone(),
            by: trial.key.actor.clone(),
            at: timestamp(trial.at_ms),
            counts: trial.counts.clone(),
        });
        let MappingReport { stl, commands, fields, mut warnings, .. } = report.clone();
        warnings.extend(mapping.objection().map(ToString::to_string));
        warnings.extend(view.rule_warnings(mapping));
        Self {
            summary: MappingSummary::new(view, mapping, revision, report),
            stl,
            commands,
            fields,
            warnings,
            examples: examples.map(|example| example.value).collect(),
            via: revision.steps().to_vec(),
            schemas: MappedSchemas {
                source: SchemaText::of(&mapping.source),
                target: SchemaText::of(&mapping.target),
            },
            trials: trials.collect(),
            needs_trial: view.needs_trial(mapping, revision),
            history: history.collect(),
        }
    }
}

impl SchemaText {
    pub fn of(copy: &StoredCopy) -> Self {
        Self { schema_type: copy.row.format, schema: copy.text().to_owned() }
    }
}
