import random
import signal
import time

from bridges import BridgeTest, decoded, headers
from confluent_kafka.admin import ConfigResource

from registry import avro, record


class Topics(BridgeTest):
    def config(self, topic, *names):
        (described,) = self.admin.describe_configs([ConfigResource("topic", topic)]).values()
        return [described.result()[it].value for it in names]

    def blobs(self, *contents):
        self.blob = self.register(f"{self.input}-value", record("Trip", blob="bytes"))
        self.target = f"{self.input}-value@3"
        return [{"value": avro(self.blob, {"blob": it}), "partition": 0} for it in contents]

    def test_the_topics_that_it_creates_keep_what_the_input_keeps(self):
        config = {"cleanup.policy": "compact", "retention.ms": "9000", "max.message.bytes": "5000"}
        self.create(self.input, config, partitions=3)
        self.produce(*(self.trip(it, key=b"k") for it in range(2000)), **{"batch.size": 4000})
        bridge = self.bridge()
        self.wait_for_commits(2000)
        self.assertEqual(self.config(self.output, *config), ["compact", "9000", "70536"])
        self.assertEqual(self.config(self.dead_letters, *config), ["delete", "-1", "70536"])
        self.assertEqual(len(self.admin.list_topics(self.output).topics[self.output].partitions), 3)
        self.assertNotIn("would lose", bridge.log())
        self.assertIn("failures_total 0", bridge.get("/metrics"))

    def test_existing_topics_that_would_lose_records_are_named(self):
        self.create(self.input, {"retention.ms": -1})
        self.create(self.output, {"cleanup.policy": "compact", "max.message.bytes": 9000})
        self.create(self.dead_letters, {"retention.ms": 3_600_000})
        self.produce(self.trip(1), self.trip(2, key=b"k"))
        bridge = self.bridge()
        self.assertEqual(self.distances(1), [2000])
        for loss in [
            f"{self.output} would lose records: it is compacted",
            f"{self.output} would lose records: its max.message.bytes is 9000",
            f"its retention.ms is 3600000, and {self.input} has no limit",
            "dead letter: it has no key",
        ]:
            self.assertIn(loss, bridge.log())

    def test_it_takes_every_size_that_the_input_takes(self):
        self.create(self.input)
        contents = [b"a", random.Random(1).randbytes(1_020_000), b"z" * 5_000_000, b"b"]
        self.produce(*self.blobs(*contents), **{"compression.type": "zstd"})
        self.bridge()
        self.wait_for_commits(4)
        self.assertTrue(
            [decoded(self.blob, it.value())["blob"] for it in self.written(4)] == contents
        )

    def test_a_backlog_at_the_limits_of_the_input_fits_the_output(self):
        self.create(
            self.input, {"max.message.bytes": 20_000, "message.timestamp.before.max.ms": 9000}
        )
        self.produce(*self.blobs(random.Random(1).randbytes(19_900)))
        self.bridge()
        self.wait_for_commits(1)
        self.written(1)
        self.assertEqual(
            self.config(self.output, "message.timestamp.before.max.ms"), [str(2**63 - 1)]
        )

    def test_a_record_that_cannot_be_written_is_reported_and_passed(self):
        self.create(self.input)
        self.create(
            self.output, {"max.message.bytes": 10_000, "message.timestamp.before.max.ms": 10**7}
        )
        self.create(self.dead_letters, {"max.message.bytes": 30_000})
        noise = random.Random(1).randbytes
        records = self.blobs(b"a", noise(20_000), b"b", noise(50_000), b"too old", b"c")
        records[4]["timestamp"] = int(time.time() * 1000) - 10**8
        for delivery, runs in [("exactly-once", 1), ("at-least-once", 2)]:
            self.produce(*records)
            bridge = self.bridge("--delivery", delivery)
            self.wait_for_commits(6 * runs)
            dead = self.written(3 * runs, self.dead_letters)[-3:]
            offsets = [int(headers(it)["compound.offset"]) % 6 for it in dead]
            self.assertEqual(offsets, [1, 3, 4])
            self.assertEqual(
                [it.value() for it in dead], [records[1]["value"], None, records[4]["value"]]
            )
            self.assertIn("compound.omitted", headers(dead[1]))
            self.assertEqual(bridge.end(signal.SIGTERM), 0)
            written = {
                headers(it)["compound.source"]: it.value() for it in self.records(self.output)
            }
            self.assertEqual(
                list(written.values()), [records[it]["value"] for it in (0, 2, 5)] * runs
            )

        # The notice must not become a tombstone.
        self.assertEqual(self.bridge("--replay-dead-letters").end(), 0)
        self.assertNotIn(None, [it.value() for it in self.records(self.output)])
