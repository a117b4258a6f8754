//! Names that a schema language takes, from the ones that people give to columns.

use foldhash::{HashMap, HashSet};

/// BigQuery's limit is 300.
const MAX_IDENTIFIER_BYTES: usize = 200;
const ACCENTED: [(&str, &str); 8] = [
    ("àáâãäå", "a"),
    ("ç", "c"),
    ("èéêë", "e"),
    ("ìíîï", "i"),
    ("ñ", "n"),
    ("òóôõöø", "o"),
    ("ùúûü", "u"),
    ("ß", "ss"),
];

/// Adds `_2`, `_3`… to each name whose `key` an earlier one has.
pub(super) fn distinct(names: Vec<String>, key: impl Fn(&str) -> String) -> Vec<String> {
    let mut taken: HashSet<String> = names.iter().map(|name| key(name)).collect();
    let mut uses: HashMap<String, usize> = HashMap::default();
    let mut distinct = |name: String| {
        let number = uses.entry(key(&name)).or_default();
        loop {
            *number += 1;
            if *number == 1 {
                return name;
            }
            let numbered = format!("{name}_{number}");
            if taken.insert(key(&numbered)) {
                return numbered;
            }
        }
    };
    names.into_iter().map(&mut distinct).collect()
}

/// What is left of a name without its case, spaces and punctuation.
pub(super) fn folded(name: &str) -> String {
    name.chars().filter(|letter| letter.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

pub(super) fn is_identifier(name: &str) -> bool {
    name.starts_with(|first: char| !first.is_ascii_digit())
        && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
}

/// A name that Avro, Protobuf and BigQuery all take.
pub fn identifier(name: &str, otherwise: &str) -> String {
    if is_identifier(name) && name.len() <= MAX_IDENTIFIER_BYTES && !folded(name).is_empty() {
        return name.to_owned();
    }
    let mut ascii = String::new();
    for letter in name.chars().take(MAX_IDENTIFIER_BYTES / 2) {
        let is_accented =
            |letters: &str| letter.to_lowercase().all(|lower| letters.contains(lower));
        match ACCENTED.iter().find(|(letters, _)| is_accented(letters)) {
            Some((_, plain)) if letter.is_uppercase() => ascii.push_str(&plain.to_uppercase()),
            Some((_, plain)) => ascii.push_str(plain),
            None => ascii.push(letter),
        }
    }
    let words =
        ascii.split(|letter: char| !letter.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    match Vec::from_iter(words).join("_") {
        name if name.is_empty() => otherwise.to_owned(),
        name if is_identifier(&name) => name,
        name => format!("{otherwise}_{name}"),
    }
}

/// Gives each record and enum of one schema a name of its own.
#[derive(Default)]
pub(super) struct TypeNames(HashMap<String, usize>);

impl TypeNames {
    pub fn next(&mut self, field: &str) -> String {
        let name =
            identifier(&heck::AsUpperCamelCase(identifier(field, "Record")).to_string(), "Record");
        let uses = self.0.entry(name.clone()).or_default();
        *uses += 1;
        if *uses == 1 { name } else { format!("{name}_{uses}") }
    }
}
