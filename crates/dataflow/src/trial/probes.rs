//! Turns a survey into the looks that are taken at each record.

use compound_schema::model::{Kind, Place, Presence, Type};
use compound_schema::{Format, Path};
use compound_stl::checked::{Formula, Op, Term};
use compound_stl::value::Value;
use foldhash::{HashMap, HashSet};
use indexmap::IndexSet;

use super::fate::{Fate, TracedFormula};
use super::shortcut::{Shortcut, implied_cast};
use super::survey::{Enclosure, MappingSurvey, SourceUse, Survey, UseKind, is_within};
use super::{LossKind, undeclared_in};
use crate::PlanError;
use crate::plan::{Codec, CompiledPlan};
use crate::read::{ReadNodeId, ReadTree};
use crate::write::{LeafInput, OutputSyntax, SlotAddress, keeps_digits};

/// For one mapping of a chain.
#[derive(Debug)]
pub(super) struct StepProbes {
    pub shapes: ReadTree,
    pub from: Codec,
    /// For the record, and then for each routine.
    pub parts: Vec<Vec<Probe>>,
    /// For each source place that is judged, the fields of the chain's source that it stands for.
    pub places: Vec<Vec<usize>>,
    /// By their paths.
    pub dropped: Vec<(Path, usize)>,
}

#[derive(Debug)]
pub(super) struct Probe {
    pub within: Vec<Around>,
    pub check: Check,
}

#[derive(Debug)]
pub(super) enum Around {
    Each(SlotAddress),
    When(Vec<SlotAddress>),
}

/// Each `place` is a position in [`StepProbes::places`].
#[derive(Debug)]
pub(super) enum Check {
    /// A loss wherever there is a value. Protobuf's zero counts as none, if the field has no presence.
    Value {
        at: SlotAddress,
        place: usize,
        kind: LossKind,
        ignores_zero: bool,
    },
    /// Dropped if any entry has a value.
    Entries {
        at: SlotAddress,
        place: usize,
    },
    /// Defaulted if none has a value.
    Filled(Vec<(SlotAddress, usize)>),
    /// Dropped unless a formula uses it, which one in a loop over nothing does not.
    Offered {
        input: LeafInput,
        place: usize,
    },
    Formula(Box<FormulaCheck>),
    Repeat {
        from: SlotAddress,
        part: usize,
    },
}

#[derive(Debug)]
pub(super) struct FormulaCheck {
    pub formula: TracedFormula,
    pub inputs: Vec<JudgedInput>,
    pub shortcut: Shortcut,
    /// The fate of the only input where that is null.
    pub of_null: Option<Fate>,
    /// These are as a plan's leaf has them.
    pub exact: bool,
    pub computes: bool,
}

#[derive(Debug)]
pub(super) struct JudgedInput {
    pub input: LeafInput,
    pub place: usize,
    /// Not so where another use is known to keep them.
    pub judges_values: bool,
    pub judges_null: bool,
    /// Whether its fate has to wait for that of other uses.
    pub is_shared: bool,
}

impl StepProbes {
    /// For the last of `surveys`. The earlier ones lead back to the chain's source.
    pub fn new(
        surveys: &[MappingSurvey<'_>],
        plan: &CompiledPlan,
        fields: &mut IndexSet<String>,
    ) -> Result<Self, PlanError> {
        let (own, earlier) = surveys.split_last().expect("a step has its survey");
        let (model, dialect) = (&own.mapping.source, plan.shapes.dialect);
        let shapes = ReadTree::new(model, &model.root, dialect, plan.target.format)?;
        let (parts, places, dropped) = Default::default();
        let step = Self { shapes, from: plan.from, parts, places, dropped };
        let mut compiler = ProbeCompiler { step, own, earlier, plan, fields, scopes: Vec::new() };
        for survey in &own.parts {
            let probes = compiler.part(survey)?;
            compiler.step.parts.push(probes);
        }
        let mut step = compiler.step;
        if plan.from.is_text() {
            step.shapes.want_whole_values()?;
        }
        Ok(Self { shapes: step.shapes.finished(), ..step })
    }
}

struct ProbeCompiler<'a, 'c> {
    step: StepProbes,
    own: &'a MappingSurvey<'c>,
    earlier: &'a [MappingSurvey<'c>],
    plan: &'a CompiledPlan,
    fields: &'a mut IndexSet<String>,
    scopes: Vec<(Path, ReadNodeId)>,
}

/// A formula, with all that is known of it by itself.
struct StudiedFormula<'a> {
    within: &'a [Enclosure<'a>],
    inputs: &'a [Path],
    traced: TracedFormula,
    shortcut: Shortcut,
    of_null: Option<Fate>,
}

type Compiled<T> = Result<T, PlanError>;

impl<'c> ProbeCompiler<'_, 'c> {
    fn part(&mut self, survey: &Survey<'c>) -> Compiled<Vec<Probe>> {
        self.scopes = vec![(survey.top.clone(), self.step.shapes.reach(&survey.top)?)];
        let (mut probes, mut formulas) = (Vec::new(), Vec::new());
        for SourceUse { within, kind } in &survey.uses {
            let probe = match kind {
                &UseKind::Formula { formula, target, fills_null } => {
                    formulas.push(self.study(within, formula, target, fills_null));
                    continue;
                }
                UseKind::Filled(paths) if !paths.iter().all(|it| self.may_be_null(it)) => continue,
                UseKind::Filled(paths) => self.probe(within, |this| {
                    let witness = |path| Ok((this.input(path)?.address, this.place(path, false)));
                    Ok(Check::Filled(paths.iter().map(witness).collect::<Compiled<_>>()?))
                }),
                UseKind::SharedBranch(path) => self.probe(within, |this| {
                    let (at, place) = (this.input(path)?.address, this.place(path, false));
                    Ok(Check::Value { at, place, kind: LossKind::Merged, ignores_zero: false })
                }),
                UseKind::Keyless(map) if survey.read.contains(map) => continue,
                UseKind::Keyless(map) => self.probe(within, |this| {
                    let (at, place) = (this.input(map)?.address, this.place(map, false));
                    Ok(Check::Entries { at, place })
                }),
                UseKind::Repeat { from, routine } => self.probe(within, |this| {
                    Ok(Check::Repeat { from: this.input(from)?.address, part: routine + 1 })
                }),
            };
            probes.push(probe?);
        }
        let read_whole = self.formulas(survey, formulas, &mut probes)?;
        self.unread(survey, &read_whole, &mut probes)?;
        Ok(probes)
    }

    fn study<'a>(
        &self,
        within: &'a [Enclosure<'a>],
        Formula { inputs, term, .. }: &'a Formula,
        target: &Type,
        fills_null: bool,
    ) -> StudiedFormula<'a> {
        let mut term = term.clone();
        if let Some(cast) = implied_cast(&term.ty.class, target) {
            term = Term { ty: term.ty.clone(), op: Op::Cast(term.into(), cast) };
        }
        let traced = TracedFormula::new(term, fills_null);
        let (mut shortcut, mut of_null) = (Shortcut::None, None);
        if let [only] = &inputs[..]
            && self.is_single(only, within)
            && let Some(place) = self.own.mapping.source.place(only)
        {
            shortcut = Shortcut::new(&traced, place.ty, target);
            traced.trace(&[Value::Null], &mut Vec::new(), |_, fate| of_null = Some(fate));
        }
        StudiedFormula { within, inputs, traced, shortcut, of_null }
    }

    /// Gives the places that count as read with all that is in them.
    fn formulas(
        &mut self,
        survey: &Survey<'_>,
        formulas: Vec<StudiedFormula<'_>>,
        probes: &mut Vec<Probe>,
    ) -> Compiled<HashSet<Path>> {
        let (mut kept, mut null_kept) = (survey.kept.clone(), survey.kept.clone());
        let (mut uses, mut repeated) = (HashMap::<_, usize>::default(), IndexSet::new());
        for formula in &formulas {
            for input in formula.inputs {
                *uses.entry(input).or_default() += 1;
                let is_in_other_loop = loops(formula.within).any(|over| !input.starts_with(over));
                if is_in_other_loop && self.is_single(input, formula.within) {
                    repeated.insert(input);
                } else if matches!(formula.shortcut, Shortcut::Kept) {
                    kept.insert(input.clone());
                }
                null_kept.extend((formula.of_null == Some(Fate::Kept)).then(|| input.clone()));
            }
        }
        // One that is also read part by part is judged by its parts.
        let judges_values = |path: &Path| !is_within(path, &kept) && !survey.opened.contains(path);
        let mut places = HashMap::default();
        for StudiedFormula { within, inputs, traced, shortcut, of_null } in formulas {
            let judges_null = Vec::from_iter(
                inputs.iter().map(|it| self.may_be_null(it) && !null_kept.contains(it)),
            );
            if !inputs.iter().any(judges_values) && !judges_null.contains(&true) {
                continue;
            }
            probes.push(self.probe(within, |this| {
                let mut judged = Vec::new();
                for (path, judges_null) in inputs.iter().zip(judges_null) {
                    let input = this.input(path)?;
                    this.step.shapes.want_all(input.shape)?;
                    judged.push(JudgedInput {
                        input,
                        place: *places.entry(path).or_insert_with(|| this.place(path, false)),
                        judges_values: judges_values(path),
                        judges_null,
                        is_shared: uses[path] > 1 || repeated.contains(path),
                    });
                }
                let (exact, computes) = (keeps_digits(traced.term()), traced.term().computes());
                let (formula, inputs) = (traced, judged);
                let check = FormulaCheck { formula, inputs, shortcut, of_null, exact, computes };
                Ok(Check::Formula(check.into()))
            })?);
        }
        for path in repeated.into_iter().filter(|path| judges_values(path)) {
            let place = places[path];
            probes.push(
                self.at_each(path, |this| Ok(Check::Offered { input: this.input(path)?, place }))?,
            );
        }
        let whole = survey.read.iter().filter(|path| !survey.opened.contains(*path));
        Ok(whole.cloned().chain(kept).collect())
    }

    fn unread(
        &mut self,
        survey: &Survey<'_>,
        read: &HashSet<Path>,
        probes: &mut Vec<Probe>,
    ) -> Compiled<()> {
        let mapping = self.own.mapping;
        // A record whose fields are deleted one by one loses those, and not itself.
        let named = mapping.refuse_undeclared.iter().filter(|_| self.own.is_last);
        let named = HashSet::from_iter(named.flat_map(Path::ancestors));
        let mut pending = Vec::from_iter(mapping.source.place(&survey.top));
        while let Some(place) = pending.pop() {
            let (path, is_record) = (&place.path, matches!(place.ty.kind, Kind::Record(_)));
            if read.contains(path) {
                continue;
            }
            if survey.opened.contains(path)
                || named.contains(path)
                || is_record && *path == survey.top
            {
                if is_record && self.drops_undeclared(path, survey) {
                    probes.push(self.at_each(path, |this| this.undeclared(path))?);
                }
                pending.extend(mapping.source.children(&place));
            } else {
                probes.push(self.at_each(path, |this| this.dropped(&place))?);
            }
        }
        Ok(())
    }

    fn drops_undeclared(&self, record: &Path, survey: &Survey<'_>) -> bool {
        let is_carried = survey.carried.contains(record);
        match (self.plan.from.is_text(), self.own.mapping.source.format) {
            (true, _) => !is_carried && !self.own.mapping.refuse_undeclared.contains(record),
            (false, Format::Protobuf) => {
                !is_carried || self.plan.to.syntax != OutputSyntax::Protobuf
            }
            (false, _) => false,
        }
    }

    fn undeclared(&mut self, record: &Path) -> Compiled<Check> {
        let LeafInput { address, shape, .. } = self.input(record)?;
        let positions = [&address.positions[..], &[self.step.shapes.keep_undeclared(shape)?]];
        let at = SlotAddress { positions: positions.concat().into(), ..address };
        Ok(Check::Entries { at, place: self.place(record, true) })
    }

    fn dropped(&mut self, source: &Place<'_>) -> Compiled<Check> {
        let LeafInput { address: at, shape, .. } = self.input(&source.path)?;
        self.step.shapes.only_see(shape, self.plan.from.syntax == OutputSyntax::Json);
        let ignores_zero = source.own_field().is_some_and(|it| it.presence == Presence::Implicit);
        let place = self.place(&source.path, false);
        self.step.dropped.push((source.path.clone(), place));
        Ok(Check::Value { at, place, kind: LossKind::Dropped, ignores_zero })
    }

    /// A probe for each value that the source has at `path`.
    fn at_each(
        &mut self,
        path: &Path,
        check: impl FnOnce(&mut Self) -> Compiled<Check>,
    ) -> Compiled<Probe> {
        let top = self.scopes[0].0.steps().len();
        let inner = Vec::from_iter(path.loops().filter(|over| over.steps().len() > top));
        self.probe(&Vec::from_iter(inner.iter().map(Enclosure::Each)), check)
    }

    fn probe(
        &mut self,
        enclosures: &[Enclosure<'_>],
        check: impl FnOnce(&mut Self) -> Compiled<Check>,
    ) -> Compiled<Probe> {
        let mut within = Vec::new();
        for enclosure in enclosures {
            within.push(match *enclosure {
                Enclosure::Each(over) => {
                    let list = self.input(&over.parent().unwrap_or_default())?.address;
                    let item = self.input(over)?.shape;
                    self.scopes.push((over.clone(), item));
                    Around::Each(list)
                }
                Enclosure::When(paths) => {
                    let addresses = paths.iter().map(|path| Ok(self.input(path)?.address));
                    Around::When(addresses.collect::<Compiled<_>>()?)
                }
            });
        }
        let check = check(self)?;
        self.scopes.truncate(1);
        Ok(Probe { within, check })
    }

    fn input(&mut self, path: &Path) -> Compiled<LeafInput> {
        LeafInput::resolve(&mut self.step.shapes, &self.scopes, path)
    }

    /// Whether `path` names one value here, and not one for each item of a list.
    fn is_single(&self, path: &Path, within: &[Enclosure<'_>]) -> bool {
        let top = &self.scopes[0].0;
        path.loops().all(|over| top.starts_with(&over) || loops(within).any(|it| *it == over))
    }

    fn may_be_null(&self, path: &Path) -> bool {
        let place = self.own.mapping.source.place(path);
        place.is_some_and(|place| place.is_optional() || place.under_optional)
    }

    fn place(&mut self, path: &Path, is_undeclared: bool) -> usize {
        let origins = self.earlier.iter().rfold(vec![path.clone()], |paths, earlier| {
            paths.iter().flat_map(|path| earlier.origins_of(path)).collect()
        });
        let name = |it: &Path| if is_undeclared { undeclared_in(it) } else { it.to_string() };
        let fields = origins.iter().map(|origin| self.fields.insert_full(name(origin)).0);
        self.step.places.push(fields.collect());
        self.step.places.len() - 1
    }
}

fn loops<'a>(within: &'a [Enclosure<'a>]) -> impl Iterator<Item = &'a Path> {
    within.iter().filter_map(|it| if let Enclosure::Each(over) = it { Some(*over) } else { None })
}
