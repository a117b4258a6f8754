//! The field-by-field report on a mapping that the mapper did not write.

use compound_api::{CandidateReport, Completeness, FieldReport, MappingReport};
use compound_schema::model::{Kind, Place};
use compound_schema::{Model, Path, PathSegment};
use compound_stl::checked::Node;
use compound_stl::{Checked, Mapping};
use foldhash::HashMap;

use super::CommandsByTarget;

/// A field that reads as it did in `earlier` keeps its evidence. Any other gets `evidence`, and
/// its earlier choice becomes an alternative.
pub(crate) fn describe(
    mapping: &Mapping,
    checked: &Checked,
    earlier: Option<&MappingReport>,
    evidence: &str,
) -> MappingReport {
    let commands = CommandsByTarget::of(mapping.commands());
    let earlier = earlier.into_iter().flat_map(|report| &report.fields);
    let earlier = HashMap::from_iter(earlier.map(|field| (field.to.as_str(), field)));
    let row = |leaf: Place<'_>| {
        let is_missing = checked.missing.iter().any(|path| leaf.path.starts_with(path));
        let written = CandidateReport {
            from: sources_of(checked, &leaf.path).iter().map(Path::to_string).collect(),
            confidence: if is_missing { 0.0 } else { 1.0 },
            evidence: vec![evidence.to_owned()],
            doubts: Vec::from_iter(is_missing.then(|| "nothing supplies it".to_owned())),
            stl: commands.lines_for(&leaf.path),
        };
        let to = leaf.path.to_string();
        let before = earlier.get(to.as_str()).into_iter();
        let before =
            before.flat_map(|field| [&field.chosen].into_iter().chain(&field.alternatives));
        let (same, alternatives): (Vec<_>, Vec<_>) =
            before.cloned().partition(|candidate| candidate.stl == written.stl);
        let chosen = same.into_iter().next().unwrap_or(written);
        FieldReport { to, review: !chosen.doubts.is_empty(), chosen, alternatives }
    };
    MappingReport {
        verdict: if checked.is_complete() {
            Completeness::Complete
        } else {
            Completeness::Incomplete
        },
        stl: mapping.to_string(),
        commands: mapping.json_commands(),
        fields: checked.target.leaves().into_iter().map(row).collect(),
        warnings: Vec::new(),
    }
}

/// The source fields that a target place is made from.
pub(crate) fn sources_of(checked: &Checked, place: &Path) -> Vec<Path> {
    let mut found = Vec::new();
    collect_sources(
        &checked.target,
        &checked.root,
        &checked.target.root.kind,
        place.steps(),
        &mut found,
    );
    let field = |path: &Path| {
        let mut around = path.ancestors();
        around.find(|it| it.steps().last().is_none_or(|step| !step.repeats())).unwrap_or_default()
    };
    let mut fields = indexmap::IndexSet::<Path>::from_iter(found.into_iter().map(field));
    // A union that is copied branch by branch is one source.
    let unions = Vec::from_iter(fields.iter().filter(|it| it.is_branch()).filter_map(Path::parent));
    if unions.len() > 1 && unions.iter().all(|it| *it == unions[0]) && unions.len() == fields.len()
    {
        fields = [field(&unions[0])].into();
    }
    fields.into_iter().collect()
}

/// Follows `steps` down from `node`, which builds a value of `kind`.
fn collect_sources<'n>(
    model: &Model,
    node: &'n Node,
    kind: &Kind,
    steps: &[PathSegment],
    found: &mut Vec<&'n Path>,
) {
    let Some((step, rest)) = steps.split_first() else { return found.extend(node.sources()) };
    let inner: Vec<(&Node, &Kind)> = match (node, kind, step) {
        (Node::Or { first, .. } | Node::Unless { then: first, .. }, ..) => {
            return collect_sources(model, first, kind, steps, found);
        }
        (Node::Record(record), Kind::Record(id), PathSegment::Field(name)) => {
            let fields = record.fields.iter().zip(&model.record(*id).fields);
            let named = fields.filter(|(_, field)| field.name == *name);
            named.map(|(node, field)| (node, &field.ty.kind)).collect()
        }
        (Node::Each { item, .. }, Kind::Array(ty) | Kind::Map(ty), _) => vec![(item, &ty.kind)],
        (Node::Items(items), Kind::Array(ty), _) => items.iter().map(|it| (it, &ty.kind)).collect(),
        (Node::Union(arms), Kind::Union(branches), PathSegment::Branch(name)) => {
            let arms = arms.iter().filter_map(|(at, node)| Some((node, branches.get(*at)?)));
            let named = arms.filter(|(_, branch)| branch.name == *name);
            named.map(|(node, branch)| (node, &branch.ty.kind)).collect()
        }
        _ => return found.extend(node.sources()),
    };
    for (node, kind) in inner {
        collect_sources(model, node, kind, rest, found);
    }
}
