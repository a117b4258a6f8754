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

#[test]
fn a_file_of_version_1_takes_the_built_in_ranker() {
    let file = json!(*Mapper::default().weights);
    let mut old = json!({"version": 1, "first": file["first"], "second": file["second"]});
    old["second"].as_object_mut().unwrap().remove("in_order").unwrap();
    let read = json!(serde_json::from_value::<Weights>(old).unwrap());
    assert_eq!((&read["ranker"], &read["second"]["in_order"]), (&file["ranker"], &json!(0.0)));
}
