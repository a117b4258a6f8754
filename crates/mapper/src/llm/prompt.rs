//! All that is sent to a model. Our words are in the system prompt, and users' only in the JSON.

use compound_schema::Description;
use compound_stl::syntax::Command;
use compound_stl::{Mapping, functions};
use serde_json::{Map, Value as Json, json};

use super::client::Chat;
use super::draft::{FieldAnswers, LlmDraft};
use crate::{FieldCandidate, MapperSchema};

const ROLE: &str = include_str!("prompts/role.md");
const LANGUAGE: &str = include_str!("prompts/language.md");
const MAX_SAMPLES: usize = 5;
const MAX_CANDIDATES: usize = 5;

pub(super) struct Prompts<'d> {
    pub draft: &'d LlmDraft<'d>,
    pub send_samples: bool,
}

impl Prompts<'_> {
    pub fn entity(&self) -> Chat {
        let shape =
            object(json!({"reason": {"type": "string"}, "same_entity": {"type": "boolean"}}));
        self.chat("match", &[ROLE, include_str!("prompts/match.md")], json!({}), shape)
    }

    pub fn fields(&self) -> Chat {
        let row = |at: usize| {
            let candidates = self.draft.candidates(at).take(MAX_CANDIDATES);
            let candidates = Vec::from_iter(candidates.map(|it| self.candidate(it)));
            json!({"to": self.draft.fields[at].to, "candidates": candidates})
        };
        let settled =
            self.draft.settled().map(|field| json!({"to": field.to, "from": field.chosen.from}));
        let data = json!({"settled": Vec::from_iter(settled), "decide": self.rows(row)});
        self.chat(
            "fields",
            &[ROLE, LANGUAGE, include_str!("prompts/fields.md")],
            data,
            commands_shape(),
        )
    }

    pub fn values(&self, answers: &FieldAnswers) -> Chat {
        let row = |at: usize| {
            let so_far = match answers.get(&at).filter(|answer| !answer.commands.is_empty()) {
                Some(answer) => json!({"stl": answer.lines()}),
                None => json!(self.draft.candidates(at).next().map(|it| self.candidate(it))),
            };
            json!({"to": self.draft.fields[at].to, "so_far": so_far})
        };
        let system = [ROLE, LANGUAGE, &function_list(), include_str!("prompts/values.md")];
        self.chat("values", &system, json!({"decide": self.rows(row)}), commands_shape())
    }

    pub fn baseline(&self) -> Chat {
        let text = json!({"type": "string"});
        let field = object(json!({"to": text, "from": list(&text), "transformation": text}));
        let shape = object(json!({"same_entity": {"type": "boolean"}, "fields": list(&field)}));
        let data = json!({"decide": self.rows(|at| json!({"to": self.draft.fields[at].to}))});
        self.chat(
            "baseline",
            &[ROLE, include_str!("prompts/baseline.md"), &function_list()],
            data,
            shape,
        )
    }

    fn rows(&self, row: impl Fn(usize) -> Json) -> Json {
        self.draft.asked.iter().copied().map(row).collect()
    }

    fn chat(&self, name: &'static str, system: &[&str], task: Json, shape: Json) -> Chat {
        let request = self.draft.request;
        let mut data = Map::new();
        data.insert("source".into(), self.side(request.source));
        data.insert("target".into(), self.side(request.target));
        data.extend(task.as_object().cloned().unwrap_or_default());
        // Local servers read `<|…|>` in a message as the chat format's own markers.
        let data = Json::Object(data).to_string().replace("<|", r"\u003c|");
        Chat { name, system: system.join("\n"), turns: vec![data], shape }
    }

    fn side(&self, side: MapperSchema<'_>) -> Json {
        let mut described = json!(Description::of(side.model));
        if self.send_samples && !side.samples.is_empty() {
            described["samples"] = side.samples.iter().take(MAX_SAMPLES).cloned().collect();
        }
        described
    }

    /// The mapper's evidence and its literals may quote samples, so they go only where those may.
    fn candidate(&self, candidate: &FieldCandidate) -> Json {
        let request = self.draft.request;
        let may_quote = self.send_samples
            || request.source.samples.is_empty() && request.target.samples.is_empty();
        let mut shown = json!({"from": candidate.from});
        if may_quote || !has_literals(&candidate.lines) {
            shown["stl"] = json!(candidate.lines);
        }
        if may_quote {
            shown["evidence"] = json!(candidate.evidence);
            shown["doubts"] = json!(candidate.doubts);
        }
        shown
    }
}

fn has_literals(lines: &[String]) -> bool {
    use Command::{Add, Apply, Cast, Copy, Rename, Scale, Shift};
    let is_plain = |command: &Command| {
        matches!(
            command,
            Copy(_)
                | Rename { .. }
                | Add { .. }
                | Cast { .. }
                | Scale { .. }
                | Shift { .. }
                | Apply { .. }
        )
    };
    !Mapping::from_lines(lines).is_ok_and(|mapping| mapping.commands().all(is_plain))
}

fn function_list() -> String {
    let lines = functions::examples().map(|(call, result)| format!("{call} = {result}\n"));
    format!(
        "# Functions\n\nBesides SQL's operators, CASE and CAST, there are these alone:\n\n{}",
        String::from_iter(lines)
    )
}

/// The reason comes before the commands, so that it leads to them rather than excuses them.
fn commands_shape() -> Json {
    let text = json!({"type": "string"});
    object(
        json!({"fields": list(&object(json!({"to": text, "reason": text, "stl": list(&text)})))}),
    )
}

/// Structured output wants each object closed, and each of its properties required.
fn object(properties: Json) -> Json {
    let required = Vec::from_iter(properties.as_object().into_iter().flat_map(Map::keys));
    json!({"type": "object", "properties": properties, "required": required, "additionalProperties": false})
}

fn list(item: &Json) -> Json {
    json!({"type": "array", "items": item})
}
