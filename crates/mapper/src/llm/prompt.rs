//! All that is sent to a model. Our words are in the system prompt, and users' only in the JSON.

use compound_api::CandidateReport;
use compound_schema::Description;
use compound_schema::model::Presence;
use compound_stl::functions;
use serde_json::{Map, Value as Json, json};

use super::client::Chat;
use super::draft::{FieldAnswers, LlmDraft};
use super::redaction::Redaction;
use crate::MapperSchema;

const ROLE: &str = include_str!("prompts/role.md");
const LANGUAGE: &str = include_str!("prompts/language.md");
const ASSUMPTIONS: &str = include_str!("prompts/assumptions.md");
const MAX_SAMPLES: usize = 5;
const MAX_CANDIDATES: usize = 5;

pub(super) struct Prompts<'d> {
    draft: &'d LlmDraft<'d>,
    send_samples: bool,
    /// For samples that may not be sent.
    redaction: Option<Redaction>,
}

impl<'d> Prompts<'d> {
    pub fn new(draft: &'d LlmDraft<'d>, send_samples: bool) -> Self {
        let redaction = Redaction::of(draft.request).filter(|_| !send_samples);
        Self { draft, send_samples, redaction }
    }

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
        self.chat_in_stl("fields", include_str!("prompts/fields.md"), data)
    }

    pub fn values(&self, answers: &FieldAnswers) -> Chat {
        let row = |at: usize| {
            let so_far = match answers.get(&at).filter(|answer| !answer.commands.is_empty()) {
                Some(answer) => json!({"stl": answer.lines()}),
                None => json!(self.draft.candidates(at).next().map(|it| self.candidate(it))),
            };
            json!({"to": self.draft.fields[at].to, "so_far": so_far})
        };
        let check = self.draft.disputable.iter().map(|&at| &self.draft.fields[at]);
        let check = check.map(|field| json!({"to": field.to, "stl": self.lines(&field.chosen)}));
        let data = json!({"decide": self.rows(row), "check": Vec::from_iter(check)});
        self.chat_in_stl("values", include_str!("prompts/values.md"), data)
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

    fn chat_in_stl(&self, name: &'static str, task: &str, data: Json) -> Chat {
        let system = [ROLE, LANGUAGE, &function_list(), task, ASSUMPTIONS];
        self.chat(name, &system, data, commands_shape())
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
        let description = Description::of(side.model);
        let mut described = json!(description);
        let rows = described["fields"].as_array_mut().into_iter().flatten();
        for (shown, row) in rows.filter_map(Json::as_object_mut).zip(&description.fields) {
            let field = side.model.place(&row.path).and_then(|place| place.own_field());
            let presence = match field.map(|field| field.presence) {
                _ if row.optional => "optional",
                Some(Presence::Implicit) => "implicit",
                _ => "required",
            };
            shown.shift_remove("optional");
            shown.insert("presence".into(), presence.into());
        }
        if self.send_samples && !side.samples.is_empty() {
            described["samples"] = side.samples.iter().take(MAX_SAMPLES).cloned().collect();
        }
        described
    }

    /// The mapper's evidence may quote samples, so it goes only where those may.
    fn candidate(&self, candidate: &CandidateReport) -> Json {
        let mut shown = json!({"from": candidate.from, "stl": self.lines(candidate)});
        if self.redaction.is_none() {
            shown["evidence"] = json!(candidate.evidence);
            shown["doubts"] = json!(candidate.doubts);
        }
        shown
    }

    fn lines(&self, candidate: &CandidateReport) -> Vec<String> {
        match &self.redaction {
            Some(redaction) => candidate.stl.iter().map(|line| redaction.line(line)).collect(),
            None => candidate.stl.clone(),
        }
    }
}

fn function_list() -> String {
    let lines = functions::usages().map(|usage| usage + "\n");
    format!(
        "# Functions\n\nBesides SQL's operators, CASE and CAST, there are these alone:\n\n{}",
        String::from_iter(lines)
    )
}

/// The reason comes before the commands, so that it leads to them rather than excuses them.
fn commands_shape() -> Json {
    let text = json!({"type": "string"});
    let field = object(json!({"to": text, "reason": text, "assumption": text, "stl": list(&text)}));
    object(json!({"fields": list(&field)}))
}

/// Structured output wants each object closed, and each of its properties required.
fn object(properties: Json) -> Json {
    let required = Vec::from_iter(properties.as_object().into_iter().flat_map(Map::keys));
    json!({"type": "object", "properties": properties, "required": required, "additionalProperties": false})
}

fn list(item: &Json) -> Json {
    json!({"type": "array", "items": item})
}
