mod kafka;

use std::collections::HashSet;

use kafka::{Bridge, DEAD_LETTERS, Kafka, OUTPUT, PARTITIONS, Record};
use rdkafka::types::{RDKafkaApiKey, RDKafkaRespErr};

use super::{Trips, payload, register};
use crate::support::{Run, eventually};

fn header(name: &str, value: impl Into<Vec<u8>>) -> (String, Option<Vec<u8>>) {
    (name.to_owned(), Some(value.into()))
}

#[test]
fn only_the_value_changes_and_bad_records_go_whole_to_the_dead_letters() {
    let ((trips, km, _), kafka) = (Trips::with_km(), Kafka::start());
    let own = vec![header("trace", "a"), ("empty".to_owned(), None), header("trace", [0xff])];
    let full = |value| Record {
        key: Some(b"k".into()),
        timestamp: 86_400,
        headers: own.clone(),
        ..Record::new(1, value)
    };
    let tombstone = Record { value: None, ..full(Vec::new()) };
    let id_in_header = vec![header("__value_schema_id", km.guid.prefix(&[]))];
    let bad = [full(km.id.prefix(&[])), full(Vec::new()), full(vec![0, 0, 0, 9, 9])];
    kafka.produce(&[
        full(km.message(1, 2)),
        bad[0].clone(),
        tombstone.clone(),
        bad[1].clone(),
        bad[2].clone(),
        full(trips.metres.message(2, 5)),
        Record { headers: id_in_header, ..Record::new(3, payload(3, 4)) },
    ]);
    let mut bridge = Bridge::start(&mut kafka.command(&trips));
    kafka.await_commits([0, 6, 0, 1]);

    let metres = |n, distance| trips.metres.message(n, distance);
    let expected =
        [full(metres(1, 2000)), tombstone, full(metres(2, 5)), Record::new(3, metres(3, 4000))];
    assert_eq!(kafka.records(OUTPUT), expected);
    let mut dead = kafka.records(DEAD_LETTERS);
    let added = Vec::from_iter(dead.iter_mut().map(|record| record.headers.split_off(own.len())));
    assert_eq!(dead, bad);
    let explanation = [
        header("compound.error", "source field n: the data ends too soon"),
        header("compound.topic", "trips"),
        header("compound.partition", "1"),
        header("compound.offset", "1"),
    ];
    assert_eq!(added[0], explanation);
    assert_eq!(bridge.signal("TERM"), Some(0));
    bridge.await_log("converted=4 dead_letters=3");
}

#[test]
fn a_partition_waits_for_approval_while_the_others_go_on() {
    let (mut trips, kafka) = (Trips::new(), Kafka::start());
    let bridge = Bridge::start(&mut kafka.command(&trips));
    bridge.await_log("reading the partitions");
    let (metres, km) = (trips.metres, register(&trips.server, "km"));
    let old = |partition, n| Record::new(partition, metres.message(n, 1000));
    let new = |partition, n| Record::new(partition, km.message(n, 1));

    kafka.produce(&[old(0, 0), new(0, 1), old(0, 2), new(0, 3)]);
    bridge.await_log("waiting: ");
    kafka.produce(&[old(0, 4), old(1, 5)]);
    kafka.await_commits([1, 1, 0, 0]);
    assert_eq!(kafka.records(OUTPUT), [old(0, 0), old(1, 5)]);

    let mapping = trips.approve(km, 1000);
    kafka.await_commits([5, 1, 0, 0]);
    let mut expected = Vec::from_iter((0..5).map(|n| old(0, n)).chain([old(1, 5)]));
    assert_eq!(kafka.records(OUTPUT), expected);

    trips.decide(&mapping, "revoke");
    eventually("the revocation holds a record", || {
        kafka.produce(&[new(2, 6)]);
        bridge.log().lines().any(|line| line.contains("waiting: ") && line.contains("partition=2"))
    });
    let passed = kafka.records(OUTPUT).len() - expected.len();
    expected.extend(vec![old(2, 6); passed]);

    trips.server.stop("KILL");
    bridge.await_log("going on with the last mapping");
    kafka.produce(&[old(3, 7)]);
    kafka.await_commits([5, 1, passed as i64, 1]);
    expected.push(old(3, 7));
    assert_eq!(kafka.records(OUTPUT), expected);
    assert_eq!(kafka.records(DEAD_LETTERS), []);
}

#[test]
fn two_instances_share_the_work_and_a_kill_loses_nothing() {
    let ((trips, km, _), kafka) = (Trips::with_km(), Kafka::start());
    let [mut doomed, survivor] = [(); 2].map(|()| Bridge::start(&mut kafka.command(&trips)));
    let has_half =
        |bridge: &Bridge| ["[0, 1]", "[2, 3]"].iter().any(|it| bridge.log().contains(it));
    eventually("each has two partitions", || has_half(&doomed) && has_half(&survivor));

    let record = |n: u64, value| Record::new(n as i32 % PARTITIONS, value);
    let input = |n: u64| {
        record(
            n,
            if n.is_multiple_of(3) { km.message(n, 1) } else { trips.metres.message(n, 1000) },
        )
    };
    let mut produced = 0;
    let mut produce_more = || {
        kafka.produce(&Vec::from_iter((produced..produced + 400).map(input)));
        produced += 400;
    };
    eventually("both have committed", || {
        produce_more();
        !kafka.commits().contains(&0)
    });
    produce_more();
    assert_eq!(doomed.signal("KILL"), None);
    produce_more();
    kafka.await_commits([produced as i64 / 4; 4]);

    let (mut output, mut seen) = (kafka.records(OUTPUT), HashSet::new());
    output.retain(|record| seen.insert(record.value.clone()));
    let mut expected =
        Vec::from_iter((0..produced).map(|n| record(n, trips.metres.message(n, 1000))));
    expected.sort_by_key(|record| record.partition);
    assert!(output == expected, "{} of {produced} records", output.len());
}

#[test]
fn what_the_brokers_refuse_is_not_committed() {
    let ((trips, km, _), kafka) = (Trips::with_km(), Kafka::start());
    kafka.produce(&[Record::new(0, km.message(1, 2))]);
    let refusal = RDKafkaRespErr::RD_KAFKA_RESP_ERR_TOPIC_AUTHORIZATION_FAILED;
    kafka.cluster.request_errors(RDKafkaApiKey::Produce, &[refusal]);
    let mut refused = Bridge::start(&mut kafka.command(&trips));
    assert_eq!(refused.exit_code(), Some(2));
    refused.await_log("error: cannot write to trips-v1[0]");
    assert_eq!(kafka.commits(), [0; 4]);

    let _again = Bridge::start(kafka.command(&trips).args(["--to", "json"]));
    kafka.await_commits([1, 0, 0, 0]);
    assert_eq!(kafka.records(OUTPUT), [Record::new(0, br#"{"n":1,"metres":2000}"#.into())]);
}

#[test]
fn a_bad_setting_is_named_and_its_value_is_not() {
    let (trips, kafka) = (Trips::new(), Kafka::start());
    let unknown = RDKafkaRespErr::RD_KAFKA_RESP_ERR_UNKNOWN_TOPIC_OR_PART;
    kafka.cluster.topic_error("nowhere", unknown).unwrap();
    for (arguments, complaint) in [
        (["-X", "sasl.pasword=secret"], "sasl.pasword"),
        (["-X", "secret"], "a setting is NAME=VALUE"),
        (["-X", "consumer.enable.auto.commit=true"], "enable.auto.commit cannot be set"),
        (["--dead-letters", "trips"], "need a topic each"),
        (["--dead-letters", "nowhere"], "the topic nowhere: it does not exist"),
    ] {
        let stderr = kafka.command(&trips).args(arguments).exits_with(2).stderr;
        assert!(stderr.contains(complaint) && !stderr.contains("secret"), "{stderr}");
    }
}
