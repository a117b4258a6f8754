use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::{RecordBatch, RecordBatchOptions, make_array};
use arrow_schema::{ArrowError, DataType, Schema, SchemaRef};
use compound_dataflow::{Decoder, PlanError, RecordError};
use compound_schema::Model;
use compound_schema::model::Kind;

use crate::column::Column;
use crate::types::{ArrowTypes, TimePrecision};

/// Records of one schema, as columns.
pub struct Table {
    decoder: Decoder,
    schema: SchemaRef,
    root: Column,
    /// Records of a schema that has no fields of its own go in one column.
    is_wrapped: bool,
}

impl Table {
    /// It leaves out the properties that a JSON Schema does not declare.
    pub fn new(model: &Arc<Model>) -> Result<Self, PlanError> {
        Self::with(model, TimePrecision::Nanoseconds, false)
    }

    /// For a file, which has the schema's required fields, and loses nothing: it refuses a record
    /// with an undeclared property, or with more digits than its column holds.
    pub fn strict(model: &Arc<Model>, precision: TimePrecision) -> Result<Self, PlanError> {
        Self::with(model, precision, true)
    }

    fn with(
        model: &Arc<Model>,
        precision: TimePrecision,
        is_strict: bool,
    ) -> Result<Self, PlanError> {
        let mut types =
            ArrowTypes { model, precision, keeps_required: is_strict, around: Vec::new() };
        let root = types.field("value", &model.root, false);
        let is_wrapped = model.root.nullable || !matches!(model.root.kind, Kind::Record(_));
        let schema = match root.data_type() {
            DataType::Struct(fields) if !is_wrapped => Schema::new(fields.clone()),
            _ => Schema::new(vec![root.clone()]),
        };
        let (decoder, root) = (Decoder::new(model)?, Column::new(&root, is_strict));
        Ok(Self { decoder, schema: schema.into(), root, is_wrapped })
    }

    pub fn schema(&self) -> &SchemaRef {
        &self.schema
    }

    /// `payload` is that of a Confluent message. A record is kept only if all of it fits.
    pub fn push(&mut self, payload: &[u8]) -> Result<(), RecordError> {
        let rows = self.root.len();
        self.root.push(self.decoder.decode(payload)?).inspect_err(|_| self.root.truncate(rows))
    }

    /// The records since the last call.
    pub fn take(&mut self) -> Result<RecordBatch, ArrowError> {
        let root = make_array(self.root.take()?);
        let rows = RecordBatchOptions::new().with_row_count(Some(root.len()));
        let columns = match root.as_struct_opt() {
            Some(record) if !self.is_wrapped => record.columns().to_vec(),
            _ => vec![root],
        };
        RecordBatch::try_new_with_options(self.schema.clone(), columns, &rows)
    }
}
