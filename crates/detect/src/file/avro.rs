//! The records of an Avro container file, as JSON.

use std::io::{BufRead, BufReader};
use std::sync::Arc;

use compound_dataflow::container::ContainerHeader;
use compound_dataflow::{Datum, Decoder, Position, RecordError};
use compound_schema::Model;
use compound_schema::model::{Kind, RecordId, Type};
use compound_stl::value::Value;

use super::input::{ByteStream, PeekableStream};
use super::typed_json::writable;
use super::{DeclaredType, JsonRecord, JsonSource};
use crate::{DataFileError, inferred_type};

pub(crate) struct AvroRecords {
    input: BufReader<ByteStream>,
    container: ContainerHeader,
    model: Arc<Model>,
    decoder: Decoder,
    block: Vec<u8>,
    at: usize,
    left_in_block: u64,
    passed: u64,
    json: String,
}

impl AvroRecords {
    pub fn open(bytes: PeekableStream) -> Result<Self, DataFileError> {
        let in_header =
            |error: &dyn std::fmt::Display| DataFileError::new(format!("the Avro header: {error}"));
        let mut input = BufReader::new(bytes.into_stream());
        let container = ContainerHeader::read(&mut input).map_err(|error| in_header(&error))?;
        let schema = container.schema().map_err(|error| in_header(&error))?;
        let model = schema.model().map_err(|error| in_header(&error))?;
        let decoder = Decoder::new(&model).map_err(|error| in_header(&error))?;
        let (block, json) = (Vec::new(), String::new());
        Ok(Self {
            input,
            container,
            model,
            decoder,
            block,
            at: 0,
            left_in_block: 0,
            passed: 0,
            json,
        })
    }

    /// Tells whether there is a record left.
    fn find_record(&mut self) -> std::io::Result<bool> {
        while self.left_in_block == 0 {
            if self.at < self.block.len() {
                return Err(std::io::Error::other(
                    "the block before it has more bytes than its records",
                ));
            }
            if self.input.fill_buf()?.is_empty() {
                return Ok(false);
            }
            let mut packed = Vec::new();
            self.left_in_block = self.container.read_block(&mut self.input, &mut packed)?;
            self.block = self.container.codec.decompress(&packed, &mut Vec::new())?.to_vec();
            self.at = 0;
        }
        Ok(true)
    }

    fn declare(&self, ty: &Type, within: &mut Vec<RecordId>) -> DeclaredType {
        compound_budget::check();
        DeclaredType::Scalar(match ty.kind {
            Kind::Boolean => inferred_type::InferredKind::Boolean,
            Kind::Integer(_) => inferred_type::InferredKind::Integer,
            Kind::Float | Kind::Double => inferred_type::InferredKind::Double,
            Kind::Decimal { precision, scale } => {
                inferred_type::InferredKind::Decimal { precision, scale }
            }
            Kind::String => inferred_type::InferredKind::Text(None),
            Kind::Enum(ref symbols) => {
                inferred_type::InferredKind::Enum(symbols.names().map(str::to_owned).collect())
            }
            Kind::Bytes => inferred_type::InferredKind::Bytes,
            Kind::Date => inferred_type::InferredKind::Date,
            Kind::Time(unit) => inferred_type::InferredKind::Time(unit),
            Kind::Timestamp { unit, local } => {
                inferred_type::InferredKind::Timestamp { unit, local }
            }
            Kind::Array(ref item) => return DeclaredType::Array(self.declare(item, within).into()),
            Kind::Map(ref item) => return DeclaredType::Map(self.declare(item, within).into()),
            Kind::Record(id) if !within.contains(&id) => {
                within.push(id);
                let fields = self.model.record(id).fields.iter();
                let fields = fields
                    .map(|field| (field.name.clone(), self.declare(&field.ty, within)))
                    .collect();
                within.pop();
                return DeclaredType::Record(fields);
            }
            _ => return DeclaredType::Nothing,
        })
    }
}

impl JsonSource for AvroRecords {
    fn next_record(&mut self) -> Result<Option<JsonRecord<'_>>, DataFileError> {
        let position = Position::Record(self.passed + 1);
        if !self.find_record().map_err(|error| DataFileError::at(position, error))? {
            return Ok(None);
        }
        let (datum, length) = (self.decoder.decode_first(&self.block[self.at..]))
            .map_err(|error| DataFileError::at(position, error))?;
        let record =
            value(datum, &self.model).map_err(|error| DataFileError::at(position, error))?;
        self.json = record.to_json_text();
        self.at += length;
        (self.passed, self.left_in_block) = (self.passed + 1, self.left_in_block - 1);
        Ok(Some(JsonRecord { text: &self.json, position, part: None }))
    }

    fn declared(&self) -> DeclaredType {
        self.declare(&self.model.root, &mut Vec::new())
    }
}

fn value<'a>(datum: Datum<'a>, model: &'a Model) -> Result<Value<'a>, RecordError> {
    Ok(match datum.kind() {
        _ if datum.is_null() => Value::Null,
        &Kind::Record(id) => {
            let fields = model.record(id).fields.iter().zip(datum.parts());
            let fields =
                fields.map(|(field, part)| Ok((field.name.as_str().into(), value(part, model)?)));
            Value::Map(fields.collect::<Result<_, RecordError>>()?)
        }
        Kind::Union(_) => match datum.parts().find(|branch| !branch.is_null()) {
            Some(branch) => value(branch, model)?,
            None => Value::Null,
        },
        Kind::Array(_) => Value::Array(
            datum.items().map(|(_, item)| value(item, model)).collect::<Result<_, _>>()?,
        ),
        Kind::Map(_) => {
            let entries = datum.items().map(|(key, item)| Ok((key?.into(), value(item, model)?)));
            Value::Map(entries.collect::<Result<_, RecordError>>()?)
        }
        _ => writable(datum.value()?),
    })
}
