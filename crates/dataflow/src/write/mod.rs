//! Writes a target record from [`Slots`](super::read::Slots), by a tree of steps.
//!
//! The steps follow the checker's nodes, with each source path resolved to positions and all that
//! a format puts around a value worked out as bytes. So one [`RecordWriter`] serves every format.

mod collection;
mod compile;
mod fast_fields;
mod fast_path;
mod layout;
mod leaf;
mod leaf_input;
mod limits;
mod look_alike;
mod output;
mod run;
mod scalar;
mod slice_writer;
mod undeclared;
mod value_writer;

use collection::Collection;
pub(super) use compile::compile;
use compound_schema::Path;
use fast_fields::FastRun;
pub(super) use layout::{OutputSyntax, column_names, repeated_column};
use leaf::Leaf;
pub(super) use leaf::keeps_digits;
pub(super) use leaf_input::{LeafInput, SlotAddress};
use look_alike::LookAlike;
pub(super) use output::OutputBuffer;
use output::{Envelope, ValueFraming};
pub(super) use run::RecordWriter;
use undeclared::UndeclaredFields;

use super::read::ReadNodeId;

#[derive(Debug)]
pub(super) struct WriteProgram {
    root: Member,
    /// The fields of each record that is inside itself.
    routines: Vec<Fields>,
    /// Whether every result is checked against the whole target schema.
    pub validates: bool,
}

/// Writes one value, or finds that there is none.
#[derive(Debug)]
enum WriteStep {
    Null,
    Absent,
    Missing,
    /// The source's JSON.
    AsIs {
        from: SlotAddress,
        shape: ReadNodeId,
        /// Whether null is written like any value, and not left to the target's place.
        copies_null: bool,
    },
    /// The source's undeclared property of this name, if it has one.
    Undeclared {
        properties: SlotAddress,
        name: String,
        otherwise: Box<WriteStep>,
    },
    /// The source's JSON if it is not of its implied type, and else `then`.
    OtherType {
        from: SlotAddress,
        /// Not so where the mapping says what becomes of null.
        copies_null: bool,
        then: Box<WriteStep>,
    },
    Unless {
        refused: Vec<(SlotAddress, Path)>,
        then: Box<WriteStep>,
    },
    Leaf(Box<Leaf>),
    /// With no `when_any`, the record always exists.
    Record {
        when_any: Option<Vec<SlotAddress>>,
        envelope: Envelope,
        fields: Box<Fields>,
    },
    Repeat {
        from: SlotAddress,
        envelope: Envelope,
        routine: usize,
    },
    Each {
        over: SlotAddress,
        collection: Box<Collection>,
        item: Box<WriteStep>,
    },
    /// An array, or with keys a map, whose items the mapping lists.
    Listed {
        collection: Box<Collection>,
        items: Vec<(String, WriteStep)>,
    },
    Union(Vec<Member>),
    /// A branch of a union that may need its name beside it.
    Labelled(Box<(WriteStep, LookAlike)>),
    Or(Box<[WriteStep; 2]>),
    /// JSON in a cell of CSV.
    Quoted(Box<WriteStep>),
}

/// A field of a record, a branch of a union, or the root.
#[derive(Debug)]
struct Member {
    framing: ValueFraming,
    step: WriteStep,
    path: Path,
    /// The position of the first member of its `oneof`.
    oneof: Option<usize>,
}

#[derive(Debug, Default)]
struct Fields {
    syntax: OutputSyntax,
    members: Vec<Member>,
    runs: Vec<FastRun>,
    carried: Option<UndeclaredFields>,
}

/// What a step did.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum WriteOutcome {
    Value,
    Null,
    /// Nothing, since the source has nothing there, not even null.
    Absent,
    /// Nothing, in a preview, even if a value is required.
    LeftOut,
}
