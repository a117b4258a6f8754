//! Random schemas, mappings and records, against a reference and against other libraries' codecs.

mod peers;
mod reference;
mod types;

use compound_dataflow::{Plan, RecordFormat, Trial};
use compound_schema::Format;
use compound_stl::Checked;
use fastrand::Rng;
use peers::Side;
use reference::{Author, Interpreter};
use types::Type;

use super::check;

struct Case {
    random: Rng,
    ty: Type,
    source: Side,
    target: Side,
    stl: String,
    mapping: Checked,
    interpreter: Interpreter,
}

impl Case {
    /// Four seeds in a row have each pair of schema languages.
    fn new(seed: u64) -> Self {
        let mut random = Rng::with_seed(seed);
        let ty = Type::record(&mut random, 3);
        let mut author = Author { random: &mut random, commands: Vec::new() };
        let (target, interpreter) = author.map(&ty, "", "");
        let stl = author.commands.join("\n");
        let language = |bit| if seed & bit == 0 { Format::Avro } else { Format::Protobuf };
        let source = Side::new(&ty, language(1), &mut random);
        let target = Side::new(&target, language(2), &mut random);
        let mapping = check(&source.schema, &target.schema, &stl);
        Self { random, ty, source, target, stl, mapping, interpreter }
    }

    fn pairings(&self) -> Vec<(RecordFormat, RecordFormat)> {
        self.source
            .formats()
            .into_iter()
            .flat_map(|from| self.target.formats().map(|to| (from, to)))
            .collect()
    }
}

#[test]
fn every_pairing_agrees_with_the_reference() {
    let (mut converted, mut refused) = (0, 0);
    for seed in 0..160 {
        let mut case = Case::new(seed);
        for (from, to) in case.pairings() {
            let mut runner = Plan::compile(&case.mapping, from, to).unwrap().runner();
            for _ in 0..5 {
                let (record, mut out) = (case.ty.value(&mut case.random), Vec::new());
                let outcome =
                    runner.convert(&case.source.encode(&record, from, &mut case.random), &mut out);
                let context =
                    format!("seed {seed}, {from} to {to}: {outcome:?}\n{record}\n{}", case.stl);
                let expected = (case.interpreter)(&record);
                assert_eq!(outcome.is_ok(), expected.is_some(), "{context}");
                if let Some(expected) = expected {
                    case.target.assert_holds(&out, to, &expected, &context);
                    converted += 1;
                } else {
                    refused += 1;
                }
            }
        }
    }
    assert!(converted > 2000 && refused > 20, "{converted} converted, {refused} refused");
}

#[test]
fn damaged_records_fail_or_give_valid_json() {
    for seed in 1000..1060 {
        let mut case = Case::new(seed);
        for from in case.source.formats() {
            let mut runner =
                Plan::compile(&case.mapping, from, RecordFormat::Json).unwrap().runner();
            let whole =
                case.source.encode(&case.ty.value(&mut case.random), from, &mut case.random);
            for _ in 0..whole.len().min(100) {
                let (at, mut out) = (case.random.usize(..whole.len()), Vec::new());
                let is_refused = runner.convert(&whole[..at], &mut out).is_err();
                // Only Protobuf can end after any field.
                assert!(
                    is_refused || from == RecordFormat::Protobuf,
                    "seed {seed}, {from} cut at {at}"
                );

                let mut damaged = whole.clone();
                damaged[at] = case.random.u8(..);
                out.clear();
                if runner.convert(&damaged, &mut out).is_ok() {
                    serde_json::from_slice::<serde_json::Value>(&out).unwrap();
                }
            }
        }
    }
}

#[test]
fn a_trial_converts_as_its_plan_does_and_a_copy_loses_nothing() {
    for seed in 2000..2080 {
        let mut case = Case::new(seed);
        let copy = [check(&case.source.schema, &case.source.schema, "COPY $")];
        for (from, to) in case.pairings() {
            let (mapping, of_copy) = (std::slice::from_ref(&case.mapping), Trial::default());
            let back = Plan::chain(&copy, from, RecordFormat::Confluent).ok();
            let plans = [
                Plan::chain(mapping, from, to),
                Trial::default().plan(mapping, [from, to], None),
                of_copy.plan(&copy, [from, from], back),
            ];
            let mut runners = plans.map(|plan| plan.unwrap().runner());
            for _ in 0..5 {
                let record = case.ty.value(&mut case.random);
                let record = case.source.encode(&record, from, &mut case.random);
                let [plain, tried, _] = runners.each_mut().map(|runner| {
                    let mut out = Vec::new();
                    runner.convert(&record, &mut out).ok().map(|()| out)
                });
                assert_eq!(plain, tried, "seed {seed}, {from} to {to}");
            }
            drop(runners);
            let findings = of_copy.findings();
            let is_whole = findings.losses.is_empty() && findings.unrestored.is_empty();
            assert!(is_whole && findings.returned == 5, "seed {seed}, {from}: {findings:?}");
        }
    }
}
