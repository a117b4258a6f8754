//! From the tallies to a shape: the narrowest type that holds every value.

use compound_schema::{Path, PathSegment};
use compound_stl::spelling::{DateOrder, DecimalMark, WrittenDateTime};

use super::example_value::ExampleValue;
use super::tally::{MemberTallies, Tally};
use super::texts::format_of;
use super::{Conventions, Scalars, SurveyResult, hints};
use crate::ReadOptions;
use crate::inferred_type::{InferredField, InferredKind, InferredType, RawForm, RawSpelling};
use crate::marker::is_infinity;

/// With this many keys, of which an object has few, the keys are data.
const SPARSE_MAP_KEYS: usize = 50;

pub(super) struct DecisionOptions<'a> {
    pub options: &'a ReadOptions,
    /// A table's. Other files have none.
    pub delimiter: Option<u8>,
    pub finds_enums: bool,
}

struct TypeChooser<'a> {
    setting: DecisionOptions<'a>,
    file: Conventions,
    warnings: Vec<String>,
    doubts: Vec<String>,
}

pub(super) fn decide(
    root: &Tally,
    setting: DecisionOptions<'_>,
    warnings: Vec<String>,
) -> SurveyResult {
    let (mut all, mut pending) = (Vec::new(), vec![root]);
    while let Some(tally) = pending.pop() {
        all.push(&tally.scalars);
        pending.extend(tally.children());
    }
    let mut judge =
        TypeChooser { setting, file: Conventions::of_file(all), warnings, doubts: Vec::new() };
    let shape = InferredType::new(judge.object(root, &Path::root()), RawForm::Typed);
    SurveyResult { shape, rows: root.objects, warnings: judge.warnings, doubts: judge.doubts }
}

impl TypeChooser<'_> {
    fn shape(&mut self, tally: &Tally, path: &Path) -> InferredType {
        let scalars = &tally.scalars;
        let has_scalars =
            scalars.values > 0 || scalars.texts.count > 0 || !scalars.given_markers.is_empty();
        let has_objects =
            tally.objects > 0 || tally.children().count() > usize::from(tally.elements.is_some());
        let mut shape = match (has_scalars, &tally.elements, has_objects) {
            (_, None, false) => self.scalar(scalars, tally.declared.as_ref(), path),
            (false, None, true) => InferredType::new(self.object(tally, path), RawForm::Typed),
            (false, Some(elements), false) => InferredType::new(
                InferredKind::Array(self.shape(elements, &path.join(PathSegment::Element)).into()),
                RawForm::Typed,
            ),
            _ => {
                self.warnings.push(format!("{path} holds JSON of several types, so it is text"));
                InferredType::new(InferredKind::Text(None), RawForm::Mixed)
            }
        };
        shape.markers.extend(scalars.given_markers.iter().cloned());
        shape.nullable |= scalars.nulls > 0 || !shape.markers.is_empty();
        shape.is_empty = matches!(shape.kind, InferredKind::Text(_))
            && shape.form == RawForm::Text
            && scalars.texts.count == 0;
        shape
    }

    fn object(&mut self, tally: &Tally, path: &Path) -> InferredKind {
        match &tally.members {
            MemberTallies::Fields(fields)
                if path.is_root() || tally.declared.is_some() || !has_keys_as_data(tally) =>
            {
                let field = |(name, field): (&String, &Tally)| {
                    let mut shape = self.shape(field, &path.field(name));
                    shape.nullable |= field.present < tally.objects || tally.objects == 0;
                    InferredField { name: name.clone(), written: name.clone(), shape }
                };
                InferredKind::Record(fields.iter().map(field).collect())
            }
            members => InferredKind::Map(
                self.shape(&members.clone().into_value(), &path.join(PathSegment::Entry)).into(),
            ),
        }
    }

    fn scalar(
        &mut self,
        scalars: &Scalars,
        declared: Option<&InferredKind>,
        path: &Path,
    ) -> InferredType {
        let form = match (
            scalars.has_unquoted,
            scalars.texts.count > 0 || !scalars.given_markers.is_empty(),
        ) {
            (true, true) => RawForm::Mixed,
            (true, false) => RawForm::Typed,
            (false, _) => RawForm::Text,
        };
        let typed = match declared {
            Some(InferredKind::Text(_) | InferredKind::Record(_)) => None,
            Some(InferredKind::Double) if form != RawForm::Typed => {
                Some((InferredKind::Double, None))
            }
            Some(kind) if kind.is_moment() || !scalars.given_markers.is_empty() => {
                return InferredType::new(kind.clone(), form);
            }
            Some(kind) => return InferredType::new(kind.clone(), RawForm::Typed),
            None => self.typed(scalars, path),
        };
        let Some((kind, spelling)) = typed else {
            return match form {
                RawForm::Text => {
                    InferredType::new(scalars.texts.kind(self.setting.finds_enums), form)
                }
                _ => InferredType::new(InferredKind::Text(None), RawForm::Mixed),
            };
        };
        if let Some(infinity) =
            scalars.usual_markers.iter().find(|marker| is_infinity(marker.trim()))
        {
            self.warnings.push(format!("{path} holds {infinity:?}, which counts as null"));
        }
        InferredType {
            markers: scalars.usual_markers.clone(),
            spelling,
            ..InferredType::new(kind, form)
        }
    }

    /// `None` for text.
    fn typed(
        &mut self,
        scalars: &Scalars,
        path: &Path,
    ) -> Option<(InferredKind, Option<RawSpelling>)> {
        let Scalars { values, numbers, moments, booleans, yeses, noes, .. } = scalars;
        let settled = Conventions::of(scalars).settled(self.file, self.setting.options);
        // NO alone is as likely a country.
        let truths = booleans + if *yeses > 0 && *noes > 0 { yeses + noes } else { 0 };
        let counts =
            [(numbers.count, "numbers"), (moments.count, "dates or times"), (truths, "booleans")];
        let (count, what) = counts.into_iter().max()?;
        if count < *values || count == 0 {
            self.warnings.extend(hints::about_text(path, scalars, count, what));
            return None;
        }
        let typed = match count {
            _ if numbers.count == count => self.number(scalars, settled.mark, path),
            _ if moments.count == count => self.moment(scalars, settled.order, path),
            _ => Some((InferredKind::Boolean, None)),
        };
        if typed.is_none() {
            self.warnings.push(format!(
                "{path} is text because no one type and spelling fits all of its {what}"
            ));
        }
        typed
    }

    fn number(
        &mut self,
        scalars: &Scalars,
        settled: Option<DecimalMark>,
        path: &Path,
    ) -> Option<(InferredKind, Option<RawSpelling>)> {
        let (numbers, marks) = (&scalars.numbers, scalars.numbers.marks());
        // Tables have semicolons where the comma is taken for fractions.
        let has_semicolons = self.setting.delimiter == Some(b';');
        let mark = match settled.filter(|mark| marks.contains(mark)) {
            Some(mark) => mark,
            None if marks.len() < 2 => *marks.first()?,
            None => {
                let is_plain = !numbers.fit(DecimalMark::Point).needs_respelling;
                if !is_plain || has_semicolons {
                    self.doubt(numbers.ambiguous.as_deref(), path, Conventions::MARK_DOUBT);
                }
                if has_semicolons && !is_plain { DecimalMark::Comma } else { DecimalMark::Point }
            }
        };
        self.warnings.extend(hints::about_numbers(path, scalars));
        let fit = numbers.fit(mark);
        Some((fit.kind()?, fit.needs_respelling.then_some(RawSpelling::Number(mark))))
    }

    fn moment(
        &mut self,
        scalars: &Scalars,
        settled: Option<DateOrder>,
        path: &Path,
    ) -> Option<(InferredKind, Option<RawSpelling>)> {
        let (moments, orders) = (&scalars.moments, scalars.moments.orders());
        let order = match settled.filter(|order| orders.contains(order)) {
            Some(order) => order,
            None if self.setting.options.date_order.is_some() => return None,
            None => {
                self.doubt(
                    moments.ambiguous.as_deref().filter(|_| orders.len() > 1),
                    path,
                    Conventions::ORDER_DOUBT,
                );
                *orders.first()?
            }
        };
        if moments.has_local && moments.has_offset {
            self.warnings.push(format!(
                "{path} has times with and without an offset; those without are taken as UTC"
            ));
        }
        Some((moments.kind()?, moments.needs_respelling.then_some(RawSpelling::Moment(order))))
    }

    fn doubt(&mut self, example: Option<&ExampleValue>, path: &Path, doubt: &str) {
        self.doubts
            .extend(example.map(|it| format!("{}: {} in {path} {doubt}", it.position, it.quoted)));
    }
}

/// Whether an object's keys are ids, dates or the like, rather than the names of fields.
fn has_keys_as_data(object: &Tally) -> bool {
    let MemberTallies::Fields(fields) = &object.members else { return true };
    let is_data = |key: &String| {
        key.parse::<i64>().is_ok()
            || WrittenDateTime::parse(key).is_some()
            || format_of(key).is_some()
    };
    let family = |it: &Tally| (it.objects > 0, it.arrays > 0, it.scalars.has_unquoted);
    let is_uniform =
        fields.values().zip(fields.values().skip(1)).all(|(one, next)| family(one) == family(next));
    let present: u64 = fields.values().map(|field| field.present).sum();
    let is_sparse =
        fields.len() >= SPARSE_MAP_KEYS && present * 5 <= object.objects * fields.len() as u64;
    is_uniform && (is_sparse || fields.keys().all(is_data))
}
