//! A record that a mapping carries, with what it must become.

use compound_api::MappingExample;
use compound_dataflow::Runner;
use compound_schema::{Path, PathSegment};
use serde_json::Value as Json;

/// Lets an example give a computed double to ten digits.
const TOLERANCE: f64 = 1e-10;

/// Reads `INPUT => OUTPUT`.
pub(super) fn parse(text: &str) -> Result<MappingExample, String> {
    let mut values = serde_json::Deserializer::from_str(text).into_iter();
    let input = values.next().ok_or("the example is empty")?;
    let input = input.map_err(|error| format!("the example's input is not JSON: {error}"))?;
    let rest = text[values.byte_offset()..].trim_start().strip_prefix("=>");
    let output = serde_json::from_str(rest.ok_or("`=>` must follow the example's input")?);
    let output = output.map_err(|error| format!("the example's output is not JSON: {error}"))?;
    Ok(MappingExample { input, output })
}

/// Fails with the first field that is not as expected.
pub(super) fn run(example: &MappingExample, runner: &mut Runner) -> Result<(), String> {
    let mut json = Vec::new();
    let converted = runner.convert(example.input.get().as_bytes(), &mut json);
    converted.map_err(|error| format!("the example does not convert: {error}"))?;
    let read = |text| serde_json::from_slice(text).map_err(|error| error.to_string());
    compare(&read(&json)?, &read(example.output.get().as_bytes())?, &Path::root())
}

/// A field that is left out is the same as null.
fn compare(found: &Json, expected: &Json, at: &Path) -> Result<(), String> {
    let is_same = match (found, expected) {
        (Json::Object(ours), Json::Object(theirs)) => {
            let mut keys = ours.keys().chain(theirs.keys().filter(|key| !ours.contains_key(*key)));
            return keys.try_for_each(|key| compare(&found[key], &expected[key], &at.field(key)));
        }
        (Json::Array(ours), Json::Array(theirs)) if ours.len() == theirs.len() => {
            let at = at.join(PathSegment::Element);
            return ours.iter().zip(theirs).try_for_each(|(a, b)| compare(a, b, &at));
        }
        (Json::Number(a), Json::Number(b)) if a.is_f64() || b.is_f64() => {
            let both = a.as_f64().zip(b.as_f64());
            both.is_some_and(|(a, b)| (a - b).abs() <= TOLERANCE * a.abs().max(b.abs()))
        }
        _ => found == expected,
    };
    match is_same {
        true => Ok(()),
        false => {
            Err(format!("the example expects {expected} in `{at}`, and the mapping gives {found}"))
        }
    }
}
