//! Reads Protobuf's wire format.

use compound_schema::model::{Encoding, Enum, Kind, ProtoScalar, ProtoType};
use compound_stl::value::Value;
use indexmap::IndexMap;

use super::primitive::{NumberedField, Primitive};
use super::tree::zero;
use super::{Items, ReadNode, ReadTree, RecordReader, Slot, utf8};
use crate::binary::{ByteCursor, Span, scalar_wire_type, unzigzag, wire};
use crate::bounds::Depth;
use crate::error::{RecordError, RecordResult};
use crate::protobuf_parts::MessageParts;

#[derive(Clone, Copy)]
pub(crate) struct Tag {
    pub number: u32,
    wire_type: u8,
}

impl Tag {
    pub fn expect(self, wire_type: u8) -> RecordResult {
        if self.wire_type == wire_type {
            return Ok(());
        }
        let Self { number, wire_type: found } = self;
        Err(RecordError::detailed(
            "a field has another wire type",
            format_args!("field {number} has wire type {found}, not {wire_type}"),
        ))
    }
}

impl RecordReader<'_> {
    pub fn protobuf(&mut self) -> RecordResult<Slot> {
        let root = &self.shapes[ReadTree::ROOT];
        self.message(&mut ByteCursor::new(self.input), root, Slot::Absent, None, Depth::default())
    }

    /// A message that comes a second time adds to the `earlier` one. A group has an end tag.
    fn message(
        &mut self,
        proto: &mut ByteCursor<'_>,
        record: &ReadNode,
        earlier: Slot,
        group: Option<u32>,
        depth: Depth,
    ) -> RecordResult<Slot> {
        let ((fields, rest), depth) = (self.shapes.fields(record), depth.deeper()?);
        let frame = match (earlier, &record.table.empty_message) {
            (Slot::Frame(frame), _) => frame,
            (_, Some(empty)) => self.slots.frame_of(empty)?,
            _ => self.slots.frame(fields.len() + 1)?,
        };
        let mut has_maps = false;
        loop {
            fast_fields(proto, &record.table.by_number, fields, self.slots.onward_mut(frame));
            if proto.is_done() && group.is_none() {
                break;
            }
            let (start, tag) = (proto.at, tag(proto)?);
            if tag.wire_type == wire::GROUP_END && group == Some(tag.number) {
                break;
            }
            let Some(position) = record.numbers.position(tag.number) else {
                skip(proto, tag, depth)?;
                if rest.wanted {
                    let mut unknown = self.slots[frame + fields.len()].items();
                    let field = Slot::Bytes(Span::new(start, proto.at));
                    self.slots.push(&mut unknown, Slot::Integer(tag.number.into()), field)?;
                    self.slots[frame + fields.len()] = Slot::Items(unknown);
                }
                continue;
            };
            let (field, at) = (&fields[position as usize], frame + position as usize);
            has_maps |= field.wanted && matches!(field.ty.kind, Kind::Map(_));
            let value = match field.wanted {
                true => self.field(proto, tag, field, self.slots[at], depth),
                false => skip(proto, tag, depth).map(|()| Slot::Skipped),
            };
            self.slots[at] = value.map_err(|error| error.leaving(&field.path))?;
            for rival in &field.rivals {
                self.slots[frame + rival] = Slot::Absent;
            }
        }
        if has_maps {
            self.keep_last_entries(fields, frame)?;
        }
        if record.table.empty_message.is_none() {
            self.fill_absent(fields, frame)?;
        }
        Ok(Slot::Frame(frame))
    }

    fn field(
        &mut self,
        proto: &mut ByteCursor<'_>,
        tag: Tag,
        shape: &ReadNode,
        earlier: Slot,
        depth: Depth,
    ) -> RecordResult<Slot> {
        let Encoding::Protobuf(encoding) = shape.ty.encoding else { return Ok(Slot::Absent) };
        if let ProtoType::Repeated { .. } = encoding {
            return self.repeated(proto, tag, self.shapes.item(shape), earlier.items(), depth);
        }
        tag.expect(shape.wire_type)?;
        match encoding {
            ProtoType::Scalar(scalar) => self.scalar(proto, scalar),
            ProtoType::Enum => {
                let number = proto.varint()? as i32;
                Ok(self.symbol_numbered(number, shape))
            }
            ProtoType::Group => self.message(proto, shape, earlier, Some(tag.number), depth),
            ProtoType::Message => self.message(&mut nested(proto)?, shape, earlier, None, depth),
            ProtoType::Map { key } => {
                self.entry(nested(proto)?, key, shape, earlier.items(), depth)
            }
            ProtoType::Wrapper(scalar) => {
                let mut value = if earlier == Slot::Absent { zero(&shape.ty) } else { earlier };
                protobuf_fields(nested(proto)?, 1, depth, |proto, tag| {
                    tag.expect(scalar_wire_type(scalar))?;
                    self.scalar(proto, scalar).map(|read| value = read)
                })?;
                Ok(value)
            }
            _ => {
                let span = delimited(proto)?;
                let bytes = &proto.bytes[span.start()..span.end()];
                MessageParts::read(bytes, encoding)?;
                let Some(before) = self.record().bytes(earlier) else {
                    return Ok(Slot::Bytes(span));
                };
                let whole = [before, bytes].concat();
                self.spend(whole.len() as u64)?;
                Ok(self.slots.decoded(Value::Bytes(whole.into())))
            }
        }
    }

    /// A number that a closed enum does not name stays an integer, which only a copy takes.
    pub(super) fn symbol_numbered(&mut self, number: i32, shape: &ReadNode) -> Slot {
        match (shape.numbers.position(number.cast_unsigned()), &shape.ty.kind) {
            (Some(position), _) => Slot::Symbol(position as usize),
            (None, Kind::Enum(Enum { is_open: true, .. })) => {
                self.slots.decoded(number.to_string().into())
            }
            _ => Slot::Integer(number.into()),
        }
    }

    #[inline(always)]
    fn scalar(&mut self, proto: &mut ByteCursor<'_>, ty: ProtoScalar) -> RecordResult<Slot> {
        Ok(match scalar(proto, ty)? {
            Slot::Integer(bits @ ..0) if is_unsigned(ty) => {
                self.slots.decoded(i128::from(bits.cast_unsigned()).into())
            }
            slot => slot,
        })
    }

    /// Numbers may come packed or one by one, whatever the schema says.
    fn repeated(
        &mut self,
        proto: &mut ByteCursor<'_>,
        tag: Tag,
        item: &ReadNode,
        mut items: Items,
        depth: Depth,
    ) -> RecordResult<Slot> {
        let is_message = item.ty.encoding == Encoding::Protobuf(ProtoType::Message);
        let mut read = |proto: &mut ByteCursor<'_>, tag: Tag| {
            let value = match item.wanted {
                true if is_message && tag.wire_type == wire::DELIMITED => nested(proto)
                    .and_then(|mut it| self.message(&mut it, item, Slot::Absent, None, depth)),
                true => self.field(proto, tag, item, Slot::Absent, depth),
                false => skip(proto, tag, depth).map(|()| Slot::Skipped),
            };
            let value = value.map_err(|error| error.in_item(self.slots.items(items).count()))?;
            self.slots.push(&mut items, Slot::Absent, value)
        };
        let can_pack = matches!(item.wire_type, wire::VARINT | wire::FIXED32 | wire::FIXED64);
        if can_pack && tag.wire_type == wire::DELIMITED {
            let mut packed = nested(proto)?;
            while !packed.is_done() {
                read(&mut packed, Tag { wire_type: item.wire_type, ..tag })?;
            }
        } else {
            read(proto, tag)?;
        }
        Ok(Slot::Items(items))
    }

    fn entry(
        &mut self,
        mut proto: ByteCursor<'_>,
        key_type: ProtoScalar,
        map: &ReadNode,
        mut entries: Items,
        depth: Depth,
    ) -> RecordResult<Slot> {
        let (item, mut key, mut value) = (self.shapes.item(map), Slot::Absent, Slot::Absent);
        while !proto.is_done() {
            let tag = tag(&mut proto)?;
            match tag.number {
                1 => {
                    key = tag
                        .expect(scalar_wire_type(key_type))
                        .and_then(|()| self.scalar(&mut proto, key_type))?
                }
                2 if item.wanted => {
                    let read = self.field(&mut proto, tag, item, value, depth);
                    value = read.map_err(|error| error.leaving(&item.path))?;
                }
                _ => skip(&mut proto, tag, depth)?,
            }
        }
        if value == Slot::Absent {
            value = match zero(&item.ty) {
                _ if !item.wanted => Slot::Skipped,
                // A message that is left out is the empty one.
                Slot::Absent => self.empty_message(item, depth)?,
                zero => zero,
            };
        }
        let key = match (key, key_type) {
            (Slot::Absent, ProtoScalar::String) => Slot::Plain(Span::default()),
            (_, ProtoScalar::String) => key,
            (Slot::Absent, ProtoScalar::Bool) => self.slots.decoded("false".into()),
            (Slot::Absent, _) => self.slots.decoded("0".into()),
            _ => {
                let text = self.record().value(key, map, true)?.into_text()?.into_owned();
                self.slots.decoded(text.into())
            }
        };
        self.slots.push(&mut entries, key, value)?;
        Ok(Slot::Items(entries))
    }

    fn empty_message(&mut self, shape: &ReadNode, depth: Depth) -> RecordResult<Slot> {
        let tag = Tag { number: 2, wire_type: wire::DELIMITED };
        self.field(&mut ByteCursor::new(&[0]), tag, shape, Slot::Absent, depth)
    }

    /// Of the entries of a map that share a key, the last counts.
    fn keep_last_entries(&mut self, fields: &[ReadNode], frame: usize) -> RecordResult {
        for (_, at) in
            fields.iter().zip(frame..).filter(|(it, _)| matches!(it.ty.kind, Kind::Map(_)))
        {
            let (record, entries) = (self.record(), self.slots[at].items());
            let count = record.slots.items(entries).count();
            if record.repeated_key(entries).is_some() {
                let last: IndexMap<_, _> =
                    record.slots.items(entries).map(|it| (record.text(it.key), *it)).collect();
                let mut distinct = Items::EMPTY;
                for entry in Vec::from_iter(last.into_values()) {
                    self.slots.push(&mut distinct, entry.key, entry.value)?;
                }
                self.slots[at] = Slot::Items(distinct);
            }
            // A message that comes in many parts has its maps gone through for each.
            self.spend(count as u64)?;
        }
        Ok(())
    }
}

/// Has `read` take each field whose number is at most `last`, and passes over the others.
pub(crate) fn protobuf_fields<'a>(
    mut proto: ByteCursor<'a>,
    last: u32,
    depth: Depth,
    mut read: impl FnMut(&mut ByteCursor<'a>, Tag) -> RecordResult,
) -> RecordResult {
    while !proto.is_done() {
        match tag(&mut proto)? {
            tag if tag.number <= last => read(&mut proto, tag)?,
            tag => skip(&mut proto, tag, depth)?,
        }
    }
    Ok(())
}

/// Reads fields for as long as they are plain scalars.
#[inline(always)]
fn fast_fields(
    proto: &mut ByteCursor<'_>,
    table: &[NumberedField],
    fields: &[ReadNode],
    slots: &mut [Slot],
) {
    let mut cursor = *proto;
    while !cursor.is_done() {
        let mut ahead = cursor;
        let read = primitive(&mut ahead, table, fields).filter(|_| ahead.at <= ahead.bytes.len());
        let Some((position, value)) = read else { break };
        (slots[position], cursor) = (value, ahead);
    }
    proto.at = cursor.at;
}

/// A field's position and value. It may run past the end, which reads as zeros.
#[inline(always)]
fn primitive(
    proto: &mut ByteCursor<'_>,
    table: &[NumberedField],
    fields: &[ReadNode],
) -> Option<(usize, Slot)> {
    let tag = match proto.word_ahead() {
        word if word & 0x80 == 0 => proto.fixed(word, 1) & 0x7f,
        word if word & 0x8000 == 0 => proto.fixed(word, 2) & 0x7f | word >> 1 & 0x3f80,
        _ => return None,
    };
    let field = table.get(tag as usize >> 3).filter(|it| u64::from(it.wire_type) == tag & 7)?;
    let (position, word) = (usize::from(field.position), proto.word_ahead());
    let value = match field.primitive {
        Primitive::Long | Primitive::UnsignedLong => {
            Slot::Integer(proto.short_varint(word)? as i64)
        }
        Primitive::Int => Slot::Integer((proto.short_varint(word)? as i32).into()),
        Primitive::UnsignedInt => Slot::Integer((proto.short_varint(word)? as u32).into()),
        Primitive::Double => Slot::double(f64::from_bits(proto.fixed(word, 8))),
        Primitive::Float => Slot::float(f32::from_bits(proto.fixed(word, 4) as u32)),
        Primitive::Boolean => Slot::truth(proto.short_varint(word)? != 0),
        Primitive::Text => {
            let length = proto.short_varint(word)?;
            Slot::Text(proto.ascii(length as usize)?)
        }
        Primitive::SkippedText => {
            let length = proto.short_varint(word)?;
            proto.at += length as usize;
            Slot::Skipped
        }
        Primitive::Symbol => Slot::Symbol(
            fields[position].numbers.position(proto.short_varint(word)? as u32)? as usize,
        ),
        Primitive::None | Primitive::FormattedText => return None,
    };
    Some((position, value))
}

/// An unsigned integer of 64 bits may come as a negative one.
#[inline(always)]
fn scalar(proto: &mut ByteCursor<'_>, ty: ProtoScalar) -> RecordResult<Slot> {
    use ProtoScalar::*;
    Ok(match ty {
        Double => Slot::double(f64::from_le_bytes(proto.array()?)),
        Float => Slot::float(f32::from_le_bytes(proto.array()?)),
        Int32 => Slot::Integer((proto.varint()? as i32).into()),
        Int64 | Uint64 => Slot::Integer(proto.varint()? as i64),
        Uint32 => Slot::Integer((proto.varint()? as u32).into()),
        Sint32 => Slot::Integer(unzigzag((proto.varint()? as u32).into())),
        Sint64 => Slot::Integer(proto.zigzag()?),
        Fixed32 => Slot::Integer(u32::from_le_bytes(proto.array()?).into()),
        Sfixed32 => Slot::Integer(i32::from_le_bytes(proto.array()?).into()),
        Sfixed64 | Fixed64 => Slot::Integer(i64::from_le_bytes(proto.array()?)),
        Bool => Slot::truth(proto.varint()? != 0),
        String => utf8(proto.bytes, delimited(proto)?)?,
        Bytes => Slot::Bytes(delimited(proto)?),
    })
}

#[inline(always)]
fn is_unsigned(ty: ProtoScalar) -> bool {
    matches!(ty, ProtoScalar::Uint64 | ProtoScalar::Fixed64)
}

#[inline(always)]
fn tag(proto: &mut ByteCursor<'_>) -> RecordResult<Tag> {
    match u32::try_from(proto.varint()?) {
        Ok(tag) if tag >> 3 > 0 => Ok(Tag { number: tag >> 3, wire_type: tag as u8 & 7 }),
        _ => Err(RecordError::plain("a field number is out of range")),
    }
}

#[inline(always)]
fn delimited(proto: &mut ByteCursor<'_>) -> RecordResult<Span> {
    let length = proto.varint()?;
    proto.take(length)
}

#[inline(always)]
fn nested<'a>(proto: &mut ByteCursor<'a>) -> RecordResult<ByteCursor<'a>> {
    delimited(proto).map(|span| proto.within(span))
}

#[inline]
fn skip(proto: &mut ByteCursor<'_>, start: Tag, depth: Depth) -> RecordResult {
    match start.wire_type {
        wire::VARINT => proto.varint().map(drop),
        wire::FIXED64 => proto.take(8).map(drop),
        wire::DELIMITED => delimited(proto).map(drop),
        wire::FIXED32 => proto.take(4).map(drop),
        wire::GROUP_START => skip_group(proto, start.number, depth.deeper()?),
        found => Err(RecordError::detailed(
            "a wire type is out of place",
            format_args!("wire type {found} is out of place"),
        )),
    }
}

fn skip_group(proto: &mut ByteCursor<'_>, number: u32, depth: Depth) -> RecordResult {
    loop {
        match tag(proto)? {
            end if end.wire_type == wire::GROUP_END && end.number == number => return Ok(()),
            tag => skip(proto, tag, depth)?,
        }
    }
}
