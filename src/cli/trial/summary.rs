//! A trial's counts in words.

use compound_api::{AttachedTrial, FailureSide, TrialCounts, TrialFailure, TrialLossKind};

use crate::cli::terminal::{BAD, GOOD, WARY, aligned, printable, styled};

/// One thing that happens at one field.
pub struct TrialRow<'a> {
    pub count: u64,
    pub path: &'a str,
    pub outcome: String,
    pub positions: &'a [String],
}

/// `1000 records: 990 converted, 10 failed`
pub fn headline(counts: &TrialCounts) -> String {
    let TrialCounts { records, converted, tombstones, other_schemas, .. } = *counts;
    let plural = |number: u64| if number == 1 { "" } else { "s" };
    let failed = counts.failed();
    let mut line =
        format!("{records} record{}: {converted} converted, {failed} failed", plural(records));
    if let Some(back) = &counts.round_trip {
        line += &format!("; {} came back", back.converted);
    }
    if tombstones > 0 {
        line += &format!("; {tombstones} tombstone{}", plural(tombstones));
    }
    if other_schemas > 0 {
        line += &format!("; {other_schemas} of other schemas passed over");
    }
    line
}

/// The gravest first.
pub fn rows(counts: &TrialCounts) -> Vec<TrialRow<'_>> {
    let row = |count, path, outcome: &str| TrialRow {
        count,
        path,
        outcome: outcome.to_owned(),
        positions: &[],
    };
    let mut rows = Vec::from_iter(counts.failures.iter().map(|it| failure(it, "")));
    rows.extend(counts.losses.iter().map(|loss| {
        let outcome = match loss.kind {
            TrialLossKind::Dropped => "dropped",
            TrialLossKind::Rounded => "rounded",
            TrialLossKind::Defaulted => "defaulted: a null became a value",
            TrialLossKind::Merged => "merged: other values give the same result",
        };
        row(loss.count, &*loss.path, outcome)
    }));
    if let Some(back) = &counts.round_trip {
        rows.extend(back.failures.iter().map(|it| failure(it, " on the way back")));
        rows.extend(
            back.unrestored
                .iter()
                .map(|it| row(it.count, &it.path, "not restored by the way back")),
        );
    }
    rows
}

fn failure<'a>(failure: &'a TrialFailure, way: &str) -> TrialRow<'a> {
    let TrialFailure { path, side, reason, count, positions } = failure;
    let verb = if *side == FailureSide::Source { "unreadable" } else { "fails" };
    TrialRow { count: *count, path, outcome: format!("{verb}{way}: {reason}"), positions }
}

pub fn lines(counts: &TrialCounts) -> Vec<String> {
    let table = table(counts);
    let style = match () {
        _ if counts.failed() > 0 => BAD,
        _ if table.is_empty() => GOOD,
        _ => WARY,
    };
    let gap = (!table.is_empty()).then(String::new);
    [styled(style.bold(), headline(counts))].into_iter().chain(gap).chain(table).collect()
}

pub fn attached_lines(trial: &AttachedTrial) -> Vec<String> {
    let title = format!("On {}, by {}. {}", trial.input, trial.by, headline(&trial.counts));
    let table = table(&trial.counts).into_iter().map(|line| format!("  {line}"));
    [printable(title)].into_iter().chain(table).collect()
}

fn table(counts: &TrialCounts) -> Vec<String> {
    let rows = rows(counts);
    let first = if rows.iter().any(|it| !it.positions.is_empty()) { "FIRST AT" } else { "" };
    let headings = ["RECORDS", "FIELD", "OUTCOME", first].map(str::to_owned);
    let headings = (!rows.is_empty()).then_some(headings);
    aligned(headings.into_iter().chain(rows.into_iter().map(|row| {
        [row.count.to_string(), row.path.to_owned(), row.outcome, row.positions.join(", ")]
    })))
}
