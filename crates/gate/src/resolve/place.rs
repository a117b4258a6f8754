//! The answer for one place and all that is in it.

use compound_schema::Path;
use compound_schema::model::Place;
use compound_stl::syntax::{Command, TypeName};

use super::{FindingKind, PlaceFinding};

#[derive(Debug, Default)]
pub struct ResolvedPlace {
    /// `None` for what only the target has.
    pub from: Option<Path>,
    /// `None` for what only the source has.
    pub to: Option<Path>,
    /// The COPY or RENAME that takes it whole.
    pub binding: Option<Command>,
    /// Its other commands, without those of its parts.
    pub steps: Vec<Command>,
    pub findings: Vec<PlaceFinding>,
    pub parts: Vec<ResolvedPlace>,
    /// Whether the binding of the place around it already says what its own does.
    pub(super) is_inherited: bool,
    /// Whether it is taken as the JSON that it is, so that its parts only explain it.
    pub(super) is_as_is: bool,
    /// Whether it pairs two schemas that are each a record and never null.
    pub(super) is_outermost_record: bool,
    /// Whether it drops, renames or fills in a field.
    pub(super) edits: bool,
}

impl ResolvedPlace {
    pub(super) fn taking(from: &Place<'_>, to: &Place<'_>) -> Self {
        Self {
            binding: Some(Command::take(from.path.clone(), to.path.clone())),
            is_inherited: from.path.steps().last() == to.path.steps().last(),
            ..Self::between(from, to)
        }
    }

    /// Its parts are bound one by one.
    pub(super) fn between(from: &Place<'_>, to: &Place<'_>) -> Self {
        Self { from: Some(from.path.clone()), to: Some(to.path.clone()), ..Self::default() }
    }

    pub(super) fn only_in_source(from: &Place<'_>, step: fn(Path) -> Command) -> Self {
        Self {
            from: Some(from.path.clone()),
            steps: vec![step(from.path.clone())],
            ..Self::default()
        }
    }

    pub(super) fn only_in_target(to: &Place<'_>) -> Self {
        Self { to: Some(to.path.clone()), ..Self::default() }
    }

    pub(super) fn note(&mut self, outcome: FindingKind, reason: impl Into<String>) {
        let [from, to] = [[&self.from, &self.to], [&self.to, &self.from]]
            .map(|[own, other]| own.as_ref().or(other.as_ref()).cloned().unwrap_or_default());
        self.findings.push(PlaceFinding { outcome, from, to, reason: reason.into() });
    }

    pub(super) fn noting(mut self, outcome: FindingKind, reason: impl Into<String>) -> Self {
        self.note(outcome, reason);
        self
    }

    pub(super) fn cast(&mut self, ty: TypeName) {
        self.step(|to| Command::Cast { to, ty, epoch: None });
    }

    pub(super) fn step(&mut self, command: impl FnOnce(Path) -> Command) {
        self.steps.extend(self.to.clone().map(command));
    }

    /// The same place, taken as the JSON that it is and checked against the target schema.
    pub(super) fn into_as_is(self, from: &Place<'_>, to: &Place<'_>) -> Self {
        let edits = self.all().any(|it| it.edits);
        let Self { findings, parts, .. } = self;
        let mut entry = Self { findings, parts, is_as_is: true, ..Self::taking(from, to) };
        entry.cast(TypeName::Any);
        if edits {
            entry.note(FindingKind::Partial, "a value must be valid in the target as it is");
        }
        entry
    }

    /// It and every entry in it, outermost first.
    pub fn all(&self) -> impl Iterator<Item = &Self> {
        let mut pending = vec![self];
        std::iter::from_fn(move || {
            pending.pop().inspect(|it| pending.extend(it.parts.iter().rev()))
        })
    }

    pub fn has(&self, outcome: FindingKind) -> bool {
        self.findings.iter().any(|finding| finding.outcome == outcome)
    }

    pub(super) fn is_harmless(&self) -> bool {
        self.all().flat_map(|it| &it.findings).all(|it| it.outcome.is_harmless())
    }

    /// Whether a mapping binds its fields one by one, as a reviewer expects of the record itself.
    fn is_spelt_out(&self) -> bool {
        self.is_outermost_record
            && self.steps.is_empty()
            && self.parts.iter().any(|part| part.from.is_some() && part.to.is_some())
    }

    /// All the commands that fill it, where nothing around it is taken whole.
    pub fn commands(&self) -> Vec<&Command> {
        let mut commands = Vec::new();
        if self.is_spelt_out() {
            self.parts.iter().for_each(|part| part.write(true, &mut commands));
        } else {
            self.write(true, &mut commands);
        }
        commands
    }

    fn write<'e>(&'e self, stands_alone: bool, commands: &mut Vec<&'e Command>) {
        commands.extend(self.binding.iter().filter(|_| stands_alone || !self.is_inherited));
        commands.extend(&self.steps);
        for part in self.parts.iter().filter(|_| !self.is_as_is) {
            part.write(self.binding.is_none(), commands);
        }
    }
}
