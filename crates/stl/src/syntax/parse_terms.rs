//! What commands and expressions are made of: names, paths, literals and types.

use compound_schema::model::TimeUnit;
use compound_schema::{Path, PathSegment, is_name_char};

use super::cursor::{LineCursor, ParseResult};
use super::{FunctionName, Literal, Pin, TypeName};
use crate::StlError;
use crate::value::Exact;

const PLAIN_TYPES: [TypeName; 16] = [
    TypeName::Boolean,
    TypeName::Int,
    TypeName::Long,
    TypeName::Integer,
    TypeName::Float,
    TypeName::Double,
    TypeName::Number,
    TypeName::String,
    TypeName::Bytes,
    TypeName::Date,
    TypeName::Enum,
    TypeName::Array,
    TypeName::Map,
    TypeName::Record,
    TypeName::Union,
    TypeName::Any,
];

pub(crate) fn parse_type(text: &str) -> Result<TypeName, StlError> {
    whole(text, LineCursor::type_name)
}

/// Reads a path as STL writes it, such as `items[].price`.
pub fn parse_path(text: &str) -> Result<Path, StlError> {
    whole(text, LineCursor::path)
}

fn whole<'a, T>(
    text: &'a str,
    read: impl FnOnce(&mut LineCursor<'a>) -> ParseResult<T>,
) -> Result<T, StlError> {
    let mut cursor = LineCursor::new(text, 0);
    let thing = read(&mut cursor).and_then(|thing| cursor.finish().map(|_| thing));
    thing.map_err(|mistake| StlError::new(text, vec![mistake]))
}

impl LineCursor<'_> {
    pub fn name(&mut self, wanted: &str) -> ParseResult<String> {
        match self.next_word() {
            "" if self.ahead().starts_with('`') => self.quoted('`', true),
            "" => Err(self.expected(wanted)),
            word => Ok(self.advance(word.len()).to_owned()),
        }
    }

    pub fn path(&mut self) -> ParseResult<Path> {
        self.marked(|cursor| {
            let mut steps = Vec::new();
            if !cursor.takes("$") {
                steps.push(PathSegment::Field(cursor.name("a field's path")?));
            }
            while let Some(step) = cursor.step()? {
                steps.push(step);
            }
            Ok(steps.into_iter().collect())
        })
    }

    fn step(&mut self) -> ParseResult<Option<PathSegment>> {
        Ok(Some(if !self.ahead().starts_with(".*") && self.takes_attached(".") {
            PathSegment::Field(self.name("a field's name")?)
        } else if self.takes_attached("[") {
            let help = "`[]` is every element; for one of them, index the array in a GEN function";
            self.symbol("]").map_err(|mistake| mistake.suggest(help))?;
            PathSegment::Element
        } else if self.takes_attached("{}") {
            PathSegment::Entry
        } else if self.takes_attached("<") {
            let branch = self.name("a branch's name")?;
            self.symbol(">")?;
            PathSegment::Branch(branch)
        } else {
            return Ok(None);
        }))
    }

    /// A name in MATCH, such as `acme.v2.Sensor`, or any text in quotes.
    pub fn label(&mut self) -> ParseResult<String> {
        if self.sees_text() {
            return self.text();
        }
        if self.ahead().starts_with('`') {
            return self.quoted('`', true);
        }
        let word = self.ahead().split_whitespace().next().unwrap_or_default();
        match word.split("--").next().unwrap_or_default().len() {
            0 => Err(self.expected("a schema's name")),
            length => Ok(self.advance(length).to_owned()),
        }
    }

    pub fn pin(&mut self, wanted: &str) -> ParseResult<Pin> {
        let name = self.name(wanted)?;
        let version = if self.takes_attached("@") { Some(self.count("a version")?) } else { None };
        Ok(Pin { name, version })
    }

    pub fn function_name(&mut self) -> ParseResult<FunctionName> {
        self.marked(|cursor| {
            let pin = cursor.pin("a function's name")?;
            if pin.version.is_none() {
                return Ok(FunctionName { library: None, name: pin.name });
            }
            cursor.symbol(".")?;
            Ok(FunctionName { library: Some(pin), name: cursor.name("a function's name")? })
        })
    }

    fn count(&mut self, wanted: &str) -> ParseResult<u32> {
        let word = self.next_word();
        let count = word.parse().map_err(|_| self.expected(wanted))?;
        self.advance(word.len());
        Ok(count)
    }

    pub fn sees_text(&self) -> bool {
        ["'", "E'", "e'"].iter().any(|opening| self.ahead().starts_with(opening))
    }

    /// `'text'`, where a backslash is itself, or `E'text\n'`, where it escapes.
    pub fn text(&mut self) -> ParseResult<String> {
        if !self.sees_text() {
            return Err(self.expected("text in single quotes"));
        }
        let escapes = self.takes_keyword("E");
        self.quoted('\'', escapes)
    }

    pub fn sees_number(&self) -> bool {
        let unsigned = self.ahead().strip_prefix(['-', '+']).unwrap_or(self.ahead());
        unsigned.strip_prefix('.').unwrap_or(unsigned).starts_with(|c: char| c.is_ascii_digit())
    }

    fn number(&mut self) -> ParseResult<Literal> {
        let (start, ahead) = (self.start(), self.ahead());
        let continues = |&(at, c): &(usize, char)| {
            let signs = at == 0 || ahead[..at].ends_with(['e', 'E']);
            is_name_char(c) || c == '.' || (signs && "+-".contains(c))
        };
        let length =
            ahead.char_indices().find(|next| !continues(next)).map_or(ahead.len(), |(at, _)| at);
        let text = self.advance(length);
        Literal::number(text)
            .ok_or_else(|| self.invalid(start, format!("`{text}` is not a number")))
    }

    /// The number in SCALE and SHIFT: a decimal, or a ratio of two.
    pub fn exact(&mut self) -> ParseResult<Exact> {
        let start = self.start();
        let decimal = |cursor: &mut Self| match cursor.sees_number().then(|| cursor.number()) {
            Some(Ok(Literal::Number(exact))) => Ok(exact),
            Some(Ok(_)) => Err(cursor.invalid(start, "this number has more than 38 digits")),
            Some(Err(mistake)) => Err(mistake),
            None => Err(cursor.expected("a number such as 1000, 0.01 or 5/9")),
        };
        let numerator = decimal(self)?;
        if !self.takes("/") {
            return Ok(numerator);
        }
        let reciprocal = decimal(self)?
            .reciprocal()
            .ok_or_else(|| self.invalid(start, "this divides by zero"))?;
        let ratio = numerator.checked_mul(reciprocal).map(Exact::reduced);
        ratio.ok_or_else(|| self.invalid(start, "this number has more than 38 digits"))
    }

    pub fn literal(&mut self) -> ParseResult<Literal> {
        self.marked(Self::unmarked_literal)
    }

    fn unmarked_literal(&mut self) -> ParseResult<Literal> {
        let item = |cursor: &mut Self| cursor.nested(Self::unmarked_literal);
        if let Some(scalar) = self.scalar()? {
            Ok(scalar)
        } else if self.ahead().starts_with('[') {
            self.list(["[", "]"], item).map(Literal::Array)
        } else if self.ahead().starts_with('{') {
            let entry = |cursor: &mut Self| {
                let key = cursor.text()?;
                cursor.symbol(":")?;
                Ok((key, item(cursor)?))
            };
            self.list(["{", "}"], entry).map(Literal::Object)
        } else {
            Err(self.expected("a value").suggest("write text in single quotes, as in 'unknown'"))
        }
    }

    pub fn scalar(&mut self) -> ParseResult<Option<Literal>> {
        Ok(Some(if self.sees_text() {
            Literal::Text(self.text()?)
        } else if self.sees_number() {
            self.number()?
        } else if self.takes_keyword("NULL") {
            Literal::Null
        } else if self.takes_keyword("TRUE") {
            Literal::Boolean(true)
        } else if self.takes_keyword("FALSE") {
            Literal::Boolean(false)
        } else {
            return Ok(None);
        }))
    }

    pub fn type_name(&mut self) -> ParseResult<TypeName> {
        self.marked(|cursor| {
            let optional_unit = |cursor: &mut Self| cursor.ahead().starts_with('(').then(|| cursor.time_unit()).transpose();
            if let Some(plain) = PLAIN_TYPES.into_iter().find(|ty| cursor.takes_keyword(&ty.to_string())) {
                Ok(plain)
            } else if cursor.takes_keyword("time") {
                optional_unit(cursor).map(TypeName::Time)
            } else if cursor.takes_keyword("timestamp") {
                optional_unit(cursor).map(TypeName::Timestamp)
            } else if cursor.takes_keyword("epoch") {
                cursor.time_unit().map(TypeName::Epoch)
            } else if cursor.takes_keyword("decimal") {
                cursor.decimal_type()
            } else {
                let plain = PLAIN_TYPES.iter().map(TypeName::to_string);
                let names = plain.chain(["time", "timestamp", "decimal"].map(String::from));
                let help = "the types are boolean, int, long, float, double, decimal(p, s), string, bytes, date, time and timestamp";
                Err(cursor.expected("a type").suggest(help).suggest_closest(cursor.next_word(), names))
            }
        })
    }

    fn decimal_type(&mut self) -> ParseResult<TypeName> {
        let start = self.start();
        let (precision, scale) =
            match self.list(["(", ")"], |cursor| cursor.count("a whole number"))?[..] {
                [precision] => (precision, 0),
                [precision, scale] => (precision, scale),
                _ => (0, 0),
            };
        if precision == 0 || scale > precision {
            let mistake =
                self.invalid(start, "a decimal has a precision above 0, and a scale no greater");
            return Err(mistake.suggest("write it as in decimal(10, 2)"));
        }
        Ok(TypeName::Decimal { precision, scale })
    }

    /// The optional `FROM epoch(ms)` of a cast.
    pub fn epoch_clause(&mut self) -> ParseResult<Option<TimeUnit>> {
        self.clause("FROM", |cursor| cursor.keyword("epoch").and_then(|()| cursor.time_unit()))
    }

    fn time_unit(&mut self) -> ParseResult<TimeUnit> {
        self.symbol("(")?;
        let units = [TimeUnit::Seconds, TimeUnit::Millis, TimeUnit::Micros, TimeUnit::Nanos];
        let unit = units.into_iter().find(|unit| self.takes_keyword(unit.symbol()));
        let unit = unit.ok_or_else(|| self.expected("s, ms, us or ns"))?;
        self.symbol(")")?;
        Ok(unit)
    }
}
