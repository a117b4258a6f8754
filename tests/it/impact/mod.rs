//! Who depends on a mapping or a version, and deprecations.

mod dependents;
mod deprecation;
mod reports;

use serde_json::{Value, json};

use crate::gate::{Gated, fields, list};
use crate::support::{Reply, Run, Server, compound};

const UNITS: [&str; 3] = ["metres", "km", "mega"];

fn distance(unit: &str) -> Value {
    fields(json!([[unit, "double"]]))
}

fn scaling(from: &str, to: &str, factor: &str) -> String {
    format!("RENAME {from} TO {to}\nSCALE {to} BY {factor}")
}

/// Three versions, with the ids 1 to 3. Mapping 1 leads from 1 to 2 and mapping 2 back; 3 and 4 lead
/// between 2 and 3.
fn distances(server: Server) -> Gated {
    let gated = Gated::on(server, "BACKWARD");
    gated.add(&distance(UNITS[0])).ok();
    for (old, new) in UNITS.into_iter().zip(UNITS.into_iter().skip(1)) {
        gated.add_mapped(&distance(new), &scaling(old, new, "0.001"), &scaling(new, old, "1000"));
    }
    gated
}

/// What a library asks for.
fn fetch_as(server: &Server, name: &str, writer: i32, target: &str) -> Reply {
    server.get(&format!(
        "/api/v1/bundle?writer={writer}&target={target}&client={name}&library=go/1&every=5"
    ))
}

fn declare(server: &Server, name: &str, version: i32) {
    let reader = json!({"subject": "s", "version": version});
    server.put(&format!("/api/v1/subjects/s/consumers/{name}"), &reader).ok();
}

fn impact(server: &Server, of: &str) -> Value {
    server.get(&format!("/api/v1/{of}/impact")).ok()
}

/// These keys of each item.
fn rows(items: &Value, keys: &[&str]) -> Value {
    list(items)
        .iter()
        .map(|item| Value::from_iter(keys.iter().map(|key| item[key].clone())))
        .collect()
}

fn run(server: &Server, arguments: &[&str]) -> String {
    compound().args(arguments).env("COMPOUND_REGISTRY", &server.url).succeeds()
}
