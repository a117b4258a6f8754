//! The pairs that the schemas themselves declare, whatever the matchers make of them.

use compound_schema::Path;
use foldhash::HashMap;

use super::{FieldPair, explain};
use crate::profile::{ColumnProfile, TableProfile};

pub(crate) fn declared(
    source: &TableProfile,
    target: &TableProfile,
    same_subject: bool,
) -> Vec<FieldPair> {
    let (sources, targets) = (source.positions(), target.positions());
    // A field that is still there under its name has not been renamed.
    let gone = || {
        source.fields.iter().enumerate().filter(|(_, field)| !targets.contains_key(field.path()))
    };
    let by_alias: HashMap<&Path, usize> = gone()
        .flat_map(|(at, field)| field.column.aliases.iter().map(move |alias| (alias, at)))
        .collect();
    let by_number: HashMap<&[u32], usize> =
        gone().map(|(at, field)| (&field.column.numbers[..], at)).collect();
    let partner = |(at, field): (usize, &ColumnProfile)| {
        let aliased = || {
            field
                .column
                .aliases
                .iter()
                .find_map(|alias| sources.get(alias))
                .or(by_alias.get(field.path()))
        };
        let &from = sources
            .get(field.path())
            .or_else(aliased)
            .or(by_number.get(&field.column.numbers[..]))?;
        let pair = FieldPair { source: from, target: at, probability: FieldPair::DECLARED };
        declaration(&source.fields[from], field, same_subject).map(|_| pair)
    };
    target.fields.iter().enumerate().filter_map(partner).collect()
}

/// What declares two fields to be one.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Declaration {
    Alias,
    Path,
    Number,
}

impl Declaration {
    pub fn evidence(self) -> &'static str {
        match self {
            Self::Alias => "one declares the other as an alias",
            Self::Path => "two versions of one field",
            Self::Number => "same field number",
        }
    }
}

pub(crate) fn declaration(
    source: &ColumnProfile,
    target: &ColumnProfile,
    same_subject: bool,
) -> Option<Declaration> {
    let (from, to) = (&source.column, &target.column);
    let is_renamed = || {
        let explanation = explain(source, target);
        explanation.wording >= 0.5 && !explanation.contrasts
    };
    match () {
        () if to.aliases.contains(&from.path) || from.aliases.contains(&to.path) => {
            Some(Declaration::Alias)
        }
        () if !same_subject => None,
        () if from.path == to.path => Some(Declaration::Path),
        () if !from.numbers.is_empty() && from.numbers == to.numbers && is_renamed() => {
            Some(Declaration::Number)
        }
        () => None,
    }
}
