//! What is known about words: the built-in glossary, and what users add to it.

use std::sync::{Arc, LazyLock};

use compound_gate::units::split;
use foldhash::{HashMap, HashSet};
use rust_stemmers::{Algorithm, Stemmer};

#[derive(Clone, Debug, Default)]
pub struct Glossary {
    abbreviations: HashMap<String, Vec<String>>,
    /// By the stems of a word or phrase, joined with spaces.
    senses: HashMap<String, WordSense>,
    /// The stems that begin a phrase.
    openers: HashSet<String>,
    /// Every word as it is spelled, for splitting names that are run together.
    spellings: HashSet<String>,
    /// A data dictionary, by field path or name in lower case.
    definitions: HashMap<String, WordDefinition>,
    groups: u32,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct WordSense {
    /// In ascending order of group.
    pub memberships: Vec<Membership>,
    pub traits: Vec<WordTrait>,
}

/// A word's place on one line of a glossary.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Membership {
    pub group: u32,
    /// Which of the parts between `|` it stands in.
    pub side: u8,
    pub relation: WordRelation,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WordRelation {
    Synonym,
    Related,
    /// Sides that are never the same field: start and end.
    Contrast,
    /// Two sides of which one is true when the other is false: enabled and disabled.
    Opposite,
    /// What a value is to the thing it describes: its id, its name, its count.
    Kind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WordTrait {
    /// Says nothing: of, the.
    Stop,
    /// Says little: info, data.
    Filler,
    /// Found in records of every kind: id, created.
    Generic,
    Negation,
    /// As a value, stands for true.
    Yes,
    /// As a value, stands for false.
    No,
    /// As a value, stands for none of the others.
    Unknown,
    /// Names a point in time.
    Moment,
}

#[derive(Clone, Debug, Default)]
pub struct WordDefinition {
    pub description: String,
    pub unit: Option<String>,
}

#[derive(Debug, thiserror::Error)]
#[error("line {line}: {cause}")]
pub struct GlossaryError {
    line: u64,
    cause: String,
}

#[derive(Clone, Copy)]
enum Section {
    Abbreviations,
    Groups(WordRelation),
    List(Option<WordTrait>),
}

const SECTIONS: [(&str, Section); 15] = [
    ("abbreviations", Section::Abbreviations),
    ("synonyms", Section::Groups(WordRelation::Synonym)),
    ("related", Section::Groups(WordRelation::Related)),
    ("contrasts", Section::Groups(WordRelation::Contrast)),
    ("opposites", Section::Groups(WordRelation::Opposite)),
    ("kinds", Section::Groups(WordRelation::Kind)),
    ("stop", Section::List(Some(WordTrait::Stop))),
    ("filler", Section::List(Some(WordTrait::Filler))),
    ("generic", Section::List(Some(WordTrait::Generic))),
    ("negations", Section::List(Some(WordTrait::Negation))),
    ("yes", Section::List(Some(WordTrait::Yes))),
    ("no", Section::List(Some(WordTrait::No))),
    ("unknown", Section::List(Some(WordTrait::Unknown))),
    ("moments", Section::List(Some(WordTrait::Moment))),
    ("words", Section::List(None)),
];

impl Glossary {
    pub fn built_in() -> Arc<Self> {
        static BUILT_IN: LazyLock<Arc<Glossary>> = LazyLock::new(|| {
            let mut glossary = Glossary::default();
            glossary.add(include_str!("glossary.txt")).expect("the built-in glossary is valid");
            Arc::new(glossary)
        });
        BUILT_IN.clone()
    }

    /// Adds entries written as the built-in ones are.
    pub fn add(&mut self, text: &str) -> Result<(), GlossaryError> {
        let mut section = None;
        for (line, content) in (1..).zip(text.lines()) {
            let content = content.split('#').next().unwrap_or_default().trim();
            let heading = content.strip_prefix('[').and_then(|rest| rest.strip_suffix(']'));
            let added = match (heading, section) {
                _ if content.is_empty() => Ok(()),
                (Some(name), _) => Section::named(name).map(|named| section = Some(named)),
                (None, Some(section)) => self.add_line(section, content),
                (None, None) => Err("expected a heading such as [synonyms] first".to_owned()),
            };
            added.map_err(|cause| GlossaryError { line, cause })?;
        }
        Ok(())
    }

    /// Adds a data dictionary: CSV with a column of fields, and one of descriptions or of units.
    pub fn add_dictionary(&mut self, text: &str) -> Result<(), GlossaryError> {
        let unreadable = |error: csv::Error| GlossaryError {
            line: error.position().map_or(1, csv::Position::line),
            cause: error.to_string(),
        };
        let mut rows = csv::ReaderBuilder::new().trim(csv::Trim::All).from_reader(text.as_bytes());
        let header = rows.headers().map_err(unreadable)?.clone();
        let column = |names: &[&str]| {
            names.iter().find_map(|name| header.iter().position(|h| h.eq_ignore_ascii_case(name)))
        };
        let description = column(&["description", "definition", "doc"]);
        let unit = column(&["unit", "units"]);
        let field = column(&["field", "path", "column", "name"]);
        let Some(field) = field.filter(|_| description.or(unit).is_some()) else {
            let cause = "expected a header such as `field,description,unit`";
            return Err(GlossaryError { line: 1, cause: cause.to_owned() });
        };
        for row in rows.records() {
            let row = row.map_err(unreadable)?;
            let cell = |at: Option<usize>| row.get(at?).filter(|cell| !cell.is_empty());
            let definition = WordDefinition {
                description: cell(description).unwrap_or_default().to_owned(),
                unit: cell(unit).map(str::to_owned),
            };
            self.definitions
                .extend(cell(Some(field)).map(|name| (name.to_lowercase(), definition)));
        }
        Ok(())
    }

    pub fn definition(&self, field: &str) -> Option<&WordDefinition> {
        self.definitions.get(&field.to_lowercase())
    }

    pub(super) fn expansion(&self, word: &str) -> Option<&[String]> {
        self.abbreviations.get(word).map(Vec::as_slice)
    }

    pub(super) fn sense(&self, stems: &str) -> Option<&WordSense> {
        self.senses.get(stems)
    }

    pub(super) fn opens_phrase(&self, stem: &str) -> bool {
        self.openers.contains(stem)
    }

    pub(super) fn knows(&self, word: &str) -> bool {
        self.spellings.contains(word)
    }

    fn add_line(&mut self, section: Section, line: &str) -> Result<(), String> {
        match section {
            Section::Abbreviations => {
                line.split(';').try_for_each(|entry| self.add_abbreviation(entry))
            }
            Section::Groups(relation) => self.add_group(relation, line),
            Section::List(listed) => {
                line.split(',').for_each(|phrase| self.entry(phrase).traits.extend(listed));
                Ok(())
            }
        }
    }

    fn add_abbreviation(&mut self, entry: &str) -> Result<(), String> {
        let malformed =
            || format!("expected `amt = amount`, with one word before `=`, not `{entry}`");
        let (shorts, long) = entry.split_once('=').ok_or_else(malformed)?;
        let words: Vec<String> = split(long).into_iter().map(str::to_lowercase).collect();
        self.spellings.extend(words.iter().cloned());
        for short in shorts.split(',').map(|short| short.trim().to_lowercase()) {
            if words.is_empty() || split(&short).len() != 1 {
                return Err(malformed());
            }
            self.spellings.insert(short.clone());
            self.abbreviations.insert(short, words.clone());
        }
        Ok(())
    }

    fn add_group(&mut self, relation: WordRelation, line: &str) -> Result<(), String> {
        match (relation, line.split('|').count()) {
            (WordRelation::Synonym | WordRelation::Related, 1) if line.contains(',') => {}
            (WordRelation::Synonym | WordRelation::Related, _) => {
                return Err("expected words between commas, such as `client, customer`".to_owned());
            }
            (WordRelation::Opposite, 2) | (WordRelation::Contrast | WordRelation::Kind, 2..=32) => {
            }
            _ => {
                return Err("expected sides between bars, such as `open | closed, shut`".to_owned());
            }
        }
        self.groups += 1;
        for (side, phrases) in (0..).zip(line.split('|')) {
            let membership = Membership { group: self.groups, side, relation };
            phrases.split(',').for_each(|phrase| self.entry(phrase).memberships.push(membership));
        }
        Ok(())
    }

    fn entry(&mut self, phrase: &str) -> &mut WordSense {
        let mut stems = Vec::new();
        for word in split(phrase).into_iter().map(str::to_lowercase) {
            let words = self.expansion(&word).unwrap_or(std::slice::from_ref(&word));
            stems.extend(words.iter().map(|word| stem(word)));
            self.spellings.insert(word);
        }
        if let [first, _, ..] = stems.as_slice() {
            self.openers.insert(first.clone());
        }
        self.senses.entry(stems.join(" ")).or_default()
    }
}

impl Section {
    fn named(name: &str) -> Result<Self, String> {
        let known = SECTIONS.iter().find(|(known, _)| name.trim().eq_ignore_ascii_case(known));
        known.map(|&(_, section)| section).ok_or_else(|| {
            format!("unknown heading [{name}]; use {}", SECTIONS.map(|(name, _)| name).join(", "))
        })
    }
}

/// The stem of a word in lower case.
pub(super) fn stem(word: &str) -> String {
    // The stemmer would make each of these one with a word that names another field.
    const KEPT: [&str; 14] = [
        "activity",
        "currency",
        "customer",
        "dated",
        "department",
        "employer",
        "namespace",
        "news",
        "organ",
        "positive",
        "producer",
        "reporter",
        "several",
        "timing",
    ];
    let singular = word.strip_suffix('s').filter(|singular| KEPT.contains(singular));
    match singular.or(KEPT.contains(&word).then_some(word)) {
        Some(kept) => kept.to_owned(),
        None => Stemmer::create(Algorithm::English).stem(word).into_owned(),
    }
}
