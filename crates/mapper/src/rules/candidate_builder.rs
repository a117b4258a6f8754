//! One field's lines of STL in the making, with the reasons for them.

use std::fmt::Display;

use compound_gate::units::{Conversion, shortest};
use compound_schema::model::{IntegerType, Kind};
use compound_schema::{Path, PathSegment};
use compound_stl::checked::TypeClass;
use compound_stl::syntax::{Command, Literal, TypeName};
use compound_stl::value::Exact;
use foldhash::HashSet;
use heck::ToSnakeCase;
use serde_json::Value as Json;

use super::RuleContext;
use crate::profile::{ColumnProfile, NumberNotation};
use crate::{Effect, FieldCandidate};

/// Words that are less alike than this are no reason for a candidate.
const LEAST_SUPPORT: f32 = 0.3;

pub(crate) struct CandidateBuilder<'t> {
    pub context: &'t RuleContext<'t>,
    /// The target leaf.
    pub field: &'t ColumnProfile,
    /// What the value is to be: that leaf, each of its values, or the number that it is a part of.
    pub target: &'t ColumnProfile,
    /// What the steps act on: the target field, or each of its elements.
    pub to: Path,
    /// The type of the value so far.
    pub held: TypeClass,
    /// The most decimal places that it can have, if that is known.
    pub places: Option<u32>,
    pub from: Vec<Path>,
    pub lines: Vec<String>,
    functions: usize,
    /// Whether every value that the target can hold comes through as it is.
    pub keeps_values: bool,
    /// How far names and descriptions bear out what a generator has picked, from 0 to 1.
    pub support: f32,
    /// How many of the doubts are about what is assumed. The others are about what is lost.
    pub assumptions: usize,
    pub evidence: Vec<String>,
    pub doubts: Vec<String>,
}

impl<'t> CandidateBuilder<'t> {
    pub fn new(context: &'t RuleContext<'t>, field: &'t ColumnProfile) -> Self {
        Self {
            context,
            field,
            target: context.described_by(field),
            to: field.path().clone(),
            held: TypeClass::Null,
            places: None,
            from: Vec::new(),
            lines: Vec::new(),
            functions: 0,
            keeps_values: true,
            support: 1.0,
            assumptions: 0,
            evidence: Vec::new(),
            doubts: Vec::new(),
        }
    }

    pub fn note(&mut self, evidence: impl Into<String>) {
        self.evidence.push(evidence.into());
    }

    /// States what the schemas do not prove.
    pub fn assume(&mut self, doubt: impl Into<String>) {
        self.assumptions += 1;
        self.doubts.push(doubt.into());
    }

    /// States how a value may be refused, rounded, merged or dropped.
    pub fn lose(&mut self, doubt: impl Into<String>) {
        self.doubts.push(doubt.into());
    }

    /// The best supported of `scored`, whose score the ranker then sees.
    pub fn pick<T>(&mut self, scored: impl Iterator<Item = (T, f32)>) -> Option<T> {
        let scored = scored.map(|(item, score)| ((item, score), score));
        let (item, score) = super::context::best(scored, LEAST_SUPPORT)?;
        self.support = self.support.min(score);
        Some(item)
    }

    /// Binds the field to the source place `from`, whose values are as `source` describes.
    pub fn take(&mut self, from: Path, source: &ColumnProfile) {
        self.lines.push(Command::take(from.clone(), self.to.clone()).to_string());
        self.from = vec![from];
        self.held = TypeClass::of(&source.column.ty);
        self.places = match source.notation {
            Some(NumberNotation::Text { places, .. }) => places.map(|places| places as u32),
            _ => self.held.scale(),
        };
    }

    /// Binds the whole list instead, where its elements turned out to need no step.
    pub fn take_whole(&mut self, source: &ColumnProfile) {
        self.to = self.field.path().clone();
        self.lines.clear();
        self.take(source.path().clone(), source);
    }

    /// Binds the field to a literal, or with `None` to null.
    pub fn add(&mut self, value: Option<&Json>) {
        let ty = match &self.field.column {
            column if column.is_list => TypeName::Array,
            column => TypeName::of(column.stored_kind()),
        };
        self.lines.push(Command::Add { to: self.to.clone(), ty }.to_string());
        value.into_iter().for_each(|value| self.default(value));
    }

    pub fn missing(&mut self, why: &str) {
        self.lines.push(Command::Missing { to: self.to.clone(), why: why.to_owned() }.to_string());
    }

    /// Binds the field to `body`, in which `$1`, `$2` and so on stand for the arguments.
    pub fn compute(&mut self, arguments: &[&Path], body: &str, held: TypeClass) {
        let mut names: Vec<String> = Vec::new();
        for argument in arguments {
            let name = identifier(argument.names().next_back().unwrap_or_default());
            names.push(if names.contains(&name) {
                format!("{name}_{}", names.len() + 1)
            } else {
                name
            });
        }
        let function = self.define(&names, body);
        (self.from, self.places) = (arguments.iter().copied().cloned().collect(), held.scale());
        self.step(format!("APPLY {function}({}) TO {}", listed(&self.from), self.to), held);
    }

    /// Runs `body` on the value so far, for which `$1` stands.
    pub fn apply(&mut self, body: &str, held: TypeClass) {
        let function = self.define(&["value".to_owned()], body);
        self.call(&function, held);
    }

    pub fn call(&mut self, function: &str, held: TypeClass) {
        self.step(format!("APPLY {function} TO {}", self.to), held);
    }

    pub fn cast(&mut self, ty: TypeName, held: TypeClass) {
        let is_narrower = match (&self.held, &held) {
            (TypeClass::Integer(own), TypeClass::Integer(other)) => {
                *own != IntegerType::Unbounded && own.range().end() > other.range().end()
            }
            _ => false,
        };
        let own_places = self.held.scale().filter(|_| self.places.is_none()).or(self.places);
        let rounds = held.scale().is_some_and(|kept| own_places.is_none_or(|own| own > kept))
            || (&self.held, &held) == (&TypeClass::Double, &TypeClass::Float);
        if rounds && (self.held.is_number() || own_places.is_some()) {
            self.lose(format!("it is rounded to {ty}"));
        } else if is_narrower {
            self.lose(format!("a value that does not fit in {ty} is refused"));
        }
        self.command(Command::Cast { to: self.to.clone(), ty, epoch: None }, held);
    }

    pub fn command(&mut self, command: Command, held: TypeClass) {
        self.step(command.to_string(), held);
    }

    pub fn scale(&mut self, conversion: Conversion) {
        let Conversion { scale, shift } = conversion;
        let is_short = |number: Exact| number.reduced().scale().is_some_and(|places| places < 4);
        // Fahrenheit reads better as "less 32, times 5/9" than as "times 5/9, less 160/9".
        let before = scale.reciprocal().and_then(|inverse| shift.checked_mul(inverse));
        let before = before.filter(|&before| !is_short(shift) && is_short(before));
        self.shift(before.unwrap_or(0_i64.into()));
        if scale.numerator() != scale.denominator() {
            let by = shortest(scale);
            let step = self.places.and_then(|places| Exact::decimal(1, places)?.checked_mul(by));
            self.places = step.and_then(|step| shortest(step).scale());
            self.command(Command::Scale { to: self.to.clone(), by }, self.after_arithmetic(by));
        }
        if before.is_none() {
            self.shift(shift);
        }
    }

    pub fn link(&mut self, pairs: Vec<(Json, Json)>) {
        let mut results = HashSet::default();
        if let Some((_, result)) = pairs.iter().find(|(_, result)| !results.insert(result)) {
            self.lose(format!("several values become {result}"));
        }
        let pairs = pairs.iter().map(|(key, result)| (key.into(), result.into())).collect();
        self.command(Command::Link { to: self.to.clone(), pairs, otherwise: None }, self.wanted());
    }

    pub fn nulls(&mut self, values: &[Json]) {
        let values = values.iter().map(Literal::from).collect();
        self.command(Command::Nulls { to: self.to.clone(), values }, self.held.clone());
    }

    pub fn default(&mut self, value: &Json) {
        let to = self.field.path().clone();
        self.lines.push(Command::Default { to, value: value.into() }.to_string());
    }

    /// Casts the value to the target's type, unless it only widens.
    pub fn fit(&mut self) {
        let (held, kind) = (&self.held, self.target.kind());
        let fits = match kind {
            Kind::Integer(IntegerType::I32) => *held == TypeClass::INT,
            Kind::Integer(_) => held.scale() == Some(0),
            Kind::Float => held.is_number() && *held != TypeClass::Double,
            Kind::Double => held.is_number(),
            Kind::Decimal { scale, .. } => held.scale().is_some_and(|own| own <= *scale),
            Kind::String => held.is_text(),
            Kind::Any | Kind::Union(_) => true,
            _ => match held.moment().zip(self.wanted().moment()) {
                Some((own, wanted)) => own.join(wanted) == Some(wanted),
                None => *held == self.wanted(),
            },
        };
        if !fits {
            self.cast(TypeName::of(kind), self.wanted());
        }
    }

    /// Makes the steps from here on act on each element of the target.
    pub fn for_each(&mut self, step: PathSegment) {
        self.to = self.to.join(step);
    }

    pub fn finish(self, effect: Effect) -> FieldCandidate {
        let Self { from, lines, evidence, doubts, .. } = self;
        FieldCandidate { from, lines, effect, confidence: 1.0, evidence, doubts }
    }

    fn wanted(&self) -> TypeClass {
        TypeClass::of(&self.target.column.ty)
    }

    fn shift(&mut self, by: Exact) {
        if by.numerator() != 0 {
            let by = shortest(by);
            self.places = self.places.zip(by.scale()).map(|(own, added)| own.max(added));
            self.command(Command::Shift { to: self.to.clone(), by }, self.after_arithmetic(by));
        }
    }

    fn after_arithmetic(&self, operand: Exact) -> TypeClass {
        match self.held {
            TypeClass::Float | TypeClass::Double => TypeClass::Double,
            TypeClass::Integer(_) if operand.scale() == Some(0) => TypeClass::LONG,
            _ => TypeClass::Exact { scale: None },
        }
    }

    fn step(&mut self, line: String, held: TypeClass) {
        self.lines.push(line);
        (self.held, self.keeps_values) = (held, false);
    }

    fn define(&mut self, parameters: &[String], body: &str) -> String {
        self.functions += 1;
        let stem = self.context.function_stem(self.field);
        let name = match self.functions {
            1 => format!("{stem}_of"),
            count => format!("{stem}_of_{count}"),
        };
        self.lines.push(format!(
            "GEN {name}({}) AS {}",
            parameters.join(", "),
            filled_in(body, parameters)
        ));
        name
    }
}

/// `body` with a name in the place of each `$1` that is outside quotes.
fn filled_in(body: &str, names: &[String]) -> String {
    let fill = |code: &str| {
        let numbered = names.iter().enumerate().rev();
        numbered
            .fold(code.to_owned(), |code, (at, name)| code.replace(&format!("${}", at + 1), name))
    };
    let parts = body
        .split('\'')
        .enumerate()
        .map(|(at, part)| if at % 2 == 0 { fill(part) } else { part.to_owned() });
    Vec::from_iter(parts).join("'")
}

/// A name that needs no quotes in an expression.
pub(super) fn identifier(name: &str) -> String {
    const RESERVED: [&str; 17] = [
        "and", "as", "between", "case", "cast", "else", "end", "false", "in", "is", "like", "not",
        "null", "or", "then", "true", "when",
    ];
    let name: String =
        name.to_snake_case().chars().filter(|c| c.is_ascii_alphanumeric() || *c == '_').collect();
    let plain = name.starts_with(|first: char| first.is_ascii_alphabetic())
        && !RESERVED.contains(&name.as_str());
    if plain { name } else { format!("the_{name}") }
}

pub(super) fn quoted(text: &str) -> String {
    Literal::Text(text.to_owned()).to_string()
}

pub(crate) fn listed(items: impl IntoIterator<Item = impl Display>) -> String {
    Vec::from_iter(items.into_iter().map(|item| item.to_string())).join(", ")
}
