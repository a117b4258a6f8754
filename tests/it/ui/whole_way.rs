//! One change, from the version that is held to the consumer that reads it.

use compound::client::{Client, Resolver};
use compound::dataflow::SchemaId;
use compound::schema::{Format, Schema};
use serde_json::{Value, json};

use super::browser;
use crate::gate::{Gated, celsius, fahrenheit};
use crate::support::{Run, compound};
use crate::webhooks::Receiver;

const ROUNDING: &str = "COPY id
RENAME temp_f TO temp_c
SHIFT temp_c BY -32
SCALE temp_c BY 5/9
APPLY round TO temp_c
";

#[test]
fn a_held_version_is_tried_corrected_and_approved_and_impact_names_its_consumer() {
    let (registry, chat) = (Gated::mapped("BACKWARD"), Receiver::start());
    chat.subscribe(
        &registry,
        "chat",
        json!({"events": ["version.held"], "registryUrl": registry.url}),
    );
    registry.add(&fahrenheit()).ok();
    let held = registry.held(&celsius());
    let events = chat.bodies(1);
    assert_eq!(events[0]["type"], "version.held");
    let link = events[0]["data"]["link"].as_str().unwrap();

    let records = tempfile::Builder::new().suffix(".jsonl").tempfile().unwrap();
    let lines =
        [212.0, 72.5, 36.5].map(|temp_f| format!("{}\n", json!({"id": "a", "temp_f": temp_f})));
    std::fs::write(&records, lines.concat()).unwrap();
    let losses = || {
        let mut trial = compound();
        trial
            .args(["trial", "--proposal", "1", "--attach", "--output", "json"])
            .arg(records.path());
        let printed = trial.env("COMPOUND_REGISTRY", &registry.url).succeeds();
        serde_json::from_str::<Value>(&printed).unwrap()["losses"].take()
    };
    registry.edit(&held[0], ROUNDING).ok();
    assert_eq!(losses(), json!([{"path": "temp_f", "kind": "rounded", "count": 2}]));

    browser(&registry, "whole-way/correctAndApprove").env("LINK", link).succeeds();
    assert_eq!(losses(), json!([]));
    assert_eq!(registry.add(&celsius()).ok()["version"], 2);

    let schema = Schema::parse(Format::Avro, celsius()["schema"].as_str().unwrap()).unwrap();
    let client = Client::new(&registry.url).unwrap();
    let mut consumer = Resolver::builder(client, "s", schema).name("thermostat").build().unwrap();
    let message =
        [&SchemaId::Number(1).prefix(&[])[..], b"\x02a", &72.5_f64.to_le_bytes()].concat();
    let mut read = Vec::new();
    consumer.blocking_convert(&message, None, &mut read).unwrap();
    assert_eq!(serde_json::from_slice::<Value>(&read).unwrap(), json!({"id": "a", "temp_c": 22.5}));

    browser(&registry, "whole-way/seeWhoWouldStop").env("LINK", link).succeeds();
}
