//! A mapping as one JSONata expression, after the helper functions that it calls.

use std::collections::BTreeSet;

use compound_schema::Path;
use compound_stl::Checked;

use super::code::{Code, indented};
use super::context::ExportContext;
use super::{Engine, ExportedCode};

/// Definitions, with a blank line between them.
const HELPERS: &str = include_str!("helpers.jsonata");

/// How records are written as JSON.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum JsonEncoding {
    Plain,
    /// Protobuf's own, with names in camel case and 64-bit integers as text.
    Protobuf,
}

pub fn jsonata(mapping: &Checked, spelling: JsonEncoding) -> ExportedCode<String> {
    let root = Code::atom("$$").nullable(mapping.source.root.nullable);
    let cx = ExportContext::new(mapping, Engine::Jsonata, spelling, root);
    let mut statements = Vec::new();
    for (position, routine) in mapping.routines.iter().enumerate() {
        let (mut inner, record) = (cx.clone(), cx.variable());
        (inner.path, inner.scopes) =
            (routine.target.clone(), vec![(routine.source.clone(), record.clone())]);
        let ty = mapping.target.place(&routine.target).map_or(&mapping.target.root, |it| it.ty);
        let body = indented(&inner.record(&routine.body, ty)?.text);
        statements.push(format!("$record{position} := function({}) {{\n{body}\n}}", record.text));
    }
    for record in mapping.stranded_open_records() {
        if !mapping.routines.is_empty() {
            return cx.refuse("a check for undeclared properties in a record that contains itself");
        }
        statements.push(cx.closed(record)?.text);
    }
    let target = &mapping.target.root;
    statements.push(cx.filled(&cx.node(&mapping.root, target)?, target).text);
    Ok(match [helpers_for(&statements), statements].concat() {
        statements if statements.len() == 1 => format!("{}\n", statements[0]),
        statements => format!("(\n{}\n)\n", indented(&statements.join(";\n"))),
    })
}

/// An expression that fails on every record.
pub fn failing_jsonata(message: &str) -> String {
    format!("$error({})", serde_json::Value::from(message))
}

impl ExportContext<'_> {
    /// The key of a field.
    pub(super) fn spelled(&self, name: &str) -> String {
        if self.spelling == JsonEncoding::Plain {
            return name.to_owned();
        }
        let mut words = name.split('_');
        let first = words.next().unwrap_or_default().to_owned();
        words
            .map(|word| word.split_at(word.len().min(1)))
            .fold(first, |key, (initial, rest)| key + &initial.to_ascii_uppercase() + rest)
    }

    /// Fails if the source record at `path` has a property that it does not declare.
    fn closed(&self, path: &Path) -> ExportedCode<Code> {
        if let Some(over) = self.open_loop(path) {
            return self.for_each(&over, |inner| inner.closed(path));
        }
        let operands =
            [&self.stored(path)?, &self.source_names(path)?, &self.text(&path.to_string())];
        Ok(Code::fill("$closed(#0, #1, #2)", &operands))
    }
}

fn helpers_for(statements: &[String]) -> Vec<String> {
    let helpers =
        Vec::from_iter(HELPERS.trim().split("\n\n").map(|text| text.trim_end_matches(';')));
    let (mut wanted, mut pending) =
        (BTreeSet::new(), Vec::from_iter(statements.iter().map(String::as_str)));
    while let Some(code) = pending.pop() {
        let names = code
            .split('$')
            .skip(1)
            .filter_map(|rest| rest.split(|it: char| !it.is_alphanumeric()).next());
        for name in BTreeSet::from_iter(names) {
            let definition = format!("*/\n${name} := ");
            let position = helpers.iter().position(|helper| helper.contains(&definition));
            pending.extend(position.filter(|&it| wanted.insert(it)).map(|it| helpers[it]));
        }
    }
    wanted.into_iter().map(|position| helpers[position].to_owned()).collect()
}
