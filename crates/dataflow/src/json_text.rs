//! Values as JSON text.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use compound_stl::value::{Value, ValueError};

use super::error::RecordResult;

/// How many bytes come before the first quote, backslash or control character.
#[inline(always)]
pub(super) fn plain_length(bytes: &[u8]) -> usize {
    const ONES: u64 = u64::from_ne_bytes([1; 8]);
    let mut rest = bytes;
    while let Some((word, later)) = rest.split_first_chunk() {
        let word = u64::from_le_bytes(*word);
        // A byte's high bit is set by a subtraction that goes below zero. A borrow can only mark
        // later bytes wrongly, and only the first counts.
        let below = |flipped: u64, limit: u64| (word ^ (ONES * flipped)).wrapping_sub(ONES * limit);
        // With one bit flipped, the quote is next to the control characters.
        let marks = (below(0x02, 0x21) | below(b'\\'.into(), 1)) & !word & (ONES * 0x80);
        if marks != 0 {
            return bytes.len() - rest.len() + marks.trailing_zeros() as usize / 8;
        }
        rest = later;
    }
    let is_plain = |byte: &&u8| !matches!(byte, b'"' | b'\\' | ..0x20);
    bytes.len() - rest.len() + rest.iter().take_while(is_plain).count()
}

/// Quotes and escapes UTF-8.
pub(super) fn push_string(out: &mut Vec<u8>, mut text: &[u8]) {
    out.push(b'"');
    loop {
        let (plain, rest) = text.split_at(plain_length(text));
        out.extend_from_slice(plain);
        let Some((&byte, rest)) = rest.split_first() else { break };
        match byte {
            b'"' | b'\\' => out.extend([b'\\', byte]),
            b'\n' => out.extend(br"\n"),
            b'\r' => out.extend(br"\r"),
            b'\t' => out.extend(br"\t"),
            _ => out.extend(format!("\\u{byte:04x}").bytes()),
        }
        text = rest;
    }
    out.push(b'"');
}

/// Copies valid JSON onto one line. A line break in it can only be white space.
pub(super) fn push_json(out: &mut Vec<u8>, json: &[u8]) {
    if memchr::memchr2(b'\n', b'\r', json).is_none() {
        return out.extend_from_slice(json);
    }
    for line in json.split(|byte| matches!(byte, b'\n' | b'\r')) {
        out.extend_from_slice(line.trim_ascii());
    }
}

/// Writes a value that has no type to follow. Times are RFC 3339 and bytes are base64.
pub(super) fn push_value(out: &mut Vec<u8>, value: &Value<'_>) -> RecordResult {
    match value {
        Value::Text(text) => push_string(out, text.as_bytes()),
        Value::Bytes(bytes) => push_string(out, BASE64_STANDARD.encode(bytes).as_bytes()),
        Value::Json(json) => push_json(out, json.as_bytes()),
        Value::Date(_) | Value::Time(_) | Value::Timestamp(_) => {
            push_string(out, value.borrowed().into_text()?.as_bytes());
        }
        Value::Array(items) => {
            out.push(b'[');
            for (position, item) in items.iter().enumerate() {
                out.extend((position > 0).then_some(b','));
                push_value(out, item)?;
            }
            out.push(b']');
        }
        Value::Map(entries) => {
            out.push(b'{');
            for (position, (key, item)) in entries.iter().enumerate() {
                out.extend((position > 0).then_some(b','));
                push_string(out, key.as_bytes());
                out.push(b':');
                push_value(out, item)?;
            }
            out.push(b'}');
        }
        _ if value.as_double().is_some_and(|double| !double.is_finite()) => {
            return Err(ValueError::about(value, "is not a finite number, which text needs").into());
        }
        _ => out.extend_from_slice(value.borrowed().into_text()?.as_bytes()),
    }
    Ok(())
}
