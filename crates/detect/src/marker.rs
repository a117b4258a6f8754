//! The words that stand for a missing value among numbers, dates or booleans. In text they are text.

const MARKERS: [&str; 26] = [
    "", "n/a", "na", "n.a.", "null", "(null)", "none", "nil", "nan", "nat", "<na>", "\\n", "-",
    "--", "–", "—", "?", ".", "#n/a", "#div/0!", "#value!", "#ref!", "#num!", "#name?", "#null!",
    "missing",
];

pub(super) fn is_missing_marker(text: &str) -> bool {
    MARKERS.iter().any(|marker| text.eq_ignore_ascii_case(marker)) || is_infinity(text)
}

/// JSON has no way to write it, so it is as good as missing, and worth a warning.
pub(super) fn is_infinity(text: &str) -> bool {
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    unsigned.eq_ignore_ascii_case("inf") || unsigned.eq_ignore_ascii_case("infinity")
}
