//! Reads Avro's binary encoding.

use compound_schema::PathSegment;
use compound_schema::model::{AvroType, Encoding, IntegerType, Kind, TimeUnit, Type};
use compound_stl::value::{Value, ValueError};

use super::primitive::{PlainField, Primitive};
use super::{Items, ReadNode, ReadTree, RecordReader, Slot, utf8};
use crate::binary::{ByteCursor, Span, unzigzag};
use crate::bounds::Depth;
use crate::error::{RecordError, RecordResult};

impl RecordReader<'_> {
    /// Reads the record at the start of the input, and tells its length.
    #[inline]
    pub fn avro(&mut self) -> RecordResult<(Slot, usize)> {
        let mut avro = ByteCursor::new(self.input);
        let slot = self.avro_value(&mut avro, &self.shapes[ReadTree::ROOT], Depth::default())?;
        Ok((slot, avro.at))
    }

    /// The length of the record at the start of the input, even if its values are not valid.
    pub fn avro_length(&mut self) -> RecordResult<usize> {
        let mut avro = ByteCursor::new(self.input);
        self.skip_avro(&mut avro, &self.shapes.model.root, Depth::default())?;
        Ok(avro.at)
    }

    /// The commonest scalars are read in the caller's loop, and all else by a call.
    #[inline(always)]
    fn avro_value(
        &mut self,
        avro: &mut ByteCursor<'_>,
        shape: &ReadNode,
        depth: Depth,
    ) -> RecordResult<Slot> {
        let Some(branch) = branch(avro, &shape.ty)? else { return Ok(Slot::Null) };
        match &shape.ty.kind {
            Kind::Record(_) if shape.wanted => self.avro_record(avro, shape, depth.deeper()?),
            Kind::Array(_) | Kind::Map(_) if shape.wanted => {
                self.avro_items(avro, shape, depth.deeper()?)
            }
            Kind::String => {
                let span = delimited(avro)?;
                if shape.wanted { utf8(self.input, span) } else { Ok(Slot::Skipped) }
            }
            Kind::Integer(IntegerType::I64)
            | Kind::Timestamp { .. }
            | Kind::Time(TimeUnit::Micros | TimeUnit::Nanos) => avro.zigzag().map(Slot::Integer),
            Kind::Double => Ok(Slot::double(f64::from_le_bytes(avro.array()?))),
            Kind::Float => Ok(Slot::float(f32::from_le_bytes(avro.array()?))),
            _ if !shape.wanted => {
                self.skip_branch(avro, &shape.ty, branch, depth).map(|()| Slot::Skipped)
            }
            Kind::Integer(_) | Kind::Date | Kind::Time(_) => match avro.zigzag()? {
                int if i32::try_from(int).is_ok() => Ok(Slot::Integer(int)),
                long => Err(ValueError::about(&Value::Integer(long), "does not fit in int").into()),
            },
            Kind::Enum(symbols) => index(avro, symbols.symbols.len(), "enum").map(Slot::Symbol),
            Kind::Boolean => match avro.array()? {
                [byte @ (0 | 1)] => Ok(Slot::truth(byte == 1)),
                _ => Err(RecordError::plain("a boolean is neither 0 nor 1")),
            },
            _ => self.avro_other(avro, shape, branch, depth),
        }
    }

    fn avro_record(
        &mut self,
        avro: &mut ByteCursor<'_>,
        record: &ReadNode,
        depth: Depth,
    ) -> RecordResult<Slot> {
        let plain = &record.table.fields[..];
        let frame = self.slots.frame(plain.len() + 1)?;
        let mut next = 0;
        loop {
            next += fast_fields(avro, &plain[next..], self.slots.onward_mut(frame + next));
            if next == plain.len() {
                return Ok(Slot::Frame(frame));
            }
            let field = &self.shapes.children(record)[next];
            let value = self.avro_value(avro, field, depth);
            self.slots[frame + next] = value.map_err(|error| error.leaving(&field.path))?;
            next += 1;
        }
    }

    fn avro_other(
        &mut self,
        avro: &mut ByteCursor<'_>,
        shape: &ReadNode,
        branch: usize,
        depth: Depth,
    ) -> RecordResult<Slot> {
        match shape.ty.kind {
            Kind::Union(_) => {
                let branches = self.shapes.children(shape);
                let value = self.avro_value(avro, &branches[branch], depth);
                let value = value.map_err(|error| error.leaving(&branches[branch].path))?;
                self.slots.branch(branches.len(), branch, value)
            }
            Kind::Bytes | Kind::Decimal { .. } => bytes(avro, &shape.ty).map(Slot::Bytes),
            _ => Ok(Slot::Null),
        }
    }

    #[inline(never)]
    fn avro_items(
        &mut self,
        avro: &mut ByteCursor<'_>,
        list: &ReadNode,
        depth: Depth,
    ) -> RecordResult<Slot> {
        let (item, is_map) = (self.shapes.item(list), matches!(list.ty.kind, Kind::Map(_)));
        let (mut items, mut index) = (Items::EMPTY, 0);
        while let Some(count) = self.block(avro)? {
            for _ in 0..count {
                let key = if is_map { utf8(self.input, delimited(avro)?)? } else { Slot::Absent };
                let value = self.avro_value(avro, item, depth).map_err(|error| match key {
                    Slot::Absent => error.in_item(index),
                    _ => error.in_entry(self.record().text(key)),
                })?;
                self.slots.push(&mut items, key, value)?;
                index += 1;
            }
        }
        if is_map {
            self.refuse_repeated_keys(items)?;
        }
        Ok(Slot::Items(items))
    }

    /// How many items the next block of an array or map has, or `None` at the end.
    #[inline(always)]
    fn block(&mut self, avro: &mut ByteCursor<'_>) -> RecordResult<Option<u64>> {
        let count = avro.zigzag()?;
        if count < 0 {
            // The size in bytes follows.
            avro.length()?;
        }
        self.spend(count.unsigned_abs())?;
        Ok((count != 0).then_some(count.unsigned_abs()))
    }

    fn skip_avro(&mut self, avro: &mut ByteCursor<'_>, ty: &Type, depth: Depth) -> RecordResult {
        branch(avro, ty)?.map_or(Ok(()), |branch| self.skip_branch(avro, ty, branch, depth))
    }

    fn skip_branch(
        &mut self,
        avro: &mut ByteCursor<'_>,
        ty: &Type,
        branch: usize,
        depth: Depth,
    ) -> RecordResult {
        match &ty.kind {
            Kind::Null | Kind::Any => Ok(()),
            Kind::Boolean => avro.take(1).map(drop),
            Kind::Float => avro.take(4).map(drop),
            Kind::Double => avro.take(8).map(drop),
            Kind::String | Kind::Bytes | Kind::Decimal { .. } => bytes(avro, ty).map(drop),
            Kind::Integer(_)
            | Kind::Enum(_)
            | Kind::Date
            | Kind::Time(_)
            | Kind::Timestamp { .. } => avro.varint().map(drop),
            Kind::Union(branches) => self.skip_avro(avro, &branches[branch].ty, depth),
            Kind::Record(id) => {
                let (fields, depth) = (&self.shapes.model.record(*id).fields, depth.deeper()?);
                self.spend(1)?;
                fields.iter().try_for_each(|field| {
                    let skipped = self.skip_avro(avro, &field.ty, depth);
                    skipped.map_err(|error| error.under(&[PathSegment::Field(field.name.clone())]))
                })
            }
            Kind::Array(item) => self.skip_items(avro, item, PathSegment::Element, depth.deeper()?),
            Kind::Map(item) => self.skip_items(avro, item, PathSegment::Entry, depth.deeper()?),
        }
    }

    fn skip_items(
        &mut self,
        avro: &mut ByteCursor<'_>,
        item: &Type,
        step: PathSegment,
        depth: Depth,
    ) -> RecordResult {
        while let Some(count) = self.block(avro)? {
            for _ in 0..count {
                if step == PathSegment::Entry {
                    delimited(avro)?;
                }
                let skipped = self.skip_avro(avro, item, depth);
                skipped.map_err(|error| error.under(std::slice::from_ref(&step)))?;
            }
        }
        Ok(())
    }
}

/// Reads fields for as long as they are plain, and tells how many were.
#[inline(always)]
fn fast_fields(avro: &mut ByteCursor<'_>, fields: &[PlainField], slots: &mut [Slot]) -> usize {
    let (mut cursor, mut read) = (*avro, 0);
    for (field, slot) in fields.iter().zip(slots) {
        let mut ahead = cursor;
        let Some(value) = primitive(&mut ahead, field).filter(|_| ahead.at <= ahead.bytes.len())
        else {
            break;
        };
        (*slot, cursor, read) = (value, ahead, read + 1);
    }
    avro.at = cursor.at;
    read
}

/// It may run past the end, which reads as zeros.
#[inline(always)]
fn primitive(avro: &mut ByteCursor<'_>, field: &PlainField) -> Option<Slot> {
    let mut word = avro.word_ahead();
    if let Some(null) = field.avro_null {
        avro.at += 1;
        // With null, a primitive's union has two branches.
        match word as u8 ^ null {
            0 if field.primitive != Primitive::None => return Some(Slot::Null),
            2 => word = avro.word_ahead(),
            _ => return None,
        }
    }

    let unsigned = |zigzag: u64| (zigzag & 1 == 0).then_some(zigzag as usize >> 1);
    Some(match field.primitive {
        Primitive::Long => Slot::Integer(unzigzag(avro.short_varint(word)?)),
        Primitive::Int => {
            Slot::Integer(i32::try_from(unzigzag(avro.short_varint(word)?)).ok()?.into())
        }
        Primitive::Double => Slot::double(f64::from_bits(avro.fixed(word, 8))),
        Primitive::Float => Slot::float(f32::from_bits(avro.fixed(word, 4) as u32)),
        Primitive::Text => {
            let length = unsigned(avro.short_varint(word)?)?;
            Slot::Text(avro.ascii(length)?)
        }
        Primitive::SkippedText => {
            let length = unsigned(avro.short_varint(word)?)?;
            avro.at += length;
            Slot::Skipped
        }
        Primitive::Boolean if word as u8 <= 1 => Slot::truth(avro.short_varint(word)? == 1),
        Primitive::Symbol => Slot::Symbol(
            unsigned(avro.short_varint(word)?).filter(|&at| at < field.symbols as usize)?,
        ),
        _ => return None,
    })
}

/// Reads a union's index, if there is one. Gives the position among the branches besides null.
#[inline(always)]
fn branch(avro: &mut ByteCursor<'_>, ty: &Type) -> RecordResult<Option<usize>> {
    let Encoding::Avro { union: Some(union), .. } = ty.encoding else { return Ok(Some(0)) };
    let others = match &ty.kind {
        Kind::Union(branches) => branches.len(),
        Kind::Null => 0,
        _ => 1,
    };
    let index = index(avro, others + usize::from(union.null_index.is_some()), "union")?;
    Ok(match union.null_index {
        Some(null) if index == null => None,
        Some(null) if index > null => Some(index - 1),
        _ => Some(index),
    })
}

#[inline(always)]
fn index(avro: &mut ByteCursor<'_>, count: usize, of: &str) -> RecordResult<usize> {
    #[cold]
    fn out_of_range(index: u64, count: usize, of: &str) -> RecordError {
        RecordError::detailed(
            format_args!("the {of} has no member at that index"),
            format_args!("the {of} has {count} members, and none at index {index}"),
        )
    }
    match avro.length()? {
        index if index < count as u64 => Ok(index as usize),
        index => Err(out_of_range(index, count, of)),
    }
}

#[inline(always)]
fn delimited(avro: &mut ByteCursor<'_>) -> RecordResult<Span> {
    let length = avro.length()?;
    avro.take(length)
}

fn bytes(avro: &mut ByteCursor<'_>, ty: &Type) -> RecordResult<Span> {
    match ty.encoding {
        Encoding::Avro { ty: AvroType::Fixed(size), .. } => avro.take(size as u64),
        _ => delimited(avro),
    }
}
