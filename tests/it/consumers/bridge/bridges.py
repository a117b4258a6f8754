"""A test's own registry, topics and bridges."""

import json
import re
import subprocess
import time
import uuid
from contextlib import suppress
from io import BytesIO
from urllib.error import HTTPError
from urllib.request import urlopen

import broker
from confluent_kafka import (
    OFFSET_BEGINNING,
    Consumer,
    KafkaError,
    KafkaException,
    Producer,
    TopicPartition,
)
from confluent_kafka.admin import AdminClient, NewTopic
from fastavro import schemaless_reader

from registry import PROGRAM, RegistryTest, avro, frame

PARTITIONS = 4


def headers(message):
    return dict(message.headers() or [])


def decoded(version, data):
    assert data.startswith(frame(version)), data
    return schemaless_reader(BytesIO(data[5:]), json.loads(version["schema"]))


class Bridge:
    def __init__(self, command, log):
        self.path = log
        with log.open("w") as file:
            self.process = subprocess.Popen(command, stderr=file)

    def log(self):
        return self.path.read_text()

    def end(self, signal=None):
        if signal:
            self.process.send_signal(signal)
        return self.process.wait(120)

    def get(self, path):
        address = re.search(r"metrics are at (\S+)", self.log())
        try:
            with urlopen(address[1] + path) as reply:
                return reply.read().decode()
        except HTTPError as error:
            with error:
                return f"{error.code} {error.read().decode()}"


class BridgeTest(RegistryTest):
    def setUp(self):
        super().setUp()
        self.broker = self.make_broker()
        self.client = {"bootstrap.servers": self.broker.address, "log_level": 0}
        self.admin = AdminClient(self.client)
        self.input = f"trips-{uuid.uuid4().hex[:8]}"
        self.output = f"{self.input}-v1"
        self.dead_letters = f"{self.output}-dead-letters"
        self.group = f"compound-bridge-{self.output}"
        self.target = f"{self.input}-value@1"
        self.watcher = Consumer(self.client | {"group.id": self.group, "enable.auto.commit": False})
        self.addCleanup(self.watcher.close)
        self.bridges = []
        self.trips(f"{self.input}-value")

    def make_broker(self):
        return broker.shared()

    def create(self, topic, config=None, partitions=PARTITIONS):
        wanted = NewTopic(topic, partitions, 1, config=config or {})
        self.admin.create_topics([wanted])[topic].result()
        self.wait(lambda: self.admin.list_topics(topic, 60).topics[topic].partitions)

    def wait(self, condition):
        deadline = time.monotonic() + 180
        while not (outcome := condition()):
            logs = "\n---\n".join(it.log()[-4000:] for it in self.bridges)
            self.assertLess(time.monotonic(), deadline, logs)
            time.sleep(0.05)
        return outcome

    def wait_for_log(self, bridge, text):
        self.wait(lambda: bridge.process.poll() is not None or text in bridge.log())
        self.assertIn(text, bridge.log())

    def correct(self, stl):
        edit = {"revision": self.mapping["revision"], "stl": f"RENAME km TO metres\n{stl}"}
        edited = self.call("PUT", f"/api/v1/mappings/{self.mapping['id']}", edit)
        self.mapping = self.decide(edited, "approve")

    def producer(self, **settings):
        defaults = {
            "message.max.bytes": 10**8,
            "enable.idempotence": True,
            "partitioner": "murmur2",
        }
        return Producer(self.client | defaults | settings)

    def produce(self, *records, **settings):
        producer, errors = self.producer(**settings), []
        for record in records:
            producer.produce(self.input, on_delivery=lambda it, _: errors.append(it), **record)
        self.assertEqual(producer.flush(120), 0)
        self.assertEqual([it for it in errors if it], [])

    def trip(self, km, partition=0, **more):
        return {"value": avro(self.km, {"km": km}), "partition": partition} | more

    def bridge(self, *flags, brokers=None):
        command = [PROGRAM, "bridge", "--registry", self.url, "--input", self.input]
        command += ["--output", self.output, "--brokers", brokers or self.broker.address]
        command += [] if "--target" in flags else ["--target", self.target]
        command += ["--revalidate-seconds", "1", "--metrics-listen", "127.0.0.1:0"]
        command += ["-X", "consumer.heartbeat.interval.ms=300", *flags]
        bridge = Bridge(command, self.folder / f"bridge-{len(self.bridges)}.log")
        self.bridges.append(bridge)
        self.addCleanup(bridge.end, 9)
        return bridge

    def refused(self, complaint, *flags):
        bridge = self.bridge(*flags)
        self.assertEqual(bridge.end(), 2, bridge.log())
        self.assertIn(complaint, bridge.log())
        return bridge.log()

    def commits(self):
        def ask():
            # A broker that has just started is not yet the group's coordinator.
            with suppress(KafkaException):
                return self.watcher.committed(
                    [TopicPartition(self.input, it) for it in range(PARTITIONS)], timeout=10
                )

        return [max(it.offset, 0) for it in self.wait(ask)]

    def wait_for_commits(self, total):
        def is_done():
            self.assertIsNone(self.bridges[-1].process.poll(), self.bridges[-1].log())
            return sum(self.commits()) == total

        self.wait(is_done)

    def records(self, topic):
        """All that is committed, by partition."""
        settings = {"group.id": "reader", "enable.auto.commit": False, "enable.partition.eof": True}
        consumer = Consumer(self.client | settings | {"fetch.wait.max.ms": 10})
        numbers = set(consumer.list_topics(topic, 60).topics[topic].partitions)
        consumer.assign([TopicPartition(topic, it, OFFSET_BEGINNING) for it in numbers])
        found = []
        while numbers:
            message = consumer.poll(120)
            if not message.error():
                found.append(message)
            elif message.error().code() == KafkaError._PARTITION_EOF:
                numbers.discard(message.partition())
        consumer.close()
        return sorted(found, key=lambda it: it.partition())

    def written(self, count, topic=None):
        """A transaction's records may show a moment after its offsets."""
        found = self.wait(lambda: len(it := self.records(topic or self.output)) >= count and [it])
        self.assertEqual(len(found[0]), count)
        return found[0]

    def distances(self, count):
        return [decoded(self.metres, it.value())["metres"] for it in self.written(count)]
