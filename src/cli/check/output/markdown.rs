//! The report for a pull request, in the Markdown of GitHub and GitLab.

use std::cmp::Reverse;

use compound_api::AttachedTrial;

use crate::cli::check::displayed_mapping::DisplayedMapping;
use crate::cli::check::findings::Severity;
use crate::cli::check::report::{CheckReport, CheckStatus, SubjectReport};
use crate::cli::check::trials::TriedRevision;
use crate::cli::terminal::printable;
use crate::cli::trial::summary::{headline, rows};

/// The review page has them all.
const MAX_TRIAL_ROWS: usize = 20;

pub fn render(report: &CheckReport) -> String {
    let mut blocks = vec![format!("## {} {}", mark(report.accepted), report.summary())];
    let mut outcomes = Vec::from_iter(report.results.iter().filter(|it| !it.is_quiet()));
    outcomes.sort_by_key(|outcome| Reverse(outcome.status));
    blocks.extend(outcomes.into_iter().flat_map(outcome));
    blocks.extend(report.next_steps().map(|step| format!("**Next:** {step}")));
    blocks.retain(|block| !block.is_empty());
    blocks.join("\n\n") + "\n"
}

fn outcome(outcome: &SubjectReport) -> Vec<String> {
    let mark = mark(outcome.status <= CheckStatus::Accepted);
    let changes = outcome.changes().map(|change| format!("- {}", prose(&change.text)));
    let findings = outcome.findings.iter().map(|finding| {
        let label = match finding.severity {
            Severity::Error => "**Error**",
            Severity::Warning => "**Warning**",
            Severity::Notice => "Notice",
        };
        format!("- {label} in {}: {}", code(&finding.place()), prose(&finding.message))
    });
    let list = |title: &str, items: Vec<String>| match items.is_empty() {
        true => String::new(),
        false => format!("{title}\n\n{}", items.join("\n")),
    };
    let mut blocks = vec![
        format!("### {mark} {}: {}", code(&outcome.subject), plain(&outcome.headline())),
        list(&format!("Changes in {}:", code(&outcome.file.to_string_lossy())), changes.collect()),
        list("Findings:", findings.collect()),
    ];
    for change in &outcome.files {
        blocks.push(format!("**{} is {}**", code(&change.file.to_string_lossy()), change.kind));
        blocks.extend(fenced("diff", &change.diff));
    }
    blocks.extend(outcome.mappings.iter().flat_map(mapping));
    blocks.extend(outcome.tried.iter().flat_map(trials));
    blocks
}

fn mapping(mapping: &DisplayedMapping) -> Vec<String> {
    let link = mapping.url.as_ref().map(|url| format!(" ([review](<{url}>))")).unwrap_or_default();
    let mut blocks =
        vec![format!("**{}**: {}{link}", plain(&mapping.title), plain(&mapping.state))];
    // SQL's highlighting suits STL's comments, strings and keywords.
    blocks.extend(fenced("sql", &mapping.stl));
    blocks.extend(mapping.warnings.iter().map(|warning| format!("> {}", prose(warning))));
    blocks
}

fn trials(tried: &TriedRevision) -> Vec<String> {
    let mut blocks = vec![format!("**Trials of {}**", plain(&tried.title))];
    blocks.extend(tried.trials.iter().flat_map(trial));
    blocks.extend(tried.demand().as_deref().map(prose));
    blocks
}

fn trial(AttachedTrial { input, by, counts, .. }: &AttachedTrial) -> [String; 2] {
    let rows = rows(counts);
    let mut lines = Vec::from_iter(
        rows.iter()
            .take(MAX_TRIAL_ROWS)
            .map(|row| format!("- {}, in {}: {}", code(row.path), row.count, prose(&row.outcome))),
    );
    let more = rows.len() - lines.len();
    lines.extend((more > 0).then(|| format!("- and {more} more")));
    [format!("On {}, by {}. {}", code(input), code(by), headline(counts)), lines.join("\n")]
}

fn fenced(language: &str, lines: &[String]) -> Option<String> {
    let text = Vec::from_iter(lines.iter().map(printable)).join("\n");
    let fence = "`".repeat(longest_run(&text).max(2) + 1);
    (!lines.is_empty()).then(|| format!("{fence}{language}\n{text}\n{fence}"))
}

fn mark(is_good: bool) -> char {
    if is_good { '✅' } else { '❌' }
}

/// A message, whose `quoted` names stay code. If a name has backticks itself, all is plain.
fn prose(text: &str) -> String {
    if text.contains("``") || text.matches('`').count() % 2 == 1 {
        return plain(text);
    }
    let parts = text.split('`').enumerate();
    parts.map(|(at, part)| if at % 2 == 0 { plain(part) } else { code(part) }).collect()
}

fn plain(text: &str) -> String {
    let mut escaped = String::new();
    for character in printable(text).chars() {
        if r"\`*_[]<>&|~#!$".contains(character) {
            escaped.push('\\');
        }
        escaped.push(character);
        // A backslash does not keep a name from being notified; a word joiner does.
        if character == '@' {
            escaped.push_str("&#8288;");
        }
    }
    escaped
}

fn code(text: &str) -> String {
    let longest = longest_run(text);
    let (ticks, space) = ("`".repeat(longest + 1), if longest > 0 { " " } else { "" });
    format!("{ticks}{space}{}{space}{ticks}", printable(text))
}

fn longest_run(text: &str) -> usize {
    text.split(|character| character != '`').map(str::len).max().unwrap_or(0)
}
