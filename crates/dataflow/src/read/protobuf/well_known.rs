//! Reads the Protobuf messages that stand for one value: wrappers, times and decimals.

use compound_schema::model::{ProtoScalar, ProtoType};
use compound_stl::value::{Date, Exact, Time, Timestamp, Value, ValueError};
use jiff::civil;

use super::{expect, skip, tag};
use crate::binary::{ByteCursor, scalar_wire_type, unscaled};
use crate::bounds::Depth;
use crate::error::{RecordError, RecordResult};
use crate::read::tree::zero;
use crate::read::{ReadNode, RecordReader, Slot};

const NANOS_A_SECOND: i32 = 1_000_000_000;

impl RecordReader<'_> {
    pub(super) fn well_known(
        &mut self,
        proto: ByteCursor<'_>,
        encoding: ProtoType,
        shape: &ReadNode,
        depth: Depth,
    ) -> RecordResult<Slot> {
        use ProtoScalar::{Bytes, Int32, Int64, Uint32};
        let invalid =
            || RecordError::new(format_args!("the message is not a valid {}", shape.ty.kind));
        let value = match encoding {
            ProtoType::Wrapper(scalar) => {
                let [value] = self.parts(proto, [scalar], depth)?;
                return Ok(if value == Slot::Absent { zero(&shape.ty) } else { value });
            }
            ProtoType::Timestamp => {
                let [seconds, nanos] = self.parts(proto, [Int64, Int32], depth)?.map(integer);
                let nanos = (0..NANOS_A_SECOND.into())
                    .contains(&nanos)
                    .then_some(nanos)
                    .ok_or_else(invalid)?;
                let nanos = i128::from(seconds) * i128::from(NANOS_A_SECOND) + i128::from(nanos);
                Value::Timestamp(Timestamp { nanos, local: false })
            }
            ProtoType::Date => {
                let date = date(self.parts(proto, [Int32; 3], depth)?.map(integer));
                Value::Date(Date::from_civil(date.ok_or_else(invalid)?))
            }
            ProtoType::TimeOfDay => {
                let time = time(self.parts(proto, [Int32; 4], depth)?.map(integer));
                Value::Time(Time::from_civil(time.ok_or_else(invalid)?))
            }
            _ => {
                let [digits, _, scale] = self.parts(proto, [Bytes, Uint32, Int32], depth)?;
                let digits =
                    if let Slot::Bytes(span) = digits { unscaled(span.of(self.input))? } else { 0 };
                let exact = Exact::parse(&format!("{digits}e{}", -integer(scale)));
                Value::Exact(exact.ok_or_else(ValueError::overflow)?)
            }
        };
        Ok(self.slots.decoded(value))
    }

    /// Reads a message whose fields are scalars numbered from 1.
    fn parts<const N: usize>(
        &mut self,
        mut proto: ByteCursor<'_>,
        types: [ProtoScalar; N],
        depth: Depth,
    ) -> RecordResult<[Slot; N]> {
        let mut parts = [Slot::Absent; N];
        while !proto.is_done() {
            let tag = tag(&mut proto)?;
            let position = tag.number as usize - 1;
            match types.get(position) {
                Some(&scalar) => {
                    expect(tag, scalar_wire_type(scalar))?;
                    parts[position] = self.scalar(&mut proto, scalar)?;
                }
                None => skip(&mut proto, tag, depth)?,
            }
        }
        Ok(parts)
    }
}

fn integer(slot: Slot) -> i64 {
    if let Slot::Integer(integer) = slot { integer } else { 0 }
}

/// A year of 0 means that there is none.
fn date([year, month, day]: [i64; 3]) -> Option<civil::Date> {
    let year = i16::try_from(year).ok().filter(|&year| year > 0)?;
    civil::Date::new(year, month.try_into().ok()?, day.try_into().ok()?).ok()
}

fn time([hours, minutes, seconds, nanos]: [i64; 4]) -> Option<civil::Time> {
    let small = |part: i64| i8::try_from(part).ok();
    civil::Time::new(small(hours)?, small(minutes)?, small(seconds)?, nanos.try_into().ok()?).ok()
}
