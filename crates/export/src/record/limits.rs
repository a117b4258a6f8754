//! Holds values to what the target schema says about them beyond their kind.

use compound_schema::json::as_regex;
use compound_schema::model::{AvroType, Encoding, Type};
use compound_stl::value::{Operator, Value};

use crate::ExportedCode;
use crate::code::{Code, EngineTemplate};
use crate::context::{Block, ExportContext, Otherwise};
use crate::formula::{Repr, Typed};

const UUID: &str = "^[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}$";
const BYTES: EngineTemplate =
    EngineTemplate::sql("octet_length(#0)", "$floor($length($replace(#0, \"=\", \"\")) * 3 / 4)");
const ITEMS: EngineTemplate =
    EngineTemplate::new("len(#0)", "jsonb_array_length(#0)", "array_size(#0)", "$count(#0)");
const COMPLAINT: &str = "is outside the target's limits";

impl ExportContext<'_> {
    pub(super) fn within_limits(&self, value: Typed, ty: &Type) -> ExportedCode<Typed> {
        let (limits, mut block) = (&ty.limits, Block::new(self));
        let shared = block.share(&value.code);
        let it = value.with(shared.clone().nullable(false));
        let compared =
            |operator, other: Value<'_>| self.compare(&it, operator, &self.constant(&other)?);
        let allowed = limits.allowed.iter().filter(|json| !json.is_null());
        let allowed = allowed.map(|json| compared(Operator::Equal, Value::from_json(json.clone())));
        let mut tests = Vec::from_iter(self.any(allowed.collect::<ExportedCode<Vec<_>>>()?));
        let lengths = [limits.min_length, limits.max_length];
        match (&value.repr, &ty.encoding) {
            (Repr::Text, encoding) => {
                let is_avro_text = matches!(encoding, Encoding::Avro { ty: AvroType::OfKind, .. });
                let uuid =
                    (is_avro_text && limits.format.as_deref() == Some("uuid")).then_some(UUID);
                // A plan does not check a pattern that needs backtracking.
                let pattern = limits
                    .pattern
                    .as_deref()
                    .map(as_regex)
                    .filter(|it| regex::Regex::new(it).is_ok());
                for regex in uuid.into_iter().chain(pattern.as_deref()) {
                    tests.push(self.matches(&it.code, regex)?);
                }
                tests.extend(between(&self.length(&it.code), lengths));
            }
            (Repr::Bytes, Encoding::Avro { ty: AvroType::Fixed(size), .. }) => {
                tests.extend(between(&self.raw(BYTES, &[&it.code]), [Some(*size as u64); 2]));
            }
            (Repr::Bytes, _) => tests.extend(between(&self.raw(BYTES, &[&it.code]), lengths)),
            (Repr::Json, _) if *limits != Default::default() => {
                return self.refuse("limits on a value of type any");
            }
            (repr, _) if repr.is_number() => {
                let ends = [
                    (limits.minimum, Operator::GreaterOrEqual),
                    (limits.maximum, Operator::LessOrEqual),
                ];
                for (limit, operator) in ends {
                    tests.extend(limit.map(|it| compared(operator, plainest(it))).transpose()?);
                }
            }
            _ => {}
        }
        let Some(passes) = self.all(tests) else { return Ok(value) };
        let mut arms =
            Vec::from_iter(shared.nullable.then(|| (self.is_null(&shared), self.null())));
        arms.push((passes, it.code));
        Ok(value.with(block.end(self.case(arms, Otherwise::Fail(COMPLAINT)))))
    }

    /// A finished array, held to the target's number of items.
    pub(super) fn within_length(&self, array: &Code, ty: &Type) -> Code {
        let lengths = [ty.limits.min_length, ty.limits.max_length];
        let test = |it: &Code| self.all(between(&self.raw(ITEMS, &[it]), lengths));
        match lengths {
            [None, None] => array.clone(),
            _ => self.checked(array, |it| test(it).unwrap_or(Code::atom("true")), COMPLAINT),
        }
    }
}

fn between(length: &Code, [least, most]: [Option<u64>; 2]) -> impl Iterator<Item = Code> {
    let test = |template, limit: Option<u64>| {
        Some(Code::fill(template, &[length, &Code::integer(limit?)]))
    };
    [test("#0 >= #1", least), test("#0 <= #1", most)].into_iter().flatten()
}

/// A small whole limit as an integer, which spares an integer a cast.
fn plainest(limit: f64) -> Value<'static> {
    let integer = limit as i32;
    if f64::from(integer) == limit { Value::Integer(integer.into()) } else { Value::Double(limit) }
}
