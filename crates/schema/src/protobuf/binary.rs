//! Reads a base64 `FileDescriptorProto`, which is how most clients other than Java post a schema.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use foldhash::HashMap;
use protox::prost::Message;
use protox::prost_reflect::prost_types::field_descriptor_proto::Type;
use protox::prost_reflect::prost_types::{FieldDescriptorProto, FileDescriptorProto};

use super::convert::{self, DeclarationSource};
use super::option::{OptionSetting, Value};
use super::scope::Scope;
use super::tag::Options;
use super::tree::{File, SourceInfo};
use super::{option_codec, token, wire};
use crate::SchemaError;

pub(super) struct Descriptor {
    bytes: Vec<u8>,
    proto: FileDescriptorProto,
}

impl Descriptor {
    pub fn new(proto: FileDescriptorProto) -> Self {
        Self { bytes: proto.encode_to_vec(), proto }
    }

    pub fn decode(text: &str) -> Option<Self> {
        let bytes = BASE64_STANDARD.decode(text.trim()).ok()?;
        let proto = FileDescriptorProto::decode(bytes.as_slice()).ok()?;
        // A short word may happen to decode, to fields that mean nothing.
        (proto.name.is_some() || !proto.message_type.is_empty()).then_some(Self { bytes, proto })
    }

    /// Options are read only with a `scope`, which gives their numbers a meaning.
    pub fn to_file(&self, scope: Option<&Scope<'_>>) -> Result<File, SchemaError> {
        convert::file(&self.proto, &Encoded::new(&self.bytes, scope))
    }
}

struct Encoded<'b> {
    children: HashMap<u32, Vec<&'b [u8]>>,
    scope: Option<&'b Scope<'b>>,
}

impl<'b> Encoded<'b> {
    fn new(bytes: &'b [u8], scope: Option<&'b Scope<'b>>) -> Self {
        let mut children = HashMap::<u32, Vec<&[u8]>>::default();
        for (tag, raw) in wire::fields(bytes) {
            children.entry(tag).or_default().extend(raw.bytes());
        }
        Self { children, scope }
    }
}

impl DeclarationSource for Encoded<'_> {
    fn child(&self, tag: u32, index: usize) -> Self {
        let bytes = self.children.get(&tag).and_then(|children| children.get(index));
        Self::new(bytes.copied().unwrap_or_default(), self.scope)
    }

    fn options(&self, Options(tag, message): Options) -> Result<Vec<OptionSetting>, SchemaError> {
        let decode = |(scope, parts): (_, &Vec<&[u8]>)| {
            option_codec::decode(scope, message, &parts.concat())
        };
        Ok(self.scope.zip(self.children.get(&tag)).map(decode).unwrap_or_default())
    }

    fn default_value(&self, field: &FieldDescriptorProto) -> Option<Value> {
        let text = field.default_value();
        Some(match field.r#type() {
            Type::String => Value::Text(text.into()),
            Type::Bytes => Value::Text(token::unescape(text)),
            _ => Value::Word(text.to_owned()),
        })
    }

    fn is_written(&self) -> bool {
        true
    }

    fn note(&self) -> SourceInfo {
        SourceInfo::default()
    }

    fn statement(&self, _: u32, _: usize) -> Option<usize> {
        None
    }
}
