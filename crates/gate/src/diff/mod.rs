//! What differs between two schemas, in plain words.

mod place;

use std::collections::BTreeSet;
use std::sync::Arc;

use compound_api::{DifferenceKind, SchemaDifference};
use compound_schema::model::Place;
use compound_schema::{Format, Model, Path, Schema};
use foldhash::HashMap;

use super::RecordSchema;
use crate::resolve::{
    Aliases, FindingKind, Resolution, ResolvedPlace, ValueChange, changed_meaning,
};

/// The likely sources of each target leaf, and whether they are more likely than not.
pub type Renames = HashMap<Path, (Vec<Path>, bool)>;

/// Guesses which fields are renamed. It is asked only where the schemas leave that open.
type RenameGuesser<'a> = &'a dyn Fn(&RecordSchema, &RecordSchema) -> Renames;

/// Like [`diff`], for every message of a `.proto` file. It is empty only for one and the same schema.
pub fn diff_files(
    old: &Arc<Schema>,
    new: &Arc<Schema>,
    guess: RenameGuesser<'_>,
) -> Result<Vec<SchemaDifference>, String> {
    let (mut found, mut paired, mut seen) = (Vec::new(), BTreeSet::new(), BTreeSet::new());
    let whole = |kind, text| SchemaDifference::new(kind, None, None, text);
    for old in RecordSchema::roots(old).into_iter().chain(RecordSchema::messages(old)) {
        let (model, new) = (old.model()?, old.counterpart(new));
        paired.extend(new.as_ref().map(|it| it.id.clone()));
        // A part of another message is shown there.
        if seen.insert(model.name.clone()) {
            seen.extend(model.records.iter().map(|record| record.name.clone()));
            match new {
                Some(new) => found.extend(diff(&old, &new, guess)?),
                None => found.push(whole(
                    DifferenceKind::Removed,
                    format!("the message {} is removed", model.name),
                )),
            }
        }
    }
    if old.format() == Format::Protobuf {
        for added in RecordSchema::messages(new).iter().filter(|it| !paired.contains(&it.id)) {
            found.push(whole(
                DifferenceKind::Added,
                format!("the message {} is added", added.model()?.name),
            ));
        }
    }
    if found.is_empty() && old.fingerprint() != new.fingerprint() {
        let text = "the schemas differ only in attributes, options, order or declarations that no record holds";
        found.push(whole(DifferenceKind::Doc, text.to_owned()));
    }
    Ok(found)
}

/// In the order of `new`'s fields, with the removed ones last.
pub fn diff(
    old: &RecordSchema,
    new: &RecordSchema,
    guess: RenameGuesser<'_>,
) -> Result<Vec<SchemaDifference>, String> {
    let (source, target) = (old.model()?, new.model()?);
    let resolution = Resolution::new(&source, &target, Aliases::OfBoth);
    let is_unclear = resolution
        .findings
        .iter()
        .any(|it| it.outcome == FindingKind::Doubtful(ValueChange::HiddenRename));
    let renames = if is_unclear { guess(old, new) } else { Renames::default() };
    let mut differ = Differ {
        source: &source,
        target: &target,
        renames,
        moved: BTreeSet::new(),
        found: whole_schema(&source, &target),
    };
    resolution.root.all().filter(|it| it.to.is_some()).for_each(|entry| differ.compare(entry));
    let removed = resolution.root.all().filter(|it| it.to.is_none());
    removed
        .filter_map(|it| source.place(it.from.as_ref()?))
        .for_each(|place| differ.removed(place));
    let mut found = differ.found;
    if old.id.message.is_some() {
        found.iter_mut().for_each(|it| it.text = format!("in {}, {}", source.name, it.text));
    }
    Ok(found)
}

struct Differ<'m> {
    source: &'m Model,
    target: &'m Model,
    renames: Renames,
    /// The source fields that are shown as renamed.
    moved: BTreeSet<Path>,
    found: Vec<SchemaDifference>,
}

impl<'m> Differ<'m> {
    fn compare(&mut self, entry: &ResolvedPlace) {
        let Some(new) = entry.to.as_ref().and_then(|it| self.target.place(it)) else { return };
        let Some(old) = entry.from.as_ref().and_then(|it| self.source.place(it)) else {
            return self.target.leaves_under(new).iter().for_each(|leaf| self.added(leaf));
        };
        if old.own_field().zip(new.own_field()).is_some_and(|(was, is)| was.name != is.name) {
            self.renamed(&old.path, &new.path, "renamed to");
        }
        let changes =
            entry.findings.iter().filter(|it| matches!(it.outcome, FindingKind::Changed(_)));
        self.changed(&old, &new, changes.map(|it| it.reason.clone()).collect());
    }

    fn added(&mut self, new: &Place<'m>) {
        let (sources, is_likely) = self.renames.remove(&new.path).unwrap_or_default();
        if sources.is_empty() {
            let note = match new.own_field().and_then(|field| field.default.as_ref()) {
                Some(default) => format!(", default {default}"),
                None if new.is_optional() || new.under_optional => ", optional".to_owned(),
                None => String::new(),
            };
            let text = format!("`{}` is added ({}{note})", new.path, new.ty.kind);
            self.found.push(SchemaDifference::new(
                DifferenceKind::Added,
                None,
                Some(&new.path),
                text,
            ));
        }
        for from in sources.iter().filter(|from| **from != new.path) {
            let verb = match sources.len() {
                1 if from.names().next_back() == new.path.names().next_back() => "moved to",
                1 => "renamed to",
                _ => "merged into",
            };
            self.renamed(
                from,
                &new.path,
                &format!("{}{verb}", if is_likely { "" } else { "perhaps " }),
            );
        }
        if let [only] = &sources[..]
            && let Some(old) = self.source.place(only)
        {
            let formats = [self.source.format, self.target.format];
            let meaning =
                old.field.zip(new.field).and_then(|(was, is)| changed_meaning(was, is, formats));
            self.changed(&old, new, Vec::from_iter(meaning));
        }
        self.moved.extend(sources);
    }

    fn removed(&mut self, old: Place<'m>) {
        for Place { path, .. } in self.source.leaves_under(old) {
            let is_moved = path.ancestors().any(|it| self.moved.contains(&it))
                || self.moved.range(&path..).next().is_some_and(|it| it.starts_with(&path));
            if !is_moved {
                let text = format!("`{path}` is removed");
                self.found.push(SchemaDifference::new(
                    DifferenceKind::Removed,
                    Some(&path),
                    None,
                    text,
                ));
            }
        }
    }

    fn renamed(&mut self, from: &Path, to: &Path, verb: &str) {
        self.found.push(SchemaDifference::new(
            DifferenceKind::Renamed,
            Some(from),
            Some(to),
            format!("`{from}` is {verb} `{to}`"),
        ));
    }

    fn changed(&mut self, old: &Place<'m>, new: &Place<'m>, meanings: Vec<String>) {
        let (from, to) = (Some(&old.path), &new.path);
        let name = if to.is_root() { "the record".to_owned() } else { format!("`{to}`") };
        for (kind, text) in place::changes((self.source, old), (self.target, new)) {
            self.found.push(SchemaDifference::new(kind, from, Some(to), format!("{name} {text}")));
        }
        for reason in meanings {
            self.found.push(SchemaDifference::new(
                DifferenceKind::Meaning,
                from,
                Some(to),
                format!("{name}: {reason}"),
            ));
        }
    }
}

fn whole_schema(old: &Model, new: &Model) -> Vec<SchemaDifference> {
    let (kind, text) = if old.format != new.format {
        (
            DifferenceKind::Retyped,
            format!("the schema changes from {} to {}", old.format, new.format),
        )
    } else if old.name != new.name && !old.name.is_empty() && !new.name.is_empty() {
        (DifferenceKind::Renamed, format!("the record {} is renamed to {}", old.name, new.name))
    } else {
        return Vec::new();
    };
    vec![SchemaDifference::new(kind, None, None, text)]
}
