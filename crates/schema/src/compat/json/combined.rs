//! `allOf`, `anyOf` and `oneOf`.

use std::collections::VecDeque;
use std::mem::discriminant;

use foldhash::HashMap;

use super::{JsonChecker, scalar};
use crate::compat::Rule;
use crate::compat::search::{Differences, SearchResult, TooComplexError};
use crate::json::{Combinator, NodeId, NodeKind};

type Combined<'g> = (Combinator, &'g [NodeId]);

impl JsonChecker<'_> {
    /// One side is combined and the other is not: a single pair of branches may decide.
    pub(super) fn one_combined(&mut self, reader: NodeId, writer: NodeId) -> SearchResult {
        let (read, written) = (self.reader.target(reader), self.writer.target(writer));
        let pairs: Vec<_> = match (&read.shape, &written.shape) {
            (NodeKind::Combined(how, branches), _)
                if branches.len() == 1 || *how != Combinator::All =>
            {
                branches.iter().map(|&branch| (branch, writer)).collect()
            }
            (_, NodeKind::Combined(how, branches))
                if branches.len() == 1 || *how == Combinator::All =>
            {
                branches.iter().map(|&branch| (reader, branch)).collect()
            }
            _ => Vec::new(),
        };
        for &(reader, writer) in &pairs {
            if self.schemas(reader, writer)?.is_empty() {
                return Ok(Differences::default());
            }
        }
        let found = scalar::compare(self, reader, writer);
        self.explain(Rule::TypeChanged, pairs, found)
    }

    pub(super) fn both_combined(
        &mut self,
        reader: Combined<'_>,
        writer: Combined<'_>,
    ) -> SearchResult {
        if let Some(changed) = combined_type_changed(reader, writer) {
            return Ok(changed);
        }
        let mut found = branch_count(reader, writer);
        let (reader, writer) = (reader.1, writer.1);
        let mut matching =
            BranchMatching { partners: vec![None; reader.len()], unmatched: Vec::new() };
        for branch in 0..writer.len() {
            self.find_partner(branch, reader, writer, &mut matching)?;
        }
        if matching.unmatched.len() > writer.len().saturating_sub(reader.len()) {
            found.add_under("", self.subschemas_changed(reader, writer, &matching)?);
        }
        Ok(found)
    }

    /// Looks for a branch of the reader to take `start`, moving earlier choices aside if that helps.
    fn find_partner(
        &mut self,
        start: usize,
        reader: &[NodeId],
        writer: &[NodeId],
        matching: &mut BranchMatching,
    ) -> Result<(), TooComplexError> {
        // For each branch of the reader: who would take it, and the branch that this would free.
        let mut claims: HashMap<usize, (usize, Option<usize>)> = HashMap::default();
        let mut seekers = VecDeque::from([(start, None)]);
        while let Some((seeker, held)) = seekers.pop_front() {
            // Branches seldom move far, so the search begins at the same position.
            for candidate in (0..reader.len()).map(|offset| (seeker + offset) % reader.len()) {
                if claims.contains_key(&candidate)
                    || !self.schemas(reader[candidate], writer[seeker])?.is_empty()
                {
                    continue;
                }
                claims.insert(candidate, (seeker, held));
                let Some(holder) = matching.partners[candidate] else {
                    matching.settle(candidate, &claims);
                    return Ok(());
                };
                seekers.push_back((holder, Some(candidate)));
            }
        }
        matching.unmatched.push(start);
        Ok(())
    }

    fn subschemas_changed(
        &mut self,
        reader: &[NodeId],
        writer: &[NodeId],
        matching: &BranchMatching,
    ) -> SearchResult {
        const RULE: Rule = Rule::CombinedTypeSubschemasChanged;
        let free = reader.iter().zip(&matching.partners).filter(|(_, partner)| partner.is_none());
        let mut found = Differences::default();
        for branch in matching.unmatched.iter().map(|&index| writer[index]) {
            let shape = self.writer.describe(branch);
            let cause = format!("no branch of the reader is left to take the writer's {shape}");
            let pairs = free.clone().map(|(&candidate, _)| (candidate, branch)).collect();
            found.add_under("", self.explain(RULE, pairs, Differences::one(RULE, cause))?);
        }
        Ok(found)
    }

    /// Replaces a refusal with the faults of the first of `pairs` that is of one kind, if one is.
    fn explain(
        &mut self,
        rule: Rule,
        pairs: Vec<(NodeId, NodeId)>,
        refusal: Differences,
    ) -> SearchResult {
        let is_one_kind = |&(reader, writer): &(NodeId, NodeId)| {
            discriminant(&self.reader.target(reader).shape)
                == discriminant(&self.writer.target(writer).shape)
        };
        let mut found = Differences::default();
        if let Some((reader, writer)) =
            pairs.into_iter().find(is_one_kind).filter(|_| !refusal.is_empty())
        {
            found.add_as(rule, self.schemas(reader, writer)?);
        }
        Ok(if found.is_empty() { refusal } else { found })
    }
}

/// A one-to-one pairing of the writer's branches with branches of the reader that accept them.
struct BranchMatching {
    /// For each branch of the reader, the writer's that it takes.
    partners: Vec<Option<usize>>,
    unmatched: Vec<usize>,
}

impl BranchMatching {
    fn settle(&mut self, free: usize, claims: &HashMap<usize, (usize, Option<usize>)>) {
        let mut next = Some(free);
        while let Some(branch) = next {
            let (seeker, freed) = claims[&branch];
            self.partners[branch] = Some(seeker);
            next = freed;
        }
    }
}

fn combined_type_changed(
    (how, branches): Combined<'_>,
    (written_how, written): Combined<'_>,
) -> Option<Differences> {
    let is_extended = how == written_how
        || how == Combinator::Any
        || (written.len() == 1 && (branches.len() == 1 || how == Combinator::One))
        || (branches.len() == 1 && written_how == Combinator::All);
    let (keyword, written) = (how.keyword(), written_how.keyword());
    let cause = format_args!(
        "the writer combines its branches with {written}, and the reader with {keyword}"
    );
    (!is_extended).then(|| Differences::one(Rule::CombinedTypeChanged, cause))
}

fn branch_count(
    (how, branches): Combined<'_>,
    (written_how, written): Combined<'_>,
) -> Differences {
    let (count, written) = (branches.len(), written.len());
    if count > written && how == Combinator::All {
        let cause = format!("the reader sets {count} conditions, and the writer meets {written}");
        Differences::one(Rule::ProductTypeExtended, cause)
    } else if count < written && written_how != Combinator::All {
        let cause = format!("the writer has {written} alternatives, and the reader only {count}");
        Differences::one(Rule::SumTypeNarrowed, cause)
    } else {
        Differences::default()
    }
}
