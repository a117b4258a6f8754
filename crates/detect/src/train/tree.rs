//! A classification or regression tree, grown greedily and then pruned by the cost of its splits.

use compound_dataflow::imputer::{SplitTest, TreeNode};
use indexmap::IndexSet;

use super::examples::TrainingRows;

const MAX_DEPTH: usize = 16;
const MIN_LEAF_ROWS: usize = 2;

pub(super) struct DecisionTree {
    /// The commonest class, or the median.
    answer: f64,
    rows: usize,
    agreeing: usize,
    impurity: f64,
    split: Option<(Split, Box<[DecisionTree; 2]>)>,
}

#[derive(Clone, Copy)]
struct Split {
    feature: usize,
    /// The greatest number that passes, or the one category that does.
    bound: f64,
    if_null: bool,
}

/// Enough about some answers to tell their impurity as they come and go.
#[derive(Clone)]
struct ImpurityStats {
    rows: f64,
    /// Of each class. It is empty for numbers.
    counts: Vec<f64>,
    /// Of the counts, or of the numbers.
    squares: f64,
    sum: f64,
    /// Numbers are measured from here, lest large ones lose their differences.
    origin: f64,
}

impl DecisionTree {
    /// There must be a row.
    pub fn grow(examples: &TrainingRows, rows: &[usize]) -> Self {
        Self::grow_from(examples, rows, 0)
    }

    fn grow_from(examples: &TrainingRows, rows: &[usize], depth: usize) -> Self {
        let mut answers: Vec<f64> = rows.iter().map(|&row| examples.answers[row]).collect();
        answers.sort_unstable_by(f64::total_cmp);
        let commonest = answers
            .chunk_by(|one, next| one == next)
            .max_by_key(|run| run.len())
            .unwrap_or_default();
        let answer =
            if examples.is_regression() { answers[answers.len() / 2] } else { commonest[0] };

        let counts = vec![0.0; examples.classes.len()];
        let none = ImpurityStats { rows: 0.0, counts, squares: 0.0, sum: 0.0, origin: answer };
        let mut all = none.clone();
        answers.iter().for_each(|&answer| all.add(answer, 1.0));

        let may_split = depth < MAX_DEPTH && commonest.len() < rows.len();
        let features = 0..if may_split { examples.features.len() } else { 0 };
        let splits =
            features.filter_map(|feature| best_split(examples, feature, rows, [&none, &all]));
        let split = splits.min_by(|one, other| one.0.total_cmp(&other.0)).map(|(_, split)| {
            let (yes, no): (Vec<usize>, Vec<usize>) =
                rows.iter().partition(|&&row| split.passes(examples, row));
            (split, Box::new([yes, no].map(|rows| Self::grow_from(examples, &rows, depth + 1))))
        });
        Self {
            answer,
            rows: rows.len(),
            agreeing: commonest.len(),
            impurity: all.impurity(),
            split,
        }
    }

    /// Keeps the splits that each remove, on average, `cost` times the root's impurity.
    pub fn pruned(&self, cost: f64) -> Self {
        self.cheapest(cost * self.impurity).0
    }

    /// The subtree with the least sum of impurity and of `cost` for each split, and that sum.
    fn cheapest(&self, cost: f64) -> (Self, f64) {
        let leaf = Self { split: None, ..*self };
        let Some((split, children)) = &self.split else { return (leaf, self.impurity) };
        let [(yes, yes_sum), (no, no_sum)] = children.each_ref().map(|child| child.cheapest(cost));
        match cost + yes_sum + no_sum {
            sum if sum < self.impurity => {
                (Self { split: Some((*split, Box::new([yes, no]))), ..leaf }, sum)
            }
            _ => (leaf, self.impurity),
        }
    }

    /// For each of `rows`, 1 if it gets the class wrong, or for a number its distance from that.
    pub fn errors(&self, examples: &TrainingRows, rows: &[usize]) -> Vec<f64> {
        let error = |&row: &usize| {
            let mut node = self;
            while let Some((split, children)) = &node.split {
                node = &children[usize::from(!split.passes(examples, row))];
            }
            let distance = (node.answer - examples.answers[row]).abs();
            if examples.is_regression() { distance } else { distance.min(1.0) }
        };
        rows.iter().map(error).collect()
    }

    /// The nodes of a model file, and the paths of the features that they use.
    pub fn export(&self, examples: &TrainingRows) -> (Vec<TreeNode>, Vec<String>) {
        let (mut nodes, mut used, mut queue) = (Vec::new(), IndexSet::new(), vec![self]);
        while let Some(&tree) = queue.get(nodes.len()) {
            nodes.push(match &tree.split {
                None => {
                    let agreeing = (!examples.is_regression()).then_some(tree.agreeing);
                    TreeNode::Leaf {
                        estimate: examples.estimate(tree.answer),
                        rows: tree.rows,
                        agreeing,
                    }
                }
                Some((Split { feature, bound, if_null }, children)) => {
                    let feature = &examples.features[*feature];
                    let test = match &feature.categories {
                        Some(categories) => SplitTest::Equals(categories[*bound as usize].clone()),
                        None => SplitTest::AtMost(*bound),
                    };
                    let (feature, yes) =
                        (used.insert_full(feature.path.to_string()).0, queue.len());
                    queue.extend(children.iter());
                    TreeNode::Split { feature, test, if_null: *if_null, yes, no: yes + 1 }
                }
            });
        }
        (nodes, used.into_iter().collect())
    }
}

/// The split on one feature that leaves the least impurity, and that impurity.
fn best_split(
    examples: &TrainingRows,
    feature: usize,
    rows: &[usize],
    [none, all]: [&ImpurityStats; 2],
) -> Option<(f64, Split)> {
    let column = &examples.features[feature];
    let pairs = rows.iter().map(|&row| (column.values[row], examples.answers[row]));
    let (nulls, mut known): (Vec<_>, Vec<_>) = pairs.partition(|(value, _)| value.is_nan());
    known.sort_unstable_by(|one, other| one.0.total_cmp(&other.0));
    let runs: Vec<&[(f64, f64)]> = known.chunk_by(|one, next| one.0 == next.0).collect();
    let shift = |pairs: &[(f64, f64)], from: &mut ImpurityStats, to: &mut ImpurityStats| {
        for &(_, answer) in pairs {
            from.add(answer, -1.0);
            to.add(answer, 1.0);
        }
    };

    let mut best: Option<(f64, Split)> = None;
    for nulls_pass in [false, true].into_iter().take(1 + usize::from(!nulls.is_empty())) {
        let (mut yes, mut no) = (none.clone(), all.clone());
        shift(if nulls_pass { &nulls } else { &[] }, &mut no, &mut yes);
        for (at, run) in runs.iter().enumerate() {
            shift(run, &mut no, &mut yes);
            let (impurity, value) = (yes.impurity() + no.impurity(), run[0].0);
            if yes.rows.min(no.rows) >= MIN_LEAF_ROWS as f64
                && best.is_none_or(|(least, _)| impurity < least)
            {
                let next =
                    runs.get(at + 1).filter(|_| column.categories.is_none()).map(|next| next[0].0);
                let bound = next
                    .map(|next| value.midpoint(next))
                    .filter(|&middle| Some(middle) < next)
                    .unwrap_or(value);
                // With no null to learn from, one goes the way of most rows.
                let if_null = if nulls.is_empty() { yes.rows > no.rows } else { nulls_pass };
                best = Some((impurity, Split { feature, bound, if_null }));
            }
            if column.categories.is_some() {
                shift(run, &mut yes, &mut no);
            }
        }
    }
    best
}

impl Split {
    fn passes(self, examples: &TrainingRows, row: usize) -> bool {
        let feature = &examples.features[self.feature];
        match feature.values[row] {
            value if value.is_nan() => self.if_null,
            value if feature.categories.is_some() => value == self.bound,
            value => value <= self.bound,
        }
    }
}

impl ImpurityStats {
    /// A `weight` of -1 takes the answer out.
    fn add(&mut self, answer: f64, weight: f64) {
        self.rows += weight;
        if self.counts.is_empty() {
            self.sum += weight * (answer - self.origin);
            self.squares += weight * (answer - self.origin).powi(2);
        } else {
            let count = &mut self.counts[answer as usize];
            self.squares += (*count + weight).powi(2) - count.powi(2);
            *count += weight;
        }
    }

    /// Gini's, or the variance, times the rows.
    fn impurity(&self) -> f64 {
        let rows = self.rows.max(1.0);
        if self.counts.is_empty() {
            self.squares - self.sum.powi(2) / rows
        } else {
            self.rows - self.squares / rows
        }
    }
}
