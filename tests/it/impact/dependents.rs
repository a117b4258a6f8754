use std::time::Duration;

use compound::client::{Client, Resolver};
use compound::schema::{Format, Schema};
use serde_json::{Value, json};

use super::{declare, distance, distances, fetch_as, impact, rows, run, scaling};
use crate::gate::{Gated, each, fields};
use crate::support::{Database, Run, Server, compound, eventually};

fn registry() -> Gated {
    distances(Server::on(&Database::sqlite()))
}

fn routes(impact: &Value) -> Value {
    rows(&impact["routes"], &["from", "to"])
}

#[test]
fn a_mapping_names_its_routes_its_shortcuts_and_their_consumers() {
    let gated = registry();
    let version = |number: i32| json!({"subject": "s", "version": number});
    let shortcut = json!({"subject": "s", "source": version(3), "target": version(1)});
    let shortcut = gated.post("/api/v1/mappings", &shortcut).ok();
    gated.decide(&shortcut, "approve").ok();
    for (name, version) in [("old", 1), ("middle", 2), ("new", 3)] {
        declare(&gated, name, version);
        fetch_as(&gated, &format!("{name}-app"), 3, &format!("s@{version}")).ok();
    }

    let back = impact(&gated, "mappings/2");
    assert_eq!(routes(&back), json!([[2, 1], [3, 1]]));
    assert_eq!(each(&back["shortcuts"], "id"), json!([shortcut["id"]]));
    assert_eq!(rows(&back["declaredConsumers"], &["name", "from"]), json!([["old", [2, 3]]]));
    assert_eq!(each(&back["runningConsumers"], "name"), json!(["old-app"]));

    let forward = impact(&gated, "mappings/3");
    assert_eq!(routes(&forward), json!([[1, 3], [2, 3]]));
    assert_eq!(rows(&forward["declaredConsumers"], &["name", "from"]), json!([["new", [1, 2]]]));
    assert_eq!((&forward["shortcuts"], &forward["runningConsumers"]), (&json!([]), &json!([])));

    let middle = impact(&gated, "subjects/s/versions/2");
    assert_eq!(each(&middle["mappings"], "id"), json!([1, 2, 3, 4]));
    assert_eq!(routes(&middle), json!([[1, 2], [1, 3], [2, 1], [2, 3], [3, 2]]));
    assert_eq!(each(&middle["shortcuts"], "id"), json!([shortcut["id"]]));
    assert_eq!(each(&middle["declaredConsumers"], "name"), json!(["middle", "new"]));
    assert_eq!(each(&middle["runningConsumers"], "name"), json!(["middle-app"]));
    gated.get("/api/v1/mappings/9/impact").error(40460);
    gated.get("/api/v1/subjects/s/versions/9/impact").error(40402);
}

#[test]
fn after_a_mistake_it_tells_who_ran_which_revision_and_when() {
    let gated = registry();
    let reader =
        Schema::parse(Format::Avro, distance("metres")["schema"].as_str().unwrap()).unwrap();
    let resolver = Resolver::builder(Client::new(&gated.url).unwrap(), "s", reader).name("billing");
    let mut resolver = resolver.revalidate_every(Duration::from_millis(50)).build().unwrap();
    let message = [&[0, 0, 0, 0, 2][..], &2_f64.to_le_bytes()].concat();
    let mut becomes = |uses: Value| {
        eventually("the consumer reports it", || {
            resolver.blocking_convert(&message, None, &mut Vec::new()).ok();
            let found = &impact(&gated, "mappings/2")["runningConsumers"][0]["uses"];
            let revision = |it: &Value| it["mappings"][0]["revision"].clone();
            let found = found.as_array().unwrap().iter();
            Value::from_iter(found.map(|it| json!([revision(it), it["waiting"], it["current"]])))
                == uses
        });
    };
    becomes(json!([[1, false, true]]));

    let edited = gated.edit(&json!({"id": 2, "revision": 1}), &scaling("km", "metres", "100")).ok();
    gated.decide(&edited, "approve").ok();
    becomes(json!([[1, false, false], [2, false, true]]));

    let printed =
        compound().args(["mappings", "revoke", "2", "--registry", &gated.url]).exits_with(0);
    assert!(printed.stderr.contains("billing (anonymous, rust/"), "{printed:?}");
    assert!(
        printed.stderr.contains("converts version 2 with mapping 2, revision 2 (seen"),
        "{printed:?}"
    );
    assert_eq!(printed.stdout.lines().count(), 1);
    becomes(json!([[1, false, false], [2, false, false], [2, true, true]]));

    let found = impact(&gated, "mappings/2");
    let periods = &found["mappings"][0]["periods"];
    assert_eq!(rows(periods, &["revision", "revoked"]), json!([[1, false], [2, true]]));
    assert!(periods[0]["until"] == periods[1]["from"] && periods[1]["until"].is_string());
    assert_eq!(routes(&found), json!([[2, 1], [3, 1]]));
    let text = run(&gated, &["impact", "2"]);
    assert!(
        text.contains("revoked by anonymous") && text.contains("cannot convert version 2"),
        "{text}"
    );
}

#[test]
fn one_view_says_who_is_behind_and_who_is_waiting() {
    let gated = registry();
    declare(&gated, "new", 3);
    let own = fields(json!([["km", "double"], ["note", "string", {"default": ""}]]));
    let own = crate::confluent::with(own, json!({"readsVersion": 2}));
    gated.put("/api/v1/subjects/s/consumers/own", &own).ok();
    gated.register("other", &distance("feet")).ok();
    fetch_as(&gated, "elsewhere", 4, "other@1").ok();
    fetch_as(&gated, "own-app", 2, "s%23own").ok();
    gated.decide(&json!({"id": 2, "revision": 1}), "revoke").ok();
    fetch_as(&gated, "stuck", 2, "s@1").error(40461);

    let page = |query: &str| gated.get(&format!("/api/v1/consumers?{query}")).ok();
    let keys = ["name", "kind", "version", "ownSchema", "behind", "waitingFor"];
    assert_eq!(
        rows(&page("")["consumers"], &keys),
        json!([
            ["elsewhere", "running", 1, false, 0, []],
            ["new", "declared", 3, false, 0, []],
            ["own", "declared", 2, true, 1, []],
            ["own-app", "running", 2, true, 1, []],
            ["stuck", "running", 1, false, 2, [2]],
        ])
    );
    let names = |query| (each(&page(query)["consumers"], "name"), page(query)["more"].clone());
    assert_eq!(names("only=waiting"), (json!(["stuck"]), json!(false)));
    assert_eq!(names("only=behind&offset=1&limit=1"), (json!(["own-app"]), json!(true)));
    assert_eq!(names("subjectPrefix=o").0, json!(["elsewhere"]));
    gated.get("/api/v1/consumers?only=late").error(42260);
    let text = run(&gated, &["consumers", "status", "--only", "waiting"]);
    assert!(text.ends_with("2 versions  waits for mapping 2\n"), "{text}");
}

#[test]
fn a_long_history_has_its_nearest_routes_tried() {
    let gated = Gated::mapped("NONE");
    for number in 0..35 {
        gated.add(&fields(json!([["n", "long", {"default": number}]]))).ok();
    }
    let [first, middle] = [1, 18].map(|it| impact(&gated, &format!("subjects/s/versions/{it}")));
    let count =
        |impact: &Value| (routes(impact).as_array().unwrap().len(), impact["moreRoutes"].clone());
    assert_eq!([count(&first), count(&middle)], [(68, json!(false)), (500, json!(true))]);
}
