//! A schema that is changed by known renames, moves and unit changes maps back to its values.

use compound_schema::Format;
use proptest::prelude::*;
use proptest::sample::{Index, subsequence};
use proptest::test_runner::{Config, RngSeed};
use serde_json::{Value, json};

use super::{Side, map, same};

/// A unit's spelling, and the `a` and `b` of `x * a + b` that take a value to it.
type Unit = (&'static str, f64, f64);

/// Names that mean one thing, with the units that it may be in.
const FIELDS: [(&[&str], &[Unit]); 12] = [
    (
        &["temperature", "temp"],
        &[("celsius", 1.0, 0.0), ("fahrenheit", 1.8, 32.0), ("kelvin", 1.0, 273.15)],
    ),
    (
        &["duration", "elapsed"],
        &[("seconds", 60.0, 0.0), ("ms", 60_000.0, 0.0), ("minutes", 1.0, 0.0)],
    ),
    (&["distance", "dist"], &[("km", 1.609344, 0.0), ("miles", 1.0, 0.0), ("feet", 5280.0, 0.0)]),
    (&["max speed", "top velocity"], &[("kmh", 1.852, 0.0), ("knots", 1.0, 0.0)]),
    (&["avg speed", "mean velocity"], &[("kmh", 3.6, 0.0), ("mps", 1.0, 0.0)]),
    (&["weight", "mass"], &[("kg", 1.0, 0.0), ("grams", 1000.0, 0.0)]),
    (&["price", "cost"], &[("cents", 100.0, 0.0), ("dollars", 1.0, 0.0)]),
    (&["quantity", "qty"], &[]),
    (&["start latitude", "origin lat"], &[]),
    (&["end latitude", "destination lat"], &[]),
    (&["customer id", "client id", "cust id"], &[]),
    (&["postal code", "zip", "postcode"], &[]),
];

/// How one side writes a field: its name, unit, letter case, and the record that it stands in.
type Choices = [Index; 4];

/// A schema, and its record in which the field at each position has the value of that position.
fn version(fields: &[(usize, Choices)]) -> (Side, Value) {
    let (mut schema, mut record) = (json!({"type": "object", "properties": {}}), json!({}));
    for &(at, [name, unit, case, place]) in fields {
        let (names, units) = FIELDS[at];
        let (unit, scale, shift) = if units.is_empty() { ("", 1.0, 0.0) } else { *unit.get(units) };
        let words = format!("{} {unit}", name.get(names));
        let camel = |(at, word): (usize, &str)| {
            if at == 0 { word.to_owned() } else { word[..1].to_uppercase() + &word[1..] }
        };
        let name = match case.index(3) {
            0 => words.trim().replace(' ', "_"),
            1 => words.trim().replace(' ', "-").to_uppercase(),
            _ => words.split_whitespace().enumerate().map(camel).collect(),
        };
        let (mut properties, mut values) = (&mut schema["properties"], &mut record);
        if let Some(outer) = place.get(&[None, None, Some("data"), Some("details")]) {
            properties[outer]["type"] = json!("object");
            (properties, values) = (&mut properties[outer]["properties"], &mut values[outer]);
        }
        properties[&name] = json!({"type": "number"});
        values[&name] = json!((at + 2) as f64 * scale + shift);
    }
    (Side::new(Format::Json, schema), record)
}

fn two_versions() -> impl Strategy<Value = [Vec<(usize, Choices)>; 2]> {
    subsequence(Vec::from_iter(0..FIELDS.len()), 1..=FIELDS.len()).prop_flat_map(|kept| {
        let side =
            Vec::from_iter(kept.into_iter().map(|at| (Just(at), any::<Choices>()))).prop_shuffle();
        [side.clone(), side]
    })
}

proptest! {
    #![proptest_config(Config { cases: 32, max_shrink_iters: 16, ..seeded() })]

    #[test]
    fn known_changes_map_both_ways([old, new] in two_versions()) {
        let ((old, old_record), (new, new_record)) = (version(&old), version(&new));
        let (forward, backward) = (map(&old, &new), map(&new, &old));
        let converted = forward.run(&old_record);
        prop_assert!(same(&converted, &new_record), "{}", forward.stl());
        prop_assert!(same(&backward.run(&converted), &old_record), "{}", backward.stl());
    }

    #[test]
    fn a_schema_maps_to_itself_by_copies_alone([fields, _] in two_versions()) {
        let (schema, record) = version(&fields);
        let mapped = map(&schema, &schema);
        mapped.turns(record.clone(), record).asks_about(&[]);
        prop_assert!(mapped.stl().lines().skip(1).all(|line| line.starts_with("COPY ")));
    }
}

fn seeded() -> Config {
    Config {
        cases: 128,
        rng_seed: RngSeed::Fixed(7),
        failure_persistence: None,
        ..Config::default()
    }
}
