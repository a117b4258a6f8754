//! Dates and times, as integer counts since 1970, which no session's time zone can change.

use compound_schema::model::TimeUnit;
use compound_stl::value::{Cast, Rounding};

use super::exact::WIDEN;
use super::typed::{DAY, Form, MICROSECOND, SECOND, Sort};
use crate::ExportedCode;
use crate::code::{Code, EngineTemplate};
use crate::context::{Block, ExportContext};
use crate::formula::typed::{Repr, Typed};

// Units, in nanoseconds.

/// The seconds of the years 1 to 9999, which every engine writes with four digits.
const CALENDAR: std::ops::RangeInclusive<i128> = -62_135_596_800..=253_402_300_799;
const RFC_3339: &str = "^[0-9]{4}-[0-9]{2}-[0-9]{2}([T ]([01][0-9]|2[0-3]):[0-5][0-9]\
    (:[0-5][0-9]([.][0-9]{1,9})?)?(Z|[-+][0-9]{2}(:[0-5][0-9])?)?)?$";

/// Whole seconds from `2024-03-01T14:30:00+01:00`.
const PARSE_SECONDS: EngineTemplate = EngineTemplate::new(
    "epoch_ms(CAST(#0 AS TIMESTAMPTZ)) // 1000",
    "trunc(extract(epoch FROM CAST(#0 AS timestamptz)))",
    "unix_seconds(CAST(#0 AS TIMESTAMP))",
    EngineTemplate::NONE,
);
/// `2024-03-01T14:30:00` from whole seconds.
const CLOCK: EngineTemplate = EngineTemplate::new(
    "strftime(make_timestamp(CAST(#0 AS BIGINT) * 1000000), '%Y-%m-%dT%H:%M:%S')",
    "to_char(to_timestamp(#0) AT TIME ZONE 'UTC', 'YYYY-MM-DD\"T\"HH24:MI:SS')",
    "replace(CAST(TIMESTAMP_NTZ '1970-01-01' + make_dt_interval(0, 0, 0, #0) AS STRING), ' ', 'T')",
    "$clock(#0)",
);

pub(crate) struct Count {
    pub code: Code,
    pub unit: i64,
}

impl Count {
    pub fn moment(self, sort: Sort) -> Typed {
        Repr::Moment(sort, Form::Count(self.unit)).of(self.code)
    }
}

impl ExportContext<'_> {
    /// A constant, in the coarsest unit that holds it.
    pub fn moment_at(&self, nanos: i128, sort: Sort) -> ExportedCode<Typed> {
        let mut units = [SECOND, 1_000_000, MICROSECOND].into_iter();
        let unit = units.find(|&unit| nanos % i128::from(unit) == 0).unwrap_or(1);
        Ok(Count { code: self.whole(nanos / i128::from(unit))?, unit }.moment(sort))
    }

    pub(super) fn cast_moment(&self, value: Typed, cast: Cast) -> ExportedCode<Typed> {
        let instant = Sort::Timestamp { local: false };
        let value = match (&value.repr, cast) {
            (_, Cast::FromEpoch(unit)) => return Ok(self.elapsed(&value, unit)?.moment(instant)),
            (_, Cast::FromMidnight(unit)) => {
                let Count { code, unit } = self.elapsed(&value, unit)?;
                let code = self.within_range(&code, 0..=i128::from(DAY / unit) - 1);
                return Ok(Count { code, unit }.moment(Sort::Time));
            }
            (Repr::Text, _) => {
                let sort = if matches!(cast, Cast::Time(_)) { Sort::Time } else { instant };
                Repr::Moment(sort, Form::Text).of(self.call(TRIM_SPACES, &[&value.code]))
            }
            _ => value,
        };
        let Repr::Moment(sort, form) = value.repr else {
            return self.refuse(format_args!("{} as a date or time", value.repr.describe()));
        };
        let (wanted, unit) = match cast {
            Cast::ToEpoch(unit) => {
                return Ok(Repr::integer().of(self.nearest(&value, unit.nanos())?));
            }
            Cast::Time(unit) => (Sort::Time, unit.nanos()),
            Cast::Timestamp { unit, local } => (Sort::Timestamp { local }, unit.nanos()),
            _ => (Sort::Date, DAY),
        };
        Ok(match (form, wanted) {
            (Form::Native(own) | Form::Count(own), _) if sort == wanted && own >= unit => value,
            (Form::Text, _) if unit == 1 => Repr::Moment(wanted, form).of(value.code),
            (_, Sort::Date) => Count { code: self.floor(&value, DAY)?, unit }.moment(wanted),
            (_, Sort::Time) if sort != Sort::Time => {
                let time = self.time_of_day(self.counted(&value)?).moment(Sort::Time);
                self.cast_moment(time, cast)?
            }
            (Form::Native(own) | Form::Count(own), _) if own >= unit => {
                self.counted(&value)?.moment(wanted)
            }
            _ => Count { code: self.nearest(&value, unit)?, unit }.moment(wanted),
        })
    }

    /// A number of units, which may have a fraction.
    pub fn elapsed(&self, number: &Typed, unit: TimeUnit) -> ExportedCode<Count> {
        let unit = unit.nanos();
        let own_places = match number.repr.is_exact() {
            true => self.ratio(number)?.scale(),
            false => None,
        };
        let places = own_places.unwrap_or(u32::MAX).min(unit.ilog10());
        if self.is_jsonata() && own_places.is_none() && unit >= MICROSECOND {
            let (double, per_unit) = (self.as_double(number)?, Code::integer(unit / MICROSECOND));
            let code = self.call(EngineTemplate::all("$unscaled(#0, #1)"), &[&double, &per_unit]);
            return Ok(Count { code, unit: MICROSECOND });
        }
        let code = self.unscaled(number, places, Rounding::Nearest)?;
        Ok(Count { code, unit: unit / 10_i64.pow(places) })
    }

    /// The moment with nothing lost.
    pub fn counted(&self, moment: &Typed) -> ExportedCode<Count> {
        let code = &moment.code;
        Ok(match moment.repr {
            Repr::Moment(_, Form::Count(unit)) => Count { code: code.clone(), unit },
            Repr::Moment(sort, Form::Native(unit)) => {
                let (own, count, _) = sort.native();
                let unit = unit.max(own);
                Count {
                    code: self.quotient(&self.raw(count, &[code]), &Code::integer(unit / own)),
                    unit,
                }
            }
            Repr::Moment(Sort::Time, Form::Text) => {
                let dated = EngineTemplate::sql(
                    "CASE WHEN substr(#0, 3, 1) = ':' THEN '1970-01-01T' || #0 ELSE #0 END",
                    "$substring(#0, 2, 1) = \":\" ? \"1970-01-01T\" & #0 : #0",
                );
                self.time_of_day(self.parsed_instant(&self.call(dated, &[code]), None))
            }
            Repr::Moment(_, Form::Text) => self.parsed_instant(code, None),
            Repr::Null => Count { code: code.clone(), unit: DAY },
            ref other => return self.refuse(format_args!("{} as a time", other.describe())),
        })
    }

    /// Whole units, to the nearest. A time of day stays within its day.
    pub fn nearest(&self, moment: &Typed, unit: i64) -> ExportedCode<Code> {
        let count = match moment.repr {
            Repr::Moment(Sort::Timestamp { .. }, Form::Text) => {
                self.parsed_instant(&moment.code, Some((unit, Rounding::Nearest)))
            }
            _ => self.counted(moment)?,
        };
        let nearest = self.recounted(&count, unit, Rounding::Nearest);
        if !matches!(moment.repr, Repr::Moment(Sort::Time, _)) || count.unit >= unit {
            return Ok(nearest);
        }
        let least = EngineTemplate::sql("least(#0, #1)", "$min([#0, #1])");
        Ok(self.strict(least, &[&nearest, &Code::integer(DAY / unit - 1)]))
    }

    /// The whole units that have passed.
    pub fn floor(&self, moment: &Typed, unit: i64) -> ExportedCode<Code> {
        let count = match moment.repr {
            Repr::Moment(Sort::Timestamp { .. }, Form::Text) => {
                self.parsed_instant(&moment.code, Some((unit.min(SECOND), Rounding::Down)))
            }
            _ => self.counted(moment)?,
        };
        Ok(self.recounted(&count, unit, Rounding::Down))
    }

    pub fn recounted(&self, count: &Count, unit: i64, rounding: Rounding) -> Code {
        match count.unit >= unit {
            true => self.multiply(&count.code, &Code::integer(count.unit / unit)),
            false => self.divide(&count.code, &Code::integer(unit / count.unit), rounding),
        }
    }

    pub fn in_one_unit(&self, moments: &[Typed], sort: Sort) -> ExportedCode<(Vec<Code>, Repr)> {
        let counts = moments.iter().map(|it| self.counted(it)).collect::<ExportedCode<Vec<_>>>()?;
        let unit = counts.iter().map(|count| count.unit).min().unwrap_or(DAY);
        let codes = counts.iter().map(|count| self.recounted(count, unit, Rounding::Down));
        Ok((codes.collect(), Repr::Moment(sort, Form::Count(unit))))
    }

    /// The engine's own type, which ends at microseconds.
    pub fn native_moment(&self, moment: &Typed, sort: Sort) -> ExportedCode<Code> {
        if matches!(moment.repr, Repr::Moment(own, Form::Native(_)) if own == sort) {
            return Ok(moment.code.clone());
        }
        let (mut count, (unit, _, from_count)) = (self.counted(moment)?, sort.native());
        if count.unit < unit {
            let is_whole =
                |it: &Code| Code::fill("#0 % #1 = 0", &[it, &Code::integer(unit / count.unit)]);
            count.code = self.checked(&count.code, is_whole, "is finer than a microsecond");
        }
        Ok(self.raw(from_count, &[&self.recounted(&count, unit, Rounding::TowardZero)]))
    }

    pub fn moment_text(&self, moment: &Typed) -> ExportedCode<Code> {
        let mut block = Block::new(self);
        let Count { code, unit } = self.counted(moment)?;
        let count = Count { code: block.present(&code), unit };
        let clock = self.clock(&self.recounted(&count, SECOND, Rounding::Down));
        let mut parts = vec![match moment.repr {
            Repr::Moment(Sort::Date, _) => self.part_of(&clock, 1, 10),
            Repr::Moment(Sort::Time, _) => self.part_of(&clock, 12, 8),
            _ => clock,
        }];
        if unit < SECOND {
            let rest = self.modulo(&count.code, &Code::integer(SECOND / unit));
            parts.push(self.fraction(&rest, (SECOND / unit).ilog10()));
        }
        if matches!(moment.repr, Repr::Moment(Sort::Timestamp { local: false }, _)) {
            parts.push(self.text("Z"));
        }
        Ok(block.end(self.concat(&Vec::from_iter(&parts))))
    }

    /// `2024-03-01T14:30:00`, from which every part of a date or time can be cut.
    pub fn clock(&self, seconds: &Code) -> Code {
        self.call(CLOCK, &[&self.within_range(seconds, CALENDAR)])
    }

    fn time_of_day(&self, count: Count) -> Count {
        Count { code: self.modulo(&count.code, &Code::integer(DAY / count.unit)), ..count }
    }

    /// `enough` is a unit and rounding that would do. JSONata has no room for nanoseconds, nor in
    /// distant years for microseconds.
    fn parsed_instant(&self, text: &Code, enough: Option<(i64, Rounding)>) -> Count {
        let text = self.checked(text, |it| self.fits(it, RFC_3339), "is not a date or a time");
        if self.is_jsonata() {
            let (unit, rounding) = match enough {
                Some((unit, Rounding::Down)) => (unit, "down"),
                Some((unit, _)) => (unit, "nearest"),
                None => (MICROSECOND, "none"),
            };
            let operands = [&text, &Code::integer(SECOND / unit), &self.text(rounding)];
            return Count {
                code: self.call(EngineTemplate::all("$instant(#0, #1, #2)"), &operands),
                unit,
            };
        }
        let mut block = Block::new(self);
        // What the text leaves out is found in what is added to it.
        let whole = block.share(&self.concat(&[&text, &self.text("T00:00Z.0")]));
        let clock = self.concat(&[&self.group(&whole, "^(.{16}(?::..)?)"), &self.text(":00")]);
        let zone = self.group(&whole, "^.{16}[^-+Z]*(Z|[-+][0-9:]+)");
        let zoned = self.concat(&[&self.part_of(&clock, 1, 19), &zone]);
        let seconds = self.raw(PARSE_SECONDS, &[&zoned]);
        if let Some((unit @ SECOND, Rounding::Down)) = enough {
            return Count { code: block.end(seconds), unit };
        }
        let nanos = Code::fill("rpad(#0, 9, '0')", &[&self.group(&whole, "[.]([0-9]+)")]);
        let (seconds, nanos) =
            (self.multiply(&seconds, &Code::integer(SECOND)), self.raw(WIDEN, &[&nanos]));
        Count { code: block.end(self.add(&seconds, &nanos)), unit: 1 }
    }
}

pub(super) const TRIM_SPACES: EngineTemplate =
    EngineTemplate::sql("trim(#0)", "$ltrim($rtrim(#0, \" \"), \" \")");
