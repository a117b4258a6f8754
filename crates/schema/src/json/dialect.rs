//! The drafts of JSON Schema and their metaschemas.

use std::sync::OnceLock;

use jsonschema::error::ValidationErrorKind;
use jsonschema::{ValidationError, Validator};
use serde_json::json;

use crate::document::{Json, OffsetError};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum JsonSchemaDraft {
    V4,
    V6,
    V7,
    V2019,
    V2020,
}

impl JsonSchemaDraft {
    const ALL: [Self; 5] = [Self::V4, Self::V6, Self::V7, Self::V2019, Self::V2020];

    /// Draft 7, unless `$schema` names another.
    pub fn of(document: &Json<'_>) -> Self {
        document.text("$schema").and_then(Self::named).unwrap_or(Self::V7)
    }

    /// The draft whose metaschema is at `uri`, over either of http and https.
    pub fn named(uri: &str) -> Option<Self> {
        let location = uri.trim_end_matches('#').split_once("://")?.1;
        let is_there =
            |draft: &Self| draft.uri().split_once("://").is_some_and(|it| it.1 == location);
        Self::ALL.into_iter().find(is_there)
    }

    fn uri(self) -> &'static str {
        match self {
            Self::V4 => "http://json-schema.org/draft-04/schema",
            Self::V6 => "http://json-schema.org/draft-06/schema",
            Self::V7 => "http://json-schema.org/draft-07/schema",
            Self::V2019 => "https://json-schema.org/draft/2019-09/schema",
            Self::V2020 => "https://json-schema.org/draft/2020-12/schema",
        }
    }

    /// Formats are not asserted, since Confluent takes a `$ref` with a space and Java's patterns.
    fn metaschema(self) -> &'static Validator {
        static BUILT: [OnceLock<Validator>; JsonSchemaDraft::ALL.len()] =
            [const { OnceLock::new() }; _];
        BUILT[self as usize].get_or_init(|| {
            let options = jsonschema::options().offline().should_validate_formats(false);
            let built = options.build(&json!({"$schema": self.uri(), "$ref": self.uri()}));
            built.expect("the validator has every draft's metaschema built in")
        })
    }
}

/// Checks a schema against its draft's metaschema.
pub(super) fn validate(document: &Json<'_>) -> Result<(), OffsetError> {
    let (metaschema, value) = (JsonSchemaDraft::of(document).metaschema(), document.to_value());
    let Err(error) = metaschema.validate(&value) else { return Ok(()) };
    let error = most_specific(&error);
    let pointer = error.instance_path().as_str();
    let culprit = document.pointer(pointer).unwrap_or(document);
    let is_long = culprit.as_object().is_some() || culprit.as_array().is_some();
    let cause = if is_long { error.masked_with("it").to_string() } else { error.to_string() };
    Err(culprit.error(format!("#{pointer} is not valid JSON Schema: {cause}")))
}

/// Where a keyword has several forms, the complaint of the form that got furthest.
fn most_specific<'e>(mut error: &'e ValidationError<'e>) -> &'e ValidationError<'e> {
    while let ValidationErrorKind::AnyOf { context } = error.kind() {
        let depth = |error: &&ValidationError<'_>| error.instance_path().as_str().len();
        let Some(inner) = context.iter().flatten().rev().max_by_key(depth) else { break };
        error = inner;
    }
    error
}
