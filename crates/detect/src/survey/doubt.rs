//! The ways in which a value can be read as two, each with the option that settles it.

use compound_dataflow::Position;

use crate::DataFileError;
use crate::error::Remedy;

#[derive(Clone, Copy)]
pub(crate) enum Doubt {
    DecimalMark,
    DateOrder,
    Century,
    Number,
}

impl Doubt {
    #[cold]
    pub fn error(
        self,
        position: Position,
        value: &str,
        field: &dyn std::fmt::Display,
    ) -> DataFileError {
        let (doubt, remedy) = match self {
            Self::DecimalMark => ("may be a fraction or thousands", Remedy::DECIMAL_MARK),
            Self::DateOrder => ("is more than one date", Remedy::DATE_ORDER),
            Self::Century => ("has a year of two digits", Remedy::CENTURY),
            Self::Number => ("need not be a number", Remedy::NUMBER),
        };
        DataFileError::at(position, format!("{value} in {field} {doubt}")).settled_by(remedy)
    }
}
