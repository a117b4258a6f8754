//! `strftime` formats, which are taken apart here since no two engines' agree.

use compound_schema::model::TimeUnit;
use compound_stl::value::Cast;

use super::Call;
use super::text::{LOWER_ASCII, POSITION, SUBSTRING};
use crate::ExportedCode;
use crate::code::{Code, EngineTemplate};
use crate::context::{Block, ExportContext};
use crate::formula::exact::DIGITS;
use crate::formula::time::Count;
use crate::formula::typed::{INSTANT, SECOND};
use crate::formula::{DAY, Form, Repr, Typed};

/// The parts of `2024-03-01T14:30:00`: function, directive, position and width.
pub(super) const PARTS: [(&str, char, u32, u32); 6] = [
    ("year", 'Y', 1, 4),
    ("month", 'm', 6, 2),
    ("day", 'd', 9, 2),
    ("hour", 'H', 12, 2),
    ("minute", 'M', 15, 2),
    ("second", 'S', 18, 2),
];
const ZERO_PADDED: EngineTemplate = EngineTemplate::sql(
    "CASE WHEN length(#0) < #1 THEN lpad(#0, #1, '0') ELSE #0 END",
    "$pad(#0, -#1, \"0\")",
);
const MONTH: usize = 1;
/// Each name takes four characters.
const MONTHS: &str = " Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec";
const WEEKDAYS: &str = " Mon Tue Wed Thu Fri Sat Sun";

#[derive(Clone, Copy, PartialEq)]
enum FormatToken {
    Literal(char),
    /// A position in [`PARTS`].
    Part(usize),
    MonthName,
    WeekdayName,
    Offset,
    /// A point and digits, or nothing.
    Fraction,
}

fn pieces(call: &Call<'_, '_>) -> ExportedCode<Vec<FormatToken>> {
    let format = call.constant_text(1)?;
    let (mut pieces, mut rest) = (Vec::new(), Vec::from_iter(format.chars().rev()));
    while let Some(character) = rest.pop() {
        match (character == '%').then(|| rest.pop().unwrap_or(' ')) {
            None | Some('%') => pieces.push(FormatToken::Literal(character)),
            Some('F') => rest.extend("%Y-%m-%d".chars().rev()),
            Some('T') => rest.extend("%H:%M:%S".chars().rev()),
            Some('b') => pieces.push(FormatToken::MonthName),
            Some('a') => pieces.push(FormatToken::WeekdayName),
            Some('z') => pieces.push(FormatToken::Offset),
            Some('.') if rest.pop_if(|next| *next == 'f').is_some() => {
                pieces.push(FormatToken::Fraction)
            }
            Some(directive) => match PARTS.iter().position(|part| part.1 == directive) {
                Some(part) => pieces.push(FormatToken::Part(part)),
                None => return call.context.refuse(format_args!("%{directive} in {}", call.name)),
            },
        }
    }
    Ok(pieces)
}

pub(super) fn format(call: &Call<'_, '_>) -> ExportedCode<Code> {
    let (cx, mut block) = (call.context, Block::new(call.context));
    let seconds = block.present(&cx.floor(&call.value(0)?, SECOND)?);
    let clock = block.share(&cx.clock(&seconds));
    let parts = pieces(call)?.into_iter().map(|piece| match piece {
        FormatToken::Literal(character) => cx.given_text(&character.to_string()),
        FormatToken::Part(part) => Ok(cx.part_of(&clock, PARTS[part].2, PARTS[part].3)),
        FormatToken::MonthName => {
            let digits = cx.part_of(&clock, PARTS[MONTH].2, PARTS[MONTH].3);
            let month =
                cx.raw(EngineTemplate::sql("CAST(#0 AS INTEGER)", "$whole(#0)"), &[&digits]);
            Ok(name(cx, MONTHS, &cx.subtract(&month, &Code::integer(1))))
        }
        FormatToken::WeekdayName => {
            let moment = Count { code: seconds.clone(), unit: SECOND }.moment(INSTANT);
            Ok(name(cx, WEEKDAYS, &since_monday(cx, &cx.floor(&moment, DAY)?)))
        }
        FormatToken::Offset => Ok(cx.text("+0000")),
        FormatToken::Fraction => cx.refuse("%.f in format_time"),
    });
    let parts = parts.collect::<ExportedCode<Vec<_>>>()?;
    Ok(block.end(cx.concat(&Vec::from_iter(&parts))))
}

/// Rearranges the text as RFC 3339, and reads that.
pub(super) fn parse(call: &Call<'_, '_>) -> ExportedCode<Typed> {
    let (cx, pieces, mut block) = (call.context, pieces(call)?, Block::new(call.context));
    let repeats = |(at, piece): (usize, &FormatToken)| {
        !matches!(piece, FormatToken::Literal(_)) && pieces[..at].contains(piece)
    };
    if pieces.iter().enumerate().any(repeats)
        || pieces.contains(&FormatToken::MonthName) && pieces.contains(&FormatToken::Part(MONTH))
    {
        return cx.refuse(format_args!("{} with a format that has a part twice", call.name));
    }
    let fits = |text: &Code| cx.fits(text, &regex(cx, &pieces, None));
    let text = block.present(&cx.checked(&call.code(0)?, fits, "does not fit the format"));
    let found =
        |piece| pieces.contains(&piece).then(|| cx.group(&text, &regex(cx, &pieces, Some(piece))));
    let (needed, cast) = match call.name {
        "parse_date" => (0..3, Cast::Date),
        "parse_time" => (3..4, Cast::Time(TimeUnit::Nanos)),
        _ => (0..4, Cast::Timestamp { unit: TimeUnit::Nanos, local: false }),
    };
    let part = |part: usize| match (found(FormatToken::Part(part)), found(FormatToken::MonthName)) {
        (Some(digits), _) => Ok(digits),
        (_, Some(name)) if part == MONTH => Ok(cx.raw(DIGITS, &[&number(cx, MONTHS, &name)])),
        _ if needed.contains(&part) => {
            cx.refuse(format_args!("{} without %{}", call.name, PARTS[part].1))
        }
        _ => Ok(cx.text(["1970", "01", "01", "00", "00", "00"][part])),
    };
    let parts = (0..PARTS.len()).map(part).collect::<ExportedCode<Vec<_>>>()?;
    let mut written = block.share(&rfc_3339(cx, &parts));
    let moment = |text: Code| Repr::Moment(INSTANT, Form::Text).of(text);
    if let Some(name) = found(FormatToken::WeekdayName) {
        let real = since_monday(cx, &cx.floor(&moment(written.clone()), DAY)?);
        let agrees = Code::fill("#0 + 1 = #1", &[&real, &number(cx, WEEKDAYS, &name)]);
        written = cx.provided(agrees, written, "is not on the weekday that it names");
    }
    let offset = found(FormatToken::Offset).filter(|_| call.name == "parse_timestamp");
    let offset = offset
        .map(|it| cx.concat(&[&cx.part_of(&it, 1, 3), &cx.text(":"), &cx.part_of(&it, 4, 2)]));
    let parts =
        Vec::from_iter([Some(written), found(FormatToken::Fraction), offset].into_iter().flatten());
    let whole = moment(block.end(cx.concat(&Vec::from_iter(&parts))));
    match pieces.contains(&FormatToken::Fraction) {
        true => cx.cast(whole, cast),
        false => {
            cx.cast(Count { code: cx.floor(&whole, SECOND)?, unit: SECOND }.moment(INSTANT), cast)
        }
    }
}

/// What text in the format looks like, with a group around the piece that is wanted.
fn regex(cx: &ExportContext<'_>, pieces: &[FormatToken], wanted: Option<FormatToken>) -> String {
    let each = pieces.iter().enumerate().map(|(position, &piece)| {
        let regex = match piece {
            FormatToken::Literal(character) if character.is_ascii_whitespace() => " +".to_owned(),
            FormatToken::Literal(character) => cx.character(character),
            FormatToken::Part(part) => {
                // A number takes all the digits that it can, so one that another follows is whole.
                let is_followed = matches!(pieces.get(position + 1), Some(FormatToken::Part(_)));
                let width = PARTS[part].3;
                format!("[0-9]{{{},{width}}}", if is_followed { width } else { 1 })
            }
            FormatToken::MonthName | FormatToken::WeekdayName => "[A-Za-z]{3}".to_owned(),
            FormatToken::Offset => "[-+][0-9]{4}".to_owned(),
            FormatToken::Fraction => "(?:[.][0-9]{1,9})?".to_owned(),
        };
        if wanted == Some(piece) { format!("({regex})") } else { regex }
    });
    format!("^ *{} *$", String::from_iter(each))
}

/// Text from the digits of a year, a month and so on.
pub(super) fn rfc_3339(cx: &ExportContext<'_>, parts: &[Code]) -> Code {
    let mut pieces = Vec::new();
    for ((digits, part), separator) in parts.iter().zip(PARTS).zip(["", "-", "-", "T", ":", ":"]) {
        pieces.extend((!separator.is_empty()).then(|| cx.text(separator)));
        pieces.push(cx.call(ZERO_PADDED, &[digits, &Code::integer(part.3)]));
    }
    cx.concat(&Vec::from_iter(&pieces))
}

/// 1970 began on a Thursday.
pub(super) fn since_monday(cx: &ExportContext<'_>, days: &Code) -> Code {
    cx.modulo(&cx.add(days, &Code::integer(3)), &Code::integer(7))
}

/// The name at an index from 0.
fn name(cx: &ExportContext<'_>, names: &str, index: &Code) -> Code {
    let start = cx.add(&cx.multiply(index, &Code::integer(4)), &Code::integer(2));
    cx.raw(SUBSTRING, &[&cx.text(names), &cx.small(&start), &Code::integer(3)])
}

/// The number of a name from 1, or 0 if it is none of them.
fn number(cx: &ExportContext<'_>, names: &str, name: &Code) -> Code {
    let wanted = cx.concat(&[&cx.text(" "), &cx.raw(LOWER_ASCII, &[name])]);
    let position = cx.raw(POSITION, &[&cx.text(&names.to_lowercase()), &wanted]);
    cx.quotient(&cx.add(&position, &Code::integer(3)), &Code::integer(4))
}
