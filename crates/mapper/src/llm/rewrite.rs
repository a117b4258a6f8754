//! Puts other commands for some fields into a mapping's text. All else stays as it was written.

use compound_api::{FieldReport, MappingReport};
use compound_dataflow::Plan;
use compound_schema::Path;
use compound_stl::syntax::Command;
use compound_stl::{Checked, Environment, Mapping, Mistake, MistakeKind, StlError, parse_path};
use foldhash::{HashMap, HashSet};

use super::draft::distinct;
use crate::MapperRequest;
use crate::assemble::{DOUBT, demanding, dropping};

const MAX_SAMPLES: usize = 100;

pub(super) struct MappingRewriter<'r> {
    request: &'r MapperRequest<'r>,
    environment: Environment,
    /// Each line of the text, with its command.
    lines: Vec<(String, Option<Command>)>,
    /// As the text has them.
    fields: Vec<FieldReport>,
    paths: Vec<Path>,
    /// The open records whose undeclared properties the text refuses.
    refused: Vec<Path>,
}

pub(super) struct Blamed {
    /// The position of the rewritten field at fault, if one is.
    pub field: Option<usize>,
    pub mistake: Mistake,
}

/// A line, with the position of the rewritten field that it is for.
type OwnedLine = (String, Option<usize>);

impl<'r> MappingRewriter<'r> {
    pub fn new(
        request: &'r MapperRequest<'r>,
        environment: Environment,
        report: &MappingReport,
    ) -> Result<Self, StlError> {
        let mapping = Mapping::parse(&report.stl)?;
        let commands = HashMap::from_iter(mapping.numbered_commands());
        let lines = (1..).zip(report.stl.lines());
        let lines = lines.map(|(at, line)| (line.to_owned(), commands.get(&at).copied().cloned()));
        let mut fields = report.fields.clone();
        for field in &mut fields {
            let own = Mapping::from_lines(&field.chosen.stl)?;
            field.chosen.stl = own.commands().map(Command::to_string).collect();
        }
        let checked = mapping.check(request.source.model, request.target.model, &environment);
        Ok(Self {
            request,
            environment,
            lines: lines.collect(),
            paths: fields.iter().map(|field| parse_path(&field.to)).collect::<Result<_, _>>()?,
            fields,
            refused: checked.iter().flat_map(Checked::stranded_open_records).cloned().collect(),
        })
    }

    pub fn fields(&self) -> &[FieldReport] {
        &self.fields
    }

    pub fn path(&self, at: usize) -> &Path {
        &self.paths[at]
    }

    /// The mapping with `fields` in it, and with DELETEs for what is then unread. A rewritten field
    /// gains a line if it may be null where the target allows none, and a doubt if a sample fails.
    pub fn rewrite(&self, fields: &mut [FieldReport]) -> Result<(Mapping, Checked), Vec<Blamed>> {
        let mut deletions = Vec::new();
        loop {
            let checked = match self.check(fields, &deletions) {
                Ok((_, checked)) => checked,
                Err(mistakes) => {
                    self.repair(mistakes, fields, &mut deletions)?;
                    continue;
                }
            };
            let stranded = checked.stranded_open_records().filter(|it| !self.refused.contains(it));
            deletions.extend(stranded.cloned().map(Command::DeleteUndeclared));
            self.try_samples(&checked, fields);
            return self.check(fields, &deletions);
        }
    }

    fn is_rewritten(&self, fields: &[FieldReport], at: usize) -> bool {
        fields[at].chosen.stl != self.fields[at].chosen.stl
    }

    /// The rewritten field that is at a target place, in it or around it.
    fn rewritten_at(&self, fields: &[FieldReport], place: &Path) -> Option<usize> {
        (0..fields.len())
            .find(|&at| overlap(&self.paths[at], place) && self.is_rewritten(fields, at))
    }

    fn check(
        &self,
        fields: &[FieldReport],
        deletions: &[Command],
    ) -> Result<(Mapping, Checked), Vec<Blamed>> {
        let mut lines = self.lines_with(fields);
        lines.extend(deletions.iter().map(|deletion| (deletion.to_string(), None)));
        let (source, target) = (self.request.source.model, self.request.target.model);
        let checked = Mapping::from_lines(lines.iter().map(|(line, _)| line)).and_then(|mapping| {
            mapping.check(source, target, &self.environment).map(|checked| (mapping, checked))
        });
        let blame = |mistake: &Mistake| {
            let on_line = lines.get(mistake.position().0 - 1).and_then(|(_, field)| *field);
            let field = on_line.or_else(|| self.rewritten_at(fields, mistake.target()?));
            Blamed { field, mistake: mistake.clone() }
        };
        checked.map_err(|error| error.mistakes().iter().map(blame).collect())
    }

    /// Adds at least one line that is new, or gives back the mistakes that no line mends.
    fn repair(
        &self,
        mistakes: Vec<Blamed>,
        fields: &mut [FieldReport],
        deletions: &mut Vec<Command>,
    ) -> Result<(), Vec<Blamed>> {
        let (unread, mut others): (Vec<_>, Vec<_>) =
            mistakes.into_iter().partition(|it| it.mistake.unread().is_some());
        // A field that is wrong may leave its source unread, so those come first.
        if !others.is_empty() {
            others.retain(|it| self.demand_value(it, fields).is_none());
            return if others.is_empty() { Ok(()) } else { Err(others) };
        }
        let paths = unread.iter().filter_map(|it| it.mistake.unread());
        let more = Vec::from_iter(paths.cloned().map(dropping));
        if more.iter().all(|deletion| deletions.contains(deletion)) {
            return Err(unread);
        }
        deletions.extend(more);
        Ok(())
    }

    fn demand_value(&self, blamed: &Blamed, fields: &mut [FieldReport]) -> Option<()> {
        let line = demanding(&self.request.target.model.place(blamed.mistake.target()?)?);
        let chosen = &mut fields[blamed.field?].chosen;
        let is_due = blamed.mistake.kind() == MistakeKind::MayBeNull && !chosen.from.is_empty();
        (is_due && !chosen.stl.contains(&line)).then(|| chosen.stl.push(line))
    }

    fn try_samples(&self, checked: &Checked, fields: &mut [FieldReport]) {
        let Ok(mut runner) = Plan::preview(checked).map(|plan| plan.runner()) else { return };
        let mut failed = HashSet::default();
        for (sample, number) in self.request.source.samples.iter().take(MAX_SAMPLES).zip(1..) {
            let failure = runner.convert(sample.to_string().as_bytes(), &mut Vec::new()).err();
            for error in runner.tolerated().iter().chain(&failure) {
                if !error.is_in_source()
                    && let Some(at) = self.rewritten_at(fields, error.path())
                    && failed.insert(at)
                {
                    let doubt = format!("it fails on sample {number}: {}", error.cause());
                    fields[at].chosen.doubts.push(doubt);
                }
            }
        }
    }

    fn lines_with(&self, fields: &[FieldReport]) -> Vec<OwnedLine> {
        let (rewritten, others): (Vec<_>, Vec<_>) =
            (0..fields.len()).partition(|&at| self.is_rewritten(fields, at));
        let lines_of = |positions: &[usize]| {
            HashSet::from_iter(positions.iter().flat_map(|&at| &self.fields[at].chosen.stl))
        };
        let (outdated, mut written) = (lines_of(&rewritten), lines_of(&others));
        let is_outdated = Vec::from_iter(self.lines.iter().map(|(_, command)| {
            let text = command.as_ref().map(Command::to_string).unwrap_or_default();
            outdated.contains(&text) && !written.contains(&text)
        }));
        let newly_read = Vec::from_iter(rewritten.iter().flat_map(|&at| {
            let before = &self.fields[at].chosen.from;
            let from = fields[at].chosen.from.iter().filter(|it| !before.contains(it));
            from.filter_map(|from| parse_path(from).ok())
        }));

        let (mut lines, anchors) = (Vec::<OwnedLine>::new(), self.anchors());
        for number in 0..=self.lines.len() {
            if is_outdated.get(number) == Some(&true) {
                while lines.pop_if(|(it, own)| own.is_none() && it.starts_with(DOUBT)).is_some() {}
            }
            for &at in anchors.get(&number).into_iter().flatten() {
                let (now, before) = (&fields[at].chosen, &self.fields[at].chosen);
                let mut doubts = distinct(now.doubts.iter().cloned());
                doubts.retain(|doubt| now.stl != before.stl || !before.doubts.contains(doubt));
                let comments = doubts.iter().map(|it| it.replace(char::is_control, " "));
                lines.extend(comments.map(|doubt| (format!("{DOUBT}{doubt}"), Some(at))));
                let own = Vec::from_iter(now.stl.iter().filter(|line| !written.contains(line)));
                lines.extend(own.iter().map(|&line| (line.clone(), Some(at))));
                written.extend(own);
            }
            match self.lines.get(number).filter(|_| !is_outdated[number]) {
                Some((_, Some(Command::Delete(path) | Command::Refuse(path))))
                    if newly_read.iter().any(|read| overlap(read, path)) => {}
                Some((line, _)) => lines.push((line.clone(), None)),
                None => {}
            }
        }
        lines
    }

    /// The fields by the line at which each begins: its first own one, or else its first shared one.
    fn anchors(&self) -> HashMap<usize, Vec<usize>> {
        let commands = self.lines.iter().enumerate().rev();
        let numbers = HashMap::from_iter(
            commands.filter_map(|(number, (_, it))| Some((it.as_ref()?.to_string(), number))),
        );
        let mut users = HashMap::<_, usize>::default();
        for line in self.fields.iter().flat_map(|field| &field.chosen.stl) {
            *users.entry(line).or_default() += 1;
        }
        let mut anchors = HashMap::<_, Vec<_>>::default();
        for (at, field) in self.fields.iter().enumerate() {
            let lines = field.chosen.stl.iter();
            let first = lines.filter_map(|it| Some((users[it] > 1, *numbers.get(it)?))).min();
            anchors.entry(first.map_or(self.lines.len(), |it| it.1)).or_default().push(at);
        }
        anchors
    }
}

fn overlap(one: &Path, other: &Path) -> bool {
    one.starts_with(other) || other.starts_with(one)
}
