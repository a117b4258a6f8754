//! The generators, which write the STL for each way to fill a target field. They rank nothing.

mod candidate_builder;
mod cardinality;
mod codes;
mod context;
mod derive;
mod flag;
mod logical_bytes;
mod notation;
mod number;
mod parts;
mod text;
mod time;
mod unit;
mod unsourced;

pub(super) use candidate_builder::{CandidateBuilder, listed};
pub(super) use cardinality::from_field;
use compound_schema::model::Kind;
pub(super) use context::RuleContext;
pub(super) use derive::{GENERATORS, derivations};
pub(super) use unsourced::{constant, without_source};

use super::profile::{ColumnProfile, ValueFamily};

/// Adds the steps for a value that is as `source` describes. `None` if no conversion makes sense.
fn convert<'t>(builder: &mut CandidateBuilder<'t>, source: &'t ColumnProfile) -> Option<()> {
    let target = builder.target;
    if matches!(target.kind(), Kind::Any) || builder.context.is_unchanged(source, target) {
        return Some(());
    }
    let families = [source.family, target.family];
    let has_codes = |field: &ColumnProfile| field.codes.as_ref().is_some_and(|codes| codes.closed);
    match families {
        [ValueFamily::Structure, _] | [_, ValueFamily::Structure] => {
            cardinality::structure(builder, source)
        }
        [ValueFamily::Mixed, _] | [_, ValueFamily::Mixed] => cardinality::mixed(builder, source),
        _ if logical_bytes::applies(&source.column.ty, &target.column.ty) => {
            logical_bytes::convert(builder, &source.column.ty, &target.column.ty)
        }
        _ if families.contains(&ValueFamily::Moment) => time::convert(builder, source),
        _ if families.contains(&ValueFamily::Flag) => flag::convert(builder, source),
        _ if has_codes(source) || has_codes(target) => codes::convert(builder, source),
        _ if source.column.is_integer()
            && target.column.is_string()
            && text::is_hexadecimal(target) =>
        {
            text::hexadecimal(builder, source)
        }
        _ if number::applies(source, target) => number::convert(builder, source),
        _ => text::convert(builder, source),
    }
}
