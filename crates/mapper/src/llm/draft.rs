//! The mapping under discussion: which fields a model may decide, and what its answers make of it.

use std::collections::BTreeMap;

use compound_api::{CandidateReport, Completeness, FieldReport, MappingReport};
use compound_schema::{Description, Model, Path};
use compound_stl::syntax::Command;
use compound_stl::{Environment, Mapping, StlError};
use foldhash::{HashMap, HashSet};
use indexmap::IndexSet;
use serde_json::{Value as Json, json};

use super::LlmError;
use super::error::quoted;
use super::followers::Follower;
use super::redaction::WITHHELD;
use super::rewrite::{Blamed, MappingRewriter};
use crate::MapperRequest;

/// About as many as fit in one answer.
const MAX_ASKED: usize = 100;
/// The confidence in source fields that the mapper has no estimate for.
const EVEN_ODDS: f64 = 0.5;
const NO_ANSWER: &str = "the LLM gave no valid answer";

pub(super) struct LlmDraft<'r> {
    pub request: &'r MapperRequest<'r>,
    rewriter: MappingRewriter<'r>,
    /// What each target field is without the model.
    pub fields: Vec<FieldReport>,
    /// The positions of the fields that the model must decide, in order.
    pub asked: Vec<usize>,
    /// Those that change and are in no doubt, which it may dispute.
    pub disputable: Vec<usize>,
    followers: Vec<Follower>,
    /// Whether `fields` are someone's work, and not mere blanks.
    has_candidates: bool,
    warnings: Vec<String>,
}

/// By position in [`LlmDraft::fields`].
pub(super) type FieldAnswers = BTreeMap<usize, FieldAnswer>;

#[derive(Default)]
pub(super) struct FieldAnswer {
    /// With none, the field keeps its own.
    pub commands: Vec<Command>,
    pub reasons: Vec<String>,
    pub assumptions: Vec<String>,
    /// The model disputed the field, and offered nothing valid in its place.
    pub is_bare_dispute: bool,
}

impl<'r> LlmDraft<'r> {
    /// `environment` has what the mapping pins.
    pub fn of(
        request: &'r MapperRequest<'r>,
        environment: Environment,
        report: &MappingReport,
    ) -> Result<Self, LlmError> {
        let rewriter = MappingRewriter::new(request, environment, report)?;
        Ok(Self::with(request, rewriter.fields().to_vec(), rewriter, report.warnings.clone()))
    }

    /// If the model finds one entity where the mapper found two, every field rests on its word.
    pub fn against_a_mismatch(
        request: &'r MapperRequest<'r>,
        presumed: &MappingReport,
    ) -> Result<Self, LlmError> {
        const DOUBT: &str = "the mapper took the schemas for different things, and the LLM did not";
        let rewriter = MappingRewriter::new(request, Environment::default(), presumed)?;
        let mut fields = rewriter.fields().to_vec();
        fields.iter_mut().for_each(|field| field.chosen.doubts.push(DOUBT.into()));
        Ok(Self::with(request, fields, rewriter, vec![DOUBT.into()]))
    }

    /// Every field is MISSING until the model decides it.
    pub fn blank(request: &'r MapperRequest<'r>) -> Result<Self, LlmError> {
        let leaves = request.target.model.leaves();
        if leaves.len() > MAX_ASKED {
            return Err(LlmError::TooLarge(format!("the target has more than {MAX_ASKED} fields")));
        }
        let unbound = |to: &Path| FieldReport {
            to: to.to_string(),
            chosen: FieldAnswer::default().candidate(0.0),
            review: true,
            alternatives: Vec::new(),
        };
        let stl = Command::matching(request.source.model, request.target.model).to_string();
        let empty = MappingReport {
            fields: leaves.iter().map(|leaf| unbound(&leaf.path)).collect(),
            ..bare_report(Completeness::Incomplete, &Mapping::parse(&stl)?)
        };
        let mut fields = empty.fields.clone();
        for (field, leaf) in fields.iter_mut().zip(leaves) {
            let missing = Command::Missing { to: leaf.path, why: NO_ANSWER.into() };
            (field.chosen.stl, field.chosen.doubts) =
                (vec![missing.to_string()], vec![NO_ANSWER.into()]);
        }
        let rewriter = MappingRewriter::new(request, Environment::default(), &empty)?;
        Ok(Self { has_candidates: false, ..Self::with(request, fields, rewriter, Vec::new()) })
    }

    fn with(
        request: &'r MapperRequest<'r>,
        fields: Vec<FieldReport>,
        rewriter: MappingRewriter<'r>,
        mut warnings: Vec<String>,
    ) -> Self {
        let (mut asked, mut disputable): (Vec<_>, Vec<_>) =
            (0..fields.len()).partition(|&at| !fields[at].chosen.doubts.is_empty());
        let [source, target] = [request.source, request.target].map(|side| rows(side.model));
        let followers = Follower::all(request, &fields);
        let following = HashSet::from_iter(followers.iter().map(|it| it.at));
        disputable.retain(|&at| {
            let FieldReport { to, chosen, .. } = &fields[at];
            let is_copied = chosen.stl.iter().all(|line| line.starts_with("COPY "));
            !following.contains(&at) && (!is_copied || source.get(to) != target.get(to))
        });
        warnings.retain(|earlier| !earlier.starts_with(NO_ANSWER));
        if asked.len() > MAX_ASKED {
            let count = asked.len();
            warnings.push(format!(
                "the LLM was asked about the first {MAX_ASKED} of {count} doubtful fields"
            ));
            asked.truncate(MAX_ASKED);
        }
        Self {
            request,
            rewriter,
            fields,
            asked,
            disputable,
            followers,
            has_candidates: true,
            warnings,
        }
    }

    pub fn has_questions(&self) -> bool {
        !(self.asked.is_empty() && self.disputable.is_empty())
    }

    pub fn path(&self, at: usize) -> &Path {
        self.rewriter.path(at)
    }

    /// The likeliest first.
    pub fn candidates(&self, at: usize) -> impl Iterator<Item = &CandidateReport> {
        let field = &self.fields[at];
        [&field.chosen].into_iter().chain(&field.alternatives).filter(|_| self.has_candidates)
    }

    pub fn settled(&self) -> impl Iterator<Item = &FieldReport> {
        self.fields.iter().filter(|field| field.chosen.doubts.is_empty())
    }

    /// Lets commands through if they keep to their own field and read only what the source has.
    pub fn admit(&self, at: usize, commands: &mut [Command]) -> Result<(), String> {
        if commands.is_empty() && !self.has_candidates {
            return Err("it has no commands".into());
        }
        for command in commands {
            if let Command::Rename { from, to } = command {
                *command = Command::take(from.clone(), to.clone());
            }
            let (line, targets) = (command.to_string(), command.targets());
            let is_own =
                !targets.is_empty() && targets.iter().all(|to| to.starts_with(self.path(at)));
            // A field may share a line with others, as where a record is copied whole.
            let is_kept = self.fields[at].chosen.stl.contains(&line);
            if !is_own && !is_kept && !matches!(command, Command::Gen(_)) {
                return Err(format!("`{command}` is not about this field"));
            }
            if line.contains(WITHHELD) && !is_kept {
                return Err(format!("{WITHHELD} stands for a withheld value, and is none itself"));
            }
            let source = self.request.source.model;
            if let Some(path) = command.sources().iter().find(|it| source.place(it).is_none()) {
                return Err(format!("the source schema has no field `{path}`"));
            }
        }
        Ok(())
    }

    /// Leaves the field as it is. A dispute stands, so that a reviewer hears of it.
    pub fn dismiss(&self, at: usize, answers: &mut FieldAnswers) {
        if let Some(answer) = answers.remove(&at).filter(|_| self.disputable.contains(&at)) {
            let dispute = FieldAnswer { commands: Vec::new(), is_bare_dispute: true, ..answer };
            answers.insert(at, dispute);
        }
    }

    /// Dismisses the answers that fail the checker, and says what was wrong with them.
    pub fn dismiss_invalid(&self, answers: &mut FieldAnswers) -> Vec<String> {
        let mut problems = Vec::new();
        while let Err(mistakes) = self.rewriter.rewrite(&mut self.fields_with("", answers)) {
            let written = answers.iter().filter(|(_, answer)| !answer.commands.is_empty());
            let written = Vec::from_iter(written.map(|(&at, _)| at));
            let mut at_fault = Vec::new();
            // A mistake in any other line could quote samples, so it is not passed on.
            for Blamed { field, mistake } in mistakes {
                let Some(at) = field.filter(|at| written.contains(at)) else { continue };
                let help = mistake.help().map(|help| format!("; {help}")).unwrap_or_default();
                problems.push(format!("{}: {mistake}{help}", self.fields[at].to));
                at_fault.push(at);
            }
            if at_fault.is_empty() {
                problems.push("the commands do not fit together with the other fields'".into());
                written.into_iter().for_each(|at| self.dismiss(at, answers));
                break;
            }
            at_fault.into_iter().for_each(|at| self.dismiss(at, answers));
        }
        problems
    }

    pub fn finish(&self, model: &str, answers: &FieldAnswers) -> Result<MappingReport, LlmError> {
        let mut fields = self.fields_with(model, answers);
        let (mapping, checked) = self.rewriter.rewrite(&mut fields).map_err(|mistakes| {
            let first = mistakes.first().map(|it| it.mistake.to_string());
            LlmError::Invalid(quoted(&first.unwrap_or_default()))
        })?;
        let unanswered = self.asked.iter().filter(|at| !answers.contains_key(at));
        let unanswered = unanswered.map(|&at| format!("{NO_ANSWER} for `{}`", fields[at].to));
        let warnings = distinct(self.warnings.iter().cloned().chain(unanswered));
        for field in &mut fields {
            let CandidateReport { evidence, doubts, .. } = &mut field.chosen;
            (*evidence, *doubts) = (distinct(evidence.drain(..)), distinct(doubts.drain(..)));
            field.review = !doubts.is_empty();
        }
        let verdict =
            if checked.is_complete() { Completeness::Complete } else { Completeness::Incomplete };
        Ok(MappingReport { fields, warnings, ..bare_report(verdict, &mapping) })
    }

    fn fields_with(&self, model: &str, answers: &FieldAnswers) -> Vec<FieldReport> {
        let mut fields = self.fields.clone();
        for (&at, answer) in answers {
            let (field, is_disputable) = (&mut fields[at], self.disputable.contains(&at));
            let mut candidate = answer.candidate(EVEN_ODDS);
            if answer.is_bare_dispute {
                field.chosen.doubts.push("the LLM disagrees, and gave no valid commands".into());
            } else if candidate.stl.is_empty()
                || candidate.stl == field.chosen.stl && self.has_candidates
            {
                if is_disputable {
                    continue;
                }
                field.chosen.evidence.push("the LLM agrees".into());
            } else {
                let known = self.candidates(at).find(|known| known.from == candidate.from);
                candidate.confidence = known.map_or(EVEN_ODDS, |known| known.confidence);
                candidate.doubts.push(match is_disputable {
                    true => format!("the LLM disagrees with `{}`", field.chosen.stl.join("; ")),
                    false => "an LLM decided this".into(),
                });
                let others = self.candidates(at).filter(|known| known.stl != candidate.stl);
                field.alternatives = others.cloned().collect();
                field.chosen = candidate;
            }
            let CandidateReport { evidence, doubts, .. } = &mut field.chosen;
            evidence.extend(answer.reasons.iter().map(|it| format!("{model}: {}", quoted(it))));
            let assumptions = answer.assumptions.iter().map(|it| quoted(it));
            let assumptions = assumptions.filter(|it| !it.is_empty());
            doubts.extend(assumptions.map(|it| format!("the LLM assumes: {it}")));
        }
        self.followers.iter().for_each(|it| it.follow(&self.fields, &mut fields));
        fields
    }
}

impl FieldAnswer {
    /// In canonical form, without the model's comments.
    pub fn lines(&self) -> Vec<String> {
        self.commands.iter().map(Command::to_string).collect()
    }

    fn candidate(&self, confidence: f64) -> CandidateReport {
        CandidateReport {
            from: distinct(self.commands.iter().flat_map(Command::sources).map(Path::to_string)),
            confidence,
            evidence: Vec::new(),
            doubts: Vec::new(),
            stl: self.lines(),
        }
    }
}

pub(super) fn mismatch(model: &str, why: &str) -> Result<MappingReport, LlmError> {
    let why = format!("{model}: {}", quoted(why));
    let mapping = Mapping::from_lines([Command::MatchNone { why }])?;
    let warnings = vec!["it is the LLM that takes the schemas for different things".into()];
    Ok(MappingReport { warnings, ..bare_report(Completeness::Mismatch, &mapping) })
}

fn bare_report(verdict: Completeness, mapping: &Mapping) -> MappingReport {
    let (stl, commands) = (mapping.to_string(), mapping.json_commands());
    MappingReport { verdict, stl, commands, fields: Vec::new(), warnings: Vec::new() }
}

/// All that a schema says about each field. A copy between rows that differ may change a meaning.
fn rows(model: &Model) -> HashMap<String, Json> {
    Description::of(model).fields.iter().map(|row| (row.path.to_string(), json!(row))).collect()
}

impl From<StlError> for LlmError {
    fn from(error: StlError) -> Self {
        Self::Invalid(quoted(&error.to_string()))
    }
}

pub(super) fn distinct(texts: impl IntoIterator<Item = String>) -> Vec<String> {
    IndexSet::<String>::from_iter(texts).into_iter().collect()
}
