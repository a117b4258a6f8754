use compound_schema::Model;
use compound_schema::model::{Encoding, Kind, Type};
use compound_stl::Checked;

/// Makes a chain of mappings write Avro's dates and times as RFC 3339, and not as counts. Its plan
/// must write plain JSON or CSV.
pub fn write_times_as_text(steps: &mut [Checked]) {
    let Some(mapping) = steps.last_mut() else { return };
    let target = &mapping.target;
    let (mut root, mut records) = (target.root.clone(), target.records.clone());
    let fields = records.iter_mut().flat_map(|record| &mut record.fields);
    fields.map(|field| &mut field.ty).chain([&mut root]).for_each(encode_as_text);
    let (name, validation) = (target.name.clone(), target.validation.clone());
    let target = Model {
        format: target.format,
        name,
        root,
        records,
        validation,
        footprint: Default::default(),
    };
    mapping.target = target.into();
}

fn encode_as_text(ty: &mut Type) {
    match (&mut ty.kind, &ty.encoding) {
        (Kind::Array(item) | Kind::Map(item), _) => encode_as_text(item),
        (Kind::Union(branches), _) => branches.iter_mut().for_each(|it| encode_as_text(&mut it.ty)),
        (Kind::Date | Kind::Time(_) | Kind::Timestamp { .. }, Encoding::Avro { .. }) => {
            ty.encoding = Encoding::Json;
        }
        _ => {}
    }
}
