//! Units of measure: what they convert to, and how names and descriptions state them.

mod currency;
mod in_doc;
mod in_name;
mod table;
mod words;

use std::fmt;

use compound_stl::value::Exact;
pub use currency::currency_in;
pub use in_doc::{range_in_doc, unit_in_doc, unit_named};
pub use in_name::unit_in_name;
pub use table::{Quantity, homonym, quantity_measured_in, quantity_named};
pub use words::split;

/// A value `x` in this unit is `(x + offset) * factor` in the base units of its dimension.
#[derive(Clone, Debug)]
pub struct Unit {
    pub name: String,
    pub dimension: Dimension,
    factor: Exact,
    offset: Exact,
}

/// The exponent of each of [`BASES`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Dimension([i8; BASES.len()]);

const BASES: [&str; 11] = [
    "time",
    "money",
    "length",
    "mass",
    "temperature",
    "current",
    "data",
    "angle",
    "amount",
    "light",
    "level",
];

/// `y = x * scale + shift`.
#[derive(Clone, Copy, Debug)]
pub struct Conversion {
    pub scale: Exact,
    pub shift: Exact,
}

impl Dimension {
    pub const RATIO: Self = Self([0; BASES.len()]);
    pub const TIME: Self = Self::base(0);
    pub const MONEY: Self = Self::base(1);
    pub const ANGLE: Self = Self::base(7);

    const fn base(at: usize) -> Self {
        let mut exponents = [0; BASES.len()];
        exponents[at] = 1;
        Self(exponents)
    }

    fn combine(self, other: Self, sign: i8) -> Self {
        Self(std::array::from_fn(|at| self.0[at].saturating_add(other.0[at].saturating_mul(sign))))
    }
}

impl Unit {
    fn of(dimension: Dimension) -> Self {
        Self { name: String::new(), dimension, factor: 1_i64.into(), offset: 0_i64.into() }
    }

    pub fn times(&self, multiple: Exact) -> Option<Self> {
        Some(Self {
            name: format!("{} {}", shortest(multiple), self.name).trim().to_owned(),
            dimension: self.dimension,
            factor: self.factor.checked_mul(multiple)?.reduced(),
            offset: self.offset.checked_mul(multiple.reciprocal()?)?.reduced(),
        })
    }

    /// The unit that this one is a multiple of: a volt for tenths of a volt.
    pub fn unscaled(&self) -> Option<Self> {
        let (multiple, name) = self.name.split_once(' ')?;
        Some(Self { name: name.to_owned(), ..self.times(Exact::parse(multiple)?.reciprocal()?)? })
    }

    pub fn product(&self, other: &Self) -> Option<Self> {
        let factor = self.factor.checked_mul(other.factor)?.reduced();
        let name = format!("{} {}", self.name, other.name).trim().to_owned();
        Some(Self { name, factor, ..Self::of(self.dimension.combine(other.dimension, 1)) })
    }

    pub fn per(&self, other: &Self) -> Option<Self> {
        let factor = self.factor.checked_mul(other.factor.reciprocal()?)?.reduced();
        let name = format!("{}/{}", self.name, other.name);
        Some(Self { name, factor, ..Self::of(self.dimension.combine(other.dimension, -1)) })
    }

    /// `None` where the two measure different things.
    pub fn to(&self, other: &Self) -> Option<Conversion> {
        if self.dimension != other.dimension {
            return None;
        }
        let scale = self.factor.checked_mul(other.factor.reciprocal()?)?.reduced();
        let shift =
            self.offset.checked_mul(scale)?.checked_add(other.offset.checked_neg()?)?.reduced();
        Some(Conversion { scale, shift })
    }

    /// The `k` of `y = k / x`, where one unit is the inverse of the other, as pace is of speed.
    pub fn inverse_to(&self, other: &Self) -> Option<Exact> {
        let product = self.product(other).filter(|_| self.dimension != Dimension::RATIO)?;
        product.factor.reciprocal().filter(|_| product.dimension == Dimension::RATIO)
    }

    /// Whether its name is used for units of different sizes: a kilobyte is 1000 or 1024 bytes.
    pub fn is_ambiguous(&self) -> bool {
        ["kB", "MB", "GB", "TB", "month", "year"].contains(&self.name.as_str())
    }

    pub fn equals(&self, other: &Self) -> bool {
        self.to(other).is_some_and(Conversion::is_identity)
    }
}

impl Conversion {
    pub fn scaling(scale: Exact) -> Self {
        Self { scale, shift: 0_i64.into() }
    }

    pub fn is_identity(self) -> bool {
        self.scale.numerator() == self.scale.denominator() && self.shift.numerator() == 0
    }

    /// The conversion of a difference between two values, which no offset affects.
    pub fn difference(self) -> Self {
        Self::scaling(self.scale)
    }

    /// As STL, where `value` is an operand.
    pub fn expression(self, value: &str) -> String {
        let is_scaled = self.scale.numerator() != self.scale.denominator();
        let scaled = if is_scaled {
            format!("{value} * {}", shortest(self.scale))
        } else {
            value.to_owned()
        };
        if self.shift.numerator() == 0 {
            scaled
        } else {
            format!("{scaled} + {}", shortest(self.shift))
        }
    }

    pub fn apply(self, value: f64) -> f64 {
        value * self.scale.to_double() + self.shift.to_double()
    }
}

/// The same number as a decimal where it has one, and otherwise as a ratio in lowest terms.
pub fn shortest(number: Exact) -> Exact {
    let reduced = number.reduced();
    let decimal = reduced
        .scale()
        .and_then(|scale| reduced.round(scale, compound_stl::value::Rounding::Nearest));
    decimal.unwrap_or(reduced)
}

impl fmt::Display for Unit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name)
    }
}
