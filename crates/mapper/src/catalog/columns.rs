//! Which columns of two tables hold the same thing.

use super::likeness::likeness;
use crate::profile::TableProfile;
use crate::score::{FieldPair, assign};

/// Two columns whose rank is less are not paired.
const PAIRED: f32 = 0.36;
/// How much a pair gains by its lead over the best rival for each of its columns, or loses by trailing.
const LEAD: f32 = 0.1;
/// A rival whose rank is this near the chosen pair's is as good.
const TIE: f32 = 0.99;

pub(super) struct ColumnPairing {
    /// The best choice with no column in two pairs.
    pub chosen: Vec<FieldPair>,
    /// Where a column that is left over would do as well, as `min_price` and `max_price` for `price`.
    pub ties: Vec<FieldPair>,
}

impl ColumnPairing {
    /// Chooses among these (source, target) pairs, which are in order.
    pub fn among(source: &TableProfile, target: &TableProfile, pairs: &[(usize, usize)]) -> Self {
        let scored = pairs.iter().map(|&(from, to)| FieldPair {
            source: from,
            target: to,
            probability: likeness(&source.fields[from], &target.fields[to]),
        });
        let scored = Vec::from_iter(scored.filter(|pair| pair.probability > 0.0));
        let sizes = [source.fields.len(), target.fields.len()];
        let pair_ranks = pair_ranks(&scored, sizes);
        let chosen = assign(&pair_ranks, PAIRED);
        let ties = ties(&pair_ranks, &chosen, sizes);
        let with_likeness = |pairs: Vec<FieldPair>| {
            let place = |pair: &FieldPair| scored.binary_search_by_key(&ends(pair), ends).ok();
            pairs.iter().filter_map(place).map(|at| scored[at]).collect()
        };
        Self { chosen: with_likeness(chosen), ties: with_likeness(ties) }
    }
}

fn ends(pair: &FieldPair) -> [usize; 2] {
    [pair.source, pair.target]
}

/// The pairs that stand high enough, each with its rank in place of its likeness.
fn pair_ranks(scored: &[FieldPair], sizes: [usize; 2]) -> Vec<FieldPair> {
    let mut best_two = sizes.map(|size| vec![(0.0_f32, 0.0_f32); size]);
    for pair in scored {
        for (side, column) in best_two.iter_mut().zip(ends(pair)) {
            let (first, second) = side[column];
            side[column] = (first.max(pair.probability), second.max(first.min(pair.probability)));
        }
    }
    let pair_rank = |pair: &FieldPair| {
        let own = pair.probability;
        let leads = best_two.iter().zip(ends(pair)).map(|(side, column)| match side[column] {
            (first, second) if own >= first => own - second,
            (first, _) => own - first,
        });
        FieldPair { probability: own + LEAD * leads.sum::<f32>(), ..*pair }
    };
    scored.iter().map(pair_rank).filter(|pair| pair.probability > PAIRED).collect()
}

fn ties(pair_ranks: &[FieldPair], chosen: &[FieldPair], sizes: [usize; 2]) -> Vec<FieldPair> {
    let [mut sources, mut targets] = sizes.map(|size| vec![None; size]);
    for pair in chosen {
        sources[pair.source] = Some(pair.probability);
        targets[pair.target] = Some(pair.probability);
    }
    let mut ties = Vec::new();
    for pair in pair_ranks {
        match (&mut sources[pair.source], &mut targets[pair.target]) {
            (Some(best), spare @ None) | (spare @ None, Some(best))
                if pair.probability >= TIE * *best =>
            {
                *spare = Some(f32::INFINITY);
                ties.push(*pair);
            }
            _ => {}
        }
    }
    ties
}
