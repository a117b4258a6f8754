//! A JSON Schema and its imports as a graph in which each node says one kind of thing.
//!
//! A list of types is an `anyOf`, and several kinds in one schema, such as `type` beside `enum`,
//! are an `allOf`. That is how Confluent sees a schema, so its compatibility rules apply directly.

use std::fmt;
use std::ops::Index;

use indexmap::{IndexMap, IndexSet};
use serde_json::Value;

use super::Pattern;
use crate::model::Logical;

#[derive(Debug)]
pub struct Graph {
    nodes: Vec<Node>,
    /// For each node, where its chain of `$ref`s ends.
    targets: Vec<NodeId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct NodeId(pub(super) usize);

#[derive(Debug, Default)]
pub struct Node {
    pub shape: NodeKind,
    /// The shape follows from keywords alone, with no `type` to demand it.
    pub(super) is_implied: bool,
    pub(super) notes: Option<Box<Annotations>>,
    /// Roughly how many bytes each use of this node copies into a model.
    pub(super) weight: usize,
}

#[derive(Debug, Default)]
pub enum NodeKind {
    /// `true` or `{}`.
    #[default]
    Any,
    /// `false`.
    Never,
    Null,
    Boolean,
    String(Box<StringRules>),
    Number(Box<NumberRules>),
    Object(Box<ObjectRules>),
    Array(Box<ArrayRules>),
    Enum(Vec<Value>),
    Const(Box<Value>),
    Not(NodeId),
    /// `if`, `then` and `else`.
    Conditional,
    /// No two of the branches have the same text.
    Combined(Combinator, Vec<NodeId>),
    Ref(NodeId),
    /// A `$ref` that leads nowhere, in a schema that another registry once accepted.
    Unresolved(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Combinator {
    All,
    Any,
    One,
}

/// What a schema says that does not decide which values are valid.
#[derive(Debug, Default, PartialEq)]
pub(super) struct Annotations {
    pub title: Option<String>,
    /// The key under `$defs` or `definitions`.
    pub definition: Option<String>,
    pub description: Option<String>,
    pub default: Option<Value>,
    pub examples: Vec<Value>,
    pub aliases: Vec<String>,
    pub unit: Option<String>,
    pub format: Option<String>,
    pub is_base64: bool,
    pub connect_type: Option<String>,
    pub logical: Option<Logical>,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Bounds {
    pub min: Option<f64>,
    pub max: Option<f64>,
}

#[derive(Debug)]
pub struct StringRules {
    pub length: Bounds,
    pub pattern: Option<String>,
}

#[derive(Debug)]
pub struct NumberRules {
    pub is_integer: bool,
    pub inclusive: Bounds,
    pub exclusive: Bounds,
    pub multiple_of: Option<f64>,
}

#[derive(Debug)]
pub struct ObjectRules {
    pub properties: IndexMap<String, NodeId>,
    pub required: IndexSet<String>,
    pub patterns: Vec<(Pattern, NodeId)>,
    pub additional: AdditionalRule,
    pub unevaluated: AdditionalRule,
    pub count: Bounds,
    pub dependent_required: IndexMap<String, IndexSet<String>>,
    pub dependent_schemas: IndexMap<String, NodeId>,
}

#[derive(Debug)]
pub struct ArrayRules {
    /// The schema of every item, where the array is no tuple.
    pub items: Option<NodeId>,
    pub tuple: Vec<NodeId>,
    pub additional: AdditionalRule,
    pub unevaluated: AdditionalRule,
    pub count: Bounds,
    pub contains: Bounds,
    pub is_unique: bool,
}

/// What may stand beyond the declared properties or tuple positions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AdditionalRule {
    Allowed,
    Forbidden,
    Matching(NodeId),
}

impl Graph {
    pub const ROOT: NodeId = NodeId(0);

    /// A cycle of nothing but `$ref`s rules nothing out, so it is cut and left as [`NodeKind::Any`].
    pub(super) fn new(mut nodes: Vec<Node>) -> Self {
        let mut targets: Vec<Option<NodeId>> = vec![None; nodes.len()];
        for start in 0..nodes.len() {
            let (mut chain, mut last) = (IndexSet::new(), start);
            while let (None, NodeKind::Ref(next)) = (targets[last], &nodes[last].shape) {
                if chain.insert(last) {
                    last = next.0;
                } else {
                    nodes[last].shape = NodeKind::Any;
                }
            }
            let target = targets[last].unwrap_or(NodeId(last));
            chain.into_iter().chain([last]).for_each(|link| targets[link] = Some(target));
        }
        Self { nodes, targets: targets.into_iter().flatten().collect() }
    }

    /// The node at `id`, or the one that it refers to.
    pub fn target(&self, id: NodeId) -> &Node {
        &self[self.targets[id.0]]
    }

    /// A few words for the node at `id`: `string`, `string or null`, `enum and string`.
    pub fn describe(&self, id: NodeId) -> String {
        let NodeKind::Combined(how, branches) = &self.target(id).shape else {
            return self.target(id).shape.to_string();
        };
        let kinds = branches.iter().take(8).map(|&branch| self.target(branch).shape.to_string());
        let kinds = Vec::from_iter(kinds.collect::<IndexSet<_>>());
        match kinds.len() {
            0 | 1 => how.keyword().to_owned(),
            _ => kinds.join(if *how == Combinator::All { " and " } else { " or " }),
        }
    }
}

impl Index<NodeId> for Graph {
    type Output = Node;

    fn index(&self, id: NodeId) -> &Node {
        &self.nodes[id.0]
    }
}

impl Node {
    pub fn has_default(&self) -> bool {
        self.notes.as_ref().is_some_and(|notes| notes.default.is_some())
    }

    pub fn is_connect_bytes(&self) -> bool {
        self.notes.as_ref().is_some_and(|notes| notes.connect_type.as_deref() == Some("bytes"))
    }
}

impl NodeKind {
    /// The values of an `enum` or a `const`.
    pub fn listed(&self) -> &[Value] {
        match self {
            Self::Enum(values) => values,
            Self::Const(value) => std::slice::from_ref(value),
            _ => &[],
        }
    }
}

impl fmt::Display for NodeKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Any => "any value",
            Self::Never => "no value",
            Self::Null => "null",
            Self::Boolean => "boolean",
            Self::String(_) => "string",
            Self::Number(rules) if rules.is_integer => "integer",
            Self::Number(_) => "number",
            Self::Object(_) => "object",
            Self::Array(_) => "array",
            Self::Enum(_) => "enum",
            Self::Const(_) => "const",
            Self::Not(_) => "`not`",
            Self::Conditional => "`if`",
            Self::Combined(how, _) => how.keyword(),
            Self::Ref(_) => "`$ref`",
            Self::Unresolved(reference) => reference,
        })
    }
}

impl Combinator {
    pub fn keyword(self) -> &'static str {
        match self {
            Self::All => "allOf",
            Self::Any => "anyOf",
            Self::One => "oneOf",
        }
    }
}

impl AdditionalRule {
    /// What `additional…` and `unevaluated…` say together. A schema in either comes first.
    pub fn or(self, unevaluated: Self) -> Self {
        match (self, unevaluated) {
            (Self::Allowed, _) | (Self::Forbidden, Self::Matching(_)) => unevaluated,
            _ => self,
        }
    }

    pub fn schema(self) -> Option<NodeId> {
        if let Self::Matching(id) = self { Some(id) } else { None }
    }
}
