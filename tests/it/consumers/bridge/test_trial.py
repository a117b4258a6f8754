import json
import subprocess

from bridges import BridgeTest

from registry import PROGRAM, avro, frame, record


class Trial(BridgeTest):
    def trial(self, *flags):
        command = [PROGRAM, "trial", "--registry", self.url, "--brokers", self.broker.address]
        command += ["--topic", self.input, "--output", "json", *flags]
        return subprocess.run(command, capture_output=True, text=True, check=False)

    def counts(self, *flags):
        done = self.trial(*flags)
        self.assertTrue(done.stdout, done.stderr)
        report = json.loads(done.stdout)
        self.assertEqual(done.returncode, int(bool(report["failures"])), done.stderr)
        self.failures = report["failures"]
        return [report[it] for it in ("records", "converted", "tombstones", "otherSchemas")]

    def test_a_topic_is_read_to_its_end_and_no_offset_is_committed(self):
        self.assertIn("Unknown topic", self.trial("--target", self.target).stderr)
        self.create(self.input)
        self.assertEqual(self.counts("--target", self.target), [0, 0, 0, 0])

        other = self.register("payments", record("Payment", cents="long"))
        in_header = [("__value_schema_id", frame(self.km))]
        self.produce(
            self.trip(1, key=avro(self.km, {"km": 5})),
            self.trip(2**60),
            {"value": None, "partition": 0},
            {"value": avro(self.metres, {"metres": 3}), "partition": 1},
            {"value": avro(other, {"cents": 3}), "partition": 1},
            {"value": b"\x02", "headers": in_header, "partition": 1},
        )
        producer = self.producer(**{"transactional.id": self.input})
        producer.init_transactions(120)
        producer.begin_transaction()
        producer.produce(self.input, **self.trip(2**60, 2))
        producer.flush(120)
        producer.abort_transaction(120)

        self.assertEqual(self.counts("--target", self.target), [4, 3, 1, 1])
        self.assertEqual([it["positions"] for it in self.failures], [["offset 0:1"]])
        self.assertEqual(self.counts("--target", self.target, "--last", "1"), [1, 1, 1, 0])
        self.assertEqual(self.counts("--target", self.target, "--keys"), [1, 1, 5, 0])
        self.assertEqual(
            self.counts("--proposal", str(self.mapping["id"]), "--attach"), [3, 2, 1, 2]
        )
        (attached,) = self.call("GET", f"/api/v1/mappings/{self.mapping['id']}")["trials"]
        self.assertEqual(attached["input"], f"topic {self.input}")
        groups = self.admin.list_consumer_groups(request_timeout=120).result().valid
        self.assertEqual([it.group_id for it in groups if "trial" in it.group_id], [])
