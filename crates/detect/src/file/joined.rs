//! Reads several files as one. Columns and keys are joined by name, and partitions are added.

use std::vec;

use compound_dataflow::Position;
use compound_stl::spelling::{DecimalMark, WrittenNumber};
use indexmap::{IndexMap, IndexSet};
use jiter::Jiter;
use serde_json::Value as Json;

use super::parts::{Part, Parts};
use super::{
    CsvTable, DeclaredType, FileInput, JsonRecord, JsonSource, KnownColumns, MarkEvidence, Records,
    Table,
};
use crate::error::{Remedy, quoted};
use crate::{ColumnType, DataFileError, ReadOptions};

type JsonPart = (Part, Box<dyn JsonSource>);

/// Opens each file when its turn comes.
#[derive(Clone)]
pub(super) struct PartQueue {
    rest: vec::IntoIter<Part>,
    options: ReadOptions,
    known: KnownColumns,
    /// The columns so far that took the name of a field.
    renamed: IndexSet<String>,
}

impl PartQueue {
    fn next(&mut self) -> Result<Option<(Part, Records)>, DataFileError> {
        let Some(mut part) = self.rest.next() else { return Ok(None) };
        let name = part.name();
        let mut records = FileInput::open(&part.path)
            .and_then(|input| Records::open(&input, &self.options, &self.known))
            .map_err(|error| error.in_part(&name))?;
        let table = match &mut records {
            Records::Table(table) => Some(&mut table.file),
            Records::Json(_) => None,
        };
        let renamed = self.known.fit(&mut part, table, &self.options);
        self.renamed.extend(renamed.map_err(|error| error.in_part(&name))?);
        Ok(Some((part, records)))
    }

    pub fn next_table(&mut self) -> Result<Option<(Part, CsvTable)>, DataFileError> {
        match self.next()? {
            Some((part, Records::Table(table))) => Ok(Some((part, table.file))),
            Some((part, _)) => Err(unlike(&part)),
            None => Ok(None),
        }
    }

    fn next_json(&mut self) -> Result<Option<JsonPart>, DataFileError> {
        match self.next()? {
            Some((part, Records::Json(records))) => Ok(Some((part, records))),
            Some((part, _)) => Err(unlike(&part)),
            None => Ok(None),
        }
    }
}

fn unlike(part: &Part) -> DataFileError {
    DataFileError::new("its format is not that of the files before it; a glob picks those of one")
        .in_part(&part.name())
}

pub(super) fn open(
    parts: &Parts,
    options: &ReadOptions,
    known: &KnownColumns,
) -> Result<Records, DataFileError> {
    let queue = |skipped: usize| PartQueue {
        rest: Vec::from_iter(parts.files.iter().skip(skipped).cloned()).into_iter(),
        options: options.clone(),
        known: known.clone(),
        renamed: IndexSet::new(),
    };
    let pairs = |part: &Part, own: &[String]| {
        Vec::from_iter(part.partitions.clone().into_iter().filter(|(key, _)| !own.contains(key)))
    };
    let (mut others, warnings) = (queue(0), parts.warnings.clone());
    match others.next()?.ok_or_else(|| DataFileError::new("there is no data file there"))? {
        (part, Records::Table(first)) => {
            let mut names: IndexSet<String> = first.file.names.iter().cloned().collect();
            let (mut marks, mut partitions) = (first.marks, pairs(&part, &first.file.names));
            while let Some((other, mut table)) = others.next_table()? {
                if options.header_rows.is_none()
                    && may_lose_record(&mut table, &first.file, &names, known)
                {
                    let error =
                        DataFileError::new("its header is unlike that of the files before it");
                    return Err(error.settled_by(Remedy::HEADER).in_part(&other.name()));
                }
                if MarkEvidence::of(&table) != first.marks || table.has_other_delimiter(&first.file)
                {
                    marks = MarkEvidence::Unlike;
                }
                partitions.extend(pairs(&other, &table.names));
                names.extend(table.names);
            }
            let own_width = names.len();
            for (key, value) in &partitions {
                ensure_point_is_kept(key, value.as_deref(), names.contains(key), known, options)?;
            }
            names.extend(partitions.into_iter().map(|(key, _)| key));
            if let Some(name) = others.renamed.intersection(&names).next() {
                return Err(DataFileError::new(format!(
                    "{} stands beside a field of a like name in one file, and may be that field in another; read those files apart",
                    quoted(name)
                )));
            }
            let table =
                Table::joined((names, own_width), (part, first.file), marks, queue(1), warnings);
            Ok(Records::Table(Box::new(table)))
        }
        (part, Records::Json(records)) => {
            let (mut declared, mut partitions) = (records.declared(), pairs(&part, &[]));
            while let Some((other, records)) = others.next_json()? {
                declared = common(declared, records.declared());
                partitions.extend(pairs(&other, &[]));
            }
            let texts = partitions.iter().filter(|(key, value)| {
                known.holds_text.get(key) == Some(&true) || !value.as_deref().is_none_or(is_literal)
            });
            let text_keys = texts.map(|(key, _)| key.clone()).collect();
            Ok(Records::Json(Box::new(JoinedRecords {
                name: part.name(),
                members: members(part, &text_keys),
                records,
                later: queue(1),
                declared,
                text_keys,
                passed: 0,
                text: String::new(),
                warnings,
            })))
        }
    }
}

/// Whether a record may have been taken for a header, in `table` or in those before it.
fn may_lose_record(
    table: &mut CsvTable,
    first: &CsvTable,
    earlier: &IndexSet<String>,
    known: &KnownColumns,
) -> bool {
    let has_other_names = table.names.iter().any(|name| !earlier.contains(name))
        && first.names.iter().any(|name| !table.names.contains(name))
        && !table.names.iter().any(|name| known.holds_text.contains_key(name));
    table.is_named != first.is_named
        || !table.names.iter().any(|name| earlier.contains(name))
        || has_other_names && table.is_all_text()
}

/// A path has a decimal point, so its `1.125` must not be read by a file's decimal comma.
fn ensure_point_is_kept(
    key: &str,
    value: Option<&str>,
    is_column_elsewhere: bool,
    known: &KnownColumns,
    options: &ReadOptions,
) -> Result<(), DataFileError> {
    let may_be_thousands = |value: &&str| {
        let marks = [DecimalMark::Point, DecimalMark::Comma];
        value.contains('.') && marks.iter().all(|&it| WrittenNumber::parse(value, it).is_some())
    };
    let Some(value) = value.filter(may_be_thousands) else { return Ok(()) };
    let remedy = match known.holds_text.get(key) {
        Some(false) if is_column_elsewhere => {
            "read apart the files that have it as a column".into()
        }
        None if (is_column_elsewhere || options.decimal_mark == Some(DecimalMark::Comma))
            && options.type_of(key) != Some(ColumnType::String) =>
        {
            format!("pass --column-type {key}=string")
        }
        _ => return Ok(()),
    };
    Err(DataFileError::new(format!(
        "the partition {key}={value} may be read as thousands; {remedy}"
    )))
}

/// Whether a partition's value is a boolean, or a number that prints just so: `1.5`, but not `1.10`.
fn is_literal(text: &str) -> bool {
    matches!(text, "true" | "false")
        || text.parse::<i64>().is_ok_and(|it| it.to_string() == text)
        || !text.contains('e')
            && text.parse::<f64>().is_ok_and(|it| it.is_finite() && format!("{it:?}") == text)
}

/// Where two files declare different types, the values have to tell.
fn common(one: DeclaredType, other: DeclaredType) -> DeclaredType {
    match (one, other) {
        (one, other) if one == other => one,
        (DeclaredType::Record(fields), DeclaredType::Record(others)) => {
            let mut fields: IndexMap<_, _> = fields.into_iter().collect();
            for (name, other) in others {
                let field = fields.entry(name).or_insert_with(|| other.clone());
                *field = common(field.clone(), other);
            }
            DeclaredType::Record(fields.into_iter().collect())
        }
        (DeclaredType::Array(one), DeclaredType::Array(other)) => {
            DeclaredType::Array(common(*one, *other).into())
        }
        (DeclaredType::Map(one), DeclaredType::Map(other)) => {
            DeclaredType::Map(common(*one, *other).into())
        }
        _ => DeclaredType::Nothing,
    }
}

struct JoinedRecords {
    /// Of the file that is being read.
    name: String,
    /// Its partitions, each by its key and as `"key":value`.
    members: IndexMap<String, String>,
    records: Box<dyn JsonSource>,
    later: PartQueue,
    declared: DeclaredType,
    /// The partitions that are not all numbers or booleans.
    text_keys: IndexSet<String>,
    passed: u64,
    text: String,
    warnings: Vec<String>,
}

fn members(part: Part, text_keys: &IndexSet<String>) -> IndexMap<String, String> {
    let member = |(key, value): (String, Option<String>)| {
        let value = match value {
            Some(literal) if !text_keys.contains(&key) => literal,
            value => Json::from(value).to_string(),
        };
        let member = format!("{}:{value}", Json::from(key.as_str()));
        (key, member)
    };
    part.partitions.into_iter().map(member).collect()
}

impl JoinedRecords {
    /// A key that the record has itself is left as it is.
    fn add_partitions(&mut self) {
        let body = self.text.trim_end().strip_suffix('}').filter(|_| !self.members.is_empty());
        let Some(end) = body.map(|it| it.trim_end().len()) else { return };
        let own = positions_of_keys(&self.text, &self.members);
        self.text.truncate(end);
        for (member, _) in self.members.values().zip(0..).filter(|(_, at)| !own.contains(at)) {
            self.text.extend((!self.text.ends_with('{')).then_some(','));
            self.text.push_str(member);
        }
        self.text.push('}');
    }
}

/// Where in `members` the object's keys are.
fn positions_of_keys(object: &str, members: &IndexMap<String, String>) -> Vec<usize> {
    let (mut json, mut found) = (Jiter::new(object.as_bytes()), Vec::new());
    let mut next = json.next_object();
    while let Ok(Some(key)) = next {
        found.extend(members.keys().position(|it| it == key));
        if json.next_skip().is_err() {
            break;
        }
        next = json.next_key();
    }
    found
}

impl JsonSource for JoinedRecords {
    fn next_record(&mut self) -> Result<Option<JsonRecord<'_>>, DataFileError> {
        let within = loop {
            let record = self.records.next_record().map_err(|error| error.in_part(&self.name))?;
            if let Some(record) = record {
                record.text.clone_into(&mut self.text);
                break record.position;
            }
            let name = &self.name;
            self.warnings
                .extend(self.records.take_warnings().iter().map(|it| format!("{name}: {it}")));
            let Some((part, records)) = self.later.next_json()? else { return Ok(None) };
            (self.name, self.records) = (part.name(), records);
            self.members = members(part, &self.text_keys);
        };
        self.add_partitions();
        self.passed += 1;
        let position = Position::Record(self.passed);
        Ok(Some(JsonRecord { text: &self.text, position, part: Some((&self.name, within)) }))
    }

    fn declared(&self) -> DeclaredType {
        self.declared.clone()
    }

    fn take_warnings(&mut self) -> Vec<String> {
        std::mem::take(&mut self.warnings)
    }
}
