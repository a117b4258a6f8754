//! Turns the checker's nodes into steps, and tells the reader what they need.

use std::sync::Arc;

use compound_schema::model::{Encoding, Field, Kind, Presence, Type};
use compound_schema::{self as schema, Format, Path};
use compound_stl::checked::{ExistsWhen, Formula, Node, Op, RecordNode, Term, ValueType};
use compound_stl::{Checked, Regexes};
use foldhash::{HashMap, HashSet};

use super::collection::Collection;
use super::fast_fields::FastRun;
use super::fast_path::FastPath;
use super::layout::{OutputSyntax, TargetLayout};
use super::leaf::{Leaf, keeps_digits};
use super::look_alike::{self, LookAlike};
use super::undeclared::UndeclaredFields;
use super::value_writer::ValueWriter;
use super::{Fields, LeafInput, Member, SlotAddress, WriteProgram, WriteStep};
use crate::PlanError;
use crate::names::{NameIndex, NumberIndex};
use crate::read::{ReadNodeId, ReadTree};

type CompiledStep<T> = Result<T, PlanError>;

pub(crate) fn compile(
    checked: &Checked,
    syntax: OutputSyntax,
    shapes: &mut ReadTree,
) -> CompiledStep<WriteProgram> {
    let regexes = Regexes::default();
    let target = TargetLayout::root(&checked.target, syntax, &regexes);
    let scopes = vec![(Path::root(), ReadTree::ROOT)];
    let validates = syntax == OutputSyntax::Json && checked.target.has_constraints();
    let (routines, known) = Default::default();
    let mut compiler = Compiler { checked, shapes, scopes, routines, known, validates };
    let step = compiler.step(&checked.root, &target)?;
    regexes.within_limit().map_err(|too_many| PlanError(format!("the target's {too_many}")))?;
    let root = Member { framing: target.framing(b""), step, path: Path::root(), oneof: None };
    Ok(WriteProgram { root, routines: compiler.routines, validates: compiler.validates })
}

struct Compiler<'a> {
    checked: &'a Checked,
    shapes: &'a mut ReadTree,
    /// The source paths that stand for the record and for each current item.
    scopes: Vec<(Path, ReadNodeId)>,
    routines: Vec<Fields>,
    /// A routine is compiled once for each source layout and syntax that it meets.
    known: HashMap<(usize, usize, OutputSyntax), usize>,
    validates: bool,
}

impl Compiler<'_> {
    fn step(&mut self, node: &Node, target: &TargetLayout<'_>) -> CompiledStep<WriteStep> {
        if let Some(json) = target.quoted() {
            return Ok(WriteStep::Quoted(self.step(node, &json)?.into()));
        }
        let step = self.typed_step(node, target)?;
        let is_json_schema =
            target.syntax == OutputSyntax::Json && target.ty.encoding == Encoding::Json;
        let Some((path, copies_null)) = copied(node).filter(|_| is_json_schema) else {
            return Ok(step);
        };
        let LeafInput { address: from, gathers, shape } = self.input(&path)?;
        if !gathers.is_empty() || !self.shapes[shape].ty.is_implied {
            return Ok(step);
        }
        self.shapes.take_other_types(shape);
        Ok(WriteStep::OtherType { from, copies_null, then: step.into() })
    }

    /// For source values that are of their types.
    fn typed_step(&mut self, node: &Node, target: &TargetLayout<'_>) -> CompiledStep<WriteStep> {
        Ok(match node {
            Node::Null => WriteStep::Null,
            Node::Absent => WriteStep::Absent,
            Node::Missing => WriteStep::Missing,
            Node::AsIs(_) if target.syntax != OutputSyntax::Json => {
                return Err(PlanError(format!(
                    "{} is taken as it is, which only JSON can hold",
                    target.path
                )));
            }
            Node::AsIs(from) => {
                self.validates |= target.ty.kind != Kind::Any;
                self.as_is(from, true)?
            }
            Node::Value(Formula { term: Term { op: Op::Input(0), .. }, inputs, .. })
                if target.ty.kind == Kind::Any
                    && (self.shapes.model.format, target.syntax)
                        == (Format::Json, OutputSyntax::Json)
                    && self.input(&inputs[0])?.gathers.is_empty() =>
            {
                self.as_is(&inputs[0], false)?
            }
            Node::Unless { refused, then } => WriteStep::Unless {
                refused: (refused.iter())
                    .map(|path| Ok((self.single(path)?.0, path.clone())))
                    .collect::<Result<_, PlanError>>()?,
                then: self.step(then, target)?.into(),
            },
            Node::Value(formula) => match self.itemized(formula, target)? {
                Some(node) => self.typed_step(&node, target)?,
                None => WriteStep::Leaf(self.leaf(formula, target)?.into()),
            },
            Node::Record(record) => WriteStep::Record {
                when_any: match &record.exists {
                    ExistsWhen::Always => None,
                    ExistsWhen::WhenAny(paths) => Some(
                        paths
                            .iter()
                            .map(|path| Ok(self.single(path)?.0))
                            .collect::<CompiledStep<_>>()?,
                    ),
                },
                envelope: target.envelope(),
                fields: self.fields(record, target)?.into(),
            },
            Node::Each { over, item } => self.each(over, item, target)?,
            Node::Items(items) => self.listed(items.iter().map(|item| ("", item)), target)?,
            Node::Entries(entries) => {
                self.listed(entries.iter().map(|(key, it)| (&**key, it)), target)?
            }
            Node::Union(arms) => self.union(arms, target)?,
            Node::Or { first, otherwise } => WriteStep::Or(
                [self.typed_step(first, target)?, self.step(otherwise, target)?].into(),
            ),
            Node::Repeat { from, routine } => {
                let (from, shape) = self.single(from)?;
                WriteStep::Repeat {
                    from,
                    envelope: target.envelope(),
                    routine: self.routine(*routine, shape, target)?,
                }
            }
        })
    }

    fn as_is(&mut self, from: &Path, copies_null: bool) -> CompiledStep<WriteStep> {
        let (from, shape) = self.single(from)?;
        self.shapes.want_as_it_is(shape)?;
        Ok(WriteStep::AsIs { from, shape, copies_null })
    }

    fn leaf(&mut self, formula: &Formula, target: &TargetLayout<'_>) -> CompiledStep<Leaf> {
        let inputs: Vec<LeafInput> =
            formula.inputs.iter().map(|path| self.input(path)).collect::<CompiledStep<_>>()?;
        inputs.iter().try_for_each(|input| self.shapes.want_all(input.shape))?;
        let copied = inputs
            .first()
            .filter(|it| it.gathers.is_empty() && formula.term.copied_input() == Some(0));
        let is_verbatim =
            copied.is_some_and(|input| is_stored_alike(&self.shapes[input.shape].ty, target.ty));
        let sink =
            ValueWriter::new(&TargetLayout { path: target.path.clone(), is_verbatim, ..*target });
        let computes = formula.term.computes();
        let fast_path = match &inputs[..] {
            [only] if computes && self.shapes[only.shape].has_default_when_null() => {
                FastPath::default()
            }
            [] => FastPath::new(&formula.term, None, &sink),
            [only] if only.gathers.is_empty() => {
                FastPath::new(&formula.term, Some(&self.shapes[only.shape].ty), &sink)
            }
            _ => FastPath::default(),
        };
        let (exact, path) = (keeps_digits(&formula.term), target.path.clone());
        let keeps_spelling = inputs.len() == 1 && super::leaf::keeps_spelling(&formula.term);
        let formula = formula.clone();
        Ok(Leaf { fast_path, formula, inputs, sink, exact, keeps_spelling, computes, path })
    }

    /// The copy of an array, a map or a union as the copies of its parts, which builds no value
    /// and keeps the branch.
    fn itemized(
        &mut self,
        formula: &Formula,
        target: &TargetLayout<'_>,
    ) -> CompiledStep<Option<Node>> {
        let (Op::Input(_), [path]) = (&formula.term.op, &formula.inputs[..]) else {
            return Ok(None);
        };
        let input = self.input(path)?;
        let copy = |step, ty: &Type| {
            let term = Term { op: Op::Input(0), ty: ValueType::of(ty) };
            Node::Value(Formula { inputs: vec![path.join(step)], term, origin: Some(0) })
        };
        let each = |step: schema::PathSegment, ty| Node::Each {
            over: path.join(step.clone()),
            item: copy(step, ty).into(),
        };
        Ok(match (&self.shapes[input.shape].ty.kind, &target.ty.kind) {
            _ if !input.gathers.is_empty() => None,
            (Kind::Array(item), Kind::Array(_)) => Some(each(schema::PathSegment::Element, item)),
            (Kind::Map(item), Kind::Map(_)) => Some(each(schema::PathSegment::Entry, item)),
            (Kind::Union(sources), Kind::Union(targets)) => {
                let arms = sources.iter().map(|source| {
                    let position = targets.iter().position(|it| it.ty.kind == source.ty.kind)?;
                    Some((
                        position,
                        copy(schema::PathSegment::Branch(source.name.clone()), &source.ty),
                    ))
                });
                arms.collect::<Option<_>>().map(Node::Union)
            }
            _ => None,
        })
    }

    fn fields(&mut self, record: &RecordNode, target: &TargetLayout<'_>) -> CompiledStep<Fields> {
        let (declared, carried) = (target.fields(), self.carried(record, target)?);
        let mut members = Vec::new();
        for (position, (node, field)) in record.fields.iter().zip(declared).enumerate() {
            let place = target.field(field);
            let oneof = field
                .oneof
                .as_ref()
                .and_then(|_| declared.iter().position(|it| it.oneof == field.oneof));
            let (mut framing, mut step) =
                (place.field_framing(field, position), self.step(node, &place)?);
            if let Node::AsIs(_) = node {
                // What the source leaves out does not become null.
                framing.null = None;
            }
            if let Some(UndeclaredFields::Properties { from, unfilled, .. }) = &carried
                && unfilled.position(field.name.as_bytes()).is_some()
            {
                let (properties, name) = (from.clone(), field.name.clone());
                step = WriteStep::Undeclared { properties, name, otherwise: step.into() };
            }
            members.push(Member { framing, step, path: place.path, oneof });
        }
        // A row has no column for them, and they are not the target's fields.
        for from in record.kept.iter().filter(|_| target.syntax == OutputSyntax::Json) {
            let name = from.names().next_back().unwrap_or_default();
            let field = Field::new(name, Type::new(Kind::Any, Encoding::Json), Presence::Optional);
            let place = target.field(&field);
            let (framing, step) =
                (place.field_framing(&field, 0), self.step(&Node::AsIs(from.clone()), &place)?);
            members.push(Member { framing, step, path: place.path, oneof: None });
        }
        Ok(Fields { syntax: target.syntax, runs: FastRun::all(&members), members, carried })
    }

    fn carried(
        &mut self,
        record: &RecordNode,
        target: &TargetLayout<'_>,
    ) -> CompiledStep<Option<UndeclaredFields>> {
        // A closed object has no place for undeclared properties, but for those that it now declares.
        let is_json = [self.shapes.model.format, target.model.format] == [Format::Json; 2];
        let refused = record.feeder.as_ref().filter(|it| {
            is_json
                && target.syntax == OutputSyntax::Json
                && self.checked.refuse_undeclared.contains(it)
                && self.checked.is_open(it)
        });
        let Some(source) = record.carries.as_ref().or(refused) else { return Ok(None) };
        let (record_address, shape) = self.single(source)?;
        let is_protobuf = target.model.format == Format::Protobuf;
        if is_protobuf || target.syntax != OutputSyntax::Json {
            // Neither a message nor a row has a place for a property.
            self.shapes.refuse_undeclared(shape);
        }
        if target.syntax != if is_protobuf { OutputSyntax::Protobuf } else { OutputSyntax::Json } {
            return Ok(None);
        }
        let positions = [&record_address.positions[..], &[self.shapes.keep_undeclared(shape)?]];
        let from = SlotAddress { positions: positions.concat().into(), ..record_address };
        let names = |has_source| {
            let fields = target.fields().iter().zip(&record.fields);
            let fields = fields.filter(|(_, node)| node.sources().is_empty() != has_source);
            NameIndex::new(fields.map(|(field, _)| field.name.as_str()))
        };
        if refused.is_some() {
            self.shapes.allow_undeclared(shape, names(false));
        }
        let numbers = target.fields().iter().filter_map(|field| field.number);
        Ok(Some(match is_protobuf {
            true => UndeclaredFields::UnknownFields { from, declared: NumberIndex::new(numbers) },
            false => {
                UndeclaredFields::Properties { from, filled: names(true), unfilled: names(false) }
            }
        }))
    }

    fn each(
        &mut self,
        over: &Path,
        item: &Node,
        target: &TargetLayout<'_>,
    ) -> CompiledStep<WriteStep> {
        let (Some((last, list)), Some(place)) = (over.steps().split_last(), target.item()) else {
            return Err(unfit(target));
        };
        let (address, list) = self.single(&list.into())?;
        self.scopes.push((over.clone(), self.shapes.enter(list, last)?.0));
        let item = self.step(item, &place)?.into();
        self.scopes.pop();
        Ok(WriteStep::Each {
            over: address,
            collection: Collection::new(target, &place).into(),
            item,
        })
    }

    fn listed<'n>(
        &mut self,
        items: impl Iterator<Item = (&'n str, &'n Node)>,
        target: &TargetLayout<'_>,
    ) -> CompiledStep<WriteStep> {
        let place = target.item().ok_or_else(|| unfit(target))?;
        let mut collection = Box::new(Collection::new(target, &place));
        if matches!(target.ty.kind, Kind::Array(_)) {
            (collection.item.null, collection.item.optional) = (None, true);
        }
        let items = items.map(|(key, node)| Ok((key.to_owned(), self.step(node, &place)?)));
        Ok(WriteStep::Listed { collection, items: items.collect::<CompiledStep<_>>()? })
    }

    fn union(
        &mut self,
        arms: &[(usize, Node)],
        target: &TargetLayout<'_>,
    ) -> CompiledStep<WriteStep> {
        let branches = target.branches();
        let (mut members, mut union) = (Vec::new(), None);
        for &(position, ref node) in arms {
            let branch = branches.get(position).ok_or_else(|| unfit(target))?;
            let json = branch.quoted().unwrap_or_else(|| branch.clone());
            let mut step = self.step(node, &json)?;
            if let Kind::Union(declared) = &target.ty.kind
                && (json.syntax, target.model.format) == (OutputSyntax::Json, Format::Avro)
                && let rivals = look_alike::rivals(target.model, declared, position)
                && !rivals.is_empty()
            {
                let union = match &union {
                    Some(known) => Arc::clone(known),
                    None => union
                        .insert(ReadTree::whole(&self.checked.target, target.ty)?.into())
                        .clone(),
                };
                step = WriteStep::Labelled((step, LookAlike { union, position, rivals }).into());
            }
            if json.syntax != branch.syntax {
                step = WriteStep::Quoted(step.into());
            }
            let (framing, path) = (target.branch_framing(position), branch.path.clone());
            members.push(Member { framing, step, path, oneof: None });
        }
        Ok(WriteStep::Union(members))
    }

    fn routine(
        &mut self,
        routine: usize,
        source: ReadNodeId,
        target: &TargetLayout<'_>,
    ) -> CompiledStep<usize> {
        let key = (routine, self.shapes.layout(source), target.syntax);
        if let Some(&position) = self.known.get(&key) {
            return Ok(position);
        }
        let (position, routine) = (self.routines.len(), &self.checked.routines[routine]);
        self.known.insert(key, position);
        self.routines.push(Fields::default());
        let outer = std::mem::replace(&mut self.scopes, vec![(routine.source.clone(), source)]);
        self.routines[position] =
            self.fields(&routine.body, &TargetLayout { path: routine.target.clone(), ..*target })?;
        self.scopes = outer;
        Ok(position)
    }

    fn input(&mut self, path: &Path) -> CompiledStep<LeafInput> {
        LeafInput::resolve(self.shapes, &self.scopes, path)
    }

    /// Resolves a path that names one value.
    fn single(&mut self, path: &Path) -> CompiledStep<(SlotAddress, ReadNodeId)> {
        let input = self.input(path)?;
        if !input.gathers.is_empty() {
            return Err(PlanError(format!("{path} has many values where one is needed")));
        }
        Ok((input.address, input.shape))
    }
}

/// The source place that a node stands for as a whole, and whether it copies a null there too.
fn copied(node: &Node) -> Option<(Path, bool)> {
    let path = match node {
        Node::Value(Formula { inputs, term, .. }) => {
            return Some((inputs[term.copied_input()?].clone(), term.unless_null().is_none()));
        }
        Node::Or { first, .. } => return copied(first).map(|(path, _)| (path, false)),
        Node::Record(record) => record.feeder.clone()?,
        Node::Each { over, .. } => over.parent()?,
        Node::Repeat { from, .. } => from.clone(),
        Node::Union(arms) => {
            let mut sources = arms.iter().filter_map(|(_, arm)| copied(arm.without_refusals()));
            let (source, _) = sources.next()?;
            if source.is_branch() { source.parent()? } else { source }
        }
        _ => return None,
    };
    Some((path, true))
}

/// Whether a value of `source` needs no look to be a value of `target`.
fn is_stored_alike(source: &Type, target: &Type) -> bool {
    let is_same_kind = match (&source.kind, &target.kind) {
        (Kind::Enum(ours), Kind::Enum(theirs)) => {
            let theirs = HashSet::from_iter(theirs.symbols.iter().map(|it| (&it.name, it.number)));
            ours.symbols.iter().all(|it| theirs.contains(&(&it.name, it.number)))
        }
        (ours, theirs) => ours == theirs,
    };
    let is_same_encoding = match (&source.encoding, &target.encoding) {
        (Encoding::Avro { ty: ours, .. }, Encoding::Avro { ty: theirs, .. }) => ours == theirs,
        (ours, theirs) => ours == theirs,
    };
    is_same_kind && is_same_encoding && source.limits == target.limits
}

fn unfit(target: &TargetLayout<'_>) -> PlanError {
    PlanError(format!("the mapping does not fit {}, which is {}", target.path, target.ty.kind))
}
