import json
import signal
import time
import uuid

from bridges import BridgeTest, decoded, headers
from confluent_kafka.schema_registry import (
    SchemaRegistryClient,
    record_subject_name_strategy,
    topic_record_subject_name_strategy,
)
from confluent_kafka.schema_registry.avro import AvroDeserializer, AvroSerializer
from confluent_kafka.serialization import SerializationContext

from registry import avro, frame, record


class Values(BridgeTest):
    def setUp(self):
        super().setUp()
        self.create(self.input)

    def test_only_the_value_changes_and_bad_records_go_whole_to_the_dead_letters(self):
        own = [("trace", b"a"), ("empty", None), ("trace", b"\xff")]
        usual = {"key": b"k", "timestamp": 1_700_000_000_123, "headers": own, "partition": 1}
        bad = [frame(self.km), b"", b"\0\0\0\x09\x09"]
        values = [self.trip(2)["value"], bad[0], None, *bad[1:], avro(self.metres, {"metres": 5})]
        id_header = [("__value_schema_id", b"\1" + uuid.UUID(self.km["guid"]).bytes)]
        self.produce(
            *(usual | {"value": it} for it in values),
            {"value": self.trip(4)["value"][5:], "headers": id_header, "partition": 3},
        )
        bridge = self.bridge()
        self.wait_for_commits(7)

        def made(metres, mappings, source):
            added = [("compound.mappings", mappings), ("compound.source", source)]
            return avro(self.metres, {"metres": metres}), added

        mapping = f"{self.mapping['id']}@{self.mapping['revision']}".encode()
        expected = [made(2000, mapping, b"1:0"), (None, []), made(5, b"", b"1:5")]
        *first, last = self.written(4)
        self.assertEqual(
            [(it.value(), it.headers()) for it in first], [(v, own + h) for v, h in expected]
        )
        self.assertEqual((last.value(), last.headers()), made(4000, mapping, b"3:0"))
        dead = self.written(3, self.dead_letters)
        self.assertEqual([it.value() for it in dead], bad)
        for it in first + dead:
            kept = (it.key(), it.timestamp()[1], it.headers()[:3], it.partition())
            self.assertEqual(kept, tuple(usual.values()))
        explanation = [
            ("compound.error", b"source field km: the data ends too soon"),
            ("compound.topic", self.input.encode()),
            ("compound.partition", b"1"),
            ("compound.offset", b"1"),
            ("compound.timestamp", b"1700000000123"),
            ("compound.output", self.output.encode()),
        ]
        self.assertEqual(dead[0].headers()[3:], explanation)
        self.assertIn('records_total{outcome="dead_letter"} 3', bridge.get("/metrics"))
        impact = f"/api/v1/mappings/{self.mapping['id']}/impact"
        self.wait(lambda: f"bridge to {self.output}" in json.dumps(self.call("GET", impact)))
        self.assertEqual(bridge.end(signal.SIGTERM), 0)
        self.assertIn("converted=3 dead_letters=3 tombstones=1", bridge.log())

    def test_a_record_with_no_timestamp_gets_none(self):
        self.produce(self.trip(2, timestamp=-1))
        self.bridge()
        self.assertEqual(self.written(1)[0].timestamp()[1], -1)

    def test_a_partition_waits_for_approval_while_the_others_go_on(self):
        revoked = self.decide(self.mapping, "revoke")
        old = {"value": avro(self.metres, {"metres": 7})}
        self.produce(old | {"partition": 0}, self.trip(1), self.trip(2), old | {"partition": 1})
        bridge = self.bridge()
        self.wait_for_commits(2)
        self.produce(self.trip(3))
        waiting = f'waiting{{partition="0",cause="approval",mapping="{revoked["id"]}"}} 1'
        self.wait(lambda: waiting in bridge.get("/metrics"))
        self.assertIn('lag{partition="0"} 3', bridge.get("/metrics"))
        self.assertEqual(bridge.get("/health/ready"), "ready\n")
        # By now the refusal has been asked for again, which is no news.
        time.sleep(3)
        self.assertEqual(bridge.log().count("waiting: "), 1, bridge.log())

        self.correct("SCALE metres BY 1000")
        self.assertEqual(self.distances(5), [7, 1000, 2000, 3000, 7])
        self.stop()
        self.wait_for_log(bridge, "going on with the last mapping")
        self.produce(self.trip(4, partition=2))
        self.assertEqual(self.distances(6)[-1], 4000)
        self.assertEqual(self.records(self.dead_letters), [])

    def test_it_reads_only_committed_input(self):
        producer = self.producer(**{"transactional.id": self.input})
        producer.init_transactions()
        for km, end in enumerate([producer.abort_transaction, producer.commit_transaction] * 2):
            producer.begin_transaction()
            producer.produce(self.input, **self.trip(km))
            producer.flush()
            end()
        bridge = self.bridge()
        self.assertEqual(bridge.process.poll(), None)
        self.wait_for_commits(8)
        self.assertEqual(self.distances(2), [1000, 3000])

    def test_each_event_type_has_its_own_target_and_others_pass(self):
        client = SchemaRegistryClient({"url": self.url})
        context = SerializationContext(self.input, "value")
        events = [
            (record("Ride", metres="long"), record_subject_name_strategy, {"metres": 1}),
            (record("Ride", km="long"), record_subject_name_strategy, {"km": 2}),
            (record("Fare", cents="long"), topic_record_subject_name_strategy, {"cents": 3}),
            (record("Fare", euros="long"), topic_record_subject_name_strategy, {"euros": 4}),
            (record("Note", text="string"), record_subject_name_strategy, {"text": "hi"}),
        ]
        values = [
            AvroSerializer(client, json.dumps(schema), conf={"subject.name.strategy": strategy})(
                value, context
            )
            for schema, strategy, value in events
        ]
        fare = f"{self.input}-Fare"
        for subject, stl in [
            ("Ride", "RENAME km TO metres\nSCALE metres BY 1000"),
            (fare, "RENAME euros TO cents\nSCALE cents BY 100"),
        ]:
            self.approve(*({"subject": subject, "version": it} for it in (2, 1)), stl)
        self.call(
            "PUT", f"/api/v1/subjects/{fare}/consumers/billing", {"subject": fare, "version": 1}
        )
        self.produce(*({"value": it, "partition": 0} for it in values))
        self.bridge("--target", "Ride@1", "--target", f"{fare}#billing")
        self.wait_for_commits(5)
        written = self.written(5)
        read = [AvroDeserializer(client)(it.value(), context) for it in written]
        expected = [{"metres": 1}, {"metres": 2000}, {"cents": 3}, {"cents": 400}, {"text": "hi"}]
        self.assertEqual(read, expected)
        self.assertEqual((written[4].value(), written[4].headers()), (values[4], None))

    def test_a_union_of_references_is_converted_as_a_whole(self):
        note = self.register("Note", record("Note", text="string"))
        unions = []
        for trip in (self.metres, self.km):
            references = [
                {"name": name, "subject": it["subject"], "version": it["version"]}
                for name, it in [("Trip", trip), ("Note", note)]
            ]
            union = self.register("events", ["Trip", "Note"], references=references)
            whole = [json.loads(it["schema"]) for it in (trip, note)]
            unions.append(union | {"schema": json.dumps(whole)})
        stl = "RENAME <Trip>.km TO <Trip>.metres\nSCALE <Trip>.metres BY 1000\nCOPY <Note>"
        self.approve(unions[1], unions[0], stl.replace("<", "$<"))
        events = [("Trip", {"km": 2}), ("Note", {"text": "hi"})]
        self.produce(*({"value": avro(unions[1], it), "partition": 0} for it in events))

        by_branch = self.bridge()
        self.wait_for_log(by_branch, "make a version of the union the target")
        by_branch.end(signal.SIGTERM)
        self.bridge("--target", "events@1", "--subject", "events")
        read = [decoded(unions[0], it.value()) for it in self.written(2)]
        self.assertEqual(read, [{"metres": 2000}, {"text": "hi"}])

    def test_no_record_passes_or_is_converted_on_a_guess(self):
        self.register("Ride", record("Ride", km="long"))
        plain = self.register("people", record("Person", ssn="string"))
        rule = {"name": "hide", "kind": "TRANSFORM", "mode": "WRITEREAD", "type": "ENCRYPT"}
        hidden = self.register(
            "people", record("Person", tax="string"), ruleSet={"domainRules": [rule]}
        )
        self.approve(hidden, plain, "RENAME tax TO ssn")
        self.register("stop", 'syntax = "proto3"; message Stop { int64 n = 1; }', "PROTOBUF")
        text = 'syntax = "proto3"; import "stop"; message All { oneof event { Stop stop = 1; } }'
        references = [{"name": "stop", "subject": "stop", "version": 1}]
        wrapper = self.register("all", text, "PROTOBUF", references=references)
        self.produce(
            {"value": avro(hidden, {"tax": "secret"}), "partition": 0},
            {"value": frame(wrapper) + b"\0\x0a\x02\x08\x02", "partition": 1},
        )
        for flags, complaints in [
            (["--target", "Ride@1"], ["so give --subject"]),
            (["--target", "people@1", "--target", "stop@1"], ["(hide)", "the union the target"]),
        ]:
            bridge = self.bridge(*flags)
            for complaint in complaints:
                self.wait_for_log(bridge, complaint)
            bridge.end(signal.SIGTERM)
        self.assertEqual(self.records(self.output), [])

    def test_json_output_sets_other_types_aside(self):
        note = self.register("Note", record("Note", text="string"))
        self.produce(self.trip(2), {"value": avro(note, {"text": "hi"}), "partition": 0})
        (self.folder / "trip.avsc").write_text(self.metres["schema"])
        self.bridge("--to", "json", "--target", self.folder / "trip.avsc")
        self.wait_for_commits(2)
        self.assertEqual(self.written(1)[0].value(), b'{"metres":2000}')
        self.assertIn(
            b"no target", headers(self.written(1, self.dead_letters)[0])["compound.error"]
        )

    def test_a_bad_setting_is_named_and_its_value_is_not(self):
        for complaint, *flags in [
            ("sasl.pasword", "-X", "sasl.pasword=secret"),
            ("a setting is NAME=VALUE", "-X", "secret"),
            ("isolation.level cannot be set", "-X", "consumer.isolation.level=read_uncommitted"),
            ("need a topic each", "--dead-letters", self.input),
            ("two targets for one subject", "--target", self.target, "--target", self.target),
            ("give an offset", "--from", "yesterday"),
            ("has no partition 9", "--from", "9:0"),
        ]:
            self.assertNotIn("secret", self.refused(complaint, *flags))
