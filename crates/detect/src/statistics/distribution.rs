//! Where a field's numbers lie. The mean and deviation are of all; the rest is of an even sample.

use crate::reservoir::Reservoir;

const BINS: usize = 10;

pub(super) struct Distribution {
    sample: Reservoir<f64>,
    pub mean: f64,
    /// Welford's sum of squared distances from the mean.
    squares: f64,
}

pub(super) struct Bin {
    pub from: f64,
    pub to: f64,
    pub count: u64,
}

impl Distribution {
    pub fn new(capacity: usize) -> Self {
        Self { sample: Reservoir::new(capacity), mean: 0.0, squares: 0.0 }
    }

    pub fn add(&mut self, number: f64) {
        self.sample.offer(|| number);
        let distance = number - self.mean;
        self.mean += distance / self.sample.offered as f64;
        self.squares += distance * (number - self.mean);
    }

    pub fn is_exact(&self) -> bool {
        self.sample.offered == self.sample.items.len() as u64
    }

    /// The sample standard deviation.
    pub fn deviation(&self) -> f64 {
        (self.squares / self.sample.offered.saturating_sub(1).max(1) as f64).sqrt()
    }

    /// Interpolated between the nearest ranks. There must be a number.
    pub fn quartiles(&mut self) -> [f64; 3] {
        let sorted = &mut self.sample.items;
        sorted.sort_unstable_by(f64::total_cmp);
        [0.25, 0.5, 0.75].map(|share| {
            let rank = share * (sorted.len() - 1) as f64;
            let (below, above) = (sorted[rank.floor() as usize], sorted[rank.ceil() as usize]);
            below + (above - below) * rank.fract()
        })
    }

    /// Bins of equal width. Each holds its lower bound, and the last also its upper.
    pub fn histogram(&self, min: f64, max: f64) -> Vec<Bin> {
        let bins = if min < max { BINS } else { 1 };
        let bound = |bin: usize| {
            if bin == bins { max } else { min + (max - min) * bin as f64 / bins as f64 }
        };
        let inner_bounds: Vec<f64> = (1..bins).map(bound).collect();
        let mut counts = vec![0_u64; bins];
        for number in &self.sample.items {
            counts[inner_bounds.partition_point(|bound| bound <= number)] += 1;
        }
        let weight = self.sample.offered as f64 / self.sample.items.len() as f64;
        let bin = |(at, count): (usize, u64)| Bin {
            from: bound(at),
            to: bound(at + 1),
            count: (count as f64 * weight).round() as u64,
        };
        counts.into_iter().enumerate().map(bin).collect()
    }
}
