//! What a schema says of a table's columns, and which of its fields each column holds.

use compound_schema::model::{Encoding, Kind, Place};
use compound_schema::{Model, PathSegment};
use compound_stl::value::Date;
use foldhash::{HashMap, HashSet};
use indexmap::{IndexMap, IndexSet};

use super::parts::Part;
use super::{CsvRow, CsvTable};
use crate::names::folded;
use crate::{ColumnType, DataFileError, ReadOptions};

/// Where there is no schema, it is empty.
#[derive(Clone, Default)]
pub(crate) struct KnownColumns {
    /// By name, whether a column can hold any text.
    pub holds_text: HashMap<String, bool>,
    pub are_all_optional: bool,
    /// Those that are one cell each, by the names of their columns.
    pub fields: IndexMap<String, KnownField>,
}

#[derive(Clone)]
pub(crate) struct KnownField {
    pub kind: Kind,
    pub is_optional: bool,
    pub is_avro: bool,
    aliases: Vec<String>,
}

impl KnownColumns {
    pub fn of(source: &Model) -> Self {
        let are_all_optional = source.children(&source.root_place()).iter().all(is_optional);
        let mut known = Self { are_all_optional, ..Self::default() };
        for leaf in source.leaves() {
            let names = Vec::from_iter(leaf.path.steps().iter().map_while(|step| match step {
                PathSegment::Field(name) => Some(name.as_str()),
                _ => None,
            }));
            let (name, is_flat) = (names.join("."), names.len() == leaf.path.steps().len());
            let kind = &leaf.ty.kind;
            let is_text = matches!(kind, Kind::String | Kind::Enum(_) | Kind::Bytes | Kind::Any);
            known.holds_text.insert(name.clone(), !is_flat || is_text);
            if is_flat {
                known.fields.entry(name).or_insert_with(|| KnownField {
                    kind: kind.clone(),
                    is_optional: is_optional(&leaf),
                    is_avro: matches!(leaf.ty.encoding, Encoding::Avro { .. }),
                    aliases: leaf.field.map(|it| it.aliases.clone()).unwrap_or_default(),
                });
            }
        }
        known
    }

    pub(super) fn is_header(&self, row: &CsvRow) -> bool {
        row.cells().all(|name| self.holds_text.contains_key(name))
    }

    pub(super) fn rules_out(&self, header: &CsvRow, row: &CsvRow) -> bool {
        let is_typed = |name| self.holds_text.get(name) == Some(&false);
        header.cells().zip(row.cells()).any(|(name, cell)| is_typed(name) && !cell.is_empty())
    }

    /// Gives each column the name of its field, which it has as an alias or in another style.
    pub(super) fn rename(&self, columns: &mut [String]) {
        let taken: HashSet<String> = columns.iter().cloned().collect();
        let free = self.fields.iter().filter(|(name, _)| !taken.contains(*name));
        let mut free = Vec::from_iter(free.map(|(name, field)| (name, folded(name), field)));
        for by_alias in [true, false] {
            for column in columns.iter_mut().filter(|it| !self.fields.contains_key(*it)) {
                let style = folded(column);
                let found = free.iter().position(|(_, own_style, field)| match by_alias {
                    true => field.aliases.contains(column),
                    false => !style.is_empty() && *own_style == style,
                });
                if let Some(at) = found {
                    column.clone_from(free.remove(at).0);
                }
            }
        }
    }

    /// Names the columns of a file with no header. One that has too few leaves out its partitions.
    pub(super) fn name_in_order(&self, columns: &mut [String], part: Option<&Part>) {
        let part = part.filter(|_| columns.len() < self.fields.len());
        let is_held = |name: &&String| !part.is_some_and(|it| it.partitions.contains_key(*name));
        for (column, name) in columns.iter_mut().zip(self.fields.keys().filter(is_held)) {
            column.clone_from(name);
        }
    }

    /// Names a file's columns and partitions after their fields, and gives the names that they lost.
    pub(super) fn fit(
        &self,
        part: &mut Part,
        mut table: Option<&mut CsvTable>,
        options: &ReadOptions,
    ) -> Result<Vec<String>, DataFileError> {
        let own = table.as_ref().filter(|it| it.is_named).map_or(&[][..], |it| &it.names);
        let written = IndexSet::<_>::from_iter(own.iter().chain(part.partitions.keys()).cloned());
        let mut names = Vec::from_iter(written.iter().cloned());
        self.rename(&mut names);
        let named =
            |name: &String| written.get_index_of(name).map_or(name, |at| &names[at]).clone();
        part.partitions = part.partitions.drain(..).map(|(key, it)| (named(&key), it)).collect();
        match &mut table {
            Some(table) if table.is_named => table.names = table.names.iter().map(named).collect(),
            Some(table) => {
                self.ensure_no_partition_is_held(part, table)?;
                self.name_in_order(&mut table.names, Some(part));
            }
            None => {}
        }
        for (key, value) in &mut part.partitions {
            let respelled = self.fields.get(key).zip(value.as_deref()).and_then(|(field, text)| {
                match field.kind {
                    Kind::Integer(_) => Some(text.parse::<i64>().ok()?.to_string()),
                    _ => field.compact_date(text, options.type_of(key)),
                }
            });
            *value = respelled.or(value.take());
            if self.fields.get(key).is_some_and(|it| it.kind == Kind::Date)
                && options.type_of(key) != Some(ColumnType::Integer)
                && let Some(number) = value.as_ref().filter(|it| it.parse::<u32>().is_ok())
            {
                return Err(DataFileError::new(format!(
                    "the partition {key}={number} is no whole date; pass --column-type {key}=integer if it counts days from 1970"
                )));
            }
        }
        Ok(written.into_iter().zip(names).filter(|(old, new)| old != new).map(|it| it.0).collect())
    }

    /// A file with no header and too few columns may lack its last fields, and not its partitions.
    fn ensure_no_partition_is_held(
        &self,
        part: &Part,
        table: &CsvTable,
    ) -> Result<(), DataFileError> {
        let is_held = |(key, value): &(&String, &Option<String>)| {
            let column = self.fields.get_index_of(*key).filter(|&at| at < table.names.len());
            column.is_some_and(|at| table.ahead.iter().all(|row| row.value(at) == value.as_deref()))
        };
        match part.partitions.iter().find(is_held) {
            Some((key, _)) if table.names.len() < self.fields.len() => {
                Err(DataFileError::new(format!(
                    "it has no header, and may or may not hold the partition {key}; pass --column-names"
                )))
            }
            _ => Ok(()),
        }
    }
}

impl KnownField {
    /// `2024-01-31` for `20240131`, which as Avro's count would be in the year 57385, or in 1970.
    pub fn compact_date(&self, text: &str, given: Option<ColumnType>) -> Option<String> {
        // pandas writes whole numbers so in a column that has gaps.
        let digits = text.strip_suffix(".0").unwrap_or(text);
        if digits.len() != 8
            || !matches!(self.kind, Kind::Date | Kind::Timestamp { .. })
            || !digits.bytes().all(|byte| byte.is_ascii_digit())
            || given == Some(ColumnType::Integer)
        {
            return None;
        }
        let date = format!("{}-{}-{}", &digits[..4], &digits[4..6], &digits[6..]);
        let is_recent = matches!(&digits[..2], "19" | "20") && Date::parse(&date).is_ok();
        (self.kind == Kind::Date || is_recent).then_some(date)
    }
}

fn is_optional(place: &Place<'_>) -> bool {
    place.field.is_none_or(|field| field.is_optional() || field.default.is_some())
        || place.path.steps().len() > 1
}
