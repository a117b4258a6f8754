//! What every part of the checker builds terms and type mistakes with.

use crate::checked::{Op, Term, TypeClass};
use crate::{Mistake, MistakeKind};

pub(super) fn wrong_type(message: String) -> Mistake {
    Mistake::new(MistakeKind::WrongType, message)
}

/// An operation on `term` that null passes through.
pub(super) fn derived(term: Term, class: TypeClass, op: impl FnOnce(Box<Term>) -> Op) -> Term {
    Term { ty: term.ty.with(class), op: op(term.into()) }
}
