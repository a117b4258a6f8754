//! From the tallies to a shape: the narrowest type that holds every value.

use compound_schema::{Path, PathSegment};
use compound_stl::spelling::WrittenDateTime;

use super::SurveyResult;
use super::tally::{MemberTallies, Tally};
use super::texts::format_of;
use crate::file::MarkEvidence;
use crate::inferred_type::{InferredField, InferredKind, InferredType, RawForm};
use crate::{ColumnType, DataFileError, ReadOptions};

/// With this many keys, of which an object has few, the keys are data.
const SPARSE_MAP_KEYS: usize = 50;

pub(super) struct DecisionOptions<'a> {
    pub options: &'a ReadOptions,
    pub marks: MarkEvidence,
    pub finds_enums: bool,
}

pub(super) struct TypeChooser<'a> {
    pub setting: DecisionOptions<'a>,
    pub warnings: Vec<String>,
    pub doubts: Vec<DataFileError>,
    /// The first field that is not of the type that the user gave it.
    pub misfit: Option<DataFileError>,
}

pub(super) fn decide(
    root: &Tally,
    setting: DecisionOptions<'_>,
    warnings: Vec<String>,
) -> Result<SurveyResult, DataFileError> {
    let mut chooser = TypeChooser { setting, warnings, doubts: Vec::new(), misfit: None };
    let shape = InferredType::new(chooser.object(root, &Path::root()), RawForm::Typed);
    let TypeChooser { warnings, doubts, misfit, .. } = chooser;
    misfit.map_or(Ok(SurveyResult { shape, rows: root.objects, warnings, doubts }), Err)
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
            _ if scalars.given.is_some() => {
                if scalars.given != Some(ColumnType::String) {
                    self.refuse_given_type(scalars, path);
                }
                InferredType::new(InferredKind::Text(None), RawForm::Mixed)
            }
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
