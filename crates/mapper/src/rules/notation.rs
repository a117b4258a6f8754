//! Reads and writes numbers that stand in text: `12.50`, `$3`, `PT1H30M`.

use compound_stl::checked::TypeClass;
use compound_stl::syntax::TypeName;

use super::CandidateBuilder;
use super::candidate_builder::quoted;
use crate::profile::{ColumnProfile, NumberNotation};

const EXACT: TypeClass = TypeClass::Exact { scale: None };

/// Makes the value a number. Plain digits are left for one cast, unless arithmetic follows.
pub(super) fn read(builder: &mut CandidateBuilder<'_>, source: &ColumnProfile, arithmetic: bool) {
    if !builder.held.is_text() {
        return;
    }
    match &source.notation {
        Some(NumberNotation::IsoDuration) => {
            return builder.apply(&expression(source, "$1"), EXACT);
        }
        Some(NumberNotation::Text { prefix, suffix, .. })
            if !prefix.is_empty() || !suffix.is_empty() =>
        {
            builder.apply(
                &format!("trim($1, {})", quoted(&format!("{prefix}{suffix}"))),
                TypeClass::Text,
            );
        }
        Some(_) => {}
        None => {
            builder.assume("the source is text, and is taken to spell a number");
        }
    }
    if arithmetic || !builder.target.column.is_number() {
        builder.cast(TypeName::Decimal { precision: 28, scale: 9 }, EXACT);
    }
}

/// An expression for the number that `source` holds, where `value` is one for its value.
pub(super) fn expression(source: &ColumnProfile, value: &str) -> String {
    let exact = |text: String| format!("CAST({text} AS decimal(28, 9))");
    match &source.notation {
        _ if source.column.is_number() => value.to_owned(),
        Some(NumberNotation::IsoDuration) => {
            let part = |(before, mark, seconds): (&str, char, u32)| {
                let digits = format!("regexp_extract({value}, '{before}([0-9.]+){mark}', 1)");
                format!("coalesce({}, 0) * {seconds}", exact(digits))
            };
            [("", 'D', 86_400), ("", 'H', 3_600), ("T.*?", 'M', 60), ("", 'S', 1)]
                .map(part)
                .join(" + ")
        }
        Some(NumberNotation::Text { prefix, suffix, .. })
            if !prefix.is_empty() || !suffix.is_empty() =>
        {
            exact(format!("trim({value}, {})", quoted(&format!("{prefix}{suffix}"))))
        }
        _ => exact(value.to_owned()),
    }
}

/// Gives a number the target's type, and its notation if that is text.
pub(super) fn write(builder: &mut CandidateBuilder<'_>) -> Option<()> {
    let target = builder.target;
    (target.column.is_number() || target.column.is_string()).then_some(())?;
    let [hours, minutes] = ["floor($1 / 3600)", "floor($1 / 60)"];
    match &target.notation {
        Some(NumberNotation::Number) => {}
        Some(NumberNotation::IsoDuration) => {
            builder.cast(TypeName::Long, TypeClass::LONG);
            let only_seconds = target
                .column
                .texts()
                .is_some_and(|texts| texts.iter().all(|text| !text.contains(['H', 'M'])));
            let part = |value: &str, mark: char| {
                format!("CASE WHEN {value} > 0 THEN concat({value}, '{mark}') END")
            };
            let parts = [part(hours, 'H'), part(&format!("{minutes} % 60"), 'M')].join(", ");
            let seconds = "CASE WHEN $1 % 60 > 0 OR $1 = 0 THEN concat($1 % 60, 'S') END";
            let body = if only_seconds {
                "concat('PT', $1, 'S')".to_owned()
            } else {
                format!("concat('PT', {parts}, {seconds})")
            };
            builder.apply(&body, TypeClass::Text);
            builder.assume("it is written as an ISO 8601 duration in whole seconds");
        }
        Some(NumberNotation::Text { prefix, suffix, places }) => {
            digits(builder, *places);
            if !prefix.is_empty() || !suffix.is_empty() {
                let parts = [quoted(prefix), "$1".to_owned(), quoted(suffix)];
                builder.apply(
                    &format!(
                        "concat({})",
                        super::candidate_builder::listed(parts.iter().filter(|part| *part != "''"))
                    ),
                    TypeClass::Text,
                );
            }
        }
        None => digits(builder, None),
    }
    builder.fit();
    Some(())
}

fn digits(builder: &mut CandidateBuilder<'_>, places: Option<usize>) {
    match places.map(|places| places.min(18) as u32) {
        places if places == builder.held.scale() && places.is_some() => {}
        Some(0) => builder.cast(TypeName::Long, TypeClass::LONG),
        Some(scale) => builder.cast(
            TypeName::Decimal { precision: 38, scale },
            TypeClass::Exact { scale: Some(scale) },
        ),
        None if builder.held.scale().is_none() => {
            builder.assume("the target does not say how many decimal places it has")
        }
        None => {}
    }
}
