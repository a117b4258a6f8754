//! The types, figures and cleaned values that a file gets.

#![allow(clippy::unwrap_used, reason = "a test fails by panicking")]

mod layouts;
mod statistics;
mod types;

use compound_dataflow::{Plan, RecordFormat, Stream};
use compound_detect::{FileInput, InferFormat, Inference};
use compound_schema::Format;
use serde_json::Value;

struct DataFile(Inference);

impl DataFile {
    fn new(name: &str, content: impl AsRef<[u8]>) -> Self {
        let content = std::io::Cursor::new(content.as_ref().to_vec());
        let file = FileInput::unpacked_copy_of(name, content, 1 << 30).unwrap();
        Self(Inference::of(file, &Default::default(), &Default::default()).unwrap())
    }

    fn profile(&self) -> Value {
        let profile = self.0.print(InferFormat::Profile, &Default::default()).unwrap();
        serde_json::from_str(&profile).unwrap()
    }

    fn warnings(&self) -> String {
        self.0.warnings().collect()
    }

    /// As JSON Lines.
    fn cleaned(&self) -> String {
        let cleaning = self.0.cleaning(Format::Json, &Default::default(), &[]).unwrap();
        let target = cleaning.clean.model().unwrap();
        let checked = cleaning.mapping.check(&cleaning.raw, &target, &cleaning.environment);
        let ((records, from), mut lines) = (self.0.raw_records().unwrap(), Vec::new());
        let plan = Plan::compile(&checked.unwrap(), from, RecordFormat::Json).unwrap();
        Stream::new(plan).run(records, &mut lines).unwrap();
        String::from_utf8(lines).unwrap()
    }

    fn records(&self) -> Vec<Value> {
        self.cleaned().lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }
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

#[track_caller]
fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "{part:?} is not in:\n{text}");
}
