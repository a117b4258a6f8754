//! The named types that an Avro file defines and uses, found before it can be parsed.

use compound_schema::avro::{Primitive, qualify};
use indexmap::IndexSet;
use json_comments::CommentSettings;
use serde_json::Value;

#[derive(Default)]
pub struct AvroNames {
    /// Full names, the outermost first.
    pub defined: IndexSet<String>,
    /// For each use, the full names that it may mean, the likelier first.
    used: IndexSet<[String; 2]>,
}

/// Text that is not JSON has no names.
pub fn scan(text: &str) -> AvroNames {
    let mut names = AvroNames::default();
    let json = serde_json::from_reader(CommentSettings::c_style().strip_comments(text.as_bytes()));
    names.add(&json.unwrap_or_default(), "");
    names
}

impl AvroNames {
    pub fn undefined(self) -> impl Iterator<Item = [String; 2]> {
        let is_defined = move |name: &String| self.defined.contains(name);
        self.used.into_iter().filter(move |candidates| !candidates.iter().any(&is_defined))
    }

    fn add(&mut self, ty: &Value, namespace: &str) {
        match (ty, ty["type"].as_str()) {
            (Value::String(name), _) if Primitive::from_name(name).is_none() => {
                self.used.insert([qualify(name, namespace), name.clone()]);
            }
            (Value::Array(branches), _) => branches.iter().for_each(|ty| self.add(ty, namespace)),
            (_, Some("record" | "error" | "enum" | "fixed")) => self.define(ty, namespace),
            (_, Some("array")) => self.add(&ty["items"], namespace),
            (_, Some("map")) => self.add(&ty["values"], namespace),
            (_, Some(_)) => self.add(&ty["type"], namespace),
            (_, None) => {}
        }
    }

    fn define(&mut self, ty: &Value, outer: &str) {
        let name = ty["name"].as_str().unwrap_or_default();
        let full_name = qualify(name, ty["namespace"].as_str().unwrap_or(outer));
        self.defined.insert(full_name.clone());
        let namespace = full_name.rsplit_once('.').map_or("", |(namespace, _)| namespace);
        for field in ty["fields"].as_array().into_iter().flatten() {
            self.add(&field["type"], namespace);
        }
    }
}
