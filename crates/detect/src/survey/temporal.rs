//! Whether a field's values are dates, times or timestamps, and in which order they put the day.

use compound_dataflow::Position;
use compound_schema::model::TimeUnit;
use compound_stl::spelling::{Century, DateOrder, WrittenDateTime, WrittenDay};

use super::example_value::ExampleValue;
use crate::ReadOptions;
use crate::inferred_type::InferredKind;

#[derive(Clone, Default)]
pub(super) struct TemporalTally {
    pub count: u64,
    times: u64,
    with_clock: u64,
    with_offset: u64,
    /// Whether a year is outside those that 64 bits of nanoseconds reach.
    has_far_year: bool,
    has_nanos: bool,
    pub needs_respelling: bool,
    /// For each of [`DateOrder::ALL`].
    is_ruled_out: [bool; 3],
    /// The first date that two orders read differently.
    pub ambiguous: Option<Box<ExampleValue>>,
    /// The first whose year has two digits.
    pub short_year: Option<Box<ExampleValue>>,
    /// The first like `3:16` or `2024.1.5`, which is as likely a score, a length or a version.
    pub look_alike: Option<Box<ExampleValue>>,
}

impl TemporalTally {
    /// Tells whether `text` is one. It `is_whole` if no spaces were cut from around it.
    #[inline]
    pub fn add(
        &mut self,
        text: &str,
        position: Position,
        is_whole: bool,
        options: &ReadOptions,
    ) -> bool {
        let may_be = matches!(text.len(), 4..=48)
            && matches!(
                text.as_bytes(),
                [.., b'0'..=b'9' | b'Z' | b'z' | b'M' | b'm' | b'C' | b'T']
            );
        let century = options.century.unwrap_or(Century::POSIX);
        let Some(moment) = may_be.then(|| WrittenDateTime::parse_in(text, century)).flatten()
        else {
            return false;
        };
        let date = moment.day.and_then(|day| day.date(None));
        // In UTC it would be in the year 10000.
        if moment.offset_minutes.is_some_and(|offset| offset < 0)
            && date.is_some_and(|date| (date.year(), date.day_of_year()) == (9999, 365))
        {
            return false;
        }
        self.count += 1;
        self.has_far_year |= date.is_some_and(|date| !(1678..2262).contains(&date.year()));
        if moment.has_short_year {
            self.short_year.get_or_insert_with(|| ExampleValue::new(text, position));
        }
        if let [_, b':', _, _]
        | [_, _, _, _, b'.', _, b'.', ..]
        | [_, _, _, _, b'.', _, _, b'.', _] = text.as_bytes()
        {
            self.look_alike.get_or_insert_with(|| ExampleValue::new(text, position));
        }
        self.needs_respelling |= !moment.is_plain || !is_whole;
        self.has_nanos |= moment.time.is_some_and(|time| time.nanosecond() != 0);
        match (moment.day, moment.time, moment.offset_minutes) {
            (None, ..) => self.times += 1,
            (_, Some(_), None) => self.with_clock += 1,
            (_, _, Some(_)) => self.with_offset += 1,
            _ => {}
        }
        if let Some(WrittenDay::ByOrder(dates)) = moment.day {
            self.is_ruled_out
                .iter_mut()
                .zip(dates)
                .for_each(|(is_ruled_out, date)| *is_ruled_out |= date.is_none());
            if date.is_none() {
                self.ambiguous.get_or_insert_with(|| ExampleValue::new(text, position));
            }
        }
        true
    }

    /// The orders that read every date.
    pub fn orders(&self) -> Vec<DateOrder> {
        DateOrder::ALL.into_iter().filter(|&order| !self.is_ruled_out[order as usize]).collect()
    }

    /// `None` where times of day stand among dates, or only some have an offset.
    pub fn kind(&self) -> Option<InferredKind> {
        let unit = if self.has_nanos { TimeUnit::Nanos } else { TimeUnit::Micros };
        match (self.times, self.with_offset) {
            _ if self.has_nanos && self.has_far_year => None,
            (0, 0) if self.with_clock == 0 => Some(InferredKind::Date),
            (0, 0) => Some(InferredKind::Timestamp { unit, local: true }),
            (0, all) if all == self.count => Some(InferredKind::Timestamp { unit, local: false }),
            (times, _) => (times == self.count).then_some(InferredKind::Time(unit)),
        }
    }

    pub fn absorb(&mut self, other: Self) {
        self.count += other.count;
        self.times += other.times;
        self.with_clock += other.with_clock;
        self.with_offset += other.with_offset;
        self.has_far_year |= other.has_far_year;
        self.short_year = self.short_year.take().or(other.short_year);
        self.look_alike = self.look_alike.take().or(other.look_alike);
        self.has_nanos |= other.has_nanos;
        self.needs_respelling |= other.needs_respelling;
        self.is_ruled_out.iter_mut().zip(other.is_ruled_out).for_each(|(own, other)| *own |= other);
        self.ambiguous = self.ambiguous.take().or(other.ambiguous);
    }
}
