//! A model decides a repeated type at its first use, and the later uses follow.

use compound_api::FieldReport;
use compound_schema::Path;
use compound_stl::parse_path;
use foldhash::HashMap;

use crate::MapperRequest;
use crate::repeated_types::{FOLLOWS, RepeatedTypes, moved_lines};

pub(super) struct Follower {
    /// The positions of the field, and of the same field in the first use.
    pub at: usize,
    leader: usize,
    /// The first use, and its own.
    uses: [Path; 2],
    /// The leader's lines that it lacks, such as those for a delete event.
    lacking: Vec<String>,
}

impl Follower {
    /// The fields that are in no doubt of their own, and read what their leaders read.
    pub fn all(request: &MapperRequest<'_>, fields: &[FieldReport]) -> Vec<Self> {
        let repeated = RepeatedTypes::between(request.source.model, request.target.model);
        let positions = HashMap::from_iter(fields.iter().map(|it| it.to.as_str()).zip(0..));
        let follower = |(at, field): (usize, &FieldReport)| {
            let to = parse_path(&field.to).ok().filter(|_| field.chosen.doubts.is_empty())?;
            let (own, first) = repeated.later_use(&to)?;
            let leader: usize = *positions.get(to.moved(own, first)?.to_string().as_str())?;
            let (shared, mut lacking) =
                (moved_lines(&field.chosen.stl, own, first)?, fields[leader].chosen.stl.clone());
            lacking.retain(|line| !shared.contains(line));
            let from = moved_paths(&field.chosen.from, own, first)?;
            let uses = [first.clone(), own.clone()];
            (from == fields[leader].chosen.from).then_some(Self { at, leader, uses, lacking })
        };
        fields.iter().enumerate().filter_map(follower).collect()
    }

    /// `before` has the fields as they were without the model.
    pub fn follow(&self, before: &[FieldReport], fields: &mut [FieldReport]) {
        let FieldReport { to, mut chosen, .. } = fields[self.leader].clone();
        if chosen.stl == before[self.leader].chosen.stl {
            return;
        }
        chosen.stl.retain(|line| !self.lacking.contains(line));
        let ([first, own], field) = (&self.uses, &mut fields[self.at]);
        match moved_lines(&chosen.stl, first, own).zip(moved_paths(&chosen.from, first, own)) {
            Some((stl, from)) => {
                (field.chosen.stl, field.chosen.from, field.alternatives) = (stl, from, Vec::new());
                field.chosen.evidence = vec![format!("{FOLLOWS}{to}")];
            }
            None => {
                field.chosen.doubts.push(format!("the LLM changed {to}, and this cannot follow"))
            }
        }
    }
}

fn moved_paths(paths: &[String], from: &Path, onto: &Path) -> Option<Vec<String>> {
    paths.iter().map(|it| Some(parse_path(it).ok()?.moved(from, onto)?.to_string())).collect()
}
