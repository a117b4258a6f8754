//! A value to quote in a message, with its place.

use compound_dataflow::Position;

use crate::error::quoted;

/// A value that a warning can point at.
#[derive(Clone)]
pub(super) struct ExampleValue {
    pub position: Position,
    pub quoted: String,
}

impl ExampleValue {
    #[cold]
    pub fn new(text: &str, position: Position) -> Box<Self> {
        Box::new(Self { position, quoted: quoted(text) })
    }
}
