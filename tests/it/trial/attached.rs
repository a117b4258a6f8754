use std::fs;

use serde_json::json;

use super::{BACK, Prices, THERE};
use crate::support::{Database, Run, Server};

#[test]
fn counts_and_no_values_stay_with_the_revision_through_replicas_and_a_restore() {
    let prices = Prices::on(&Database::postgres());
    let replica = Server::on(&prices.registry.database);
    for _ in 0..2 {
        prices.trial("--proposal 1 --attach in.jsonl", 1);
    }
    let ([there], [back]) = (&prices.trials(1)[..], &prices.trials(2)[..]) else { panic!() };
    assert_eq!((&there["input"], &there["records"]), (&json!("in.jsonl"), &json!(5)));
    assert_eq!(
        there["failures"],
        json!([{"path": "euros", "side": "target", "reason": "does not fit in int", "count": 2}])
    );
    assert_eq!(back["input"], "in.jsonl, as mapping 1 converts it");
    let shown = prices.run("mappings show 1").succeeds();
    assert!(shown.contains("5 records: 3 converted, 2 failed"), "{shown}");
    let audit = prices.registry.get("/api/v1/audit").ok();
    assert_eq!(
        audit["entries"][1]["details"],
        json!(["mapping 1, revision 1, converted 3 of 5 records of in.jsonl"])
    );

    // A write makes the replica catch up.
    let edit = json!({"revision": 1, "stl": format!("-- again\n{THERE}")});
    assert_eq!(replica.put("/api/v1/mappings/1", &edit).ok()["trials"], json!([]));
    let first = "/api/v1/mappings/1?revision=1";
    assert_eq!(replica.get(first).ok()["trials"], json!([there]));

    let export = prices.registry.database.command(&["export"]).succeeds();
    assert!(!export.contains("secret") && !export.contains("777000000000000"));
    prices.write("export", export);
    let restored = Database::sqlite();
    restored.command(&["import"]).arg(prices.folder.path().join("export")).succeeds();
    assert_eq!(Server::on(&restored).get(first).ok()["trials"], json!([there]));

    for path in ["/subjects/s", "/subjects/s?permanent=true"] {
        prices.registry.delete(path).ok();
    }
    assert!(!prices.registry.database.command(&["export"]).succeeds().contains("does not fit"));
}

#[test]
fn a_subject_can_require_a_trial_of_the_very_revision() {
    let prices = Prices::new();
    let registry = &prices.registry;
    prices.run("config --require-trial true").succeeds();
    assert_eq!(registry.get("/config/s?defaultToGlobal=true").ok()["requireTrial"], true);
    assert_eq!(registry.get("/api/v1/mappings/1").ok()["needsTrial"], true);
    let refusal = registry.decide(&prices.there, "approve").error(40963);
    assert!(refusal.contains("compound trial --proposal 1 --revision 1 --attach"), "{refusal}");

    prices.write("bad.jsonl", "{}\n");
    prices.trial("--proposal 1 --attach bad.jsonl", 1);
    registry.decide(&prices.there, "approve").error(40963);
    prices.trial("--proposal 1 --attach in.jsonl", 1);
    assert_eq!(registry.decide(&prices.there, "approve").ok()["needsTrial"], false);

    let edited = registry.edit(&prices.back, &format!("-- again\n{BACK}")).ok();
    registry.decide(&edited, "approve").error(40963);
    registry.decide(&edited, "waive").ok();
    registry.get("/api/v1/mappings/2/bundle").error(40961);
    assert_eq!(prices.trial("--proposal 1 in.jsonl", 1).get("roundTrip"), None);

    let edited = registry.edit(&prices.there, &format!("-- again\n{THERE}")).ok();
    registry.configure(json!({"requireTrial": false}));
    registry.decide(&edited, "approve").ok();

    registry.put("/config/other", &json!({"alias": "s"})).ok();
    let refusal = registry.put("/config/other", &json!({"requireTrial": true})).error(42203);
    assert!(refusal.contains("require a trial on s"), "{refusal}");
    registry.put("/config/third", &json!({"alias": "s", "requireTrial": true})).error(42203);
}

#[test]
fn a_trial_still_counts_once_a_doubt_is_settled() {
    let prices = Prices::new();
    let registry = &prices.registry;
    registry.configure(json!({"requireTrial": true}));
    let doubted = registry.edit(&prices.there, &format!("-- review: it is rounded\n{THERE}")).ok();
    prices.trial("--proposal 1 --attach in.jsonl", 1);
    let settled = registry.edit(&doubted, &format!("-- settled: it is rounded\n{THERE}")).ok();
    assert_eq!(settled["trials"].as_array().unwrap().len(), 1);
    registry.decide(&settled, "approve").ok();
}

#[test]
fn counts_that_cannot_be_true_or_are_too_many_are_refused() {
    let prices = Prices::new();
    let attach = |revision: u32, input: &str, records: u64| {
        let counts = json!({"records": records, "converted": 1, "failures": [], "losses": []});
        let body = json!({"revision": revision, "input": input, "counts": counts});
        prices.registry.post("/api/v1/mappings/1/trials", &body)
    };
    attach(2, "a", 1).error(40460);
    attach(1, "a", 2).error(42260);
    attach(1, "a\0", 1).error(42260);
    (0..20).for_each(|number| drop(attach(1, &number.to_string(), 1).ok()));
    attach(1, "another", 1).error(40961);
    attach(1, "7", 1).ok();
}

#[test]
fn a_pull_requests_comment_has_the_trials_of_the_text_in_its_files() {
    let prices = Prices::new();
    prices.registry.configure(json!({"requireTrial": true}));
    prices.write("compound.toml", "[[schemas]]\npath = \"v2.avsc\"\nsubject = \"s\"\n");
    prices.run("check --write").exits_with(1);
    let comment = || prices.run("check --output markdown").succeeds();
    assert!(comment().contains("`compound trial --proposal 1 --revision 1 --attach FILE`"));
    assert!(prices.run("register").exits_with(1).stdout.contains("awaits a trial"));

    let arguments =
        "trial --source s@1 --target v2.avsc --mapping v2.avsc.1.up.stl --attach in.jsonl";
    prices.run(arguments).exits_with(1);
    let shown = comment();
    for part in ["5 records: 3 converted, 2 failed", "- `euros`, in 2: fails: does not fit in int"]
    {
        assert!(shown.contains(part), "{shown}");
    }

    let file = prices.folder.path().join("v2.avsc.1.up.stl");
    let tried = fs::read_to_string(&file).unwrap();
    fs::write(&file, tried.replace("''", "'none'")).unwrap();
    assert!(!comment().contains("5 records"));
    assert!(prices.run(arguments).exits_with(2).stderr.contains("`compound check --propose`"));
    fs::write(&file, tried).unwrap();
    prices.run("register").succeeds();
}
