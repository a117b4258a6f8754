//! Writes a target record from [`Slots`](super::read::Slots), by a tree of steps.
//!
//! The steps follow the checker's nodes, with each source path resolved to positions and all that
//! a format puts around a value worked out as bytes. So one [`Writer`] serves every format.

mod carried;
mod collection;
mod compile;
mod layout;
mod leaf;
mod limits;
mod output;
mod room;
mod run;
mod scalar;
mod shortcut;
mod sink;
mod streak;

pub(super) use compile::compile;
pub(super) use layout::{Syntax, column_names};
pub(super) use output::Output;
pub(super) use run::Writer;

use crate::schema::Path;
use carried::Carried;
use collection::Collection;
use leaf::Leaf;
use output::{Envelope, Spot};
use streak::Direct;

use super::read::ShapeId;

#[derive(Debug)]
pub(super) struct Program {
    root: Member,
    /// The fields of each record that is inside itself.
    routines: Vec<Fields>,
    /// Whether every result is checked against the whole target schema.
    pub validates: bool,
}

/// Writes one value, or finds that there is none.
#[derive(Debug)]
enum Step {
    Null,
    Absent,
    Missing,
    /// The source's JSON, null included.
    AsIs(Address, ShapeId),
    /// The source's undeclared property of this name, if it has one.
    Undeclared {
        properties: Address,
        name: String,
        otherwise: Box<Step>,
    },
    Unless {
        refused: (Address, Path),
        then: Box<Step>,
    },
    Leaf(Box<Leaf>),
    /// With no `when_any`, the record always exists.
    Record {
        when_any: Option<Vec<Address>>,
        envelope: Envelope,
        fields: Box<Fields>,
    },
    Repeat {
        from: Address,
        envelope: Envelope,
        routine: usize,
    },
    Each {
        over: Address,
        collection: Box<Collection>,
        item: Box<Step>,
    },
    /// An array, or with keys a map, whose items the mapping lists.
    Listed {
        collection: Box<Collection>,
        items: Vec<(String, Step)>,
    },
    Union(Vec<Member>),
    Or(Box<[Step; 2]>),
    /// JSON in a cell of CSV.
    Quoted(Box<Step>),
}

/// A field of a record, a branch of a union, or the root.
#[derive(Debug)]
struct Member {
    spot: Spot,
    step: Step,
    path: Path,
    /// The position of the first member of its `oneof`.
    oneof: Option<usize>,
    direct: Option<Direct>,
}

#[derive(Debug, Default)]
struct Fields {
    syntax: Syntax,
    members: Vec<Member>,
    carried: Option<Carried>,
}

/// Where a source value is among the slots.
#[derive(Clone, Debug, PartialEq)]
struct Address {
    /// 0 is the source record, and each enclosing [`Step::Each`] adds its current item.
    scope: usize,
    positions: Box<[usize]>,
}

/// What a step did.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Wrote {
    Value,
    Null,
    /// Nothing, since the source has nothing there, not even null.
    Absent,
    /// Nothing, in a preview, even if a value is required.
    LeftOut,
}
