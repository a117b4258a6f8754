//! The grammar of commands.

use compound_schema::Path;

use super::cursor::{LineCursor, ParseResult};
use super::{Command, Definition};

type CommandParser = fn(&mut LineCursor<'_>) -> ParseResult<Command>;

const PARENTHESES: [&str; 2] = ["(", ")"];

/// Each command's keyword, an example for error messages, and how to read the rest of it.
const COMMANDS: [(&str, &str, CommandParser); 19] = [
    ("MATCH", "MATCH OldName TO NewName", matching),
    ("COPY", "COPY enabled", |line| line.path().map(Command::Copy)),
    ("RENAME", "RENAME triggered TO motion", |line| {
        Ok(Command::Rename { from: path_then(line, "TO")?, to: line.path()? })
    }),
    ("ADD", "ADD sensitivity TYPE int", |line| {
        Ok(Command::Add { to: path_then(line, "TYPE")?, ty: line.type_name()? })
    }),
    ("OMIT", "OMIT nickname", |line| line.path().map(Command::Omit)),
    ("DELETE", "DELETE battery", delete),
    ("KEEP", "KEEP note", |line| line.path().map(Command::Keep)),
    ("REFUSE", "REFUSE payment<Wallet>", |line| line.path().map(Command::Refuse)),
    ("CAST", "CAST serial TO string", |line| {
        Ok(Command::Cast {
            to: path_then(line, "TO")?,
            ty: line.type_name()?,
            epoch: line.epoch_clause()?,
        })
    }),
    ("DEFAULT", "DEFAULT site TO 'unknown'", |line| {
        Ok(Command::Default { to: path_then(line, "TO")?, value: line.literal()? })
    }),
    ("MISSING", "MISSING owner 'the source has no owner'", |line| {
        Ok(Command::Missing { to: line.path()?, why: reason(line)? })
    }),
    ("SCALE", "SCALE temperature BY 5/9", |line| {
        Ok(Command::Scale { to: path_then(line, "BY")?, by: line.exact()? })
    }),
    ("SHIFT", "SHIFT temperature BY -32", |line| {
        Ok(Command::Shift { to: path_then(line, "BY")?, by: line.exact()? })
    }),
    ("LINK", "LINK status ('on' -> 'ACTIVE', 'off' -> 'IDLE') ELSE 'UNKNOWN'", link),
    ("GEN", "GEN label(room, name) AS room || ': ' || name", definition),
    ("APPLY", "APPLY label(room, name) TO display_name", apply),
    ("NULLS", "NULLS price ('N/A', '')", |line| {
        Ok(Command::Nulls {
            to: line.path()?,
            values: line.list(PARENTHESES, LineCursor::literal)?,
        })
    }),
    ("PARSE", r"PARSE score WITH '(\d+)/(\d+)' TO (won, played)", parse),
    ("IMPUTE", "IMPUTE color WITH colors@1 FLAG color_imputed", |line| {
        Ok(Command::Impute {
            to: path_then(line, "WITH")?,
            model: line.marked(|line| line.pin("a model's name"))?,
            flag: line.clause("FLAG", LineCursor::path)?,
        })
    }),
];

impl LineCursor<'_> {
    pub fn command(&mut self) -> ParseResult<Command> {
        let Some((_, example, read)) =
            COMMANDS.iter().find(|(keyword, ..)| self.takes_keyword(keyword))
        else {
            let keywords = COMMANDS.map(|(keyword, ..)| keyword);
            let help =
                format!("the commands are {}; a comment starts with --", keywords.join(", "));
            return Err(self
                .expected("a command")
                .suggest(help)
                .suggest_closest(self.next_word(), keywords));
        };
        read(self).map_err(|mistake| match mistake.help() {
            Some(_) => mistake,
            None => mistake.suggest(format!("write it as in {example}")),
        })
    }
}

fn path_then(line: &mut LineCursor<'_>, keyword: &str) -> ParseResult<Path> {
    let path = line.path()?;
    line.keyword(keyword)?;
    Ok(path)
}

fn reason(line: &mut LineCursor<'_>) -> ParseResult<String> {
    if line.at_end() { Ok(String::new()) } else { line.text() }
}

fn matching(line: &mut LineCursor<'_>) -> ParseResult<Command> {
    let source = line.label()?;
    if source.eq_ignore_ascii_case("NONE") && !line.sees_keyword("TO") {
        return Ok(Command::MatchNone { why: reason(line)? });
    }
    line.keyword("TO")?;
    Ok(Command::Match { source, target: line.label()? })
}

fn delete(line: &mut LineCursor<'_>) -> ParseResult<Command> {
    if line.takes("*") {
        return Ok(Command::DeleteUndeclared(Path::root()));
    }
    let path = line.path()?;
    Ok(if line.takes_attached(".*") {
        Command::DeleteUndeclared(path)
    } else {
        Command::Delete(path)
    })
}

fn link(line: &mut LineCursor<'_>) -> ParseResult<Command> {
    let pair = |line: &mut LineCursor<'_>| {
        let key = line.literal()?;
        line.symbol("->")?;
        Ok((key, line.literal()?))
    };
    Ok(Command::Link {
        to: line.path()?,
        pairs: line.list(PARENTHESES, pair)?,
        otherwise: line.clause("ELSE", LineCursor::literal)?,
    })
}

fn definition(line: &mut LineCursor<'_>) -> ParseResult<Command> {
    let name = line.marked(|line| line.name("a function's name"))?;
    let parameters = line.list(PARENTHESES, |line| line.name("a parameter's name"))?;
    line.keyword("AS")?;
    Ok(Command::Gen(Definition { name, parameters, body: line.expression()? }))
}

fn apply(line: &mut LineCursor<'_>) -> ParseResult<Command> {
    let function = line.function_name()?;
    let arguments = line
        .ahead()
        .starts_with('(')
        .then(|| line.list(PARENTHESES, LineCursor::path))
        .transpose()?;
    line.keyword("TO")?;
    Ok(Command::Apply { function, arguments, to: line.path()? })
}

fn parse(line: &mut LineCursor<'_>) -> ParseResult<Command> {
    let from = path_then(line, "WITH")?;
    let pattern = line.marked(LineCursor::text)?;
    line.keyword("TO")?;
    Ok(Command::Parse { from, pattern, to: line.list(PARENTHESES, LineCursor::path)? })
}
