//! Joins two mappings at the schema that they share.
//!
//! At each place of the target, one of three rules must hold:
//!
//! 1. The second mapping copies it, so the first one's commands fill it.
//! 2. The first mapping copies all that it reads, so the second one's commands do.
//! 3. It is a plain number in the middle, so the commands of both run with a CAST between them.
//!
//! Otherwise it must be a record or a collection whose parts each meet a rule. Nothing that could
//! fail on the way may be left out, and each record must exist exactly when it does by the steps.

use std::collections::BTreeSet;

use compound_schema::model::{Field, IntegerType, Kind, Limits, Place, Record};
use compound_schema::{Format, Model, Path};
use compound_stl::checked::{ExistsWhen, Node, RecordNode};
use compound_stl::syntax::{Command, TypeName};

use super::mapping_index::{MappingIndex, is_step, node_at};
use crate::Environments;
use crate::checked_hop::CheckedHop;
use crate::coverage::with_deletes;
use crate::report::CommandsByTarget;

struct MappingComposer<'s> {
    first: MappingIndex<'s>,
    second: MappingIndex<'s>,
    commands: Vec<Command>,
    /// The middle places whose commands are among them.
    inlined: BTreeSet<Path>,
    /// The middle records and items that are known to exist at the current place.
    present: Vec<Path>,
    /// How the checker must read each target record and collection.
    expected: Vec<(Path, ContainerSource)>,
}

/// When a record or a collection exists, in terms of the source, and what it carries along.
#[derive(PartialEq)]
enum ContainerSource {
    Record { exists: ExistsWhen, carries: Option<Path>, kept: Vec<Path> },
    Each(Path),
}

pub(super) fn joined(
    first: &CheckedHop,
    second: &CheckedHop,
    environments: Environments<'_>,
) -> Option<CheckedHop> {
    let (source, middle, target) =
        (&first.checked.source, &first.checked.target, &second.checked.target);
    if source.format != middle.format || middle.format != target.format || middle.has_constraints()
    {
        return None;
    }
    let (commands, inlined, present, expected) = Default::default();
    let mut join = MappingComposer {
        first: MappingIndex::new(first),
        second: MappingIndex::new(second),
        commands,
        inlined,
        present,
        expected,
    };
    join.visit(&target.root_place())?;
    join.leaves_out_no_error().then_some(())?;
    let mut commands = std::mem::take(&mut join.commands);
    commands.extend(join.first.on_source.iter().map(|(_, command)| (*command).clone()));
    for (_, command) in &join.second.on_source {
        commands.push(command.moved(|path| join.in_source(path), |_| None)?);
    }
    let (mapping, checked) =
        with_deletes(&with_functions(commands, [first, second])?, source, target, environments)?;
    let is_as_expected = |(path, frame): &(Path, ContainerSource)| {
        node_at(&checked, path).and_then(ContainerSource::of).as_ref() == Some(frame)
    };
    join.expected.iter().all(is_as_expected).then_some(CheckedHop { mapping, checked })
}

/// Nothing if the two mappings define one name in different ways.
fn with_functions(commands: Vec<Command>, stages: [&CheckedHop; 2]) -> Option<Vec<Command>> {
    let mut definitions: Vec<&Command> = Vec::new();
    for command in stages.iter().flat_map(|stage| stage.mapping.commands()) {
        let Command::Gen(definition) = command else { continue };
        match definitions
            .iter()
            .find(|it| matches!(it, Command::Gen(known) if known.name == definition.name))
        {
            Some(known) => (*known == command).then_some(())?,
            None => definitions.push(command),
        }
    }
    // A GEN of one mapping could hide a built-in function from the other.
    let hides = |it: &&Command| matches!(it, Command::Gen(definition) if compound_stl::functions::named(&definition.name).is_some());
    let used = CommandsByTarget::of(definitions.iter().copied()).definitions_for(&commands);
    (!definitions.iter().any(hides)).then(|| used.into_iter().cloned().chain(commands).collect())
}

impl MappingComposer<'_> {
    fn visit(&mut self, place: &Place<'_>) -> Option<()> {
        let to = &place.path;
        let is_whole = self.second.checked.target.is_leaf(place)
            || self.second.taken(to).is_some()
            || self.second.node(to)?.sources().is_empty();
        self.by_first(to)
            .or_else(|| is_whole.then(|| self.by_second(to)).flatten())
            .or_else(|| self.by_both(to))
            .or_else(|| self.by_parts(place))
    }

    fn by_first(&mut self, to: &Path) -> Option<()> {
        let from = self.second.copied(to)?;
        let filling = self.first.filling(&from);
        if filling.is_empty() || !self.is_reached(&from, self.first.copied(&from).as_ref()) {
            return None;
        }
        let moved = filling
            .iter()
            .map(|it| it.moved(|path| Some(path.clone()), |path| path.moved(&from, to)));
        let moved = moved.collect::<Option<Vec<_>>>()?;
        let mut pending = vec![self.first.checked.target.place(&from)?];
        while let Some(inner) = pending.pop() {
            let Some(frame) = self.first.node(&inner.path).and_then(ContainerSource::of) else {
                continue;
            };
            self.expected.push((inner.path.moved(&from, to)?, frame));
            pending.extend(self.first.checked.target.children(&inner));
        }
        self.commands.extend(moved);
        self.inlined.insert(from);
        Some(())
    }

    fn by_second(&mut self, to: &Path) -> Option<()> {
        let filling = self.second.filling(to);
        let moved = filling
            .iter()
            .map(|it| it.moved(|path| self.in_source(path), |path| Some(path.clone())));
        let moved = moved.collect::<Option<Vec<_>>>().filter(|it| !it.is_empty())?;
        self.commands.extend(moved);
        Some(())
    }

    fn by_both(&mut self, to: &Path) -> Option<()> {
        let from = self.second.taken(to).filter(|from| self.is_reached(from, None))?;
        let middle = self.first.checked.target.place(&from)?;
        let source = self.first.checked.source.place(&self.first.taken(&from)?)?;
        let is_plain = matches!(
            middle.ty.kind,
            Kind::Double | Kind::Integer(IntegerType::I32 | IntegerType::I64)
        ) && middle.ty.limits == Limits::default()
            && self.first.checked.source.format != Format::Json
            && middle.own_field().is_some_and(|it| it.oneof.is_none())
            && middle.is_optional() == source.is_optional()
            && !source.under_optional;
        let is_arithmetic = |it: &Command| match it {
            Command::Cast { ty, epoch, .. } => {
                *ty == TypeName::of(&middle.ty.kind) && epoch.is_none()
            }
            _ => matches!(
                it,
                Command::Copy(_)
                    | Command::Rename { .. }
                    | Command::Scale { .. }
                    | Command::Shift { .. }
            ),
        };
        let mut earlier = self.first.filling(&from);
        if !is_plain || !earlier.iter().all(is_arithmetic) {
            return None;
        }
        let cast =
            Command::Cast { to: from.clone(), ty: TypeName::of(&middle.ty.kind), epoch: None };
        earlier.extend((earlier.last() != Some(&cast)).then_some(cast));
        let earlier =
            earlier.iter().map(|it| it.moved(|path| Some(path.clone()), |_| Some(to.clone())));
        let later = self.second.commands.within(to).into_iter().filter(|it| is_step(it));
        let later = later.map(|it| it.moved(|_| None, |path| Some(path.clone())));
        self.commands.extend(earlier.chain(later).collect::<Option<Vec<_>>>()?);
        self.inlined.insert(from);
        Some(())
    }

    fn by_parts(&mut self, place: &Place<'_>) -> Option<()> {
        if self.second.commands.on(&place.path).any(is_step) {
            return None;
        }
        let (frame, entered) = match self.second.node(&place.path)? {
            Node::Record(record) => self.record_frame(record, place)?,
            Node::Each { over, .. } => {
                let list = over.parent().filter(|list| self.is_reached(list, None))?;
                let source = match self.first.node(&list)? {
                    Node::Each { over, .. } => over.clone(),
                    _ => self.in_source(over)?,
                };
                (ContainerSource::Each(source), Some(over.clone()))
            }
            _ => return None,
        };
        self.expected.push((place.path.clone(), frame));
        let outer = self.present.len();
        self.present.extend(entered);
        let target = self.second.checked.target.clone();
        target
            .children(&target.place(&place.path)?)
            .iter()
            .try_for_each(|child| self.visit(child))?;
        self.present.truncate(outer);
        Some(())
    }

    /// With the middle place that exists whenever the target record does, if that is not always.
    fn record_frame(
        &self,
        record: &RecordNode,
        place: &Place<'_>,
    ) -> Option<(ContainerSource, Option<Path>)> {
        let (exists, entered) = match &record.exists {
            ExistsWhen::Always => (ExistsWhen::Always, None),
            ExistsWhen::WhenAny(witnesses) => {
                let [witness] = &witnesses[..] else { return None };
                let exists =
                    match self.first.node(witness).filter(|_| self.is_reached(witness, None)) {
                        Some(Node::Record(earlier)) => earlier.exists.clone(),
                        _ => ExistsWhen::WhenAny(vec![self.in_source(witness)?]),
                    };
                (exists, Some(witness.clone()))
            }
        };
        let carries = match &record.carries {
            Some(from) => self.carried(from, place)?,
            None => None,
        };
        record
            .kept
            .is_empty()
            .then_some((ContainerSource::Record { exists, carries, kept: Vec::new() }, entered))
    }

    /// The source record whose undeclared properties or unknown fields reach `to` through `from`.
    /// The middle must have no name or number of its own, on which the steps would stop.
    fn carried(&self, from: &Path, to: &Place<'_>) -> Option<Option<Path>> {
        let Node::Record(earlier) = self.first.node(from)? else { return None };
        let [source, middle, target] =
            [&self.first.checked.source, &self.first.checked.target, &self.second.checked.target];
        let (ours, theirs) =
            (record_at(source, earlier.carries.as_ref()?)?, record_at(target, &to.path)?);
        let between = record_at(middle, from)?;
        let has_number = |record: &Record, field: &Field| {
            record.fields.iter().any(|it| it.number == field.number)
        };
        let stays =
            |it: &Field| self.second.taken(&to.path.field(&it.name)) == Some(from.field(&it.name));
        let only_grows = || {
            ours.fields.iter().all(|it| between.field(&it.name).is_some())
                && between.fields.iter().all(stays)
        };
        let passes = match middle.format {
            Format::Protobuf => {
                between.fields.iter().all(|it| has_number(ours, it) || has_number(theirs, it))
            }
            _ => only_grows(),
        };
        passes.then(|| earlier.carries.clone())
    }

    /// The source place that a middle one is a copy of, alone or within something else.
    fn in_source(&self, path: &Path) -> Option<Path> {
        path.ancestors().find_map(|outer| {
            let from =
                self.first.copied(&outer).filter(|from| self.is_reached(&outer, Some(from)))?;
            path.moved(&outer, &from)
        })
    }

    /// Whether all that is around a middle place exists here, or wherever what it copies does.
    fn is_reached(&self, path: &Path, copy_of: Option<&Path>) -> bool {
        let inner = path.ancestors();
        path.ancestors().skip(1).zip(inner).all(|(outer, inner)| match self.first.node(&outer) {
            Some(Node::Record(RecordNode { exists: ExistsWhen::Always, .. })) => true,
            Some(Node::Record(RecordNode { exists: ExistsWhen::WhenAny(witnesses), .. })) => {
                match &witnesses[..] {
                    [witness] => {
                        self.present.contains(&outer)
                            || copy_of.is_some_and(|it| it.starts_with(witness))
                    }
                    _ => false,
                }
            }
            Some(Node::Each { .. }) => self.present.contains(&inner),
            _ => false,
        })
    }

    /// Whether all of the first mapping that was not taken over is sure to succeed.
    fn leaves_out_no_error(&self) -> bool {
        let middle = &self.first.checked.target;
        let mut pending = vec![middle.root_place()];
        while let Some(place) = pending.pop() {
            let path = &place.path;
            if self.inlined.contains(path) || self.first.copied(path).is_some() {
                continue;
            }
            let is_constant = |it: &Command| {
                matches!(it, Command::Add { .. } | Command::Omit(_) | Command::Default { .. })
            };
            let has_steps = self.first.commands.on(path).any(is_step);
            match self.first.node(path) {
                Some(node) if node.sources().is_empty() && middle.format != Format::Json => {
                    if !self.first.commands.within(path).into_iter().all(is_constant) {
                        return false;
                    }
                }
                Some(Node::Record(RecordNode { exists, .. }))
                    if !has_steps && !has_many_witnesses(exists) =>
                {
                    pending.extend(middle.children(&place))
                }
                Some(Node::Each { over, .. }) if !has_steps && self.keeps_limits(over, &place) => {
                    pending.extend(middle.children(&place))
                }
                _ => return false,
            }
        }
        true
    }

    fn keeps_limits(&self, over: &Path, list: &Place<'_>) -> bool {
        let source = over.parent().and_then(|path| self.first.checked.source.place(&path));
        source.is_some_and(|it| {
            (&it.ty.limits, &it.ty.encoding) == (&list.ty.limits, &list.ty.encoding)
        })
    }
}

impl ContainerSource {
    fn of(node: &Node) -> Option<Self> {
        match node {
            Node::Record(RecordNode { exists, carries, kept, .. }) => Some(Self::Record {
                exists: exists.clone(),
                carries: carries.clone(),
                kept: kept.clone(),
            }),
            Node::Each { over, .. } => Some(Self::Each(over.clone())),
            _ => None,
        }
    }
}

fn has_many_witnesses(exists: &ExistsWhen) -> bool {
    matches!(exists, ExistsWhen::WhenAny(witnesses) if witnesses.len() > 1)
}

fn record_at<'m>(model: &'m Model, path: &Path) -> Option<&'m Record> {
    if let Kind::Record(id) = model.place(path)?.ty.kind { Some(model.record(id)) } else { None }
}
