use super::{Entity, TagVisitor, items, member, visit_node};
use crate::document::{Json, JsonData};

/// `prefix` is the path so far, with a dot after each step.
pub fn walk(node: &mut Json<'_>, prefix: &str, visit: TagVisitor<'_>) {
    let object = format!("{prefix}object");
    if node.text("type") == Some("object") || node.get("properties").is_some() {
        visit_node(node, Entity::record(&object), visit);
    }
    for (name, property) in members(node, "properties") {
        visit_node(property, Entity::field(&object, name), visit);
        walk(property, &format!("{object}.{name}."), visit);
    }
    for keyword in ["definitions", "$defs"] {
        for (name, definition) in members(node, keyword) {
            walk(definition, &format!("{object}.{keyword}.{name}."), visit);
        }
    }
    for (keyword, step) in [("items", "array"), ("not", "not")] {
        if let Some(inner) = member(node, keyword) {
            walk(inner, &format!("{prefix}{step}."), visit);
        }
    }
    for keyword in ["allOf", "anyOf", "oneOf"] {
        for (index, branch) in items(member(node, keyword)).iter_mut().enumerate() {
            walk(branch, &format!("{prefix}{}.{index}.", keyword.to_lowercase()), visit);
        }
    }
}

fn members<'a, 't>(node: &'a mut Json<'t>, key: &str) -> Vec<(&'a String, &'a mut Json<'t>)> {
    match member(node, key) {
        Some(Json { data: JsonData::Object(members), .. }) => members.iter_mut().collect(),
        _ => Vec::new(),
    }
}
