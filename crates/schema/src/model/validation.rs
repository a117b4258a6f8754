//! How a model reaches the rules of its schema that it does not hold itself.

pub trait Validate: std::fmt::Debug + Send + Sync {
    /// `record` is JSON text.
    fn check(&self, record: &[u8]) -> Result<(), Violation>;

    /// The same, without working out what is wrong.
    fn allows(&self, value: &[u8]) -> bool;
}

/// The first thing that is wrong with a record.
pub struct Violation {
    /// The keys and indexes that lead to the value.
    pub location: Vec<Segment>,
    pub cause: String,
    /// The keyword that refuses it, if the record could be checked at all.
    pub keyword: Option<String>,
}

pub enum Segment {
    Key(String),
    Index(usize),
}
