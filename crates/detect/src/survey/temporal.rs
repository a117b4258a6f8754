//! Whether a field's values are dates, times or timestamps, and in which order they put the day.

use compound_dataflow::Position;
use compound_schema::model::TimeUnit;
use compound_stl::spelling::{DateOrder, WrittenDateTime, WrittenDay};

use super::example_value::ExampleValue;
use crate::inferred_type::InferredKind;

#[derive(Clone, Default)]
pub(super) struct TemporalTally {
    pub count: u64,
    times: u64,
    pub has_local: bool,
    pub has_offset: bool,
    has_nanos: bool,
    pub needs_respelling: bool,
    /// For each of [`DateOrder::ALL`].
    is_ruled_out: [bool; 3],
    /// The first date that two orders read differently.
    pub ambiguous: Option<Box<ExampleValue>>,
}

impl TemporalTally {
    /// Tells whether `text` is one. It `is_whole` if no spaces were cut from around it.
    #[inline]
    pub fn add(&mut self, text: &str, position: Position, is_whole: bool) -> bool {
        let may_be = matches!(text.len(), 4..=48)
            && matches!(
                text.as_bytes(),
                [.., b'0'..=b'9' | b'Z' | b'z' | b'M' | b'm' | b'C' | b'T']
            );
        let Some(moment) = may_be.then(|| WrittenDateTime::parse(text)).flatten() else {
            return false;
        };
        self.count += 1;
        self.needs_respelling |= !moment.is_plain || !is_whole;
        self.has_nanos |= moment.time.is_some_and(|time| time.nanosecond() != 0);
        match (moment.day, moment.time, moment.offset_minutes) {
            (None, ..) => self.times += 1,
            (_, Some(_), None) => self.has_local = true,
            (_, _, Some(_)) => self.has_offset = true,
            _ => {}
        }
        if let Some(WrittenDay::ByOrder(dates)) = moment.day {
            self.is_ruled_out
                .iter_mut()
                .zip(dates)
                .for_each(|(is_ruled_out, date)| *is_ruled_out |= date.is_none());
            let mut readings = dates.into_iter().flatten();
            if readings.next().is_some_and(|first| readings.any(|other| other != first)) {
                self.ambiguous.get_or_insert_with(|| ExampleValue::new(text, position));
            }
        }
        true
    }

    /// The orders that read every date.
    pub fn orders(&self) -> Vec<DateOrder> {
        DateOrder::ALL.into_iter().filter(|&order| !self.is_ruled_out[order as usize]).collect()
    }

    /// `None` where times of day stand among dates.
    pub fn kind(&self) -> Option<InferredKind> {
        let unit = if self.has_nanos { TimeUnit::Nanos } else { TimeUnit::Micros };
        match self.times {
            0 if self.has_local || self.has_offset => {
                Some(InferredKind::Timestamp { unit, local: !self.has_offset })
            }
            0 => Some(InferredKind::Date),
            times => (times == self.count).then_some(InferredKind::Time(unit)),
        }
    }

    pub fn absorb(&mut self, other: Self) {
        self.count += other.count;
        self.times += other.times;
        self.has_local |= other.has_local;
        self.has_offset |= other.has_offset;
        self.has_nanos |= other.has_nanos;
        self.needs_respelling |= other.needs_respelling;
        self.is_ruled_out.iter_mut().zip(other.is_ruled_out).for_each(|(own, other)| *own |= other);
        self.ambiguous = self.ambiguous.take().or(other.ambiguous);
    }
}
