//! JUnit XML, with a test case for each subject.

use anstream::adapter::strip_str;

use super::text;
use crate::cli::check::report::{CheckReport, CheckStatus, SubjectReport};
use crate::cli::terminal::printable;

pub fn render(report: &CheckReport) -> String {
    let tests = report.results.len();
    let (failures, errors) =
        (report.count(CheckStatus::Refused), report.count(CheckStatus::Failed));
    let cases = String::from_iter(report.results.iter().map(case));
    format!(
        r#"<?xml version="1.0" encoding="UTF-8"?>
<testsuites>
  <testsuite name="compound check" tests="{tests}" failures="{failures}" errors="{errors}">
{cases}  </testsuite>
</testsuites>
"#
    )
}

/// GitLab shows an element's text and not its `message`, so the text is the whole report.
fn case(outcome: &SubjectReport) -> String {
    let lines = text::outcome(outcome).into_iter().map(|line| escaped(strip_str(&line)));
    let (details, message) = (Vec::from_iter(lines).join("\n"), escaped(outcome.headline()));
    let body = match outcome.status {
        CheckStatus::Failed => format!(r#"<error message="{message}">{details}</error>"#),
        CheckStatus::Refused => format!(r#"<failure message="{message}">{details}</failure>"#),
        CheckStatus::Accepted | CheckStatus::Unchanged => {
            format!("<system-out>{details}</system-out>")
        }
    };
    let (name, file) = (escaped(&outcome.subject), escaped(outcome.file.display()));
    format!(
        r#"    <testcase classname="compound check" name="{name}" file="{file}">
      {body}
    </testcase>
"#
    )
}

fn escaped(text: impl std::fmt::Display) -> String {
    let text = printable(text).replace('&', "&amp;");
    text.replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}
