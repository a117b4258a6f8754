//! What a schema says of a table's columns, and which of its fields each column holds.

use compound_schema::model::{Encoding, Kind, Place};
use compound_schema::{Model, PathSegment};
use compound_stl::spelling::DecimalMark;
use compound_stl::value::Date;
use foldhash::{HashMap, HashSet};
use indexmap::IndexMap;

use super::CsvRow;
use super::parts::Part;
use crate::names::folded;
use crate::{ColumnType, ReadOptions};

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

    /// Spells the partitions as their fields are read, since a path is not written as its files are.
    pub(super) fn fitted(&self, part: &Part, options: &ReadOptions) -> Part {
        let mut keys = Vec::from_iter(part.partitions.keys().cloned());
        self.rename(&mut keys);
        let respelled = |key: &str, text: &str| match self.fields.get(key)?.kind {
            Kind::Integer(_) => Some(text.parse::<i64>().ok()?.to_string()),
            Kind::Date if options.type_of(key) != Some(ColumnType::Integer) => compact_date(text),
            Kind::Float | Kind::Double | Kind::Decimal { .. } => {
                (options.decimal_mark == Some(DecimalMark::Comma)).then(|| text.replace('.', ","))
            }
            _ => None,
        };
        let partitions = keys.into_iter().zip(part.partitions.values()).map(|(key, value)| {
            let value = value.as_ref().map(|it| respelled(&key, it).unwrap_or_else(|| it.clone()));
            (key, value)
        });
        Part { path: part.path.clone(), partitions: partitions.collect() }
    }
}

fn is_optional(place: &Place<'_>) -> bool {
    place.field.is_none_or(|field| field.is_optional() || field.default.is_some())
        || place.path.steps().len() > 1
}

/// As Avro's count of days, such a number would be past the year 29,000.
pub(crate) fn has_eight_digits(text: &str) -> bool {
    text.len() == 8 && text.bytes().all(|byte| byte.is_ascii_digit())
}

/// `2024-01-31` for `20240131`.
pub(crate) fn compact_date(text: &str) -> Option<String> {
    let date = has_eight_digits(text).then(|| Date::parse(text).ok()?.civil().ok())??;
    Some(date.to_string())
}
