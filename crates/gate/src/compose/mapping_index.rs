//! What one of two mappings does at each place.

use compound_schema::model::{Field, Kind, Place, RecordId, Type};
use compound_schema::{Model, Path, PathSegment};
use compound_stl::Checked;
use compound_stl::checked::Node;
use compound_stl::syntax::Command;

use crate::checked_hop::CheckedHop;
use crate::report::CommandsByTarget;

pub(super) struct MappingIndex<'s> {
    pub checked: &'s Checked,
    pub commands: CommandsByTarget<'s>,
    /// Each REFUSE, KEEP and DELETE of undeclared properties, with its source place.
    pub on_source: Vec<(&'s Path, &'s Command)>,
}

impl<'s> MappingIndex<'s> {
    pub fn new(stage: &'s CheckedHop) -> Self {
        let on_source = stage.mapping.commands().filter_map(|command| match command {
            Command::Refuse(path) | Command::Keep(path) | Command::DeleteUndeclared(path) => {
                Some((path, command))
            }
            _ => None,
        });
        Self {
            checked: &stage.checked,
            commands: CommandsByTarget::of(stage.mapping.commands()),
            on_source: on_source.collect(),
        }
    }

    /// The source place that a COPY or RENAME of `path`, or of something around it, takes.
    pub fn taken(&self, path: &Path) -> Option<Path> {
        match self.commands.on(path).find(|it| !is_step(it)) {
            Some(Command::Copy(from) | Command::Rename { from, .. }) => Some(from.clone()),
            Some(_) => None,
            None => {
                let around = self.checked.source.place(&self.taken(&path.parent()?)?)?;
                let place = self.checked.target.place(path)?;
                let aliases = place
                    .own_field()
                    .into_iter()
                    .flat_map(|it| &it.aliases)
                    .cloned()
                    .map(PathSegment::Field);
                let mut steps = path.steps().last().cloned().into_iter().chain(aliases);
                Some(steps.find_map(|step| self.checked.source.child(&around, &step))?.path)
            }
        }
    }

    /// The source place of which `path` is an exact copy, in a type that is just the same.
    pub fn copied(&self, path: &Path) -> Option<Path> {
        let (from, Checked { source, target, .. }) = (self.taken(path)?, self.checked);
        let is_bare =
            self.commands.within(path).iter().all(|it| !is_step(it) && it.targets() == [path])
                && !self.on_source.iter().any(|(inner, _)| inner.starts_with(&from));
        let (ours, theirs) = (source.place(&from)?, target.place(path)?);
        let mut sameness = TypeEquivalence {
            models: [source, target],
            outside: [&ours.within, &theirs.within],
            assumed: Vec::new(),
        };
        (is_bare && sameness.places(&ours, &theirs)).then_some(from)
    }

    /// The commands that fill `path`, with the binding that it has from a place around it.
    pub fn filling(&self, path: &Path) -> Vec<Command> {
        let is_bound = self.commands.on(path).any(|it| !is_step(it));
        let inherited =
            self.taken(path).filter(|_| !is_bound).map(|from| Command::take(from, path.clone()));
        inherited.into_iter().chain(self.commands.within(path).into_iter().cloned()).collect()
    }

    pub fn node(&self, path: &Path) -> Option<&'s Node> {
        node_at(self.checked, path)
    }
}

/// Whether a command acts on a value that another has bound.
pub(super) fn is_step(command: &Command) -> bool {
    command.sources().is_empty()
        && !matches!(
            command,
            Command::Add { .. }
                | Command::Omit(_)
                | Command::Missing { .. }
                | Command::Apply { arguments: Some(_), .. }
        )
}

/// The node of a place that is reached through records, arrays and maps alone.
pub(super) fn node_at<'c>(checked: &'c Checked, path: &Path) -> Option<&'c Node> {
    let (mut node, mut ty) = (checked.root.without_refusals(), &checked.target.root);
    for step in path.steps() {
        (node, ty) = match (node, &ty.kind, step) {
            (Node::Record(record), Kind::Record(id), PathSegment::Field(name)) => {
                let mut fields = record.fields.iter().zip(&checked.target.record(*id).fields);
                fields
                    .find(|(_, field)| field.name == *name)
                    .map(|(node, field)| (node, &field.ty))?
            }
            (Node::Each { item, .. }, Kind::Array(inner) | Kind::Map(inner), _) => {
                (&**item, &**inner)
            }
            _ => return None,
        };
        node = node.without_refusals();
    }
    Some(node)
}

/// Whether two types differ in nothing that a mapping or a codec can see.
struct TypeEquivalence<'m> {
    models: [&'m Model; 2],
    /// The records around each place. One that recurs in it is mapped as it is out there.
    outside: [&'m [RecordId]; 2],
    assumed: Vec<(RecordId, RecordId)>,
}

impl TypeEquivalence<'_> {
    fn places(&mut self, one: &Place<'_>, other: &Place<'_>) -> bool {
        let is_held_alike = match (one.own_field(), other.own_field()) {
            (Some(one), Some(other)) => are_held_alike(one, other),
            (one, other) => one.is_none() && other.is_none(),
        };
        is_held_alike && one.is_optional() == other.is_optional() && self.types(one.ty, other.ty)
    }

    fn types(&mut self, one: &Type, other: &Type) -> bool {
        let is_declared_alike =
            (one.nullable, &one.limits, &one.encoding, &one.names, &one.constraints)
                == (
                    other.nullable,
                    &other.limits,
                    &other.encoding,
                    &other.names,
                    &other.constraints,
                );
        is_declared_alike
            && match (&one.kind, &other.kind) {
                (Kind::Record(one), Kind::Record(other)) => self.records(*one, *other),
                (Kind::Array(one), Kind::Array(other)) | (Kind::Map(one), Kind::Map(other)) => {
                    self.types(one, other)
                }
                (Kind::Union(ours), Kind::Union(theirs)) => {
                    ours.len() == theirs.len()
                        && ours.iter().zip(theirs).all(|(one, other)| {
                            one.name == other.name && self.types(&one.ty, &other.ty)
                        })
                }
                (one, other) => one == other,
            }
    }

    fn records(&mut self, one: RecordId, other: RecordId) -> bool {
        if self.outside[0].contains(&one) || self.outside[1].contains(&other) {
            return false;
        } else if self.assumed.contains(&(one, other)) {
            return true;
        }
        self.assumed.push((one, other));
        let (ours, theirs) = (self.models[0].record(one), self.models[1].record(other));
        (ours.open, ours.fields.len(), &ours.name, &ours.aliases)
            == (theirs.open, theirs.fields.len(), &theirs.name, &theirs.aliases)
            && ours.fields.iter().zip(&theirs.fields).all(|(one, other)| {
                (&one.name, &one.aliases, one.number) == (&other.name, &other.aliases, other.number)
                    && are_held_alike(one, other)
                    && self.types(&one.ty, &other.ty)
            })
    }
}

fn are_held_alike(one: &Field, other: &Field) -> bool {
    (one.presence, &one.default, &one.oneof) == (other.presence, &other.default, &other.oneof)
}
