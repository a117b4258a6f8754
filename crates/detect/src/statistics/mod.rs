//! The second pass over a file, which measures each field once its type is known.

mod counts;
mod distribution;
mod field;

use compound_schema::{Path, PathSegment};
use field::FieldStatistics;
use jiter::{Jiter, JiterError, Peek};
use serde::Serialize;
use serde_json::Value as Json;

use super::file::Records;
use super::inferred_type::{InferredKind, InferredType, TextFormat};
use super::{DataFileError, Inference};

#[derive(Serialize)]
pub(super) struct FileProfile {
    pub rows: u64,
    pub fields: Vec<FieldProfile>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<String>,
}

#[derive(Default, Serialize)]
pub(super) struct FieldProfile {
    pub path: Path,
    #[serde(rename = "type")]
    pub kind: &'static str,
    /// Also where it is only the record around the field that may be missing.
    pub nullable: bool,
    pub count: u64,
    pub nulls: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub format: Option<TextFormat>,
    #[serde(rename = "enum", skip_serializing_if = "Vec::is_empty")]
    pub symbols: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub null_markers: Vec<String>,
    /// Whether every row has a value of its own.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub candidate_key: bool,
    #[serde(flatten)]
    pub statistics: serde_json::Map<String, Json>,
    /// Which of the above are estimates.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub approximate: Vec<&'static str>,
}

/// The statistics of one place and of all that it holds.
struct StatisticsTree<'s> {
    shape: &'s InferredType,
    field_statistics: FieldStatistics,
    /// A record's fields, by their names in the file.
    positions: foldhash::HashMap<&'s str, usize>,
    children: Vec<StatisticsTree<'s>>,
    /// For an element or a map's value, how many there were, nulls included.
    slots: u64,
}

impl Inference {
    pub(super) fn profile(&self) -> Result<FileProfile, DataFileError> {
        let mut root = StatisticsTree::new(&self.shape, places(&self.shape));
        let mut left = 0..self.rows;
        match self.reopen()? {
            Records::Table(mut table) => {
                let columns: Vec<_> = table
                    .names
                    .iter()
                    .map(|name| root.positions.get(name.as_str()).copied())
                    .collect();
                while left.next().is_some()
                    && let Some(row) = table.next_row()?
                {
                    for (column, child) in columns.iter().enumerate() {
                        if let Some((child, cell)) = child.zip(row.value(column)) {
                            root.children[child].add_text(cell);
                        }
                    }
                }
            }
            Records::Json(mut records) => {
                while left.next().is_some()
                    && let Some(record) = records.next_record()?
                {
                    let mut json = Jiter::new(record.text.as_bytes());
                    let added = json.peek().and_then(|peek| root.add_json(&mut json, peek));
                    added.map_err(|_| record.syntax_error())?;
                }
            }
        }
        let mut fields = Vec::new();
        root.report(Path::root(), self.rows, &mut fields);
        Ok(FileProfile { rows: self.rows, fields, warnings: self.warnings().collect() })
    }
}

fn places(shape: &InferredType) -> usize {
    1 + shape
        .fields()
        .iter()
        .map(|field| &field.shape)
        .chain(shape.item())
        .map(places)
        .sum::<usize>()
}

impl<'s> StatisticsTree<'s> {
    /// The memory is shared among all the `places`.
    fn new(shape: &'s InferredType, places: usize) -> Self {
        let children = shape.fields().iter().map(|field| &field.shape).chain(shape.item());
        Self {
            shape,
            field_statistics: FieldStatistics::new(places),
            positions: shape.fields().iter().map(|field| field.written.as_str()).zip(0..).collect(),
            children: children.map(|child| Self::new(child, places)).collect(),
            slots: 0,
        }
    }

    fn add_text(&mut self, text: &str) {
        compound_budget::check();
        if !self.shape.markers.iter().any(|marker| marker == text) {
            self.field_statistics.add_scalar(text, self.shape);
        }
    }

    fn add_json(&mut self, json: &mut Jiter<'_>, peek: Peek) -> Result<(), JiterError> {
        compound_budget::check();
        self.slots += 1;
        match (&self.shape.kind, peek) {
            (_, Peek::Null) => json.known_null()?,
            (_, Peek::String) => self.add_text(json.known_str()?),
            (InferredKind::Array(_), Peek::Array) => {
                let (mut next, mut length) = (json.known_array()?, 0);
                while let Some(peek) = next {
                    self.children[0].add_json(json, peek)?;
                    (next, length) = (json.array_step()?, length + 1);
                }
                self.field_statistics.add_length(length);
            }
            (InferredKind::Record(_) | InferredKind::Map(_), Peek::Object) => {
                let (mut next, mut length) = (json.known_object()?, 0);
                while let Some(key) = next {
                    match self
                        .shape
                        .item()
                        .map_or_else(|| self.positions.get(key).copied(), |_| Some(0))
                    {
                        Some(child) => json
                            .peek()
                            .and_then(|peek| self.children[child].add_json(json, peek))?,
                        None => json.next_skip()?,
                    }
                    (next, length) = (json.next_key()?, length + 1);
                }
                self.field_statistics.add_length(length);
            }
            _ => {
                let start = json.current_index();
                json.known_skip(peek)?;
                self.add_text(&String::from_utf8_lossy(json.slice_to_current(start)));
            }
        }
        Ok(())
    }

    /// `slots` is how many values there would be without nulls: one a row, or one an element.
    fn report(self, path: Path, slots: u64, fields: &mut Vec<FieldProfile>) {
        let (shape, count) = (self.shape, self.field_statistics.count);
        if !path.is_root() {
            let nulls = slots.saturating_sub(count);
            let mut field = FieldProfile {
                path: path.clone(),
                kind: shape.kind.name(),
                nullable: shape.nullable || nulls > 0,
                count,
                nulls,
                null_markers: shape.markers.clone(),
                ..FieldProfile::default()
            };
            match &shape.kind {
                InferredKind::Text(format) => field.format = *format,
                InferredKind::Enum(symbols) => field.symbols.clone_from(symbols),
                _ => {}
            }
            self.field_statistics.report(shape, &mut field);
            fields.push(field);
        }
        for (at, child) in self.children.into_iter().enumerate() {
            let (step, slots) = match &shape.kind {
                InferredKind::Record(members) => {
                    (PathSegment::Field(members[at].name.clone()), slots)
                }
                InferredKind::Array(_) => (PathSegment::Element, child.slots),
                _ => (PathSegment::Entry, child.slots),
            };
            child.report(path.join(step), slots, fields);
        }
    }
}
