//! Turns a descriptor, parsed from text or decoded from bytes, into a [`File`].

use foldhash::HashMap;
use protox::prost_reflect::prost_types::field_descriptor_proto::{self, Type};
use protox::prost_reflect::prost_types::{
    DescriptorProto, EnumDescriptorProto, FieldDescriptorProto, FileDescriptorProto,
    MethodDescriptorProto, ServiceDescriptorProto,
};

use super::option::{OptionSetting, Value};
use super::scalar;
use super::tag::{self, Options, TypeTags};
use super::tree::{
    Enum, EnumValue, Extend, ExtensionRanges, Field, FieldType, File, ImportKind, Label, Message,
    Method, Oneof, Payload, ReservedItem, Service, SourceInfo, Syntax, TypeName, Types, qualified,
    short_name,
};
use crate::SchemaError;

/// Every declaration holds its full name, so a long one is paid for many times.
const MAX_NAME_BYTES: usize = 1024;

type Result<T> = std::result::Result<T, SchemaError>;

/// One declaration in the text or bytes that a descriptor came from, which know more than it does.
pub(super) trait DeclarationSource: Sized {
    fn child(&self, tag: u32, index: usize) -> Self;
    fn options(&self, options: Options) -> Result<Vec<OptionSetting>>;
    fn default_value(&self, field: &FieldDescriptorProto) -> Option<Value>;
    /// False for the entry message that a `map` field implies.
    fn is_written(&self) -> bool;
    fn note(&self) -> SourceInfo;
    /// Identifies and orders the statement that declares a child, where several may share one.
    fn statement(&self, tag: u32, index: usize) -> Option<usize>;
}

pub(super) fn file(proto: &FileDescriptorProto, at: &impl DeclarationSource) -> Result<File> {
    let syntax = match proto.syntax() {
        "" => None,
        "proto2" => Some(Syntax::Proto2),
        "proto3" => Some(Syntax::Proto3),
        _ => return Err(SchemaError::new(super::NO_EDITIONS)),
    };
    let imports = proto.dependency.iter().zip(0..).map(|(path, index)| match index {
        _ if proto.public_dependency.contains(&index) => (ImportKind::Public, path.clone()),
        _ if proto.weak_dependency.contains(&index) => (ImportKind::Weak, path.clone()),
        _ => (ImportKind::Plain, path.clone()),
    });
    let within = ConvertScope { scope: proto.package(), is_proto3: syntax == Some(Syntax::Proto3) };
    let nested = within.nested(&proto.message_type, at, tag::FILE_TYPES)?;
    Ok(File {
        syntax,
        package: proto.package().to_owned(),
        imports: imports.collect(),
        options: at.options(tag::FILE_OPTIONS)?,
        types: within.types(nested, &proto.enum_type, &proto.extension, at, tag::FILE_TYPES)?,
        services: each(&proto.service, at, tag::SERVICE, service)?,
    })
}

#[derive(Clone, Copy)]
struct ConvertScope<'s> {
    scope: &'s str,
    is_proto3: bool,
}

/// The messages of one scope, from which maps and groups take theirs.
struct Nested<'d> {
    messages: Vec<Option<Message>>,
    by_name_and_written: HashMap<(&'d str, bool), usize>,
}

impl<'d> Nested<'d> {
    fn take(&mut self, type_name: &'d str, written: bool) -> Option<Message> {
        let index = self.by_name_and_written.get(&(short_name(type_name), written))?;
        self.messages[*index].take()
    }
}

impl ConvertScope<'_> {
    fn nested<'d>(
        self,
        protos: &'d [DescriptorProto],
        at: &impl DeclarationSource,
        tags: TypeTags,
    ) -> Result<Nested<'d>> {
        if self.scope.len() > MAX_NAME_BYTES {
            return Err(at
                .note()
                .error(format!("a full name is over {MAX_NAME_BYTES} bytes long")));
        }
        let mut by_name_and_written = HashMap::default();
        let mut messages = Vec::with_capacity(protos.len());
        for (index, proto) in protos.iter().enumerate() {
            let at = at.child(tags.messages, index);
            let message = self.message(proto, &at)?;
            if by_name_and_written.insert((proto.name(), at.is_written()), index).is_some() {
                return Err(message.note.error(format!("`{}` is declared twice", proto.name())));
            }
            messages.push(Some(message));
        }
        Ok(Nested { messages, by_name_and_written })
    }

    fn types<'d>(
        self,
        mut nested: Nested<'d>,
        enums: &[EnumDescriptorProto],
        extensions: &'d [FieldDescriptorProto],
        at: &impl DeclarationSource,
        tags: TypeTags,
    ) -> Result<Types> {
        let mut extends: Vec<Extend> = Vec::new();
        let mut open_block = None;
        for (index, proto) in extensions.iter().enumerate() {
            let field = self.field(proto, &at.child(tags.extensions, index), &mut nested)?;
            let block = Some((at.statement(tags.extensions, index), proto.extendee()));
            match extends.last_mut() {
                Some(extend) if block == open_block => extend.fields.push(field),
                _ => extends.push(Extend {
                    extendee: TypeName::new(proto.extendee()),
                    fields: vec![field],
                }),
            }
            open_block = block;
        }
        let messages = nested.messages.into_iter().flatten().collect();
        let enums = each(enums, at, tags.enums, |proto, at| self.enumeration(proto, at))?;
        Ok(Types { messages, enums, extends })
    }

    fn message(self, proto: &DescriptorProto, at: &impl DeclarationSource) -> Result<Message> {
        let full_name = qualified(self.scope, proto.name());
        let inside = ConvertScope { scope: &full_name, ..self };
        let mut nested = inside.nested(&proto.nested_type, at, tag::MESSAGE_TYPES)?;
        let fields =
            each(&proto.field, at, tag::FIELD, |proto, at| inside.field(proto, at, &mut nested))?;
        // The oneofs that proto3's `optional` implies come after the declared ones.
        let declared = fields.iter().filter_map(|field| field.oneof).max().map_or(0, |i| i + 1);
        let oneofs = proto.oneof_decl.get(..declared).ok_or_else(|| {
            SchemaError::new(format!("a field of `{full_name}` is in a oneof that does not exist"))
        })?;
        let ranges = proto.reserved_range.iter().map(|range| half_open(range.start(), range.end()));
        Ok(Message {
            note: at.note(),
            reserved: reserved(at, tag::MESSAGE_RESERVED, ranges, &proto.reserved_name),
            options: at.options(tag::MESSAGE_OPTIONS)?,
            fields,
            oneofs: each(oneofs, at, tag::ONEOF, |proto, at| {
                Ok(Oneof {
                    name: proto.name().to_owned(),
                    options: at.options(tag::ONEOF_OPTIONS)?,
                })
            })?,
            extensions: extension_ranges(proto, at)?,
            types: inside.types(
                nested,
                &proto.enum_type,
                &proto.extension,
                at,
                tag::MESSAGE_TYPES,
            )?,
            full_name,
        })
    }

    fn field<'d>(
        self,
        proto: &'d FieldDescriptorProto,
        at: &impl DeclarationSource,
        nested: &mut Nested<'d>,
    ) -> Result<Field> {
        let ty = field_type(proto, nested).ok_or_else(|| {
            SchemaError::new(format!("`{}` has no type", qualified(self.scope, proto.name())))
        })?;
        let oneof = proto.oneof_index.filter(|_| !proto.proto3_optional());
        let label = match proto.label() {
            _ if oneof.is_some() || matches!(ty, FieldType::Map(..)) => None,
            field_descriptor_proto::Label::Repeated => Some(Label::Repeated),
            field_descriptor_proto::Label::Required => Some(Label::Required),
            field_descriptor_proto::Label::Optional => {
                (!self.is_proto3 || proto.proto3_optional()).then_some(Label::Optional)
            }
        };
        let mut options = at.options(tag::FIELD_OPTIONS)?;
        if proto.default_value.is_some() {
            options
                .extend(at.default_value(proto).map(|value| OptionSetting::new("default", value)));
        }
        if let Some(name) = &proto.json_name {
            options.push(OptionSetting::new("json_name", Value::Text(name.clone().into_bytes())));
        }
        Ok(Field {
            name: proto.name().to_owned(),
            note: at.note(),
            number: proto.number(),
            label,
            ty,
            oneof: oneof.map(|index| index.unsigned_abs() as usize),
            options,
        })
    }

    fn enumeration(self, proto: &EnumDescriptorProto, at: &impl DeclarationSource) -> Result<Enum> {
        let ranges =
            proto.reserved_range.iter().map(|r| ReservedItem::Numbers(r.start()..=r.end()));
        Ok(Enum {
            full_name: qualified(self.scope, proto.name()),
            note: at.note(),
            reserved: reserved(at, tag::ENUM_RESERVED, ranges, &proto.reserved_name),
            options: at.options(tag::ENUM_OPTIONS)?,
            values: each(&proto.value, at, tag::ENUM_VALUE, |proto, at| {
                Ok(EnumValue {
                    name: proto.name().to_owned(),
                    note: at.note(),
                    number: proto.number(),
                    options: at.options(tag::ENUM_VALUE_OPTIONS)?,
                })
            })?,
        })
    }
}

fn field_type<'d>(proto: &'d FieldDescriptorProto, nested: &mut Nested<'d>) -> Option<FieldType> {
    let Some(name) = &proto.type_name else {
        return proto.r#type.and(scalar::of_descriptor_type(proto.r#type())).map(FieldType::Scalar);
    };
    let entry = match proto.r#type() {
        Type::Group => return nested.take(name, true).map(|group| FieldType::Group(group.into())),
        Type::Message => nested.take(name, false),
        _ => None,
    };
    match entry.as_ref().map(|entry| entry.fields.as_slice()) {
        Some([Field { ty: FieldType::Scalar(key), .. }, value]) => {
            Some(FieldType::Map(*key, value.ty.clone().into()))
        }
        _ => Some(FieldType::Named(TypeName::new(name))),
    }
}

fn half_open(start: i32, end: i32) -> ReservedItem {
    ReservedItem::Numbers(start..=end.saturating_sub(1))
}

fn reserved(
    at: &impl DeclarationSource,
    (ranges_tag, names_tag): (u32, u32),
    ranges: impl Iterator<Item = ReservedItem>,
    names: &[String],
) -> Vec<Vec<ReservedItem>> {
    let ranges = ranges.enumerate().map(|(index, range)| (at.statement(ranges_tag, index), range));
    let names = (names.iter().enumerate())
        .map(|(index, name)| (at.statement(names_tag, index), ReservedItem::Name(name.clone())));
    by_statement(ranges.chain(names).collect())
}

fn extension_ranges(
    proto: &DescriptorProto,
    at: &impl DeclarationSource,
) -> Result<Vec<ExtensionRanges>> {
    let indexes = 0..proto.extension_range.len();
    let indexes = indexes.map(|index| (at.statement(tag::EXTENSION_RANGE, index), index));
    let statement = |indexes: Vec<usize>| {
        let ranges = indexes.iter().map(|&index| &proto.extension_range[index]);
        Ok(ExtensionRanges {
            ranges: ranges.map(|range| half_open(range.start(), range.end())).collect(),
            options: at.child(tag::EXTENSION_RANGE, indexes[0]).options(tag::RANGE_OPTIONS)?,
        })
    };
    by_statement(indexes.collect()).into_iter().map(statement).collect()
}

fn by_statement<T: Clone>(mut items: Vec<(Option<usize>, T)>) -> Vec<Vec<T>> {
    items.sort_by_key(|item| item.0);
    let statements = items.chunk_by(|a, b| a.0.is_some() && a.0 == b.0);
    statements.map(|items| items.iter().map(|item| item.1.clone()).collect()).collect()
}

fn service(proto: &ServiceDescriptorProto, at: &impl DeclarationSource) -> Result<Service> {
    Ok(Service {
        name: proto.name().to_owned(),
        options: at.options(tag::SERVICE_OPTIONS)?,
        methods: each(&proto.method, at, tag::METHOD, method)?,
    })
}

fn method(proto: &MethodDescriptorProto, at: &impl DeclarationSource) -> Result<Method> {
    let payload = |name, streams| Payload { ty: TypeName::new(name), streams };
    Ok(Method {
        name: proto.name().to_owned(),
        note: at.note(),
        request: payload(proto.input_type(), proto.client_streaming()),
        response: payload(proto.output_type(), proto.server_streaming()),
        options: at.options(tag::METHOD_OPTIONS)?,
    })
}

fn each<'d, D, O: DeclarationSource, T>(
    protos: &'d [D],
    at: &O,
    tag: u32,
    mut convert: impl FnMut(&'d D, &O) -> Result<T>,
) -> Result<Vec<T>> {
    // Collecting results would leave spare capacity in trees that a registry keeps for good.
    let mut converted = Vec::with_capacity(protos.len());
    for (index, proto) in protos.iter().enumerate() {
        converted.push(convert(proto, &at.child(tag, index))?);
    }
    Ok(converted)
}
