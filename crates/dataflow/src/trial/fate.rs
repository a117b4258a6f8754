//! Follows each input of a formula to the result, to see what is left of it.

use compound_schema::model::TimeUnit;
use compound_stl::checked::{LookupTable, Op, Term, Unlisted};
use compound_stl::functions::Arguments;
use compound_stl::value::{Cast, Digits, Exact, Operator, Value, ValueError};
use foldhash::HashMap;

use super::LossKind;

const ROUNDINGS: [&str; 4] = ["round", "floor", "ceil", "trunc"];
/// Of a single element, these are that element.
const AGGREGATES: [&str; 5] = ["sum", "avg", "min", "max", "element"];
/// These give one property of a value.
const PROPERTIES: [&str; 16] = [
    "length",
    "strpos",
    "sign",
    "count",
    "map_keys",
    "map_values",
    "year",
    "month",
    "day",
    "weekday",
    "hour",
    "minute",
    "second",
    "duration_months",
    "duration_days",
    "duration_millis",
];

/// What one use makes of a value, from the mildest to the worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Fate {
    /// Or not known to be lost.
    Kept,
    /// For a null alone.
    Defaulted,
    Rounded,
    /// It only chooses among results.
    Tested,
    Merged,
    Dropped,
}

impl Fate {
    /// That of a value with both uses. Two parts of a value may well be all of it.
    pub fn and(self, other: Self) -> Self {
        match (self.min(other), self.max(other)) {
            (only, Self::Dropped) => only,
            (_, Self::Merged) => Self::Kept,
            (mildest, _) => mildest,
        }
    }

    pub fn loss(self) -> Option<LossKind> {
        match self {
            Self::Kept => None,
            Self::Defaulted => Some(LossKind::Defaulted),
            Self::Rounded => Some(LossKind::Rounded),
            Self::Tested | Self::Merged => Some(LossKind::Merged),
            Self::Dropped => Some(LossKind::Dropped),
        }
    }
}

#[derive(Debug)]
pub(super) struct TracedFormula {
    term: Box<Term>,
    /// Whether the target has a value even where the term gives none.
    fills_null: bool,
    /// For each LINK, by its address in `term`: whether a value shares its result with another.
    merges: HashMap<usize, LookupTable>,
}

/// One place in a term that has read an input.
pub(super) struct Occurrence {
    input: usize,
    is_null: bool,
    fate: Fate,
}

impl TracedFormula {
    pub fn new(term: Term, fills_null: bool) -> Self {
        let (term, mut merges) = (Box::new(term), HashMap::default());
        let mut pending = vec![&*term];
        while let Some(term) = pending.pop() {
            if let Op::Link(_, link) = &term.op {
                merges.insert(address(link), merging(link));
            }
            pending.extend(term.operands());
        }
        Self { term, fills_null, merges }
    }

    pub fn term(&self) -> &Term {
        &self.term
    }

    /// Tells the fate of each input, by its position. Of a null that plays no part it says nothing.
    pub fn trace(
        &self,
        inputs: &[Value<'_>],
        occurrences: &mut Vec<Occurrence>,
        mut tell: impl FnMut(usize, Fate),
    ) {
        occurrences.clear();
        let traced = Tracer { formula: self, inputs, occurrences }.trace(&self.term);
        let Ok(is_null) = traced.map(|result| result.is_null()) else {
            return (0..inputs.len()).for_each(|input| tell(input, Fate::Kept));
        };
        let is_made_up = inputs.iter().all(Value::is_null) || is_null;
        for (input, value) in inputs.iter().enumerate() {
            let mut fates = occurrences.iter().filter(|it| it.input == input).map(|it| it.fate);
            if !value.is_null() {
                tell(input, fates.fold(Fate::Dropped, Fate::and));
            } else if is_null && !self.fills_null {
                tell(input, Fate::Kept);
            } else if is_made_up || fates.any(|fate| fate == Fate::Defaulted) {
                tell(input, Fate::Defaulted);
            }
        }
    }
}

struct Tracer<'a, 't> {
    formula: &'a TracedFormula,
    inputs: &'a [Value<'a>],
    occurrences: &'t mut Vec<Occurrence>,
}

type Traced<'a> = Result<Value<'a>, ValueError>;

impl<'a> Tracer<'a, '_> {
    fn trace(&mut self, term: &'a Term) -> Traced<'a> {
        let start = self.occurrences.len();
        let (result, fate) = match &term.op {
            &Op::Input(input) => {
                let value = self.inputs[input].borrowed();
                let is_null = value.is_null();
                self.occurrences.push(Occurrence { input, is_null, fate: Fate::Kept });
                return Ok(value);
            }
            Op::Cast(operand, cast) => {
                let before = self.trace(operand)?;
                let after = cast.apply(before.clone())?;
                let fate = match cast_fate(*cast, &before, &after) {
                    Fate::Rounded if self.is_binary_noise(operand, &before, &after) => Fate::Kept,
                    fate => fate,
                };
                (after, fate)
            }
            Op::Link(operand, link) => {
                let key = self.trace(operand)?;
                let merges = self.formula.merges[&address(link)].apply(key.borrowed())?.truth();
                (link.apply(key)?, if merges == Some(true) { Fate::Merged } else { Fate::Kept })
            }
            Op::Coalesce(terms) => (self.coalesce(terms)?, Fate::Kept),
            Op::Case { arms, otherwise } => (self.case(arms, otherwise)?, Fate::Kept),
            Op::Impute { value, .. } => {
                self.trace(value)?;
                self.default_from(start);
                (self.eval(term)?, Fate::Kept)
            }
            Op::Call { arguments, .. } => (self.call(term, arguments)?, Fate::Kept),
            _ => self.operator(term)?,
        };
        self.worsen(
            start..self.occurrences.len(),
            if result.is_null() { Fate::Dropped } else { fate },
        );
        Ok(result)
    }

    fn eval(&self, term: &'a Term) -> Traced<'a> {
        let inputs = self.inputs;
        term.eval(&|input| Ok(inputs[input].borrowed()))
    }

    fn worsen(&mut self, range: std::ops::Range<usize>, fate: Fate) {
        let values = self.occurrences[range].iter_mut().filter(|it| !it.is_null);
        values.for_each(|it| it.fate = it.fate.max(fate));
    }

    fn default_from(&mut self, start: usize) {
        let nulls = self.occurrences[start..].iter_mut().filter(|it| it.is_null);
        nulls.for_each(|it| it.fate = Fate::Defaulted);
    }

    fn coalesce(&mut self, terms: &'a [Term]) -> Traced<'a> {
        let start = self.occurrences.len();
        for term in terms {
            let (before, value) = (self.occurrences.len(), self.trace(term)?);
            if !value.is_null() {
                if self.occurrences.len() == before {
                    self.default_from(start);
                }
                return Ok(value);
            }
        }
        Ok(Value::Null)
    }

    fn case(&mut self, arms: &'a [(Term, Term)], otherwise: &'a Term) -> Traced<'a> {
        for (condition, result) in arms {
            if self.trace(condition)?.truth() == Some(true) {
                return self.trace(result);
            }
        }
        self.trace(otherwise)
    }

    fn operator(&mut self, term: &'a Term) -> Result<(Value<'a>, Fate), ValueError> {
        use Operator::{Add, Concat, Divide, Equal, Multiply, NotEqual, Remainder, Subtract};
        let result = self.eval(term)?;
        // AND and OR may have passed over an operand that fails.
        let first = term.operands().into_iter().map(|it| self.trace(it)).reduce(|first, _| first);
        let fate = match (&term.op, result.truth()) {
            (Op::IsNull(_), _) => Fate::Dropped,
            (Op::Scale(_, factor), _) if factor.numerator() == 0 => Fate::Merged,
            (Op::Binary(_, Remainder, _), _) => match first {
                Some(Ok(dividend)) if dividend.equals(&result) => Fate::Kept,
                _ => Fate::Merged,
            },
            (Op::Binary(_, Add | Subtract | Multiply | Divide | Concat, _), _)
            | (Op::Binary(_, Equal, _), Some(true))
            | (Op::Binary(_, NotEqual, _), Some(false)) => Fate::Kept,
            (Op::Binary(..), _) => Fate::Tested,
            _ => Fate::Kept,
        };
        Ok((result, fate))
    }

    fn call(&mut self, term: &'a Term, arguments: &'a [Term]) -> Traced<'a> {
        let (mut values, mut ranges) = (Vec::new(), Vec::new());
        for argument in arguments {
            let start = self.occurrences.len();
            values.push(self.trace(argument)?);
            ranges.push(start..self.occurrences.len());
        }
        let result = self.eval(term)?;
        let Op::Call { function, pattern, .. } = &term.op else { return Ok(result) };
        let is_among = |names: &[&str]| names.contains(&function.name);
        for (at, range) in ranges.into_iter().enumerate().filter(|(_, range)| !range.is_empty()) {
            // Then the argument and the result are two values with one result.
            let is_fixed_point = || {
                let mut values = Vec::from_iter(values.iter().map(Value::borrowed));
                values[at] = result.borrowed();
                let again = (function.run)(Arguments { values, pattern: pattern.as_deref() });
                again.is_ok_and(|again| is_same(&again, &result))
            };
            let fate = match (&values[at], &result) {
                (_, Value::Null) | (Value::Boolean(_), _) => Fate::Kept,
                _ if is_among(&PROPERTIES) => Fate::Merged,
                (argument, _) if is_same(argument, &result) => Fate::Kept,
                (number, _) if is_among(&ROUNDINGS) && at == 0 => {
                    let is_exact = is_same_number(number, &result)
                        || self.is_binary_noise(&arguments[0], number, &result);
                    if is_exact { Fate::Kept } else { Fate::Rounded }
                }
                (Value::Array(items), _) if is_among(&AGGREGATES) && items.len() < 2 => Fate::Kept,
                (Value::Map(items), _) if is_among(&AGGREGATES) && items.len() < 2 => Fate::Kept,
                _ if is_among(&AGGREGATES) && at == 0 => Fate::Merged,
                (_, Value::Boolean(_)) => Fate::Tested,
                _ if is_fixed_point() => Fate::Merged,
                _ => Fate::Kept,
            };
            self.worsen(range, fate);
        }
        Ok(result)
    }

    /// Whether rounding only undid what binary arithmetic did, as where 19.99 times 100 is not 1999.
    fn is_binary_noise(&self, operand: &'a Term, before: &Value<'_>, after: &Value<'_>) -> bool {
        let (&Value::Double(before), Some(rounded)) = (before, after.as_double()) else {
            return false;
        };
        let decimal = |input: usize| {
            let value = &self.inputs[input];
            let is_binary = matches!(value, Value::Float(_) | Value::Double(_));
            let written = is_binary.then(|| Exact::parse(&value.to_json_text())).flatten();
            Ok(written.map_or_else(|| value.borrowed(), Value::Exact))
        };
        (before - rounded).abs() < 1e-4 * before.abs().max(1.0)
            && operand.computes()
            && operand.eval(&decimal).is_ok_and(|exact| is_same_number(&exact, after))
    }
}

fn cast_fate(cast: Cast, before: &Value<'_>, after: &Value<'_>) -> Fate {
    let nanos = |value: &Value<'_>| match value {
        Value::Time(time) => Some(time.0.into()),
        _ => value.to_timestamp().ok().map(|timestamp| timestamp.nanos),
    };
    let is_whole =
        |unit: TimeUnit| nanos(before).is_none_or(|it| it % i128::from(unit.nanos()) == 0);
    let is_exact = match (cast, before) {
        (_, Value::Null | Value::Boolean(_)) | (Cast::Double, Value::Float(_)) => true,
        // No float holds a third, and the nearest one still tells which third it was.
        (Cast::Float | Cast::Double, Value::Exact(ratio)) if ratio.scale().is_none() => true,
        (Cast::Integer(_) | Cast::Decimal { .. } | Cast::Float | Cast::Double, _) => {
            is_same_number(before, after)
        }
        (Cast::Time(_), _) if before.to_timestamp().is_ok() => return Fate::Merged,
        (Cast::Time(_), _) => before.to_time().is_ok_and(|time| Value::Time(time) == *after),
        (Cast::Date | Cast::Timestamp { .. }, _) => nanos(before) == nanos(after),
        (Cast::ToEpoch(unit), _) => is_whole(unit),
        _ => true,
    };
    if is_exact { Fate::Kept } else { Fate::Rounded }
}

/// A float is the number that it prints as.
pub(super) fn is_same_number(one: &Value<'_>, other: &Value<'_>) -> bool {
    const EXACT_IN_A_DOUBLE: f64 = (1_u64 << f64::MANTISSA_DIGITS) as f64;
    match (one, other) {
        (Value::Double(double), Value::Integer(integer))
        | (Value::Integer(integer), Value::Double(double))
            if double.abs() < EXACT_IN_A_DOUBLE =>
        {
            *double == *integer as f64
        }
        (Value::Text(text), Value::Integer(integer)) if text.parse() == Ok(*integer) => true,
        (Value::Integer(_) | Value::Exact(_), Value::Integer(_) | Value::Exact(_)) => {
            one.equals(other)
        }
        _ => {
            let digits = |it: &Value<'_>| Digits::parse(it.borrowed().into_text().ok()?.trim());
            digits(one) == digits(other)
        }
    }
}

fn is_same(one: &Value<'_>, other: &Value<'_>) -> bool {
    one == other || one.equals(other)
}

fn merging(link: &LookupTable) -> LookupTable {
    let mut uses = HashMap::<_, usize>::default();
    let otherwise = if let Unlisted::Become(result) = &link.unlisted { Some(result) } else { None };
    for result in link.pairs.iter().map(|(_, result)| result).chain(otherwise) {
        *uses.entry(result.to_json_text()).or_default() += 1;
    }
    let shares = |(key, result): &(Value<'static>, Value<'_>)| {
        (key.clone(), Value::Boolean(uses[&result.to_json_text()] > 1))
    };
    let unlisted = Unlisted::Become(otherwise.is_some().into());
    LookupTable::new(link.pairs.iter().map(shares).collect(), unlisted)
}

fn address(link: &LookupTable) -> usize {
    std::ptr::from_ref(link).addr()
}
