//! Holds a mapping that approved itself to what its two schemas prove.
//!
//! Such an approval is only as good as the rules that gave it, and a later release may know better.

use std::fmt;

use compound_schema::model::{Kind, Type};
use compound_schema::{Path, PathSegment};
use compound_stl::checked::{Formula, Node, Op, Term, Unlisted};
use compound_stl::value::Cast;
use compound_stl::{Checked, Environment, Mapping};

use super::RecordSchema;
use crate::resolve::{Aliases, FindingKind, Resolution};

/// Why a mapping that approved itself needs a person after all.
#[derive(Clone, Debug)]
pub struct ReviewReason {
    pub reason: String,
    /// If not, the worst that it does is to refuse a record.
    pub may_be_wrong: bool,
}

impl fmt::Display for ReviewReason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let state = match self.may_be_wrong {
            true => "It can give a wrong record, so it is not served until someone decides.",
            false => "It can only refuse a record, so it stays in force.",
        };
        write!(
            f,
            "This mapping approved itself, but its schemas do not prove it: {}. {state}",
            self.reason
        )
    }
}

pub fn reassess(stl: &str, source: &RecordSchema, target: &RecordSchema) -> Option<ReviewReason> {
    let wrong = |reason: &str| Some(ReviewReason { reason: reason.to_owned(), may_be_wrong: true });
    let resolution = match source.model().and_then(|source| Ok((source, target.model()?))) {
        Ok((source, target)) => Resolution::new(&source, &target, Aliases::OfBoth),
        Err(cause) => return wrong(&cause),
    };
    let mut harms = resolution.findings.iter().filter(|it| !it.outcome.is_harmless());
    let first_harm = harms.clone().next().map(ToString::to_string);
    if let Some(harm) = harms.find(|it| it.outcome != FindingKind::Partial) {
        return wrong(&harm.to_string());
    }
    let proved = match resolution.mapping() {
        Ok((mapping, _)) if mapping.to_string() == stl && first_harm.is_none() => return None,
        Ok((_, proved)) => proved,
        Err(cause) => return wrong(cause),
    };
    let stored = Mapping::parse(stl)
        .and_then(|it| it.check(&proved.source, &proved.target, &Environment::default()));
    let Ok(stored) = stored else { return wrong("it does not pass the checker") };
    let drops_undeclared =
        proved.stranded_open_records().any(|it| !stored.refuse_undeclared.contains(it));
    let comparison = Reassessment { stored: &stored, proved };
    match (
        comparison.difference(&stored.root, &proved.root, &proved.target.root, Path::root()),
        first_harm,
    ) {
        (Some(place), None) => {
            wrong(&format!("{place}: it is not filled as the target schema reads it"))
        }
        (Some(_), Some(harm)) => {
            wrong(&format!("{harm}, and the mapping does not refuse such a value"))
        }
        (None, harm) => harm.map(|reason| ReviewReason { reason, may_be_wrong: drops_undeclared }),
    }
}

struct Reassessment<'c> {
    stored: &'c Checked,
    proved: &'c Checked,
}

impl Reassessment<'_> {
    /// The first target place at which the two may give different values.
    fn difference(&self, stored: &Node, proved: &Node, ty: &Type, path: Path) -> Option<Path> {
        let is_same = match (stored, proved, &ty.kind) {
            (Node::Null | Node::Absent, Node::Null | Node::Absent, _) => true,
            (_, Node::Null | Node::Absent, _) => false,
            (Node::Value(ours), Node::Value(theirs), _) => {
                ours.inputs == theirs.inputs && are_equal(&ours.term, &theirs.term)
            }
            (Node::Value(formula), _, _) => {
                copied(formula).is_some_and(|from| self.copies(proved, from, ty))
            }
            (Node::Record(ours), Node::Record(theirs), Kind::Record(id))
                if (&ours.exists, &ours.carries, &ours.kept)
                    == (&theirs.exists, &theirs.carries, &theirs.kept) =>
            {
                let mut fields = ours
                    .fields
                    .iter()
                    .zip(&theirs.fields)
                    .zip(&self.proved.target.record(*id).fields);
                return fields.find_map(|((ours, theirs), field)| {
                    self.difference(ours, theirs, &field.ty, path.field(&field.name))
                });
            }
            (
                Node::Each { over, item },
                Node::Each { over: same, item: other },
                Kind::Array(inner) | Kind::Map(inner),
            ) if over == same => {
                return self.difference(
                    item,
                    other,
                    inner,
                    path.join(over.steps().last()?.clone()),
                );
            }
            (Node::Union(ours), Node::Union(theirs), Kind::Union(branches)) => {
                let ours =
                    Vec::from_iter(ours.iter().filter(|(_, arm)| !matches!(arm, Node::Null)));
                ours.len() == theirs.len()
                    && ours.iter().zip(theirs).all(|((at, ours), (same, theirs))| {
                        let branch = &branches[*at];
                        at == same
                            && self
                                .difference(
                                    ours,
                                    theirs,
                                    &branch.ty,
                                    path.join(PathSegment::Branch(branch.name.clone())),
                                )
                                .is_none()
                    })
            }
            (Node::Repeat { from, routine }, Node::Repeat { from: same, routine: other }, _) => {
                let (ours, theirs) =
                    (&self.stored.routines[*routine], &self.proved.routines[*other]);
                (from, &ours.source, &ours.target) == (same, &theirs.source, &theirs.target)
            }
            // Both write the target's declared default.
            _ => {
                stored.sources().is_empty()
                    && proved.sources().is_empty()
                    && !matches!(stored, Node::Null)
            }
        };
        (!is_same).then_some(path)
    }

    /// Whether `node` copies the array, map or union of scalars at `from`, part by part.
    fn copies(&self, node: &Node, from: &Path, ty: &Type) -> bool {
        let Some(source) = self.proved.source.place(from) else { return false };
        match (node, &ty.kind) {
            (Node::Value(formula), _) => copied(formula) == Some(from),
            (Node::AsIs(same), _) => same == from && (ty.nullable || !source.ty.nullable),
            (Node::Each { over, item }, Kind::Array(inner) | Kind::Map(inner)) => {
                over.parent().as_ref() == Some(from) && self.copies(item, over, inner)
            }
            (Node::Union(arms), Kind::Union(branches)) => arms.iter().all(|(at, arm)| {
                let part = if let Kind::Union(_) = source.ty.kind {
                    from.join(PathSegment::Branch(branches[*at].name.clone()))
                } else {
                    from.clone()
                };
                self.copies(arm, &part, &branches[*at].ty)
            }),
            _ => false,
        }
    }
}

fn copied(formula: &Formula) -> Option<&Path> {
    if let Op::Input(at) = essence(&formula.term).op { formula.inputs.get(at) } else { None }
}

fn are_equal(one: &Term, other: &Term) -> bool {
    match (&essence(one).op, &essence(other).op) {
        (Op::Input(one), Op::Input(other)) => one == other,
        (Op::Constant(one), Op::Constant(other)) => one.equals(other),
        (Op::Cast(one, cast), Op::Cast(other, same)) => cast == same && are_equal(one, other),
        (Op::Coalesce(ours), Op::Coalesce(theirs)) => {
            ours.len() == theirs.len()
                && ours.iter().zip(theirs).all(|(one, other)| are_equal(one, other))
        }
        _ => false,
    }
}

/// A term without the steps that either keep a value or refuse it.
fn essence(term: &Term) -> &Term {
    match &term.op {
        Op::Cast(inner, Cast::Integer(_) | Cast::Double) if inner.ty.class.scale() == Some(0) => {
            essence(inner)
        }
        Op::Cast(inner, Cast::Double) if inner.ty.class.is_number() => essence(inner),
        Op::Link(inner, link)
            if matches!(link.unlisted, Unlisted::Fail)
                && link.pairs.iter().all(|(key, it)| key.equals(it)) =>
        {
            essence(inner)
        }
        Op::Call { function, arguments, .. } if function.name == "required" => {
            arguments.first().map_or(term, essence)
        }
        Op::Coalesce(terms) => match &terms[..] {
            [Term { op: Op::Constant(none), .. }, only] if none.is_null() => essence(only),
            _ => term,
        },
        _ => term,
    }
}
