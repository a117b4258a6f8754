//! Finds a field or a symbol by what stands for it in a record.

use foldhash::HashMap;

/// Up to here, comparing each name beats hashing one.
const FEW: usize = 8;
/// Numbers below this index a table.
const DENSE: usize = 512;

/// The position of each name in a list.
#[derive(Clone, Debug, Default)]
pub(super) struct NameIndex {
    few: Vec<Box<[u8]>>,
    many: HashMap<Box<[u8]>, usize>,
}

impl NameIndex {
    pub fn new<'n>(names: impl IntoIterator<Item = &'n str>) -> Self {
        let names: Vec<Box<[u8]>> = names.into_iter().map(|name| name.as_bytes().into()).collect();
        if names.len() <= FEW {
            return Self { few: names, ..Self::default() };
        }
        Self { many: names.into_iter().zip(0..).collect(), ..Self::default() }
    }

    #[inline]
    pub fn position(&self, name: &[u8]) -> Option<usize> {
        if self.few.is_empty() {
            return self.many.get(name).copied();
        }
        self.few.iter().position(|known| known.len() == name.len() && known.iter().eq(name))
    }
}

/// The position of each Protobuf field or enum number in a list. Of aliases, the first counts.
#[derive(Clone, Debug, Default)]
pub(super) struct NumberIndex {
    dense: Vec<Option<u32>>,
    sparse: HashMap<u32, u32>,
}

impl NumberIndex {
    pub fn new(numbers: impl IntoIterator<Item = u32>) -> Self {
        let mut table = Self::default();
        for (number, position) in numbers.into_iter().zip(0..) {
            let at = number as usize;
            if at < DENSE {
                table.dense.resize(table.dense.len().max(at + 1), None);
                table.dense[at].get_or_insert(position);
            } else {
                table.sparse.entry(number).or_insert(position);
            }
        }
        table
    }

    #[inline]
    pub fn position(&self, number: u32) -> Option<u32> {
        self.dense
            .get(number as usize)
            .copied()
            .unwrap_or_else(|| self.sparse.get(&number).copied())
    }
}
