//! The built-in functions.

mod array;
mod number;
pub(super) mod text;
mod time;
mod time_format;

use compound_schema::Path;
use compound_stl::checked::Term;
use compound_stl::value::{Cast, Operator, Rounding, Value};

use super::{FROM_BASE64, NOT, Repr, Typed, known};
use crate::ExportedCode;
use crate::code::{Code, EngineTemplate};
use crate::context::{Block, ExportContext};

pub(crate) const TO_BASE64: EngineTemplate = EngineTemplate::new(
    "to_base64(#0)",
    "replace(encode(#0, 'base64'), chr(10), '')",
    "regexp_replace(base64(#0), '[^!-z]', '')",
    "#0",
);
const TO_HEX: EngineTemplate = EngineTemplate::new(
    "lower(hex(#0))",
    "encode(#0, 'hex')",
    "lower(hex(#0))",
    EngineTemplate::NONE,
);
const FROM_HEX: EngineTemplate =
    EngineTemplate::new("unhex(#0)", "decode(#0, 'hex')", "unhex(#0)", EngineTemplate::NONE);
const BASE64: &str =
    "^([A-Za-z0-9+\\x2f]{4})*([A-Za-z0-9+\\x2f][AQgw]==|[A-Za-z0-9+\\x2f]{2}[AEIMQUYcgkosw048]=)?$";

/// A call whose arguments are turned into code as its function asks for them.
struct Call<'c, 'm> {
    context: &'c ExportContext<'m>,
    name: &'static str,
    arguments: &'c [Term],
    inputs: &'c [Path],
}

impl ExportContext<'_> {
    pub(super) fn function(
        &self,
        name: &'static str,
        arguments: &[Term],
        inputs: &[Path],
    ) -> ExportedCode<Typed> {
        let call = Call { context: self, name, arguments, inputs };
        for family in [text::call, number::call, array::call, time::call, general] {
            if let Some(result) = family(&call)? {
                return Ok(result);
            }
        }
        call.refuse()
    }

    pub fn base64(&self, bytes: &Code) -> Code {
        self.raw(TO_BASE64, &[bytes])
    }
}

impl Call<'_, '_> {
    fn refuse<T>(&self) -> ExportedCode<T> {
        self.context.refuse(format_args!("the function {}", self.name))
    }

    fn has(&self, position: usize) -> bool {
        position < self.arguments.len()
    }

    fn value(&self, position: usize) -> ExportedCode<Typed> {
        self.context.term(&self.arguments[position], self.inputs)
    }

    fn values(&self) -> ExportedCode<Vec<Typed>> {
        (0..self.arguments.len()).map(|position| self.value(position)).collect()
    }

    fn code(&self, position: usize) -> ExportedCode<Code> {
        Ok(self.value(position)?.code)
    }

    fn text(&self, position: usize) -> ExportedCode<Code> {
        Ok(self.context.cast_term(&self.arguments[position], Cast::Text, self.inputs)?.code)
    }

    fn integer(&self, position: usize) -> ExportedCode<Code> {
        self.context.unscaled(&self.value(position)?, 0, Rounding::Nearest)
    }

    /// An argument that shapes the code, such as a format.
    fn constant(&self, position: usize) -> ExportedCode<Value<'_>> {
        known(&self.arguments[position]).ok_or_else(|| {
            let (name, number) = (self.name, position + 1);
            self.context
                .refusal(format_args!("{name} with an argument {number} that is not constant"))
        })
    }

    fn constant_text(&self, position: usize) -> ExportedCode<String> {
        self.constant(position)?.into_text().map(Into::into).or_else(|_| self.refuse())
    }

    fn constant_count(&self, position: usize) -> ExportedCode<u32> {
        match self.constant(position)? {
            Value::Integer(count) => u32::try_from(count).or_else(|_| self.refuse()),
            _ => self.refuse(),
        }
    }

    /// Applies an idiom that some engine may lack.
    fn apply(&self, idiom: EngineTemplate, operands: &[&Code]) -> ExportedCode<Code> {
        if self.context.has(idiom) { Ok(self.context.call(idiom, operands)) } else { self.refuse() }
    }
}

fn general(call: &Call<'_, '_>) -> ExportedCode<Option<Typed>> {
    let cx = call.context;
    let checked =
        |regex, complaint| Ok(cx.checked(&call.code(0)?, |it| cx.fits(it, regex), complaint));
    Ok(Some(match call.name {
        "required" => {
            let value = call.value(0)?;
            value.with(cx.required(&value.code))
        }
        "nullif" => {
            let (value, mut block) = (call.value(0)?, Block::new(cx));
            let value = value.with(block.share(&value.code));
            let is_equal = cx.compare(&value, Operator::Equal, &call.value(1)?)?;
            value.with(block.end(cx.either(is_equal, cx.null(), value.code.clone())))
        }
        "least" | "greatest" => {
            let (codes, repr) = cx.unified(call.values()?)?;
            let ordered = codes.into_iter().map(|code| cx.comparable(repr.clone().of(code), true));
            let mut ordered = ordered.collect::<ExportedCode<Vec<_>>>()?;
            let codes = Vec::from_iter(ordered.iter().map(|value| value.code.clone()));
            let idiom = match call.name {
                _ if codes.len() == 1 => return Ok(ordered.pop()),
                "least" => EngineTemplate::sql("least(#0)", "$sort([#0])[0]"),
                _ => EngineTemplate::sql("greatest(#0)", "$sort([#0])[-1]"),
            };
            let extreme = cx.raw(idiom, &[&Code::list(&codes)]);
            ordered[0].with(extreme.nullable(codes.iter().all(|code| code.nullable)))
        }
        "negate" => Repr::Boolean.of(cx.call(NOT, &[&call.code(0)?])),
        "to_base64" => Repr::Text.of(cx.base64(&call.code(0)?)),
        "from_base64" => Repr::Bytes.of(cx.raw(FROM_BASE64, &[&checked(BASE64, "is not base64")?])),
        "to_hex" => Repr::Text.of(call.apply(TO_HEX, &[&call.code(0)?])?),
        "from_hex" => {
            Repr::Bytes.of(call.apply(FROM_HEX, &[&checked("^([0-9A-Fa-f]{2})*$", "is not hex")?])?)
        }
        _ => return Ok(None),
    }))
}
