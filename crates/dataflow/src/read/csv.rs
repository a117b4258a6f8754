//! Reads a row of CSV. The column `a.b` is the field `b` of the record `a`.

use std::mem::replace;

use compound_schema::model::{Kind, Type};
use compound_stl::value::{Exact, Value, ValueError, not_finite};

use super::literal::expectation;
use super::primitive::Primitive;
use super::{Items, ReadNode, ReadTree, RecordReader, Slot, text};
use crate::binary::{ByteCursor, Span};
use crate::error::{RecordError, RecordResult};
use crate::protobuf_parts::message_of;
use crate::read::slots::WhenAbsent;

/// A record inside itself could follow a column's name to any depth.
const MAX_NESTING: usize = 100;

/// The cells of a row, with their quoting undone.
#[derive(Default)]
pub(crate) struct Cells {
    pub bytes: Vec<u8>,
    spans: Vec<Span>,
    /// The positions of the cells that are `""`, in order.
    empty_texts: Vec<usize>,
}

impl Cells {
    pub fn split(&mut self, row: &[u8]) -> RecordResult {
        let Self { bytes, spans, empty_texts } = self;
        bytes.clear();
        spans.clear();
        empty_texts.clear();
        text(row)?;
        let mut start = 0;
        if memchr::memchr(b'"', row).is_none() {
            bytes.extend_from_slice(row);
            for at in (0..row.len()).step_by(8) {
                let mut commas = commas_in(ByteCursor { bytes: row, at }.word_ahead());
                while commas != 0 {
                    let end = at + commas.trailing_zeros() as usize / 8;
                    spans.push(Span::new(replace(&mut start, end + 1), end));
                    commas &= commas - 1;
                }
            }
            spans.push(Span::new(start, row.len()));
            return Ok(());
        }
        let mut rest = row;
        loop {
            let is_quoted = rest.starts_with(b"\"");
            // A doubled quote closes the cell and opens it again.
            while let [b'"', within @ ..] = rest {
                let length = memchr::memchr(b'"', within)
                    .ok_or_else(|| RecordError::plain("a quote is never closed"))?;
                rest = &within[length + 1..];
                bytes.extend_from_slice(&within[..length + usize::from(rest.starts_with(b"\""))]);
            }
            let length = memchr::memchr(b',', rest).unwrap_or(rest.len());
            bytes.extend_from_slice(&rest[..length]);
            // A table of one column has no other way to write null.
            if is_quoted && bytes.len() == start && row.len() > 2 {
                empty_texts.push(spans.len());
            }
            spans.push(Span::new(replace(&mut start, bytes.len()), bytes.len()));
            let Some(later) = rest.get(length + 1..) else { return Ok(()) };
            rest = later;
        }
    }

    pub fn texts(&self) -> Vec<String> {
        self.spans.iter().map(|span| String::from_utf8_lossy(span.of(&self.bytes)).into()).collect()
    }
}

/// The high bit of each byte that is a comma. Cells are too short for `memchr` to gain on this.
fn commas_in(word: u64) -> u64 {
    const LOW_BITS: u64 = u64::from_ne_bytes([0x7f; 8]);
    let others = word ^ u64::from_ne_bytes([b','; 8]);
    !(((others & LOW_BITS) + LOW_BITS) | others | LOW_BITS)
}

/// Which column holds which field.
#[derive(Clone, Debug, Default)]
pub(crate) struct ColumnBindings {
    names: Vec<String>,
    fields: Vec<ColumnBinding>,
    undeclared: Vec<usize>,
}

#[derive(Clone, Debug)]
enum ColumnBinding {
    None,
    Cell(usize),
    /// A record whose fields have columns of their own, and all of those columns.
    Fields(Vec<ColumnBinding>, Vec<usize>),
}

impl ColumnBindings {
    pub fn new(names: Vec<String>, shapes: &ReadTree) -> RecordResult<Self> {
        let mut binder = ColumnBinder { shapes, unbound: foldhash::HashMap::default() };
        for (position, name) in names.iter().enumerate() {
            if binder.unbound.insert(name, position).is_some() && !name.is_empty() {
                return Err(RecordError::new(format_args!("two columns are named {name:?}")));
            }
        }
        let fields = binder.fields(&shapes[ReadTree::ROOT], "");
        let is_unbound = |&position: &usize| binder.unbound.contains_key(&*names[position]);
        let undeclared = (0..names.len()).filter(is_unbound).collect();
        Ok(Self { names, fields, undeclared })
    }
}

struct ColumnBinder<'a> {
    shapes: &'a ReadTree,
    unbound: foldhash::HashMap<&'a str, usize>,
}

impl ColumnBinder<'_> {
    fn fields(&mut self, record: &ReadNode, prefix: &str) -> Vec<ColumnBinding> {
        let (fields, _) = self.shapes.fields(record);
        fields.iter().map(|field| self.field(field, &format!("{prefix}{}", field.name()))).collect()
    }

    fn field(&mut self, field: &ReadNode, name: &str) -> ColumnBinding {
        if let Some(position) = self.unbound.remove(name) {
            return ColumnBinding::Cell(position);
        }
        let prefix = format!("{name}.");
        if !matches!(field.ty.kind, Kind::Record(_)) || prefix.matches('.').count() > MAX_NESTING {
            return ColumnBinding::None;
        }
        let within = self.unbound.iter().filter(|(name, _)| name.starts_with(&prefix));
        let cells: Vec<usize> = within.map(|(_, &position)| position).collect();
        if cells.is_empty() || !field.wanted {
            self.unbound.retain(|name, _| !name.starts_with(&prefix));
            return ColumnBinding::None;
        }
        ColumnBinding::Fields(self.fields(field, &prefix), cells)
    }
}

impl RecordReader<'_> {
    /// The input is the bytes of `cells`.
    pub fn csv(&mut self, cells: &Cells, columns: &ColumnBindings) -> RecordResult<Slot> {
        let (found, expected) = (cells.spans.len(), columns.names.len());
        if found != expected {
            return Err(RecordError::detailed(
                "the row has another number of cells than the header",
                format_args!("the row has {found} cells, not {expected}"),
            ));
        }
        let root = &self.shapes[ReadTree::ROOT];
        let frame = self.row(cells, &columns.fields, root)?;
        let (mut others, (_, rest)) = (Items::EMPTY, self.shapes.fields(root));
        if rest.wanted || rest.refused {
            let cells = &cells.spans;
            for &position in columns.undeclared.iter().filter(|&&at| cells[at].len() > 0) {
                let key = self.slots.decoded(columns.names[position].clone().into());
                self.undeclared_property(root, key, Slot::Text(cells[position]), &mut others)?;
            }
            self.slots[frame + columns.fields.len()] = Slot::Items(others);
        }
        Ok(Slot::Frame(frame))
    }

    fn row(
        &mut self,
        row: &Cells,
        columns: &[ColumnBinding],
        record: &ReadNode,
    ) -> RecordResult<usize> {
        let (fields, _) = self.shapes.fields(record);
        let frame = self.slots.frame(fields.len() + 1)?;
        let (cells, mut filled) = (&row.spans[..], 0);
        for (position, (column, plain)) in columns.iter().zip(&record.table.fields).enumerate() {
            let at = frame + position;
            if let ColumnBinding::Cell(cell) = *column
                && let Some(slot) = primitive(self.input, cells[cell], plain.primitive)
            {
                (self.slots[at], filled) = (slot, filled + 1);
                continue;
            }
            let field = &fields[position];
            let blank = blank(field);
            let is_blank = |position: &usize| {
                let holds_text =
                    || matches!(column, ColumnBinding::Fields(..)) || holds_text(&field.ty);
                let is_text = || holds_text() && row.empty_texts.binary_search(position).is_ok();
                blank.is_some() && cells[*position].len() == 0 && !is_text()
            };
            let value = match column {
                _ if !field.wanted => continue,
                ColumnBinding::None => continue,
                ColumnBinding::Cell(position) if !is_blank(position) => {
                    self.cell(cells[*position], field)
                }
                ColumnBinding::Fields(columns, all) if !all.iter().all(is_blank) => {
                    self.row(row, columns, field).map(Slot::Frame)
                }
                _ => Ok(blank.unwrap_or_default()),
            };
            self.slots[at] = value.map_err(|error| error.leaving(&field.path))?;
            filled += usize::from(!matches!(self.slots[at], Slot::Absent));
        }
        if filled < fields.len() {
            self.fill_absent(fields, frame)?;
        }
        Ok(frame)
    }

    fn cell(&mut self, cell: Span, shape: &ReadNode) -> RecordResult<Slot> {
        let bytes = cell.of(self.input);
        let start = cell.end() - bytes.trim_ascii_start().len();
        let trimmed = Span::new(start, start + bytes.trim_ascii().len());
        let mut cursor = ByteCursor::new(self.input).within(trimmed);
        match shape.ty.kind {
            Kind::String | Kind::Any => Ok(Slot::Text(cell)),
            Kind::Enum(_) => self.wording(Slot::Text(cell), shape),
            Kind::Bytes => self.wording(Slot::Text(trimmed), shape),
            Kind::Boolean => Ok(Slot::truth(Value::from(text(bytes)?).to_boolean()?)),
            Kind::Array(_) | Kind::Map(_) | Kind::Record(_) => self.whole_json(cursor, shape),
            _ if message_of(&shape.ty).is_some() && cursor.peek() == b'{' => {
                self.whole_json(cursor, shape)
            }
            Kind::Union(_) if self.labelled_branch(cursor, shape).is_some() => {
                self.whole_json(cursor, shape)
            }
            Kind::Union(_) => {
                let json = matches!(cursor.peek(), b'{' | b'[').then_some(trimmed);
                let attempt = |reader: &mut Self, branch: &ReadNode| {
                    // In a union, 1 is a number rather than a truth.
                    let is_ruled_out = branch.ty.kind == Kind::Boolean && bytes.len() < 4;
                    Ok((!is_ruled_out).then(|| reader.cell(cell, branch)))
                };
                match self.choose_branch(shape, json, attempt)? {
                    Some(slot) => Ok(slot),
                    None => {
                        Err(ValueError::about(&text(bytes)?.into(), expectation(&shape.ty)).into())
                    }
                }
            }
            _ if cursor.number().is_ok() && cursor.is_done() => self.numeral(trimmed, &shape.ty),
            // Spreadsheets also write `+1`, `.5` and `007`.
            Kind::Float | Kind::Double if not_finite(text(bytes)?).is_none() => {
                Ok(Slot::double(Value::from(text(bytes)?).to_double()?))
            }
            Kind::Integer(_) | Kind::Decimal { .. }
                if Exact::parse(text(bytes)?.trim_ascii()).is_some() =>
            {
                self.numeral(trimmed, &shape.ty)
            }
            _ => self.wording(Slot::Text(trimmed), shape),
        }
    }
}

/// A cell that holds nothing but the plainest spelling of its type.
#[inline(always)]
fn primitive(input: &[u8], cell: Span, primitive: Primitive) -> Option<Slot> {
    let mut cursor = ByteCursor::new(input).within(cell);
    let slot = match primitive {
        _ if cell.len() == 0 => return None,
        Primitive::Text | Primitive::SkippedText => return Some(Slot::Text(cell)),
        Primitive::Double | Primitive::Float => Slot::Number(cursor.plain_number()?),
        Primitive::None | Primitive::Boolean | Primitive::Symbol | Primitive::FormattedText => {
            return None;
        }
        _ => Slot::Integer(cursor.small_integer().filter(|&it| primitive.holds(it))?),
    };
    cursor.is_done().then_some(slot)
}

/// Whether `""` can be a value of `ty`.
fn holds_text(ty: &Type) -> bool {
    match &ty.kind {
        Kind::Union(branches) => branches.iter().any(|branch| branch.ty.kind == Kind::String),
        kind => matches!(kind, Kind::String | Kind::Bytes | Kind::Any),
    }
}

/// What an empty cell means for a field that can do without a value.
fn blank(field: &ReadNode) -> Option<Slot> {
    match field.when_absent {
        _ if field.ty.nullable => Some(Slot::Null),
        WhenAbsent::Fail => None,
        // Not an Avro default in the place of an empty string.
        WhenAbsent::Value(_) if field.ty.kind == Kind::String => None,
        _ => Some(Slot::Absent),
    }
}
