//! The words of a name.

/// Splits at punctuation, at changes of case and around digits: `HTTPStatus2xx` has four words.
pub fn split(text: &str) -> Vec<&str> {
    let mut words = Vec::new();
    for run in text.split(|c: char| !c.is_alphanumeric()).filter(|run| !run.is_empty()) {
        let letters: Vec<(usize, char)> = run.char_indices().collect();
        let lower = |at: usize| letters.get(at).is_some_and(|(_, c)| c.is_lowercase());
        let mut start = 0;
        for (at, pair) in letters.windows(2).enumerate() {
            let ((_, before), (offset, letter)) = (pair[0], pair[1]);
            let plural = letters.get(at + 2).is_some_and(|&(_, c)| c == 's') && !lower(at + 3);
            let opens_word =
                letter.is_uppercase() && (before.is_lowercase() || (lower(at + 2) && !plural));
            if opens_word || before.is_numeric() != letter.is_numeric() {
                words.push(&run[start..offset]);
                start = offset;
            }
        }
        words.push(&run[start..]);
    }
    words
}
