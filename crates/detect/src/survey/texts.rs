//! What else is true of a field that turns out to be text: a format, or a few recurring symbols.

use foldhash::HashMap;

use crate::inferred_type::{InferredKind, TextFormat};

const MAX_SYMBOLS: usize = 16;
const MAX_SYMBOL_BYTES: usize = 40;
/// An enum needs this many values, and [`VALUES_A_SYMBOL`] for each of its symbols.
const MIN_ENUM_VALUES: u64 = 20;
const VALUES_A_SYMBOL: u64 = 5;

#[derive(Clone)]
pub(super) struct TextTally {
    pub count: u64,
    /// The first value, if it is short.
    pub first: Option<Box<str>>,
    /// The format of every value so far.
    format: Option<TextFormat>,
    /// Each distinct value with its count, for as long as they are few.
    symbols: Option<HashMap<String, u64>>,
}

impl Default for TextTally {
    fn default() -> Self {
        Self { count: 0, first: None, format: None, symbols: Some(HashMap::default()) }
    }
}

impl TextTally {
    #[inline(always)]
    pub fn add(&mut self, text: &str) {
        if self.count == 0 {
            self.first = (text.len() <= MAX_SYMBOL_BYTES).then(|| text.into());
        }
        if self.count == 0 || self.format.is_some() {
            self.format =
                format_of(text).filter(|&format| self.format.is_none_or(|so_far| so_far == format));
        }
        self.count += 1;
        if self.symbols.is_some() {
            self.add_symbol(text, 1);
        }
    }

    #[inline]
    fn add_symbol(&mut self, text: &str, count: u64) {
        let Some(symbols) = &mut self.symbols else { return };
        if let Some(so_far) = symbols.get_mut(text) {
            *so_far += count;
        } else if symbols.len() < MAX_SYMBOLS && (1..=MAX_SYMBOL_BYTES).contains(&text.len()) {
            symbols.insert(text.to_owned(), count);
        } else {
            self.symbols = None;
        }
    }

    pub fn absorb(&mut self, other: Self) {
        if other.count > 0 {
            self.format = other.format.filter(|_| self.count == 0 || self.format == other.format);
        }
        self.count += other.count;
        match other.symbols {
            Some(symbols) => {
                symbols.iter().for_each(|(symbol, count)| self.add_symbol(symbol, *count))
            }
            None => self.symbols = None,
        }
    }

    pub fn kind(&self, finds_enums: bool) -> InferredKind {
        let symbols = Vec::from_iter(self.symbols.iter().flatten());
        // A value that was seen only once suggests that there are others, unseen.
        let is_closed = symbols.len() > 1
            && self.count >= MIN_ENUM_VALUES.max(VALUES_A_SYMBOL * symbols.len() as u64)
            && symbols.iter().all(|&(_, &count)| count > 1);
        if !finds_enums || !is_closed || self.format.is_some() {
            return InferredKind::Text(self.format);
        }
        let mut names: Vec<String> = symbols.iter().map(|&(symbol, _)| symbol.clone()).collect();
        names.sort();
        InferredKind::Enum(names)
    }
}

/// Each test is stricter than its RFC, so that a validator accepts whatever passes it.
pub(super) fn format_of(text: &str) -> Option<TextFormat> {
    if text.len() == 36 && uuid::Uuid::try_parse(text).is_ok() {
        return Some(TextFormat::Uuid);
    }
    let holds = |text: &str, marks: &[u8]| {
        text.bytes().all(|byte| byte.is_ascii_alphanumeric() || marks.contains(&byte))
    };
    let is_host = |host: &str| {
        let is_label = |label: &str| {
            (1..64).contains(&label.len()) && label.trim_matches('-') == label && holds(label, b"-")
        };
        host.split('.').all(is_label)
    };
    if let Some((scheme, rest)) = text.split_once("://") {
        let (authority, tail) = rest.split_at(rest.find(['/', '?', '#']).unwrap_or(rest.len()));
        let (host, port) = authority.split_once(':').unwrap_or((authority, "0"));
        let is_escape = |after: &str| {
            after.get(..2).is_some_and(|hex| hex.bytes().all(|byte| byte.is_ascii_hexdigit()))
        };
        let is_uri = scheme.starts_with(|first: char| first.is_ascii_alphabetic())
            && holds(scheme, b"")
            && is_host(host)
            && port.parse::<u16>().is_ok()
            && holds(tail, b"-._~:/?#@!$&'()*+,;=%")
            && tail.matches('#').count() < 2
            && tail.split('%').skip(1).all(is_escape);
        return is_uri.then_some(TextFormat::Uri);
    }
    let (user, host) = text.split_once('@')?;
    let is_user =
        user.len() <= 64 && user.split('.').all(|part| !part.is_empty() && holds(part, b"_+-'"));
    (is_user && host.contains('.') && is_host(host)).then_some(TextFormat::Email)
}
