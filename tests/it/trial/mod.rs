//! `compound trial`, and the counts that it attaches.

mod attached;
mod command;

use std::fs;
use std::process::Command;

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::gate::{Gated, fields, list};
use crate::support::{Database, Run, Server, compound};

const THERE: &str = "RENAME cents TO euros\nSCALE euros BY 1/100\nCAST euros TO int\nCOPY note\nDEFAULT note TO ''\n";
const BACK: &str = "RENAME euros TO cents\nSCALE cents BY 100\nCOPY note\n";
/// Of these one is rounded, one has a null, and two fail.
const RECORDS: &str = r#"{"cents": 100, "note": "secret"}
{"cents": 150, "note": "secret"}
{"cents": 777000000000000, "note": "secret"}
{"cents": 300, "note": null}
{"cents": 888000000000000, "note": "secret"}
"#;

fn in_cents() -> Value {
    fields(json!([["cents", "long"], ["note", ["null", "string"]]]))
}

fn in_euros() -> Value {
    fields(json!([["euros", "int"], ["note", "string"]]))
}

/// The subject `s` in cents, with a proposal each way for a version in euros.
struct Prices {
    registry: Gated,
    folder: TempDir,
    there: Value,
    back: Value,
}

impl Prices {
    fn on(database: &Database) -> Self {
        let registry = Gated::on(Server::on(database), "FULL");
        registry.add(&in_cents()).ok();
        let [there, back] = [(in_cents(), in_euros(), THERE), (in_euros(), in_cents(), BACK)].map(
            |(source, target, stl)| {
                let body = json!({"subject": "s", "source": source, "target": target, "stl": stl});
                registry.post("/api/v1/mappings", &body).ok()
            },
        );
        let prices = Self { registry, folder: TempDir::new().unwrap(), there, back };
        for (name, schema) in [("v1.avsc", in_cents()), ("v2.avsc", in_euros())] {
            prices.write(name, schema["schema"].as_str().unwrap());
        }
        [("there.stl", THERE), ("back.stl", BACK), ("in.jsonl", RECORDS)]
            .into_iter()
            .for_each(|(name, text)| prices.write(name, text));
        prices
    }

    fn new() -> Self {
        Self::on(&Database::sqlite())
    }

    fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::write(self.folder.path().join(name), contents).unwrap();
    }

    fn run(&self, arguments: &str) -> Command {
        let mut command = compound();
        command.current_dir(&self.folder).args(arguments.split(' '));
        command.env("COMPOUND_REGISTRY", &self.registry.url).env("NO_COLOR", "1");
        command
    }

    #[track_caller]
    fn trial(&self, arguments: &str, code: i32) -> Value {
        let printed = self.run(&format!("trial --output json {arguments}")).exits_with(code);
        serde_json::from_str(&printed.stdout).unwrap()
    }

    fn trials(&self, mapping: u32) -> Vec<Value> {
        list(&self.registry.get(&format!("/api/v1/mappings/{mapping}")).ok()["trials"]).to_vec()
    }
}
