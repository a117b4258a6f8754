//! Converts to and from the logical types that Avro stores as bytes: `uuid` and `big-decimal`.

use compound_schema::model::{Kind, Type};
use compound_stl::checked::TypeClass;
use compound_stl::syntax::TypeName;

use super::CandidateBuilder;

/// Whether one is bytes that stand for something, and the other is not bytes.
pub(super) fn applies(from: &Type, to: &Type) -> bool {
    let holds = |bytes: &Type, other: &Type| {
        bytes.kind == Kind::Bytes
            && other.kind != Kind::Bytes
            && ["uuid", "big-decimal", "duration"].iter().any(|it| bytes.is_logical(it))
    };
    holds(from, to) || holds(to, from)
}

/// `None` for a duration, whose months have no length.
pub(super) fn convert(builder: &mut CandidateBuilder<'_>, from: &Type, to: &Type) -> Option<()> {
    let [was, wanted] = [from, to].map(TypeClass::of);
    if from.is_logical("uuid") && to.kind == Kind::String {
        builder.call("uuid_text", wanted);
    } else if to.is_logical("uuid") && from.kind == Kind::String {
        builder.call("uuid_bytes", wanted);
    } else if to.is_logical("big-decimal") && was.is_number() {
        builder.call("to_big_decimal", wanted);
    } else if from.is_logical("big-decimal") && (wanted.is_number() || to.kind == Kind::String) {
        builder.call("from_big_decimal", TypeClass::Exact { scale: None });
        if to.kind != Kind::Double {
            builder.cast(TypeName::of(&to.kind), wanted);
        }
        if to.kind == Kind::Double {
            builder.lose("a big-decimal may have more digits than the target holds");
        }
    } else {
        return None;
    }
    Some(())
}
