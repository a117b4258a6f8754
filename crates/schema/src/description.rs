//! A model as a list of rows, for people and language models to read.

use serde::Serialize;
use serde_json::Value;

use super::model::{Kind, Limits, Place};
use super::{Format, Model, Path, PathSegment};

#[derive(Serialize)]
pub struct Description<'m> {
    pub name: &'m str,
    pub format: Format,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub doc: Option<&'m str>,
    pub fields: Vec<DescriptionRow<'m>>,
}

#[derive(Serialize)]
pub struct DescriptionRow<'m> {
    pub path: Path,
    #[serde(rename = "type")]
    pub kind: String,
    pub optional: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub default: Option<&'m Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unit: Option<&'m str>,
    #[serde(skip_serializing_if = "serde_json::Map::is_empty")]
    pub range: serde_json::Map<String, Value>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    pub aliases: &'m [String],
    #[serde(skip_serializing_if = "Option::is_none")]
    pub doc: Option<&'m str>,
}

impl<'m> Description<'m> {
    pub fn of(model: &'m Model) -> Self {
        let (mut fields, mut pending) = (Vec::new(), vec![model.root_place()]);
        while let Some(place) = pending.pop() {
            let is_leaf = model.is_leaf(&place);
            if !is_leaf {
                pending.extend(model.children(&place).into_iter().rev());
            }
            // The row of an array or a map already says what it holds.
            if is_leaf
                || matches!(
                    place.path.steps().last(),
                    Some(PathSegment::Field(_) | PathSegment::Branch(_))
                )
            {
                fields.push(DescriptionRow::of(place));
            }
        }
        let doc = match model.root.kind {
            Kind::Record(id) => model.record(id).doc.as_deref(),
            _ => None,
        };
        Self { name: &model.name, format: model.format, doc, fields }
    }
}

impl<'m> DescriptionRow<'m> {
    fn of(place: Place<'m>) -> Self {
        let field = place.own_field();
        Self {
            kind: place.ty.kind.to_string(),
            optional: place.is_optional(),
            default: field.and_then(|field| field.default.as_ref()),
            unit: field.and_then(|field| field.unit.as_deref()),
            range: range(&place.ty.limits),
            aliases: field.map_or(&[], |field| &field.aliases),
            doc: field.and_then(|field| field.doc.as_deref()),
            path: place.path,
        }
    }
}

/// The limits that are set, under JSON Schema's names for them.
fn range(limits: &Limits) -> serde_json::Map<String, Value> {
    let number = |bound: f64| {
        if bound as i64 as f64 == bound { (bound as i64).into() } else { bound.into() }
    };
    let all: [(&str, Option<Value>); 7] = [
        ("minimum", limits.minimum.map(number)),
        ("maximum", limits.maximum.map(number)),
        ("minLength", limits.min_length.map(Value::from)),
        ("maxLength", limits.max_length.map(Value::from)),
        ("format", limits.format.as_deref().map(Value::from)),
        ("pattern", limits.pattern.as_deref().map(Value::from)),
        ("enum", (!limits.allowed.is_empty()).then(|| limits.allowed.clone().into())),
    ];
    all.into_iter().filter_map(|(name, limit)| Some((name.to_owned(), limit?))).collect()
}
