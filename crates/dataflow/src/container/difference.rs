//! Tells whether two Avro schemas describe the same bytes, whatever their docs and defaults.

use compound_schema::Model;
use compound_schema::model::{Kind, Place};

/// The first place where records of `file` would be misread as records of `source`.
pub(super) fn first(file: &Model, source: &Model) -> Option<String> {
    let mut pending = vec![(file.root_place(), source.root_place())];
    let mut seen = foldhash::HashSet::default();
    while let Some((written, read)) = pending.pop() {
        let (found, expected) = (outline(file, &written), outline(source, &read));
        if found != expected {
            return Some(format!(
                "at {} the file has {found}, and the source {expected}",
                read.path
            ));
        }
        if written.ty.encoding != read.ty.encoding {
            return Some(format!("at {} they differ in a size or in where null stands", read.path));
        }
        if let (Kind::Record(a), Kind::Record(b)) = (&written.ty.kind, &read.ty.kind)
            && !seen.insert((*a, *b))
        {
            continue;
        }
        pending.extend(file.children(&written).into_iter().zip(source.children(&read)).rev());
    }
    None
}

fn outline(model: &Model, place: &Place<'_>) -> String {
    let kind = match &place.ty.kind {
        Kind::Record(id) => {
            let names = model.record(*id).fields.iter().map(|field| field.name.as_str());
            format!("the fields ({})", Vec::from_iter(names).join(", "))
        }
        Kind::Array(_) => "an array".to_owned(),
        Kind::Map(_) => "a map".to_owned(),
        kind => kind.to_string(),
    };
    if place.ty.nullable { format!("{kind} or null") } else { kind }
}
