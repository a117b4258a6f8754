//! Writes a checked mapping as code for another engine.
//!
//! One generator serves them all: it builds each expression from [`code::EngineTemplate`]s, which say how
//! every engine spells one small operation. The code gives the result that a plan gives, or else an
//! error. What an engine could never get right is refused here, and a value that it cannot hold
//! fails when the code runs.

mod code;
mod context;
mod formula;
mod jsonata;
mod record;
mod sql;

use std::fmt;

pub use jsonata::{JsonEncoding, failing_jsonata, jsonata};

use compound_schema::Path;
use compound_stl::Checked;

/// The table that a query reads, unless another is named.
pub const DEFAULT_TABLE: &str = "source";

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Engine {
    Duckdb,
    Postgres,
    Spark,
    Jsonata,
}

/// What an engine cannot express, and the target field that needs it.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{engine} cannot express {what}{}", in_field(.path))]
pub struct ExportError {
    engine: Engine,
    what: String,
    path: Path,
}

type ExportedCode<T> = Result<T, ExportError>;

/// A query over `table`, whose name may have dots, or a JSONata expression over plain JSON.
pub fn export(mapping: &Checked, engine: Engine, table: &str) -> ExportedCode<String> {
    match engine {
        Engine::Jsonata => jsonata(mapping, JsonEncoding::Plain),
        _ => sql::query(mapping, engine, table),
    }
}

fn in_field(path: &Path) -> String {
    if path.is_root() { String::new() } else { format!(" (target field {path})") }
}

impl fmt::Display for Engine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Duckdb => "DuckDB",
            Self::Postgres => "PostgreSQL",
            Self::Spark => "Spark",
            Self::Jsonata => "JSONata",
        })
    }
}
