//! Words: how names split into them, and how alike two of them are.

mod field_words;
mod glossary;
mod lexeme;
mod splitter;
mod vocabulary;

pub(crate) use field_words::{Alignment, FieldWords, WordCoverage, WordSource};
pub use glossary::Glossary;
pub(crate) use glossary::{WordRelation, WordTrait};
pub(crate) use lexeme::Lexeme;
pub(crate) use splitter::WordSplitter;
pub(crate) use vocabulary::WORDS;
