//! A file of weights has one for each feature that the code has, and no other.

use compound_mapper::{Mapper, Weights};
use serde_json::json;

#[test]
fn a_missing_or_unknown_weight_is_refused_by_name() {
    let mut file = json!(*Mapper::default().weights);
    let refusal = |file: &serde_json::Value| {
        serde_json::from_value::<Weights>(file.clone()).unwrap_err().to_string()
    };
    file["second"].as_object_mut().unwrap().remove("bias").unwrap();
    assert!(refusal(&file).starts_with("`bias` has no weight"));
    file["second"]["bais"] = 1.into();
    assert!(refusal(&file).starts_with("`bais` is not a feature"));
}
