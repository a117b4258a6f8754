//! Reads JSON, for a schema of any format.

use compound_schema::model::{Encoding, Kind};
use compound_stl::value::{Value, ValueError};

use super::avro_json::branch_label;
use super::literal::expectation;
use super::primitive::{PlainField, Primitive};
use super::scanner::RawString;
use super::{
    Items, JsonDialect, NULL_VALUE, ReadNode, ReadTree, RecordReader, Slot, repeated, text,
    undeclared,
};
use crate::binary::{ByteCursor, Span};
use crate::bounds::Depth;
use crate::error::{RecordError, RecordResult};
use crate::protobuf_parts::{self, message_of};

/// Unions within unions multiply the work. It may come to this many readings of the record.
const MAX_READINGS: usize = 64;

impl RecordReader<'_> {
    pub fn json(&mut self) -> RecordResult<Slot> {
        if !is_ascii(self.input) {
            text(self.input)?;
        }
        self.whole_json(ByteCursor::new(self.input), &self.shapes[ReadTree::ROOT])
    }

    pub(super) fn whole_json(
        &mut self,
        mut json: ByteCursor<'_>,
        shape: &ReadNode,
    ) -> RecordResult<Slot> {
        let slot = self.json_nested(&mut json, shape, Depth::default())?;
        json.peek();
        if json.is_done() { Ok(slot) } else { Err(json.expected("the end of the record")) }
    }

    #[inline(always)]
    pub(super) fn json_value(
        &mut self,
        json: &mut ByteCursor<'_>,
        shape: &ReadNode,
        depth: Depth,
    ) -> RecordResult<Slot> {
        if !shape.wanted {
            return json.skip_json(depth).map(|_| Slot::Skipped);
        }
        if shape.primitive == Primitive::None {
            return self.json_nested(json, shape, depth);
        }
        let mut ahead = *json;
        let Some(slot) = primitive(&mut ahead, shape.primitive, shape.ty.nullable, || shape) else {
            return self.json_nested(json, shape, depth);
        };
        json.at = ahead.at;
        Ok(slot)
    }

    #[inline(always)]
    fn json_nested(
        &mut self,
        json: &mut ByteCursor<'_>,
        shape: &ReadNode,
        depth: Depth,
    ) -> RecordResult<Slot> {
        if shape.avro_union.is_some()
            && let Some(position) = self.labelled_branch(*json, shape)
        {
            return self.json_labelled(json, (shape, position), depth);
        }
        if shape.special.is_some() && self.is_in_special_form(*json, shape) {
            return self.json_special(json, shape, depth);
        }
        if let (Kind::Record(_), b'{') = (&shape.ty.kind, json.peek()) {
            return self.json_record(json, shape, depth.deeper()?);
        }
        self.json_unlabelled(json, shape, depth)
    }

    pub(super) fn json_unlabelled(
        &mut self,
        json: &mut ByteCursor<'_>,
        shape: &ReadNode,
        depth: Depth,
    ) -> RecordResult<Slot> {
        let ty = &shape.ty;
        match (&ty.kind, json.peek()) {
            (Kind::Record(_), b'{') => self.json_record(json, shape, depth.deeper()?),
            (Kind::Array(_), b'[') => {
                self.json_array(json, shape, depth.deeper()?, Self::json_value)
            }
            (Kind::Map(_), b'{') => self.json_map(json, shape, depth.deeper()?, Self::json_value),
            (Kind::Boolean, b't') => json.word(b"true").map(|()| Slot::True),
            (Kind::Boolean, b'f') => json.word(b"false").map(|()| Slot::False),
            (_, b'n') if ty.nullable => json.word(b"null").map(|()| Slot::Null),
            (Kind::Any, _) => json.skip_json(depth).map(Slot::Json),
            (Kind::Union(_), _) if self.shapes.dialect == JsonDialect::Avro => {
                Err(RecordError::plain(
                    "a union's value must name its branch, as in {\"string\": \"a\"}",
                ))
            }
            (Kind::Union(_), _) => self.json_union(json, shape, depth),
            (kind, first) if shape.takes_other_types && kind.json_type() != json_type(first) => {
                json.skip_json(depth).map(Slot::OtherType)
            }
            (_, b'"') => {
                let slot = self.json_text(json.string()?)?;
                if matches!(shape.primitive, Primitive::Text | Primitive::FormattedText) {
                    Ok(slot)
                } else {
                    self.wording(slot, shape)
                }
            }
            (Kind::Enum(symbols), b'n')
                if symbols.name == NULL_VALUE && self.shapes.dialect == JsonDialect::Protobuf =>
            {
                json.word(b"null").map(|()| Slot::Symbol(0))
            }
            (Kind::Enum(_), b'-' | b'0'..=b'9') if matches!(ty.encoding, Encoding::Protobuf(_)) => {
                self.wording(Slot::Plain(json.number()?), shape)
            }
            (_, b'-' | b'0'..=b'9') => self.numeral(json.number()?, ty),
            (_, b'{') if let Some(message) = message_of(ty) => {
                let bytes =
                    protobuf_parts::from_json(json.skip_json(depth)?.of(self.input), message)?;
                Ok(self.slots.decoded(Value::Bytes(bytes.into())))
            }
            _ => Err(self.mismatch(json.skip_json(depth)?, shape)),
        }
    }

    #[cold]
    pub(super) fn mismatch(&self, found: Span, shape: &ReadNode) -> RecordError {
        let label = ByteCursor::new(found.of(self.input)).first_key();
        let is_labelled =
            shape.avro_union.is_some() && label == Some(branch_label(&shape.ty).as_bytes());
        let found = String::from_utf8_lossy(found.of(self.input));
        let error =
            RecordError::from(ValueError::about(&Value::Json(found), expectation(&shape.ty)));
        if is_labelled {
            error.adding("; for Avro's JSON encoding, the format is avro-json")
        } else {
            error
        }
    }

    #[inline(always)]
    pub(super) fn json_text(&mut self, quoted: RawString) -> RecordResult<Slot> {
        if quoted.has_escapes { self.unescape(quoted.span) } else { Ok(Slot::Plain(quoted.span)) }
    }

    fn unescape(&mut self, contents: Span) -> RecordResult<Slot> {
        let with_quotes = &self.input[contents.start() - 1..=contents.end()];
        let text: String = serde_json::from_slice(with_quotes)
            .map_err(|_| RecordError::plain("the text has half of a surrogate pair"))?;
        Ok(self.slots.decoded(text.into()))
    }

    #[inline(never)]
    fn json_record(
        &mut self,
        json: &mut ByteCursor<'_>,
        record: &ReadNode,
        depth: Depth,
    ) -> RecordResult<Slot> {
        let ((fields, rest), plain) = (self.shapes.fields(record), &record.table.fields[..]);
        let frame = self.slots.frame(fields.len() + 1)?;
        let (mut next, mut filled, mut others) = (0, 0, Items::EMPTY);
        json.at += 1;
        let mut more = !json.eat(b'}');
        while more {
            json.peek();
            if plain.get(next).is_some_and(|field| field.primitive != Primitive::None) {
                let read = fast_fields(
                    json,
                    &plain[next..],
                    &fields[next..],
                    self.slots.onward_mut(frame + next),
                );
                (next, filled) = (next + read, filled + read.cast_signed());
                if read > 0 && !json.more(b'}')? {
                    break;
                }
                json.peek();
            }
            // Most writers keep the order of the schema.
            let position = match plain.get(next) {
                Some(field) if json.eat_key(&field.key) => Some(next),
                _ => self.json_other_key(json, record, &mut others, depth)?,
            };
            if let Some(position) = position {
                let (field, start) = (&fields[position], json.at);
                if !matches!(self.slots[frame + position], Slot::Absent) {
                    return Err(repeated().leaving(&field.path));
                }
                self.slots[frame + position] = match self.json_value(json, field, depth) {
                    Ok(slot) => slot,
                    Err(error) => {
                        json.at = start;
                        let slot = self.json_failed_field(json, field, depth, error)?;
                        filled -= isize::from(slot == Slot::Absent);
                        slot
                    }
                };
                (next, filled) = (position + 1, filled + 1);
            }
            more = json.more(b'}')?;
        }
        if filled.unsigned_abs() < fields.len() {
            self.fill_absent(fields, frame)?;
        }
        if rest.wanted && others != Items::EMPTY {
            if let Some(name) = self.record().repeated_key(others) {
                return Err(repeated().in_property(name));
            }
            self.slots[frame + fields.len()] = Slot::Items(others);
        }
        Ok(Slot::Frame(frame))
    }

    /// Gives the position of a declared field, or deals with an undeclared one and its value.
    fn json_other_key(
        &mut self,
        json: &mut ByteCursor<'_>,
        record: &ReadNode,
        others: &mut Items,
        depth: Depth,
    ) -> RecordResult<Option<usize>> {
        let key = self.json_text(json.key()?)?;
        let name = self.record().text(key);
        let (first, second) = match self.shapes.dialect {
            JsonDialect::Protobuf => (&record.json_names, &record.names),
            _ => (&record.names, &record.json_names),
        };
        if let Some(position) = first.position(name).or_else(|| second.position(name)) {
            return Ok(Some(position));
        }
        let value = json.skip_json(depth)?;
        let value = if value.of(self.input) == b"null" { Slot::Null } else { Slot::Json(value) };
        self.undeclared_property(record, key, value, others).map(|()| None)
    }

    pub(super) fn undeclared_property(
        &mut self,
        record: &ReadNode,
        key: Slot,
        value: Slot,
        others: &mut Items,
    ) -> RecordResult {
        self.undeclared += 1;
        let (_, rest) = self.shapes.fields(record);
        if rest.refused && rest.allowed.position(self.record().text(key)).is_none() {
            let error = undeclared(record, self.record().text(key));
            let Some(notes) = &mut self.notes else { return Err(error) };
            notes.push(error.under(record.path.steps()).in_source());
        } else if rest.wanted {
            self.slots.push(others, key, value)?;
        }
        Ok(())
    }

    /// Starts again at the value of a field that could not be read.
    #[cold]
    fn json_failed_field(
        &mut self,
        json: &mut ByteCursor<'_>,
        field: &ReadNode,
        depth: Depth,
        error: RecordError,
    ) -> RecordResult<Slot> {
        // Protobuf has no null, so in its JSON a null stands for a field left out.
        if matches!(field.ty.encoding, Encoding::Protobuf(_)) && json.peek() == b'n' {
            return json.word(b"null").map(|()| Slot::Absent);
        }
        if self.notes.is_some() && json.skip_json(depth).is_ok() {
            return self.spare(field, error);
        }
        Err(error.leaving(&field.path))
    }

    pub(super) fn json_array(
        &mut self,
        json: &mut ByteCursor<'_>,
        array: &ReadNode,
        depth: Depth,
        read: impl Fn(&mut Self, &mut ByteCursor<'_>, &ReadNode, Depth) -> RecordResult<Slot>,
    ) -> RecordResult<Slot> {
        let (item, mut items, mut index) = (self.shapes.item(array), Items::EMPTY, 0);
        json.at += 1;
        let mut more = !json.eat(b']');
        while more {
            let value = read(self, json, item, depth).map_err(|error| error.in_item(index))?;
            self.slots.push(&mut items, Slot::Absent, value)?;
            (more, index) = (json.more(b']')?, index + 1);
        }
        Ok(Slot::Items(items))
    }

    pub(super) fn json_map(
        &mut self,
        json: &mut ByteCursor<'_>,
        map: &ReadNode,
        depth: Depth,
        read: impl Fn(&mut Self, &mut ByteCursor<'_>, &ReadNode, Depth) -> RecordResult<Slot>,
    ) -> RecordResult<Slot> {
        let (item, mut entries) = (self.shapes.item(map), Items::EMPTY);
        json.at += 1;
        let mut more = !json.eat(b'}');
        while more {
            let key = self.json_text(json.key()?)?;
            let value = read(self, json, item, depth);
            let value = value.map_err(|error| error.in_entry(self.record().text(key)))?;
            self.slots.push(&mut entries, key, value)?;
            more = json.more(b'}')?;
        }
        self.refuse_repeated_keys(entries)?;
        Ok(Slot::Items(entries))
    }

    fn json_union(
        &mut self,
        json: &mut ByteCursor<'_>,
        union: &ReadNode,
        depth: Depth,
    ) -> RecordResult<Slot> {
        let (start, whole) = (*json, json.skip_json(depth)?);
        let most_effort = MAX_READINGS * (self.input.len() + 1024);
        let chosen = self.choose_branch(union, Some(whole), |reader, branch| {
            // A branch of another JSON type is turned down without reading any of the value.
            let is_container = matches!(start.rest().first(), Some(b'{' | b'['));
            let holds_more = !reader.shapes.children(branch).is_empty();
            if branch.ty.kind != Kind::Any && is_container != holds_more {
                return Ok(None);
            }
            reader.effort += whole.len();
            if reader.effort > most_effort {
                return Err(RecordError::plain("too many branches of nested unions fit the value"));
            }
            Ok(Some(reader.json_nested(&mut { start }, branch, depth)))
        });
        match chosen {
            Ok(Some(slot)) => Ok(slot),
            _ if union.takes_other_types && self.effort <= most_effort => {
                Ok(Slot::OtherType(whole))
            }
            _ => chosen?.ok_or_else(|| self.mismatch(whole, union)),
        }
    }
}

/// Of the value that starts with `first`.
fn json_type(first: u8) -> &'static str {
    match first {
        b'"' => "string",
        b'{' => "object",
        b'[' => "array",
        b't' | b'f' => "boolean",
        b'n' => "null",
        _ => "number",
    }
}

/// The standard library's goes byte by byte after the last whole 64, which is much of a record.
fn is_ascii(bytes: &[u8]) -> bool {
    let Some(&last) = bytes.last_chunk() else { return bytes.is_ascii() };
    let words = bytes.as_chunks().0.iter().map(|&word| u128::from_ne_bytes(word));
    words.fold(u128::from_ne_bytes(last), |all, word| all | word) & u128::from_ne_bytes([0x80; 16])
        == 0
}

/// Reads properties for as long as they are plain and in order, and tells how many were. It starts
/// at a key, and stops after a value.
#[inline(never)]
fn fast_fields(
    json: &mut ByteCursor<'_>,
    fields: &[PlainField],
    shapes: &[ReadNode],
    slots: &mut [Slot],
) -> usize {
    let (mut ahead, mut end, mut read) = (*json, json.at, 0);
    for (field, slot) in fields.iter().zip(slots) {
        if !matches!(slot, Slot::Absent) || !ahead.eat_key(&field.key) {
            break;
        }
        let Some(value) =
            primitive(&mut ahead, field.primitive, field.is_nullable, || &shapes[read])
        else {
            break;
        };
        (*slot, end, read) = (value, ahead.at, read + 1);
        if ahead.bytes.get(ahead.at) != Some(&b',') {
            break;
        }
        ahead.at += 1;
        ahead.peek();
    }
    json.at = end;
    read
}

#[inline(always)]
fn primitive<'s>(
    json: &mut ByteCursor<'_>,
    primitive: Primitive,
    is_nullable: bool,
    shape: impl Fn() -> &'s ReadNode,
) -> Option<Slot> {
    let first = json.peek();
    if first == b'n' && is_nullable {
        return json.word(b"null").ok().map(|()| Slot::Null);
    }
    let mut string = || (first == b'"').then(|| json.plain_string())?;
    Some(match primitive {
        Primitive::Text | Primitive::FormattedText => Slot::Plain(string()?),
        Primitive::SkippedText => string().map(|_| Slot::Skipped)?,
        Primitive::Symbol => Slot::Symbol(shape().names.position(string()?.of(json.bytes))?),
        Primitive::Double | Primitive::Float => Slot::Number(json.plain_number()?),
        Primitive::Boolean if first == b't' => json.word(b"true").ok().map(|()| Slot::True)?,
        Primitive::Boolean => json.word(b"false").ok().map(|()| Slot::False)?,
        Primitive::None => return None,
        _ => Slot::Integer(json.small_integer().filter(|&it| primitive.holds(it))?),
    })
}
