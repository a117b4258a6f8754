//! STL as it is written: the syntax tree, its parser and its canonical printer.

mod command;
mod cursor;
mod expr;
mod line;
mod parse_command;
mod parse_expr;
mod parse_terms;
mod print;

pub(crate) use command::FunctionName;
pub use command::{Command, Definition, Literal, Pin, TypeName};
pub use expr::Expr;
pub(crate) use line::{Line, parse_lines};
pub use parse_terms::parse_path;
pub(crate) use parse_terms::parse_type;
