//! Opens what each release stored. freeze.py writes a release's fixtures, which then never change.

use std::fs::read_to_string;
use std::path::{Path, PathBuf};

use reqwest::Method;
use serde_json::{Value, json};

use crate::erasure::is_stored;
use crate::gate::list;
use crate::support::{Cluster, Database, Reply, Run, Server, compound, root};

/// As in freeze.py: a thousand years.
const PROPOSAL_LIFETIME: &str = "8766000h";

struct Release {
    folder: PathBuf,
    expected: Value,
}

fn releases() -> Vec<Release> {
    let entries = root().join("tests/fixtures/releases").read_dir().unwrap();
    let folders = entries.map(|entry| entry.unwrap().path()).filter(|path| path.is_dir());
    let releases = Vec::from_iter(folders.map(|folder| {
        let expected = read_to_string(folder.join("expected.json")).unwrap();
        Release { folder, expected: serde_json::from_str(&expected).unwrap() }
    }));
    assert!(!releases.is_empty());
    releases
}

fn first_release() -> Release {
    releases().into_iter().find(|it| it.folder.ends_with("0.1")).unwrap()
}

fn lines(text: &str) -> Value {
    text.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()).collect()
}

/// A later release may add keys to an object, and change nothing else.
#[track_caller]
fn assert_keeps(found: &Value, frozen: &Value, place: &str) {
    match (found, frozen) {
        (Value::Object(_), Value::Object(entries)) => {
            for (key, value) in entries {
                assert_keeps(&found[key], value, &format!("{place}.{key}"));
            }
        }
        (Value::Array(found), Value::Array(frozen)) if found.len() == frozen.len() => {
            for (at, (found, frozen)) in found.iter().zip(frozen).enumerate() {
                assert_keeps(found, frozen, &format!("{place}[{at}]"));
            }
        }
        _ => assert_eq!(found, frozen, "{place}"),
    }
}

/// A migration rule of ours is served as today's release writes it for the stored mapping.
fn without_generated_code(mut reply: Value) -> Value {
    let is_ours = reply["params"]["compound.mapping"].is_string();
    match &mut reply {
        Value::Object(rule) if is_ours => drop(rule.remove("expr")),
        Value::Object(entries) => {
            entries.values_mut().for_each(|it| *it = without_generated_code(it.take()));
        }
        Value::Array(items) => {
            items.iter_mut().for_each(|it| *it = without_generated_code(it.take()))
        }
        _ => {}
    }
    reply
}

impl Release {
    fn read(&self, file: impl AsRef<Path>) -> String {
        read_to_string(self.folder.join(file)).unwrap()
    }

    fn serve(database: &Database) -> Server {
        Server::with(database, |it| it.args(["--auth", "--proposal-lifetime", PROPOSAL_LIFETIME]))
    }

    fn signed(
        &self,
        server: &Server,
        key: &str,
        method: Method,
        path: &str,
        body: &Value,
    ) -> Reply {
        let secret = self.expected["secrets"][key].as_str().unwrap();
        let request = server.request(method, path).bearer_auth(secret);
        Reply::to(if body.is_null() { request } else { request.json(body) })
    }

    /// Compares every row, and then repeats the frozen requests, of which the last few write.
    fn assert_is_whole_in(&self, database: &Database) {
        let server = Self::serve(database);
        let export = compound().args(["export", "--database-url", &database.url]).succeeds();
        let mut frozen = lines(&self.read("export.jsonl"));
        // A logged write now names the rows that have its texts, and the audit trail is compared below.
        for line in frozen.as_array_mut().unwrap() {
            line.get_mut("logged").and_then(|row| row.as_object_mut()?.remove("detail"));
        }
        assert_keeps(&lines(&export), &frozen, "export");

        let exchanges = list(&self.expected["exchanges"]);
        assert!(exchanges.len() > 50);
        for exchange in exchanges {
            let [key, method, path] =
                ["key", "method", "path"].map(|part| exchange[part].as_str().unwrap());
            let reply = self.signed(&server, key, method.parse().unwrap(), path, &exchange["body"]);
            let mut frozen = without_generated_code(exchange["reply"].clone());
            // A copy of a database may leave a gap in the ids, and must give none out again.
            if method == "POST" && reply.json()["id"].as_u64() > frozen["id"].as_u64() {
                frozen["id"] = reply.json()["id"].clone();
            }
            assert_keeps(&reply.json(), &frozen, &format!("{method} {path}: "));
        }
    }
}

#[test]
fn a_sqlite_database_opens_whole() {
    for release in releases() {
        release.assert_is_whole_in(&Database::sqlite_from(&release.folder.join("sqlite.db")));
    }
}

#[test]
fn a_postgres_database_opens_whole() {
    for release in releases() {
        release.assert_is_whole_in(&Database::postgres_from(&release.folder.join("postgres.sql")));
    }
}

#[test]
fn a_dump_that_is_restored_over_an_upgraded_database_is_upgraded_again() {
    let (release, database) = (first_release(), Database::postgres());
    database.command(&["access", "list"]).succeeds();
    let older_tables = "_sqlx_migrations, changes, consumers, contexts, counters, libraries,
        mapping_events, mapping_revisions, mappings, models, principals, schema_references,
        schemas, settings, versions";
    Cluster::shared().sql(&database.url, &format!("DROP TABLE {older_tables}"));
    Cluster::shared().load(&database.url, &release.folder.join("postgres.sql"));
    let registered = Server::on(&database).register("new", &json!({"schema": "\"bytes\""})).ok();
    assert!(registered["id"].as_u64() > Some(100_000), "{registered}");
}

#[test]
fn an_export_restores_whole_into_either_database() {
    for release in releases() {
        for database in [Database::sqlite(), Database::postgres()] {
            let import = ["import", "--no-id-gap", "export.jsonl", "--database-url", &database.url];
            compound().current_dir(&release.folder).args(import).succeeds();
            release.assert_is_whole_in(&database);
        }
    }
}

#[test]
fn what_was_deleted_permanently_before_an_upgrade_or_after_it_is_erased() {
    let release = first_release();
    let restored = Database::sqlite();
    restored.command(&["import"]).arg(release.folder.join("export.jsonl")).succeeds();
    let upgraded = [
        Database::sqlite_from(&release.folder.join("sqlite.db")),
        Database::postgres_from(&release.folder.join("postgres.sql")),
    ];
    let [before, after] = [r#"\"trial\",\"type"#, r#"\"retired\",\"type"#];
    let escaped_again = |text: &str| text.replace('\\', r"\\\");
    assert!(release.read("export.jsonl").contains(&escaped_again(before)));
    for database in upgraded.into_iter().chain([restored]) {
        let server = Release::serve(&database);
        assert!(is_stored(&database, after));
        let purge = "/subjects/retired?permanent=true";
        release.signed(&server, "admin", Method::DELETE, purge, &Value::Null).ok();
        for text in [before, after] {
            assert!(
                !is_stored(&database, text) && !is_stored(&database, &escaped_again(text)),
                "{text}"
            );
        }
    }
}

#[test]
fn stl_files_mean_what_they_meant() {
    for release in releases() {
        // It has the library and the model that the files pin.
        let server = Release::serve(&Database::sqlite_from(&release.folder.join("sqlite.db")));
        let schema = |file| json!({"schemaType": "JSON", "schema": release.read(file)});
        for (file, frozen) in release.expected["stl"].as_object().unwrap() {
            let body = json!({
                "source": schema("stl/source.json"),
                "target": schema("stl/target.json"),
                "stl": release.read(Path::new("stl").join(file)),
                "records": lines(&release.read("stl/records.jsonl")),
                "partial": true,
            });
            let reply = release.signed(&server, "admin", Method::POST, "/api/v1/transform", &body);
            assert_keeps(&reply.json(), frozen, file);
        }
    }
}

#[test]
fn a_model_file_estimates_what_it_did() {
    for release in releases() {
        let arguments = "transform --source source.json --target target.json \
            --mapping commands.stl --model ../model.json records.jsonl";
        let mut command = compound();
        command.current_dir(release.folder.join("stl")).args(arguments.split_whitespace());
        assert_eq!(lines(&command.succeeds()), release.expected["stl"]["commands.stl"]["records"]);
    }
}

#[test]
fn a_waiver_that_was_stored_as_an_approval_is_called_a_waiver() {
    let release = first_release();
    let server = Release::serve(&Database::sqlite_from(&release.folder.join("sqlite.db")));
    let get = |path| release.signed(&server, "admin", Method::GET, path, &Value::Null);
    assert_eq!(get("/api/v1/mappings/5").ok()["history"][2]["waiver"], true);
    assert!(get("/api/v1/audit?subject=vehicles").text.contains("waive mapping 5, revision 2"));
    let token = release.expected["secrets"]["admin"].as_str().unwrap();
    let show = ["mappings", "show", "5", "--registry", &server.url, "--token", token];
    assert!(compound().args(show).succeeds().contains("key:admin waived the mapping"));
}
