//! Statistics of a field's sample values, and how alike two fields' are.

use std::hash::{BuildHasher, Hasher};
use std::sync::LazyLock;

use foldhash::fast::FixedState;
use regex::RegexSet;
use serde_json::Value as Json;

use crate::lexicon::WORDS;

#[derive(Debug, Default)]
pub struct Samples {
    pub count: usize,
    /// A hash of each different value, without case or punctuation, in order.
    pub distinct: Vec<u64>,
    /// In order. Empty unless every value is a number, or text that spells one.
    pub numbers: Vec<f64>,
    pub content: Option<&'static str>,
    /// A hash of each different pattern of letters, digits and marks, such as `Aa 9`, in order.
    shapes: Vec<u64>,
    /// The shares of capitals, small letters, digits, spaces and other characters.
    characters: [f32; 5],
    mean_length: f32,
}

impl Samples {
    pub fn new(values: &[Json]) -> Self {
        static CONTENT: LazyLock<RegexSet> = LazyLock::new(|| {
            RegexSet::new(WORDS.contents.iter().map(|(_, pattern)| pattern))
                .expect("constant patterns")
        });
        let texts: Vec<String> = values.iter().map(plain_text).collect();
        if texts.is_empty() {
            return Self::default();
        }
        let numbers: Option<Vec<f64>> = texts.iter().map(|text| number(text)).collect();
        let mut numbers = numbers.unwrap_or_default();
        numbers.sort_by(f64::total_cmp);
        let matches: Vec<_> = texts
            .iter()
            .take(12)
            .filter(|_| numbers.is_empty())
            .map(|text| CONTENT.matches(text))
            .collect();
        let content = (0..WORDS.contents.len())
            .find(|&at| !matches.is_empty() && matches.iter().all(|found| found.matched(at)));
        let mut characters = [0.0; 5];
        texts
            .iter()
            .flat_map(|text| text.chars())
            .for_each(|character| characters[class(character)] += 1.0);
        let length: f32 = characters.iter().sum();
        Self {
            count: texts.len(),
            distinct: hashes(texts.iter().map(|text| hash_bare(text))),
            numbers,
            content: content.map(|at| WORDS.contents[at].0),
            shapes: hashes(texts.iter().map(|text| hash_shape(text))),
            characters: characters.map(|count| count / length.max(1.0)),
            mean_length: length / texts.len() as f32,
        }
    }

    pub fn median(&self) -> Option<f64> {
        self.numbers.get(self.numbers.len() / 2).copied()
    }

    pub fn span(&self) -> Option<(f64, f64)> {
        Some((*self.numbers.first()?, *self.numbers.last()?))
    }

    /// The share of its values that differ from each other.
    pub fn variety(&self) -> f32 {
        self.distinct.len() as f32 / self.count.max(1) as f32
    }

    /// The share of the smaller set of values that the other has too.
    pub fn overlap(&self, other: &Self) -> f32 {
        shared(&self.distinct, &other.distinct)
    }

    pub fn shape_overlap(&self, other: &Self) -> f32 {
        shared(&self.shapes, &other.shapes)
    }

    /// From 0 to 1, how alike the values look.
    pub fn text_likeness(&self, other: &Self) -> f32 {
        (self.shape_overlap(other) + self.character_likeness(other) + self.length_likeness(other))
            / 3.0
    }

    /// From 0 to 1, how alike the numbers are in size or the texts in look. `None` without values.
    pub fn resemblance(&self, other: &Self) -> Option<f32> {
        let by_size = self.distance(other, |number| number).map(|apart| (-apart).exp() as f32);
        (self.count.min(other.count) > 0)
            .then(|| by_size.unwrap_or(self.text_likeness(other).powi(2)))
    }

    /// From 0 to 1, how alike the values are in their mix of characters.
    fn character_likeness(&self, other: &Self) -> f32 {
        self.characters.iter().zip(other.characters).map(|(own, others)| own.min(others)).sum()
    }

    pub fn length_likeness(&self, other: &Self) -> f32 {
        self.mean_length.min(other.mean_length) / self.mean_length.max(other.mean_length).max(1.0)
    }

    /// How far apart the numbers lie once `convert` is applied to this side's: 0 where they are
    /// distributed alike, and about 1 for each factor of three between them.
    pub fn distance(&self, other: &Self, convert: impl Fn(f64) -> f64) -> Option<f64> {
        let quantile = |numbers: &[f64], share: f64| {
            numbers.get((numbers.len() as f64 * share) as usize).copied()
        };
        let mut gaps = 0.0;
        for share in [0.25, 0.5, 0.75] {
            let (own, others) =
                (convert(quantile(&self.numbers, share)?), quantile(&other.numbers, share)?);
            // Near zero a ratio means nothing, so the spread of the values cushions it.
            let (low, high) = other.span()?;
            let cushion = (high - low).min(convert(self.span()?.1).abs()) / 8.0 + 1e-12;
            gaps += ((own / cushion).asinh() - (others / cushion).asinh()).abs();
        }
        Some(gaps / 3.0).filter(|distance| distance.is_finite())
    }
}

/// A value as it would stand in a table's cell.
pub(crate) fn plain_text(value: &Json) -> String {
    value.as_str().map_or_else(|| value.to_string(), |text| text.chars().take(200).collect())
}

fn number(text: &str) -> Option<f64> {
    text.bytes().all(|byte| byte.is_ascii_digit() || b"-.e".contains(&byte)).then_some(())?;
    text.parse().ok().filter(|number: &f64| number.is_finite())
}

/// A whole number is hashed as its digits, so that it meets a code such as `555-0100`.
fn hash_bare(text: &str) -> u64 {
    match number(text) {
        Some(number) if number.fract() != 0.0 || number.abs() >= i64::MAX as f64 => {
            FixedState::default().hash_one(number.to_bits())
        }
        Some(number) => hash_characters(itoa::Buffer::new().format(number as i64).chars()),
        None => hash_characters(
            text.chars().filter(|it| it.is_alphanumeric()).flat_map(char::to_lowercase),
        ),
    }
}

fn class(character: char) -> usize {
    let classes = [char::is_uppercase, char::is_alphabetic, char::is_numeric, char::is_whitespace];
    classes.iter().position(|is| is(character)).unwrap_or(classes.len())
}

fn hash_shape(text: &str) -> u64 {
    let symbol =
        |character| ['A', 'a', '9', ' '].get(class(character)).copied().unwrap_or(character);
    let mut before = None;
    hash_characters(text.chars().map(symbol).filter(|&it| before.replace(it) != Some(it)).take(8))
}

fn hash_characters(characters: impl Iterator<Item = char>) -> u64 {
    let mut hasher = FixedState::default().build_hasher();
    characters.for_each(|character| hasher.write_u32(character.into()));
    hasher.finish()
}

fn hashes(hashes: impl Iterator<Item = u64>) -> Vec<u64> {
    let mut hashes = Vec::from_iter(hashes);
    hashes.sort_unstable();
    hashes.dedup();
    hashes
}

fn shared(own: &[u64], others: &[u64]) -> f32 {
    let common = own.iter().filter(|hash| others.binary_search(hash).is_ok()).count();
    common as f32 / own.len().min(others.len()).max(1) as f32
}
