//! One word or set phrase, and how alike two are.

use super::glossary::{Membership, WordSense};
use super::{WordRelation, WordTrait};

#[derive(Debug)]
pub struct Lexeme {
    /// In lower case, with an abbreviation spelled out.
    pub text: String,
    pub stem: String,
    sense: WordSense,
    /// A bit for each group, modulo 64, so that most pairs are told apart at once.
    group_bits: u64,
}

impl Lexeme {
    pub(super) fn new(text: String, stem: String, sense: Option<&WordSense>) -> Self {
        let sense = sense.cloned().unwrap_or_default();
        let group_bits = sense.memberships.iter().fold(0, |bits, m| bits | 1 << (m.group % 64));
        Self { text, stem, sense, group_bits }
    }

    pub fn is(&self, wanted: WordTrait) -> bool {
        self.sense.traits.contains(&wanted)
    }

    pub(super) fn is_negative(&self) -> bool {
        self.is(WordTrait::Negation)
            || self.is(WordTrait::No) && !self.is_number() && self.text.len() > 1
    }

    /// Whether the glossary relates it to any other word.
    pub fn is_known(&self) -> bool {
        self.group_bits != 0
    }

    /// Whether it says something of what kind of record it is in.
    pub fn is_telling(&self) -> bool {
        !self.is(WordTrait::Generic) && !self.is(WordTrait::Filler) && !self.is_number()
    }

    pub fn is_number(&self) -> bool {
        self.text.starts_with(|first: char| first.is_ascii_digit())
    }

    /// Each glossary line that it stands on in this relation, with its side there.
    pub fn sides(&self, relation: WordRelation) -> impl Iterator<Item = (u32, u8)> {
        let held = self.sense.memberships.iter().filter(move |held| held.relation == relation);
        held.map(|held| (held.group, held.side))
    }

    /// From 0 for unrelated words to 1 for forms of the same word.
    pub fn likeness(&self, other: &Self) -> f32 {
        if self.stem == other.stem {
            return 1.0;
        }
        let mut best: f32 = 0.0;
        let mut apart = false;
        for (own, others) in self.shared_groups(other) {
            match own.relation {
                WordRelation::Synonym => best = best.max(0.9),
                WordRelation::Related => best = best.max(0.55),
                _ if own.side != others.side => apart |= own.relation != WordRelation::Kind,
                WordRelation::Contrast => best = best.max(0.7),
                WordRelation::Opposite => best = best.max(0.65),
                WordRelation::Kind => best = best.max(0.45),
            }
        }
        if apart || best > 0.7 { best } else { best.max(self.spelling_likeness(other)) }
    }

    /// Whether it is the same word, a synonym, or on the same side of a contrast.
    pub fn stands_for(&self, other: &Self) -> bool {
        let agrees = |(own, others): (&Membership, &Membership)| {
            own.relation == WordRelation::Synonym
                || own.relation == WordRelation::Contrast && own.side == others.side
        };
        self.stem == other.stem || self.shared_groups(other).any(agrees)
    }

    /// Whether one is true where the other is false.
    pub fn opposes(&self, other: &Self) -> bool {
        let negates = |long: &Self, short: &Self| {
            let prefix = long.stem.strip_suffix(&short.stem).filter(|_| short.stem.len() > 3);
            matches!(prefix, Some("un" | "in" | "im" | "ir" | "dis" | "de" | "non" | "not" | "no"))
        };
        let listed = |(own, others): (&Membership, &Membership)| {
            own.relation == WordRelation::Opposite && own.side != others.side
        };
        self.shared_groups(other).any(listed) || negates(self, other) || negates(other, self)
    }

    fn shared_groups<'a>(
        &'a self,
        other: &'a Self,
    ) -> impl Iterator<Item = (&'a Membership, &'a Membership)> {
        let overlap = self.group_bits & other.group_bits != 0;
        let own = if overlap { self.sense.memberships.as_slice() } else { &[] };
        own.iter().filter_map(|own| {
            Some((own, other.sense.memberships.iter().find(|others| others.group == own.group)?))
        })
    }

    /// Catches the abbreviations, compounds and misspellings that no glossary lists.
    fn spelling_likeness(&self, other: &Self) -> f32 {
        let (short, long) =
            if self.text.len() <= other.text.len() { (self, other) } else { (other, self) };
        let (brief, full) = (short.text.as_bytes(), long.text.as_bytes());
        // Two words that the glossary knows and does not link are two words: count and country.
        let both_known = short.group_bits != 0 && long.group_bits != 0;
        if both_known
            || brief.len() < 2
            || short.is_number()
            || short.is(WordTrait::Stop)
            || full.contains(&b' ')
        {
            return 0.0;
        }
        if brief[0] != full[0] {
            let compound = brief.len() > 3 && full.ends_with(brief) && !self.opposes(other);
            return if compound { 0.6 } else { 0.0 };
        }
        if full.starts_with(brief) || (short.stem.len() > 3 && long.text.starts_with(&short.stem)) {
            return if brief.len() > 2 { 0.75 } else { 0.4 };
        }
        let mut letters = full.iter();
        let skeleton = brief.iter().all(|letter| letters.any(|next| next == letter));
        let vowels = brief[1..].iter().filter(|letter| b"aeiou".contains(letter)).count();
        if skeleton && short.group_bits == 0 && vowels <= brief.len() / 5 {
            return if brief.len() > 2 { 0.7 } else { 0.4 };
        }
        let close = brief.len() > 4 && full.len() - brief.len() < 3 && brief[1] == full[1];
        if close && strsim::osa_distance(&short.text, &long.text) <= full.len() / 5 {
            0.75
        } else {
            0.0
        }
    }
}
