//! A mapping's text, with what its comments carry: `@source`, `@target`, `@example` and `@waive`.

use std::collections::BTreeMap;

use compound_api::{Completeness, MappingExample, MappingReport, MappingTextError, RecordSchemaId};
use compound_dataflow::{Plan, RecordFormat};
use compound_schema::Path;
use compound_stl::syntax::Command;
use compound_stl::{Checked, Mapping};

use super::{Environments, RecordSchema};
use crate::example;
use crate::report::describe;
use crate::settled::settle_doubts;

const DIRECTIVES: [&str; 4] = ["source", "target", "example", "waive"];

pub struct MappingDocument {
    /// With the lines as they were written.
    mapping: Mapping,
    /// The schemas that it is pinned to.
    pub source: Option<WithLine<RecordSchemaId>>,
    pub target: Option<WithLine<RecordSchemaId>>,
    pub examples: Vec<WithLine<MappingExample>>,
    /// Whether it says that no mapping is needed this way.
    pub is_waiver: bool,
    /// The mapper's `-- review:` comments, which the author removes as each is settled.
    pub doubts: Vec<WithLine<String>>,
}

pub struct WithLine<T> {
    pub line: usize,
    pub value: T,
}

impl MappingDocument {
    pub fn parse(text: &str) -> Result<Self, Vec<MappingTextError>> {
        let mapping = Mapping::parse(text).map_err(|error| MappingTextError::all(&error))?;
        let (source, target, examples) = Default::default();
        let lines = (1..).zip(text.trim_start_matches('\u{feff}').lines());
        let doubts = Vec::from_iter(lines.clone().filter_map(|(line, text)| {
            let value = text.trim_start().strip_prefix("-- review:")?.trim().to_owned();
            Some(WithLine { line, value })
        }));
        let mut document = Self { mapping, source, target, examples, is_waiver: false, doubts };
        let errors = Vec::from_iter(lines.filter_map(|(line, text)| {
            let (name, rest) = directive(text)?;
            let noted = document.note(line, name, rest);
            noted.err().map(|cause| MappingTextError::new("invalid_directive", line, cause))
        }));
        if errors.is_empty() { Ok(document) } else { Err(errors) }
    }

    fn note(&mut self, line: usize, name: &str, rest: &str) -> Result<(), String> {
        match name {
            "source" | "target" => {
                let value = rest.parse::<RecordSchemaId>().map_err(|error| error.to_string())?;
                let pin = if name == "source" { &mut self.source } else { &mut self.target };
                if pin.replace(WithLine { line, value }).is_some() {
                    return Err(format!("there is more than one @{name}"));
                }
            }
            "example" => self.examples.push(WithLine { line, value: example::parse(rest)? }),
            "waive" => self.is_waiver = true,
            // A slip of the pen must not turn a test into a remark.
            _ if DIRECTIVES.iter().any(|known| strsim::osa_distance(known, name) <= 1) => {
                return Err(format!("@{name} is none of @{}", DIRECTIVES.join(", @")));
            }
            _ => {}
        }
        Ok(())
    }

    /// `stl` under the pins that tie it to two schemas.
    pub fn pinned(stl: &str, source: &RecordSchemaId, target: &RecordSchemaId) -> String {
        format!("-- @source {source}\n-- @target {target}\n{stl}")
    }

    /// `stl` as a waiver, which keeps the commands for whoever takes the waiver back.
    pub fn waiver(stl: &str, reason: &str) -> String {
        let reason = Vec::from_iter(reason.split_whitespace()).join(" ");
        format!("-- @waive {reason}\n{}", without(&["waive"], stl))
    }

    pub fn mapping(&self) -> &Mapping {
        &self.mapping
    }

    /// The canonical text without the pins, which is what a registry stores.
    pub fn text(&self) -> String {
        without(&["source", "target"], &self.mapping.to_string())
    }

    /// Checks the pins and the commands, and runs the examples. A MISSING is no error, but shows in
    /// the report, whose evidence carries over from `earlier`.
    pub fn verify(
        &self,
        source: &RecordSchema,
        target: &RecordSchema,
        environments: Environments<'_>,
        earlier: Option<&MappingReport>,
    ) -> Result<MappingReport, Vec<MappingTextError>> {
        let pins = [(&self.source, source, "source"), (&self.target, target, "target")];
        let stale = Vec::from_iter(pins.into_iter().filter_map(|(pin, shape, side)| {
            let pin = pin.as_ref().filter(|pin| pin.value != shape.id)?;
            let message = format!("it was written for another {side} schema than {}", shape.id);
            Some(MappingTextError::new("stale_pin", pin.line, message))
        }));
        if !stale.is_empty() {
            return Err(stale);
        }
        if self.is_waiver {
            return Ok(MappingReport {
                verdict: earlier.map_or(Completeness::Incomplete, |report| report.verdict),
                stl: self.text(),
                commands: self.mapping.json_commands(),
                fields: earlier.map(|report| report.fields.clone()).unwrap_or_default(),
                warnings: Vec::new(),
            });
        }
        let checked = self.check(source, target, environments)?;
        if checked.is_complete() {
            self.run_examples(&checked)?;
        }
        let mut report = describe(&self.mapping, &checked, earlier, "as its author wrote it");
        if earlier.is_none() {
            self.flag_doubts(&checked, &mut report);
        }
        settle_doubts(&mut report);
        Ok(MappingReport { stl: self.text(), ..report })
    }

    /// A doubt that the author left in the text is about what the command below it writes.
    fn flag_doubts(&self, checked: &Checked, report: &mut MappingReport) {
        let commands = Vec::from_iter(self.mapping.numbered_commands());
        let mut by_target = BTreeMap::<_, Vec<_>>::new();
        for WithLine { line, value } in &self.doubts {
            let below = &commands[commands.partition_point(|(at, _)| at < line)..];
            let targets = below.iter().map(|(_, it)| it.targets()).find(|it| !it.is_empty());
            for target in targets.into_iter().flatten() {
                by_target.entry(target).or_default().push(value);
            }
        }
        for (leaf, field) in checked.target.leaves().into_iter().zip(&mut report.fields) {
            let places = std::iter::successors(Some(leaf.path), Path::parent);
            for doubt in places.filter_map(|place| by_target.get(&place)).flatten() {
                field.chosen.doubts.push((*doubt).clone());
                field.review = true;
            }
        }
    }

    /// What keeps a mapping that is otherwise valid from running.
    pub fn gaps(&self) -> Vec<MappingTextError> {
        let missing =
            self.mapping.numbered_commands().filter_map(|(line, command)| match command {
                Command::Missing { to, .. } if !self.is_waiver => Some(MappingTextError {
                    help: Some("give it a source or a DEFAULT, or waive this way".to_owned()),
                    target: Some(to.to_string()),
                    ..MappingTextError::new("incomplete", line, format!("nothing supplies `{to}`"))
                }),
                _ => None,
            });
        missing.collect()
    }

    fn check(
        &self,
        source: &RecordSchema,
        target: &RecordSchema,
        environments: Environments<'_>,
    ) -> Result<Checked, Vec<MappingTextError>> {
        let unusable = |cause| vec![MappingTextError::new("unusable_schema", 1, cause)];
        let (source, target) =
            (source.model().map_err(unusable)?, target.model().map_err(unusable)?);
        let environment = environments(&self.mapping).map_err(|cause| {
            let mut pins = self.mapping.libraries().into_iter().chain(self.mapping.models());
            let pin = pins.find(|pin| cause.contains(&pin.name)).map(ToString::to_string);
            let mut commands = self.mapping.numbered_commands();
            let user = pin.and_then(|pin| commands.find(|(_, it)| it.to_string().contains(&pin)));
            vec![MappingTextError::new("unknown_pin", user.map_or(1, |(line, _)| line), cause)]
        })?;
        self.mapping
            .check(&source, &target, &environment)
            .map_err(|error| MappingTextError::all(&error))
    }

    fn run_examples(&self, checked: &Checked) -> Result<(), Vec<MappingTextError>> {
        let plan = Plan::compile(checked, RecordFormat::Json, RecordFormat::Json);
        let plan = plan
            .map_err(|error| vec![MappingTextError::new("not_runnable", 1, error.to_string())])?;
        let mut runner = plan.runner();
        let failures = Vec::from_iter(self.examples.iter().filter_map(|example| {
            let failure = example::run(&example.value, &mut runner).err()?;
            Some(MappingTextError::new("failed_example", example.line, failure))
        }));
        if failures.is_empty() { Ok(()) } else { Err(failures) }
    }
}

/// The name and the rest of a line `-- @name rest`.
fn directive(line: &str) -> Option<(&str, &str)> {
    let text = line.trim().strip_prefix("--")?.trim_start().strip_prefix('@')?;
    let (name, rest) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
    Some((name, rest.trim_start()))
}

fn without(directives: &[&str], stl: &str) -> String {
    let is_kept = |line: &&str| directive(line).is_none_or(|(name, _)| !directives.contains(&name));
    stl.split_inclusive('\n').filter(is_kept).collect::<String>().trim_start().to_owned()
}
