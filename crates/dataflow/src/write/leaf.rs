//! A formula, with its inputs resolved.

use compound_schema::Path;
use compound_stl::checked::{Formula, Op, Term, TypeClass};
use compound_stl::value::{Cast, Value, ValueError};

use super::fast_path::FastPath;
use super::run::RecordWriter;
use super::value_writer::ValueWriter;
use super::{LeafInput, WriteOutcome};
use crate::error::{RecordError, RecordResult};
use crate::read::Slot;

#[derive(Debug)]
pub(super) struct Leaf {
    pub fast_path: FastPath,
    pub formula: Formula,
    pub inputs: Vec<LeafInput>,
    pub sink: ValueWriter,
    /// Whether a number in text keeps digits that a double would lose.
    pub exact: bool,
    /// Whether a number in text is read as it is written.
    pub keeps_spelling: bool,
    /// Whether an unset Protobuf field counts as its declared default.
    pub computes: bool,
    pub path: Path,
}

/// Whether a term only moves or casts its input. Arithmetic on a double is done in doubles.
pub(crate) fn keeps_digits(term: &Term) -> bool {
    match term.op {
        Op::Cast(_, Cast::Float | Cast::Double) => false,
        Op::Input(_) | Op::Constant(_) | Op::Cast(..) | Op::Coalesce(_) | Op::Link(..) => {
            term.operands().into_iter().all(keeps_digits)
        }
        _ => term.unless_null().is_some_and(keeps_digits),
    }
}

/// Whether a term hands its input to `lossless`, which has to see what a double would hide.
pub(super) fn keeps_spelling(term: &Term) -> bool {
    match &term.op {
        Op::Call { function, arguments, .. } if function.name == "lossless" => {
            arguments.first().is_some_and(is_input_as_text)
        }
        _ => term.operands().into_iter().any(keeps_spelling),
    }
}

fn is_input_as_text(term: &Term) -> bool {
    match &term.op {
        Op::Input(_) => true,
        Op::Cast(operand, Cast::Text) => is_input_as_text(operand),
        Op::Link(operand, _) => operand.ty.class == TypeClass::Text && is_input_as_text(operand),
        _ => term.unless_null().is_some_and(is_input_as_text),
    }
}

impl<'a> RecordWriter<'a> {
    #[inline(always)]
    pub(super) fn leaf(&mut self, leaf: &'a Leaf) -> RecordResult<WriteOutcome> {
        let slot = leaf.inputs.first().map_or(Slot::Null, |input| self.slot(&input.address));
        if self.out.place(|buffer| leaf.fast_path.write(slot, self.record.input, buffer)) {
            return Ok(WriteOutcome::Value);
        }
        if matches!(slot, Slot::Null | Slot::Absent) && leaf.fast_path.passes_null {
            return Ok(self.no_value(leaf));
        }
        self.evaluate(leaf, slot).map_err(|error| naming_sources(error, leaf))
    }

    #[inline(never)]
    fn evaluate(&mut self, leaf: &'a Leaf, first: Slot) -> RecordResult<WriteOutcome> {
        compound_budget::check();
        if leaf.sink.scalar().is_some_and(|it| it.write_verbatim(self.out, &self.record, first)) {
            return Ok(WriteOutcome::Value);
        }
        let has_failed = |input: &LeafInput| self.slot(&input.address) == Slot::Failed;
        if self.out.notes.is_some() && leaf.inputs.iter().any(has_failed) {
            return Ok(WriteOutcome::LeftOut);
        }
        let value = leaf.formula.term.eval(&|position| {
            let input = &leaf.inputs[position];
            let slot = self.slot(&input.address);
            if leaf.keeps_spelling
                && let Slot::Number(span) | Slot::Json(span) = slot
                && let numeral @ [b'-' | b'0'..=b'9', ..] = span.of(self.record.input)
            {
                return Ok(Value::Text(String::from_utf8_lossy(numeral)));
            }
            let value = input.value(&self.record, slot, [leaf.exact, leaf.computes]);
            value.map_err(|error| ValueError::detailed(error.reason(), error.cause()))
        })?;
        match (first, leaf.sink.scalar()) {
            _ if value.is_null() => Ok(self.no_value(leaf)),
            (Slot::Number(numeral), Some(scalar))
                if scalar.takes_any_numeral() && leaf.formula.term.copied_input() == Some(0) =>
            {
                self.out.bytes.extend_from_slice(numeral.of(self.record.input));
                scalar.check(self.out, &value).map(|()| WriteOutcome::Value)
            }
            _ => leaf.sink.write(self.out, &value),
        }
    }

    fn no_value(&self, leaf: &Leaf) -> WriteOutcome {
        match leaf.formula.origin.map(|origin| self.slot(&leaf.inputs[origin].address)) {
            Some(Slot::Absent) => WriteOutcome::Absent,
            _ => WriteOutcome::Null,
        }
    }
}

#[cold]
fn naming_sources(error: RecordError, leaf: &Leaf) -> RecordError {
    let sources = &leaf.formula.inputs;
    if sources.iter().all(|source| *source == leaf.path) {
        return error;
    }
    error.adding(format_args!(
        " (from {})",
        Vec::from_iter(sources.iter().map(Path::to_string)).join(", ")
    ))
}
