//! A mapping that a version needs, in the words that every format prints.

use compound_api::{NeedStatus, NeededMapping};

use super::checked_schema::{Baseline, CheckedSchema};
use crate::cli::mappings::page_url;
use crate::cli::project::ProjectSchema;
use crate::cli::terminal::count;

/// A mapping that the version needs.
pub struct DisplayedMapping {
    /// `Mapping from … to …`
    pub title: String,
    pub state: String,
    pub status: NeedStatus,
    /// Of the page to review it on.
    pub url: Option<String>,
    /// The proposal or the file, without the pins, which tell a reader nothing.
    pub stl: Vec<String>,
    pub warnings: Vec<String>,
}

impl DisplayedMapping {
    pub fn new(checked: &CheckedSchema, need: &NeededMapping, entry: &ProjectSchema) -> Self {
        let file = entry.mappings.meeting(need);
        let proposal = need.proposal.as_ref();
        let flagged =
            proposal.map_or(0, |it| it.fields.iter().filter(|field| field.review).count());
        let document = file.and_then(|file| file.document.as_ref());
        let mut state = match (need.status, file) {
            (NeedStatus::Given, Some(file)) if document.is_some_and(|it| it.is_waiver) => {
                format!("waived in {}", file.name())
            }
            (NeedStatus::Given, Some(file)) => match document.map_or(0, |it| it.examples.len()) {
                0 => format!("in {}", file.name()),
                examples => format!("in {}, {} passed", file.name(), count(examples, "example")),
            },
            (NeedStatus::Given | NeedStatus::Approved, _) => "approved".to_owned(),
            (NeedStatus::Waived, _) => "waived".to_owned(),
            (NeedStatus::Routine, _) => "routine, so it approves itself".to_owned(),
            (NeedStatus::Needed, _) => "needed".to_owned(),
            (NeedStatus::Proposed, _) => "awaits approval".to_owned(),
            (NeedStatus::Rejected, _) => "rejected".to_owned(),
        };
        if proposal.is_some_and(|it| it.verdict != compound_api::Completeness::Complete) {
            state += ", incomplete";
        }
        if flagged > 0 {
            state += &format!(", {} to review", count(flagged, "field"));
        }
        let given = file.filter(|_| need.status == NeedStatus::Given).map(|file| &file.text);
        let stl = given.or(proposal.map(|it| &it.stl)).into_iter().flat_map(|stl| stl.lines());
        let is_pin =
            |line: &str| line.starts_with("-- @source ") || line.starts_with("-- @target ");
        let (from, to) = (checked.basis.end(&need.source), checked.basis.end(&need.target));
        Self {
            title: format!("Mapping from {from} to {to}"),
            state,
            status: need.status,
            url: match (&checked.basis, &need.stored) {
                (Baseline::Registry(registry), Some(stored)) => Some(page_url(registry, stored.id)),
                _ => None,
            },
            stl: stl.filter(|line| !is_pin(line)).map(str::to_owned).collect(),
            warnings: proposal.map(|it| it.warnings.clone()).unwrap_or_default(),
        }
    }
}
