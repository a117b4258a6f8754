//! Joins the types of a schema's alternatives into the simplest type that holds them all.

use foldhash::HashSet;

use super::plain;
use crate::model::{Branch, Kind, Limits, Type};

/// `None` if there is no branch, and so no value.
pub(super) fn join(alternatives: Vec<Branch>) -> Option<Type> {
    if let Some(any) = alternatives.iter().find(|branch| branch.ty.kind == Kind::Any) {
        return Some(if alternatives.len() == 1 { any.ty.clone() } else { plain(Kind::Any) });
    }
    let nullable = alternatives.iter().any(|branch| branch.ty.nullable);
    let mut branches = merged(alternatives.into_iter().filter(|it| it.ty.kind != Kind::Null));
    let mut ty = match branches.len() {
        0 => nullable.then(|| plain(Kind::Null))?,
        1 => branches.remove(0).ty,
        _ => plain(Kind::Union(Branch::with_unique_names(branches))),
    };
    ty.nullable = nullable;
    Some(ty)
}

/// Whether the joined type may allow a value that none of the alternatives does.
pub(super) fn loses_rules(alternatives: &[Branch]) -> bool {
    let is_list =
        |it: &Branch| matches!(it.ty.kind, Kind::Enum(_)) || !it.ty.limits.allowed.is_empty();
    let merges_inexactly = |wanted| {
        let members = alternatives
            .iter()
            .filter(|it| it.ty.kind != Kind::Null && family(&it.ty.kind) == Some(wanted));
        members.clone().count() > 1
            && !members.clone().all(|it| is_list(it) && it.ty.constraints.is_empty())
    };
    alternatives.len() > 1 && alternatives.iter().any(|branch| branch.ty.kind == Kind::Any)
        || [JsonFamily::Text, JsonFamily::Number].into_iter().any(merges_inexactly)
}

/// Whether two of the alternatives are arrays, or two are objects.
pub(super) fn may_overlap(alternatives: &[Branch]) -> bool {
    let count = |name| alternatives.iter().filter(|it| it.ty.kind.json_type() == name).count();
    count("array") > 1 || count("object") > 1
}

/// What a JSON value tells of its branch. Two branches of one family cannot be told apart.
#[derive(Clone, Copy, PartialEq, Eq)]
enum JsonFamily {
    Text,
    Number,
    Boolean,
}

fn family(kind: &Kind) -> Option<JsonFamily> {
    match kind {
        Kind::Array(_) | Kind::Map(_) | Kind::Record(_) => None,
        Kind::Integer(_) | Kind::Float | Kind::Double => Some(JsonFamily::Number),
        Kind::Boolean => Some(JsonFamily::Boolean),
        _ => Some(JsonFamily::Text),
    }
}

fn merged(alternatives: impl Iterator<Item = Branch>) -> Vec<Branch> {
    let mut branches: Vec<Branch> = Vec::new();
    let mut scalars: Vec<(JsonFamily, usize)> = Vec::new();
    let mut records = HashSet::default();
    for branch in alternatives {
        match (family(&branch.ty.kind), &branch.ty.kind) {
            (Some(family), _) => match scalars.iter().find(|(known, _)| *known == family) {
                Some(&(_, at)) => widen(&mut branches[at], branch.ty, family),
                None => {
                    scalars.push((family, branches.len()));
                    branches.push(branch);
                }
            },
            (None, Kind::Record(id)) if !records.insert(*id) => {}
            (None, _) => branches.push(branch),
        }
    }
    for branch in &mut branches {
        if let Kind::Enum(listed) = &mut branch.ty.kind {
            let mut seen = HashSet::default();
            listed.symbols.retain(|symbol| seen.insert(symbol.name.clone()));
        }
    }
    branches
}

fn widen(branch: &mut Branch, other: Type, family: JsonFamily) {
    match (&mut branch.ty.kind, other.kind) {
        (Kind::Enum(listed), Kind::Enum(more)) => listed.symbols.extend(more.symbols),
        (kind, other) if *kind == other => {}
        (kind, _) if family == JsonFamily::Number => {
            (*kind, branch.name) = (Kind::Double, "number".into())
        }
        (kind, _) => (*kind, branch.name) = (Kind::String, "string".into()),
    }
    branch.ty.limits = loosest(std::mem::take(&mut branch.ty.limits), other.limits);
}

fn loosest(mut a: Limits, b: Limits) -> Limits {
    if a.allowed.is_empty() || b.allowed.is_empty() {
        a.allowed.clear();
    } else {
        a.allowed.extend(b.allowed);
    }
    Limits {
        minimum: a.minimum.zip(b.minimum).map(|(a, b)| a.min(b)),
        maximum: a.maximum.zip(b.maximum).map(|(a, b)| a.max(b)),
        min_length: a.min_length.zip(b.min_length).map(|(a, b)| a.min(b)),
        max_length: a.max_length.zip(b.max_length).map(|(a, b)| a.max(b)),
        pattern: a.pattern.filter(|it| b.pattern.as_ref() == Some(it)),
        format: a.format.filter(|it| b.format.as_ref() == Some(it)),
        allowed: a.allowed,
    }
}
