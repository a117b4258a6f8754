//! Sorts the commands by the target place that they name, and checks that every path exists.

use std::collections::HashMap;

use compound_schema::model::Kind;
use compound_schema::{Model, Path};

use super::MistakeResult;
use crate::syntax::{Command, FunctionName, Line, TypeName};
use crate::{Mapping, Mistake, MistakeKind};

#[derive(Default)]
pub(super) struct CommandTree<'m> {
    bindings: HashMap<&'m Path, Binding<'m>>,
    /// The COPYs and RENAMEs to each branch of a union, of which it has one for each source branch.
    arms: HashMap<&'m Path, Vec<Binding<'m>>>,
    /// The commands that act on each place's value, in order.
    steps: HashMap<&'m Path, Vec<&'m Line>>,
    /// For each place that has commands on places within it, what those read.
    beneath: HashMap<Path, NestedCommands<'m>>,
}

/// What gives a target place its first value.
#[derive(Clone)]
pub(super) struct Binding<'m> {
    pub line: &'m Line,
    pub origin: BindingSource<'m>,
}

#[derive(Clone)]
pub(super) enum BindingSource<'m> {
    /// COPY or RENAME, of this place or of one around it.
    Take(Path),
    Add(TypeName),
    Omit,
    Missing,
    Apply(&'m FunctionName, &'m [Path]),
    Parse {
        from: &'m Path,
        pattern: &'m str,
        group: usize,
        groups: usize,
    },
    /// Whether IMPUTE filled in this other target place.
    Flag(&'m Path),
}

pub(super) struct NestedCommands<'m> {
    pub first_line: &'m Line,
    /// Read by COPY, RENAME and PARSE.
    taken: Vec<&'m Path>,
    /// Read by APPLY, which may want a whole array and not each element.
    arguments: Vec<&'m Path>,
}

impl Binding<'_> {
    /// The source place of a COPY or RENAME.
    pub fn taken(&self) -> Option<&Path> {
        if let BindingSource::Take(from) = &self.origin { Some(from) } else { None }
    }
}

impl<'m> CommandTree<'m> {
    pub fn of(
        mapping: &'m Mapping,
        source: &Model,
        target: &Model,
        mistakes: &mut Vec<Mistake>,
    ) -> Self {
        let mut outline = Self::default();
        let commands = mapping.lines.iter().filter_map(|line| Some((line, line.command.as_ref()?)));
        for (position, (line, command)) in commands.enumerate() {
            let added = check_matching(command, position)
                .and_then(|()| check_paths(command, source, target))
                .and_then(|()| outline.add(line, command));
            mistakes.extend(added.err().map(|mistake| line.blame(mistake)));
        }
        outline
    }

    pub fn binding(&self, path: &Path) -> Option<&Binding<'m>> {
        self.bindings.get(path)
    }

    pub fn arms(&self, branch: &Path) -> &[Binding<'m>] {
        self.arms.get(branch).map_or(&[], Vec::as_slice)
    }

    pub fn steps(&self, path: &Path) -> &[&'m Line] {
        self.steps.get(path).map_or(&[], Vec::as_slice)
    }

    pub fn beneath(&self, path: &Path) -> Option<&NestedCommands<'m>> {
        self.beneath.get(path)
    }

    /// The source paths that the places within `path` are bound to, those of APPLY last.
    pub fn reads_beneath(&self, path: &Path) -> impl Iterator<Item = &'m Path> + use<'_, 'm> {
        self.beneath(path)
            .into_iter()
            .flat_map(|beneath| beneath.taken.iter().chain(&beneath.arguments).copied())
    }

    fn add(&mut self, line: &'m Line, command: &'m Command) -> MistakeResult<()> {
        for target in command.targets() {
            for outer in std::iter::successors(target.parent(), Path::parent) {
                let empty = || NestedCommands {
                    first_line: line,
                    taken: Vec::new(),
                    arguments: Vec::new(),
                };
                let beneath = self.beneath.entry(outer).or_insert_with(empty);
                let applies = matches!(command, Command::Apply { .. });
                if applies { &mut beneath.arguments } else { &mut beneath.taken }
                    .extend(command.sources());
            }
        }
        match command {
            Command::Copy(to @ from) | Command::Rename { from, to } => {
                self.bind(to, line, BindingSource::Take(from.clone()))
            }
            Command::Add { to, ty } => self.bind(to, line, BindingSource::Add(*ty)),
            Command::Omit(to) => self.bind(to, line, BindingSource::Omit),
            Command::Missing { to, .. } => self.bind(to, line, BindingSource::Missing),
            Command::Apply { function, arguments: Some(arguments), to } => {
                self.bind(to, line, BindingSource::Apply(function, arguments))
            }
            Command::Parse { from, pattern, to } => (1..).zip(to).try_for_each(|(group, path)| {
                self.bind(
                    path,
                    line,
                    BindingSource::Parse { from, pattern, group, groups: to.len() },
                )
            }),
            Command::Impute { to, flag, .. } => {
                self.steps.entry(to).or_default().push(line);
                flag.iter().try_for_each(|flag| self.bind(flag, line, BindingSource::Flag(to)))
            }
            _ => {
                for to in command.targets() {
                    self.steps.entry(to).or_default().push(line);
                }
                Ok(())
            }
        }
    }

    fn bind(
        &mut self,
        path: &'m Path,
        line: &'m Line,
        origin: BindingSource<'m>,
    ) -> MistakeResult<()> {
        let binding = Binding { line, origin };
        let is_other_branch = |earlier: &&Binding<'m>| {
            earlier.taken().zip(binding.taken()).is_some_and(|(one, other)| {
                one != other
                    && one.is_branch()
                    && other.is_branch()
                    && one.parent() == other.parent()
            })
        };
        let mut earlier = self.binding(path).into_iter().chain(self.arms(path));
        if let Some(earlier) = earlier.find(|earlier| !is_other_branch(earlier)) {
            return Err(bound_twice(path, earlier.line).for_target(path));
        }
        if path.is_branch() && binding.taken().is_some() {
            self.arms.entry(path).or_default().push(binding);
        } else if let Some(earlier) = self.bindings.insert(path, binding) {
            return Err(bound_twice(path, earlier.line).for_target(path));
        }
        let Some(step) = self.steps(path).first() else { return Ok(()) };
        let mistake =
            Mistake::new(MistakeKind::MisplacedCommand, format!("`{path}` has no value yet"))
                .suggest(format!("move this below line {}, which binds it", line.number));
        Err(step.blame(mistake.about(path).for_target(path)))
    }
}

fn bound_twice(path: &Path, earlier: &Line) -> Mistake {
    Mistake::new(
        MistakeKind::BoundTwice,
        format!("`{path}` is already bound on line {}", earlier.number),
    )
    .suggest("remove one of the two, or combine several fields with GEN and APPLY")
    .about(path)
}

fn check_matching(command: &Command, position: usize) -> MistakeResult<()> {
    match command {
        Command::MatchNone { why } => Err(Mistake::new(
            MistakeKind::NoMatch,
            format!("the mapping stops, because the schemas describe different things: {why}"),
        )
        .suggest("if they are the same after all, write `MATCH a TO b` and map the fields")),
        Command::Match { .. } if position > 0 => {
            Err(Mistake::new(MistakeKind::MisplacedCommand, "MATCH comes first, and only once")
                .suggest("move it to the top"))
        }
        _ => Ok(()),
    }
}

fn check_paths(command: &Command, source: &Model, target: &Model) -> MistakeResult<()> {
    let in_source =
        command.sources().iter().try_for_each(|path| check_path(path, source, "source"));
    match (in_source, command.targets().first()) {
        (Err(mistake), Some(to)) => return Err(mistake.for_target(to)),
        (verdict, _) => verdict?,
    }
    for path in command.targets() {
        check_path(path, target, "target").map_err(|mistake| match source.place(path) {
            Some(_) if command.sources().is_empty() => mistake.suggest(
                "this command acts on a target field, so give the name that it has after RENAME",
            ),
            _ => mistake,
        })?;
    }
    let Command::DeleteUndeclared(path) = command else { return Ok(()) };
    check_path(path, source, "source")?;
    if !source.place(path).is_some_and(|place| matches!(place.ty.kind, Kind::Record(_))) {
        let mistake = Mistake::new(
            MistakeKind::WrongType,
            format!("`{path}` is not a record, so it has no properties"),
        );
        return Err(mistake
            .suggest("for the records in an array, write `DELETE items[].*`")
            .about(path));
    }
    Ok(())
}

fn check_path(path: &Path, model: &Model, side: &str) -> MistakeResult<()> {
    let mut place = model.root_place();
    for step in path.steps() {
        if let Some(child) = model.child(&place, step) {
            place = child;
            continue;
        }
        let wrong = place.path.join(step.clone());
        let mistake = Mistake::new(
            MistakeKind::UnknownField,
            format!("the {side} schema has no field `{wrong}`"),
        )
        .suggest(format!("`compound describe` lists the {side} schema's fields"));
        let nearby = model
            .children(&place)
            .into_iter()
            .chain(model.leaves_under(place.clone()).into_iter().take(1000));
        return Err(mistake
            .suggest_closest(&wrong.to_string(), nearby.map(|place| place.path.to_string()))
            .about(path));
    }
    Ok(())
}
