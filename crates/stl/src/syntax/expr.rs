//! The SQL scalar expressions of GEN.

use compound_schema::model::TimeUnit;

use super::{FunctionName, Literal, TypeName};
use crate::value::Operator;

#[derive(Clone, Debug, PartialEq)]
pub enum Expr {
    Literal(Literal),
    Parameter(String),
    Not(Box<Expr>),
    Negate(Box<Expr>),
    Binary(Box<Expr>, Operator, Box<Expr>),
    IsNull {
        value: Box<Expr>,
        negated: bool,
    },
    In {
        value: Box<Expr>,
        list: Vec<Expr>,
        negated: bool,
    },
    Between {
        value: Box<Expr>,
        low: Box<Expr>,
        high: Box<Expr>,
        negated: bool,
    },
    Like {
        value: Box<Expr>,
        pattern: String,
        negated: bool,
    },
    /// With a `subject`, each arm's first half is a value to compare it with; otherwise a condition.
    Case {
        subject: Option<Box<Expr>>,
        arms: Vec<(Expr, Expr)>,
        otherwise: Option<Box<Expr>>,
    },
    Cast {
        value: Box<Expr>,
        ty: TypeName,
        epoch: Option<TimeUnit>,
    },
    Call(FunctionName, Vec<Expr>),
    /// `array[1]` or `map['key']`.
    Index(Box<Expr>, Box<Expr>),
    Array(Vec<Expr>),
}

/// How tightly a form binds, loosest first, as in PostgreSQL.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Precedence {
    Lowest,
    Or,
    And,
    Not,
    Comparison,
    Concat,
    Sum,
    Product,
    Sign,
    Atom,
}

impl Operator {
    pub(super) const ALL: [Self; 14] = [
        Self::Or,
        Self::And,
        Self::Equal,
        Self::NotEqual,
        Self::Less,
        Self::LessOrEqual,
        Self::Greater,
        Self::GreaterOrEqual,
        Self::Concat,
        Self::Add,
        Self::Subtract,
        Self::Multiply,
        Self::Divide,
        Self::Remainder,
    ];

    pub fn symbol(self) -> &'static str {
        match self {
            Self::Or => "OR",
            Self::And => "AND",
            Self::Equal => "=",
            Self::NotEqual => "<>",
            Self::Less => "<",
            Self::LessOrEqual => "<=",
            Self::Greater => ">",
            Self::GreaterOrEqual => ">=",
            Self::Concat => "||",
            Self::Add => "+",
            Self::Subtract => "-",
            Self::Multiply => "*",
            Self::Divide => "/",
            Self::Remainder => "%",
        }
    }

    pub(super) fn precedence(self) -> Precedence {
        match self {
            Self::Or => Precedence::Or,
            Self::And => Precedence::And,
            Self::Concat => Precedence::Concat,
            Self::Add | Self::Subtract => Precedence::Sum,
            Self::Multiply | Self::Divide | Self::Remainder => Precedence::Product,
            _ => Precedence::Comparison,
        }
    }
}

impl Expr {
    pub(super) fn precedence(&self) -> Precedence {
        match self {
            Self::Not(_) => Precedence::Not,
            Self::Negate(_) => Precedence::Sign,
            Self::Binary(_, operator, _) => operator.precedence(),
            Self::IsNull { .. } | Self::In { .. } | Self::Between { .. } | Self::Like { .. } => {
                Precedence::Comparison
            }
            _ => Precedence::Atom,
        }
    }

    pub fn operands(&self) -> Vec<&Self> {
        match self {
            Self::Literal(_) | Self::Parameter(_) => Vec::new(),
            Self::Not(value)
            | Self::Negate(value)
            | Self::IsNull { value, .. }
            | Self::Like { value, .. }
            | Self::Cast { value, .. } => vec![value],
            Self::Binary(left, _, right) | Self::Index(left, right) => vec![left, right],
            Self::In { value, list, .. } => [&**value].into_iter().chain(list).collect(),
            Self::Between { value, low, high, .. } => vec![value, low, high],
            Self::Case { subject, arms, otherwise } => {
                let arms = arms.iter().flat_map(|(when, then)| [when, then]);
                subject.as_deref().into_iter().chain(arms).chain(otherwise.as_deref()).collect()
            }
            Self::Call(_, items) | Self::Array(items) => items.iter().collect(),
        }
    }

    /// This expression and all within it, outermost first.
    pub fn walk(&self) -> impl Iterator<Item = &Self> {
        let mut pending = vec![self];
        std::iter::from_fn(move || {
            let next = pending.pop()?;
            pending.extend(next.operands().into_iter().rev());
            Some(next)
        })
    }
}
