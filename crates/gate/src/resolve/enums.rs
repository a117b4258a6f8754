//! Pairs the symbols of two enums: by number in Protobuf, and otherwise by name.

use compound_schema::model::{Enum, Symbol};
use compound_stl::syntax::{Command, Literal, TypeName};
use foldhash::{HashMap, HashSet};

use super::{FindingKind, ResolvedPlace, ValueChange};

/// How many symbols a reason lists.
const NAMED: usize = 5;

pub(super) fn pair(entry: ResolvedPlace, ours: &Enum, theirs: &Enum) -> ResolvedPlace {
    let is_numbered = |it: &Enum| it.symbols.iter().all(|symbol| symbol.number.is_some());
    match is_numbered(ours) && is_numbered(theirs) {
        true => by_number(entry, ours, theirs),
        false => by_name(entry, ours, theirs),
    }
}

fn by_name(mut entry: ResolvedPlace, ours: &Enum, theirs: &Enum) -> ResolvedPlace {
    let known = HashSet::from_iter(theirs.names());
    let (kept, lost): (Vec<_>, Vec<_>) = ours.names().partition(|name| known.contains(name));
    if lost.is_empty() {
        return entry;
    }
    let loses = format!("it loses {}", list(&lost));
    if known.len() > kept.len() {
        entry.note(
            FindingKind::Doubtful(ValueChange::HiddenRename),
            format!("{loses} while other symbols come"),
        );
    }
    match &theirs.default {
        Some(default) => {
            let pairs = kept.iter().map(|name| (text(name), text(name))).collect();
            entry.step(|to| Command::Link { to, pairs, otherwise: Some(text(default)) });
            entry.noting(FindingKind::Lossy, format!("{loses}, which is then read as {default}"))
        }
        None if kept.is_empty() => entry.noting(FindingKind::Open, "it keeps none of its symbols"),
        None => {
            entry.cast(TypeName::Enum);
            entry.noting(FindingKind::Partial, loses)
        }
    }
}

fn by_number(mut entry: ResolvedPlace, ours: &Enum, theirs: &Enum) -> ResolvedPlace {
    let exact = HashSet::from_iter(theirs.symbols.iter().map(|it| (&it.name, it.number)));
    let numbered =
        HashMap::from_iter(theirs.symbols.iter().rev().map(|it| (it.number, it.name.as_str())));
    let is_kept = |symbol: &Symbol| exact.contains(&(&symbol.name, symbol.number));
    if ours.is_open && !theirs.is_open {
        entry.note(FindingKind::Partial, "it no longer holds a number that has no symbol");
    }
    if ours.symbols.iter().all(is_kept) {
        return entry;
    }
    let still_named =
        HashSet::from_iter(ours.symbols.iter().filter(|it| is_kept(it)).map(|it| it.number));
    let (mut pairs, mut lost, mut renamed) = (Vec::new(), Vec::new(), None);
    for symbol in &ours.symbols {
        let (name, number) = (symbol.name.as_str(), symbol.number.unwrap_or_default());
        match numbered.get(&symbol.number) {
            _ if is_kept(symbol) => pairs.push((text(name), text(name))),
            Some(heir) => {
                pairs.push((text(name), text(heir)));
                if !still_named.contains(&symbol.number) {
                    renamed.get_or_insert_with(|| {
                        format!("number {number} was {name}, and is {heir}")
                    });
                }
            }
            None => {
                lost.push(name);
                pairs.extend(theirs.is_open.then(|| (text(name), text(&number.to_string()))));
            }
        }
    }
    if let Some(reason) = renamed {
        entry.note(FindingKind::Doubtful(ValueChange::ReusedNumber), reason);
    }
    match (&lost[..], theirs.is_open) {
        ([], _) => {}
        (_, true) => {
            entry.note(FindingKind::Lossy, format!("it keeps only the number of {}", list(&lost)))
        }
        (_, false) if pairs.is_empty() => {
            entry.note(FindingKind::Open, "it keeps none of its numbers")
        }
        (_, false) => {
            // A LINK must list every symbol of an enum, and refuses the text that it does not list.
            entry.cast(TypeName::String);
            entry.note(FindingKind::Partial, format!("it loses {}", list(&lost)));
        }
    }
    entry.step(|to| Command::Link { to, pairs, otherwise: None });
    entry
}

fn list(names: &[&str]) -> String {
    match names.split_at_checked(NAMED) {
        Some((first, rest @ [_, ..])) => format!("{} and {} more", first.join(", "), rest.len()),
        _ => names.join(", "),
    }
}

pub(super) fn text(name: &str) -> Literal {
    Literal::Text(name.to_owned())
}
