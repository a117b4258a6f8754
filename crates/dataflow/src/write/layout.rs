//! How each format lays out fields, items, branches and nulls.

use compound_schema::model::{Encoding, Field, Kind, Presence, ProtoType, RecordId, Type};
use compound_schema::{Model, Path, PathSegment};
use compound_stl::Regexes;

use super::output::{Envelope, Snippet, ValueFraming};
use crate::binary::{tag, wire, wire_type, zigzag};
use crate::csv_text;
use crate::json_text::push_string;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) enum OutputSyntax {
    #[default]
    Json,
    Avro,
    Protobuf,
    /// CSV, where a record spreads over several cells.
    Row,
    /// CSV, within one cell.
    Cell,
}

/// A place in the target, and how it is written.
#[derive(Clone)]
pub(super) struct TargetLayout<'m> {
    pub model: &'m Model,
    pub ty: &'m Type,
    pub path: Path,
    pub syntax: OutputSyntax,
    /// The Protobuf number of the field that it is or is in.
    pub number: u32,
    /// The patterns of the whole target.
    pub regexes: &'m Regexes,
    /// Whether its values are copied from a place of the very same type.
    pub is_verbatim: bool,
}

impl<'m> TargetLayout<'m> {
    pub fn root(model: &'m Model, syntax: OutputSyntax, regexes: &'m Regexes) -> Self {
        Self {
            model,
            ty: &model.root,
            path: Path::root(),
            syntax,
            number: 0,
            regexes,
            is_verbatim: false,
        }
    }

    pub fn child(&self, step: PathSegment, ty: &'m Type) -> Self {
        let syntax =
            if self.syntax == OutputSyntax::Row { OutputSyntax::Cell } else { self.syntax };
        let number = if step == PathSegment::Entry { 2 } else { self.number };
        Self { ty, path: self.path.join(step), syntax, number, ..*self }
    }

    pub fn field(&self, field: &'m Field) -> Self {
        let (path, number) = (self.path.field(&field.name), field.number.unwrap_or_default());
        Self { ty: &field.ty, path, number, ..*self }
    }

    pub fn fields(&self) -> &'m [Field] {
        match self.ty.kind {
            Kind::Record(id) => &self.model.record(id).fields,
            _ => &[],
        }
    }

    /// The item of an array or map.
    pub fn item(&self) -> Option<Self> {
        match &self.ty.kind {
            Kind::Array(item) => Some(self.child(PathSegment::Element, item)),
            Kind::Map(item) => Some(self.child(PathSegment::Entry, item)),
            _ => None,
        }
    }

    pub fn branches(&self) -> Vec<Self> {
        let Kind::Union(branches) = &self.ty.kind else { return Vec::new() };
        branches.iter().map(|it| self.child(PathSegment::Branch(it.name.clone()), &it.ty)).collect()
    }

    /// The same place in JSON, if CSV can only hold it so.
    pub fn quoted(&self) -> Option<Self> {
        let is_nested = matches!(self.ty.kind, Kind::Array(_) | Kind::Map(_) | Kind::Record(_));
        let is_csv = matches!(self.syntax, OutputSyntax::Row | OutputSyntax::Cell);
        (is_csv && is_nested && !self.spreads())
            .then(|| Self { syntax: OutputSyntax::Json, ..self.clone() })
    }

    /// Whether this is a record with a column for each field.
    fn spreads(&self) -> bool {
        let Kind::Record(id) = self.ty.kind else { return false };
        let ends = self.path.is_root() || !contains_itself(self.model, id);
        self.syntax == OutputSyntax::Row && !self.fields().is_empty() && ends
    }

    fn columns(&self) -> Vec<Path> {
        if !self.spreads() {
            return vec![self.path.clone()];
        }
        self.fields().iter().flat_map(|field| self.field(field).columns()).collect()
    }

    pub fn envelope(&self) -> Envelope {
        match (self.syntax, &self.ty.kind, &self.ty.encoding) {
            (OutputSyntax::Json, Kind::Array(_), _) => Envelope::Brackets(b'[', b']'),
            (OutputSyntax::Json, ..) => Envelope::Brackets(b'{', b'}'),
            (OutputSyntax::Avro, Kind::Array(_) | Kind::Map(_), _) => Envelope::Counted,
            (OutputSyntax::Protobuf, _, Encoding::Protobuf(encoding)) => match encoding {
                ProtoType::Group => Envelope::Group(tag(self.number, wire::GROUP_END)),
                _ if self.path.is_root() || self.tags_each_item() => Envelope::Bare,
                _ => Envelope::Delimited,
            },
            _ => Envelope::Bare,
        }
    }

    fn tags_each_item(&self) -> bool {
        use ProtoType::{Map, Repeated};
        matches!(self.ty.encoding, Encoding::Protobuf(Repeated { packed: false } | Map { .. }))
    }

    /// The spot of this place, after the `lead` that JSON or CSV puts before it.
    pub fn framing(&self, lead: &[u8]) -> ValueFraming {
        let led = |bytes: &[u8]| Snippet::from([lead, bytes].concat());
        let null = |bytes: &[u8]| self.ty.nullable.then(|| led(bytes));
        match self.syntax {
            OutputSyntax::Json => {
                ValueFraming { prefix: led(b""), null: null(b"null"), ..ValueFraming::default() }
            }
            OutputSyntax::Row | OutputSyntax::Cell => ValueFraming {
                prefix: led(b""),
                null: null(&self.empty_cells()),
                ..ValueFraming::default()
            },
            OutputSyntax::Avro => {
                let is_union = matches!(self.ty.kind, Kind::Union(_));
                let prefix = if is_union { Snippet::default() } else { self.avro_index(0) };
                let null =
                    self.avro_null().map(index).or_else(|| self.ty.nullable.then(Snippet::default));
                ValueFraming { prefix, null, ..ValueFraming::default() }
            }
            OutputSyntax::Protobuf if self.path.is_root() || self.tags_each_item() => {
                ValueFraming::default()
            }
            OutputSyntax::Protobuf => ValueFraming {
                prefix: Snippet::varint(tag(self.number, wire_type(self.ty))),
                ..ValueFraming::default()
            },
        }
    }

    /// The spot of this place as the field at `position` of its record.
    pub fn field_framing(&self, field: &Field, position: usize) -> ValueFraming {
        let optional = field.presence != Presence::Required;
        let mut lead = vec![b','];
        match self.syntax {
            OutputSyntax::Json => {
                push_string(&mut lead, field.name.as_bytes());
                lead.push(b':');
                ValueFraming { optional, ..self.framing(&lead) }
            }
            OutputSyntax::Row | OutputSyntax::Cell => {
                lead.truncate(position.min(1));
                let empty = [lead.clone(), self.empty_cells()].concat();
                ValueFraming {
                    null: (optional || self.ty.nullable).then(|| empty.into()),
                    ..self.framing(&lead)
                }
            }
            OutputSyntax::Avro => self.framing(b""),
            OutputSyntax::Protobuf => {
                let sparse = field.presence == Presence::Implicit;
                ValueFraming { optional, sparse, ..self.framing(b"") }
            }
        }
    }

    /// The spot of the branch at `position` of this union.
    pub fn branch_framing(&self, position: usize) -> ValueFraming {
        let prefix = if self.syntax == OutputSyntax::Avro {
            self.avro_index(position)
        } else {
            Snippet::default()
        };
        ValueFraming { prefix, optional: true, ..ValueFraming::default() }
    }

    fn empty_cells(&self) -> Vec<u8> {
        vec![b','; self.columns().len() - 1]
    }

    fn avro_null(&self) -> Option<usize> {
        let Encoding::Avro { union, .. } = self.ty.encoding else { return None };
        union?.null_index
    }

    /// The index of the branch at `position` among those besides null.
    fn avro_index(&self, position: usize) -> Snippet {
        let Encoding::Avro { union: Some(_), .. } = self.ty.encoding else {
            return Snippet::default();
        };
        index(position + usize::from(self.avro_null().is_some_and(|null| null <= position)))
    }
}

fn index(index: usize) -> Snippet {
    Snippet::varint(zigzag(index as i64))
}

fn contains_itself(model: &Model, id: RecordId) -> bool {
    let types = |id| model.record(id).fields.iter().map(|field| &field.ty);
    let (mut pending, mut seen) = (Vec::from_iter(types(id)), foldhash::HashSet::default());
    while let Some(ty) = pending.pop() {
        match &ty.kind {
            Kind::Record(inner) if seen.insert(*inner) => pending.extend(types(*inner)),
            Kind::Array(item) | Kind::Map(item) => pending.push(item),
            Kind::Union(branches) => pending.extend(branches.iter().map(|branch| &branch.ty)),
            _ => {}
        }
    }
    seen.contains(&id)
}

fn csv_columns(model: &Model) -> Vec<String> {
    let columns = TargetLayout::root(model, OutputSyntax::Row, &Regexes::default()).columns();
    columns.iter().map(|column| Vec::from_iter(column.names()).join(".")).collect()
}

/// A name that two columns of CSV would share, as a field `a.b` does with the `b` of a record `a`.
pub(crate) fn repeated_column(model: &Model) -> Option<String> {
    let mut seen = foldhash::HashSet::default();
    csv_columns(model).into_iter().find(|name| !seen.insert(name.clone()))
}

/// The header row of CSV, without its line break.
pub(crate) fn column_names(model: &Model) -> Vec<u8> {
    let mut out = Vec::new();
    for (position, name) in csv_columns(model).iter().enumerate() {
        out.extend((position > 0).then_some(b','));
        let push =
            if csv_text::is_value(name) { csv_text::push_quoted } else { csv_text::push_cell };
        push(&mut out, name.as_bytes());
    }
    out
}
