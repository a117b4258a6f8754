//! The report for a terminal or a log.

use compound_api::{DifferenceKind, SchemaDifference};

use crate::cli::check::displayed_mapping::DisplayedMapping;
use crate::cli::check::file_changes::FileChange;
use crate::cli::check::findings::{CheckFinding, Severity};
use crate::cli::check::report::{CheckReport, CheckStatus, SubjectReport};
use crate::cli::check::trials::TriedRevision;
use crate::cli::terminal::{BAD, BOLD, DIM, GOOD, WARY, printable, quoted_stl, styled};
use crate::cli::trial::summary::attached_lines;

pub(super) fn render(report: &CheckReport) -> String {
    let mut lines = outcomes(report);
    lines.push(styled(if report.accepted { GOOD } else { BAD }.bold(), report.summary()));
    lines.extend(report.next_steps().map(str::to_owned));
    lines.join("\n") + "\n"
}

/// The gravest last, next to the summary, where the end of a log shows them. Ends with a blank line.
pub fn outcomes(report: &CheckReport) -> Vec<String> {
    let mut outcomes = Vec::from_iter(&report.results);
    outcomes.sort_by_key(|outcome| outcome.status);
    let mut lines = Vec::<String>::new();
    for block in outcomes.into_iter().map(outcome) {
        let gap = (block.len() > 1).then(String::new);
        if lines.last().is_some_and(|last| !last.is_empty()) {
            lines.extend(gap.clone());
        }
        lines.extend(block.into_iter().chain(gap));
    }
    if lines.last().is_some_and(|last| !last.is_empty()) {
        lines.push(String::new());
    }
    lines
}

pub(super) fn outcome(outcome: &SubjectReport) -> Vec<String> {
    let (style, mark) = match outcome.status {
        CheckStatus::Unchanged => (DIM, '='),
        CheckStatus::Accepted => (GOOD, '✓'),
        CheckStatus::Refused | CheckStatus::Failed => (BAD, '✗'),
    };
    let file = outcome.file_if_telling().map(|file| styled(DIM, format!(" ({file})")));
    let (subject, file) = (styled(BOLD, &outcome.subject), file.unwrap_or_default());
    let title =
        format!("{} {subject}{file}: {}", styled(style, mark), styled(style, outcome.headline()));

    let (met, unmet): (Vec<_>, Vec<_>) = outcome.mappings.iter().partition(|it| it.status.is_met());
    let mut paragraphs: Vec<Vec<String>> = vec![
        outcome.changes().map(change).collect(),
        outcome.files.iter().flat_map(file_change).collect(),
        outcome.findings.iter().map(finding).collect(),
        met.into_iter().map(heading).collect(),
    ];
    paragraphs.extend(unmet.into_iter().map(proposal));
    paragraphs.extend(outcome.tried.iter().map(trials));
    paragraphs.push(outcome.written.iter().map(printable).collect());

    let mut lines = vec![title];
    for paragraph in paragraphs.into_iter().filter(|paragraph| !paragraph.is_empty()) {
        lines.extend((lines.len() > 1).then(String::new));
        lines.extend(paragraph.into_iter().map(|line| format!("  {line}")));
    }
    lines
}

pub fn change(change: &SchemaDifference) -> String {
    let mark = match change.kind {
        DifferenceKind::Added => styled(GOOD, '+'),
        DifferenceKind::Removed => styled(BAD, '-'),
        DifferenceKind::Meaning => styled(WARY, '!'),
        _ => styled(WARY, '~'),
    };
    format!("{mark} {}", printable(&change.text))
}

fn file_change(FileChange { file, kind, diff }: &FileChange) -> Vec<String> {
    let lines = diff.iter().map(|line| {
        let style = match line.chars().next() {
            Some('+') => GOOD,
            Some('-') => BAD,
            _ => DIM,
        };
        format!("  {} {}", styled(DIM, '│'), styled(style, line.trim_end()))
    });
    [format!("{} is {kind}", styled(BOLD, file.display()))].into_iter().chain(lines).collect()
}

pub fn warning(found: &CheckFinding) -> Option<String> {
    (found.severity == Severity::Warning).then(|| finding(found))
}

fn finding(finding: &CheckFinding) -> String {
    let style = match finding.severity {
        Severity::Error => BAD,
        Severity::Warning => WARY,
        Severity::Notice => DIM,
    };
    let (severity, place) = (styled(style, finding.severity), printable(finding.place()));
    format!("{severity}: {place}: {}", printable(&finding.message))
}

fn heading(mapping: &DisplayedMapping) -> String {
    let state = styled(if mapping.status.is_met() { GOOD } else { WARY }, &mapping.state);
    format!("{}: {state}", styled(BOLD, &mapping.title))
}

fn proposal(mapping: &DisplayedMapping) -> Vec<String> {
    let mut lines = vec![heading(mapping)];
    lines.extend(quoted_stl(mapping.stl.iter().map(String::as_str)));
    lines.extend(
        mapping
            .warnings
            .iter()
            .map(|it| format!("  {}: {}", styled(WARY, "warning"), printable(it))),
    );
    lines.extend(mapping.url.iter().map(|url| format!("  Review it at {url}")));
    lines
}

fn trials(tried: &TriedRevision) -> Vec<String> {
    let body = tried.trials.iter().flat_map(attached_lines).chain(tried.demand());
    let title = styled(BOLD, format!("Trials of {}", tried.title));
    [title].into_iter().chain(body.map(|line| format!("  {line}"))).collect()
}
