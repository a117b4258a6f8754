//! `.proto` files with several messages.

use serde_json::{Value, json};

use super::{Gated, list};
use crate::confluent::protobuf;

fn file(messages: &[&str]) -> Value {
    protobuf(&format!("syntax = \"proto3\"; package shop;\n{}", messages.join("\n")))
}

const ORDER: &str =
    "message Order { string id = 1; Line line = 2; } message Line { string sku = 1; }";
const REFUND: &str = "message Refund { string id = 1; int32 amount = 2; }";

#[test]
fn a_break_in_any_message_needs_that_message_mapped() {
    let s = Gated::mapped("BACKWARD");
    s.add(&file(&[ORDER, REFUND])).ok();
    let new = file(&[ORDER, "message Refund { string id = 1; string amount = 2; }"]);
    let proposals = s.held(&new);
    assert_eq!(list(&proposals).len(), 2);
    assert!(list(&proposals).iter().all(|it| it["source"]["message"] == "shop.Refund"));
    s.add_approved(&new);

    let mapping = s.get("/api/v1/subjects/s/mappings/1/2?message=shop.Refund").ok();
    let refund =
        |version: i32| json!({"subject": "s", "version": version, "message": "shop.Refund"});
    assert_eq!(
        s.run(&mapping, refund(1), refund(2), json!({"id": "a", "amount": 5}))["amount"],
        "5"
    );
    assert!(
        s.get("/api/v1/subjects/s/mappings/1/2?message=Refunds")
            .error(42201)
            .contains("shop.Refund")
    );
}

#[test]
fn messages_pair_up_by_name_and_one_is_never_read_as_another() {
    let s = Gated::mapped("BACKWARD");
    s.add(&file(&[ORDER])).ok();
    s.add(&file(&[REFUND, ORDER])).ok();
    let order = s.between(1, 2).ok();
    assert_eq!(order["fields"][1]["to"], "line.sku");
    s.between(2, 1).error(40461);

    let without_refunds = file(&[ORDER, "enum Kind { NONE = 0; }"]);
    let removal = s.held(&without_refunds);
    assert_eq!(list(&removal).len(), 1);
    s.decide(&removal[0], "waive").ok();
    s.add(&without_refunds).ok();
}

#[test]
fn a_consumer_of_one_message_does_not_get_another_with_the_same_fields() {
    let s = Gated::mapped("BACKWARD");
    s.add(&file(&[&REFUND.replace("Refund", "Payment"), REFUND])).ok();
    let payments = file(&["message Payment { string id = 1; }"]);
    s.put("/api/v1/subjects/s/consumers/billing", &payments).ok();
    s.get("/api/v1/subjects/s/consumers/billing/mappings/1").ok();
    s.get("/api/v1/subjects/s/consumers/billing/mappings/1?message=shop.Refund").error(40461);
}
