//! Lets a delete event through, whose old row has the key and only placeholders for the other columns.

use compound_dataflow::Plan;
use compound_schema::model::{Kind, Type};
use compound_schema::{Model, Path};
use compound_stl::syntax::{Command, Literal};
use compound_stl::{Checked, Mapping};
use serde_json::{Value as Json, json};

use super::lexicon::WORDS;
use super::verify::convert;
use super::{FieldDecision, synthetic_records};

const NIL_UUID: &str = "00000000-0000-0000-0000-000000000000";

/// Makes each field of the old row that fails on a placeholder give the target's placeholder, or null.
/// True if any has changed.
pub(super) fn allow_placeholders(mapping: &Checked, fields: &mut [FieldDecision]) -> bool {
    let Some((row, event)) = delete_event(&mapping.source) else { return false };
    let Ok(plan) = Plan::preview(mapping) else { return false };
    let (_, errors) = convert(&mut plan.runner(), &event);
    let fails = |field: &&mut FieldDecision| {
        errors.iter().any(|error| !error.is_in_source() && *error.path() == field.to)
    };
    fields.iter_mut().filter(fails).filter_map(|field| allow(mapping, &row, field)).count() > 0
}

fn delete_event(source: &Model) -> Option<(Path, Json)> {
    let places = WORDS.change_event.iter().map(|name| source.place(&Path::root().field(name)));
    let row = places.collect::<Option<Vec<_>>>()?.into_iter().next()?;
    let mut event = synthetic_records(source, 1).pop()?;
    let columns = event.get_mut(&row.field?.name)?.as_object_mut()?;
    for column in source.children(&row) {
        let value = if column.is_optional() { Some(Json::Null) } else { placeholder(column.ty) };
        let is_moment =
            matches!(column.ty.kind, Kind::Date | Kind::Time(_) | Kind::Timestamp { .. });
        columns.extend(
            column
                .field
                .map(|it| it.name.clone())
                .zip(value.filter(|it| !is_moment || it.is_null())),
        );
    }
    Some((row.path, event))
}

fn allow(mapping: &Checked, row: &Path, field: &mut FieldDecision) -> Option<()> {
    let FieldDecision { to, chosen, .. } = field;
    let [from] = &chosen.from[..] else { return None };
    let from = mapping.source.place(from).filter(|_| from.starts_with(row))?;
    let was = placeholder(from.ty).filter(|_| !from.is_optional()).unwrap_or_default();
    let place = mapping.target.place(to)?;
    let becomes = if place.is_optional() { Json::Null } else { placeholder(place.ty)? };

    chosen.lines.retain(|line| *line != format!("APPLY required TO {to}"));
    let lines = Mapping::from_lines(&chosen.lines).ok()?;
    let is_step = |it: &Command| it.sources().is_empty() && it.targets().contains(&&*to);
    let first_step = lines.commands().position(is_step).unwrap_or(chosen.lines.len());
    let nulls = Command::Nulls { to: to.clone(), values: vec![Literal::from(&was)] };
    chosen.lines.splice(first_step..first_step, (!was.is_null()).then(|| nulls.to_string()));
    let default = Command::Default { to: to.clone(), value: Literal::from(&becomes) };
    chosen.lines.extend((!becomes.is_null()).then(|| default.to_string()));
    chosen.doubts.push(format!("in {row}, a delete event's placeholder {was} becomes {becomes}"));
    Some(())
}

fn placeholder(ty: &Type) -> Option<Json> {
    Some(match &ty.kind {
        Kind::Boolean => json!(false),
        Kind::Integer(_) | Kind::Float | Kind::Double | Kind::Decimal { .. } => json!(0),
        Kind::String if ty.limits.format.as_deref() == Some("uuid") => json!(NIL_UUID),
        Kind::String | Kind::Bytes => json!(""),
        Kind::Date => json!("1970-01-01"),
        Kind::Time(_) => json!("00:00:00"),
        Kind::Timestamp { .. } => json!("1970-01-01T00:00:00Z"),
        Kind::Enum(symbols) => json!(symbols.default.as_deref().or(symbols.names().next())?),
        _ => return None,
    })
}
