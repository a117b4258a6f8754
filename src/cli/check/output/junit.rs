//! JUnit XML, with a test case for each subject.

use anstream::adapter::strip_str;
use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};

use super::text;
use crate::cli::check::report::{CheckReport, CheckStatus, SubjectReport};
use crate::cli::terminal::printable;

const NAME: &str = "compound check";

pub fn render(report: &CheckReport) -> anyhow::Result<String> {
    let (mut suite, mut whole) = (TestSuite::new(NAME), Report::new(NAME));
    suite.add_test_cases(report.results.iter().map(case));
    Ok(whole.add_test_suite(suite).to_string()?)
}

/// GitLab shows an element's text and not its `message`, so the text is the whole report.
fn case(subject: &SubjectReport) -> TestCase {
    let lines = text::outcome(subject).into_iter().map(|line| printable(strip_str(&line)));
    let details = Vec::from_iter(lines).join("\n");
    let mut case = TestCase::new(printable(&subject.subject), TestCaseStatus::success());
    case.set_classname(NAME);
    case.extra.insert("file".into(), printable(subject.file.display()).into());
    if let CheckStatus::Accepted | CheckStatus::Unchanged = subject.status {
        case.set_system_out(details);
    } else {
        let kind = if subject.status == CheckStatus::Failed {
            NonSuccessKind::Error
        } else {
            NonSuccessKind::Failure
        };
        case.status = TestCaseStatus::non_success(kind);
        case.status.set_message(printable(subject.headline())).set_description(details);
    }
    case
}
