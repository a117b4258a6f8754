//! Lists what a mapping does with each place of its source, before any record is seen.

use compound_schema::model::{Kind, Place, Presence, Type};
use compound_schema::{Model, Path, PathSegment};
use compound_stl::Checked;
use compound_stl::checked::{ExistsWhen, Formula, Node, Op, RecordNode};
use foldhash::HashSet;

pub(super) struct MappingSurvey<'c> {
    pub mapping: &'c Checked,
    /// The record as a whole, and then each of the mapping's routines.
    pub parts: Vec<Survey<'c>>,
    /// Whether the result is the last of its chain, so that all of it counts.
    pub is_last: bool,
}

#[derive(Default)]
pub(super) struct Survey<'c> {
    /// The source place that it is about.
    pub top: Path,
    pub uses: Vec<SourceUse<'c>>,
    /// Taken whole, by a formula or as they are.
    pub read: HashSet<Path>,
    /// Taken as they are, or left to a routine.
    pub kept: HashSet<Path>,
    /// Something in them is read.
    pub opened: HashSet<Path>,
    /// The records whose undeclared properties go along.
    pub carried: HashSet<Path>,
    origins: Vec<Origin>,
}

pub(super) struct SourceUse<'c> {
    /// Outermost first.
    pub within: Vec<Enclosure<'c>>,
    pub kind: UseKind<'c>,
}

#[derive(Clone, Copy)]
pub(super) enum Enclosure<'c> {
    /// Once for each item.
    Each(&'c Path),
    /// Only where one of these has a value.
    When(&'c [Path]),
}

pub(super) enum UseKind<'c> {
    /// With `fills_null`, the target has a value even where the formula gives none.
    Formula {
        formula: &'c Formula,
        target: &'c Type,
        fills_null: bool,
    },
    /// A record, an array or a union has a value even where none of these has one.
    Filled(Vec<Path>),
    /// A union's branch goes where another does.
    SharedBranch(Path),
    /// A map becomes an array, without its keys.
    Keyless(Path),
    Repeat {
        from: &'c Path,
        routine: usize,
    },
}

/// Where a target place comes from.
struct Origin {
    target: Path,
    source: Path,
    kind: OriginKind,
}

#[derive(Clone, Copy, PartialEq)]
enum OriginKind {
    /// A record or an array, whose parts have origins of their own.
    Container,
    Copy,
    Computed,
}

impl<'c> MappingSurvey<'c> {
    /// What `next` does not read of the target counts as not written.
    pub fn new(mapping: &'c Checked, next: Option<&Self>) -> Self {
        let surveyor = |top: &Path| Surveyor {
            model: &mapping.target,
            next,
            within: Vec::new(),
            survey: Survey { top: top.clone(), ..Survey::default() },
        };
        let mut whole = surveyor(&Path::root());
        whole.node(&mapping.root, &mapping.target.root_place(), false);
        let routines = mapping.routines.iter().map(|routine| {
            let mut own = surveyor(&routine.source);
            if let Some(place) = mapping.target.place(&routine.target) {
                own.record(&routine.body, &place);
            }
            own.survey
        });
        let parts = [whole.survey].into_iter().chain(routines).collect();
        Self { mapping, parts, is_last: next.is_none() }
    }

    fn needs(&self, source: &Path) -> bool {
        self.parts.iter().any(|part| part.opened.contains(source) || is_within(source, &part.read))
    }

    /// The source places that a target place is made of, less those that have another use too.
    pub fn origins_of(&self, target: &Path) -> Vec<Path> {
        let all = &self.parts[0].origins;
        let is_only_use = |origin: &&Origin| {
            all.iter().all(|other| other.source != origin.source || other.target == origin.target)
        };
        let around = all.iter().filter(|origin| match origin.kind {
            OriginKind::Container => *target == origin.target,
            _ => target.starts_with(&origin.target),
        });
        let source = |origin: &Origin| match origin.kind {
            OriginKind::Copy => target.moved(&origin.target, &origin.source),
            _ => Some(origin.source.clone()),
        };
        around.filter(is_only_use).filter_map(source).collect()
    }
}

pub(super) fn is_within(path: &Path, places: &HashSet<Path>) -> bool {
    path.ancestors().any(|outer| places.contains(&outer))
}

struct Surveyor<'c, 's> {
    model: &'c Model,
    next: Option<&'s MappingSurvey<'c>>,
    within: Vec<Enclosure<'c>>,
    survey: Survey<'c>,
}

impl<'c> Surveyor<'c, '_> {
    fn node(&mut self, node: &'c Node, place: &Place<'c>, fills_null: bool) {
        if self.next.is_some_and(|next| !next.needs(&place.path)) {
            return;
        }
        if fills_null && !matches!(node, Node::Value(_) | Node::Unless { .. } | Node::Or { .. }) {
            let witnesses = witnesses(node);
            if !witnesses.is_empty() {
                self.add(UseKind::Filled(witnesses));
            }
        }
        let inner = self.model.children(place);
        match node {
            Node::Null | Node::Absent | Node::Missing => {}
            Node::AsIs(from) => {
                self.keep(from);
                self.origin(place, from, OriginKind::Copy);
            }
            Node::Unless { refused, then } => {
                // No record that converts has a value there.
                refused.iter().for_each(|path| self.keep(path));
                self.node(then, place, fills_null);
            }
            Node::Or { first, .. } => self.node(first, place, true),
            Node::Value(formula) => {
                let is_copy = matches!(formula.term.op, Op::Input(_));
                for input in &formula.inputs {
                    self.read(input);
                    let kind = if is_copy { OriginKind::Copy } else { OriginKind::Computed };
                    self.origin(place, input, kind);
                }
                self.add(UseKind::Formula { formula, target: place.ty, fills_null });
            }
            Node::Record(record) => self.record(record, place),
            Node::Each { over, item } => self.each(over, item, place),
            Node::Items(items) => self.all(items.iter(), inner.first()),
            Node::Entries(entries) => self.all(entries.iter().map(|it| &it.1), inner.first()),
            Node::Union(arms) => {
                for (position, arm) in arms {
                    self.all([arm].into_iter(), inner.get(*position));
                    if arms.iter().filter(|(other, _)| other == position).count() > 1
                        && let Some(source) = arm.sources().first()
                        && let Some(branch) = source.ancestors().find(Path::is_branch)
                    {
                        self.add(UseKind::SharedBranch(branch));
                    }
                }
            }
            Node::Repeat { from, routine } => {
                self.keep(from);
                self.origin(place, from, OriginKind::Computed);
                self.add(UseKind::Repeat { from, routine: *routine });
            }
        }
    }

    fn all(&mut self, nodes: impl Iterator<Item = &'c Node>, place: Option<&Place<'c>>) {
        place.into_iter().cycle().zip(nodes).for_each(|(place, it)| self.node(it, place, false));
    }

    fn record(&mut self, record: &'c RecordNode, place: &Place<'c>) {
        let outer = self.within.len();
        if let ExistsWhen::WhenAny(paths) = &record.exists {
            self.within.push(Enclosure::When(paths));
        }
        if let Some(feeder) = &record.feeder {
            self.survey.opened.extend(feeder.ancestors());
            self.origin(place, feeder, OriginKind::Container);
        }
        self.survey.carried.extend(record.carries.clone());
        record.kept.iter().for_each(|kept| self.keep(kept));
        for (node, field) in record.fields.iter().zip(self.model.children(place)) {
            let is_implicit = field.own_field().is_some_and(|it| it.presence == Presence::Implicit);
            self.node(node, &field, is_implicit);
        }
        self.within.truncate(outer);
    }

    fn each(&mut self, over: &'c Path, item: &'c Node, place: &Place<'c>) {
        let list = over.parent().unwrap_or_default();
        self.survey.opened.extend(list.ancestors());
        self.origin(place, &list, OriginKind::Container);
        let is_map = over.steps().last() == Some(&PathSegment::Entry);
        if is_map && matches!(place.ty.kind, Kind::Array(_)) {
            self.add(UseKind::Keyless(list));
        }
        self.within.push(Enclosure::Each(over));
        self.all([item].into_iter(), self.model.children(place).first());
        self.within.pop();
    }

    fn add(&mut self, kind: UseKind<'c>) {
        self.survey.uses.push(SourceUse { within: self.within.clone(), kind });
    }

    fn read(&mut self, path: &Path) {
        self.survey.opened.extend(path.ancestors().skip(1));
        self.survey.read.insert(path.clone());
    }

    fn keep(&mut self, path: &Path) {
        self.read(path);
        self.survey.kept.insert(path.clone());
    }

    fn origin(&mut self, target: &Place<'_>, source: &Path, kind: OriginKind) {
        let (target, source) = (target.path.clone(), source.clone());
        self.survey.origins.push(Origin { target, source, kind });
    }
}

/// The source places of which one must have a value for `node` to give one. None if it always does.
fn witnesses(node: &Node) -> Vec<Path> {
    match node.without_refusals() {
        Node::Record(RecordNode { exists: ExistsWhen::WhenAny(paths), .. }) => paths.clone(),
        Node::Value(formula) => formula.inputs.clone(),
        Node::AsIs(from) | Node::Repeat { from, .. } => vec![from.clone()],
        Node::Each { over, .. } => over.parent().into_iter().collect(),
        Node::Union(arms) => {
            let union = |path: Path| path.parent().filter(|_| path.is_branch()).unwrap_or(path);
            arms.iter().flat_map(|(_, arm)| witnesses(arm)).map(union).collect()
        }
        _ => Vec::new(),
    }
}
