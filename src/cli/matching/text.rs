//! Matches, for people to read.

use compound_api::{Ranking, TableMatch};

use crate::cli::terminal::{aligned, count, printable};

pub fn pair(found: &TableMatch) -> Vec<String> {
    let columns = found.matches.iter();
    let rows =
        columns.map(|it| [format!("  {:.2}", it.score), it.source.clone(), it.target.clone()]);
    [heading(found)].into_iter().chain(aligned(rows)).chain(joins(found)).collect()
}

pub fn ranking(ranking: &Ranking) -> Vec<String> {
    ranking.tables.iter().flat_map(|it| [heading(it)].into_iter().chain(joins(it))).collect()
}

fn heading(TableMatch { source, target, score, same_entity, matches, .. }: &TableMatch) -> String {
    let verdict = if *same_entity { "same entity" } else { "different entities" };
    let columns = count(matches.len(), "column");
    printable(format!("{source} and {target}: {verdict} ({score:.2}), {columns} paired"))
}

fn joins(found: &TableMatch) -> impl Iterator<Item = String> {
    let joins = found.joins.iter();
    joins.map(|it| printable(format!("  join on {} = {} ({:.2})", it.source, it.target, it.score)))
}
