//! The canonical form: keywords in capitals, single spaces, and only the parentheses that matter.

use std::fmt::{self, Display, Formatter};

use compound_schema::model::TimeUnit;
use compound_schema::{QuotedName, is_name_char};

use super::expr::Precedence;
use super::{Command, Definition, Expr, FunctionName, Literal, Pin, TypeName};

impl Display for Command {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Match { source, target } => {
                write!(f, "MATCH {} TO {}", label(source), label(target))
            }
            Self::MatchNone { why } => write!(f, "MATCH NONE {}", quoted(why)),
            Self::Copy(path) => write!(f, "COPY {path}"),
            Self::Rename { from, to } => write!(f, "RENAME {from} TO {to}"),
            Self::Add { to, ty } => write!(f, "ADD {to} TYPE {ty}"),
            Self::Omit(path) => write!(f, "OMIT {path}"),
            Self::Keep(path) => write!(f, "KEEP {path}"),
            Self::Refuse(path) => write!(f, "REFUSE {path}"),
            Self::Delete(path) => write!(f, "DELETE {path}"),
            Self::DeleteUndeclared(path) if path.is_root() => write!(f, "DELETE *"),
            Self::DeleteUndeclared(path) => write!(f, "DELETE {path}.*"),
            Self::Cast { to, ty, epoch } => write!(f, "CAST {to} TO {ty}{}", from_epoch(*epoch)),
            Self::Default { to, value } => write!(f, "DEFAULT {to} TO {value}"),
            Self::Missing { to, why } => write!(f, "MISSING {to} {}", quoted(why)),
            Self::Scale { to, by } => write!(f, "SCALE {to} BY {by}"),
            Self::Shift { to, by } => write!(f, "SHIFT {to} BY {by}"),
            Self::Link { to, pairs, otherwise } => {
                let pairs = pairs.iter().map(|(key, result)| format!("{key} -> {result}"));
                write!(f, "LINK {to} ({}){}", list(pairs), clause("ELSE", otherwise.as_ref()))
            }
            Self::Gen(Definition { name, parameters, body }) => {
                let parameters = parameters.iter().map(|name| identifier(name));
                write!(f, "GEN {}({}) AS {body}", identifier(name), list(parameters))
            }
            Self::Apply { function, arguments: None, to } => write!(f, "APPLY {function} TO {to}"),
            Self::Apply { function, arguments: Some(arguments), to } => {
                write!(f, "APPLY {function}({}) TO {to}", list(arguments))
            }
            Self::Nulls { to, values } => write!(f, "NULLS {to} ({})", list(values)),
            Self::Parse { from, pattern, to } => {
                write!(f, "PARSE {from} WITH {} TO ({})", quoted(pattern), list(to))
            }
            Self::Impute { to, model, flag } => {
                write!(f, "IMPUTE {to} WITH {model}{}", clause("FLAG", flag.as_ref()))
            }
        }
    }
}

impl Display for Expr {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let not = |negated: &bool| if *negated { "NOT " } else { "" };
        let own = self.precedence();
        let within =
            |expr: &Self, loose: bool| if loose { format!("({expr})") } else { expr.to_string() };
        let tight = |expr: &Self| within(expr, expr.precedence() <= own);
        match self {
            Self::Literal(literal) => write!(f, "{literal}"),
            Self::Parameter(name) => f.write_str(&identifier(name)),
            Self::Not(value) => write!(f, "NOT {}", tight(value)),
            Self::Negate(value) => {
                let operand = tight(value);
                // Otherwise the sign would join a number, or make a comment with its sign.
                let joins = operand.starts_with(|c: char| c == '-' || c.is_ascii_digit());
                if joins { write!(f, "-({operand})") } else { write!(f, "-{operand}") }
            }
            Self::Binary(left, operator, right) => {
                let left = within(left, left.precedence() < own);
                write!(f, "{left} {} {}", operator.symbol(), tight(right))
            }
            Self::IsNull { value, negated } => {
                write!(f, "{} IS {}NULL", tight(value), not(negated))
            }
            Self::In { value, list: items, negated } => {
                write!(f, "{} {}IN ({})", tight(value), not(negated), list(items))
            }
            Self::Between { value, low, high, negated } => {
                write!(
                    f,
                    "{} {}BETWEEN {} AND {}",
                    tight(value),
                    not(negated),
                    tight(low),
                    tight(high)
                )
            }
            Self::Like { value, pattern, negated } => {
                write!(f, "{} {}LIKE {}", tight(value), not(negated), quoted(pattern))
            }
            Self::Case { subject, arms, otherwise } => {
                f.write_str("CASE")?;
                subject.iter().try_for_each(|subject| write!(f, " {subject}"))?;
                arms.iter().try_for_each(|(when, then)| write!(f, " WHEN {when} THEN {then}"))?;
                write!(f, "{} END", clause("ELSE", otherwise.as_ref()))
            }
            Self::Cast { value, ty, epoch } => {
                write!(f, "CAST({value} AS {ty}{})", from_epoch(*epoch))
            }
            Self::Call(function, arguments) => write!(f, "{function}({})", list(arguments)),
            Self::Index(value, index) => {
                write!(f, "{}[{index}]", within(value, value.precedence() < Precedence::Atom))
            }
            Self::Array(items) => write!(f, "[{}]", list(items)),
        }
    }
}

impl Display for Literal {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Null => f.write_str("null"),
            Self::Boolean(truth) => write!(f, "{truth}"),
            Self::Number(exact) => write!(f, "{exact}"),
            Self::Double(double) => write!(f, "{double:e}"),
            Self::Text(text) => f.write_str(&quoted(text)),
            Self::Array(items) => write!(f, "[{}]", list(items)),
            Self::Object(entries) => {
                let entries =
                    entries.iter().map(|(key, value)| format!("{}: {value}", quoted(key)));
                write!(f, "{{{}}}", list(entries))
            }
        }
    }
}

impl Display for TypeName {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Decimal { precision, scale } => {
                return write!(f, "decimal({precision}, {scale})");
            }
            Self::Time(Some(unit)) => return write!(f, "time({})", unit.symbol()),
            Self::Timestamp(Some(unit)) => return write!(f, "timestamp({})", unit.symbol()),
            Self::Epoch(unit) => return write!(f, "epoch({})", unit.symbol()),
            Self::Boolean => "boolean",
            Self::Int => "int",
            Self::Long => "long",
            Self::Integer => "integer",
            Self::Float => "float",
            Self::Double => "double",
            Self::Number => "number",
            Self::String => "string",
            Self::Bytes => "bytes",
            Self::Date => "date",
            Self::Time(None) => "time",
            Self::Timestamp(None) => "timestamp",
            Self::Enum => "enum",
            Self::Array => "array",
            Self::Map => "map",
            Self::Record => "record",
            Self::Union => "union",
            Self::Any => "any",
        })
    }
}

impl Display for Pin {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str(&identifier(&self.name))?;
        self.version.iter().try_for_each(|version| write!(f, "@{version}"))
    }
}

impl Display for FunctionName {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.library.iter().try_for_each(|library| write!(f, "{library}."))?;
        f.write_str(&identifier(&self.name))
    }
}

fn list(items: impl IntoIterator<Item = impl Display>) -> String {
    Vec::from_iter(items.into_iter().map(|item| item.to_string())).join(", ")
}

fn clause(keyword: &str, value: Option<impl Display>) -> String {
    value.map(|value| format!(" {keyword} {value}")).unwrap_or_default()
}

fn from_epoch(unit: Option<TimeUnit>) -> String {
    clause("FROM", unit.map(TypeName::Epoch))
}

fn quoted(text: &str) -> String {
    let text = text.replace('\'', "''");
    if !text.contains(['\n', '\r', '\t']) {
        return format!("'{text}'");
    }
    let escaped =
        text.replace('\\', r"\\").replace('\n', r"\n").replace('\r', r"\r").replace('\t', r"\t");
    format!("E'{escaped}'")
}

fn label(name: &str) -> String {
    let plain = !name.is_empty() && name.chars().all(|c| is_name_char(c) || c == '.');
    if plain { name.to_owned() } else { quoted(name) }
}

/// A name in an expression, where it could also be taken for a keyword or a number.
fn identifier(name: &str) -> String {
    const STARTS_AN_EXPRESSION: [&str; 7] =
        ["case", "cast", "false", "not", "null", "true", "when"];
    let printed = QuotedName(name).to_string();
    let misleads = printed.starts_with(|c: char| c.is_ascii_digit())
        || STARTS_AN_EXPRESSION.iter().any(|keyword| name.eq_ignore_ascii_case(keyword));
    if misleads { format!("`{name}`") } else { printed }
}
