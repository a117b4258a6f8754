use reqwest::Method;
use serde_json::{Value, json};

use super::{Bearer, access, key, with_authentication};
use crate::support::{Database, Reply, Run, Server, compound, eventually, on_both_databases};

fn record(name: &str, field: &str) -> Value {
    let fields = json!([{"name": field, "type": "long"}]);
    json!({"schema": json!({"type": "record", "name": name, "fields": fields}).to_string()})
}

/// `hr-pay` has schema 1, mappings 1 and 2 and a consumer; `shop-cart` has schema 2.
fn two_teams(open: &Server) {
    open.register("hr-pay", &record("Pay", "salary_cents")).ok();
    open.register("shop-cart", &record("Cart", "wait_seconds")).ok();
    open.put("/config", &json!({"evolution": "mapped"})).ok();
    open.register("hr-pay", &record("Pay", "salary_amount_cents")).error(40901);
    open.put("/api/v1/subjects/hr-pay/consumers/payroll", &json!({"subject": "hr-pay"})).ok();
}

fn bearer<'a>(server: &'a Server, name: &str, grants: &[&str]) -> Bearer<'a> {
    Bearer(server, key(&server.database, name, grants))
}

/// Every operation of the OpenAPI document: its method, its route, and a path about `hr-pay`.
fn operations(server: &Server) -> Vec<(Method, String, String)> {
    let parameter = regex::Regex::new(r"\{(\w+)\}").unwrap();
    let document = server.get("/openapi.json").ok();
    let mut operations = Vec::new();
    for (route, methods) in document["paths"].as_object().unwrap() {
        let path = parameter.replace_all(route, |name: &regex::Captures| match &name[1] {
            "subject" => "hr-pay",
            "name" => "payroll",
            _ => "1",
        });
        for method in methods.as_object().unwrap().keys() {
            operations.push((
                method.to_uppercase().parse().unwrap(),
                route.clone(),
                path.to_string(),
            ));
        }
    }
    assert!(operations.len() > 60);
    operations
}

#[test]
fn every_route_refuses_no_key_and_too_weak_a_key() {
    let open = Server::on(&Database::sqlite());
    two_teams(&open);
    let server = with_authentication(&open.database, &[]);
    let powerless = bearer(&server, "powerless", &["llm"]);
    let reader = bearer(&server, "reader", &["read"]);
    let neighbour = bearer(&server, "neighbour", &["admin=shop-*"]);
    let before = open.get("/api/v1/audit").ok();
    let stores_nothing = regex::Regex::new(
        r"^/$|^/subjects/\{subject\}$|^/compatibility/|^/api/v1/(map|transform|export\S*|diff|check|infer|match)$",
    );
    let stores_nothing = stores_nothing.unwrap();
    let mut body = record("Pay", "bonus");
    body.as_object_mut()
        .unwrap()
        .extend([("revision".into(), json!(1)), ("stl".into(), json!(""))]);

    for (method, route, path) in operations(&server) {
        let anonymous = Reply::to(server.request(method.clone(), &path).json(&body));
        if route.starts_with("/health/") {
            assert_eq!(anonymous.status, 200);
            continue;
        }
        assert_eq!(anonymous.status, 401, "{method} {route}");
        assert_eq!(anonymous.headers["www-authenticate"], r#"Basic realm="compound""#);
        assert_eq!(powerless.send(method.clone(), &path, &body).status, 403, "{method} {route}");

        let is_read = (method == Method::GET && route != "/api/v1/webhooks")
            || (method == Method::POST && stores_nothing.is_match(&route));
        assert_eq!(
            reader.send(method.clone(), &path, &body).status != 403,
            is_read,
            "{method} {route}"
        );

        let reply = neighbour.send(method.clone(), &path, &body);
        if ["{subject}", "/ids/{id}", "/mappings/{id}"].iter().any(|part| route.contains(part)) {
            assert_eq!(reply.status, 403, "{method} {route}");
        } else {
            assert!(
                !reply.text.contains("hr-pay") && !reply.text.contains("salary"),
                "{method} {route}"
            );
        }
    }
    assert_eq!(open.get("/api/v1/audit").ok(), before);
}

#[test]
fn another_teams_schema_is_out_of_reach_by_any_way_around() {
    let open = Server::on(&Database::sqlite());
    two_teams(&open);
    let guid = open.get("/schemas/ids/1").ok()["guid"].as_str().unwrap().to_owned();
    let pinned = open.get("/api/v1/mappings/1").ok()["target"]["fingerprint"].clone();
    open.register(":.lab:shop-secret", &record("Secret", "code")).ok();
    open.put("/config/shop-alias", &json!({"alias": "hr-pay"})).ok();
    let server = with_authentication(&open.database, &[]);
    let shop = bearer(&server, "shop", &["admin=shop-*"]);

    assert_eq!(shop.get("/subjects").ok(), json!(["shop-cart"]));
    assert_eq!(shop.get("/contexts").ok(), json!(["."]));
    assert_eq!(shop.get("/api/v1/mappings").ok(), json!([]));
    assert_eq!(
        shop.get("/schemas?aliases=true&subjectPrefix=:*:").ok().as_array().unwrap().len(),
        1
    );
    assert_eq!(shop.get("/schemas/ids/2").ok()["subject"], "shop-cart");
    shop.get("/subjects/shop-secret/versions/1").error(40401);
    for path in [
        "/schemas/ids/1?subject=shop-cart",
        "/contexts/.lab/schemas/ids/1",
        "/contexts/.lab/config",
        "/contexts/.lab/mode",
        &format!("/schemas/guids/{guid}"),
        "/subjects/shop-alias/versions/1",
        "/api/v1/audit",
        "/api/v1/audit?subject=hr-pay",
    ] {
        shop.get(path).error(403);
    }

    shop.send(Method::DELETE, "/config/shop-alias", &Value::Null).ok();

    let cart = json!({"subject": "shop-cart"});
    let references = json!([{"name": "Pay", "subject": "hr-pay", "version": 1}]);
    for source in [
        json!({"id": 1}),
        json!({"subject": "hr-pay"}),
        json!({"subject": "hr-pay", "fingerprint": pinned}),
        json!({"schema": "[\"Pay\"]", "references": references}),
    ] {
        shop.post("/api/v1/map", &json!({"source": source, "target": cart})).error(403);
    }
    let proposal =
        json!({"subject": "hr-pay", "source": cart, "target": record("Cart", "wait_ms")});
    shop.post("/api/v1/mappings", &proposal).error(403);
    let check = json!({"schemas": [{"subject": "hr-pay", "schema": "\"int\""}]});
    assert!(!shop.post("/api/v1/check", &check).text.contains("salary"));

    // The same content under a subject of its own is the caller's to read.
    assert_eq!(
        shop.post("/subjects/shop-pay/versions", &record("Pay", "salary_cents")).ok()["id"],
        1
    );
    assert_eq!(shop.get("/schemas/ids/1").ok()["subject"], "shop-pay");
    assert_eq!(shop.get("/schemas/ids/1/subjects").ok(), json!(["shop-pay"]));
}

#[test]
fn registering_approving_and_configuring_are_separate_rights() {
    let open = Server::on(&Database::sqlite());
    two_teams(&open);
    let server = with_authentication(&open.database, &["--separate-approver"]);
    let producer = bearer(&server, "producer", &["register=shop-*", "read"]);
    let lead = bearer(&server, "lead", &["approve=shop-cart"]);
    let second = bearer(&server, "second", &["approve=shop-cart"]);
    let (versions, breaking) = ("/subjects/shop-cart/versions", record("Cart", "wait_ms"));

    let refusal =
        producer.send(Method::PUT, "/config/shop-cart", &json!({"compatibility": "NONE"}));
    assert_eq!(refusal.error(403), "key:producer lacks the right `admin` on subject 'shop-cart'");
    producer.post(&format!("{versions}?force=True"), &breaking).error(403);
    let elsewhere = json!({"propose": true, "schemas": [{"subject": "hr-pay", "schema": record("Pay", "salary")["schema"]}]});
    producer.post("/api/v1/check", &elsewhere).error(403);
    lead.post(versions, &breaking).error(403);

    producer.post(versions, &breaking).error(40901);
    let revision = |number: i32| json!({"revision": number});
    producer.post("/api/v1/mappings/3/approve", &revision(1)).error(403);
    lead.post("/api/v1/mappings/3/approve", &revision(1)).ok();

    let stl =
        format!("-- checked\n{}", lead.get("/api/v1/mappings/4").ok()["stl"].as_str().unwrap());
    lead.send(Method::PUT, "/api/v1/mappings/4", &json!({"revision": 1, "stl": stl})).ok();
    let refusal = lead.post("/api/v1/mappings/4/approve", &revision(2)).error(403);
    assert!(refusal.contains("someone else"), "{refusal}");
    second.post("/api/v1/mappings/4/approve", &revision(2)).ok();
    assert_eq!(producer.post(versions, &breaking).ok()["version"], 2);

    let trail = lead.get("/api/v1/audit?subject=shop-cart&limit=3").ok();
    let actors =
        Vec::from_iter(trail["entries"].as_array().unwrap().iter().map(|it| it["actor"].clone()));
    assert_eq!(actors, ["key:producer", "key:second", "key:lead"]);
}

on_both_databases! {
    fn a_key_works_at_once_is_stored_hashed_and_can_be_revoked(open) {
        let (database, server) = (&open.database, with_authentication(&open.database, &[]));
        let secret = key(database, "ci", &["register=:.lab:*", "read=:*:a*", "read=b"]);
        let as_basic = || Reply::to(server.request(Method::GET, "/subjects").basic_auth("ci", Some(&secret)));
        as_basic().ok();
        assert_eq!(access(database, &["list"]), "key:ci\tregister=:.lab:* read=:*:a* read=b\n");
        let backup = compound().args(["export", "--database-url", &database.url]).succeeds();
        assert!(backup.contains("key:ci") && !backup.contains(&secret[9..]));
        Bearer(&server, format!("{secret}0")).get("/subjects").error(401);

        assert_eq!(access(database, &["grant", "key:ci", "llm"]), "");
        eventually("the grants have changed", || as_basic().status == 403);
        access(database, &["revoke", "key:ci"]);
        eventually("the key is gone", || as_basic().status == 401);
        assert!(!server.log().contains(&secret));
    }
}

#[test]
fn a_grant_that_could_be_misread_is_refused() {
    let database = Database::sqlite();
    for (who, grant, fault) in [
        ("ci", "read", "write key:NAME"),
        ("key:ci", "write", "`write` is none of"),
        ("key:ci", "read=", "it names no subject"),
        ("key:ci", "read=:.lab:", "write read=:.lab:*"),
        ("key:ci", "read=*-value", "only at the end"),
    ] {
        let arguments = ["access", "grant", who, grant, "--database-url", &database.url];
        let error = compound().args(arguments).exits_with(2).stderr;
        assert!(error.contains(fault), "{error}");
    }
}

#[test]
fn only_an_admin_of_the_whole_context_lets_ids_be_chosen() {
    let server = with_authentication(&Database::sqlite(), &[]);
    let shop = bearer(&server, "shop", &["admin=shop-*", "admin=:.lab:*", "read=:.hr:pay"]);
    let set = |scope: &str, mode: &str| {
        shop.send(Method::PUT, &format!("/mode/{scope}"), &json!({"mode": mode}))
    };
    set("shop-cart", "IMPORT").error(403);
    set("shop-cart", "READONLY").ok();
    set(":.lab:cart", "IMPORT").ok();
    shop.get("/config").ok();
    shop.get("/contexts/.hr/config?defaultToGlobal=true").ok();
}

#[test]
fn only_its_owner_or_an_approver_gives_a_consumer_another_schema() {
    let open = Server::on(&Database::sqlite());
    two_teams(&open);
    let server = with_authentication(&open.database, &[]);
    let declare = |who: &Bearer, field: &str| {
        who.send(Method::PUT, "/api/v1/subjects/hr-pay/consumers/tax", &record("Pay", field))
    };
    let [tax, producer] = ["tax", "producer"].map(|name| bearer(&server, name, &["register"]));
    declare(&tax, "wage_cents").ok();
    declare(&tax, "salary_cents").ok();
    assert_eq!(declare(&producer, "salary_cents").ok()["declaredBy"], "key:tax");
    assert!(declare(&producer, "bonus").error(403).contains("that key:tax declared"));
    let lead = bearer(&server, "lead", &["register", "approve"]);
    assert_eq!(declare(&lead, "bonus").ok()["declaredBy"], "key:lead");
}

#[test]
fn bringing_migration_rules_to_a_mapped_subject_takes_the_right_to_approve() {
    let open = Server::on(&Database::sqlite());
    open.put("/config/s", &json!({"evolution": "mapped", "migrationRules": true})).ok();
    let server = with_authentication(&open.database, &[]);
    let producer = bearer(&server, "producer", &["register"]);
    let approver = bearer(&server, "approver", &["register", "approve"]);
    let plain = record("R", "n");
    producer.post("/subjects/s/versions", &plain).ok();

    let rule = json!({"name": "mine", "mode": "UPGRADE", "type": "JSONATA", "expr": "{'n': 0}"});
    let rules = json!({"migrationRules": [rule]});
    let own = json!({"schema": plain["schema"], "ruleSet": rules});
    assert!(producer.post("/subjects/s/versions", &own).error(403).contains("`approve`"));
    let turned_off = json!({"schema": plain["schema"], "ruleSet": {"enableAt": "NONE"}});
    producer.post("/subjects/s/versions", &turned_off).error(403);
    for key in ["ruleSet", "rulesToMerge"] {
        producer.post("/subjects/s/versions/1/tags", &json!({key: rules})).error(403);
    }
    for path in ["/config/s", "/config", "/config/:.__GLOBAL:"] {
        for key in ["defaultRuleSet", "overrideRuleSet"] {
            producer.send(Method::PUT, path, &json!({key: rules})).error(403);
        }
    }
    producer.post("/subjects/strict/versions", &own).ok();
    for caller in [approver, producer] {
        assert_eq!(caller.post("/subjects/s/versions", &own).ok()["version"], 2);
    }
}
