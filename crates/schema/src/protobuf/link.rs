//! Resolves the type names of a file, and refuses declarations that clash.

use std::borrow::Cow;

use foldhash::{HashMap, HashSet};

use super::builtin;
use super::scope::{ResolvedType, Scope};
use super::tree::{
    Field, FieldType, File, Label, Message, ReservedItem, SourceInfo, TypeName, Types, qualified,
    short_name,
};
use crate::SchemaError;

type Result<T = ()> = std::result::Result<T, SchemaError>;

/// `missing` are the imports that nothing provides, which is a fault only if a type is not found.
pub(super) fn link(file: &File, scope: &Scope<'_>, missing: &[String]) -> Result {
    let linker = Linker { scope, missing };
    linker.types(&file.package, &file.types, &[])?;
    for method in file.services.iter().flat_map(|service| &service.methods) {
        linker.message_type(&file.package, &method.request.ty, &method.note)?;
        linker.message_type(&file.package, &method.response.ty, &method.note)?;
    }
    Ok(())
}

struct Linker<'s> {
    scope: &'s Scope<'s>,
    missing: &'s [String],
}

impl<'s> Linker<'s> {
    fn types(&self, within: &str, types: &Types, fields: &[Field]) -> Result {
        check_names(within, types, fields)?;
        for field in fields {
            self.field(within, field, field.label == Some(Label::Repeated))?;
        }
        for extend in &types.extends {
            for field in &extend.fields {
                check_extension(self.message_type(within, &extend.extendee, &field.note)?, field)?;
                self.field(within, field, false)?;
            }
        }
        for message in types.messages_and_groups(fields) {
            check_numbers(message)?;
            self.types(&message.full_name, &message.types, &message.fields)?;
        }
        match types.enums.iter().find(|symbols| symbols.values.is_empty()) {
            Some(empty) => Err(empty.note.error(format!("`{}` has no values", empty.full_name))),
            None => Ok(()),
        }
    }

    fn field(&self, within: &str, field: &Field, may_be_map: bool) -> Result {
        let ty = if let FieldType::Map(_, value) = &field.ty { value } else { &field.ty };
        let FieldType::Named(name) = ty else { return Ok(()) };
        let error = match (self.resolve(within, name, &field.note)?, field.default()) {
            (ResolvedType::Message(entry, _), _)
                if entry.as_map_entry().is_some() && !may_be_map =>
            {
                format!("`{}` is a map entry, so only a repeated field can hold it", name.written)
            }
            (ResolvedType::Message(..), Some(_)) => {
                format!("`{}` holds a message, which cannot have a default", field.name)
            }
            (ResolvedType::Enum(symbols), Some(default))
                if !symbols.values.iter().any(|value| Some(&*value.name) == default.as_word()) =>
            {
                format!("the default of `{}` is not a value of `{}`", field.name, name.written)
            }
            _ => return Ok(()),
        };
        Err(field.note.error(error))
    }

    fn message_type(&self, within: &str, name: &TypeName, at: &SourceInfo) -> Result<&'s Message> {
        match self.resolve(within, name, at)? {
            ResolvedType::Message(message, _) if message.as_map_entry().is_none() => Ok(message),
            _ => Err(at.error(format!("`{}` is not a message", name.written))),
        }
    }

    fn resolve(&self, within: &str, name: &TypeName, at: &SourceInfo) -> Result<ResolvedType<'s>> {
        let Some((full_name, target)) = self.scope.resolve(within, &name.written) else {
            return Err(at.error(self.not_found(&name.written)));
        };
        name.resolved.get_or_init(|| full_name.into());
        Ok(target)
    }

    fn not_found(&self, name: &str) -> String {
        let hint = match (builtin::declaring(name.trim_start_matches('.')), self.missing.first()) {
            (Some(path), _) => format!("; add `import \"{path}\";`"),
            (None, Some(path)) => format!(", and no reference provides the import `{path}`"),
            (None, None) => String::new(),
        };
        format!("the type `{name}` is not declared{hint}")
    }
}

fn check_names(within: &str, types: &Types, fields: &[Field]) -> Result {
    let extensions = types.extends.iter().flat_map(|extend| &extend.fields);
    let maps = fields.iter().filter(|field| matches!(field.ty, FieldType::Map(..)));
    let names = (fields.iter().chain(extensions).map(|field| (field.name.as_str(), &field.note)))
        .chain(types.messages_and_groups(fields).map(|message| (message.name(), &message.note)))
        .chain(types.enums.iter().map(|symbols| (short_name(&symbols.full_name), &symbols.note)))
        .map(|(name, note)| (Cow::from(name), note))
        .chain(maps.map(|field| (field.map_entry_name().into(), &field.note)));
    check_unique(within, names)?;
    for symbols in &types.enums {
        let values = symbols.values.iter().map(|value| (value.name.as_str().into(), &value.note));
        check_unique(&symbols.full_name, values)?;
    }
    Ok(())
}

fn check_unique<'n>(
    within: &str,
    names: impl Iterator<Item = (Cow<'n, str>, &'n SourceInfo)>,
) -> Result {
    let mut seen = HashSet::default();
    for (name, note) in names {
        if let Some(name) = seen.replace(name) {
            return Err(note.error(format!("`{}` is declared twice", qualified(within, &name))));
        }
    }
    Ok(())
}

fn check_numbers(message: &Message) -> Result {
    let mut names = HashMap::default();
    for Field { name, number, note, .. } in &message.fields {
        if let Some(earlier) = names.insert(number, name) {
            return Err(
                note.error(format!("`{name}` and `{earlier}` both have the number {number}"))
            );
        }
    }
    Ok(())
}

fn check_extension(extendee: &Message, Field { number, note, .. }: &Field) -> Result {
    let mut ranges = extendee.extensions.iter().flat_map(|statement| &statement.ranges);
    if ranges.any(|claim| matches!(claim, ReservedItem::Numbers(range) if range.contains(number))) {
        return Ok(());
    }
    Err(note.error(format!("`{}` does not leave {number} for extensions", extendee.full_name)))
}
