//! The mapping under discussion: which fields a model may decide, and what its answers make of it.

use std::collections::BTreeMap;

use compound_gate::resolve::PlaceFinding;
use compound_schema::Path;
use compound_stl::syntax::Command;

use super::LlmError;
use super::error::quoted;
use crate::assemble::MappingAssembler;
use crate::{Effect, FieldCandidate, FieldDecision, MapError, Mapper, MapperRequest, Proposal};

/// About as many as fit in one answer.
const MAX_ASKED: usize = 100;
/// The confidence in source fields that the mapper has no estimate for.
const EVEN_ODDS: f32 = 0.5;

pub(super) struct LlmDraft<'r> {
    pub request: &'r MapperRequest<'r>,
    /// What each target field is without the model.
    pub fields: Vec<FieldDecision>,
    /// Positions in `fields`, in order.
    pub asked: Vec<usize>,
    /// Whether `fields` are the mapper's, and not mere blanks.
    has_candidates: bool,
    changes: Vec<PlaceFinding>,
    shared: Vec<String>,
    warnings: Vec<String>,
}

/// By position in [`LlmDraft::fields`].
pub(super) type FieldAnswers = BTreeMap<usize, FieldAnswer>;

pub(super) struct FieldAnswer {
    /// With none, the model accepts the mapper's choice.
    pub commands: Vec<Command>,
    pub reasons: Vec<String>,
}

impl<'r> LlmDraft<'r> {
    pub fn of_doubts(request: &'r MapperRequest<'r>, built_in: Proposal) -> Self {
        let Proposal { fields, changes, shared, .. } = built_in;
        let mut asked = Vec::from_iter((0..fields.len()).filter(|&at| fields[at].needs_review()));
        let too_many = format!(
            "the LLM was asked about the first {MAX_ASKED} of {} doubtful fields",
            asked.len()
        );
        let warnings = Vec::from_iter((asked.len() > MAX_ASKED).then_some(too_many));
        asked.truncate(MAX_ASKED);
        Self { request, fields, asked, has_candidates: true, changes, shared, warnings }
    }

    /// If the model finds one entity where the mapper found two, every field rests on its word.
    pub fn against_a_mismatch(
        mapper: &Mapper,
        request: &'r MapperRequest<'r>,
    ) -> Result<Self, LlmError> {
        const DOUBT: &str = "the mapper took the schemas for different things, and the LLM did not";
        let mut presumed = mapper.propose(&MapperRequest { same_subject: true, ..*request })?;
        presumed.fields.iter_mut().for_each(|field| field.chosen.doubts.push(DOUBT.into()));
        presumed.changes.clear();
        let mut draft = Self::of_doubts(request, presumed);
        draft.warnings.push(DOUBT.into());
        Ok(draft)
    }

    /// Every field is MISSING until the model decides it.
    pub fn blank(request: &'r MapperRequest<'r>) -> Result<Self, LlmError> {
        let leaves = request.target.model.leaves();
        if leaves.len() > MAX_ASKED {
            return Err(LlmError::TooLarge(format!("the target has more than {MAX_ASKED} fields")));
        }
        let blank = |to: Path| {
            let why = "the LLM gave no valid answer";
            let commands = vec![Command::Missing { to: to.clone(), why: why.into() }];
            let chosen = FieldCandidate {
                doubts: vec![why.into()],
                ..FieldAnswer { commands, reasons: Vec::new() }.candidate(0.0)
            };
            FieldDecision { to, chosen, alternatives: Vec::new() }
        };
        let fields = Vec::from_iter(leaves.into_iter().map(|leaf| blank(leaf.path)));
        let asked = (0..fields.len()).collect();
        Ok(Self {
            request,
            fields,
            asked,
            has_candidates: false,
            changes: Vec::new(),
            shared: Vec::new(),
            warnings: Vec::new(),
        })
    }

    /// The mapper's, the likeliest first.
    pub fn candidates(&self, at: usize) -> impl Iterator<Item = &FieldCandidate> {
        let field = &self.fields[at];
        [&field.chosen].into_iter().chain(&field.alternatives).filter(|_| self.has_candidates)
    }

    pub fn settled(&self) -> impl Iterator<Item = &FieldDecision> {
        self.fields.iter().filter(|field| !field.needs_review())
    }

    /// Lets an answer through if it keeps to its own field and reads only what the source has.
    pub fn admit(&self, at: usize, mut answer: FieldAnswer) -> Result<FieldAnswer, String> {
        if answer.commands.is_empty() && !self.has_candidates {
            return Err("it has no commands".into());
        }
        for command in &mut answer.commands {
            let targets = command.targets();
            let is_own =
                !targets.is_empty() && targets.iter().all(|to| to.starts_with(&self.fields[at].to));
            if !is_own && !matches!(command, Command::Gen(_)) {
                return Err(format!("`{command}` is not about this field"));
            }
            if let Some(path) = command
                .sources()
                .iter()
                .find(|path| self.request.source.model.place(path).is_none())
            {
                return Err(format!("the source schema has no field `{path}`"));
            }
            if let Command::Rename { from, to } = command {
                *command = Command::take(from.clone(), to.clone());
            }
        }
        Ok(answer)
    }

    /// Takes out the answers that fail the checker, and says what was wrong with them.
    pub fn drop_invalid(&self, answers: &mut FieldAnswers) -> Vec<String> {
        let mut assembly = MappingAssembler::new(self.request, &self.shared);
        let failure = assembly.check(&mut self.fields_with("", answers)).err();
        let mut harms_others = failure.is_some();
        let mut problems = Vec::new();
        for (at, mistake) in &assembly.rejected {
            harms_others |= !self.asked.contains(at);
            // A mistake in the mapper's own lines could quote samples, so it is not passed on.
            if answers.remove(at).is_some_and(|answer| !answer.commands.is_empty()) {
                let help = mistake.help().map(|help| format!("; {help}")).unwrap_or_default();
                problems.push(format!("{}: {mistake}{help}", self.fields[*at].to));
            }
        }
        if harms_others {
            answers.clear();
            problems
                .push("the commands do not fit together with those of the settled fields".into());
        }
        problems
    }

    pub fn finish(&self, model: &str, answers: &FieldAnswers) -> Result<Proposal, LlmError> {
        let fields = self.fields_with(model, answers);
        let mut proposal = Proposal::of(self.request, fields, self.shared.clone())?;
        proposal.changes = self.changes.clone();
        // The mapper's own fields have now been checked and tried twice.
        proposal
            .fields
            .iter_mut()
            .for_each(|field| field.chosen.doubts = distinct(&field.chosen.doubts));
        let unanswered = self.asked.iter().filter(|at| !answers.contains_key(at));
        proposal.warnings.extend(self.warnings.iter().cloned());
        proposal.warnings.extend(
            unanswered
                .map(|&at| format!("the LLM gave no valid answer for `{}`", self.fields[at].to)),
        );
        Ok(proposal)
    }

    pub fn mismatch(&self, model: &str, why: &str) -> Result<Proposal, LlmError> {
        let mut proposal = Proposal::mismatch(&format!("{model}: {}", quoted(why)))?;
        proposal.warnings.push("it is the LLM that takes the schemas for different things".into());
        Ok(proposal)
    }

    fn fields_with(&self, model: &str, answers: &FieldAnswers) -> Vec<FieldDecision> {
        let mut fields = self.fields.clone();
        for (&at, answer) in answers {
            let field = &mut fields[at];
            let mut candidate = answer.candidate(EVEN_ODDS);
            if candidate.lines.is_empty()
                || candidate.lines == field.chosen.lines && self.has_candidates
            {
                field.chosen.evidence.push("the LLM agrees".into());
            } else {
                let known = self.candidates(at).find(|known| known.from == candidate.from);
                candidate.confidence = known.map_or(EVEN_ODDS, |known| known.confidence);
                field.alternatives = self
                    .candidates(at)
                    .filter(|known| known.lines != candidate.lines)
                    .cloned()
                    .collect();
                field.chosen = candidate;
            }
            let reasons =
                answer.reasons.iter().map(|reason| format!("{model}: {}", quoted(reason)));
            field.chosen.evidence.extend(distinct(&Vec::from_iter(reasons)));
        }
        fields
    }
}

impl FieldAnswer {
    /// In canonical form, without the model's comments.
    pub fn lines(&self) -> Vec<String> {
        self.commands.iter().map(Command::to_string).collect()
    }

    fn candidate(&self, confidence: f32) -> FieldCandidate {
        let is_missing =
            self.commands.iter().any(|command| matches!(command, Command::Missing { .. }));
        FieldCandidate {
            from: distinct(self.commands.iter().flat_map(Command::sources)),
            lines: self.lines(),
            effect: if is_missing { Effect::Missing } else { Effect::Changed },
            confidence,
            evidence: Vec::new(),
            doubts: vec!["an LLM decided this".into()],
        }
    }
}

impl From<MapError> for LlmError {
    fn from(error: MapError) -> Self {
        Self::Invalid(quoted(&error.to_string()))
    }
}

fn distinct<'i, T: Clone + Eq + std::hash::Hash + 'i>(
    items: impl IntoIterator<Item = &'i T>,
) -> Vec<T> {
    indexmap::IndexSet::<&T>::from_iter(items).into_iter().cloned().collect()
}
