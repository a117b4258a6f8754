use compound_stl::spelling::{DateOrder, DecimalMark};

use super::Scalars;
use crate::ReadOptions;

/// How numbers and dates are written, as far as the values prove it.
#[derive(Clone, Copy)]
pub(crate) struct Conventions {
    pub mark: Option<DecimalMark>,
    pub order: Option<DateOrder>,
}

impl Conventions {
    pub const MARK_DOUBT: &str =
        "may be a fraction or thousands; pass --decimal-mark . or --decimal-mark ,";
    pub const ORDER_DOUBT: &str = "is more than one date; pass --date-order dmy, mdy or ymd";

    pub fn of(field: &Scalars) -> Self {
        Self { mark: sole(field.numbers.marks()), order: sole(field.moments.orders()) }
    }

    /// What the fields that prove anything agree on. Text that only looks like a number has no say.
    pub fn of_file<'s>(fields: impl IntoIterator<Item = &'s Scalars>) -> Self {
        let proven: Vec<Self> =
            fields.into_iter().filter(|field| field.first_text.is_none()).map(Self::of).collect();
        Self {
            mark: sole(proven.iter().filter_map(|it| it.mark)),
            order: sole(proven.iter().filter_map(|it| it.order)),
        }
    }

    /// The user's word comes first, then the field's own values, then the other fields'.
    pub fn settled(self, file: Self, options: &ReadOptions) -> Self {
        Self {
            mark: options.decimal_mark.or(self.mark).or(file.mark),
            order: options.date_order.or(self.order).or(file.order),
        }
    }
}

fn sole<T: PartialEq>(items: impl IntoIterator<Item = T>) -> Option<T> {
    let mut items = items.into_iter();
    items.next().filter(|first| items.all(|other| other == *first))
}
