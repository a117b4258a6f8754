//! The commands of a team that keeps its schemas in git.

mod access;
mod agreement;
mod file_changes;
mod formats;
mod offline;
mod online;
mod review;
mod tools;

use std::fs;
use std::process::Command;

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::support::{Database, Run, Server, compound};

const UP: &str = "reading.avsc.1.up.stl";
const DOWN: &str = "reading.avsc.1.down.stl";
const CONFIG: &str = r#"
evolution = "mapped"

[[schemas]]
path = "*.avsc"
subject = "{stem}-value"
"#;

/// An Avro record whose second field is on line 3.
fn reading(field: &str) -> String {
    format!(
        r#"{{"type": "record", "name": "Reading", "fields": [
  {{"name": "id", "type": "string"}},
  {{"name": "{field}", "type": "double"}}]}}"#
    )
}

/// A folder of files, and perhaps the registry that its commands talk to.
struct Team {
    folder: TempDir,
    server: Option<Server>,
}

impl Team {
    fn offline() -> Self {
        Self { folder: TempDir::new().unwrap(), server: None }
    }

    /// Every subject is `mapped`.
    fn online() -> Self {
        let server = Server::on(&Database::sqlite());
        server.put("/config", &json!({"evolution": "mapped"})).ok();
        Self { server: Some(server), ..Self::offline() }
    }

    /// Has published a reading in Fahrenheit, and changed its file to Celsius.
    fn changing_units(self) -> Self {
        self.write("compound.toml", CONFIG).write("reading.avsc", &reading("temp_f"));
        match self.server {
            Some(_) => drop(self.run("register").succeeds()),
            None => self.commit(),
        }
        self.write("reading.avsc", &reading("temp_c"));
        self
    }

    fn server(&self) -> &Server {
        self.server.as_ref().unwrap()
    }

    fn write(&self, name: &str, text: &str) -> &Self {
        let path = self.folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
        self
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.folder.path().join(name)).unwrap()
    }

    fn append(&self, name: &str, line: &str) {
        self.write(name, &format!("{}{line}\n", self.read(name)));
    }

    /// The files in its top folder that have to do with mappings.
    fn mapping_files(&self) -> Vec<String> {
        let names = fs::read_dir(&self.folder).unwrap().map(|it| it.unwrap().file_name());
        let mut names: Vec<_> = names.map(|name| name.into_string().unwrap()).collect();
        names.retain(|name| name.contains(".stl"));
        names.sort();
        names
    }

    fn git(&self, arguments: &str) -> String {
        let mut git = Command::new("git");
        git.current_dir(&self.folder).env_clear().env("PATH", std::env::var_os("PATH").unwrap());
        git.args(["-c", "user.name=test", "-c", "user.email=test@example.com"]);
        git.args(arguments.split(' ')).succeeds()
    }

    fn commit(&self) {
        for step in ["init", "add --all", "commit --message change"] {
            self.git(step);
        }
    }

    fn run(&self, arguments: &str) -> Command {
        let mut command = compound();
        command.current_dir(&self.folder).args(arguments.split(' '));
        command.env_remove("GITHUB_WORKSPACE").env("NO_COLOR", "1");
        command.envs(self.server.iter().map(|server| ("COMPOUND_REGISTRY", &server.url)));
        command
    }

    #[track_caller]
    fn json(&self, arguments: &str, code: i32) -> Value {
        let printed = self.run(arguments).args(["--output", "json"]).exits_with(code);
        serde_json::from_str(&printed.stdout).unwrap()
    }
}

#[track_caller]
fn assert_has(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "{part:?} is not in:\n{text}");
    }
}
