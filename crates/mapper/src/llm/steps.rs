//! The three steps: whether the entities match, where each field comes from, and how it converts.

use compound_api::MappingReport;
use compound_stl::Mapping;
use serde::Deserialize;

use super::ask::{CheckedAnswer, REPAIRS};
use super::draft::{FieldAnswer, FieldAnswers, LlmDraft, mismatch};
use super::prompt::Prompts;
use super::{Llm, LlmError};

#[derive(Deserialize)]
struct EntityReply {
    reason: String,
    same_entity: bool,
}

#[derive(Deserialize)]
struct FieldsReply {
    fields: Vec<FieldReply>,
}

#[derive(Deserialize)]
struct FieldReply {
    to: String,
    reason: String,
    #[serde(default)]
    assumption: String,
    stl: Vec<String>,
}

impl Llm {
    pub(super) async fn in_three_steps(
        &self,
        draft: &LlmDraft<'_>,
    ) -> Result<MappingReport, LlmError> {
        let prompts = Prompts::new(draft, self.options.send_samples);
        if !draft.request.same_subject {
            let accept =
                |entity: EntityReply| CheckedAnswer { usable: Some(entity), problems: Vec::new() };
            let entity = self.ask(prompts.entity(), REPAIRS, accept).await?;
            if !entity.same_entity {
                return mismatch(self.model(), &entity.reason);
            }
        }

        let judged = |answers: FieldAnswers, problems| {
            let is_usable = !answers.is_empty() || draft.asked.is_empty();
            CheckedAnswer { usable: is_usable.then_some(answers), problems }
        };
        // Types wait for the last step, since a binding alone rarely has the right one.
        let bind = |reply| {
            let (answers, problems) = read(draft, &reply, &FieldAnswers::new(), &[]);
            judged(answers, problems)
        };
        let bound = match draft.asked.is_empty() {
            true => FieldAnswers::new(),
            false => self.ask(prompts.fields(), REPAIRS, bind).await?,
        };

        let convert = |reply| {
            let (mut answers, mut problems) = read(draft, &reply, &bound, &draft.disputable);
            problems.extend(draft.dismiss_invalid(&mut answers));
            judged(answers, problems)
        };
        let answers = self.ask(prompts.values(&bound), REPAIRS, convert).await?;
        draft.finish(self.model(), &answers)
    }
}

/// The answers that keep to their own fields, and the problems of the others. The `disputable`
/// fields need no answer.
fn read(
    draft: &LlmDraft<'_>,
    reply: &FieldsReply,
    earlier: &FieldAnswers,
    disputable: &[usize],
) -> (FieldAnswers, Vec<String>) {
    let (mut answers, mut problems) = (FieldAnswers::new(), Vec::new());
    for &at in draft.asked.iter().chain(disputable) {
        let to = &draft.fields[at].to;
        let mut rows = reply.fields.iter().filter(|row| row.to == *to);
        let Some(row) = rows.next() else {
            problems.extend(draft.asked.contains(&at).then(|| format!("{to}: it has no answer")));
            continue;
        };
        let mut answer = FieldAnswer::default();
        let outcome = match rows.next() {
            None => read_commands(row, earlier.get(&at), &mut answer),
            Some(_) => Err("it is answered more than once".to_owned()),
        };
        let outcome = outcome.and_then(|()| draft.admit(at, &mut answer.commands));
        answer.reasons.push(row.reason.clone());
        answer.assumptions.push(row.assumption.clone());
        answers.insert(at, answer);
        if let Err(problem) = outcome {
            problems.push(format!("{to}: {problem}"));
            draft.dismiss(at, &mut answers);
        }
    }
    (answers, problems)
}

/// With no commands, those of the step before stand.
fn read_commands(
    row: &FieldReply,
    earlier: Option<&FieldAnswer>,
    answer: &mut FieldAnswer,
) -> Result<(), String> {
    let written = Mapping::from_lines(&row.stl).map_err(|error| error.to_string())?;
    answer.commands = written.commands().cloned().collect();
    if let Some(earlier) = earlier {
        answer.reasons.clone_from(&earlier.reasons);
        answer.assumptions.clone_from(&earlier.assumptions);
        if answer.commands.is_empty() {
            answer.commands.clone_from(&earlier.commands);
        }
    }
    Ok(())
}
