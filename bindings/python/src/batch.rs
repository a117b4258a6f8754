//! Converts many messages to Arrow's columns, with the GIL released.

use std::sync::{Arc, Mutex, PoisonError};

use compound_columnar::Table;
use compound_converter::Converter;
use compound_schema::Fingerprint;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;

use crate::arrow::ArrowBatch;
use crate::errors::{Counters, ensure_no_read_rules, unusable};

/// Its bytes, and the header that holds its schema's id.
pub type Message = (PyBackedBytes, Option<PyBackedBytes>);

/// It stops at a message that needs its caller, and goes on from there.
#[pyclass(module = "compound_registry._native")]
pub struct Batch {
    /// `None` for a tombstone.
    messages: Vec<Option<Message>>,
    #[pyo3(get, set)]
    position: usize,
    counters: Arc<Counters>,
    /// Never locked: it only makes the class `Sync`.
    work: Mutex<(Converter, Vec<NamedTable>)>,
}

struct NamedTable {
    schema: Fingerprint,
    name: String,
    table: Table,
}

impl Batch {
    pub fn new(
        converter: Converter,
        counters: Arc<Counters>,
        messages: Vec<Option<Message>>,
    ) -> Self {
        Self { messages, position: 0, counters, work: Mutex::new((converter, Vec::new())) }
    }

    fn convert_the_rest(&mut self) -> PyResult<Vec<(String, ArrowBatch)>> {
        let (converter, tables) = self.work.get_mut().unwrap_or_else(PoisonError::into_inner);
        let mut payload = Vec::new();
        while let Some(message) = self.messages.get(self.position) {
            if let Some((message, header)) = message {
                payload.clear();
                let converted = converter.convert(message, header.as_deref(), &mut payload);
                let conversion = converted.map_err(|it| self.counters.raise(it))?;
                ensure_no_read_rules(conversion)?;
                let (schema, model) =
                    (conversion.reader.schema.fingerprint(), &conversion.reader.model);
                let known =
                    tables.iter().position(|it| it.schema == schema && it.name == model.name);
                let at = known.unwrap_or(tables.len());
                if known.is_none() {
                    let table = Table::new(model).map_err(unusable)?;
                    tables.push(NamedTable { schema, name: model.name.clone(), table });
                }
                tables[at].table.push(&payload).map_err(|error| self.counters.bad_record(error))?;
                self.counters.count(conversion);
            }
            self.position += 1;
        }
        tables
            .drain(..)
            .map(|mut it| Ok((it.name, it.table.take().map_err(unusable)?.into())))
            .collect()
    }
}

#[pymethods]
impl Batch {
    /// A table for each schema, with the name of its records.
    fn finish(&mut self, py: Python<'_>) -> PyResult<Vec<(String, ArrowBatch)>> {
        py.detach(|| self.convert_the_rest())
    }
}
