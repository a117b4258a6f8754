//! The three steps: whether the entities match, where each field comes from, and how it converts.

use compound_stl::Mapping;
use serde::Deserialize;

use super::ask::{CheckedAnswer, REPAIRS};
use super::draft::{FieldAnswer, FieldAnswers, LlmDraft};
use super::prompt::Prompts;
use super::{Llm, LlmError};
use crate::Proposal;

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
    stl: Vec<String>,
}

impl Llm {
    pub(super) async fn in_three_steps(&self, draft: &LlmDraft<'_>) -> Result<Proposal, LlmError> {
        let prompts = Prompts { draft, send_samples: self.options.send_samples };
        if !draft.request.same_subject {
            let accept =
                |entity: EntityReply| CheckedAnswer { usable: Some(entity), problems: Vec::new() };
            let entity = self.ask(prompts.entity(), REPAIRS, accept).await?;
            if !entity.same_entity {
                return draft.mismatch(self.client.model(), &entity.reason);
            }
        }

        // Types wait for the last step, since a binding alone rarely has the right one.
        let bind = |fields| {
            let (answers, problems) = read(draft, fields, &FieldAnswers::new());
            CheckedAnswer { usable: Some(answers).filter(|it| !it.is_empty()), problems }
        };
        let bound = self.ask(prompts.fields(), REPAIRS, bind).await?;

        let convert = |fields| {
            let (mut answers, mut problems) = read(draft, fields, &bound);
            problems.extend(draft.drop_invalid(&mut answers));
            CheckedAnswer { usable: Some(answers).filter(|it| !it.is_empty()), problems }
        };
        let answers = self.ask(prompts.values(&bound), REPAIRS, convert).await?;
        draft.finish(self.client.model(), &answers)
    }
}

/// The answers that keep to their own fields, and the problems of the others.
fn read(
    draft: &LlmDraft<'_>,
    FieldsReply { fields }: FieldsReply,
    earlier: &FieldAnswers,
) -> (FieldAnswers, Vec<String>) {
    let (mut answers, mut problems) = (FieldAnswers::new(), Vec::new());
    for &at in &draft.asked {
        let to = draft.fields[at].to.to_string();
        let answer = match Vec::from_iter(fields.iter().filter(|field| field.to == to)).as_slice() {
            [] => Err("it has no answer".to_owned()),
            [field] => read_one(draft, at, field, earlier.get(&at)),
            _ => Err("it is answered more than once".to_owned()),
        };
        match answer {
            Ok(answer) => drop(answers.insert(at, answer)),
            Err(problem) => problems.push(format!("{to}: {problem}")),
        }
    }
    (answers, problems)
}

fn read_one(
    draft: &LlmDraft<'_>,
    at: usize,
    field: &FieldReply,
    earlier: Option<&FieldAnswer>,
) -> Result<FieldAnswer, String> {
    let written = Mapping::from_lines(&field.stl).map_err(|error| error.to_string())?;
    let mut answer = FieldAnswer {
        commands: written.commands().cloned().collect(),
        reasons: vec![field.reason.clone()],
    };
    if let Some(earlier) = earlier {
        answer.reasons.splice(..0, earlier.reasons.iter().cloned());
        if answer.commands.is_empty() {
            answer.commands.clone_from(&earlier.commands);
        }
    }
    draft.admit(at, answer)
}
