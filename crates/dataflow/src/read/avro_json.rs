//! Reads a union's value that comes with the name of its branch, as in `{"string": "a"}`.

use compound_schema::model::{AvroType, Encoding, Kind, Type};

use super::{JsonDialect, ReadNode, RecordReader, Slot};
use crate::binary::ByteCursor;
use crate::bounds::Depth;
use crate::error::{RecordError, RecordResult};

/// What Avro's JSON calls a branch: its full name, or else the type under any logical type.
pub(crate) fn branch_label(ty: &Type) -> &str {
    match (&ty.encoding, &ty.kind) {
        _ if let Some(name) = ty.names.first() => name,
        (Encoding::Avro { ty: AvroType::Int, .. }, _) => "int",
        (Encoding::Avro { ty: AvroType::Long, .. }, _) => "long",
        (Encoding::Avro { ty: AvroType::Bytes, .. }, _) => "bytes",
        (_, Kind::Float) => "float",
        (_, Kind::Double) => "double",
        (_, Kind::Map(_)) => "map",
        (_, kind) => kind.json_type(),
    }
}

impl RecordReader<'_> {
    /// The branch that the object at `json` names. In plain JSON, none if it could be a value.
    #[inline]
    pub(super) fn labelled_branch(&self, json: ByteCursor<'_>, union: &ReadNode) -> Option<usize> {
        union.avro_union?;
        let (key, is_nullable_only) = (json.first_key()?, !matches!(union.ty.kind, Kind::Union(_)));
        let branches = if is_nullable_only {
            std::slice::from_ref(union)
        } else {
            self.shapes.children(union)
        };
        let position = branches.iter().position(|it| branch_label(&it.ty).as_bytes() == key)?;
        // Plain JSON never labels such a value, and has another spelling of bytes than JSON that does.
        let is_plain = is_nullable_only && self.shapes.has_bytes
            || branches.iter().any(|it| it.may_have_key(key));
        (self.shapes.dialect == JsonDialect::Avro || !is_plain).then_some(position)
    }

    pub(super) fn json_labelled(
        &mut self,
        json: &mut ByteCursor<'_>,
        (union, position): (&ReadNode, usize),
        depth: Depth,
    ) -> RecordResult<Slot> {
        json.at += 1;
        json.key()?;
        let value = if let Kind::Union(_) = union.ty.kind {
            let branches = self.shapes.children(union);
            let value = self.json_value(json, &branches[position], depth);
            let value = value.map_err(|error| error.leaving(&branches[position].path))?;
            self.slots.branch(branches.len(), position, value)?
        } else {
            self.json_unlabelled(json, union, depth)?
        };
        match json.more(b'}')? {
            true => {
                Err(RecordError::plain("an object that names a union's branch has no other key"))
            }
            false => Ok(value),
        }
    }
}

impl ReadNode {
    pub fn may_have_key(&self, key: &[u8]) -> bool {
        match self.ty.kind {
            Kind::Record(_) => self.names.position(key).is_some(),
            _ => matches!(self.ty.kind, Kind::Map(_)),
        }
    }
}
