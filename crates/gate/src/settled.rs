//! A comment `-- settled: FIELD: DOUBT` says that someone has checked a doubt about a field.

use compound_api::MappingReport;
use foldhash::HashSet;

const COMMENT: &str = "-- settled:";
const EVIDENCE: &str = "settled: ";

/// Makes evidence of each doubt that the report's text settles, and a doubt again of any other.
pub(crate) fn settle_doubts(report: &mut MappingReport) {
    let comments = report.stl.lines().filter_map(|line| line.trim_start().strip_prefix(COMMENT));
    let settled = HashSet::from_iter(comments.map(on_one_line));
    for field in &mut report.fields {
        let chosen = &mut field.chosen;
        let earlier = chosen.evidence.extract_if(.., |it| it.starts_with(EVIDENCE));
        chosen.doubts.extend(earlier.map(|it| it[EVIDENCE.len()..].to_owned()));
        let is_settled =
            |doubt: &mut String| settled.contains(&on_one_line(&format!("{}: {doubt}", field.to)));
        let now = chosen.doubts.extract_if(.., is_settled);
        chosen.evidence.extend(now.map(|doubt| format!("{EVIDENCE}{doubt}")));
        field.review = !chosen.doubts.is_empty();
    }
}

/// Whether two texts differ, and only in which doubts are open and which are settled.
pub fn differ_only_in_doubts(one: &str, other: &str) -> bool {
    let is_kept = |line: &&str| {
        ![COMMENT, "-- review:"].iter().any(|comment| line.trim_start().starts_with(comment))
    };
    one != other && one.lines().filter(is_kept).eq(other.lines().filter(is_kept))
}

fn on_one_line(text: &str) -> String {
    Vec::from_iter(text.split_whitespace()).join(" ")
}
