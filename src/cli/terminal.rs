//! Text for people to read. It is coloured only on a terminal.

use std::fmt::Display;
use std::io::{self, Write};
use std::iter;

use anstyle::{AnsiColor, Style};
use jiff::Timestamp;
use serde::Serialize;

pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
pub const GOOD: Style = AnsiColor::Green.on_default();
pub const WARY: Style = AnsiColor::Yellow.on_default();
pub const BAD: Style = AnsiColor::Red.on_default();

/// A reader that has left, such as `head`, must not turn a refusal into a success.
pub fn print(text: &str) -> io::Result<()> {
    match anstream::stdout().write_all(text.as_bytes()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        outcome => outcome,
    }
}

pub fn print_lines(lines: impl IntoIterator<Item = String>) -> io::Result<()> {
    print(&String::from_iter(lines.into_iter().map(|line| line + "\n")))
}

pub fn print_json(value: &impl Serialize) -> anyhow::Result<()> {
    Ok(print_lines([serde_json::to_string_pretty(value)?])?)
}

/// Users' text on one line, with nothing in it that commands a terminal or reorders what it shows.
pub fn printable(text: impl Display) -> String {
    let shown = |character: char| match character {
        '\t' | '\n' | '\r' => ' ',
        '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}' => '\u{fffd}',
        _ if character.is_control() => '\u{fffd}',
        _ => character,
    };
    text.to_string().chars().map(shown).collect()
}

pub fn styled(style: Style, text: impl Display) -> String {
    format!("{style}{}{style:#}", printable(text))
}

/// `1 field`, `2 fields`.
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

pub fn minute(at: Timestamp) -> String {
    at.strftime("%F %R UTC").to_string()
}

/// `1, 2, 3`.
pub fn listed(items: impl IntoIterator<Item = impl Display>) -> String {
    Vec::from_iter(items.into_iter().map(|item| item.to_string())).join(", ")
}

/// STL behind a bar, with what needs a reviewer's eye picked out.
pub fn quoted_stl<'a>(lines: impl Iterator<Item = &'a str>) -> impl Iterator<Item = String> {
    lines.map(|line| {
        let style = match line.trim_start() {
            line if line.starts_with("-- review:") => WARY,
            line if line.starts_with("MISSING") => BAD,
            line if line.starts_with("--") => DIM,
            _ => Style::new(),
        };
        format!("  {} {}", styled(DIM, '│'), styled(style, line)).trim_end().to_owned()
    })
}

pub fn table<const N: usize>(
    headings: [&str; N],
    rows: impl IntoIterator<Item = [String; N]>,
) -> Vec<String> {
    aligned([headings.map(str::to_owned)].into_iter().chain(rows))
}

/// A line for each row, without the columns that are empty throughout.
pub fn aligned<const N: usize>(rows: impl IntoIterator<Item = [String; N]>) -> Vec<String> {
    let rows = Vec::from_iter(rows.into_iter().map(|cells| cells.map(printable)));
    let widths: [usize; N] = std::array::from_fn(|column| {
        rows.iter().map(|cells| cells[column].chars().count()).max().unwrap_or(0)
    });
    let line = |cells: &[String; N]| {
        let shown = cells.iter().zip(widths).filter(|&(_, width)| width > 0);
        // `format!` panics on a width past 65,535.
        let padded =
            shown.flat_map(|(cell, width)| cell.chars().chain(iter::repeat(' ')).take(width + 2));
        String::from_iter(padded).trim_end().to_owned()
    };
    rows.iter().map(line).collect()
}

/// The `--output` of a command that only shows something.
#[derive(Clone, Copy, Default, PartialEq, clap::ValueEnum)]
pub enum TextOrJson {
    #[default]
    Text,
    Json,
}

impl TextOrJson {
    pub fn print<T: Serialize>(
        self,
        value: &T,
        lines: impl FnOnce(&T) -> Vec<String>,
    ) -> anyhow::Result<()> {
        match self {
            Self::Text => Ok(print_lines(lines(value))?),
            Self::Json => print_json(value),
        }
    }
}
