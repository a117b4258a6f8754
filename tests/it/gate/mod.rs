//! The gate and stored mappings, through HTTP.

mod check;
mod composition;
mod consumers;
mod decisions;
mod flow;
mod levels;
mod libraries;
mod meaning;
mod messages;
mod referenced;
mod review;
mod shortcuts;
mod upgrade;

use std::ops::Deref;

use serde_json::{Value, json};

use crate::confluent::{avro, with};
use crate::support::{Database, Reply, Server};

/// A request with an Avro record. A field is `[name, type]`, with its other attributes after that.
pub fn fields(fields: Value) -> Value {
    let field = |field: &Value| {
        let attributes = field.get(2).cloned().unwrap_or(json!({}));
        with(json!({"name": field[0], "type": field[1]}), attributes)
    };
    let fields: Vec<_> = fields.as_array().unwrap().iter().map(field).collect();
    avro(&json!({"type": "record", "name": "Reading", "fields": fields}))
}

pub fn fahrenheit() -> Value {
    fields(json!([["id", "string"], ["temp_f", "double"]]))
}

pub fn celsius() -> Value {
    fields(json!([["id", "string"], ["temp_c", "double"]]))
}

pub fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// One key of each item.
pub fn each(items: &Value, key: &str) -> Value {
    list(items).iter().map(|item| item[key].clone()).collect()
}

/// A server, for work on its subject `s`.
pub struct Gated(Server);

impl Deref for Gated {
    type Target = Server;

    fn deref(&self) -> &Server {
        &self.0
    }
}

impl Gated {
    pub fn mapped(level: &str) -> Self {
        Self::on(Server::on(&Database::sqlite()), level)
    }

    pub fn on(server: Server, level: &str) -> Self {
        let gated = Self(server);
        gated.configure(json!({"evolution": "mapped", "compatibility": level}));
        gated
    }

    pub fn configure(&self, config: Value) {
        self.put("/config/s", &config).ok();
    }

    pub fn add(&self, schema: &Value) -> Reply {
        self.register("s", schema)
    }

    /// The mappings that the refusal of `schema` lists.
    #[track_caller]
    pub fn held(&self, schema: &Value) -> Value {
        let reply = self.add(schema);
        reply.error(40901);
        reply.json()["mappings"].clone()
    }

    pub fn decide(&self, mapping: &Value, decision: &str) -> Reply {
        let path = format!("/api/v1/mappings/{}/{decision}", mapping["id"]);
        self.post(&path, &json!({"revision": mapping["revision"]}))
    }

    pub fn edit(&self, mapping: &Value, stl: &str) -> Reply {
        let path = format!("/api/v1/mappings/{}", mapping["id"]);
        self.put(&path, &json!({"revision": mapping["revision"], "stl": stl}))
    }

    /// Registers a held schema, with its proposals approved as they are.
    #[track_caller]
    pub fn add_approved(&self, schema: &Value) {
        for mapping in list(&self.held(schema)) {
            self.decide(mapping, "approve").ok();
        }
        self.add(schema).ok();
    }

    /// Registers `schema` with these mappings from and to the latest version.
    #[track_caller]
    pub fn add_mapped(&self, schema: &Value, forward: &str, back: &str) {
        let latest = json!({"subject": "s"});
        for (source, target, stl) in [(&latest, schema, forward), (schema, &latest, back)] {
            let body = json!({"subject": "s", "source": source, "target": target, "stl": stl});
            self.decide(&self.post("/api/v1/mappings", &body).ok(), "approve").ok();
        }
        self.add(schema).ok();
    }

    pub fn between(&self, from: i32, to: i32) -> Reply {
        self.get(&format!("/api/v1/subjects/s/mappings/{from}/{to}"))
    }

    /// Runs the approved mapping between two versions.
    #[track_caller]
    pub fn convert(&self, from: i32, to: i32, record: Value) -> Value {
        let version = |number: i32| json!({"subject": "s", "version": number});
        self.run(&self.between(from, to).ok(), version(from), version(to), record)
    }

    #[track_caller]
    pub fn run(
        &self,
        mapping: &Value,
        mut source: Value,
        reader: Value,
        mut record: Value,
    ) -> Value {
        for step in list(&mapping["steps"]) {
            let target = match &step["targetId"] {
                Value::Null => reader.clone(),
                id => json!({"id": id}),
            };
            let body = json!({"source": source, "target": target, "stl": step["stl"], "records": [record]});
            let answer = self.post("/api/v1/transform", &body).ok();
            assert_eq!(answer["errors"], json!([]), "{}", step["stl"]);
            (source, record) = (target, answer["records"][0].clone());
        }
        record
    }

    /// The result of checking one schema, with `more` fields such as its mappings.
    #[track_caller]
    pub fn check(&self, schema: &Value, more: Value) -> Value {
        let entry = with(json!({"subject": "s"}), schema.clone());
        let body = json!({"schemas": [with(entry, more)]});
        self.post("/api/v1/check", &body).ok()["results"][0].clone()
    }

    pub fn is_compatible(&self, schema: &Value) -> bool {
        self.post("/compatibility/subjects/s/versions", schema).ok()["is_compatible"] == true
    }

    pub fn stored(&self) -> Value {
        self.get("/api/v1/mappings").ok()
    }
}
