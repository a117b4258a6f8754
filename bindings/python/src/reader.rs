//! Converts one message at a time, to bytes or to Python's objects.

use std::collections::hash_map::Entry;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use compound_converter::{Answer, Bundles, Conversion, Converter, Reporter, Settings};
use compound_dataflow::Decoder;
use compound_schema::Format;
use foldhash::HashMap;
use pyo3::exceptions::PyException;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use pyo3::types::PyBytes;

use crate::avro::AvroDecoder;
use crate::batch::{Batch, Message};
use crate::errors::{Counters, ensure_no_read_rules, unusable};

#[pyclass(frozen, module = "compound_registry._native")]
pub struct Reader {
    bundles: Arc<Bundles>,
    counters: Arc<Counters>,
    /// Given a format, a schema and a message's name, it returns what makes objects of a payload.
    decoder_for: Py<PyAny>,
    /// A call takes one out, since making an object may let another thread in.
    #[expect(clippy::vec_box, reason = "each call moves one out and back")]
    idle: Mutex<Vec<Box<Workspace>>>,
}

struct Workspace {
    converter: Converter,
    payload: Vec<u8>,
    /// By the address of the conversion, which each keeps alive.
    decoders: HashMap<usize, ObjectMaker>,
}

struct ObjectMaker {
    conversion: Arc<Conversion>,
    decode: Py<PyAny>,
    /// For a message that passes unchanged, which nothing has read yet.
    check: Option<Decoder>,
}

#[pymethods]
impl Reader {
    #[new]
    fn new(
        registry: &str,
        targets: Vec<String>,
        decoder_for: Py<PyAny>,
        name: String,
        revalidate_seconds: u64,
    ) -> PyResult<Self> {
        let period = Duration::from_secs(revalidate_seconds);
        let settings = Settings::new(registry, targets).map_err(unusable)?;
        let bundles =
            Bundles::new(settings.reporting(Reporter { name, library: "python", period }));
        Ok(Self { bundles, counters: Arc::default(), decoder_for, idle: Mutex::default() })
    }

    fn read<'py>(
        &self,
        py: Python<'py>,
        message: PyBackedBytes,
        header: Option<PyBackedBytes>,
    ) -> PyResult<Bound<'py, PyAny>> {
        self.with_workspace(|Workspace { converter, payload, decoders }| {
            let converted = converter.convert(&message, header.as_deref(), payload);
            let conversion = converted.map_err(|it| self.counters.raise(it))?;
            let address = Arc::as_ptr(conversion).addr();
            if !decoders.contains_key(&address) {
                decoders.retain(|_, it| !it.conversion.is_withdrawn());
            }
            let maker = match decoders.entry(address) {
                Entry::Occupied(known) => known.into_mut(),
                Entry::Vacant(new) => new.insert(self.object_maker(py, conversion)?),
            };
            if let Some(check) = &mut maker.check {
                check.decode(payload).map_err(|error| self.counters.bad_record(error))?;
            }
            let decode = maker.decode.bind(py);
            let object = match decode.cast::<AvroDecoder>() {
                Ok(avro) => avro.get().decode(py, payload),
                Err(_) => decode.call1((PyBytes::new(py, payload),)),
            };
            let object = object.map_err(|cause| self.unrepresentable(py, cause))?;
            self.counters.count(conversion);
            Ok(object)
        })
    }

    fn convert<'py>(
        &self,
        py: Python<'py>,
        message: PyBackedBytes,
        header: Option<PyBackedBytes>,
        framed: bool,
    ) -> PyResult<Bound<'py, PyBytes>> {
        self.with_workspace(|Workspace { converter, payload, .. }| {
            let converted = converter.convert(&message, header.as_deref(), payload);
            let conversion = converted.map_err(|it| self.counters.raise(it))?;
            let own_framing = || &message[..message.len() - payload.len()];
            let framing = match &conversion.framing {
                _ if !framed => &[],
                _ if conversion.passes() => header.as_deref().unwrap_or_else(own_framing),
                Some(framing) => framing,
                None => {
                    let cause = "the consumer's schema is no version of the subject, so it has \
                                 no id to frame a message with; pass framed=False";
                    return Err(unusable(cause));
                }
            };
            self.counters.count(conversion);
            Ok(PyBytes::new(py, &[framing, payload].concat()))
        })
    }

    fn batch(&self, messages: Vec<Option<Message>>) -> Batch {
        Batch::new(Converter::new(self.bundles.clone()), self.counters.clone(), messages)
    }

    /// What the reply came to, with the lines to log for a bundle, or why it is no answer.
    fn accept(
        &self,
        py: Python<'_>,
        path: &str,
        status: u16,
        etag: Option<&str>,
        body: &[u8],
    ) -> (&'static str, String) {
        match py.detach(|| self.bundles.accept(path, status, etag, body)) {
            Answer::Bundle => ("bundle", self.bundles.new_warnings().join("\n")),
            Answer::Unchanged => ("unchanged", String::new()),
            Answer::Refusal => ("refusal", String::new()),
            Answer::None(reason) => ("none", reason),
        }
    }

    fn held(&self, saved: Vec<String>) -> Vec<(String, Option<String>, String)> {
        let requests = self.bundles.held(saved.iter().map(String::as_str));
        requests.into_iter().map(|it| (it.path, it.etag, it.file_name)).collect()
    }

    fn counts(&self) -> [u64; 4] {
        self.counters.values()
    }
}

impl Reader {
    fn with_workspace<T>(&self, work: impl FnOnce(&mut Workspace) -> T) -> T {
        let idle = || self.idle.lock().unwrap_or_else(PoisonError::into_inner);
        let taken = idle().pop();
        let mut workspace = taken.unwrap_or_else(|| {
            let converter = Converter::new(self.bundles.clone());
            Box::new(Workspace { converter, payload: Vec::new(), decoders: HashMap::default() })
        });
        workspace.payload.clear();
        let outcome = work(&mut workspace);
        idle().push(workspace);
        outcome
    }

    fn object_maker(&self, py: Python<'_>, conversion: &Arc<Conversion>) -> PyResult<ObjectMaker> {
        ensure_no_read_rules(conversion)?;
        let (schema, model) = (&conversion.reader.schema, &conversion.reader.model);
        let (format, text) = match schema.format() {
            Format::Avro => ("AVRO", schema.formatted_text("resolved")),
            Format::Json => ("JSON", String::new()),
            Format::Protobuf => ("PROTOBUF", String::new()),
        };
        Ok(ObjectMaker {
            conversion: conversion.clone(),
            decode: self.decoder_for.call1(py, (format, text, &model.name))?,
            check: conversion
                .passes()
                .then(|| Decoder::new(model))
                .transpose()
                .map_err(unusable)?,
        })
    }

    /// A valid value may have no Python object, such as a date in the year 10000.
    fn unrepresentable(&self, py: Python<'_>, cause: PyErr) -> PyErr {
        if !cause.is_instance_of::<PyException>(py) {
            return cause;
        }
        let error =
            self.counters.bad_record(format_args!("Python cannot hold the record: {cause}"));
        error.set_cause(py, Some(cause));
        error
    }
}
