//! The commands and the links in the docs.
//!
//! A page's `sh` and `console` blocks run in order, beside the files of examples/sensor and
//! tests/fixtures/manual, against a registry of their own. A block that needs another service or
//! does not end is fenced as `sh unchecked`, and of that only our commands' options are checked.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use regex::Regex;
use serde_json::json;

use crate::support::{Database, Run, Server, path_with_compound, root};

/// A refusal fails the script, but for the 409 that holds a version, which pages show on purpose.
const PRELUDE: &str = r#"exec 2>&1
curl() { command curl -sS "$@" | tee reply; ! grep -P '^\{"error_code":(?!40901)' reply; }
"#;

fn files_in(folder: &str) -> impl Iterator<Item = PathBuf> {
    let paths = fs::read_dir(root().join(folder)).unwrap().map(|entry| entry.unwrap().path());
    paths.filter(|path| path.is_file())
}

fn pages() -> Vec<(PathBuf, String)> {
    let others = ["README.md", "CONTRIBUTING.md", "CHANGELOG.md", "cases/README.md"];
    let paths = files_in("docs").chain(others.map(|name| root().join(name)));
    let pages = paths.filter(|path| path.extension().is_some_and(|it| it == "md"));
    pages.map(|path| (path.clone(), fs::read_to_string(path).unwrap())).collect()
}

/// The fence's label and the text of each block.
fn blocks(page: &str) -> Vec<(&str, &str)> {
    let block = Regex::new(r"(?ms)^ *```([^\n]*)\n(.*?)^ *```$").unwrap();
    block.captures_iter(page).map(|found| found.extract().1.into()).collect()
}

fn bash(script: &str, folder: &Path) -> Command {
    let mut bash = Command::new("bash");
    bash.args(["-euo", "pipefail", "-c", script])
        .current_dir(folder)
        .env("PATH", path_with_compound());
    bash
}

/// Both versions, as `readings-value`, with approved mappings.
fn register_the_sensor(server: &Server) {
    let register = |text: &str| server.register("readings-value", &json!({"schema": text}));
    let second = include_str!("../../examples/sensor/v2.avsc");
    server.put("/config/readings-value", &json!({"evolution": "mapped"})).ok();
    register(include_str!("../../examples/sensor/v1.avsc")).ok();
    for held in register(second).json()["mappings"].as_array().unwrap() {
        server
            .post(&format!("/api/v1/mappings/{}/approve", held["id"]), &json!({"revision": 1}))
            .ok();
    }
    register(second).ok();
}

#[test]
fn the_commands_of_each_page_run_and_print_what_it_shows() {
    for (path, page) in pages() {
        let (mut script, mut shown) = (String::from(PRELUDE), Vec::new());
        let runnable = Vec::from_iter(
            blocks(&page).into_iter().filter(|(label, _)| matches!(*label, "sh" | "console")),
        );
        for (label, text) in &runnable {
            for line in text.lines() {
                match (*label, line.strip_prefix("$ ")) {
                    ("sh", _) => script += &format!("{line}\n"),
                    // What it prints says whether it succeeded.
                    (_, Some(command)) => script += &format!("{command} || true\n"),
                    (_, None) => shown.push(line),
                }
            }
        }
        if runnable.is_empty() {
            continue;
        }
        let (server, folder) = (Server::on(&Database::sqlite()), tempfile::tempdir().unwrap());
        for file in files_in("examples/sensor").chain(files_in("tests/fixtures/manual")) {
            fs::copy(&file, folder.path().join(file.file_name().unwrap())).unwrap();
        }
        if script.contains("readings-value") {
            register_the_sensor(&server);
        }
        let address = server.url.strip_prefix("http://").unwrap();
        let script = script.replace("127.0.0.1:8081", address).replace("localhost:8081", address);
        let mut run = bash(&script, folder.path());
        let printed = run
            .env("COMPOUND_REGISTRY", &server.url)
            .env("DATABASE_URL", &server.database.url)
            .succeeds();
        let mut rest = printed.lines();
        for line in shown {
            assert!(
                rest.any(|it| it.ends_with(line)),
                "{} shows `{line}`, but got\n{printed}",
                path.display()
            );
        }
    }
}

#[cfg(feature = "full")]
#[test]
fn every_other_command_has_only_options_that_exist() {
    let command = Regex::new(r"(?m)(?:^|\$ |\| )(compound [^|>#\n]*)").unwrap();
    let mut checked = 0;
    for (_, page) in pages() {
        for (_, text) in
            blocks(&page).into_iter().filter(|(label, _)| label.ends_with(" unchecked"))
        {
            for found in command.captures_iter(&text.replace("\\\n", " ")) {
                bash(&format!("{} --help", &found[1]), root()).succeeds();
                checked += 1;
            }
        }
    }
    assert!(checked > 0);
}

#[test]
fn every_link_leads_to_a_file_and_a_heading() {
    let link = Regex::new(r"\]\(([^)#:\s]*)(?:#([^)]*))?\)").unwrap();
    let anchor = |heading: &str| {
        let words = heading.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
        words.replace(|it: char| !it.is_alphanumeric() && !"-_".contains(it), "")
    };
    let mut broken = Vec::new();
    for (path, page) in pages() {
        for found in link.captures_iter(&page) {
            let target =
                if found[1].is_empty() { path.clone() } else { path.with_file_name(&found[1]) };
            let has = |wanted: &str| {
                let text = fs::read_to_string(&target).unwrap();
                text.lines().any(|line| line.starts_with('#') && anchor(line) == wanted)
            };
            if !target.exists() || found.get(2).is_some_and(|wanted| !has(wanted.as_str())) {
                broken.push(format!("{}: {}", path.display(), &found[0]));
            }
        }
    }
    assert_eq!(broken, Vec::<String>::new());
}
