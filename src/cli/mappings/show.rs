//! Stored mappings, for a reviewer to read.

use compound_api::{CandidateReport, Completeness, FieldReport};

use crate::cli::terminal::{BOLD, DIM, WARY, minute, printable, quoted_stl, styled, table};
use crate::cli::trial::summary::attached_lines;
use crate::http::api::{MappingBody, MappingEvent, MappingSummary};
use crate::registry::MappingStatus;
use crate::store::MappingAction;

pub fn list(mappings: &[MappingSummary]) -> Vec<String> {
    if mappings.is_empty() {
        return vec!["There is no such mapping.".to_owned()];
    }
    let rows = mappings.iter().map(|it| {
        let to_review = match (it.status, it.verdict) {
            (MappingStatus::Proposed, Completeness::Complete) => it.flagged.to_string(),
            (MappingStatus::Proposed, _) => format!("{}, incomplete", it.flagged),
            _ => String::new(),
        };
        [
            it.id.to_string(),
            it.subject.clone(),
            it.source.to_string(),
            it.target.to_string(),
            it.revision.to_string(),
            it.status_word().to_owned(),
            to_review,
            format!("{} by {}", minute(it.updated_at), it.updated_by),
        ]
    });
    table(["ID", "SUBJECT", "FROM", "TO", "REVISION", "STATUS", "TO REVIEW", "UPDATED"], rows)
}

pub fn details(mapping: &MappingBody, url: &str) -> Vec<String> {
    let MappingSummary { id, revision, status, approved_revision, last_event, verdict, .. } =
        mapping.summary;
    let mut lines = vec![styled(BOLD, mapping.summary.sentence()), styled(DIM, url)];
    let in_force = approved_revision.filter(|approved| *approved != revision);
    lines.extend(in_force.map(|approved| format!("Consumers get revision {approved}.")));
    lines.push(String::new());
    lines.extend(quoted_stl(mapping.stl.lines()));

    let mut section = |title: &str, body: Vec<String>| {
        if !body.is_empty() {
            lines.extend([String::new(), styled(BOLD, title)]);
            lines.extend(body.into_iter().map(|line| format!("  {line}")));
        }
    };
    let doubtful = mapping.fields.iter().filter(|field| field.review);
    section("Fields in doubt", doubtful.flat_map(field).collect());
    section("Warnings", mapping.warnings.iter().map(printable).collect());
    section("Trials", mapping.trials.iter().flat_map(attached_lines).collect());
    section("History", mapping.history.iter().map(event).collect());
    let command = |rest: &str| format!("compound mappings {rest}");
    let seen = format!("{id} --revision {revision} --last-event {last_event}");
    let next = match (status, verdict) {
        (MappingStatus::Proposed, Completeness::Complete) => {
            let trial =
                format!("compound trial --proposal {id} --revision {revision} --attach FILE");
            let decisions = [format!("approve {seen}"), format!("reject {seen} --note WHY")];
            let decisions = decisions.map(|decision| command(&decision));
            mapping.needs_trial.then_some(trial).into_iter().chain(decisions).collect()
        }
        (MappingStatus::Proposed | MappingStatus::Rejected, _) => vec![
            command(&format!("show {id} --output stl > mapping.stl")),
            command(&format!("edit {id} mapping.stl --revision {revision}")),
            command(&format!("waive {seen} --note WHY")),
        ],
        _ => Vec::new(),
    };
    section("Next", next);
    lines
}

fn field(field: &FieldReport) -> Vec<String> {
    let origin = |candidate: &CandidateReport| match &candidate.from[..] {
        [] => "no source".to_owned(),
        from => printable(format!("{} ({:.0}%)", from.join(" and "), candidate.confidence * 100.0)),
    };
    let chosen = &field.chosen;
    let mut lines = vec![format!("{} ← {}", styled(BOLD, &field.to), origin(chosen))];
    lines.extend(
        chosen.doubts.iter().map(|it| format!("  {}     {}", styled(WARY, "doubt"), printable(it))),
    );
    lines.extend(
        chosen
            .evidence
            .iter()
            .map(|it| format!("  {}  {}", styled(DIM, "evidence"), printable(it))),
    );
    lines.extend(field.alternatives.iter().map(|it| {
        format!("  {}        {}: {}", styled(DIM, "or"), origin(it), printable(it.stl.join("; ")))
    }));
    lines
}

fn event(MappingEvent { action, revision, waiver, by, at, note }: &MappingEvent) -> String {
    let text = format!("{}revision {revision}", if *waiver { "the waiver in " } else { "" });
    let did = match action {
        MappingAction::Propose => format!("{by} proposed {text}"),
        MappingAction::Edit => format!("{by} wrote {text}"),
        MappingAction::Approve if !waiver => format!("{by} approved {text}"),
        MappingAction::Approve | MappingAction::Waive => {
            format!("{by} waived the mapping, in revision {revision}")
        }
        MappingAction::SelfApprove => format!("{text} is routine, and approved itself"),
        MappingAction::Reject => format!("{by} rejected {text}"),
        MappingAction::Revoke => format!("{by} revoked {text}"),
    };
    let note = if note.is_empty() { String::new() } else { format!(": {note}") };
    format!("{}  {}", styled(DIM, minute(*at)), printable(did + &note))
}
