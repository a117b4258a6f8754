//! Rewrites a mapping so that a field is filled by one of its alternatives.

use compound_api::{CandidateReport, FieldReport, MappingReport};
use compound_schema::Model;
use compound_stl::syntax::Command;
use compound_stl::{Mapping, parse_path};
use foldhash::{HashMap, HashSet};
use serde::Deserialize;

use super::assemble::{DOUBT, dropping, unread};
use super::repeated_types::FOLLOWS;

#[derive(Deserialize)]
pub struct FieldChoice {
    /// The target field.
    to: String,
    /// A position among its alternatives.
    alternative: usize,
}

impl FieldChoice {
    /// The STL of `report` with the field's lines exchanged, and with a DELETE or a REFUSE for what
    /// is then unread. Every other line stays as it was written. `None` if there is no such alternative.
    /// The same field in the other uses of its type changes with it.
    pub fn made_in(&self, report: &MappingReport, source: &Model) -> Option<String> {
        let (mut report, follows) = (report.clone(), format!("{FOLLOWS}{}", self.to));
        let own = report.fields.iter().position(|field| field.to == self.to)?;
        for at in own..report.fields.len() {
            let field = &report.fields[at];
            let chosen = field.alternatives.get(self.alternative).cloned();
            if at == own || field.chosen.evidence.contains(&follows) && chosen.is_some() {
                report.stl = Self::exchanged(&report, field, chosen.as_ref()?, source)?;
                report.fields[at].chosen = chosen?;
            }
        }
        Some(report.stl)
    }

    fn exchanged(
        report: &MappingReport,
        field: &FieldReport,
        chosen: &CandidateReport,
        source: &Model,
    ) -> Option<String> {
        let others = report.fields.iter().filter(|it| it.to != field.to).map(|it| &it.chosen);
        let shared = HashSet::from_iter(others.clone().flat_map(|other| &other.stl));
        let paths =
            |it: &CandidateReport| Vec::from_iter(it.from.iter().flat_map(|it| parse_path(it)));
        let (newly_read, read) = (paths(chosen), Vec::from_iter(others.flat_map(paths)));
        let mut to_delete = unread(source, &read.iter().chain(&newly_read).collect());

        let mapping = Mapping::parse(&report.stl).ok()?;
        let settled =
            mapping.commands().filter(|it| matches!(it, Command::Keep(_) | Command::Refuse(_)));
        let settled = Vec::from_iter(settled.flat_map(Command::sources));
        to_delete.retain(|path| !settled.contains(&path));
        let commands = HashMap::from_iter(mapping.numbered_commands());
        let (mut lines, mut place) = (Vec::<String>::new(), None);
        for (number, line) in (1..).zip(report.stl.lines()) {
            let command = commands.get(&number);
            let text = command.map(ToString::to_string).unwrap_or_default();
            if field.chosen.stl.contains(&text) && !shared.contains(&text) {
                while lines.pop_if(|above| above.starts_with(DOUBT)).is_some() {}
                place.get_or_insert(lines.len());
            } else if let Some(Command::Refuse(path)) = command {
                let is_read = newly_read.iter().any(|from| from.starts_with(path));
                lines.extend((!is_read).then(|| line.to_owned()));
            } else if let Some(Command::Delete(path)) = command {
                let still_unread = to_delete.extract_if(.., |unread| unread == path).count() > 0;
                lines.extend(still_unread.then(|| line.to_owned()));
            } else {
                lines.push(line.to_owned());
            }
        }
        let place = place.unwrap_or(usize::MAX).min(lines.len());
        lines
            .splice(place..place, chosen.stl.iter().filter(|line| !shared.contains(line)).cloned());
        lines.extend(to_delete.into_iter().map(|path| dropping(path).to_string()));
        Some(lines.join("\n") + "\n")
    }
}
