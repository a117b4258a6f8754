//! Lists the fields of a schema, always in the same order.

use std::ops::ControlFlow;

use compound_schema::model::{Kind, Place};
use compound_schema::{Model, Parsed, Schema};
use foldhash::HashSet;

/// Past this many fields, a type is listed only where it is first used. A small schema can stand
/// for a vast one, by using a type twice at each level.
const MAX_FIELDS_WITH_REPEATS: usize = 5_000;
/// Of all messages together. Each has its own copy of the types that it uses.
const MAX_FIELDS_LOWERED: usize = 500_000;
/// What a message costs that proves too large for a model.
const FIELDS_OF_A_REFUSED_MODEL: usize = 100_000;

/// Visits the fields of every message and of the types that they use, referenced ones included.
/// Tells whether it got to them all.
pub fn each_field(
    schema: &Schema,
    mut visit: impl FnMut(&Model, &Place) -> ControlFlow<()>,
) -> bool {
    let messages = match schema.parsed() {
        Parsed::Protobuf(file) => file.messages(),
        _ => vec![("", vec![0])],
    };
    let (mut walk, mut lowered, mut is_whole) = (FieldWalk::default(), 0, true);
    for (name, indexes) in messages {
        if walk.earlier_types.contains(name) {
            continue;
        }
        if lowered > MAX_FIELDS_LOWERED {
            return false;
        }
        let Ok(model) = schema.message_model(&indexes) else {
            (lowered, is_whole) = (lowered + FIELDS_OF_A_REFUSED_MODEL, false);
            continue;
        };
        lowered += model.records.iter().map(|record| record.fields.len()).sum::<usize>();
        if walk.through(&model, &mut visit).is_break() {
            return false;
        }
    }
    is_whole
}

#[derive(Default)]
struct FieldWalk {
    listed: usize,
    /// The names of the types that earlier messages have listed.
    earlier_types: HashSet<String>,
}

impl FieldWalk {
    fn through(
        &mut self,
        model: &Model,
        mut visit: impl FnMut(&Model, &Place) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        let (mut opened, mut pending) = (HashSet::default(), vec![model.root_place()]);
        while let Some(place) = pending.pop() {
            compound_budget::check();
            if place.own_field().is_some() {
                self.listed += 1;
                visit(model, &place)?;
            }
            let is_repeat = matches!(place.ty.kind, Kind::Record(id)
                if !opened.insert(id) || self.earlier_types.contains(&model.record(id).name));
            if !(place.recurs() || is_repeat && self.listed > MAX_FIELDS_WITH_REPEATS) {
                pending.extend(model.children(&place).into_iter().rev());
            }
        }
        self.earlier_types.extend(model.records.iter().map(|record| record.name.clone()));
        ControlFlow::Continue(())
    }
}
