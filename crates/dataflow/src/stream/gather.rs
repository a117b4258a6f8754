//! For an output that is not one record after another, such as columns.

use std::io;
use std::sync::Arc;

use compound_schema::Model;

use crate::{PlanError, RecordError};

/// Takes the records of one thread, each as the payload of a Confluent message.
pub trait RecordGatherer: Send {
    /// An error makes it a bad record.
    fn push(&mut self, record: &[u8]) -> Result<(), RecordError>;

    /// Appends all the records since the last call, in whatever form the stream's output takes.
    fn write_all(&mut self, out: &mut Vec<u8>) -> io::Result<()>;
}

/// Makes one for the records of a target.
pub type NewGatherer = fn(&Arc<Model>) -> Result<Box<dyn RecordGatherer>, PlanError>;
