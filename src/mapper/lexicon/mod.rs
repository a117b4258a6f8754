//! Words: how names split into them, and how alike two of them are.

mod glossary;
mod lexeme;
mod reader;
mod wording;

pub(crate) use glossary::{Glossary, Relation, Trait};
pub(crate) use lexeme::Lexeme;
pub(crate) use reader::Reader;
pub(crate) use wording::{Alignment, Coverage, Wording, Zone};
