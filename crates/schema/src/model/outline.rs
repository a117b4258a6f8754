//! A model as one line for each leaf, for the tests of lowering.

use std::fmt::Write;

use super::{Limits, Model, Place};

impl Model {
    pub fn outline(&self) -> Vec<String> {
        self.leaves().iter().map(|leaf| line(leaf).unwrap()).collect()
    }
}

fn line(leaf: &Place<'_>) -> Result<String, std::fmt::Error> {
    let mut line = format!("{}: {}", leaf.path, leaf.ty.kind);
    line.extend(leaf.ty.nullable.then_some(" or null"));
    let Limits { minimum, maximum, min_length, max_length, pattern, format, allowed } =
        &leaf.ty.limits;
    let field = leaf.own_field();
    let text = |value: &Option<f64>| value.map(|it| it.to_string());
    let notes = [
        ("min", text(minimum).or(min_length.map(|it| it.to_string()))),
        ("max", text(maximum).or(max_length.map(|it| it.to_string()))),
        ("pattern", pattern.clone()),
        ("format", format.clone()),
        ("in", (!allowed.is_empty()).then(|| serde_json::json!(allowed).to_string())),
        ("default", field.and_then(|it| it.default.as_ref()).map(ToString::to_string)),
        ("unit", field.and_then(|it| it.unit.clone())),
        ("doc", field.and_then(|it| it.doc.clone())),
        ("was", field.and_then(|it| it.aliases.first().cloned())),
        ("like", field.and_then(|it| it.examples.first()).map(ToString::to_string)),
    ];
    for (name, value) in notes {
        if let Some(value) = value {
            write!(line, ", {name} {value}")?;
        }
    }
    Ok(line)
}
