//! The source schema, unfolded as far as the mapping reads it.

use std::ops::{Index, Range};
use std::sync::Arc;

use compound_schema::model::{AvroUnion, Encoding, Field, Kind, Presence, RecordId, Type};
use compound_schema::{Format, Model, Path, PathSegment};
use foldhash::HashSet;
use serde_json::Value as Json;

use super::literal::scalar_default;
use super::primitive::{FieldTable, Primitive};
use super::protobuf_json::{SpecialMessage, json_name};
use super::slots::WhenAbsent;
use super::{Items, Slot};
use crate::PlanError;
use crate::binary::{Span, wire_type};
use crate::names::{NameIndex, NumberIndex};

/// Records that share a type unfold one by one, so a small schema can have very many places.
const MAX_SHAPES: usize = 100_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct ReadNodeId(usize);

/// One place in the source.
#[derive(Debug)]
pub(crate) struct ReadNode {
    pub ty: Type,
    pub path: Path,
    pub(super) primitive: Primitive,
    pub avro_union: Option<AvroUnion>,
    pub(super) table: FieldTable,
    /// What is not wanted is skipped, and has no children.
    pub(super) wanted: bool,
    /// Whether the mapping copies a value that is not of the implied type.
    pub(super) takes_other_types: bool,
    /// For a union: whether only validation tells which branch a value is in.
    pub(super) validates_branches: bool,
    /// For a record that Protobuf's JSON writes in a form of its own.
    pub special: Option<SpecialMessage>,
    /// For the undeclared properties of a record: whether one is an error.
    pub(super) refused: bool,
    /// The names of those that are not.
    pub(super) allowed: NameIndex,
    /// The item of an array or map, the branches of a union, or the fields of a record and then a
    /// map of its undeclared properties. A record inside itself shares those of its ancestor.
    children: Range<usize>,
    parent: Option<ReadNodeId>,
    pub(super) when_absent: WhenAbsent,
    /// From Protobuf to Protobuf, an unset field with a declared default is read as null, which
    /// Protobuf has no other use for. A copy leaves it unset, and as a value it is this default.
    pub(super) when_null: Option<WhenAbsent>,
    /// Of a record's fields or an enum's symbols.
    pub(super) names: NameIndex,
    /// Of a message's fields, as Protobuf's JSON has them.
    pub(super) json_names: NameIndex,
    pub(super) numbers: NumberIndex,

    pub(super) wire_type: u8,
    /// The positions of the other members of a field's `oneof`.
    pub(super) rivals: Vec<usize>,
}

/// Which JSON it is, where two of them read the same text differently.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum JsonDialect {
    Plain,
    Avro,
    Protobuf,
}

#[derive(Debug)]
pub(crate) struct ReadTree {
    pub model: Arc<Model>,
    pub dialect: JsonDialect,
    target: Format,
    /// Whether any value of the schema is bytes.
    pub(super) has_bytes: bool,
    all: Vec<ReadNode>,
}

impl ReadTree {
    pub const ROOT: ReadNodeId = ReadNodeId(0);

    /// `root` is the model's, or a type within it.
    pub fn new(
        model: &Arc<Model>,
        root: &Type,
        dialect: JsonDialect,
        target: Format,
    ) -> Result<Self, PlanError> {
        let fields = model.records.iter().flat_map(|record| &record.fields);
        let has_bytes = fields.map(|field| &field.ty).chain([root]).any(holds_bytes);
        let all = vec![ReadNode::new(root.clone(), Path::root(), None)];
        let mut shapes = Self { model: model.clone(), dialect, target, has_bytes, all };
        shapes.want(Self::ROOT)?;
        Ok(shapes)
    }

    /// One that reads every part of a value.
    pub fn whole(model: &Arc<Model>, root: &Type) -> Result<Self, PlanError> {
        let mut shapes = Self::new(model, root, JsonDialect::Plain, model.format)?;
        shapes.want_all(Self::ROOT).map(|()| shapes.finished())
    }

    /// Ready to read with, once nothing more is wanted.
    pub fn finished(mut self) -> Self {
        for id in (0..self.all.len()).map(ReadNodeId) {
            if let (Kind::Record(record), true) = (&self[id].ty.kind, self[id].wanted) {
                let declared = &self.model.record(*record).fields;
                self.all[id.0].table =
                    FieldTable::new(self.fields(&self[id]).0, declared, self.dialect);
            }
        }
        self
    }

    #[inline]
    pub fn children(&self, shape: &ReadNode) -> &[ReadNode] {
        &self.all[shape.children.clone()]
    }

    /// The item of an array or map.
    #[inline]
    pub fn item(&self, shape: &ReadNode) -> &ReadNode {
        &self.all[shape.children.start]
    }

    /// The fields of a record, and the place of its undeclared properties.
    #[inline]
    pub fn fields(&self, record: &ReadNode) -> (&[ReadNode], &ReadNode) {
        let (rest, fields) = self.children(record).split_last().expect("a record has a last child");
        (fields, rest)
    }

    /// The same for all shapes that share their children.
    pub fn layout(&self, id: ReadNodeId) -> usize {
        self[id].children.start
    }

    /// Has the reader keep one child of a wanted shape, and gives it with its position.
    pub fn enter(
        &mut self,
        id: ReadNodeId,
        step: &PathSegment,
    ) -> Result<(ReadNodeId, usize), PlanError> {
        let found = match step {
            PathSegment::Field(name) => self[id].names.position(name.as_bytes()),
            _ => (self.children(&self[id]).iter())
                .position(|it| it.path.steps().last() == Some(step)),
        };
        let Some(position) = found.filter(|&position| position < self[id].children.len()) else {
            return Err(PlanError(format!(
                "the source has no {}",
                self[id].path.join(step.clone())
            )));
        };
        let child = ReadNodeId(self[id].children.start + position);
        self.want(child)?;
        Ok((child, position))
    }

    /// Has the reader keep the undeclared properties of a record, and gives their position.
    pub fn keep_undeclared(&mut self, record: ReadNodeId) -> Result<usize, PlanError> {
        let children = self[record].children.clone();
        self.want_all(ReadNodeId(children.end - 1))?;
        Ok(children.len() - 1)
    }

    /// These undeclared properties of a record are no error, even where the others are.
    pub fn allow_undeclared(&mut self, record: ReadNodeId, names: NameIndex) {
        let rest = self[record].children.end - 1;
        self.all[rest].allowed = names;
    }

    pub fn refuse_undeclared(&mut self, record: ReadNodeId) {
        if let Kind::Record(_) = self[record].ty.kind {
            let rest = self[record].children.end - 1;
            self.all[rest].refused = true;
        }
    }

    /// Has the reader keep all that is on the way to a place.
    pub fn reach(&mut self, path: &Path) -> Result<ReadNodeId, PlanError> {
        path.steps().iter().try_fold(Self::ROOT, |shape, step| Ok(self.enter(shape, step)?.0))
    }

    /// Has the reader keep everything at and below a shape.
    pub fn want_all(&mut self, top: ReadNodeId) -> Result<(), PlanError> {
        self.want_below(top).map(drop)
    }

    /// The same, and a value that is not of its implied type too.
    pub fn want_as_it_is(&mut self, top: ReadNodeId) -> Result<(), PlanError> {
        self.want_below(top)?.into_iter().for_each(|id| self.take_other_types(id));
        Ok(())
    }

    /// For a place of which only its presence counts, so that nothing stands in for an absent value.
    pub fn only_see(&mut self, id: ReadNodeId, is_json: bool) {
        let shape = &mut self.all[id.0];
        if self.model.format == Format::Protobuf || matches!(shape.when_absent, WhenAbsent::Fail) {
            shape.when_absent = WhenAbsent::Slot(Slot::Absent);
        }
        shape.ty.nullable |= is_json;
    }

    pub fn take_other_types(&mut self, id: ReadNodeId) {
        self.all[id.0].takes_other_types = self[id].ty.is_implied;
    }

    /// In JSON and CSV, only the whole of a value tells which branch of a union it is, and a
    /// special message is one value.
    pub fn want_whole_values(&mut self) -> Result<(), PlanError> {
        for id in (0..self.all.len()).map(ReadNodeId) {
            if self[id].wanted
                && (matches!(self[id].ty.kind, Kind::Union(_)) || self[id].special.is_some())
            {
                self.want_all(id)?;
            }
        }
        Ok(())
    }

    fn want_below(&mut self, top: ReadNodeId) -> Result<HashSet<ReadNodeId>, PlanError> {
        let (mut pending, mut seen) = (vec![top], HashSet::default());
        while let Some(id) = pending.pop() {
            if seen.insert(id) {
                self.want(id)?;
                pending.extend(self[id].children.clone().map(ReadNodeId));
            }
        }
        Ok(seen)
    }

    fn want(&mut self, id: ReadNodeId) -> Result<(), PlanError> {
        if self[id].wanted {
            return Ok(());
        }
        if self.all.len() > MAX_SHAPES {
            return Err(PlanError(format!("the mapping reads more than {MAX_SHAPES} places")));
        }
        let children = self.enclosing_twin(id).unwrap_or_else(|| {
            let start = self.all.len();
            self.all.extend(self.new_children(id));
            start..self.all.len()
        });
        let shape = &mut self.all[id.0];
        (shape.wanted, shape.children) = (true, children);
        (shape.names, shape.numbers) = indexes(&shape.ty, &self.model);
        match (&shape.ty.kind, self.model.format) {
            (Kind::Union(_), Format::Json) => {
                shape.validates_branches = !self.model.tells_apart(&shape.ty)
            }
            (&Kind::Record(record), Format::Protobuf) => {
                let record = self.model.record(record);
                let names = Vec::from_iter(record.fields.iter().map(json_name));
                shape.json_names = NameIndex::new(names.iter().map(String::as_str));
                shape.special = SpecialMessage::of(record);
            }
            _ => {}
        }
        Ok(())
    }

    /// The children of the record of the same type that a record is inside of.
    fn enclosing_twin(&self, id: ReadNodeId) -> Option<Range<usize>> {
        let kind = Some(&self[id].ty.kind).filter(|kind| matches!(kind, Kind::Record(_)))?;
        let mut ancestors = std::iter::successors(self[id].parent, |&above| self[above].parent);
        ancestors.find(|&above| self[above].ty.kind == *kind).map(|it| self[it].children.clone())
    }

    fn new_children(&self, id: ReadNodeId) -> Vec<ReadNode> {
        let child = |ty: &Type, step| ReadNode::new(ty.clone(), self[id].path.join(step), Some(id));
        match &self[id].ty.kind {
            Kind::Array(item) => vec![child(item, PathSegment::Element)],
            Kind::Map(item) => vec![child(item, PathSegment::Entry)],
            Kind::Union(branches) => branches
                .iter()
                .map(|it| child(&it.ty, PathSegment::Branch(it.name.clone())))
                .collect(),
            Kind::Record(record) => self.new_fields(id, *record),
            _ => Vec::new(),
        }
    }

    fn new_fields(&self, id: ReadNodeId, record: RecordId) -> Vec<ReadNode> {
        let (fields, path) = (&self.model.record(record).fields, &self[id].path);
        let declared = |field: &Field| scalar_default(&field.ty, field.default_when_unset()?);
        let shape = |field: &Field| ReadNode {
            when_absent: match declared(field) {
                Some(_) if self.target == Format::Protobuf => WhenAbsent::Slot(Slot::Null),
                default => default.unwrap_or_else(|| when_absent(field, self.model.format)),
            },
            when_null: declared(field).filter(|_| self.target == Format::Protobuf),

            rivals: rivals(field, fields),
            ..ReadNode::new(field.ty.clone(), path.field(&field.name), Some(id))
        };
        let any = Type::new(Kind::Any, Encoding::Json);
        let rest =
            ReadNode::new(Type::new(Kind::Map(any.into()), Encoding::Json), path.clone(), Some(id));
        fields.iter().map(shape).chain([rest]).collect()
    }
}

impl Index<ReadNodeId> for ReadTree {
    type Output = ReadNode;

    #[inline]
    fn index(&self, id: ReadNodeId) -> &ReadNode {
        &self.all[id.0]
    }
}

impl ReadNode {
    fn new(ty: Type, path: Path, parent: Option<ReadNodeId>) -> Self {
        Self {
            wire_type: wire_type(&ty),
            primitive: Primitive::of(&ty),
            avro_union: if let Encoding::Avro { union, .. } = ty.encoding { union } else { None },

            ty,
            path,
            takes_other_types: false,
            validates_branches: false,
            special: None,
            json_names: NameIndex::default(),
            table: FieldTable::default(),
            wanted: false,
            refused: false,
            allowed: NameIndex::default(),
            children: 0..0,
            parent,
            when_absent: WhenAbsent::Fail,
            when_null: None,
            names: NameIndex::default(),
            numbers: NumberIndex::default(),

            rivals: Vec::new(),
        }
    }

    pub fn has_default_when_null(&self) -> bool {
        self.when_null.is_some()
    }

    /// The name of a field.
    pub fn name(&self) -> &str {
        self.path.names().next_back().unwrap_or_default()
    }
}

fn indexes(ty: &Type, model: &Model) -> (NameIndex, NumberIndex) {
    match &ty.kind {
        Kind::Record(id) => {
            let fields = &model.record(*id).fields;
            let numbers = fields.iter().filter_map(|field| field.number);
            (
                NameIndex::new(fields.iter().map(|field| field.name.as_str())),
                NumberIndex::new(numbers),
            )
        }
        Kind::Enum(symbols) => {
            let numbers = symbols.symbols.iter().filter_map(|symbol| symbol.number);
            (NameIndex::new(symbols.names()), NumberIndex::new(numbers.map(i32::cast_unsigned)))
        }
        _ => Default::default(),
    }
}

fn holds_bytes(ty: &Type) -> bool {
    match &ty.kind {
        Kind::Array(inner) | Kind::Map(inner) => holds_bytes(inner),
        Kind::Union(branches) => branches.iter().any(|branch| holds_bytes(&branch.ty)),
        kind => *kind == Kind::Bytes,
    }
}

fn rivals(field: &Field, fields: &[Field]) -> Vec<usize> {
    if field.oneof.is_none() {
        return Vec::new();
    }
    let is_rival = |other: &Field| other.oneof == field.oneof && other.name != field.name;
    (0..fields.len()).filter(|&position| is_rival(&fields[position])).collect()
}

fn when_absent(field: &Field, format: Format) -> WhenAbsent {
    match (field.presence, &field.default) {
        (Presence::Optional, _) => WhenAbsent::Slot(Slot::Absent),
        (Presence::Implicit, _) => WhenAbsent::Slot(zero(&field.ty)),
        _ if format != Format::Avro => WhenAbsent::Fail,
        // Only JSON and CSV can leave out a field of an Avro record.
        (_, None | Some(Json::Null)) if field.ty.nullable => WhenAbsent::Slot(Slot::Null),
        (_, Some(default)) => scalar_default(&field.ty, default)
            .unwrap_or_else(|| WhenAbsent::Default(default.clone())),
        (_, None) => WhenAbsent::Fail,
    }
}

/// What Protobuf means by leaving a value out.
pub(super) fn zero(ty: &Type) -> Slot {
    match ty.kind {
        Kind::Boolean => Slot::False,
        Kind::Integer(_) => Slot::Integer(0),
        Kind::Float => Slot::float(0.0),
        Kind::Double => Slot::double(0.0),
        Kind::String => Slot::Plain(Span::default()),
        Kind::Bytes => Slot::Bytes(Span::default()),
        Kind::Enum(_) => Slot::Symbol(0),
        Kind::Array(_) | Kind::Map(_) => Slot::Items(Items::EMPTY),
        _ => Slot::Absent,
    }
}
