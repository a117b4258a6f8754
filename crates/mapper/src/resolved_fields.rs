//! What the schemas of two versions settle by themselves, which leaves the mapper the rest.

use compound_gate::report::CommandsByTarget;
use compound_gate::resolve::{
    Aliases, FindingKind, PlaceFinding, Resolution, ResolvedPlace, ValueChange,
};
use compound_schema::model::{Kind, Place};
use compound_schema::{Format, Model, Path};
use compound_stl::syntax::Command;
use foldhash::{HashMap, HashSet};

use super::precedent::ApprovedChange;
use super::profile::{Column, TableProfile};
use super::repeated_types::{RepeatedTypes, signature};
use super::score::FieldPair;
use super::{Effect, FieldCandidate, FieldDecision, MapperRequest};

#[derive(Default)]
pub(super) struct ResolvedFields {
    /// By target leaf.
    fields: HashMap<Path, FieldCandidate>,
    /// The source places that settled fields read, which are no candidates for any other.
    taken: HashSet<Path>,
    /// The source of each target leaf that is certainly the same field, however its value converts.
    partners: HashMap<Path, Path>,
    pub repeated: RepeatedTypes,
    /// The lines about source places alone.
    pub shared: Vec<String>,
    pub changes: Vec<PlaceFinding>,
    pub warnings: Vec<String>,
}

struct ResolvedFieldsBuilder<'r> {
    resolution: &'r Resolution,
    /// Whether the source has something that an added field could be made from.
    has_spare_sources: bool,
    /// Whether the target has something that a removed field could go to.
    has_open_targets: bool,
    /// By the path of the target record that each is about.
    approved: HashMap<&'r Path, &'r ApprovedChange>,
    settled: ResolvedFields,
}

impl ResolvedFields {
    pub fn between(request: &MapperRequest<'_>, approved: &[ApprovedChange]) -> Self {
        if !request.same_subject {
            return Self::default();
        }
        let resolution =
            Resolution::new(request.source.model, request.target.model, Aliases::OfBoth);
        let is_unclear = |it: &ResolvedPlace| {
            it.findings
                .iter()
                .any(|it| it.outcome == FindingKind::Open || it.outcome.change().is_some())
        };
        let entries = || resolution.root.all();
        let changes = resolution.changes().map(|(_, finding)| finding.clone()).collect();
        let (source, target) = (request.source.model, request.target.model);
        let signatures = approved.iter().map(|it| {
            ([&it.source, &it.target].map(|model| identity(model, &model.root_place())), it)
        });
        let approved = HashMap::from_iter(signatures);
        let approved = entries()
            .filter(|it| !approved.is_empty() && !it.parts.is_empty())
            .filter_map(|entry| {
                let (from, to) =
                    (source.place(entry.from.as_ref()?)?, target.place(entry.to.as_ref()?)?);
                let change = approved.get(&[identity(source, &from), identity(target, &to)])?;
                Some((entry.to.as_ref()?, *change))
            });
        let repeated = RepeatedTypes::between(source, target);
        let mut settling = ResolvedFieldsBuilder {
            resolution: &resolution,
            has_spare_sources: entries()
                .any(|it| it.from.is_some() && (it.to.is_none() || is_unclear(it))),
            has_open_targets: entries()
                .any(|it| it.to.is_some() && (it.from.is_none() || is_unclear(it))),
            approved: approved.collect(),
            settled: Self { changes, repeated, ..Self::default() },
        };
        settling.visit(&resolution.root);
        settling.settled
    }

    pub fn pairs(&self, source: &TableProfile, target: &TableProfile) -> Vec<FieldPair> {
        let (sources, targets) = (source.positions(), target.positions());
        let pair = |(to, from)| {
            Some(FieldPair {
                source: *sources.get(from)?,
                target: *targets.get(to)?,
                probability: FieldPair::DECLARED,
            })
        };
        self.partners.iter().filter_map(pair).collect()
    }

    /// Whether the mapper may weigh `from` as the source of `to`.
    pub fn allows(&self, from: &Path, to: &Path) -> bool {
        match self.partners.get(to) {
            Some(_) => self.is_partner(from, to),
            None => !self.has(to) && !self.is_taken(from) && !self.repeated.lie_apart(from, to),
        }
    }

    pub fn is_partner(&self, from: &Path, to: &Path) -> bool {
        self.partners.get(to).is_some_and(|partner| from.starts_with(partner))
    }

    pub fn has(&self, to: &Path) -> bool {
        self.fields.contains_key(to)
    }

    pub fn is_taken(&self, source: &Path) -> bool {
        source.ancestors().any(|it| self.taken.contains(&it))
    }

    /// Whether a target leaf is settled, and gets a value from the source.
    pub fn is_fed(&self, to: &Path) -> bool {
        self.fields.get(to).is_some_and(|it| !it.from.is_empty())
    }

    /// Puts the settled way in place of the mapper's, unless a name, a description, a range or the
    /// samples suggest that the values have changed. A field that kept its name and type is then still a copy, and
    /// the mapper's conversion is for the reviewer to choose.
    pub fn apply(&self, decision: &mut FieldDecision, source: Option<&Column>, target: &Column) {
        let keeps_type = source
            .is_some_and(|it| (&it.ty.kind, it.optional) == (&target.ty.kind, target.optional));
        let Some(settled) = self.fields.get(&decision.to) else {
            return self.add_doubts(decision, keeps_type);
        };
        let differs = |it: &Column| {
            (&it.doc, &it.ty.limits, &it.values) != (&target.doc, &target.ty.limits, &target.values)
        };
        let source = source.filter(|_| decision.chosen.from == settled.from);
        let is_retold = source.is_some_and(differs);
        let is_renamed = source.is_some_and(|it| it.name() != target.name());
        let converts = (is_retold || is_renamed) && decision.chosen.effect == Effect::Changed;
        decision.alternatives.clear();
        if converts && (is_renamed || !keeps_type) {
            let doubt = is_renamed.then(|| "an alias would only copy it".to_owned());
            return decision.chosen.doubts.extend(doubt);
        }
        let own = std::mem::replace(&mut decision.chosen, settled.clone());
        if converts {
            decision
                .chosen
                .doubts
                .push("its name and type stay, and its values may need converting".to_owned());
            decision.alternatives.push(own);
        } else if is_retold && settled.doubts.is_empty() {
            decision.chosen.doubts = own.doubts;
        }
    }

    /// Flags a field whose meaning has or may have changed, if the mapper has made nothing of that.
    fn add_doubts(&self, FieldDecision { to, chosen, .. }: &mut FieldDecision, keeps_type: bool) {
        for change in self.changes.iter().filter(|it| to.starts_with(&it.to)) {
            let is_copied = chosen.effect == Effect::Kept && change.to == *to;
            chosen.doubts.extend(match change.outcome {
                // Between two kinds of time or of decimal, a copy converts.
                FindingKind::Changed(kind)
                    if is_copied && (keeps_type || kind == ValueChange::Unit) =>
                {
                    Some(format!("{}, and it is only copied", change.reason))
                }
                FindingKind::Doubtful(ValueChange::HiddenRename) => None,
                FindingKind::Doubtful(_) if chosen.from.is_empty() && chosen.doubts.is_empty() => {
                    Some(change.reason.clone())
                }
                _ => None,
            });
        }
    }
}

impl ResolvedFieldsBuilder<'_> {
    fn visit(&mut self, entry: &ResolvedPlace) {
        let Some(to) = entry.to.as_ref().and_then(|it| self.resolution.target.place(it)) else {
            let refusals = entry.steps.iter().filter(|it| matches!(it, Command::Refuse(_)));
            self.settled
                .shared
                .extend(refusals.filter(|_| !self.has_open_targets).map(Command::to_string));
            return;
        };
        if let Some((from, change)) = entry.from.as_ref().zip(self.approved.get(&to.path))
            && self.reuse(change, from, &to).is_some()
        {
            return;
        }
        // What a map's successor declares comes from the map, and has no other source to look for.
        let from = entry.from.as_ref().and_then(|it| self.resolution.source.place(it));
        let declares_keys = matches!(
            (from.map(|it| &it.ty.kind), &to.ty.kind),
            (Some(Kind::Map(_)), Kind::Record(_))
        );
        if declares_keys && self.is_settled(entry) || entry.all().all(|it| self.is_settled(it)) {
            return self.settle(entry, to);
        }
        if !self.resolution.target.is_leaf(&to) {
            return entry.parts.iter().for_each(|part| self.visit(part));
        }
        let is_renamed = entry
            .findings
            .iter()
            .any(|it| matches!(it.outcome, FindingKind::Doubtful(_) | FindingKind::Open));
        let is_leaf = |from: &Path| {
            self.resolution.source.place(from).is_some_and(|it| self.resolution.source.is_leaf(&it))
        };
        if let Some(from) = entry.from.clone().filter(|from| !is_renamed && is_leaf(from)) {
            self.settled.partners.insert(to.path, from);
        }
    }

    fn is_settled(&self, entry: &ResolvedPlace) -> bool {
        let Resolution { source, target, .. } = self.resolution;
        let (from, to) = match (&entry.from, &entry.to) {
            (_, Some(to)) if self.approved.contains_key(to) => return false,
            (None, _) => return !self.has_spare_sources && !entry.has(FindingKind::Open),
            (_, None) => return !self.has_open_targets,
            (Some(from), Some(to)) => (from, to),
        };
        let keeps_its_type = || {
            source.place(from).zip(target.place(to)).is_some_and(|(from, to)| {
                let is_integer = |place: &Place<'_>| matches!(place.ty.kind, Kind::Integer(_));
                let is_object = |place: &Place<'_>| place.ty.kind.json_type() == "object";
                (std::mem::discriminant(&from.ty.kind) == std::mem::discriminant(&to.ty.kind)
                    || is_object(&from) && is_object(&to))
                    && (!is_integer(&from) || from.ty.kind == to.ty.kind)
                    && (to.is_optional() || !from.is_optional())
            })
        };
        entry.findings.iter().all(|it| {
            matches!(it.outcome, FindingKind::Partial | FindingKind::Lossy) && keeps_its_type()
        })
    }

    /// Settles a record by the commands that were approved for its type.
    fn reuse(&mut self, change: &ApprovedChange, from: &Path, to: &Place<'_>) -> Option<()> {
        let root = Path::root();
        let moved = change.mapping.commands().filter(|it| !matches!(it, Command::Match { .. }));
        let moved =
            moved.map(|it| it.moved(|it| it.moved(&root, from), |it| it.moved(&root, &to.path)));
        let all: Vec<Command> = moved.collect::<Option<_>>()?;
        let unbound = all.iter().filter(|it| it.targets().is_empty() && !it.sources().is_empty());
        self.settled.shared.extend(unbound.map(ToString::to_string));
        self.settled.taken.insert(from.clone());
        let commands = CommandsByTarget::of(&all);
        for leaf in self.resolution.target.leaves_under(to.clone()) {
            let own = lines_to(&commands, &leaf.path);
            let binding = own
                .iter()
                .rfind(|it| !it.sources().is_empty() || matches!(it, Command::Add { .. }));
            let lines = commands
                .definitions_for(own.iter().copied())
                .into_iter()
                .chain(own.iter().copied());
            let candidate = FieldCandidate {
                from: binding.map_or(Vec::new(), |it| it.sources().to_vec()),
                lines: lines.map(Command::to_string).collect(),
                effect: Effect::Kept,
                confidence: 1.0,
                evidence: vec![format!("it was approved in {}", change.name)],
                doubts: Vec::new(),
            };
            self.settled.fields.insert(leaf.path, candidate);
        }
        Some(())
    }

    fn settle(&mut self, entry: &ResolvedPlace, to: Place<'_>) {
        let (all, settled) = (entry.commands(), &mut self.settled);
        settled
            .shared
            .extend(all.iter().filter(|it| it.targets().is_empty()).map(ToString::to_string));
        settled.taken.extend(entry.from.clone());
        let commands = CommandsByTarget::of(all);
        let entries = HashMap::from_iter(
            entry
                .all()
                .filter_map(|it| Some((it.to.as_ref()?, it)))
                .collect::<Vec<_>>()
                .into_iter()
                .rev(),
        );
        for leaf in self.resolution.target.leaves_under(to) {
            let own =
                leaf.path.ancestors().find_map(|it| entries.get(&it).copied()).unwrap_or(entry);
            let lines = lines_to(&commands, &leaf.path).into_iter();
            let evidence = match (&own.from, own.findings.first()) {
                (Some(_), _) => "two versions of one field".to_owned(),
                (None, Some(finding)) => finding.reason.clone(),
                (None, None) => "it is in a new branch".to_owned(),
            };
            let candidate = FieldCandidate {
                from: Vec::from_iter(own.from.clone()),
                lines: lines.map(Command::to_string).collect(),
                effect: if own.from.is_some() { Effect::Kept } else { Effect::Defaulted },
                confidence: 1.0,
                evidence: vec![evidence],
                doubts: Vec::new(),
            };
            settled.partners.extend(own.from.clone().map(|from| (leaf.path.clone(), from)));
            settled.fields.insert(leaf.path, candidate);
        }
        for loss in entry.all().flat_map(|it| &it.findings).filter(|it| !it.outcome.is_harmless()) {
            let leaf = loss.to.ancestors().find(|it| settled.fields.contains_key(it));
            match leaf.and_then(|it| settled.fields.get_mut(&it)) {
                Some(field) => field.doubts.push(loss.reason.clone()),
                None => settled.warnings.push(loss.to_string()),
            }
        }
    }
}

/// Equal wherever one type is used. JSON Schema's types have no names of their own.
fn identity<'m>(model: &'m Model, place: &Place<'_>) -> (Option<&'m str>, u64) {
    let name = match place.ty.kind {
        Kind::Record(id) if model.format != Format::Json => Some(model.record(id).name.as_str()),
        _ => None,
    };
    (name, signature(model, place))
}

/// The commands on the places around a leaf, the outermost first, and then its own.
fn lines_to<'c>(commands: &CommandsByTarget<'c>, leaf: &Path) -> Vec<&'c Command> {
    let around = Vec::from_iter(leaf.ancestors().skip(1));
    around.iter().rev().flat_map(|it| commands.on(it)).chain(commands.within(leaf)).collect()
}
