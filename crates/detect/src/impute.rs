//! Fits a trained model to the shape of the file whose nulls it is to fill.

use compound_dataflow::TrainedModel;
use compound_schema::Path;
use compound_stl::Imputer;
use compound_stl::checked::TypeClass;
use compound_stl::syntax::{Command, TypeName};

use super::DataFileError;
use super::inferred_type::{InferredField, InferredKind, InferredType, RawForm};

/// The end of the name of the field that tells an estimate from a fact.
const FLAG_SUFFIX: &str = "_imputed";

/// Makes the model's column one that has a value in every record, and adds a flag beside it.
pub(super) fn impute(
    shape: &mut InferredType,
    model: &TrainedModel,
) -> Result<Command, DataFileError> {
    let (column, pin) = (&model.file.target, model.pin());
    let found = shape.find(column);
    let InferredKind::Record(fields) = &mut shape.kind else {
        return Err(DataFileError::new(format!("{pin} fills a column, and the records are maps")));
    };
    let at = found.unwrap_or_else(|| {
        fields.push(InferredField::added(column, InferredKind::Text(None), RawForm::Added));
        fields.len() - 1
    });
    let filled = &mut fields[at].shape;
    (filled.nullable, filled.is_estimated) = (false, true);
    filled.kind = match (&filled.kind, model.class()) {
        (_, TypeClass::Boolean) if filled.is_empty => InferredKind::Boolean,
        (_, TypeClass::LONG) if filled.is_empty => InferredKind::Integer,
        (_, TypeClass::Double) if filled.is_empty => InferredKind::Double,
        // The model may know symbols that this file lacks.
        (InferredKind::Enum(_) | InferredKind::Text(_), _) => InferredKind::Text(None),
        (kind, _) => kind.clone(),
    };

    let to = Path::root().field(&fields[at].name);
    let flag = format!("{}{FLAG_SUFFIX}", fields[at].name);
    if fields.iter().any(|field| field.name == flag) {
        return Err(DataFileError::new(format!(
            "the flag of {pin} is {flag:?}, which is a column already"
        )));
    }
    fields.insert(at + 1, InferredField::added(&flag, InferredKind::Boolean, RawForm::Flag));
    Ok(Command::Impute { to, model: pin, flag: Some(Path::root().field(&flag)) })
}

/// The type of a column that a model adds.
pub(super) fn added_type(kind: &InferredKind) -> TypeName {
    match kind {
        InferredKind::Boolean => TypeName::Boolean,
        InferredKind::Integer => TypeName::Long,
        InferredKind::Double => TypeName::Double,
        _ => TypeName::String,
    }
}

/// Where a model's feature is in `shape`, whose names may have been made plain since.
pub(super) fn locate(feature: &Path, mut shape: &InferredType) -> Option<Path> {
    feature.names().try_fold(Path::root(), |path, name| {
        let field = &shape.fields()[shape.find(name)?];
        shape = &field.shape;
        Some(path.field(&field.name))
    })
}

impl InferredField {
    fn added(name: &str, kind: InferredKind, form: RawForm) -> Self {
        let shape = InferredType { is_empty: true, ..InferredType::new(kind, form) };
        Self { name: name.to_owned(), written: name.to_owned(), shape }
    }
}
