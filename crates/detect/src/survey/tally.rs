//! The tallies of nested values, which form a tree like the records'.

use compound_dataflow::ExpectedKey;
use indexmap::IndexMap;

use super::Scalars;
use crate::ColumnType;
use crate::file::DeclaredType;
use crate::inferred_type::InferredKind;

/// All the values at one path.
#[derive(Clone, Default)]
pub(super) struct Tally {
    pub scalars: Scalars,
    pub arrays: u64,
    pub elements: Option<Box<Tally>>,
    pub objects: u64,
    pub members: MemberTallies,
    /// For a field, how many objects have it.
    pub present: u64,
    /// The last of those objects, so that a repeated key counts once.
    pub last_object: u64,
    /// For a field, its name as JSON spells it.
    pub key: Option<ExpectedKey>,
    pub declared: Option<InferredKind>,
}

#[derive(Clone)]
pub(super) enum MemberTallies {
    Fields(IndexMap<String, Tally, foldhash::fast::RandomState>),
    Map(Box<Tally>),
}

impl Default for MemberTallies {
    fn default() -> Self {
        Self::Fields(IndexMap::default())
    }
}

impl Tally {
    pub fn of_type(given: Option<ColumnType>) -> Self {
        Self { scalars: Scalars::of_type(given), ..Self::default() }
    }

    pub fn declared(declared: DeclaredType) -> Self {
        compound_budget::check();
        let mut tally = Self::default();
        match declared {
            DeclaredType::Nothing | DeclaredType::Instant => {}
            DeclaredType::Scalar(kind) => tally.declared = Some(kind),
            DeclaredType::Array(item) => tally.elements = Some(Self::declared(*item).into()),
            DeclaredType::Map(item) => {
                tally.members = MemberTallies::Map(Self::declared(*item).into())
            }
            DeclaredType::Record(fields) => {
                tally.declared = Some(InferredKind::Record(Vec::new()));
                let fields = fields.into_iter().map(|(name, field)| (name, Self::declared(field)));
                tally.members = MemberTallies::Fields(fields.collect());
            }
        }
        tally
    }

    /// Notes that the `object`th object has this field.
    #[inline]
    pub fn count_in(&mut self, object: u64) {
        self.present += u64::from(self.last_object != object);
        self.last_object = object;
    }

    pub fn children(&self) -> impl Iterator<Item = &Self> {
        let (fields, value) = match &self.members {
            MemberTallies::Fields(fields) => (Some(fields.values()), None),
            MemberTallies::Map(value) => (None, Some(&**value)),
        };
        fields.into_iter().flatten().chain(value).chain(self.elements.as_deref())
    }

    pub fn size(&self) -> usize {
        1 + self.children().map(Self::size).sum::<usize>()
    }

    pub fn width(&self) -> usize {
        if let MemberTallies::Fields(fields) = &self.members { fields.len() } else { 0 }
    }

    pub fn greatest_width(&self) -> usize {
        self.children().map(Self::greatest_width).fold(self.width(), usize::max)
    }

    /// Makes a map of every object that has `width` fields or more.
    pub fn fold_wide(&mut self, width: usize) {
        if self.width() >= width {
            self.members =
                MemberTallies::Map(std::mem::take(&mut self.members).into_value().into());
        }
        match &mut self.members {
            MemberTallies::Fields(fields) => {
                fields.values_mut().for_each(|field| field.fold_wide(width))
            }
            MemberTallies::Map(value) => value.fold_wide(width),
        }
        self.elements.iter_mut().for_each(|elements| elements.fold_wide(width));
    }

    fn absorb(&mut self, other: Self) {
        self.scalars.absorb(other.scalars);
        self.arrays += other.arrays;
        self.objects += other.objects;
        self.present += other.present;
        if let Some(elements) = other.elements {
            self.elements.get_or_insert_default().absorb(*elements);
        }
        self.members = match (std::mem::take(&mut self.members), other.members) {
            (MemberTallies::Fields(mut own), MemberTallies::Fields(others)) => {
                others
                    .into_iter()
                    .for_each(|(name, field)| own.entry(name).or_default().absorb(field));
                MemberTallies::Fields(own)
            }
            (own, others) => {
                let mut value = own.into_value();
                value.absorb(others.into_value());
                MemberTallies::Map(value.into())
            }
        };
    }
}

impl MemberTallies {
    /// The tally of the values under every key.
    pub fn into_value(self) -> Tally {
        match self {
            Self::Map(value) => *value,
            Self::Fields(fields) => {
                fields.into_values().fold(Tally::default(), |mut all, field| {
                    all.absorb(field);
                    all
                })
            }
        }
    }
}
