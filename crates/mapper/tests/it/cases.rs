//! The tuning cases: their proposals, and the weights that are fitted to them.

use std::collections::BTreeMap;
use std::fs;

use compound_mapper::Mapper;
use compound_mapper::eval::{EvalCase, train};
use rayon::prelude::*;

fn cases() -> Vec<EvalCase> {
    let folder = fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../../cases/tuning")).unwrap();
    let mut files = Vec::from_iter(folder.map(|entry| entry.unwrap().path()));
    files.sort();
    files.iter().map(|file| serde_json::from_slice(&fs::read(file).unwrap()).unwrap()).collect()
}

#[test]
fn each_case_keeps_its_proposal() {
    let propose = |case: EvalCase| {
        let stl = Mapper::default().propose(&case.request()).unwrap().report().stl;
        (case.domain().replace(' ', "_"), format!("== {}\n{stl}\n", case.id))
    };
    let mut domains = BTreeMap::<String, String>::new();
    for (domain, proposal) in cases().into_par_iter().map(propose).collect::<Vec<_>>() {
        domains.entry(domain).or_default().push_str(&proposal);
    }
    for (domain, proposals) in domains {
        insta::assert_snapshot!(domain, proposals);
    }
}

#[test]
#[cfg_attr(debug_assertions, ignore = "takes minutes unless optimized")]
fn a_refit_gives_the_built_in_weights_and_they_hold_in_other_domains() {
    let mapper = Mapper::default();
    let (weights, score) = train(&mapper, &cases(), 5);
    let passed = score.unreviewed.len() as f64;
    let wrong = score.unreviewed.iter().filter(|(_, is_wrong)| *is_wrong).count() as f64;
    let figures = format!("F1 {:.3}, {wrong} wrong of {passed} passed", score.counts.f1());
    println!("{figures}");
    assert_eq!(
        weights, *mapper.weights,
        "run `compound tune cases/tuning --output crates/mapper/src/score/weights.json`"
    );
    assert!(score.counts.f1() >= 0.9, "{figures}");
    assert!(passed >= 0.38 * score.fields as f64 && wrong < 0.005 * passed, "{figures}");
}
