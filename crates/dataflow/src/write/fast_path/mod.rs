//! Fast ways to the bytes of the commonest formulas.
//!
//! A shortcut never fails. Whatever is unusual about a value, it leaves to `eval` and the sink,
//! which define the result and word the errors.

mod numeric;

use compound_schema::model::{AvroType, Encoding, Kind, Type};
use compound_stl::checked::{Op, Term};
use compound_stl::value::{DOUBLE_DIGITS, Value};
use numeric::{NumericOp, NumericPipeline};

use super::WriteOutcome;
use super::output::{OutputBuffer, Snippet};
use super::slice_writer::{self, PrimitiveEncoding};
use super::value_writer::ValueWriter;
use crate::binary::Span;
use crate::csv_text::needs_quotes;
use crate::json_text::plain_length;
use crate::names::NameIndex;
use crate::read::Slot;

/// For a formula of at most one input.
#[derive(Clone, Debug, Default)]
pub(super) struct FastPath {
    /// Each turns a slot into another, and the last goes to the output.
    links: Vec<NumericOp>,
    ending: FastPathOutput,
    /// The result for a null input, which is where a DEFAULT shows.
    pub when_null: Option<Snippet>,
    /// Whether a null input gives null.
    pub passes_null: bool,
}

#[derive(Clone, Debug, Default)]
#[repr(u8)]
enum FastPathOutput {
    #[default]
    None,
    /// The result for each symbol of an enum, or for false and true.
    Table(Vec<Option<Snippet>>),
    /// The result for each text that a LINK lists.
    Lookup(Box<NameIndex>, Vec<Option<Snippet>>),
    Integer {
        notation: PrimitiveEncoding,
        min: i64,
        max: i64,
    },
    Float(PrimitiveEncoding),
    /// `verbatim` if a number in text may be copied, and `exact` if an integer keeps its digits.
    Double {
        notation: PrimitiveEncoding,
        verbatim: bool,
        exact: bool,
        min: f64,
        max: f64,
    },
    Text(PrimitiveEncoding),
    /// In a binary format, after their length.
    Bytes(PrimitiveEncoding),
}

impl FastPath {
    pub fn new(term: &Term, source: Option<&Type>, sink: &ValueWriter) -> Self {
        let eval = |input: &Value<'static>| term.eval(&|_| Ok(input.clone())).ok();
        let result = |input: Value<'static>| {
            let mut out = OutputBuffer::default();
            (sink.write(&mut out, &eval(&input)?) == Ok(WriteOutcome::Value))
                .then(|| out.bytes.into())
        };
        let text = |text: &str| result(text.to_owned().into());
        let (links, ending) = match source {
            Some(Type { kind: Kind::Enum(symbols), .. }) => {
                (Vec::new(), FastPathOutput::Table(symbols.names().map(text).collect()))
            }
            Some(Type { kind: Kind::Boolean, .. }) => (
                Vec::new(),
                FastPathOutput::Table([false, true].map(|it| result(it.into())).into()),
            ),
            Some(source) => match (chain(term, source, sink), listed_texts(term)) {
                (None, keys) if source.kind == Kind::String && !keys.is_empty() => {
                    let names = NameIndex::new(keys.iter().copied()).into();
                    (
                        Vec::new(),
                        FastPathOutput::Lookup(names, keys.into_iter().map(text).collect()),
                    )
                }
                (chain, _) => chain.unwrap_or_default(),
            },
            None => Default::default(),
        };
        let passes_null = eval(&Value::Null) == Some(Value::Null);
        Self { links, ending, when_null: result(Value::Null), passes_null }
    }

    pub fn is_of_use(&self) -> bool {
        !matches!(self.ending, FastPathOutput::None) || self.when_null.is_some() || self.passes_null
    }

    /// Writes the result into a slice, by [`slice_writer`], or gives up.
    #[inline(always)]
    pub fn write(&self, slot: Slot, input: &[u8], buffer: &mut [u8]) -> Option<usize> {
        if let Slot::Null | Slot::Absent = slot {
            return self.when_null.as_ref()?.write(buffer);
        }
        self.write_value(slot, input, buffer, None)
    }

    /// It gives up on null. A caller that has the notation as a constant says so in `known`.
    #[inline(always)]
    pub fn write_value(
        &self,
        mut slot: Slot,
        input: &[u8],
        buffer: &mut [u8],
        known: Option<PrimitiveEncoding>,
    ) -> Option<usize> {
        if !self.links.is_empty() {
            slot = numeric::follow(&self.links, slot, input)?;
        }
        self.ending.write(slot, input, buffer, known)
    }
}

/// The texts that are listed by a LINK of the input itself.
fn listed_texts(term: &Term) -> Vec<&str> {
    match &term.op {
        Op::Link(operand, link) if matches!(operand.op, Op::Input(_)) => (link.pairs.iter())
            .filter_map(|(key, _)| if let Value::Text(text) = key { Some(&**text) } else { None })
            .collect(),
        _ => term.operands().first().map_or(Vec::new(), |first| listed_texts(first)),
    }
}

fn chain(
    term: &Term,
    source: &Type,
    sink: &ValueWriter,
) -> Option<(Vec<NumericOp>, FastPathOutput)> {
    let scalar = sink.scalar().filter(|scalar| scalar.wrapper().is_none())?;
    let (limits, is_guarded) = (&scalar.ty.limits, scalar.guard.is_some());
    let (min, max) = (limits.minimum.unwrap_or(f64::MIN), limits.maximum.unwrap_or(f64::MAX));
    let notation = scalar.notation;
    let integer = |range: std::ops::RangeInclusive<i128>| {
        let (low, high) = range.into_inner();
        let range = low.max(min.ceil() as i128)..=high.min(max.floor() as i128);
        let (min, max) = numeric::narrowed(range).into_inner();
        FastPathOutput::Integer { notation, min, max }
    };
    let ending = match scalar.ty.kind {
        _ if !limits.allowed.is_empty() => return None,
        Kind::Integer(width) => integer(width.range()),
        Kind::Float if scalar.takes_any_numeral() => return None,
        Kind::Double => {
            let exact = scalar.ty.encoding == Encoding::Json;
            FastPathOutput::Double {
                notation,
                min,
                max,
                verbatim: scalar.is_text() && !is_guarded,
                exact,
            }
        }
        _ if is_guarded => return None,
        Kind::Float => FastPathOutput::Float(notation),
        Kind::String => FastPathOutput::Text(notation),
        Kind::Bytes
        | Kind::Decimal { .. }
        | Kind::Date
        | Kind::Time(_)
        | Kind::Timestamp { .. }
            if scalar.is_verbatim && !scalar.is_text() && is_delimited(&scalar.ty) =>
        {
            FastPathOutput::Bytes(notation)
        }
        Kind::Date | Kind::Time(_) | Kind::Timestamp { .. } => match scalar.ty.encoding {
            Encoding::Avro { .. } => integer(i128::MIN..=i128::MAX),
            Encoding::Json => FastPathOutput::Text(notation),
            Encoding::Protobuf(_) => return None,
        },
        _ => return None,
    };
    let (mut links, mut ending) =
        (NumericPipeline::of(term, source)?.ending_in(&scalar.ty)?, ending);
    if let (Some(NumericOp::Within(range)), FastPathOutput::Integer { min, max, .. }) =
        (links.last(), &mut ending)
    {
        (*min, *max) = (*range.start().max(min), *range.end().min(max));
        links.pop();
    }
    Some((links, ending))
}

fn is_delimited(ty: &Type) -> bool {
    matches!(ty.encoding, Encoding::Avro { ty: AvroType::Bytes, .. } | Encoding::Protobuf(_))
}

impl FastPathOutput {
    #[inline(always)]
    fn write(
        &self,
        slot: Slot,
        input: &[u8],
        buffer: &mut [u8],
        known: Option<PrimitiveEncoding>,
    ) -> Option<usize> {
        let settled = |notation| known.unwrap_or(notation);
        match (self, slot) {
            (&Self::Integer { notation, min, max }, Slot::Integer(integer)) => settled(notation)
                .integer(buffer, (min..=max).contains(&integer).then_some(integer)?),
            (&Self::Text(notation), Slot::Text(span) | Slot::Plain(span)) => {
                text(settled(notation), span, matches!(slot, Slot::Plain(_)), input, buffer)
            }
            (&Self::Bytes(notation), Slot::Bytes(span)) => {
                text(notation, span, false, input, buffer)
            }
            (&Self::Double { notation, min, max, .. }, Slot::Double(double)) => {
                let double = double.get();
                settled(notation).double(buffer, (min..=max).contains(&double).then_some(double)?)
            }
            (Self::Double { verbatim: true, .. }, Slot::Number(numeral)) => {
                slice_writer::copy(buffer, input.get(numeral.start()..)?, numeral.len())
            }
            (Self::Double { exact: true, .. }, Slot::Number(it))
                if it.len() > DOUBLE_DIGITS || it.of(input).iter().any(u8::is_ascii_alphabetic) =>
            {
                None
            }
            (&Self::Double { notation, min, max, exact, .. }, _) => {
                let double = numeric::double(slot, input).filter(|it| (min..=max).contains(it))?;
                match slot {
                    Slot::Integer(integer) if exact => settled(notation).integer(buffer, integer),
                    Slot::Number(it) if exact => {
                        slice_writer::copy(buffer, input.get(it.start()..)?, it.len())
                    }
                    _ => settled(notation).double(buffer, double),
                }
            }
            (&Self::Float(notation), _) => {
                let float = numeric::double(slot, input)? as f32;
                settled(notation).float(buffer, float.is_finite().then_some(float)?)
            }
            (Self::Table(results), Slot::Symbol(position)) => {
                results[position].as_ref()?.write(buffer)
            }
            (Self::Table(results), Slot::False) => results[0].as_ref()?.write(buffer),
            (Self::Table(results), Slot::True) => results[1].as_ref()?.write(buffer),
            (Self::Lookup(keys, results), Slot::Text(text) | Slot::Plain(text)) => {
                results[keys.position(text.of(input))?].as_ref()?.write(buffer)
            }
            _ => None,
        }
    }
}

/// Gives up on text that needs escapes or quotes.
#[inline(always)]
fn text(
    notation: PrimitiveEncoding,
    span: Span,
    is_plain: bool,
    input: &[u8],
    buffer: &mut [u8],
) -> Option<usize> {
    let (source, length) = (input.get(span.start()..)?, span.len());
    match notation {
        PrimitiveEncoding::Json if is_plain || plain_length(span.of(input)) == length => {
            let (quote, buffer) = buffer.split_first_mut()?;
            slice_writer::copy(buffer, source, length)?;
            (*quote, *buffer.get_mut(length)?) = (b'"', b'"');
            Some(length + 2)
        }
        PrimitiveEncoding::Csv if !needs_quotes(span.of(input)) => {
            slice_writer::copy(buffer, source, length)
        }
        PrimitiveEncoding::Json | PrimitiveEncoding::Csv => None,
        _ => {
            let prefix = notation.length(buffer, length)?;
            Some(prefix + slice_writer::copy(buffer.get_mut(prefix..)?, source, length)?)
        }
    }
}
