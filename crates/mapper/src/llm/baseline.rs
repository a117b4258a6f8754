//! The baseline: one prompt that knows nothing of STL, and no second chance.
//!
//! Its SQL expressions are put into STL here, so that they can be run and scored like any mapping.

use compound_api::MappingReport;
use compound_stl::Mapping;
use compound_stl::syntax::TypeName;
use serde::Deserialize;

use super::ask::CheckedAnswer;
use super::draft::{FieldAnswer, FieldAnswers, LlmDraft, mismatch};
use super::prompt::Prompts;
use super::{Llm, LlmError};

#[derive(Deserialize)]
struct BaselineAnswer {
    same_entity: bool,
    fields: Vec<BaselineField>,
}

#[derive(Deserialize)]
struct BaselineField {
    to: String,
    from: Vec<String>,
    transformation: String,
}

impl Llm {
    pub(super) async fn in_one_prompt(
        &self,
        draft: &LlmDraft<'_>,
    ) -> Result<MappingReport, LlmError> {
        let prompts = Prompts::new(draft, self.options.send_samples);
        let judge = |plain: BaselineAnswer| {
            if !plain.same_entity && !draft.request.same_subject {
                return CheckedAnswer { usable: Some(None), problems: Vec::new() };
            }
            let answers = translate(draft, &plain.fields);
            CheckedAnswer {
                usable: (!answers.is_empty()).then_some(Some(answers)),
                problems: Vec::new(),
            }
        };
        match self.ask(prompts.baseline(), 0, judge).await? {
            Some(answers) => draft.finish(self.model(), &answers),
            None => mismatch(self.model(), "it was not asked why"),
        }
    }
}

/// The model was not told that STL spells out casts, so a field that fails without one gets one.
fn translate(draft: &LlmDraft<'_>, fields: &[BaselineField]) -> FieldAnswers {
    let mut answers = FieldAnswers::new();
    for cast in [false, true] {
        for &at in &draft.asked {
            let path = draft.path(at);
            let to = path.to_string();
            let field =
                fields.iter().find(|field| field.to == to).filter(|_| !answers.contains_key(&at));
            let Some((field, place)) = field.zip(draft.request.target.model.place(path)) else {
                continue;
            };
            let ty = TypeName::of(&place.ty.kind);
            let mut lines = field.binding(at, ty);
            lines.extend(cast.then(|| format!("CAST {to} TO {ty}")));
            let Ok(written) = Mapping::from_lines(lines) else { continue };
            let mut commands = Vec::from_iter(written.commands().cloned());
            if draft.admit(at, &mut commands).is_ok() {
                answers.insert(at, FieldAnswer { commands, ..FieldAnswer::default() });
            }
        }
        draft.dismiss_invalid(&mut answers);
    }
    answers
}

impl BaselineField {
    fn binding(&self, at: usize, ty: TypeName) -> Vec<String> {
        let (to, expression) = (&self.to, self.transformation.trim().replace(['\r', '\n'], " "));
        match (self.from.as_slice(), expression.to_lowercase().as_str()) {
            ([], "") => vec![format!("MISSING {to} 'the LLM found no source'")],
            ([], "null") => vec![format!("ADD {to} TYPE {ty}")],
            ([from], "" | "x1") => vec![format!("RENAME {from} TO {to}")],
            (from, _) => {
                let parameters =
                    Vec::from_iter((1..=from.len()).map(|n| format!("x{n}"))).join(", ");
                vec![
                    format!("GEN field_{at}({parameters}) AS {expression}"),
                    format!("APPLY field_{at}({}) TO {to}", from.join(", ")),
                ]
            }
        }
    }
}
