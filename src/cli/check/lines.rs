//! Finds the line on which a schema's text declares a field. The parsers keep no positions, since
//! nothing but an annotation needs one, and there a near miss does no harm.

use std::ops::Range;
use std::sync::LazyLock;

use compound_schema::Format;
use regex::Regex;

/// A comment, a string, a word or a mark.
static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r#"//.*|(?s:/\*.*?\*/)|"(?:[^"\\]|\\.)*"|'(?:[^'\\\n]|\\.)*'|\w+|\S"#;
    Regex::new(pattern).expect("the pattern is valid")
});

pub struct FieldLines<'t> {
    text: &'t str,
    /// In the order of their names in the text.
    declarations: Vec<FieldDeclaration<'t>>,
}

struct FieldDeclaration<'t> {
    name: &'t str,
    /// Where the name is.
    at: usize,
    /// All that belongs to it.
    span: Range<usize>,
    depth: usize,
}

impl<'t> FieldLines<'t> {
    pub fn of(text: &'t str, format: Format) -> Self {
        let tokens = TOKEN.find_iter(text).map(|token| (token.start(), token.as_str()));
        let is_comment = |token: &str| token.starts_with("//") || token.starts_with("/*");
        let tokens = Vec::from_iter(tokens.filter(|(_, token)| !is_comment(token)));
        let word = |at: usize| tokens.get(at).map_or("", |token| token.1);
        let mut declarations = Vec::<FieldDeclaration<'t>>::new();
        // The start of each open block, and the declaration that it is the body of.
        let mut open = Vec::<(usize, Option<usize>)>::new();
        let (mut statement, mut heading) = (0, None);
        for (index, &(at, token)) in tokens.iter().enumerate() {
            let (next, name) = (word(index + 1), token.trim_matches('"'));
            let declared = FieldDeclaration { name, at, span: at..text.len(), depth: open.len() };
            match (format, token) {
                (_, "{") => {
                    open.push((at, heading.take()));
                    statement = at + 1;
                }
                (_, "}") => {
                    if let Some((start, Some(owner))) = open.pop() {
                        declarations[owner].span = start..at;
                    }
                    statement = at + 1;
                }
                (Format::Protobuf, ";") => statement = at + 1,
                (Format::Protobuf, _) if next == "=" && !open.is_empty() => {
                    declarations.push(FieldDeclaration { span: statement..at, ..declared });
                }
                (Format::Protobuf | Format::Json, _) => {
                    let opens = if format == Format::Json {
                        next == ":" && word(index + 2) == "{"
                    } else {
                        next == "{"
                    };
                    if opens {
                        heading = Some(declarations.len());
                        declarations.push(declared);
                    }
                }
                (Format::Avro, _)
                    if index >= 2 && [word(index - 2), word(index - 1)] == [r#""name""#, ":"] =>
                {
                    if let Some((_, owner)) = open.last_mut() {
                        *owner = Some(declarations.len());
                        declarations.push(declared);
                    }
                }
                _ => {}
            }
        }
        Self { text, declarations }
    }

    /// `path` is STL's, a JSON pointer or a Protobuf name. If it leads out of the file, or to
    /// something that was removed, the line is that of the last step that is there.
    pub fn find(&self, path: &str) -> usize {
        let mut found = None::<&FieldDeclaration<'_>>;
        for name in path.split(['.', '/', '[', ']', '{', '}', '<', '>', '`', '#', '$']) {
            if !matches!(name, "" | "properties") {
                found = self.within(found, name).or(found);
            }
        }
        1 + found.map_or(0, |it| self.text[..it.at].matches('\n').count())
    }

    /// The outermost of this name in `outer`, or else in a named type that `outer` mentions.
    fn within(
        &self,
        outer: Option<&FieldDeclaration<'_>>,
        name: &str,
    ) -> Option<&FieldDeclaration<'t>> {
        let outermost = |span: &Range<usize>, depth: usize| {
            let named = self.declarations.iter().filter(|it| it.name == name && it.depth >= depth);
            named.filter(|it| span.contains(&it.at)).min_by_key(|it| it.depth)
        };
        let Some(outer) = outer else { return outermost(&(0..self.text.len()), 0) };
        outermost(&outer.span, outer.depth + 1).or_else(|| {
            let words =
                self.text[outer.span.clone()].split(|it: char| !it.is_alphanumeric() && it != '_');
            let words = foldhash::HashSet::from_iter(words);
            let mut types = self.declarations.iter().filter(|it| words.contains(it.name));
            types.find_map(|it| outermost(&it.span, it.depth + 1))
        })
    }
}
