use std::fmt::Write;
use std::ops::RangeInclusive;
use std::str::FromStr;

use jiff::civil::{Date, Time};

use super::TextCursor;

const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];
const WEEKDAYS: [&str; 7] =
    ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"];

/// The first of the hundred years that a year of two digits is among.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Century(i16);

impl Century {
    pub const POSIX: Self = Self(1969);

    pub fn first_year(self) -> i16 {
        self.0
    }
}

impl FromStr for Century {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let first = text.parse().ok().filter(|year| (1000..=9900).contains(year));
        first.map(Self).ok_or_else(|| "a century is its first year, such as 1950".to_owned())
    }
}

/// Reads years, and notes whether one had only two digits.
struct YearReader {
    century: Century,
    has_short_year: bool,
}

/// How to read a date, such as 01/02/03, whose spelling does not say.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DateOrder {
    Dmy,
    Mdy,
    Ymd,
}

impl DateOrder {
    pub const ALL: [Self; 3] = [Self::Dmy, Self::Mdy, Self::Ymd];

    pub fn symbol(self) -> &'static str {
        match self {
            Self::Dmy => "dmy",
            Self::Mdy => "mdy",
            Self::Ymd => "ymd",
        }
    }
}

impl FromStr for DateOrder {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let known = Self::ALL.into_iter().find(|order| order.symbol() == text);
        known.ok_or_else(|| "a date order is `dmy`, `mdy` or `ymd`".to_owned())
    }
}

/// A date, a time of day or both, such as `31.01.2024`, `Jan 31, 2024 2:05 PM` or RFC 3339.
#[derive(Clone, Copy, Debug)]
pub struct WrittenDateTime {
    pub day: Option<WrittenDay>,
    pub time: Option<Time>,
    pub offset_minutes: Option<i16>,
    /// Whether CAST reads the text as it stands.
    pub is_plain: bool,
    /// Whether the date depends on the [`Century`].
    pub has_short_year: bool,
}

#[derive(Clone, Copy, Debug)]
pub enum WrittenDay {
    Certain(Date),
    /// The date in each of [`DateOrder::ALL`] that gives one.
    ByOrder([Option<Date>; 3]),
}

impl WrittenDay {
    /// With no order, the date that all orders agree on.
    #[inline]
    pub fn date(self, order: impl Into<Option<DateOrder>>) -> Option<Date> {
        match (self, order.into()) {
            (Self::Certain(date), _) => Some(date),
            (Self::ByOrder(dates), Some(order)) => dates[order as usize],
            (Self::ByOrder(dates), None) => {
                let mut readings = dates.into_iter().flatten();
                readings.next().filter(|first| readings.all(|other| other == *first))
            }
        }
    }
}

impl WrittenDateTime {
    #[inline]
    pub fn parse(text: &str) -> Option<Self> {
        Self::parse_in(text, Century::POSIX)
    }

    #[inline]
    pub fn parse_in(text: &str, century: Century) -> Option<Self> {
        Self::parse_usual(text.as_bytes()).or_else(|| Self::parse_any(text, century))
    }

    /// Most are like `2024-01-31` or `2024-01-31T14:05:09`, which have each digit in a fixed place.
    #[inline]
    fn parse_usual(text: &[u8]) -> Option<Self> {
        let pair = |tens: u8, ones: u8| {
            let (tens, ones) = (tens.wrapping_sub(b'0'), ones.wrapping_sub(b'0'));
            (tens < 10 && ones < 10).then(|| (tens * 10 + ones) as i8)
        };
        let &[c1, c2, y1, y2, b'-', m1, m2, b'-', d1, d2, ref rest @ ..] = text else {
            return None;
        };
        let year = i16::from(pair(c1, c2)?) * 100 + i16::from(pair(y1, y2)?);
        let date = Date::new(year, pair(m1, m2)?, pair(d1, d2)?).ok().filter(|_| year > 0)?;
        let (time, offset_minutes) = match *rest {
            [] => (None, None),
            [b'T' | b' ', h1, h2, b':', m1, m2, b':', s1, s2, ref zone @ ..]
                if matches!(zone, [] | [b'Z']) =>
            {
                let time = Time::new(pair(h1, h2)?, pair(m1, m2)?, pair(s1, s2)?, 0).ok()?;
                (Some(time), zone.first().map(|_| 0))
            }
            _ => return None,
        };
        let day = Some(WrittenDay::Certain(date));
        Some(Self { day, time, offset_minutes, is_plain: true, has_short_year: false })
    }

    fn parse_any(text: &str, century: Century) -> Option<Self> {
        let mut cursor = TextCursor(text);
        if matches!(text.as_bytes(), [_, b':', ..] | [_, _, b':', ..]) {
            let (time, is_plain) = clock(&mut cursor)?;
            let moment = Self {
                day: None,
                time: Some(time),
                offset_minutes: None,
                is_plain,
                has_short_year: false,
            };
            return cursor.0.is_empty().then_some(moment);
        }
        let mut years = YearReader { century, has_short_year: false };
        let (day, is_plain) = day(&mut cursor, &mut years)?;
        let has_short_year = years.has_short_year;
        let mut moment =
            Self { day: Some(day), time: None, offset_minutes: None, is_plain, has_short_year };
        if cursor.0.is_empty() {
            return Some(moment);
        }

        let comma = cursor.eat(',');
        cursor.eat_any(&['T', 't', ' '])?;
        let (time, plain_clock) = clock(&mut cursor)?;
        moment.time = Some(time);
        moment.is_plain &= plain_clock && !comma;
        if !cursor.0.is_empty() {
            moment.is_plain &= cursor.0.starts_with(['Z', '+', '-']);
            moment.offset_minutes = Some(offset(&mut cursor)?);
        }
        cursor.0.is_empty().then_some(moment)
    }

    /// As ISO 8601, with an offset only if one was written. `None` if `order` gives no date.
    pub fn iso_text(&self, order: impl Into<Option<DateOrder>>) -> Option<String> {
        let mut text = match (self.day, self.time) {
            (Some(day), Some(time)) => day.date(order)?.to_datetime(time).to_string(),
            (Some(day), None) => day.date(order)?.to_string(),
            (None, time) => time?.to_string(),
        };
        match self.offset_minutes {
            None => {}
            Some(0) => text.push('Z'),
            Some(minutes) => {
                let sign = if minutes < 0 { '-' } else { '+' };
                write!(text, "{sign}{:02}:{:02}", minutes.abs() / 60, minutes.abs() % 60).ok()?;
            }
        }
        Some(text)
    }
}

/// The day, and whether it is spelled as in ISO 8601.
#[inline]
fn day(cursor: &mut TextCursor<'_>, years: &mut YearReader) -> Option<(WrittenDay, bool)> {
    if let Some(numeric) = cursor.attempt(|cursor| numeric_day(cursor, years)) {
        return Some(numeric);
    }
    cursor.attempt(|cursor| name_among(cursor, &WEEKDAYS).and_then(|_| gap(cursor)));
    let date = cursor
        .attempt(|cursor| day_then_month(cursor, years))
        .or_else(|| month_then_day(cursor, years))?;
    Some((WrittenDay::Certain(date), false))
}

#[inline]
fn numeric_day(cursor: &mut TextCursor<'_>, years: &mut YearReader) -> Option<(WrittenDay, bool)> {
    let first = cursor.digits();
    let separator = cursor.eat_any(&['-', '/', '.'])?;
    let second = cursor.digits();
    cursor.eat(separator).then_some(())?;
    let third = cursor.digits();

    let padded = second.len() == 2 && first.len() >= 2 && third.len() >= 2;
    if first.len() == 4 {
        let date = years.date(first, number(second, 1..=2)?, third)?;
        return Some((WrittenDay::Certain(date), padded && separator == '-'));
    }
    // 1.2.10 is a version, and 1-2-10 a code.
    if third.len() != 4 && separator != '/' && !padded {
        return None;
    }
    let (one, two) = (number(first, 1..=2)?, number(second, 1..=2)?);
    let dates = [
        years.date(third, two, first),
        years.date(third, one, second),
        years.date(first, two, third),
    ];
    dates.iter().any(Option::is_some).then_some((WrittenDay::ByOrder(dates), false))
}

fn day_then_month(cursor: &mut TextCursor<'_>, years: &mut YearReader) -> Option<Date> {
    let first = ordinal(cursor);
    gap(cursor);
    let month = month(cursor)?;
    gap(cursor);
    let last = cursor.digits();
    if first.len() == 4 { years.date(first, month, last) } else { years.date(last, month, first) }
}

fn month_then_day(cursor: &mut TextCursor<'_>, years: &mut YearReader) -> Option<Date> {
    let month = month(cursor)?;
    gap(cursor)?;
    let day = ordinal(cursor);
    gap(cursor)?;
    years.date(cursor.digits(), month, day)
}

fn ordinal<'t>(cursor: &mut TextCursor<'t>) -> &'t str {
    let digits = cursor.digits();
    cursor.attempt(|cursor| matches!(cursor.word(), "st" | "nd" | "rd" | "th").then_some(()));
    digits
}

fn month(cursor: &mut TextCursor<'_>) -> Option<i16> {
    name_among(cursor, &MONTHS).map(|index| index as i16 + 1)
}

/// The index of the name that the next word is, in full or cut to three letters or more.
fn name_among(cursor: &mut TextCursor<'_>, names: &[&str]) -> Option<usize> {
    let word = Some(cursor.word()).filter(|word| word.len() >= 3)?;
    names.iter().position(|name| {
        name.get(..word.len()).is_some_and(|start| start.eq_ignore_ascii_case(word))
    })
}

fn gap(cursor: &mut TextCursor<'_>) -> Option<()> {
    let gap = cursor.ascii_run(|byte| b" ,.-/".contains(byte));
    (1..=2).contains(&gap.len()).then_some(())
}

impl YearReader {
    #[inline]
    fn date(&mut self, digits: &str, month: i16, day: &str) -> Option<Date> {
        let year = match (digits.len(), number(digits, 2..=4)?) {
            (4, year @ 1..) => year,
            (2, year) => self.century.0 + (year - self.century.0).rem_euclid(100),
            _ => return None,
        };
        let date = Date::new(year, month as i8, number(day, 1..=2)? as i8).ok()?;
        self.has_short_year |= digits.len() == 2;
        Some(date)
    }
}

#[inline]
fn number(digits: &str, lengths: RangeInclusive<usize>) -> Option<i16> {
    let value = || digits.bytes().fold(0, |sum, digit| sum * 10 + i16::from(digit - b'0'));
    lengths.contains(&digits.len()).then(value)
}

/// The time, and whether it is spelled as in ISO 8601.
#[inline]
fn clock(cursor: &mut TextCursor<'_>) -> Option<(Time, bool)> {
    let hour_digits = cursor.digits();
    let mut hour = number(hour_digits, 1..=2)?;
    cursor.eat(':').then_some(())?;
    let minute = number(cursor.digits(), 2..=2)?;
    let (mut second, mut nanos) = (0, 0);
    if cursor.eat(':') {
        second = number(cursor.digits(), 2..=2)?;
        if cursor.eat_any(&['.', ',']).is_some() {
            let fraction = Some(cursor.digits()).filter(|digits| digits.len() <= 9)?;
            nanos = fraction.parse::<i32>().ok()? * 10_i32.pow(9 - fraction.len() as u32);
        }
    }
    let afternoon = if cursor.0.is_empty() { None } else { cursor.attempt(is_afternoon) };
    if let Some(afternoon) = afternoon {
        hour = (hour <= 12).then_some(hour % 12 + if afternoon { 12 } else { 0 })?;
    }
    let time = Time::new(hour as i8, minute as i8, second as i8, nanos).ok()?;
    Some((time, hour_digits.len() == 2 && afternoon.is_none()))
}

fn is_afternoon(cursor: &mut TextCursor<'_>) -> Option<bool> {
    cursor.eat_any(&[' ', '\u{202f}', '\u{a0}']);
    match cursor.word() {
        "AM" | "am" => Some(false),
        "PM" | "pm" => Some(true),
        _ => None,
    }
}

fn offset(cursor: &mut TextCursor<'_>) -> Option<i16> {
    cursor.eat(' ');
    match cursor.word() {
        "Z" | "z" => return Some(0),
        "UTC" | "GMT" if cursor.0.is_empty() => return Some(0),
        "UTC" | "GMT" | "" => {}
        _ => return None,
    }
    let sign = if cursor.eat_any(&['+', '-'])? == '-' { -1 } else { 1 };
    let digits = cursor.digits();
    let (hours, minutes) = match digits.len() {
        4 => digits.split_at(2),
        _ if cursor.eat(':') => (digits, cursor.digits()),
        _ => (digits, "00"),
    };
    let (hours, minutes) = (number(hours, 2..=2)?, number(minutes, 2..=2)?);
    (hours < 24 && minutes < 60).then_some(sign * (hours * 60 + minutes))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: &str, order: &str) -> Option<String> {
        WrittenDateTime::parse(text)?.iso_text(order.parse::<DateOrder>().unwrap())
    }

    #[test]
    fn reads_the_spellings_of_one_day() {
        for text in [
            "2024-01-31",
            "2024/1/31",
            "31.01.2024",
            "31/1/24",
            "31-Jan-24",
            "Wed, January 31st, 2024",
        ] {
            assert_eq!(read(text, "dmy").as_deref(), Some("2024-01-31"), "{text}");
        }
        assert_eq!(read("1/2/2024 12:05 AM", "mdy").as_deref(), Some("2024-01-02T00:05:00"));
        assert_eq!(
            read("2024-01-31 14:05:09.50 +0530", "dmy").as_deref(),
            Some("2024-01-31T14:05:09.5+05:30")
        );
    }

    #[test]
    fn the_usual_spellings_read_as_the_general_parser_has_them() {
        for usual in ["2024-02-29", "0001-10-31 23:59:59", "2024-01-31T14:05:09Z"] {
            assert!(WrittenDateTime::parse_usual(usual.as_bytes()).is_some());
            for (at, other) in (0..usual.len()).flat_map(|at| (b' '..=b'z').map(move |it| (at, it)))
            {
                let text = format!("{}{}{}", &usual[..at], char::from(other), &usual[at + 1..]);
                let general = WrittenDateTime::parse_any(&text, Century::POSIX);
                assert_eq!(format!("{:?}", WrittenDateTime::parse(&text)), format!("{general:?}"));
            }
        }
    }

    #[test]
    fn refuses_what_only_looks_like_a_moment() {
        for text in [
            "1.2.10",
            "2023-02-29",
            "13/13/2024",
            "25:00",
            "13:00 PM",
            "2024-01-31 10:00 EST",
            "May",
            "",
        ] {
            assert_eq!(read(text, "dmy"), None, "{text}");
        }
    }
}
