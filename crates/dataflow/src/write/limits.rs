//! Holds values to what the target schema says about them beyond their kind.

use std::cmp::Ordering;
use std::sync::Arc;

use compound_schema::Path;
use compound_schema::json::{Pattern, as_regex, check_search};
use compound_schema::model::{AvroType, Encoding, Limits};
use compound_stl::value::{Value, ValueError};
use regex::Regex;

use super::layout::TargetLayout;
use super::output::OutputBuffer;
use crate::error::{RecordError, RecordResult};

#[derive(Clone, Debug)]
pub(super) struct LimitCheck {
    pub limits: Limits,
    pattern: Option<Result<Arc<Regex>, regex::Error>>,
    allowed: Vec<Value<'static>>,
    /// Avro's readers parse a `uuid`, so a mapping may not make a bad one. JSON Schema's formats only describe.
    is_uuid: bool,
    path: Path,
}

impl LimitCheck {
    /// `None` if any value of the kind will do.
    pub fn new(target: &TargetLayout<'_>) -> Option<Self> {
        let limits = &target.ty.limits;
        let is_avro_text =
            matches!(target.ty.encoding, Encoding::Avro { ty: AvroType::OfKind, .. });
        let is_uuid =
            is_avro_text && !target.is_verbatim && limits.format.as_deref() == Some("uuid");
        if !is_uuid && (Limits { format: None, ..limits.clone() }) == Limits::default() {
            return None;
        }
        Some(Self {
            limits: limits.clone(),
            // One that needs backtracking is left to the validation of the whole record.
            pattern: (limits.pattern.as_deref().filter(|it| !Pattern::new(it).backtracks()))
                .and_then(|pattern| target.regexes.compile(&as_regex(pattern)).ok())
                .filter(|compiled| compiled.is_ok() || !target.is_verbatim),
            allowed: limits.allowed.iter().cloned().map(Value::from_json).collect(),
            is_uuid,
            path: target.path.clone(),
        })
    }

    /// A preview keeps the value, and notes what a real run would refuse.
    pub fn check(&self, value: &Value<'_>, out: &mut OutputBuffer) -> RecordResult {
        let Some(complaint) = self.complaint(value) else { return Ok(()) };
        let error = RecordError::detailed(complaint.reason(), ValueError::about(value, &complaint));
        out.tolerate(error, &self.path)
    }

    pub fn check_items(&self, count: usize, out: &mut OutputBuffer) -> RecordResult {
        let Some(complaint) = self.length_complaint(count, "items") else { return Ok(()) };
        let error = RecordError::detailed(complaint.reason(), format_args!("it {complaint}"));
        out.tolerate(error, &self.path)
    }

    fn complaint(&self, value: &Value<'_>) -> Option<ValueError> {
        let is_same = |other: &Value<'_>| match (other, value) {
            (Value::Json(a), Value::Json(b)) => {
                let parsed = |json| serde_json::from_str::<serde_json::Value>(json).ok();
                parsed(a) == parsed(b)
            }
            _ => other.equals(value),
        };
        if !self.allowed.is_empty() && !self.allowed.iter().any(is_same) {
            return Some(ValueError::new("is not among the values that the target allows"));
        }
        match value {
            Value::Text(text) => self.text_complaint(text),
            Value::Bytes(bytes) => self.length_complaint(bytes.len(), "bytes"),
            // A float is the number that it prints as.
            Value::Wide(_) | Value::Float(_) => {
                self.complaint(&Value::Double(value.to_json_text().parse().ok()?))
            }
            _ => {
                let past = |limit: Option<f64>, order: Ordering| {
                    limit.filter(|&limit| value.compare(&Value::Double(limit)) == Some(order))
                };
                let low = past(self.limits.minimum, Ordering::Less);
                let high = past(self.limits.maximum, Ordering::Greater);
                (low.map(|low| format!("is below the minimum of {low}")))
                    .or_else(|| high.map(|high| format!("is above the maximum of {high}")))
                    .map(plain)
            }
        }
    }

    fn text_complaint(&self, text: &str) -> Option<ValueError> {
        if self.is_uuid && text.parse::<uuid::fmt::Hyphenated>().is_err() {
            return Some(ValueError::new("is not a UUID"));
        }
        if let Some(Ok(regex)) = &self.pattern {
            check_search(regex.as_str(), text);
        }
        match self.pattern.as_ref().zip(self.limits.pattern.as_ref()) {
            Some((Ok(regex), pattern)) if !regex.is_match(text) => {
                return Some(plain(format!("does not match the pattern {pattern}")));
            }
            Some((Err(_), pattern)) => {
                return Some(plain(format!(
                    "cannot be checked, since the pattern {pattern} is too large or only Java's"
                )));
            }
            _ => {}
        }
        self.length_complaint(text.chars().count(), "characters")
    }

    fn length_complaint(&self, length: usize, units: &str) -> Option<ValueError> {
        let (length, limits) = (length as u64, &self.limits);
        let few = limits.min_length.filter(|&least| length < least);
        let many = limits.max_length.filter(|&most| length > most);
        let limit = (few.map(|least| format!("needs at least {least}")))
            .or_else(|| many.map(|most| format!("may have at most {most}")))?;
        let cause = format_args!("has {length} {units}, and {limit}");
        Some(ValueError::detailed(format_args!("{limit} {units}"), cause))
    }
}

fn plain(complaint: String) -> ValueError {
    ValueError::detailed(&complaint, &complaint)
}
