//! Values that a schema spreads over several fields, which are paired and converted as one.

use compound_schema::model::{Encoding, Kind, Type};
use compound_schema::{Model, Path};
use foldhash::HashMap;
use heck::ToSnakeCase;

use super::{Column, Columns};
use crate::lexicon::WORDS;

/// A number in two fields. The column of the first describes the whole number.
#[derive(Clone, Debug)]
pub struct NumberParts {
    pub form: PartsForm,
    pub fields: [Path; 2],
    /// What the first field is declared as.
    pub stored: Kind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PartsForm {
    /// Whole units and billionths, as in Protobuf's `Duration` and `Money`.
    Nanos,
    /// Unscaled bytes and their scale, as in Debezium's `VariableScaleDecimal`.
    Unscaled,
}

const STRUCT: &str = "google.protobuf.Struct";

impl Columns {
    pub fn join_number_parts(&mut self) {
        let named = |column: &Column| (column.path.parent(), column.name().to_snake_case());
        let integers = self.list.iter().zip(0..).filter(|(it, _)| it.is_integer() && !it.is_list);
        let integers: HashMap<_, usize> = integers.map(|(it, at)| (named(it), at)).collect();
        for at in 0..self.list.len() {
            let (column, (parent, name)) = (&self.list[at], named(&self.list[at]));
            let beside = |name: String| integers.get(&(parent.clone(), name)).copied();
            let with_nanos = WORDS.whole_parts.iter().find_map(|(word, unit)| {
                let stem = name.strip_suffix(word).filter(|_| column.is_integer())?;
                let nanos =
                    WORDS.nanos.iter().find_map(|nanos| beside(format!("{stem}{nanos}")))?;
                Some((PartsForm::Nanos, nanos, Some(*unit)))
            });
            let with_scale = || {
                let is_bytes = column.ty.kind == Kind::Bytes && name == "value";
                Some((PartsForm::Unscaled, beside("scale".to_owned()).filter(|_| is_bytes)?, None))
            };
            let found = with_nanos.or_else(with_scale).filter(|_| !column.is_list);
            let Some((form, second, unit)) = found else { continue };
            let fields = [at, second].map(|at| self.list[at].path.clone());
            let parts = Some(NumberParts { form, fields, stored: column.ty.kind.clone() });
            self.list[second].parts = parts.clone();
            let column = &mut self.list[at];
            (column.parts, column.unit) = (parts, unit.map(str::to_owned));
            (column.ty.kind, column.ty.limits) = (Kind::Double, Default::default());
            column.values.retain(|_| form == PartsForm::Nanos);
            if column.has_parents_name() {
                column.doc = column.parent_doc.clone();
            }
        }
    }

    /// Puts one map in the place of the leaves of each `Struct`, unless `other` has a `Struct` too.
    pub fn join_structs(&mut self, model: &Model, other: &Model) {
        let has_struct = |model: &Model| model.records.iter().any(|it| it.name == STRUCT);
        if !has_struct(model) || has_struct(other) {
            return;
        }
        for column in &mut self.list {
            let places = column.path.ancestors().filter_map(|path| model.place(&path));
            let structs = places.filter(
                |it| matches!(it.ty.kind, Kind::Record(id) if model.record(id).name == STRUCT),
            );
            if let Some(place) = structs.last() {
                *column = Column { is_struct: true, ..Column::at(&place, model, &[]) };
                column.ty.kind = Kind::Map(Type::new(Kind::Any, Encoding::Json).into());
            }
        }
        self.list.dedup_by(|one, other| one.path == other.path);
    }
}

impl Column {
    /// Whether it is the second field of a number, which goes wherever the first goes.
    pub fn is_second_part(&self) -> bool {
        self.parts.as_ref().is_some_and(|parts| parts.fields[1] == self.path)
    }

    /// Whether it stands for a number that is named by the record around it, as in `timeout.seconds`.
    pub fn has_parents_name(&self) -> bool {
        let is_bare = !self.name().to_snake_case().contains('_');
        self.parts.is_some() && !self.is_second_part() && is_bare && self.path.steps().len() > 1
    }

    /// Its kind as the schema declares it.
    pub fn stored_kind(&self) -> &Kind {
        let parts = self.parts.as_ref().filter(|_| !self.is_second_part());
        parts.map_or(&self.ty.kind, |parts| &parts.stored)
    }
}
