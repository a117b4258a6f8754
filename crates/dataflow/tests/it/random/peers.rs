//! Encodes and decodes with serde_json, apache-avro and prost-reflect.

use apache_avro::types::Value as Avro;
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use compound_dataflow::RecordFormat;
use compound_schema::{Format, Schema};
use fastrand::Rng;
use protox::prost_reflect::prost::Message;
use protox::prost_reflect::{DynamicMessage, Kind, MapKey, MessageDescriptor, Value as Proto};
use serde_json::Value;

use super::types::Type;
use crate::avro::{decode, encode};
use crate::protobuf::descriptor;

/// One type as a schema of one language.
pub struct Side {
    ty: Type,
    pub schema: Schema,
    message: Option<MessageDescriptor>,
}

impl Side {
    pub fn new(ty: &Type, language: Format, random: &mut Rng) -> Self {
        let is_proto = language == Format::Protobuf;
        let text = if is_proto { ty.proto(random) } else { ty.avro("Root").to_string() };
        let schema = Schema::parse(language, &text).unwrap();
        Self { ty: ty.clone(), schema, message: is_proto.then(|| descriptor(&text)) }
    }

    pub fn formats(&self) -> [RecordFormat; 2] {
        [
            RecordFormat::Json,
            if self.message.is_some() { RecordFormat::Protobuf } else { RecordFormat::Avro },
        ]
    }

    pub fn encode(&self, record: &Value, format: RecordFormat, random: &mut Rng) -> Vec<u8> {
        match (format, &self.message) {
            (RecordFormat::Json, _) if random.bool() => format!("{record:#}").into(),
            (RecordFormat::Json, _) => record.to_string().into(),
            (_, Some(message)) => proto_message(&self.ty, message, record).encode_to_vec(),
            (_, None) => encode(&self.schema, avro(&self.ty, record)),
        }
    }

    pub fn assert_holds(
        &self,
        bytes: &[u8],
        format: RecordFormat,
        expected: &Value,
        context: &str,
    ) {
        match (format, &self.message) {
            (RecordFormat::Json, _) => {
                let found = serde_json::from_slice(bytes).unwrap();
                assert_eq!(avro(&self.ty, &found), avro(&self.ty, expected), "{context}");
            }
            (_, Some(message)) => {
                let decode = |bytes: &[u8]| DynamicMessage::decode(message.clone(), bytes).unwrap();
                let theirs = proto_message(&self.ty, message, expected).encode_to_vec();
                assert_eq!(decode(bytes), decode(&theirs), "{context}");
                // prost leaves out the zero key or value of a map's entry, which Java and we write.
                assert!(
                    bytes.len() == theirs.len() || format!("{:?}", self.ty).contains("Map"),
                    "{context}"
                );
            }
            (_, None) => {
                assert_eq!(decode(&self.schema, bytes), avro(&self.ty, expected), "{context}")
            }
        }
    }
}

fn bytes(value: &Value) -> Vec<u8> {
    BASE64_STANDARD.decode(value.as_str().unwrap()).unwrap()
}

fn avro(ty: &Type, value: &Value) -> Avro {
    match ty {
        Type::Boolean => Avro::Boolean(value.as_bool().unwrap()),
        Type::Int => Avro::Int(value.as_i64().unwrap().try_into().unwrap()),
        Type::Long => Avro::Long(value.as_i64().unwrap()),
        Type::Float => Avro::Float(value.as_f64().unwrap() as f32),
        Type::Double => Avro::Double(value.as_f64().unwrap()),
        Type::Text => value.as_str().unwrap().into(),
        Type::Bytes => Avro::Bytes(bytes(value)),
        Type::Enum(_) => {
            let symbol = value.as_str().unwrap();
            Avro::Enum(symbol[1..].parse().unwrap(), symbol.to_owned())
        }
        Type::Optional(inner) => {
            let index = u32::from(value.is_null() == inner.has_null_last());
            Avro::Union(
                index,
                Box::new(if value.is_null() { Avro::Null } else { avro(inner, value) }),
            )
        }
        Type::Array(item) => {
            Avro::Array(value.as_array().unwrap().iter().map(|it| avro(item, it)).collect())
        }
        Type::Map(item) => Avro::Map(
            value
                .as_object()
                .unwrap()
                .iter()
                .map(|(key, it)| (key.clone(), avro(item, it)))
                .collect(),
        ),
        Type::Record(fields) => Avro::Record(
            fields.iter().map(|(name, ty)| (name.clone(), avro(ty, &value[name]))).collect(),
        ),
    }
}

fn proto_message(ty: &Type, descriptor: &MessageDescriptor, record: &Value) -> DynamicMessage {
    let Type::Record(fields) = ty else { panic!("{ty:?} is not a record") };
    let mut message = DynamicMessage::new(descriptor.clone());
    for (name, ty) in fields.iter().filter(|(name, _)| !record[name].is_null()) {
        let field = descriptor.get_field_by_name(name).unwrap();
        message.set_field(&field, proto(ty, &field.kind(), &record[name]));
    }
    message
}

fn proto(ty: &Type, kind: &Kind, value: &Value) -> Proto {
    match ty {
        Type::Boolean => Proto::Bool(value.as_bool().unwrap()),
        Type::Int => Proto::I32(value.as_i64().unwrap().try_into().unwrap()),
        Type::Long => Proto::I64(value.as_i64().unwrap()),
        Type::Float => Proto::F32(value.as_f64().unwrap() as f32),
        Type::Double => Proto::F64(value.as_f64().unwrap()),
        Type::Text => Proto::String(value.as_str().unwrap().to_owned()),
        Type::Bytes => Proto::Bytes(bytes(value).into()),
        Type::Enum(_) => Proto::EnumNumber(
            kind.as_enum().unwrap().get_value_by_name(value.as_str().unwrap()).unwrap().number(),
        ),
        Type::Optional(inner) => proto(inner, kind, value),
        Type::Array(item) => {
            Proto::List(value.as_array().unwrap().iter().map(|it| proto(item, kind, it)).collect())
        }
        Type::Map(item) => {
            let kind = kind.as_message().unwrap().map_entry_value_field().kind();
            let entry =
                |(key, it): (&String, _)| (MapKey::String(key.clone()), proto(item, &kind, it));
            Proto::Map(value.as_object().unwrap().iter().map(entry).collect())
        }
        Type::Record(_) => Proto::Message(proto_message(ty, kind.as_message().unwrap(), value)),
    }
}
