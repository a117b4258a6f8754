//! Field search.

use reqwest::Method;
use serde_json::{Value, json};

use crate::access::{key, with_authentication};
use crate::confluent::{avro, with};
use crate::gate::{each, fields, list};
use crate::support::{Database, Reply, Run, Server, compound, eventually};

fn search(server: &Server, query: &str) -> Value {
    let mut found = Value::Null;
    eventually("all is indexed", || {
        found = server.get(&format!("/api/v1/fields?{query}")).ok();
        found["pending"] == 0
    });
    found
}

/// `subject message path` of each.
fn places(server: &Server, query: &str) -> Vec<String> {
    let place = |it: &Value| {
        Vec::from_iter(["subject", "message", "path"].iter().flat_map(|key| it[key].as_str()))
            .join(" ")
    };
    list(&search(server, query)["fields"]).iter().map(place).collect()
}

#[test]
fn words_that_every_schema_holds_are_found_where_they_are_fields() {
    let server = Server::on(&Database::sqlite());
    for number in 0..300 {
        server
            .register(&format!("s{number:03}"), &fields(json!([[format!("f{number}"), "int"]])))
            .ok();
    }
    server.register("y", &fields(json!([["nickname", "string"]]))).ok();
    server
        .register("z", &fields(json!([["type", "int"], ["Name", "string", {"doc": "In full"}]])))
        .ok();
    assert_eq!(places(&server, "q=type"), ["z type"]);
    assert_eq!(places(&server, "q=+NAME"), ["z Name", "y nickname"]);
    let expected = json!({"subject": "z", "version": 1, "path": "Name", "type": "string", "declaredIn": "Reading", "doc": "In full"});
    assert_eq!(search(&server, "q=name")["fields"][0], expected);

    assert_eq!(
        (&search(&server, "q=f")["total"], places(&server, "q=f").len()),
        (&json!(300), 100)
    );
    assert_eq!(places(&server, "q=f&limit=5000").len(), 300);
    assert_eq!(places(&server, "q=f&offset=298"), ["s298 f298", "s299 f299"]);
    assert_eq!(places(&server, "q=f&subjectPrefix=s12&limit=1"), ["s120 f120"]);
    assert_eq!(search(&server, "q=")["total"], 0);
}

#[test]
fn it_looks_in_every_message_and_referenced_type_and_follows_changes() {
    let server = Server::on(&Database::sqlite());
    server.put("/config", &json!({"compatibility": "NONE"})).ok();
    let proto = |text: &str| json!({"schemaType": "PROTOBUF", "schema": format!("syntax = 'proto3'; package shop; {text}")});
    let referring = |schema, name: &str, subject: &str| {
        with(schema, json!({"references": [{"name": name, "subject": subject, "version": 1}]}))
    };
    server.register("common", &proto("message Address { string city = 1; }")).ok();
    let orders = proto(
        "import 'common.proto'; message Order { Address billing = 1; repeated Address stops = 2; Order parent = 3; }
         message Refund { message Unused { string city = 1; } string city = 1; }",
    );
    server.register("orders", &referring(orders, "common.proto", "common")).ok();
    let place = json!({"type": "object", "properties": {"city": {"type": "string"}}});
    server
        .register(":.lab:place", &json!({"schemaType": "JSON", "schema": place.to_string()}))
        .ok();
    let trip = json!({"type": "object", "properties": {"to": {"$ref": "place.json"}}});
    let trip = json!({"schemaType": "JSON", "schema": trip.to_string()});
    server.register(":.lab:trip", &referring(trip, "place.json", "place")).ok();
    assert_eq!(
        places(&server, "q=city"),
        [
            "common shop.Address city",
            "orders shop.Order billing.city",
            "orders shop.Order stops[].city",
            "orders shop.Refund city",
            "orders shop.Refund.Unused city",
            ":.lab:place city",
            ":.lab:trip to.city",
        ]
    );

    server.register("orders", &proto("message Order { string town = 1; }")).ok();
    assert_eq!(places(&server, "q=billing.c"), [""; 0]);
    assert_eq!(places(&server, "q=town"), ["orders shop.Order town"]);
    server.delete("/subjects/orders/versions/2").ok();
    let run = |text| compound().args(["search", text, "--registry", &server.url]).output().unwrap();
    assert_eq!(run("town").status.code(), Some(1));
    let printed = String::from_utf8(run("billing.c").stdout).unwrap();
    assert_eq!(printed.lines().nth(1), Some("orders@1  shop.Order: billing.city  string"));

    let (closed, secret) =
        (with_authentication(&server.database, &[]), key(&server.database, "k", &["read=common"]));
    let found =
        Reply::to(closed.request(Method::GET, "/api/v1/fields?q=city").bearer_auth(secret)).ok();
    assert_eq!(
        (&found["total"], each(&found["fields"], "subject")),
        (&json!(1), json!(["common"]))
    );
}

#[test]
fn a_schema_that_stands_for_a_vast_one_has_each_field_once_or_is_counted_as_skipped() {
    let server = Server::on(&Database::sqlite());
    let doubling = |levels: usize| {
        let mut schema =
            json!({"type": "record", "name": "L0", "fields": [{"name": "leaf", "type": "int"}]});
        for level in 1..=levels {
            let fields = json!([
                {"name": "a", "type": schema}, {"name": "b", "type": format!("L{}", level - 1)},
                {"name": format!("own{level}"), "type": "int"}
            ]);
            schema = json!({"type": "record", "name": format!("L{level}"), "fields": fields});
        }
        avro(&schema)
    };
    server.register("large", &doubling(13)).ok();
    server.register("vast", &doubling(40)).ok();
    assert_eq!(places(&server, "q=own13"), ["large own13"]);
    let found = search(&server, "q=leaf");
    assert!(
        found["skipped"] == 1 && (1..2000).contains(&found["total"].as_u64().unwrap()),
        "{}",
        found["total"]
    );
    let printed = compound().args(["search", "own13", "--registry", &server.url]).succeeds();
    assert!(printed.contains("1 very large schema could not be searched in full"), "{printed}");
}
