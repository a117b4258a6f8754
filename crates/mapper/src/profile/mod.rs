//! All that can be told of each field from its schema and samples, before it meets another.

mod codes;
mod column;
mod measure;
mod parts;
mod samples;
mod temporal;
mod words;

pub(crate) use codes::{CodeList, CodeValue};
pub(crate) use column::{Column, Columns, values_at};
use compound_gate::units::{Dimension, Quantity};
use compound_schema::Path;
use compound_schema::model::Kind;
use foldhash::HashMap;
pub(crate) use measure::{Measure, NumberNotation};
pub(crate) use parts::{NumberParts, PartsForm};
pub(crate) use samples::{Samples, plain_text};
pub(crate) use temporal::{TemporalForm, TemporalFormat, TemporalPart};

use super::lexicon::{FieldWords, WordRelation, WordSource, WordSplitter, WordTrait};

/// The profiles of a schema's leaves, or of a table's columns.
#[derive(Debug)]
pub struct TableProfile {
    /// The record's name, with its namespace as context and its description.
    pub entity: FieldWords,
    pub fields: Vec<ColumnProfile>,
}

#[derive(Debug)]
pub struct ColumnProfile {
    pub column: Column,
    pub wording: FieldWords,
    /// The stems of its name's words, run together, for telling equal names.
    pub key: String,
    /// The sides that its path takes in each contrast, such as start against end.
    pub roles: Vec<(u32, u32)>,
    pub doc_roles: Vec<(u32, u32)>,
    /// What the last telling word of its name makes it: an id, a name, a count.
    pub kinds: Vec<(u32, u8)>,
    /// Whether it seems to be the id of its record, and not of something that the record refers to.
    pub identifies: bool,
    pub family: ValueFamily,
    pub samples: Samples,
    pub temporal: Option<TemporalFormat>,
    pub codes: Option<CodeList>,
    pub quantity: Option<&'static Quantity>,
    pub measure: Option<Measure>,
    /// How it writes a number, if it is known to hold one.
    pub notation: Option<NumberNotation>,
    pub range: (Option<f64>, Option<f64>),
    /// Of each value, where it is a map or a nested array of scalars.
    pub innermost: Option<Box<ColumnProfile>>,
}

/// What a value is to its readers, whatever its type: a long may be a moment, and text a number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum ValueFamily {
    Flag,
    Category,
    Number,
    Moment,
    Text,
    /// A union or a value of any type.
    Mixed,
    /// A map, a nested array, or a record that is carried whole.
    Structure,
}

/// How something came to be known, the least certain first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Certainty {
    /// From what is usual, or from fields like it.
    Assumed,
    Sampled,
    Stated,
}

impl TableProfile {
    pub fn new(columns: Columns, reader: &WordSplitter<'_>) -> Self {
        let entity = words::of_entity(&columns, reader);
        let maxima = measure::names_with_a_maximum(&columns.list);
        let profile = |column| ColumnProfile::new(column, &columns.name, &maxima, reader);
        let mut fields: Vec<ColumnProfile> = columns.list.into_iter().map(profile).collect();
        words::weigh_by_rarity(&mut fields, &entity);
        words::find_the_id(&mut fields, &entity);
        measure::share_units(&mut fields, &columns.doc);
        Self { entity, fields }
    }

    /// The position of each field, by its path.
    pub fn positions(&self) -> HashMap<&Path, usize> {
        self.fields.iter().enumerate().map(|(at, field)| (field.path(), at)).collect()
    }
}

impl ColumnProfile {
    fn new(mut column: Column, entity: &str, maxima: &[String], reader: &WordSplitter<'_>) -> Self {
        let innermost = column.innermost().map(|it| Self::new(it, entity, maxima, reader).into());
        column.look_up_in(reader.glossary);
        let samples = Samples::new(&column.values);
        let quantity = measure::quantity_of(&column, reader);
        let (measure, name) = measure::stated(&column, &samples, quantity, maxima);
        let mut wording = words::of_field(&column, &name, measure.is_some(), entity, reader);
        let temporal = TemporalFormat::of(&column, &wording, &samples, measure.as_ref());
        let codes = CodeList::of(&column, reader).filter(|_| temporal.is_none());
        let measure = measure.filter(|_| temporal.is_none());
        let notation = NumberNotation::of(&column, quantity).filter(|_| temporal.is_none());
        words::add_implied(
            &mut wording,
            measure.as_ref(),
            temporal.as_ref(),
            codes.as_ref(),
            reader,
        );
        let family = match (&column.ty.kind, &codes) {
            (Kind::Array(_) | Kind::Map(_) | Kind::Record(_), _) => ValueFamily::Structure,
            _ if temporal.is_some() => ValueFamily::Moment,
            (_, Some(codes)) if codes.is_yes_or_no() => ValueFamily::Flag,
            (_, Some(codes)) if codes.closed => ValueFamily::Category,
            _ if notation.is_some() => ValueFamily::Number,
            (Kind::Union(_) | Kind::Any | Kind::Null, _) => ValueFamily::Mixed,
            _ => ValueFamily::Text,
        };
        Self {
            key: wording
                .words_in(&[WordSource::Name])
                .map(|word| word.lexeme.stem.as_str())
                .collect(),
            roles: wording.sides(WordRelation::Contrast, WordSource::PATH),
            doc_roles: wording.sides(WordRelation::Contrast, &[WordSource::Doc]),
            kinds: words::kinds(&wording),
            identifies: false,
            range: measure::range(&column),
            quantity: quantity.filter(|_| temporal.is_none()),
            column,
            wording,
            family,
            samples,
            temporal,
            codes,
            measure,
            notation,
            innermost,
        }
    }

    pub fn kind(&self) -> &Kind {
        &self.column.ty.kind
    }

    pub fn path(&self) -> &Path {
        &self.column.path
    }

    /// What it measures, by its unit or else by its name.
    pub fn dimension(&self) -> Option<Dimension> {
        let named = self
            .quantity
            .filter(|_| self.family == ValueFamily::Number)
            .map(|quantity| quantity.dimension);
        self.measure.as_ref().map(|measure| measure.unit.dimension).or(named)
    }

    /// What its values are by their declared format, or else by how its samples look.
    pub fn format(&self) -> Option<&'static str> {
        let declared = match self.column.ty.limits.format.as_deref() {
            Some("email") => Some("e-mail addresses"),
            Some("uri" | "url" | "uri-reference") => Some("URLs"),
            Some("uuid") => Some("UUIDs"),
            Some("ipv4" | "ipv6") => Some("IP addresses"),
            _ => None,
        };
        declared.or(self.samples.content)
    }

    /// Whether it is text, a number or a flag like any other. Two such say less than two speeds do.
    pub fn is_plain(&self) -> bool {
        let is_special =
            self.dimension().is_some() || self.format().is_some() || self.column.is_list;
        matches!(self.family, ValueFamily::Text | ValueFamily::Number | ValueFamily::Flag)
            && !is_special
    }

    /// Whether it is a `started_ms` with no samples, which may count from 1970 or from anything else.
    pub fn may_be_an_epoch(&self) -> bool {
        self.column.is_number()
            && self.samples.count == 0
            && self.measure.as_ref().is_some_and(|it| it.unit.dimension == Dimension::TIME)
            && self.wording.has(WordTrait::Moment, &[WordSource::Name])
    }

    /// Whether its own name has one of these words or phrases.
    pub fn is_named(&self, texts: &[&str]) -> bool {
        self.wording.says(&[WordSource::Name], texts)
    }
}
