//! `infer`, `clean` and `train`, and the reading of data files that they share with `transform`.

mod api;
mod binary;
mod cleaning;
mod columnar;
mod damage;
mod file_as_schema;
mod folders;
mod known_schema;
mod models;
mod options;
mod outputs;
mod own_csv;
mod saved_files;
mod stored_models;
mod workbooks;

use std::fs;
use std::io::Write;
use std::path::PathBuf;
use std::process::Command;

use flate2::Compression;
use flate2::write::GzEncoder;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::support::{Run, compound, python};

/// A temporary folder to run commands in.
struct Folder(TempDir);

impl Folder {
    fn with(name: &str, content: impl AsRef<[u8]>) -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        folder.write(name, content);
        folder
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
    }

    /// What a Python script prints there.
    #[track_caller]
    fn python(&self, script: &str) -> String {
        python().current_dir(&self.0).args(["-c", script]).succeeds().trim_end().to_owned()
    }

    /// `arguments` are split at spaces.
    fn command(&self, arguments: &str) -> Command {
        let mut command = compound();
        command.current_dir(&self.0).args(arguments.split_whitespace());
        command
    }

    #[track_caller]
    fn run(&self, arguments: &str) -> String {
        self.command(arguments).succeeds()
    }

    /// As `compound ARGUMENTS > name`.
    #[track_caller]
    fn save(&self, arguments: &str, name: &str) {
        self.command(arguments).stdout(fs::File::create(self.path(name)).unwrap()).succeeds();
    }

    #[track_caller]
    fn json(&self, arguments: &str) -> Value {
        serde_json::from_str(&self.run(arguments)).unwrap()
    }

    #[track_caller]
    fn records(&self, arguments: &str) -> Vec<Value> {
        self.run(arguments).lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    #[track_caller]
    fn warnings(&self, arguments: &str) -> String {
        self.command(arguments).exits_with(0).stderr
    }

    /// The last line on standard error of a command that cannot do its job.
    #[track_caller]
    fn refusal(&self, arguments: &str) -> String {
        self.command(arguments).exits_with(2).stderr.lines().last().unwrap().to_owned()
    }
}

/// Copies records of s.avsc.
const COPY: &str = "transform --source s.avsc --target s.avsc --mapping copy.stl";

/// For [`COPY`], with a record of these fields, as `{"name": type}`.
fn with_avro(fields: Value) -> Folder {
    let fields = fields.as_object().unwrap().iter();
    let fields = Vec::from_iter(fields.map(|(name, ty)| json!({"name": name, "type": ty})));
    let folder = Folder::with("copy.stl", "COPY $");
    folder.write("s.avsc", json!({"type": "record", "name": "R", "fields": fields}).to_string());
    folder
}

fn logical(ty: &str, name: &str) -> Value {
    json!({"type": ty, "logicalType": name})
}

fn json_lines(records: &[Value]) -> String {
    records.iter().map(|record| format!("{record}\n")).collect()
}

#[track_caller]
fn field<'p>(profile: &'p Value, path: &str) -> &'p Value {
    let found = profile["fields"].as_array().unwrap().iter().find(|field| field["path"] == path);
    found.unwrap_or_else(|| panic!("{path} is not in {profile}"))
}

/// Each field as `path:type`, with `?` if it is nullable.
fn outline(profile: &Value) -> String {
    let fields = profile["fields"].as_array().unwrap().iter().map(|field| {
        let [path, kind] = ["path", "type"].map(|key| field[key].as_str().unwrap());
        format!("{path}:{kind}{}", if field["nullable"] == true { "?" } else { "" })
    });
    Vec::from_iter(fields).join(" ")
}

fn table(header: &str, rows: usize, row: impl FnMut(usize) -> String) -> String {
    [header.to_owned()].into_iter().chain((0..rows).map(row)).map(|line| line + "\n").collect()
}

fn gzipped(bytes: impl AsRef<[u8]>) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(bytes.as_ref()).unwrap();
    encoder.finish().unwrap()
}

#[track_caller]
fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "{part:?} is not in:\n{text}");
}
