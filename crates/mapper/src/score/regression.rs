//! Multinomial logistic regression with a ridge penalty, by Newton's method.

/// The size that a weight has until the cases say otherwise.
const PRIOR: f64 = 0.3;
/// The pull of each weight toward that, in units of examples.
const RIDGE: f64 = 1.5;
const MOST_STEPS: usize = 60;
const MOST_HALVINGS: i32 = 10;
const LEAST_GAIN: f64 = 0.001;
/// Most pairs are plainly wrong. One in this many of them stands for the others in the curvature,
/// which only steers the search, while the gradient counts them all.
const STRIDE: usize = 16;

/// Which way a feature may count. A few hundred cases would otherwise teach some of them backwards.
#[derive(Clone, Copy)]
pub(crate) enum Sign {
    For = 1,
    Either = 0,
    Against = -1,
}

/// Options that exclude each other, of which none may be right. With one option, it is a yes or a no.
pub(crate) struct Choice {
    /// For each, its features that are not zero, by position, and whether it is right.
    options: Vec<(Vec<(usize, f64)>, bool)>,
}

impl Choice {
    pub fn new<'r>(options: impl IntoIterator<Item = (&'r [f32], bool)>) -> Self {
        let sparse = |(row, is_right): (&[f32], bool)| {
            let features = row.iter().copied().map(f64::from).enumerate();
            (features.filter(|(_, feature)| *feature != 0.0).collect(), is_right)
        };
        Self { options: options.into_iter().map(sparse).collect() }
    }

    /// Puts each option's odds against "none" in `odds`, and gives those of all that is right and of all.
    fn odds(&self, weights: &[f64], odds: &mut Vec<f64>) -> (f64, f64) {
        odds.clear();
        let (mut right, mut all) = (0.0, 1.0);
        for (row, is_right) in &self.options {
            let own = row.iter().map(|&(at, feature)| weights[at] * feature).sum::<f64>().exp();
            odds.push(own);
            (right, all) = (right + if *is_right { own } else { 0.0 }, all + own);
        }
        (if right > 0.0 { right } else { 1.0 }, all)
    }
}

/// The first feature is a constant one.
pub(super) fn regress(rows: &[&Choice], signs: &[Sign]) -> Vec<f32> {
    let signs: Vec<f64> = signs.iter().map(|&sign| f64::from(sign as i8)).collect();
    let mut weights: Vec<f64> = signs.iter().map(|sign| sign * PRIOR).collect();
    weights[0] = -4.0;
    let mut cost = loss(rows, &weights, &signs);
    for _ in 0..MOST_STEPS {
        let step = step_within_signs(newton_system(rows, &weights, &signs), &weights, &signs);
        // Far from the best weights, a whole step overshoots.
        let mut tries = (0..MOST_HALVINGS).map(|halvings| {
            let moved = moved(&weights, &step, 0.5_f64.powi(halvings), &signs);
            (loss(rows, &moved, &signs), moved)
        });
        let Some(better) = tries.find(|(tried, _)| *tried < cost - LEAST_GAIN) else { break };
        (cost, weights) = better;
    }
    weights.into_iter().map(|weight| ((weight * 100.0).round() / 100.0) as f32).collect()
}

fn loss(rows: &[&Choice], weights: &[f64], signs: &[f64]) -> f64 {
    let mut odds = Vec::new();
    let misfit = |choice: &&Choice| {
        let (right, all) = choice.odds(weights, &mut odds);
        (all / right).ln()
    };
    let pull = |(weight, sign): (&f64, &f64)| RIDGE / 2.0 * (weight - sign * PRIOR).powi(2);
    rows.iter().map(misfit).chain(weights.iter().zip(signs).map(pull)).sum()
}

fn moved(weights: &[f64], step: &[f64], share: f64, signs: &[f64]) -> Vec<f64> {
    let moved = weights.iter().zip(step).map(|(weight, part)| weight - share * part);
    moved.zip(signs).map(|(weight, sign)| if weight * sign < 0.0 { 0.0 } else { weight }).collect()
}

/// A weight at zero that would cross it stays there, and the others are solved for without it.
fn step_within_signs(mut system: Vec<Vec<f64>>, weights: &[f64], signs: &[f64]) -> Vec<f64> {
    let crosses = |at: &usize, step: &[f64]| weights[*at] == 0.0 && step[*at] * signs[*at] > 0.0;
    let mut step: Vec<f64> = system.iter().map(|equation| equation[weights.len()]).collect();
    loop {
        for at in (0..weights.len()).filter(|at| crosses(at, &step)) {
            system[at].fill(0.0);
            system[at][at] = 1.0;
        }
        step = solve(system.clone());
        if !(0..weights.len()).any(|at| crosses(&at, &step)) {
            return step;
        }
    }
}

/// The Hessian, with the gradient as its last column.
fn newton_system(rows: &[&Choice], weights: &[f64], signs: &[f64]) -> Vec<Vec<f64>> {
    let width = weights.len();
    let mut system = vec![vec![0.0; width + 1]; width];
    for (at, equation) in system.iter_mut().enumerate() {
        (equation[at], equation[width]) = (RIDGE, RIDGE * (weights[at] - signs[at] * PRIOR));
    }
    let mut odds = Vec::new();
    for (number, choice) in rows.iter().enumerate() {
        let (right, all) = choice.odds(weights, &mut odds);
        let stands_for = match () {
            () if right != 1.0 || all > 1.06 => 1,
            () if number % STRIDE == 0 => STRIDE,
            () => 0,
        };
        for (own, ((row, is_right), own_odds)) in choice.options.iter().zip(&odds).enumerate() {
            let excess = own_odds / all - if *is_right { own_odds / right } else { 0.0 };
            row.iter().for_each(|&(at, feature)| system[at][width] += excess * feature);
            let others = choice.options.iter().zip(&odds).enumerate().filter(|_| stands_for > 0);
            for (other, ((columns, _), others_odds)) in others {
                let curvature = own_odds / all * (f64::from(own == other) - others_odds / all);
                for &(at, feature) in row {
                    let (equation, share) =
                        (&mut system[at], curvature * stands_for as f64 * feature);
                    columns.iter().for_each(|&(column, other)| equation[column] += share * other);
                }
            }
        }
    }
    system
}

/// Gauss-Jordan elimination. The matrix is positive definite, so it needs no pivoting.
fn solve(mut system: Vec<Vec<f64>>) -> Vec<f64> {
    for at in 0..system.len() {
        let pivot: Vec<f64> = system[at].iter().map(|cell| cell / system[at][at]).collect();
        for equation in &mut system {
            let multiple = equation[at];
            equation.iter_mut().zip(&pivot).for_each(|(cell, own)| *cell -= multiple * own);
        }
        system[at] = pivot;
    }
    system.iter().filter_map(|equation| equation.last().copied()).collect()
}
