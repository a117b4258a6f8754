//! What each reply of a registry does to a converter.

#![allow(clippy::unwrap_used, reason = "a test fails by panicking")]

use std::time::Duration;

use compound_converter::{
    Answer, Bundles, ConvertError, Converter, Interruption, Reporter, Settings,
};
use serde_json::{Value, json};

const PATH: &str = "api/v1/bundle?writer=7&target=trips%401";

fn bundle(factor: u32) -> Value {
    let schemas = ["km", "metres"].map(|field| {
        let fields = [json!({"name": field, "type": "long"})];
        let schema = json!({"type": "record", "name": "Trip", "fields": fields}).to_string();
        json!({"schemaType": "AVRO", "schema": schema, "references": []})
    });
    let stl = format!("RENAME km TO metres\nSCALE metres BY {factor}");
    json!({
        "format": 1, "action": "convert", "schemas": schemas, "writer": {"schema": 0},
        "steps": [{"stl": stl, "writes": {"schema": 1}}],
        "libraries": [], "models": [], "mappings": [], "readRules": []
    })
}

fn converter_with(bundle: &Value) -> Converter {
    let converter = Converter::new(Bundles::new(Settings::new("registry", ["trips@1"]).unwrap()));
    assert_eq!(reply(&converter, 200, bundle), Answer::Bundle);
    converter
}

fn reply(converter: &Converter, status: u16, body: &Value) -> Answer {
    converter.bundles().accept(PATH, status, Some("tag"), body.to_string().as_bytes())
}

/// One kilometre, in metres.
fn read(converter: &mut Converter) -> Result<u8, ConvertError> {
    let mut out = Vec::new();
    match converter.convert(&[0, 0, 0, 0, 7, 2], None, &mut out) {
        Ok(_) => Ok(out[0] / 2),
        Err(Interruption::Failed(error)) => Err(error),
        Err(Interruption::Needs(request)) => panic!("it asks for {}", request.path),
    }
}

#[test]
fn a_correction_and_a_revocation_reach_every_clone() {
    let mut converter = converter_with(&bundle(10));
    let mut clone = converter.clone();
    assert_eq!([read(&mut converter).unwrap(), read(&mut clone).unwrap()], [10, 10]);
    assert_eq!(converter.bundles().held([])[0].etag.as_deref(), Some("tag"));
    reply(&converter, 200, &bundle(20));
    assert_eq!(read(&mut clone).unwrap(), 20);

    let revoked = json!({"error_code": 40461, "message": "revoked"});
    assert_eq!(reply(&converter, 404, &revoked), Answer::Refusal);
    assert!(matches!(read(&mut converter), Err(ConvertError::NotApproved { .. })));
    assert!(converter.bundles().held([]).is_empty());
}

#[test]
fn a_reply_that_says_nothing_of_the_mapping_leaves_it_in_force() {
    let mut converter = converter_with(&bundle(10));
    let away = json!({"error_code": 50001, "message": "the database is away"});
    for (status, body) in [(200, json!("sign in")), (404, json!("no route")), (500, away)] {
        assert!(matches!(reply(&converter, status, &body), Answer::None(_)));
        assert_eq!(read(&mut converter).unwrap(), 10);
    }
}

#[test]
fn a_bundle_that_cannot_run_ends_the_one_before_it() {
    let changes = [("format", json!(2)), ("writer", json!({"schema": 9})), ("steps", json!([]))];
    for (key, value) in changes {
        let (mut converter, mut next) = (converter_with(&bundle(10)), bundle(20));
        next[key] = value;
        assert_eq!(reply(&converter, 200, &next), Answer::Refusal);
        assert!(matches!(read(&mut converter), Err(ConvertError::Unusable(_))), "{key}");
    }
}

#[test]
fn a_saved_bundle_is_revalidated_before_any_message_needs_it() {
    let saved = converter_with(&bundle(10)).bundles().held([]).remove(0).file_name;
    let paths = |registry| {
        let bundles = Bundles::new(Settings::new(registry, ["trips@1"]).unwrap());
        Vec::from_iter(bundles.held([&saved, "notes.json"]).into_iter().map(|it| it.path))
    };
    assert_eq!(paths("registry"), [PATH]);
    assert!(paths("another").is_empty());
}

#[test]
fn a_report_goes_with_each_request_and_is_no_part_of_what_is_saved() {
    let plain = converter_with(&bundle(10)).bundles().held([]).remove(0);
    let reporter = Reporter { name: "a&b".into(), library: "go", period: Duration::from_secs(5) };
    let bundles = Bundles::new(Settings::new("registry", ["trips@1"]).unwrap().reporting(reporter));
    let request = bundles.held([plain.file_name.as_str()]).remove(0);
    let version = env!("CARGO_PKG_VERSION");
    assert_eq!(request.path, format!("{PATH}&client=a%26b&library=go%2F{version}&every=5"));
    assert_eq!(request.file_name, plain.file_name);
    bundles.accept(&request.path, 200, None, bundle(10).to_string().as_bytes());
    assert_eq!(read(&mut Converter::new(bundles)).unwrap(), 10);
}

#[test]
fn a_deprecation_is_announced_once_and_again_when_it_changes() {
    let deprecated = |date: &str| {
        let mut bundle = bundle(10);
        bundle["deprecations"] = json!([{
            "subject": "trips", "version": 1, "date": date, "reason": "use 2",
            "deprecatedBy": "key:ana", "deprecatedAt": "2026-01-01T00:00:00Z"
        }]);
        bundle
    };
    let converter = converter_with(&deprecated("2027-03-31"));
    let warning = "trips@1 is deprecated, and should not be used after 2027-03-31: use 2";
    assert_eq!(converter.bundles().new_warnings(), [warning]);
    let of_another_writer = deprecated("2027-03-31").to_string();
    converter.bundles().accept(&PATH.replace('7', "8"), 200, None, of_another_writer.as_bytes());
    assert!(converter.bundles().new_warnings().is_empty());
    reply(&converter, 200, &deprecated("2027-06-30"));
    assert_eq!(converter.bundles().new_warnings(), [warning.replace("03-31", "06-30")]);
}
