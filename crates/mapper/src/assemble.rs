//! Puts the fields' lines together as one mapping that passes the checker.

use std::sync::Arc;

use compound_schema::model::{Kind, Place};
use compound_schema::{Format, Model, Path};
use compound_stl::syntax::Command;
use compound_stl::{Checked, Environment, Mapping, Mistake, MistakeKind, StlError};
use foldhash::HashSet;

use super::repeated_types::FOLLOWS;
use super::rules::listed;
use super::{Effect, FieldCandidate, FieldDecision, MapError, MapperRequest};

/// Each round of the checker finds all that is wrong, but one repair may uncover another problem.
const ROUNDS: usize = 12;
/// Starts the comment that states a doubt, above its field.
pub(super) const DOUBT: &str = "-- review: ";

pub(super) struct MappingAssembler<'m> {
    source: &'m Arc<Model>,
    target: &'m Arc<Model>,
    same_subject: bool,
    /// Lines about a record or an array as a whole, which belong to no one field.
    shared: Vec<String>,
    /// The open records whose undeclared properties have nowhere to go.
    undeclared: Vec<Path>,
    /// The position of each field that gave way.
    pub rejected: HashSet<usize>,
}

impl<'m> MappingAssembler<'m> {
    pub fn new(request: &MapperRequest<'m>, shared: &[String]) -> Self {
        let (source, target) = (request.source.model, request.target.model);
        Self {
            source,
            target,
            same_subject: request.same_subject,
            shared: shared.to_vec(),
            undeclared: Vec::new(),
            rejected: HashSet::default(),
        }
    }

    /// Checks the fields together. One that may be null where the target allows none is made to
    /// refuse such records, and one with any other mistake gives way to its next alternative.
    pub fn check(&mut self, fields: &mut [FieldDecision]) -> Result<Checked, MapError> {
        let mut failure = String::new();
        for _ in 0..ROUNDS {
            let lines = self.lines(fields, false);
            let mapping = Mapping::from_lines(lines.iter().map(|(line, _)| line));
            match mapping.and_then(|mapping| {
                mapping.check(self.source, self.target, &Environment::default())
            }) {
                Ok(checked) => {
                    self.undeclared = checked.stranded_open_records().cloned().collect();
                    return Ok(checked);
                }
                Err(error) => {
                    self.repair(&error, &lines, fields);
                    failure = error.to_string();
                }
            }
        }
        Err(MapError::Unmappable(failure))
    }

    /// Asks about the branches that are refused, at the first field that reads their union.
    pub fn doubt_refusals(&self, fields: &mut [FieldDecision]) {
        let read = fields.iter().flat_map(|field| &field.chosen.from).collect();
        let branches =
            Vec::from_iter(unread(self.source, &read).into_iter().filter(Path::is_branch));
        for lost in branches.chunk_by(|one, other| one.parent() == other.parent()) {
            let (union, named) =
                (lost[0].parent().unwrap_or_default(), listed(lost.iter().take(8)));
            let mut chosen = fields.iter_mut().map(|field| &mut field.chosen);
            if let Some(it) = chosen.find(|it| it.from.iter().any(|from| from.starts_with(&union)))
            {
                it.doubts.push(format!("a branch that goes nowhere is refused: {named}"));
            }
        }
    }

    /// The mapping of fields that have been checked, with each doubt as a comment above its field.
    pub fn mapping(&self, fields: &[FieldDecision]) -> Result<Mapping, MapError> {
        // `DELETE *` would also drop a property that the target now declares, and that keeps its value.
        let is_json = [self.source.format, self.target.format] == [Format::Json; 2];
        let unsourced = fields.iter().filter(|field| is_json && field.chosen.from.is_empty());
        let declaring =
            HashSet::from_iter(unsourced.flat_map(|field| field.to.ancestors().skip(1)));
        let fed = fields
            .iter()
            .filter(|field| field.to.parent().is_some_and(|it| declaring.contains(&it)));
        let feeding =
            HashSet::from_iter(fed.flat_map(|it| &it.chosen.from).filter_map(Path::parent));
        let undeclared =
            self.undeclared.iter().filter(|it| !declaring.contains(it) && !feeding.contains(it));
        let undeclared = undeclared.map(|path| Command::DeleteUndeclared(path.clone()).to_string());
        let lines = self.lines(fields, true).into_iter().map(|(line, _)| line).chain(undeclared);
        Mapping::from_lines(lines).map_err(|error| MapError::Unmappable(error.to_string()))
    }

    /// Each line, with the position of the field that it is for.
    fn lines(&self, fields: &[FieldDecision], with_doubts: bool) -> Vec<(String, Option<usize>)> {
        let mut lines = vec![(Command::matching(self.source, self.target).to_string(), None)];
        let mut earlier = HashSet::default();
        for (at, FieldDecision { chosen, .. }) in fields.iter().enumerate() {
            let doubts = chosen.doubts.iter().map(|doubt| format!("{DOUBT}{doubt}"));
            let follows = chosen.evidence.iter().filter(|it| it.starts_with(FOLLOWS));
            let comments =
                doubts.chain(follows.map(|it| format!("-- {it}"))).filter(|_| with_doubts);
            let comments = comments.map(|comment| comment.replace(char::is_control, " "));
            let own = chosen.lines.iter().filter(|line| !earlier.contains(line)).cloned();
            lines.extend(comments.chain(own).map(|line| (line, Some(at))));
            earlier.extend(&chosen.lines);
        }
        let written = Mapping::from_lines(lines.iter().map(|(line, _)| line).chain(&self.shared));
        let named = written.iter().flat_map(Mapping::commands).flat_map(Command::sources);
        let read = fields.iter().flat_map(|field| &field.chosen.from).chain(named).collect();
        let deleted = unread(self.source, &read).into_iter().map(|path| dropping(path).to_string());
        lines.extend(self.shared.iter().cloned().chain(deleted).map(|line| (line, None)));
        lines
    }

    fn repair(
        &mut self,
        error: &StlError,
        lines: &[(String, Option<usize>)],
        fields: &mut [FieldDecision],
    ) {
        let mut repaired = HashSet::default();
        for mistake in error.mistakes() {
            let on_line = lines.get(mistake.position().0 - 1).and_then(|(_, field)| *field);
            let within = |path: &Path| {
                fields
                    .iter()
                    .position(|field| field.to.starts_with(path) || path.starts_with(&field.to))
            };
            // What is left unread lies within a record that some field copies whole.
            let copies_it = || {
                fields.iter().position(|field| {
                    field
                        .chosen
                        .from
                        .iter()
                        .any(|from| mistake.message().contains(&format!("`{from}")))
                })
            };
            let culprit = on_line.or_else(|| within(mistake.target()?)).or_else(copies_it);
            let Some(at) = culprit.filter(|&at| repaired.insert(at)) else { continue };
            let field = &mut fields[at];
            match mistake
                .target()
                .and_then(|path| self.target.place(path))
                .filter(|_| mistake.kind() == MistakeKind::MayBeNull)
            {
                Some(place) if !field.chosen.from.is_empty() && self.demand(&place, field) => {}
                _ => {
                    give_way(field, mistake);
                    self.rejected.insert(at);
                }
            }
        }
    }

    /// Settles what happens where the source has no value for `place`. False if that was tried.
    fn demand(&mut self, place: &Place<'_>, field: &mut FieldDecision) -> bool {
        let path = &place.path;
        let line = demanding(place);
        let note = match place.ty.kind {
            Kind::Array(_) | Kind::Map(_) => {
                self.same_subject.then(|| format!("where {path} has no value, it becomes empty"))
            }
            _ if path.starts_with(&field.to) => {
                Some("it is required, so a record with no value for it is refused".to_owned())
            }
            _ => Some(format!("{path} is required, so a record without it is refused")),
        };
        let lines =
            if path.starts_with(&field.to) { &mut field.chosen.lines } else { &mut self.shared };
        if lines.contains(&line) {
            return false;
        }
        lines.push(line);
        field.chosen.doubts.extend(note);
        field.chosen.effect = Effect::Changed;
        true
    }
}

fn give_way(field: &mut FieldDecision, mistake: &Mistake) {
    let why = "no valid conversion was found";
    if field.alternatives.is_empty() {
        field.alternatives.push(FieldCandidate::missing(&field.to, why));
    }
    field.follows = None;
    let failed = std::mem::replace(&mut field.chosen, field.alternatives.remove(0));
    let from = failed.from.first().map(|from| format!(" from {from}")).unwrap_or_default();
    field.chosen.doubts.push(format!("{why}{from}: {}", mistake.message()));
}

/// The line for a place that needs a value, where the source may have none.
pub(super) fn demanding(Place { path, ty, .. }: &Place<'_>) -> String {
    match ty.kind {
        Kind::Array(_) => format!("DEFAULT {path} TO []"),
        Kind::Map(_) => format!("DEFAULT {path} TO {{}}"),
        _ => format!("APPLY required TO {path}"),
    }
}

/// A branch that goes nowhere, beside others that do, must not pass for no value at all.
pub(super) fn dropping(path: Path) -> Command {
    if path.is_branch() { Command::Refuse(path) } else { Command::Delete(path) }
}

/// The outermost source places of which nothing is read.
pub(super) fn unread(source: &Model, read: &HashSet<&Path>) -> Vec<Path> {
    let opened: HashSet<Path> =
        read.iter().flat_map(|path| std::iter::successors(path.parent(), Path::parent)).collect();
    let (mut unread, mut pending) = (Vec::new(), vec![source.root_place()]);
    while let Some(place) = pending.pop() {
        let is_top_record = place.path.is_root() && matches!(place.ty.kind, Kind::Record(_));
        match read.contains(&place.path) {
            true => {}
            false if is_top_record || opened.contains(&place.path) => {
                pending.extend(source.children(&place).into_iter().rev())
            }
            false => unread.push(place.path),
        }
    }
    unread
}
