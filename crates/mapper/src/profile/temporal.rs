//! Recognizes dates and times, however a field writes them.

use std::sync::LazyLock;

use compound_gate::units::Dimension;
use compound_schema::model::{Kind, Logical, TimeUnit};
use jiff::fmt::strtime;
use regex::Regex;

use super::samples::plain_text;
use super::{Certainty, Column, ColumnProfile, Measure, Samples};
use crate::lexicon::{FieldWords, WordSource, WordTrait};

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
    /// A count of days since 1970.
    Days,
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

const DATES: [&str; 15] = [
    "%Y-%m-%d",
    "%Y/%m/%d",
    "%m/%d/%Y",
    "%d/%m/%Y",
    "%d.%m.%Y",
    "%d-%m-%Y",
    "%m-%d-%Y",
    "%Y.%m.%d",
    "%d-%b-%Y",
    "%Y-%b-%d",
    "%d %b %Y",
    "%b %d, %Y",
    "%d %B %Y",
    "%B %d, %Y",
    "%a, %d %b %Y",
];
const TIMES: [&str; 12] = [
    "",
    " %H:%M:%S",
    "T%H:%M:%S",
    " %H:%M:%S%.f",
    "T%H:%M:%S%.f",
    " %H:%M",
    "T%H:%M",
    " %H:%M:%S %z",
    " %H:%M:%S UTC",
    " %H:%M:%S GMT",
    " %I:%M %p",
    " %I:%M:%S %p",
];
const WHOLE: [&str; 15] = [
    "%a %b %d %H:%M:%S %z %Y",
    "%d/%b/%Y:%H:%M:%S %z",
    "%Y-%m-%dT%H:%M:%S%.f%z",
    "%Y-%m-%d %H:%M:%S%.f%:z",
    "%Y%m%dT%H%M%SZ",
    "%Y%m%dT%H%M%S",
    "%Y%m%d%H%M%SZ",
    "%Y%m%d-%H:%M:%S%.f",
    "%Y:%m:%d %H:%M:%S",
    "%m/%d/%y",
    "%d/%m/%y",
    "%H:%M:%S",
    "%H:%M",
    "%I:%M %p",
    "%m/%Y",
];
/// These fit any long enough number, so only a field that is named like a time is tried with them.
const DIGITS: [(usize, &str); 4] =
    [(8, "%Y%m%d"), (12, "%Y%m%d%H%M"), (14, "%Y%m%d%H%M%S"), (19, "%Y%m%d%H%M%S%z")];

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
                return counted(TemporalForm::Days, TemporalPart::Date);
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
        let ends_in_at = wording
            .words
            .iter()
            .rfind(|word| word.zone == WordSource::Name)
            .is_some_and(|word| word.lexeme.text == "at");
        let named = ends_in_at || wording.has(WordTrait::Moment, &[WordSource::Name]);
        let unit = measure.filter(|measure| measure.unit.dimension == Dimension::TIME);
        if measure.is_some() && unit.is_none() && layout_in_doc(&column.doc).is_none() {
            return None;
        }
        (Self::written(column, named))
            .or_else(|| Self::described(column))
            .or_else(|| Self::counted(column, wording, samples, unit, named))
            .or_else(|| Self::named(column, wording, ends_in_at, unit))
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
        let digits = DIGITS.iter().filter(|&&(length, _)| {
            named && first.len() == length && matches!(first.get(..2), Some("19" | "20"))
        });
        let mut layouts: Vec<String> = digits.map(|(_, layout)| (*layout).to_owned()).collect();
        if first.contains([':', '/', '-', ' ', 'T', 'Z']) || first.matches('.').count() == 2 {
            let short_year = |date: &str| first.len() < 10 && !date.contains('/');
            let dates = DATES.iter().filter(|date| {
                !short_year(date) && strtime::BrokenDownTime::parse_prefix(date, first).is_ok()
            });
            layouts.extend(dates.flat_map(|date| TIMES.map(|time| format!("{date}{time}"))));
            layouts.extend(WHOLE.map(str::to_owned));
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
            () if ["rfc2822", "rfc822", "rfc5322"].iter().any(|name| doc.contains(name)) => {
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
        let since_1970 = says(&["epoch", "unix", "posix", "1970"]);
        let temporal = |form, part, basis| Some(Self { form, part, basis });
        if since_1970 && unit.is_some_and(|measure| measure.is("day")) {
            return temporal(TemporalForm::Days, TemporalPart::Date, Certainty::Stated);
        }
        if let Some(unit) = stated.filter(|_| says(&["midnight"])) {
            return temporal(TemporalForm::Epoch(unit), TemporalPart::Time, Certainty::Stated);
        }
        let typical =
            samples.median().or(column.ty.limits.minimum.filter(|&minimum| minimum > 0.0));
        let is_id = column.is_string()
            || wording.says(&[WordSource::Name], &["id", "number", "size", "count", "sequence"]);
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

    fn named(
        column: &Column,
        wording: &FieldWords,
        ends_in_at: bool,
        unit: Option<&Measure>,
    ) -> Option<Self> {
        let is_date = wording.says(&[WordSource::Name], &["date", "birthday"])
            && !wording.says(&[WordSource::Name], &["time"]);
        let part =
            if is_date && column.is_string() { TemporalPart::Date } else { TemporalPart::Instant };
        let credible = column.values.is_empty()
            && unit.is_none()
            && (ends_in_at || is_surely_a_moment(wording));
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
    let Some(last) = wording.words_in(&[WordSource::Name]).next_back() else { return false };
    let event = wording.says(
        &[WordSource::Name],
        &["date", "start", "end", "event", "create", "creation", "update"],
    );
    matches!(last.lexeme.text.as_str(), "timestamp" | "date") || last.lexeme.text == "time" && event
}

/// What follows "such as" or "e.g." in a description.
fn example_in(doc: &str) -> Option<&str> {
    let start = ["uch as ", "e.g. ", "E.g. ", "e.g., ", "ike ", "or example ", "as in "]
        .iter()
        .find_map(|lead| Some(doc.find(lead)? + lead.len()))?;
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

/// A schema seldom mixes ways to write a time, so a form that was assumed follows the known ones.
pub(super) fn share_forms(fields: &mut [ColumnProfile]) {
    let like =
        |field: &ColumnProfile| Some((field.column.is_string(), field.temporal.as_ref()?.part));
    let known = fields.iter().filter_map(|field| {
        let temporal = field.temporal.as_ref().filter(|temporal| {
            temporal.basis > Certainty::Assumed && temporal.form != TemporalForm::Typed
        })?;
        Some((like(field), temporal.form.clone()))
    });
    let known: Vec<_> = known.take(64).collect();
    for field in fields.iter_mut().filter(|field| field.samples.count == 0) {
        let form = known.iter().find(|(kind, _)| *kind == like(field));
        if let (
            Some(temporal @ TemporalFormat { basis: Certainty::Assumed, .. }),
            Some((_, form)),
        ) = (&mut field.temporal, form)
        {
            temporal.form = form.clone();
        }
    }
}
