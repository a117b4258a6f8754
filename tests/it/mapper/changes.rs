//! What `map` says of two versions whose types agree and whose meaning does not.

use std::fs;

use compound::schema::Format;
use serde_json::json;

use super::{Side, avro, doc, logical, proto};
use crate::support::{Run, compound};

fn changes(source: &Side, target: &Side) -> Vec<String> {
    let folder = tempfile::tempdir().unwrap();
    let ending = if source.format == Format::Avro { "avsc" } else { "proto" };
    let files = [("old", source), ("new", target)].map(|(name, side)| {
        let file = folder.path().join(format!("{name}.{ending}"));
        fs::write(&file, &side.text).unwrap();
        file
    });
    let printed = compound().args(["map", "--same-subject"]).args(files).exits_with(0);
    printed
        .stderr
        .lines()
        .filter_map(|line| line.strip_prefix("changed: "))
        .map(str::to_owned)
        .collect()
}

#[test]
fn a_rename_that_a_default_hides_is_a_change() {
    let with = |name: &str| avro(json!({"id": "long", name: ["string", {"default": ""}]}));
    assert_eq!(
        changes(&with("zip"), &with("postal_code")),
        ["postal_code: it comes while `zip` goes"]
    );
}

#[test]
fn a_new_precision_scale_or_unit_is_a_change() {
    let decimal =
        |scale| json!({"type": "bytes", "logicalType": "decimal", "precision": 9, "scale": scale});
    for (from, to, said) in [
        (
            logical("long", "timestamp-millis"),
            logical("long", "timestamp-micros"),
            "milliseconds became microseconds",
        ),
        (
            doc("long", "Unix time in seconds"),
            doc("long", "Unix time in milliseconds"),
            "second became ms",
        ),
        (decimal(2), decimal(4), "2 decimal places became 4"),
        (doc("double", "In miles"), doc("double", "In km"), "mile became km"),
    ] {
        assert_eq!(
            changes(&avro(json!({"x": from})), &avro(json!({"x": to}))),
            [format!("x: {said}")]
        );
    }
    assert_eq!(
        changes(&proto("int32 timeout_s = 1;"), &proto("int32 timeout_ms = 1;")),
        ["timeout_ms: second became ms"]
    );
}

#[test]
fn a_field_number_with_a_new_meaning_is_a_change() {
    let old = proto("string id = 1; string email = 2;");
    assert_eq!(
        changes(&old, &proto("string id = 1; string nickname = 2;")),
        ["nickname: field number 2 was email"]
    );
    assert_eq!(
        changes(&old, &proto("string id = 1; string email = 3;")),
        ["email: it has another field number"]
    );
}

#[test]
fn ordinary_evolution_is_no_change() {
    let optional = json!([["null", "string"], {"default": null}]);
    let base = avro(json!({"id": "int", "size": "int", "fax": optional}));
    for new in [
        json!({"id": "int", "size": "int"}),
        json!({"id": "int", "size": "int", "fax": optional, "fax_extension": optional}),
        json!({"id": "long", "size": doc("int", "In bytes"), "fax": optional}),
        json!({"key": ["int", {"aliases": ["id"]}], "size": "int", "fax": optional}),
    ] {
        assert_eq!(changes(&base, &avro(new.clone())), [""; 0], "{new}");
    }
}
