//! What the checker produces: a recipe for each place in the target, with every name resolved.

mod eval;
mod formula;

use std::collections::BTreeSet;
use std::sync::Arc;

use compound_schema::model::Kind;
use compound_schema::{Model, Path};
pub use formula::{Formula, LookupTable, Op, Term, Unlisted};

pub use crate::types::{TemporalKind, TypeClass, ValueType};

/// A mapping that is known to turn records of one schema into records of another.
#[derive(Clone, Debug)]
pub struct Checked {
    pub source: Arc<Model>,
    pub target: Arc<Model>,
    /// Builds a value of the target's root type.
    pub root: Node,
    pub routines: Vec<RecursiveMapping>,
    /// The target fields that are MISSING.
    pub missing: Vec<Path>,
    /// The source records in which an undeclared JSON property is an error of the record. In any
    /// other it is dropped, unless a [`RecordNode`] carries it.
    pub refuse_undeclared: BTreeSet<Path>,
}

/// Builds one target value, or null. The tree follows the target's types.
///
/// Source paths start at the source's root. Within an [`Node::Each`], a path that begins with its
/// `over` means the current element.
///
/// The checker rules out most nulls where the target allows none, but not all: a record that is
/// gathered from several optional fields may find only some. Such a null is an error of the record.
#[derive(Clone, Debug)]
pub enum Node {
    /// Null, or left out where the target allows no null.
    Null,
    /// Left out, or null where the target cannot leave it out.
    Absent,
    /// The JSON at a source place, null included. The result is checked against the target schema.
    AsIs(Path),
    /// `then`, or an error of the record if the source has a value at any of `refused`.
    Unless {
        refused: Vec<Path>,
        then: Box<Node>,
    },
    /// A MISSING field. Only a preview runs with one, and leaves it out.
    Missing,
    /// A scalar, or an array or map of such, whose class the target accepts. Whoever writes it
    /// converts between the variants of a number and checks range, precision and size.
    Value(Formula),
    Record(RecordNode),
    /// An array or map with an item for each that `over` has, and null where that is null.
    /// `over` ends in `[]` or `{}`. A map takes the source's keys.
    Each {
        over: Path,
        item: Box<Node>,
    },
    /// An array of these, less those that are null.
    Items(Vec<Node>),
    /// A map of these.
    Entries(Vec<(String, Node)>),
    /// Each node with the position of its branch in the target's union. At most one may have a
    /// value; with none, the union is null.
    Union(Vec<(usize, Node)>),
    /// `first`, or where that is null the constant `otherwise`.
    Or {
        first: Box<Node>,
        otherwise: Box<Node>,
    },
    /// A record inside itself: `routines[routine]` run on the source record at `from`, and null
    /// where that is null.
    Repeat {
        from: Path,
        routine: usize,
    },
}

#[derive(Clone, Debug)]
pub struct RecordNode {
    pub exists: ExistsWhen,
    /// The one source record that it stands for, if there is one.
    pub feeder: Option<Path>,
    /// One for each field of the target record, in its order.
    pub fields: Vec<Node>,
    /// The source record whose undeclared JSON properties, or unknown Protobuf fields, are written
    /// after the fields. A property with the name of a target field is that field's value if the
    /// field reads nothing from the source, and otherwise an error of the record.
    pub carries: Option<Path>,
    /// The source fields that are written as undeclared properties.
    pub kept: Vec<Path>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum ExistsWhen {
    Always,
    /// When any of these source places holds a value. None has a `[]` or `{}` that is not current.
    WhenAny(Vec<Path>),
}

/// The mapping of a recursive record, for use at any depth.
#[derive(Clone, Debug)]
pub struct RecursiveMapping {
    /// Every source path in `body` starts with this, which stands for the record passed in.
    pub source: Path,
    /// Where in the target `body` was written for.
    pub target: Path,
    /// It always exists.
    pub body: RecordNode,
}

impl Checked {
    /// Whether every target field is supplied. A mapping with a MISSING runs only as a preview.
    pub fn is_complete(&self) -> bool {
        self.missing.is_empty()
    }

    /// The open source objects that need a `DELETE p.*` for their undeclared properties to pass.
    pub fn stranded_open_records(&self) -> impl Iterator<Item = &Path> {
        self.refuse_undeclared.iter().filter(|path| self.is_open(path))
    }

    /// Whether a source place is an object that may hold properties which it does not declare.
    pub fn is_open(&self, path: &Path) -> bool {
        let kind = self.source.place(path).map(|place| &place.ty.kind);
        matches!(kind, Some(Kind::Record(id)) if self.source.record(*id).open)
    }
}

impl Node {
    /// The node that builds the value, once the REFUSEs around it have passed.
    pub fn without_refusals(&self) -> &Self {
        if let Self::Unless { then, .. } = self { then.without_refusals() } else { self }
    }

    /// Every source path that this node and those within it depend on.
    pub fn sources(&self) -> Vec<&Path> {
        match self {
            Self::Null | Self::Absent | Self::Missing => Vec::new(),
            Self::Unless { then, .. } => then.sources(),
            Self::Value(formula) => formula.inputs.iter().collect(),
            Self::Record(record) => {
                let own = match &record.exists {
                    ExistsWhen::Always => &[][..],
                    ExistsWhen::WhenAny(paths) => paths,
                };
                own.iter().chain(record.sources()).collect()
            }
            Self::Each { over, item } => [over].into_iter().chain(item.sources()).collect(),
            Self::Items(items) => items.iter().flat_map(Self::sources).collect(),
            Self::Entries(entries) => entries.iter().flat_map(|(_, node)| node.sources()).collect(),
            Self::Union(arms) => arms.iter().flat_map(|(_, node)| node.sources()).collect(),
            Self::Or { first, .. } => first.sources(),
            Self::AsIs(from) | Self::Repeat { from, .. } => vec![from],
        }
    }
}

impl RecordNode {
    pub fn sources(&self) -> impl Iterator<Item = &Path> {
        self.carries.iter().chain(&self.kept).chain(self.fields.iter().flat_map(Node::sources))
    }
}
