//! The `tags` of Confluent's `message_meta` and `field_meta` options.

use super::normalize::for_each_message;
use super::option::{OptionSetting, Value};
use super::tree::ImportKind;
use super::{ProtobufSchema, builtin, print};
use crate::tags::{Entity, TagVisitor};

impl ProtobufSchema {
    pub(crate) fn visit_tags(&self, visit: TagVisitor<'_>) -> String {
        let mut file = self.file().clone();
        let package = format!("{}.", file.package);
        let mut changed = false;
        for_each_message(&mut file.types, &mut [], &mut |message| {
            let name = message.full_name.strip_prefix(&package).unwrap_or(&message.full_name);
            let record = Entity::record(name);
            changed |=
                visit_option(&mut message.options, "(confluent.message_meta)", record, visit);
            for field in &mut message.fields {
                let entity = Entity::field(name, &field.name);
                changed |=
                    visit_option(&mut field.options, "(confluent.field_meta)", entity, visit);
            }
        });
        if changed && file.imports.iter().all(|(_, path)| path != builtin::META) {
            file.imports.push((ImportKind::Plain, builtin::META.to_owned()));
        }
        print::file(&file)
    }
}

/// Whether the tags changed. If so, the option's parts, which may be spread out, become one.
fn visit_option(
    options: &mut Vec<OptionSetting>,
    name: &str,
    entity: Entity,
    visit: TagVisitor<'_>,
) -> bool {
    let parts = options.iter().filter(|option| option.name == name);
    let meta = Value::message(parts.flat_map(|part| part.whole_value().entries().to_vec()));
    let written = meta.get("tags").map_or(&[][..], Value::items);
    let before: Vec<String> = written.iter().filter_map(Value::as_str).map(str::to_owned).collect();
    let mut tags = before.clone();
    visit(entity, &mut tags);
    if tags == before {
        return false;
    }
    let mut entries = meta.entries().to_vec();
    entries.retain(|(key, _)| key != "tags");
    if !tags.is_empty() {
        let tags = tags.into_iter().map(|tag| Value::Text(tag.into_bytes()));
        entries.push(("tags".to_owned(), Value::List(tags.collect())));
    }
    options.retain(|option| option.name != name);
    if !entries.is_empty() {
        options.push(OptionSetting::new(name, Value::Message(entries)));
    }
    true
}
