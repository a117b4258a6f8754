//! The grammar of GEN's expressions, by precedence climbing.

use super::Expr;
use super::cursor::{LineCursor, MAX_NESTING, ParseResult};
use super::expr::Precedence;
use crate::value::Operator;

impl LineCursor<'_> {
    pub fn expression(&mut self) -> ParseResult<Expr> {
        self.tighter_than(Precedence::Lowest)
    }

    /// An expression whose operators all bind more tightly than `floor`.
    fn tighter_than(&mut self, floor: Precedence) -> ParseResult<Expr> {
        self.nested(|cursor| {
            let mut expr = cursor.operand()?;
            loop {
                expr = if cursor.takes("[") {
                    let index = cursor.expression()?;
                    cursor.symbol("]")?;
                    Expr::Index(expr.into(), index.into())
                } else if let Some(operator) = cursor.operator(floor) {
                    Expr::Binary(
                        expr.into(),
                        operator,
                        cursor.tighter_than(operator.precedence())?.into(),
                    )
                } else if floor < Precedence::Comparison && cursor.sees_test() {
                    cursor.test(expr.into())?
                } else {
                    return Ok(expr);
                };
                // A long chain of operators deepens the tree without deepening this recursion.
                if depth(&expr) > MAX_NESTING {
                    return Err(cursor.too_deep());
                }
            }
        })
    }

    fn operator(&mut self, floor: Precedence) -> Option<Operator> {
        let spellings = Operator::ALL.map(|operator| (operator.symbol(), operator));
        let (spelling, operator) = (spellings.into_iter().chain([("!=", Operator::NotEqual)]))
            .filter(|(spelling, operator)| match operator {
                Operator::And | Operator::Or => self.sees_keyword(spelling),
                _ => !self.at_end() && self.ahead().starts_with(spelling),
            })
            .max_by_key(|(spelling, _)| spelling.len())
            .filter(|(_, operator)| operator.precedence() > floor)?;
        self.advance(spelling.len());
        Some(operator)
    }

    fn sees_test(&self) -> bool {
        ["IS", "NOT", "IN", "BETWEEN", "LIKE"].iter().any(|keyword| self.sees_keyword(keyword))
    }

    fn test(&mut self, value: Box<Expr>) -> ParseResult<Expr> {
        let is = self.takes_keyword("IS");
        let negated = self.takes_keyword("NOT");
        if is {
            self.keyword("NULL")?;
            Ok(Expr::IsNull { value, negated })
        } else if self.takes_keyword("IN") {
            Ok(Expr::In { value, list: self.list(["(", ")"], Self::expression)?, negated })
        } else if self.takes_keyword("BETWEEN") {
            let low = self.tighter_than(Precedence::Comparison)?.into();
            self.keyword("AND")?;
            let high = self.tighter_than(Precedence::Comparison)?.into();
            Ok(Expr::Between { value, low, high, negated })
        } else if self.takes_keyword("LIKE") {
            Ok(Expr::Like { value, pattern: self.text()?, negated })
        } else {
            Err(self.expected("IN, BETWEEN or LIKE"))
        }
    }

    fn operand(&mut self) -> ParseResult<Expr> {
        if let Some(literal) = self.scalar()? {
            Ok(Expr::Literal(literal))
        } else if self.takes("-") {
            Ok(Expr::Negate(self.tighter_than(Precedence::Sign)?.into()))
        } else if self.takes_keyword("NOT") {
            Ok(Expr::Not(self.tighter_than(Precedence::Not)?.into()))
        } else if self.takes("(") {
            let inner = self.expression()?;
            self.symbol(")")?;
            Ok(inner)
        } else if self.ahead().starts_with('[') {
            self.list(["[", "]"], Self::expression).map(Expr::Array)
        } else if self.takes_keyword("CASE") {
            self.case()
        } else if self.takes_keyword("CAST") {
            self.cast()
        } else if self.next_word().is_empty() && !self.ahead().starts_with('`') {
            Err(self.expected("an expression"))
        } else {
            let name = self.function_name()?;
            if name.library.is_none() && !self.ahead().starts_with('(') {
                return Ok(Expr::Parameter(name.name));
            }
            Ok(Expr::Call(name, self.list(["(", ")"], Self::expression)?))
        }
    }

    fn case(&mut self) -> ParseResult<Expr> {
        let subject =
            if self.sees_keyword("WHEN") { None } else { Some(self.expression()?.into()) };
        let mut arms = Vec::new();
        while arms.is_empty() || self.sees_keyword("WHEN") {
            self.keyword("WHEN")?;
            let when = self.expression()?;
            self.keyword("THEN")?;
            arms.push((when, self.expression()?));
        }
        let otherwise = self.clause("ELSE", Self::expression)?.map(Box::new);
        self.keyword("END")?;
        Ok(Expr::Case { subject, arms, otherwise })
    }

    fn cast(&mut self) -> ParseResult<Expr> {
        self.symbol("(")?;
        let value = self.expression()?.into();
        self.keyword("AS")?;
        let cast = Expr::Cast { value, ty: self.type_name()?, epoch: self.epoch_clause()? };
        self.symbol(")")?;
        Ok(cast)
    }
}

fn depth(expr: &Expr) -> usize {
    1 + expr.operands().into_iter().map(depth).max().unwrap_or(0)
}
