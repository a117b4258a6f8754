//! The LLM, against endpoints on loopback that answer as each test scripts them.

mod answers;
mod disputes;
mod endpoint;
mod eval;
pub mod mock;
mod modes;
mod privacy;
pub mod server;
mod stored;

use std::process::{Command, Output};

use serde_json::{Value, json};
use tempfile::TempDir;

use self::mock::Mock;

/// Three fields that need no thought, and those in `rest`.
fn record(rest: &[Value]) -> Value {
    let plain = [
        ("sensor_serial", "Serial number on the label"),
        ("room", "Where in the building it hangs"),
        ("firmware", "Installed software release"),
    ];
    let plain = plain.map(|(name, doc)| json!({"name": name, "type": "string", "doc": doc}));
    json!({"type": "record", "name": "Reading", "fields": ([&plain, rest].concat())})
}

/// No matcher can tell what `kx` is, so `temp_c` is in doubt.
fn source() -> Value {
    record(&[json!({"name": "kx", "type": "double"}), json!({"name": "qz", "type": "double"})])
}

fn target() -> Value {
    record(&[json!({"name": "temp_c", "type": "double"})])
}

fn same_entity() -> Value {
    json!({"reason": "both are readings", "same_entity": true})
}

/// An answer to the second or the third step.
fn fields(rows: &[(&str, &[&str])]) -> Value {
    let rows =
        rows.iter().map(|(to, stl)| json!({"to": to, "reason": "kx is in kelvin", "stl": stl}));
    json!({"fields": Vec::from_iter(rows)})
}

const BINDING: &[&str] = &["RENAME kx TO temp_c"];
const CONVERSION: &[&str] = &["RENAME kx TO temp_c", "SHIFT temp_c BY -273.15"];

/// What a good model says at each step.
fn good_answer(step: &str) -> Value {
    match step {
        "MATCH" => same_entity(),
        "fields" => fields(&[("temp_c", BINDING)]),
        _ => fields(&[("temp_c", CONVERSION)]),
    }
}

/// A folder with two schemas and a cache of its own.
struct Project(TempDir);

impl Project {
    fn new() -> Self {
        Self::of(&source(), &target())
    }

    fn of(source: &Value, target: &Value) -> Self {
        let project = Self(TempDir::new().unwrap());
        project.write("source.avsc", source);
        project.write("target.avsc", target);
        project
    }

    fn write(&self, name: &str, content: &Value) {
        std::fs::write(self.0.path().join(name), content.to_string()).unwrap();
    }

    /// The environment is cleared, so that a developer's own endpoint is never called.
    fn run(&self, mock: Option<&Mock>, arguments: &[&str]) -> Output {
        let mut command = Command::new(env!("CARGO_BIN_EXE_compound"));
        command.current_dir(self.0.path()).env_clear().env("COMPOUND_LLM_CACHE", "cache");
        command.envs(mock.into_iter().flat_map(Mock::settings)).args(arguments).output().unwrap()
    }

    fn map(&self, mock: &Mock, flags: &[&str]) -> Value {
        let arguments =
            [&["map", "source.avsc", "target.avsc", "--output", "json"], flags].concat();
        let output = self.run(Some(mock), &arguments);
        let stderr = String::from_utf8_lossy(&output.stderr);
        assert!(!stderr.contains(mock::KEY));
        serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("{stderr}"))
    }

    /// The reason that the warning gives, once it is certain that the built-in result stands.
    #[track_caller]
    fn failure(&self, mock: &Mock, flags: &[&str]) -> String {
        let mut report = self.map(mock, &[&["--llm"], flags].concat());
        let warning = report["warnings"].as_array_mut().unwrap().pop().expect("a warning");
        assert_eq!(report, self.map(mock, &[]));
        let reason = warning
            .as_str()
            .unwrap()
            .strip_prefix("the LLM was not used, so this is the built-in result: ");
        reason.unwrap().to_owned()
    }
}

#[track_caller]
fn row<'r>(report: &'r Value, to: &str) -> &'r Value {
    let found = report["fields"].as_array().unwrap().iter().find(|row| row["to"] == to);
    found.unwrap_or_else(|| panic!("no {to} in {report}"))
}

#[track_caller]
fn assert_has(text: impl ToString, part: &str) {
    let text = text.to_string();
    assert!(text.contains(part), "`{part}` is not in {text}");
}
