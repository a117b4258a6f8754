//! Adds JSON records to a tally.

use compound_dataflow::{ExpectedKey, JsonTokens, Position};

use super::tally::{MemberTallies, Tally};
use crate::error::quoted;
use crate::file::JsonRecord;
use crate::{DataFileError, InferenceScope, ReadOptions};

const MAX_DEPTH: usize = 40;
/// An object with more distinct keys than this is a map. A whole record may have [`MAX_TALLIES`].
const MAX_FIELDS: usize = 1000;
/// Past this many, the widest objects become maps.
const MAX_TALLIES: usize = 10_000;

pub(super) struct TallyWalker<'a> {
    options: &'a ReadOptions,
    scope: &'a InferenceScope,
    position: Position,
    /// At least how many tallies there are.
    tallies: usize,
}

#[derive(Clone, Copy)]
enum WalkError {
    Invalid,
    TooDeep,
    TooManyPaths,
}

use WalkError::{Invalid, TooDeep, TooManyPaths};

impl<'a> TallyWalker<'a> {
    pub fn new(options: &'a ReadOptions, scope: &'a InferenceScope) -> Self {
        Self { options, scope, position: Position::Line(1), tallies: 0 }
    }

    pub fn add_record(
        &mut self,
        root: &mut Tally,
        record: &JsonRecord<'_>,
    ) -> Result<(), DataFileError> {
        let mut json = JsonTokens::new(record.text);
        if json.peek() != b'{' {
            let text = quoted(record.text.trim());
            return Err(record.error(0, format!("{text} is not a JSON object")));
        }
        self.position = record.position;
        let cause = match self.object(root, &mut json, 0) {
            Ok(()) if json.is_done() => None,
            Ok(()) | Err(Invalid) => return Err(record.syntax_error()),
            Err(TooDeep) => Some(format!("the record is nested more than {MAX_DEPTH} deep")),
            Err(TooManyPaths) => {
                Some(format!("the record has more than {MAX_TALLIES} distinct paths"))
            }
        };
        if let Some(cause) = cause {
            return Err(record.error(json.offset(), cause));
        }
        while self.tallies > MAX_TALLIES {
            self.tallies = root.size();
            if self.tallies > MAX_TALLIES {
                root.fold_wide(root.greatest_width().max(1));
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn value(
        &mut self,
        tally: &mut Tally,
        json: &mut JsonTokens<'_>,
        depth: usize,
    ) -> Result<(), WalkError> {
        let (scalars, first, start) = (&mut tally.scalars, json.peek(), json.offset());
        match first {
            b'"' => scalars.add_string(&json.string().ok_or(Invalid)?, self.position, self.options),
            b'{' | b'[' if depth == MAX_DEPTH => return Err(TooDeep),
            b'{' => self.object(tally, json, depth)?,
            b'[' => self.array(tally, json, depth)?,
            _ if let Some((whole, scale)) = json.digit_counts() => {
                if !scalars.add_digits(whole, scale, self.options) {
                    scalars.add_numeral(json.since(start), self.position, self.options);
                }
            }
            _ => match json.value().ok_or(Invalid)? {
                "null" => scalars.nulls += 1,
                "true" | "false" => scalars.add_boolean(first == b't', self.position, self.options),
                numeral => scalars.add_numeral(numeral, self.position, self.options),
            },
        }
        Ok(())
    }

    fn array(
        &mut self,
        tally: &mut Tally,
        json: &mut JsonTokens<'_>,
        depth: usize,
    ) -> Result<(), WalkError> {
        tally.arrays += 1;
        self.tallies += usize::from(tally.elements.is_none());
        let (elements, mut more) = (tally.elements.get_or_insert_default(), json.open(b']'));
        while more {
            compound_budget::check();
            self.value(elements, json, depth + 1)?;
            more = json.more(b']').ok_or(Invalid)?;
        }
        Ok(())
    }

    fn object(
        &mut self,
        tally: &mut Tally,
        json: &mut JsonTokens<'_>,
        depth: usize,
    ) -> Result<(), WalkError> {
        compound_budget::check();
        tally.objects += 1;
        let (mut more, mut next) = (json.open(b'}'), 0);
        while more {
            // Keys mostly come in the same order each time.
            if let MemberTallies::Fields(fields) = &mut tally.members
                && let Some((_, field)) = fields.get_index_mut(next)
                && field.key.as_ref().is_some_and(|key| json.eat_key(key))
            {
                next += 1;
                field.count_in(tally.objects);
                self.value(field, json, depth + 1)?;
            } else {
                self.other_member(tally, json, &mut next, depth)?;
            }
            more = json.more(b'}').ok_or(Invalid)?;
        }
        Ok(())
    }

    /// Finds a member by its key, and makes the field after it the `next`.
    #[inline(never)]
    fn other_member(
        &mut self,
        object: &mut Tally,
        json: &mut JsonTokens<'_>,
        next: &mut usize,
        depth: usize,
    ) -> Result<(), WalkError> {
        compound_budget::check();
        let key = json.key().ok_or(Invalid)?;
        if depth == 0 && !self.scope.keeps(&key) {
            return json.value().map(drop).ok_or(Invalid);
        }
        let max_fields = if depth == 0 { MAX_TALLIES } else { MAX_FIELDS };
        if object.width() > max_fields {
            let before = object.size();
            object.fold_wide(max_fields);
            self.tallies = self.tallies.saturating_sub(before.saturating_sub(object.size()));
        }
        let member = match &mut object.members {
            MemberTallies::Map(value) => &mut **value,
            MemberTallies::Fields(fields) => {
                let index = fields.get_index_of(&*key).unwrap_or_else(|| {
                    self.tallies += 1;
                    let given = self.options.type_of(&key).filter(|_| depth == 0);
                    fields.insert_full(key.to_string(), Tally::of_type(given)).0
                });
                *next = index + 1;
                let field = &mut fields[index];
                field.key.get_or_insert_with(|| ExpectedKey::new(&key));
                field.count_in(object.objects);
                field
            }
        };
        if self.tallies > 3 * MAX_TALLIES {
            return Err(TooManyPaths);
        }
        self.value(member, json, depth + 1)
    }
}
