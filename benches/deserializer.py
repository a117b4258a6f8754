#!/usr/bin/env python3
"""Times the Python `Deserializer`, which converts, beside Confluent's, which only decodes.

Both get the sensor example's messages one at a time. A time is the least CPU time of a few rounds.
It needs a release build, and .venv's Python with the wheel from scripts/package-python.
"""

import tempfile
import time
from collections.abc import Callable

from compound_registry import Deserializer
from confluent_kafka.schema_registry import SchemaRegistryClient
from confluent_kafka.schema_registry.avro import AvroDeserializer
from confluent_kafka.serialization import MessageField, SerializationContext

from bridge import ROOT, messages, register
from registry import registry

ROUNDS = 5
CONTEXT = SerializationContext("readings", MessageField.VALUE)


def rate(read: Callable[[bytes, SerializationContext], object], values: list[bytes]) -> float:
    def once() -> float:
        start = time.process_time()
        for value in values:
            read(value, CONTEXT)
        return time.process_time() - start

    return len(values) / min(once() for _ in range(ROUNDS))


def main(folder: str) -> None:
    with registry(str(ROOT / "target/release/compound"), f"sqlite://{folder}/db") as server:
        url = f"http://127.0.0.1:{server.port}"
        values = [value for _, value in messages(register(url))]
        ours = rate(Deserializer(url, "readings-value@2"), values)
        theirs = rate(AvroDeserializer(SchemaRegistryClient({"url": url})), values)
    print(f"{ours:,.0f} messages a second; Confluent's {theirs:,.0f}; {ours / theirs:.1f} times")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(scratch)
