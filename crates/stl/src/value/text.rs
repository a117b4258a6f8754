//! Values as text, and as plain JSON.

use std::borrow::Cow;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde_json::Value as Json;

use super::{Exact, Rounding, Value, ValueError};

/// No function builds a longer string, so nested calls cannot exhaust memory.
pub(crate) const MAX_TEXT_BYTES: usize = 16 << 20;

/// A ratio whose decimals never end is written with this many.
const FRACTION_PLACES: u32 = 18;

impl ValueError {
    #[cold]
    pub fn text_too_long() -> Self {
        let cause = format_args!("the result is longer than {} MiB", MAX_TEXT_BYTES >> 20);
        Self::detailed(cause, cause)
    }
}

impl<'a> Value<'a> {
    /// What `CAST … TO string` gives for a value that is not null.
    pub fn into_text(self) -> Result<Cow<'a, str>, ValueError> {
        Ok(match self {
            Self::Text(text) | Self::Json(text) | Self::Wide(text) => text,
            Self::Bytes(bytes) => match String::from_utf8(bytes.into_owned()) {
                Ok(text) => text.into(),
                Err(error) => {
                    let reason = "the bytes are not text";
                    return Err(ValueError::detailed(reason, format_args!("{reason}: {error}")));
                }
            },
            Self::Boolean(truth) => if truth { "true" } else { "false" }.into(),
            Self::Integer(integer) => itoa::Buffer::new().format(integer).to_owned().into(),
            Self::Exact(exact) => decimal_text(exact).ok_or_else(ValueError::overflow)?.into(),
            Self::Float(float) => zmij::Buffer::new().format(float).to_owned().into(),
            Self::Double(double) => zmij::Buffer::new().format(double).to_owned().into(),
            Self::Date(date) => date.civil()?.to_string().into(),
            Self::Time(time) => time.civil()?.to_string().into(),
            Self::Timestamp(timestamp) => timestamp.text()?.into(),
            Self::Null | Self::Array(_) | Self::Map(_) => self.to_json_text().into(),
        })
    }

    /// Times are RFC 3339 and bytes are base64. What has no such text is described instead.
    pub fn to_json_text(&self) -> String {
        let quoted = |text: &str| Json::from(text).to_string();
        let text =
            || self.borrowed().into_text().map_or_else(|_| format!("{self:?}"), Cow::into_owned);
        match self {
            Self::Null => "null".to_owned(),
            Self::Text(text) => quoted(text),
            Self::Bytes(bytes) => quoted(&BASE64_STANDARD.encode(bytes)),
            Self::Date(_) | Self::Time(_) | Self::Timestamp(_) => quoted(&text()),
            Self::Array(items) => {
                format!("[{}]", Vec::from_iter(items.iter().map(Self::to_json_text)).join(","))
            }
            Self::Map(entries) => {
                let entries =
                    entries.iter().map(|(k, v)| format!("{}:{}", quoted(k), v.to_json_text()));
                format!("{{{}}}", Vec::from_iter(entries).join(","))
            }
            _ => text(),
        }
    }
}

fn decimal_text(exact: Exact) -> Option<String> {
    Some(exact.round(exact.scale().unwrap_or(FRACTION_PLACES), Rounding::Nearest)?.to_string())
}
