//! The profile as a table for people, in which the file's text can never act as markup.

use compound_dataflow::csv_text::push_cell;
use serde_json::Value as Json;

use crate::DataFileError;
use crate::statistics::{FieldProfile, FileProfile};

const HEADINGS: [&str; 11] = [
    "field", "type", "nullable", "nulls", "distinct", "min", "max", "mean", "median", "examples",
    "notes",
];
const EXAMPLES: usize = 3;

pub(super) fn markdown(name: &str, profile: &FileProfile) -> String {
    let line = |cells: &[String]| format!("| {} |\n", cells.join(" | "));
    let rows = profile.fields.iter().map(|field| line(&row(field).map(|cell| escaped(&cell))));
    let heading = line(&HEADINGS.map(str::to_owned)) + &line(&HEADINGS.map(|_| "---".to_owned()));
    format!(
        "# {}\n\n{} rows. A figure after ~ is an estimate.\n\n{heading}{}",
        escaped(name),
        profile.rows,
        String::from_iter(rows)
    )
}

/// Whoever writes it out guards it as any other CSV.
pub(super) fn csv(profile: &FileProfile) -> Result<String, DataFileError> {
    let mut table = Vec::new();
    for row in [HEADINGS.map(str::to_owned)].into_iter().chain(profile.fields.iter().map(row)) {
        for (column, cell) in row.iter().enumerate() {
            table.extend((column > 0).then_some(b','));
            if !cell.is_empty() {
                push_cell(&mut table, cell.as_bytes());
            }
        }
        table.push(b'\n');
    }
    String::from_utf8(table).map_err(DataFileError::new)
}

fn row(field: &FieldProfile) -> [String; HEADINGS.len()] {
    let text = |json: &Json| json.as_str().map_or_else(|| json.to_string(), str::to_owned);
    let figure = |name: &str| {
        let mark = if field.approximate.contains(&name) { "~" } else { "" };
        field.statistics.get(name).map(|json| format!("{mark}{}", text(json))).unwrap_or_default()
    };
    let top = field.statistics.get("top").and_then(Json::as_array).into_iter().flatten();
    let key = if field.approximate.contains(&"candidate_key") {
        "likely a candidate key"
    } else {
        "candidate key"
    };
    let notes = [
        field.candidate_key.then(|| key.to_owned()),
        field.format.map(|format| format!("{format:?}").to_lowercase()),
        (!field.symbols.is_empty()).then(|| format!("one of {}", field.symbols.join(", "))),
        (!field.null_markers.is_empty())
            .then(|| format!("null is written {}", field.null_markers.join(", "))),
    ];
    [
        field.path.to_string(),
        field.kind.to_owned(),
        if field.nullable { "yes" } else { "no" }.to_owned(),
        field.nulls.to_string(),
        figure("distinct"),
        figure("min"),
        figure("max"),
        figure("mean"),
        figure("median"),
        Vec::from_iter(top.take(EXAMPLES).map(|entry| text(&entry["value"]))).join(", "),
        Vec::from_iter(notes.into_iter().flatten()).join("; "),
    ]
}

fn escaped(text: &str) -> String {
    let mut markdown = String::new();
    for (at, character) in text.char_indices() {
        // Within a word, an underscore is not emphasis.
        let is_inert = character == '_' && text[..at].ends_with(char::is_alphanumeric);
        match character {
            '<' => markdown.push_str("&lt;"),
            '&' => markdown.push_str("&amp;"),
            '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '~' | '$' if !is_inert => {
                markdown.extend(['\\', character])
            }
            _ if character.is_control() => markdown.push(' '),
            _ => markdown.push(character),
        }
    }
    markdown
}
