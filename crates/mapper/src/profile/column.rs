//! A field as its schema declares it, with the values that the samples have there.

use compound_schema::model::{Kind, Place, Presence, Type};
use compound_schema::{Model, Path, PathSegment};
use serde_json::Value as Json;

use super::NumberParts;
use crate::Glossary;

/// More sample values than this tell no more about a field.
const MAX_VALUES: usize = 200;

/// What a [`super::TableProfile`] is made from.
#[derive(Debug, Default)]
pub struct Columns {
    pub name: String,
    pub doc: String,
    pub list: Vec<Column>,
}

#[derive(Clone, Debug)]
pub struct Column {
    pub path: Path,
    /// For an array of scalars, the type of its elements.
    pub ty: Type,
    pub is_list: bool,
    /// Whether it is a list of a fixed, small length, such as a position.
    pub is_tuple: bool,
    /// Whether it, or a record around it, may hold no value.
    pub may_lack: bool,
    /// Whether it may hold no value although its record exists.
    pub optional: bool,
    /// Whether a record may leave it out and mean zero, as with a proto3 scalar.
    pub implicit: bool,
    pub default: Option<Json>,
    pub doc: String,
    /// The description of the record that holds it.
    pub parent_doc: String,
    /// The name of that record's type.
    pub parent_type: String,
    pub parts: Option<NumberParts>,
    /// Whether it is a `Struct` of Protobuf, which is read as a map.
    pub is_struct: bool,
    pub unit: Option<String>,
    /// Its path with each other name that it, or a record around it, declares.
    pub aliases: Vec<Path>,
    /// The Protobuf field numbers on its path.
    pub numbers: Vec<u32>,
    /// Never null.
    pub values: Vec<Json>,
}

impl Columns {
    pub fn of(model: &Model, samples: &[Json]) -> Self {
        let doc = match model.root.kind {
            Kind::Record(id) => model.record(id).doc.clone().unwrap_or_default(),
            _ => String::new(),
        };
        let list = model.leaves().iter().map(|leaf| Column::at(leaf, model, samples)).collect();
        Self { name: model.name.clone(), doc, list }
    }

    /// Every name in it, for a [`crate::lexicon::WordSplitter`] to learn words from.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.list.iter().flat_map(|column| column.path.names()).chain([self.name.as_str()])
    }
}

impl Column {
    pub(super) fn at(leaf: &Place<'_>, model: &Model, samples: &[Json]) -> Self {
        let field = leaf.own_field();
        let (ty, is_list) = match &leaf.ty.kind {
            Kind::Array(element) if is_scalar(&element.kind) => (&**element, true),
            _ => (leaf.ty, false),
        };
        let examples = field.into_iter().flat_map(|field| &field.examples);
        let found = samples.iter().flat_map(|sample| values_at(sample, &leaf.path)).chain(examples);
        let items = found.flat_map(|value| match value {
            Json::Array(items) if is_list => items.as_slice(),
            _ => std::slice::from_ref(value),
        });
        let mut column = Self {
            path: leaf.path.clone(),
            ty: ty.clone(),
            is_list,
            is_tuple: is_list && leaf.ty.limits.max_length.is_some_and(|most| most <= 4),
            may_lack: leaf.is_optional() || leaf.under_optional,
            optional: leaf.is_optional(),
            implicit: field.is_some_and(|field| field.presence == Presence::Implicit),
            default: field.and_then(|field| field.default.clone()).filter(|value| !value.is_null()),
            doc: leaf.field.and_then(|field| field.doc.clone()).unwrap_or_default(),
            parent_doc: String::new(),
            parent_type: String::new(),
            parts: None,
            is_struct: false,
            unit: leaf.field.and_then(|field| field.unit.clone()),
            aliases: Vec::new(),
            numbers: Vec::new(),
            values: items.filter(|item| !item.is_null()).take(MAX_VALUES).cloned().collect(),
        };
        column.note_surroundings(model);
        column
    }

    fn note_surroundings(&mut self, model: &Model) {
        const MAX_SPELLINGS: usize = 16;
        let mut place = model.root_place();
        let mut spellings = vec![Path::root()];
        for step in self.path.steps() {
            if let (Kind::Record(id), false) = (&place.ty.kind, place.path.is_root()) {
                let record = model.record(*id);
                let doc =
                    place.field.and_then(|field| field.doc.as_deref()).or(record.doc.as_deref());
                let name = record.name.rsplit('.').next().unwrap_or_default();
                (self.parent_doc, self.parent_type) = (doc.unwrap_or_default().into(), name.into());
            }
            let Some(child) = model.child(&place, step) else { return };
            let field = child.own_field();
            self.numbers.extend(field.and_then(|field| field.number));
            let aliases =
                field.into_iter().flat_map(|field| &field.aliases).cloned().map(PathSegment::Field);
            let steps: Vec<PathSegment> = [step.clone()].into_iter().chain(aliases).collect();
            let longer =
                spellings.iter().flat_map(|path| steps.iter().map(|step| path.join(step.clone())));
            spellings = longer.take(MAX_SPELLINGS).collect();
            place = child;
        }
        self.aliases = spellings.split_off(1);
    }

    pub(super) fn look_up_in(&mut self, glossary: &Glossary) {
        let by_path = glossary.definition(&self.path.to_string());
        if let Some(definition) = by_path.or_else(|| glossary.definition(self.name())) {
            self.doc = format!("{}\n{}", self.doc, definition.description).trim().to_owned();
            self.unit = self.unit.take().or_else(|| definition.unit.clone());
        }
    }

    /// What each value is, where it is a map or a nested array of scalars.
    pub(super) fn innermost(&self) -> Option<Self> {
        let (mut path, mut ty) = (self.path.clone(), &self.ty);
        while let Kind::Array(inner) | Kind::Map(inner) = &ty.kind {
            let is_map = matches!(ty.kind, Kind::Map(_));
            path = path.join(if is_map { PathSegment::Entry } else { PathSegment::Element });
            ty = inner;
        }
        (path != self.path && is_scalar(&ty.kind)).then(|| Self {
            path,
            ty: ty.clone(),
            optional: ty.nullable,
            default: None,
            values: Vec::new(),
            ..self.clone()
        })
    }

    pub fn name(&self) -> &str {
        self.path.names().next_back().unwrap_or_default()
    }

    pub fn is_number(&self) -> bool {
        matches!(self.ty.kind, Kind::Integer(_) | Kind::Float | Kind::Double | Kind::Decimal { .. })
    }

    pub fn is_integer(&self) -> bool {
        matches!(self.ty.kind, Kind::Integer(_))
    }

    pub fn is_string(&self) -> bool {
        self.ty.kind == Kind::String
    }

    /// The sample values, if there are any and all are text.
    pub fn texts(&self) -> Option<Vec<&str>> {
        let texts: Option<Vec<&str>> = self.values.iter().map(Json::as_str).collect();
        texts.filter(|texts| !texts.is_empty())
    }

    /// The one value that it may have, where it is a constant.
    pub fn constant(&self) -> Option<Json> {
        match (&self.ty.kind, self.ty.limits.allowed.as_slice()) {
            (Kind::Enum(symbols), []) if let [only] = symbols.symbols.as_slice() => {
                Some(only.name.as_str().into())
            }
            (_, [only]) => Some(only.clone()),
            _ => None,
        }
    }
}

fn is_scalar(kind: &Kind) -> bool {
    !matches!(kind, Kind::Array(_) | Kind::Map(_) | Kind::Record(_))
}

/// One value for each element of the arrays on the way, with null where there is none.
pub(crate) fn values_at<'j>(record: &'j Json, path: &Path) -> Vec<&'j Json> {
    path.steps().iter().fold(vec![record], |values, step| {
        let mut inner = Vec::new();
        for value in values {
            match (step, value) {
                (PathSegment::Field(name), _) => inner.push(&value[name]),
                (PathSegment::Element, Json::Array(items)) => inner.extend(items),
                (PathSegment::Entry, Json::Object(entries)) => inner.extend(entries.values()),
                (PathSegment::Branch(_), _) => inner.push(value),
                _ => {}
            }
        }
        inner
    })
}
