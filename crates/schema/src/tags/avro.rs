use super::{Entity, TagVisitor, items, member, visit_node};
use crate::document::Json;

/// Canonical text has no dotted names, and states a namespace only where it changes.
pub fn walk(node: &mut Json<'_>, namespace: &str, visit: TagVisitor<'_>) {
    for branch in items(Some(node)) {
        walk(branch, namespace, visit);
    }
    let inner = match node.text("type") {
        Some("record" | "error") => return walk_record(node, namespace, visit),
        Some("array") => member(node, "items"),
        Some("map") => member(node, "values"),
        _ => None,
    };
    if let Some(inner) = inner {
        walk(inner, namespace, visit);
    }
}

fn walk_record(record: &mut Json<'_>, enclosing: &str, visit: TagVisitor<'_>) {
    let namespace = record.text("namespace").unwrap_or(enclosing).to_owned();
    let dotted = format!("{namespace}.{}", record.text("name").unwrap_or_default());
    let full_name = dotted.trim_start_matches('.');
    visit_node(record, Entity::record(full_name), visit);
    for field in items(member(record, "fields")) {
        let entity = Entity::field(full_name, field.text("name").unwrap_or_default());
        visit_node(field, entity, visit);
        if let Some(ty) = member(field, "type") {
            walk(ty, &namespace, visit);
        }
    }
}
