//! Tags written inside a schema, on its records and fields, as Confluent places and names them.

mod avro;
mod json;

use serde::{Deserialize, Serialize};

use super::document::{Json, JsonData, KeyOrder};
use super::{Parsed, Schema, SchemaError};

const KEY: &str = "confluent:tags";

/// A place that can be tagged.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Entity {
    /// `ns.Record.field` in Avro, `object.field` in JSON Schema, `Message.field` in Protobuf.
    #[serde(rename = "entityPath")]
    pub path: String,
    #[serde(rename = "entityType")]
    pub kind: EntityKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum EntityKind {
    #[serde(rename = "sr_record", alias = "SR_RECORD")]
    Record,
    #[serde(rename = "sr_field", alias = "SR_FIELD")]
    Field,
}

/// Sees the tags of one place, and may change them.
pub type TagVisitor<'a> = &'a mut dyn FnMut(Entity, &mut Vec<String>);

impl Entity {
    pub(super) fn record(path: &str) -> Self {
        Self { path: path.to_owned(), kind: EntityKind::Record }
    }

    pub(super) fn field(record: &str, name: &str) -> Self {
        Self { path: format!("{record}.{name}"), kind: EntityKind::Field }
    }
}

/// Visits every record and field that the schema's own text defines, and gives the text that results.
pub fn visit_tags(schema: &Schema, visit: TagVisitor<'_>) -> Result<String, SchemaError> {
    let walk = match schema.parsed() {
        Parsed::Avro(_) => avro::walk,
        Parsed::Json(_) => json::walk,
        Parsed::Protobuf(protobuf) => return Ok(protobuf.visit_tags(visit)),
    };
    let mut root = Json::parse(schema.text()).map_err(|error| error.locate(schema.text()))?;
    walk(&mut root, "", visit);
    Ok(root.to_text(KeyOrder::AsWritten))
}

fn visit_node(node: &mut Json<'_>, entity: Entity, visit: TagVisitor<'_>) {
    let JsonData::Object(members) = &mut node.data else { return };
    let written = members.get(KEY).and_then(Json::as_array).unwrap_or_default();
    let before: Vec<String> = written.iter().filter_map(Json::as_str).map(str::to_owned).collect();
    let mut tags = before.clone();
    visit(entity, &mut tags);
    if tags == before {
        return;
    }
    if tags.is_empty() {
        members.shift_remove(KEY);
    } else {
        let tags = tags.into_iter().map(|tag| Json { at: node.at, data: JsonData::String(tag) });
        members.insert(KEY.to_owned(), Json { at: node.at, data: JsonData::Array(tags.collect()) });
    }
}

fn member<'a, 't>(node: &'a mut Json<'t>, key: &str) -> Option<&'a mut Json<'t>> {
    if let JsonData::Object(members) = &mut node.data { members.get_mut(key) } else { None }
}

fn items<'a, 't>(node: Option<&'a mut Json<'t>>) -> &'a mut [Json<'t>] {
    if let Some(Json { data: JsonData::Array(items), .. }) = node { items } else { &mut [] }
}
