//! Keeps apart the branches of an Avro union that look alike in plain JSON.
//!
//! A value that would be read back as another branch is written with the name of its own, as
//! Avro's JSON encoding has it: `{"Cancelled": {"id": 1}}`.

use std::sync::Arc;

use compound_schema::Model;
use compound_schema::model::{Branch, Kind};

use super::output::OutputBuffer;
use crate::error::{RecordError, RecordResult};
use crate::json_text::push_string;
use crate::read::{DecodedRecord, ReadTree, RecordReader, Slots, branch_label};

#[derive(Debug)]
pub(super) struct LookAlike {
    pub union: Arc<ReadTree>,
    pub position: usize,
    /// The positions of the branches that its values may be taken for.
    pub rivals: Vec<usize>,
}

/// Those that may read a value of `branches[position]`, and make something else of it.
pub(super) fn rivals(model: &Model, branches: &[Branch], position: usize) -> Vec<usize> {
    let own = &branches[position].ty.kind;
    let is_moment =
        |kind: &Kind| matches!(kind, Kind::Date | Kind::Time(_) | Kind::Timestamp { .. });
    let may_read = |other: &Kind| match (own, other) {
        (&Kind::Record(own), &Kind::Record(other)) => {
            model.record(own).fields.iter().all(|it| model.record(other).field(&it.name).is_some())
        }
        // The text is the same.
        (Kind::String, Kind::Enum(_) | Kind::Bytes) | (Kind::Enum(_), Kind::String) => false,
        // NaN is written as text, and a date or time as its count.
        (Kind::Float | Kind::Double, Kind::String | Kind::Bytes | Kind::Enum(_)) => true,
        _ if is_moment(own) => is_moment(other) || other.json_type() == "number",
        _ if own.json_type() == "number" => is_moment(other),
        _ => own.json_type() == other.json_type(),
    };
    (0..branches.len()).filter(|&at| at != position && may_read(&branches[at].ty.kind)).collect()
}

impl LookAlike {
    /// Names the branch of the value that was written from `start` on, if that is needed.
    pub fn label(&self, out: &mut OutputBuffer, start: usize) -> RecordResult {
        let (shapes, input, mut slots) = (&*self.union, &out.bytes[start..], Slots::default());
        let (union, branches) = (&shapes[ReadTree::ROOT], shapes.children(&shapes[ReadTree::ROOT]));
        let own = &branches[self.position].ty;

        let read = RecordReader::new(input, shapes, &mut slots, None).json().ok();
        let taken =
            read.and_then(|it| DecodedRecord { input, shapes, slots: &slots }.branch(it, union));
        // A preview may have left out a field that the branch needs.
        if taken.map_or(out.notes.is_some(), |(at, ..)| !self.rivals.contains(&at)) {
            return Ok(());
        }
        let label = branch_label(own).as_bytes();
        if branches.iter().any(|branch| branch.may_have_key(label)) {
            return Err(RecordError::plain(
                "in plain JSON it would be read back as another branch; the format avro-json keeps them apart",
            ));
        }
        let value = out.bytes.split_off(start);
        out.bytes.push(b'{');
        push_string(&mut out.bytes, label);
        out.bytes.extend([b":", &value[..], b"}"].concat());
        Ok(())
    }
}
