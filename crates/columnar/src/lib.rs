//! Gathers records of any format into Arrow's columns, and writes files of tables.

mod column;
#[cfg(feature = "files")]
mod files;
mod table;
mod types;

#[cfg(feature = "files")]
pub use files::{TableFormat, TableWriter};
pub use table::Table;
pub use types::TimePrecision;
