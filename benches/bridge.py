#!/usr/bin/env python3
"""Runs the bridge and a Kafka Streams application over one topic, on one broker, exactly once.

Both make the sensor example's change, and must write the same records. The rate is of the
process's CPU time over the last three quarters of the topic, by when the JVM is warm. It needs
Linux, scripts/setup, .venv's Python, and `cargo build --release --features kafka`.
"""

import argparse
import hashlib
import json
import os
import random
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from io import BytesIO
from pathlib import Path
from typing import Any, NamedTuple
from urllib.request import Request, urlopen

from confluent_kafka import OFFSET_BEGINNING, Consumer, Producer, TopicPartition
from confluent_kafka.admin import AdminClient
from confluent_kafka.cimpl import NewTopic
from fastavro import schemaless_writer

from registry import Server, cpu_seconds, peak_megabytes, unused_port

ROOT = Path(__file__).resolve().parent.parent
SCHEMAS = [ROOT / f"examples/sensor/{version}.avsc" for version in ("v1", "v2")]
PARTITIONS = 4
DISTINCT_RECORDS = 10_000


class Cost(NamedTuple):
    per_cpu_second: float
    per_second: float
    megabytes: float


def post(url: str, body: object, method: str = "POST") -> Any:
    headers = {"Content-Type": "application/json"}
    with urlopen(Request(url, json.dumps(body).encode(), headers, method=method)) as reply:
        return json.load(reply)


def register(registry: str) -> int:
    """Registers both versions, approves the mapping, and gives the first one's id."""
    post(f"{registry}/config", {"compatibility": "NONE"}, "PUT")
    versions = f"{registry}/subjects/readings-value/versions"
    ids = [post(versions, {"schema": it.read_text()})["id"] for it in SCHEMAS]
    ends = {"subject": "readings-value", "source": {"id": ids[0]}, "target": {"id": ids[1]}}
    mapping = post(f"{registry}/api/v1/mappings", ends)
    post(f"{registry}/api/v1/mappings/{mapping['id']}/approve", {"revision": mapping["revision"]})
    return int(ids[0])


def messages(schema_id: int) -> list[tuple[bytes, bytes]]:
    """The keys and values of version 1."""
    schema, chance = json.loads(SCHEMAS[0].read_text()), random.Random(1)
    records = []
    for number in range(DISTINCT_RECORDS):
        reading = {
            "device_id": f"s-{number}",
            "temp_f": round(chance.uniform(0, 100), 1),
            "state": chance.choice(["ON", "OFF"]),
            "building": chance.choice(["North", "South"]),
            "room": f"Room {number % 40}",
        }
        encoded = BytesIO()
        schemaless_writer(encoded, schema, reading)
        records.append((b"s-%d" % number, b"\0" + schema_id.to_bytes(4) + encoded.getvalue()))
    return records


def fill(brokers: str, schema_id: int, count: int) -> None:
    records = messages(schema_id)
    producer = Producer({"bootstrap.servers": brokers, "partitioner": "murmur2"})
    for _ in range(count // DISTINCT_RECORDS):
        for key, value in records:
            producer.produce("readings", value, key)
        producer.flush()


@contextmanager
def running(command: list[str], folder: str, **variables: str) -> Iterator[subprocess.Popen[bytes]]:
    with subprocess.Popen(command, cwd=folder, env=os.environ | variables) as process:
        try:
            yield process
        finally:
            process.kill()


def measure(process: subprocess.Popen[bytes], brokers: str, group: str, count: int) -> Cost:
    watcher = Consumer({"bootstrap.servers": brokers, "group.id": group})
    partitions = [TopicPartition("readings", it) for it in range(PARTITIONS)]

    def wait_for(wanted: int) -> tuple[int, float, float]:
        while process.poll() is None:
            done = sum(max(it.offset, 0) for it in watcher.committed(partitions))
            if done >= wanted:
                return done, cpu_seconds(process), time.monotonic()
            time.sleep(0.05)
        raise SystemExit(f"{group} ended")

    first, last = wait_for(count // 4), wait_for(count)
    records, cpu, seconds = (end - start for start, end in zip(first, last, strict=True))
    watcher.close()
    return Cost(records / cpu, records / seconds, peak_megabytes(process))


def digests(brokers: str, topic: str, count: int) -> list[bytes]:
    settings = {"group.id": "check", "enable.auto.commit": False, "fetch.queue.backoff.ms": 5}
    reader = Consumer(settings | {"bootstrap.servers": brokers})
    reader.assign([TopicPartition(topic, it, OFFSET_BEGINNING) for it in range(PARTITIONS)])
    hashes = [hashlib.sha256() for _ in range(PARTITIONS)]
    while count > 0:
        messages = reader.consume(min(count, 10_000), 60)
        if not messages:
            raise SystemExit(f"{topic} lacks {count} records")
        for it in messages:
            hashes[it.partition() or 0].update((it.key() or b"") + (it.value() or b""))
        count -= len(messages)
    reader.close()
    return [it.digest() for it in hashes]


def main(stack: ExitStack) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--binary", type=Path, default=ROOT / "target/release/compound")
    parser.add_argument("--millions", type=int, default=8, help="how many records the topic has")
    options = parser.parse_args()
    binary, count = str(options.binary.resolve()), options.millions * 1_000_000
    folder = stack.enter_context(tempfile.TemporaryDirectory())

    port, broker, controller = (unused_port() for _ in range(3))
    registry, brokers = f"http://127.0.0.1:{port}", f"127.0.0.1:{broker}"
    kafka = [str(ROOT / "scripts/kafka"), folder, str(broker), str(controller)]
    stack.enter_context(running(kafka, folder, KAFKA_JVM_OPTIONS=""))
    serve = [binary, "serve", f"--listen=127.0.0.1:{port}", f"--database-url=sqlite://{folder}/db"]
    stack.callback(Server(serve, port).close)
    admin = AdminClient({"bootstrap.servers": brokers, "log_level": 0})
    topics = [NewTopic(it, PARTITIONS, 1) for it in ("readings", "bridge", "streams")]
    for creation in admin.create_topics(topics, request_timeout=120).values():
        creation.result()
    fill(brokers, register(registry), count)

    bridge = [binary, "bridge", "--brokers", brokers, "--registry", registry, "--group", "bridge"]
    bridge += ["--input", "readings", "--output", "bridge", "--target", "readings-value@2"]
    jars = f"{ROOT}/target/kafka/jars/*:{ROOT}/target/clients/serializers/*"
    peer = str(ROOT / "benches/streams/StreamsPeer.java")
    subprocess.run(["javac", "-proc:none", "-cp", jars, "-d", folder, peer], check=True)
    streams = ["java", "-Xmx256m", "-Dorg.slf4j.simpleLogger.defaultLogLevel=error"]
    streams += ["-cp", f".:{jars}", "StreamsPeer", brokers, registry, "readings", "streams"]
    costs = []
    for name, command in [("bridge", bridge), ("streams", [*streams, str(SCHEMAS[1])])]:
        with running(command, folder, COMPOUND_LOG="warn") as process:
            costs.append(cost := measure(process, brokers, name, count))
        print(
            f"{name}: {cost.per_cpu_second:,.0f} records for each CPU-second, "
            f"{cost.per_second:,.0f} a second, {cost.megabytes:.0f} MB"
        )
    if digests(brokers, "bridge", count) != digests(brokers, "streams", count):
        raise SystemExit("the two wrote different records")
    ours, theirs = costs
    print(
        f"The bridge has {ours.per_cpu_second / theirs.per_cpu_second:.1f} times the rate, "
        f"in {ours.megabytes / theirs.megabytes:.2f} of the memory."
    )


if __name__ == "__main__":
    with ExitStack() as cleanup:
        main(cleanup)
