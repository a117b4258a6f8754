//! GitHub Actions' workflow commands, which put a finding on its line in a pull request.

use std::path::Path;

use super::text;
use crate::cli::check::findings::Severity;
use crate::cli::check::report::CheckReport;
use crate::cli::terminal::printable;

pub fn render(report: &CheckReport) -> String {
    // The runner obeys the older form of a command wherever it stands in a line.
    let mut out = text::render(report).replace("##[", "## [");
    for outcome in &report.results {
        for finding in &outcome.findings {
            let mut properties = vec![("file", in_workspace(&finding.file))];
            properties.extend(finding.line.map(|line| ("line", line.to_string())));
            properties.extend(finding.column.map(|column| ("col", column.to_string())));
            properties.push(("title", format!("{} ({})", outcome.subject, finding.code)));
            out += &command(finding.severity, &properties, [&finding.message]);
        }
        for change in &outcome.files {
            let title = format!("{} ({})", outcome.subject, change.kind);
            let properties = [("file", in_workspace(&change.file)), ("title", title)];
            let heading = format!("{} is {}", change.file.display(), change.kind);
            out +=
                &command(Severity::Notice, &properties, [&heading].into_iter().chain(&change.diff));
        }
        for mapping in outcome.mappings.iter().filter(|mapping| !mapping.status.is_met()) {
            let properties = [
                ("file", in_workspace(&outcome.file)),
                ("line", "1".to_owned()),
                ("title", format!("{} ({})", outcome.subject, mapping.state)),
            ];
            let lines = [&mapping.title].into_iter().chain(&mapping.stl).chain(&mapping.url);
            out += &command(Severity::Error, &properties, lines);
        }
    }
    out
}

pub fn failure(message: &str) -> String {
    command(Severity::Error, &[("title", "compound check".to_owned())], message.lines())
}

fn command(
    severity: Severity,
    properties: &[(&str, String)],
    lines: impl IntoIterator<Item = impl AsRef<str>>,
) -> String {
    let escape = |text: &str| printable(text).replace('%', "%25");
    let properties = properties.iter().map(|(name, value)| {
        format!("{name}={}", escape(value).replace(':', "%3A").replace(',', "%2C"))
    });
    let message = Vec::from_iter(lines.into_iter().map(|line| escape(line.as_ref()))).join("%0A");
    format!("::{severity} {}::{message}\n", Vec::from_iter(properties).join(","))
}

/// GitHub takes paths from the top of the repository, whatever a step's working directory.
fn in_workspace(file: &Path) -> String {
    let relative = || {
        let workspace = Path::new(&std::env::var_os("GITHUB_WORKSPACE")?).canonicalize().ok()?;
        // A file that was removed has no real path.
        let path =
            file.canonicalize().or_else(|_| Path::new(".").canonicalize().map(|it| it.join(file)));
        Some(path.ok()?.strip_prefix(workspace).ok()?.to_owned())
    };
    relative().as_deref().unwrap_or(file).display().to_string()
}
