//! The second regression's features: how a pair ranks among its rivals and its neighbours.

use compound_gate::units::Dimension;
use foldhash::HashMap;

use super::comparison::hash;
use super::regression::Sign::{self, Against, For};
use super::{FieldPair, PairFeatures, assign};
use crate::profile::{ColumnProfile, TableProfile, ValueFamily};

/// A field counts as taken by another from this probability on.
const TAKEN: f32 = 0.5;
/// How many fields on either side of one show its place in the order.
const NEAR: usize = 4;

pub(super) type RankFeature = (&'static str, Sign, fn(&PairRank<'_>) -> f32);

pub(super) const ALL: &[RankFeature] = &[
    ("first_odds", For, |s| log_odds(s.pair.probability)),
    ("assigned", For, |s| {
        (s.partner(SOURCE).map(|other| other.target) == Some(s.pair.target)).into()
    }),
    ("mutual_best", For, |s| {
        (s.pair.probability > s.rival(SOURCE, false).max(s.rival(TARGET, false))).into()
    }),
    ("lead_for_source", For, |s| s.lead(s.rival(SOURCE, false))),
    ("lead_for_target", For, |s| s.lead(s.rival(TARGET, false))),
    ("free_lead_for_source", For, |s| s.lead(s.rival(SOURCE, true))),
    ("free_lead_for_target", For, |s| s.lead(s.rival(TARGET, true))),
    ("source_taken", Against, |s| s.taken(SOURCE)),
    ("target_taken", Against, |s| s.taken(TARGET)),
    ("both_free", For, |s| (1.0 - s.taken(SOURCE)) * (1.0 - s.taken(TARGET))),
    ("last_of_their_sort", For, |s| s.scarcity(SOURCE) * s.scarcity(TARGET)),
    ("few_of_their_sort", For, |s| s.scarcity(SOURCE).max(s.scarcity(TARGET))),
    ("last_of_a_rare_sort", For, |s| {
        s.scarcity(SOURCE) * s.scarcity(TARGET) * f32::from(s.is_of_a_rare_sort())
    }),
    ("siblings_agree", For, |s| s.siblings(SOURCE).0.max(s.siblings(TARGET).0)),
    ("siblings_disagree", Against, |s| s.siblings(SOURCE).1 + s.siblings(TARGET).1),
    ("same_substitution", For, |s| s.echo.min(1.0)),
    ("renamed_among_kept_names", Against, |s| s.field.kept * (1.0 - s.wording)),
    ("beside_a_pair", For, |s| s.beside(-1).max(s.beside(1))),
    ("between_pairs", For, |s| s.beside(-1).min(s.beside(1))),
    ("in_order", For, |s| s.order()),
];

/// So many features, at the end of [`ALL`], are not in a weights file of version 1.
pub(super) const SINCE_VERSION_2: usize = 3;

/// Fields of one group can stand in for each other, as far as their values go.
type ValueGroup = (ValueFamily, Option<Dimension>, Option<&'static str>, bool);

fn sort(field: &ColumnProfile) -> ValueGroup {
    (field.family, field.dimension(), field.format(), field.column.is_list)
}

const SOURCE: usize = 0;
const TARGET: usize = 1;

/// What is known of all pairs after the first regression.
struct RankedPairs<'m> {
    tables: [&'m TableProfile; 2],
    /// For each field of each side, its pairs, the likeliest first.
    ranked: [Vec<Vec<FieldPair>>; 2],
    partners: [Vec<Option<FieldPair>>; 2],
    parents: [Vec<u64>; 2],
    /// The probability assigned between two parents, and in all to the children of one.
    between: HashMap<[u64; 2], f32>,
    under: HashMap<(usize, u64), f32>,
    free: HashMap<(usize, ValueGroup), f32>,
    /// The share of the target's fields whose partner has the same name.
    kept: f32,
}

pub(super) struct PairRank<'m> {
    pair: FieldPair,
    field: &'m RankedPairs<'m>,
    /// The probability of the assigned pairs whose names differ in the same way.
    echo: f32,
    wording: f32,
}

pub(super) fn of(measured: &PairFeatures<'_>, first: &[FieldPair]) -> Vec<Vec<f32>> {
    let field = RankedPairs::new([measured.source, measured.target], first);
    let is_assigned = |pair: &FieldPair| field.partners[SOURCE][pair.source] == Some(*pair);
    let mut echoes: HashMap<u64, f32> = HashMap::default();
    for (row, pair) in measured.rows.iter().zip(first).filter(|(_, pair)| is_assigned(pair)) {
        if let Some(residue) = row.residue {
            *echoes.entry(residue).or_default() += pair.probability;
        }
    }
    let features = |(row, &pair): (&super::FeatureRow, &FieldPair)| {
        let all = row.residue.and_then(|residue| echoes.get(&residue)).copied().unwrap_or(0.0);
        let echo = (all - if is_assigned(&pair) { pair.probability } else { 0.0 }).max(0.0);
        let pair_rank = PairRank { pair, field: &field, echo, wording: row.wording };
        ALL.iter().map(|(_, _, feature)| feature(&pair_rank)).collect()
    };
    measured.rows.iter().zip(first).map(features).collect()
}

fn ends(pair: &FieldPair) -> [usize; 2] {
    [pair.source, pair.target]
}

pub(crate) fn log_odds(probability: f32) -> f32 {
    ((probability + 1e-4) / (1.0 - probability + 1e-4)).ln() / 4.0
}

impl<'m> RankedPairs<'m> {
    fn new(tables: [&'m TableProfile; 2], pairs: &[FieldPair]) -> Self {
        let mut field = Self {
            tables,
            ranked: tables.map(|table| vec![Vec::new(); table.fields.len()]),
            partners: tables.map(|table| vec![None; table.fields.len()]),
            parents: tables.map(|table| {
                table.fields.iter().map(|field| hash(field.path().parent())).collect()
            }),
            between: HashMap::default(),
            under: HashMap::default(),
            free: HashMap::default(),
            kept: 0.0,
        };
        let assigned = assign(pairs, 0.02);
        for side in [SOURCE, TARGET] {
            pairs.iter().for_each(|pair| field.ranked[side][ends(pair)[side]].push(*pair));
            field.ranked[side]
                .iter_mut()
                .for_each(|own| own.sort_by(|a, b| b.probability.total_cmp(&a.probability)));
            for pair in &assigned {
                field.partners[side][ends(pair)[side]] = Some(*pair);
                *field.under.entry((side, field.parents_of(pair)[side])).or_default() +=
                    pair.probability;
            }
            for (profile, partner) in tables[side].fields.iter().zip(&field.partners[side]) {
                *field.free.entry((side, sort(profile))).or_default() +=
                    f32::from(is_free(*partner));
            }
        }
        for pair in &assigned {
            *field.between.entry(field.parents_of(pair)).or_default() += pair.probability;
            let is_kept =
                tables[SOURCE].fields[pair.source].key == tables[TARGET].fields[pair.target].key;
            field.kept += f32::from(is_kept) / tables[TARGET].fields.len() as f32;
        }
        field
    }

    fn parents_of(&self, pair: &FieldPair) -> [u64; 2] {
        [self.parents[SOURCE][pair.source], self.parents[TARGET][pair.target]]
    }
}

fn is_free(partner: Option<FieldPair>) -> bool {
    partner.is_none_or(|pair| pair.probability < TAKEN)
}

impl PairRank<'_> {
    fn partner(&self, side: usize) -> Option<FieldPair> {
        self.field.partners[side][ends(&self.pair)[side]]
    }

    /// The probability with which its field on this side is assigned to another.
    fn taken(&self, side: usize) -> f32 {
        self.partner(side)
            .filter(|partner| *partner != self.pair)
            .map_or(0.0, |partner| partner.probability)
    }

    /// The best other pair of its field on this side. With `free`, not one whose other field has a better.
    fn rival(&self, side: usize, free: bool) -> f32 {
        let has_better = |rival: &FieldPair| {
            self.field.partners[1 - side][ends(rival)[1 - side]]
                .is_some_and(|own| own.probability > rival.probability)
        };
        let mut ranked = self.field.ranked[side][ends(&self.pair)[side]].iter();
        ranked
            .find(|rival| **rival != self.pair && !(free && has_better(rival)))
            .map_or(0.0, |rival| rival.probability)
    }

    /// The probability with which the fields that are declared one `step` on are assigned to each other.
    fn beside(&self, step: isize) -> f32 {
        let [source, target] = ends(&self.pair).map(|at| at.checked_add_signed(step));
        let next = source.and_then(|at| *self.field.partners[SOURCE].get(at)?);
        next.filter(|it| Some(it.target) == target).map_or(0.0, |it| it.probability)
    }

    /// From -1 to 1, how far it stands in both tables on the same side of the pairs near it.
    fn order(&self) -> f32 {
        let FieldPair { source, target, .. } = self.pair;
        let near =
            self.field.partners[TARGET].iter().skip(target.saturating_sub(NEAR)).take(2 * NEAR + 1);
        let others = near.flatten().filter(|it| it.source != source && it.target != target);
        let agrees = |it: &FieldPair| (it.source < source) == (it.target < target);
        let votes = others.map(|it| if agrees(it) { it.probability } else { -it.probability });
        votes.sum::<f32>() / (2 * NEAR) as f32
    }

    fn lead(&self, rival: f32) -> f32 {
        (log_odds(self.pair.probability) - log_odds(rival.max(0.002))).clamp(-1.0, 1.0)
    }

    fn sort(&self, side: usize) -> ValueGroup {
        sort(&self.field.tables[side].fields[ends(&self.pair)[side]])
    }

    fn is_of_a_rare_sort(&self) -> bool {
        !self.field.tables[SOURCE].fields[self.pair.source].is_plain()
    }

    /// 1 where its field on this side is the last of its sort without a partner.
    fn scarcity(&self, side: usize) -> f32 {
        if self.sort(SOURCE) != self.sort(TARGET)
            || self.taken(SOURCE).max(self.taken(TARGET)) >= TAKEN
        {
            return 0.0;
        }
        let free = self.field.free.get(&(side, self.sort(side))).copied().unwrap_or(0.0);
        1.0 / (free + f32::from(!is_free(self.partner(side)))).max(1.0)
    }

    /// How much of its siblings' probability goes to the other field's siblings, and how much elsewhere.
    fn siblings(&self, side: usize) -> (f32, f32) {
        let parents = self.field.parents_of(&self.pair);
        let own = self.partner(side);
        let own_within = own.filter(|own| self.field.parents_of(own) == parents);
        let without = |total: Option<&f32>, own: Option<FieldPair>| {
            (total.unwrap_or(&0.0) - own.map_or(0.0, |own| own.probability)).max(0.0)
        };
        let within = without(self.field.between.get(&parents), own_within);
        let all = without(self.field.under.get(&(side, parents[side])), own);
        let nested =
            self.field.tables[side].fields[ends(&self.pair)[side]].path().steps().len() > 1;
        if nested {
            (within / (all + 0.5), (all - within).max(0.0) / (all + 0.5))
        } else {
            (0.0, 0.0)
        }
    }
}
