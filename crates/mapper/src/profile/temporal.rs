//! Recognizes dates and times, however a field writes them.

use std::sync::LazyLock;

use compound_gate::units::Dimension;
use compound_schema::model::{Kind, Logical, TimeUnit};
use jiff::fmt::strtime;
use regex::Regex;

use super::samples::plain_text;
use super::{Certainty, Column, Measure, Samples};
use crate::lexicon::{FieldWords, WORDS, WordSource, WordTrait};

#[derive(Clone, Debug, PartialEq)]
pub struct TemporalFormat {
    pub form: TemporalForm,
    pub part: TemporalPart,
    pub basis: Certainty,
}

#[derive(Clone, Debug, PartialEq)]
pub enum TemporalForm {
    /// One of the schema's own time types.
    Typed,
    /// A count since 1970, or since midnight.
    Epoch(TimeUnit),
    /// A count of days since this date.
    Days(String),
    /// RFC 3339 in a plain string.
    Iso,
    /// Text, or digits, in this `strftime` layout.
    Layout(String),
    /// Only its name says that it is a time.
    Unknown,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TemporalPart {
    Instant,
    Date,
    Time,
}

impl TemporalForm {
    pub fn days_since_1970() -> Self {
        Self::Days("1970-01-01".to_owned())
    }
}

impl TemporalFormat {
    pub(super) fn of(
        column: &Column,
        wording: &FieldWords,
        samples: &Samples,
        measure: Option<&Measure>,
    ) -> Option<Self> {
        let typed = |part| Some(Self { form: TemporalForm::Typed, part, basis: Certainty::Stated });
        let counted = |form, part| Some(Self { form, part, basis: Certainty::Stated });
        match column.ty.logical {
            Some(Logical::Known(Kind::Date)) => {
                return counted(TemporalForm::days_since_1970(), TemporalPart::Date);
            }
            Some(Logical::Known(Kind::Time(unit))) => {
                return counted(TemporalForm::Epoch(unit), TemporalPart::Time);
            }
            Some(Logical::Known(Kind::Timestamp { unit, .. })) => {
                return counted(TemporalForm::Epoch(unit), TemporalPart::Instant);
            }
            _ => {}
        }
        match column.ty.kind {
            Kind::Date => return typed(TemporalPart::Date),
            Kind::Time(_) => return typed(TemporalPart::Time),
            Kind::Timestamp { .. } => return typed(TemporalPart::Instant),
            _ if column.is_string() || column.is_number() => {}
            _ => return None,
        }
        let named =
            is_surely_a_moment(wording) || wording.has(WordTrait::Moment, &[WordSource::Name]);
        let unit = measure.filter(|measure| measure.unit.dimension == Dimension::TIME);
        if measure.is_some() && unit.is_none() && layout_in_doc(&column.doc).is_none() {
            return None;
        }
        (Self::in_days(column, wording))
            .or_else(|| Self::written(column, named))
            .or_else(|| Self::described(column))
            .or_else(|| Self::counted(column, wording, samples, unit, named))
            .or_else(|| Self::named(column, wording, unit))
    }

    /// "Days since 2000-01-01", an `epoch_day`, or a modified Julian date.
    fn in_days(column: &Column, wording: &FieldWords) -> Option<Self> {
        static SINCE: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r"[Dd]ays (?:since|from|after) ([0-9]{4}-[0-9]{2}-[0-9]{2})")
                .expect("a constant pattern")
        });
        let says = |words: &[&str]| wording.says(&[WordSource::Name, WordSource::Doc], words);
        let counts_days = column.doc.to_lowercase().contains("days ")
            || column.name().to_lowercase().contains("day");
        let form = match SINCE.captures(&column.doc) {
            _ if !column.is_number() => return None,
            Some(since) => TemporalForm::Days(since[1].to_owned()),
            None if says(&["mjd"]) => TemporalForm::Days("1858-11-17".to_owned()),
            None if counts_days && says(&WORDS.epoch) && !says(&["second", "millisecond"]) => {
                TemporalForm::days_since_1970()
            }
            None => return None,
        };
        let part = if column.is_integer() { TemporalPart::Date } else { TemporalPart::Instant };
        Some(Self { form, part, basis: Certainty::Stated })
    }

    /// By trying layouts on the samples.
    fn written(column: &Column, named: bool) -> Option<Self> {
        let mut texts: Vec<String> =
            column.values.iter().take(24).map(plain_text).filter(|text| !text.is_empty()).collect();
        texts.extend(example_in(&column.doc).filter(|_| texts.is_empty()).map(str::to_owned));
        let first = texts.first().filter(|first| {
            first.len() < 40 && first.bytes().filter(u8::is_ascii_digit).count() > 2
        })?;
        let rfc_3339 = |text: &String| {
            text.contains('T') && text.contains(':') && text.parse::<jiff::Timestamp>().is_ok()
        };
        if texts.iter().all(rfc_3339) && !first.ends_with("+0000") {
            return Some(Self {
                form: TemporalForm::Iso,
                part: TemporalPart::Instant,
                basis: Certainty::Sampled,
            });
        }
        let digits = WORDS.digit_layouts.iter().filter(|&&(length, _)| {
            named && first.len() == length && matches!(first.get(..2), Some("19" | "20"))
        });
        let mut layouts: Vec<String> = digits.map(|(_, layout)| (*layout).to_owned()).collect();
        if first.contains([':', '/', '-', ' ', 'T', 'Z']) || first.matches('.').count() == 2 {
            let short_year = |date: &str| first.len() < 10 && !date.contains('/');
            let dates = WORDS.date_layouts.iter().filter(|date| {
                !short_year(date) && strtime::BrokenDownTime::parse_prefix(date, first).is_ok()
            });
            layouts.extend(dates.flat_map(|date| {
                WORDS.time_layouts.iter().map(move |time| format!("{date}{time}"))
            }));
            layouts.extend(WORDS.other_layouts.iter().map(ToString::to_string));
        }
        let reads = |layout: &String, text: &String| {
            strtime::parse(layout, text)
                .is_ok_and(|read| read.year().is_none_or(|year| (1800..2300).contains(&year)))
        };
        layouts.retain(|layout| texts.iter().all(|text| reads(layout, text)));
        let described = layout_in_doc(&column.doc)
            .filter(|layout| texts.iter().all(|text| reads(layout, text)));
        let either_order = layouts.iter().any(|layout| layout.starts_with("%d"))
            && layouts.iter().any(|layout| layout.starts_with("%m"));
        let basis = if either_order && described.is_none() {
            Certainty::Assumed
        } else {
            Certainty::Sampled
        };
        let temporal = Self::in_layout(described.or(layouts.into_iter().next())?, basis);
        // `01:30:00` may as well be a duration.
        (named || temporal.part != TemporalPart::Time).then_some(temporal)
    }

    fn described(column: &Column) -> Option<Self> {
        let doc = column.doc.to_lowercase().replace(['-', ' '], "");
        if doc.contains("duration") || column.name().to_lowercase().contains("duration") {
            return None;
        }
        if let Some(layout) = layout_in_doc(&column.doc) {
            return Some(Self::in_layout(layout, Certainty::Stated));
        }
        let pattern =
            column.ty.limits.pattern.as_deref().unwrap_or_default().replace("[0-9]", r"\d");
        if pattern == r"^\d{4}-\d{2}-\d{2}$" {
            return Some(Self::in_layout("%Y-%m-%d".to_owned(), Certainty::Stated));
        }
        let stated =
            |form| Some(Self { form, part: TemporalPart::Instant, basis: Certainty::Stated });
        match () {
            () if !column.is_string() || !column.values.is_empty() => None,
            () if doc.contains("iso8601date") && !doc.contains("time") => {
                Some(Self::in_layout("%Y-%m-%d".to_owned(), Certainty::Stated))
            }
            () if doc.contains("rfc3339") || doc.contains("iso8601") => stated(TemporalForm::Iso),
            () if WORDS.mail_date.iter().any(|name| doc.contains(name)) => {
                stated(TemporalForm::Layout("%a, %d %b %Y %H:%M:%S %z".to_owned()))
            }
            () => None,
        }
    }

    /// A count since 1970 or midnight, by the description or by the size of the values.
    fn counted(
        column: &Column,
        wording: &FieldWords,
        samples: &Samples,
        unit: Option<&Measure>,
        named: bool,
    ) -> Option<Self> {
        let says = |words: &[&str]| wording.says(&[WordSource::Name, WordSource::Doc], words);
        let stated = unit.and_then(Measure::time_unit);
        let since_1970 = says(&WORDS.epoch);
        let temporal = |form, part, basis| Some(Self { form, part, basis });
        if let Some(unit) = stated.filter(|_| says(&["midnight"])) {
            return temporal(TemporalForm::Epoch(unit), TemporalPart::Time, Certainty::Stated);
        }
        let typical =
            samples.median().or(column.ty.limits.minimum.filter(|&minimum| minimum > 0.0));
        let is_id = column.is_string() || wording.says(&[WordSource::Name], &WORDS.not_a_time);
        let within_years =
            samples.span().is_some_and(|(low, high)| high < low * 1.15) && samples.count > 2;
        let by_size = typical.and_then(epoch_unit).filter(|&size| {
            named
                || since_1970
                || within_years && !is_id && (unit.is_none() || stated == Some(size))
        });
        match (stated, by_size) {
            (Some(unit), _) if since_1970 || by_size.is_some() => {
                temporal(TemporalForm::Epoch(unit), TemporalPart::Instant, Certainty::Stated)
            }
            (_, Some(unit)) => {
                temporal(TemporalForm::Epoch(unit), TemporalPart::Instant, Certainty::Sampled)
            }
            // Unix time is in seconds by definition, but many say so of milliseconds too.
            _ if since_1970 && samples.count == 0 => temporal(
                TemporalForm::Epoch(TimeUnit::Seconds),
                TemporalPart::Instant,
                Certainty::Assumed,
            ),
            (Some(unit), _) if samples.count == 0 && is_surely_a_moment(wording) => {
                temporal(TemporalForm::Epoch(unit), TemporalPart::Instant, Certainty::Stated)
            }
            _ => None,
        }
    }

    fn named(column: &Column, wording: &FieldWords, unit: Option<&Measure>) -> Option<Self> {
        let is_date = wording.says(&[WordSource::Name], &WORDS.date)
            && !wording.says(&[WordSource::Name], &["time"]);
        let part =
            if is_date && column.is_string() { TemporalPart::Date } else { TemporalPart::Instant };
        let credible = column.values.is_empty() && unit.is_none() && is_surely_a_moment(wording);
        credible.then_some(Self { form: TemporalForm::Unknown, part, basis: Certainty::Assumed })
    }

    fn in_layout(layout: String, basis: Certainty) -> Self {
        let part = match (layout.contains("%M"), layout.contains("%Y") || layout.contains("%y")) {
            (true, true) => TemporalPart::Instant,
            (true, false) => TemporalPart::Time,
            (false, _) => TemporalPart::Date,
        };
        let iso = ["%Y-%m-%d", "%H:%M:%S", "%Y-%m-%dT%H:%M:%SZ"].contains(&layout.as_str());
        Self {
            form: if iso { TemporalForm::Iso } else { TemporalForm::Layout(layout) },
            part,
            basis,
        }
    }
}

/// A `wait_time` is a duration, but a `timestamp` or a `start_time` is not.
fn is_surely_a_moment(wording: &FieldWords) -> bool {
    let last = wording.words.iter().rfind(|word| word.zone == WordSource::Name);
    let Some(last) = last else { return false };
    let event = wording.says(&[WordSource::Name], &WORDS.event);
    matches!(last.lexeme.text.as_str(), "at" | "timestamp" | "date")
        || last.lexeme.text == "time" && event
}

/// What follows "such as" or "e.g." in a description.
fn example_in(doc: &str) -> Option<&str> {
    let start =
        WORDS.before_an_example.iter().find_map(|lead| Some(doc.find(lead)? + lead.len()))?;
    Some(doc[start..].split([';', ')']).next()?.trim_matches([' ', '.', '\'', '"', '`']))
}

/// The unit in which `count` falls between 1985 and 2065.
fn epoch_unit(count: f64) -> Option<TimeUnit> {
    let units = [TimeUnit::Seconds, TimeUnit::Millis, TimeUnit::Micros, TimeUnit::Nanos];
    units.into_iter().find(|unit| (4.7e17..3.0e18).contains(&(count * unit.nanos() as f64)))
}

/// Reads a layout such as `DD/MM/YYYY hh:mm`.
fn layout_in_doc(doc: &str) -> Option<String> {
    const PART: &str = "YYYY|yyyy|CCYY|YY|yy|MMM|MON|Mon|MM|mm|MI|DD|dd|HH24|HH|hh|SSS|sss|SS|ss";
    static PARTS: LazyLock<[Regex; 2]> = LazyLock::new(|| {
        [
            format!("(?:^|[^A-Za-z])((?:{PART})(?:(?:[-/.: T]|'T')?(?:{PART}))+Z?)(?:$|[^A-Za-z])"),
            format!("{PART}|."),
        ]
        .map(|pattern| Regex::new(&pattern).expect("a constant pattern"))
    });
    let [whole, part] = &*PARTS;
    let mut layout = String::new();
    for part in part.find_iter(whole.captures(doc)?.get(1)?.as_str()) {
        let after_hours = layout.contains("%H") && !layout.contains("%M");
        let after_minutes = layout.contains("%M");
        match part.as_str().to_uppercase().as_str() {
            "YYYY" | "CCYY" => layout.push_str("%Y"),
            "YY" => layout.push_str("%y"),
            "MMM" | "MON" => layout.push_str("%b"),
            "MM" | "MI" => layout.push_str(if after_hours { "%M" } else { "%m" }),
            "DD" => layout.push_str("%d"),
            "HH" | "HH24" => layout.push_str("%H"),
            "SS" if after_minutes => layout.push_str("%S"),
            "SS" => return None,
            "SSS" => layout.push_str("%3f"),
            "'" => {}
            mark => layout.push_str(mark),
        }
    }
    Some(layout)
}
