//! Avro's schema resolution, as Java's `SchemaCompatibility` decides it. Logical types play no part.

use foldhash::{HashMap, HashSet};

use super::Incompatibility;
use super::search::{AddressPair, Differences, PairSearch, SearchResult, TooComplexError, report};
use crate::QuotedName;
use crate::avro::{AvroSchema, Definition, Field, Named, Primitive, Type};
use crate::compat::Rule;

pub(super) fn can_read(reader: &AvroSchema, writer: &AvroSchema) -> Vec<Incompatibility> {
    let mut resolution =
        AvroChecker { reader, writer, search: PairSearch::default(), unions: HashMap::default() };
    let outcome = resolution.types(reader.root(), writer.root());
    report(outcome, |steps| steps.strip_prefix('.').map_or_else(|| format!("${steps}"), Into::into))
}

struct AvroChecker<'s> {
    reader: &'s AvroSchema,
    writer: &'s AvroSchema,
    search: PairSearch,
    /// Each of the reader's unions, indexed once, since one may have thousands of branches.
    unions: HashMap<*const [Type], BranchesByName<'s>>,
}

type BranchesByName<'s> = HashMap<&'s str, Vec<&'s Type>>;

impl<'s> AvroChecker<'s> {
    fn types(&mut self, reader: &'s Type, writer: &Type) -> SearchResult {
        self.search.spend(1)?;
        match (reader, writer) {
            (_, Type::Union(branches)) => self.every_branch(reader, branches),
            (Type::Union(branches), _) => self.missing_union_branch(branches, writer),
            _ if !self.is_same_kind(reader, writer) => Ok(self.type_mismatch(reader, writer)),
            (Type::Array(reader, _), Type::Array(writer, _)) => self.inner("[]", reader, writer),
            (Type::Map(reader, _), Type::Map(writer, _)) => self.inner("{}", reader, writer),
            (Type::Named(reader), Type::Named(writer)) => {
                self.named(self.reader.named(reader), self.writer.named(writer))
            }
            _ => Ok(Differences::default()),
        }
    }

    fn inner(&mut self, step: &str, reader: &'s Type, writer: &Type) -> SearchResult {
        let pair = AddressPair::of(reader, writer);
        if let Some(known) = self.search.begin(pair)? {
            return Ok(known);
        }
        let mut found = Differences::default();
        found.add_under(step, self.types(reader, writer)?);
        self.search.end(pair, found)
    }

    /// Whether the kinds are equal, or the writer's is promoted to the reader's.
    fn is_same_kind(&self, reader: &Type, writer: &Type) -> bool {
        use Primitive::{Bytes, Double, Float, Int, Long, String};
        match (reader, writer) {
            (Type::Primitive(reader, _), Type::Primitive(writer, _)) => {
                reader == writer
                    || matches!(
                        (writer, reader),
                        (Int, Long | Float | Double)
                            | (Long, Float | Double)
                            | (Float, Double)
                            | (String, Bytes)
                            | (Bytes, String)
                    )
            }
            (Type::Named(reader), Type::Named(writer)) => {
                let kind = |named: &Named| std::mem::discriminant(&named.definition);
                kind(self.reader.named(reader)) == kind(self.writer.named(writer))
            }
            (Type::Array(..), Type::Array(..)) | (Type::Map(..), Type::Map(..)) => true,
            _ => false,
        }
    }

    fn type_mismatch(&self, reader: &Type, writer: &Type) -> Differences {
        let (reader, writer) = (describe(self.reader, reader), describe(self.writer, writer));
        let cause =
            format_args!("the writer has {writer}, which the reader's {reader} cannot hold");
        Differences::one(Rule::TypeMismatch, cause)
    }

    fn every_branch(&mut self, reader: &'s Type, branches: &[Type]) -> SearchResult {
        let mut found = Differences::default();
        for branch in branches {
            found.add_under("", self.types(reader, branch)?);
        }
        Ok(found)
    }

    fn missing_union_branch(&mut self, branches: &'s [Type], writer: &Type) -> SearchResult {
        const RULE: Rule = Rule::MissingUnionBranch;
        let mut closest = Differences::default();
        for branch in self.candidates(branches, writer)? {
            let found = self.types(branch, writer)?;
            if found.is_empty() {
                return Ok(found);
            } else if closest.is_empty() {
                closest.add_as(RULE, found);
            }
        }
        if closest.is_empty() {
            let writer = describe(self.writer, writer);
            closest.add(
                RULE,
                "",
                format!("the reader's union has no branch for the writer's {writer}"),
            );
        }
        Ok(closest)
    }

    /// The reader's branches that have the kind and the name for `writer`.
    fn candidates(
        &mut self,
        branches: &'s [Type],
        writer: &Type,
    ) -> Result<Vec<&'s Type>, TooComplexError> {
        let written =
            if let Type::Named(name) = writer { Some(self.writer.named(name)) } else { None };
        let index = self.unions.entry(branches).or_insert_with(|| by_name(self.reader, branches));
        let names = written.map_or(vec![""], |named| vec![named.short_name(), &named.full_name]);
        let mut found =
            Vec::from_iter(names.iter().filter_map(|name| index.get(name)).flatten().copied());
        if let (true, Some(written)) = (found.is_empty(), written) {
            // Inside a renamed record, its own name is not reported a second time.
            self.search.spend(branches.len())?;
            found.extend(branches.iter().filter(|branch| {
                matches!(branch, Type::Named(name) if self.search.has_met(AddressPair::of(self.reader.named(name), written)))
            }));
        }
        self.search.spend(found.len())?;
        found.retain(|branch| self.is_same_kind(branch, writer));
        Ok(found)
    }

    fn named(&mut self, reader: &'s Named, writer: &Named) -> SearchResult {
        let pair = AddressPair::of(reader, writer);
        if let Some(known) = self.search.begin(pair)? {
            return Ok(known);
        }
        let mut found = name_mismatch(reader, writer);
        match (&reader.definition, &writer.definition) {
            (Definition::Record { fields, .. }, Definition::Record { fields: written, .. }) => {
                self.fields(fields, written, &mut found)?;
            }
            // A default stands in for any symbol that the reader lacks.
            (
                Definition::Enum { symbols, default: None },
                Definition::Enum { symbols: written, .. },
            ) => {
                self.search.spend(symbols.len() + written.len())?;
                missing_enum_symbols(symbols, written, &mut found);
            }
            (Definition::Fixed { size }, Definition::Fixed { size: written })
                if size != written =>
            {
                fixed_size_mismatch(*size, *written, &mut found);
            }
            _ => {}
        }
        self.search.end(pair, found)
    }

    fn fields(
        &mut self,
        fields: &'s [Field],
        written: &[Field],
        found: &mut Differences,
    ) -> Result<(), TooComplexError> {
        self.search.spend(fields.len() + written.len())?;
        let written: HashMap<&str, &Field> = written.iter().map(|it| (&*it.name, it)).collect();
        for field in fields {
            let inner = match sources(field, &written)[..] {
                [] => self.reader_field_missing_default_value(field),
                [source] => self.types(&field.ty, &source.ty)?,
                [first, second, ..] => ambiguous_alias(first, second),
            };
            found.add_under(format_args!(".{}", QuotedName(&field.name)), inner);
        }
        Ok(())
    }

    fn reader_field_missing_default_value(&self, field: &Field) -> Differences {
        if field.default.is_some() {
            return Differences::default();
        }
        let name = &field.name;
        let cause =
            format!("the writer has no field `{name}`, and the reader has no default for it");
        if let Type::Named(name) = &field.ty
            && let Definition::Enum { default: Some(_), .. } = self.reader.named(name).definition
        {
            // Java then compares the enum with the writer's whole record, which gives this rule.
            let cause = format!("{cause}; the enum's default only stands in for unknown symbols");
            return Differences::one(Rule::TypeMismatch, cause);
        }
        Differences::one(Rule::ReaderFieldMissingDefaultValue, cause)
    }
}

/// A named branch stands under its short name and its aliases, and any other under "".
fn by_name<'s>(schema: &'s AvroSchema, branches: &'s [Type]) -> BranchesByName<'s> {
    let mut index = BranchesByName::default();
    for branch in branches {
        let named = if let Type::Named(name) = branch { Some(schema.named(name)) } else { None };
        let aliases = named.iter().flat_map(|named| &named.aliases).map(|alias| &**alias);
        for name in aliases.chain([named.map_or("", Named::short_name)]) {
            index.entry(name).or_default().push(branch);
        }
    }
    index
}

/// The writer's fields that `field` reads, by its name or by an alias.
fn sources<'w>(field: &Field, written: &HashMap<&str, &'w Field>) -> Vec<&'w Field> {
    let aliases = field.aliases.iter().filter(|alias| **alias != field.name);
    [&field.name]
        .into_iter()
        .chain(aliases)
        .filter_map(|name| written.get(&**name).copied())
        .collect()
}

fn name_mismatch(reader: &Named, writer: &Named) -> Differences {
    let is_alias = reader.aliases.iter().any(|alias| **alias == *writer.full_name);
    if is_alias || reader.short_name() == writer.short_name() {
        return Differences::default();
    }
    let (kind, written, name) = (writer.keyword(), &writer.full_name, &reader.full_name);
    let cause = format!(
        "the writer's {kind} is named `{written}`, and the reader's `{name}` has no alias for it"
    );
    Differences::one(Rule::NameMismatch, cause)
}

fn missing_enum_symbols(symbols: &[Box<str>], written: &[Box<str>], found: &mut Differences) {
    let known: HashSet<&Box<str>> = symbols.iter().collect();
    let missing = written.iter().filter(|symbol| !known.contains(symbol));
    let missing = Vec::from_iter(missing.map(|symbol| &**symbol));
    if !missing.is_empty() {
        let missing = missing.join(", ");
        let cause = format!("the reader's enum lacks the writer's {missing}, and has no default");
        found.add(Rule::MissingEnumSymbols, "", cause);
    }
}

fn fixed_size_mismatch(size: usize, written: usize, found: &mut Differences) {
    let cause = format!("the writer has {written} bytes, and the reader takes {size}");
    found.add(Rule::FixedSizeMismatch, "", cause);
}

/// Java throws here, so Confluent has no name for it.
fn ambiguous_alias(first: &Field, second: &Field) -> Differences {
    let (first, second) = (&first.name, &second.name);
    let cause = format!("the reader's field matches both `{first}` and `{second}` of the writer");
    Differences::one(Rule::AmbiguousAlias, cause)
}

fn describe(schema: &AvroSchema, ty: &Type) -> String {
    match ty {
        Type::Named(name) => format!("{} `{name}`", schema.named(name).keyword()),
        _ => ty.label().to_owned(),
    }
}
