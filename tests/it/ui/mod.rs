//! The web page, driven in headless Chromium. Each test runs one file of scenarios/.

mod whole_way;

use std::process::Command;

use serde_json::Value;

use crate::access::{key, with_authentication};
use crate::llm::{self, mock::Mock};
use crate::support::{Database, Run, Server, node};

fn browser(server: &Server, scenarios: &str) -> Command {
    let mut command = node();
    command.args(["tests/it/ui/browser.mjs", scenarios, &server.url]);
    command
}

fn drive_without_authentication(scenarios: &str) {
    browser(&Server::on(&Database::sqlite()), scenarios).succeeds();
}

#[test]
fn a_reviewer_corrects_and_approves_a_held_change() {
    drive_without_authentication("held");
}

#[test]
fn a_review_loses_no_work_and_shows_what_happened() {
    drive_without_authentication("reviewing");
}

#[test]
fn an_empty_registry_leads_to_the_playground_and_from_a_file_to_a_subject() {
    drive_without_authentication("starting");
}

#[test]
fn subjects_show_what_is_in_force_at_any_size() {
    drive_without_authentication("subjects");
}

#[test]
fn it_shows_who_depends_on_what_and_manages_webhooks() {
    drive_without_authentication("depending");
}

#[test]
fn a_reviewer_asks_the_llm() {
    let (mock, cache) = (Mock::good(), tempfile::tempdir().unwrap());
    browser(&llm::server::server(&mock, &cache, &[]), "llm").succeeds();
}

#[test]
fn the_page_has_only_the_rights_of_whoever_signs_in() {
    let database = Database::sqlite();
    let grants = [
        ("admin", "admin"),
        ("reader", "read=trips-*"),
        ("reviewer", "approve=trips-*"),
        ("owner", "admin=trips-*"),
    ];
    let keys = grants.map(|(name, grant)| (name, key(&database, name, &[grant])));
    let server = with_authentication(&database, &["--separate-approver"]);
    browser(&server, "access").env("KEYS", Value::from_iter(keys).to_string()).succeeds();
}
