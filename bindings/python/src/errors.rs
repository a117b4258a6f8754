//! The package's exceptions, and the counts of what became of messages.

use std::sync::atomic::{AtomicU64, Ordering};

use compound_converter::{Conversion, ConvertError, Interruption};
use pyo3::{PyErr, import_exception};

import_exception!(compound_registry._errors, BadRecord);
import_exception!(compound_registry._errors, NeedsBundle);
import_exception!(compound_registry._errors, NotApproved);
import_exception!(compound_registry._errors, Unusable);

#[derive(Default)]
pub struct Counters {
    converted: AtomicU64,
    passed: AtomicU64,
    bad: AtomicU64,
    not_approved: AtomicU64,
}

impl Counters {
    pub fn count(&self, conversion: &Conversion) {
        add_one(if conversion.passes() { &self.passed } else { &self.converted });
    }

    pub fn bad_record(&self, cause: impl ToString) -> PyErr {
        add_one(&self.bad);
        BadRecord::new_err(cause.to_string())
    }

    pub fn raise(&self, interruption: Interruption) -> PyErr {
        match interruption {
            Interruption::Needs(it) => NeedsBundle::new_err((it.path, it.etag, it.file_name)),
            Interruption::Failed(ConvertError::NotApproved { reason: cause, .. }) => {
                add_one(&self.not_approved);
                NotApproved::new_err(cause)
            }
            Interruption::Failed(error) if error.is_bad_message() => self.bad_record(error),
            Interruption::Failed(error) => unusable(error),
        }
    }

    pub fn values(&self) -> [u64; 4] {
        [&self.converted, &self.passed, &self.bad, &self.not_approved]
            .map(|it| it.load(Ordering::Relaxed))
    }
}

fn add_one(counter: &AtomicU64) {
    counter.fetch_add(1, Ordering::Relaxed);
}

pub fn unusable(cause: impl ToString) -> PyErr {
    Unusable::new_err(cause.to_string())
}

/// Without its rules, such as decryption, a record would not be what Confluent's client returns.
pub fn ensure_no_read_rules(conversion: &Conversion) -> Result<(), PyErr> {
    match conversion.read_rules.first() {
        None => Ok(()),
        Some(rule) => Err(unusable(format_args!(
            "the data contract changes records as they are read, by its rule `{rule}`; \
             hand the result of convert() to Confluent's deserializer, which runs it"
        ))),
    }
}
