use std::fs;

use serde_json::{Value, json};

use super::{Prices, RECORDS, in_euros};
use crate::gate::{each, fields};
use crate::support::Run;

const FILES: &str = "--source v1.avsc --target v2.avsc --mapping there.stl";

fn losses(times: u64) -> Value {
    json!([
        {"path": "cents", "kind": "rounded", "count": times},
        {"path": "note", "kind": "defaulted", "count": times},
    ])
}

#[test]
fn a_file_of_stl_gets_its_failures_grouped_and_its_losses_counted() {
    let prices = Prices::new();
    let arguments = format!("trial {FILES} --back back.stl --rejects bad.jsonl in.jsonl");
    assert_eq!(
        prices.run(&arguments).exits_with(1).stdout,
        "5 records: 3 converted, 2 failed; 3 came back

RECORDS  FIELD  OUTCOME                           FIRST AT
2        euros  fails: does not fit in int        line 3, line 5
1        cents  rounded
1        note   defaulted: a null became a value
1        cents  not restored by the way back
1        note   not restored by the way back
"
    );
    assert_eq!(
        fs::read_to_string(prices.folder.path().join("bad.jsonl")).unwrap().lines().count(),
        2
    );

    prices.write("many.jsonl", RECORDS.repeat(10_000));
    for more in
        ["--threads 1", "--threads 3 --to confluent", "--to avro", "--to csv --back back.stl"]
    {
        let report = prices.trial(&format!("{FILES} {more} many.jsonl"), 1);
        assert_eq!([&report["records"], &report["converted"]], [50_000, 30_000], "{more}");
        assert_eq!(each(&report["failures"], "positions"), json!([["line 3", "line 5", "line 8"]]));
        assert_eq!(report["losses"], losses(10_000), "{more}");
    }

    prices.write("good.csv", "note,cents\nx,150\n,200\n");
    assert_eq!(prices.trial(&format!("{FILES} --from csv good.csv"), 0)["losses"], losses(1));
}

#[test]
fn a_proposal_and_a_route_give_what_their_text_gives() {
    let prices = Prices::new();
    let expected = prices.trial(&format!("{FILES} --back back.stl in.jsonl"), 1);
    assert_eq!(prices.trial("--proposal 1 in.jsonl", 1), expected);
    assert_eq!(prices.trial("--proposal 1 --one-way in.jsonl", 1).get("roundTrip"), None);
    prices.run("trial --proposal 9 in.jsonl").exits_with(2);

    for mapping in [&prices.there, &prices.back] {
        prices.registry.decide(mapping, "approve").ok();
    }
    prices.registry.add(&in_euros()).ok();
    assert_eq!(prices.trial("--source s@1 --target s@2 in.jsonl", 1), expected);
}

#[test]
fn each_message_of_a_mixed_file_goes_by_its_own_schema() {
    let prices = Prices::new();
    let registry = &prices.registry;
    for mapping in [&prices.there, &prices.back] {
        registry.decide(mapping, "approve").ok();
    }
    registry.add(&in_euros()).ok();
    registry.configure(json!({"compatibility": "NONE"}));
    registry.add(&fields(json!([["dollars", "int"]]))).ok();
    // One cent and a null; one euro and no text; a dollar; an unknown id; and a tombstone.
    let messages: [&[u8]; 4] =
        [&[0, 0, 0, 0, 1, 2, 0], &[0, 0, 0, 0, 2, 2, 0], &[0, 0, 0, 0, 3, 2], &[0, 0, 0, 0, 99, 2]];
    let framed = messages.map(|it| [&(it.len() as u32).to_be_bytes()[..], it].concat());
    prices.write("mixed", [framed.concat(), vec![0xff; 4]].concat());

    let route = prices.trial("--from confluent --target s@2 mixed", 1);
    assert_eq!([&route["records"], &route["converted"], &route["tombstones"]], [4, 2, 1]);
    assert_eq!((&route["losses"], &route["roundTrip"]["converted"]), (&losses(1), &json!(2)));
    assert_eq!(each(&route["failures"], "count"), json!([1, 1]));

    let proposal = prices.trial("--from confluent --proposal 1 mixed", 1);
    assert_eq!(
        [&proposal["records"], &proposal["converted"], &proposal["otherSchemas"]],
        [2, 1, 2]
    );
    assert_eq!(each(&proposal["failures"], "positions"), json!([["record 4"]]));

    prices.write("others", &framed[1]);
    let refusal = prices.run("trial --from confluent --proposal 1 others").exits_with(2).stderr;
    assert!(refusal.contains("no message has a schema that the mapping is for"), "{refusal}");
}
