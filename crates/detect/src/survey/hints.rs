//! Says why a field has a type that its owner may not expect.

use compound_schema::Path;
use heck::ToSnakeCase;

use super::Scalars;
use super::example_value::ExampleValue;
use super::tally::{MemberTallies, Tally};
use crate::error::quoted;

/// A spreadsheet's numbers for the days from 1954 to 2064.
const DAY_NUMBERS: std::ops::Range<f64> = 20_000.0..60_000.0;
const DATE_WORDS: [&str; 7] = ["date", "datetime", "timestamp", "day", "on", "at", "dob"];

/// For a file that is one object, such as an API's reply.
pub(super) fn about_document(root: &Tally) -> Option<String> {
    let (MemberTallies::Fields(fields), 1) = (&root.members, root.objects) else { return None };
    let has_records = |field: &Tally| field.elements.as_ref().is_some_and(|it| it.objects > 1);
    let (name, _) = fields.iter().find(|(_, field)| has_records(field))?;
    Some(format!("the file is one record; --records-at {} reads those in that array", quoted(name)))
}

/// For text in which `count` values are `what`: numbers, say.
pub(super) fn about_text(path: &Path, field: &Scalars, count: u64, what: &str) -> Option<String> {
    let values = field.values;
    let is_mostly_typed = count > 0 && count * 2 >= values;
    let Some(ExampleValue { quoted, position }) = field.first_text.as_deref() else {
        return is_mostly_typed.then(|| {
            format!("{path} is text because only {count} of its {values} values are {what}")
        });
    };
    let text = quoted.trim_matches('"');
    let cause = match text.as_bytes() {
        // A code such as 007 is text by right.
        [b'0', b'0'..=b'9', ..] if text.bytes().all(|byte| byte.is_ascii_digit()) => return None,
        _ if has_other_digits(text) => "has digits other than 0 to 9".to_owned(),
        _ if is_quantity(text) => "has a unit; PARSE can split that off".to_owned(),
        _ if is_mostly_typed => format!(
            "is unlike the {count} {what} among its {values} values; --nulls names values that mean null"
        ),
        _ => return None,
    };
    Some(format!("{path} is text because {quoted} ({position}) {cause}"))
}

/// For a table's column of numbers.
pub(super) fn about_numbers(path: &Path, field: &Scalars) -> Option<String> {
    let name = path.names().next_back()?.to_snake_case();
    let first = field.texts.first.as_deref()?;
    let day: f64 = first.replace(',', ".").parse().ok()?;
    let is_dated = name.rsplit('_').next().is_some_and(|word| DATE_WORDS.contains(&word))
        || name.starts_with("date_");
    (is_dated && DAY_NUMBERS.contains(&day)).then(|| {
        format!("{path} is a number, though {first} may be a spreadsheet's count of days; if so, save it as a date")
    })
}

/// Whether a text is like `$12.50` or `40 %`.
fn is_quantity(text: &str) -> bool {
    let number = text.trim_matches(['$', '€', '£', '¥', '%', ' ']);
    number.len() < text.len() && number.replace(',', "").parse::<f64>().is_ok()
}

/// Whether a text is like `１２．５`.
fn has_other_digits(text: &str) -> bool {
    text.chars().any(|it| it.is_numeric() && !it.is_ascii())
        && !text.chars().any(char::is_alphabetic)
}
